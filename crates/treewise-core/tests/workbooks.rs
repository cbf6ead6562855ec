//! Sheets of .xlsx and .ods files, as tables.

use std::io::Write;

use tempfile::NamedTempFile;
use treewise_core::format::{
    Columns, Dataset, Format, Input, KBestLists, OnMalformed, Stimuli, ToInput, Treebank, read_pairs,
    read_text,
};

const TREE: &str = "(S (N a))";

fn zipped<'a>(parts: impl IntoIterator<Item = (&'a str, &'a str)>) -> NamedTempFile {
    let mut zip = zip::ZipWriter::new(NamedTempFile::new().unwrap());
    for (name, content) in parts {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap()
}

/// Each sheet has its attributes and its XML. Style 1 is a date, and 2 a duration.
fn xlsx(sheets: &[(&str, &str)]) -> NamedTempFile {
    let names = Vec::from_iter((0..sheets.len()).map(|at| format!("xl/worksheets/{at}.xml")));
    let each = |entry: &dyn Fn(usize) -> String| String::from_iter((0..sheets.len()).map(entry));
    let list = each(&|at| format!(r#"<sheet {} r:id="r{at}"/>"#, sheets[at].0));
    let links =
        each(&|at| format!(r#"<Relationship Id="r{at}" Type="x/worksheet" Target="worksheets/{at}.xml"/>"#));
    let contents = Vec::from_iter(sheets.iter().map(|(_, xml)| format!("<worksheet>{xml}</worksheet>")));
    let book = format!("<workbook><sheets>{list}</sheets></workbook>");
    let links = format!("<Relationships>{links}</Relationships>");
    let parts = [
        (
            "_rels/.rels",
            r#"<Relationships><Relationship Type="x/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>"#,
        ),
        ("xl/workbook.xml", &book),
        ("xl/_rels/workbook.xml.rels", &links),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="46"/></cellXfs></styleSheet>"#,
        ),
    ];
    zipped(parts.into_iter().chain(names.iter().zip(&contents).map(|(name, xml)| (&**name, &**xml))))
}

/// A cell is XML, or else a number or a text.
fn rows(rows: &[&[&str]]) -> String {
    let cell = |cell: &&str| match *cell {
        "" => "<c/>".into(),
        xml if xml.starts_with('<') => xml.into(),
        number if number.parse::<f64>().is_ok() => format!("<c><v>{number}</v></c>"),
        text => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let row = |row: &&[&str]| format!("<row>{}</row>", String::from_iter(row.iter().map(cell)));
    format!("<sheetData>{}</sheetData>", String::from_iter(rows.iter().map(row)))
}

fn sheet(cells: &[&[&str]]) -> NamedTempFile {
    xlsx(&[(r#"name="One""#, &rows(cells))])
}

/// Each row has its attributes and its cells, which are XML or a text.
fn ods(rows: &[(&str, &[&str])]) -> NamedTempFile {
    let cell = |cell: &&str| match *cell {
        xml if xml.starts_with('<') => xml.into(),
        text => format!(
            r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
        ),
    };
    let row = |(attributes, cells): &(&str, &[&str])| {
        format!(
            "<table:table-row {attributes}>{}</table:table-row>",
            String::from_iter(cells.iter().map(cell))
        )
    };
    let content =
        format!(r#"<table:table table:name="One">{}</table:table>"#, String::from_iter(rows.iter().map(row)));
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    zipped([("mimetype", kind), ("META-INF/manifest.xml", "<manifest/>"), ("content.xml", &content)])
}

fn examples(file: impl ToInput) -> treewise_core::Result<Dataset> {
    Dataset::read(&[file], &Columns::default(), OnMalformed::Stop)
}

fn labels(file: impl ToInput) -> Vec<String> {
    examples(file).unwrap().examples.into_iter().filter_map(|example| example.label).collect()
}

fn refusal(file: impl ToInput) -> String {
    examples(file).unwrap_err().to_string()
}

/// Each row's cells, between bars.
fn study(file: &NamedTempFile) -> Vec<String> {
    let study = Stimuli::read_study(&[file], "text", &[] as &[&str]).unwrap();
    study.rows.iter().map(|row| row.cells.join("|")).collect()
}

#[test]
fn each_kind_of_cell_gives_its_value() {
    for (cell, value) in [
        ("3.0", "3"),
        ("-1.204", "-1.204"),
        ("2,3", "2,3"),
        ("\"Go\", he\tsaid", "\"Go\", he\tsaid"),
        ("two\nlines", "two\nlines"),
        (r#"<c t="b"><v>1</v></c>"#, "TRUE"),
        (r#"<c s="1"><v>45351</v></c>"#, "2024-02-29"),
        (r#"<c s="1"><v>45351.75</v></c>"#, "2024-02-29T18:00:00"),
        (r#"<c s="2"><v>1.5</v></c>"#, "36:00:00"),
        ("<c><f>1+1</f><v>2</v></c>", "2"),
        (r#"<c t="str"><f>""</f><v></v></c>"#, ""),
        (r#"<c t="e"><f>1/0</f><v>#DIV/0!</v></c>"#, "#DIV/0!"),
    ] {
        assert_eq!(study(&sheet(&[&["text", "cell"], &["Go.", cell]])), [format!("Go.|{value}")]);
    }
}

#[test]
fn an_error_is_neither_a_sentence_nor_a_label() {
    let error = r#"<c t="e"><v>#REF!</v></c>"#;
    let file = sheet(&[&["text", "label", "tree"], &["Go.", "a", TREE], &[error, error, TREE]]);
    let refusal = Stimuli::read_study(&[&file], "text", &[] as &[&str]).unwrap_err().to_string();
    assert!(refusal.contains("[One]:3:1: the text of this row is #REF!"), "{refusal}");
    assert_eq!(labels(&file), ["a"]);
}

#[test]
fn a_number_is_never_read_again_by_another_locale() {
    let file = sheet(&[&["label", "tree"], &["1.204", TREE], &["2.125", TREE], &["980", TREE]]);
    assert_eq!(labels(&file), ["1.204", "2.125", "980"]);
    let beside_text = sheet(&[&["label", "id", "tree"], &["1.204", "1,05", TREE], &["2.125", "2,5", TREE]]);
    assert_eq!(labels(&beside_text), ["1.204", "2.125"]);
    let mixed = sheet(&[&["label", "tree"], &["1.204", TREE], &["980,5", TREE]]);
    assert!(examples(&mixed).ok().is_none_or(|read| read.examples[0].label.as_deref() == Some("1.204")));
}

#[test]
fn titles_gaps_and_merged_cells_are_read_as_they_look() {
    let cells = rows(&[
        &["", "Study 1"],
        &[],
        &["", "item", "text"],
        &["", "1", "A."],
        &["", "", "B."],
        &[],
        &["", "2", "C."],
    ]);
    let merged = r#"<mergeCells><mergeCell ref="B1:C1"/><mergeCell ref="B4:B6"/></mergeCells>"#;
    assert_eq!(study(&xlsx(&[(r#"name="One""#, &(cells + merged))])), ["1|A.", "1|B.", "2|C."]);

    let number =
        r#"<table:table-cell table:number-rows-spanned="2" office:value-type="float" office:value="1.5"/>"#;
    let padding = r#"<table:table-cell table:number-columns-repeated="16000"/>"#;
    let file = ods(&[
        ("", &["Study 1"]),
        (r#"table:number-rows-repeated="2""#, &[padding]),
        ("", &["item", "text", padding]),
        ("", &[number, "A."]),
        ("", &["<table:covered-table-cell/>", "B."]),
        (r#"table:number-rows-repeated="2""#, &["x", "C."]),
        (r#"table:number-rows-repeated="1048000""#, &[padding]),
    ]);
    assert_eq!(study(&file), ["1.5|A.", "1.5|B.", "x|C.", "x|C."]);
}

#[test]
fn every_reader_of_tables_takes_a_sheet() {
    let pairs = read_pairs(&[sheet(&[&["input", "output"], &["go", "went"]])], None, OnMalformed::Stop);
    assert_eq!(pairs.unwrap().items, [("go".into(), "went".into())]);
    let quoted = "(S (Q \") (N a))";
    let lists = sheet(&[&["sentence", "rank", "log_probability", "tree"], &["1", "1", "-2.125", quoted]]);
    let best = &KBestLists::read(lists, OnMalformed::Stop).unwrap().lists[0][0];
    assert_eq!((best.score, best.tree.to_string()), (-2.125, quoted.into()));
    let trees = Treebank::read(&[sheet(&[&[quoted], &["(S\n  (N a))"]])], OnMalformed::Stop).unwrap().trees;
    assert_eq!(Vec::from_iter(trees.iter().map(|placed| placed.tree.to_string())), [quoted, TREE]);
    assert!(read_text(sheet(&[&["a"]])).err().unwrap().to_string().contains("this is a workbook"));
}

#[test]
fn a_sheet_is_chosen_by_name_or_number_unless_only_one_holds_data() {
    let [first, second] = ["a", "b"].map(|label| rows(&[&["label", "tree"], &[label, TREE]]));
    let both =
        xlsx(&[(r#"name="Train""#, &first), (r#"name="Empty""#, &rows(&[&[""]])), (r#"name="1""#, &second)]);
    assert!(refusal(&both).contains(r#"the sheets ["Train", "1"] hold data; choose one with --sheet"#));
    let with = |sheet: &str| Input::new(both.path()).with_sheet(sheet);
    assert_eq!(["train", "1", "3"].map(|sheet| labels(with(sheet)).concat()), ["a", "b", "b"]);
    assert!(refusal(with("4")).contains(r#"has no sheet "4"; it has ["Train", "Empty", "1"]"#));
    assert!(refusal(with("Empty")).ends_with("[Empty]: this sheet is empty"));
    assert!(refusal(with("1").with_format(Format::Conllu)).contains("this is a workbook"));
    let one = xlsx(&[(r#"name="Old" state="hidden""#, &first), (r#"name="New""#, &second)]);
    assert_eq!(labels(&one), ["b"]);
}

#[test]
fn a_fault_names_its_sheet_and_its_cell() {
    let file = sheet(&[
        &[],
        &["", "label", "tree"],
        &["", "two\nlines", TREE],
        &["", "a", "(S\n(N a)"],
        &["", "b", TREE],
    ]);
    assert!(refusal(&file).contains("[One]:4:3: in the cell C4, "), "{}", refusal(&file));
    let read = Dataset::read(&[&file], &Columns::default(), OnMalformed::Skip).unwrap();
    assert!(read.skipped[0].cause.starts_with("in the cell C4, "));
    assert_eq!(Vec::from_iter(read.examples.iter().map(|example| example.place.line)), [3, 5]);

    let formula = r#"<table:table-cell table:formula="of:=1+1"/>"#;
    for file in
        [sheet(&[&["a"], &["b", "<c><f>1+1</f><v/></c>"]]), ods(&[("", &["a"]), ("", &["b", formula])])]
    {
        assert!(
            refusal(&file).contains(r#"in the sheet "One", the formula in B2 was saved without its value"#)
        );
    }
}

#[test]
fn a_small_file_that_stands_for_a_huge_one_is_refused() {
    let far = sheet(&[&["label", "tree"], &[r#"<c r="XFD1048576"><v>1</v></c>"#]]);
    assert!(refusal(&far).contains("the cells reach XFD1048576, which passes the limit"));
    let repeated = |columns: usize, text: &str| {
        let cell = format!(
            r#"<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">{text}</table:table-cell>"#
        );
        refusal(ods(&[(r#"table:number-rows-repeated="1048576""#, &[&cell])]))
    };
    assert!(repeated(16384, "a").contains("the cells reach XFD1048576"));
    assert!(repeated(2, r#"a<text:s text:c="30000"/>"#).contains("the limit of 256 MiB"));

    // The directory's entry says how large a part is when unpacked.
    let mut bytes = std::fs::read(&far).unwrap();
    let entry = bytes.windows(4).rposition(|magic| magic == b"PK\x01\x02").unwrap();
    bytes[entry + 24..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    std::fs::write(&far, bytes).unwrap();
    assert!(refusal(&far).contains("unpacked, this workbook passes the limit of 256 MiB"));
}

#[test]
fn other_zip_files_and_damaged_workbooks_are_refused() {
    assert!(refusal(zipped([("a.mrg", TREE)])).contains("this is a zip file; unpack it first"));
    let file = sheet(&[&["label", "tree"], &["a", TREE]]);
    let whole = std::fs::read(&file).unwrap();
    for at in (0..whole.len()).step_by(3) {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x55;
        std::fs::write(&file, damaged).unwrap();
        assert!(examples(&file).is_err() || labels(&file) == ["a"], "byte {at}");
    }
}

#[test]
fn text_without_a_type_is_not_taken_for_an_empty_cell() {
    let in_cell = |xml| format!("<table:table-cell>{xml}</table:table-cell>");
    let file = ods(&[("", &["label", "tree"]), ("", &[&in_cell("<text:p>a</text:p>"), TREE])]);
    assert!(refusal(&file).contains("the text in A2 was saved without a value type"));
    let comment = in_cell("<office:annotation><text:p>why?</text:p></office:annotation>");
    assert_eq!(labels(ods(&[("", &["label", "tree"]), ("", &["a", TREE, &comment])])), ["a"]);
}
