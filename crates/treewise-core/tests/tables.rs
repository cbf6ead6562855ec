//! Tables as R, pandas and people write them, and the numbers and vectors in their cells.

use treewise_core::example::parse_vector;
use treewise_core::format::{Columns, Dataset, OnMalformed};
use treewise_testing::examples;

use crate::examples::read;

fn parse(text: &str, on_malformed: OnMalformed) -> treewise_core::Result<Dataset> {
    Dataset::parse(text, "test", &Columns::default(), on_malformed)?.with_sure_labels()
}

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let error = parse(text, OnMalformed::Stop).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

fn labels(text: &str) -> Vec<String> {
    examples(text).into_iter().map(|example| example.label.unwrap_or("none".into())).collect()
}

#[test]
fn r_writes_row_names_and_escapes_quotes_by_a_backslash() {
    let table = r#""text"_"label"_"tree"
"x1"_"He said \"no\" twice."_1_"(S (N 1\/2))"
"x2"_"\"Go\""_0_"(S (N b))"
"#;
    for separator in [" ", "\t", ",", ";"] {
        assert_eq!(
            read(&table.replace('_', separator)),
            [
                r#"1 - -: column1=x1 text=He said "no" twice. tree=(S (N 1\/2))"#,
                r#"0 - -: column1=x2 text="Go" tree=(S (N b))"#
            ]
        );
        assert_eq!(read(&format!("\"parse\"\n\"1\"{separator}\"(A a)\"")), ["- - -: column1=1 parse=(A a)"]);
    }
    assert_eq!(read("label,path,tree\na,\"C:\\x\\\",(A a)"), ["a - -: path=C:\\x\\ tree=(A a)"]);
}

#[test]
fn a_quote_may_follow_a_space() {
    assert_eq!(labels("label, tree\n \"a\", (S a)\n\"a\", \"(S (, ,))\"\nb, (S b)"), ["a", "a", "b"]);
    assert_eq!(
        read("label, text, tree\na, \"No\" he said, (S a)"),
        ["a - -: text=\"No\" he said tree=(S a)"]
    );
}

#[test]
fn quotes_in_tsv_are_text_if_no_writer_of_csv_can_have_put_them() {
    let first = |cells: [&str; 2]| read(&format!("y\ttext\n1\t{}\n0\t{}", cells[0], cells[1])).remove(0);
    assert_eq!(first(["\"Go home.\"", "Dogs bark."]), "1 - -: text=\"Go home.\"");
    assert_eq!(first(["\"Go home.\"", "\"Dogs bark.\""]), "1 - -: text=Go home.");
    assert_eq!(first(["\"Go, dog.\"", "Dogs bark."]), "1 - -: text=Go, dog.");
}

#[test]
fn a_stray_quote_joins_no_rows() {
    assert_refused(&[
        ("id,word,rt\n1,She,300\n1,\"Dogs,320\n1,bark,330\n1,loudly.\",340", "test:3:1: a quote in this row"),
        ("label;word\na;x\na;\"\nb;bark\nb;\"\nb;y", "test:3:1: a quote in this row"),
        ("id,text\n1,\"Dogs bark\n2, cats purr\"\n3,Go", "test:2:1: a quote in this row"),
    ]);
    assert_eq!(read("id,text\n1,\"Dear Ann\nWell, no.\"\n2,Go")[0], "- - 1: text=Dear Ann\nWell, no.");
    let rest = parse("label,tree\na,(A a)\n\"b,(B b)\nc,(C c)\nd,(D d)", OnMalformed::Skip).unwrap();
    assert_eq!((rest.examples.len(), rest.skipped.len()), (3, 1));
}

#[test]
fn what_is_wrong_with_a_table_is_named() {
    assert_refused(&[
        (
            "id,text,\n1,It fell.,\n2,When it rained, dogs barked.",
            "test:3:1: this row has text under a column with no name",
        ),
        (
            "id,text,note\n1,It fell.,\n3,Go,\n2,When it rained, dogs barked.,",
            "test:4:1: this row has more cells",
        ),
        ("label,tree,note\na,(A a)", "test:2:1: this row has 2 cells, not 3: a cell is missing"),
        ("id,label,tree\n", "a header, but no rows"),
        ("Dogs bark.\tCats purr.\nIt fell.\tWhy not?", "neither trees nor one column of sentences"),
        ("1\tgreat film\n0\tdull\n1\tfine", "add a header"),
        ("a,0.5,1\nb,1.5,2", "no header"),
        ("pos\tFAILED\nneg\t(A a)\npos\t(B b)", "test:1:5:"),
    ]);
}

#[test]
fn the_sentences_of_a_table_without_a_header_are_its_text() {
    assert_eq!(read("pos\tDogs bark.\nneg\tWhy not go")[1], "neg - -: text=Why not go");
}

#[test]
fn numbers_may_have_decimal_commas_and_thousands() {
    for (separator, cells) in [
        (";", ["1.204,75", "-3,5", "2.000"]),
        ("\t", ["1\u{a0}204,75", "-3,5", "2000"]),
        (",", ["\"1.204,75\"", "\"-3,5\"", "2000"]),
        (",", ["\"1,204.75\"", "-3.5", "\"2,000\""]),
    ] {
        let rows = cells.map(|cell| format!("{cell}{separator}(A a)\n")).concat();
        assert_eq!(labels(&format!("label{separator}tree\n{rows}")), ["1204.75", "-3.5", "2000"], "{rows}");
    }
    assert_eq!(read("id;y;v\n1,5;0,5;100 200\n2,5;1;300 400")[0], "0.5 - 1,5: v=100 200");
}

#[test]
fn a_comma_that_may_part_two_numbers_is_no_decimal_comma() {
    assert_eq!(read("label,v\na,\"1,2\"\nb,\"3,4\"")[0], "a - -: v=1,2");
    assert_eq!(read("label,v\na,\"1,2\"\nb,3")[0], "a - -: v=1.2");
    for text in ["1,2", "1,234.5", "1,5 2,5", "1,5;2,5"] {
        assert!(parse_vector(text).unwrap_err().contains("may be one number or a list"), "{text}");
    }
}

#[test]
fn vectors_are_read_as_python_and_r_print_them() {
    for text in [
        "(1.0, 0.0, 2.0)",
        "(1,0,2)",
        "1,0,2",
        "[1. 0. 2.]",
        "[np.float64(1.0), np.int64(0), np.float64(2.0)]",
        "(np.float64(1.0), 0, np.float64(2.0))",
        "array([1., 0., 2.], dtype=float32)",
        "c(1, 0, 2)",
        "{'1': 1, 3: np.float64(2.0)}",
    ] {
        assert_eq!(parse_vector(text), parse_vector("1 0 2"), "{text}");
        assert_eq!(read(&format!("v\ttree\n{text}\t(3 ,)")), [format!("- - -: v={text} tree=(3 ,)")]);
    }
    assert_eq!(
        read("item\twords\ttree\n(1a)\t('a', 'b')\t('' '')"),
        ["- - -: item=(1a) words=('a', 'b') tree=('' '')"]
    );
}

#[test]
fn a_missing_label_is_no_class() {
    assert_eq!(labels("label,tree\npos,(A a)\nNA,(B b)\n\"NA\",(C c)\n-,(D d)"), ["pos", "none", "NA", "-"]);
    assert_eq!(
        labels("label,tree\n1,(A a)\n\"NA\",(B b)\n?,(C c)\n#DIV/0!,(D d)"),
        ["1", "none", "none", "none"]
    );
}

#[test]
fn the_label_is_the_only_column_that_can_be_meant() {
    assert_eq!(labels("1\tpos\t(A a)\n2\tpos\t(B b)\n3\tneg\t(C c)"), ["pos", "pos", "neg"]);
    assert_eq!(labels("Dogs bark.\t1\t(A a)\nCats purr.\t0\t(B b)"), ["1", "0"]);
    assert_eq!(labels("category,file,tree\na,x.txt,(A a)\nb,y.txt,(B b)"), ["a", "b"]);
    assert_eq!(labels("class,split,tree\na,dev,(A a)\nb,dev,(B b)\nb,test,(B b)"), ["a", "b", "b"]);
    assert_refused(&[
        ("s1\tpos\t(A a)\ns2\tneg\t(B b)", "any of the columns column1, column2; choose one, as in --label"),
        ("category,mood,tree\nbooks,pos,(A a)\ntoys,pos,(B b)\nbooks,neg,(C c)", "category, mood"),
        ("target,stance,tree\nx,for,(A a)\ny,against,(B b)", "target, stance"),
        ("class,gold,tree\nx,a,(A a)\ny,b,(B b)", "class, gold"),
        (r#"{"label":["a","b"],"tree":"(A a)"}"#, "test:1:1: one label is expected"),
        (r#"{"label":[0,1],"tree":"(A a)"}"#, "one label is expected"),
        ("label,tree\na,(A a)\n\"['a', 'b']\",(B b)", "test:3:1: one label is expected"),
    ]);
    let mut columns = Columns::default();
    columns.label = Some("column2".into());
    let named =
        Dataset::parse("s1\tpos\t(A a)\ns2\tneg\t(B b)", "test", &columns, OnMalformed::Stop).unwrap();
    assert_eq!((named.label_doubt, named.examples[1].label.as_deref()), (None, Some("neg")));
}
