//! Adding an encoder's vectors to examples, as views of their own.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use treewise_core::example::{Example, Item, View, bare_word, word_positions};
use treewise_core::format::Tokenizer;
use treewise_core::tree::Label;
use treewise_core::{Error, Fault, Progress, Result, memory};
use treewise_encoder::{Encoder, Opening, Record, Shape, checked, runs};

use super::PredictorSettings;
use crate::kernel::encoded::{SENTENCE, STEPS, source_of};

/// The examples from which the scale of the vectors is estimated.
const SAMPLE: usize = 300;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Encoding {
    record: Record,
    /// The name of each view that it adds, and how its vectors are made.
    views: Vec<(String, Mix)>,
    #[serde(skip)]
    pub(super) encoder: Option<Arc<dyn Encoder>>,
}

/// Standardises each number, and averages the layers into a vector whose numbers have a variance of about 1.
#[derive(Clone, Serialize, Deserialize)]
struct Mix {
    means: Vec<f32>,
    scales: Vec<f32>,
}

impl Mix {
    fn of(rows: &[f32], shape: Shape) -> Self {
        let count = (rows.len() / shape.size()).max(1) as f64;
        let moments = (0..shape.size()).map(|number| {
            let column = || rows.iter().skip(number).step_by(shape.size()).map(|&value| f64::from(value));
            let mean = column().sum::<f64>() / count;
            let deviation = (column().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
            (mean as f32, if deviation > 1e-10 + 1e-5 * mean.abs() { deviation.recip() as f32 } else { 0.0 })
        });
        let (means, scales) = moments.unzip();
        let mut mix = Self { means, scales };
        let squares = rows
            .chunks(shape.size())
            .flat_map(|row| mix.apply(row, shape.width))
            .map(|value| f64::from(value * value));
        let deviation = (squares.sum::<f64>() / count / shape.width as f64).sqrt().max(1e-3) as f32;
        mix.scales.iter_mut().for_each(|scale| *scale /= deviation);
        mix
    }

    fn apply(&self, row: &[f32], width: usize) -> Vec<f32> {
        let mut sums = vec![0.0; width];
        for ((layer, means), scales) in
            row.chunks(width).zip(self.means.chunks(width)).zip(self.scales.chunks(width))
        {
            sums.iter_mut()
                .zip(layer.iter().zip(means).zip(scales))
                .for_each(|(sum, ((value, mean), scale))| *sum += (value - mean) * scale);
        }
        sums
    }
}

/// The words of each item of the view that `name` is for.
fn sentences_of(example: &Example, name: &str) -> Result<Vec<Vec<String>>, Fault> {
    let (view, tokenizer) = (source_of(name), Tokenizer::new(false, |_| false));
    let words = |item: &Item| match item {
        Item::Empty => Ok(Vec::new()),
        Item::Tree(tree) => Ok(word_positions(tree)
            .into_iter()
            .map(|word| bare_word(tree.node(word).label().as_str()).into())
            .collect()),
        Item::Text(text) if name.ends_with(SENTENCE) => {
            Ok(text.split_whitespace().flat_map(|word| tokenizer.split(word)).collect())
        }
        _ => Err(example.wrong_kind(view, item, "a tree")),
    };
    example.view(view)?.iter().map(words).collect()
}

/// Hands `take` the rows of each sentence: one for each word, or for the view of a sentence their mean.
fn encode(
    encoder: &dyn Encoder,
    sentences: &IndexSet<&[String]>,
    name: &str,
    progress: &Progress,
    mut take: impl FnMut(&[f32]),
) -> Result<()> {
    let sentences =
        Vec::from_iter(sentences.iter().map(|words| Vec::from_iter(words.iter().map(String::as_str))));
    let (sentences, size) = (Vec::from_iter(sentences.iter().map(Vec::as_slice)), encoder.shape().size());
    progress.plan(sentences.len());
    for run in runs(&sentences) {
        let values = checked(encoder, run)?;
        let mut rest = &values[..];
        for words in run {
            let rows = rest.split_off(..words.len() * size).unwrap_or_default();
            if name.ends_with(SENTENCE) && !rows.is_empty() {
                take(&Vec::from_iter(
                    (0..size)
                        .map(|number| rows[number..].iter().step_by(size).sum::<f32>() / words.len() as f32),
                ));
            } else {
                take(rows);
            }
        }
        progress.advance(run.len())?;
    }
    Ok(())
}

impl Encoding {
    /// `None` unless one of the settings of the `grid` reads the encoder's vectors.
    pub(super) fn new(grid: &[PredictorSettings], examples: &[Example]) -> Result<Option<Self>> {
        let (Some(encoder), mut names) = (&grid[0].encoder, IndexSet::<String>::new()) else {
            return Ok(None);
        };
        grid.iter().try_for_each(|settings| settings.encoded_views(examples).map(|own| names.extend(own)))?;
        let with_mix = |name: String| {
            let sample = examples
                .iter()
                .step_by(examples.len().div_ceil(SAMPLE))
                .map(|example| sentences_of(example, &name));
            let (sample, mut rows) = (sample.collect::<Result<Vec<_>, _>>()?.concat(), Vec::new());
            // Long texts have more words than an estimate needs.
            let sample = sample.iter().map(|words| {
                &words[..words.len().min(if name.ends_with(SENTENCE) { usize::MAX } else { 50 })]
            });
            encode(&**encoder, &sample.collect(), &name, &Progress::new(), |own| rows.extend(own))?;
            Ok((name, Mix::of(&rows, encoder.shape())))
        };
        let views = names.into_iter().map(with_mix).collect::<Result<Vec<_>>>()?;
        (!views.is_empty())
            .then(|| Ok(Self { record: Record::of(&**encoder)?, views, encoder: Some(encoder.clone()) }))
            .transpose()
    }

    /// Opens the encoder of the `model` that it was read from.
    pub(super) fn open(&mut self, opening: &Opening, model: &Path, progress: &Progress) -> Result<()> {
        let size = self.encoder.insert(opening.open(&self.record, model, progress)?).shape().size();
        let fits = self.views.iter().all(|(_, mix)| mix.means.len() == size && mix.scales.len() == size);
        if fits {
            Ok(())
        } else {
            Err(Error::file(model, "this model file is damaged: it does not fit its encoder"))
        }
    }

    /// The numbers in a vector.
    pub(super) fn width(&self) -> usize {
        self.encoder.as_ref().map_or(0, |encoder| encoder.shape().width)
    }

    /// Each distinct sentence is encoded once.
    pub(super) fn add_views(&self, examples: &mut [Example], progress: &Progress) -> Result<()> {
        let (Some(encoder), width, stage) = (&self.encoder, self.width(), progress.stage()) else {
            return Ok(());
        };
        progress.begin("encoding".into());
        for (name, mix) in &self.views {
            let sentences =
                examples.iter().map(|example| sentences_of(example, name)).collect::<Result<Vec<_>, _>>()?;
            let rows = sentences
                .iter()
                .flatten()
                .map(|words| if name.ends_with(SENTENCE) { 1 } else { words.len() });
            memory::check(2 * rows.sum::<usize>() * width)
                .map_err(|shortage| shortage.refusal("the encoder's vectors", "use fewer examples"))?;
            let (distinct, mut items) =
                (IndexSet::from_iter(sentences.iter().flatten().map(Vec::as_slice)), Vec::new());
            encode(&**encoder, &distinct, name, progress, |rows| {
                let numbers = rows.chunks(mix.means.len()).flat_map(|row| mix.apply(row, width));
                items.push(if rows.is_empty() {
                    Item::Empty
                } else {
                    Item::Encoded(numbers.map(|number| (number * STEPS).round() as i8).collect())
                });
            })?;
            for (example, own) in examples.iter_mut().zip(&sentences) {
                let items = own
                    .iter()
                    .filter_map(|words| Some(items[distinct.get_index_of(&words[..])?].clone()))
                    .collect();
                example.views.retain(|view| view.name.as_str() != name);
                example.views.push(View { name: Label::new(name), items, length: None });
            }
        }
        progress.begin(stage);
        Ok(())
    }
}
