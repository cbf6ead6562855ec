//! Layers and softmaxes against their definitions.

use treewise_nn::embedding::{Term, dots, gather, relu, scatter};
use treewise_nn::simd::{TILE, Tile, floats, floats_mut};
use treewise_nn::softmax::{MASKED, log_sum_exp, softmax, softmax_f64, softmax_rows, softmax_tiles};
use treewise_nn::{Allocator, Dropout};
use treewise_testing::{assert_close, check_gradient};

fn noise(tiles: usize, phase: f32) -> Vec<Tile> {
    let mut noise = vec![Tile::ZERO; tiles];
    floats_mut(&mut noise)
        .iter_mut()
        .zip(0..)
        .for_each(|(value, at)| *value = (at as f32 * 1.7 + phase).sin());
    noise
}

fn dot(left: &[Tile], right: &[Tile]) -> f64 {
    floats(left).iter().zip(floats(right)).map(|(&left, &right)| f64::from(left * right)).sum()
}

#[test]
fn a_dense_layer_multiplies_and_has_the_right_gradients() {
    let mut allocator = Allocator::default();
    // Five vectors of 40 inputs fill neither their batches nor their tiles.
    let (_, layer) = (allocator.table(3, 1), allocator.dense(40, 3));
    let (weights, inputs, d_outputs) = (noise(allocator.tiles, 0.0), noise(5 * 2, 1.0), noise(5 * 3, 2.0));
    let forward = |weights: &[Tile], inputs: &[Tile]| {
        let mut outputs = Vec::new();
        layer.forward(weights, inputs, &mut outputs);
        outputs
    };
    for (vector, outputs) in inputs.chunks(2).zip(forward(&weights, &inputs).chunks(3)) {
        for (output, found) in floats(outputs).iter().enumerate() {
            let term = |input| floats(vector)[input] * floats(&weights)[layer.index(input, output)];
            assert!((found - (0..40).map(term).sum::<f32>()).abs() < 1e-4);
        }
    }

    let mut gradient = vec![Tile::ZERO; weights.len()];
    let d_inputs = layer.backward(&weights, &inputs, &d_outputs, &mut gradient);
    for (which, found) in [gradient, d_inputs].iter().enumerate() {
        for (index, &found) in floats(found).iter().enumerate().step_by(7) {
            check_gradient(&format!("array {which} at {index}"), &[found.into()], 1.0, 1e-3, |shift| {
                let mut arrays = [weights.clone(), inputs.clone()];
                floats_mut(&mut arrays[which])[index] += shift as f32;
                dot(&forward(&arrays[0], &arrays[1]), &d_outputs)
            });
        }
    }
}

#[test]
fn scatter_and_dots_are_the_gradients_of_gather() {
    let table = Allocator::default().table(4, 5);
    let (weights, d_sums) = (noise(20, 0.0), noise(5, 1.0));
    let mut terms = [table.term(3), Term { factor: -0.5, ..table.term(1) }, table.term(3)];
    let (mut sums, mut gradient) = (vec![Tile::ZERO; 5], vec![Tile::ZERO; 20]);
    gather(&mut sums, &weights, &terms);
    assert!((sums[4].0[9] - (2.0 * weights[19].0[9] - 0.5 * weights[9].0[9])).abs() < 1e-6);
    scatter(&mut gradient, &terms, &d_sums);
    assert!((dot(&gradient, &weights) - dot(&sums, &d_sums)).abs() < 1e-3);
    assert_eq!(floats(&gradient[..5]), [0.0; 5 * TILE]);
    dots(&mut terms, &weights, &d_sums);
    assert!((f64::from(terms[1].factor) - dot(&weights[5..10], &d_sums)).abs() < 1e-3);
}

#[test]
fn relu_lists_the_positive_units() {
    let (mut units, mut active) = ([Tile([-1.0; TILE]); 2], Vec::new());
    (units[0].0[31], units[1].0[0]) = (2.0, 3.0);
    relu(&mut units, Allocator::default().table(64, 2), &mut active);
    assert_eq!(Vec::from_iter(active.iter().map(|term| (term.row, term.factor))), [(62, 2.0), (64, 3.0)]);
    assert_eq!(floats(&units).iter().sum::<f32>(), 5.0);
}

#[test]
fn dropout_drops_at_its_rate_and_keeps_the_mean() {
    let mut units = vec![Tile([3.0; TILE]); 400];
    let mask = Dropout::new(0).mask(&mut units, 0.25);
    let dropped = floats(&mask).iter().filter(|&&factor| factor == 0.0).count();
    assert!((3000..3400).contains(&dropped));
    assert_eq!(floats(&units).iter().sum::<f32>(), 4.0 * (12_800 - dropped) as f32);
}

#[test]
fn the_softmaxes_agree_on_logits_that_would_overflow() {
    let logits = [1000.0, 1002.5, 990.0, 0.0_f32];
    let (mut single, mut double, mut tiles) = (logits, logits.map(f64::from), [Tile([MASKED; TILE]); 2]);
    floats_mut(&mut tiles)[30..34].copy_from_slice(&logits);
    let total = log_sum_exp(double.into_iter());
    softmax(&mut single);
    softmax_f64(&mut double);
    softmax_tiles(&mut tiles);
    for (at, logit) in logits.into_iter().enumerate() {
        assert_close(double[at], (f64::from(logit) - total).exp());
        for found in [single[at], floats(&tiles)[30 + at]] {
            assert!(found.is_normal() && (f64::from(found) - double[at]).abs() < 1e-6);
        }
    }
}

#[test]
fn relu_lists_the_units_of_a_wide_layer_in_order() {
    let (table, mut active) = (Allocator::default().table(19 * TILE, 3), Vec::new());
    for mut units in [noise(19, 0.3), vec![Tile([1.0; TILE]); 19]] {
        let positive = floats(&units).iter().enumerate().filter(|(_, unit)| **unit > 0.0);
        let expected = Vec::from_iter(positive.map(|(row, &unit)| (row, unit)));
        relu(&mut units, table, &mut active);
        assert_eq!(Vec::from_iter(active.iter().map(|&term| (table.number(term), term.factor))), expected);
    }
}

#[test]
fn thinning_keeps_each_expected_factor_with_fewer_terms() {
    let factors = [0.01, -0.9, 0.04, 0.5, 0.0, 0.002, 0.048];
    let (mut dropout, mut sums, mut kept) = (Dropout::new(1), [0.0; 7], 0);
    for _ in 0..20_000 {
        let mut terms = Vec::from_iter(factors.iter().zip(0..).map(|(&factor, row)| Term { row, factor }));
        dropout.thin(&mut terms, 0.05);
        terms.iter().for_each(|term| sums[term.row as usize] += f64::from(term.factor) / 20_000.0);
        kept += terms.len();
    }
    assert!(
        sums.iter().zip(factors).all(|(mean, factor)| (mean - f64::from(factor)).abs() < 5e-4),
        "{sums:?}"
    );
    assert!(kept.abs_diff(4 * 20_000) < 10, "{kept}");
}

#[test]
fn the_softmax_of_rows_is_that_of_each_with_the_biases() {
    let (biases, logits) = (noise(2, 0.1), noise(6, 0.7));
    let mut rows = logits.clone();
    softmax_rows(&mut rows, &biases);
    for (row, logits) in rows.chunks(2).zip(logits.chunks(2)) {
        let mut expected =
            Vec::from_iter(floats(logits).iter().zip(floats(&biases)).map(|(logit, bias)| logit + bias));
        softmax(&mut expected);
        assert!(floats(row).iter().zip(expected).all(|(own, expected)| (own - expected).abs() < 1e-6));
    }
}
