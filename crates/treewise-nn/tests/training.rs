//! Optimisers, averaging and early stopping, on cases worked by hand.

use treewise_nn::log_linear::{Averaged, LogLinear, Trainer};
use treewise_nn::optimizer::{AdaGrad, Adam, Floor, Momentum, Optimizer};
use treewise_nn::simd::{TILE, Tile, floats};
use treewise_nn::{AdamW, Duration, EarlyStopping, Group};

const ADAM: Adam =
    Adam { beta1: 0.9, beta2: 0.99, epsilon: 0.0, negligible: 1e-12, floor: Floor::Added(1e-12) };

/// The changes of one weight at a learning rate of 1.
fn deltas<const N: usize>(optimizer: &impl Optimizer<N>, mut state: [f32; N], gradients: &[f32]) -> Vec<f32> {
    gradients.iter().map(|&gradient| optimizer.delta(1.0, state.each_mut(), gradient)).collect()
}

#[test]
fn momentum_and_adagrad_follow_their_equations() {
    assert_eq!(deltas(&Momentum { mu: 0.5 }, [0.0], &[4.0, 1.0, 0.0]), [-4.0, -3.0, -1.5]);
    assert_eq!(deltas(&AdaGrad { initial_accumulator: 16.0 }, [16.0], &[3.0, -12.0]), [-0.6, 12.0 / 13.0]);
}

#[test]
fn no_moment_of_an_unused_weight_becomes_denormal() {
    for floor in [Floor::Added(1e-12), Floor::Clamped(1e-30)] {
        let (adam, mut moments) = (Adam { floor, ..ADAM }, [1.0, 1.0]);
        let last = (0..20_000).fold(1.0, |_, _| adam.delta(1.0, moments.each_mut(), 0.0));
        assert!(last == 0.0 && moments[0] == 0.0 && moments[1].is_normal());
    }
}

#[test]
fn adamw_steps_by_the_learning_rate_on_a_constant_gradient_and_decays_no_bias() {
    let (mut optimizer, mut weights) = (AdamW::new(ADAM, 2.0, 1, 2), [Tile([1.0; TILE]); 2]);
    for (step, expected) in [(1, [0.7, 0.9]), (2, [0.46, 0.8])] {
        let [mut left, mut right] = [-1.0, 4.0].map(|gradient| [Tile([gradient; TILE]); 2]);
        optimizer.step(step, 0.1, &mut weights, [&mut left, &mut right]);
        assert!(weights.iter().zip(expected).all(|(tile, expected)| (tile.0[5] - expected).abs() < 1e-5));
        assert!(floats(&left).iter().chain(floats(&right)).all(|&gradient| gradient == 0.0));
    }
}

#[test]
fn each_group_of_adamw_has_its_own_speed_and_decay() {
    let groups = [(0..1500, 3.0, 0.0), (1500..1501, 0.5, 1.0)];
    let groups = groups.map(|(tiles, speed, weight_decay)| Group { tiles, speed, weight_decay });
    let [mut weights, mut left, mut right] = [(); 3].map(|()| vec![Tile([1.0; TILE]); 1501]);
    AdamW::by_groups(ADAM, groups.into()).step(1, 0.1, &mut weights, [&mut left, &mut right]);
    assert!(floats(&weights[..1500]).iter().all(|weight| (weight - 0.7).abs() < 1e-5));
    assert!((weights[1500].0[0] - 0.85).abs() < 1e-5);
}

#[test]
fn a_log_linear_update_is_sparse_and_averaging_gives_the_mean_over_time() {
    let optimizer = AdaGrad { initial_accumulator: 16.0 };
    let (mut latest, mut mean) =
        (LogLinear::filled(Averaged::zero(&optimizer), 4, 1), LogLinear::filled(0.0, 4, 1));
    let row = latest.row(u64::MAX);
    latest.update(&optimizer, 5.0, &[row], -3.0, 1.0);
    latest.write_mean(3.0, &mut mean);
    assert_eq!((latest.score(&[row]), &mean.weights[..]), (3.0, &[0.0, 0.0, 0.0, 2.0][..]));
    let mut trainer = Trainer::new(LogLinear::filled(0.0, 2, 3), optimizer, 5.0);
    trainer.update([u64::MAX], &[-3.0, 3.0]);
    assert_eq!(trainer.model.weights, [0.0, 0.0, 0.0, 3.0, -3.0, 0.0]);
    assert_eq!(mean.score(&[row, 0, row]), 4.0);
    assert!(
        LogLinear::from_weights(vec![0.0; 9], 8).is_none() && LogLinear::from_weights(vec![], 1).is_none()
    );
}

#[test]
fn early_stopping_waits_for_a_strictly_higher_score() {
    let kept = |baseline, scores: [Option<f64>; 6]| {
        let mut stopping =
            EarlyStopping::new(Duration { at_least: 0, planned: 5, is_capped: true, patience: 2 }, baseline);
        Vec::from_iter(
            scores.iter().map_while(|&score| (!stopping.is_finished()).then(|| stopping.record(score))),
        )
    };
    let scores = [1.0, 2.0, 2.0, 0.0, 9.0, 9.0].map(Some);
    assert_eq!(kept(None, scores), [true, true, false, false]);
    assert_eq!(kept(Some(2.0), scores), [false, false]);
    assert_eq!(kept(None, [None; 6]), [true; 5]);
}

#[test]
fn training_outlasts_its_first_plateau_and_its_plan_while_it_gains() {
    let epochs = |at_least, is_held_out: bool, score: &dyn Fn(usize) -> f64| {
        let mut stopping =
            EarlyStopping::new(Duration { at_least, planned: 10, is_capped: false, patience: 2 }, None);
        while !stopping.is_finished() {
            let score = score(stopping.epochs + 1);
            if !is_held_out && stopping.is_near_the_end() {
                stopping.note(score);
            }
            stopping.record(is_held_out.then_some(score));
        }
        stopping.epochs
    };
    let late = |epoch: usize| epoch.clamp(4, 20) as f64 / 100.0;
    assert_eq!([epochs(0, true, &late), epochs(5, true, &late), epochs(0, false, &late)], [3, 22, 22]);
    let creeping = |epoch: usize| epoch as f64 * 1e-9;
    assert_eq!([epochs(0, true, &creeping), epochs(0, false, &creeping)], [10, 10]);
}
