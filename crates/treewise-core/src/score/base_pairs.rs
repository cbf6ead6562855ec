//! How many base pairs of RNA a prediction has right.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{mean, share};
use crate::format::Strand;
use crate::{Error, Fault, Result};

/// Sums over all strands, and percentages. Pseudoknots count as any other pairs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairTotals {
    /// The number of strands.
    pub sequences: usize,
    /// The share of the predicted pairs that are right, or the positive predictive value.
    pub precision: f64,
    /// The share of the gold pairs that are predicted, or the sensitivity.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// The mean of each strand's own F1, which is 100 if neither side has a pair.
    pub mean_sequence_f1: f64,
    /// The share of the strands with just the gold pairs.
    pub exact: f64,
    /// The pairs that both sides have.
    pub matched: usize,
    /// Those of the gold structures.
    pub gold_pairs: usize,
    /// Those of the predicted ones.
    pub test_pairs: usize,
}

impl PairTotals {
    /// The two lists must have the same sequences, in the same order, each with a structure.
    pub fn of(gold: &[Strand], test: &[Strand]) -> Result<Self> {
        if gold.len() != test.len() || gold.is_empty() {
            return Err(Error::Data(format!(
                "there are {} gold structures and {} predicted ones",
                gold.len(),
                test.len()
            )));
        }
        let plain = |strand: &Strand| strand.bases.to_ascii_uppercase().replace('T', "U");
        let pairs = |strand: &Strand| {
            let pairs = strand
                .pairs
                .as_ref()
                .ok_or_else(|| Fault::at(strand.place.clone(), "this sequence has no structure"));
            pairs.map(|pairs| FxHashSet::from_iter(pairs.iter().copied()))
        };
        let count = |(gold, test): (&Strand, &Strand)| {
            if plain(gold) != plain(test) {
                return Err(Fault::at(
                    test.place.clone(),
                    format!("this sequence is not the gold one at {}", gold.place),
                ));
            }
            let (gold, test) = (pairs(gold)?, pairs(test)?);
            Ok([gold.intersection(&test).count(), gold.len(), test.len()])
        };
        let counts = gold.iter().zip(test).map(count).collect::<Result<Vec<_>, _>>()?;
        let [matched, gold_pairs, test_pairs] =
            [0, 1, 2].map(|at| counts.iter().map(|counts| counts[at]).sum());
        let f1 = |[matched, gold, test]: [usize; 3]| {
            if gold + test == 0 { 100.0 } else { share(2 * matched, gold + test) }
        };
        Ok(Self {
            sequences: counts.len(),
            precision: share(matched, test_pairs),
            recall: share(matched, gold_pairs),
            f1: f1([matched, gold_pairs, test_pairs]),
            mean_sequence_f1: mean(counts.iter().copied().map(f1)),
            exact: share(
                counts.iter().filter(|[matched, gold, test]| 2 * matched == gold + test).count(),
                counts.len(),
            ),
            matched,
            gold_pairs,
            test_pairs,
        })
    }
}
