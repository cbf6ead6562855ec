//! A decision function in dual form, which is a weighted sum of kernel values, and the constraints on it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Decision {
    /// For a perceptron, in the order of its mistakes, so an item may come again.
    pub(crate) items: Vec<usize>,
    pub(crate) weights: Vec<f64>,
    pub(crate) bias: f64,
    /// For a perceptron: how many steps came before each mistake, and how many there were in all.
    pub(crate) mistake_steps: Vec<u64>,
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
    pub(super) fn of_constraints(constraints: &[Constraint], multipliers: &[f64], bias: f64) -> Self {
        let last = constraints.iter().flat_map(Constraint::items).map(|(item, _)| item).max();
        let mut weights = vec![0.0; last.map_or(0, |last| last + 1)];
        for (constraint, multiplier) in constraints.iter().zip(multipliers) {
            constraint.items().for_each(|(item, sign)| weights[item] += sign * multiplier);
        }
        Self::new(&weights, bias)
    }

    pub(crate) fn add_mistake(&mut self, item: usize, weight: f64) {
        self.items.push(item);
        self.weights.push(weight);
        self.mistake_steps.push(self.steps);
    }

    /// Each item with its dual coefficient. A perceptron's is averaged over all steps.
    pub(crate) fn coefficients(&self) -> impl Iterator<Item = (usize, f64)> {
        let share = |step: &u64| 1.0 - *step as f64 / self.steps as f64;
        let weight = move |term: usize| self.weights[term] * self.mistake_steps.get(term).map_or(1.0, share);
        self.items.iter().enumerate().map(move |(term, &item)| (item, weight(term)))
    }

    /// From an example's kernel with every item.
    pub(crate) fn score(&self, row: &[f64]) -> f64 {
        if !self.votes_by_sign {
            return self.bias + self.coefficients().map(|(item, weight)| weight * row[item]).sum::<f64>();
        }
        // The voted perceptron: each hypothesis votes with its sign, for as many steps as it survived.
        let ends = self.mistake_steps.iter().skip(1).chain([&self.steps]);
        let (mut score, mut votes) = (0.0, 0.0);
        for (((&item, weight), start), end) in
            self.items.iter().zip(&self.weights).zip(&self.mistake_steps).zip(ends)
        {
            score += weight * row[item];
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

/// A margin constraint of classification, regression or ranking:
/// `sign · (score(item) − score(rival)) ≥ target`, where a missing rival scores 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Constraint {
    pub(super) item: u32,
    pub(super) rival: Option<u32>,
    pub(super) sign: f32,
    pub(super) target: f64,
    /// What a unit of violation costs.
    pub(crate) cost: f64,
}

impl Constraint {
    /// `item` lies on the positive side, or the negative.
    pub(crate) fn side(item: usize, positive: bool, cost: f64) -> Self {
        Self { item: item as u32, rival: None, sign: if positive { 1.0 } else { -1.0 }, target: 1.0, cost }
    }

    /// SVR's ε-tube: `item` scores within `width` of `value`.
    pub(crate) fn tube(item: usize, value: f64, width: f64, cost: f64) -> [Self; 2] {
        [(true, value), (false, -value)]
            .map(|(above, value)| Self { target: value - width, ..Self::side(item, above, cost) })
    }

    pub(crate) fn preference(better: usize, worse: usize, cost: f64) -> Self {
        Self { rival: Some(worse as u32), ..Self::side(better, true, cost) }
    }

    pub(crate) fn margin(&self, scores: &[f64]) -> f64 {
        f64::from(self.sign)
            * (scores[self.item as usize] - self.rival.map_or(0.0, |rival| scores[rival as usize]))
    }

    /// How far the margin is below its target, which is the gradient of the dual problem.
    pub(super) fn shortfall(&self, scores: &[f64]) -> f64 {
        self.target - self.margin(scores)
    }

    /// The violation of the KKT conditions, which is the projected gradient; if negative, how
    /// firmly the multiplier rests against a bound.
    pub(super) fn violation(&self, multiplier: f64, shortfall: f64) -> f64 {
        match multiplier {
            ..=0.0 => shortfall,
            _ if multiplier >= self.cost => -shortfall,
            _ => shortfall.abs(),
        }
    }

    /// The items whose weights move with this constraint's, and which way.
    pub(crate) fn items(&self) -> impl Iterator<Item = (usize, f64)> + use<> {
        let sign = f64::from(self.sign);
        [(self.item as usize, sign)].into_iter().chain(self.rival.map(|rival| (rival as usize, -sign)))
    }
}
