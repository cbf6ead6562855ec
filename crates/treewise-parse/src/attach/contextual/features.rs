//! The features of each way to attach a word. Saved models depend on every detail of this file.

use treewise_core::tree::Label;
use treewise_nn::hashing::{hash, hash_text, slot};

use super::context::{Context, Phrase};
use crate::attach::ConnectionPath;
use crate::attach::inventory::Choice;

/// The parts of a path, as hashes. A rare path shares some of them with common ones.
#[derive(Clone, Copy)]
pub(super) struct PathKeys {
    whole: u64,
    /// What the anchor sees of it: the inserted nodes, and the top of the chain.
    top: u64,
    /// The chain down to the foot.
    chain: u64,
    /// Whether nodes are inserted, and the foot.
    kind: u64,
    /// How often it occurs in the inventory, roughly.
    frequency: u64,
}

impl PathKeys {
    pub(super) fn new(path: &ConnectionPath, count: u64) -> Self {
        let fold = |start: u64, labels: &[Label]| {
            labels.iter().fold(start, |sum, label| hash([sum, hash_text(label.as_str())]))
        };
        let (above, chain) =
            (fold(fold(1, &[path.anchor]), &path.inserted), fold(fold(2, &[path.foot]), &path.down));
        Self {
            whole: hash([above, chain]),
            top: fold(hash([3, above]), &[path.down.first().copied().unwrap_or(path.foot)]),
            chain,
            kind: fold(4 + u64::from(path.inserted.is_empty()), &[path.foot]),
            frequency: count.max(1).ilog2().into(),
        }
    }
}

/// Slots in the table of weights. It serves as a buffer for one word after another.
#[derive(Default)]
pub(in crate::attach) struct Features {
    /// The features of closing each phrase of the frontier, and then those of each choice.
    pub(super) slots: Vec<u32>,
    /// Where each of those lists ends.
    ends: Vec<usize>,
    levels: usize,
}

impl Features {
    pub(super) fn find(&mut self, context: &Context, choices: &[Choice], paths: &[PathKeys], slots: usize) {
        self.slots.clear();
        self.ends.clear();
        self.levels = context.frontier.len();
        for level in 0..self.levels {
            self.slots.extend(of_closing(context, level).into_iter().map(|own| slot(own, slots) as u32));
            self.ends.push(self.slots.len());
        }
        let of_word = of_word(context);
        for choices in choices.chunk_by(|first, second| first.level == second.level) {
            let [fine, coarse, general] = of_anchor(context, choices[0].level);
            for path in choices.iter().map(|choice| paths[choice.path]) {
                let crossed = [
                    (&fine, path.whole),
                    (&fine, path.top),
                    (&coarse, path.top),
                    (&general, path.kind),
                    (&of_word, path.chain),
                ];
                for (parts, key) in crossed {
                    self.slots.extend(parts.iter().map(|&part| slot(hash([part, key]), slots) as u32));
                }
                self.slots.push(slot(hash([path.frequency]), slots) as u32);
                self.ends.push(self.slots.len());
            }
        }
    }

    /// The positions in `slots` of a list.
    fn list(&self, number: usize) -> std::ops::Range<usize> {
        number.checked_sub(1).map_or(0, |earlier| self.ends[earlier])..self.ends[number]
    }

    /// Replaces `scores` with each choice's sum: its own features, and those of all that it closes.
    pub(super) fn sum(&self, choices: &[Choice], scores: &mut Vec<f64>, weight: impl Fn(u32) -> f32) {
        let sum = |number: usize| {
            f64::from(self.slots[self.list(number)].iter().map(|&slot| weight(slot)).sum::<f32>())
        };
        let (mut closed, mut below) = (0, 0.0);
        scores.clear();
        for (choice, number) in choices.iter().zip(self.levels..) {
            below += (closed..choice.level).map(sum).sum::<f64>();
            closed = choice.level;
            scores.push(below + sum(number));
        }
    }

    /// Each list of slots, with the sum of the `slopes` of the choices that have it.
    pub(super) fn with_slopes<'a>(
        &'a self,
        choices: &'a [Choice],
        slopes: &'a [f64],
    ) -> impl Iterator<Item = (&'a [u32], f64)> {
        let above = move |level: usize| {
            slopes[choices.partition_point(|choice| choice.level <= level)..].iter().sum()
        };
        let slopes = (0..self.levels).map(above).chain(slopes.iter().copied());
        slopes.enumerate().map(|(number, slope)| (&self.slots[self.list(number)], slope))
    }
}

/// Makes each of `parts` a feature of its own kind.
fn numbered(first: u64, parts: impl IntoIterator<Item = u64>) -> Vec<u64> {
    parts.into_iter().zip(first..).map(|(part, number)| hash([number, part])).collect()
}

fn phrase(context: &Context, level: Option<usize>) -> Phrase {
    level.and_then(|level| context.frontier.get(level)).copied().unwrap_or_default()
}

/// That a phrase ends before this word.
fn of_closing(context: &Context, level: usize) -> Vec<u64> {
    let (own, parent, [word, previous, ..]) =
        (context.frontier[level], phrase(context, Some(level + 1)), context.tokens);
    let ending = hash([own.label, own.recent[0], own.recent[1]]);
    let by_tags = [
        own.production,
        ending,
        hash([own.label, word.tag]),
        hash([own.production, word.tag]),
        hash([ending, word.tag]),
        hash([own.label, own.recent[0], parent.label, word.tag]),
        hash([own.label, own.first.tag, own.before.tag, word.tag]),
        hash([own.label, own.length, word.tag]),
    ];
    let by_words = [
        hash([own.label, word.word]),
        hash([own.label, own.key.word, own.recent[0]]),
        hash([own.label, previous.word]),
    ];
    numbered(100, by_tags.into_iter().chain(by_words.into_iter().filter(|_| context.has_words)))
}

/// What decides the chain down to the word, wherever it is attached.
fn of_word(context: &Context) -> Vec<u64> {
    let [word, previous, second, _] = context.tokens;
    let by_tags = [0, previous.tag, hash([previous.tag, second.tag])];
    let by_words = [
        word.word,
        word.ending,
        previous.word,
        hash([word.word, previous.tag]),
        hash([word.word, previous.word]),
    ];
    numbered(200, by_tags.into_iter().chain(by_words.into_iter().filter(|_| context.has_words)))
}

/// What is crossed with the whole path and with its top; with its top alone; and with its kind.
fn of_anchor(context: &Context, level: usize) -> [Vec<u64>; 3] {
    let [below, own, parent, grandparent] =
        [level.checked_sub(1), Some(level), Some(level + 1), Some(level + 2)].map(|own| phrase(context, own));
    let [word, previous, second, third] = context.tokens;
    let closed = context.frontier[..level].iter().fold(0, |sum, phrase| hash([sum, phrase.label]));
    let alike_below =
        context.frontier[..level].iter().filter(|phrase| phrase.label == own.label).count().min(3) as u64;
    let (last_two, height) = (hash([own.recent[0], own.recent[1]]), level.min(6) as u64);
    let fine = [
        0,
        own.recent[0],
        last_two,
        own.production,
        hash([own.recent[0], parent.label]),
        hash([parent.label, parent.recent[1]]),
        previous.tag,
        hash([own.recent[0], previous.tag, second.tag]),
        own.key.tag,
    ];
    let coarse = [
        hash([last_two, own.recent[2]]),
        hash([own.production, parent.label]),
        parent.production,
        hash([parent.label, grandparent.label, parent.first.tag]),
        hash([own.first_child, own.recent[0], own.key.tag]),
        hash([own.before.tag, own.first.tag]),
        below.production,
        hash([below.label, below.key.tag, own.recent[1]]),
        hash([own.length, own.recent[0]]),
        hash([previous.tag, second.tag, third.tag]),
        hash([height, alike_below]),
        closed,
    ];
    let general = [
        height,
        hash([own.label, alike_below]),
        hash([own.label, own.recent[0], parent.label]),
        own.production,
        hash([own.label, closed]),
    ];
    let words = |parts: &[u64]| parts.iter().copied().filter(|_| context.has_words).collect::<Vec<_>>();
    let coarse_words = [
        hash([own.key.word, word.word]),
        hash([own.key.word, own.recent[0]]),
        hash([own.key.ending, word.word]),
        hash([word.word, own.recent[0]]),
        hash([word.word, parent.label]),
        own.first.word,
        own.before.word,
        hash([parent.key.word, parent.label]),
        hash([below.first.word, below.label]),
        hash([below.first.word, word.word]),
        hash([previous.word, second.word]),
    ];
    [
        numbered(300, fine.into_iter().chain(words(&[word.word, previous.word, own.key.word]))),
        numbered(400, coarse.into_iter().chain(words(&coarse_words))),
        numbered(500, general),
    ]
}
