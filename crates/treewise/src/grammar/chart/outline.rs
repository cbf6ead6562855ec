//! A quick guess at where each item can end, which errs only by allowing too much.
//!
//! Most prefixes of a treebank's rules hold a tag that the sentence lacks, or end in one that rules
//! out most positions.

use super::Network;

/// A bit for each position; the last bit stands for all the later ones too.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Positions(u64);

const LAST: u64 = 1 << 63;

impl Positions {
    fn of(position: usize) -> u64 {
        1 << position.min(63)
    }

    #[inline(always)]
    pub(super) fn has(self, position: usize) -> bool {
        self.0 & Self::of(position) != 0
    }

    /// Returns those that are new.
    fn add(&mut self, more: u64) -> u64 {
        more & !std::mem::replace(self, Self(self.0 | more)).0
    }

    /// Those of these at which something can start that ends at one of `ends`.
    pub(super) fn before(self, ends: Self, is_one_word: bool) -> Self {
        let earlier = if is_one_word {
            ends.0 >> 1
        } else {
            (LAST - 1).checked_shr(ends.0.leading_zeros()).unwrap_or(0)
        };
        Self(self.0 & (earlier | ends.0 & LAST))
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// For each item and terminal.
pub(super) fn possible_ends(network: &Network, tokens: &[Option<u32>]) -> Vec<Positions> {
    let mut ends = vec![Positions(0); network.is_one_word.len()];
    for (terminal, end) in tokens.iter().zip(1..).filter_map(|(token, end)| token.zip(Some(end))) {
        ends[terminal as usize].0 |= Positions::of(end);
    }
    loop {
        let mut gained = 0;
        let items = tokens.iter().flatten().copied().chain(0..network.word);
        for left in items {
            let own = ends[left as usize].0;
            if own == 0 {
                continue;
            }
            let (next, later) = (own << 1 | own & LAST, (own ^ own.wrapping_neg()) | LAST);
            for step in network.by_left.get(left) {
                let allowed = if network.is_one_word[step.right as usize] { next } else { later };
                let more = ends[step.right as usize].0 & allowed;
                gained |= ends[step.target as usize].add(more);
            }
            network.lifts.get(left).iter().for_each(|lift| gained |= ends[lift.target as usize].add(own));
        }
        if gained == 0 {
            return ends;
        }
    }
}
