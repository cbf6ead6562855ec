//! Defaults and limits of plain arguments, which belong to no struct of settings.

/// The seed of everything random.
pub const DEFAULT_SEED: u64 = 0;
/// The samples of a paired bootstrap.
pub const DEFAULT_SAMPLES: usize = 10_000;
/// The fragments and training examples in an explanation.
pub const DEFAULT_TOP: usize = 10;
/// The partial trees that are shown after the best one, at each word.
pub const DEFAULT_RIVALS: u16 = 2;
/// The trees that are drawn from a grammar.
pub const DEFAULT_DRAWS: usize = 10;
/// The most samples of a bootstrap.
pub const MAX_SAMPLES: usize = 10_000_000;
/// The longest k-best list that can be asked for.
pub const MAX_PARSES: usize = 1_000_000;
/// The most threads that can be asked for.
pub const MAX_THREADS: usize = 1024;
