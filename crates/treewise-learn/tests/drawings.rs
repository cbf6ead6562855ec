//! Pictures of explanations.

use treewise_core::draw::Format;
use treewise_core::example::{Example, Item};
use treewise_core::{Place, Progress};
use treewise_learn::learn::{Learner, PredictorSettings, Task};

/// The picture of the prediction for `tree`, by a model that has seen `(S (A x) (A y))` alone.
fn explained(kernel: &str, tree: &str, top: usize) -> Vec<String> {
    let example = |tree: &str, label: &str| {
        let mut example = Example::new(Place::new("test", 1));
        example.add("tree", [Item::Tree(tree.parse().unwrap())]);
        example.label = Some(label.into());
        example
    };
    let mut settings = PredictorSettings::new(Task::Regress, Learner::Ridge);
    settings.kernel.expression = kernel.into();
    let (train, progress) = ([example("(S (A x) (A y))", "1"), example("(Z z)", "-1")], Progress::new());
    let (model, _) = settings.fit(&train, None, &progress).unwrap();
    let explanations = model.explain_predictions(&[example(tree, "0")], &[0], top, &progress).unwrap();
    let text = explanations[0].drawings().unwrap()[0].render(Format::Text).unwrap();
    let lines = text.lines().map(str::to_owned).collect::<Vec<_>>();
    assert!(lines[0].starts_with("score ") && lines[0].ends_with(", view tree"));
    let without_weight =
        |line: &String| line.replace(|own: char| line.contains(':') && own.is_ascii_digit(), "");
    lines[1..].iter().map(without_weight).collect()
}

#[test]
fn an_explanation_marks_each_occurrence_that_its_kernel_counts() {
    // The third `A` has another production, and under `st` the second is another subtree.
    let tree = "(T (A x) (A (x w)) (A x x))";
    let subsets = explained("sst", tree, 5);
    assert_eq!(
        (subsets.join("\n").matches("[A]1").count(), subsets.join("\n").matches("[x]1").count()),
        (2, 2)
    );
    assert_eq!(subsets.last().unwrap(), ": +. (A x)");
    for kernel in ["st", "sst-leaves"] {
        let picture = explained(kernel, tree, 1).join("\n");
        let expected = if kernel == "st" { (1, 1) } else { (0, 3) };
        assert_eq!((picture.matches("[A]").count(), picture.matches("[x]").count()), expected, "{picture}");
    }
}
