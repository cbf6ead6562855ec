//! Choosing settings on held-out trees.

use std::ops::Range;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use treewise_core::format::Sentence;
use treewise_core::numeric::seeded;
use treewise_core::score::{BracketRules, BracketTotals};
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress, Result, parallel};
use treewise_grammar::Cleaning;

use super::details::{Attempt, f1_of};
use super::fit::Trainer;
use super::{Estimation, Estimator, Model, Settings};

/// Folds are tried until so many examples have been held out, and no more are.
const MAX_HELD_OUT: usize = 1000;
/// Longer sentences take too long to parse for each choice.
const MAX_HELD_OUT_WORDS: usize = 100;

/// One value for each setting that is chosen; those of other estimators are absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The paper's μ.
    pub penalty: Option<f64>,
    /// The power of the grammar's probabilities.
    pub grammar_weight: Option<f64>,
}

/// How well a choice did on the held-out examples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trial {
    #[serde(flatten)]
    pub choice: Choice,
    /// Of the brackets, or of the k-grams of strings; in percent.
    pub f1: f64,
    /// The percentage that were wholly right.
    pub exact: f64,
}

/// How a model's settings were chosen.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Selection {
    /// The first of those with the best F1.
    pub chosen: Choice,
    /// Empty if there was nothing to choose or too little to hold out.
    pub trials: Vec<Trial>,
    /// The number of examples that the trials were measured on.
    pub held_out: usize,
    /// What stood in for the Gram matrix, if anything did.
    pub approximation: Option<String>,
}

/// Training and held-out examples.
pub(super) type Split<T> = (Vec<T>, Vec<T>);

impl Estimation {
    pub(super) fn penalty_choices(&self) -> Vec<Choice> {
        self.penalties.iter().map(|&penalty| Choice { penalty: Some(penalty), ..Choice::default() }).collect()
    }

    /// Folds that hold out up to `max_held_out` examples in all; none of a single example.
    pub(super) fn splits<T: Clone>(&self, examples: &[T], max_held_out: usize) -> Vec<Split<T>> {
        let mut shuffled = examples.to_vec();
        shuffled.shuffle(&mut seeded(self.seed));
        let folds = self.folds.min(examples.len());
        let bound = |fold: usize| (fold * examples.len() / folds).min(max_held_out);
        let ranges = (0..folds).map(|fold| bound(fold)..bound(fold + 1));
        let split = |fold: Range<usize>| {
            ([&shuffled[..fold.start], &shuffled[fold.end..]].concat(), shuffled[fold].to_vec())
        };
        ranges.filter(|range| folds > 1 && !range.is_empty()).map(split).collect()
    }

    /// The splits on which to try the `choices`.
    pub(super) fn selection_splits<T: Clone>(
        &self,
        choices: &[Choice],
        train: &[T],
        dev: Option<&[T]>,
    ) -> Vec<Split<T>> {
        match dev {
            _ if choices.len() == 1 => Vec::new(),
            Some(dev) => vec![(train.to_vec(), dev.to_vec())],
            None => self.splits(train, MAX_HELD_OUT),
        }
    }

    /// From each choice's F1 and exact match, and the numbers of training and of held-out examples.
    pub(super) fn selection(
        &self,
        choices: &[Choice],
        scores: impl Iterator<Item = [f64; 2]>,
        examples: usize,
        held_out: usize,
    ) -> Selection {
        let trials = choices.iter().zip(scores).map(|(&choice, [f1, exact])| Trial { choice, f1, exact });
        let trials = if held_out > 0 { trials.collect() } else { Vec::new() };
        let best = trials.iter().rev().max_by(|first, second| first.f1.total_cmp(&second.f1));
        let approximation = (examples > self.rank && self.estimator != Estimator::Anchored).then(|| {
            format!("the kernel of {examples} examples is approximated at rank {} (Nyström)", self.rank)
        });
        Selection { chosen: best.map_or(choices[0], |best| best.choice), trials, held_out, approximation }
    }
}

impl Settings {
    /// Learns from `trees`, as [`Induction::prepare`](treewise_grammar::Induction::prepare) gives them.
    /// Settings are chosen on `dev`, or else by cross-validation.
    pub fn fit(
        &self,
        trees: &[Tree],
        dev: Option<&[Tree]>,
        progress: &Progress,
    ) -> Result<(Model, Selection)> {
        let (selection, trainer) = self.select(trees, dev, progress)?;
        progress.begin("training".into());
        let trainer = trainer.map_or_else(|| Trainer::new(self, trees, progress), Ok)?;
        Ok((trainer.model(selection.chosen, progress)?, selection))
    }

    /// With `dev`, it also returns the trainer of all the `trees`.
    pub(super) fn select(
        &self,
        trees: &[Tree],
        dev: Option<&[Tree]>,
        progress: &Progress,
    ) -> Result<(Selection, Option<Trainer<'_>>)> {
        self.check()?;
        if dev.is_some_and(<[Tree]>::is_empty) {
            return Err(Error::Data("the dev data holds no trees".into()));
        }
        let choices = self.choices();
        let splits = self.estimation.selection_splits(&choices, trees, dev);
        let (mut scores, mut whole) = (vec![Vec::new(); choices.len()], None);
        for ((train, mut held_out), number) in splits.into_iter().zip(1..) {
            progress.begin(format!("choosing settings, part {number}"));
            held_out.retain(|tree| tree.leaf_count() <= MAX_HELD_OUT_WORDS);
            progress.plan(choices.len() * held_out.len());
            let trainer = Trainer::new(self, &train, progress)?;
            for (&choice, scores) in choices.iter().zip(&mut scores) {
                let scored = trainer.model(choice, progress)?.score(&held_out, progress)?;
                scores.extend(scored.into_iter().map(|attempt| attempt.score));
            }
            whole = dev.and(Some(trainer));
        }
        let totals = scores.iter().map(BracketTotals::of).map(|totals| [totals.f1, totals.exact]);
        Ok((self.estimation.selection(&choices, totals, trees.len(), scores[0].len()), whole))
    }

    /// Cleaned trees are scored by Collins's rules, and others by all their brackets but `TOP`.
    pub(super) fn bracket_rules(&self) -> BracketRules {
        let is_cleaned = self.induction.cleaning != Cleaning::None;
        let mut rules = if is_cleaned { BracketRules::collins() } else { BracketRules::default() };
        rules.deleted.insert("TOP".into());
        rules.with_gold_punctuation()
    }

    fn choices(&self) -> Vec<Choice> {
        if self.estimation.estimator != Estimator::Anchored {
            return self.estimation.penalty_choices();
        }
        let choice = |&weight| Choice { grammar_weight: Some(weight), penalty: None };
        self.grammar_weights.iter().map(choice).collect()
    }
}

impl Model {
    /// The bracket F1, in percent, of its predictions from the sentences of `gold`, as settings are
    /// chosen by. The trees are as [`Induction::prepare`](treewise_grammar::Induction::prepare) gives them.
    #[doc(hidden)]
    pub fn f1(&self, gold: &[Tree], progress: &Progress) -> Result<f64> {
        progress.plan(gold.len());
        Ok(f1_of(&self.score(gold, progress)?))
    }

    /// For each tree: the prediction from its sentence, and its score.
    pub(super) fn score(&self, gold: &[Tree], progress: &Progress) -> Result<Vec<Attempt>> {
        let rules = self.settings.bracket_rules();
        let score = |gold: &Tree| {
            let parse = self.parse(&Sentence::of_tree(gold));
            let is_parsed = parse.is_ok();
            let chosen = parse.map_or_else(|failure| failure.tree, |parse| parse.tree);
            let score = rules.score_or_miss(gold, Some(&chosen));
            progress.advance(1).map(|()| Attempt { gold: gold.clone(), chosen, score, is_parsed })
        };
        parallel::try_map(gold, score)
    }
}
