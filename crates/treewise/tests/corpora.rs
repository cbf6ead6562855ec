//! The public corpora and the reference values, which are not in the repository.
//!
//! `TREEWISE_SHARED=<folder with data/ and reference/> cargo test --test corpora -- --ignored`

mod common;

use std::path::PathBuf;

use common::{assert_close, tree};
use treewise::Progress;
use treewise::attach::{Corpus, Derivation, Inventory, Learner, Settings};
use treewise::format::{OnMalformed, Treebank};
use treewise::kernel::{Kernel, SubsetTreeKernel};

fn shared(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("TREEWISE_SHARED").expect("TREEWISE_SHARED is not set")).join(path)
}

fn read(corpus: &str, on_malformed: OnMalformed) -> treewise::Result<Treebank> {
    Treebank::read(&[shared("data").join(corpus)], on_malformed)
}

#[test]
#[ignore = "needs TREEWISE_SHARED"]
fn every_corpus_is_read_written_and_replayed() {
    for (corpus, sentences, malformed) in [
        ("craft/train", 18_951, 0),
        ("craft/dev", 2_780, 0),
        ("masc", 5_350, 3),
        ("gum/trees", 3_038, 0),
        ("icepahc", 2_157, 0),
        ("greynir", 200, 0),
    ] {
        let treebank = read(corpus, OnMalformed::Skip).unwrap();
        let mut replayed = 0;
        for placed in &treebank.trees {
            assert_eq!(tree(&placed.tree.to_string()), placed.tree);
            if let Some(tags) = placed.tag_tree().unwrap() {
                assert_eq!(Derivation::new(&tags).replay(usize::MAX), tags, "{}", placed.place);
                replayed += 1;
            }
        }
        assert_eq!((replayed, treebank.skipped.len()), (sentences, malformed), "{corpus}");
    }
}

#[test]
#[ignore = "needs TREEWISE_SHARED"]
fn the_malformed_masc_trees_are_reported_by_line() {
    let expected = ["VOL15_3.mrg:769:", "enron-thread-159550.mrg:349:", "enron-thread-159550.mrg:451:"];
    let skipped = read("masc", OnMalformed::Skip).unwrap().skipped;
    assert_eq!(skipped.len(), expected.len());
    for (fault, expected) in skipped.iter().zip(expected) {
        assert!(fault.place.to_string().contains(expected), "{}", fault.place);
    }
    assert!(read("masc", OnMalformed::Stop).unwrap_err().to_string().contains(expected[0]));
}

#[test]
#[ignore = "needs TREEWISE_SHARED"]
fn the_craft_forests_have_the_reference_figures() {
    let corpus = |name| Corpus::new(&read(name, OnMalformed::Stop).unwrap(), OnMalformed::Stop).unwrap().0;
    let (train, dev, progress) = (corpus("craft/train"), corpus("craft/dev"), Progress::new());
    let inventory = Inventory::new(&train);
    for (learner, accuracy) in [(Learner::Frequency, "59.0"), (Learner::LateClosure, "64.2")] {
        let (model, _) = Settings::default().fit(learner, &inventory, &train, None, &progress).unwrap();
        let found = model.evaluate(&dev, &progress).unwrap();
        assert_eq!((found.paths, found.forests, found.max_candidates), (2_530, 64_872, 735));
        assert_eq!(format!("{:.1} {:.2}", found.mean_candidates, found.coverage), "80.6 99.75");
        assert_eq!(format!("{:.1}", found.accuracy), accuracy);
    }
}

#[test]
#[ignore = "needs TREEWISE_SHARED"]
fn the_subset_tree_kernel_gives_the_reference_matrices() {
    let trees = Treebank::read(&[shared("reference/kernels/trees.txt")], OnMalformed::Stop).unwrap().trees;
    for lambda in [0.4, 1.0] {
        let kernel = SubsetTreeKernel::new(lambda, None).unwrap();
        let prepared: Vec<_> = trees.iter().map(|placed| kernel.prepare(&placed.tree)).collect();
        let matrix =
            std::fs::read_to_string(shared(&format!("reference/kernels/sst_lambda{lambda}_raw.tsv")));
        let expected: Vec<f64> =
            matrix.unwrap().split_whitespace().map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(expected.len(), trees.len().pow(2));
        for (cell, expected) in expected.into_iter().enumerate() {
            let (row, column) = (&prepared[cell / trees.len()], &prepared[cell % trees.len()]);
            assert_close(kernel.evaluate(row, column).unwrap(), expected);
        }
    }
}
