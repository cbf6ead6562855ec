//! Training lists from the word-by-word parser, by cross-validation.

use treewise_core::format::{KBestLists, ScoredTree};
use treewise_core::settings::Declared;
use treewise_core::tree::Label;
use treewise_core::{Error, Progress, Result, settings};

use crate::incremental::{Beam, Parse, ParserSettings, Training, TrainingTrees};

settings! {
    /// How to get lists for a treebank from parsers that have not seen the sentences that they parse.
    #[derive(Clone, Debug, PartialEq)]
    pub struct CrossValidation {
        /// How many parsers to train; each leaves out a run of neighbouring sentences.
        #[setting(at_least(2))]
        pub folds: usize = 5,
        /// The most parses in a list.
        #[setting(within(2, 10_000))]
        pub k_best: usize = 50,
        /// The beam to parse with.
        pub beam: Beam = Beam::RERANKING,
        /// The settings of the parser that is to be reranked.
        pub parser: ParserSettings = ParserSettings::default(),
    }
}

impl CrossValidation {
    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()?;
        self.parser.check()
    }

    /// A list for each of the trees.
    pub fn lists(&self, train: &TrainingTrees, progress: &Progress) -> Result<KBestLists> {
        self.check()?;
        let (trees, folds) = (train.trees(), self.folds);
        if trees.len() < folds {
            return Err(Error::Data(format!("{folds} folds need as many trees, not {}", trees.len())));
        }
        let mut lists = Vec::new();
        for fold in 1..=folds {
            let held_out = lists.len()..fold * trees.len() / folds;
            let mut training =
                Training::new(&self.parser, &train.select(|index| !held_out.contains(&index)))?;
            progress.begin(format!("fold {fold} of {folds}, training its parser"));
            progress.plan(self.parser.epochs.saturating_mul(trees.len() - held_out.len()));
            while training.run_epoch(progress)?.is_some() {}
            let parser = training.parser();
            let parse = |index: usize| {
                let words: Vec<&str> = trees[held_out.start + index].leaves().map(Label::as_str).collect();
                parser.try_k_best(&words, self.k_best, self.beam)
            };
            progress.begin(format!("fold {fold} of {folds}, parsing"));
            progress.run_in_order(held_out.len(), parse, |_, list| {
                lists.push(list?.into_iter().map(Into::into).collect());
                Ok::<_, Error>(())
            })?;
        }
        Ok(lists.into())
    }
}

impl From<Parse> for ScoredTree {
    fn from(parse: Parse) -> Self {
        Self::new(parse.tree, parse.log_probability)
    }
}
