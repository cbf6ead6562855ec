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
    /// What the test pairs: `"splits"`, if there are several and they are disjoint, or else the test `"sentences"`.
    pub paired_by: &'static str,
    /// The paired t-test, where it is defined.
    pub test: Option<PairedTest>,
}

/// The splits were drawn from `available` sentences.
pub(super) fn contrasts(runs: &[Run], splits: usize, available: usize) -> Vec<Contrast> {
    let groups: Vec<&[Run]> = runs.chunks(splits).collect();
    let mut contrasts = Vec::new();
    for (index, first) in groups.iter().enumerate() {
        let same_size = groups[index + 1..].iter().filter(|second| second[0].sentences == first[0].sentences);
        contrasts.extend(same_size.map(|second| contrast(first, second, available)));
    }
    contrasts.sort_by_key(|contrast| contrast.sentences);
    contrasts
}

fn contrast(first: &[Run], second: &[Run], available: usize) -> Contrast {
    let accuracy = |run: &Run| run.evaluation.accuracy;
    let accuracies = || first.iter().map(accuracy).zip(second.iter().map(accuracy));
    let gains = || accuracies().map(|(first, second)| second - first);
    // Splits that overlap are not independent, and a test over them would make p too small.
    let are_independent = first.len() > 1 && first.len() * first[0].sentences <= available;
    let (paired_by, differences): (_, Vec<f64>) = if are_independent {
        ("splits", gains().collect())
    } else {
        // By sentence and not by word, since the errors within a sentence go together.
        let correct = |runs: &[Run], sentence: usize| {
            mean(
                runs.iter().filter_map(|run| Some(*run.evaluation.correct_by_sentence.get(sentence)? as f64)),
            )
        };
        let sentences = 0..first[0].evaluation.correct_by_sentence.len();
        (
            "sentences",
            sentences.map(|sentence| correct(second, sentence) - correct(first, sentence)).collect(),
        )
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
