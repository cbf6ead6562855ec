//! `parse` and `surprisal` in a pipe, as JSON Lines, and on input that is too large or is no text.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::common::Folder;
use crate::common::reading::{column, numbers, read_with, with_parser};

/// A run whose standard input stays open.
struct Session {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    _folder: Folder,
}

impl Session {
    fn start(command: &str) -> Self {
        let folder = with_parser("");
        let mut command = folder.command(&format!("{command} --model model --beam 2"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        Self { child, input, output, _folder: folder }
    }

    fn ask(&mut self, text: impl AsRef<[u8]>) -> String {
        self.input.write_all(text.as_ref()).unwrap();
        self.output.by_ref().lines().next().unwrap().unwrap()
    }
}

fn objects(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_line_is_answered_while_the_pipe_is_open() {
    for command in
        ["parse --threads 1", "parse --threads 3", "parse --k-best 2", "parse --steps", "surprisal"]
    {
        let mut session = Session::start(&format!("{command} --json"));
        for (line, number) in ["She left.\n", "\n", "We stayed\r\n"].into_iter().zip(1..) {
            assert_eq!(objects(&session.ask(line))[0]["sentence"], number, "{command}");
        }
        drop(session.input);
        assert!(session.child.wait().unwrap().success());
    }
}

#[test]
fn running_text_is_answered_once_a_sentence_is_sure_to_have_ended() {
    let mut session = Session::start("parse --split-sentences --json");
    let mut tokens = |text: &str| objects(&session.ask(text))[0]["tokens"].clone();
    assert_eq!(tokens("She\nleft.\n"), json!(["She", "left", "."]));
    assert_eq!(tokens("Go! We\n"), json!(["Go", "!"]));
    assert_eq!(tokens("stayed\n\n"), json!(["We", "stayed"]));
}

#[test]
fn utf_16_is_read_as_it_arrives() {
    let mut session = Session::start("parse");
    // The code of this letter holds the byte of a line feed.
    for line in ["\u{feff}Ċ left\r\n", "Ċ stayed\n"] {
        let bytes: Vec<u8> = line.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(session.ask(bytes).contains(" Ċ)"));
    }
}

#[test]
fn an_endless_input_ends_with_its_reader() {
    let Session { mut child, mut input, mut output, _folder } = Session::start("parse");
    let writer = std::thread::spawn(move || while input.write_all(b"She left.\n").is_ok() {});
    assert!(output.by_ref().lines().next().unwrap().unwrap().starts_with("(TOP"));
    drop(output);
    assert!(child.wait().unwrap().success());
    writer.join().unwrap();
}

#[test]
fn many_blocks_keep_their_order_with_any_line_end() {
    let words: Vec<String> = (0..700).map(|number| format!("{number:0>200}")).collect();
    for (end, threads) in [("\n", 1), ("\r\n", 4), ("\r", 2)] {
        let table = read_with(&format!("surprisal --beam 1 --threads {threads}"), words.join(end));
        assert_eq!(column(&table, "word"), words);
        assert!(numbers(&table, "sentence").into_iter().eq((1..=700).map(f64::from)));
    }
}

#[test]
fn a_late_fault_has_its_line_and_leaves_the_old_output() {
    let line = format!("{}\n", "a".repeat(999));
    let folder = with_parser([line.repeat(100).as_bytes(), b"caf\xe9\n"].concat());
    folder.write("out", "old");
    folder.fails("parse input --model model -o out", 1, "input:101:4");
    assert_eq!(folder.text("out"), "old");
}

#[test]
fn json_lines_say_what_the_tables_say() {
    let text = "She said \"no\".\n\nWe left.";
    let trees = objects(&read_with("parse --json", text));
    assert_eq!(trees[1], json!({"sentence": 2, "tokens": [], "log_probability": null, "tree": null}));
    let scored = format!("{}\t{}", trees[2]["log_probability"], trees[2]["tree"].as_str().unwrap());
    assert_eq!(read_with("parse --scores", text).lines().last().unwrap(), scored);

    let all = |command: &str, list: &str| -> Vec<Value> {
        let sentences = objects(&read_with(&format!("{command} --json"), text));
        assert_eq!(sentences.len(), 3);
        sentences.iter().flat_map(|sentence| sentence[list].as_array().unwrap().clone()).collect()
    };
    let texts = |items: &[Value], key: &str| {
        Vec::from_iter(items.iter().map(|item| item[key].as_str().unwrap().to_owned()))
    };
    let mut listed = column(&read_with("parse --k-best 3", text), "tree");
    listed.retain(|tree| tree != "(TOP)");
    assert_eq!(texts(&all("parse --k-best 3", "parses"), "tree"), listed);
    let steps = all("parse --steps", "steps");
    let analyses: Vec<Value> =
        steps.iter().flat_map(|step| step["analyses"].as_array().unwrap().clone()).collect();
    assert_eq!(texts(&analyses, "tree"), column(&read_with("parse --steps", text), "tree"));

    let (words, table) = (all("surprisal", "words"), read_with("surprisal", text));
    assert_eq!(texts(&words, "word"), column(&table, "word"));
    let is_same = |(word, bits): (&Value, f64)| (word["surprisal"].as_f64().unwrap() - bits).abs() < 1e-6;
    assert!(words.iter().zip(numbers(&table, "surprisal")).all(is_same));
    let study = objects(&read_with("surprisal --column text --json", "id,text\n07,She left. We stayed."));
    assert_eq!((study.len(), &study[1]["words"][0]["id"]), (2, &json!("07")));
}

#[test]
fn the_name_of_the_output_gives_its_format_or_a_refusal() {
    let folder = with_parser("She left.");
    for command in ["parse input --model model", "surprisal input --model model"] {
        folder.succeeds(&format!("{command} -o out.jsonl"));
        assert_eq!(folder.text("out.jsonl"), folder.succeeds(&format!("{command} --json")).out);
        folder.fails(&format!("{command} -o out.xlsx"), 1, "no .xlsx file");
        folder.fails(&format!("{command} -o out.json"), 1, ".jsonl");
        folder.fails(&format!("{command} --json -o out.tsv"), 1, ".jsonl");
    }
    folder.fails("parse input --model model --k-best 2 -o out.csv", 1, ".tsv");
}

#[test]
fn long_steps_come_in_order_among_short_ones() {
    let text = format!("She left.\n{0}\nWe left.\n{0}", "the old ferry and ".repeat(40));
    let table = read_with("parse --steps --beam 3 --threads 3", &text);
    assert!(table.len() > 600_000 && numbers(&table, "sentence").is_sorted());
    assert_eq!(table, read_with("parse --steps --beam 3 --threads 1", &text));
}

#[test]
fn a_sentence_beyond_the_limit_is_refused_after_those_before_it() {
    let folder = with_parser(format!("She left.\n{}", "a ".repeat(500_000)));
    for command in ["parse", "parse --split-sentences", "surprisal --json"] {
        let ended = folder.run(&format!("{command} input --model model"));
        assert_eq!((ended.status, ended.out.lines().count()), (Some(1), 1));
        assert!(ended.err.contains("input:2:1: this sentence passes the limit of 100,000 words"));
        assert!(ended.err.contains("--split-sentences"));
    }
}

#[test]
fn a_search_beyond_the_budget_is_refused() {
    let folder = with_parser("the old ferry and ".repeat(5000));
    folder.fails("parse input --model model --memory 100MB", 1, "input:1:1: a sentence of 20000 tokens");
    folder.write("input", "the old ferry and ".repeat(20));
    folder.fails("parse input --model model --beam 100000 --memory 100MB", 1, "narrow the --beam");
}

#[cfg(target_os = "linux")]
#[test]
fn a_block_that_the_address_space_cannot_hold_is_refused() {
    let folder = with_parser("the old ferry and ".repeat(24_000));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -v 1500000; exec \"$0\" parse input --model model --beam 1 --threads 2"]);
    let ended = shell.arg(env!("CARGO_BIN_EXE_treewise")).current_dir(folder.path("")).output().unwrap();
    let crate::common::Ended { status, out, err } = ended.into();
    let is_refused = status == Some(1) && err.contains("ulimit -v") && err.contains("--split-sentences");
    assert!(is_refused || (status == Some(0) && out.starts_with("(TOP")), "{err}");
}

#[test]
fn trees_and_tables_are_not_read_as_words() {
    for (text, kind) in [
        ("(S (NP (PRP She)) (VP (VBD left)))", "a treebank"),
        ("# Penn\n( (S\n  (NP (PRP She))\n  (VP (VBD left))))", "a treebank"),
        ("(3 (2 It) (4 works))", "a treebank"),
        ("(S(N(a)))", "a treebank"),
        ("# text = Go\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n", "CoNLL-U"),
        ("item,sentence\n1,\"Yes, she left.\"", "a table"),
        ("Satz;Bedingung\nSie ging.;a", "a table"),
        ("1,She left.\n2,We stayed.", "a table"),
        ("pos\tShe left.\nneg\tWe stayed.", "a table"),
        ("sentence\nShe left.", "a table"),
        ("{\"text\": \"She left.\"}", "JSON"),
    ] {
        let folder = with_parser(text);
        for command in ["parse input --model model", "surprisal input --model model --beam 2"] {
            folder.fails(command, 1, &format!("this looks like {kind}, not plain text"));
            folder.succeeds(&format!("{command} --format text"));
        }
    }
    let folder = with_parser("She left.");
    folder.write("lines.csv", "She left.");
    folder.fails("surprisal input lines.csv --model model", 1, "--column");
}

#[test]
fn prose_with_brackets_and_commas_is_text() {
    for text in [
        "(He left (very fast))\n((long pause))",
        "(1) She left.\n(2) We stayed (see (1)).",
        "Yes, she left\nNo, we stayed",
        "About 1,000 left\n2,000 stayed",
        "A word, text, or image.\nOne, two, three.",
        "\tShe left.\n\tWe\tstayed.",
        "[\"Go\"] he said\n#tag left",
    ] {
        assert_eq!(read_with("parse", text).lines().count(), 2);
    }
}
