//! The perceptron's settings and its loop over mistakes.

use std::ops::{AddAssign, Mul};

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use treewise_core::numeric::seeded;
use treewise_core::score::{Standing, tie_margin};
use treewise_core::settings::{DECAY, DEFAULT_SEED, Declared};
use treewise_core::tree::{Forest, Tree};
use treewise_core::{Progress, Result};
use treewise_core::{choices, settings};

use super::{DualPerceptron, Perceptron};
use crate::kernel::{Kernel, SubsetTreeKernel};
use crate::learn::preference::contested_gold;
use crate::learn::{Forests, Trained, Utility, accuracy};

choices! {
    /// Which rivals a mistake subtracts.
    pub enum Update {
        /// The wrong candidate with the highest score.
        BestRival = "best-rival",
        /// Each that scores at least as high as the right one.
        ///
        /// They share one step, since a whole step for each would overshoot.
        AllViolated = "all-violated",
    }
}

settings! {
    /// How to train a voted perceptron.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct PerceptronSettings {
        /// The kernel's decay for larger fragments, above 0 and at most 1.
        #[setting(range(DECAY), keyword("decay"))]
        pub lambda: f64 = 0.5,
        /// The most levels of productions in a fragment.
        #[setting(by_default("no limit"))]
        pub max_height: Option<usize> = None,
        /// Normalise the kernel, so that large and small trees weigh alike.
        #[setting]
        pub normalize: bool = false,
        /// Passes over the training words.
        #[setting(within(1, 1_000_000))]
        pub epochs: usize = 1,
        /// Which wrong candidates a mistake corrects.
        #[setting(explain_choices())]
        pub update: Update = Update::BestRival,
        /// Decides the order of the forests.
        pub seed: u64 = DEFAULT_SEED,
    }
}

impl PerceptronSettings {
    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.kernel().map(drop)
    }

    /// The subset tree kernel of these settings; an error if any setting is out of range.
    pub fn kernel(&self) -> Result<SubsetTreeKernel> {
        self.check_ranges()?;
        SubsetTreeKernel::new(self.lambda, self.max_height)
    }

    /// Trains on the subset tree kernel. `dev` is only measured, after each epoch.
    pub fn fit(
        &self,
        train: &dyn Forests,
        dev: Option<&dyn Forests>,
        progress: &Progress,
    ) -> Result<Trained<Perceptron>> {
        self.run(Perceptron::untrained(self.kernel()?, self.normalize), train, dev, progress)
    }

    /// Trains the plain dual form on any `kernel`, which takes the place of `lambda` and
    /// `max_height`. Its time per forest grows with the number of mistakes.
    pub fn fit_dual<K: Kernel>(
        &self,
        kernel: K,
        train: &dyn Forests,
        dev: Option<&dyn Forests>,
        progress: &Progress,
    ) -> Result<Trained<DualPerceptron<K>>> {
        self.check()?;
        self.run(DualPerceptron::untrained(kernel, self.normalize), train, dev, progress)
    }

    fn run<H: Hyperplane>(
        &self,
        mut model: H,
        train: &dyn Forests,
        dev: Option<&dyn Forests>,
        progress: &Progress,
    ) -> Result<Trained<H>> {
        progress.plan(self.epochs * (train.count() + dev.map_or(0, Forests::count)));
        let mut random = seeded(self.seed);
        let mut order: Vec<usize> = (0..train.count()).collect();
        let (mut buffer, mut scratch, mut scores) = Default::default();
        let mut dev_curve = Vec::new();
        for _ in 0..self.epochs {
            order.shuffle(&mut random);
            for chunk in order.chunks(32) {
                for &index in chunk {
                    let forest = train.forest(index, &mut buffer);
                    if let Some(gold) = contested_gold(forest) {
                        model.score_with(Vote::LATEST, forest, &mut scratch, &mut scores)?;
                        self.correct(&mut model, forest, gold, &scores)?;
                        *model.steps() += 1;
                    }
                }
                progress.advance(chunk.len())?;
            }
            if let Some(dev) = dev {
                dev_curve.push(accuracy(&model, dev, progress)?);
            }
        }
        Ok(Trained { model, dev_curve, kept_epoch: self.epochs })
    }

    fn correct(
        &self,
        model: &mut impl Hyperplane,
        forest: &Forest,
        gold: usize,
        scores: &[f64],
    ) -> Result<()> {
        let Some(winner) = Standing::new(scores, gold).winner else {
            return Ok(());
        };
        let rivals: Vec<usize> = match self.update {
            Update::BestRival => vec![winner],
            Update::AllViolated => {
                let bar = scores[gold] - tie_margin(scores);
                (0..scores.len()).filter(|&rival| rival != gold && scores[rival] >= bar).collect()
            }
        };
        let unit = Weight { latest: 1.0, missed: *model.steps() as f64 };
        let tree = |candidate: usize| forest.tree(forest.candidates()[candidate].root);
        model.add(&tree(gold), unit)?;
        rivals.iter().try_for_each(|&rival| model.add(&tree(rival), unit * -(rivals.len() as f64).recip()))
    }
}

/// A sum of trees in the kernel's space.
pub(super) trait Hyperplane: Utility {
    /// The number of forests learnt from so far.
    fn steps(&mut self) -> &mut u64;

    fn add(&mut self, tree: &Tree, weight: Weight) -> Result<()>;

    fn score_with(
        &self,
        vote: Vote,
        forest: &Forest,
        scratch: &mut Self::Scratch,
        scores: &mut Vec<f64>,
    ) -> Result<()>;
}

/// A weight from which its mean over all steps follows, without a visit at every step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weight {
    pub(super) latest: f64,
    /// Each change, times the number of steps that passed before it.
    pub(super) missed: f64,
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.latest += other.latest;
        self.missed += other.missed;
    }
}

impl Mul<f64> for Weight {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { latest: self.latest * factor, missed: self.missed * factor }
    }
}

/// Whether the latest perceptron decides, or the mean of all, which is their vote.
#[derive(Clone, Copy)]
pub(super) struct Vote {
    steps: Option<u64>,
}

impl Vote {
    pub(super) const LATEST: Self = Self { steps: None };

    pub(super) fn mean_of(steps: u64) -> Self {
        Self { steps: Some(steps.max(1)) }
    }

    pub(super) fn of(self, weight: Weight) -> f64 {
        self.steps.map_or(weight.latest, |steps| weight.latest - weight.missed / steps as f64)
    }
}

/// The factor that scales a tree to length 1; a tree without fragments stays at 0.
pub(super) fn inverse_length<K: Kernel>(kernel: &K, tree: &K::Prepared) -> Result<f64> {
    let square = kernel.evaluate(tree, tree)?;
    Ok(if square > 0.0 { square.sqrt().recip() } else { 0.0 })
}
