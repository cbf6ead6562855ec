//! `treewise trees`, and how every command treats its input and output.

use std::fs::File;
use std::process::Stdio;

use serde_json::json;

use crate::common::{Ended, Folder, SAMPLE};

const PENN: &str = "( (S (NP-SBJ-1 (PRP We))\n    (VP (VBD left) (NP (-NONE- *T*-1))) (. .)) )\n";
const BROKEN: &str = "(S (NN one))\n(S (NP (NN two))\n(S (NN three))\n";

#[test]
fn stats_counts_words_without_empty_elements() {
    let folder = Folder::new();
    folder.write("a.mrg", format!("{PENN}( (CODE (SYM x)) )\n(NP (NN tea))"));
    assert_eq!(
        folder.json("trees stats a.mrg"),
        json!({"trees": 2, "tokens": 4, "longest": 3, "wordless": 1, "skipped": 0})
    );
}

#[test]
fn convert_writes_each_form() {
    let folder = Folder::new();
    folder.write("a.mrg", PENN);
    for (flags, expected) in [
        ("", "( (S (NP-SBJ-1 (PRP We)) (VP (VBD left) (NP (-NONE- *T*-1))) (. .)))\n"),
        ("--clean", "(S (NP (PRP We)) (VP (VBD left)) (. .))\n"),
        ("--to words", "We left .\n"),
        ("--to tags", "PRP VBD .\n"),
    ] {
        assert_eq!(folder.succeeds(&format!("trees convert a.mrg {flags}")).out, expected);
    }
    folder.succeeds("trees convert a.mrg --clean --to json -o a.json");
    let tree: serde_json::Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
    assert_eq!(tree["children"][1]["label"], "VP");
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::new();
    folder.write("a.mrg", PENN);
    let mut command = folder.command("trees convert - --to words");
    let ended: Ended = command.stdin(File::open(folder.path("a.mrg")).unwrap()).output().unwrap().into();
    assert_eq!(ended.out, "We left .\n");
}

#[test]
fn a_malformed_tree_stops_the_run_and_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("a.mrg", BROKEN);
    folder.write("old.txt", "old");
    folder.fails("trees convert a.mrg -o old.txt", 1, "a.mrg:2:1");
    folder.fails("trees stats a.mrg", 1, "(S (NP (NN two))");
    assert_eq!(folder.read("old.txt"), b"old");
}

#[test]
fn skip_bad_reports_a_malformed_tree_and_goes_on() {
    let folder = Folder::new();
    folder.write("a.mrg", BROKEN);
    let ended = folder.succeeds("trees convert a.mrg --to words --skip-bad");
    assert_eq!(ended.out, "one\nthree\n");
    assert!(ended.err.contains("warning: a.mrg:2:1"), "{}", ended.err);
    assert_eq!(folder.json("trees stats a.mrg --skip-bad")["skipped"], 1);
}

#[test]
fn bad_paths_and_bad_usage_have_their_own_statuses() {
    let folder = Folder::new();
    folder.write("a.mrg", PENN);
    folder.fails("trees stats missing.mrg", 1, "missing.mrg");
    folder.fails("trees convert a.mrg -o missing/out.txt", 1, "missing/out.txt");
    folder.fails("trees convert a.mrg --to prose", 2, "prose");
    folder.fails("trees stats a.mrg --threads 0", 2, "--threads");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    // More than a pipe holds, so that a write is sure to fail.
    folder.write("a.mrg", SAMPLE.repeat(30));
    let mut command = folder.command("trees convert a.mrg");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let ended: Ended = child.wait_with_output().unwrap().into();
    assert_eq!((ended.status, ended.err.as_str()), (Some(0), ""));
}

#[test]
fn hints_at_skipping_only_where_that_helps() {
    let folder = Folder::new();
    folder.write("open.mrg", "(S (A a)\n");
    folder.write("bytes.mrg", ["(S (A é) (B ".as_bytes(), b"\xff))"].concat());
    folder.fails("trees stats open.mrg", 1, "--skip-bad");
    let ended = folder.run("trees stats bytes.mrg");
    assert!(ended.err.contains("bytes.mrg:1:13") && !ended.err.contains("--skip-bad"), "{}", ended.err);
}

#[test]
fn a_file_called_json_holds_one_list_that_reads_back() {
    let folder = Folder::new();
    for (trees, count) in [("(S (N a) (V b))\n(NP c)\n", 2), ("(NP c)\n", 1)] {
        folder.write("t.mrg", trees);
        folder.succeeds("trees convert t.mrg -o t.json");
        assert_eq!(
            serde_json::from_str::<Vec<serde_json::Value>>(&folder.text("t.json")).unwrap().len(),
            count
        );
        assert_eq!(folder.succeeds("trees convert t.json").out, trees);
    }
}

#[test]
fn numbers_and_elided_subjects_are_no_words() {
    let folder = Folder::new();
    for (trees, words) in [
        ("(S (VP (VB 0) (RP 2)) (NP (PRP 1)))\tSwitch it off\n(S (UH 0))\tNo\n", "Switch it off\nNo\n"),
        ("(NP (CD 0) (CD 1))\tzero\n", "0 1\n"),
        ("( (S (sn.e-SUJ *0*) (grup.verb (vmis3s0 comió comer)) (Fp . .)))\n", "comió .\n"),
    ] {
        folder.write("t", trees);
        assert_eq!(folder.succeeds("trees convert t --to words").out, words);
    }
}

#[test]
fn a_word_with_a_space_comes_back_from_the_parser_as_the_same_word() {
    let folder = Folder::new();
    folder.write("gold.mrg", "(S (NP (NNP New\\u{20}York)) (VP (VBZ sleeps)))\n");
    folder.succeeds("trees convert gold.mrg --to words -o words.txt");
    folder.succeeds("parse words.txt --tokenized -o parsed.mrg");
    assert_eq!(folder.json("evalb gold.mrg parsed.mrg")["valid"], 1);
}
