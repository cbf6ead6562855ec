//! A table that has two readings is refused, and a flag chooses either.

use crate::common::Folder;

fn column(table: &str, position: usize) -> Vec<&str> {
    table.lines().skip(1).map(|row| row.split('\t').nth(position).unwrap()).collect()
}

#[test]
fn quoting_says_whether_a_quote_joins_rows() {
    let folder = Folder::new();
    folder.write("speech.csv", "item,word,rt\n1,\"Go,320\n1,home.\",340\n");
    let line = "surprisal speech.csv --column word --item item --beam 2";
    folder.fails(line, 1, "--quoting csv or --quoting text");
    let as_text = folder.succeeds(&format!("{line} --quoting text")).out;
    assert_eq!(column(&as_text, 2), ["\"\"\"Go\"", "\"home.\"\"\""]);
    let as_csv = folder.succeeds(&format!("{line} --quoting csv --json")).out;
    assert!(as_csv.contains(r#""word":"Go,320""#) && !as_csv.contains(r#""rt":"320""#), "{as_csv}");
}

#[test]
fn comma_says_what_stands_between_digits() {
    let folder = Folder::new();
    folder.write("v.csv", "label,v\na,\"1,200\"\nb,\"3,400\"\n");
    folder.fails("gram v.csv --kernel linear(v)", 1, "--comma decimal, thousands or list");
    for (kind, square) in [("decimal", "1.44\t"), ("thousands", "1440000.0\t"), ("list", "40001.0\t")] {
        let matrix = folder.succeeds(&format!("gram v.csv --kernel linear(v) --comma {kind}")).out;
        assert!(matrix.starts_with(square), "{kind}: {matrix}");
    }
}

#[test]
fn row_names_without_quotes_need_a_column_that_shows_the_shift() {
    let folder = Folder::new();
    folder.write("r.tsv", "tree\tlabel\n1\t(S (N a))\tyes\n2\t(S (N b))\tno\n");
    assert_eq!(folder.json("train r.tsv -o m")["classes"], serde_json::json!(["no", "yes"]));
    folder.write("items.tsv", "item\tsentence\n1\t7\tDogs bark.\n");
    let words = folder.succeeds("surprisal items.tsv --column sentence --beam 2").out;
    assert_eq!(column(&words, 2), ["Dogs", "bark."]);
    folder.write("notes.tsv", "item\tsentence\n1\tDogs bark.\tis short\n");
    folder.fails("surprisal notes.tsv --column sentence", 1, "R's row names");
}

#[test]
fn a_command_of_one_format_refuses_any_other() {
    let folder = Folder::new();
    folder.write("t.mrg", "(S (NP (N a)) (V b))\n");
    assert_eq!(folder.json("evalb t.mrg t.mrg --format brackets")["f1"], 100.0);
    folder.fails("evalb t.mrg t.mrg --format conllu", 2, "only --format brackets");
    folder.fails("svm-learn t.mrg model --format table", 2, "only --format svmlight");
    folder.fails("svm-classify t.mrg t.mrg --separator tab", 2, "--separator");
    folder.fails("grammar sample t.mrg --sheet 1", 2, "--sheet");
}
