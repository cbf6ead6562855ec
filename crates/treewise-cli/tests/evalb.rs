//! `treewise evalb` against what EVALB printed, and where it does better.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Ended, Folder, number};

const TREE: &str = "(S (NP (D a) (N b)) (VP (V c)))";

fn reference() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference/evalb")
}

fn with_case(case: &Path) -> Folder {
    let folder = Folder::new();
    for name in ["gold", "test", "params", "stdout", "status"] {
        folder.write(name, fs::read(case.join(name)).unwrap());
    }
    folder
}

fn with_files(gold: &str, test: &str) -> Folder {
    let folder = Folder::new();
    folder.write("gold", gold);
    folder.write("test", test);
    folder
}

fn lines(count: usize) -> String {
    format!("{TREE}\n").repeat(count)
}

/// The status column of the report.
fn statuses(ended: &Ended) -> String {
    let rows = ended.out.lines().skip(3).take_while(|line| !line.starts_with('='));
    rows.map(|row| row.split_whitespace().nth(2).unwrap()).collect()
}

#[test]
fn every_reference_case_matches_byte_for_byte() {
    let cases: Vec<_> = fs::read_dir(reference()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(cases.len() >= 23);
    for case in cases {
        let folder = with_case(&case);
        let ended = folder.run("evalb -p params gold test");
        assert_eq!(ended.out, folder.text("stdout"), "{}", case.display());
        assert_eq!(ended.status, folder.text("status").trim().parse().ok(), "{}", case.display());
    }
}

#[test]
fn options_act_from_left_to_right() {
    let folder = with_files(&lines(1), &lines(1));
    folder.write("twelve", "CUTOFF_LEN 12\n");
    for (options, cutoff) in
        [("", 40), ("-c 5 -p twelve", 12), ("-p twelve -c5", 5), ("-c 1 -ptwelve -d -c -1 -e 3", -1)]
    {
        assert_eq!(folder.json(&format!("evalb {options} gold test"))["cutoff"], cutoff, "{options}");
    }
}

#[test]
fn doubtful_parameters_are_warned_of() {
    let folder = with_files(TREE, "(X (X (D a) (N b)) (X (V see)))");
    let settings = "# note\r\nCOLOUR 1\r\nLABELED no\r\nEQ_LABEL A\r\nEQ_WORD see c\r\nDELETE_LABEL\r\n";
    folder.write("params", format!("\u{feff}{settings}"));
    let warnings = folder.succeeds("evalb -p params gold test").err;
    for line in [2, 3, 4, 6] {
        assert!(warnings.contains(&format!("warning: params:{line}:1: ")), "{warnings}");
    }
    assert_eq!(warnings.matches("warning").count(), 4);
    let figures = folder.json("evalb -p params gold test");
    assert_eq!((number(&figures["f1"]), number(&figures["matched"])), (100.0, 3.0));
}

#[test]
fn other_layouts_give_the_report_of_a_line_a_tree() {
    let expected = with_files(&lines(3), &lines(3)).succeeds("evalb gold test").out;
    for tree in [
        "\u{feff}(S (NP (D a) (N b)) (VP (V c)))\n",
        "( S (NP (D a ) (N b ) ) (VP ( V c ) ) )\n",
        "-12.5\t(S (NP (D a) (N b)) (VP (V c)))\n",
        "-1e-3\n(S (NP (D a) (N b)) (VP (V c)))\n\n",
        "# a sentence (\n(S(NP(D a)(N b))(VP(V c)))\n",
        "(S\r\n  (NP (D a) (N b))\r\n  (VP (V c)))\r\n\r\n",
        "\n(S (NP (D a)\n\t(N\n\t b))\n\n\t(VP (V c)\n\t)\n)\n",
        "(S\n(NP (D a) (N b))\n(VP (V c)))\n",
    ] {
        let repeated = tree.repeat(3);
        for (gold, test) in [(&lines(3), &repeated), (&repeated, &lines(3)), (&repeated, &repeated)] {
            assert_eq!(with_files(gold, test).succeeds("evalb gold test").out, expected, "{tree}");
        }
    }
}

#[test]
fn an_unlabelled_bracket_inside_a_tree_does_not_start_another() {
    let tree = "( (S (N a)\n     ( (N b)\n       (N c))))\n";
    let figures = with_files(tree, tree).json("evalb gold test");
    assert_eq!((number(&figures["sentences"]), number(&figures["matched"])), (1.0, 3.0));
}

#[test]
fn escaped_brackets_and_lone_backslashes_are_words() {
    for tree in [r"(S (L \() (R \)))", r"(S (N a) (R \)))", r"(S (SYM \) (N a))"] {
        let figures = with_files(tree, tree).json("evalb gold test");
        assert_eq!((number(&figures["words"]), number(&figures["f1"])), (2.0, 100.0), "{tree}");
    }
}

#[test]
fn a_broken_sentence_spoils_only_itself() {
    let pretty = "(S\n  (NP (D a) (N b))\n  (VP (V c)))\n";
    let (unclosed, surplus) = (pretty.replace("b))", "b)"), pretty.replace("b))", "b)))"));
    for (test, expected, message) in [
        (format!("{TREE}\n{}\n{TREE}\n", &TREE[..TREE.len() - 1]), "010", "test:2:1: this \"(\" is never"),
        (format!("{TREE}\n{TREE})\n{TREE}\n"), "010", "test:2:32: this \")\" closes nothing"),
        (format!("(X {TREE}\n{TREE}\n{TREE})\n"), "101", "test:1:1: this \"(\" is never"),
        (format!("{pretty}{unclosed}{pretty}"), "010", "test:4:1: this \"(\" is never"),
        (format!("{pretty}{surplus}{pretty}"), "010", "test:6:13: this \")\" closes nothing"),
        (format!("{pretty}\n{pretty}"), "020", "1 skipped"),
        (lines(3).replacen("(N b)", "(N x)", 1), "100", "test:1:17: \"x\", where gold:1 has \"b\""),
        (lines(3).replacen("(N b)", "(b)", 1), "100", "test:1:14: this bracket has a label and no word"),
    ] {
        let ended = with_files(&lines(3), &test).succeeds("evalb gold test");
        assert_eq!(statuses(&ended), expected, "{test}");
        assert!(ended.err.contains(message), "{}", ended.err);
    }
}

#[test]
fn unreadable_text_ends_the_run_at_its_place() {
    for (line, message) in [
        ("no parse", "error: test:2:1: this text is outside any tree"),
        ("(S (N a b))", "error: test:2:7: this word has no tag"),
        ("(S (N a", "error: test:2:4: this \"(\" is never closed"),
    ] {
        let folder = with_files(&lines(3), &format!("{TREE}\n{line}\n{TREE}\n"));
        let ended = folder.run("evalb gold test");
        assert_eq!((ended.status, statuses(&ended).as_str()), (Some(1), "0"));
        folder.fails("evalb gold test --json", 1, message);
    }
    Folder::new().fails("evalb gold test", 1, "error: gold: ");
    Folder::new().fails("evalb - -", 2, "standard input");
}

#[test]
fn what_the_report_hides_is_said() {
    let folder = with_files(&lines(2), &format!("{TREE}\n(())\n"));
    assert!(folder.succeeds("evalb gold test").err.contains("with them counted it is 66.67"));
    let figures = folder.json("evalb gold test");
    assert_eq!((number(&figures["f1"]), number(&figures["f1_with_failures"]).round()), (100.0, 67.0));

    for (gold, test, place) in [(3, 2, "gold:3:1"), (2, 3, "test:3:1")] {
        let folder = with_files(&lines(gold), &lines(test));
        assert!(folder.succeeds("evalb gold test").err.contains(&format!("{place}: the files differ")));
        assert_eq!(folder.run("evalb -e -1 gold test").status, Some(1));
    }
    let warnings = |case| with_case(&reference().join(case)).succeeds("evalb -p params gold test").err;
    assert!(warnings("root_ROOT").contains("ROOT is scored as a bracket and earns a free match"));
    assert!(warnings("both_unlabelled").contains("free match"));
    assert_eq!(warnings("corpus"), "");
}

#[test]
fn sentences_that_the_test_file_lacks_count_as_failures() {
    let folder = with_files(&lines(4), &lines(2));
    let figures = folder.json("evalb gold test");
    for totals in [&figures, &figures["short"]] {
        let found =
            ["sentences", "f1", "f1_with_failures", "mean_sentence_f1"].map(|key| number(&totals[key]));
        assert_eq!(found.map(f64::round), [2.0, 100.0, 67.0, 50.0]);
    }
    assert!(folder.succeeds("evalb gold test").err.contains("2 missing); with them counted it is 66.67"));
    // EVALB never comes to the last line.
    let folder = with_files(&format!("{}no tree\n", lines(2)), &lines(1));
    assert!(folder.succeeds("evalb gold test").err.contains("gold:3:1: this text is outside any tree"));
}

#[test]
fn gold_punctuation_saves_the_sentence_that_evalb_loses() {
    let folder = with_files("(S (NP (N a) (N b)) (, ,) (VP (V c)))", "(S (NP (N a) (N b) (N ,)) (V c))");
    let plain = folder.succeeds("evalb -p collins gold test");
    assert!(statuses(&plain) == "1" && plain.err.contains("--gold-punctuation"), "{}", plain.err);
    let line = "evalb --gold-punctuation -p collins gold test";
    let (report, with_mean) = (folder.succeeds(line), folder.succeeds(&format!("{line} --mean-sentence-f1")));
    assert_eq!((statuses(&report).as_str(), report.err.as_str()), ("0", ""));
    assert!(with_mean.out.strip_prefix(&report.out).unwrap().contains("All                       =  80.00"));
    assert_eq!(folder.json(&format!("{line} --nontrivial-spans"))["mean_sentence_f1"], 100.0);
}

#[test]
fn labels_and_differences_come_beside_the_report() {
    let folder = with_files(TREE, "(S (D a) (VP (N b) (V c)))");
    let (plain, full) =
        (folder.succeeds("evalb gold test"), folder.succeeds("evalb -d --by-label gold test"));
    let table = full.out.strip_prefix(&plain.out).unwrap();
    assert!(table.contains("\nNP        1     0    0.00       0.00    0.00\n"), "{table}");
    assert!(full.err.contains("sentence 1: extra (VP) over words 2-3"), "{}", full.err);
    assert_eq!(folder.json("evalb gold test")["by_label"]["S"]["f1"], 100.0);
}

#[test]
fn the_bootstrap_depends_on_the_seed_and_not_on_the_threads() {
    let folder = with_case(&reference().join("corpus"));
    let command = "evalb -p params gold test --against gold --samples 999";
    let against = |flags| folder.json(&format!("{command} {flags}"))["against"].clone();
    let test = against("--threads 1");
    assert_eq!(test, against("--threads 3"));
    assert_ne!(test["interval"], against("--seed 1")["interval"]);
    assert_eq!((number(&test["difference"]).round(), number(&test["p_value"])), (-12.0, 0.001));
    assert!(folder.succeeds(command).out.strip_prefix(&folder.text("stdout")).unwrap().contains("-11.76"));
}

#[test]
fn a_comparison_shows_the_cost_of_failures() {
    let folder = with_files(&lines(4), &lines(4));
    folder.write("other", format!("{TREE}\n\n\n"));
    let test = &folder.json("evalb gold test --against other")["against"];
    assert_eq!((number(&test["sentences"]), number(&test["difference"])), (4.0, 0.0));
    assert_eq!(number(&test["with_failures"]["difference"]).round(), 60.0);
}

#[cfg(unix)]
#[test]
fn a_link_called_evalb_is_the_command() {
    let folder = with_case(&reference().join("cross"));
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_treewise"), folder.path("evalb")).unwrap();
    let mut command = std::process::Command::new(folder.path("evalb"));
    command.arg(folder.path("gold")).arg("-").stdin(fs::File::open(folder.path("test")).unwrap());
    assert_eq!(Ended::from(command.output().unwrap()).out, folder.text("stdout"));
}
