//! How alike the words of a query are to those of an index.

use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rustc_hash::FxHashMap;

use crate::example::WORD_PREFIX;
use crate::format::WordVectors;
use crate::tree::{Label, Node, Tree};

/// Query words whose cosines are computed together.
const BATCH: usize = 32;

/// The word nodes of an index that have vectors. All of them share one bucket.
pub(super) struct Vocabulary {
    vectors: Arc<WordVectors>,
    threshold: f64,
    numbers: FxHashMap<Label, usize>,
    matrix: Vec<f32>,
    /// The word of each member of the bucket.
    members: Vec<usize>,
}

impl Vocabulary {
    pub(super) fn new(vectors: Arc<WordVectors>, threshold: f64) -> Self {
        Self { vectors, threshold, numbers: FxHashMap::default(), matrix: Vec::new(), members: Vec::new() }
    }

    /// Takes the node as the bucket's next member, if it is a word with a vector.
    pub(super) fn admit(&mut self, label: Label, is_leaf: bool) -> bool {
        let Some(vector) = vector_of(&self.vectors, label, is_leaf) else { return false };
        let next = self.numbers.len();
        self.members.push(*self.numbers.entry(label).or_insert_with(|| {
            self.matrix.extend_from_slice(vector);
            next
        }));
        true
    }
}

fn vector_of(vectors: &WordVectors, label: Label, is_leaf: bool) -> Option<&[f32]> {
    let label = label.as_str();
    if is_leaf || label.starts_with(WORD_PREFIX) { vectors.of(label) } else { None }
}

/// The cosines of one query, computed a batch of words at a time as they are asked for.
pub(super) struct Similarities<'a> {
    vocabulary: &'a Vocabulary,
    /// For each node with a vector, its position in `vectors`.
    positions: Vec<Option<usize>>,
    vectors: Vec<f32>,
    /// The latest batches, by number. Two, since a node may wait for children in another batch.
    batches: [(usize, Vec<f32>); 2],
}

impl<'a> Similarities<'a> {
    pub(super) fn new(vocabulary: &'a Vocabulary, query: &Tree) -> Self {
        let (mut vectors, mut count) = (Vec::new(), 0..);
        let position = |node: Node<'_>| {
            vectors.extend_from_slice(vector_of(&vocabulary.vectors, node.label(), node.is_leaf())?);
            count.next()
        };
        let positions = query.nodes().map(position).collect();
        Self { vocabulary, positions, vectors, batches: [(usize::MAX, Vec::new()), (usize::MAX, Vec::new())] }
    }

    /// Whether `node` may be like any member of the bucket.
    pub(super) fn concern(&self, node: Node<'_>) -> bool {
        let Vocabulary { numbers, .. } = self.vocabulary;
        !numbers.is_empty() && (self.positions[node.index()].is_some() || numbers.contains_key(&node.label()))
    }

    /// The similarity of `node` to each member of the bucket.
    pub(super) fn of(&mut self, node: usize, label: Label) -> impl Iterator<Item = f64> {
        let Vocabulary { numbers, members, threshold, .. } = self.vocabulary;
        let cosines = self.positions[node].map(|position| {
            &self.batch(position / BATCH)[position % BATCH * numbers.len()..][..numbers.len()]
        });
        let same = numbers.get(&label).copied();
        members.iter().map(move |&word| match cosines.map(|cosines| f64::from(cosines[word])) {
            _ if Some(word) == same => 1.0,
            Some(cosine) if cosine >= *threshold => cosine,
            _ => 0.0,
        })
    }

    fn batch(&mut self, number: usize) -> &[f32] {
        let (held, cosines) = &mut self.batches[number % 2];
        if std::mem::replace(held, number) != number {
            let Vocabulary { vectors, numbers, matrix, .. } = self.vocabulary;
            let (dimensions, words) = (vectors.dimensions(), numbers.len());
            let own = self.vectors.chunks(BATCH * dimensions).nth(number).unwrap_or_default();
            let rows = own.len() / dimensions;
            cosines.resize(rows * words, 0.0);
            matmul(
                MatMut::from_column_major_slice_mut(cosines, words, rows),
                Accum::Replace,
                MatRef::from_row_major_slice(matrix, words, dimensions),
                MatRef::from_column_major_slice(own, dimensions, rows),
                1.0,
                Par::Seq,
            );
        }
        cosines
    }
}
