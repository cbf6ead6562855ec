//! `--encoding` in the commands. `faults` also runs each command on UTF-16.

use std::fs::File;

use crate::common::Folder;

const TREES: &str = "(S (N café) (V ferme))\n(S (N thé) (V ferme))\n";

fn latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn other_bytes_than_utf_8_are_refused_with_their_place_and_the_flag() {
    let folder = Folder::new();
    folder.write("t.mrg", latin_1(TREES));
    for flags in ["", "--skip-bad"] {
        let ended = folder.run(&format!("trees convert t.mrg {flags}"));
        assert_eq!((ended.status, ended.out.as_str()), (Some(1), ""));
        assert!(ended.err.contains("t.mrg:1:10: the byte 0xE9 is not UTF-8"), "{}", ended.err);
        assert!(ended.err.contains("--encoding windows-1252") && !ended.err.contains("--skip-bad"));
    }
    folder.fails("trees convert t.mrg --encoding klingon", 2, "a name such as windows-1252");
    assert_eq!(folder.succeeds("trees convert . --encoding windows-1252").out, TREES);
    let mut piped = folder.command("trees convert --encoding windows-1252");
    let output = piped.stdin(File::open(folder.path("t.mrg")).unwrap()).output().unwrap();
    assert_eq!(output.stdout, TREES.as_bytes());
}

#[test]
fn the_flag_reaches_the_files_that_other_flags_name() {
    let files = [
        ("t.mrg", TREES),
        ("w.vec", "café 1 0\nthé 1 1\n"),
        ("stop.txt", "café"),
        ("classes.txt", "Nommé N"),
        ("pairs.csv", "label;a;b\n1;(S (N café) (V a));(S (N café))\n0;(S (N thé));(S (N thé))\n"),
        ("study.csv", "word;rt\ncafé;300\n"),
    ];
    let (plain, latin) = (Folder::new(), Folder::new());
    for (name, text) in files {
        plain.write(name, text);
        latin.write(name, latin_1(text));
    }
    for line in [
        "gram t.mrg --kernel spt --word-vectors w.vec",
        "gram pairs.csv --mark a,b --stop-words stop.txt",
        "surprisal study.csv --column word",
        "train pairs.csv --kernel spt(a,vectors=w.vec) --mark a,b --stop-words stop.txt -o out",
        "attach train --train t.mrg --learner frequency --classes classes.txt -o out",
        "kde train t.mrg --output-kernel spt(vectors=w.vec) --cv 2 -o out",
        "kde train study.csv study.csv --strings --no-header --cv 2 -o out",
    ] {
        let result = |folder: &Folder, flag: &str| {
            let printed = folder.succeeds(&format!("{line} {flag}")).out;
            if line.ends_with("-o out") { folder.read("out") } else { printed.into_bytes() }
        };
        assert_eq!(result(&latin, "--encoding windows-1252"), result(&plain, ""), "{line}");
    }
    latin.write("w.vec", files[1].1);
    assert_eq!(
        latin.succeeds("gram t.mrg --encoding windows-1252 --kernel spt(vectors=w.vec,encoding=utf-8)").out,
        plain.succeeds("gram t.mrg --kernel spt(vectors=w.vec)").out
    );
}

#[test]
fn the_stand_ins_compare_bytes_as_their_originals_do() {
    let (plain, latin) = (Folder::new(), Folder::new());
    for (name, text) in [
        ("gold", TREES),
        ("test", &TREES.replace("thé", "thè")),
        ("rules.prm", "# Réglé\nDELETE_LABEL V\n"),
        ("data", "1 |BT| (S (N é)) |ET|\n-1 |BT| (S (N è)) |ET|\n"),
    ] {
        plain.write(name, text);
        latin.write(name, latin_1(text));
    }
    for line in ["evalb -p rules.prm gold test", "svm-learn -t 5 data model", "svm-classify data model -"] {
        assert_eq!(latin.succeeds(line).out, plain.succeeds(line).out, "{line}");
    }
    assert_eq!(latin.json("evalb gold test")["errors"], 1);
    latin.write("model", latin_1(&plain.text("model")));
    let line = "svm-classify data model -";
    assert_eq!(latin.succeeds(line).out, plain.succeeds(line).out);
}
