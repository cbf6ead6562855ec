//! The trait of all tree kernels, and the form in which an expression holds one.

use std::sync::Arc;

use treewise_core::numeric::{Real, Wide};
use treewise_core::tree::Tree;
use treewise_core::{Error, Result};

use super::DecayGradient;

pub(crate) const OVERFLOW: Error = Error::overflow(
    "a kernel's value overflows; normalise it, lower its decay (lambda) or limit the height of fragments",
);

/// Below so many nodes, comparing a tree with itself directly is faster than building an index of it.
const SMALL_TREE: usize = 1000;

/// An inner product between trees. [`KernelSettings::define`](super::KernelSettings::define) gives one a name
/// in expressions.
pub trait Kernel: Sync {
    /// A tree in the form that makes [`evaluate`](Self::evaluate) fast.
    type Prepared: Send + Sync;

    /// Does the work that depends on one tree alone.
    fn prepare(&self, tree: &Tree) -> Self::Prepared;

    /// The kernel's value, not normalised. A value too large for `f64` is an error.
    fn evaluate(&self, first: &Self::Prepared, second: &Self::Prepared) -> Result<f64>;

    /// The fragments that it counts, if they are made of whole productions. `explain` searches among them.
    fn fragments(&self) -> Option<FragmentSpace> {
        None
    }

    /// An index of `trees`, if the kernel has a faster way to a row than one pair at a time.
    #[doc(hidden)]
    fn index(&self, _trees: &[&Tree]) -> Option<Box<dyn TreeIndex>> {
        None
    }
}

/// The explicit features of a kernel: it sums, over the fragments that two trees share, their counts in
/// both times λ to the number of their productions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FragmentSpace {
    /// The decay λ.
    pub lambda: f64,
    /// The most levels of productions in a fragment.
    pub max_height: Option<usize>,
    /// Whether only complete subtrees count, which reach down to the leaves.
    pub complete_only: bool,
    /// Whether a leaf alone counts too, as one production.
    pub counts_leaves: bool,
}

/// Many trees, arranged so that another's kernel with all of them is computed at once.
pub trait IndexedRows<T> {
    /// Adds to `row` the raw kernel between `query` and each tree. An overflow may be left in it as infinity.
    fn add_row(&self, query: &Tree, row: &mut [T]) -> Result<()>;

    /// Adds the gradient of that row's inner product with `weights`, if the kernel has a decay for each symbol.
    fn add_gradient(&self, _query: &Tree, _weights: &[f64], _gradient: &mut DecayGradient) {}
}

/// An index computes in `f64`, and in [`Wide`] for a row that overflows.
pub trait TreeIndex: IndexedRows<f64> + IndexedRows<Wide> + Send + Sync {}

impl<I: IndexedRows<f64> + IndexedRows<Wide> + Send + Sync> TreeIndex for I {}

/// A kernel that is given by the constructor of its index. A single pair is a row against one tree.
pub(super) struct Indexed<I, F: Fn(&[&Tree]) -> I>(pub(super) Option<FragmentSpace>, pub(super) F);

impl<I: TreeIndex + 'static, F: Fn(&[&Tree]) -> I + Sync> Kernel for Indexed<I, F> {
    type Prepared = Tree;

    fn prepare(&self, tree: &Tree) -> Tree {
        tree.clone()
    }

    fn evaluate(&self, first: &Tree, second: &Tree) -> Result<f64> {
        let mut row = [0.0f64];
        self.1(&[second]).add_row(first, &mut row).and_then(|()| finite(row[0]))
    }

    fn fragments(&self) -> Option<FragmentSpace> {
        self.0
    }

    fn index(&self, trees: &[&Tree]) -> Option<Box<dyn TreeIndex>> {
        Some(Box::new(self.1(trees)))
    }
}

pub(crate) fn finite(value: f64) -> Result<f64> {
    if value.is_finite() { Ok(value) } else { Err(OVERFLOW) }
}

/// The index of a kernel that has none of its own.
struct Pairwise<K: Kernel> {
    kernel: Arc<K>,
    trees: Vec<K::Prepared>,
}

impl<K: Kernel, T: Real> IndexedRows<T> for Pairwise<K> {
    fn add_row(&self, query: &Tree, row: &mut [T]) -> Result<()> {
        let query = self.kernel.prepare(query);
        for (tree, sum) in self.trees.iter().zip(row) {
            *sum += finite(self.kernel.evaluate(&query, tree)?)?.into();
        }
        Ok(())
    }
}

/// Any [`Kernel`] as a trait object. Its calls are made once for a row or a tree, never for a pair.
pub(crate) trait AnyKernel: Send + Sync {
    fn index_of(self: Arc<Self>, trees: &[&Tree]) -> Box<dyn TreeIndex>;

    /// The kernel of `tree` with itself, by which it is normalised.
    fn squared_norm(self: Arc<Self>, tree: &Tree) -> Result<Wide>;

    /// What the values of `tree` are multiplied by.
    fn factor(self: Arc<Self>, tree: &Tree, is_normalized: bool) -> Result<f64> {
        if is_normalized {
            self.squared_norm(tree).map(|square| square.normalizer().narrow())
        } else {
            Ok(1.0)
        }
    }

    fn fragment_space(&self) -> Option<FragmentSpace>;
}

impl<K: Kernel + Send + 'static> AnyKernel for K {
    fn index_of(self: Arc<Self>, trees: &[&Tree]) -> Box<dyn TreeIndex> {
        self.index(trees).unwrap_or_else(|| {
            Box::new(Pairwise { trees: trees.iter().map(|tree| self.prepare(tree)).collect(), kernel: self })
        })
    }

    fn squared_norm(self: Arc<Self>, tree: &Tree) -> Result<Wide> {
        if tree.node_count() < SMALL_TREE {
            let prepared = self.prepare(tree);
            if let Ok(value) = self.evaluate(&prepared, &prepared).and_then(finite) {
                return Ok(value.into());
            }
        }
        let (index, mut narrow, mut wide) = (self.index_of(&[tree]), [0.0f64], [Wide::ZERO]);
        index.add_row(tree, &mut narrow)?;
        if narrow[0].is_finite() {
            return Ok(narrow[0].into());
        }
        index.add_row(tree, &mut wide).map(|()| wide[0])
    }

    fn fragment_space(&self) -> Option<FragmentSpace> {
        self.fragments()
    }
}
