//! The worst errors of an evaluation, kept for a report.

use std::cmp::Reverse;

use treewise_core::tree::{Label, Tree};

use super::evaluate::Outcome;
use super::forests::Site;
use super::{ConnectionPath, Corpus, Model, WordForests};

const MAX_MISTAKES: usize = 10;

/// A word that was attached wrongly.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    /// The sentence's position in the corpus.
    pub sentence: usize,
    pub words: Vec<Label>,
    /// The word's position in them.
    pub position: usize,
    pub class: String,
    /// The gold tree's, from 1.
    pub rank: usize,
    pub candidates: usize,
    pub is_tie: bool,
    /// Incremental trees over tags: before the word, and after it.
    pub context: Tree,
    pub gold: Tree,
    pub chosen: Tree,
}

impl Model {
    /// The errors with the most rivals ahead, taken from each word class in turn.
    pub(super) fn worst_mistakes(
        &self,
        outcomes: &[Outcome],
        corpus: &Corpus,
        forests: &WordForests<'_>,
    ) -> Vec<Mistake> {
        let error = |(index, outcome): (usize, &Outcome)| {
            let verdict = outcome.verdict?;
            Some((index, verdict, verdict.winner?))
        };
        let mut errors: Vec<_> = outcomes.iter().enumerate().filter_map(error).collect();
        errors.sort_by_key(|(_, verdict, _)| Reverse(verdict.rivals_ahead));
        let mut taken = vec![0; self.settings.classes.names().len()];
        let with_turn = |error: (usize, _, _)| {
            let turn = &mut taken[outcomes[error.0].class];
            *turn += 1;
            (*turn, error)
        };
        let mut errors: Vec<_> = errors.into_iter().map(with_turn).collect();
        errors.sort_by_key(|(turn, _)| *turn);
        errors.truncate(MAX_MISTAKES);
        errors.sort_by_key(|(_, (_, verdict, _))| Reverse(verdict.rivals_ahead));

        let mut mistakes = Vec::new();
        for (_, (index, verdict, winner)) in errors {
            let (Site { sentence, word, .. }, outcome) = (forests.sites[index], &outcomes[index]);
            let mut prefixes = sentence.prefixes.clone();
            let mut after = |level: usize, path: &ConnectionPath| {
                let prefix = prefixes.attach(word.context, level, path);
                prefixes.tree(prefix)
            };
            let earlier = corpus.sentences.iter().take_while(|&earlier| !std::ptr::eq(&**earlier, sentence));
            mistakes.push(Mistake {
                sentence: earlier.count(),
                words: sentence.tokens.iter().map(|&(word, _)| word).collect(),
                position: word.context.words as usize,
                class: self.settings.classes.names().nth(outcome.class).unwrap_or_default().into(),
                rank: verdict.rivals_ahead + 1,
                candidates: outcome.candidates,
                is_tie: verdict.tie,
                context: sentence.prefixes.tree(word.context),
                gold: after(word.level, &word.path),
                chosen: after(winner.level, &self.inventory.paths[winner.path].0),
            });
        }
        mistakes
    }
}
