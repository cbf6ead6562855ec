//! Adam with decoupled weight decay (Loshchilov and Hutter), on all weights of a network in parallel.

use rayon::prelude::*;

use crate::optimizer::{Adam, Floor, Optimizer};
use crate::simd::{ARCH, TILE, Tile, flush};

/// The tiles in one thread's task.
const CHUNK: usize = 1024;

pub struct AdamW {
    adam: Adam,
    weight_decay: f32,
    /// The first tile of the biases, which come last and do not decay.
    biases: usize,
    pub moments: [Vec<Tile>; 2],
}

impl AdamW {
    pub fn new(adam: Adam, weight_decay: f32, biases: usize, tiles: usize) -> Self {
        Self { adam, weight_decay, biases, moments: [(); 2].map(|()| vec![Tile::ZERO; tiles]) }
    }

    /// Takes step number `step`, counted from 1, on the sum of the `gradients` of two halves of a batch.
    /// It also clears them, which spares another pass through memory.
    pub fn step(&mut self, step: u32, learning_rate: f32, weights: &mut [Tile], gradients: [&mut [Tile]; 2]) {
        let rate = self.adam.corrected_rate(learning_rate, |beta| beta.powf(step as f32));
        let ([firsts, seconds], [lefts, rights]) = (&mut self.moments, gradients);
        let decayed = (0..self.biases, 1.0 - learning_rate * self.weight_decay);
        for (tiles, shrinkage) in [decayed, (self.biases..weights.len(), 1.0)] {
            let arrays: [&mut [Tile]; 5] = [weights, firsts, seconds, lefts, rights];
            let chunks: (_, _, _, _, _) =
                arrays.map(|array| array[tiles.clone()].par_chunks_mut(CHUNK)).into();
            chunks.into_par_iter().for_each(|chunks| update(self.adam, rate, shrinkage, chunks.into()));
        }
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
