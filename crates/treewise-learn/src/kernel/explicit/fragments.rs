//! The fragments of a tree up to a size, each known by a hash.

use treewise_core::tree::{Label, Node, Tree};
use treewise_core::{Error, Result};
use treewise_nn::hashing::hash;

use crate::kernel::{Decays, FragmentSpace};

/// A wider production takes the productions of one child at a time, so that time stays linear.
const MAX_BRANCHING: usize = 16;
const MAX_FRAGMENTS: usize = 10_000_000;
const NONE: u32 = u32::MAX;

/// A fragment is a production, or a smaller fragment with one of a later child added.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub(super) key: u64,
    productions: u32,
    height: u32,
    root: u32,
    parts: [u32; 2],
}

/// FNV-1a. Saved models depend on it, as on all hashes here.
pub(super) fn hash_label(label: Label) -> u64 {
    let bytes = label.composed().as_str().bytes();
    bytes.fold(0xcbf2_9ce4_8422_2325, |state, byte| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Those of `space` with at most `size` productions. A complete subtree may have any size, as a node has only one.
pub(super) fn list(tree: &Tree, space: FragmentSpace, size: usize) -> Result<Vec<Fragment>> {
    let mut keys = Vec::from_iter(tree.nodes().map(|node| hash_label(node.label())));
    let (mut all, mut ranges) = (Vec::<Fragment>::with_capacity(4 * keys.len()), vec![0..0; keys.len()]);
    for node in tree.nodes().rev().filter(|node| space.counts_leaves || !node.is_leaf()) {
        let (own, first) = (node.index(), all.len());
        let key = node.children().fold(hash([keys[own]]), |key, child| hash([key, keys[child.index()]]));
        all.push(Fragment { key, productions: 1, height: 1, root: own as u32, parts: [NONE; 2] });
        let is_wide = node.children().filter(|child| !child.is_leaf()).nth(MAX_BRANCHING).is_some();
        for (child, position) in node.children().zip(0..).filter(|(child, _)| !child.is_leaf()) {
            let below = ranges[child.index()].clone();
            if space.complete_only {
                all[first].productions += all[below.start].productions;
                continue;
            }
            for smaller in first..if is_wide { first + 1 } else { all.len() } {
                let base = all[smaller];
                for added in below.clone().filter(|_| (base.productions as usize) < size) {
                    let Fragment { key, productions, height, .. } = all[added];
                    let (productions, height) = (base.productions + productions, base.height.max(height + 1));
                    if productions as usize <= size
                        && space.max_height.is_none_or(|limit| height as usize <= limit)
                    {
                        let (key, parts) = (hash([base.key, position, key]), [smaller as u32, added as u32]);
                        all.push(Fragment { key, productions, height, parts, ..base });
                    }
                }
                if all.len() > MAX_FRAGMENTS {
                    return Err(Error::Data(
                        "this tree has over ten million fragments; lower the fragment size".into(),
                    ));
                }
            }
        }
        ranges[own] = first..all.len();
        if space.complete_only {
            keys[own] = key;
        }
    }
    Ok(all)
}

/// The value of one occurrence of each fragment in a [`list`]: the root of the product of its decays.
pub(super) fn units(tree: &Tree, space: FragmentSpace, decays: &Decays, all: &[Fragment]) -> Vec<f64> {
    if decays.is_uniform() {
        return all.iter().map(|fragment| decays.common.sqrt().powi(fragment.productions as i32)).collect();
    }
    let (mut units, mut of_subtrees) = (Vec::<f64>::with_capacity(all.len()), vec![1.0; tree.node_count()]);
    for &Fragment { root, parts: [base, added], .. } in all {
        let node = tree.node(root as usize);
        let mut unit = if base == NONE {
            decays.of(node.label()).sqrt()
        } else {
            units[base as usize] * units[added as usize]
        };
        if space.complete_only {
            unit *= node.children().map(|child| of_subtrees[child.index()]).product::<f64>();
            of_subtrees[node.index()] = unit;
        }
        units.push(unit);
    }
    units
}

/// The fragment at `place` in the [`list`] of `tree`.
pub(super) fn tree_of(tree: &Tree, space: FragmentSpace, all: &[Fragment], place: u32) -> Tree {
    let root = tree.node(all[place as usize].root as usize);
    let (mut pending, mut expanded) = (vec![place], Vec::new());
    while let Some(Fragment { root, parts, .. }) = pending.pop().map(|place| all[place as usize]) {
        expanded.push(root as usize);
        pending.extend(parts.into_iter().filter(|&part| part != NONE));
    }
    Tree::unfold(root, |node: Node<'_>, children| {
        children.extend(node.children().filter(|_| space.complete_only || expanded.contains(&node.index())));
        node.label()
    })
}
