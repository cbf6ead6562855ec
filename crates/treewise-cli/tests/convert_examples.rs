//! `trees convert` on files of examples keeps their labels and other columns.

use crate::common::Folder;

const RAW: &str = "( (S (NP-SBJ (N a)) (, ,) (-NONE- *)))";
const CLEAN: &str = "(S (NP (N a)) (, ,))";

fn converted(input: &str, text: &str, flags: &str, output: &str) -> String {
    let folder = Folder::new();
    folder.write(input, text);
    folder.succeeds(&format!("trees convert {input} --clean {flags} -o {output}"));
    folder.text(output)
}

#[test]
fn each_format_is_written_again_with_its_trees_cleaned() {
    for (ending, text) in [
        ("tsv", "id\tmood\tparse\tremark\n007\tgood\tTREE\t(see \"a\")\n008\tbad\tTREE\t\n"),
        ("tsv", "good\tTREE\tTREE\nbad\tTREE\tTREE\n"),
        ("csv", "label,tree,note\n1,\"TREE\",\"say \"\"a\"\"\"\n"),
        ("csv", "label;tree\n1,5;TREE\n"),
        (
            "jsonl",
            "{\"y\": 1.50, \"pair\": [\"TREE\", \"TREE\"], \"tree\": \"TREE\", \"more\": {\"a\": \"b\"}}\n",
        ),
        ("dat", "# set 1\n-1 qid:2 |BT| TREE |BT| TREE |ET| 1:0.50 |EV| # d7\n"),
    ] {
        let written =
            converted(&format!("in.{ending}"), &text.replace("TREE", RAW), "", &format!("out.{ending}"));
        assert_eq!(written, text.replace("TREE", CLEAN));
    }
    let kelp = "A |BT:t| TREE |ET| |BT:g| (SYNT##x(SYNT##x(LEX##e-mail::n(POS##N)))) |ET| |BS:s| a b |ES|\n";
    assert_eq!(
        converted("in.klp", &kelp.replace("TREE", RAW), "", "out.klp"),
        kelp.replace("TREE", "(S (NP (N (a))) (, (,)))")
    );
    assert_eq!(
        converted("in.jsonl", r#"{"y": 1, "t": ["S-1", ["N", "a"]]}"#, "", "out.jsonl"),
        r#"{"y": 1, "t": {"label":"S","children":[{"label":"N","children":[{"label":"a","children":[]}]}]}}"#
            .to_owned()
            + "\n"
    );
}

#[test]
fn a_table_takes_the_separator_of_its_name_and_a_view_is_cleaned_alone() {
    let text = format!("label\ta\tb\nx\t{RAW}\t(S-1 (N b))\n");
    assert_eq!(
        converted("in.tsv", &text, "--view a", "out.csv"),
        format!("label,a,b\nx,\"{CLEAN}\",(S-1 (N b))\n")
    );
}

#[test]
fn labels_are_never_lost_in_silence() {
    let folder = Folder::new();
    folder.write("a.tsv", format!("label\ttree\nx\t{RAW}\n"));
    folder.write("b.tsv", format!("tree\tlabel\n{RAW}\tx\n"));
    let ended = folder.succeeds("trees convert a.tsv --clean");
    assert_eq!((ended.out, ended.err.contains("--to examples")), (format!("{CLEAN}\n"), true));
    let twice = folder.succeeds("trees convert a.tsv a.tsv --clean --to examples").out;
    assert_eq!(twice, format!("label\ttree\nx\t{CLEAN}\nx\t{CLEAN}\n"));
    folder.fails("trees convert a.tsv -o out.jsonl", 1, "--to json");
    folder.fails("trees convert a.tsv b.tsv -o out.tsv", 1, "another format or header");
}

#[test]
fn a_bad_row_stops_the_run_or_is_skipped() {
    let folder = Folder::new();
    folder.write("a.tsv", format!("label\ttree\nx\t{RAW}\ny\t(S (N a)\nz\t(S (-NONE- *))\nw\t{RAW}\n"));
    folder.fails("trees convert a.tsv --clean -o out.tsv", 1, "a.tsv:3:3");
    let ended = folder.succeeds("trees convert a.tsv --clean -o out.tsv --skip-bad");
    assert!(ended.err.contains("a.tsv:4:1") && ended.err.contains("malformed: 2"), "{}", ended.err);
    assert_eq!(folder.text("out.tsv"), format!("label\ttree\nx\t{CLEAN}\nw\t{CLEAN}\n"));
}
