//! Training a model of strings, and judging its penalty.

use treewise_core::example::Example;
use treewise_core::tree::composed;
use treewise_core::{Progress, Result, parallel};

use super::euler::Gram;
use super::{Pair, StringModel, StringSettings};
use crate::regression::{Embedding, Targets};
use crate::search::Judge;
use crate::select::Split;
use crate::store::FORMAT_VERSION;
use crate::{Choice, Estimator};

/// What all penalties share.
pub(super) struct Trainer {
    grams: Vec<Gram>,
    inputs: Embedding,
    targets: Targets,
}

impl Trainer {
    pub(super) fn new(settings: &StringSettings, pairs: &[Pair], progress: &Progress) -> Result<Self> {
        let mut grams = indexmap::IndexSet::new();
        let mut numbered = |(gram, count): (Gram, usize)| (grams.insert_full(gram).0, count as f64);
        let row = |(_, output): &Pair| settings.counts(output).into_iter().map(&mut numbered).collect();
        let targets = Targets { rows: pairs.iter().map(row).collect(), width: grams.len() };
        let inputs: Vec<Example> = pairs.iter().map(|(input, _)| settings.input(&composed(input))).collect();
        let spectrum = |n| format!("spectrum(input, n={n}, normalize=false)");
        let kernel = Vec::from_iter((1..=settings.order + 1).map(spectrum)).join(" + ");
        let inputs = Embedding::new(&inputs, &kernel, targets.width, &settings.estimation, progress)?;
        Ok(Self { grams: grams.into_iter().collect(), inputs, targets })
    }

    pub(super) fn model(
        &self,
        settings: &StringSettings,
        choice: Choice,
        progress: &Progress,
    ) -> Result<StringModel> {
        let regressor = match (settings.estimation.estimator, choice.penalty.unwrap_or(1.0)) {
            (Estimator::MaxMargin, penalty) => {
                self.inputs.max_margin(&self.targets, penalty.recip(), progress)?
            }
            (_, penalty) => self.inputs.ridge(&self.targets, penalty)?,
        };
        Ok(StringModel {
            settings: settings.clone(),
            grams: self.grams.clone(),
            regressor,
            format_version: FORMAT_VERSION,
        })
    }
}

/// Judges penalties by the k-grams of held-out strings.
pub(super) struct HeldOutPairs<'a> {
    pub(super) settings: &'a StringSettings,
    pub(super) splits: Vec<Split<Pair>>,
    pub(super) progress: &'a Progress,
}

impl Judge for HeldOutPairs<'_> {
    type Trained = Trainer;
    /// The shared k-grams, those of both strings, and whether the strings are the same.
    type Score = [usize; 3];

    fn parts(&self) -> usize {
        self.splits.len()
    }

    fn train(&self, part: usize) -> Result<Trainer> {
        Trainer::new(self.settings, &self.splits[part].0, self.progress)
    }

    fn score(&self, trainer: &Trainer, part: usize, choice: Choice) -> Result<Vec<[usize; 3]>> {
        let (settings, model) = (self.settings, trainer.model(self.settings, choice, self.progress)?);
        parallel::try_map(&self.splits[part].1, |(input, output)| {
            let predicted = model.predict(input)?;
            let (found, gold) = (settings.counts(&predicted), settings.counts(output));
            let shared =
                found.iter().map(|(gram, &count)| count.min(gold.get(gram).copied().unwrap_or(0))).sum();
            let is_exact = settings.unit.split(&predicted) == settings.unit.split(&composed(output));
            Ok([shared, found.values().chain(gold.values()).sum(), usize::from(is_exact)])
        })
    }

    fn totals(scores: &[&[usize; 3]]) -> [f64; 2] {
        let [shared, both, exact] =
            [0, 1, 2].map(|index| scores.iter().map(|score| score[index]).sum::<usize>() as f64);
        [200.0 * shared / both, 100.0 * exact / scores.len() as f64]
    }
}
