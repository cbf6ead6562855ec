//! `pt`, the partial tree kernel of Moschitti (2006), whose fragments take any subsequence of a node's
//! children, and `spt`, its smoothed form with similar words (Croce, Moschitti and Basili, 2011).

use rustc_hash::FxHashMap;
use treewise_core::numeric::{Groups, Real};
use treewise_core::tree::{Label, Node, Tree};
use treewise_core::{Error, Result};

use super::buckets::Buckets;
use super::children::{Absorbed, Children, LANES, kinds};
use super::dag::SubtreeDag;
use super::postings::{BucketSums, Postings, refill};
use super::schedule::{Recurrence, run};
use super::similarity::{Similarities, Smoothing, Vocabulary};
use super::subsequences::Step;
use super::tags::Tags;
use crate::kernel::arguments::Arguments;
use crate::kernel::tree_kernel::{Indexed, IndexedRows, Kernel};
use crate::kernel::widest;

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

impl Weights {
    /// The Δ of two nodes that share only their label.
    fn alone<T: Real>(self) -> T {
        T::from(self.mu) * self.lambda.powi(2).into()
    }
}

/// The bucket of the words that have vectors. Every other holds the subtrees of one label.
const WORDS: u32 = 0;

/// Below this, a decay that was put off is applied.
const MIN_SCALE: f64 = 1e-30;

struct PartialIndex {
    weights: Weights,
    /// The most children in a subsequence.
    cap: Option<usize>,
    labels: FxHashMap<Label, u32>,
    vocabulary: Option<Vocabulary>,
    buckets: Buckets,
    postings: Postings,
    /// Unless words are smoothed or leaves have a factor.
    tags: Option<Tags>,
    /// The members of each bucket that are leaves, if those have a factor.
    leaves: Option<Groups<u32>>,
    /// Of each of the three [`kinds`] of members.
    children: (Children<LANES>, Children<1>, Children<1>),
}

impl PartialIndex {
    fn new(weights: Weights, cap: Option<usize>, smoothing: Option<Smoothing>, trees: &[&Tree]) -> Self {
        let dag = SubtreeDag::new(trees);
        let mut labels = FxHashMap::with_capacity_and_hasher(dag.labels.len(), Default::default());
        let bucket = |(label, children): (Label, &[u32])| {
            let next = labels.len() as u32 + 1;
            match smoothing.as_ref().and_then(|smoothing| smoothing.vector_of(label, children.is_empty())) {
                Some(_) => WORDS,
                None => *labels.entry(label).or_insert(next),
            }
        };
        let bucket_of = Vec::from_iter(dag.subtrees().map(bucket));
        let kinds @ [in_lanes, single, wide] = &kinds(&dag, &bucket_of, cap);
        let order = kinds.concat();
        let buckets = Buckets::in_order(&bucket_of, labels.len() + 1, &order);
        let children = (
            Children::new(&dag, &buckets, in_lanes),
            Children::new(&dag, &buckets, single),
            Children::new(&dag, &buckets, wide),
        );
        let words = order.iter().filter(|&&subtree| bucket_of[subtree as usize] == WORDS);
        let words = Vec::from_iter(words.map(|&subtree| dag.labels[subtree as usize]));
        let vocabulary = smoothing.map(|smoothing| Vocabulary::new(smoothing, &words));
        let leaves = (weights.terminal_factor != 1.0).then(|| {
            let leaves = dag.subtrees().zip(&buckets.places).filter(|((_, children), _)| children.is_empty());
            Groups::new(buckets.count(), &Vec::from_iter(leaves.map(|(_, &place)| place)))
        });
        let postings = Postings::new(&buckets, dag.postings.iter().copied());
        let tags = (vocabulary.is_none() && leaves.is_none()).then(|| Tags::new(&dag, &buckets, trees.len()));
        Self { weights, cap, labels, vocabulary, buckets, postings, tags, leaves, children }
    }
}

impl<T: Real> IndexedRows<T> for PartialIndex {
    fn add_row(&self, query: &Tree, row: &mut [T]) -> Result<()> {
        let similarities = self.vocabulary.as_ref().map(|words| Similarities::new(words, query));
        let sums = BucketSums::with_capacity(query.node_count(), self.buckets.places.len());
        let mut deltas = Deltas { index: self, query, similarities, sums, endings: Vec::new() };
        run(query, &mut deltas);
        deltas.sums.iter().for_each(|(bucket, sums)| self.postings.add_to_row(bucket, sums, row));
        if let Some(tags) = &self.tags {
            let bucket = |node: Node<'_>| self.labels.get(&node.label()).copied();
            let preterminals = query.nodes().filter(|node| node.is_preterminal());
            let pairs =
                preterminals.filter_map(|tag| Some((bucket(tag)?, bucket(query.node(tag.index() + 1)))));
            tags.add_to_row(pairs, self.weights.alone(), self.weights.mu.into(), row);
        }
        Ok(())
    }
}

struct Deltas<'a, T> {
    index: &'a PartialIndex,
    query: &'a Tree,
    similarities: Option<Similarities<'a>>,
    sums: BucketSums<T>,
    /// The subsequence pairs that end at some edges.
    endings: Vec<T>,
}

/// A query node against one bucket.
#[derive(Default)]
struct BucketMatch<T> {
    bucket: Option<u32>,
    /// For each member, μ times λ² and the sum over subsequence pairs so far; once the node is finished, Δ.
    values: Vec<T>,
    /// For each kind of member, μ times `open` for the slot before each slot; under a cap, one such layer for each length from 1.
    open: [Vec<T>; 3],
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
    const NEEDS_LEAVES: bool = true;

    fn begin(&mut self, node: Node<'_>, state: &mut State<T>) {
        (state.node, state.arity) = (node.index(), node.children().count());
        let (as_label, as_word) =
            self.similarities.as_ref().map_or((true, false), |words| words.may_match(node));
        let buckets =
            [self.index.labels.get(&node.label()).copied().filter(|_| as_label), as_word.then_some(WORDS)];
        let alone = self.index.weights.alone();
        for (matched, bucket) in state.bucket_matches.iter_mut().zip(buckets) {
            (matched.bucket, matched.scale) = (bucket, 1.0);
            matched.open.iter_mut().for_each(Vec::clear);
            refill(&mut matched.values, bucket.map_or(0, |bucket| self.index.buckets.size(bucket)), alone);
        }
    }

    fn absorb(&mut self, state: &mut State<T>, position: usize, child: &State<T>) {
        let (index, is_last) = (self.index, position + 1 == state.arity);
        let (Weights { lambda, mu, .. }, cap) = (index.weights, index.cap.filter(|&cap| cap < state.arity));
        let below = child.bucket_matches.each_ref().map(|below| (below.bucket, &below.values[..]));
        for BucketMatch { bucket, values, open, scale } in &mut state.bucket_matches {
            let Some(bucket) = *bucket else { continue };
            // The scale depends on the query alone, so that no bit depends on the other trees.
            if *scale < MIN_SCALE {
                let put_off = T::from(std::mem::replace(scale, 1.0));
                open.iter_mut().flatten().for_each(|value| *value *= put_off);
            }
            let before = std::mem::replace(scale, *scale * lambda);
            let [fresh, scale, lambda, gain] =
                [mu, before, lambda, scale.max(f64::MIN_POSITIVE).recip()].map(T::from);
            let step = Step { fresh, extended: None, scale, lambda, written: None, gain };
            let (child, [in_lanes, single, wide]) = (&Absorbed { bucket, below, is_last, step }, open);
            index.children.0.absorb(child, None, values, in_lanes, &mut self.endings);
            index.children.1.absorb(child, None, values, single, &mut self.endings);
            index.children.2.absorb(child, cap, values, wide, &mut self.endings);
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
            if self.index.tags.is_none() || !self.query.node(state.node).is_preterminal() {
                widest(
                    #[inline(always)]
                    || self.sums.add(bucket, values.iter().copied()),
                );
            }
        }
    }
}
