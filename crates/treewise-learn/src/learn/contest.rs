//! Candidates that are sums of small trees, and that can be more or less wrong.

use std::ops::Range;

use treewise_core::Result;
use treewise_core::tree::{Forest, NodeId};

use super::Utility;

/// Candidates made of parts. A candidate's score is its head start plus the utilities of its parts.
///
/// Only what sets a candidate apart from the first is kept, so common parts cost nothing.
pub struct Contest {
    /// Each part is one tree of this forest.
    pub(super) parts: Forest,
    /// A part, and how many more of it a candidate has than the first.
    surpluses: Vec<(u32, f32)>,
    ranges: Vec<Range<usize>>,
    pub head_starts: Vec<f64>,
    /// How much worse each candidate is than the best. Only training needs them.
    pub losses: Vec<f64>,
}

impl Contest {
    /// Each candidate is a list of nodes of `forest`, in which equal trees must be one node.
    pub fn new(forest: &Forest, candidates: &[Vec<NodeId>]) -> Self {
        let mut counts = vec![0.0; forest.joints().len()];
        let mut numbers = vec![None; counts.len()];
        let (mut roots, mut surpluses, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
        for candidate in candidates {
            candidate.iter().for_each(|part| counts[part.index()] += 1.0);
            candidates[0].iter().for_each(|part| counts[part.index()] -= 1.0);
            let start = surpluses.len();
            for &part in candidate.iter().chain(&candidates[0]) {
                let surplus = std::mem::take(&mut counts[part.index()]);
                if surplus != 0.0 {
                    let number = numbers[part.index()].get_or_insert_with(|| {
                        roots.push(part);
                        roots.len() as u32 - 1
                    });
                    surpluses.push((*number, surplus));
                }
            }
            ranges.push(start..surpluses.len());
        }
        surpluses.shrink_to_fit();
        let zeros = vec![0.0; candidates.len()];
        Self { parts: forest.excerpt(&roots), surpluses, ranges, head_starts: zeros.clone(), losses: zeros }
    }

    /// Each candidate's utility less the first one's, without the head starts.
    pub fn utilities(&self, utility: &impl Utility) -> Result<Vec<f64>> {
        let of_parts = utility.scores(&self.parts)?;
        Ok(self.sums(|part| of_parts[part]).collect())
    }

    /// Whether some candidate is worse than another.
    pub fn can_teach(&self) -> bool {
        self.losses.iter().any(|&loss| loss > 0.0)
    }

    pub(super) fn sums(&self, of_part: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        self.ranges.iter().map(move |range| {
            let own = self.surpluses[range.clone()].iter();
            own.map(|&(part, surplus)| f64::from(surplus) * of_part(part as usize)).sum()
        })
    }

    /// Adds `amount` to the entry of each part of a candidate.
    pub(super) fn spread(&self, candidate: usize, amount: f32, by_part: &mut [f32]) {
        for &(part, surplus) in &self.surpluses[self.ranges[candidate].clone()] {
            by_part[part as usize] += amount * surplus;
        }
    }
}

/// The position of the first of the highest values.
pub fn first_highest(values: impl IntoIterator<Item = f64>) -> usize {
    let keep_higher = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().reduce(keep_higher).map_or(0, |(position, _)| position)
}
