use treewise_core::Place;
use treewise_core::example::Item;
use treewise_core::format::Treebank;

use super::super::header::Header;
use super::*;
use crate::learn::Learner;

#[test]
fn the_slopes_agree_with_finite_differences() {
    let trees =
        Vec::from_iter(Treebank::sample().unwrap().trees.iter().filter_map(|placed| placed.cleaned()));
    let kernels = [
        (Task::Classify, "sst"),
        (Task::Regress, "sst(height=2, normalize=false, lambda=0.2)"),
        (Task::Rank, "2*st(lambda=0.8) + sst-leaves(lists=all) + pt"),
        (Task::Classify, "norm(sst(normalize=false, lambda=0.2) + 1)^2*st + sst(lists=preference, height=3)"),
    ];
    for (task, expression) in kernels {
        let example = |number: usize| {
            let mut example = Example::new(Place::new("test", 1));
            example.add("tree", [number, number + 40].map(|at| Item::Tree(trees[at].clone())));
            example.label = Some((trees[number].leaf_count() / 3 % 3).to_string());
            example.query = (task == Task::Rank).then(|| (number / 4).to_string());
            example
        };
        let (examples, mut settings) =
            (Vec::from_iter((0..40).map(example)), PredictorSettings::new(task, Learner::Svm));
        settings.kernel.expression = expression.into();
        let targets = Targets::for_training(task, &examples).unwrap();
        let header = Header::new(std::slice::from_ref(&settings), &targets, &examples).unwrap();
        let data = TrainingSet {
            header: &header,
            examples: &examples,
            targets: &targets,
            given: &examples,
            dev: None,
        };
        let (episode, kernel) =
            (data.episode(&settings, None, 0).unwrap(), settings.kernel.build(&examples).unwrap());
        let parameters = Parameters::new(kernel, &episode.examples).unwrap();
        let values = Vec::from_iter((0..parameters.count()).map(|at| (at as f64).sin() / 2.0));
        let slopes = parameters.loss(&values, &episode, &settings).unwrap().1;
        assert!(
            slopes.iter().skip(6).filter(|slope| slope.abs() > 2e-3).count() > 3,
            "{expression}: {slopes:?}"
        );
        for (at, slope) in slopes.into_iter().enumerate() {
            let loss = |change: f64| {
                let mut moved = values.clone();
                moved[at] += change;
                parameters.loss(&moved, &episode, &settings).unwrap().0
            };
            let difference = (loss(0.01) - loss(-0.01)) / 0.02;
            assert!(
                (difference - slope).abs() < 2e-4 + 1e-3 * slope.abs(),
                "{expression}, {at}: {slope} and {difference}"
            );
        }
    }
}
