//! How wide the search is.

use treewise_core::{Error, Result};

const MAX_WIDTH: usize = 100_000;

/// How many analyses go on from word to word. A wider beam also keeps less likely ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam {
    width: usize,
}

impl Beam {
    /// The default for parsing.
    pub const PARSING: Self = Self { width: 12 };
    /// The default for lists to rerank, which need more rivals.
    pub const RERANKING: Self = Self { width: 32 };
    /// The default for parsing with an encoder, which costs far more than the search, and revises late.
    pub const INFORMED: Self = Self { width: 64 };
    /// The default for word-by-word measures, for which an unlikely reading must survive until the
    /// word that shows it to be right.
    pub const SURPRISAL: Self = Self { width: 100 };

    /// A beam of 1 to 100,000 analyses.
    pub fn new(width: usize) -> Result<Self> {
        Error::check((1..=MAX_WIDTH).contains(&width), "beam", &format!("from 1 to {MAX_WIDTH}"), width)?;
        Ok(Self { width })
    }

    /// The most analyses that it holds.
    pub fn width(self) -> usize {
        self.width
    }

    /// The pruning threshold: the least probability of an analysis, relative to the best.
    pub(super) fn ratio(self) -> f64 {
        0.25 / (self.width as f64).powi(2)
    }
}
