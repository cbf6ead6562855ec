//! The clean-up of treebank annotation.

use treewise_testing::tree;

#[track_caller]
fn cleans(text: &str, expected: &str) {
    assert_eq!(tree(text).cleaned(), Some(tree(expected)));
}

#[test]
fn wrappers_go_unless_they_hold_more_than_one_phrase() {
    for wrapper in ["", "ROOT", "TOP", "S1"] {
        cleans(&format!("({wrapper} (S (N a)))"), "(S (N a))");
        cleans(&format!("({wrapper} (S (N a)) (. .))"), "(ROOT (S (N a)) (. .))");
        cleans(&format!("({wrapper} (N a))"), "(ROOT (N a))");
    }
}

#[test]
fn phrase_labels_are_cut_and_tags_are_not() {
    cleans(
        "(S-1 (NP=2 (-LRB- -LRB-) (N-A a-b)) (ADVP|PRT (RB up)) (-X- (N c)))",
        "(S (NP (-LRB- -LRB-) (N-A a-b)) (ADVP (RB up)) (-X- (N c)))",
    );
}

#[test]
fn empty_elements_go_and_like_phrases_then_merge() {
    cleans(
        "(S (NP-SBJ (NP (NP (N a))) (SBAR (-NONE- 0) (S (-NONE- *T*-1)))) (VP (VP b)))",
        "(S (NP (N a)) (VP (VP b)))",
    );
}

#[test]
fn corpus_search_empties_go_and_real_stars_and_zeros_stay() {
    cleans(
        "( (IP-MAT (NP-SBJ *pro*) (CODE {COM:x}) (BEPI *) (C 0) (WNP-1 0) (NUM 0) (VB a-b)) (ID 1150.X,.1))",
        "(IP (NUM 0) (VB a-b))",
    );
    cleans("(CP (WNP-1 0) (NP-SBJ *T*-1) (VB a))", "(CP (VB a))");
    let real = "(S (SYM *) (CD 0) (NN *P) (VB *sigh*) (ID x))";
    cleans(real, real);
}

#[test]
fn words_before_a_lemma_are_one_token() {
    cleans(
        "( (META (URL x) (COMMENT )) (S0 (NP-SUBJ (person Siggu Kling (lemma Sigga Kling) (exp_seg a-b)))))",
        r"(S0 (NP (person Siggu\u{20}Kling)))",
    );
}

#[test]
fn a_tree_without_words_cleans_to_nothing() {
    for text in ["( (CODE <TEXT>))", "( (S (-NONE- *)) (ID 3))", "()", "(())"] {
        assert_eq!(tree(text).cleaned(), None, "{text}");
    }
}

#[test]
fn a_word_needs_a_tag_of_its_own() {
    assert_eq!(tree("(S (NP (N a)) (V b))").without_words().unwrap(), tree("(S (NP N) V)"));
    let error = tree("(S (NP the dog) (V b))").without_words().unwrap_err().to_string();
    assert!(error.contains("\"the\"") && error.contains("\"NP\""), "{error}");
}
