//! Reading, writing, inducing and sampling grammars.

use proptest::prelude::*;
use treewise_core::format::{OnMalformed, Sentence, Treebank};
use treewise_core::tree::{Label, Tree};
use treewise_grammar::{Cleaning, Grammar, Induction, Parser, Rule, RuleScores, Sampler, Symbol, Terminals};

fn grammar(text: &str) -> Grammar {
    text.parse().unwrap()
}

fn induce(trees: &str, induction: &Induction) -> Grammar {
    let treebank = Treebank::parse(trees, "trees", OnMalformed::Stop).unwrap();
    induction.fit(&induction.prepare(&treebank, OnMalformed::Stop).unwrap().0).unwrap()
}

#[test]
fn every_way_of_writing_a_grammar_gives_the_same_one() {
    let expected = grammar("S -> NP 'ran' [0.75]\nS -> [0.25]\nNP -> 'we' [1.0]");
    for text in [
        "# A comment\n%start S\nS -> NP \"ran\" [0.75] | [.25]  # another\n\nNP -> 'we'",
        "\u{feff}S->NP 'ran'[7.5e-01]|ε[0.25]\r\nNP → 'we' [1]\r\n",
        "S -> NP 'ran' [0.75] \\\n  | '' [0.25]\n#NP -> 'you' [1.0]\nNP -> 'we' [1.0]",
        "S -> NP 'ran' [0.75]\n   | [0.25]\nNP -> 'we' [1.0]",
        "Grammar with 3 productions (start state = S)\n    S -> NP 'ran' [0.75]\n    S ->  [0.25]\n    NP -> 'we' [1.0]",
        "# --> A grammar\n3 S --> NP ran\n1 S --> ε\nNP --> we",
        "2 S --> NP ran\n1\tS -->\nS --> NP ran\n12 NP --> we",
    ] {
        assert_eq!(grammar(text), expected, "{text}");
    }
}

#[test]
fn the_symbols_of_a_treebank_are_read_as_nltk_prints_them() {
    let read = grammar(
        "S -> `` PRP$ , ADVP|PRT # '' -LRB- [1.0]\n`` -> '``' [1.0]\nPRP$ -> \"'s\" [1.0]\n, -> ',' [1.0]\n\
         ADVP|PRT -> '1\\\\/2' [1e-05] | '\\' [0.99999]\n# -> '#' [1.0]\n'' -> \"''\" [1.0]\n-LRB- -> '|' [1.0]",
    );
    let parse = Parser::new(read)
        .viterbi(&Sentence::new(["``", "'s", ",", "1\\/2", "#", "''", "|"]), &RuleScores::default());
    assert_eq!(
        parse.unwrap().tree.to_string(),
        "(S (`` ``) (PRP$ 's) (, ,) (ADVP|PRT 1\\/2) (# #) ('' '') (-LRB- |))"
    );
    let weighted = grammar("3 NP --> NP , NP\n1 NP --> NP\n4 NP --> NN\n2 , --> ,");
    assert_eq!(
        weighted.to_string(),
        "%start NP\nNP -> NP , NP [0.375]\nNP -> NP [0.125]\nNP -> 'NN' [0.5]\n, -> ',' [1]\n"
    );
}

#[test]
fn a_faulty_grammar_is_refused_with_the_place_and_the_rule() {
    for (text, expected) in [
        ("S -> 'a' [1]\nA 'b' [1]", ":2:1: this rule has no arrow"),
        ("S -> 'a [1]", ":1:6: in a rule for S, this quote is never closed"),
        ("S -> 'a' [one]", ":1:10: in a rule for S, [one] is not a probability"),
        ("S -> 'a' [0.5] 'b' [0.5]", ":1:16: in a rule for S, only | may follow"),
        ("S -> ‘a’", ":1:6: in a rule for S, a terminal needs straight quotes"),
        ("S -> A [1] A -> 'a' [1]", "a second arrow"),
        ("S -> N [0.5] | NP [0.5]\nN -> S", ":1:14: in the rule S -> NP [0.5], NP is undefined"),
        (
            "S -> A [1]\nA -> 'a' [0.5] | 'b' [0.3]",
            ":2:1: in the rule A -> 'a' [0.5], the probabilities for A sum to 0.8",
        ),
        ("S -> 'a' [1.5] | 'b' [-0.5]", "S -> 'a' [1.5], the probability is not between"),
        ("S -> 'a' [NaN]", "the probability is not between"),
        ("S -> 'a' [1] | 'b'", "this rule for S has no probability"),
        ("%start T\nS -> 'a'", ":1:8: the start symbol T has no rule"),
        ("%begin S\nS -> 'a'", "the directives are"),
        ("S -> A\n1 A --> a", ":2:3: rules with --> and with -> cannot be mixed"),
        ("-1 S --> a", "in a rule for S, -1 is not a weight"),
        ("0 S --> a", "the weights for S have no positive"),
        ("S --> 'a' [1.0]", "needs the arrow ->"),
        ("S --> A B | B A", "bars, comments and quotes need the arrow ->"),
        ("S --> 'a'", "bars, comments and quotes need the arrow ->"),
        ("# nothing", "has no rules"),
    ] {
        let error = text.parse::<Grammar>().unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
}

proptest! {
    #[test]
    fn any_symbols_are_written_and_read_back(name in "[-a>'\"#%|\\[\\] \\\\u{}ε→\n]{0,5}", word in "[-a>'\"#| \\\\u{}\n]{0,5}") {
        let (name, word) = (Label::new(&name), Symbol::Terminal(Label::new(&word)));
        let rule = |right, probability| Rule { left: name, right, probability };
        let rules = vec![rule(vec![word, Symbol::Nonterminal(name), word], 1e-30), rule(vec![], 1.0)];
        let written = Grammar::new(name, rules).unwrap();
        prop_assert_eq!(grammar(&written.to_string()), written);
    }

    #[test]
    fn any_text_is_a_grammar_or_an_error(text in "(S|A|->|-->|'a'|'|\\[|\\]|0.5|\\||#|%start|\\\\|é| |\n){0,16}") {
        if let Ok(read) = text.parse::<Grammar>() {
            prop_assert_eq!(grammar(&read.to_string()), read);
        }
    }
}

#[test]
fn induction_gives_relative_frequencies() {
    let trees = "( (S (NP-SBJ (NP (N we))) (VP (V ran) (NP (-NONE- *)))) ) (S (NP (N we)) (VP (V saw) (NP (D a) (A b) (N c))))";
    let mut induction = Induction::default();
    induction.terminals = Terminals::Tags;
    let rules = |induction: &Induction| induce(trees, induction).to_string();
    assert!(
        rules(&induction)
            .starts_with("%start TOP\n%terminals tags\nTOP -> S [1]\nS -> NP VP [1]\nNP -> 'N' [0.666")
    );
    induction.cleaning = Cleaning::KeepRepeats;
    assert!(rules(&induction).contains("NP -> NP [0.25]"));
    (induction.parent_annotation, induction.horizontal_markov) = (true, Some(1));
    assert!(rules(&induction).ends_with("NP^VP -> @NP^VP/A 'N' [1]\n@NP^VP/A -> 'D' 'A' [1]\n"));
}

#[test]
fn every_training_tree_is_among_the_parses_and_no_annotation_shows() {
    let treebank = Treebank::sample().unwrap();
    for (terminals, parents, markov) in
        [(Terminals::Words, false, None), (Terminals::Words, true, Some(1)), (Terminals::Tags, true, Some(2))]
    {
        let mut induction = Induction::default();
        (induction.terminals, induction.parent_annotation, induction.horizontal_markov) =
            (terminals, parents, markov);
        let trees = induction.prepare(&treebank, OnMalformed::Stop).unwrap().0;
        let parser = Parser::new(grammar(&induction.fit(&trees).unwrap().to_string()));
        for tree in trees.iter().filter(|tree| tree.leaves().count() < 8) {
            let parses = parser.k_best(&Sentence::of_tree(tree), 2000, &RuleScores::default()).unwrap();
            assert!(parses.iter().any(|parse| parse.tree == *tree), "{tree}");
        }
    }
}

#[test]
fn labels_that_hold_the_usual_marks_survive() {
    let tree: Tree = "(S (@A (x^y a) (B b) (B c)))".parse().unwrap();
    let mut induction = Induction::default();
    (induction.parent_annotation, induction.horizontal_markov, induction.rare) = (true, Some(0), 0);
    let parser = Parser::new(induction.fit(std::slice::from_ref(&tree)).unwrap());
    assert_eq!(parser.viterbi(&Sentence::of_tree(&tree), &RuleScores::default()).unwrap().tree, tree);
}

#[test]
fn unknown_words_are_tagged_by_their_spelling() {
    let trees: String = ('a'..='l')
        .map(|own| format!("(S (NNP N{own}m) (VBG go{own}ing)) (S (CD 1{}))", own as u8))
        .collect();
    let parser = Parser::new(induce(&trees, &Induction::default()));
    let tree = |words: &[&str]| {
        parser.viterbi(&Sentence::new(words.to_vec()), &RuleScores::default()).unwrap().tree.to_string()
    };
    assert_eq!(tree(&["Kim", "singing"]), "(TOP (S (NNP Kim) (VBG singing)))");
    assert_eq!([tree(&["42"]), tree(&["§"])], ["(TOP (S (CD 42)))", "(TOP (S (CD §)))"]);
}

#[test]
fn samples_follow_the_probabilities_and_the_seed() {
    let grammar = grammar("S -> 'a' S [0.75] | 'b' [0.25] | 'c' [0]");
    let lengths = |max_words, seed| {
        let mut sampler = Sampler::new(&grammar, max_words, seed).unwrap();
        (0..4000).map(|_| sampler.draw().unwrap().leaves().count()).collect::<Vec<_>>()
    };
    assert!((lengths(None, 1).iter().sum::<usize>() as f64 / 4000.0 - 4.0).abs() < 0.2);
    assert_eq!(lengths(Some(3), 1).into_iter().max(), Some(3));
    assert!(lengths(None, 1) == lengths(None, 1) && lengths(None, 1) != lengths(None, 2));
}

#[test]
fn sampling_that_never_ends_names_the_rule() {
    for (text, max_words, rule) in [
        (
            "S -> A [1]\nA -> A A [0.9] | 'a' [0.1]",
            None,
            "88.9% of the draws, because of the rule A -> A A [0.9]",
        ),
        ("S -> A [1]\nA -> 'a' A [1]", Some(9), "A -> 'a' A [1]"),
        (
            "S -> 'a' 'a' [1]",
            Some(1),
            "at most 1 words came in 50000000 steps; it dwells on the rule S -> 'a' 'a'",
        ),
    ] {
        let grammar = grammar(text);
        let error = Sampler::new(&grammar, max_words, 0).and_then(|mut sampler| sampler.draw()).unwrap_err();
        assert!(error.to_string().contains(rule), "{error}");
    }
    assert!(Sampler::new(&grammar("S -> S S [0.9] | 'a' [0.1]"), Some(9), 0).unwrap().draw().is_ok());
}

#[test]
fn a_treebanks_brackets_and_slashes_match_plain_ones() {
    let parser = Parser::new(grammar(
        "S -> S|<-LRB-> '-RRB-' [1.0] # main\nS|<-LRB-> -> '-LRB-' '1\\/2' [1.0]\n# -> '#' [1.0]",
    ));
    assert!(parser.viterbi(&Sentence::new(["(", "1/2", ")"]), &RuleScores::default()).is_ok());
}
