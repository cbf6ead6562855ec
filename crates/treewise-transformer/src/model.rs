//! A transformer in memory, and its forward pass.

use std::path::Path;

use treewise_core::{Error, Progress, Result, memory, parallel};

use crate::attention::{angles, attend, rotate};
use crate::checkpoint::{Checkpoint, Source};
use crate::config::{Config, Residual};
use crate::layer::{Buffers, Layer, Norm, add};
use crate::linear::{Affine, Integers, Linear, Precision};
use crate::pieces::Splitter;
use crate::spelling::ordinary_spelling;
use crate::tensors::{Stored, Tensors};
use crate::windows::{Window, cut};

/// The pieces in a batch: enough to hide the reading of the weights, and few enough to stay in the cache.
const BATCH: std::ops::RangeInclusive<usize> = 48..=384;
/// Its activations show where each product's inputs lie. Saved models were trained on what follows from it.
const SAMPLE: &str = "When the old man 's boat came in , at about 5:30 on Monday , she asked : `` Who paid for it ? '' \
                      Nobody in London knew , but prices had risen 12 % .";

/// A pretrained transformer, up to the last layer that is used.
pub struct Transformer {
    pub(crate) config: Config,
    pub(crate) splitter: Splitter,
    source: Source,
    /// These stay in their file, since a text needs few of their rows.
    pub(crate) embeddings: Stored,
    positions: Option<Stored>,
    segment: Vec<f32>,
    outer_norm: Norm,
    layers: Vec<Layer<Linear>>,
}

treewise_core::opaque_debug!(Transformer);

impl Transformer {
    /// Reads the first `depth` layers, after downloading what is not at hand.
    pub fn load(
        checkpoint: Checkpoint,
        depth: usize,
        precision: Precision,
        progress: &Progress,
    ) -> Result<Self> {
        Ok(Self::with_tensors(checkpoint, depth, precision, progress)?.0)
    }

    pub(crate) fn with_tensors(
        mut checkpoint: Checkpoint,
        depth: usize,
        precision: Precision,
        progress: &Progress,
    ) -> Result<(Self, Tensors)> {
        let (config, all) = (checkpoint.config.clone(), checkpoint.depth());
        Error::check(depth <= all, "layers", &format!("at most {all} for {}", checkpoint.name), depth)?;
        let (files, names, width) = (checkpoint.files(progress)?, config.family.names(), config.width);
        let tensors = Tensors::open(&checkpoint.name, &files.weights)?;
        let weights: usize =
            config.shapes().iter().map(|(inputs, parts)| inputs * parts.iter().sum::<usize>()).sum();
        let bytes = weights.saturating_mul(depth * if precision == Precision::Full { 4 } else { 1 } + 8);
        memory::check(bytes)
            .map_err(|shortage| shortage.refusal(&checkpoint.name, "choose a smaller model"))?;
        let (source, splitter) =
            rayon::join(|| checkpoint.source(&files), || Splitter::read(&files.tokenizer, &config));
        let table = |name: &str, rows: usize| tensors.find(name, &[rows, width], true).cloned();
        let mut model = Self {
            splitter: splitter?,
            source: source?,
            embeddings: table(names.pieces, config.vocabulary)?,
            positions: names
                .positions
                .map(|name| table(name, config.first_position + config.positions))
                .transpose()?,
            segment: names.segments.map_or(Ok(Vec::new()), |name| table(name, 1)?.rows(0..1))?,
            outer_norm: Norm::read(&tensors, names.outer_norm, &config)?,
            layers: Vec::new(),
            config,
        };
        let mut sample = [model.sample()?];
        let mut states = model.embed(&sample)?;
        for number in 0..depth {
            progress.check()?;
            let layer = Layer::read(&tensors, &model.config, number)?;
            let mut inputs = vec![Vec::new(); layer.products.len()];
            if precision == Precision::Int8 {
                let angles = model.angles(&sample);
                let record = |slot, product: &Affine, given: &[f32], outputs: &mut Vec<f32>| {
                    inputs[slot as usize] = given.into();
                    product.apply(given, outputs);
                };
                let attend = model.attention(number, &mut sample, &angles);
                layer.forward(&model.config, (&mut states, &mut Buffers::default()), record, attend);
            }
            let lay_out = |(product, sample): (Affine, Vec<f32>)| product.laid_out(precision, &sample);
            let products = parallel::map(layer.products.into_iter().zip(inputs), lay_out);
            model.layers.push(Layer { norms: layer.norms, products });
        }
        Ok((model, tensors))
    }

    /// A window with a short text, of which all pieces are wanted.
    pub(crate) fn sample(&self) -> Result<Window> {
        let ids = self.splitter.split(&ordinary_spelling(&Vec::from_iter(SAMPLE.split(' '))), false)?.ids;
        let mut windows = Vec::new();
        cut(&self.config, &self.splitter, &ids, &Vec::from_iter(0..=ids.len()), &mut windows);
        let first = windows.into_iter().next().filter(|window| window.wanted.len() > 1);
        first.ok_or_else(|| {
            Error::file(Path::new(&self.source.name), "its tokeniser makes no pieces of plain text")
        })
    }

    /// Which weights it has.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The numbers in a state.
    pub fn width(&self) -> usize {
        self.config.width
    }

    /// Whether a word's states depend on no later word.
    pub fn is_causal(&self) -> bool {
        self.config.causal.is_some()
    }

    /// The windows that [`states`](Self::states) reads for a sentence: each one's pieces, and the places among them
    /// of the words' last pieces.
    pub fn windows(&self, words: &[&str]) -> Result<Vec<(Vec<u32>, Vec<usize>)>> {
        Ok(self.windows_of(words)?.into_iter().map(|window| (window.pieces, window.wanted)).collect())
    }

    fn windows_of(&self, words: &[&str]) -> Result<Vec<Window>> {
        let (pieces, mut windows) = (self.splitter.split(&ordinary_spelling(words), false)?, Vec::new());
        cut(&self.config, &self.splitter, &pieces.ids, &pieces.ends, &mut windows);
        windows.retain(|window| !window.wanted.is_empty());
        Ok(windows)
    }

    /// For each word of each sentence, the states of its last piece after these `layers`. As in the transformers
    /// library, layer 0 is the embeddings, and a causal model's last layer includes its final normalisation.
    pub fn states(&self, sentences: &[&[&str]], layers: &[usize]) -> Result<Vec<f32>> {
        let (deepest, loaded) = (layers.iter().copied().max().unwrap_or(0), self.layers.len());
        Error::check(deepest <= loaded, "layers", &format!("at most {loaded}"), deepest)?;
        let words: usize = sentences.iter().map(|words| words.len()).sum();
        memory::check(2 * words * layers.len() * self.width() * size_of::<f32>()).map_err(|shortage| {
            shortage.refusal(format_args!("encoding {words} words"), "cut the text into sentences")
        })?;
        let windows = parallel::try_map(sentences, |words| self.windows_of(words))?;
        let mut windows = Vec::from_iter(windows.into_iter().flatten());
        Ok(self.run(&mut windows, layers, |_, states| states)?.concat())
    }

    /// Reads the `windows` in batches, on all threads. Windows lie end to end, so no batch is padded. `finish` gets the
    /// number of wanted pieces before a batch, and the states of those in it.
    pub(crate) fn run<T: Send>(
        &self,
        mut windows: &mut [Window],
        layers: &[usize],
        finish: impl Fn(usize, Vec<f32>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let total: usize = windows.iter().map(|window| window.unread().len()).sum();
        let count = total.div_ceil(*BATCH.end()).next_multiple_of(rayon::current_num_threads());
        let size = total.div_ceil(count.max(1)).max(*BATCH.start());
        let (mut batches, mut wanted) = (Vec::new(), 0);
        for batch in parallel::batches(windows.iter().map(|window| window.unread().len()), size) {
            let batch = windows.split_off_mut(..batch.len()).unwrap_or_default();
            let before = wanted;
            wanted += batch.iter().map(|window| window.wanted.len()).sum::<usize>();
            batches.push((before, batch));
        }
        parallel::try_map(batches, |(before, batch)| Ok(finish(before, self.forward(batch, layers)?)))
    }

    fn embed(&self, windows: &[Window]) -> Result<Vec<f32>> {
        let (mut states, first) = (Vec::new(), self.config.first_position);
        for window in windows {
            let start = states.len();
            for &piece in window.unread() {
                states.extend(self.embeddings.rows(piece as usize..piece as usize + 1)?);
            }
            if let Some(positions) = &self.positions {
                add(&mut states[start..], &positions.rows(first + window.read..first + window.pieces.len())?);
            }
        }
        if self.config.residual == Residual::PostNorm {
            states.chunks_mut(self.width()).for_each(|state| add(state, &self.segment));
            self.outer_norm.apply(&mut states);
        }
        Ok(states)
    }

    fn angles(&self, windows: &[Window]) -> Vec<(f32, f32)> {
        windows.iter().flat_map(|window| angles(&self.config, window.read..window.pieces.len())).collect()
    }

    fn attention<'a>(
        &'a self,
        layer: usize,
        windows: &'a mut [Window],
        angles: &'a [(f32, f32)],
    ) -> impl FnOnce(&mut [f32], &mut [f32]) + 'a {
        move |projected, mixed| {
            rotate(&self.config, projected, angles);
            let ((queries, keys), mut first) = (self.config.attention_widths(), 0);
            for window in windows {
                let (end, stride) = (first + window.unread().len(), queries + 2 * keys);
                let (projected, mixed) =
                    (&projected[first * stride..end * stride], &mut mixed[first * queries..end * queries]);
                attend(&self.config, projected, window.cache.get_mut(layer), mixed);
                first = end;
            }
        }
    }

    fn forward(&self, windows: &mut [Window], layers: &[usize]) -> Result<Vec<f32>> {
        let (&Config { width, inner_width, .. }, mut rows, mut first) = (&self.config, Vec::new(), 0);
        for window in &*windows {
            rows.extend(window.wanted.iter().map(|place| first + place - window.read));
            first += window.unread().len();
        }
        let cached = windows.iter().map(|window| window.cache.len() * window.unread().len()).sum::<usize>();
        memory::check(
            4 * (first * (12 * width + 5 * inner_width) + 4 * cached * self.config.attention_widths().1),
        )
        .map_err(|shortage| {
            shortage.refusal(format_args!("reading {first} pieces at once"), "cut the text into sentences")
        })?;
        let (mut states, angles) = (self.embed(windows)?, self.angles(windows));
        let (mut buffers, mut integers) = (Buffers::default(), Integers::default());
        let mut kept = vec![0.0; rows.len() * layers.len() * width];
        for depth in 0..=layers.iter().copied().max().unwrap_or(0) {
            if let Some(number) = depth.checked_sub(1) {
                let multiply = |_, product: &Linear, inputs: &[f32], outputs: &mut Vec<f32>| {
                    product.apply(inputs, outputs, &mut integers);
                };
                let attend = self.attention(number, windows, &angles);
                self.layers[number].forward(&self.config, (&mut states, &mut buffers), multiply, attend);
            }
            if depth == self.config.depth && self.is_causal() {
                self.outer_norm.apply(&mut states);
            }
            for (of_piece, row) in kept.chunks_mut((layers.len() * width).max(1)).zip(&rows) {
                for (slot, _) in of_piece.chunks_mut(width).zip(layers).filter(|(_, layer)| **layer == depth)
                {
                    slot.copy_from_slice(&states[row * width..][..width]);
                }
            }
        }
        windows.iter_mut().for_each(|window| window.read = window.pieces.len());
        self.finite(kept)
    }

    pub(crate) fn finite(&self, values: Vec<f32>) -> Result<Vec<f32>> {
        if values.iter().fold(true, |all, value| all & value.is_finite()) {
            return Ok(values);
        }
        Err(Error::file(
            Path::new(&self.source.name),
            "its weights are damaged: they give numbers that are not finite",
        ))
    }
}
