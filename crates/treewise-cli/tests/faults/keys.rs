//! The keys of every command's `--json`, which scripts depend on.

use std::collections::BTreeSet;

use serde_json::Value;

use super::commands::{folder_with_all_inputs, runs};
use crate::common::Folder;

/// Flags that bring keys of their own.
const FURTHER: [(&str, &str); 14] = [
    ("attach compare", "--models frequency --splits 2"),
    ("parser train", "--dev trees.mrg"),
    ("rerank apply", "--gold trees.mrg"),
    ("train", "--cv 2"),
    ("predict", "--against rank.model"),
    ("explain", "examples.tsv"),
    ("evalb", "--by-label --against trees.mrg --samples 10"),
    ("grammar parse", "--k-best 2"),
    ("grammar parse", "--decode probability"),
    ("grammar parse g.pcfg", "--decode brackets"),
    ("grammar parse", "--decode counts"),
    ("parse ", "--k-best 2"),
    ("parse ", "--steps"),
    ("attach train", "--dev trees.mrg"),
];

/// The keys of these objects are labels and classes.
const OPEN: [&str; 5] = ["kernels", "by_class", "by_label", "class_shares", "dev_accuracy_by_class"];

fn add_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| add_keys(item, path, keys)),
        Value::Object(fields) if OPEN.iter().any(|name| path.ends_with(name)) => {
            fields.values().for_each(|field| add_keys(field, &format!("{path}.*"), keys));
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                let path = format!("{path}{}{key}", if path.ends_with(' ') { "" } else { "." });
                add_keys(field, &path, keys);
                keys.insert(path);
            }
        }
        _ => {}
    }
}

fn add_keys_of(folder: &Folder, line: &str, keys: &mut BTreeSet<String>) {
    let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && !word.contains('.');
    let command = line.split(' ').take_while(is_name).collect::<Vec<_>>().join(" ");
    let ended = folder.run(&format!("{line} --json"));
    if !ended.err.contains("--json") {
        // Some write theirs to the output.
        let is_parser =
            ["parse", "surprisal", "complexity", "search NP"].iter().any(|name| command.ends_with(name));
        let text = if ended.out.is_empty() && is_parser { folder.text("out") } else { ended.out };
        // Of JSON Lines, the first serves.
        let first = serde_json::Deserializer::from_str(&text).into_iter().next().and_then(Result::ok);
        let value = first.unwrap_or_else(|| panic!("{line}: {}", ended.err));
        add_keys(&value, &format!("{command}: "), keys);
    }
}

#[test]
fn the_keys_are_the_pinned_ones() {
    let mut keys = BTreeSet::new();
    for run in runs() {
        let (folder, line) = (folder_with_all_inputs(), run.line());
        add_keys_of(&folder, &line, &mut keys);
        for (_, flags) in FURTHER.iter().filter(|(command, _)| line.starts_with(command)) {
            add_keys_of(&folder, &format!("{line} {flags}"), &mut keys);
        }
        if line.starts_with("predict") {
            for task in ["classify", "regress"] {
                add_keys_of(&folder, &format!("train examples.tsv --task {task} -o own.model"), &mut keys);
                add_keys_of(&folder, "predict own.model examples.tsv", &mut keys);
            }
        }
    }
    let found = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("json-keys.txt");
    std::fs::write(&found, keys.iter().map(|key| format!("{key}\n")).collect::<String>()).unwrap();
    assert!(
        keys.iter().eq(include_str!("../reference/json-keys.txt").lines()),
        "scripts depend on tests/reference/json-keys.txt; if {} only adds to it, copy that over",
        found.display()
    );
}
