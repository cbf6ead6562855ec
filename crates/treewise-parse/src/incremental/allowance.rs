//! The memory of one sentence's search.

use std::convert::Infallible;
use std::ops::Add;

use treewise_core::memory::{self, Claim, Shortage};

/// A smaller block always finds a place, if the budget has room for it.
const LARGE_BLOCK: usize = 32 << 20;

/// What a search holds, or is about to.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    bytes: usize,
    /// The largest part that is yet to be allocated in one piece.
    block: usize,
}

impl Need {
    pub(super) fn in_pieces(bytes: usize) -> Self {
        Self { bytes, block: 0 }
    }

    pub(super) fn in_one_piece(bytes: usize) -> Self {
        Self { bytes, block: bytes }
    }

    /// A list that grows is copied into one of twice its size, and for a moment both are held.
    pub(super) fn of_list(bytes: usize) -> Self {
        Self { bytes: 3 * bytes, block: 2 * bytes }
    }
}

impl Add for Need {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, block: self.block.max(other.block) }
    }
}

/// What a search asks before it grows.
pub(crate) trait Allowance {
    type Shortage;

    fn ask(&mut self, need: Need) -> Result<(), Self::Shortage>;
}

/// A share of the process's budget.
#[derive(Default)]
pub(crate) struct Budgeted {
    claim: Claim,
    /// The largest block that has been found to fit.
    block: usize,
}

impl Allowance for Budgeted {
    type Shortage = Shortage;

    fn ask(&mut self, Need { bytes, block }: Need) -> Result<(), Shortage> {
        self.claim.grow_to(bytes)?;
        // Under `ulimit -v`, what is free need not be in one piece.
        if block > self.block.max(LARGE_BLOCK) {
            self.block = block + block / 8;
            memory::reserve(std::hint::black_box(&mut Vec::<u8>::new()), self.block)?;
        }
        Ok(())
    }
}

pub(super) struct Unlimited;

impl Allowance for Unlimited {
    type Shortage = Infallible;

    fn ask(&mut self, _: Need) -> Result<(), Infallible> {
        Ok(())
    }
}
