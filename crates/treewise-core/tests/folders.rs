//! Which files of a folder are read.

use std::fs;

use treewise_core::format::{OnMalformed, Treebank, read_lines};

const CONLLU: &str = "1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n";

/// The names of the files that were read, and of those that were passed over with a note.
fn read(files: &[(&str, &str)]) -> (Vec<String>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let treebank = Treebank::read(&[folder.path()], OnMalformed::Stop).unwrap();
    let within = |path: &str| path[folder.path().as_os_str().len() + 1..].replace('\\', "/");
    let passed = treebank.notes.iter().filter_map(|note| note.split_once(": passed over"));
    let read = treebank.trees.iter().map(|placed| within(&placed.place.source));
    (read.collect(), passed.map(|(path, _)| within(path)).collect())
}

#[test]
fn data_is_read_in_name_order_whatever_it_is_called() {
    let names = [
        "NOTICE_02.txt",
        "README.mrg",
        "authors.txt",
        "b/x",
        "citation_intent.txt",
        "license_01.txt",
        "notice.txt",
        "notice_01.txt",
        "thumbs_up.txt",
    ];
    assert_eq!(read(&names.map(|name| (name, "(N a)"))), (names.map(String::from).into(), vec![]));
}

#[test]
fn only_litter_is_passed_over_without_a_note() {
    let noted = [
        "#a#",
        ".old",
        "LICENSE-2.0.txt",
        "NOTICE",
        "a.bak",
        "a~",
        "license.txt",
        "notes.md",
        "readme_en.txt",
    ];
    let litter = [".DS_Store", ".git/config", "._a", "Thumbs.db", "~$items.xlsx"];
    let others = noted.iter().chain(&litter).map(|&name| (name, "no trees"));
    let files = Vec::from_iter(others.chain([("a", "(N a)")]));
    assert_eq!(read(&files), (vec!["a".into()], noted.map(String::from).into()));
}

#[test]
fn a_release_of_universal_dependencies_gives_each_sentence_once() {
    let (read, _) = read(&[
        ("CONTRIBUTING.md", "# Contributing"),
        ("LICENSE.txt", "CC BY-SA"),
        ("README.md", "# Summary"),
        ("eval.log", "Running the following version of UD tools:"),
        ("stats.xml", "<?xml version=\"1.0\"?>"),
        ("not-to-release/sources/a.conllu", CONLLU),
        ("xx-ud-test.conllu", CONLLU),
        ("xx-ud-test.txt", "Go"),
        ("xx-ud-train.conllu", CONLLU),
        ("xx-ud-train.txt", "Go"),
    ]);
    assert_eq!(read, ["xx-ud-test.conllu", "xx-ud-train.conllu"]);
}

#[test]
fn a_reader_of_text_takes_the_text() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("CREDITS.md", "By A."),
        ("a.conllu", CONLLU),
        ("a.txt", "Go"),
        ("notice_01.txt", "Stop"),
        ("story.md", "Once"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(read_lines(&[folder.path()]).unwrap().0, ["Go", "Stop", "Once"]);
}
