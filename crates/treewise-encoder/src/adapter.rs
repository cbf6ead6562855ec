//! The trained layers between an encoder and a task. Saved models depend on their order.
//!
//! The encoder's layers are standardised and mixed, with a weight for each dimension of each. The mix is projected, and
//! each LSTM adds its states to that. `d_x` is the loss's gradient in `x`.

use std::ops::Range;

use rand::Rng;
use treewise_nn::embedding::Table;
use treewise_nn::simd::{TILE, Tile, add_scaled, floats, floats_mut, multiply_each};
use treewise_nn::{Allocator, Dropout, Linear, Lstm, LstmPass};

use crate::Shape;
use crate::encoded::Moments;

const LSTM_LAYERS: usize = 2;

/// Which words a state may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// No later ones, so the encoder must be causal.
    Forwards,
    BothWays,
}

pub(crate) struct Adapter {
    shape: Shape,
    /// How far each weight is from an even mix, so that weight decay leads back to that.
    mix: Table,
    projection: Linear,
    /// The LSTMs of one layer share its width.
    layers: Vec<Vec<Lstm>>,
}

/// The activations on a batch of sentences.
pub(crate) struct Pass {
    standardised: Vec<f32>,
    mixed: Vec<Tile>,
    /// For each layer, its input and its LSTMs' activations.
    layers: Vec<(Vec<Tile>, Vec<LstmPass>)>,
    /// Of dropout: for the mix, each layer's input and the states. There are none outside training.
    masks: Vec<Vec<Tile>>,
    pub(crate) states: Vec<Tile>,
}

impl Adapter {
    pub(crate) fn new(allocator: &mut Allocator, shape: Shape, width: usize, direction: Direction) -> Self {
        let inputs = shape.width.div_ceil(TILE);
        let (mix, projection) = (allocator.table(shape.layers, inputs), allocator.linear(inputs, width));
        let layer = |_| match direction {
            Direction::Forwards => vec![allocator.lstm(width, width, false)],
            Direction::BothWays => {
                [false, true].map(|backwards| allocator.lstm(width, width / 2, backwards)).into()
            }
        };
        Self { shape, mix, projection, layers: (0..LSTM_LAYERS).map(layer).collect() }
    }

    pub(crate) fn randomize(&self, weights: &mut [Tile], random: &mut impl Rng) {
        self.projection.randomize(weights, 0.5, random);
        self.layers.iter().flatten().for_each(|lstm| lstm.randomize(weights, random));
    }

    /// `vectors` has those of each word, and `sentences` the words of each sentence. `dropout` comes with its rate.
    pub(crate) fn forward(
        &self,
        (weights, moments): (&[Tile], &Moments),
        mut vectors: Vec<f32>,
        sentences: &[Range<usize>],
        mut dropout: Option<(&mut Dropout, f32)>,
    ) -> Pass {
        let (Shape { layers, width }, mut masks) = (self.shape, Vec::new());
        let mut thin = |units: &mut [Tile]| {
            masks.extend(dropout.as_mut().map(|(dropout, rate)| dropout.mask(units, *rate)))
        };
        let (mut mixed, even) =
            (vec![Tile::ZERO; vectors.len() / self.shape.size() * self.mix.width], (layers as f32).recip());
        for (word, mixed) in vectors.chunks_mut(self.shape.size()).zip(mixed.chunks_mut(self.mix.width)) {
            for ((value, mean), scale) in word.iter_mut().zip(&moments.means).zip(&moments.scales) {
                *value = (*value - mean) * scale;
            }
            for (vector, mix) in word.chunks(width).zip(weights[self.mix.tiles()].chunks(self.mix.width)) {
                for ((sum, value), weight) in floats_mut(mixed).iter_mut().zip(vector).zip(floats(mix)) {
                    *sum += (even + weight) * value;
                }
            }
        }
        thin(&mut mixed);
        let (mut states, mut passes) = (self.projection.forward(weights, &mixed), Vec::new());
        for layer in &self.layers {
            let mut inputs = states.clone();
            thin(&mut inputs);
            let of_layer = Vec::from_iter(layer.iter().map(|lstm| lstm.forward(weights, &inputs, sentences)));
            for (part, sum) in states.chunks_mut(layer[0].width).enumerate() {
                add_scaled(sum, 1.0, &of_layer[part % layer.len()].states[part / layer.len() * sum.len()..]);
            }
            passes.push((inputs, of_layer));
        }
        thin(&mut states);
        Pass { standardised: vectors, mixed, layers: passes, masks, states }
    }

    pub(crate) fn backward(
        &self,
        weights: &[Tile],
        pass: &Pass,
        mut d_states: Vec<Tile>,
        gradient: &mut [Tile],
    ) {
        let mut masks = pass.masks.iter().rev();
        let mut thin =
            |d_units: &mut [Tile]| masks.next().into_iter().for_each(|mask| multiply_each(d_units, mask));
        thin(&mut d_states);
        for (layer, (inputs, passes)) in self.layers.iter().zip(&pass.layers).rev() {
            let mut d_inputs = vec![Tile::ZERO; inputs.len()];
            for (side, (lstm, pass)) in layer.iter().zip(passes).enumerate() {
                let d_own =
                    Vec::from_iter(d_states.chunks(lstm.width).skip(side).step_by(layer.len())).concat();
                add_scaled(&mut d_inputs, 1.0, &lstm.backward(weights, (inputs, pass), &d_own, gradient));
            }
            thin(&mut d_inputs);
            add_scaled(&mut d_states, 1.0, &d_inputs);
        }
        let mut d_mixed = self.projection.backward(weights, &pass.mixed, &d_states, gradient);
        thin(&mut d_mixed);
        for (word, d_mixed) in pass.standardised.chunks(self.shape.size()).zip(d_mixed.chunks(self.mix.width))
        {
            for (vector, d_mix) in
                word.chunks(self.shape.width).zip(gradient[self.mix.tiles()].chunks_mut(self.mix.width))
            {
                for ((d_weight, value), d_sum) in
                    floats_mut(d_mix).iter_mut().zip(vector).zip(floats(d_mixed))
                {
                    *d_weight += value * d_sum;
                }
            }
        }
    }
}
