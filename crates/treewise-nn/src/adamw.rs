//! Adam with decoupled weight decay (Loshchilov and Hutter), on all weights of a network in parallel.

use std::ops::Range;

use rayon::prelude::*;

use crate::optimizer::{Adam, Floor, Optimizer};
use crate::simd::{ARCH, TILE, Tile, flush};

/// The tiles in one thread's task.
const CHUNK: usize = 1024;

/// Weights that learn alike.
pub struct Group {
    pub tiles: Range<usize>,
    /// Their steps, as a multiple of the learning rate.
    pub speed: f32,
    pub weight_decay: f32,
}

pub struct AdamW {
    adam: Adam,
    groups: Vec<Group>,
    pub moments: [Vec<Tile>; 2],
}

impl AdamW {
    /// The `biases` start at this tile, come last and do not decay.
    pub fn new(adam: Adam, weight_decay: f32, biases: usize, tiles: usize) -> Self {
        let group = |(tiles, weight_decay)| Group { tiles, speed: 1.0, weight_decay };
        Self::by_groups(adam, [(0..biases, weight_decay), (biases..tiles, 0.0)].map(group).into())
    }

    /// The `groups` cover all weights, in their order.
    pub fn by_groups(adam: Adam, groups: Vec<Group>) -> Self {
        let tiles = groups.last().map_or(0, |group| group.tiles.end);
        Self { adam, groups, moments: [(); 2].map(|()| vec![Tile::ZERO; tiles]) }
    }

    /// Takes step number `step`, counted from 1, on the sum of the `gradients` of two halves of a batch.
    /// It also clears them, which spares another pass through memory.
    pub fn step(&mut self, step: u32, learning_rate: f32, weights: &mut [Tile], gradients: [&mut [Tile]; 2]) {
        let rate = self.adam.corrected_rate(learning_rate, |beta| beta.powf(step as f32));
        let ([firsts, seconds], [lefts, rights]) = (&mut self.moments, gradients);
        let (mut rest, mut tasks): ([&mut [Tile]; 5], _) =
            ([weights, firsts, seconds, lefts, rights], Vec::new());
        for group in &self.groups {
            for start in group.tiles.clone().step_by(CHUNK) {
                let length = CHUNK.min(group.tiles.end - start);
                tasks.push((
                    group,
                    rest.each_mut().map(|array| array.split_off_mut(..length).unwrap_or_default()),
                ));
            }
        }
        tasks.into_par_iter().for_each(|(group, arrays)| {
            update(self.adam, rate * group.speed, 1.0 - learning_rate * group.weight_decay, arrays)
        });
    }
}

crate::vectorized! {
    fn update(adam: Adam, rate: f32, shrinkage: f32, arrays: [&'a mut [Tile]; 5]) with (_simd = *ARCH) {
        // A loop for each kind of floor. A single loop would compute both and then select one.
        match adam.floor {
            Floor::Added(_) => update_tiles(adam, rate, shrinkage, arrays),
            Floor::Clamped(_) => update_tiles(adam, rate, shrinkage, arrays),
        }
    }
}

#[inline(always)]
fn update_tiles(adam: Adam, rate: f32, shrinkage: f32, arrays: [&mut [Tile]; 5]) {
    let [weights, firsts, seconds, lefts, rights] = arrays;
    for index in 0..weights.len() {
        let (weight, first, second) = (&mut weights[index].0, &mut firsts[index].0, &mut seconds[index].0);
        let (left, right) = (&mut lefts[index].0, &mut rights[index].0);
        for lane in 0..TILE {
            let gradient = std::mem::take(&mut left[lane]) + std::mem::take(&mut right[lane]);
            let delta = adam.delta(rate, [&mut first[lane], &mut second[lane]], gradient);
            weight[lane] = flush(shrinkage * weight[lane] + delta, adam.negligible);
        }
    }
}
