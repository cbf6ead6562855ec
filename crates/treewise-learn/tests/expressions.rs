//! Kernel expressions: vectors, sequences, lists of items, and their combinations.

use treewise_core::example::Marking;
use treewise_learn::kernel::KernelSettings;
use treewise_testing::{assert_all_close, assert_close, examples};

use crate::common::gram;

const PAIR: &str = "\
    A |BT:t| (S (A a) (B b)) |ET| |BV:v| x:1 y:2 |EV| |BDV:d| 0.5,0 |EDV| |BS:s| a b a b |ES|\n\
    B |BT:t| (S (A a) (B c)) |ET| |BV:v| y:3 z:1 |EV| |BDV:d| 2,1 |EDV| |BS:s| b a b c |ES|\n";

fn between(expression: &str, data: &str) -> f64 {
    gram(expression, &examples(data)).unwrap()[1]
}

#[test]
fn each_kernel_and_combination_has_its_value() {
    let (trees, diagonal) = (0.96 / 1.584, 1.584);
    for (expression, expected) in [
        ("linear(v)", 6.0),
        ("linear(v, normalize=true)", 6.0 / 50f64.sqrt()),
        ("linear", 6.0 + 1.0),
        ("poly(v + d, degree=2)", 64.0),
        ("poly(v, degree=2, scale=0.5, offset=2)", 25.0),
        ("rbf(v, gamma=0.1)", (-0.3f64).exp()),
        ("sigmoid(d, scale=0.25, offset=-1)", (-0.75f64).tanh()),
        ("spectrum(s, n=2, normalize=false)", 3.0),
        ("spectrum(s, n=3, unit=character, normalize=false)", 5.0),
        ("spectrum(t, n=1)", 0.5),
        ("2*sst(t) + linear(v)*linear(d) + 1e-1", 2.0 * trees + 6.1),
        ("(1 + sst)^3", (1.0f64 + trees).powi(3)),
        ("norm(sst(normalize=false) + linear(v))", 6.96 / f64::sqrt((diagonal + 5.0) * (diagonal + 10.0))),
        ("norm(norm(linear(v)) + 1)", (6.0 / 50f64.sqrt() + 1.0) / 2.0),
    ] {
        assert_close(between(expression, PAIR), expected);
    }
}

#[test]
fn lists_are_compared_by_position_all_against_all_or_as_preferences() {
    let data = "1 |ET| 1:1 |BV| 1:2 |EV|\n1 |ET| 1:5 |BV| 1:3 |EV|";
    for (lists, expected) in
        [("lists=position", 11.0), ("lists=all", 24.0), ("lists=preference", -2.0), ("slot=2", 6.0)]
    {
        assert_close(between(&format!("linear({lists})"), data), expected);
    }
    assert_all_close(
        &gram("norm(linear(lists=preference))", &examples(data)).unwrap(),
        &[1.0, -1.0, -1.0, 1.0],
    );
    let with_gap = "1 |BT| |BT| (A a) |BT| (B b) |ET|\n1 |BT| (A a) |BT| (A a) |ET|";
    assert_close(between("sst", with_gap), 1.0);
}

#[test]
fn a_kernel_shows_as_an_expression_that_gives_it_again() {
    let data = examples(&PAIR.replace(":v|", ":my(\"v\")|"));
    let mut settings =
        KernelSettings::new("0.5 * (PT(cap=2) + sst-leaves(t, lists=all))^2 * norm(rbf + spectrum)");
    (settings.lambda, settings.normalize, settings.max_height) = (0.3, false, Some(2));
    let text = settings.build(&data).unwrap().to_string();
    assert!(text.contains("sst-leaves(t, lambda=0.3, height=2, lists=all, normalize=false)"), "{text}");
    assert_eq!(KernelSettings::new(&text).build(&[]).unwrap().to_string(), text);
}

#[test]
fn shared_values_move_from_the_expression_into_the_settings() {
    let data = examples(PAIR);
    for (expression, short, lambda, normalize) in [
        ("sst(lambda=0.2) + pt(lambda=0.2, cap=2)", "sst + pt(cap=2)", 0.2, true),
        (
            "st(lambda=0.1, normalize=false) * sst",
            "st(lambda=0.1, normalize=false)*sst(lambda=0.4)",
            0.4,
            true,
        ),
        ("st(normalize=false) + linear(v, normalize=true)", "st(t) + linear(v, normalize=true)", 0.4, false),
    ] {
        let kernel = KernelSettings::new(expression).build(&data).unwrap();
        let settings = kernel.to_settings("t");
        assert_eq!((&*settings.expression, settings.lambda, settings.normalize), (short, lambda, normalize));
        assert_eq!(settings.build(&data).unwrap().to_string(), kernel.to_string());
    }
}

#[test]
fn a_faulty_expression_is_refused_with_the_cause() {
    for (expression, cause) in [
        ("sst +", "at character 6"),
        ("sst(t", "\")\""),
        ("sst - pt", "+, * or the end"),
        ("tree", "tree is unknown"),
        ("polynomial", "polynomial is unknown"),
        ("sst(normalise=false)", "no setting normalise"),
        ("sst(mu=0.3)", "no setting mu"),
        ("sst(lambda=0.3, lambda=0.4)", "twice"),
        ("pt(lambda=big)", "must be a number"),
        ("pt(mu=2)", "at most 1"),
        ("spt", "word vectors"),
        ("sst(grct)", "test:1:1: this example has no view \"grct\"; its views are: t, v, d, s"),
        ("sst(v)", "holds a vector, where a tree is needed"),
        ("linear(s)", "\"a\" is not a finite number"),
        ("sst(lists=preference)", "two equal halves"),
        ("poly(v, degree=100, scale=1e9)", "overflows"),
        ("norm((linear(v)^100)^100)", "overflows"),
        (&"(".repeat(10_000), "levels of brackets"),
    ] {
        let error = gram(expression, &examples(PAIR)).unwrap_err().to_string();
        assert!(error.contains(cause), "{expression}: {error}");
    }
}

#[test]
fn marking_tags_the_nodes_above_shared_words() {
    let data = "question,answer\n\
        (S (NP (D The) (N dog)) (VP (V ran)) (. .)),(S (VP (V saw) (NP (D the) (N Dog))) (. .))";
    let mut marking = Marking::new(vec!["question".into(), "answer".into()]);
    marking.stop_words.insert("the".into());
    let mut example = examples(data).remove(0);
    marking.apply(&mut example).unwrap();
    let marked = "question,answer\n\
        (S (REL-NP (D The) (REL-N dog)) (VP (V ran)) (. .)),(S (VP (V saw) (REL-NP (D the) (REL-N Dog))) (. .))";
    assert_eq!(example.views, examples(marked)[0].views);
    marking.views.pop();
    assert!(marking.apply(&mut example).unwrap_err().cause.contains("needs two trees"));
}
