//! Stopping at a malformed tree or example, or skipping it.

use crate::{Fault, Result};

const MAX_SKIPPED: usize = 1_000_000;

/// One tree, row or example, or the fault that stands in its place.
pub(super) type Parsed<T> = std::result::Result<T, Fault>;

/// What was read, with everything that was passed over on the way.
pub struct Loaded<T> {
    pub items: Vec<T>,
    pub skipped: Vec<Fault>,
    /// Files that were left out, and what was guessed.
    pub notes: Vec<String>,
}

impl<T> Loaded<T> {
    pub(super) fn new(items: impl IntoIterator<Item = T>) -> Self {
        Self { items: items.into_iter().collect(), skipped: Vec::new(), notes: Vec::new() }
    }
}

/// What to do with a malformed tree or example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnMalformed {
    /// Fail with its fault.
    #[default]
    Stop,
    /// List it as skipped, and go on with the next.
    Skip,
}

impl OnMalformed {
    /// The sound items; the faults go to `skipped`, or the first one is the error.
    #[doc(hidden)]
    pub fn sift<T>(
        self,
        items: impl IntoIterator<Item = Parsed<T>>,
        skipped: &mut Vec<Fault>,
    ) -> Result<Vec<T>> {
        let mut sound = Vec::new();
        for item in items {
            match item {
                Ok(item) => sound.push(item),
                Err(fault) if skipped.len() >= MAX_SKIPPED => {
                    let cause = format!("{}; this passes the limit of 1,000,000 faults to skip", fault.cause);
                    return Err(Fault { cause, ..fault }.into());
                }
                Err(fault) if self == Self::Skip => skipped.push(fault),
                Err(fault) => return Err(Fault { is_skippable: true, ..fault }.into()),
            }
        }
        Ok(sound)
    }
}
