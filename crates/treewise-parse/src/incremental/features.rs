//! What the network sees of a state. Saved models depend on all of it.

use std::ops::Range;

use super::frontier::{Frontiers, MAX_CHILDREN, Position, State};
use super::moves::{NO_SYMBOL, Symbol};

/// How many words it sees. Each has a role, such as "the parent's key word", with its own projection.
pub(super) const ROLES: usize = 8;
/// How many labels it sees, each as a one-hot feature.
const SLOTS: usize = 24;

/// The roles and the slots that depend on the phrases above the state's own alone.
pub(super) const ROLES_ABOVE: Range<usize> = 5..8;
const SLOTS_ABOVE: Range<usize> = 12..22;

/// The bounds of the buckets for a phrase's length in words.
const LENGTHS: [Position; 9] = [1, 2, 3, 4, 6, 9, 13, 19, 28];
const DEPTHS: usize = 8;
const EARLIER_BITS: usize = 128;

/// The words that matter for the word at `position`.
pub(super) fn words(frontiers: &Frontiers, state: &State, position: Position) -> [Position; ROLES] {
    let (phrase, parent) = (&state.phrase, frontiers.parent(&state.phrase));
    let grandparent = frontiers.parent(parent);
    [
        position - 1,
        position.saturating_sub(2),
        phrase.key,
        phrase.recent[0].key,
        phrase.recent[1].key,
        parent.key,
        if parent.recent[0].key == parent.key { 0 } else { parent.recent[0].key },
        grandparent.key,
    ]
}

/// The number of features for a model with so many `symbols`.
pub(super) fn count(symbols: usize) -> usize {
    SLOTS * (symbols + 1) + 2 * EARLIER_BITS + usize::from(MAX_CHILDREN) + 1 + LENGTHS.len() + 1 + DEPTHS + 1
}

/// Hands each feature of the state before the word at `position` to `add`, with whether it is of the phrases above.
#[inline(always)]
pub(super) fn list(
    frontiers: &Frontiers,
    state: &State,
    position: Position,
    symbols: usize,
    mut add: impl FnMut(usize, bool),
) {
    let (phrase, parent) = (&state.phrase, frontiers.parent(&state.phrase));
    let grandparent = frontiers.parent(parent);
    let above = frontiers.parent(grandparent);
    let [last, before] = phrase.recent;
    let labels: [Symbol; SLOTS] = [
        phrase.label,
        parent.label,
        phrase.first,
        phrase.key_tag,
        phrase.third,
        last.label,
        last.first,
        last.last,
        last.key_tag,
        before.label,
        before.first,
        before.last,
        parent.key_tag,
        parent.recent[0].label,
        parent.recent[0].key_tag,
        parent.recent[1].label,
        parent.recent[1].first,
        grandparent.label,
        grandparent.recent[0].label,
        grandparent.key_tag,
        above.label,
        above.recent[0].label,
        state.tags[0],
        state.tags[1],
    ];
    for (slot, label) in labels.into_iter().enumerate() {
        // That there is no parent is worth a feature; the other gaps are not worth their time.
        if label != NO_SYMBOL || slot < 2 {
            add(slot * (symbols + 1) + symbols.min(label.into()), slot == 1 || SLOTS_ABOVE.contains(&slot));
        }
    }
    let mut first = SLOTS * (symbols + 1);
    // A feature for each label in the two bit sets. `bits & (bits - 1)` clears the lowest 1 bit.
    for (mut bits, is_above) in
        phrase.earlier.into_iter().chain(parent.earlier).zip([false, false, true, true])
    {
        while bits != 0 {
            add(first + bits.trailing_zeros() as usize, is_above);
            bits &= bits - 1;
        }
        first += 64;
    }
    let length = LENGTHS.partition_point(|&bound| bound <= position - phrase.start);
    let counts = [
        (phrase.children.into(), usize::from(MAX_CHILDREN) + 1, false),
        (length, LENGTHS.len() + 1, false),
        (phrase.depth as usize, DEPTHS, true),
    ];
    for (value, values, is_above) in counts {
        add(first + value.min(values - 1), is_above);
        first += values;
    }
}

/// The feature of the sentences from another domain, which only training sees.
pub(super) fn background(symbols: usize) -> usize {
    count(symbols) - 1
}
