//! A quick guess, from the words alone, at where items and steps can be in a parse. It errs only by
//! allowing too much.
//!
//! Most prefixes of a treebank's rules hold a tag that the sentence lacks, or need one next that rules
//! out most positions.

use super::Network;
use super::network::Step;

/// The positions that an outline serves. It also has a bit for the next one, for all the earlier ones,
/// and for all the later.
pub(super) const WINDOW: usize = 61;
const FIRST: u64 = 1;
const LAST: u64 = 1 << 63;

/// For each position of a window, in rising order.
struct ByPosition(Vec<Vec<u32>>);

impl ByPosition {
    fn new(positions: &[u64], room: usize, words: usize) -> Self {
        let mut lists: Vec<Vec<u32>> = (0..words.min(WINDOW)).map(|_| Vec::with_capacity(room)).collect();
        let served = (1 << lists.len()) - 1;
        for (block, first) in positions.chunks(64).zip((0..).step_by(64)) {
            let occurring = block.iter().rev().fold(0, |bits, &own| bits << 1 | u64::from(own != 0));
            for place in set_bits(occurring) {
                set_bits(block[place] >> 1 & served).for_each(|at| lists[at].push(first + place as u32));
            }
        }
        Self(lists)
    }
}

fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

pub(super) struct Outline {
    items: ByPosition,
    steps: ByPosition,
}

impl Outline {
    /// For the window of positions after `base`, a multiple of [`WINDOW`].
    pub(super) fn new(network: &Network, tokens: &[Option<u32>], base: usize) -> Self {
        let bit = |position: usize| 1_u64 << position.saturating_sub(base).min(63);
        let anywhere = (1..=tokens.len()).fold(0, |all, end| all | bit(end));
        let (is_one_word, is_final) = (&network.is_one_word[..], &network.is_final[..]);
        let mut ends = vec![0; is_one_word.len()];
        for (item, own) in ends[..is_final.len()].iter_mut().enumerate() {
            let is_free = is_final[item] & !is_one_word[item] | network.is_lifted[item];
            *own = if is_free { anywhere } else { 0 };
        }
        let mut useful: Vec<u64> = ends.clone();
        let mut terminals = Vec::new();
        for (terminal, end) in tokens.iter().zip(1..).filter_map(|(token, end)| token.zip(Some(end))) {
            terminals.extend((ends[terminal as usize] == 0).then_some(terminal));
            ends[terminal as usize] |= bit(end);
            network.lifts.get(terminal).iter().for_each(|lift| ends[lift.target as usize] |= bit(end));
        }
        let lefts = || terminals.iter().copied().chain(0..network.word);

        settle(network, lefts(), |left| {
            let (own, mut gained) = (ends[left as usize], 0);
            if own != 0 {
                let after = [own ^ own.wrapping_neg(), own << 1].map(|bits| bits | own & (FIRST | LAST));
                for (Step { target, right, .. }, _) in network.by_left.get(left) {
                    let more = after[usize::from(is_one_word[*right as usize])] & ends[*right as usize];
                    gained |= add(&mut ends[*target as usize], more);
                }
            }
            gained
        });
        let mut splits = vec![0; network.binary.len()];
        settle(network, lefts().rev(), |left| {
            let (own, mut of_use) = (ends[left as usize], 0);
            if own == 0 {
                return 0;
            }
            for (Step { target, right, .. }, number) in network.by_left.get(left) {
                let above = useful[*target as usize] & ends[*right as usize];
                let earlier = ((LAST - 1) >> (above | 1).leading_zeros(), above >> 1);
                let before = if is_one_word[*right as usize] { earlier.1 } else { earlier.0 };
                splits[*number as usize] = (before | above & LAST) & own;
                of_use |= splits[*number as usize];
            }
            add(&mut useful[left as usize], of_use)
        });
        let words = tokens.len() - base;
        Self {
            items: ByPosition::new(&useful[..is_final.len()], 256, words),
            steps: ByPosition::new(&splits, 1024, words),
        }
    }

    /// The items that may end here. Those that the word is lifted to may be missing.
    pub(super) fn items(&self, end: usize) -> &[u32] {
        &self.items.0[(end - 1) % WINDOW]
    }

    /// The steps whose children may meet here, as positions in [`Network::binary`].
    pub(super) fn steps(&self, position: usize) -> &[u32] {
        &self.steps.0[(position - 1) % WINDOW]
    }
}

/// Returns the bits that are new.
fn add(positions: &mut u64, more: u64) -> u64 {
    more & !std::mem::replace(positions, *positions | more)
}

/// Visits the symbols until no visit gains a position.
fn settle(network: &Network, symbols: impl Iterator<Item = u32> + Clone, mut visit: impl FnMut(u32) -> u64) {
    while symbols.clone().fold(0, |gained, symbol| gained | visit(symbol)) != 0 && network.is_recursive {}
}
