//! Explaining a linear model. It holds only hashes of most features, so it names them from the examples that have them.

use serde::{Deserialize, Serialize};
use treewise_core::example::Example;
use treewise_core::{Result, parallel};

use super::LinearModel;
use super::table::Column;
use crate::kernel::{Feature, FeatureMap, Formula, Named};
use crate::learn::predictor::explanation::Request;
use crate::learn::predictor::targets::{decided_classes, per_class};
use crate::learn::{Explanation, Fragment, Part, first_highest};

/// The features of each decision whose names a model keeps.
const NAMED: usize = 300;

/// What a model keeps of a decision, besides its weights.
#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    pub(super) bias: f64,
    /// The squared length of the weights of each term.
    squares: Vec<f64>,
    /// With what one occurrence adds, from the heaviest down.
    heaviest: Vec<(Named, f64)>,
}

/// The `top` of them by their size, and of equal ones the first.
fn heaviest(contributions: impl Iterator<Item = f64>, top: usize) -> Vec<(usize, f64)> {
    let order = |first: &(usize, f64), second: &(usize, f64)| second.1.abs().total_cmp(&first.1.abs());
    let (mut kept, mut floor) = (Vec::new(), 0.0);
    for (number, contribution) in contributions.enumerate() {
        kept.extend((contribution.abs() > floor).then_some((number, contribution)));
        if kept.len() > top.saturating_mul(2) {
            kept.sort_by(order);
            floor = kept[top].1.abs();
            kept.truncate(top);
        }
    }
    kept.sort_by(order);
    kept.truncate(top);
    kept
}

impl Summary {
    /// The `weights` start with the bias.
    pub(super) fn new(
        map: &FeatureMap,
        columns: &[Column],
        weights: &[f64],
        examples: &[Example],
    ) -> Result<Self> {
        let (each, mut squares) = (|| columns.iter().zip(&weights[1..]), vec![0.0; map.kernel.terms.len()]);
        each().for_each(|(column, weight)| squares[column.term as usize] += weight * weight);
        let mut named = Vec::new();
        for (number, contribution) in
            heaviest(each().map(|(column, weight)| weight * f64::from(column.unit)), NAMED)
        {
            let (key, example) = (columns[number].key, &examples[columns[number].example as usize]);
            let own = Vec::from_iter(map.features(example)?.into_iter().filter(|feature| feature.key == key));
            named.extend(
                map.describe(example, &own)?
                    .into_iter()
                    .map(|name| (Named { host: None, ..name }, contribution)),
            );
        }
        Ok(Self { bias: weights[0], squares, heaviest: named })
    }
}

impl LinearModel {
    pub(super) fn explanations(
        &self,
        Request { classes, examples, top, progress }: Request<'_>,
    ) -> Result<Vec<Explanation>> {
        let Some(examples) = examples else {
            let of_model = |(summary, class): (&Summary, usize)| Explanation {
                complete: top <= NAMED || summary.heaviest.len() < NAMED,
                ..self.explanation(
                    classes.get(class),
                    summary.bias,
                    &summary.squares,
                    summary.heaviest.iter().take(top).cloned(),
                )
            };
            return Ok(self.summaries.iter().zip(decided_classes(classes.len())).map(of_model).collect());
        };
        progress.plan(examples.len());
        parallel::try_map(examples, |example| {
            let features = self.map.features(example)?;
            let scores = per_class(self.decide(&features), classes);
            let best = first_highest(scores.iter().copied());
            // Two classes share one decision, which is for the second.
            let (decision, sign) =
                if classes.len() == 2 { (0, 2.0 * best as f64 - 1.0) } else { (best, 1.0) };
            let adds = |feature: &Feature| {
                self.weights_of(feature)
                    .get(decision)
                    .map_or(0.0, |&weight| sign * feature.value * f64::from(weight))
            };
            let mut parts = vec![0.0; self.map.kernel.terms.len()];
            features.iter().for_each(|feature| parts[feature.term as usize] += adds(feature));
            let (chosen, contributions): (Vec<_>, Vec<_>) = heaviest(features.iter().map(adds), top)
                .into_iter()
                .map(|(number, adds)| (features[number], adds))
                .unzip();
            let named = self.map.describe(example, &chosen)?.into_iter().zip(contributions);
            let explanation =
                self.explanation(classes.get(best), sign * self.summaries[decision].bias, &parts, named);
            progress.advance(1).map(|()| Explanation { score: Some(scores[best]), ..explanation })
        })
    }

    fn explanation(
        &self,
        class: Option<&String>,
        bias: f64,
        parts: &[f64],
        named: impl Iterator<Item = (Named, f64)>,
    ) -> Explanation {
        let kernel = &self.map.kernel;
        let fragment = |(Named { fragment, view, slot, reaches_leaves, host }, contribution)| Fragment {
            fragment,
            view,
            slot,
            contribution,
            hosts: Vec::from_iter(host),
            reaches_leaves,
        };
        Explanation {
            class: class.cloned(),
            score: None,
            bias,
            parts: Part::all((0..kernel.terms.len()).map(|term| kernel.text_of(&Formula::Term(term))), parts),
            fragments: named.map(fragment).collect(),
            without_fragments: Vec::new(),
            complete: true,
            support: Vec::new(),
        }
    }
}
