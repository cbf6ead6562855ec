//! Predicting a string through the counts of its k-grams (Cortes, Mohri and Weston).

mod euler;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use euler::{Gram, GramCounts};
use serde::{Deserialize, Serialize};
use treewise_core::example::{Example, Item};
use treewise_core::format::container::{Container, Damage};
use treewise_core::settings::Declared;
use treewise_core::tree::Label;
use treewise_core::{Error, Place, Progress, Result, choices, parallel, settings};

use super::regression::{Basis, Embedding, Regressor, Targets};
use super::store::container;
use super::{Choice, Estimation, Estimator, Selection, Trial};

/// A predicted count is cut at this many times the length of the input, plus one.
const MAX_REPEATS: usize = 100;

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
            Estimation { estimator: Estimator::Ridge, penalties: vec![0.01, 0.3, 10.0], ..Estimation::default() },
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
}

treewise_core::opaque_debug!(StringModel);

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
        let choices = self.estimation.penalty_choices();
        let splits =
            if choices.len() > 1 { self.estimation.selection_splits(pairs, dev) } else { Vec::new() };
        // For each choice: the shared k-grams, those of both strings, and the exact strings.
        let mut tallies = vec![[0; 3]; choices.len()];
        for (train, held_out) in &splits {
            for (model, tally) in self.models(train, &choices, progress)?.iter().zip(&mut tallies) {
                for counts in parallel::try_map(held_out.iter(), |pair| model.agreement(pair))? {
                    *tally = std::array::from_fn(|index| tally[index] + counts[index]);
                }
            }
        }
        let held_out: usize = splits.iter().map(|(_, held_out)| held_out.len()).sum();
        let trial = |(&choice, [shared, both, exact]): (&Choice, [usize; 3])| Trial {
            choice,
            f1: 200.0 * shared as f64 / both as f64,
            exact: 100.0 * exact as f64 / held_out as f64,
        };
        let selection = Selection::new(&choices, choices.iter().zip(tallies).map(trial).collect(), held_out);
        let model = self.models(pairs, &[selection.chosen], progress)?.swap_remove(0);
        Ok((model, Selection { approximation: self.estimation.approximation(pairs.len()), ..selection }))
    }

    fn models(&self, pairs: &[Pair], choices: &[Choice], progress: &Progress) -> Result<Vec<StringModel>> {
        let mut grams = indexmap::IndexSet::new();
        let mut numbered = |(gram, count): (Gram, usize)| (grams.insert_full(gram).0, count as f64);
        let rows = pairs
            .iter()
            .map(|(_, output)| self.counts(output).counts.into_iter().map(&mut numbered).collect())
            .collect();
        let targets = Targets { rows, width: grams.len() };
        let inputs: Vec<Example> = pairs.iter().map(|(input, _)| self.input(input)).collect();
        let spectra: Vec<_> =
            (1..=self.order + 1).map(|n| format!("spectrum(input, n={n}, normalize=false)")).collect();
        let inputs = Embedding::new(
            &inputs,
            &spectra.join(" + "),
            choices.len() * targets.width,
            &self.estimation,
            progress,
        )?;
        let model = |choice: &Choice| {
            let regressor = match (self.estimation.estimator, choice.penalty.unwrap_or(1.0)) {
                (Estimator::MaxMargin, penalty) => inputs.max_margin(&targets, penalty.recip(), progress)?,
                (_, penalty) => inputs.ridge(&targets, penalty)?,
            };
            Ok(StringModel { settings: self.clone(), grams: grams.iter().cloned().collect(), regressor })
        };
        choices.iter().map(model).collect()
    }

    fn counts(&self, text: &str) -> GramCounts {
        GramCounts::of(&self.unit.split(text), self.order)
    }

    /// With marks at both ends, and with a name for each blank, which would vanish between spaces.
    fn input(&self, text: &str) -> Example {
        let units = self.unit.split(text).into_iter().map(|unit| match unit.as_str() {
            blank if blank.trim().is_empty() => blank.escape_unicode().to_string(),
            unit => unit.to_owned(),
        });
        let marked: Vec<String> = ["<s>".into()].into_iter().chain(units).chain(["</s>".into()]).collect();
        let mut example = Example::new(Place::new("<string>", 1));
        example.add("input", [Item::Text(marked.join(" "))]);
        example
    }
}

impl StringModel {
    /// The string whose k-grams are those predicted for `input`, after rounding.
    pub fn predict(&self, input: &str) -> Result<String> {
        let estimate = self.regressor.predict(&self.settings.input(input))?;
        let cap = MAX_REPEATS * (input.len() + 1);
        let rounded =
            self.grams.iter().zip(estimate).map(|(gram, count)| (gram, (count.round() as usize).min(cap)));
        let counts: BTreeMap<Gram, usize> =
            rounded.filter(|(_, count)| *count > 0).map(|(gram, count)| (gram.clone(), count)).collect();
        Ok(self.settings.unit.join(&GramCounts { counts }.pre_image()))
    }

    fn agreement(&self, (input, output): &Pair) -> Result<[usize; 3]> {
        let predicted = self.predict(input)?;
        let (found, gold) = (self.settings.counts(&predicted).counts, self.settings.counts(output).counts);
        let shared = found.iter().map(|(gram, &count)| count.min(gold.get(gram).copied().unwrap_or(0))).sum();
        let is_exact = self.settings.unit.split(&predicted) == self.settings.unit.split(output);
        Ok([shared, found.values().chain(gold.values()).sum(), usize::from(is_exact)])
    }

    /// Writes the model. If that fails, an older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut container = container("strings");
        container.put_field("settings", &self.settings);
        container.put_json("grams", &self.grams);
        self.regressor.basis().store(&mut container, "inputs");
        self.regressor.store(&mut container, "counts");
        container.save(path.as_ref())
    }

    pub(super) fn restore(container: &Container) -> std::result::Result<Self, Damage> {
        let (settings, grams): (StringSettings, Vec<Gram>) =
            (container.field("settings")?, container.json("grams")?);
        settings.check_values().map_err(|cause| cause.to_string())?;
        let regressor =
            Regressor::restore(container, "counts", Arc::new(Basis::restore(container, "inputs")?))?;
        if grams.len() != regressor.width() || grams.iter().any(|gram| gram.len() != settings.order) {
            return Err("its k-grams do not match its settings".into());
        }
        Ok(Self { settings, grams, regressor })
    }
}
