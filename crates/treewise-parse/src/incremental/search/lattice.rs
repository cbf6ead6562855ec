//! The lattice of the derivations that the beam has kept, and its k best paths.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::incremental::allowance::Need;
use crate::incremental::moves::Move;

/// A shorter queue of sidetracks is not worth pruning.
const MIN_PRUNED_QUEUE: usize = 1 << 16;

/// A move into a node, which is a state of the beam after some word.
struct Edge {
    from: u32,
    step: Move,
    log_probability: f64,
    /// The next edge into the same node.
    next: Option<u32>,
}

struct Node {
    /// The log probability of its best derivation, whose last edge is its first.
    best: f64,
    edge: Option<u32>,
}

pub(in crate::incremental) struct Lattice {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl Lattice {
    pub(super) const START: u32 = 0;

    pub(super) fn new() -> Self {
        Self { nodes: vec![Node { best: 0.0, edge: None }], edges: Vec::new() }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.edges[..])
    }

    pub(super) fn add_node(&mut self) -> u32 {
        self.nodes.push(Node { best: f64::NEG_INFINITY, edge: None });
        self.nodes.len() as u32 - 1
    }

    pub(super) fn add_edge(&mut self, from: u32, to: u32, step: Move, log_probability: f64) {
        let (score, added) = (self.best(from) + log_probability, Some(self.edges.len() as u32));
        let node = &mut self.nodes[to as usize];
        let next = match node.edge {
            Some(first) if score <= node.best => {
                std::mem::replace(&mut self.edges[first as usize].next, added)
            }
            _ => std::mem::replace(node, Node { best: score, edge: added }).edge,
        };
        self.edges.push(Edge { from, step, log_probability, next });
    }

    pub(super) fn best(&self, node: u32) -> f64 {
        self.nodes[node as usize].best
    }

    fn best_edge(&self, node: u32) -> Option<&Edge> {
        self.nodes[node as usize].edge.map(|edge| &self.edges[edge as usize])
    }

    /// The node before this one in its best derivation.
    pub(super) fn before(&self, node: u32) -> Option<u32> {
        self.best_edge(node).map(|edge| edge.from)
    }

    /// The best derivation of a node.
    pub(in crate::incremental) fn moves_to(&self, node: u32) -> Vec<Move> {
        let edges = std::iter::successors(self.best_edge(node), |edge| self.best_edge(edge.from));
        let mut moves: Vec<Move> = edges.map(|edge| edge.step).collect();
        moves.reverse();
        moves
    }

    /// Up to `limit` derivations of a node with their log probabilities, from the best down.
    pub(in crate::incremental) fn derivations(&self, node: u32, limit: usize) -> Derivations<'_> {
        let best = Sidetrack { score: self.best(node), node, step: None, base: 0, kept: 0 };
        Derivations { lattice: self, found: Vec::new(), queue: BinaryHeap::from([best]), limit }
    }
}

/// As in Eppstein's k shortest paths, each derivation is an earlier one with one more sidetrack: an edge that is
/// not the best into its node, left of the earlier sidetracks. From there it follows the best edges to the start.
pub(in crate::incremental) struct Derivations<'a> {
    lattice: &'a Lattice,
    found: Vec<Vec<Move>>,
    queue: BinaryHeap<Sidetrack>,
    limit: usize,
}

impl Derivations<'_> {
    /// The memory of the sidetracks, with room for those of one more derivation.
    pub(in crate::incremental) fn need(&self) -> Need {
        Need::of_list(self.queue.len() * size_of::<Sidetrack>())
    }
}

impl Iterator for Derivations<'_> {
    type Item = (Vec<Move>, f64);

    fn next(&mut self) -> Option<Self::Item> {
        let Self { lattice, found, queue, limit } = self;
        let wanted = limit.checked_sub(found.len() + 1)?;
        let Sidetrack { score, mut node, step, base, kept } = queue.pop()?;
        // The moves are collected from the last word back.
        let mut moves: Vec<Move> = found.get(base).map_or(Vec::new(), |moves| moves[..kept].to_vec());
        moves.extend(step);
        while let Some(best) = lattice.best_edge(node) {
            let next = |edge: &Edge| edge.next.map(|index| &lattice.edges[index as usize]);
            queue.extend(std::iter::successors(next(best), |edge| next(edge)).map(|edge| Sidetrack {
                score: score + (lattice.best(edge.from) + edge.log_probability - lattice.best(node)),
                node: edge.from,
                step: Some(edge.step),
                base: found.len(),
                kept: moves.len(),
            }));
            moves.push(best.step);
            node = best.from;
        }
        // Only so many more can ever be taken.
        if queue.len() / 2 > wanted.max(MIN_PRUNED_QUEUE) {
            let mut sidetracks = std::mem::take(queue).into_vec();
            sidetracks.select_nth_unstable_by(wanted, |first, second| second.cmp(first));
            sidetracks.truncate(wanted);
            *queue = sidetracks.into();
        }
        found.push(moves.clone());
        moves.reverse();
        Some((moves, score))
    }
}

/// The last `kept` moves of the derivation `base`, then `step`, which leads back to `node`.
struct Sidetrack {
    score: f64,
    node: u32,
    step: Option<Move>,
    base: usize,
    kept: usize,
}

impl Ord for Sidetrack {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score)
    }
}

impl PartialOrd for Sidetrack {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Sidetrack {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Sidetrack {}
