//! The Viterbi and inside algorithms over trees whose phrases have any number of children.
//!
//! A row of children grows by one at its right, so each tree has just one derivation. Scores are logarithms.

use std::ops::{Index, IndexMut};

use treewise_nn::softmax::log_sum_exp;

use crate::labels::Span;

/// No phrase has more words, so time and memory grow linearly beyond this. The root may have any number of children.
pub(crate) const MAX_WIDTH: usize = 400;

/// A number for each span that may be a phrase.
#[derive(Clone)]
pub(crate) struct Band {
    words: usize,
    values: Vec<f64>,
}

impl Band {
    pub(crate) fn bytes(words: usize) -> usize {
        words * words.min(MAX_WIDTH) * size_of::<f64>()
    }

    fn zeros(words: usize) -> Self {
        Self { words, values: vec![0.0; words * words.min(MAX_WIDTH)] }
    }

    pub(crate) fn of(words: usize, mut value: impl FnMut(Span) -> f64) -> Self {
        let mut band = Self::zeros(words);
        spans(words).for_each(|span| band[span] = value(span));
        band
    }

    fn place(&self, span: Span) -> usize {
        span.start * self.words.min(MAX_WIDTH) + span.width() - 1
    }
}

impl Index<Span> for Band {
    type Output = f64;

    fn index(&self, span: Span) -> &f64 {
        &self.values[self.place(span)]
    }
}

impl IndexMut<Span> for Band {
    fn index_mut(&mut self, span: Span) -> &mut f64 {
        let place = self.place(span);
        &mut self.values[place]
    }
}

/// The spans that end at `end`, from the narrowest.
pub(crate) fn ending_at(end: usize) -> impl Iterator<Item = Span> + Clone {
    (end.saturating_sub(MAX_WIDTH)..end).rev().map(move |start| Span { start, end })
}

/// Each span that may be a phrase, after those within it.
pub(crate) fn spans(words: usize) -> impl Iterator<Item = Span> {
    (1..=words).flat_map(ending_at)
}

/// Each way to cut `span` into a row of children and one more.
pub(crate) fn cuts(span: Span) -> impl Iterator<Item = (Span, Span)> + Clone {
    (span.start + 1..span.end).map(move |cut| (Span { end: cut, ..span }, Span { start: cut, ..span }))
}

/// How the scores of alternatives combine.
#[derive(Clone, Copy)]
pub(crate) enum Semiring {
    Viterbi,
    Inside,
}

impl Semiring {
    fn sum(self, scores: impl Iterator<Item = f64> + Clone) -> f64 {
        match self {
            Self::Viterbi => scores.fold(f64::NEG_INFINITY, f64::max),
            Self::Inside => log_sum_exp(scores),
        }
    }
}

pub(crate) struct Chart {
    /// What a phrase over the span adds.
    pub(crate) phrases: Band,
    /// The span as one child: a phrase, or a bare word.
    pub(crate) child: Band,
    /// The span as two or more children.
    pub(crate) several: Band,
    /// The span as either.
    pub(crate) row: Band,
    /// The first so many words as children of the root.
    pub(crate) top: Vec<f64>,
}

impl Chart {
    pub(crate) const BANDS: usize = 4;

    pub(crate) fn new(phrases: Band, semiring: Semiring) -> Self {
        let words = phrases.words;
        let ([mut child, mut several, mut row], mut top) = ([(); 3].map(|()| Band::zeros(words)), vec![0.0]);
        for end in 1..=words {
            for span in ending_at(end) {
                if span.width() == 1 {
                    child[span] = semiring.sum([0.0, phrases[span]].into_iter());
                    row[span] = child[span];
                    continue;
                }
                several[span] = semiring.sum(cuts(span).map(|(left, right)| row[left] + child[right]));
                child[span] = phrases[span] + several[span];
                row[span] = semiring.sum([child[span], several[span]].into_iter());
            }
            top.push(semiring.sum(ending_at(end).map(|last| top[last.start] + child[last])));
        }
        Self { phrases, child, several, row, top }
    }

    /// The score of the best tree, or of all together. With a `root`, only those count that have it as a phrase.
    pub(crate) fn total(&self, root: Option<Span>) -> f64 {
        root.map_or(self.top[self.phrases.words], |root| self.phrases[root] + self.several[root])
    }
}
