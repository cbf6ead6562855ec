//! `pt`, the partial tree kernel of Moschitti (2006), whose fragments take any subsequence of a node's
//! children, and `spt`, its smoothed form with similar words (Croce, Moschitti and Basili, 2011).
//!
//! For a query node's child i and a member's child j, the subsequence pairs that end at (i, j) weigh
//! `Δ(i, j) · (1 + open(i − 1, j − 1))`, where `open(i, j)` sums those that end at or before (i, j),
//! each decayed by λ for every child since. Only children that can match are visited.

use rustc_hash::FxHashMap;
use treewise_core::numeric::{Groups, Real};
use treewise_core::tree::{Label, Node, Tree};
use treewise_core::{Error, Result};

use super::buckets::{BucketSums, Buckets, Edges};
use super::dag::{SubtreeDag, pair};
use super::schedule::{Recurrence, run};
use super::similarity::{Similarities, Smoothing, Vocabulary};
use crate::kernel::arguments::Arguments;
use crate::kernel::tree_kernel::{Indexed, IndexedRows, Kernel};

/// `spt` if it is `smoothed`, and `pt` otherwise.
pub(in crate::kernel) fn kernel(
    arguments: &mut Arguments<'_>,
    smoothed: bool,
) -> Result<impl Kernel + use<>> {
    let (lambda, mu, cap) = (arguments.decay("lambda")?, arguments.decay("mu")?, arguments.count("cap")?);
    Error::check(cap != Some(0), "cap", "at least 1", 0)?;
    let smoothing = smoothed.then(|| Smoothing::new(arguments)).transpose()?;
    let terminal_factor = arguments.optional_number("terminal_factor")?.unwrap_or(1.0);
    Error::check(terminal_factor > 0.0, "terminal_factor", "above 0", terminal_factor)?;
    let weights = Weights { lambda, mu, terminal_factor };
    Ok(Indexed(None, move |trees| PartialIndex::new(weights, cap, smoothing.clone(), trees)))
}

#[derive(Clone, Copy)]
struct Weights {
    lambda: f64,
    mu: f64,
    /// Multiplies Δ where either node is a leaf, as in KeLP.
    terminal_factor: f64,
}

/// The bucket of the words that have vectors. Every other holds the subtrees of one label.
const WORDS: u32 = 0;

/// An edge with no more slots after it is spread on its own. Edges with equally many come together, so
/// that the processor predicts the lengths of those loops.
const NEAR: u32 = 6;

/// Below this, a decay that was put off is applied.
const MIN_SCALE: f64 = 1e-30;

/// A member's child. A bucket has a slot of zeros, and then one for each child but the first of each member.
#[derive(Clone, Copy, Default)]
struct Edge {
    parent: u32,
    /// The child's position in its own bucket.
    child: u32,
    /// Twice the slot after its own, and 1 more if it has one of its own.
    place: u32,
    /// The parent's slots after this one.
    later: u32,
}

impl Edge {
    #[inline(always)]
    fn slot(&self) -> usize {
        (self.next_slot() - 1) * (self.place & 1) as usize
    }

    #[inline(always)]
    fn next_slot(&self) -> usize {
        (self.place >> 1) as usize
    }
}

struct PartialIndex {
    weights: Weights,
    /// The most children in a subsequence.
    cap: Option<usize>,
    labels: FxHashMap<Label, u32>,
    vocabulary: Option<Vocabulary>,
    buckets: Buckets,
    slot_counts: Vec<u32>,
    /// The members of each bucket that are leaves, if those have a factor.
    leaves: Option<Groups<u32>>,
    /// By the buckets of parent and child: first those that are not [`NEAR`], in the order of the slots.
    edges: Edges<u64, Edge>,
}

impl PartialIndex {
    fn new(weights: Weights, cap: Option<usize>, smoothing: Option<Smoothing>, trees: &[&Tree]) -> Self {
        let dag = SubtreeDag::new(trees);
        let mut words = Vec::new();
        let mut labels = FxHashMap::with_capacity_and_hasher(dag.subtrees.len() / 2, Default::default());
        let mut bucket_of = Vec::with_capacity(dag.subtrees.len());
        for subtree in &dag.subtrees {
            let is_leaf = dag.children(subtree).is_empty();
            let is_word = smoothing
                .as_ref()
                .is_some_and(|smoothing| smoothing.vector_of(subtree.label, is_leaf).is_some());
            words.extend(is_word.then_some(subtree.label));
            let next = labels.len() as u32 + 1;
            bucket_of.push(if is_word { WORDS } else { *labels.entry(subtree.label).or_insert(next) });
        }
        let buckets = Buckets::new(&dag, &bucket_of, labels.len() + 1);
        let (mut slot_counts, mut edges) =
            (vec![1; labels.len() + 1], Vec::with_capacity(2 * bucket_of.len()));
        for (subtree, &(bucket, parent)) in dag.subtrees.iter().zip(&buckets.places) {
            let children = dag.children(subtree);
            for ((&child, later), earlier) in children.iter().zip((0..children.len() as u32).rev()).zip(0..) {
                let ((child_bucket, child), has_slot) =
                    (buckets.places[child as usize], u32::from(earlier > 0));
                slot_counts[bucket as usize] += has_slot;
                let place = 2 * slot_counts[bucket as usize] + has_slot;
                edges.push((pair(bucket, child_bucket), Edge { parent, child, place, later }));
            }
        }
        // The complement sorts from the most later slots to the fewest; the sort is stable.
        edges.sort_by_key(|(_, edge)| !edge.later.min(NEAR + 1));
        let vocabulary = smoothing.map(|smoothing| Vocabulary::new(smoothing, &words));
        let leaves = (weights.terminal_factor != 1.0).then(|| {
            let places = dag.subtrees.iter().zip(&buckets.places);
            let leaves =
                places.filter(|(subtree, _)| dag.children(subtree).is_empty()).map(|(_, &place)| place);
            Groups::new(slot_counts.len(), &leaves.collect::<Vec<_>>())
        });
        Self { weights, cap, labels, vocabulary, buckets, slot_counts, leaves, edges: Edges::new(edges) }
    }
}

impl<T: Real> IndexedRows<T> for PartialIndex {
    fn add_row(&self, query: &Tree, row: &mut [T]) -> Result<()> {
        let similarities = self.vocabulary.as_ref().map(|words| Similarities::new(words, query));
        let sums = BucketSums::new(query.node_count(), self.buckets.places.len());
        let mut deltas = Deltas { index: self, query, similarities, sums, ending: Vec::new() };
        run(query, &mut deltas);
        deltas.sums.add_to_row(&self.buckets, row);
        Ok(())
    }
}

struct Deltas<'a, T> {
    index: &'a PartialIndex,
    query: &'a Tree,
    similarities: Option<Similarities<'a>>,
    sums: BucketSums<T>,
    /// For each edge, the subsequence pairs that end at it.
    ending: Vec<T>,
}

/// A query node against one bucket.
#[derive(Default)]
struct BucketMatch<T> {
    bucket: Option<u32>,
    /// For each member, μ times λ² and the sum over subsequence pairs so far; once the node is finished, Δ.
    values: Vec<T>,
    /// μ times `open` for the slot before each slot; under a cap, one such layer for each length from 1.
    open: Vec<T>,
    /// What those are still to be multiplied by, which spares a pass over them for each child.
    scale: f64,
}

#[derive(Default)]
struct State<T> {
    node: usize,
    arity: usize,
    /// Its label's bucket, and `WORDS`.
    bucket_matches: [BucketMatch<T>; 2],
}

impl<T: Real> Recurrence for Deltas<'_, T> {
    type State = State<T>;

    fn begin(&mut self, node: Node<'_>, state: &mut State<T>) {
        (state.node, state.arity) = (node.index(), node.children().count());
        let (as_label, as_word) =
            self.similarities.as_ref().map_or((true, false), |words| words.may_match(node));
        let buckets =
            [self.index.labels.get(&node.label()).copied().filter(|_| as_label), as_word.then_some(WORDS)];
        let alone = T::from(self.index.weights.mu) * self.index.weights.lambda.powi(2).into();
        for (matched, bucket) in state.bucket_matches.iter_mut().zip(buckets) {
            (matched.bucket, matched.scale) = (bucket, 1.0);
            matched.open.clear();
            matched.values.clear();
            matched.values.resize(bucket.map_or(0, |bucket| self.index.buckets.size(bucket)), alone);
        }
    }

    fn absorb(&mut self, state: &mut State<T>, position: usize, child: &State<T>) {
        let index = self.index;
        let (cap, is_last) = (index.cap.filter(|&cap| cap < state.arity), position + 1 == state.arity);
        for BucketMatch { bucket, values, open, scale } in &mut state.bucket_matches {
            let Some(bucket) = *bucket else { continue };
            let slots = index.slot_counts[bucket as usize] as usize;
            let matches = child.bucket_matches.each_ref().map(|below| {
                let edges = below.bucket.map(|child_bucket| index.edges.get(&pair(bucket, child_bucket)));
                (edges.unwrap_or_default(), &below.values[..])
            });
            // The scale depends on the query alone, so that no bit depends on the other trees.
            let (Weights { lambda, mu, .. }, earlier_layers) = (index.weights, open.len() / slots);
            let decayed = *scale * lambda;
            let next_scale = if decayed < MIN_SCALE { 1.0 } else { decayed };
            let scale = std::mem::replace(scale, next_scale);
            if open.is_empty() && matches.iter().all(|(edges, _)| edges.is_empty()) {
                continue;
            }
            // From the longest subsequences down, so that each layer reads the last one's old values.
            for length in (1..=cap.map_or(1, |cap| cap.min(earlier_layers + 1))).rev() {
                let (fresh, extended) = match cap {
                    None => (mu, (earlier_layers > 0).then_some(0)),
                    Some(_) if length == 1 => (mu, None),
                    Some(_) => (0.0, Some((length - 2) * slots)),
                };
                let layer = (!is_last && Some(length) != cap).then_some((length - 1) * slots);
                open.resize(open.len().max(layer.map_or(0, |start| start + slots)), T::ZERO);
                let step = Step {
                    fresh: fresh.into(),
                    extended,
                    scale: scale.into(),
                    lambda: lambda.into(),
                    gain: next_scale.recip().into(),
                };
                let mut rest = matches;
                if let Some(start) = layer.filter(|_| matches[1].0.is_empty() && decayed == next_scale) {
                    let near;
                    (rest[0].0, near) =
                        matches[0].0.split_at(matches[0].0.partition_point(|edge| edge.later > NEAR));
                    step.end_and_spread((near, matches[0].1), values, open, start);
                }
                self.ending.clear();
                rest.iter()
                    .for_each(|&matched| step.end(matched, values, open, layer.and(Some(&mut self.ending))));
                if let Some(layer) = layer.map(|start| &mut open[start..][..slots]) {
                    if decayed != next_scale {
                        layer.iter_mut().for_each(|value| *value *= decayed.into());
                    }
                    let (first, second) = self.ending.split_at(rest[0].0.len());
                    spread(rest[0].0, first, step.lambda, layer);
                    spread(rest[1].0, second, step.lambda, layer);
                }
            }
        }
    }

    fn finish(&mut self, state: &mut State<T>) {
        let terminal_factor = T::from(self.index.weights.terminal_factor);
        for BucketMatch { bucket, values, .. } in &mut state.bucket_matches {
            let Some(bucket) = *bucket else { continue };
            match &self.index.leaves {
                None => {}
                Some(_) if state.arity == 0 => values.iter_mut().for_each(|value| *value *= terminal_factor),
                Some(leaves) => {
                    leaves.get(bucket).iter().for_each(|&leaf| values[leaf as usize] *= terminal_factor)
                }
            }
            if let Some(similarities) = self.similarities.as_mut().filter(|_| bucket == WORDS) {
                let similarities = similarities.of(state.node, self.query.node(state.node).label());
                values
                    .iter_mut()
                    .zip(similarities)
                    .for_each(|(value, similarity)| *value *= similarity.into());
            }
            self.sums.add(bucket, values);
        }
    }
}

/// One child of a query's node, for subsequences of one length.
struct Step<T> {
    /// The weight of a subsequence that starts here, and where the layer of those that go on starts, with its scale.
    fresh: T,
    extended: Option<usize>,
    scale: T,
    lambda: T,
    /// The inverse of the scale of the layer that is written.
    gain: T,
}

impl<T: Real> Step<T> {
    /// Adds `Δ · (fresh + extended)` to the sum of each edge's parent, and lists it in `endings`.
    #[inline(never)]
    fn end(&self, (edges, below): (&[Edge], &[T]), sums: &mut [T], open: &[T], endings: Option<&mut Vec<T>>) {
        let &Self { fresh, scale, gain, .. } = self;
        let mut end = |edge: &Edge, before: T| {
            let ending = below[edge.child as usize] * before;
            sums[edge.parent as usize] += ending;
            ending * gain
        };
        match (self.extended.map(|start| &open[start..]), endings) {
            (None, None) => edges.iter().for_each(|edge| _ = end(edge, fresh)),
            (Some(open), None) => {
                edges.iter().for_each(|edge| _ = end(edge, fresh + scale * open[edge.slot()]))
            }
            (open, Some(endings)) => endings.extend(
                edges
                    .iter()
                    .map(|edge| end(edge, open.map_or(fresh, |open| fresh + scale * open[edge.slot()]))),
            ),
        }
    }

    /// The same and [`spread`] in one pass, into the layer at `start`. It goes from the last children, which have then read their slots.
    #[inline(never)]
    fn end_and_spread(&self, (edges, below): (&[Edge], &[T]), sums: &mut [T], open: &mut [T], start: usize) {
        let &Self { fresh, extended, scale, lambda, gain } = self;
        for edge in edges.iter().rev() {
            let before = extended.map_or(fresh, |earlier| fresh + scale * open[earlier + edge.slot()]);
            let ending = below[edge.child as usize] * before;
            sums[edge.parent as usize] += ending;
            let (mut carried, first) = (ending * gain, start + edge.next_slot());
            for value in &mut open[first..first + edge.later as usize] {
                *value += carried;
                carried *= lambda;
            }
        }
    }
}

/// Adds what ends at each edge to its parent's later slots, decayed for each child between.
fn spread<T: Real>(edges: &[Edge], ending: &[T], lambda: T, open: &mut [T]) {
    let (far, near) = edges.split_at(edges.partition_point(|edge| edge.later > NEAR));
    spread_together(far, ending, lambda, open);
    for (edge, &ending) in near.iter().zip(&ending[far.len()..]).take_while(|(edge, _)| edge.later > 0) {
        let mut carried = ending;
        for value in &mut open[edge.next_slot()..][..edge.later as usize] {
            *value += carried;
            carried *= lambda;
        }
    }
}

/// The same in one pass over each parent's slots.
fn spread_together<T: Real>(edges: &[Edge], ending: &[T], lambda: T, open: &mut [T]) {
    let mut carried = T::ZERO;
    for (number, (edge, &ending)) in edges.iter().zip(ending).enumerate() {
        let next = edges.get(number + 1).filter(|next| next.parent == edge.parent);
        let until = next.map_or(edge.next_slot() + edge.later as usize, Edge::next_slot);
        carried += ending;
        for value in &mut open[edge.next_slot()..until] {
            *value += carried;
            carried *= lambda;
        }
        if next.is_none() {
            carried = T::ZERO;
        }
    }
}
