//! Typeset text, numbers, and where sentences end.

use serde_json::Value;

use crate::common::Folder;
use crate::common::reading::{column, read_with};

#[test]
fn typeset_words_cost_what_typed_ones_do_and_are_written_as_they_came() {
    let folder = Folder::new();
    let typeset =
        ["The ﬁrst ofﬁce", "Ｔｈｅ fi\u{ad}rst office\u{200b}"].map(|start| format!("{start} didn't close."));
    let marks = "’‘ʼ´`′＇".chars().map(|mark| format!("The first office didn{mark}t close."));
    let lines: Vec<String> =
        ["The first office didn't close.".into()].into_iter().chain(typeset).chain(marks).collect();
    folder.write("input", lines.join("\n"));
    let table = folder.succeeds("surprisal input --beam 5").out;
    assert_eq!(column(&table, "word").join(" "), lines.join(" "));
    let measures: Vec<&str> = table.lines().skip(1).map(|row| row.splitn(4, '\t').last().unwrap()).collect();
    assert!(measures.chunks(5).all(|sentence| sentence == &measures[..5]), "{table}");
    folder.write("input", "ﬁrst cafe\u{301} isnʼt");
    let trees = folder.succeeds("parse input").out;
    assert!([" ﬁrst)", " cafe\u{301})", " nʼt)"].iter().all(|leaf| trees.contains(leaf)), "{trees}");
}

#[test]
fn a_negative_number_is_a_number() {
    let folder = Folder::new();
    folder.write("input", "It was -5 degrees.\nIt was −0.5 degrees.");
    let trees = folder.succeeds("parse input").out;
    assert!(trees.contains("(CD -5)") && trees.contains("(CD −0.5)"), "{trees}");
}

#[test]
fn notes_numbers_and_wide_stops_are_cut_as_they_are_read() {
    for sentences in [
        &["The mill closed in May.[2]", "Then the town shrank.[3][4]", "Few people stayed."][..],
        &[
            "It closed.[citation needed]",
            "It fell.²",
            "It rose. [3]",
            "He said \"no.\"[a]",
            "It ran.12",
            "So.",
        ],
        &["Her song reached No. 3 in the spring."],
        &["Li (b. 1950) stayed."],
        &["See Art. IV of Mar. 5 for 10 min. or so.", "He said no.", "We left."],
        &["猫が寝る。", "犬が走る。"],
        &["「行く。」と言った。", "他说：“走！”", "我们走了？"],
    ] {
        let text =
            sentences.join(if sentences[0].starts_with(|first: char| first.is_ascii()) { " " } else { "" });
        let words = |line: &str| -> String {
            let object: Value = serde_json::from_str(line).unwrap();
            let words = object["words"].as_array().unwrap().iter().map(|word| word["word"].as_str().unwrap());
            Vec::from_iter(words).join(" ")
        };
        let found = read_with("surprisal --split-sentences --json --beam 1", &text);
        assert_eq!(Vec::from_iter(found.lines().map(words)), sentences);
        let region = read_with(
            "surprisal --column text --regions --beam 1",
            serde_json::json!({ "text": text }).to_string(),
        );
        assert_eq!(column(&region, "word"), [text]);
    }
}
