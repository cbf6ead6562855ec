//! A decision function in dual form: a weighted sum of kernel values.

use serde::{Deserialize, Serialize};

use super::Constraint;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Decision {
    /// For a perceptron, in the order of its mistakes, so an item may come again.
    pub(crate) items: Vec<usize>,
    pub(crate) weights: Vec<f64>,
    pub(crate) bias: f64,
    /// For a perceptron: how many steps came before each mistake, and how many there were in all.
    mistake_steps: Vec<u64>,
    pub(crate) steps: u64,
    /// Whether each perceptron votes with its sign, and not with its score.
    pub(crate) votes_by_sign: bool,
}

impl Decision {
    /// From a weight for every item.
    pub(crate) fn new(weights: &[f64], bias: f64) -> Self {
        let (items, weights) =
            weights.iter().copied().enumerate().filter(|&(_, weight)| weight != 0.0).unzip();
        Self { items, weights, bias, ..Self::default() }
    }

    /// From the multiplier of each constraint.
    pub(super) fn of_constraints(
        size: usize,
        constraints: &[Constraint],
        multipliers: &[f64],
        bias: f64,
    ) -> Self {
        let mut weights = vec![0.0; size];
        for (constraint, multiplier) in constraints.iter().zip(multipliers) {
            constraint.items().for_each(|(item, sign)| weights[item] += sign * multiplier);
        }
        Self::new(&weights, bias)
    }

    /// Returns the items that any of `decisions` weighs, and makes their items positions among those.
    pub(crate) fn renumber(decisions: &mut [Self]) -> Vec<usize> {
        let mut weighed: Vec<usize> =
            decisions.iter().flat_map(|decision| &decision.items).copied().collect();
        weighed.sort_unstable();
        weighed.dedup();
        for item in decisions.iter_mut().flat_map(|decision| &mut decision.items) {
            *item = weighed.partition_point(|earlier| earlier < item);
        }
        weighed
    }

    pub(crate) fn perceptron(votes_by_sign: bool) -> Self {
        Self { votes_by_sign, ..Self::default() }
    }

    pub(crate) fn add_mistake(&mut self, item: usize, weight: f64) {
        self.items.push(item);
        self.weights.push(weight);
        self.mistake_steps.push(self.steps);
    }

    /// Each item with its dual coefficient. A perceptron's is averaged over all steps.
    pub(crate) fn coefficients(&self) -> impl Iterator<Item = (usize, f64)> {
        let share = |term: usize| {
            self.mistake_steps.get(term).map_or(1.0, |&step| 1.0 - step as f64 / self.steps as f64)
        };
        self.items
            .iter()
            .zip(&self.weights)
            .enumerate()
            .map(move |(term, (&item, weight))| (item, weight * share(term)))
    }

    /// From an example's kernel with every item.
    pub(crate) fn score<T: Copy + Into<f64>>(&self, row: &[T]) -> f64 {
        if !self.votes_by_sign {
            return self.bias
                + self.coefficients().map(|(item, weight)| weight * row[item].into()).sum::<f64>();
        }
        // The voted perceptron: each hypothesis votes with its sign, for as many steps as it survived.
        let ends = self.mistake_steps.iter().skip(1).chain([&self.steps]);
        let (mut score, mut votes) = (0.0, 0.0);
        for (((&item, weight), start), end) in
            self.items.iter().zip(&self.weights).zip(&self.mistake_steps).zip(ends)
        {
            score += weight * row[item].into();
            votes += (end - start) as f64 * if score == 0.0 { 0.0 } else { score.signum() };
        }
        votes / self.steps.max(1) as f64
    }

    /// Whether it can be what a file says it is, over `size` items.
    pub(crate) fn is_sound(&self, size: usize) -> bool {
        self.items.len() == self.weights.len()
            && self.items.iter().all(|&item| item < size)
            && (self.mistake_steps.is_empty() || self.mistake_steps.len() == self.items.len())
            && self.mistake_steps.is_sorted()
            && self.steps <= u64::MAX / 2
            && self.mistake_steps.last().is_none_or(|&last| last < self.steps)
    }
}
