//! The perceptron's settings and its loop over mistakes.

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use treewise_core::numeric::seeded;
use treewise_core::score::{Standing, tie_margin};
use treewise_core::settings::{DECAY, DEFAULT_SEED, Declared};
use treewise_core::tree::Forest;
use treewise_core::{Progress, Result, choices, settings};

use super::dual::DualPerceptron;
use super::hyperplane::{Hyperplane, Weight};
use super::tuned::Perceptron;
use crate::kernel::{Kernel, SubsetTreeKernel};
use crate::learn::preference::contested_gold;
use crate::learn::{Forests, Trained, accuracy};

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
        self.run(Perceptron::untrained(self.kernel()?, self.normalize), AGAINST_GOLD, train, dev, progress)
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
        self.run(DualPerceptron::untrained(kernel, self.normalize), AGAINST_GOLD, train, dev, progress)
    }

    /// The perceptron's loop, for any form of the hyperplane and any update.
    pub(super) fn run<H: Hyperplane>(
        &self,
        mut model: H,
        rule: UpdateRule<'_>,
        forests: &dyn Forests,
        dev: Option<&dyn Forests>,
        progress: &Progress,
    ) -> Result<Trained<H>> {
        progress.plan(self.epochs * (forests.count() + dev.map_or(0, Forests::count)));
        let mut random = seeded(self.seed);
        let mut order: Vec<usize> = (0..forests.count()).collect();
        let (mut buffer, mut scratch, mut scores) = Default::default();
        let mut dev_curve = Vec::new();
        for _ in 0..self.epochs {
            order.shuffle(&mut random);
            for chunk in order.chunks(32) {
                for &index in chunk {
                    let forest = forests.forest(index, &mut buffer);
                    if !(rule.is_informative)(forest) {
                        continue;
                    }
                    model.score_with(|weight| weight.latest, forest, &mut scratch, &mut scores)?;
                    let unit = Weight { latest: rule.rate, accumulator: rule.rate * *model.steps() as f64 };
                    for (tree, change) in (rule.changes)(self.update, index, forest, &scores) {
                        model.add(&forest.tree(forest.candidates()[tree].root), unit * change)?;
                    }
                    *model.steps() += 1;
                }
                progress.advance(chunk.len())?;
            }
            if let Some(dev) = dev {
                dev_curve.push(accuracy(&model, dev, progress)?);
            }
        }
        Ok(Trained { model, dev_curve, kept_epoch: self.epochs })
    }
}

/// What counts as a mistake, and how it is corrected.
pub(super) struct UpdateRule<'a> {
    /// The learning rate.
    pub(super) rate: f64,
    /// Whether a forest counts as a step.
    pub(super) is_informative: fn(&Forest) -> bool,
    pub(super) changes: Changes<'a>,
}

/// From a forest with its index and its scores: the trees to add, each with its factor.
type Changes<'a> = &'a dyn Fn(Update, usize, &Forest, &[f64]) -> Vec<(usize, f64)>;

pub(super) const AGAINST_GOLD: UpdateRule<'_> = UpdateRule {
    rate: 1.0,
    is_informative: |forest| contested_gold(forest).is_some(),
    changes: &against_gold,
};

/// The update of Collins (2002): unless the gold tree comes first alone, add it and subtract its rivals.
fn against_gold(update: Update, _: usize, forest: &Forest, scores: &[f64]) -> Vec<(usize, f64)> {
    let Some(gold) = forest.gold() else { return Vec::new() };
    let Some(winner) = Standing::new(scores, gold).winner else { return Vec::new() };
    let rivals: Vec<usize> = match update {
        Update::BestRival => vec![winner],
        Update::AllViolated => {
            let threshold = scores[gold] - tie_margin(scores);
            (0..scores.len()).filter(|&rival| rival != gold && scores[rival] >= threshold).collect()
        }
    };
    let share = -(rivals.len() as f64).recip();
    [(gold, 1.0)].into_iter().chain(rivals.into_iter().map(|rival| (rival, share))).collect()
}
