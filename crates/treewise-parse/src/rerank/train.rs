//! Learning a reranker from lists and their gold trees.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use treewise_core::format::KBestLists;
use treewise_core::settings::Declared;
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress, Result};
use treewise_core::{choices, settings};
use treewise_learn::learn::{
    CandidateList, Perceptron, PerceptronSettings, RecursiveNetwork, RecursiveSettings, first_highest,
};

use super::Reranker;
use super::evaluate::{Brackets, count_brackets, mean_parses, oracle};
use super::model::Scorer;
use super::parts::candidates_of;
use super::weights::{best_weight, calibration, gaps};
use super::words::Vocabulary;

/// Neighbouring sentences share their topic and their words, so they are held out together.
const BLOCKS_FOR_EACH_VOTER: usize = 4;

choices! {
    /// What learns to judge the parses.
    pub enum Learner {
        /// The voted perceptron on the subset tree kernel.
        Perceptron = "perceptron",
        /// The recursive neural network.
        Recursive = "recursive",
    }
}

settings! {
    /// How to train a [`Reranker`].
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Settings {
        /// What learns to judge the parses.
        #[setting]
        pub learner: Learner = Learner::Perceptron,
        /// How many learners to average; each leaves out its own share of the lists.
        ///
        /// The weight of the base score is chosen on the lists that were left out.
        #[setting(within(2, 100))]
        pub voters: usize = 4,
        /// The perceptron's settings.
        pub perceptron: PerceptronSettings = {
            let mut perceptron = PerceptronSettings::default();
            (perceptron.lambda, perceptron.epochs) = (0.9, 2);
            perceptron
        },
        /// The network's settings. It runs all of its `max_epochs`.
        pub recursive: RecursiveSettings = {
            let mut network = RecursiveSettings::default();
            (network.units, network.positions, network.batch_size, network.max_epochs) = (32, 6, 4, 2);
            network
        },
    }
}

/// How training went. The F-scores leave out the empty lists.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Training {
    /// The number of lists.
    pub sentences: usize,
    /// The mean length of a list.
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
    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()?;
        self.perceptron.check()?;
        self.recursive.check()
    }

    /// Learns from `lists`, with a tree in `gold` for each. Empty lists are passed over.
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
        let gaps: Vec<_> = lists.lists.iter().map(|list| gaps(list)).collect();
        let first_weight = calibration(&gaps, &brackets);
        let firsts: Vec<Tree> =
            lists.lists.iter().filter_map(|list| Some(list.first()?.tree.clone())).collect();
        let vocabulary = Vocabulary::new(&firsts, if self.learner == Learner::Perceptron { 3 } else { 5 });

        progress.begin("describing the parses".into());
        let mut contests = Vec::new();
        let describe = |index: usize| candidates_of(&lists.lists[index], &vocabulary);
        progress.run_in_order(gold.len(), describe, |index, contest| {
            let mut contest = contest.map_err(|cause| lists.error(index, cause))?;
            let fewest = brackets[index].iter().map(Brackets::errors).min().unwrap_or(0);
            contest.losses = brackets[index].iter().map(|own| (own.errors() - fewest) as f64).collect();
            contest.base_scores = gaps[index].iter().map(|gap| first_weight * gap).collect();
            contests.push(contest);
            Ok::<_, Error>(())
        })?;
        if !contests.iter().any(CandidateList::is_informative) {
            return Err(Error::Data(
                "there is nothing to learn: no list holds a better and a worse parse".into(),
            ));
        }

        let (scorer, utilities) = self.train_scorer(&contests, progress)?;
        let f1_of = |choice: &dyn Fn(usize) -> usize| {
            Brackets::f1(
                brackets.iter().enumerate().filter_map(|(index, list)| list.get(choice(index)).copied()),
            )
        };
        let f1_at = |weight: f64| {
            f1_of(&|index| {
                first_highest(utilities[index].iter().zip(&gaps[index]).map(|(own, gap)| own + weight * gap))
            })
        };
        let base_weight = best_weight(first_weight, f1_at);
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

    /// Also gives the utilities of each contest, from the voter that left it out.
    fn train_scorer(
        &self,
        contests: &[CandidateList],
        progress: &Progress,
    ) -> Result<(Scorer, Vec<Vec<f64>>)> {
        progress.begin("training the reranker".into());
        Ok(match self.learner {
            Learner::Perceptron => {
                let judge = |voter: &Perceptron, contest: &CandidateList| contest.utilities(voter);
                let (voters, utilities) = self.train_voters(contests, judge, |voter, train| {
                    let seed = self.perceptron.seed.wrapping_add(voter);
                    let mut settings = self.perceptron.clone();
                    settings.seed = seed;
                    settings.fit_lists(train, progress)
                })?;
                (Scorer::Perceptron(Box::new(self.perceptron.pool(&voters)?)), utilities)
            }
            Learner::Recursive => {
                let (voters, utilities) =
                    self.train_voters(contests, RecursiveNetwork::judge, |voter, train| {
                        let seed = self.recursive.seed.wrapping_add(voter);
                        let mut settings = self.recursive.clone();
                        settings.seed = seed;
                        settings.fit_lists(train, progress)
                    })?;
                (Scorer::Networks(voters), utilities)
            }
        })
    }

    fn train_voters<U: Send + Sync>(
        &self,
        contests: &[CandidateList],
        judge: impl Fn(&U, &CandidateList) -> Result<Vec<f64>> + Sync,
        fit: impl Fn(u64, &[&CandidateList]) -> Result<U> + Sync,
    ) -> Result<(Vec<U>, Vec<Vec<f64>>)> {
        let block = (contests.len() / (self.voters * BLOCKS_FOR_EACH_VOTER)).max(1);
        let absent_voter = |index: usize| index / block % self.voters;
        let train = |voter: usize| {
            let own = contests
                .iter()
                .enumerate()
                .filter(|&(index, own)| absent_voter(index) != voter && own.is_informative());
            fit(voter as u64, &own.map(|(_, contest)| contest).collect::<Vec<_>>())
        };
        let voters: Vec<U> = (0..self.voters).into_par_iter().map(train).collect::<Result<_>>()?;
        let held_out =
            |(index, contest): (usize, &CandidateList)| judge(&voters[absent_voter(index)], contest);
        let utilities = contests.par_iter().enumerate().map(held_out).collect::<Result<_>>()?;
        Ok((voters, utilities))
    }
}
