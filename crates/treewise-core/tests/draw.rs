//! Pictures of trees.

use proptest::prelude::*;
use treewise_core::Place;
use treewise_core::draw::{Drawing, Format, Mark, Tone};
use treewise_core::tree::{Tree, TreeBuilder};
use treewise_testing::{any_tree, cases};

fn drawn(tree: &str) -> Drawing {
    Drawing::new(&tree.parse().unwrap())
}

fn text(drawing: &Drawing) -> Vec<String> {
    drawing.render(Format::Text).unwrap().lines().map(String::from).collect()
}

fn over(words: &[&str]) -> Tree {
    let mut builder = TreeBuilder::new("S".into());
    words.iter().for_each(|&word| builder.leaf(word.into()));
    builder.finish()
}

/// Each level has `leaves` leaves, and then the next level.
fn comb(levels: usize, leaves: usize) -> Drawing {
    let mut builder = TreeBuilder::new("S".into());
    for _ in 0..levels {
        (0..leaves).for_each(|_| builder.leaf("w".into()));
        builder.open("S".into());
    }
    Drawing::new(&builder.finish())
}

/// Follows the strokes of a picture whose labels are single letters.
fn read_back(lines: &[Vec<char>], mut line: usize, column: usize) -> String {
    let at =
        |line: usize, column: usize| lines.get(line).and_then(|own| own.get(column)).copied().unwrap_or(' ');
    while at(line, column) == '│' {
        line += 1;
    }
    if at(line + 1, column) == ' ' {
        return at(line, column).to_string();
    }
    let first = (0..=column).rev().find(|&own| "│┌├└".contains(at(line + 1, own))).unwrap();
    let last = (column..).find(|&own| "│┐┤┘".contains(at(line + 1, own))).unwrap();
    let forks = (first..=last).filter(|&own| "│┌┐┬┼├┤".contains(at(line + 1, own)));
    let children: Vec<_> = forks.map(|own| read_back(lines, line + 2, own)).collect();
    format!("({} {})", at(line, column), children.join(" "))
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn the_strokes_lead_back_to_the_tree(tree in any_tree("[A-E]", 40)) {
        prop_assume!(tree.node_count() > 1);
        let lines: Vec<Vec<char>> = text(&Drawing::new(&tree)).iter().map(|line| line.chars().collect()).collect();
        prop_assert_eq!(read_back(&lines, 0, lines[0].len() - 1).parse::<Tree>().unwrap(), tree);
    }

    #[test]
    fn any_labels_and_marks_give_valid_svg_and_keep_the_words_in_order(
        tree in any_tree("(?s).{0,6}", 20),
        marked in prop::collection::vec(0..20usize, 0..9),
    ) {
        let mark = Mark::new(marked.iter().map(|node| node % tree.node_count()), Tone::Negative);
        let drawing = Drawing::new(&tree).with_mark(mark.with_caption("</svg>")).unwrap();
        prop_assert_eq!(text(&drawing).len(), 2 * tree.height() + 2);
        let svg = drawing.render(Format::Svg).unwrap();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let words = document.descendants().filter(|node| node.has_attribute("font-style"));
        let centres: Vec<usize> = words.map(|word| word.attribute("x").unwrap().parse().unwrap()).collect();
        prop_assert_eq!(centres.len(), tree.leaves().count());
        prop_assert!(centres.is_sorted_by(|first, second| first < second));
    }
}

#[test]
fn wide_and_combining_characters_take_their_own_width() {
    let lines = text(&drawn("(S (N 日本語) (V e\u{301}te\u{301}) (X \u{301}) (Y 👩‍🔬))"));
    assert_eq!(lines[3], "  │      │   │  │");
    assert_eq!(lines[4], "日本語  e\u{301}te\u{301}  ◌\u{301}  👩‍🔬");
    assert_eq!(text(&drawn("(S אב גד)"))[2], "אב\u{200e}  גד\u{200e}");
}

#[test]
fn a_node_without_a_label_is_a_plain_stroke() {
    assert_eq!(text(&drawn("( (S a))")), ["╷", "│", "S", "│", "a"]);
}

#[test]
fn markup_and_control_characters_stay_text() {
    let words =
        ["<script>alert(1)</script>", "%", "&amp;", "]]>", "\"", "\\end{x}", "$#_^~", "a--b", "\u{1b}[2J\n"];
    let mark = Mark::new([1], Tone::Positive).with_caption("<b>%");
    let drawing = Drawing::new(&over(&words)).with_heading("<i>%\r").with_mark(mark).unwrap();

    let lines = text(&drawing);
    assert_eq!((lines.len(), &*lines[0], &*lines[4]), (5, "<i>%\\u{d}", "1: <b>%"));
    assert!(
        lines[3].starts_with("[<script>alert(1)</script>]1  %") && lines[3].ends_with("\\u{1b}[2J\\u{a}")
    );

    let svg = drawing.render(Format::Svg).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    let texts: Vec<_> = texts.filter_map(|node| node.text()).collect();
    let expected = [&["<i>%\\u{d}", "S", words[0], "1"], &words[1..8], &["\\u{1b}[2J\\u{a}", "1: <b>%"]];
    assert_eq!(texts, expected.concat());

    let tikz = drawing.render(Format::Tikz).unwrap();
    assert_eq!((tikz.matches('%').count(), tikz.matches(r"\%").count()), (3, 3));
    for escaped in [
        r"\textless{}script\textgreater{}",
        r"\textbackslash{}end\{x\}",
        r"\$\#\_\textasciicircum{}\textasciitilde{}",
        r"\&amp;",
        r"a-\kern0pt-b",
    ] {
        assert!(tikz.contains(escaped), "{escaped} in {tikz}");
    }
}

#[test]
fn a_mark_outside_the_tree_is_refused() {
    let error = drawn("(S a)").with_mark(Mark::new([2, 0], Tone::Positive)).unwrap_err();
    assert_eq!(error.to_string(), "a marked node must be below 2, not 2");
}

#[test]
fn large_trees_are_drawn_or_refused_with_the_limit() {
    assert_eq!(text(&comb(10_000, 0)).len(), 20_001);
    assert_eq!(text(&comb(1, 10_000))[2].matches('w').count(), 10_000);
    let huge = comb(10_000, 99).with_place(Place::new("big.mrg", 3));
    assert_eq!(huge.render(Format::Svg).unwrap().matches("<text").count(), 1_000_001);
    for (drawing, format, message) in [
        (
            &huge,
            Format::Text,
            "big.mrg:3:1: this tree is too large to draw as text: 2970001 columns by 20001 lines",
        ),
        (&huge, Format::Tikz, "1000001 nodes, where the limit is 2000"),
        (&comb(600, 0), Format::Tikz, "pt, where the limit is 16000"),
    ] {
        let mut out = Vec::new();
        let error = format.write(&[drawn("(S a)"), drawing.clone()], &mut out).unwrap_err();
        assert!(out.is_empty() && error.to_string().contains(message), "{error}");
    }
}
