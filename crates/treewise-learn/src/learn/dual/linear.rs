//! Linear models on sparse features, by dual coordinate ascent (Hsieh and others, 2008; Shalev-Shwartz and Zhang, 2013).

use rand::seq::SliceRandom;
use treewise_core::numeric::seeded;
use treewise_core::{Error, Progress, Result, choices, memory};

use super::Constraint;

/// The entries that all passes may visit, and the passes that any problem gets.
const MAX_WORK: usize = 3_000_000_000;
const PASSES: (usize, usize) = (300, 100_000);
/// The share of the objective by which a solution may miss the optimum, when the passes run out.
const LAST_GAP: f64 = 0.02;
const ROWS_IN_BLOCK: usize = 4096;
const ROWS_AHEAD: usize = 16;
/// A constraint that is so far from its target is unlikely to move soon.
const FIRM: f64 = 0.03;
const MAX_SHRUNK_PASSES: usize = 10;

choices! {
    /// What an error costs the linear learner.
    pub enum Loss {
        /// A support vector machine; for regression, ε-SVR.
        Hinge = "hinge",
        /// Logistic regression, which does not regress.
        Logistic = "logistic",
        /// Ridge.
        Squared = "squared",
    }
}

/// A row is a series of runs: a value's bits, a count, and so many columns that have that value. Fragments of one size
/// mostly do, so an entry takes four bytes.
#[derive(Default)]
pub(crate) struct SparseRows {
    blocks: Vec<Vec<u32>>,
    /// Within its block.
    ends: Vec<usize>,
}

impl SparseRows {
    pub(crate) fn push(&mut self, entries: &[(u32, f32)]) -> Result<()> {
        if self.ends.len().is_multiple_of(ROWS_IN_BLOCK) {
            let last = self.blocks.last_mut().map_or(0, |block| {
                block.shrink_to_fit();
                block.len()
            });
            memory::check(16 * last).map_err(|shortage| {
                shortage.refusal("the rest of the features", "lower the fragment size")
            })?;
            self.blocks.push(Vec::with_capacity(last + last / 8));
        }
        let block = &mut self.blocks[self.ends.len() / ROWS_IN_BLOCK];
        for run in entries.chunk_by(|first, second| first.1 == second.1) {
            block.extend(
                [run[0].1.to_bits(), run.len() as u32].into_iter().chain(run.iter().map(|entry| entry.0)),
            );
        }
        self.ends.push(block.len());
        Ok(())
    }

    fn row(&self, row: usize) -> &[u32] {
        let start = if row.is_multiple_of(ROWS_IN_BLOCK) { 0 } else { self.ends[row - 1] };
        &self.blocks[row / ROWS_IN_BLOCK][start..self.ends[row]]
    }

    /// Reads a number from each of their cache lines, so that the misses overlap.
    fn fetch(&self, rows: impl Iterator<Item = usize>) {
        std::hint::black_box(
            rows.flat_map(|row| self.row(row).iter().step_by(16)).fold(0, |all, number| all ^ number),
        );
    }

    /// Of the constraint's row, or of the difference of its two. `zeros` has a number for each column.
    fn squared_length(&self, constraint: &Constraint, zeros: &mut [f64]) -> f64 {
        if constraint.rival.is_none() {
            return self
                .runs(constraint.item as usize)
                .map(|(value, columns)| value * value * columns.len() as f64)
                .sum();
        }
        self.update(constraint, zeros, |weight, value| *weight += value);
        let square = self.margin(constraint, zeros);
        self.update(constraint, zeros, |weight, _| *weight = 0.0);
        square
    }

    fn runs(&self, row: usize) -> impl Iterator<Item = (f64, &[u32])> {
        let mut rest = self.row(row);
        std::iter::from_fn(move || {
            let (&[value, count], columns) = rest.split_first_chunk()?;
            let run;
            (run, rest) = columns.split_at(count as usize);
            Some((f32::from_bits(value).into(), run))
        })
    }

    fn margin(&self, constraint: &Constraint, weights: &[f64]) -> f64 {
        let sum = |columns: &[u32]| columns.iter().map(|&column| weights[column as usize]).sum::<f64>();
        constraint
            .items()
            .map(|(row, sign)| {
                sign * self.runs(row).map(|(value, columns)| value * sum(columns)).sum::<f64>()
            })
            .sum()
    }

    fn update(&self, constraint: &Constraint, weights: &mut [f64], change: impl Fn(&mut f64, f64)) {
        for (row, sign) in constraint.items() {
            for (value, columns) in self.runs(row) {
                columns.iter().for_each(|&column| change(&mut weights[column as usize], sign * value));
            }
        }
    }
}

fn softplus(value: f64) -> f64 {
    value.max(0.0) + (-value.abs()).exp().ln_1p()
}

pub(crate) fn sigmoid(value: f64) -> f64 {
    (1.0 + (-value).exp()).recip()
}

impl Loss {
    /// A constraint's term in the primal objective, and that in the dual.
    fn terms(
        self,
        &Constraint { cost, target, .. }: &Constraint,
        margin: f64,
        multiplier: f64,
    ) -> (f64, f64) {
        let entropy = |share: f64| if share > 0.0 { -share * share.ln() } else { 0.0 };
        match self {
            Self::Hinge => (cost * (target - margin).max(0.0), multiplier * target),
            Self::Squared => {
                (cost * (target - margin).powi(2) / 2.0, multiplier * (target - multiplier / cost / 2.0))
            }
            Self::Logistic => (
                cost * softplus(-margin),
                cost * (entropy(multiplier / cost) + entropy(1.0 - multiplier / cost)),
            ),
        }
    }

    /// The best multiplier while the others stay. The margin grows by `curvature` for each unit of it.
    fn optimum(
        self,
        &Constraint { cost, target, .. }: &Constraint,
        margin: f64,
        multiplier: f64,
        curvature: f64,
    ) -> f64 {
        match self {
            Self::Hinge => (multiplier + (target - margin) / curvature.max(1e-12)).clamp(0.0, cost),
            Self::Squared => multiplier + (target - margin - multiplier / cost) / (curvature + cost.recip()),
            Self::Logistic => {
                // Newton's method on the logit of the multiplier's share. From 0, where the curve turns, it cannot overshoot.
                let mut logit = 0.0;
                for _ in 0..50 {
                    let share = sigmoid(logit);
                    let step = (logit + margin + curvature * (cost * share - multiplier))
                        / (1.0 + curvature * cost * share * (1.0 - share));
                    logit -= step;
                    if step.abs() < 1e-4 {
                        break;
                    }
                }
                cost * sigmoid(logit)
            }
        }
    }
}

/// A constraint in the dual problem.
#[derive(Clone, Copy)]
struct Variable {
    constraint: Constraint,
    multiplier: f64,
    curvature: f64,
    /// Whether it rested firmly against a bound when it was last met.
    rests: bool,
}

pub(crate) struct LinearProblem<'a> {
    pub(crate) rows: &'a SparseRows,
    pub(crate) columns: usize,
    pub(crate) loss: Loss,
    /// The duality gap that may be left, as a share of the objective.
    pub(crate) tolerance: f64,
    pub(crate) seed: u64,
    pub(crate) progress: &'a Progress,
}

impl LinearProblem<'_> {
    /// A weight for each column.
    pub(crate) fn solve(&self, constraints: impl Iterator<Item = Constraint>) -> Result<Vec<f64>> {
        let (rows, mut weights, mut random) = (self.rows, vec![0.0; self.columns], seeded(self.seed));
        let mut all =
            Vec::from_iter(constraints.filter(|constraint| constraint.cost > 0.0).map(|constraint| {
                Variable {
                    constraint,
                    multiplier: 0.0,
                    curvature: rows.squared_length(&constraint, &mut weights),
                    rests: false,
                }
            }));
        let entries = rows.blocks.iter().map(Vec::len).sum::<usize>() / rows.ends.len().max(1) * all.len();
        let mut relative_gap = f64::INFINITY;
        for _ in 0..(MAX_WORK / entries.max(1)).clamp(PASSES.0, PASSES.1) {
            all.shuffle(&mut random);
            let (gap, objective) = self.pass(&mut all, &mut weights)?;
            relative_gap = gap / objective.abs().max(f64::MIN_POSITIVE);
            if relative_gap <= self.tolerance || relative_gap.is_nan() {
                break;
            }
            // Shrinking: those that still move get passes of their own, for as much work as a whole pass.
            all.sort_by_key(|variable| variable.rests);
            let (count, moving) = (all.len(), all.partition_point(|variable| !variable.rests));
            for _ in 1..(count / moving.max(1)).min(MAX_SHRUNK_PASSES) {
                all[..moving].shuffle(&mut random);
                self.pass(&mut all[..moving], &mut weights)?;
            }
        }
        let cause = "at this scale of the features and C, the linear learner does not converge; lower C, normalise the kernel, \
                     scale the features or use the SVM";
        if relative_gap <= self.tolerance.max(LAST_GAP) {
            Ok(weights)
        } else {
            Err(Error::Data(cause.into()))
        }
    }

    /// Gives the duality gap and the objective. Each term is taken as the pass meets it, which spares a second pass.
    fn pass(&self, variables: &mut [Variable], weights: &mut [f64]) -> Result<(f64, f64)> {
        let (&Self { rows, loss, .. }, mut gap, mut objective) = (self, 0.0, 0.0);
        for batch in variables.chunks_mut(ROWS_AHEAD) {
            rows.fetch(batch.iter().flat_map(|variable| variable.constraint.items()).map(|(row, _)| row));
            for Variable { constraint, multiplier, curvature, rests } in batch {
                let margin = rows.margin(constraint, weights);
                let (primal, dual) = loss.terms(constraint, margin, *multiplier);
                (gap, objective) = (
                    gap + primal - dual + *multiplier * margin,
                    objective + primal + *multiplier * margin / 2.0,
                );
                let best = loss.optimum(constraint, margin, *multiplier, *curvature);
                let step = best - std::mem::replace(multiplier, best);
                *rests = step == 0.0 && (constraint.target - margin).abs() > FIRM;
                if step != 0.0 {
                    rows.update(constraint, weights, |weight, value| *weight += step * value);
                }
            }
            self.progress.check()?;
        }
        Ok((gap, objective))
    }
}
