//! `--learn-decays`, and networks that end below their baseline

use crate::common::{Folder, number};

/// The class is the shape of the `A`, which large random `B`s drown out under one decay.
fn examples(mut state: u64) -> String {
    let mut draw = |limit: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % limit
    };
    let row = |number: usize| {
        let noise: String =
            (0..draw(30)).map(|_| format!(" (B (C c{}) (C c{}))", draw(8), draw(8))).collect();
        let (class, order) = [("up", "(P p) (Q q)"), ("down", "(Q q) (P p)")][number % 2];
        format!("{class}\t(S (A {order}){noise})\n")
    };
    (0..80).map(row).fold("label\ttree\n".into(), |all, row| all + &row)
}

#[test]
fn learnt_decays_are_saved_shown_and_taken_by_gram() {
    let folder = Folder::new();
    folder.write("train.tsv", examples(1));
    folder.write("test.tsv", examples(100));
    let accuracy = |flags: &str| {
        let kernel = folder.json(&format!("train train.tsv {flags} -o m.model"))["kernel"]
            .as_str()
            .unwrap()
            .to_owned();
        (number(&folder.json("predict m.model test.tsv")["accuracy"]), kernel)
    };
    let (fixed, (learnt, kernel)) = (accuracy("").0, accuracy("--learn-decays"));
    assert!(learnt > fixed + 10.0, "{fixed} and {learnt}");
    assert!(
        kernel.contains("decays=\"A=") && folder.succeeds("explain m.model").out.contains(&kernel),
        "{kernel}"
    );
    let scores = folder.succeeds("predict m.model test.tsv").out;
    let with_kernel = |line: &str| folder.command(line).args(["--kernel", &kernel]).output().unwrap();
    assert!(with_kernel("train train.tsv -o m.model").status.success());
    assert_eq!(folder.succeeds("predict m.model test.tsv").out, scores);
    assert_eq!(String::from_utf8(with_kernel("gram test.tsv").stdout).unwrap().lines().count(), 80);
    assert!(accuracy("--learn-decays --learner linear").0 > fixed + 10.0);
    folder.fails("train train.tsv --kernel pt --learn-decays -o m.model", 2, "finds nothing to learn");
}

#[test]
fn the_perceptron_of_attachment_keeps_its_decays() {
    let folder = Folder::with_splits();
    let trained =
        folder.json("attach train --train train.mrg --dev dev.mrg --pooled --learn-decays -o a.model");
    let kernel = trained["kernels"]["all"].as_str().unwrap();
    assert!(kernel.contains("NP=") && folder.succeeds("explain a.model").out.contains(kernel), "{kernel}");
    let learnt = folder.json("attach eval a.model dev.mrg");
    assert_eq!(Some(&learnt["accuracy"]), trained["dev_accuracy"].as_array().unwrap().last());
    // Without the response of the weights, the gradient would drive every decay to 0.
    let common = kernel.split(['=', ',']).nth(1).unwrap().parse::<f64>().unwrap();
    assert!((0.1..0.9).contains(&common), "{kernel}");
}

#[test]
fn a_network_below_the_baseline_is_not_saved() {
    let folder = Folder::with_splits();
    folder.fails(
        "attach train --train train.mrg --dev dev.mrg --model recursive --recipe paper --max-epochs 1 -o n.model",
        1,
        "below the trivial baseline",
    );
    assert!(!folder.path("n.model").exists());
}
