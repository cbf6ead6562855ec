//! The ways to go on from the beam with the next word, and their scores.

use std::cmp::Ordering;

use super::{Analysis, Search};
use crate::incremental::frontier::State;
use crate::incremental::lexicon::Token;
use crate::incremental::moves::Move;

/// More candidates are scored than the beam has slots, since some merge and the word changes their order.
const CANDIDATES_PER_SLOT: usize = 2;
/// The candidates for which the word is scored together.
const BATCH: usize = 32;
/// The pruning threshold for a word's tags, as a multiple of the beam's ratio.
const TAG_RATIO: f64 = 0.3;
/// A heuristic bound on the probability of a tag and a path, by which a higher phrase is pruned before the
/// network runs on it. Only 1 would be admissible, but this costs no measurable accuracy and halves the work.
const OPTIMISTIC_MOVE: f64 = 0.03;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// Indices into the search's `analyses`, `anchors` and `readings`.
    pub(super) analysis: u32,
    pub(super) anchor: u32,
    pub(super) reading: u32,
    pub(super) step: Move,
    /// The score of the word, the move's weight, and those with the move and the analysis. Until the word is scored,
    /// they are no logarithms, and have an estimate for the word.
    pub(super) lexical: f64,
    pub(super) weight: f64,
    pub(super) score: f64,
}

fn best_first(first: &Candidate, second: &Candidate) -> Ordering {
    second.score.total_cmp(&first.score)
}

impl Search<'_> {
    /// Lists the moves that are promising by an estimate of the word's probability; at least one.
    pub(super) fn propose(&mut self, token: &Token) {
        self.model.lexicon.readings(token, (self.beam.ratio() * TAG_RATIO) as f32, &mut self.readings);
        self.tag_weights.clear();
        self.tag_weights
            .extend(self.readings.iter().map(|reading| self.weighing.of_tag(self.position, reading.tag)));
        let estimates = self
            .readings
            .iter()
            .zip(&self.tag_weights)
            .map(|(reading, weight)| f64::from(reading.estimate) * weight);
        let heuristic = OPTIMISTIC_MOVE * estimates.fold(0.0, f64::max);
        let (max_count, mut threshold) = (CANDIDATES_PER_SLOT * self.beam.width(), 0.0_f64);
        self.candidates.clear();
        self.anchors.clear();
        self.scorer.forget_states();
        for analysis in 0..self.analyses.len() {
            let Analysis { state, log_share, .. } = self.analyses[analysis];
            let (mut open, mut reach, mut level) = (Some(state), log_share.exp(), 0);
            self.weighing.visit(&self.frontiers, &state, self.position);
            while let Some(state) =
                open.filter(|_| reach * heuristic * self.weighing.bound(level) >= threshold)
            {
                let closing = self.scorer.visit(&self.frontiers, &state, self.position);
                self.propose_at(analysis, &state, level, reach, &mut threshold);
                (open, reach, level) = (self.frontiers.close(&state), reach * closing, level + 1);
            }
            if self.candidates.len() > max_count + max_count / 4 {
                threshold =
                    threshold.max(self.candidates.select_nth_unstable_by(max_count - 1, best_first).1.score);
                self.candidates.truncate(max_count);
            }
        }
        self.candidates.retain(|candidate| candidate.score >= threshold);
        self.candidates.sort_by(best_first);
        self.candidates.truncate(max_count);
    }

    /// Lists the moves at the state that the scorer visited last, which is reached with the probability
    /// `reach`.
    fn propose_at(&mut self, analysis: usize, state: &State, level: u32, reach: f64, threshold: &mut f64) {
        let (model, before) = (self.model, self.candidates.len());
        // A path that inserts phrases above its anchor also closes that.
        let (staying, inserting) = (self.weighing.of_closing(level), self.weighing.of_closing(level + 1));
        for ((reading, of_tag), number) in self.readings.iter().zip(&self.tag_weights).zip(0..) {
            let estimate = f64::from(reading.estimate);
            let before_path = reach * f64::from(self.scorer.tag_probability(reading.tag)) * estimate;
            if before_path * of_tag * staying.max(inserting) < *threshold {
                continue;
            }
            let paths = model.moves.between(state.phrase.label, reading.tag, state.phrase.is_root());
            for (&share, path) in self.scorer.path_probabilities(paths.clone()).iter().zip(paths) {
                let inserts =
                    inserting != staying && !model.moves.shape(&model.moves.paths[path]).inserted.is_empty();
                let weight = of_tag * if inserts { inserting } else { staying };
                let score = before_path * f64::from(share) * weight;
                if score >= *threshold {
                    *threshold = threshold.max(score * self.beam.ratio());
                    self.candidates.push(Candidate {
                        analysis: analysis as u32,
                        anchor: self.anchors.len() as u32,
                        reading: number,
                        step: Move { level, path: path as u32 },
                        lexical: estimate,
                        weight,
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

    /// Replaces the estimates by the word's probability after each move, and takes logarithms.
    pub(super) fn score_word(&mut self, token: &Token) {
        self.candidates.sort_by_key(|candidate| candidate.reading);
        let alike = self.candidates.chunk_by_mut(|first, second| first.reading == second.reading);
        for batch in alike.flat_map(|alike| alike.chunks_mut(BATCH)) {
            let moves = batch
                .iter()
                .map(|own| (own.anchor as usize, &self.model.moves.paths[own.step.path as usize]));
            let of_word = self.scorer.word_probabilities(&self.readings[batch[0].reading as usize], moves);
            for (candidate, of_word) in batch.iter_mut().zip(of_word) {
                let lexical = of_word.ln() + token.log_scale;
                candidate.score = (candidate.score / candidate.lexical).ln() + lexical;
                (candidate.lexical, candidate.weight) =
                    (lexical, if candidate.weight == 1.0 { 0.0 } else { candidate.weight.ln() });
            }
        }
        self.candidates.sort_by(best_first);
        let excess;
        (self.log_probability, excess) = self
            .weighing
            .normalize(self.candidates.iter().map(|candidate| (candidate.score, candidate.weight)));
        for candidate in &mut self.candidates {
            (candidate.score, candidate.weight) = (candidate.score - excess, candidate.weight - excess);
        }
    }
}
