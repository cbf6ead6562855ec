//! Defaults under which the Gram matrix would be nearly the identity.

use crate::common::{Folder, number};

/// A wide tree whose phrases are in an order of its own, and mostly of its class's kind.
fn row(seed: u64) -> String {
    let (class, mut state) = (["A", "B"][seed as usize % 2], seed);
    let phrases = (0..40).map(|_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        format!("({} (N w) (V w))", [class, class, "C", "D"][(state >> 62) as usize])
    });
    format!("{class}\t(S {})\n", String::from_iter(phrases))
}

fn with_rows(header: &str, row: impl Fn(u64) -> String) -> Folder {
    let folder = Folder::new();
    for (name, seeds) in [("train.tsv", 0..41), ("test.tsv", 50..70)] {
        folder.write(name, header.to_owned() + &String::from_iter(seeds.map(&row)));
    }
    folder
}

#[test]
fn the_default_decay_is_lowered_and_a_given_one_is_kept() {
    let folder = with_rows("label\ttree\n", row);
    assert!(folder.succeeds("train train.tsv -o m").err.contains("so the model has sst(tree, lambda=0."));
    assert_eq!(number(&folder.json("predict m test.tsv")["accuracy"]), 100.0);
    for given in ["--lambda 0.4", "--kernel sst(lambda=0.4)"] {
        let ended = folder.succeeds(&format!("train train.tsv -o m {given}"));
        assert!(ended.out.contains("lambda=0.4") && ended.err.contains("try a smaller decay"), "{given}");
    }
}

#[test]
fn the_default_gamma_suits_the_unit() {
    let price =
        |seed: u64| format!("{}\t{}\n", ["low", "high"][seed as usize % 2], seed % 2 * 9000 + seed * 37);
    let folder = with_rows("label\tprice\n", price);
    folder.succeeds("train train.tsv --kernel rbf(price) -o m");
    assert_eq!(number(&folder.json("predict m test.tsv")["accuracy"]), 100.0);
}

#[test]
fn the_perceptron_splits_large_values_between_the_middle_two() {
    let folder = Folder::new();
    let rows = (0..40).map(|step| format!("{}\t{}\n", step / 20, 100_000 + step));
    folder.write("train.tsv", "label\tv\n".to_owned() + &String::from_iter(rows));
    folder.succeeds("train train.tsv --kernel linear(v) --learner perceptron -o m");
    assert_eq!(number(&folder.json("predict m train.tsv")["accuracy"]), 100.0);
}
