//! The similarity of words in `spt`, and KeLP's options.

use std::fs;

use tempfile::NamedTempFile;
use treewise_testing::{assert_all_close, examples};

use crate::common::{assert_near, gram};
use crate::gram::has_cholesky_factor;

fn spt(vectors: &str, arguments: &str, trees: &str) -> Vec<f64> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, vectors).unwrap();
    gram(&format!("spt(vectors=\"{}\"{arguments})", file.path().display()), &examples(trees)).unwrap()
}

/// Words on a circle: each has neighbours that are unlike one another, which is what a hard cutoff cannot take.
#[test]
fn only_a_hard_cutoff_makes_the_matrix_indefinite() {
    let angles = (0..12).map(|word| (word, f64::from(word) * std::f64::consts::TAU / 12.0));
    let vectors: String =
        angles.map(|(word, angle)| format!("w{word} {} {}\n", angle.cos(), angle.sin())).collect();
    let trees: String = (0..12).map(|word| format!("(LEX##w{word}::n)\n")).collect();
    for threshold in ["0", "0.3", "0.6", "1"] {
        // The cosines are in single precision.
        let is_definite = |cutoff: &str| {
            has_cholesky_factor(spt(&vectors, &format!(", threshold={threshold}{cutoff}"), &trees), 12, 1e-3)
        };
        assert!(is_definite(""), "{threshold}");
        assert_eq!(is_definite(", cutoff=hard"), threshold == "1", "{threshold}");
    }
}

#[test]
fn a_tag_that_is_spelt_like_a_word_keeps_the_matrix_definite() {
    let matrix = spt("a 1 0\nb 1 0.01\n", ", lambda=1, mu=0.001", "(a x)\n(a)\n(b)\n");
    assert!(has_cholesky_factor(matrix, 3, 1e-6));
}

#[test]
fn a_threshold_leaves_at_most_a_tenth() {
    let similarity = |arguments: &str| spt("a 1 0\nb 3 4\n", arguments, "(a)\n(b)\n")[1];
    let found = [
        "",
        ", threshold=0.4",
        ", threshold=0.6",
        ", threshold=0.5, cutoff=hard",
        ", threshold=0.7, cutoff=hard",
    ];
    assert_near(&found.map(similarity), &[0.6, 0.6f64.powi(3), 0.6f64.powi(5), 0.6, 0.0], 1e-6);
}

#[test]
fn words_may_be_unlike_across_tags() {
    let (vectors, trees) = (
        "dog::n 1 0.5\nbark::v 0.9 0.6\nbark::n 0.9 0.6\n",
        "(LEX##dog::n)\n(LEX##bark::v)\n(LEX##bark::n)\n",
    );
    assert_near(&spt(vectors, "", trees)[..3], &[1.0, 0.99228, 0.99228], 1e-5);
    assert_near(&spt(vectors, ", same_tag=true", trees)[..3], &[1.0, 0.0, 0.99228], 1e-5);
}

#[test]
fn the_terminal_factor_counts_where_either_node_is_a_leaf() {
    let found =
        gram("pt(lambda=1, mu=1, terminal_factor=5, normalize=false)", &examples("(A a)\n(A)\n")).unwrap();
    // Δ(a, a) = 5, and Δ(A, A) = 1 + 5 where both have children.
    assert_all_close(&found, &[11.0, 5.0, 5.0, 5.0]);
}
