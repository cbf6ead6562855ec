//! All the proofs of a sentence as a hypergraph, and their weights in any semiring.

use std::ops::Range;

use treewise_core::numeric::{Groups, Wide};

use super::NONE;
use crate::chart::{Halt, Semiring, Viterbi};
use crate::derivations::{Choices, loss};
use crate::{Grammar, RuleScores};

/// Sums over cycles are found by iteration, which may visit so many edges.
const MAX_VISITS: usize = 200_000_000;
const MIN_PASSES: usize = 200;
const MAX_PASSES: usize = 1_000_000;
/// A sum whose log passes this diverges.
const MAX_LOG: f64 = 1e5;

/// One way to reach a node: from an item and an answer, either of which may be missing. It may complete a rule.
#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    pub(super) parts: [u32; 2],
    pub(super) rule: u32,
}

pub(crate) struct Proofs {
    /// The words that each node covers, if it is an answer. Node 0 is the whole sentence.
    spans: Vec<Range<u32>>,
    edges: Groups<Edge>,
    /// The nodes that are part of a proof, each after its parts as far as cycles allow.
    order: Vec<u32>,
    /// How often they may be gone through.
    passes: Option<usize>,
}

/// The inside value of each node.
pub(crate) struct Weighed<'a, S> {
    proofs: &'a Proofs,
    rules: Vec<S>,
    scores: &'a RuleScores,
    inside: Vec<S>,
}

impl Proofs {
    pub(super) fn new(spans: Vec<Range<u32>>, edges: &[(u32, Edge)]) -> Self {
        let (passes, edges) =
            ((MAX_VISITS / (edges.len() + 1)).clamp(MIN_PASSES, MAX_PASSES), Groups::new(spans.len(), edges));
        let parts =
            |node: u32| edges.get(node).iter().flat_map(|edge| edge.parts).filter(|&part| part != NONE);
        // A depth-first search. A node is unseen, open or finished, and an edge to an open one closes a cycle.
        let (mut is_open, mut open, mut order, mut is_cyclic) =
            (vec![None; spans.len()], vec![(0, parts(0))], Vec::new(), false);
        while let Some((node, rest)) = open.last_mut() {
            match rest.next().map(|part| (part, is_open[part as usize].replace(true))) {
                Some((part, None)) => open.push((part, parts(part))),
                Some((part, Some(was_open))) => {
                    (is_open[part as usize], is_cyclic) = (Some(was_open), is_cyclic || was_open)
                }
                None => {
                    is_open[*node as usize] = Some(false);
                    order.push(*node);
                    open.pop();
                }
            }
        }
        drop(open);
        Self { spans, edges, order, passes: is_cyclic.then_some(passes) }
    }

    pub(crate) fn weigh<'a, S: Semiring>(
        &'a self,
        grammar: &Grammar,
        scores: &'a RuleScores,
    ) -> Result<Weighed<'a, S>, Halt> {
        let mut weighed = Weighed {
            proofs: self,
            rules: scores.weights.of_rules(grammar).collect(),
            scores,
            inside: vec![S::ZERO; self.spans.len()],
        };
        self.settle(|| {
            let mut has_changed = false;
            for &node in &self.order {
                let sum = self
                    .edges
                    .get(node)
                    .iter()
                    .fold(S::ZERO, |sum, edge| sum.plus(weighed.through(node, edge)));
                has_changed |= std::mem::replace(&mut weighed.inside[node as usize], sum) != sum;
                if self.passes.is_some() && sum.log() > MAX_LOG {
                    return Err(Halt::Cycle);
                }
            }
            Ok(has_changed)
        })?;
        Ok(weighed)
    }

    /// Runs `pass` once or, if there are cycles, until it changes nothing.
    fn settle(&self, mut pass: impl FnMut() -> Result<bool, Halt>) -> Result<(), Halt> {
        for _ in 0..self.passes.unwrap_or(1) {
            if !pass()? || self.passes.is_none() {
                return Ok(());
            }
        }
        Err(Halt::Cycle)
    }
}

impl<S: Semiring> Weighed<'_, S> {
    pub(crate) fn total(&self) -> S {
        self.inside[0]
    }

    fn weight(&self, node: u32, edge: &Edge) -> S {
        let (Some(&weight), span) = (self.rules.get(edge.rule as usize), &self.proofs.spans[node as usize])
        else {
            return S::ONE;
        };
        let factor = self
            .scores
            .spans
            .as_ref()
            .and_then(|spans| spans.log_of(edge.rule, span.start as usize, span.end as usize));
        factor.map_or(weight, |log| weight.times(S::from_log(log)))
    }

    fn value(&self, part: u32) -> S {
        self.inside.get(part as usize).copied().unwrap_or(S::ONE)
    }

    fn through(&self, node: u32, edge: &Edge) -> S {
        self.weight(node, edge).times(self.value(edge.parts[0])).times(self.value(edge.parts[1]))
    }
}

impl Weighed<'_, Wide> {
    /// The outside pass. It gives `count` each rule with its span and its expected uses there. There must be a proof.
    pub(crate) fn expect(&self, mut count: impl FnMut(usize, Range<usize>, f64)) -> Result<(), Halt> {
        let Proofs { spans, edges, order, .. } = self.proofs;
        let (mut outside, mut gains) = (vec![Wide::ZERO; spans.len()], vec![Wide::ZERO; spans.len()]);
        gains[0] = self.total().recip();
        self.proofs.settle(|| {
            let mut has_changed = false;
            for &node in order.iter().rev() {
                let gain = std::mem::replace(&mut gains[node as usize], Wide::ZERO);
                if !outside[node as usize].accumulate(gain) {
                    continue;
                }
                has_changed = true;
                for edge in edges.get(node) {
                    let ([first, second], above) = (edge.parts, gain * self.weight(node, edge));
                    for (part, sibling) in
                        [(first, second), (second, first)].into_iter().filter(|(part, _)| *part != NONE)
                    {
                        gains[part as usize] += above * self.value(sibling);
                    }
                }
            }
            Ok(has_changed)
        })?;
        for &node in order {
            for edge in edges.get(node).iter().filter(|edge| edge.rule != NONE) {
                let span = spans[node as usize].start as usize..spans[node as usize].end as usize;
                count(edge.rule as usize, span, (outside[node as usize] * self.through(node, edge)).narrow());
            }
        }
        Ok(())
    }
}

impl Choices for Weighed<'_, Viterbi> {
    type Goal = u32;
    type Way = (u32, [u32; 2]);

    fn ways(&self, node: u32, _: bool) -> Vec<(u64, Self::Way)> {
        let scored = self.proofs.edges.get(node).iter().map(|edge| (self.through(node, edge), edge));
        let possible = scored.filter(|(score, _)| *score != Viterbi::ZERO);
        let mut ways = Vec::from_iter(
            possible
                .map(|(score, edge)| (loss(self.value(node).log(), score.log()), (edge.rule, edge.parts))),
        );
        // A tie goes to the earlier rule, and then to the longer last part.
        ways.sort_by_key(|&(loss, (rule, [_, last]))| {
            (loss, rule, self.proofs.spans.get(last as usize).map(|span| span.start))
        });
        ways
    }

    fn follow(
        &self,
        node: u32,
        (rule, parts): Self::Way,
        goals: &mut Vec<u32>,
        rules: &mut Vec<usize>,
    ) -> f64 {
        rules.extend((rule != NONE).then_some(rule as usize));
        goals.extend(parts.into_iter().rev().filter(|&part| part != NONE));
        self.weight(node, &Edge { parts, rule }).log()
    }
}
