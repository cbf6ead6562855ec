//! Training with `--encoder`, and using the models that it gives.

use std::fs;

use crate::common::{Folder, number};

const SMALL: &str = "--encoder-hidden 64 --encoder-epochs 6";

fn folder() -> Folder {
    let folder = Folder::with_splits().with_checkpoints(&["roberta", "gpt2"]);
    folder.write("tokens.txt", folder.succeeds("trees convert train.mrg --clean --to words").out);
    folder
}

fn lines(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| line.split('\t').collect()).collect()
}

#[test]
fn a_chart_parser_parses_raw_text() {
    let folder = folder();
    let figures = folder.json(&format!("kde train train.mrg --dev dev.mrg --encoder roberta {SMALL} -o m"));
    assert!(
        number(&figures["train_loss"][5]) < number(&figures["train_loss"][0])
            && figures["dev"]["sentences"] == 30,
        "{figures}"
    );

    folder.write("raw.txt", "She didn't pay (yet).\n\nYes\n");
    let trees = folder.succeeds("parse raw.txt --model m").out;
    assert_eq!(Vec::from_iter(trees.lines().map(|line| line.starts_with("(TOP ("))), [true, false, true]);
    assert!(trees.contains(" n't)") && trees.contains(" -LRB-)"), "{trees}");
    let (scored, listed) = (
        folder.succeeds("parse raw.txt --model m --scores").out,
        folder.succeeds("parse raw.txt --model m --k-best 4").out,
    );
    assert_eq!((lines(&listed).len(), &lines(&listed)[1][2..]), (1 + 4 + 1 + 4, &lines(&scored)[0][..]));

    // One sentence at a time, and in batches.
    let alone = folder.succeeds("kde parse m tokens.txt --scores --threads 1").out;
    assert_eq!(folder.succeeds("parse tokens.txt --model m --tokenized --scores --threads 3").out, alone);
    assert_ne!(folder.succeeds("kde parse m tokens.txt --scores --precision full").out, alone);

    folder.fails("parse raw.txt --model m --beam 3", 2, "--beam is for a word-by-word parser");
    folder.fails("parse raw.txt --model m --steps", 1, "this is a chart parser");
    folder.fails("surprisal raw.txt --model m", 1, "this is a chart parser");
    folder.fails("parse raw.txt --model m --encoder gpt2", 1, "refuses other weights");
    fs::create_dir(folder.path("other")).unwrap();
    let elsewhere =
        folder.command("parse ../raw.txt --model ../m").current_dir(folder.path("other")).output().unwrap();
    assert_eq!(elsewhere.stdout, trees.as_bytes());
    assert!(!String::from_utf8_lossy(&folder.read("m")).contains(folder.path("roberta").to_str().unwrap()));
    fs::rename(folder.path("roberta"), folder.path("moved")).unwrap();
    folder.fails("parse raw.txt --model m", 1, "say with --encoder where it is now");
    assert_eq!(folder.succeeds("parse raw.txt --model m --encoder moved").out, trees);
}

#[test]
fn an_encoder_informs_the_word_by_word_parser_and_never_looks_ahead() {
    let folder = folder();
    folder.succeeds("parser train --train train.mrg --epochs 1 -o plain");
    folder.succeeds(&format!("parser train --train train.mrg --epochs 1 --encoder gpt2 {SMALL} -o m"));

    let words = Vec::from_iter("The old man did n't say , `` I know the way to the station . ''".split(' '));
    let prefixes = (1..=words.len())
        .flat_map(|count| ["", " 's", " of it ."].map(|ending| words[..count].join(" ") + ending + "\n"));
    folder.write("prefixes.txt", String::from_iter(prefixes));
    let table = folder.succeeds("surprisal prefixes.txt --model m --tokenized --lm gpt2").out;
    let (rows, last) = (lines(&table), (3 * words.len()).to_string());
    let whole = Vec::from_iter(rows.iter().filter(|row| row[0] == last));
    for row in &rows[1..] {
        let [sentence, position] = [0, 1].map(|column| row[column].parse::<usize>().unwrap());
        assert!(position > sentence.div_ceil(3) || row[1..] == whole[position - 1][1..], "{row:?}");
    }

    // The first word is predicted before the encoder has read anything, and a tree has part of its sentence's probability.
    folder.write("one.txt", words.join(" "));
    let [with, without] = ["m", "plain"].map(|model| {
        folder.json(&format!("surprisal one.txt --tokenized --end-rows --beam 1000 --model {model}"))
    });
    assert!(
        (number(&with["words"][0]["surprisal"]) - number(&without["words"][0]["surprisal"])).abs() < 0.05
    );
    assert_ne!(with["words"][0]["entropy"], without["words"][0]["entropy"]);
    let bits: f64 = with["words"].as_array().unwrap().iter().map(|word| number(&word["surprisal"])).sum();
    let of_tree = number(&folder.json("parse one.txt --tokenized --beam 1000 --model m")["log_probability"])
        / -std::f64::consts::LN_2;
    assert!((bits..bits + 40.0).contains(&of_tree), "{bits} {of_tree}");
}

#[test]
fn an_encoder_informs_attachment() {
    let folder = folder();
    let plain = folder.json(
        "attach train --train train.mrg --dev train.mrg --model contextual --contextual-epochs 1 -o plain",
    );
    let flags = "--contextual-epochs 1 --encoder gpt2 --encoder-hidden 64 --encoder-epochs 30";
    let informed = folder.json(&format!("attach train --train train.mrg --dev train.mrg {flags} -o m"));
    assert_eq!(
        (&informed["model"], &informed["dev_accuracy"][0]),
        (&plain["model"], &plain["dev_accuracy"][0])
    );
    assert!(number(&informed["dev_accuracy"][1]) > number(&informed["dev_accuracy"][0]) + 3.0, "{informed}");
    assert_eq!(folder.json("attach eval m train.mrg")["accuracy"], informed["dev_accuracy"][1]);
    let compared = folder.json(&format!("attach compare --train train.mrg --dev dev.mrg --test train.mrg --sizes all --models contextual {flags}"));
    assert_eq!(compared["runs"][0]["accuracy"], informed["dev_accuracy"][1]);
}

#[test]
fn flags_that_cannot_apply_are_refused() {
    let folder = folder();
    for command in ["parser train --train train.mrg", "attach train --train train.mrg"] {
        folder.fails(&format!("{command} --encoder roberta {SMALL} -o m"), 2, "--encoder must be causal");
    }
    for (line, message) in [
        (
            "attach train --train train.mrg --encoder gpt2 --model perceptron -o m",
            "--encoder is for the contextual model",
        ),
        ("attach train --train train.mrg --encoder gpt2 --tags-only -o m", "hides the words"),
        ("kde train train.mrg --encoder gpt2 --estimator ridge -o m", "cannot be used with"),
        ("kde train train.mrg --layers 1 -o m", "--encoder <NAME>"),
        ("kde train train.mrg --encoder gpt2 --layers 1,3 -o m", "--layers must be at most 2"),
        ("kde train train.mrg --encoder gpt2 --encoder-hidden 100 -o m", "a multiple of 64"),
        ("parse tokens.txt --precision full", "--precision is for a model that was trained with an encoder"),
        ("parse tokens.txt --encoder gpt2", "--encoder is for a model that was trained with an encoder"),
        ("parse tokens.txt --accurate --beam 4", "--beam is for a word-by-word parser"),
    ] {
        folder.fails(line, 2, message);
    }
    assert!(!folder.path("m").exists());
}

#[test]
fn the_accurate_models_name_their_encoders() {
    let folder = folder();
    for (command, name) in [
        ("parse", "FacebookAI/roberta-base"),
        ("parse --steps", "openai-community/gpt2"),
        ("surprisal", "openai-community/gpt2"),
    ] {
        folder.fails(&format!("{command} tokens.txt --accurate"), 1, &format!("{name}: the cache "));
    }
}
