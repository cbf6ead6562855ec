//! How well the candidates of queries are ranked.

use serde::Serialize;

use super::{mean, share, tie_margin};
use crate::choices;

choices! {
    /// How a query without a right answer counts in P@1, MRR and MAP.
    #[derive(Default)]
    pub enum Unanswered {
        /// It is left out.
        Skip = "skip" default,
        /// It scores zero.
        Zero = "zero",
    }
}

/// Rates are percentages. Of candidates with equal scores, the worse counts as ahead.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ranking {
    pub queries: usize,
    /// Those without a right answer.
    pub unanswered: usize,
    /// How often a right answer comes first.
    pub p_at_1: f64,
    /// The mean reciprocal rank of the first right answer.
    pub mrr: f64,
    pub map: f64,
    /// Of the pairs of candidates with different labels, the share in the wrong order.
    pub misranked_pairs: f64,
    /// P@1, reciprocal rank and average precision, for each query that counts.
    #[serde(skip)]
    pub by_query: [Vec<f64>; 3],
}

impl Ranking {
    /// From the label and the score of each candidate of each query. A higher label is better.
    pub fn new(queries: impl IntoIterator<Item = Vec<(f64, f64)>>, rule: Unanswered) -> Self {
        let mut by_query: [Vec<f64>; 3] = Default::default();
        let (mut count, mut unanswered, mut pairs, mut misranked) = (0, 0, 0, 0);
        for candidates in queries {
            let labels = ranked_labels(candidates);
            // Sorted, to count the earlier labels that are lower or higher.
            let mut earlier: Vec<f64> = Vec::new();
            for &label in &labels {
                let lower = earlier.partition_point(|&seen| seen < label);
                let not_higher = earlier.partition_point(|&seen| seen <= label);
                (misranked, pairs) = (misranked + lower, pairs + lower + earlier.len() - not_higher);
                earlier.insert(not_higher, label);
            }
            // The right answers have the highest label, unless all labels are equal and not above 0.
            let right = earlier.last().copied().filter(|&highest| highest > 0.0 || earlier[0] < highest);
            let ranks = labels.iter().zip(1..).filter(|(label, _)| Some(**label) == right);
            let ranks: Vec<f64> = ranks.map(|(_, rank)| f64::from(rank)).collect();
            let precision = mean(ranks.iter().zip(1..).map(|(rank, found)| f64::from(found) / rank));
            let measures =
                ranks.first().map_or([0.0; 3], |&first| [f64::from(first == 1.0), first.recip(), precision]);
            if right.is_some() || rule == Unanswered::Zero {
                by_query.iter_mut().zip(measures).for_each(|(all, value)| all.push(100.0 * value));
            }
            (count, unanswered) = (count + 1, unanswered + usize::from(right.is_none()));
        }
        let [p_at_1, mrr, map] = by_query.each_ref().map(|values| mean(values.iter().copied()));
        let misranked_pairs = share(misranked, pairs);
        Self { queries: count, unanswered, p_at_1, mrr, map, misranked_pairs, by_query }
    }
}

fn ranked_labels(mut candidates: Vec<(f64, f64)>) -> Vec<f64> {
    let margin = tie_margin(&candidates.iter().map(|(_, score)| *score).collect::<Vec<_>>());
    candidates.sort_by(|first, second| second.1.total_cmp(&first.1));
    for tied in candidates.chunk_by_mut(|first, second| first.1 - second.1 <= margin) {
        tied.sort_by(|first, second| first.0.total_cmp(&second.0));
    }
    candidates.into_iter().map(|(label, _)| label).collect()
}
