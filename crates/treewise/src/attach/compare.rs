//! The experiment of Menchetti et al.: learners against one another, at growing training sizes.

use std::str::FromStr;
use std::time::Instant;

use serde::Serialize;

use super::{Corpus, Evaluation, History, Inventory, Learner, Settings, Splits};
use crate::lanes::map_in_lanes;
use crate::score::{PairedTest, mean, paired_t_test, relative_error_reduction};
use crate::{Error, Progress, Result};

/// A number of training sentences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// This many.
    Sentences(usize),
    /// The whole training set.
    All,
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text.trim(), text.trim().parse()) {
            ("all", _) => Ok(Self::All),
            (_, Ok(count @ 1..)) => Ok(Self::Sentences(count)),
            _ => Err(Error::Setting {
                name: "a size",
                cause: format!("must be a number from 1, or \"all\", not {text}"),
            }),
        }
    }
}

/// Which sentences the inventory comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathSource {
    /// The whole training set, whatever the size of a run.
    All,
    /// The sentences that the run trains on.
    Subset,
}

/// A grid of learners, training sizes and splits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// What to compare.
    pub learners: Vec<Learner>,
    /// Within a split, each smaller training set is part of each larger one.
    pub sizes: Vec<Size>,
    /// How many training sets to draw of each size. They are disjoint where the sentences suffice.
    pub splits: usize,
    /// Which sentences the inventory comes from.
    pub paths_from: PathSource,
    /// How each model is trained. Split `n` adds `n − 1` to the learners' seeds.
    pub settings: Settings,
    /// Decides the training sets.
    pub seed: u64,
}

impl Default for Experiment {
    fn default() -> Self {
        Self {
            learners: vec![Learner::Frequency, Learner::Perceptron, Learner::Recursive, Learner::Contextual],
            sizes: vec![Size::All],
            splits: 1,
            paths_from: PathSource::All,
            settings: Settings::default(),
            seed: 0,
        }
    }
}

/// One model, trained and tested.
#[derive(Clone, Debug, Serialize)]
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

/// Two learners on the same training sets.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The learner that is listed first.
    pub first: Learner,
    /// The learner that is measured against it.
    pub second: Learner,
    /// The size of the training sets.
    pub sentences: usize,
    /// The second's mean accuracy less the first's, in points.
    pub difference: f64,
    /// The percentage of the first's errors that the second avoids, as the mean over the splits.
    pub relative_error_reduction: Option<f64>,
    /// What the test pairs: `"splits"`, or with a single split the test `"sentences"`.
    pub paired_by: &'static str,
    /// The paired t-test, where it is defined.
    pub test: Option<PairedTest>,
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

impl Experiment {
    /// Trains and tests every model of the grid.
    pub fn run(&self, data: &Splits, progress: &Progress) -> Result<Comparison> {
        self.settings.check()?;
        Error::check((1..=10_000).contains(&self.splits), "splits", "from 1 to 10000", self.splits)?;
        Error::check(
            !self.learners.is_empty() && !self.sizes.is_empty(),
            "models and sizes",
            "one or more",
            "none",
        )?;
        data.train.require_attachments("training")?;
        data.test.require_attachments("test")?;
        let sizes = self.sentence_counts(&data.train)?;
        let mut learners = Vec::new();
        for learner in &self.learners {
            if !learners.contains(learner) {
                learners.push(*learner);
            }
        }

        let (shuffled, available) = (data.train.shuffled(self.seed), data.train.sentence_count());
        let whole_inventory = Inventory::new(&shuffled);
        let mut runs = Vec::new();
        for &learner in &learners {
            for &size in &sizes {
                let (step, steps) = (runs.len() / self.splits + 1, learners.len() * sizes.len());
                progress.begin(format!("{step}/{steps} {learner}, {size} sentences"));
                runs.extend(map_in_lanes(self.splits, |split| {
                    // The whole set keeps its order, to give the same model as a training run on its own.
                    let train = if size == available {
                        data.train.clone()
                    } else {
                        shuffled.window(split * available / self.splits, size)
                    };
                    let own_inventory =
                        (self.paths_from == PathSource::Subset).then(|| Inventory::new(&train));
                    self.run_one(
                        learner,
                        split,
                        own_inventory.as_ref().unwrap_or(&whole_inventory),
                        &train,
                        data,
                        progress,
                    )
                })?);
            }
        }

        let of = |figure: fn(&Evaluation) -> f64| mean(runs.iter().map(|run| figure(&run.evaluation)));
        Ok(Comparison {
            paths: of(|evaluation| evaluation.paths as f64).round() as usize,
            coverage: of(|evaluation| evaluation.coverage),
            mean_candidates: of(|evaluation| evaluation.mean_candidates),
            contrasts: contrasts(&runs, self.splits),
            runs,
        })
    }

    fn sentence_counts(&self, train: &Corpus) -> Result<Vec<usize>> {
        let available = train.sentence_count();
        let count = |size: &Size| match *size {
            Size::All => Ok(available),
            Size::Sentences(count) if count <= available => Ok(count),
            Size::Sentences(count) => Err(Error::Data(format!(
                "cannot train on {count} sentences: the training data has {available}"
            ))),
        };
        let mut counts = self.sizes.iter().map(count).collect::<Result<Vec<_>>>()?;
        counts.sort_unstable();
        counts.dedup();
        Ok(counts)
    }

    fn run_one(
        &self,
        learner: Learner,
        split: usize,
        inventory: &Inventory,
        train: &Corpus,
        data: &Splits,
        progress: &Progress,
    ) -> Result<Run> {
        let mut settings = self.settings.clone();
        for seed in
            [&mut settings.perceptron.seed, &mut settings.recursive.seed, &mut settings.contextual.seed]
        {
            *seed = seed.wrapping_add(split as u64);
        }
        let start = Instant::now();
        let (model, history) = settings.fit(learner, inventory, train, Some(&data.dev), progress)?;
        let train_seconds = start.elapsed().as_secs_f64();
        let evaluation = model.evaluate(&data.test, progress)?;
        Ok(Run {
            model: learner,
            sentences: train.sentence_count(),
            split: split + 1,
            train_seconds,
            evaluation,
            history,
        })
    }
}

fn contrasts(runs: &[Run], splits: usize) -> Vec<Contrast> {
    let groups: Vec<&[Run]> = runs.chunks(splits).collect();
    let mut contrasts = Vec::new();
    for (index, first) in groups.iter().enumerate() {
        let same_size = groups[index + 1..].iter().filter(|second| second[0].sentences == first[0].sentences);
        contrasts.extend(same_size.map(|second| contrast(first, second)));
    }
    contrasts.sort_by_key(|contrast| contrast.sentences);
    contrasts
}

fn contrast(first: &[Run], second: &[Run]) -> Contrast {
    let accuracies = || {
        first
            .iter()
            .zip(second)
            .map(|(first, second)| (first.evaluation.accuracy, second.evaluation.accuracy))
    };
    let gains = || accuracies().map(|(first, second)| second - first);
    let (paired_by, differences): (_, Vec<f64>) = match (first, second) {
        // By sentence and not by word, since the errors within a sentence go together.
        ([first], [second]) => {
            let counts =
                first.evaluation.correct_by_sentence.iter().zip(&second.evaluation.correct_by_sentence);
            ("sentences", counts.map(|(&first, &second)| second as f64 - first as f64).collect())
        }
        _ => ("splits", gains().collect()),
    };
    let reductions: Option<Vec<f64>> =
        accuracies().map(|(first, second)| relative_error_reduction(first, second)).collect();
    Contrast {
        first: first[0].model,
        second: second[0].model,
        sentences: first[0].sentences,
        difference: mean(gains()),
        relative_error_reduction: reductions.map(|reductions| mean(reductions.into_iter())),
        paired_by,
        test: paired_t_test(&differences),
    }
}
