//! A reachability filter: from the words alone, where each item can end and each step can split. It never
//! rules out what could be in a parse.
//!
//! Most prefixes of a treebank's rules hold a tag that the sentence lacks, or need one next that occurs in
//! few places. A bottom-up pass finds where each item can end, and a top-down pass keeps the ends from which
//! it can be completed.
//!
//! A set of positions is a `u64`, so one operation treats all of them. A long sentence is filtered a window
//! at a time. Position `n` is the end of the `n`th word, and in the window after `base`:
//!
//! | Bit | Position |
//! |---|---|
//! | 0 | Any up to `base` |
//! | 1 to 61 | `base + bit`, which is in the window |
//! | 62 | The next, where a one-word right child of the window's last split ends |
//! | 63 | Any later one |

use super::BinarizedGrammar;
use super::binarized::Step;

/// The positions that one filter serves.
pub(super) const WINDOW: usize = 61;
/// The two bits that each stand for many positions.
const EARLIER: u64 = 1;
const LATER: u64 = 1 << 63;

/// Transposes `sets`: for each position of a window, the sorted indices of the sets that hold it. `words` is
/// the number from the start of the window on.
fn by_position(sets: &[u64], capacity: usize, words: usize) -> Vec<Vec<u32>> {
    let mut lists: Vec<Vec<u32>> = (0..words.min(WINDOW)).map(|_| Vec::with_capacity(capacity)).collect();
    let in_window = (1 << lists.len()) - 1;
    for (block, first) in sets.chunks(64).zip((0..).step_by(64)) {
        // Most sets are empty. A mask of the others skips them without an unpredictable branch for each.
        let non_empty = block.iter().rev().fold(0, |bits, &set| bits << 1 | u64::from(set != 0));
        for index in set_bits(non_empty) {
            // The shift drops `EARLIER`, and the mask all that follows the window.
            set_bits(block[index] >> 1 & in_window)
                .for_each(|position| lists[position].push(first + index as u32));
        }
    }
    lists
}

/// The indices of the 1 bits, from the lowest.
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        // Clears the lowest 1 bit.
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// What may occur at each position of one window.
pub(super) struct ReachabilityFilter {
    items: Vec<Vec<u32>>,
    steps: Vec<Vec<u32>>,
}

impl ReachabilityFilter {
    /// For the window of positions after `base`, a multiple of [`WINDOW`].
    pub(super) fn new(grammar: &BinarizedGrammar, tokens: &[Option<u32>], base: usize) -> Self {
        let bit = |position: usize| 1_u64 << position.saturating_sub(base).min(63);
        let anywhere = (1..=tokens.len()).fold(0, |all, end| all | bit(end));
        let (is_one_word, is_passive) = (&grammar.is_one_word[..], &grammar.is_passive[..]);
        // For each symbol, where it can end. Whole phrases are not tracked, and may end anywhere.
        let mut ends = vec![0; is_one_word.len()];
        for (item, item_ends) in ends[..is_passive.len()].iter_mut().enumerate() {
            let ends_anywhere = is_passive[item] & !is_one_word[item] | grammar.has_unary_child[item];
            *item_ends = if ends_anywhere { anywhere } else { 0 };
        }
        // Where an end can lead to a parse. For a whole phrase that is again anywhere.
        let mut useful: Vec<u64> = ends.clone();
        // A terminal and its tags end only where it stands.
        let mut terminals = Vec::new();
        for (terminal, end) in tokens.iter().zip(1..).filter_map(|(token, end)| token.zip(Some(end))) {
            terminals.extend((ends[terminal as usize] == 0).then_some(terminal));
            ends[terminal as usize] |= bit(end);
            for unary in grammar.unary_steps.get(terminal) {
                ends[unary.parent as usize] |= bit(end);
            }
        }
        let lefts = || terminals.iter().copied().chain(0..grammar.word);

        // Bottom-up: a parent can end where its right child does, if that is after an end of its left child.
        to_fixed_point(grammar, lefts(), |left| {
            let (left_ends, mut gained) = (ends[left as usize], 0);
            if left_ends != 0 {
                // Where a right child can end, if it is long and if it is one word. `x ^ -x` sets every bit
                // above the lowest 1 of `x`, and `x << 1` moves each position on by a word. `EARLIER` and
                // `LATER` hold many positions, so each may also follow itself.
                let after = [left_ends ^ left_ends.wrapping_neg(), left_ends << 1]
                    .map(|bits| bits | left_ends & (EARLIER | LATER));
                for (Step { parent, right, .. }, _) in grammar.by_left.get(left) {
                    let added = after[usize::from(is_one_word[*right as usize])] & ends[*right as usize];
                    gained |= insert(&mut ends[*parent as usize], added);
                }
            }
            gained
        });
        // Top-down: a step can split where its left child ends, if that is before a useful end of the step.
        let mut splits = vec![0; grammar.binary.len()];
        to_fixed_point(grammar, lefts().rev(), |left| {
            let (left_ends, mut useful_ends) = (ends[left as usize], 0);
            if left_ends == 0 {
                return 0;
            }
            for (Step { parent, right, .. }, number) in grammar.by_left.get(left) {
                let parent_ends = useful[*parent as usize] & ends[*right as usize];
                // Where a right child can start, if it is long and if it is one word: at every bit below the
                // highest 1 (`| 1` keeps the shift under 64), or one position back. `LATER` may also precede
                // itself.
                let earlier = ((LATER - 1) >> (parent_ends | 1).leading_zeros(), parent_ends >> 1);
                let before = if is_one_word[*right as usize] { earlier.1 } else { earlier.0 };
                splits[*number as usize] = (before | parent_ends & LATER) & left_ends;
                useful_ends |= splits[*number as usize];
            }
            insert(&mut useful[left as usize], useful_ends)
        });
        let words = tokens.len() - base;
        Self {
            items: by_position(&useful[..is_passive.len()], 256, words),
            steps: by_position(&splits, 1024, words),
        }
    }

    /// The items that may end here. The tags of the word may be missing.
    pub(super) fn items(&self, end: usize) -> &[u32] {
        &self.items[(end - 1) % WINDOW]
    }

    /// The steps whose children may meet here, as positions in [`BinarizedGrammar::binary`].
    pub(super) fn steps(&self, position: usize) -> &[u32] {
        &self.steps[(position - 1) % WINDOW]
    }
}

/// Adds positions to a set, and returns those that are new.
fn insert(positions: &mut u64, added: u64) -> u64 {
    added & !std::mem::replace(positions, *positions | added)
}

/// Visits the symbols until no visit gains a position.
fn to_fixed_point(
    grammar: &BinarizedGrammar,
    symbols: impl Iterator<Item = u32> + Clone,
    mut visit: impl FnMut(u32) -> u64,
) {
    while symbols.clone().fold(0, |gained, symbol| gained | visit(symbol)) != 0 && grammar.is_recursive {}
}
