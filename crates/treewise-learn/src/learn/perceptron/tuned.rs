//! The perceptron on the subset tree kernel, without a kernel evaluation for each stored tree.

use treewise_core::Result;
use treewise_core::tree::{Forest, KnownNodes, Tree};

use super::graph::{Deltas, MergedGraph};
use super::hyperplane::{Hyperplane, Weight, inverse_norm};
use super::trie::{FragmentTrie, Matches};
use crate::kernel::{Kernel, OVERFLOW, SubsetTreeKernel, quoted};
use crate::learn::Utility;

/// An averaged perceptron on the subset tree kernel.
///
/// Trees with few fragments, such as reduced incremental trees, are held as a weight for each
/// fragment, so the time per forest hardly depends on the number of mistakes. Bushy trees are held
/// in one merged graph. The scores are those of the dual form either way.
#[derive(Clone)]
pub struct Perceptron {
    #[doc(hidden)]
    pub kernel: SubsetTreeKernel,
    normalize: bool,
    pub(super) steps: u64,
    trie: FragmentTrie,
    graph: MergedGraph,
    /// The stored trees with their weights: what a model file holds, and far smaller than the trie.
    pub(super) support: Forest,
    pub(super) weights: Vec<Weight>,
    known: KnownNodes,
}

treewise_core::opaque_debug!(Perceptron);

#[derive(Default)]
pub struct Scratch {
    matches: Matches,
    deltas: Deltas,
    rooted: Vec<Weight>,
    /// For each node, the weight of the fragments rooted below it.
    below: Vec<Weight>,
}

impl Perceptron {
    pub(super) fn untrained(kernel: SubsetTreeKernel, normalize: bool) -> Self {
        let (trie, graph, support, weights, known) = Default::default();
        Self { kernel, normalize, steps: 0, trie, graph, support, weights, known }
    }

    /// The number of trees that mistakes have added.
    #[doc(hidden)]
    pub fn stored_trees(&self) -> usize {
        self.weights.len()
    }

    /// Its kernel, as [`KernelSettings`](crate::kernel::KernelSettings) takes it.
    pub fn kernel_expression(&self) -> String {
        let SubsetTreeKernel { decays, max_height } = &self.kernel;
        let own = (!decays.is_uniform()).then(|| format!(", decays={}", quoted(&decays.own.to_string())));
        let height = max_height.map(|height| format!(", height={height}"));
        format!(
            "sst(lambda={}{}{}, normalize={})",
            decays.common,
            own.unwrap_or_default(),
            height.unwrap_or_default(),
            self.normalize
        )
    }

    fn inverse_norm(&self, tree: &Tree) -> Result<f64> {
        inverse_norm(&self.kernel, &self.kernel.prepare(tree))
    }
}

impl Hyperplane for Perceptron {
    fn steps(&mut self) -> &mut u64 {
        &mut self.steps
    }

    fn add(&mut self, tree: &Tree, weight: Weight) -> Result<()> {
        let scaled = if self.normalize { weight * self.inverse_norm(tree)? } else { weight };
        if self.trie.can_hold(&self.kernel, tree) {
            self.trie.add(&self.kernel, tree, scaled);
        } else {
            self.graph.add(tree, scaled);
        }
        let root = self.support.merge(tree, &mut self.known);
        self.support.add_candidate(root, None);
        self.weights.push(weight);
        Ok(())
    }

    fn score_with(
        &self,
        vote: impl Fn(Weight) -> f64,
        forest: &Forest,
        scratch: &mut Scratch,
        scores: &mut Vec<f64>,
    ) -> Result<()> {
        let Scratch { matches, deltas, rooted, below } = scratch;
        rooted.clear();
        rooted.resize(forest.nodes().len(), Weight::default());
        below.clone_from(rooted);
        self.trie.weigh(forest, matches, rooted);
        self.graph.weigh(&self.kernel, forest, deltas, rooted);
        for (index, node) in forest.nodes().iter().enumerate().filter(|(_, node)| node.arity > 0) {
            let mut sum = below[node.prefix.index()];
            sum += below[node.child.index()];
            sum += rooted[node.child.index()];
            below[index] = sum;
        }
        scores.clear();
        for candidate in forest.candidates() {
            let mut sum = below[candidate.root.index()];
            sum += rooted[candidate.root.index()];
            let scale = if self.normalize { self.inverse_norm(&forest.tree(candidate.root))? } else { 1.0 };
            scores.push(vote(sum) * scale);
        }
        if scores.iter().all(|score| score.is_finite()) { Ok(()) } else { Err(OVERFLOW) }
    }
}

impl Utility for Perceptron {
    type Scratch = Scratch;

    fn score_into(&self, forest: &Forest, scratch: &mut Scratch, scores: &mut Vec<f64>) -> Result<()> {
        self.score_with(|weight| weight.mean(self.steps), forest, scratch, scores)
    }
}
