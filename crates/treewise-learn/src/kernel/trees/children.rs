//! The children of the members of `pt`'s buckets, arranged for the loops over their subsequences.

use treewise_core::numeric::{Groups, Real};

use super::buckets::{Buckets, Edges};
use super::dag::{NONE, SubtreeDag, pair};
use super::sequences::Sequences;
use super::subsequences::{Edge, Step};

/// Eight `f64` fill a cache line.
pub(super) const LANES: usize = 8;

/// Sorts the subtrees into three kinds: those that fill lanes with others of their production, single ones, and those with
/// more children than the `cap`. Only the last need a layer for each length of subsequence.
pub(super) fn kinds(dag: &SubtreeDag, bucket_of: &[u32], cap: Option<usize>) -> [Vec<u32>; 3] {
    let is_narrow = |&subtree: &u32| cap.is_none_or(|cap| dag.children(subtree).len() <= cap);
    let (narrow, wide): (Vec<u32>, _) = (0..dag.labels.len() as u32).partition(is_narrow);
    // Few subtrees are not worth sorting.
    if narrow.len() < 32 * LANES {
        return [Vec::new(), narrow, wide];
    }
    let mut productions = Sequences::with_capacity(narrow.len() / 2);
    let with_production = |subtree: u32| {
        let children = dag.children(subtree).iter().map(|&child| bucket_of[child as usize]);
        (productions.add(dag.labels[subtree as usize], children), subtree)
    };
    let members = Vec::from_iter(narrow.into_iter().map(with_production));
    let (members, mut in_lanes, mut single) =
        (Groups::new(productions.count(), &members), Vec::new(), Vec::new());
    for production in 0..productions.count() as u32 {
        let (full, rest) = members.get(production).as_chunks::<LANES>();
        in_lanes.extend(full.as_flattened());
        single.extend(rest);
    }
    [in_lanes, single, wide]
}

/// Of members that come `N` at a time.
pub(super) struct Children<const N: usize> {
    /// For each bucket; 0 if no such member has a child.
    slot_counts: Vec<u32>,
    /// By the buckets of parent and child.
    edges: Edges<u64, Edge<N>>,
    /// For each list, the length of each run of near edges.
    runs: Groups<u32>,
}

/// A finished child of a query's node.
pub(super) struct Absorbed<'a, T> {
    /// The node's bucket, and the child's two with their Δ.
    pub(super) bucket: u32,
    pub(super) below: [(Option<u32>, &'a [T]); 2],
    pub(super) is_last: bool,
    /// For subsequences of any length.
    pub(super) step: Step<T>,
}

impl<const N: usize> Children<N> {
    pub(super) fn new(dag: &SubtreeDag, buckets: &Buckets, members: &[u32]) -> Self {
        let (mut slot_counts, mut edges) =
            (vec![0; buckets.count()], Vec::with_capacity(2 * members.len() / N));
        for members in members.as_chunks::<N>().0 {
            let (children, (bucket, first)) =
                (members.map(|member| dag.children(member)), buckets.places[members[0] as usize]);
            for (position, later) in (0..children[0].len() as u32).rev().enumerate() {
                let (places, slots) = (
                    children.map(|own| buckets.places[own[position] as usize]),
                    &mut slot_counts[bucket as usize],
                );
                *slots = (*slots).max(1) + u32::from(position > 0);
                let (parent, shape) = (first / N as u32, 2 * later + u32::from(position == 0));
                let edge = Edge { parent, children: places.map(|place| place.1), next_slot: *slots, shape };
                edges.push((pair(bucket, places[0].0), edge));
            }
        }
        edges.sort_by_key(|(_, edge)| edge.rank());
        let ((edges, lists), mut runs) = (Edges::new(edges), Vec::new());
        for list in 0..lists.count() as u32 {
            let own = edges.edges.get(list).chunk_by(|first, second| first.shape == second.shape);
            runs.extend(own.filter(|run| run[0].is_near()).map(|run| (list, run.len() as u32)));
        }
        Self { slot_counts, edges, runs: Groups::new(lists.count(), &runs) }
    }

    /// Adds the subsequences of up to `cap` children that end at the `child` to the members' `values`, and to their `open` slots.
    pub(super) fn absorb<T: Real>(
        &self,
        child: &Absorbed<'_, T>,
        cap: Option<usize>,
        values: &mut [T],
        open: &mut Vec<T>,
        endings: &mut Vec<T>,
    ) {
        let slots @ 1.. = self.slot_counts[child.bucket as usize] as usize else { return };
        let [(list, by_label), (_, by_vector)] = child.below.map(|(bucket, deltas)| {
            let (list, edges) =
                bucket.map_or((NONE, &[][..]), |own| self.edges.get(&pair(child.bucket, own)));
            (list, (edges, deltas))
        });
        if by_label.0.is_empty() && by_vector.0.is_empty() {
            return;
        }
        let (earlier_layers, values) = (open.len() / (N * slots), values.as_chunks_mut().0);
        // From the longest subsequences down, so that each layer reads the last one's old values.
        for length in (1..=cap.map_or(1, |cap| cap.min(earlier_layers + 1))).rev() {
            let (fresh, extended) = match cap {
                None => (child.step.fresh, (earlier_layers > 0).then_some(0)),
                Some(_) if length == 1 => (child.step.fresh, None),
                Some(_) => (T::ZERO, Some((length - 2) * slots)),
            };
            let written = (!child.is_last && Some(length) != cap).then_some((length - 1) * slots);
            open.resize(open.len().max(written.map_or(0, |start| N * (start + slots))), T::ZERO);
            let (step, open) = (Step { fresh, extended, written, ..child.step }, open.as_chunks_mut().0);
            let rest = match by_vector.0 {
                [] => step.end_and_spread(by_label, self.runs.get(list), values, open),
                _ => by_label,
            };
            endings.clear();
            step.end(rest, values, open, endings);
            step.end(by_vector, values, open, endings);
            let (first, second) = endings.as_chunks().0.split_at(rest.0.len());
            step.spread(rest.0, first, open);
            step.spread(by_vector.0, second, open);
        }
    }
}
