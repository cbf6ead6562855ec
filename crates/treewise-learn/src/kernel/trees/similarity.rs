//! How alike the words of a query are to those of an index.

use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use treewise_core::example::WORD_PREFIX;
use treewise_core::format::WordVectors;
use treewise_core::tree::{Label, Node, Tree};

/// Query words whose cosines are computed together.
const BATCH: usize = 32;

/// The word nodes of an index that have vectors. All of them share one bucket.
pub(super) struct Vocabulary {
    vectors: Arc<WordVectors>,
    threshold: f64,
    words: IndexSet<Label, FxBuildHasher>,
    /// A column for each word.
    matrix: Mat<f32>,
    /// The word of each member of the bucket.
    members: Vec<usize>,
}

impl Vocabulary {
    /// `members` are the labels of the bucket's members, each of which has a vector.
    pub(super) fn new(vectors: Arc<WordVectors>, threshold: f64, members: &[Label]) -> Self {
        let mut words = IndexSet::default();
        let members = members.iter().map(|&label| words.insert_full(label).0).collect();
        let columns: Vec<_> = words.iter().filter_map(|word: &Label| vectors.of(word.as_str())).collect();
        Self { matrix: column_matrix(&columns, &vectors), vectors, threshold, words, members }
    }
}

/// The vector of a node that is a word: a leaf, or a `LEX##` node anywhere.
pub(super) fn vector_of(vectors: &WordVectors, label: Label, is_leaf: bool) -> Option<&[f32]> {
    let label = label.as_str();
    if is_leaf || label.starts_with(WORD_PREFIX) { vectors.of(label) } else { None }
}

/// In faer's own storage, whose alignment is fixed; rounding depends on it.
fn column_matrix(columns: &[&[f32]], vectors: &WordVectors) -> Mat<f32> {
    Mat::from_fn(vectors.dimensions(), columns.len(), |row, column| columns[column][row])
}

/// The cosines of one query, computed a batch of words at a time as they are asked for.
pub(super) struct Similarities<'a> {
    vocabulary: &'a Vocabulary,
    /// For each node with a vector, its position in `vectors`.
    positions: Vec<Option<usize>>,
    vectors: Vec<&'a [f32]>,
    /// The latest batches, by number. Two, since a node may wait for children in another batch.
    batches: [(usize, Mat<f32>); 2],
}

impl<'a> Similarities<'a> {
    pub(super) fn new(vocabulary: &'a Vocabulary, query: &Tree) -> Self {
        let mut vectors = Vec::new();
        let position = |node: Node<'_>| {
            vectors.push(vector_of(&vocabulary.vectors, node.label(), node.is_leaf())?);
            Some(vectors.len() - 1)
        };
        let positions = query.nodes().map(position).collect();
        Self { vocabulary, positions, vectors, batches: [(); 2].map(|()| (usize::MAX, Mat::new())) }
    }

    /// Whether `node` may be like any member of the bucket.
    pub(super) fn may_match(&self, node: Node<'_>) -> bool {
        let words = &self.vocabulary.words;
        !words.is_empty() && (self.positions[node.index()].is_some() || words.contains(&node.label()))
    }

    /// The similarity of `node` to each member of the bucket.
    pub(super) fn of(&mut self, node: usize, label: Label) -> impl Iterator<Item = f64> {
        let Vocabulary { words, members, threshold, .. } = self.vocabulary;
        let cosines =
            self.positions[node].map(|position| self.batch(position / BATCH).col_as_slice(position % BATCH));
        let same = words.get_index_of(&label);
        members.iter().map(move |&word| match cosines.map(|cosines| f64::from(cosines[word])) {
            _ if Some(word) == same => 1.0,
            Some(cosine) if cosine >= *threshold => cosine,
            _ => 0.0,
        })
    }

    fn batch(&mut self, number: usize) -> &Mat<f32> {
        let (held, cosines) = &mut self.batches[number % 2];
        if std::mem::replace(held, number) != number {
            let Vocabulary { vectors, matrix, .. } = self.vocabulary;
            let queries = column_matrix(self.vectors.chunks(BATCH).nth(number).unwrap_or_default(), vectors);
            *cosines = Mat::zeros(matrix.ncols(), queries.ncols());
            matmul(cosines.as_mut(), Accum::Replace, matrix.transpose(), &queries, 1.0, Par::Seq);
        }
        cosines
    }
}
