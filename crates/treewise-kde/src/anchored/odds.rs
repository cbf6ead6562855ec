//! The log odds of each label over each span of a sentence.

use std::sync::Arc;

use indexmap::IndexSet;
use treewise_core::tree::Label;
use treewise_grammar::{Grammar, spans};
use treewise_nn::log_linear::{BLOCK, LogLinear, add};

use super::features::Features;

/// Before any evidence, a label is unlikely over a span.
const PRIOR_LOG_ODDS: f32 = -4.0;

/// The labels that have odds.
pub(super) struct Labels {
    /// First those of phrases, and then the tags of a grammar of words.
    pub(super) all: IndexSet<Label>,
    phrases: usize,
    pub(super) group_of_rule: Arc<[Option<u32>]>,
}

impl Labels {
    pub(super) fn of(grammar: &Grammar) -> Self {
        let rules = || grammar.rules().iter().enumerate();
        let of_phrases = rules().filter(|(number, _)| !grammar.is_lexical(*number));
        let mut all: IndexSet<Label> =
            of_phrases.filter_map(|(number, _)| grammar.label_of(number)).collect();
        let phrases = all.len();
        all.extend(rules().filter_map(|(number, _)| grammar.label_of(number)));
        let group = |(number, _)| Some(all.get_index_of(&grammar.label_of(number)?)? as u32);
        Self { group_of_rule: rules().map(group).collect(), all, phrases }
    }

    /// The number of labels, padded to whole blocks.
    pub(super) fn width(&self) -> usize {
        self.all.len().next_multiple_of(BLOCK)
    }

    /// The same for the labels that can cover so many words; a tag covers only one.
    pub(super) fn width_for(&self, words: usize) -> usize {
        if words == 1 { self.width() } else { self.phrases.next_multiple_of(BLOCK) }
    }
}

/// A row of [`Labels::width`] for each span. Spans with the same start come in order of length, so the
/// scores of the features that they share are summed once, in `growing`.
pub(super) fn log_odds(model: &LogLinear, features: &Features, labels: &Labels) -> Vec<f32> {
    let (words, width) = (features.words(), labels.width());
    let of_boundary = |boundary: usize, is_end: bool| {
        let mut sums = vec![PRIOR_LOG_ODDS / 2.0; width];
        model.add_scores(&mut sums, features.of_boundary(boundary, is_end));
        sums
    };
    let ends: Vec<Vec<f32>> = (1..=words).map(|end| of_boundary(end, true)).collect();
    let (mut odds, mut growing) = (vec![0.0; words * (words + 1) / 2 * width], Vec::new());
    for (span, sums) in spans(words).zip(odds.chunks_mut(width)) {
        if span.len() == 1 {
            growing = of_boundary(span.start, false);
        }
        let sums = &mut sums[..labels.width_for(span.len())];
        model.add_scores(&mut growing[..sums.len()], features.of_growth(&span).into_iter().flatten());
        add(sums, &growing);
        add(sums, &ends[span.end - 1]);
        model.add_scores(sums, features.of_span(&span));
    }
    odds
}
