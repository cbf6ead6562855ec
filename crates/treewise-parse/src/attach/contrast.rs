//! Whether two learners of an experiment differ.

use serde::Serialize;
use treewise_core::score::{PairedTest, mean, paired_t_test, relative_error_reduction};

use super::{Learner, Run};

/// Two learners on the same training sets.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The learner that is measured.
    pub model: Learner,
    /// The one that it is measured against, which the experiment lists first.
    pub baseline: Learner,
    /// The size of the training sets.
    pub sentences: usize,
    /// The model's mean accuracy less the baseline's, in points.
    pub difference: f64,
    /// The percentage of the baseline's errors that the model avoids, as the mean over the splits.
    pub relative_error_reduction: Option<f64>,
    /// What the test pairs: `"splits"`, or with a single split the test `"sentences"`.
    pub paired_by: &'static str,
    /// The paired t-test, where it is defined.
    pub test: Option<PairedTest>,
}

pub(super) fn contrasts(runs: &[Run], splits: usize) -> Vec<Contrast> {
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
    let accuracy = |run: &Run| run.evaluation.accuracy;
    let accuracies = || first.iter().map(accuracy).zip(second.iter().map(accuracy));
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
        model: second[0].model,
        baseline: first[0].model,
        sentences: first[0].sentences,
        difference: mean(gains()),
        relative_error_reduction: reductions.map(|reductions| mean(reductions.into_iter())),
        paired_by,
        test: paired_t_test(&differences),
    }
}
