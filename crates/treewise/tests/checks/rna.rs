//! FASTA, dot-bracket notation and Stockholm.

use treewise_core::format::{OnMalformed, Strand};

use super::{file_of, read_both_ways};

pub(super) fn rna(text: &str) {
    let file = file_of(text);
    let read = |mode| Strand::read(&[&file], mode).map(|read| (read.items, read.skipped));
    let sorted = |strand: &Strand| {
        let mut pairs = strand.pairs.clone();
        pairs.iter_mut().for_each(|pairs| pairs.sort_unstable());
        pairs
    };
    for strand in read_both_ways(text, read).unwrap_or_default() {
        let mut pairs = strand.pairs.iter().flatten();
        assert!(pairs.all(|&(first, second)| first < second && second < strand.bases.len()));
        let written = Strand::read(&[file_of(format!("{strand}\n"))], OnMalformed::Stop).unwrap().items;
        assert_eq!((written.len(), &written[0].bases), (1, &strand.bases));
        assert_eq!(sorted(&written[0]), sorted(&strand));
    }
}
