//! The ways to go on from the beam with the next word, and their scores.

use std::cmp::Ordering;

use treewise_nn::softmax::log_sum_exp;

use super::{Analysis, Search};
use crate::incremental::frontier::State;
use crate::incremental::lexicon::Token;
use crate::incremental::moves::Move;

/// For each place in the beam. Some merge, and the word changes their order.
const CANDIDATES_PER_PLACE: usize = 2;
/// The bar for a word's tags, as a multiple of the beam's ratio.
const TAG_RATIO: f64 = 0.3;
/// What a phrase that is not yet looked at is expected to give a tag and a path, at best. It is far
/// below the true bound of 1, but costs no measurable accuracy and halves the work.
const HOPE: f64 = 0.03;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// Places in the search's lists of the same names.
    pub(super) analysis: u32,
    pub(super) anchor: u32,
    pub(super) reading: u32,
    pub(super) step: Move,
    /// The score of the word, and that with the move and the analysis. Until the word is scored, they
    /// are plain probabilities, with an estimate for the word.
    pub(super) lexical: f64,
    pub(super) score: f64,
}

fn best_first(one: &Candidate, other: &Candidate) -> Ordering {
    other.score.total_cmp(&one.score)
}

impl Search<'_> {
    /// Lists the moves that are promising by an estimate of the word's probability; at least one.
    pub(super) fn propose(&mut self, token: &Token) {
        self.model.lexicon.readings(token, (self.beam.ratio() * TAG_RATIO) as f32, &mut self.readings);
        let hope = HOPE * self.readings.iter().map(|reading| f64::from(reading.estimate)).fold(0.0, f64::max);
        let (most, mut bar) = (CANDIDATES_PER_PLACE * self.beam.width(), 0.0_f64);
        self.candidates.clear();
        self.anchors.clear();
        self.scorer.forget_states();
        for analysis in 0..self.analyses.len() {
            let Analysis { state, log_share, .. } = self.analyses[analysis];
            let (mut open, mut reach, mut level) = (Some(state), log_share.exp(), 0);
            while let Some(state) = open.filter(|_| reach * hope >= bar) {
                let closing = self.visit(&state);
                self.propose_at(analysis, &state, level, reach, &mut bar);
                (open, reach, level) = (self.frontiers.close(&state), reach * closing, level + 1);
            }
            if self.candidates.len() > most + most / 4 {
                bar = bar.max(self.candidates.select_nth_unstable_by(most - 1, best_first).1.score);
                self.candidates.truncate(most);
            }
        }
        self.candidates.retain(|candidate| candidate.score >= bar);
        self.candidates.sort_by(best_first);
        self.candidates.truncate(most);
    }

    /// Lists the moves at the state of the last pass, which is reached with the probability `reach`.
    fn propose_at(&mut self, analysis: usize, state: &State, level: u32, reach: f64, bar: &mut f64) {
        let (model, before) = (self.model, self.candidates.len());
        for (reading, number) in self.readings.iter().zip(0..) {
            let estimate = f64::from(reading.estimate);
            let promise = reach * f64::from(self.scorer.tag_probability(reading.tag)) * estimate;
            if promise < *bar {
                continue;
            }
            let paths = model.moves.between(state.phrase.label, reading.tag, state.phrase.is_root());
            for (&share, path) in self.scorer.path_probabilities(paths.clone()).iter().zip(paths) {
                let score = promise * f64::from(share);
                if score >= *bar {
                    *bar = bar.max(score * self.beam.ratio());
                    self.candidates.push(Candidate {
                        analysis: analysis as u32,
                        anchor: self.anchors.len() as u32,
                        reading: number,
                        step: Move { level, path: path as u32 },
                        lexical: estimate,
                        score,
                    });
                }
            }
        }
        if self.candidates.len() > before {
            self.anchors.push(*state);
            self.scorer.keep_state();
        }
    }

    /// Replaces the estimates by the word's probability in each context, and takes logarithms.
    pub(super) fn score_word(&mut self) {
        for candidate in &mut self.candidates {
            let reading = &self.readings[candidate.reading as usize];
            let path = &self.model.moves.paths[candidate.step.path as usize];
            let lexical = self.scorer.word_probability(candidate.anchor as usize, path, reading).ln();
            candidate.score = (candidate.score / candidate.lexical).ln() + lexical;
            candidate.lexical = lexical;
        }
        self.candidates.sort_by(best_first);
        self.log_probability = log_sum_exp(self.candidates.iter().map(|candidate| candidate.score));
    }
}
