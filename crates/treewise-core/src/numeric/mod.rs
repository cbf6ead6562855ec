//! Numbers and arrays for the dynamic programs and the learners.

mod groups;
mod wide;

pub use groups::Groups;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
pub use wide::{Real, Wide};

/// Random numbers that are the same on every machine.
pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}
