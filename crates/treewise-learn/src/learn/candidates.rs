//! A k-best list as a learner sees it: each candidate is a bag of small trees, with a base score and a loss.

use std::ops::Range;

use treewise_core::Result;
use treewise_core::tree::{Forest, NodeId};

use super::{Forests, Utility};

/// The candidates of a k-best list. A candidate's score is its base score plus the utilities of its parts.
///
/// Only each candidate's feature difference from the first is kept, so the parts that all share cost nothing.
pub struct CandidateList {
    /// Each part is one tree of this forest.
    pub(super) parts: Forest,
    /// A part, and how many more of it a candidate has than the first.
    differences: Vec<(u32, f32)>,
    /// Each candidate's range of `differences`.
    ranges: Vec<Range<usize>>,
    /// The parser's score for each candidate, on the scale of the utilities.
    pub base_scores: Vec<f64>,
    /// How much worse each candidate is than the best. Only training needs them.
    pub losses: Vec<f64>,
}

impl CandidateList {
    /// Each candidate is a list of nodes of `forest`, in which equal trees must be one node.
    pub fn new(forest: &Forest, candidates: &[Vec<NodeId>]) -> Self {
        let mut counts = vec![0.0; forest.nodes().len()];
        let mut numbers = vec![None; counts.len()];
        let (mut roots, mut differences, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
        for candidate in candidates {
            candidate.iter().for_each(|part| counts[part.index()] += 1.0);
            candidates[0].iter().for_each(|part| counts[part.index()] -= 1.0);
            let start = differences.len();
            for &part in candidate.iter().chain(&candidates[0]) {
                let difference = std::mem::take(&mut counts[part.index()]);
                if difference != 0.0 {
                    let number = numbers[part.index()].get_or_insert_with(|| {
                        roots.push(part);
                        roots.len() as u32 - 1
                    });
                    differences.push((*number, difference));
                }
            }
            ranges.push(start..differences.len());
        }
        differences.shrink_to_fit();
        let zeros = vec![0.0; candidates.len()];
        Self { parts: forest.excerpt(&roots), differences, ranges, base_scores: zeros.clone(), losses: zeros }
    }

    /// Each candidate's utility less the first one's, without the base scores.
    pub fn utilities(&self, utility: &impl Utility) -> Result<Vec<f64>> {
        let of_parts = utility.scores(&self.parts)?;
        Ok(self.sums(|part| of_parts[part]).collect())
    }

    /// Whether some candidate is worse than another.
    pub fn is_informative(&self) -> bool {
        self.losses.iter().any(|&loss| loss > 0.0)
    }

    /// For each candidate, the dot product of its feature difference with the parts' utilities.
    pub(super) fn sums(&self, of_part: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        self.ranges.iter().map(move |range| {
            let differences = self.differences[range.clone()].iter();
            differences.map(|&(part, count)| f64::from(count) * of_part(part as usize)).sum()
        })
    }

    /// Adds `factor` times a candidate's feature difference to `by_part`.
    pub(super) fn add_difference(&self, candidate: usize, factor: f32, by_part: &mut [f32]) {
        for &(part, count) in &self.differences[self.ranges[candidate].clone()] {
            by_part[part as usize] += factor * count;
        }
    }
}

/// The forest of a list holds its parts.
impl Forests for &[&CandidateList] {
    fn count(&self) -> usize {
        self.len()
    }

    fn forest<'a>(&'a self, index: usize, _: &'a mut Forest) -> &'a Forest {
        &self[index].parts
    }
}

/// The position of the first of the highest values.
pub fn first_highest(values: impl IntoIterator<Item = f64>) -> usize {
    let keep_higher = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().reduce(keep_higher).map_or(0, |(position, _)| position)
}
