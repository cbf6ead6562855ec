//! Each word's forest, built when it is asked for.

use std::cell::RefCell;

use treewise_core::tree::{Forest, Label, NodeId};
use treewise_learn::learn::Forests;

use super::corpus::{Sentence, Word};
use super::inventory::{Choice, Foot};
use super::prefix::Copying;
use super::{Corpus, Inventory};

/// For each word after the first of its sentence, the trees that the inventory's paths make of its
/// left context. A candidate's focus is its anchor.
#[derive(Clone)]
pub struct WordForests<'a> {
    pub(super) inventory: &'a Inventory,
    reduce: bool,
    pub(super) sites: Vec<Site<'a>>,
}

/// A word in its sentence.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) sentence: &'a Sentence,
    pub(super) word: &'a Word,
    /// The position of the word's own path in the inventory.
    gold_path: Option<usize>,
}

#[derive(Default)]
struct Scratch {
    choices: Vec<Choice>,
    copying: Copying,
    /// Each phrase of the frontier without, and with, its last child.
    frontier: Vec<(NodeId, NodeId)>,
    chains: Vec<Option<NodeId>>,
    /// Each candidate's highest node so far, and its anchor.
    growing: Vec<(NodeId, NodeId)>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl<'a> WordForests<'a> {
    /// With `reduce`, a tree keeps only the right frontier, the new path, and their nodes' children.
    pub fn new(corpus: &'a Corpus, inventory: &'a Inventory, reduce: bool) -> Self {
        let gold_path = |word: &Word| inventory.numbers.get(&*word.path).copied();
        let sites = corpus.sentences.iter().flat_map(|sentence| {
            sentence.words.iter().map(move |word| Site { sentence, word, gold_path: gold_path(word) })
        });
        Self { inventory, reduce, sites: sites.collect() }
    }

    /// The forests of the words whose tag passes `keep`.
    pub fn with_tags(&self, keep: impl Fn(Label) -> bool) -> Self {
        let sites = self.sites.iter().filter(|site| keep(site.word.path.foot)).copied().collect();
        Self { sites, ..*self }
    }

    /// Replaces `choices` with the candidates of forest `index`, and returns the gold one's position.
    pub(super) fn list_choices(&self, index: usize, choices: &mut Vec<Choice>) -> Option<usize> {
        let Site { sentence, word, gold_path } = self.sites[index];
        choices.clear();
        let frontier = sentence.prefixes.frontier(word.context).map(|open| open.label);
        self.inventory.by_foot.get(&word.path.foot)?.list_choices(frontier, choices);
        choices.iter().position(|choice| choice.level == word.level && Some(choice.path) == gold_path)
    }

    fn build(&self, index: usize, forest: &mut Forest, scratch: &mut Scratch) {
        let Site { sentence, word, .. } = self.sites[index];
        let Scratch { choices, copying, frontier, chains, growing } = scratch;
        forest.clear();
        forest.gold = self.list_choices(index, choices);
        let Some(foot) = self.inventory.by_foot.get(&word.path.foot) else { return };

        frontier.clear();
        let mut below = forest.leaf(word.context.last_tag);
        for open in sentence.prefixes.frontier(word.context) {
            let prefix = sentence.prefixes.copy_prefix(open, self.reduce, forest, copying);
            below = forest.extend(prefix, below);
            frontier.push((prefix, below));
        }
        add_chains(foot, choices, forest, chains);

        // Level by level, so that all copies of one phrase come together and make one batch.
        growing.clear();
        let mut choices = choices.iter().peekable();
        for (level, &(prefix, anchor)) in frontier.iter().enumerate() {
            for (top, _) in growing.iter_mut() {
                *top = forest.extend(prefix, *top);
            }
            let mut above_anchor: Option<(Label, NodeId)> = None;
            while let Some(choice) = choices.next_if(|choice| choice.level == level) {
                let Some(chain) = chains[choice.chain] else { continue };
                let Some((&lowest, higher)) = self.inventory.paths[choice.path].0.inserted.split_last()
                else {
                    let extended = forest.extend(anchor, chain);
                    growing.push((extended, extended));
                    continue;
                };
                let fork = match above_anchor {
                    Some((label, fork)) if label == lowest => fork,
                    _ => above_anchor.insert((lowest, wrap(forest, lowest, anchor))).1,
                };
                let fork = forest.extend(fork, chain);
                growing.push((higher.iter().rfold(fork, |top, &label| wrap(forest, label, top)), anchor));
            }
        }
        for &(root, anchor) in growing.iter() {
            forest.add_candidate(root, Some(anchor));
        }
    }
}

/// Fills `nodes` with the top node of each downward chain that `choices` use.
fn add_chains(foot: &Foot, choices: &[Choice], forest: &mut Forest, nodes: &mut Vec<Option<NodeId>>) {
    let tag = forest.leaf(foot.chains[0].label);
    nodes.clear();
    nodes.resize(foot.chains.len(), None);
    // The tag is a placeholder that marks the chains in use, until each gets its own node.
    for choice in choices {
        let mut chain = choice.chain;
        while nodes[chain].replace(tag).is_none() {
            chain = foot.chains[chain].rest;
        }
    }
    for (index, chain) in foot.chains.iter().enumerate().skip(1) {
        nodes[index] = nodes[index].and(nodes[chain.rest]).map(|rest| wrap(forest, chain.label, rest));
    }
}

fn wrap(forest: &mut Forest, label: Label, child: NodeId) -> NodeId {
    let prefix = forest.leaf(label);
    forest.extend(prefix, child)
}

impl Forests for WordForests<'_> {
    fn count(&self) -> usize {
        self.sites.len()
    }

    fn forest<'a>(&'a self, index: usize, buffer: &'a mut Forest) -> &'a Forest {
        SCRATCH.with_borrow_mut(|scratch| self.build(index, buffer, scratch));
        buffer
    }
}
