//! Learning a reranker from lists and their gold trees.
//!
//! A parse's loss is its number of wrong and missing brackets, beyond those of its list's best. The weight of
//! the parser's score is the one that gives the best F1 on the lists that each voter left out.

use serde::Serialize;
use treewise_core::format::KBestLists;
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress, Result};
use treewise_learn::learn::{CandidateList, first_highest};

use super::evaluate::{Brackets, count_brackets, mean_parses, oracle};
use super::model::algorithm;
use super::parts::candidates_of;
use super::weights::{best_weight, calibration, relative_scores};
use super::words::Vocabulary;
use super::{Learner, Reranker, Settings};

/// How training went. The F-scores leave out the empty lists.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Training {
    pub sentences: usize,
    pub mean_parses: f64,
    /// What the parser's score is multiplied by.
    pub base_weight: f64,
    /// The F1 of the first parses.
    pub base_f1: f64,
    /// The F1 when each list is reranked by the one voter that did not learn from it.
    pub held_out_f1: f64,
    /// The F1 of the best parses.
    pub oracle_f1: f64,
}

impl Settings {
    /// Learns from `lists`, with a tree in `gold` for each. An empty list teaches nothing, and
    /// counts in F1 as a failed parse.
    ///
    /// The parser must not have been trained on these trees, or its lists will be too good to learn from.
    pub fn fit(
        &self,
        lists: &KBestLists,
        gold: &[Tree],
        progress: &Progress,
    ) -> Result<(Reranker, Training)> {
        self.check()?;
        let brackets = count_brackets(lists, gold, progress)?;
        let base_scores: Vec<_> = lists.lists.iter().map(|list| relative_scores(list)).collect();
        let initial_weight = calibration(&base_scores, &brackets);
        let firsts: Vec<Tree> =
            lists.lists.iter().filter_map(|list| Some(list.first()?.tree.clone())).collect();
        let vocabulary = Vocabulary::new(&firsts, if self.learner == Learner::Perceptron { 3 } else { 5 });

        progress.begin("describing the parses".into());
        let mut candidate_lists = Vec::new();
        let describe = |index: usize| candidates_of(&lists.lists[index], &[], &vocabulary);
        progress.run_in_order(gold.len(), describe, |index, candidates| {
            let mut candidates = candidates.map_err(|cause| lists.error(index, cause))?;
            let fewest = brackets[index].iter().map(Brackets::errors).min().unwrap_or(0);
            candidates.losses =
                brackets[index].iter().map(|parse| (parse.errors() - fewest) as f64).collect();
            candidates.base_scores = base_scores[index].iter().map(|score| initial_weight * score).collect();
            candidate_lists.push(candidates);
            Ok::<_, Error>(())
        })?;
        if !candidate_lists.iter().any(CandidateList::is_informative) {
            let cause = "there is nothing to learn: no list holds a better and a worse parse";
            return Err(Error::Data(cause.into()));
        }

        progress.begin("training the reranker".into());
        let (scorer, utilities) = (algorithm(self.learner).fit)(self, &candidate_lists, progress)?;
        let unparsed = gold.iter().zip(&brackets).filter(|(_, list)| list.is_empty());
        let missed = unparsed.map(|(tree, _)| Brackets::missed(tree)).collect::<Result<Vec<_>>>()?;
        let f1_of = |choice: &dyn Fn(usize) -> usize| {
            let chosen = (0..gold.len()).filter_map(|index| brackets[index].get(choice(index)));
            Brackets::f1(chosen.chain(&missed).copied())
        };
        let chosen = |index: usize, weight: f64| {
            let parses = utilities[index].iter().zip(&base_scores[index]);
            first_highest(parses.map(|(utility, score)| utility + weight * score))
        };
        let f1_at = |weight: f64| f1_of(&|index| chosen(index, weight));
        let base_weight = best_weight(initial_weight, f1_at);
        let training = Training {
            sentences: gold.len(),
            mean_parses: mean_parses(lists),
            base_weight,
            base_f1: f1_of(&|_| 0),
            held_out_f1: f1_at(base_weight),
            oracle_f1: f1_of(&|index| oracle(&brackets[index])),
        };
        let list_length = lists.lists.iter().map(Vec::len).max().unwrap_or(1);
        Ok((Reranker { settings: self.clone(), vocabulary, scorer, base_weight, list_length }, training))
    }
}
