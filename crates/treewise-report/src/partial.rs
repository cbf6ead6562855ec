//! Partial trees, cut down to what is recent and marked with what is new.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use treewise_core::draw::shortened;
use treewise_core::tree::{Label, Node, Tree};

/// The words below each node.
fn spans(tree: &Tree) -> Vec<Range<usize>> {
    let mut before = vec![0];
    tree.nodes().for_each(|node| before.push(before[node.index()] + usize::from(node.is_leaf())));
    tree.nodes().map(|node| before[node.index()]..before[node.end()]).collect()
}

/// For each node of `tree`, whether `reference` lacks it. A phrase that has only grown past the end of
/// `reference` is the same phrase.
pub(super) fn differences(tree: &Tree, reference: &Tree) -> Vec<bool> {
    let mut unclaimed = FxHashMap::<_, usize>::default();
    for (node, span) in reference.nodes().zip(spans(reference)) {
        *unclaimed.entry((node.label(), node.is_leaf(), span)).or_default() += 1;
    }
    let (length, mut is_new) = (reference.leaves().count(), vec![true; tree.node_count()]);
    // From below, so that of two like phrases it is the one inserted above that is new.
    for (node, span) in tree.nodes().zip(spans(tree)).rev() {
        let key = (node.label(), node.is_leaf(), span.start..span.end.min(length));
        if let Some(left @ 1..) = unclaimed.get_mut(&key) {
            *left -= 1;
            is_new[node.index()] = false;
        }
    }
    is_new
}

/// The same for two trees over the same words. Where `tree` only lacks a phrase of `reference`, it is the
/// phrase's children that differ.
pub(super) fn disagreements(tree: &Tree, reference: &Tree) -> Vec<bool> {
    let is_new = differences(tree, reference);
    if is_new.contains(&true) {
        return is_new;
    }
    let (is_lacking, reference_spans) = (differences(reference, tree), spans(reference));
    let children = reference.nodes().filter(|node| is_lacking[node.index()]).flat_map(Node::children);
    let orphans: FxHashSet<_> =
        children.map(|child| (child.label(), reference_spans[child.index()].clone())).collect();
    tree.nodes().zip(spans(tree)).map(|(node, span)| orphans.contains(&(node.label(), span))).collect()
}

/// The nodes from the root to the last word.
pub(super) fn frontier(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(tree.root()), |node| node.children().last())
}

/// The subtree at `top`, and its marked nodes. A phrase that ends before the `recent` last words is
/// only its label over its words, unless that would hide a mark.
pub(super) fn folded(tree: &Tree, top: Node<'_>, recent: usize, is_marked: &[bool]) -> (Tree, Vec<usize>) {
    let (spans, words): (_, Vec<Label>) = (spans(tree), tree.leaves().collect());
    let mut marks = Vec::new();
    // A seed is a node, or the leaf that stands for all the words of that node.
    let subtree = Tree::unfold((top, false), |(node, is_summary), children| {
        let span = spans[node.index()].clone();
        marks.push(!is_summary && is_marked[node.index()]);
        if is_summary {
            return abridged(&words[span]);
        }
        let is_old_phrase = span.end + recent <= words.len() && !node.is_leaf() && !node.is_preterminal();
        let holds_mark = || is_marked[node.index() + 1..node.end()].contains(&true);
        if is_old_phrase && node.index() != top.index() && !holds_mark() {
            children.push((node, true));
        } else {
            children.extend(node.children().map(|child| (child, false)));
        }
        node.label()
    });
    (subtree, (0..marks.len()).filter(|&node| marks[node]).collect())
}

fn abridged(words: &[Label]) -> Label {
    let short = |word: &Label| shortened(word.as_str(), 15);
    Label::new(&match words {
        [first, _, _, .., last] => format!("{} … {}", short(first), short(last)),
        _ => words.iter().map(short).collect::<Vec<_>>().join(" "),
    })
}
