//! Following a given tree: what each word costs along it, and how its attachment ranks among its rivals.

use std::f64::consts::LN_2;

use serde::Serialize;
use treewise_nn::softmax::log_sum_exp;

use super::Search;
use crate::attach::Derivation;
use crate::incremental::frontier::State;
use crate::incremental::lexicon::Token;
use crate::incremental::moves::{Shape, Symbol, steps};

/// The figures of a token, a word or a region in a given tree. They take the tree's earlier attachments as known.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GoldMeasures {
    /// -log2 of the probability of the word with its tag and its attachment.
    pub surprisal: f64,
    /// -log2 of its attachment's share among all those of the word with that tag.
    pub attachment: f64,
    /// Of its attachment among those, from 1.
    pub rank: usize,
    /// How many there are, with its own.
    pub candidates: usize,
}

impl GoldMeasures {
    /// The costs add up, and the rank is the worse.
    pub(in crate::incremental) fn followed_by(self, next: Self) -> Self {
        let worse = if next.rank > self.rank { next } else { self };
        Self {
            surprisal: self.surprisal + next.surprisal,
            attachment: self.attachment + next.attachment,
            ..worse
        }
    }
}

impl Search<'_> {
    /// For each token and then for the end of the sentence. There are no figures for an attachment that the model
    /// lacks, nor from a label that it lacks to the end.
    pub(in crate::incremental) fn follow(
        mut self,
        tokens: &[Token],
        gold: &Derivation,
    ) -> Vec<Option<GoldMeasures>> {
        let moves = &self.model.moves;
        let (mut state, mut all) = (State::start(moves), Vec::new());
        for (token, (level, step)) in tokens.iter().zip(steps(gold)) {
            let Some((tag, shape)) = moves.resolve(&step) else { break };
            all.push(self.rank(&state, token, level, (tag, &shape)));
            let anchor = (0..level).fold(state, |state, _| self.frontiers.close(&state).unwrap_or(state));
            state = self.frontiers.attach_by(&anchor, moves, (tag, &shape), self.position);
            self.position += 1;
        }
        if all.len() == tokens.len() {
            let open = std::iter::successors(Some(state), |state| self.frontiers.close(state));
            let cost: f64 =
                open.map(|state| -self.scorer.visit(&self.frontiers, &state, self.position).log2()).sum();
            all.push(Some(GoldMeasures {
                surprisal: cost.max(0.0),
                attachment: 0.0,
                rank: 1,
                candidates: 1,
            }));
        }
        all.resize(tokens.len() + 1, None);
        all
    }

    fn rank(
        &mut self,
        lowest: &State,
        token: &Token,
        gold_level: u32,
        (tag, shape): (Symbol, &Shape),
    ) -> Option<GoldMeasures> {
        let (model, mut scores, mut gold) = (self.model, Vec::new(), None);
        model.lexicon.readings(token, 0.0, &mut self.readings);
        let reading = self.readings.iter().find(|reading| reading.tag == tag)?;
        self.weighing.visit(&self.frontiers, lowest, self.position);
        let mut reach = 0.0;
        for (state, level) in
            std::iter::successors(Some(*lowest), |state| self.frontiers.close(state)).zip(0..)
        {
            let closing = self.scorer.visit(&self.frontiers, &state, self.position);
            let before_path = reach + f64::from(self.scorer.tag_probability(tag)).ln();
            let paths = model.moves.between(state.phrase.label, tag, state.phrase.is_root());
            let shares = self.scorer.path_probabilities(paths.clone()).to_vec();
            self.scorer.forget_states();
            self.scorer.keep_state();
            let paths = &model.moves.paths[paths];
            let of_word = self.scorer.word_probabilities(reading, paths.iter().map(|path| (0, path)));
            for ((path, share), of_word) in paths.iter().zip(shares).zip(of_word) {
                let own = model.moves.shape(path);
                let joint = before_path + f64::from(share).ln() + of_word.ln();
                let weighed =
                    joint + self.weighing.of_closing(level + u32::from(!own.inserted.is_empty())).ln();
                gold = gold.or((level == gold_level && own == shape).then_some((joint, weighed)));
                scores.push(weighed);
            }
            reach += closing.ln();
        }
        let (joint, weighed) = gold.filter(|(joint, _)| joint.is_finite())?;
        Some(GoldMeasures {
            surprisal: (-(joint + token.log_scale) / LN_2).max(0.0),
            attachment: ((log_sum_exp(scores.iter().copied()) - weighed) / LN_2).max(0.0),
            rank: 1 + scores.iter().filter(|&&rival| rival > weighed).count(),
            candidates: scores.len(),
        })
    }
}
