//! Composed accents (NFC) and decomposed ones (NFD) are the same words, and are written back as they came.

use crate::common::{Folder, SAMPLE};

/// With accents on most words, which are in NFC.
fn accented(text: &str) -> String {
    text.replace('e', "é").replace('o', "ö")
}

fn decomposed(text: &str) -> String {
    text.replace('é', "e\u{301}").replace('ö', "o\u{308}")
}

/// The same files in `c/` and, decomposed, in `d/`.
fn folder() -> Folder {
    let folder = Folder::new();
    let trees = Vec::from_iter(SAMPLE.lines().filter(|line| line.starts_with('(')).take(30).map(accented));
    folder.write("train.mrg", trees[..24].join("\n"));
    folder.write("test.mrg", trees[20..].join("\n"));
    let words = folder.succeeds("trees convert test.mrg --to words").out;
    let row = |((tree, text), number): ((&String, &str), usize)| {
        format!("{}\t{tree}\t{text}\n", ["é", "ö"][number % 2])
    };
    let table = String::from_iter(trees[20..].iter().zip(words.lines()).zip(0..).map(row));
    let files = [
        ("test.mrg", folder.text("test.mrg")),
        ("table.tsv", format!("label\ttree\ttext\n{table}")),
        ("words.txt", words),
        ("w.vec", "thé 1 0\nöf 1 1\ntö 1 2\n".into()),
        ("g.pcfg", folder.succeeds("grammar induce train.mrg").out),
        ("pairs.tsv", "input\toutput\nthé\tthés\nöf\töfs\ntö\ttös\n".into()),
        ("inputs.txt", "thé\nöf\n".into()),
    ];
    ["c", "d"].iter().for_each(|form| std::fs::create_dir(folder.path(form)).unwrap());
    for (name, text) in files {
        folder.write(&format!("c/{name}"), &text);
        folder.write(&format!("d/{name}"), decomposed(&text));
    }
    folder
}

#[test]
fn a_model_gives_the_same_figures_for_either_form() {
    let folder = folder();
    for (training, line) in [
        ("train c/table.tsv", "predict m ?/table.tsv --json"),
        ("train c/table.tsv --learner perceptron", "predict m ?/table.tsv --json"),
        ("train c/table.tsv --learner recursive --max-epochs 1 --units 8", "predict m ?/table.tsv --json"),
        ("attach train --train train.mrg --learner contextual", "attach eval m ?/test.mrg --json"),
        ("kde train --strings c/pairs.tsv --cv 2", "kde parse m ?/inputs.txt"),
        ("", "gram ?/table.tsv c/table.tsv --kernel pt+st+spectrum(text,n=1)+spectrum(text,unit=character)"),
        ("", "gram ?/test.mrg c/test.mrg --kernel spt(vectors=c/w.vec)"),
        ("", "gram c/test.mrg --kernel spt(vectors=?/w.vec)"),
        ("", "grammar parse ?/g.pcfg c/words.txt --scores"),
    ] {
        if !training.is_empty() {
            folder.succeeds(&format!("{training} -o m"));
        }
        let [first, second] = ["c", "d"].map(|form| folder.succeeds(&line.replace('?', form)));
        assert_eq!(first.out, second.out, "{training}; {line}");
        assert_eq!(first.err.lines().count(), second.err.lines().count(), "{}", second.err);
    }
}

#[test]
fn words_come_back_as_they_came() {
    let folder = folder();
    folder.succeeds("kde train train.mrg --grammar-weight 1 -o kde.model");
    folder.succeeds("parser train --train train.mrg --epochs 1 --hidden 32 --embedding 32 -o parser.model");
    for line in [
        "trees convert ?/test.mrg --clean",
        "grammar parse c/g.pcfg ?/words.txt --scores",
        "grammar parse c/g.pcfg ?/words.txt --decode brackets",
        "kde parse kde.model ?/words.txt --scores",
        "parse ?/words.txt --model parser.model --beam 2",
        "parse ?/words.txt --model parser.model --beam 2 --tokenized --k-best 2",
        "surprisal ?/words.txt --model parser.model --beam 2",
    ] {
        let [first, second] = ["c", "d"].map(|form| folder.succeeds(&line.replace('?', form)).out);
        let restored = second.replace("e\u{301}", "é").replace("o\u{308}", "ö");
        assert!(first.contains('é') && !second.contains('é'), "{line}: {second}");
        assert_eq!(first, restored, "{line}");
    }
}

#[test]
fn a_grammar_that_has_both_spellings_keeps_them_apart() {
    let folder = Folder::new();
    folder.write("g.pcfg", "S -> 'é' [0.25] | 'e\u{301}' [0.75]\n");
    folder.write("s.txt", "é\ne\u{301}\n");
    let parses = folder.succeeds("grammar parse g.pcfg s.txt --scores").out;
    assert_eq!(parses, format!("{}\t(S é)\n{}\t(S e\u{301})\n", 0.25_f64.ln(), 0.75_f64.ln()));
}

#[test]
fn the_stand_ins_compare_bytes_as_their_originals_do() {
    let folder = Folder::new();
    folder.write("train.dat", "1 |BT| (S (N é)) |ET|\n-1 |BT| (S (N e\u{301})) |ET|\n");
    folder.succeeds("svm-learn -t 5 -c 10 train.dat m");
    assert_eq!(folder.json("svm-classify train.dat m")["accuracy"], 100.0);
    folder.write("gold", "(S (N é) (N a))\n");
    folder.write("test", "(S (N e\u{301}) (N a))\n");
    assert_eq!(folder.json("evalb gold test")["valid"], 0);
}
