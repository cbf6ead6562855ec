//! The experiment of Menchetti et al.: learners against one another, at growing training sizes.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use treewise_core::parallel::map_in_pools;
use treewise_core::score::mean;
use treewise_core::settings::{DEFAULT_SEED, Declared};
use treewise_core::{Error, Progress, Result, choices, settings};

use super::contrast::contrasts;
use super::{Contrast, Corpus, Evaluation, History, Inventory, Learner, Settings, Splits};

/// A number of training sentences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Size {
    /// This many.
    Sentences(usize),
    /// The whole training set.
    All,
}

impl Size {
    /// The training sizes of the paper.
    #[doc(hidden)]
    pub const OF_PAPER: [usize; 5] = [100, 500, 2_000, 10_000, 40_000];

    /// The paper's sizes that are below `available`, and all; with several `splits`, only the first.
    #[doc(hidden)]
    pub fn defaults(available: usize, splits: usize) -> Vec<Self> {
        let fitting = Self::OF_PAPER.into_iter().filter(|&size| size < available);
        let count = if splits > 1 { 1 } else { usize::MAX };
        fitting.map(Self::Sentences).chain([Self::All]).take(count).collect()
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text.trim(), text.trim().parse()) {
            ("all", _) => Ok(Self::All),
            (_, Ok(count @ 1..)) => Ok(Self::Sentences(count)),
            _ => Err(Error::setting("a size", format!("must be a number from 1, or \"all\", not {text}"))),
        }
    }
}

choices! {
    /// Which sentences the inventory comes from.
    pub enum PathSource {
        /// The whole training set, whatever the size of a run.
        All = "all",
        /// The sentences that the run trains on.
        Subset = "subset",
    }
}

settings! {
    /// A grid of learners, training sizes and splits.
    #[derive(Clone, Debug)]
    pub struct Experiment {
        /// The models to compare.
        #[setting(flag("models"), keyword("models"))]
        pub learners: Vec<Learner> =
            vec![Learner::Frequency, Learner::Perceptron, Learner::Recursive, Learner::Contextual],
        /// Within a split, each smaller training set is part of each larger one.
        pub sizes: Vec<Size> = vec![Size::All],
        /// How many random training sets to draw of each size.
        ///
        /// They are disjoint where the sentences suffice.
        #[setting(within(1, 10_000))]
        pub splits: usize = 1,
        /// Take the connection paths from all training trees, or from each run's own.
        #[setting]
        pub paths_from: PathSource = PathSource::All,
        /// How each model is trained. Split `n` adds `n − 1` to the learners' seeds.
        pub settings: Settings = Settings::default(),
        /// Decides the training sets.
        pub seed: u64 = DEFAULT_SEED,
    }
}

/// One model, trained and tested.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The learner.
    pub model: Learner,
    /// The size of the training set.
    pub sentences: usize,
    /// Which training set of that size, from 1.
    pub split: usize,
    /// By the clock, the measurements on the dev set included.
    pub train_seconds: f64,
    /// The figures on the test set.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The figures on the dev set.
    #[serde(flatten)]
    pub history: History,
}

/// The results of an [`Experiment`]. The first three figures are means over the runs, which differ
/// in them only under [`PathSource::Subset`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The size of the inventory, rounded.
    pub paths: usize,
    /// The percentage of the test forests that hold the gold tree.
    pub coverage: f64,
    /// The mean size of a test forest.
    pub mean_candidates: f64,
    /// By learner, then size, then split.
    pub runs: Vec<Run>,
    /// Each pair of learners at each size.
    pub contrasts: Vec<Contrast>,
}

/// What the runs draw their training sets and paths from.
struct Pool<'a> {
    data: &'a Splits,
    shuffled: Corpus,
    inventory: Inventory,
}

impl Experiment {
    /// Trains and tests every model of the grid.
    pub fn run(&self, data: &Splits, progress: &Progress) -> Result<Comparison> {
        let (grid, pool) = (self.grid(data)?, self.pool(data));
        let mut runs = Vec::new();
        for (&(learner, size), step) in grid.iter().zip(1..) {
            progress.begin(format!("{step}/{} {learner}, {size} sentences", grid.len()));
            runs.extend(map_in_pools(self.splits, |split| {
                self.run_one(learner, size, split, &pool, progress)
            })?);
        }
        self.assemble(runs, data)
    }

    /// How many models the grid has, for sharing them out with [`run_at`](Self::run_at).
    #[doc(hidden)]
    pub fn run_count(&self, data: &Splits) -> Result<usize> {
        Ok(self.grid(data)?.len() * self.splits)
    }

    /// The run that has this position in [`Comparison::runs`], on its own.
    #[doc(hidden)]
    pub fn run_at(&self, position: usize, data: &Splits, progress: &Progress) -> Result<Run> {
        let grid = self.grid(data)?;
        Error::check(position / self.splits < grid.len(), "the position", "within the grid", position)?;
        let (learner, size) = grid[position / self.splits];
        self.run_one(learner, size, position % self.splits, &self.pool(data), progress)
    }

    /// The comparison of all the grid's runs, in their order.
    #[doc(hidden)]
    pub fn assemble(&self, runs: Vec<Run>, data: &Splits) -> Result<Comparison> {
        let is_whole = !runs.is_empty() && runs.len().is_multiple_of(self.splits);
        Error::check(is_whole, "the number of runs", "that of the grid", runs.len())?;
        let of = |figure: fn(&Evaluation) -> f64| mean(runs.iter().map(|run| figure(&run.evaluation)));
        Ok(Comparison {
            paths: of(|evaluation| evaluation.paths as f64).round() as usize,
            coverage: of(|evaluation| evaluation.coverage),
            mean_candidates: of(|evaluation| evaluation.mean_candidates),
            contrasts: contrasts(&runs, self.splits, data.train.sentence_count()),
            runs,
        })
    }

    fn pool<'a>(&self, data: &'a Splits) -> Pool<'a> {
        let shuffled = data.train.shuffled(self.seed);
        Pool { data, inventory: Inventory::new(&shuffled), shuffled }
    }

    /// Each learner with each number of sentences.
    fn grid(&self, data: &Splits) -> Result<Vec<(Learner, usize)>> {
        self.settings.check()?;
        self.check_ranges()?;
        let has_runs = !self.learners.is_empty() && !self.sizes.is_empty();
        Error::check(has_runs, "models and sizes", "one or more", "none")?;
        data.train.require_attachments("training")?;
        data.test.require_attachments("test")?;
        let available = data.train.sentence_count();
        let count = |size: &Size| match *size {
            Size::All => Ok(available),
            Size::Sentences(count) if count <= available => Ok(count),
            Size::Sentences(count) => Err(Error::Data(format!(
                "cannot train on {count} sentences: the training data has {available}"
            ))),
        };
        let sizes = self.sizes.iter().map(count).collect::<Result<BTreeSet<_>>>()?;
        let mut grid = Vec::new();
        for (position, learner) in self.learners.iter().enumerate() {
            if !self.learners[..position].contains(learner) {
                grid.extend(sizes.iter().map(|&size| (*learner, size)));
            }
        }
        Ok(grid)
    }

    fn run_one(
        &self,
        learner: Learner,
        size: usize,
        split: usize,
        Pool { data, shuffled, inventory }: &Pool<'_>,
        progress: &Progress,
    ) -> Result<Run> {
        let available = data.train.sentence_count();
        // The whole set keeps its order, to give the same model as a training run on its own.
        let train = &if size == available {
            data.train.clone()
        } else {
            shuffled.window(split * available / self.splits, size)
        };
        let subset_inventory = (self.paths_from == PathSource::Subset).then(|| Inventory::new(train));
        let inventory = subset_inventory.as_ref().unwrap_or(inventory);
        let mut settings = self.settings.clone();
        for seed in
            [&mut settings.perceptron.seed, &mut settings.recursive.seed, &mut settings.contextual.seed]
        {
            *seed = seed.wrapping_add(split as u64);
        }
        let start = Instant::now();
        let (model, history) = settings.fit_any(learner, inventory, train, Some(&data.dev), progress)?;
        let train_seconds = start.elapsed().as_secs_f64();
        let evaluation = model.evaluate(&data.test, progress)?;
        Ok(Run { model: learner, sentences: size, split: split + 1, train_seconds, evaluation, history })
    }
}
