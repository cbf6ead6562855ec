//! Learning a kernel's decays, and the weights of its summands, on held-out examples.
//!
//! Beck and others (2015) follow the likelihood of a Gaussian process. Here each step fits its mean, which is kernel ridge
//! regression, to a sample of the examples, and follows the loss of its predictions for others. That suits every task.

use std::convert::identity;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use rand::seq::SliceRandom;
use treewise_core::example::Example;
use treewise_core::numeric::seeded;
use treewise_core::score::mean;
use treewise_core::tree::Label;
use treewise_core::{Error, Progress, Result, memory};

use super::folds::Folds;
use super::header::Scale;
use super::losses::Loss;
use super::scorer::TrainingSet;
use super::{PredictorSettings, Targets, Task};
use crate::kernel::{CompositeKernel, DecayGradient, Formula, Recorded, Term};
use crate::learn::decay_descent::{Descent, Logits, STEPS, rounded};

/// A step learns from so many examples at most, and predicts so many.
const SAMPLE: [usize; 2] = [2000, 700];
const FOLDS: usize = 4;
/// At the start: the penalty as a share of the mean diagonal, and the factor from a prediction to a log probability.
const PENALTY: f64 = 0.2;
const SHARPNESS: f64 = 5.0;

/// The numbers that are learnt are the logs of the penalty, the sharpness and the summands' weights, and then the logits.
struct Parameters {
    start: CompositeKernel,
    /// With their weights at the start.
    summands: Vec<(f64, Formula)>,
    /// For each term that has decays.
    logits: Vec<(usize, Logits)>,
    penalty: f64,
}

/// The examples of one step, with those to learn from first.
struct Episode {
    examples: Vec<Example>,
    /// A row for each of those, and a column for each class.
    labels: Mat<f64>,
    held_out: Targets,
}

impl TrainingSet<'_> {
    /// The kernel to train with, and a note if its defaults did not suit the examples.
    pub(super) fn kernel(
        &self,
        settings: &PredictorSettings,
        progress: &Progress,
    ) -> Result<(CompositeKernel, Option<String>)> {
        let (kernel, note) = self.header.kernel(settings, self.examples)?;
        if !settings.learn_decays {
            return Ok((kernel, note));
        }
        let dev = self.dev.map(|_| self.split(settings.seed, progress)).transpose()?;
        let episode = |step: usize| self.episode(settings, dev.as_ref().and_then(|split| split.dev()), step);
        let parameters = Parameters::new(kernel, &episode(0)?.examples)?;
        let mut descent = Descent::new(parameters.count());
        progress.begin("learning the decays".into());
        progress.plan(STEPS);
        for step in 0..STEPS {
            descent.step(parameters.loss(&descent.values, &episode(step)?, settings)?.1);
            progress.advance(1)?;
        }
        progress.begin("training".into());
        Ok((parameters.kernel(&descent.values, rounded)?, note))
    }

    fn episode(
        &self,
        settings: &PredictorSettings,
        dev: Option<(&[Example], &Targets)>,
        step: usize,
    ) -> Result<Episode> {
        let seed = settings.seed.wrapping_add((step / FOLDS) as u64);
        let folds = Folds::new(self.targets, self.examples, seed);
        let (train, held_out) = match dev {
            Some((examples, dev)) => (self.targets.clone(), (examples, dev.clone())),
            None if folds.unit_count() < FOLDS => {
                return Err(Error::Data(format!(
                    "learning decays needs dev examples, or {FOLDS} examples, groups or queries to hold out in turn"
                )));
            }
            None => {
                let (train, held_out) = folds.split(step % FOLDS, FOLDS);
                (train, (self.examples, held_out))
            }
        };
        let (mut examples, mut random) = (Vec::new(), seeded(seed ^ step as u64));
        let [train, held_out] = [((self.examples, train), SAMPLE[0]), (held_out, SAMPLE[1])].map(
            |((source, mut targets), mut room)| {
                targets.groups.retain(|group| targets.example_weights[group[0]] > 0.0);
                targets.groups.shuffle(&mut random);
                targets.groups.retain_mut(|group| {
                    group.truncate(room);
                    room -= group.len();
                    !group.is_empty()
                });
                examples.extend(targets.items().map(|item| source[item].clone()));
                targets
            },
        );
        let scale = Scale::of(self.targets.items().map(|item| self.targets.values[item]));
        let of_group = |group: &Vec<usize>, class: usize| match train.task {
            Task::Classify => {
                vec![f64::from(train.class(group[0]) == class) - 1.0 / train.classes.len() as f64]
            }
            Task::Regress => vec![scale.standardize(train.values[group[0]])],
            Task::Rank => {
                let grades = train.grades(group, settings.order);
                let scale = Scale::of(grades.iter().copied());
                grades.iter().map(|&grade| 0.3 * scale.standardize(grade)).collect()
            }
        };
        let column = |class| Vec::from_iter(train.groups.iter().flat_map(|group| of_group(group, class)));
        let columns = Vec::from_iter((0..train.classes.len().max(1)).map(column));
        let labels = Mat::from_fn(columns[0].len(), columns.len(), |row, class| columns[class][row]);
        let mut held_out = held_out;
        held_out
            .values
            .iter_mut()
            .filter(|_| train.task == Task::Regress)
            .for_each(|value| *value = scale.standardize(*value));
        Ok(Episode { examples, labels, held_out })
    }
}

impl Parameters {
    fn new(start: CompositeKernel, examples: &[Example]) -> Result<Self> {
        let summands = start.formula.weighted_summands();
        let of_term = |(number, term): (usize, &Term)| {
            Some((number, Logits::new(term.arguments.decays.clone()?, term.symbols_in(examples).into_iter())))
        };
        let logits = Vec::from_iter(start.terms.iter().enumerate().filter_map(of_term));
        if logits.is_empty() && summands.len() == 1 {
            let cause = format!(
                "finds nothing to learn in {start}; it learns the decays of st, sst and sst-leaves, and the weights in a sum"
            );
            return Err(Error::setting("learn_decays", cause));
        }
        memory::check(8 * examples.len().pow(2) * (6 + 3 * start.terms.len()))
            .map_err(|shortage| shortage.refusal("learning the decays", "allow more"))?;
        let diagonal = mean(start.prepare_all(examples)?.iter().map(|example| example.diagonal));
        Ok(Self { start, summands, logits, penalty: PENALTY * diagonal.max(1e-12) })
    }

    fn count(&self) -> usize {
        2 + self.summands.len() + self.logits.iter().map(|(_, logits)| logits.count()).sum::<usize>()
    }

    /// The weights keep their sum, so that C keeps its meaning.
    fn weights(&self, values: &[f64]) -> Vec<f64> {
        let moved = Vec::from_iter(
            self.summands.iter().zip(&values[2..]).map(|((weight, _), log)| weight * log.exp()),
        );
        let factor = self.summands.iter().map(|(weight, _)| weight).sum::<f64>()
            / moved.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        moved.iter().map(|weight| weight * factor).collect()
    }

    fn kernel(&self, values: &[f64], shown: fn(f64) -> f64) -> Result<CompositeKernel> {
        let (mut kernel, mut shifts) = (self.start.clone(), &values[2 + self.summands.len()..]);
        for (term, logits) in &self.logits {
            kernel.terms[*term] = kernel.terms[*term].with_decays(&logits.decays(shifts, shown))?;
            shifts = &shifts[logits.count()..];
        }
        if self.summands.len() > 1 {
            let weigh = |(weight, (_, part)): (f64, &(f64, Formula))| {
                Formula::Product(vec![Formula::Constant(shown(weight)), part.clone()])
            };
            kernel.formula =
                Formula::Sum(self.weights(values).into_iter().zip(&self.summands).map(weigh).collect());
        }
        Ok(kernel)
    }

    /// The loss on the held-out examples, and its slope in each of the `values`.
    fn loss(
        &self,
        values: &[f64],
        Episode { examples, labels, held_out }: &Episode,
        settings: &PredictorSettings,
    ) -> Result<(f64, Vec<f64>)> {
        let (kernel, weights) = (self.kernel(values, identity)?, self.weights(values));
        let parts = self
            .summands
            .iter()
            .map(|(_, part)| Recorded::new(&kernel, part, examples))
            .collect::<Result<Vec<_>>>()?;
        let (size, known, penalty) = (examples.len(), labels.nrows(), self.penalty * values[0].exp());
        let gram = Mat::from_fn(size, size, |row, column| {
            parts.iter().zip(&weights).map(|(part, weight)| weight * part.values[(row, column)]).sum::<f64>()
                + if row == column { penalty } else { 0.0 }
        });
        let indefinite = |_| {
            Error::Data("decays cannot be learnt for this kernel, which is not positive semi-definite".into())
        };
        let (factor, across) =
            (gram.get(..known, ..known).llt(Side::Lower).map_err(indefinite)?, gram.get(known.., ..known));
        let coefficients = factor.solve(labels);
        let sharpness = values[1].exp() * if held_out.task == Task::Regress { 1.0 } else { SHARPNESS };
        let predictions = across * &coefficients;

        let class_weights = held_out.weights(&settings.class_weights)?;
        let loss = Loss {
            targets: held_out,
            order: settings.order,
            weights: &class_weights,
            scale: Scale::of(std::iter::empty()),
        };
        let (mut errors, mut total, mut first) = (Mat::<f64>::zeros(size - known, labels.ncols()), 0.0, 0);
        for (group, items) in held_out.groups.iter().enumerate() {
            let cells = Vec::from_iter(
                (first..first + items.len())
                    .flat_map(|row| (0..labels.ncols()).map(move |class| (row, class))),
            );
            let mut outputs =
                Vec::from_iter(cells.iter().map(|&cell| (sharpness * predictions[cell]) as f32));
            total += loss.differentiate(group, &mut outputs).loss;
            cells.iter().zip(outputs).for_each(|(&cell, error)| errors[cell] = sharpness * f64::from(error));
            first += items.len();
        }

        // The derivative of an inverse gives the adjoint of the training block.
        let pulled = factor.solve(across.transpose() * &errors);
        let mut adjoint = Mat::<f64>::zeros(size, size);
        adjoint.get_mut(..known, ..known).copy_from(-(&pulled * coefficients.transpose()));
        adjoint.get_mut(known.., ..known).copy_from(&errors * coefficients.transpose());
        let mut slopes = vec![-penalty * inner(&pulled, &coefficients), inner(&errors, &predictions)];
        let of_logs = Vec::from_iter(
            parts.iter().zip(&weights).map(|(part, weight)| weight * inner(&adjoint, &part.values)),
        );
        let shared = of_logs.iter().sum::<f64>() / weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        slopes.extend(of_logs.iter().zip(&weights).map(|(slope, weight)| slope - weight * shared));
        let mut gradients = vec![DecayGradient::default(); kernel.terms.len()];
        for (part, &weight) in parts.iter().zip(&weights) {
            part.backward(&kernel.terms, examples, &(&adjoint * weight), &mut gradients)?;
        }
        for (term, logits) in &self.logits {
            slopes.extend(
                kernel.terms[*term]
                    .decays()
                    .into_iter()
                    .flat_map(|decays| logits.slopes(&decays, &gradients[*term])),
            );
        }
        Ok((total, slopes))
    }
}

fn inner(first: &Mat<f64>, second: &Mat<f64>) -> f64 {
    first.col_iter().zip(second.col_iter()).map(|(first, second)| first.transpose() * second).sum()
}

impl Term {
    /// The left side of each production that it reads.
    fn symbols_in(&self, examples: &[Example]) -> Vec<Label> {
        let trees = examples
            .iter()
            .flat_map(|example| example.view(&self.view))
            .flatten()
            .filter_map(|item| item.tree());
        trees.flat_map(|tree| tree.nodes().filter(|node| !node.is_leaf()).map(|node| node.label())).collect()
    }
}

#[cfg(test)]
mod tests;
