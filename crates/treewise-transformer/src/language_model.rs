//! The probability of each word under a causal model.
//!
//! A word's pieces leave open whether it has ended, since the space belongs to the next piece. So their probability is
//! multiplied by that of a boundary after them, and divided by that of the one before (Pimentel and Meister, 2024).

use std::f64::consts::LN_2;
use std::path::Path;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensor;
use rten_vecmath::{Exp, MinMax};
use treewise_core::tree::composed;
use treewise_core::{Error, Progress, Result, memory, parallel};

use crate::linear::{Affine, Integers, Linear, Precision};
use crate::spelling::Spelled;
use crate::windows::{Window, cut, go_on};
use crate::{Checkpoint, Transformer};

/// The pieces of the vocabulary whose logits are held at once.
const SLICE: usize = 1024;

/// A causal transformer with the head that predicts the next piece.
pub struct LanguageModel {
    transformer: Transformer,
    head: Vec<Linear>,
    /// For each piece, 1 if it is a boundary: it starts with a space, or ends the text.
    boundaries: Vec<f32>,
    /// For each piece, 1 if it does not start with a space.
    unspaced: Vec<f32>,
}

treewise_core::opaque_debug!(LanguageModel);

/// Words with spaces between them.
#[derive(Clone, Copy, Debug)]
pub struct Passage<'a> {
    /// The words as they were written.
    pub words: &'a [&'a str],
    /// Whether the model reads them after the passages before, and not as the start of a text.
    pub continues: bool,
}

/// What a language model says of a word, in bits. None of it depends on a later word.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Of the whole word, with the correction for its boundaries.
    pub surprisal: f64,
    /// The sum of its pieces' surprisals.
    pub plain_sum: f64,
    /// Of the distribution over its first piece.
    pub entropy: f64,
}

/// Sums over the vocabulary at one position. All but the logit are relative to `exp(max)`.
#[derive(Clone, Copy)]
struct Masses {
    max: f64,
    total: f64,
    boundary: f64,
    unspaced: f64,
    /// Weighted by each logit's distance from `max`.
    weighted: f64,
    /// Of the piece that does come next.
    logit: f64,
}

impl Masses {
    fn merge(self, other: Self) -> Self {
        let (high, low) = if self.max >= other.max { (self, other) } else { (other, self) };
        let (gap, scale) = (low.max - high.max, (low.max - high.max).exp());
        Self {
            max: high.max,
            total: high.total + scale * low.total,
            boundary: high.boundary + scale * low.boundary,
            unspaced: high.unspaced + scale * low.unspaced,
            weighted: high.weighted + scale * (low.weighted + gap * low.total),
            logit: high.logit + low.logit,
        }
    }

    fn bits(self, mass: f64) -> f64 {
        (self.total / mass.max(f64::MIN_POSITIVE)).log2()
    }

    fn surprisal(self) -> f64 {
        self.total.log2() + (self.max - self.logit) / LN_2
    }

    fn entropy(self) -> f64 {
        self.total.log2() - self.weighted / self.total / LN_2
    }
}

/// In lanes, so that it runs on SIMD.
fn dot(first: &[f32], second: &[f32]) -> f64 {
    let mut sums = [0.0; 16];
    for (first, second) in first.chunks(sums.len()).zip(second.chunks(sums.len())) {
        sums.iter_mut().zip(first).zip(second).for_each(|((sum, first), second)| *sum += first * second);
    }
    sums.into_iter().map(f64::from).sum()
}

impl LanguageModel {
    /// Opens the folder or the model of Hugging Face that has this `name`, and downloads what is not at hand.
    pub fn open(name: &str, precision: Precision, progress: &Progress) -> Result<Self> {
        let checkpoint = Checkpoint::open(name, progress)?;
        let (depth, config) = (checkpoint.depth(), checkpoint.config.clone());
        let Some(ends) = &config.causal else {
            let cause = "this model reads in both directions, so it gives no probability of the next word; choose a \
                         causal one, such as openai-community/gpt2";
            return Err(Error::file(Path::new(name), cause));
        };
        let (transformer, tensors) = Transformer::with_tensors(checkpoint, depth, precision, progress)?;
        let (vocabulary, width, names) = (config.vocabulary, config.width, config.family.names());
        let stored = tensors.find(
            if config.is_tied { names.pieces } else { names.head },
            &[vocabulary, width],
            true,
        )?;
        memory::check(4 * vocabulary * width)
            .map_err(|shortage| shortage.refusal(name, "choose a smaller model"))?;
        let sample = match precision {
            Precision::Int8 => {
                transformer.run(&mut [transformer.sample()?], &[depth], |_, states| states)?.concat()
            }
            Precision::Full => Vec::new(),
        };
        let head = parallel::try_map((0..vocabulary).step_by(SLICE), |first| {
            let rows = first..vocabulary.min(first + SLICE);
            let matrix =
                NdTensor::from_data([rows.len(), width], transformer.finite(stored.rows(rows.clone())?)?);
            Ok::<_, Error>(Affine { matrix, bias: vec![0.0; rows.len()] }.laid_out(precision, &sample))
        })?;
        // Where pieces hold no spaces, a word is known to end with its last piece, and nothing is corrected.
        let starts = transformer.splitter.word_starts()?.unwrap_or_else(|| vec![true; vocabulary]);
        let unspaced = Vec::from_iter(starts.iter().map(|&starts| f32::from(!starts)));
        let mut boundaries = Vec::from_iter(starts.into_iter().map(f32::from));
        ends.ends.iter().for_each(|&end| boundaries[end as usize] = 1.0);
        Ok(Self { transformer, head, boundaries, unspaced })
    }

    /// A reader at the start of a text.
    pub fn reader(&self) -> Reader<'_> {
        Reader { model: self, window: None }
    }

    /// The distribution after each of the `states`, which the `next` pieces follow.
    fn masses(&self, states: &[f32], next: &[u32]) -> Vec<Masses> {
        let of_slice = |(first, head): (usize, &Linear)| {
            let (mut logits, mut weights) = (Vec::new(), Vec::new());
            head.apply(states, &mut logits, &mut Integers::default());
            let of_position = |(logits, &next): (&mut [f32], &u32)| {
                let logit = (next as usize)
                    .checked_sub(first)
                    .and_then(|place| logits.get(place))
                    .map_or(0.0, |&logit| logit.into());
                let max = MinMax::new(logits).dispatch().1;
                // The floor keeps the weights from being denormal.
                logits.iter_mut().for_each(|logit| *logit = (*logit - max).max(-70.0));
                logits.clone_into(&mut weights);
                Exp {}.map_mut(&mut weights);
                let [boundary, unspaced, weighted, total] =
                    [&self.boundaries[first..], &self.unspaced[first..], logits, &[1.0; SLICE]]
                        .map(|factors| dot(&weights, factors));
                Masses { max: max.into(), total, boundary, unspaced, weighted, logit }
            };
            Vec::from_iter(logits.chunks_mut(head.outputs()).zip(next).map(of_position))
        };
        let slices = parallel::map((0..).step_by(SLICE).zip(&self.head), of_slice).into_iter();
        let merge = |all: Vec<Masses>, slice| {
            all.into_iter().zip(slice).map(|(all, slice)| all.merge(slice)).collect()
        };
        slices.reduce(merge).unwrap_or_default()
    }
}

/// Reads passage after passage, and keeps the keys and values of the last, so that no word is read twice.
pub struct Reader<'a> {
    model: &'a LanguageModel,
    window: Option<Window>,
}

treewise_core::opaque_debug!(Reader<'_>);

impl Reader<'_> {
    /// A prediction for each word of each passage, computed on all threads.
    pub fn read(&mut self, passages: &[Passage<'_>]) -> Result<Vec<Vec<Prediction>>> {
        let (model, Transformer { config, splitter, .. }) = (self.model, &self.model.transformer);
        let (mut windows, mut next, mut all_pieces) =
            (Vec::from_iter(self.window.take()), Vec::new(), Vec::new());
        for passage in passages {
            let continues = passage.continues && windows.last().is_some_and(|window| window.pieces.len() > 1);
            let spell = |word: &&str| Spelled { text: composed(word).into(), is_attached: false };
            let pieces = splitter.split(&Vec::from_iter(passage.words.iter().map(spell)), continues)?;
            let wanted = Vec::from_iter(0..=pieces.ids.len());
            match continues {
                true => go_on(config, &pieces.ids, &wanted, &mut windows),
                false => cut(config, splitter, &pieces.ids, &wanted, &mut windows),
            }
            // Nothing is known of what follows the last piece, so its surprisal is not used.
            next.extend(pieces.ids.iter().chain(&[0]));
            all_pieces.push(pieces);
        }
        windows.retain(|window| !window.wanted.is_empty());
        windows.last_mut().into_iter().for_each(|last| last.cache.resize(config.depth, Vec::new()));
        let masses = model
            .transformer
            .run(&mut windows, &[config.depth], |before, states| model.masses(&states, &next[before..]));
        let (masses, mut first) = (masses?.concat(), 0);
        self.window = windows.pop().map(|mut window| {
            // The last piece is read again, for the distribution after it.
            (window.read, window.wanted) = (window.read - 1, Vec::new());
            window
                .cache
                .iter_mut()
                .for_each(|layer| layer.truncate(window.read * 2 * config.attention_widths().1));
            window
        });
        let mut predictions = Vec::new();
        for pieces in all_pieces {
            let (masses, starts) = (&masses[first..], std::iter::once(&0).chain(&pieces.ends));
            let predict = |(&start, &end): (&usize, &usize)| {
                let (before, after) = (masses[start], masses[end]);
                let plain_sum: f64 = masses[start..end].iter().map(|masses| masses.surprisal()).sum();
                // The first word of a text has no space before it, and competes with the others that have none.
                let is_unspaced = start < end && model.unspaced[pieces.ids[start] as usize] > 0.0;
                let opening = before.bits(if is_unspaced { before.unspaced } else { before.boundary });
                let surprisal = (plain_sum + after.bits(after.boundary) - opening).max(0.0);
                Prediction { surprisal, plain_sum, entropy: before.entropy() }
            };
            predictions.push(starts.zip(&pieces.ends).map(predict).collect());
            first += pieces.ids.len() + 1;
        }
        Ok(predictions)
    }
}
