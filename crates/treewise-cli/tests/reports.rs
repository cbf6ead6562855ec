//! `--report`. The pages are opened in a browser by `python/tests/test_reports.py`.

use crate::common::{Folder, SAMPLE};

/// The labels in the coloured boxes of each figure.
fn marked(page: &str) -> Vec<Vec<&str>> {
    fn label(line: &str) -> Option<&str> {
        Some(line.strip_prefix("<rect")?.strip_suffix("</text>")?.rsplit_once('>')?.1)
    }
    page.split("<figure style").skip(1).map(|figure| figure.lines().filter_map(label).collect()).collect()
}

const LOW: &str = "(S (NP (PRP I)) (VP (VBD saw) (NP (NP (NN <script>)) (PP (IN %) (NP (NN hats))))))\n";
const HIGH: &str = "(S (NP (PRP I)) (VP (VBD saw) (NP (NN <script>)) (PP (IN %) (NP (NN hats)))))\n";

#[test]
fn a_wrong_attachment_stands_beside_the_gold_one() {
    let folder = Folder::new();
    folder.write("train.mrg", HIGH.repeat(9) + LOW);
    folder.write("test.mrg", [HIGH, LOW].concat());
    folder.succeeds(
        "attach compare --train train.mrg --dev test.mrg --test test.mrg --models frequency --report r.html",
    );
    let page = folder.text("r.html");
    assert_eq!(marked(&page), [vec!["NP", "PP", "IN", "%"], vec!["PP", "IN", "%"]]);
    assert!(page.contains("Prep · test sentence 2, word 4 · the gold attachment ranks 2 of 2"));
    assert!(page.contains("&lt;script&gt; <mark>%</mark>") && !page.contains("<script"));
}

#[test]
fn a_wrong_parse_has_its_unmatched_brackets_marked() {
    let folder = Folder::new();
    // Neither the comma nor its phrase counts as a bracket.
    let with_comma = |tree: &str| tree.replace("(VP ", "(PRN (, ,)) (VP ");
    folder.write("train.mrg", with_comma(HIGH).repeat(20));
    folder.write("test.mrg", with_comma(LOW));
    folder.succeeds("kde compare --train train.mrg --test test.mrg --models scfg --report r.html");
    let page = folder.text("r.html");
    assert_eq!(marked(&page), [vec!["NP"], vec![]]);
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
}

#[test]
fn a_report_changes_no_figure() {
    let folder = Folder::new();
    let figures = |flag: &str| {
        let mut figures = folder.json(&format!("kde compare --count 60 --filter natural {flag}"));
        figures["runs"].as_array_mut().unwrap().iter_mut().for_each(|run| run["train_seconds"] = 0.into());
        figures
    };
    assert_eq!(figures("--report r.html"), figures(""));
    // Three systems, each with a line through four sizes.
    let page = folder.text("r.html");
    assert_eq!(page.split("<figure class=\"plot\">").nth(1).unwrap().matches("<circle").count(), 12);
}

#[test]
fn a_bad_path_is_found_before_anything_is_read() {
    let folder = Folder::new();
    folder.write("bad.mrg", "(S");
    for command in
        ["attach compare --train bad.mrg", "kde compare --train bad.mrg", "surprisal --model bad.mrg"]
    {
        folder.fails(&format!("{command} --report none/r.html"), 1, "there is no folder none");
        folder.fails(&format!("{command} --report ."), 1, "it names a folder");
        folder.fails(&format!("{command} --report bad.mrg"), 1, "would be overwritten");
        folder.fails(&format!("{command} --report -"), 2, "not to standard output");
    }
    folder.fails("surprisal bad.mrg --report same -o ./same", 1, "name one file");
}

#[test]
fn a_large_input_gives_a_bounded_page_that_says_what_it_leaves_out() {
    let folder = Folder::new();
    folder.write("train.mrg", SAMPLE.split_inclusive('\n').take(40).collect::<String>());
    folder.succeeds("parser train --train train.mrg --epochs 1 -o parser.model");
    let page = |text: String| {
        folder.write("text.txt", text);
        folder.succeeds("surprisal text.txt --model parser.model --beam 3 --report r.html");
        folder.text("r.html")
    };
    let many = page(format!("\n{}\n{}", "w".repeat(100_000), "Dogs bark.\n".repeat(1200)));
    assert!(
        many.contains("<h2>Sentence 2</h2>")
            && many.contains("Left out: the last 1,151 of the 1,201 sentences.")
    );
    assert!(many.len() < 1_000_000 && !many.contains(&"w".repeat(41)));

    let long = page(format!("{}\n", "the dog saw a cat and ".repeat(25)).repeat(20));
    assert!(
        long.contains("Left out: the last 50 of its 150 words.") && long.contains(" of the 20 sentences.")
    );
    assert!(long.len() < 25_000_000, "{}", long.len());
    assert!(page(String::new()).contains("The input holds no sentences."));
}
