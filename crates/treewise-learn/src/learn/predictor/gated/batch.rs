//! Examples as the network's input.

use treewise_core::example::{Example, Item, word_positions};
use treewise_core::tree::{Label, Node, Tree};
use treewise_core::{Result, memory};
use treewise_nn::Parent;
use treewise_nn::simd::{TILE, Tile, floats_mut};

use super::GatedNetwork;
use crate::kernel::encoded::{STEPS, WORDS};
use crate::learn::predictor::network::BASE_GAIN;
use crate::learn::predictor::phrases::labelled_tree;

/// The nodes of some examples, each after its parent.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) parents: Vec<Parent>,
    /// The row of each node's label.
    pub(super) labels: Vec<usize>,
    /// The nodes that have a word, each with the row of its embedding, and their given vectors.
    pub(super) words: Vec<(usize, usize)>,
    pub(super) vectors: Vec<Tile>,
    /// The nodes that get outputs, each with its base score. An example's root comes before its phrases.
    pub(super) scored: Vec<(usize, f32)>,
}

/// Each node of the network for `tree`, with its label and its word. A tag and its word make one, as in the paper.
pub(super) fn cells(tree: &Tree) -> impl Iterator<Item = (Node<'_>, Option<Label>, Option<Label>)> {
    let mut is_word = vec![false; tree.node_count()];
    word_positions(tree).into_iter().for_each(|word| is_word[word] = true);
    tree.nodes().filter_map(move |node| {
        let has_word =
            |tag: Node<'_>| tag.is_preterminal() && !is_word[tag.index()] && is_word[tag.index() + 1];
        match is_word[node.index()] {
            true if node.index().checked_sub(1).is_some_and(|before| has_word(tree.node(before))) => None,
            true => Some((node, None, Some(node.label()))),
            false => {
                Some((node, Some(node.label()), has_word(node).then(|| tree.node(node.index() + 1).label())))
            }
        }
    })
}

impl Batch {
    /// `phrases` are nodes of the example's first tree that need outputs too. Several trees get one node above them.
    pub(super) fn add(&mut self, network: &GatedNetwork, example: &Example, phrases: &[usize]) -> Result<()> {
        let (design, mut trees) = (&network.design, Vec::new());
        for view in &design.views {
            let vectors =
                (design.encoded > 0).then(|| example.view(&format!("{view}{WORDS}"))).transpose()?;
            for (slot, item) in example.view(view)?.iter().enumerate() {
                let numbers =
                    if let Some(Item::Encoded(numbers)) = vectors.and_then(|vectors| vectors.get(slot)) {
                        &numbers[..]
                    } else {
                        &[]
                    };
                trees.push(match item {
                    Item::Tree(tree) => Some((tree, numbers)),
                    Item::Empty => None,
                    _ => return Err(example.wrong_kind(view, item, "a tree").into()),
                });
            }
        }
        let nodes =
            self.parents.len() + trees.iter().flatten().map(|(tree, _)| tree.node_count()).sum::<usize>();
        memory::check(nodes * network.layout.bytes_per_node()).map_err(|shortage| {
            shortage.refusal(format_args!("{}: this example's batch", example.place), "use fewer units")
        })?;
        let (root, is_single) = (self.parents.len(), matches!(trees[..], [Some(_)]));
        self.scored.push((root, BASE_GAIN * example.base_score.unwrap_or_default() as f32));
        if !is_single {
            self.parents.push(None);
            self.labels.push(design.labels.len());
        }
        for (position, (tree, numbers)) in
            trees.into_iter().enumerate().filter_map(|(position, tree)| Some((position, tree?)))
        {
            let numbered = self.add_tree(network, tree, (!is_single).then_some((root, position)), numbers);
            if labelled_tree(example).is_some_and(|(_, first)| std::ptr::eq(first, tree)) {
                self.scored.extend(phrases.iter().map(|&phrase| (numbered[phrase], 0.0)));
            }
        }
        Ok(())
    }

    /// Gives the number of each of its nodes in the batch.
    fn add_tree(&mut self, network: &GatedNetwork, tree: &Tree, above: Parent, numbers: &[i8]) -> Vec<usize> {
        let GatedNetwork { design, vectors, layout, .. } = network;
        let (mut parents, mut numbered) = (vec![above; tree.node_count()], vec![0; tree.node_count()]);
        let mut encoded = numbers.chunks(design.encoded.max(1));
        for (node, label, word) in cells(tree) {
            let own = self.parents.len();
            numbered[node.index()] = own;
            node.children()
                .enumerate()
                .for_each(|(position, child)| parents[child.index()] = Some((own, position)));
            self.parents.push(parents[node.index()]);
            self.labels.push(
                label.and_then(|label| design.labels.get_index_of(&label)).unwrap_or(design.labels.len()),
            );
            let Some(word) = word else { continue };
            self.words.push((own, design.words.get_index_of(&word).unwrap_or(design.words.len())));
            let first = self.vectors.len();
            self.vectors.resize(first + layout.given_width, Tile::ZERO);
            let (of_encoder, rest) = floats_mut(&mut self.vectors[first..])
                .split_at_mut(design.encoded.min(layout.given_width * TILE));
            of_encoder
                .iter_mut()
                .zip(encoded.next().unwrap_or_default())
                .for_each(|(input, &number)| *input = f32::from(number) / STEPS);
            // They have length 1, and their numbers get a variance of 1.
            let vector = vectors.as_ref().and_then(|vectors| vectors.of(word.as_str())).unwrap_or_default();
            rest.iter_mut()
                .zip(vector)
                .for_each(|(input, number)| *input = number * (vector.len() as f32).sqrt());
        }
        numbered
    }
}
