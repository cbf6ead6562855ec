//! Two parsers' runs on one gold file.

use serde::Serialize;

use super::Evaluation;
use crate::Result;
use crate::score::{BracketTotals, PairedBootstrap, SentenceScore, paired_bootstrap};

/// The outcome of [`Evaluation::against`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// By the F1 of the report, which leaves out each parser's failed sentences.
    #[serde(flatten)]
    pub bootstrap: PairedBootstrap,
    /// What decided the samples.
    pub seed: u64,
    /// By the F1 that counts the failed and the missing sentences.
    pub with_failures: PairedBootstrap,
    /// The totals of the other parser.
    pub other: BracketTotals,
}

impl Evaluation {
    /// Tests the difference in F1 from `rival` with a [`paired_bootstrap`] over all gold sentences.
    pub fn against(&self, rival: &Self, samples: usize, seed: u64) -> Result<Comparison> {
        let sides = [self, rival].map(|run| [&run.sentences[..], &run.missing].concat());
        let bootstrap = paired_bootstrap(&sides[0], &sides[1], samples, seed)?;
        let with_failures = if sides.iter().flatten().all(SentenceScore::is_valid) {
            bootstrap
        } else {
            let [first, second] =
                sides.map(|side| Vec::from_iter(side.iter().map(SentenceScore::with_failure_counted)));
            paired_bootstrap(&first, &second, samples, seed)?
        };
        Ok(Comparison { bootstrap, seed, with_failures, other: rival.all.clone() })
    }
}
