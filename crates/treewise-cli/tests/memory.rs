//! The budget of memory, which needs a process of its own.

use crate::common::{Ended, Folder};

const GRAMMAR: &str = "S -> NP VP [1.0]
NP -> 'she' [0.4] | 'stars' [0.3] | 'telescopes' [0.1] | NP PP [0.2]
VP -> 'saw' NP [0.7] | VP PP [0.3]
PP -> 'with' NP [1.0]";

fn sentence(phrases: usize) -> String {
    format!("she saw stars{}\n", " with telescopes".repeat(phrases))
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("g.pcfg", GRAMMAR);
    folder.write("ambiguous.txt", sentence(50));
    folder.write("endless.txt", sentence(20_000));
    folder
}

#[test]
fn a_list_of_parses_keeps_to_the_budget_or_is_refused() {
    let folder = folder();
    let line = |count| format!("grammar parse g.pcfg ambiguous.txt --memory 150MB --k-best {count}");
    assert_eq!(folder.succeeds(&line(1000)).out.lines().count(), 1001);
    folder.fails(&line(1_000_000), 1, "ambiguous.txt:1:1: a list of 1000000 parses of these 103 words needs");
    folder.fails(&line(1_000_000), 1, "the budget of memory is 150 MB");
}

#[test]
fn a_sentence_beyond_the_budget_is_refused_and_not_left_without_a_parse() {
    let folder = folder();
    folder.succeeds("grammar sample g.pcfg -n 20 -o trees.mrg");
    folder.succeeds("kde train trees.mrg --grammar-weight 1 -o kde.model");
    for command in [
        "grammar parse g.pcfg",
        "grammar parse --decode brackets g.pcfg",
        "grammar reestimate g.pcfg",
        "kde parse kde.model",
    ] {
        folder.fails(&format!("{command} endless.txt --memory 500"), 1, "40003 words needs");
    }
}

#[test]
fn threads_take_turns_when_their_charts_do_not_fit_together() {
    let folder = folder();
    // Few spans hold anything, so the charts are large and yet quick to fill.
    let labels = || (0..400).map(|number| format!("A{number}"));
    let rules: String = labels().map(|label| format!("{label} -> 'a' 'b'\n")).collect();
    let phrases = labels().collect::<Vec<_>>().join(" | ");
    folder.write("wide.cfg", format!("S -> S P | P\nP -> {phrases}\n{rules}"));
    folder.write("long.txt", ("a b ".repeat(160) + "\n").repeat(4));
    let line = |threads, megabytes| {
        format!(
            "grammar parse wide.cfg long.txt --decode probability --threads {threads} --memory {megabytes}"
        )
    };
    folder.fails(&line(1, 100), 1, "the chart for these 320 words needs");
    assert_eq!(folder.succeeds(&line(4, 250)).out, folder.succeeds(&line(1, 250)).out);
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_budget_heeds_ulimit() {
    let folder = folder();
    for flag in ["-v", "-d"] {
        let script =
            format!("ulimit {flag} 2000000; exec \"$0\" grammar parse g.pcfg endless.txt --threads 2");
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_treewise")]);
        let ended = Ended::from(shell.output().unwrap());
        assert_eq!(ended.status, Some(1), "{}", ended.err);
        assert!(ended.err.contains(&format!("1844 MB (90% of ulimit {flag})")), "{}", ended.err);
    }
}

#[test]
fn an_oversized_grammar_checkpoint_or_model_is_refused() {
    let folder = folder();
    folder.write("wide.pl", "s --> [a], s.\n".repeat(300_000));
    folder.fails("grammar parse wide.pl ambiguous.txt --memory 200MB", 1, "wide.pl: this grammar needs");

    std::fs::create_dir(folder.path("lm")).unwrap();
    folder.write("lm/config.json", format!("[{}0]", "[0],".repeat(1_000_000)));
    folder.fails("surprisal ambiguous.txt --lm ./lm --memory 300MB", 1, "config.json: it needs");

    folder.write("long.model", "12345678{");
    std::fs::File::options().write(true).open(folder.path("long.model")).unwrap().set_len(1 << 28).unwrap();
    folder.fails("kde parse long.model ambiguous.txt --memory 200MB", 1, "long.model: this model needs");
}
