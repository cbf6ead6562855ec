//! Accuracy, and precision and recall for each class.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{mean, share};

/// Percentages. One with nothing to count is 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassMeasures {
    pub examples: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Classification {
    /// The percentage of right predictions.
    pub accuracy: f64,
    pub macro_f1: f64,
    /// Each class that occurs or is predicted.
    pub by_class: BTreeMap<String, ClassMeasures>,
    #[serde(skip)]
    pub correct: Vec<f64>,
}

impl Classification {
    /// From the right class and the predicted one of each example.
    pub fn new<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut counts: BTreeMap<&str, [usize; 3]> = BTreeMap::new();
        let mut correct = Vec::new();
        for (gold, predicted) in pairs {
            counts.entry(gold).or_default()[0] += 1;
            counts.entry(predicted).or_default()[1] += 1;
            counts.entry(gold).or_default()[2] += usize::from(gold == predicted);
            correct.push(if gold == predicted { 100.0 } else { 0.0 });
        }
        let measures = |(name, [gold, predicted, both]): (&str, [usize; 3])| {
            let (precision, recall, f1) =
                (share(both, predicted), share(both, gold), share(2 * both, gold + predicted));
            (name.to_owned(), ClassMeasures { examples: gold, precision, recall, f1 })
        };
        let by_class: BTreeMap<_, _> = counts.into_iter().map(measures).collect();
        let macro_f1 = mean(by_class.values().map(|class| class.f1));
        Self { accuracy: mean(correct.iter().copied()), macro_f1, by_class, correct }
    }
}
