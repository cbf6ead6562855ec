//! Which spans cross a given bracket (Pereira and Schabes, 1992).

use std::ops::Range;

/// For each boundary between words: the latest start and the earliest end of the brackets that it lies inside.
pub(crate) struct Bracketing(Vec<Range<usize>>);

impl Bracketing {
    pub(crate) fn new(brackets: &[Range<usize>], words: usize) -> Self {
        let mut around = vec![0..words; words + 1];
        for bracket in brackets {
            for own in around.iter_mut().take(bracket.end).skip(bracket.start + 1) {
                *own = own.start.max(bracket.start)..own.end.min(bracket.end);
            }
        }
        Self(around)
    }

    pub(crate) fn crosses(&self, span: Range<usize>) -> bool {
        self.0[span.start].end < span.end || self.0[span.end].start > span.start
    }
}
