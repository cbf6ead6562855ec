//! `treewise attach train`, `eval` and `forests`

use crate::common::{Folder, number};

#[test]
fn a_saved_model_scores_as_it_does_in_a_comparison() {
    let folder = Folder::with_splits();
    for model in ["frequency", "late-closure", "minimal-attachment", "perceptron", "recursive"] {
        let data = "--train train.mrg --dev dev.mrg --max-epochs 2 --seed 4";
        folder.succeeds(&format!("attach train {data} --model {model} -o saved"));
        let saved = folder.json("attach eval saved test.mrg");
        let compared =
            folder.json(&format!("attach compare {data} --test test.mrg --sizes all --models {model}"));
        for key in ["model", "accuracy", "by_class", "rank_counts", "misranked_pairs", "anchor_errors"] {
            assert!(!saved[key].is_null());
            assert_eq!(saved[key], compared["runs"][0][key], "{model} {key}");
        }
    }
}

#[test]
fn eval_tells_anchor_errors_from_path_errors() {
    let folder = Folder::new();
    let low = "(VP (V v) (NP (N n) (P p)))\n";
    let high = "(VP (V v) (NP (N n)) (P p))\n";
    let deep = "(VP (V v) (NP (N n) (PP (P p))))\n";
    folder.write("train.mrg", [low, low, low, high, high, deep].concat());
    folder.write("test.mrg", [low, high, deep, "(VP (V v) (X x))"].concat());
    folder.succeeds("attach train --train train.mrg --model frequency -o saved");
    let figures = folder.json("attach eval saved test.mrg");
    // Three forests of one candidate, three of three, and one that is empty.
    assert_eq!(figures["forests"], 7);
    assert_eq!(figures["rank_counts"], serde_json::json!([4, 1, 1]));
    for (key, expected) in [
        ("coverage", 600.0 / 7.0),
        ("accuracy", 400.0 / 6.0),
        ("accuracy_all", 400.0 / 7.0),
        ("mean_rank", 1.5),
        ("misranked_pairs", 50.0),
        ("anchor_errors", 1.0),
        ("path_errors", 1.0),
    ] {
        assert!((number(&figures[key]) - expected).abs() < 1e-9, "{key}: {}", figures[key]);
    }
    let text = folder.succeeds("attach eval saved test.mrg").out;
    assert!(text.lines().any(|line| line.starts_with("Total") && line.ends_with("66.7")), "{text}");
}

#[test]
fn a_model_file_is_the_same_for_any_number_of_threads() {
    let folder = Folder::with_splits();
    for model in ["perceptron", "recursive"] {
        let train = |threads: usize| {
            let flags = format!("--model {model} --max-epochs 2 --threads {threads}");
            folder.succeeds(&format!("attach train --train train.mrg {flags} -o saved"));
            folder.read("saved")
        };
        assert!(train(1) == train(4), "{model}");
    }
}

#[test]
fn a_bad_output_path_is_found_before_the_data_is_read() {
    Folder::new().fails("attach train --train absent.mrg -o missing/saved", 1, "missing/saved");
}

#[test]
fn eval_refuses_a_file_that_is_no_model() {
    Folder::with_splits().fails(
        "attach eval train.mrg test.mrg",
        1,
        "train.mrg: this is not a treewise model",
    );
}

#[test]
fn forests_are_written_as_ranking_data() {
    let folder = Folder::new();
    folder.write("train.mrg", "(VP (V v) (NP (N n) (P p)))\n(VP (V v) (NP (N n)) (P p))");
    folder.write("test.mrg", "(VP (V v) (NP (N n)) (P p))");
    assert_eq!(
        folder.succeeds("attach forests test.mrg --train train.mrg").out,
        "1 qid:1 |BT| (VP (V) (NP N)) |ET|\n\
         0 qid:2 |BT| (VP (V) (NP (N) (P))) |ET|\n\
         1 qid:2 |BT| (VP (V) (NP N) (P)) |ET|\n"
    );
}
