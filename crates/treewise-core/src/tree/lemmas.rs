//! Treebanks that write a lemma after each word, as AnCora does in `(ncfp000 ranas rana)`.

use super::{Node, Tree, TreeBuilder, Visit};

/// Whether nearly every node with leaves has just two, of which the second often starts like the first.
/// Several words under one phrase, as in `(NP the dog)`, do not.
pub(crate) fn have_lemmas<'a>(trees: impl Iterator<Item = &'a Tree>) -> bool {
    let (mut pairs, mut alike, mut others) = (0, 0, 0);
    for node in trees.flat_map(Tree::nodes).filter(|node| node.children().any(Node::is_leaf)) {
        match pair_under(node).map(|pair| pair.map(|leaf| leaf.label().as_str())) {
            Some([word, lemma]) => {
                let start = |text: &'static str| text.chars().flat_map(char::to_lowercase).take(3);
                pairs += 1;
                alike += usize::from(word.chars().nth(1).is_some() && start(word).eq(start(lemma)));
            }
            // An empty element has no lemma.
            None if node.children().all(|leaf| leaf.label().as_str().starts_with('*')) => {}
            None => others += 1,
        }
        if others > pairs + 100 {
            return false;
        }
    }
    pairs > 4 * others && 4 * alike >= pairs
}

fn pair_under(node: Node<'_>) -> Option<[Node<'_>; 2]> {
    let mut children = node.children();
    (node.end() == node.index() + 3).then(|| Some([children.next()?, children.next()?]))?
}

impl Tree {
    /// The tree without the second leaf of each node that holds just two.
    pub(crate) fn without_second_leaves(&self) -> Tree {
        let is_lemma = |node: Node<'_>| node.index() > 1 && pair_under(self.node(node.index() - 2)).is_some();
        let mut builder = TreeBuilder::new(self.root().label());
        for visit in self.walk().skip(1) {
            match visit {
                Visit::Enter(node) if !is_lemma(node) => builder.open(node.label()),
                Visit::Leave(node) if !is_lemma(node) => builder.close(),
                _ => {}
            }
        }
        builder.finish()
    }
}
