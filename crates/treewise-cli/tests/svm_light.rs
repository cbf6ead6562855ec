//! `treewise svm-learn` and `svm-classify` against the runs of SVM-Light-TK.

use std::fs;
use std::path::Path;

use crate::common::{Folder, number};

fn with_reference() -> Folder {
    let folder = Folder::new();
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference/svmlight-tk")).unwrap()
    {
        let entry = entry.unwrap();
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

fn scores(folder: &Folder, name: &str) -> Vec<f64> {
    folder.text(name).lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn the_peers_runs_are_matched_from_its_models_and_afresh() {
    let folder = with_reference();
    let cases = folder.text("cases.tsv");
    assert_eq!(cases.lines().count(), 9);
    for line in cases.lines().skip(1) {
        let [case, data, _, flags] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        folder.succeeds(&format!("svm-learn {flags} {data}.train own.model"));
        for (model, tolerance) in [(case, 1e-4), ("own", 0.02)] {
            folder.succeeds(&format!("svm-classify {data}.test {model}.model out"));
            let (found, expected) = (scores(&folder, "out"), scores(&folder, &format!("{case}.scores")));
            assert_eq!(found.len(), expected.len());
            assert!(
                found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < tolerance),
                "{case} from {model}"
            );
        }
    }
}

#[test]
fn files_and_messages_have_the_peers_form() {
    let folder = with_reference();
    folder.succeeds("svm-learn -t 5 -F 1 class.train");
    let header = |name: &str| {
        folder.text(name).replace("0.400000", "0.4").lines().take(19).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(header("svm_model"), header("sst.model"));
    let printed = folder.succeeds("svm-classify class.test svm_model").out;
    assert!(printed.starts_with("Accuracy on test set: 87.50% (35 correct, 5 incorrect, 40 total)\nPrecision/recall on test set: 90.48%/86.36%"));
    assert_eq!(scores(&folder, "svm_predictions").len(), 40);
}

/// Each expected value is what the peer gives.
#[test]
fn the_default_cost_is_the_peers() {
    let folder = with_reference();
    for (flags, expected) in [
        ("-t 0", 0.0834),
        ("-t 3", 4.1946),
        ("-t 5", 0.5),
        ("-t 5 -N 0", 0.0438),
        ("-t 5 -C V", 1.0),
        ("-t 5 -C + -S 2", 0.5),
    ] {
        assert!(
            (number(&folder.json(&format!("svm-learn {flags} class.train"))["c"]) - expected).abs() < 1e-4,
            "{flags}"
        );
    }
}

/// Likewise.
#[test]
fn each_kernel_has_the_peers_value() {
    let folder = Folder::new();
    let (first, second) = ("|BT| (S (A a) (B b))", "|BT| (S (A a) (B c))");
    folder.write(
        "two",
        format!("1 {first} {second} |ET| 1:1 |BV| 1:2 |EV|\n-1 {second} {first} |ET| 1:2 |BV| 1:1 |EV|\n"),
    );
    for (flags, support, example, expected) in [
        ("-t 1 -d 2", "1:1 2:2".into(), "1:3".into(), 16.0),
        ("-t 2", "1:1 2:.2".into(), "1:.3".into(), 0.588_604_99),
        ("-t 0", format!("{first} |ET| 1:1 |BV| 2:1 |EV|"), format!("{first} |ET| 1:3 |BV| 2:1 |EV|"), 3.0),
        ("-t 5 -C V -N 0", format!("{first} |ET| 1:1 |EV|"), format!("{first} |ET|"), 0.0),
        ("-t 5 -C V -N 0", format!("{first} |ET| |EV|"), format!("{first} |ET| |EV|"), 1.0),
        ("-t 5 -C * -N 0 -T 0.5 -d 2", format!("{first} |ET| 1:1"), format!("{first} |ET| 1:2"), 14.256),
        ("-t 5 -C V -S 2", format!("{first} |ET| 1:.5"), format!("{first} |ET| 1:.2"), 0.683_861_43),
        ("-t 5 -C V -S 3", format!("{first} |ET| 1:.5"), format!("{first} |ET| 1:.2"), 0.985_443_47),
        ("-t 11 -N 0 -T 0.5", format!("{first} {second} |ET|"), format!("{first} {second} |ET|"), 0.624),
        (
            "-t 5 -W R -N 0",
            format!("{first} |BT| (C c) {second} |BT| (D d) |ET|"),
            format!("{first} |BT| (D d) {second} |BT| (E e) |ET|"),
            0.848,
        ),
        (
            "-t 11 -N 0",
            format!("{first} {second} {second} |ET|"),
            format!("{first} {second} {first} {first} |ET|"),
            1.248,
        ),
        (
            "-t 5 -W R -N 0",
            format!("{first} {second} {second} |ET|"),
            format!("{first} {second} |ET|"),
            1.248,
        ),
        ("-t 5 -F 3 -N 0 -L 1 -M 1", "|BT| (N New  York) |ET|".into(), "|BT| (N New York) |ET|".into(), 3.0),
        (
            "-t 5 -F 3 -N 0 -L 1 -M 1",
            "|BT| (N (New)(York)) |ET|".into(),
            "|BT| (N New York) |ET|".into(),
            1.0,
        ),
        (
            "-t 5 -F 3 -N 0 -L 1 -M 1",
            "|BT| (N New York) |ET|".into(),
            "|BT| (N (X y) New York) |ET|".into(),
            3.0,
        ),
        ("-t 0", "1:1 2:3".into(), "01:2".into(), 2.0),
    ] {
        folder.succeeds(&format!("svm-learn {flags} two model"));
        let header = folder.text("model").lines().take(19).collect::<Vec<_>>().join("\n");
        folder.write("model", format!("{header}\n2\n0\n1 {support}\n"));
        folder.write("example", format!("1 {example}"));
        let found = number(&folder.json("svm-classify example model")["predictions"][0]);
        assert!((found - expected).abs() < 1e-6, "{flags}: {found}");
    }
}

#[test]
fn a_preference_kernel_trains_on_the_first_two_trees() {
    let folder = Folder::new();
    folder.write(
        "four",
        "1 |BT| (S (N a)) |BT| (S (V b)) |BT| (S (N c)) |BT| (S (N a)) |ET|
         -1 |BT| (S (V b)) |BT| (S (N a)) |BT| (S (N c)) |BT| (S (V b)) |ET|
         1 |BT| (S (N c)) |BT| (S (V b)) |BT| (S (N c)) |BT| (S (V d)) |ET|",
    );
    assert!(folder.succeeds("svm-learn -t 11 four model").err.contains("only the first two trees"));
    folder.succeeds("svm-classify four model out");
    assert_eq!(
        Vec::from_iter(scores(&folder, "out").iter().map(|score| (100.0 * score).round())),
        [100.0, -100.0, 100.0]
    );
}

#[test]
fn a_model_is_written_as_the_peer_can_read_it() {
    let folder = Folder::new();
    folder
        .write("spaced", "1 |BT| (NP (NNP New York)) |ET| 10:1 9:2\n-1 |BT| (NP (NN dog)) |ET| 2:1 1:0.5\n");
    folder.succeeds("svm-learn -t 5 -F 3 -C + spaced model");
    assert!(folder.text("model").contains(" |BT| (NP (NNP New York)) |ET| 9:2 10:1 "));
    folder.write("zero", "1 1:1\n-1 0:1\n");
    folder.fails("svm-learn zero other", 1, "zero:2:1: SVM-Light-TK's models number their features from 1");
}

#[test]
fn the_accuracy_is_printed_as_the_peer_prints_it() {
    let folder = Folder::new();
    folder.write("train", "1 1:1\n-1 1:-1\n");
    folder.write("test", "-1 1:1\n-1 1:-1\n");
    folder.succeeds("svm-learn train model");
    let expected = "Accuracy on test set: 50.00% (1 correct, 1 incorrect, 2 total)\n\
                    Precision/recall on test set: 0.00%/-nan%\nF1-measure on test set: -nan%\n";
    assert_eq!(folder.succeeds("svm-classify -v 1 test model").out, expected);
    assert_eq!(folder.succeeds("svm-classify -v 0 test model").out, "");
}

#[test]
fn it_ranks_by_qid_and_trains_without_a_bias() {
    let folder = Folder::new();
    folder.write("ranks", "3 qid:1 |BT| (A a) |ET|\n2 qid:1 |BT| (B b) |ET|\n\n# a comment\n9 qid:2 |BT| (B b) |ET|\n8 qid:2 |BT| (C c) |ET|\n");
    folder.succeeds("svm-learn -t 5 -z p -c 10 -e 0.00001 ranks model");
    folder.succeeds("svm-classify ranks model out");
    assert!(
        scores(&folder, "out")
            .iter()
            .zip([1.0, 0.0, 0.0, -1.0])
            .all(|(found, expected)| (found - expected).abs() < 1e-3)
    );
    folder.write("sides", "1 1:3\n-1 1:1\n");
    folder.succeeds("svm-learn -b 0 sides model");
    assert!(folder.text("model").contains("\n0 # threshold"));
}

#[test]
fn quirks_are_warned_of_and_the_unsupported_is_refused_by_name() {
    let folder = with_reference();
    for (flags, warning) in [
        ("-t 0", "leave the trees out"),
        ("-t 5 -F 0", "subtree kernel"),
        ("-t 5 -C + -S 2", "RBF"),
        ("-t 5 -C V -S 2 -V A", "wrong vector"),
    ] {
        assert!(
            folder.succeeds(&format!("svm-learn {flags} class.train model")).err.contains(warning),
            "{flags}"
        );
        assert!(folder.succeeds("svm-classify class.test model").err.contains(warning), "{flags}");
    }
    assert!(folder.succeeds("svm-learn -t 2 class.train model").err.contains("without the vectors' norms"));
    for flag in ["-t 4", "-t 12", "-F 6", "-x 1", "-a alphas", "-Q 1", "-c much"] {
        folder.fails(&format!("svm-learn {flag} class.train model"), 2, flag);
    }
    folder.write("st.model", folder.text("v1.2.model").replace("1.000000 #", "0.000000 #"));
    folder.fails("svm-classify class.test st.model", 1, "st.model:13:1: version 1.2's -D 0");
    folder.write(
        "short.model",
        folder.text("sst.model").lines().take(30).map(|line| format!("{line}\n")).collect::<String>(),
    );
    folder.fails("svm-classify class.test short.model", 1, "and holds 9");
    folder.succeeds("svm-learn -t 5 class.train model");
    folder.write("trimmed.model", folder.text("model").trim_end());
    folder.succeeds("svm-classify class.test trimmed.model");
    folder.fails("svm-classify class.test class.train", 1, "not a model of SVM-Light-TK");
    folder.write("unlabelled", "1 1:1\n0 1:2\n");
    folder.fails("svm-learn unlabelled", 1, "unlabelled:2:1: the label 0");
}

#[cfg(unix)]
#[test]
fn a_link_with_the_peers_name_is_the_command() {
    let folder = with_reference();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_treewise"), folder.path("svm_learn")).unwrap();
    let mut command = std::process::Command::new(folder.path("svm_learn"));
    command.args(["-t", "5", "-v", "0"]).args([folder.path("class.train"), folder.path("model")]);
    assert!(command.status().unwrap().success() && folder.text("model").starts_with("SVM-light"));
}
