//! The batched SIMD passes against the network's equations, written plainly in double precision.

use pulp::Arch;
use rand::RngExt;
use treewise_core::numeric::seeded;
use treewise_core::tree::{Forest, Label, Node, Tree};
use treewise_nn::simd::{TILE, floats, floats_mut};

use super::gradient::{Gradient, Transposed};
use super::objective::BestOfForest;
use super::{Objective, RecursiveNetwork, RecursiveSettings, Shape};
use crate::learn::Utility;

fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::new(), Arch::Scalar];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    sets
}

/// A forest with shared nodes, batches of every size, wide nodes and labels that the network lacks.
fn forest() -> Forest {
    let wide = "(NP (DT a) (JJ big) (JJ old) (JJ red) (JJ wooden) (NN barn))";
    let attached = |at: usize| {
        let phrase = format!("({} (IN near) {wide})", ["PP", "SBAR", "ADVP", "ADJP", "PRN"][at % 5]);
        match at / 5 {
            0 => format!("(S (NP (PRP we)) (VP (VBD saw) {wide}) {phrase})"),
            1 => format!("(S (NP (PRP we)) (VP (VBD saw) {wide} {phrase}))"),
            2 => format!("(S (NP (PRP we)) (VP (VBD saw) (NP {wide} {phrase})))"),
            _ => format!("(S (NP (NP (PRP we)) {phrase}) (VP (VBD saw) {wide}))"),
        }
    };
    let trees: Vec<Tree> = (0..17).map(|at| attached(at).parse().unwrap()).collect();
    Forest::from_trees(&trees, Some(6)).unwrap()
}

fn random_network(units: usize) -> RecursiveNetwork {
    let settings = RecursiveSettings { units, positions: 3, ..Default::default() };
    let mut network = RecursiveNetwork::zeroed(
        &settings,
        ["NP", "S", "VP", "DT", "NN"].map(Label::new).into(),
        Shape::PREFERENCE,
    );
    let mut random = seeded(3);
    for index in network.layout.weight_indices() {
        floats_mut(&mut network.weights)[index] = random.random_range(-1.5..1.5) / (units as f32).sqrt();
    }
    network
}

fn plain_state(network: &RecursiveNetwork, weights: &[f64], node: Node<'_>) -> Vec<f64> {
    let layout = network.layout;
    let children: Vec<_> = node.children().map(|child| plain_state(network, weights, child)).collect();
    let label = network.label_numbers.get(&node.label());
    let unit = |to: usize| {
        let mut sum = weights[layout.bias().start * TILE + to];
        sum += label.map_or(0.0, |&label| weights[layout.label(label).start * TILE + to]);
        for (position, child) in children.iter().enumerate() {
            for (from, state) in child.iter().enumerate() {
                sum += weights[layout.connection(position.min(layout.positions - 1), from, to)] * state;
            }
        }
        sum.tanh()
    };
    (0..layout.units).map(unit).collect()
}

fn plain_utilities(network: &RecursiveNetwork, weights: &[f64], trees: &[Tree]) -> Vec<f64> {
    let output = &weights[network.layout.output(0).start * TILE..];
    let utility =
        |tree: &Tree| plain_state(network, weights, tree.root()).iter().zip(output).map(|(x, w)| x * w).sum();
    trees.iter().map(utility).collect()
}

fn in_double_precision(network: &RecursiveNetwork, forest: &Forest) -> (Vec<f64>, Vec<Tree>) {
    let trees = forest.candidates().iter().map(|candidate| forest.tree(candidate.root));
    (floats(&network.weights).iter().copied().map(f64::from).collect(), trees.collect())
}

#[test]
fn scores_follow_the_equations_on_every_instruction_set() {
    let forest = forest();
    for (units, gain) in [(1, 1.0), (25, 1.0), (32, 1.0), (70, 1.0), (3, 8.0)] {
        let mut network = random_network(units);
        floats_mut(&mut network.weights).iter_mut().for_each(|weight| *weight *= gain);
        let (weights, trees) = in_double_precision(&network, &forest);
        let expected = plain_utilities(&network, &weights, &trees);
        for arch in instruction_sets() {
            network.arch = arch;
            let found = network.scores(&forest).unwrap();
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.iter().zip(&expected) {
                assert!(
                    (found - expected).abs() < 1e-4 * f64::from(gain),
                    "{units} units, {arch:?}: {found} is not {expected}"
                );
            }
        }
    }
}

#[test]
fn gradients_equal_finite_differences_on_every_instruction_set() {
    let forest = forest();
    let gold = forest.gold().unwrap();
    for (units, stride) in [(5, 1), (25, 7), (35, 13)] {
        let mut network = random_network(units);
        let (mut weights, trees) = in_double_precision(&network, &forest);
        let mut loss_at = |index: usize, shift: f64| {
            let original = weights[index];
            weights[index] += shift;
            let utilities = plain_utilities(&network, &weights, &trees);
            weights[index] = original;
            utilities.iter().map(|utility| utility.exp()).sum::<f64>().ln() - utilities[gold]
        };
        let indices = network.layout.weight_indices().step_by(stride);
        let slopes: Vec<_> =
            indices.map(|index| (index, (loss_at(index, 1e-5) - loss_at(index, -1e-5)) / 2e-5)).collect();
        assert!(slopes.iter().filter(|(_, slope)| slope.abs() > 1e-3).count() > slopes.len() / 2);

        for arch in instruction_sets() {
            network.arch = arch;
            let mut gradient = Gradient::new(&network);
            // Twice, to show that sums build up and that nothing else is carried over.
            for _ in 0..2 {
                gradient.add(&network, &Transposed::new(&network), &forest, |outputs| {
                    BestOfForest { dev: None }.differentiate(0, &forest, outputs)
                });
            }
            for &(index, slope) in &slopes {
                let found = f64::from(floats(&gradient.total)[index]) / 2.0;
                assert!(
                    (found - slope).abs() < 1e-5,
                    "{units} units, {arch:?}, weight {index}: {found} is not {slope}"
                );
            }
        }
    }
}

#[test]
fn gradients_equal_finite_differences_with_features_shared_nodes_and_several_outputs() {
    let mut graph = Forest::new();
    let (shared, top) =
        (graph.leaf_with("A".into(), vec![0.5, -1.0]), graph.leaf_with("B".into(), vec![2.0, 0.3]));
    let middle = graph.extend(top, shared);
    let root = graph.extend(middle, shared);
    graph.add_scored(root, 0.7);
    let errors = [1.0, -0.5, 0.25];
    for units in [2, 35] {
        let settings = RecursiveSettings { units, positions: 2, ..Default::default() };
        let shape = Shape { outputs: 3, features: 2, direct: true };
        let mut network = RecursiveNetwork::zeroed(&settings, vec!["A".into(), "B".into()], shape);
        let mut random = seeded(5);
        for index in network.layout.weight_indices() {
            floats_mut(&mut network.weights)[index] = random.random_range(-0.3..0.3);
        }
        let mut gradient = Gradient::new(&network);
        gradient
            .add(&network, &Transposed::new(&network), &graph, |outputs| outputs.copy_from_slice(&errors));
        let feature = network.layout.feature(1).start * TILE;
        assert!(
            [feature, network.layout.direct(2)[1]].iter().all(|&index| floats(&gradient.total)[index] != 0.0)
        );
        for index in network.layout.weight_indices() {
            let loss_at = |shift: f32| {
                let mut shifted = network.clone();
                floats_mut(&mut shifted.weights)[index] += shift;
                shifted
                    .scores(&graph)
                    .unwrap()
                    .iter()
                    .zip(errors)
                    .map(|(output, error)| output * f64::from(error))
                    .sum::<f64>()
            };
            let (slope, found) = ((loss_at(0.005) - loss_at(-0.005)) / 0.01, floats(&gradient.total)[index]);
            assert!(
                (f64::from(found) - slope).abs() < 1e-3,
                "{units} units, weight {index}: {found} is not {slope}"
            );
        }
    }
}
