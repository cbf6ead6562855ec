//! The user's own grammar, of rules or of clauses, in `treewise grammar` and `treewise kde`

use crate::common::{Folder, number};

/// After `w` the phrase goes with the verb, and after `v` with its object; only the words tell.
const HIDDEN: &str = "s --> n(N), vp(N).  n(one) --> [dog].  n(many) --> [dogs].
    vp(N) --> x(N, high), n(_), pp.  vp(N) --> x(N, low), np.  np --> n(_), pp.  pp --> [with], n(_).
    x(one, high) --> [w].  x(many, high) --> [ws].  x(one, low) --> [v].  x(many, low) --> [vs].\n";

#[test]
fn kde_learns_over_clauses_and_keeps_them_in_its_model() {
    let folder = Folder::new();
    folder.write("hidden.pl", HIDDEN);
    folder.write("given.pl", HIDDEN.replace(", high", "").replace(", low", ""));
    folder.succeeds("grammar sample hidden.pl -n 200 -o train.mrg");
    folder.write("s.txt", "dog w dog with dogs\ndogs vs dog with dogs\ndog vs dog with dog\n");
    let right = folder.succeeds("grammar parse hidden.pl s.txt").out;
    assert_ne!(folder.succeeds("grammar parse given.pl s.txt").out, right);
    for estimator in ["anchored", "ridge", "softmax", "max-margin"] {
        folder.succeeds(&format!(
            "kde train train.mrg --grammar given.pl --estimator {estimator} -o own.model"
        ));
        let ended = folder.succeeds("kde parse own.model s.txt");
        assert_eq!(ended.out, right, "{estimator}");
        assert!(ended.err.contains("s.txt:3:1: no parse"));
    }
    folder.write(
        "bad.mrg",
        folder.text("train.mrg") + "(ROOT (s (n dog) (vp (x ws) (n dog) (pp with (n dog)))))\n",
    );
    folder.fails(
        "kde train bad.mrg --grammar given.pl -o m.model",
        1,
        "bad.mrg:201:1: the rules do not derive this tree",
    );
    assert_eq!(folder.json("kde train bad.mrg --grammar given.pl --skip-bad -o m.model")["examples"], 200);
    folder.fails(
        "kde train train.mrg --grammar given.pl --rare 2 -o m.model",
        2,
        "--rare is for an induced grammar",
    );
}

#[test]
fn an_induced_grammar_given_back_takes_the_same_treebank() {
    let folder = Folder::with_splits();
    folder.succeeds(
        "grammar induce train.mrg --terminals tags --parent-annotation --horizontal-markov 2 -o g.pcfg",
    );
    let f1 = |flags: &str| {
        number(
            &folder.json(&format!("kde compare --train train.mrg --test test.mrg --models scfg {flags}"))["runs"]
                [0]["f1"],
        )
    };
    assert!((f1("--grammar g.pcfg") - f1("")).abs() < 1.0);
}

#[test]
fn prediction_beats_fixed_probabilities_under_crossing_dependencies() {
    let contrasts =
        &Folder::new().json("kde compare --task crossing --count 400 --models scfg,kde")["contrasts"];
    assert!(number(&contrasts[0]["interval"][0]) > 0.0 && contrasts[1].is_null(), "{contrasts}");
}

#[test]
fn reestimation_respects_whole_and_partial_brackets() {
    let folder = Folder::new();
    folder.write("g.pcfg", "S -> L 'c' | 'a' R\nL -> 'a' 'b'\nR -> 'b' 'c'");
    folder.write("trees.mrg", "((a b) c)\n((a b) c)\n(S (X (A a) (B b)) (C c))\n(a (b c))\n");
    assert!(folder.succeeds("grammar reestimate g.pcfg trees.mrg").out.contains("S -> L 'c' [0.75]"));
    folder.write("letters.txt", "abc\n");
    assert!(
        folder
            .succeeds("grammar reestimate g.pcfg letters.txt --input characters")
            .out
            .contains("S -> L 'c' [0.5]")
    );
}
