//! Grammars as NLTK reads and prints them, and the tokens that match their terminals.

use treewise_core::format::Sentence;
use treewise_core::tree::Label;
use treewise_grammar::{Grammar, Parser, RuleScores, Sampler, Symbol};

fn grammar(text: &str) -> Grammar {
    let read: Grammar = text.parse().unwrap();
    assert_eq!(read.to_string().parse::<Grammar>().unwrap(), read);
    read
}

fn terminals(text: &str) -> Vec<&'static str> {
    let terminal =
        |symbol: &Symbol| if let Symbol::Terminal(word) = symbol { Some(word.as_str()) } else { None };
    grammar(text).rules()[0].right.iter().filter_map(terminal).collect()
}

fn parse(text: &str, words: &[&str]) -> String {
    let parse = Parser::new(grammar(text)).viterbi(&Sentence::new(words.to_vec()), &RuleScores::default());
    parse.unwrap().tree.to_string()
}

#[test]
fn a_comment_is_no_rule_for_the_tag_hash() {
    let expected = grammar("S -> 'a' 'b' [1.0]");
    for comment in ["# -> 'old rule'", "# -> '#' [1.0]", "# -> \"x\" | 'y'", "#S -> 'a'", "# S -> 'x' \\"] {
        assert_eq!(
            grammar(&format!("{comment}\nS -> 'a' 'b' [1.0] # new\n{comment}")),
            expected,
            "{comment}"
        );
    }
    assert_eq!(grammar("# -> 'old'\nS -> 'a' 'b' # new"), expected);
    assert_eq!(parse("QP -> # '5' [1.0]\n# -> '£' [1.0]", &["£", "5"]), "(QP (# £) 5)");
    assert_eq!(parse("QP -> #^QP '5' [1.0]\n#^QP -> '#' [1.0]", &["#", "5"]), "(QP (#^QP #) 5)");
    assert_eq!(parse("QP -> # '5'\n# -> '#'", &["#", "5"]), "(QP (# #) 5)");
}

#[test]
fn printed_terminals_have_pythons_escapes() {
    let rule = r#"S -> 'می\u200cروم' '\xa0\xad' '\U000e0001' 'a\'b"c' '\\' "\\'" [1.0]"#;
    let expected = ["می\u{200c}روم", "\u{a0}\u{ad}", "\u{e0001}", "a'b\"c", "\\", "\\'"];
    let printed = |rule| format!("Grammar with 1 productions (start state = S)\n    {rule}");
    assert_eq!((terminals(&printed(rule)), terminals(rule)), (expected.to_vec(), expected.to_vec()));
    assert_eq!(terminals(&printed(r#"S -> '\t\n' '\' "' [1.0]"#)), ["\t\n", "' \""]);
}

#[test]
fn written_terminals_keep_their_backslashes() {
    assert_eq!(
        terminals(r"S -> '\times' '\neg' '\xi' '\under' '\'|'b'"),
        [r"\times", r"\neg", r"\xi", r"\under", r"\"]
    );
}

#[test]
fn symbols_need_no_spaces_between_them() {
    assert_eq!(grammar("S -> A'b'A\"c d\"'e'\nA -> 'a'"), grammar("S -> A 'b' A 'c d' 'e'\nA -> 'a'"));
    assert_eq!(parse("S -> N''b'|N'\nN' -> N\nN -> 'a'", &["a", "b"]), "(S (N' (N a)) b)");
}

#[test]
fn repeats_and_an_early_probability_are_read() {
    let expected = grammar("S -> 'a' [0.5] | 'b' [0.5]");
    for text in
        ["S -> 'a' | 'b'\nS -> 'a'", "S -> 'a' [0.25] | 'b' [0.5] | 'a' [0.25]", "S -> [0.5] 'a' | [0.5] 'b'"]
    {
        assert_eq!(grammar(text), expected, "{text}");
    }
}

#[test]
fn a_symbol_without_rules_derives_nothing() {
    let text = "S -> 'go' PLACE\nPLACE -> 'home' | RUNTIME_PLACE | PLACE RUNTIME_PLACE 'x'";
    assert_eq!(parse(text, &["go", "home"]), "(S go (PLACE home))");
    let read = grammar(text);
    assert!(read.note().unwrap().contains("RUNTIME_PLACE"));
    let mut sampler = Sampler::new(&read, None, 0).unwrap();
    assert!((0..50).all(|_| sampler.draw().unwrap().to_sentence() == "go home"));
    assert!(Parser::new(read).viterbi(&Sentence::new(["go"]), &RuleScores::default()).is_err());
    grammar(r"S -> 'a' \u{3b5} \u{23} N\u{27} A\u{7c}B");
}

#[test]
fn a_terminal_with_a_space_matches_its_written_token() {
    let read = grammar("S -> 'visit' 'New York' [1.0]");
    let line = Sampler::new(&read, None, 0).unwrap().draw().unwrap().to_sentence();
    let parser = Parser::new(read);
    for words in [line.split(' ').collect(), vec!["visit", "New York"]] {
        let parse = parser.viterbi(&Sentence::new(words.clone()), &RuleScores::default()).unwrap();
        assert!(parse.tree.leaves().map(Label::as_str).eq(words));
    }
    assert_eq!(parse("S -> 'the ' ' old dog'", &["the", "old\u{a0}dog"]), "(S the old\u{a0}dog)");
}

#[test]
fn quotation_marks_match_the_treebanks() {
    let text = "S -> L 'a' R [1.0]\nL -> '``' [0.5] | '<unk>' [0.5]\nR -> \"''\" [1.0]";
    assert_eq!(parse(text, &["\"", "a", "\""]), "(S (L \") a (R \"))");
    assert_eq!(parse(text, &["“", "a", "”"]), "(S (L “) a (R ”))");
}
