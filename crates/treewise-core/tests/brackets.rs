//! Reading and writing bracketed trees.

use proptest::prelude::*;
use treewise_core::format::{OnMalformed, Treebank, tree_to_json};
use treewise_core::tree::Tree;
use treewise_testing::{any_tree, cases, tree};

/// The trees that are read, and the `line:column: cause` of those that are not.
fn read(text: &str) -> (Vec<String>, Vec<String>) {
    let treebank = Treebank::parse(text, "t", OnMalformed::Skip).unwrap();
    let faults = treebank
        .skipped
        .iter()
        .map(|fault| format!("{}:{}: {}", fault.place.line, fault.place.column, fault.cause));
    (treebank.trees.iter().map(|placed| placed.tree.to_string()).collect(), faults.collect())
}

fn leaves(text: &str) -> Vec<&'static str> {
    tree(text).leaves().map(|leaf| leaf.as_str()).collect()
}

#[test]
fn layout_does_not_matter() {
    let plain = "(S (N a) (V b))";
    for text in [
        "(S (N a) (V b))\n(S (N a) (V b))",
        "(S(N(a))(V(b)))(S(N(a))(V(b)))\n\n",
        "\n(S\n  (N a)\n  (V b) )\n\n( S\n\t(N a )\n\t(V b)\n)\n",
        "(S\n(N a)\n(V b))\n(S\n(N a)\n(V b))\n",
        "    (S (N a)\n       (V b))\n    (S (N a) (V b))",
        "*x* header *x*\n# id = 1 (first\n(S (N a) (V b)) # remark\n/* a (note */\n(S (N a) (V b))\n# end",
        "\u{a0}\u{a0}(S\u{a0}(N\u{a0}a)\n\u{a0}\u{a0}\u{a0}(V \u{a0}b\u{a0}))\n\u{feff}(S (N a) (V b))",
    ] {
        assert_eq!(read(text), (vec![plain.to_owned(); 2], vec![]), "{text:?}");
    }
}

#[test]
fn odd_tokens_are_kept() {
    assert_eq!(
        leaves(r"(S (# #) (CD 1\/2) (grm \() (grm \)) (-LRB- [) (X -LRB-a-RRB-))"),
        ["#", r"1\/2", "(", ")", "[", "-LRB-a-RRB-"]
    );
    assert_eq!(
        leaves("(S (CD 1\u{a0}000) (NN \u{200a}a\u{2009}b) (SYM \u{2009}))"),
        ["1\u{a0}000", "\u{200a}a\u{2009}b", "\u{2009}"]
    );
    assert_eq!(leaves("(3 (2 good) (4 film))"), ["good", "film"]);
    assert_eq!(leaves("(S\n(#\n#))"), ["#"]);
}

#[test]
fn a_backslash_can_be_a_token() {
    let (trees, faults) = read("(S (SYM \\) (NN a))\n(S (SYM \\ ))\n");
    assert_eq!(faults, [""; 0]);
    assert_eq!((leaves(&trees[0]), leaves(&trees[1])), (vec!["\\", "a"], vec!["\\"]));
}

#[test]
fn a_missing_bracket_is_reported_where_its_tree_began() {
    for (text, kept) in [
        ("(S (N a))\n(S (N b)\n(S (N c))\n", vec!["(S (N a))", "(S (N c))"]),
        ("(S (N a))\n(S (N b)\n(X (N c))\n", vec!["(S (N a))", "(X (N c))"]),
        ("( (N a))\n( (S\n  (N b))\n( (N c))\n", vec!["( (N a))", "( (N c))"]),
        ("(S (N a))\n(S (N b", vec!["(S (N a))"]),
    ] {
        let (trees, faults) = read(text);
        assert_eq!(trees, kept);
        assert_eq!(faults, ["2:1: this \"(\" is never closed"]);
    }
}

#[test]
fn a_later_surplus_bracket_does_not_hide_a_missing_one() {
    let (trees, faults) = read("(S (N a))\n(S (N b)\n(S (N c))\n(S (N d)))\n");
    assert_eq!(trees, ["(S (N a))", "(S (N c))"]);
    assert_eq!(faults.len(), 2);
}

#[test]
fn the_pieces_of_a_tree_that_closes_early_are_not_taken_for_trees() {
    let (trees, faults) = read("(S (NP (N a)))\n   (VP (V b))\n   (. .))\n(S (N c))\n");
    assert_eq!(trees, ["(S (N c))"]);
    assert_eq!(faults, ["3:9: this \")\" closes nothing: the tree from line 1 has one too many"]);
}

#[test]
fn stray_text_and_unlabelled_brackets_are_located() {
    let (trees, faults) = read("(S (N é))\nsome words\n(S (N é) ((N b)))\n(S (N c))");
    assert_eq!(trees, ["(S (N é))", "(S (N c))"]);
    assert!(faults[0].starts_with("2:1: this text is outside any tree"), "{faults:?}");
    assert!(faults[1].starts_with("3:10: this \"(\" has no label"), "{faults:?}");
}

#[test]
fn the_first_fault_stops_the_reading_by_default() {
    let error = Treebank::parse("(S (N a))\n(S (N b)))\n", "train.mrg", OnMalformed::default()).unwrap_err();
    assert!(error.to_string().starts_with("train.mrg:2:10: "), "{error}");
    assert!(error.to_string().ends_with("(S (N b)))"), "{error}");
}

#[test]
fn every_one_of_many_unclosed_trees_is_reported() {
    assert_eq!(read(&"(S (N a)\n".repeat(100_000)).1.len(), 100_000);
    let unindented = format!("(S\n(N a))\n{}(S\n(N \\) (N \\))", "(S (N a)\n".repeat(100_000));
    let (trees, faults) = read(&unindented);
    assert_eq!((trees.len(), faults.len()), (2, 100_000));
    assert_eq!(read(&"/* open\n".repeat(100_000)).1.len(), 100_000);
}

#[test]
fn an_unlabelled_bracket_spoils_one_tree_of_its_line() {
    let (trees, faults) = read("(A a) (S ( (N a))) (B b)\n(C c)");
    assert_eq!((trees.len(), faults.len()), (3, 1));
}

#[test]
fn a_tree_of_too_many_nodes_is_refused() {
    let error = "(A".repeat(5_000_001).parse::<Tree>().unwrap_err().to_string();
    assert!(error.contains("1:1: this tree passes the limit of 5,000,000 nodes"), "{error}");
}

#[test]
fn huge_trees_are_read_cleaned_and_written() {
    let deep = format!("{}(N a){}", "(A (B ".repeat(50_000), ")".repeat(100_000));
    let wide = format!("(S{})", " (N a)".repeat(500_000));
    for text in [deep, wide] {
        let huge = tree(&text);
        assert!(huge.cleaned().unwrap().to_string() == text);
        assert_eq!(tree_to_json(&huge).matches("label").count(), huge.node_count());
    }
}

#[test]
fn json_nests_like_the_tree() {
    let json: serde_json::Value = serde_json::from_str(&tree_to_json(&tree(r#"(S (N "}) b)"#))).unwrap();
    let leaf = |label| serde_json::json!({"label": label, "children": []});
    assert_eq!(
        json,
        serde_json::json!({"label": "S", "children": [{"label": "N", "children": [leaf("\"}")]}, leaf("b")]})
    );
}

proptest! {
    #![proptest_config(cases(4000))]

    #[test]
    fn whatever_is_written_reads_back(original in any_tree(r"([a#*() \\\n\u{a0}\u{2009}\u{feff}]|\\u\{(20|5c|)\}){0,3}", 8)) {
        prop_assert_eq!(original.to_string().parse::<Tree>().unwrap(), original);
    }

    #[test]
    fn any_text_gives_trees_or_faults_that_point_into_it(text in r"([()()a#é\\ \n\u{a0}]|/\*|\*/|\(S ){0,30}") {
        let treebank = Treebank::parse(&text, "t", OnMalformed::Skip).unwrap();
        for fault in &treebank.skipped {
            let found = text.lines().nth(fault.place.line - 1).and_then(|line| line.chars().nth(fault.place.column - 1));
            prop_assert_eq!(found.unwrap().to_string(), &fault.excerpt[fault.span.clone()]);
        }
        for placed in &treebank.trees {
            prop_assert_eq!(&placed.tree.to_string().parse::<Tree>().unwrap(), &placed.tree);
        }
    }
}

proptest! {
    /// Of few letters, NUL among them, and around the lengths at which labels are packed differently.
    #[test]
    fn a_label_keeps_its_text(texts in prop::collection::vec("[\\x00aé]{0,17}", 200)) {
        for text in texts.iter().chain(&texts) {
            prop_assert_eq!(treewise_core::tree::Label::new(text).as_str(), text);
        }
    }
}
