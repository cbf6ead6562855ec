//! The batched SIMD passes against the network's equations, written plainly in double precision.

use pulp::Arch;
use rand::RngExt;
use treewise_core::numeric::seeded;
use treewise_core::tree::{Forest, Label, Node, Tree};
use treewise_nn::simd::{TILE, floats, floats_mut};
use treewise_testing::check_gradient;

use super::layout::Layout;
use super::objective::BestOfForest;
use super::pass::Gradient;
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

fn random_network(units: usize, labels: &[&str], shape: Shape, seed: u64, bound: f32) -> RecursiveNetwork {
    let settings = RecursiveSettings { units, positions: 3, ..Default::default() };
    let labels: Vec<Label> = labels.iter().map(|label| Label::new(label)).collect();
    let mut network = RecursiveNetwork::zeroed(Layout::new(&settings, labels.len(), shape), labels);
    let mut random = seeded(seed);
    for index in network.layout.weight_indices() {
        floats_mut(&mut network.weights)[index] = random.random_range(-bound..bound);
    }
    network
}

fn preference_network(units: usize) -> RecursiveNetwork {
    random_network(units, &["NP", "S", "VP", "DT", "NN"], Shape::PREFERENCE, 3, 1.5 / (units as f32).sqrt())
}

fn plain_state(network: &RecursiveNetwork, weights: &[f64], node: Node<'_>) -> Vec<f64> {
    let layout = &network.layout;
    let children: Vec<_> = node.children().map(|child| plain_state(network, weights, child)).collect();
    let label = network.label_rows.get(&node.label());
    let unit = |to: usize| {
        let mut sum = weights[layout.bias.first * TILE + to];
        sum += label.map_or(0.0, |&label| weights[layout.labels.row(label) * TILE + to]);
        for (position, child) in children.iter().enumerate() {
            for (from, state) in child.iter().enumerate() {
                sum +=
                    weights[layout.matrices[position.min(layout.matrices.len() - 1)].index(from, to)] * state;
            }
        }
        sum.tanh()
    };
    (0..layout.units).map(unit).collect()
}

fn plain_utilities(network: &RecursiveNetwork, weights: &[f64], trees: &[Tree]) -> Vec<f64> {
    let output = &weights[network.layout.outputs.first * TILE..];
    let utility =
        |tree: &Tree| plain_state(network, weights, tree.root()).iter().zip(output).map(|(x, w)| x * w).sum();
    trees.iter().map(utility).collect()
}

fn in_double_precision(network: &RecursiveNetwork, forest: &Forest) -> (Vec<f64>, Vec<Tree>) {
    let trees = forest.candidates().iter().map(|candidate| forest.tree(candidate.root));
    (floats(&network.weights).iter().copied().map(f64::from).collect(), trees.collect())
}

fn mean_gradient(
    network: &RecursiveNetwork,
    forest: &Forest,
    times: u32,
    differentiate: impl Fn(&mut [f32]),
) -> Vec<f64> {
    let (mut gradient, mut transposed) = (Gradient::new(network), Vec::new());
    network.transpose(&mut transposed);
    (0..times).for_each(|_| gradient.add(network, &transposed, forest, &differentiate));
    floats(&gradient.total).iter().map(|&sum| f64::from(sum) / f64::from(times)).collect()
}

#[test]
fn scores_follow_the_equations_on_every_instruction_set() {
    let forest = forest();
    for (units, gain) in [(1, 1.0), (25, 1.0), (32, 1.0), (70, 1.0), (3, 8.0)] {
        let mut network = preference_network(units);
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
        let mut network = preference_network(units);
        let (mut weights, trees) = in_double_precision(&network, &forest);
        let totals = instruction_sets().into_iter().map(|arch| {
            network.arch = arch;
            // Twice, to show that sums build up and that nothing else is carried over.
            mean_gradient(&network, &forest, 2, |outputs| {
                BestOfForest { dev: None }.differentiate(0, &forest, outputs)
            })
        });
        let totals: Vec<_> = totals.collect();
        let indices: Vec<_> = network.layout.weight_indices().step_by(stride).collect();
        assert!(indices.iter().filter(|&&index| totals[0][index].abs() > 1e-3).count() > indices.len() / 2);
        for index in indices {
            let (original, found) = (weights[index], Vec::from_iter(totals.iter().map(|total| total[index])));
            check_gradient(&format!("{units} units, weight {index}"), &found, 1e-5, 1e-5, |shift| {
                weights[index] = original + shift;
                let utilities = plain_utilities(&network, &weights, &trees);
                utilities.iter().map(|utility| utility.exp()).sum::<f64>().ln() - utilities[gold]
            });
            weights[index] = original;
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
    let d_outputs = [1.0, -0.5, 0.25];
    for units in [2, 35] {
        let network =
            random_network(units, &["A", "B"], Shape { outputs: 3, features: 2, direct: true }, 5, 0.3);
        let gradient = mean_gradient(&network, &graph, 1, |outputs| outputs.copy_from_slice(&d_outputs));
        let (feature, base) = (network.layout.features.row(1) * TILE, network.layout.direct(2).unwrap()[1]);
        assert!(gradient[feature] != 0.0 && gradient[base] != 0.0);
        for index in network.layout.weight_indices() {
            let loss = |shift: f64| {
                let mut shifted = network.clone();
                floats_mut(&mut shifted.weights)[index] += shift as f32;
                let outputs = shifted.scores(&graph).unwrap();
                outputs.iter().zip(d_outputs).map(|(output, factor)| output * f64::from(factor)).sum()
            };
            check_gradient(&format!("{units} units, weight {index}"), &[gradient[index]], 0.005, 1e-3, loss);
        }
    }
}
