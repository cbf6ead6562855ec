//! Predicting a string through the counts of its k-grams (Cortes, Mohri and Weston).

mod euler;
mod fit;

use std::path::Path;

use euler::{Gram, GramCounts, count_grams, pre_image};
use fit::{HeldOutPairs, Trainer};
use serde::{Deserialize, Serialize};
use treewise_core::example::{Example, Item};
use treewise_core::format::container::{Container, Damage};
use treewise_core::settings::Declared;
use treewise_core::tree::{Label, composed};
use treewise_core::{Error, Progress, Result, choices, settings};
use treewise_learn::kernel::without_folders;

use super::regression::{Regressor, example};
use super::search::Ladder;
use super::store::container;
use super::{Estimation, Estimator, Selection};

/// A predicted count is cut at this many times the length of the input, plus one.
const MAX_REPEATS: usize = 100;
const PENALTIES: Ladder = (&[1e-5, 3e-4, 0.01, 0.3, 10.0, 300.0, 1e4], 2..5);

choices! {
    /// What strings are made of.
    pub enum Unit {
        /// Characters.
        Character = "character",
        /// Words between spaces.
        Word = "word",
    }
}

impl Unit {
    fn split(self, text: &str) -> Vec<Label> {
        match self {
            Self::Character => {
                text.chars().map(|character| Label::new(character.encode_utf8(&mut [0; 4]))).collect()
            }
            Self::Word => text.split_whitespace().map(Label::new).collect(),
        }
    }

    fn join(self, units: &[Label]) -> String {
        let separator = if self == Self::Word { " " } else { "" };
        units.iter().map(|unit| unit.as_str()).collect::<Vec<_>>().join(separator)
    }
}

settings! {
    /// How to learn to predict strings.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct StringSettings {
        /// Ridge or maximum margin. A kernel sees the view `input`, whose words are the units.
        pub estimation: Estimation =
            Estimation { estimator: Estimator::Ridge, ..Estimation::default() },
        /// What the strings are made of.
        #[setting]
        pub unit: Unit = Unit::Character,
        /// The length of the n-grams from which a string is rebuilt.
        ///
        /// Longer ones leave fewer orders open, and need more examples.
        #[setting(within(2, 10))]
        pub order: usize = 2,
    }
}

/// Predicts a string from a string.
pub struct StringModel {
    settings: StringSettings,
    grams: Vec<Gram>,
    regressor: Regressor,
    format_version: u32,
}

type Pair = (String, String);

impl StringSettings {
    /// An error if a value is out of range, or the estimator does not suit strings.
    pub fn check(&self) -> Result<()> {
        self.check_values()?;
        self.estimation.check_kernel(self.estimation.kernel.as_deref())
    }

    fn check_values(&self) -> Result<()> {
        let is_suited = matches!(self.estimation.estimator, Estimator::Ridge | Estimator::MaxMargin);
        Error::check(is_suited, "the estimator for strings", "ridge or max-margin", "one for a grammar")?;
        self.check_ranges()?;
        self.estimation.check_ranges()
    }

    /// Learns from pairs of an input and an output. μ is chosen on `dev`, or else by cross-validation.
    pub fn fit(
        &self,
        pairs: &[Pair],
        dev: Option<&[Pair]>,
        progress: &Progress,
    ) -> Result<(StringModel, Selection)> {
        self.check()?;
        if pairs.is_empty() || dev.is_some_and(<[Pair]>::is_empty) {
            return Err(Error::Data("there are no pairs of strings to learn from".into()));
        }
        let grid = self.estimation.penalty_grid(PENALTIES);
        let splits = self.estimation.selection_splits(&grid, pairs, dev);
        let found = grid.search(&HeldOutPairs { settings: self, splits, progress })?;
        let (selection, trainer) = self.estimation.selection(found, pairs.len());
        let trainer = dev.and(trainer).map_or_else(|| Trainer::new(self, pairs, progress), Ok)?;
        Ok((trainer.model(self, selection.chosen, progress)?, selection))
    }

    fn counts(&self, text: &str) -> GramCounts {
        count_grams(&self.unit.split(&composed(text)), self.order)
    }

    /// With marks at both ends, and with a name for each blank, which would vanish between spaces.
    fn input(&self, text: &str) -> Example {
        let units = self.unit.split(text).into_iter().map(|unit| match unit.as_str() {
            blank if blank.trim().is_empty() => blank.escape_unicode().to_string(),
            unit => unit.to_owned(),
        });
        let marked: Vec<String> = ["<s>".into()].into_iter().chain(units).chain(["</s>".into()]).collect();
        example("<string>", "input", Item::Text(marked.join(" ")))
    }
}

impl StringModel {
    /// What it was trained with.
    pub fn settings(&self) -> &StringSettings {
        &self.settings
    }

    /// The string whose k-grams are those predicted for `input`, after rounding.
    pub fn predict(&self, input: &str) -> Result<String> {
        let input = if self.format_version == 1 { input.into() } else { composed(input) };
        let estimate = self.regressor.predict(&self.settings.input(&input))?;
        let cap = MAX_REPEATS * (input.len() + 1);
        let rounded = estimate.into_iter().map(|count| (count.round() as usize).min(cap));
        let found = self.grams.iter().zip(rounded).filter(|(_, count)| *count > 0);
        let counts = found.map(|(gram, count)| (gram.clone(), count)).collect();
        Ok(self.settings.unit.join(&pre_image(&counts)))
    }

    /// Writes the model. If that fails, an older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut container = container("strings", self.format_version);
        let mut settings = self.settings.clone();
        settings.estimation.kernel = settings.estimation.kernel.as_deref().map(without_folders);
        container.put_field("settings", &settings);
        container.put_json("grams", &self.grams);
        self.regressor.store(&mut container);
        container.save(path.as_ref())
    }

    pub(super) fn restore(container: &Container) -> Result<Self, Damage> {
        let (settings, grams): (StringSettings, Vec<Gram>) =
            (container.field("settings")?, container.json("grams")?);
        settings.check_values().map_err(|cause| cause.to_string())?;
        let regressor = Regressor::restore(container)?;
        if grams.len() != regressor.width() || grams.iter().any(|gram| gram.len() != settings.order) {
            return Err("its k-grams do not match its settings".into());
        }
        Ok(Self { settings, grams, regressor, format_version: container.format_version() })
    }
}
