//! What a file's ending, a declared format and a declared separator decide.

use treewise_core::format::{Columns, Dataset, Format, Input, OnMalformed, Separator, write_atomically};

/// The first example's label and the names of its views, or the error.
fn read(name: &str, text: &str, declare: impl Fn(Input) -> Input) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    write_atomically(&path, |out| out.write_all(text.as_bytes())).unwrap();
    match Dataset::read(&[declare(Input::new(path))], &Columns::default(), OnMalformed::Stop) {
        Ok(read) => {
            let views = Vec::from_iter(read.examples[0].views.iter().map(|view| view.name.as_str()));
            format!("{}: {}", read.examples[0].label.as_deref().unwrap_or("-"), views.join(" "))
        }
        Err(error) => error.to_string(),
    }
}

#[test]
fn an_ending_decides_what_the_contents_leave_open() {
    let full_row = "1\t(\t(\tPUNCT\t-LRB-\tA=b\t0\troot\t0:root\tA=b\n";
    for (name, text, expected) in [
        ("a.conllu", full_row, "-: grct lct loct"),
        ("a.CONLLU.gz", full_row, "-: grct lct loct"),
        ("a.conllup.zst", full_row, "-: grct lct loct"),
        ("a.csv", "label,note,tree\nx,|BT| or |ET|,(S a)\n", "x: note tree"),
        ("a.csv", "[id],label,tree\n1,x,(S a)\n", "x: [id] tree"),
    ] {
        assert_eq!(read(name, text, |input| input), expected, "{name}");
    }
}

#[test]
fn a_loose_ending_yields_to_plain_contents() {
    for (name, text, expected) in [
        ("a.txt", "(S a)\n", "-: tree"),
        ("a.tsv", "(S (, ,) a)\n", "-: tree"),
        ("a.csv", "label;tree\nx;(S (, ,) a)\n", "x: tree"),
        ("a.csv", "label\ttree\nx\t(S a)\n", "x: tree"),
        ("a.tsv", "label,tree\nx,(S a)\n", "x: tree"),
        ("a.mrg", "x\t(S a)\n", "x: tree"),
        ("a.tsv", "1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n", "-: grct lct loct"),
    ] {
        assert_eq!(read(name, text, |input| input), expected, "{name}: {text}");
    }
}

#[test]
fn what_is_declared_overrides_every_guess() {
    let as_format = |format: &str| {
        let format: Format = format.parse().unwrap();
        move |input: Input| input.with_format(format)
    };
    assert_eq!(read("a.conllu", "(S a)\n", as_format("brackets")), "-: tree");
    assert_eq!(read("a.klp", "label,tree\nx,(S a)\n", as_format("table")), "x: tree");
    assert!(read("a.mrg", "(S a)\n", as_format("conllu")).contains("a.mrg:1:"));
    assert!(read("a.mrg", "(S a)\n", as_format("text")).contains("--format text"));
    let separator: Separator = "^".parse().unwrap();
    assert_eq!(
        read("a.txt", "label^tree\nx;y^(S a)\n", |input| input.with_separator(separator)),
        "x;y: tree"
    );
    assert!(["", "ab", "\"", "é", "1"].iter().all(|name| name.parse::<Separator>().is_err()));
}
