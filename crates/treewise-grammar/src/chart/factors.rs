//! The factors that spans give to rules, in the layout of a column.

use super::Semiring;
use super::column::{Chunk, LANES};
use crate::scores::SpanScores;

/// The factors of the spans with one end. Each chunk of starts has a chunk of ones, for the rules in no
/// group, and then one for each group.
pub(super) struct Factors<'a, S> {
    spans: Option<&'a SpanScores>,
    chunks: Vec<Chunk<S>>,
}

/// Where the factors of `rule` are, for the chunk of this `number`.
#[inline(always)]
pub(super) fn factor_index(spans: Option<&SpanScores>, rule: u32, number: usize) -> usize {
    spans.map_or(0, |spans| {
        number * (1 + spans.groups) + spans.group(rule).map_or(0, |group| group as usize + 1)
    })
}

impl<'a, S: Semiring> Factors<'a, S> {
    pub(super) fn new(spans: Option<&'a SpanScores>, end: usize) -> Self {
        let Some(scores) = spans else { return Self { spans, chunks: Vec::new() } };
        let mut chunks = vec![Chunk([S::ONE; LANES]); (1 + scores.groups) * end.div_ceil(LANES)];
        for start in 0..end {
            let for_start = &mut chunks[start / LANES * (1 + scores.groups) + 1..];
            for (chunk, &log) in for_start.iter_mut().zip(scores.logs(start, end)) {
                chunk.0[start % LANES] = S::from_log(log);
            }
        }
        Self { spans, chunks }
    }

    /// The chunks that `Join::factors` points into; `None` if spans have no scores.
    #[inline(always)]
    pub(super) fn of_joins(&self) -> Option<&[Chunk<S>]> {
        self.spans.map(|_| &self.chunks[..])
    }

    #[inline(always)]
    pub(super) fn of_rule(&self, rule: u32, start: usize) -> S {
        self.spans
            .map_or(S::ONE, |_| self.chunks[factor_index(self.spans, rule, start / LANES)].0[start % LANES])
    }
}
