//! Learning from a label at every node, as a sentiment treebank has them.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use treewise_core::example::{Example, Item, top_phrase};
use treewise_core::format::{Columns, LabelFrom};
use treewise_core::tree::{Node, Tree};
use treewise_core::{Result, memory};

use super::PredictorSettings;

const BYTES_PER_PHRASE: usize = 400;

/// The example's first tree, and the position of its view.
pub(super) fn labelled_tree(example: &Example) -> Option<(usize, &Tree)> {
    example
        .views
        .iter()
        .enumerate()
        .find_map(|(position, view)| Some((position, view.items.iter().find_map(Item::tree)?)))
}

/// The nodes below the root whose labels are to be learnt.
pub(super) fn labelled_phrases<'a>(
    example: &'a Example,
    columns: &'a Columns,
) -> impl Iterator<Item = Node<'a>> {
    let tree = labelled_tree(example).filter(|_| columns.label_from == Some(LabelFrom::Nodes));
    let nodes = tree.into_iter().flat_map(|(_, tree)| tree.nodes().skip(top_phrase(tree).index() + 1));
    nodes.filter(|node| !node.is_leaf() && !columns.ignores(node.label().as_str()))
}

impl PredictorSettings {
    /// The `examples`, and after them each distinct phrase as one more, in the group of the first that has it. The gated
    /// cell needs none, as it scores all nodes of a tree at once.
    pub(super) fn with_phrases<'a>(&self, examples: &'a [Example]) -> Result<Cow<'a, [Example]>> {
        if self.columns.label_from != Some(LabelFrom::Nodes) || self.is_gated() {
            return Ok(examples.into());
        }
        let phrases = examples.iter().flat_map(|example| labelled_phrases(example, &self.columns));
        memory::check(phrases.map(|node| BYTES_PER_PHRASE + 24 * (node.end() - node.index())).sum())
            .map_err(|shortage| {
                shortage
                    .refusal("an example for each phrase", "use the gated cell, or the labels of the roots")
            })?;
        let mut all = examples.to_vec();
        let mut seen = FxHashSet::from_iter(
            examples.iter().filter_map(|example| Some(labelled_tree(example)?.1.clone())),
        );
        for (number, example) in examples.iter().enumerate() {
            all[number].group.get_or_insert_with(|| {
                example.query.clone().unwrap_or_else(|| format!("example {number}")).into()
            });
            let Some((view, _)) = labelled_tree(example) else { continue };
            for phrase in labelled_phrases(example, &self.columns)
                .map(Node::to_tree)
                .filter(|phrase| seen.insert(phrase.clone()))
            {
                let mut own =
                    Example { label: Some(phrase.root().label().to_string()), ..all[number].clone() };
                own.views[view].items = vec![Item::Tree(phrase)];
                all.push(own);
            }
        }
        Ok(all.into())
    }
}
