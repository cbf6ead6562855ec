//! What an encoder must do.

use serde::{Deserialize, Serialize};
use treewise_core::{Error, Result};
use treewise_transformer::{Precision, Source};

/// What an encoder gives for one word: a vector from each of its layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// The number of vectors. A model learns how to mix them.
    pub layers: usize,
    /// The numbers in each.
    pub width: usize,
}

impl Shape {
    /// The numbers for one word.
    pub fn size(self) -> usize {
        self.layers * self.width
    }
}

/// All that is needed to open a pretrained encoder again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// Its weights.
    #[serde(flatten)]
    pub source: Source,
    /// The layers whose states it gives.
    pub layers: Vec<usize>,
    /// The numbers that it multiplies in.
    pub precision: Precision,
}

/// A map from the words of a sentence to vectors.
pub trait Encoder: Send + Sync {
    /// What it gives for each word.
    fn shape(&self) -> Shape;

    /// Whether a word's vectors depend on no later word.
    fn is_causal(&self) -> bool;

    /// The vectors of each word of each sentence, end to end. No sentence is empty.
    fn encode(&self, sentences: &[&[&str]]) -> Result<Vec<f32>>;

    /// Without one, the encoder must be given again when a model is loaded.
    fn origin(&self) -> Option<Origin> {
        None
    }
}

impl std::fmt::Debug for dyn Encoder {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Encoder").field("shape", &self.shape()).field("origin", &self.origin()).finish()
    }
}

/// An encoder is equal only to itself.
impl PartialEq for dyn Encoder {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self, other)
    }
}

/// Encodes any sentences, and refuses what does not fit the encoder's shape.
pub fn checked(encoder: &dyn Encoder, sentences: &[&[&str]]) -> Result<Vec<f32>> {
    let sentences = Vec::from_iter(sentences.iter().copied().filter(|words| !words.is_empty()));
    let values = if sentences.is_empty() { Vec::new() } else { encoder.encode(&sentences)? };
    let (words, size) = (sentences.iter().map(|words| words.len()).sum::<usize>(), encoder.shape().size());
    if values.len() != words * size {
        let found = values.len();
        return Err(Error::Data(format!(
            "the encoder gave {found} numbers for {words} words of {size} each"
        )));
    }
    // The bound keeps their squares finite.
    let is_sound = values.iter().fold(true, |all, value| all & (value.abs() < 1e15));
    is_sound
        .then_some(values)
        .ok_or_else(|| Error::Data("the encoder gave a number that is NaN or out of range".into()))
}

#[doc(hidden)]
pub fn require_causal(encoder: &dyn Encoder) -> Result<()> {
    if encoder.is_causal() { Ok(()) } else { Err(not_causal()) }
}

pub(crate) fn not_causal() -> Error {
    let cause = "must be causal, such as openai-community/gpt2: this one reads in both directions, and nothing that is \
                 reported for a word may depend on a later word";
    Error::setting("encoder", cause)
}
