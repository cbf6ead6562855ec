//! How `kde train` chooses its settings, and what the grammar's weight does.

use serde_json::Value;

use crate::common::{Folder, number};

fn weights_tried(figures: &Value) -> Vec<f64> {
    figures["trials"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|trial| trial["grammar_weight"].as_f64())
        .collect()
}

/// Hairpins, whose pairs of bases the grammar knows and the tokens around a span's ends hardly show.
fn folder_with_hairpins() -> Folder {
    let folder = Folder::new();
    let rules = "T -> L S L [1]
S -> 'a' S 'u' [0.2] | 'u' S 'a' [0.2] | 'g' S 'c' [0.2] | 'c' S 'g' [0.2] | 'a' L 'a' [0.2]
L -> 'a' L [0.15] | 'c' L [0.15] | 'g' L [0.15] | 'u' L [0.15] | 'a' [0.2] | 'c' [0.2]";
    folder.write("rna.pcfg", rules);
    folder.succeeds("grammar sample rna.pcfg -n 60 --max-words 25 --seed 1 -o train.mrg");
    folder.succeeds("grammar sample rna.pcfg -n 60 --max-words 25 --seed 2 -o dev.mrg");
    folder
}

const TRAIN: &str = "kde train train.mrg --cleaning none --whole-rules --no-parent-annotation -o m";

#[test]
fn the_search_goes_past_its_edge_and_never_loses_to_the_grammar() {
    let folder = folder_with_hairpins();
    for flags in ["--dev dev.mrg", "--cv 3", "--dev dev.mrg --estimator ridge"] {
        let figures = folder.json(&format!("{TRAIN} {flags}"));
        let (trials, chosen) = (figures["trials"].as_array().unwrap(), &figures["chosen"]);
        let best = trials.iter().map(|trial| number(&trial["f1"])).fold(0.0, f64::max);
        let is_chosen = |trial: &&Value| match chosen["grammar_alone"] == true {
            true => trial["grammar_alone"] == true,
            false => ["penalty", "grammar_weight"].iter().all(|&key| trial[key] == chosen[key]),
        };
        assert_eq!(number(&trials.iter().find(is_chosen).unwrap()["f1"]), best, "{figures}");
        assert!(trials.last().unwrap()["grammar_alone"] == true, "{figures}");
        assert!(flags.contains("ridge") || weights_tried(&figures).len() > 2, "{figures}");
        assert_eq!(folder.succeeds("kde parse m dev.mrg --input trees").out.lines().count(), 60);
    }
    assert_eq!(weights_tried(&folder.json(&format!("{TRAIN} --grammar-weight 0.5,1"))), [0.5, 1.0]);
}

#[test]
fn settings_are_chosen_although_every_sentence_is_long() {
    let folder = Folder::new();
    let tree = format!("(S {})\n", "(P (A a) (B b)) ".repeat(51));
    folder.write("train.mrg", tree.repeat(2));
    assert_eq!(number(&folder.json(TRAIN)["held_out"]), 2.0);
}

#[test]
fn a_high_grammar_weight_does_not_underflow() {
    let folder = Folder::new();
    folder.write("t.mrg", "(S (A a) (B b))\n".repeat(99) + "(S (B b) (A a))\n");
    folder.write("s.txt", "b a\n");
    folder.succeeds("kde train t.mrg --grammar-weight 200 -o m");
    for pre_image in ["viterbi", "brackets"] {
        let line = folder.succeeds(&format!("kde parse m s.txt --scores --pre-image {pre_image}")).out;
        let (score, tree) = line.split_once('\t').unwrap();
        assert!((score.parse::<f64>().unwrap() + 909.0).abs() < 1.0, "{line}");
        assert_eq!(tree, "(TOP (S (B b) (A a)))\n");
    }
}
