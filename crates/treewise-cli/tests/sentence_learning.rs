//! Training on raw sentences, and on an encoder's vectors.

use crate::common::reading::column;
use crate::common::{Folder, number};

const ANIMALS: [&str; 6] = ["dog", "cat", "horse", "bird", "mouse", "cow"];

fn with_sentences() -> Folder {
    let rows = ANIMALS
        .map(|animal| format!("statement\tThe {animal} sleeps.\nquestion\tDoes the {animal} sleep?\n"))
        .concat();
    let folder = Folder::new().with_checkpoints(&["roberta"]);
    folder.write("named.tsv", format!("label\tsentence\n{rows}"));
    folder.write("unnamed.tsv", rows);
    folder.write("new.txt", "Well, the fox sleeps. It is late.\n\nDoes the fox, too, sleep?\n");
    folder
}

#[test]
fn sentences_train_as_their_parses_do() {
    let folder = with_sentences();
    folder.write("sentences.txt", column(&folder.text("named.tsv"), "sentence").join("\n"));
    let (trees, labels) =
        (folder.succeeds("parse sentences.txt").out, column(&folder.text("named.tsv"), "label"));
    folder.write(
        "parsed.tsv",
        String::from_iter(labels.iter().zip(trees.lines()).map(|(label, tree)| format!("{label}\t{tree}\n"))),
    );
    folder.write("parsed.mrg", trees);
    let [parsed, named, unnamed] = ["parsed", "named", "unnamed"].map(|name| {
        folder.succeeds(&format!("train {name}.tsv -o {name}.model"));
        folder.succeeds(&format!("predict {name}.model {name}.tsv -o -")).out
    });
    assert!(parsed == named && parsed == unnamed, "{parsed}{named}{unnamed}");
    for data in ["unnamed.tsv", "sentences.txt", "parsed.mrg"] {
        assert_eq!(
            column(&folder.succeeds(&format!("predict named.model {data} -o -")).out, "score_question"),
            column(&named, "score_question")
        );
    }
    let new = folder.succeeds("predict named.model new.txt").out;
    assert_eq!([column(&new, "id"), column(&new, "prediction")], [["1", "3"], ["statement", "question"]]);
    folder.fails("train parsed.tsv --accurate -o m.model", 2, "--accurate is for parsing sentences");
}

#[test]
fn pairs_of_sentences_are_marked_once_they_are_parsed() {
    let folder = Folder::new();
    let rows = |animals: &[&str]| {
        let row = |asked: &str, told: &str| {
            format!("{asked},{},Where is the {asked}?,A {told} sleeps here.\n", u8::from(asked == told))
        };
        format!(
            "qid,label,question,answer\n{}",
            String::from_iter(animals.iter().flat_map(|asked| animals.iter().map(|told| row(asked, told))))
        )
    };
    folder.write("train.csv", rows(&ANIMALS));
    folder.write("test.csv", rows(&["fox", "goat", "pig"]));
    folder.succeeds("train train.csv --mark question,answer -o m.model");
    assert_eq!(number(&folder.json("predict m.model test.csv")["map"]), 100.0);
}

#[test]
fn an_encoder_gives_vectors_for_sentences_and_for_words() {
    let folder = with_sentences();
    let kernels = [
        ("", "sst(sentence, lambda=0.4) + rbf(sentence.vector, gamma=1)"),
        ("--kernel rbf", "rbf(sentence.vector, gamma=1)"),
        ("--learner linear --kernel linear(sentence.vector)", "linear(sentence.vector)"),
        ("--kernel spt", "contextual=true"),
    ];
    for (flags, kernel) in kernels {
        let trained = folder.json(&format!("train named.tsv --encoder roberta -C 100 {flags} -o m.model"));
        assert!(trained["kernel"].as_str().unwrap().contains(kernel), "{trained}");
        assert_eq!(number(&folder.json("predict m.model unnamed.tsv")["accuracy"]), 100.0, "{flags}");
        assert_eq!(column(&folder.succeeds("predict m.model new.txt").out, "id"), ["1", "3"]);
    }
    // A word is like itself only as far as its contexts are alike.
    let smoothed = folder.succeeds("predict m.model new.txt").out;
    assert!(
        folder
            .succeeds("train named.tsv --encoder roberta -C 100 --kernel pt -o m.model")
            .err
            .contains("does not use the encoder")
    );
    assert_ne!(folder.succeeds("predict m.model new.txt").out, smoothed);
    folder.fails(
        "train named.tsv --kernel spt(contextual=true) -o m.model",
        1,
        "contextual vectors need an encoder",
    );
}
