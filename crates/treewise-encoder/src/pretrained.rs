//! A pretrained transformer as an encoder.

use treewise_core::settings::Declared;
use treewise_core::{Progress, Result, settings};
use treewise_transformer::{Checkpoint, Precision, Transformer};

use crate::encoder::not_causal;
use crate::{Encoder, Origin, Shape};

/// How many layers are used by default, and the least depth that they reach if the model has it.
const LAYERS: usize = 4;
const MIN_DEPTH: usize = 8;

settings! {
    /// How a pretrained transformer is run.
    #[derive(Clone, Debug, PartialEq)]
    pub struct PretrainedSettings {
        /// The encoder's layers to learn from; 0 is its embeddings, and none is run after the last.
        #[setting(within(0, 1000), by_default("four, evenly spaced up to two thirds of its depth"))]
        pub layers: Option<Vec<usize>> = None,
        /// The numbers that the encoder multiplies in.
        #[setting]
        pub precision: Precision = Precision::Int8,
    }
}

/// Some layers of a transformer. A word's vectors are those of its last piece.
#[derive(Debug)]
pub struct Pretrained {
    transformer: Transformer,
    layers: Vec<usize>,
    precision: Precision,
}

impl PretrainedSettings {
    /// Opens the folder or the model of Hugging Face that has this `name`, and downloads what is not at hand.
    pub fn open(&self, name: &str, progress: &Progress) -> Result<Pretrained> {
        self.check_ranges()?;
        self.load(Checkpoint::open(name, progress)?, progress)
    }

    /// As [`open`](Self::open), but a model that is not causal is refused before its weights are downloaded.
    pub fn open_causal(&self, name: &str, progress: &Progress) -> Result<Pretrained> {
        self.check_ranges()?;
        let checkpoint = Checkpoint::open(name, progress)?;
        if checkpoint.is_causal() { self.load(checkpoint, progress) } else { Err(not_causal()) }
    }

    pub(crate) fn load(&self, checkpoint: Checkpoint, progress: &Progress) -> Result<Pretrained> {
        // Syntax is clearest in the middle layers.
        let depth = (2 * checkpoint.depth() / 3).max(MIN_DEPTH).min(checkpoint.depth());
        let mut spaced = Vec::from_iter((1..=LAYERS).map(|part| (part * depth).div_ceil(LAYERS)));
        spaced.dedup();
        let (layers, precision) = (self.layers.clone().unwrap_or(spaced), self.precision);
        let depth = layers.iter().copied().max().unwrap_or(0);
        Ok(Pretrained {
            transformer: Transformer::load(checkpoint, depth, precision, progress)?,
            layers,
            precision,
        })
    }
}

impl Pretrained {
    /// The model that it runs.
    pub fn transformer(&self) -> &Transformer {
        &self.transformer
    }
}

impl Encoder for Pretrained {
    fn shape(&self) -> Shape {
        Shape { layers: self.layers.len(), width: self.transformer.width() }
    }

    fn is_causal(&self) -> bool {
        self.transformer.is_causal()
    }

    fn encode(&self, sentences: &[&[&str]]) -> Result<Vec<f32>> {
        self.transformer.states(sentences, &self.layers)
    }

    fn origin(&self) -> Option<Origin> {
        let source = self.transformer.source().clone();
        Some(Origin { source, layers: self.layers.clone(), precision: self.precision })
    }
}
