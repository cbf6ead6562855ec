//! How alike the words of a query are to those of an index.
//!
//! A tree kernel is positive semi-definite only if its nodes' similarity is. The cosine is, and so are its
//! powers and its product with the equality of tags, by Schur's theorem. A cosine that is cut to 0 is not.

use std::borrow::Cow;
use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use treewise_core::example::WORD_PREFIX;
use treewise_core::format::WordVectors;
use treewise_core::tree::{Label, Node, Tree};
use treewise_core::{Error, Result};

use crate::kernel::arguments::{Arguments, NUMBER};
use crate::kernel::encoded::vector_in;

/// Query words whose cosines are computed together.
const BATCH: usize = 32;

/// What a soft cutoff leaves of the similarity at the threshold, at most.
const AT_THRESHOLD: f64 = 0.1;

/// How a cosine below the threshold comes to count for little.
#[derive(Clone, Copy)]
enum Cutoff {
    /// Every cosine is raised to this power, which is odd so that opposites stay so.
    Soft(i32),
    /// It is 0 below this, as in KeLP.
    Hard(f64),
}

/// The similarity of two words.
#[derive(Clone)]
pub(super) struct Smoothing {
    /// Without them, each word has its vector in its label.
    vectors: Option<Arc<WordVectors>>,
    cutoff: Cutoff,
    /// Whether it is 0 unless their tags are equal.
    same_tag: bool,
}

impl Smoothing {
    pub(super) fn new(arguments: &mut Arguments<'_>) -> Result<Self> {
        let (vectors, threshold) = (arguments.word_vectors()?, arguments.value("threshold", NUMBER, 0.0f64)?);
        Error::check((-1.0..=1.0).contains(&threshold), "threshold", "from -1 to 1", threshold)?;
        let kind = arguments.value("cutoff", "", "soft".to_owned())?;
        Error::check(kind == "soft" || kind == "hard", "cutoff", "soft or hard", &kind)?;
        // A higher power would raise the rounding of a cosine of 1.
        let power = (1..999).step_by(2).find(|&power| threshold.powi(power) <= AT_THRESHOLD).unwrap_or(999);
        let cutoff = if kind == "hard" { Cutoff::Hard(threshold) } else { Cutoff::Soft(power) };
        let same_tag = vectors.is_some() && arguments.optional("same_tag", "true or false")?.unwrap_or(false);
        Ok(Self { vectors, cutoff, same_tag })
    }

    /// The vector of a node that is a word: a leaf, or a `LEX##` node anywhere.
    pub(super) fn vector_of(&self, label: Label, is_leaf: bool) -> Option<Cow<'_, [f32]>> {
        let label = Some(label.as_str()).filter(|label| is_leaf || label.starts_with(WORD_PREFIX))?;
        match &self.vectors {
            Some(vectors) => vectors.of(label).map(Cow::Borrowed),
            None => vector_in(label).map(Cow::Owned),
        }
    }
}

/// The `n` of `LEX##dog::n`.
fn tag_of(word: Label) -> Option<Label> {
    word.as_str().strip_prefix(WORD_PREFIX)?.rsplit_once("::").map(|(_, tag)| Label::new(tag))
}

/// The word nodes of an index that have vectors. All of them share one bucket.
pub(super) struct Vocabulary {
    smoothing: Smoothing,
    words: IndexSet<Label, FxBuildHasher>,
    /// A column for each word.
    matrix: Mat<f32>,
    /// Of each word, if they count.
    tags: Vec<Option<Label>>,
    /// The word of each member of the bucket.
    members: Vec<usize>,
}

impl Vocabulary {
    /// `members` are the labels of the bucket's members, each of which has a vector.
    pub(super) fn new(smoothing: Smoothing, members: &[Label]) -> Self {
        let mut words = IndexSet::default();
        let members = members.iter().map(|&label| words.insert_full(label).0).collect();
        let columns: Vec<_> = words.iter().filter_map(|&word| smoothing.vector_of(word, true)).collect();
        let tags = words.iter().filter(|_| smoothing.same_tag).map(|&word| tag_of(word)).collect();
        let matrix = column_matrix(&columns, columns.first().map_or(0, |first| first.len()));
        Self { matrix, smoothing, words, tags, members }
    }
}

/// In faer's own storage, whose alignment is fixed; rounding depends on it.
fn column_matrix(columns: &[Cow<'_, [f32]>], dimensions: usize) -> Mat<f32> {
    Mat::from_fn(dimensions, columns.len(), |row, column| columns[column].get(row).copied().unwrap_or(0.0))
}

/// The cosines of one query, computed a batch of words at a time as they are asked for.
pub(super) struct Similarities<'a> {
    vocabulary: &'a Vocabulary,
    /// For each node with a vector, its position in `vectors`.
    positions: Vec<Option<usize>>,
    vectors: Vec<Cow<'a, [f32]>>,
    /// The latest node's similarity to each word.
    by_word: Vec<f64>,
    /// The latest batches, by number. Two, since a node may wait for children in another batch.
    batches: [(usize, Mat<f32>); 2],
}

impl<'a> Similarities<'a> {
    pub(super) fn new(vocabulary: &'a Vocabulary, query: &Tree) -> Self {
        let mut vectors = Vec::new();
        let position = |node: Node<'_>| {
            vectors.push(vocabulary.smoothing.vector_of(node.label(), node.is_leaf())?);
            Some(vectors.len() - 1)
        };
        let positions = query.nodes().map(position).collect();
        Self {
            vocabulary,
            positions,
            vectors,
            by_word: Vec::new(),
            batches: [(); 2].map(|()| (usize::MAX, Mat::new())),
        }
    }

    /// Whether `node` may be like a node of its label that is no word, and whether like a member of the bucket.
    ///
    /// A word that matched both its neighbours and a tag of its own spelling would make the kernel indefinite.
    pub(super) fn may_match(&self, node: Node<'_>) -> (bool, bool) {
        let (Vocabulary { words, smoothing, .. }, is_word) =
            (self.vocabulary, self.positions[node.index()].is_some());
        match smoothing.cutoff {
            Cutoff::Soft(_) => (!is_word, is_word && !words.is_empty()),
            Cutoff::Hard(_) => (true, !words.is_empty() && (is_word || words.contains(&node.label()))),
        }
    }

    /// The similarity of `node` to each member of the bucket.
    pub(super) fn of(&mut self, node: usize, label: Label) -> impl Iterator<Item = f64> {
        let Vocabulary { smoothing, words, tags, members, .. } = self.vocabulary;
        self.by_word.clear();
        if let Some(position) = self.positions[node] {
            self.compute_batch(position / BATCH);
            let cosines = self.batches[position / BATCH % 2].1.col_as_slice(position % BATCH);
            let cosines = cosines.iter().map(|&cosine| f64::from(cosine));
            match smoothing.cutoff {
                Cutoff::Soft(1) => self.by_word.extend(cosines),
                Cutoff::Soft(power) => self.by_word.extend(cosines.map(|cosine| cosine.powi(power))),
                Cutoff::Hard(least) => {
                    self.by_word.extend(cosines.map(|cosine| if cosine >= least { cosine } else { 0.0 }))
                }
            }
        }
        self.by_word.resize(words.len(), 0.0);
        if smoothing.same_tag {
            let own = tag_of(label);
            self.by_word
                .iter_mut()
                .zip(tags)
                .filter(|(_, tag)| **tag != own)
                .for_each(|(value, _)| *value = 0.0);
        }
        if let Some(same) = words.get_index_of(&label) {
            self.by_word[same] = 1.0;
        }
        members.iter().map(|&word| self.by_word[word])
    }

    fn compute_batch(&mut self, number: usize) {
        let (held, cosines) = &mut self.batches[number % 2];
        if std::mem::replace(held, number) != number {
            let matrix = &self.vocabulary.matrix;
            let queries =
                column_matrix(self.vectors.chunks(BATCH).nth(number).unwrap_or_default(), matrix.nrows());
            *cosines = Mat::zeros(matrix.ncols(), queries.ncols());
            matmul(cosines.as_mut(), Accum::Replace, matrix.transpose(), &queries, 1.0, Par::Seq);
        }
    }
}
