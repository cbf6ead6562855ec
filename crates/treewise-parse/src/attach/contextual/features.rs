//! The features of each way to attach a word. Saved models depend on every detail of this file.

use treewise_core::tree::Label;
use treewise_nn::hashing::{hash, hash_text};
use treewise_nn::log_linear::LogLinear;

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
    /// The logarithm of its count in the inventory, rounded down.
    frequency: u64,
}

impl PathKeys {
    pub(super) fn parts(self) -> [u64; 3] {
        [self.whole, self.top, self.chain]
    }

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

/// The active features of one word's choices, as rows of the model. It is reused from word to word.
#[derive(Default)]
pub(super) struct Features {
    /// The features of closing each phrase of the frontier, and then those of each choice.
    rows: Vec<u32>,
    /// Where each of those lists ends.
    ends: Vec<usize>,
    levels: usize,
}

impl Features {
    pub(super) fn find(
        &mut self,
        context: &Context,
        choices: &[Choice],
        paths: &[PathKeys],
        model: &LogLinear,
    ) {
        self.rows.clear();
        self.ends.clear();
        self.levels = context.frontier.len();
        for level in 0..self.levels {
            self.rows.extend(of_closing(context, level).into_iter().map(|feature| model.row(feature)));
            self.ends.push(self.rows.len());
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
                    self.rows.extend(parts.iter().map(|&part| model.row(hash([part, key]))));
                }
                self.rows.push(model.row(hash([path.frequency])));
                self.ends.push(self.rows.len());
            }
        }
    }

    /// The positions in `rows` of a list.
    fn list(&self, number: usize) -> std::ops::Range<usize> {
        number.checked_sub(1).map_or(0, |earlier| self.ends[earlier])..self.ends[number]
    }

    /// Replaces `scores` with each choice's score, from its features and those of each phrase that it closes.
    pub(super) fn sum(
        &self,
        choices: &[Choice],
        scores: &mut Vec<f64>,
        model: &LogLinear<impl Copy + Into<f32>>,
    ) {
        let sum = |number: usize| f64::from(model.score(&self.rows[self.list(number)]));
        let (mut closed, mut below) = (0, 0.0);
        scores.clear();
        for (choice, number) in choices.iter().zip(self.levels..) {
            below += (closed..choice.level).map(sum).sum::<f64>();
            closed = choice.level;
            scores.push(below + sum(number));
        }
    }

    /// Each list of rows, with its gradient: the sum of `d_scores` over the choices that use it.
    pub(super) fn with_gradients<'a>(
        &'a self,
        choices: &'a [Choice],
        d_scores: &'a [f64],
    ) -> impl Iterator<Item = (&'a [u32], f64)> {
        let above = move |level: usize| {
            d_scores[choices.partition_point(|choice| choice.level <= level)..].iter().sum()
        };
        let gradients = (0..self.levels).map(above).chain(d_scores.iter().copied());
        gradients.enumerate().map(|(number, gradient)| (&self.rows[self.list(number)], gradient))
    }
}

/// Hashes each feature with its template's number, counted from `first`.
fn numbered(context: &Context, first: u64, by_tags: &[u64], by_words: &[u64]) -> Vec<u64> {
    let parts = by_tags.iter().chain(if context.has_words { by_words } else { &[] });
    parts.zip(first..).map(|(&part, number)| hash([number, part])).collect()
}

fn phrase(context: &Context, level: Option<usize>) -> Phrase {
    level.and_then(|level| context.frontier.get(level)).copied().unwrap_or_default()
}

/// That a phrase ends before this word.
fn of_closing(context: &Context, level: usize) -> Vec<u64> {
    let (closed, parent, [word, previous, ..]) =
        (context.frontier[level], phrase(context, Some(level + 1)), context.tokens);
    let ending = hash([closed.label, closed.recent[0], closed.recent[1]]);
    let by_tags = [
        closed.production,
        ending,
        hash([closed.label, word.tag]),
        hash([closed.production, word.tag]),
        hash([ending, word.tag]),
        hash([closed.label, closed.recent[0], parent.label, word.tag]),
        hash([closed.label, closed.first.tag, closed.before.tag, word.tag]),
        hash([closed.label, closed.length, word.tag]),
    ];
    let by_words = [
        hash([closed.label, word.word]),
        hash([closed.label, closed.key.word, closed.recent[0]]),
        hash([closed.label, previous.word]),
    ];
    numbered(context, 100, &by_tags, &by_words)
}

/// What decides the chain down to the word, wherever it is attached.
fn of_word(context: &Context) -> Vec<u64> {
    let [word, previous, second, _] = context.tokens;
    let by_tags = [0, previous.tag, hash([previous.tag, second.tag])];
    let by_words = [
        word.word,
        word.suffix,
        previous.word,
        hash([word.word, previous.tag]),
        hash([word.word, previous.word]),
    ];
    numbered(context, 200, &by_tags, &by_words)
}

/// What is crossed with the whole path and with its top; with its top alone; and with its kind.
fn of_anchor(context: &Context, level: usize) -> [Vec<u64>; 3] {
    let [below, anchor, parent, grandparent] =
        [level.checked_sub(1), Some(level), Some(level + 1), Some(level + 2)]
            .map(|level| phrase(context, level));
    let [word, previous, second, third] = context.tokens;
    let closed = context.frontier[..level].iter().fold(0, |sum, phrase| hash([sum, phrase.label]));
    let alike_below =
        context.frontier[..level].iter().filter(|phrase| phrase.label == anchor.label).count().min(3) as u64;
    let (last_two, height) = (hash([anchor.recent[0], anchor.recent[1]]), level.min(6) as u64);
    let fine = [
        0,
        anchor.recent[0],
        last_two,
        anchor.production,
        hash([anchor.recent[0], parent.label]),
        hash([parent.label, parent.recent[1]]),
        previous.tag,
        hash([anchor.recent[0], previous.tag, second.tag]),
        anchor.key.tag,
    ];
    let coarse = [
        hash([last_two, anchor.recent[2]]),
        hash([anchor.production, parent.label]),
        parent.production,
        hash([parent.label, grandparent.label, parent.first.tag]),
        hash([anchor.first_child, anchor.recent[0], anchor.key.tag]),
        hash([anchor.before.tag, anchor.first.tag]),
        below.production,
        hash([below.label, below.key.tag, anchor.recent[1]]),
        hash([anchor.length, anchor.recent[0]]),
        hash([previous.tag, second.tag, third.tag]),
        hash([height, alike_below]),
        closed,
    ];
    let general = [
        height,
        hash([anchor.label, alike_below]),
        hash([anchor.label, anchor.recent[0], parent.label]),
        anchor.production,
        hash([anchor.label, closed]),
    ];
    let coarse_words = [
        hash([anchor.key.word, word.word]),
        hash([anchor.key.word, anchor.recent[0]]),
        hash([anchor.key.suffix, word.word]),
        hash([word.word, anchor.recent[0]]),
        hash([word.word, parent.label]),
        anchor.first.word,
        anchor.before.word,
        hash([parent.key.word, parent.label]),
        hash([below.first.word, below.label]),
        hash([below.first.word, word.word]),
        hash([previous.word, second.word]),
    ];
    [
        numbered(context, 300, &fine, &[word.word, previous.word, anchor.key.word]),
        numbered(context, 400, &coarse, &coarse_words),
        numbered(context, 500, &general, &[]),
    ]
}
