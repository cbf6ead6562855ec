//! Adam with decoupled weight decay (Loshchilov and Hutter), on all weights of a network in parallel.

use rayon::prelude::*;

use crate::optimizer::{Adam, Optimizer};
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
        let [weights, firsts, seconds, lefts, rights] = arrays;
        for index in 0..weights.len() {
            // Copies, so that the compiler need not fear that the five arrays overlap.
            let [mut weight, mut first, mut second, left, right] =
                [weights[index], firsts[index], seconds[index], lefts[index], rights[index]];
            for lane in 0..TILE {
                let moments = [&mut first.0[lane], &mut second.0[lane]];
                let delta = adam.delta(rate, moments, left.0[lane] + right.0[lane]);
                weight.0[lane] = flush(shrinkage * weight.0[lane] + delta, adam.negligible);
            }
            (weights[index], firsts[index], seconds[index]) = (weight, first, second);
            (lefts[index], rights[index]) = (Tile::ZERO, Tile::ZERO);
        }
    }
}
