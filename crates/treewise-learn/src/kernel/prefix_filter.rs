//! Prefix filtering (Bayardo, Ma and Srikant, 2007): the few examples that can reach a threshold of similarity.
//!
//! An example that has none of a query's rare labels shares no fragment that holds one. By the Cauchy–Schwarz inequality,
//! its similarity is at most the length of the query's other fragments, times its own. The square of that length
//! is the kernel between the query and a copy in which those labels are masked.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use treewise_core::Result;
use treewise_core::tree::{Label, Node};

use super::items::Content;
use super::{CompositeKernel, KernelIndex, Prepared, Term};

/// Covers the rounding of the bound and of the similarities.
const MARGIN: f64 = 1.0 + 1e-6;

pub(super) struct PrefixFilter<'a> {
    kernel: &'a CompositeKernel,
    threshold: f64,
    max_candidates: usize,
    /// The largest kernel of an example with itself.
    longest: f64,
    /// The examples that hold each label. A list stops once it is longer than `max_candidates`.
    holders: FxHashMap<Label, Vec<u32>>,
}

/// Whether it is an inner product of fragments that match by their labels alone.
fn counts_fragments(term: &Term) -> bool {
    matches!(&*term.name, "st" | "sst" | "sst-leaves" | "pt")
        && term.argument("terminal_factor").is_none_or(|factor| factor == "1")
}

fn labels(example: &Prepared) -> impl Iterator<Item = Label> {
    let trees = example.items.iter().flatten().filter_map(|item| item.scaled_tree());
    trees.flat_map(|(tree, _)| tree.nodes().map(Node::label))
}

/// It keeps the normalisers of `example`.
fn masked(example: &Prepared, hidden: &FxHashSet<Label>) -> Prepared {
    let (mut copy, mask) = (example.clone(), Label::new("\0"));
    for item in copy.items.iter_mut().flatten() {
        if let Content::Tree(tree) = &mut item.content {
            let labels =
                tree.nodes().map(|node| if hidden.contains(&node.label()) { mask } else { node.label() });
            *tree = tree.relabelled(&Vec::from_iter(labels));
        }
    }
    copy
}

impl<'a> PrefixFilter<'a> {
    /// `None` if the bound does not hold for the kernel, or could rule nothing out.
    pub(super) fn new(
        kernel: &'a CompositeKernel,
        examples: &[Prepared],
        threshold: f64,
        max_candidates: usize,
    ) -> Option<Self> {
        let is_finite = examples.iter().all(|example| example.diagonal.is_finite());
        if threshold <= 0.0 || max_candidates == 0 || !is_finite || !kernel.terms.iter().all(counts_fragments)
        {
            return None;
        }
        let mut holders = FxHashMap::<Label, Vec<u32>>::default();
        for (example, number) in examples.iter().zip(0..) {
            for label in labels(example) {
                let list = holders.entry(label).or_default();
                list.extend((list.len() <= max_candidates && list.last() != Some(&number)).then_some(number));
            }
        }
        let longest = examples.iter().map(|example| example.diagonal).fold(0.0, f64::max);
        Some(Self { kernel, threshold, max_candidates, longest, holders })
    }

    /// The only examples that can reach the threshold with `query`, or `None` if they are too many.
    pub(super) fn candidates(&self, query: &Prepared) -> Result<Option<Vec<usize>>> {
        let holders = |label: &Label| self.holders.get(label).map_or(&[][..], Vec::as_slice);
        let mut rarest = IndexSet::<Label, FxBuildHasher>::from_iter(labels(query));
        rarest.sort_by_cached_key(|label| holders(label).len());
        let (mut rarest, index) =
            (rarest.into_iter().peekable(), KernelIndex::in_blocks(self.kernel, &[query], usize::MAX));
        let (mut found, mut hidden, mut rest) =
            (IndexSet::<u32, FxBuildHasher>::default(), FxHashSet::default(), [query.diagonal]);
        for limit in [64, 16, 4, 1].map(|share| self.max_candidates / share) {
            let before = hidden.len();
            while let Some(label) = rarest.next_if(|label| found.len() + holders(label).len() <= limit) {
                found.extend(holders(&label));
                hidden.insert(label);
            }
            if hidden.len() > before {
                index.fill_rows(&[&masked(query, &hidden)], 0, &mut rest)?;
            }
            if MARGIN * rest[0].max(0.0).sqrt() * self.longest.sqrt() < self.threshold {
                return Ok(Some(found.into_iter().map(|number| number as usize).collect()));
            }
        }
        Ok(None)
    }
}
