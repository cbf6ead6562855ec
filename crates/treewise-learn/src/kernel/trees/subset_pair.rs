//! `sst`, the subset tree kernel of Collins and Duffy (2001), and `sst-leaves`.
//!
//! One pair of trees is compared as in Moschitti's fast algorithm, by merging their sorted productions.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHasher;
use treewise_core::settings::DECAY;
use treewise_core::tree::{Label, Tree};
use treewise_core::{Error, Result};

use super::subset::SubsetIndex;
use crate::kernel::Decays;
use crate::kernel::arguments::Arguments;
use crate::kernel::tree_kernel::{FragmentSpace, Indexed, Kernel, TreeIndex, finite};

/// Counts the fragments that two trees share, each weighted by λ to the number of its productions.
/// A fragment takes all of a node's children or none.
#[derive(Clone, Debug)]
pub struct SubsetTreeKernel {
    pub(crate) decays: Decays,
    pub(crate) max_height: Option<usize>,
}

impl SubsetTreeKernel {
    /// The kernel with this decay, on fragments of at most `max_height` levels of productions.
    pub fn new(lambda: f64, max_height: Option<usize>) -> Result<Self> {
        DECAY.check("lambda", lambda)?;
        Error::check(max_height != Some(0), "max_height", "at least 1", 0)?;
        Ok(Self { decays: Decays::uniform(lambda), max_height })
    }

    /// The height limit, if it excludes any fragment of a tree that is `height` productions high.
    pub(crate) fn binding_height(&self, height: usize) -> Option<usize> {
        self.max_height.filter(|&limit| limit < height)
    }
}

pub(in crate::kernel) fn kernel(arguments: &mut Arguments<'_>) -> Result<SubsetTreeKernel> {
    let decays = arguments.decays()?;
    SubsetTreeKernel::new(decays.common, arguments.count("height")?)
        .map(|kernel| SubsetTreeKernel { decays, ..kernel })
}

/// Also counts the leaves that two trees share, as a bag of words.
pub(in crate::kernel) fn with_leaves(arguments: &mut Arguments<'_>) -> Result<impl Kernel + use<>> {
    let SubsetTreeKernel { decays, max_height } = kernel(arguments)?;
    let fragments =
        FragmentSpace { lambda: decays.common, max_height, complete_only: false, counts_leaves: true };
    Ok(Indexed(Some(fragments), move |trees| SubsetIndex::new(decays.clone(), max_height, true, trees)))
}

const LEAF: u32 = u32::MAX;

struct Production {
    /// A hash of the label and the children's labels.
    key: u64,
    label: Label,
    children: Range<usize>,
}

pub struct SortedProductions {
    /// Children before their parents.
    productions: Vec<Production>,
    /// Each child's label, and its production or `LEAF`.
    children: Vec<(Label, u32)>,
    by_key: Vec<(u64, u32)>,
    /// Each production's position in `by_key`.
    ranks: Vec<u32>,
    /// Only under a height limit.
    height: usize,
}

/// Δ for the pairs of productions with equal keys: a row for each production of the first tree.
#[derive(Default)]
struct Table {
    /// The row's start in `values`, and the ranks in the second tree that it covers.
    rows: Vec<(usize, Range<usize>)>,
    values: Vec<f64>,
    lower_values: Vec<f64>,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

impl Kernel for SubsetTreeKernel {
    type Prepared = SortedProductions;

    fn prepare(&self, tree: &Tree) -> SortedProductions {
        let (mut productions, mut children) =
            (Vec::with_capacity(tree.node_count()), Vec::with_capacity(tree.node_count()));
        let mut numbers = vec![LEAF; tree.node_count()];
        for node in tree.nodes().rev().filter(|node| !node.is_leaf()) {
            let first_child = children.len();
            let mut hasher = FxHasher::default();
            node.label().hash(&mut hasher);
            for child in node.children() {
                child.label().hash(&mut hasher);
                children.push((child.label(), numbers[child.index()]));
            }
            numbers[node.index()] = productions.len() as u32;
            let (key, children) = (hasher.finish(), first_child..children.len());
            productions.push(Production { key, label: node.label(), children });
        }
        let mut by_key: Vec<_> = productions.iter().map(|production| production.key).zip(0..).collect();
        by_key.sort_unstable();
        let mut ranks = vec![0; by_key.len()];
        for (&(_, number), rank) in by_key.iter().zip(0..) {
            ranks[number as usize] = rank;
        }
        SortedProductions {
            productions,
            children,
            by_key,
            ranks,
            height: self.max_height.map_or(0, |_| tree.height()),
        }
    }

    fn evaluate(&self, first: &SortedProductions, second: &SortedProductions) -> Result<f64> {
        let sum: f64 = TABLE.with_borrow_mut(|table| {
            table.match_keys(first, second);
            match self.binding_height(first.height.min(second.height)) {
                None => table.fill(&self.decays, first, second, false),
                Some(limit) => {
                    for _ in 0..limit {
                        table.lower_values.clone_from(&table.values);
                        table.fill(&self.decays, first, second, true);
                    }
                }
            }
            // In the order of the tree. That of the keys depends on which thread met a label first.
            let rows = table.rows.iter().flat_map(|(start, ranks)| &table.values[*start..][..ranks.len()]);
            rows.fold(0.0, |sum, value| sum + value)
        });
        finite(sum)
    }

    fn fragments(&self) -> Option<FragmentSpace> {
        let (lambda, max_height) = (self.decays.common, self.max_height);
        Some(FragmentSpace { lambda, max_height, complete_only: false, counts_leaves: false })
    }

    fn index(&self, trees: &[&Tree]) -> Option<Box<dyn TreeIndex>> {
        Some(Box::new(SubsetIndex::new(self.decays.clone(), self.max_height, false, trees)))
    }
}

impl Table {
    /// Merges the two sorted lists, so that pairs that cannot match cost nothing.
    fn match_keys(&mut self, first: &SortedProductions, second: &SortedProductions) {
        self.rows.resize(first.productions.len(), (0, 0..0));
        let (mut size, mut start) = (0, 0);
        for &(key, number) in &first.by_key {
            start += second.by_key[start..].iter().take_while(|entry| entry.0 < key).count();
            let equal = second.by_key[start..].iter().take_while(|entry| entry.0 == key).count();
            self.rows[number as usize] = (size, start..start + equal);
            size += equal;
        }
        self.values.clear();
        self.values.resize(size, 0.0);
    }

    /// With `by_level`, children are read from `lower_values`, so fragments grow one level higher.
    fn fill(
        &mut self,
        decays: &Decays,
        first: &SortedProductions,
        second: &SortedProductions,
        by_level: bool,
    ) {
        for (production, (row, ranks)) in first.productions.iter().zip(&self.rows) {
            for (column, &(_, matched)) in second.by_key[ranks.clone()].iter().enumerate() {
                let matched = &second.productions[matched as usize];
                let ours = &first.children[production.children.clone()];
                let theirs = &second.children[matched.children.clone()];
                // Equal keys may be a collision of hashes.
                if production.label != matched.label
                    || !ours.iter().map(|child| child.0).eq(theirs.iter().map(|child| child.0))
                {
                    continue;
                }
                let below = if by_level { &self.lower_values } else { &self.values };
                let mut delta = decays.of(production.label);
                for (&(_, our), &(_, their)) in
                    ours.iter().zip(theirs).filter(|(our, their)| our.1 != LEAF && their.1 != LEAF)
                {
                    let (child_row, child_ranks) = &self.rows[our as usize];
                    let rank = second.ranks[their as usize] as usize;
                    if child_ranks.contains(&rank) {
                        delta *= 1.0 + below[child_row + rank - child_ranks.start];
                    }
                }
                self.values[row + column] = delta;
            }
        }
    }
}
