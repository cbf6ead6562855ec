//! What the model remembers of an incremental tree: a summary of each phrase on its right frontier.
//!
//! Trees with equal summaries have the same future, so the beam merges them, as in a graph-structured stack.

use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use treewise_core::lexical::KeyWordScan;

use super::moves::{Moves, NO_SYMBOL, Path, Shape, Symbol};

/// A word's place in the sentence, from 1; 0 stands for no word.
pub(super) type Position = u32;

/// A finished phrase, or a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Child {
    pub(super) label: Symbol,
    /// The labels of its own first and last children.
    pub(super) first: Symbol,
    pub(super) last: Symbol,
    pub(super) key_tag: Symbol,
    pub(super) key: Position,
}

/// An open phrase, with the children that are finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Phrase {
    pub(super) label: Symbol,
    pub(super) first: Symbol,
    /// The last two children, from the right, and the label of the one before them.
    pub(super) recent: [Child; 2],
    pub(super) third: Symbol,
    /// Up to [`MAX_CHILDREN`].
    pub(super) children: u8,
    /// The key word so far, and its tag.
    pub(super) key: Position,
    pub(super) key_tag: Symbol,
    key_scan: KeyWordScan,
    /// A 128-bit set of the labels of the children before the last two. A label has the bit of its number
    /// modulo 128.
    pub(super) earlier: [u64; 2],
    pub(super) start: Position,
    /// The number of open phrases from the root down to this one.
    pub(super) depth: u32,
    /// Its number among the [`Frontiers`].
    pub(super) parent: Option<u32>,
}

pub(super) const MAX_CHILDREN: u8 = 6;

/// An incremental tree, with one phrase of its frontier in focus and all below that closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) phrase: Phrase,
    /// The tags of the last words, from the right.
    pub(super) tags: [Symbol; 2],
}

/// The phrases above those in focus. They are hash-consed, so states compare in constant time.
#[derive(Default)]
pub(super) struct Frontiers {
    phrases: IndexSet<Phrase, FxBuildHasher>,
}

impl Child {
    const NONE: Self =
        Self { label: NO_SYMBOL, first: NO_SYMBOL, last: NO_SYMBOL, key_tag: NO_SYMBOL, key: 0 };
}

/// In a few wide steps, since each waits for the one before.
impl Hash for Phrase {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let labels =
            |labels: [Symbol; 4]| labels.into_iter().fold(0, |bits, label| bits << 16 | u64::from(label));
        let places = |first: u32, second: u32| u64::from(first) << 32 | u64::from(second);
        state.write_u64(labels([self.label, self.first, self.third, self.key_tag]));
        self.recent
            .iter()
            .for_each(|child| state.write_u64(labels([child.label, child.first, child.last, child.key_tag])));
        state.write_u64(places(self.recent[0].key, self.recent[1].key) ^ self.earlier[0]);
        state.write_u64(places(self.key, self.start) ^ self.earlier[1]);
        state.write_u64(places(self.parent.unwrap_or(u32::MAX), self.children.into()));
    }
}

impl Phrase {
    pub(super) const NONE: Self = Self {
        label: NO_SYMBOL,
        first: NO_SYMBOL,
        recent: [Child::NONE; 2],
        third: NO_SYMBOL,
        children: 0,
        key: 0,
        key_tag: NO_SYMBOL,
        key_scan: KeyWordScan::Start,
        earlier: [0; 2],
        start: 0,
        depth: 0,
        parent: None,
    };

    pub(super) fn is_root(&self) -> bool {
        self.parent.is_none()
    }

    /// Without what says where it hangs.
    pub(super) fn alone(self) -> Self {
        Self { depth: 0, parent: None, ..self }
    }

    /// The phrase with one more finished child.
    fn with(mut self, child: Child) -> Self {
        if self.children == 0 {
            self.first = child.label;
        }
        if self.key_scan.advance(child.first == NO_SYMBOL) {
            (self.key, self.key_tag) = (child.key, child.key_tag);
        }
        self.third = self.recent[1].label;
        if self.third != NO_SYMBOL {
            self.earlier[usize::from(self.third / 64 % 2)] |= 1 << (self.third % 64);
        }
        self.recent = [child, self.recent[0]];
        self.children = MAX_CHILDREN.min(self.children + 1);
        self
    }

    fn closed(&self) -> Child {
        let Self { label, first, key, key_tag, .. } = *self;
        Child { label, first, last: self.recent[0].label, key_tag, key }
    }
}

impl State {
    /// Before the first word.
    pub(super) fn start(moves: &Moves) -> Self {
        Self { phrase: Phrase { label: moves.start(), start: 1, ..Phrase::NONE }, tags: [NO_SYMBOL; 2] }
    }
}

impl Frontiers {
    /// With the hash and the index of each phrase.
    pub(super) fn bytes(&self) -> usize {
        self.phrases.len() * (size_of::<Phrase>() + 3 * size_of::<usize>())
    }

    pub(super) fn clear(&mut self) {
        self.phrases.clear();
    }

    /// Above the root is [`Phrase::NONE`].
    pub(super) fn parent(&self, phrase: &Phrase) -> &Phrase {
        phrase.parent.map_or(&Phrase::NONE, |index| &self.phrases[index as usize])
    }

    /// The open phrases from `lowest` up to the root.
    pub(super) fn open<'a>(&'a self, lowest: &'a Phrase) -> impl Iterator<Item = &'a Phrase> {
        std::iter::successors(Some(lowest), |phrase| Some(self.parent(phrase)))
            .take_while(|phrase| phrase.depth > 0)
    }

    /// Closes the phrase in focus, unless it is the root.
    pub(super) fn close(&self, state: &State) -> Option<State> {
        let parent = self.phrases[state.phrase.parent? as usize];
        Some(State { phrase: parent.with(state.phrase.closed()), tags: state.tags })
    }

    /// Joins the word at `position` to the phrase in focus.
    pub(super) fn attach(&mut self, state: &State, moves: &Moves, path: &Path, position: Position) -> State {
        self.attach_by(state, moves, (path.tag, moves.shape(path)), position)
    }

    /// The same by a path that the model need not have.
    pub(super) fn attach_by(
        &mut self,
        state: &State,
        moves: &Moves,
        (tag, shape): (Symbol, &Shape),
        position: Position,
    ) -> State {
        let key_scan = if moves.has_heads() { KeyWordScan::BeforeHead } else { KeyWordScan::Start };
        let (empty, anchor) = (Phrase { key_scan, ..Phrase::NONE }, state.phrase);
        let mut lowest = anchor;
        if let [top, lower @ ..] = &shape.inserted[..] {
            let Phrase { start, depth, parent, .. } = anchor;
            let top = Phrase { label: *top, start, depth, parent, ..empty };
            lowest = self.open_below(top, lower, Phrase { start, ..empty }).with(anchor.closed());
        }
        lowest = self.open_below(lowest, &shape.down, Phrase { start: position, ..empty });
        let child = Child { label: tag, key_tag: tag, key: position, ..Child::NONE };
        State { phrase: lowest.with(child), tags: [tag, state.tags[0]] }
    }

    /// Opens a chain of phrases under `top`, each like `empty`, and returns the lowest.
    fn open_below(&mut self, top: Phrase, labels: &[Symbol], empty: Phrase) -> Phrase {
        labels.iter().fold(top, |above, &label| {
            // The start of the sentence is no phrase.
            let parent = (above.depth > 0).then(|| self.phrases.insert_full(above).0 as u32);
            Phrase { label, depth: above.depth + 1, parent, ..empty }
        })
    }
}
