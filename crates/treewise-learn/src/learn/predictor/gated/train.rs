//! Training: AdamW on two halves of each batch, with early stopping on a running average of the weights.

use indexmap::{IndexMap, IndexSet};
use rand::seq::SliceRandom;
use rustc_hash::FxBuildHasher;
use treewise_core::example::{Example, Item, parse_number};
use treewise_core::numeric::seeded;
use treewise_core::tree::{Label, Node};
use treewise_core::{Fault, Progress, Result, memory, parallel};
use treewise_nn::hashing::hash;
use treewise_nn::optimizer::{Adam, Floor};
use treewise_nn::simd::{Tile, floats, floats_mut};
use treewise_nn::{AdamW, Dropout, EarlyStopping};

use super::batch::{Batch, cells};
use super::pass::Layout;
use super::{DIVERGED, Design, GatedNetwork};
use crate::learn::predictor::header::Scale;
use crate::learn::predictor::losses::{Errors, Loss};
use crate::learn::predictor::network::initial_base_weight;
use crate::learn::predictor::phrases::labelled_phrases;
use crate::learn::predictor::scorer::{Training, TrainingSet};
use crate::learn::predictor::targets::class_position;
use crate::learn::predictor::{PredictorSettings, Targets, Task};

const ADAM: Adam =
    Adam { beta1: 0.9, beta2: 0.995, epsilon: 1e-4, negligible: 1e-12, floor: Floor::Added(1e-16) };
const WEIGHT_DECAY: f32 = 0.05;
/// A rarer word trains the embedding of unknown words.
const MIN_WORD_COUNT: usize = 2;
/// In an epoch, so that a small set gets enough steps.
const MIN_BATCHES: usize = 8;
/// The steps between two updates of the average, and the most updates that it spans.
const AVERAGE_EVERY: u32 = 4;
const AVERAGE_SPAN: f32 = 50.0;

/// An example's labelled phrases, and the value of each.
type Phrases = (Vec<usize>, Vec<f64>);

pub(super) fn phrases_of(data: &TrainingSet<'_>, item: usize) -> Result<Phrases, Fault> {
    let (example, header) = (&data.given[item], data.header);
    let labelled = |node: Node<'_>| {
        let label = node.label().as_str();
        let value = if header.task == Task::Classify {
            class_position(&header.classes, label).map(|class| class as f64)
        } else {
            parse_number(label)
        };
        let cause = || {
            format!(
                "a phrase has the label {label:?}, which is not like those of the roots; --ignore-label leaves it out"
            )
        };
        Ok((node.index(), value.ok_or_else(|| example.fault(cause()))?))
    };
    labelled_phrases(example, &header.columns).map(labelled).collect()
}

impl GatedNetwork {
    pub(super) fn untrained(
        settings: &PredictorSettings,
        data: &TrainingSet<'_>,
        targets: &Targets,
    ) -> Result<Self> {
        let (views, vectors) = (settings.network_views(data.examples)?, settings.kernel.load_word_vectors()?);
        let (mut labels, mut words) =
            (IndexSet::default(), IndexMap::<Label, usize, FxBuildHasher>::default());
        let items = targets
            .items()
            .flat_map(|item| views.iter().flat_map(move |view| data.examples[item].view(view)))
            .flatten();
        for (_, label, word) in items.filter_map(Item::tree).flat_map(cells) {
            labels.extend(label);
            word.into_iter().for_each(|word| *words.entry(word).or_default() += 1);
        }
        // An encoder's vectors say more of a word than a small treebank can.
        let encoded = data.header.encoding.as_ref().map_or(0, |encoding| encoding.width());
        words.retain(|_, count| *count >= MIN_WORD_COUNT && encoded == 0);
        let design = Design {
            units: settings.recursive.units,
            positions: settings.recursive.positions,
            outputs: targets.classes.len().max(1),
            views,
            target: Scale::of(
                targets.items().filter(|_| targets.task == Task::Regress).map(|item| targets.values[item]),
            ),
            labels,
            words: words.into_keys().collect(),
            encoded,
            has_word_vectors: vectors.is_some(),
        };
        let layout = Layout::new(&design, vectors.as_deref());
        memory::check(7 * layout.tiles * size_of::<Tile>())
            .map_err(|shortage| shortage.refusal("the network", "use fewer units or positions"))?;
        let mut weights = vec![Tile::ZERO; layout.tiles];
        layout.randomize(&mut weights, &mut seeded(settings.seed));
        floats_mut(&mut weights[layout.base.tiles()])[0] = initial_base_weight(data.examples, targets);
        Ok(Self { design, vectors, layout, weights })
    }

    pub(super) fn train(
        settings: &PredictorSettings,
        data: &TrainingSet<'_>,
        progress: &Progress,
    ) -> Result<(Self, Training)> {
        let (split, own) = (data.split(settings.seed, progress)?, &settings.recursive);
        let mut network = Self::untrained(settings, data, &split.train)?;
        let (class_weights, scale) = (split.train.weights(&settings.class_weights)?, network.design.target);
        let loss_on = |targets| Loss { targets, order: settings.order, weights: &class_weights, scale };
        let (loss, phrases) = (
            loss_on(&split.train),
            parallel::try_map(0..data.examples.len(), |item| phrases_of(data, item))?,
        );
        let (mut latest, mut average) = (network.weights.clone(), network.weights.clone());
        let mut optimizer = AdamW::new(ADAM, WEIGHT_DECAY, network.layout.labels.first, latest.len());
        let mut gradients = [(); 2].map(|()| vec![Tile::ZERO; latest.len()]);
        let (mut order, mut random) = (Vec::from_iter(0..split.train.groups.len()), seeded(settings.seed));
        let (mut stopping, mut training, mut step) =
            (EarlyStopping::new(own.duration(order.len()).1, None), Training::default(), 0);
        let (batch_size, epoch_work) = (
            own.batch_size.min(order.len().div_ceil(MIN_BATCHES)),
            order.len() + split.dev().map_or(0, |(_, dev)| dev.items().count()),
        );
        progress.plan(stopping.remaining() * epoch_work);
        while !stopping.is_finished() {
            progress.plan(if stopping.remaining() == 0 { epoch_work } else { 0 });
            order.shuffle(&mut random);
            for groups in order.chunks(batch_size) {
                step += 1;
                parallel::try_map(
                    groups.chunks(groups.len().div_ceil(2)).zip(&mut gradients).zip(0..),
                    |((groups, gradient), half)| {
                        let dropout = (
                            &mut Dropout::new(hash([settings.seed, u64::from(step), half])),
                            settings.dropout as f32,
                        );
                        network.add_gradient(
                            &latest,
                            (data.examples, &phrases),
                            (&loss, groups),
                            Some(dropout),
                            gradient,
                        )
                    },
                )?;
                optimizer.step(
                    step,
                    own.learning_rate,
                    &mut latest,
                    gradients.each_mut().map(Vec::as_mut_slice),
                );
                if step.is_multiple_of(AVERAGE_EVERY) {
                    let share = (1.0 + (step / AVERAGE_EVERY) as f32 / 5.0).min(AVERAGE_SPAN).recip();
                    floats_mut(&mut average)
                        .iter_mut()
                        .zip(floats(&latest))
                        .for_each(|(mean, weight)| *mean += share * (weight - *mean));
                }
                progress.advance(groups.len())?;
            }
            if !floats(&average).iter().all(|weight| weight.abs() < 1e12) {
                return Err(DIVERGED);
            }
            let measured = split
                .dev()
                .map(|(examples, dev)| network.measure(&average, examples, &loss_on(dev), progress))
                .transpose()?;
            training.dev_loss.extend(measured.as_ref().map(|(errors, _)| errors.loss));
            if measured.is_none() && stopping.is_near_the_end() {
                stopping.note(network.measure(&average, data.examples, &loss, &Progress::new())?.1);
            }
            if stopping.record(measured.map(|(_, score)| score)) {
                network.weights.clone_from(&average);
            }
        }
        progress.unplan(stopping.remaining() * epoch_work);
        Ok((network, training))
    }

    /// Gives the loss on these `groups`, which are examples or queries.
    pub(super) fn add_gradient(
        &self,
        weights: &[Tile],
        (examples, phrases): (&[Example], &[Phrases]),
        (loss, groups): (&Loss<'_>, &[usize]),
        dropout: Option<(&mut Dropout, f32)>,
        gradient: &mut [Tile],
    ) -> Result<f64> {
        let (mut batch, mut ends, mut total) = (Batch::default(), Vec::new(), 0.0);
        for items in groups.iter().map(|&group| &loss.targets.groups[group]) {
            items.iter().try_for_each(|&item| batch.add(self, &examples[item], &phrases[item].0))?;
            ends.push(batch.scored.len());
        }
        let mut pass = self.layout.forward(weights, &batch, dropout);
        let mut outputs = Vec::from_iter(
            pass.outputs
                .chunks(self.layout.output.width())
                .flat_map(|row| &floats(row)[..self.design.outputs])
                .copied(),
        );
        let (count, starts) = (self.design.outputs, [0].into_iter().chain(ends.iter().copied()));
        for ((&group, start), end) in groups.iter().zip(starts).zip(&ends) {
            // A query has only roots, and any other group one example.
            let items = &loss.targets.groups[group];
            let (roots, rest) = outputs[start * count..end * count].split_at_mut(items.len() * count);
            total += loss.differentiate(group, roots).loss;
            for (outputs, &value) in rest.chunks_mut(count).zip(&phrases[items[0]].1) {
                total += loss.of_value(value, loss.targets.example_weights[items[0]], outputs).loss;
            }
        }
        pass.outputs.fill(Tile::ZERO);
        pass.outputs
            .chunks_mut(self.layout.output.width())
            .zip(outputs.chunks(count))
            .for_each(|(row, own)| floats_mut(row)[..count].copy_from_slice(own));
        self.layout.backward(weights, &batch, pass, gradient);
        Ok(total)
    }

    /// On the roots alone.
    fn measure(
        &self,
        weights: &[Tile],
        examples: &[Example],
        loss: &Loss<'_>,
        progress: &Progress,
    ) -> Result<(Errors, f64)> {
        let mut outputs = self
            .outputs(weights, &Vec::from_iter(loss.targets.items().map(|item| &examples[item])), progress)?
            .into_iter();
        let of_group = |(group, items): (usize, &Vec<usize>)| {
            loss.differentiate(group, &mut Vec::from_iter(outputs.by_ref().take(items.len()).flatten()))
        };
        Ok(Errors::mean_of(&Vec::from_iter(loss.targets.groups.iter().enumerate().map(of_group))))
    }
}
