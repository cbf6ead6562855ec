//! Choosing settings on held-out trees.
//!
//! The search goes on outwards while an edge of the grid is best: by factors of 2 for the grammar's weight,
//! from 1/32 to 256, and of about 30 for the penalty, from 0.001 to 10⁶ (for strings, from 10⁻⁵ to 10⁴). It
//! also tries the grammar alone, except for the nearest pre-image. A given list replaces the search.

use std::ops::Range;

use rand::seq::SliceRandom;
use serde::Serialize;
use treewise_core::format::Sentence;
use treewise_core::numeric::seeded;
use treewise_core::score::{BracketRules, BracketTotals, SentenceScore};
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress, Result, parallel};
use treewise_grammar::Cleaning;

use super::details::{Attempt, f1_of};
use super::fit::Trainer;
use super::search::{Found, Grid, Judge, Ladder};
use super::{Choice, Estimation, Estimator, Model, PreImage, Settings, Trial};

/// Folds are tried until so many examples have been held out, and no more are.
const MAX_HELD_OUT: usize = 1000;
/// Longer sentences take too long to parse for each choice, and are left out unless they are the usual ones.
const MAX_HELD_OUT_WORDS: usize = 100;
const PENALTIES: Ladder = (&[0.001, 0.03, 1.0, 30.0, 1e3, 3e4, 1e6], 2..5);
const GRAMMAR_WEIGHTS: Ladder =
    (&[0.03125, 0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0], 4..6);

/// How a model's settings were chosen.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Selection {
    /// One with the best F1.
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
    pub(super) fn penalty_grid(&self, ladder: Ladder) -> Grid {
        Grid::new(self.penalties.as_deref(), ladder, |penalty| Choice {
            penalty: Some(penalty),
            ..Choice::default()
        })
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

    /// The splits on which to search the `grid`.
    pub(super) fn selection_splits<T: Clone>(
        &self,
        grid: &Grid,
        train: &[T],
        dev: Option<&[T]>,
    ) -> Vec<Split<T>> {
        match dev {
            _ if grid.has_one_choice() => Vec::new(),
            Some(dev) => vec![(train.to_vec(), dev.to_vec())],
            None => self.splits(train, MAX_HELD_OUT),
        }
    }

    /// From a search and the number of training examples; and what was trained last.
    pub(super) fn selection<T>(&self, found: Found<T>, examples: usize) -> (Selection, Option<T>) {
        let Found { chosen, trials, held_out, trained } = found;
        let approximation = (examples > self.rank && self.estimator != Estimator::Anchored).then(|| {
            format!("the kernel of {examples} examples is approximated at rank {} (Nyström)", self.rank)
        });
        (Selection { chosen, trials, held_out, approximation }, trained)
    }
}

/// Judges choices by the bracket F1 of held-out trees.
struct HeldOutTrees<'a, 'b> {
    settings: &'a Settings,
    splits: Vec<Split<Tree>>,
    progress: &'b Progress,
}

impl<'a> Judge for HeldOutTrees<'a, '_> {
    type Trained = Trainer<'a>;
    type Score = SentenceScore;

    fn parts(&self) -> usize {
        self.splits.len()
    }

    fn train(&self, part: usize) -> Result<Trainer<'a>> {
        self.progress.begin(format!("choosing settings, part {}", part + 1));
        Trainer::new(self.settings, &self.splits[part].0, self.progress)
    }

    fn score(&self, trainer: &Trainer<'a>, part: usize, choice: Choice) -> Result<Vec<SentenceScore>> {
        let held_out = &self.splits[part].1;
        self.progress.plan(held_out.len());
        let attempts = trainer.model(choice, self.progress)?.score(held_out, self.progress)?;
        Ok(attempts.into_iter().map(|attempt| attempt.score).collect())
    }

    fn totals(scores: &[&SentenceScore]) -> [f64; 2] {
        let totals = BracketTotals::of(scores.iter().copied());
        [totals.f1, totals.exact]
    }
}

impl Settings {
    /// Learns from `trees`, as [`prepare_training`](Self::prepare_training) gives them.
    /// Settings are chosen on `dev`, or else by cross-validation.
    pub fn fit(
        &self,
        trees: &[Tree],
        dev: Option<&[Tree]>,
        progress: &Progress,
    ) -> Result<(Model, Selection)> {
        let (selection, trainer) = self.select(trees, dev, progress)?;
        progress.begin("training".into());
        let trainer =
            trainer.map_or_else(|| Trainer::for_choice(self, trees, selection.chosen, progress), Ok)?;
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
        let grid = self.grid();
        let mut splits = self.estimation.selection_splits(&grid, trees, dev);
        for (_, held_out) in &mut splits {
            let mut lengths: Vec<usize> = held_out.iter().map(Tree::leaf_count).collect();
            let median = *lengths.select_nth_unstable((held_out.len() - 1) / 2).1;
            held_out.retain(|tree| tree.leaf_count() <= median.max(MAX_HELD_OUT_WORDS));
        }
        let found = grid.search(&HeldOutTrees { settings: self, splits, progress })?;
        let (selection, trainer) = self.estimation.selection(found, trees.len());
        Ok((selection, dev.and(trainer)))
    }

    /// Cleaned trees are scored by Collins's rules, and others by all their brackets but `TOP`.
    pub(super) fn bracket_rules(&self) -> BracketRules {
        let is_cleaned = self.induction.cleaning != Cleaning::None;
        let mut rules = if is_cleaned { BracketRules::collins() } else { BracketRules::default() };
        rules.deleted.insert("TOP".into());
        rules.with_gold_punctuation()
    }

    fn grid(&self) -> Grid {
        let (given, mut grid) = if self.estimation.estimator == Estimator::Anchored {
            let choice = |weight| Choice { grammar_weight: Some(weight), ..Choice::default() };
            (&self.grammar_weights, Grid::new(self.grammar_weights.as_deref(), GRAMMAR_WEIGHTS, choice))
        } else {
            (&self.estimation.penalties, self.estimation.penalty_grid(PENALTIES))
        };
        // The grammar alone predicts nothing that a tree could be nearest to.
        grid.with_grammar_alone = given.is_none() && self.pre_image != PreImage::Nearest;
        grid
    }
}

impl Model {
    /// The bracket F1, in percent, of its predictions from the sentences of `gold`, as settings are
    /// chosen by. The trees are as [`Settings::prepare`] gives them.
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
            let chosen = match parse {
                Ok(parse) => parse.tree,
                Err(unparsed) => unparsed.unless_refused("a tree to measure on")?.tree,
            };
            let score = rules.score_or_miss(gold, Some(&chosen));
            progress.advance(1).map(|()| Attempt { gold: gold.clone(), chosen, score, is_parsed })
        };
        parallel::try_map(gold, score)
    }
}
