use treewise_core::example::Item;
use treewise_core::format::{Columns, Dataset, LabelFrom, OnMalformed};
use treewise_nn::Dropout;
use treewise_nn::simd::{Tile, floats, floats_mut};
use treewise_testing::check_gradient;

use super::GatedNetwork;
use super::pass::Layout;
use super::train::phrases_of;
use crate::learn::predictor::header::Header;
use crate::learn::predictor::losses::Loss;
use crate::learn::predictor::scorer::TrainingSet;
use crate::learn::predictor::{Cell, Learner, PredictorSettings, Targets, Task};

const TREES: &str = "(0 (1 (2 not) (1 good)) (2 (2 at) (0 (2 all) (1 good) (2 really))))\n(1 (1 good) not (2 (2 at)))\n(2 at)";

/// By child sum and by position, with dropout, an encoder's vectors, base scores and a label at every node.
#[test]
fn the_gradient_is_that_of_finite_differences() {
    let mut columns = Columns::default();
    columns.label_from = Some(LabelFrom::Nodes);
    let mut examples = Dataset::parse(TREES, "trees", &columns, OnMalformed::Stop).unwrap().examples;
    for (example, score) in examples.iter_mut().zip([0.1, -0.05, 0.02]) {
        let words = example.views[0].items[0].tree().unwrap().leaf_count();
        example.add(
            "tree.words",
            [Item::Encoded((0..5 * words).map(|number| (number * 37 % 50) as i8 - 25).collect())],
        );
        example.base_score = Some(score);
    }
    for (task, positions) in [(Task::Classify, 1), (Task::Classify, 2), (Task::Regress, 3)] {
        let mut settings = PredictorSettings::new(task, Learner::Recursive);
        (settings.cell, settings.columns, settings.recursive.positions) =
            (Cell::Gated, columns.clone(), positions);
        let targets = Targets::for_training(task, &examples).unwrap();
        let header = Header::new(std::slice::from_ref(&settings), &targets, &examples).unwrap();
        let data = TrainingSet {
            header: &header,
            examples: &examples,
            targets: &targets,
            given: &examples,
            dev: None,
        };
        let mut network = GatedNetwork::untrained(&settings, &data, &targets).unwrap();
        network.design.encoded = 5;
        network.layout = Layout::new(&network.design, None);
        let mut weights = vec![Tile::ZERO; network.layout.tiles];
        network.layout.randomize(&mut weights, &mut treewise_core::numeric::seeded(1));
        floats_mut(&mut weights).iter_mut().for_each(|weight| *weight *= 3.0);
        let phrases = Vec::from_iter((0..3).map(|item| phrases_of(&data, item).unwrap()));
        let loss = Loss {
            targets: &targets,
            order: settings.order,
            weights: &[1.0, 2.0, 0.5],
            scale: network.design.target,
        };
        let run = |weights: &[Tile], gradient: &mut [Tile]| {
            let dropout = Some((&mut Dropout::new(0), 0.25));
            network
                .add_gradient(weights, (&examples, &phrases), (&loss, &[0, 1, 2]), dropout, gradient)
                .unwrap()
        };
        let (mut gradient, mut unused) = (vec![Tile::ZERO; weights.len()], vec![Tile::ZERO; weights.len()]);
        run(&weights, &mut gradient);
        // The steepest weight of every other row of 32, and the base score's.
        let steepest = |tile: usize| {
            (32 * tile..32 * tile + 32)
                .max_by(|&a, &b| floats(&gradient)[a].abs().total_cmp(&floats(&gradient)[b].abs()))
                .unwrap()
        };
        let indices = Vec::from_iter((0..weights.len()).rev().step_by(2).map(steepest));
        assert!(
            2 * indices.iter().filter(|&&index| floats(&gradient)[index].abs() > 0.02).count()
                > indices.len()
        );
        for index in indices {
            check_gradient(
                &format!("weight {index}"),
                &[floats(&gradient)[index].into()],
                5e-3,
                2e-3,
                |step| {
                    let mut moved = weights.clone();
                    floats_mut(&mut moved)[index] += step as f32;
                    run(&moved, &mut unused)
                },
            );
        }
    }
}
