//! Trees whose branches cross, as plain trees with their words in order.

use super::{Label, Node, Tree, TreeBuilder};

impl Tree {
    /// The tree with its n-th leaf at `positions[n]`, which are the numbers from 0 in any order.
    ///
    /// A phrase keeps the unbroken run of its words around its head: its first tag, or else its first child. The
    /// rest is raised to the lowest phrase that can hold it (Kübler's raising, or lifting for dependencies).
    pub(crate) fn in_word_order(&self, positions: &[usize]) -> Tree {
        if positions.is_sorted() {
            return self.clone();
        }
        let mut leaf_at = vec![0; positions.len()];
        let mut spans = vec![(0, 0); self.node_count()];
        for (leaf, &position) in self.nodes().filter(|node| node.is_leaf()).zip(positions) {
            leaf_at[position] = leaf.index();
            spans[leaf.index()] = (position, position);
        }
        // For each end of a run that was found so far, the other end. So no run is walked twice.
        let mut other_end: Vec<usize> = (0..positions.len()).collect();
        for node in self.nodes().rev() {
            let head = node.children().find(|child| child.is_preterminal()).or(node.children().next());
            let Some(head) = head else { continue };
            let is_below = |leaf: &usize| (node.index()..node.end()).contains(leaf);
            let (mut first, mut last) = spans[head.index()];
            while leaf_at[..first].last().is_some_and(is_below) {
                first = other_end[first - 1];
            }
            while leaf_at.get(last + 1).is_some_and(is_below) {
                last = other_end[last + 1];
            }
            (other_end[first], other_end[last], spans[node.index()]) = (last, first, (first, last));
        }

        let mut nodes: Vec<Node<'_>> = self.nodes().skip(1).collect();
        nodes.sort_by_key(|node| spans[node.index()].0);
        let (mut builder, mut open) = (TreeBuilder::new(self.root().label()), Vec::new());
        for node in nodes {
            let (first, last) = spans[node.index()];
            while open.pop_if(|end| *end < first).is_some() {
                builder.close();
            }
            builder.open(node.label());
            open.push(last);
        }
        builder.finish()
    }

    /// The plain tree of one in the discbracket format, whose leaves are numbered as in `(VB 0=Switch)`.
    pub(super) fn without_word_numbers(&self) -> Option<Tree> {
        let numbered = |leaf: Label| {
            let (number, word) = leaf.as_str().split_once('=')?;
            Some((number.parse::<usize>().ok()?, word))
        };
        let (numbers, words): (Vec<usize>, Vec<&str>) = self.leaves().map(numbered).collect::<Option<_>>()?;
        let mut sorted = numbers.clone();
        sorted.sort_unstable();
        // Empty elements that were removed leave gaps. A lone `1=2` is a word.
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) || sorted[0] > usize::from(sorted.len() > 1) {
            return None;
        }
        let positions: Vec<usize> =
            numbers.iter().map(|number| sorted.partition_point(|other| other < number)).collect();
        Some(self.with_leaves(words.into_iter().map(Label::new)).in_word_order(&positions))
    }

    /// The older discbracket format has only the numbers in the tree, as in `(VB 0)`, and the `sentence` beside it.
    /// Gives such a tree in the newer form.
    pub(crate) fn with_numbered_words(&self, sentence: &str) -> Option<Tree> {
        let numbers: Vec<usize> =
            self.leaves().map(|leaf| leaf.as_str().parse().ok()).collect::<Option<_>>()?;
        let (words, mut sorted) = (Vec::from_iter(sentence.split(' ')), numbers.clone());
        sorted.sort_unstable();
        let leaves = numbers.iter().map(|&number| Label::from(format!("{number}={}", words[number])));
        sorted.into_iter().eq(0..words.len()).then(|| self.with_leaves(leaves))
    }

    fn with_leaves(&self, mut leaves: impl Iterator<Item = Label>) -> Tree {
        let label = |node: Node<'_>| node.is_leaf().then(|| leaves.next()).flatten().unwrap_or(node.label());
        self.relabelled(&self.nodes().map(label).collect::<Vec<_>>())
    }
}
