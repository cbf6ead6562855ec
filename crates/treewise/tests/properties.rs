//! The checks of the fuzz targets, on their seeds and on seeded changes to them.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

const ODD_PIECES: [&[u8]; 16] = [
    b"",
    b" ",
    b"\n",
    b"\t",
    b"\r",
    b"(",
    b")",
    b"\"",
    b"\\",
    b"#",
    b"0",
    b"1e999",
    b"\xe9",
    b"\xff\xfe",
    "\u{a0}".as_bytes(),
    "\u{feff}".as_bytes(),
];

/// A seed in which a few short stretches are replaced, by an odd piece or by a stretch of any seed.
fn changed(seeds: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let stretch = (any::<Index>(), 1..12usize).prop_map(|(start, length)| {
        let rest = &seeds.as_bytes()[start.index(seeds.len())..];
        &rest[..length.min(rest.len())]
    });
    let change = (any::<Index>(), 0..4usize, prop_oneof![select(&ODD_PIECES[..]), stretch]);
    let seed = select(seeds.split("=====\n").collect::<Vec<_>>());
    (seed, prop::collection::vec(change, 1..4)).prop_map(|(seed, changes)| {
        let mut bytes = seed.as_bytes().to_vec();
        for (start, length, new) in changes {
            let start = start.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), new.iter().copied());
        }
        bytes
    })
}

fn holds(target: &str, cases: u32, inputs: impl Strategy<Value = Vec<u8>>) {
    let outcome = TestRunner::new(treewise_testing::cases(cases)).run(&inputs, |input| {
        crate::checks::check(target, &input);
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(cause, input)) = &outcome {
        panic!("{cause}\nfor b\"{}\"", input.escape_ascii());
    }
    outcome.unwrap();
}

macro_rules! from_seeds {
    ($($target:ident),*) => {$(
        #[test]
        fn $target() {
            let seeds = include_str!(concat!("checks/seeds/", stringify!($target), ".txt"));
            seeds.split("=====\n").for_each(|seed| crate::checks::check(stringify!($target), seed.as_bytes()));
            holds(stringify!($target), 500, changed(seeds));
        }
    )*};
}

from_seeds!(
    trees,
    k_best,
    datasets,
    grammars,
    kernels,
    studies,
    evalb,
    svm_light,
    decoding,
    workbooks,
    rna,
    patterns,
    checkpoints
);

#[test]
fn models() {
    holds("models", 500, prop::collection::vec(any::<u8>(), 32));
}
