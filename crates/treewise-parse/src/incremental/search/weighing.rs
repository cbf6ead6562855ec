//! The weights that an [`AttachmentScorer`] gives the moves of one word. Without one, all are 1.
//!
//! Weights change the shares of the analyses, but not the word's probability: they are scaled so that the moves
//! together keep what the generative model gave them.

use treewise_nn::softmax::log_sum_exp;

use crate::incremental::evidence::{AttachmentScorer, Closed};
use crate::incremental::frontier::{Frontiers, Position, State};
use crate::incremental::moves::Symbol;

/// The phrases that one word is weighed for closing, so that a step's time does not depend on the depth.
const MAX_LEVELS: usize = 40;
/// Of a weight's logarithm, so that products stay within the range of floating point.
const MAX_LOG: f64 = 200.0;

pub(super) struct Weighing<'a> {
    scorer: Option<&'a dyn AttachmentScorer>,
    frontier: Vec<Closed>,
    /// Of closing so many phrases of one analysis, from none.
    closings: Vec<f64>,
}

impl<'a> Weighing<'a> {
    pub(super) fn new(scorer: Option<&'a dyn AttachmentScorer>) -> Self {
        Self { scorer, frontier: Vec::new(), closings: Vec::new() }
    }

    pub(super) fn of_tag(&self, position: Position, tag: Symbol) -> f64 {
        self.scorer.map_or(1.0, |scorer| scorer.tag(position, tag).exp())
    }

    /// Leaves logarithms in `closings`.
    fn ask(&mut self, frontiers: &Frontiers, state: &State, position: Position, levels: usize) {
        let Some(scorer) = self.scorer else { return };
        self.frontier.clear();
        self.frontier
            .extend(frontiers.open(&state.phrase).take(levels).map(|phrase| (phrase.start, phrase.label)));
        self.closings.clear();
        self.closings.push(0.0);
        scorer.closings(position, &self.frontier, &mut self.closings);
    }

    /// Turns to the analysis that has this state.
    #[inline]
    pub(super) fn visit(&mut self, frontiers: &Frontiers, state: &State, position: Position) {
        self.ask(frontiers, state, position, MAX_LEVELS);
        self.closings.iter_mut().for_each(|weight| *weight = weight.clamp(-MAX_LOG, MAX_LOG).exp());
    }

    /// Of closing so many of its phrases.
    #[inline]
    pub(super) fn of_closing(&self, count: u32) -> f64 {
        self.closings.get(count as usize).or(self.closings.last()).copied().unwrap_or(1.0)
    }

    /// The most for closing at least so many.
    #[inline]
    pub(super) fn bound(&self, count: u32) -> f64 {
        self.closings.iter().skip(count as usize).copied().fold(self.of_closing(count), f64::max)
    }

    /// The logarithm of the weight for closing all phrases.
    pub(super) fn of_ending(&mut self, frontiers: &Frontiers, state: &State, position: Position) -> f64 {
        self.ask(frontiers, state, position, usize::MAX);
        self.closings.last().copied().unwrap_or(0.0)
    }

    /// From the logarithms of each move's score and of the weight within that: the log probability of them all, and
    /// what to subtract from each score so that they sum to it.
    pub(super) fn normalize(&self, moves: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
        let log_probability = log_sum_exp(moves.clone().map(|(score, weight)| score - weight));
        (
            log_probability,
            self.scorer.map_or(0.0, |_| log_sum_exp(moves.map(|(score, _)| score)) - log_probability),
        )
    }
}
