//! Workbooks that other programs wrote, in the commands.

use crate::common::Folder;

const BOOKS: [(&str, &[u8]); 2] = [
    ("book.xlsx", include_bytes!("reference/workbooks/book.xlsx")),
    ("book.ods", include_bytes!("reference/workbooks/book.ods")),
];
const ITEMS: &str = "item,condition,sentence,rt
1,+wh,\"The horse raced, and fell.\",1.204
2,-wh,\"\"\"Go,\"\" she said.\",980
";

#[test]
fn a_sheet_gives_what_its_csv_gives() {
    let folder = Folder::new();
    folder.write("items.csv", ITEMS);
    folder.write("trees.csv", "label,tree\nTRUE,(S (N café))\nFALSE,(S (N tea))\n");
    folder.succeeds("train trees.csv -o m");
    for (name, bytes) in BOOKS {
        let inner = name.replace('.', "-");
        std::fs::create_dir(folder.path(&inner)).unwrap();
        folder.write(&format!("{inner}/{name}"), bytes);
        for (line, sheet) in [("surprisal --column sentence --beam 2", "items"), ("predict m -o -", "trees")]
        {
            let expected = folder.succeeds(&format!("{line} {sheet}.csv")).out;
            assert_eq!(folder.succeeds(&format!("{line} {inner} --sheet {sheet}")).out, expected);
            folder.fails(&format!("{line} {inner}/{name}"), 1, r#"the sheets ["Items", "Trees"] hold data"#);
        }
    }
}

#[test]
fn a_workbook_is_never_taken_for_sentences() {
    let folder = Folder::new();
    folder.write("unnamed", BOOKS[0].1);
    folder.write("g.pcfg", "S -> 'a' [1]");
    for line in ["parse unnamed", "surprisal unnamed", "grammar parse g.pcfg unnamed --input words"] {
        folder.fails(&format!("{line} --sheet 1"), 1, "this is a workbook");
    }
    folder.fails("evalb unnamed unnamed", 1, "this is a workbook");
}

#[test]
fn the_zero_that_xlsxwriter_saves_for_a_formula_is_no_value() {
    let folder = Folder::new();
    folder.write("book.xlsx", include_bytes!("reference/workbooks/formula.xlsx"));
    folder.fails("train book.xlsx -o m", 1, "the formula in A2 was saved without its value");
}

#[test]
fn libreoffice_s_line_breaks_stay_in_a_converted_table() {
    let folder = Folder::new();
    for (name, bytes) in [
        ("book.xlsx", &include_bytes!("reference/workbooks/libreoffice.xlsx")[..]),
        ("book.ods", include_bytes!("reference/workbooks/libreoffice.ods")),
    ] {
        folder.write(name, bytes);
        folder.succeeds(&format!("trees convert {name} --clean -o clean.csv"));
        let rows = "1,1,\"two\nlines\",(S (NP (N a)) (VP (V b)))\n2,0,x,(S (N c))\n";
        assert_eq!(folder.text("clean.csv"), format!("id,label,note,tree\n{rows}"));
    }
}
