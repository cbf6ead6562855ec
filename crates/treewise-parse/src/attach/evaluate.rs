//! How well a model attaches the words of a corpus.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use treewise_core::score::{Standing, Tally, percent, tie_margin};
use treewise_core::{Error, Progress, Result};
use treewise_learn::learn::Forests;

use super::inventory::Choice;
use super::scorer::{ScoreForest, classes_of_tags};
use super::{Corpus, Mistake, Model, PerClass, WordForests};

/// A model's figures on a corpus. Rates are percentages, and a tie counts against the gold tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The size of the model's inventory.
    pub paths: usize,
    /// The words after the first of each sentence.
    pub forests: usize,
    /// The share of the forests that hold the gold tree. The figures from `accuracy` on count these alone.
    pub coverage: f64,
    /// The mean size of a forest.
    pub mean_candidates: f64,
    /// The size of the largest forest.
    pub max_candidates: usize,
    /// The share of all forests in which the gold tree comes first.
    pub accuracy_all: f64,
    /// The share in which the gold tree comes first.
    pub accuracy: f64,
    /// The accuracy for each class.
    pub by_class: PerClass<f64>,
    /// Each class's share of the forests.
    pub class_shares: PerClass<f64>,
    /// The gold tree's mean rank, from 1.
    pub mean_rank: f64,
    /// The number of forests with the gold tree at rank 1, 2 and so on.
    pub rank_counts: Vec<usize>,
    /// The share of the pairs of the gold tree and a rival in which the rival is ahead.
    pub misranked_pairs: f64,
    /// The errors in which the best rival has another anchor.
    pub anchor_errors: usize,
    /// The errors in which it has the right anchor and another path.
    pub path_errors: usize,
    /// The errors, of either kind, in which it only ties with the gold tree.
    pub ties: usize,
    /// For each sentence, how many of its words are attached correctly.
    #[serde(skip)]
    pub correct_by_sentence: Vec<usize>,
    #[doc(hidden)]
    #[serde(skip)]
    pub mistakes: Vec<Mistake>,
}

pub(super) struct Outcome {
    pub(super) class: usize,
    pub(super) candidates: usize,
    /// `None` if the forest lacks the gold tree.
    pub(super) verdict: Option<Verdict>,
}

#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub(super) rivals_ahead: usize,
    /// The best rival, if it is ahead.
    pub(super) winner: Option<Choice>,
    wrong_anchor: bool,
    pub(super) tie: bool,
}

impl Model {
    /// Attaches every word of `corpus` to its gold left context.
    pub fn evaluate(&self, corpus: &Corpus, progress: &Progress) -> Result<Evaluation> {
        corpus.require_attachments("test")?;
        let forests = WordForests::new(corpus, &self.inventory, self.settings.reduce);
        progress.plan(forests.count());
        self.summarize(&self.rank_gold(&forests, progress)?, corpus, &forests)
    }

    /// Ranks the gold tree of every forest.
    fn rank_gold(&self, forests: &WordForests<'_>, progress: &Progress) -> Result<Vec<Outcome>> {
        let class_of = classes_of_tags(&self.settings.classes, [forests]);
        let rank_one = |(choices, score, scores): &mut (Vec<Choice>, ScoreForest<'_>, Vec<f64>),
                        index: usize| {
            progress.advance(1)?;
            let class = class_of[&forests.sites[index].word.path.foot];
            let verdict = forests.list_choices(index, choices).map(|gold| {
                score(index, class, choices, scores)?;
                let Standing { rivals_ahead, winner } = Standing::new(scores, gold);
                let wrong_anchor = winner.is_some_and(|winner| choices[winner].level != choices[gold].level);
                let tie = winner.is_some_and(|winner| scores[winner] <= scores[gold] + tie_margin(scores));
                let winner = winner.map(|winner| choices[winner]);
                Ok::<_, Error>(Verdict { rivals_ahead, winner, wrong_anchor, tie })
            });
            Ok(Outcome { class, candidates: choices.len(), verdict: verdict.transpose()? })
        };
        (0..forests.count())
            .into_par_iter()
            .map_init(|| (Vec::new(), self.scorer.on(forests), Vec::new()), rank_one)
            .collect()
    }

    fn summarize(
        &self,
        outcomes: &[Outcome],
        corpus: &Corpus,
        forests: &WordForests<'_>,
    ) -> Result<Evaluation> {
        let classes = &self.settings.classes;
        let mut tallies = vec![Tally::default(); classes.names().len()];
        let mut rank_counts = Vec::new();
        let (mut pairs, mut misranked, mut anchor_errors, mut ties) = (0, 0, 0, 0);
        for outcome in outcomes {
            let Some(Verdict { rivals_ahead, wrong_anchor, tie, .. }) = outcome.verdict else { continue };
            tallies[outcome.class] = tallies[outcome.class] + Tally::one(rivals_ahead == 0);
            rank_counts.resize(rank_counts.len().max(rivals_ahead + 1), 0);
            rank_counts[rivals_ahead] += 1;
            pairs += outcome.candidates - 1;
            misranked += rivals_ahead;
            anchor_errors += usize::from(wrong_anchor);
            ties += usize::from(tie);
        }
        let covered: Tally = tallies.iter().copied().sum();
        let accuracy = covered.accuracy().ok_or_else(|| {
            Error::Data(
                "no test word has its path in the inventory; do both treebanks use the same labels?".into(),
            )
        })?;
        let is_correct =
            |outcome: &&Outcome| outcome.verdict.is_some_and(|verdict| verdict.rivals_ahead == 0);
        let mut rest = outcomes.iter();
        let lengths = corpus.sentences.iter().map(|sentence| sentence.words.len());
        let correct_by_sentence = lengths.map(|words| rest.by_ref().take(words).filter(is_correct).count());
        let sizes = || outcomes.iter().map(|outcome| outcome.candidates);
        let share = |tally: &Tally| percent(tally.total, covered.total).filter(|_| tally.total > 0);
        Ok(Evaluation {
            paths: self.inventory.paths.len(),
            forests: outcomes.len(),
            coverage: percent(covered.total, outcomes.len()).unwrap_or_default(),
            mean_candidates: sizes().sum::<usize>() as f64 / outcomes.len() as f64,
            max_candidates: sizes().max().unwrap_or_default(),
            accuracy_all: percent(covered.correct, outcomes.len()).unwrap_or_default(),
            accuracy,
            by_class: classes.name_each(tallies.iter().map(|tally| tally.accuracy())),
            class_shares: classes.name_each(tallies.iter().map(share)),
            mean_rank: 1.0 + misranked as f64 / covered.total as f64,
            rank_counts,
            misranked_pairs: percent(misranked, pairs).unwrap_or_default(),
            anchor_errors,
            path_errors: covered.total - covered.correct - anchor_errors,
            ties,
            mistakes: self.worst_mistakes(outcomes, corpus, forests),
            correct_by_sentence: correct_by_sentence.collect(),
        })
    }
}
