//! How well the candidates of queries are ranked, by the definitions of `trec_eval`.

use std::cmp::Ordering;

use serde::Serialize;

use super::{mean, share, tie_margin};
use crate::choices;

choices! {
    /// How a query without a right answer counts in P@1, MRR, MAP and nDCG.
    #[derive(Default)]
    pub enum Unanswered {
        /// It scores zero, as in trec_eval.
        Zero = "zero" default,
        /// It is left out.
        Skip = "skip",
    }
}

/// Which candidates are right answers, and what becomes of a query that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Relevance {
    /// The least label of a right answer. Without it, 1; but if any label has a fraction, which
    /// `trec_eval` does not take, the highest of each query.
    pub level: Option<f64>,
    pub unanswered: Unanswered,
}

impl From<Unanswered> for Relevance {
    fn from(unanswered: Unanswered) -> Self {
        Self { level: None, unanswered }
    }
}

/// A candidate of a query.
#[derive(Clone, Debug)]
pub struct Judged {
    pub id: String,
    /// Higher is better.
    pub label: f64,
    pub score: f64,
}

/// Rates are percentages.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ranking {
    pub queries: usize,
    /// Those without a right answer.
    pub unanswered: usize,
    /// How often a right answer comes first: `trec_eval`'s `P_1`.
    pub p_at_1: f64,
    /// The mean reciprocal rank of the first right answer: its `recip_rank`.
    pub mrr: f64,
    pub map: f64,
    /// Normalised discounted cumulative gain, with each positive label as its gain.
    pub ndcg: f64,
    /// Of the pairs of candidates with different labels, the share that is tied or in the wrong order.
    pub misranked_pairs: f64,
    /// P@1, reciprocal rank, average precision and nDCG, for each query that counts.
    #[serde(skip)]
    pub by_query: [Vec<f64>; 4],
    /// Whether the labels of some query tell apart two right answers, or two wrong ones. MAP is blind
    /// to their order.
    #[serde(skip)]
    pub is_graded: bool,
    /// Whether no query has both right and wrong answers.
    #[serde(skip)]
    is_one_sided: bool,
}

impl Ranking {
    /// From the candidates of each query.
    pub fn new(queries: Vec<Vec<Judged>>, relevance: Relevance) -> Self {
        let are_whole = queries.iter().flatten().all(|candidate| candidate.label.fract() == 0.0);
        let level = relevance.level.or(are_whole.then_some(1.0));
        let mut by_query: [Vec<f64>; 4] = Default::default();
        let (count, mut unanswered, mut pairs, mut misranked) = (queries.len(), 0, 0, 0);
        let (mut is_graded, mut is_one_sided) = (false, true);
        for mut candidates in queries {
            let counts = count_pairs(&candidates);
            (misranked, pairs) = (misranked + counts.0, pairs + counts.1);
            candidates.sort_by(trec_order);
            let labels: Vec<f64> = candidates.iter().map(|candidate| candidate.label).collect();
            let least = level.unwrap_or_else(|| highest_answer(&labels));
            let ranks = labels.iter().zip(1..).filter(|(label, _)| **label >= least);
            let ranks: Vec<f64> = ranks.map(|(_, rank)| f64::from(rank)).collect();
            let precision = mean(ranks.iter().zip(1..).map(|(rank, found)| f64::from(found) / rank));
            let reciprocal = ranks.first().map_or(0.0, |first| first.recip());
            if !ranks.is_empty() || relevance.unanswered == Unanswered::Zero {
                let measures = [f64::from(reciprocal == 1.0), reciprocal, precision, ndcg(&labels)];
                by_query.iter_mut().zip(measures).for_each(|(all, value)| all.push(100.0 * value));
            }
            let mixed_pairs = ranks.len() * (labels.len() - ranks.len());
            unanswered += usize::from(ranks.is_empty());
            is_graded |= counts.1 > mixed_pairs;
            is_one_sided &= mixed_pairs == 0;
        }
        let [p_at_1, mrr, map, ndcg] = by_query.each_ref().map(|values| mean(values.iter().copied()));
        let misranked_pairs = share(misranked, pairs);
        Self {
            queries: count,
            unanswered,
            p_at_1,
            mrr,
            map,
            ndcg,
            misranked_pairs,
            by_query,
            is_graded,
            is_one_sided,
        }
    }

    /// Says so if the labels differ, but no order could change P@1, MRR and MAP.
    pub fn warning(&self) -> Option<&'static str> {
        (self.is_graded && self.is_one_sided).then_some(
            "no query has both right and wrong answers, so every order has the same P@1, MRR and MAP; \
             --relevance-level (in Python, relevance_level) sets the least label of a right answer",
        )
    }
}

/// By falling score in single precision, and then by falling id, byte for byte.
fn trec_order(first: &Judged, second: &Judged) -> Ordering {
    // Adding zero makes −0 equal to 0.
    let score = |candidate: &Judged| candidate.score as f32 + 0.0;
    score(second).total_cmp(&score(first)).then_with(|| second.id.cmp(&first.id))
}

/// The highest label, or infinity if all are equal and not above 0.
fn highest_answer(labels: &[f64]) -> f64 {
    let highest = labels.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if highest > 0.0 || labels.iter().any(|&label| label < highest) { highest } else { f64::INFINITY }
}

fn ndcg(labels: &[f64]) -> f64 {
    let gain = |labels: &[f64]| {
        labels.iter().zip(2..).map(|(label, place)| label.max(0.0) / f64::from(place).log2()).sum::<f64>()
    };
    let mut ideal = labels.to_vec();
    ideal.sort_by(|first, second| second.total_cmp(first));
    Some(gain(&ideal)).filter(|&most| most > 0.0).map_or(0.0, |most| gain(labels) / most)
}

/// The pairs with different labels that are misranked, and all of them.
fn count_pairs(candidates: &[Judged]) -> (usize, usize) {
    let margin = tie_margin(&Vec::from_iter(candidates.iter().map(|candidate| candidate.score)));
    let mut ranked = Vec::from_iter(candidates);
    ranked.sort_by(|first, second| second.score.total_cmp(&first.score));
    for tied in ranked.chunk_by_mut(|first, second| first.score - second.score <= margin) {
        tied.sort_by(|first, second| first.label.total_cmp(&second.label));
    }
    // Sorted, to count the earlier labels that are lower or higher.
    let mut earlier: Vec<f64> = Vec::new();
    let (mut misranked, mut pairs) = (0, 0);
    for &Judged { label, .. } in ranked {
        let lower = earlier.partition_point(|&seen| seen < label);
        let not_higher = earlier.partition_point(|&seen| seen <= label);
        (misranked, pairs) = (misranked + lower, pairs + lower + earlier.len() - not_higher);
        earlier.insert(not_higher, label);
    }
    (misranked, pairs)
}
