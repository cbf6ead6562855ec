//! The connection paths of a treebank, indexed for building forests.

use rustc_hash::FxHashMap;
use treewise_core::tree::Label;

use super::{ConnectionPath, Corpus};

/// The distinct connection paths of some sentences, and how often each occurs.
#[derive(Clone, Debug)]
pub struct Inventory {
    /// Sorted, which puts paths that insert the same nodes side by side.
    pub(super) paths: Vec<(ConnectionPath, u64)>,
    pub(super) numbers: FxHashMap<ConnectionPath, usize>,
    pub(super) by_foot: FxHashMap<Label, Foot>,
}

/// The paths that end in one tag.
#[derive(Clone, Debug, Default)]
pub(super) struct Foot {
    /// The downward chains, as a trie that grows up from the foot, short ones first. The first is the foot
    /// alone.
    pub(super) chains: Vec<Chain>,
    /// Each at level 0, with whether it needs the root.
    by_anchor: FxHashMap<Label, Vec<(Choice, bool)>>,
}

/// A label above a shorter chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chain {
    pub(super) label: Label,
    pub(super) rest: usize,
}

/// One way to attach a word.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub(super) level: usize,
    /// Positions in `Inventory::paths` and `Foot::chains`.
    pub(super) path: usize,
    pub(super) chain: usize,
}

impl Inventory {
    /// The paths of `corpus`.
    pub fn new(corpus: &Corpus) -> Self {
        let mut counts: FxHashMap<&ConnectionPath, u64> = FxHashMap::default();
        for word in corpus.sentences.iter().flat_map(|sentence| &sentence.words) {
            *counts.entry(&word.path).or_default() += 1;
        }
        Self::from_counts(counts.into_iter().map(|(path, count)| (path.clone(), count)).collect())
    }

    pub(super) fn from_counts(mut paths: Vec<(ConnectionPath, u64)>) -> Self {
        paths.sort_unstable();
        let mut by_foot: FxHashMap<Label, Foot> = FxHashMap::default();
        let mut tops = vec![0; paths.len()];
        let mut known = FxHashMap::default();
        for depth in 0..=paths.iter().map(|(path, _)| path.down.len()).max().unwrap_or(0) {
            for ((path, _), top) in paths.iter().zip(&mut tops) {
                let chains = &mut by_foot.entry(path.foot).or_default().chains;
                if chains.is_empty() {
                    chains.push(Chain { label: path.foot, rest: 0 });
                }
                if let Some(&label) = path.down.iter().rev().nth(depth) {
                    *top = *known.entry((path.foot, label, *top)).or_insert_with(|| {
                        chains.push(Chain { label, rest: *top });
                        chains.len() - 1
                    });
                }
            }
        }
        for (number, ((path, _), chain)) in paths.iter().zip(tops).enumerate() {
            let entry = (Choice { level: 0, path: number, chain }, path.needs_root());
            by_foot.entry(path.foot).or_default().by_anchor.entry(path.anchor).or_default().push(entry);
        }
        let numbers = paths.iter().map(|(path, _)| path.clone()).zip(0..).collect();
        Self { paths, numbers, by_foot }
    }

    /// Each path with its count.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = (&ConnectionPath, u64)> {
        self.paths.iter().map(|(path, count)| (path, *count))
    }
}

impl Foot {
    /// Adds every way to attach this foot to a frontier with these labels, from the lowest up.
    pub(super) fn list_choices(&self, frontier: impl Iterator<Item = Label>, choices: &mut Vec<Choice>) {
        let mut frontier = frontier.enumerate().peekable();
        while let Some((level, anchor)) = frontier.next() {
            let at_root = frontier.peek().is_none();
            let entries = self.by_anchor.get(&anchor).into_iter().flatten();
            let fitting = entries.filter(|(_, needs_root)| at_root || !needs_root);
            choices.extend(fitting.map(|&(choice, _)| Choice { level, ..choice }));
        }
    }
}
