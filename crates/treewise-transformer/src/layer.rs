//! One layer of a transformer: attention, and then a feed-forward block.

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use rten_vecmath::{ApproxGelu, Gelu, Silu, Sum, SumSquareSub};
use treewise_core::{Result, parallel};

use crate::config::{Activation, Config, Family, Residual};
use crate::linear::Affine;
use crate::tensors::Tensors;

/// The products of a layer.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    QueriesKeysValues,
    AttentionOutput,
    Up,
    Down,
}

/// Layer normalisation or, without a bias, RMS normalisation.
pub(crate) struct Norm {
    gain: Vec<f32>,
    bias: Option<Vec<f32>>,
    epsilon: f32,
}

impl Norm {
    pub(crate) fn read(tensors: &Tensors, name: &str, config: &Config) -> Result<Self> {
        let read = |part: &str| tensors.read(&format!("{name}.{part}"), &[config.width]);
        let bias = (config.family != Family::Llama).then(|| read("bias")).transpose()?;
        Ok(Self { gain: read("weight")?, bias, epsilon: config.epsilon })
    }

    pub(crate) fn apply(&self, states: &mut [f32]) {
        let width = self.gain.len();
        for state in states.chunks_mut(width) {
            let mean = if self.bias.is_some() { Sum::new(state).dispatch() / width as f32 } else { 0.0 };
            let scale =
                (SumSquareSub::new(state, mean).dispatch() / width as f32 + self.epsilon).sqrt().recip();
            state
                .iter_mut()
                .zip(&self.gain)
                .for_each(|(value, gain)| *value = (*value - mean) * scale * gain);
            self.bias.iter().for_each(|bias| add(state, bias));
        }
    }
}

pub(crate) fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// Its products are [`Affine`] as they are read, and then laid out.
pub(crate) struct Layer<P> {
    pub(crate) norms: [Norm; 2],
    pub(crate) products: Vec<P>,
}

/// The activations within a layer, which the next one overwrites.
#[derive(Default)]
pub(crate) struct Buffers {
    normed: Vec<f32>,
    projected: Vec<f32>,
    mixed: Vec<f32>,
    inner: Vec<f32>,
    attended: Vec<f32>,
    output: Vec<f32>,
}

impl Config {
    /// For each [`Slot`], its inputs and the outputs of its parts.
    pub(crate) fn shapes(&self) -> [(usize, Vec<usize>); 4] {
        let ((queries, keys), names) = (self.attention_widths(), self.family.names());
        let projections =
            if names.products[0].len() == 1 { vec![queries + 2 * keys] } else { vec![queries, keys, keys] };
        [
            (self.width, projections),
            (queries, vec![self.width]),
            (self.width, vec![self.inner_width; names.products[Slot::Up as usize].len()]),
            (self.inner_width, vec![self.width]),
        ]
    }
}

impl Layer<Affine> {
    pub(crate) fn read(tensors: &Tensors, config: &Config, number: usize) -> Result<Self> {
        let names = config.family.names();
        let name = |part: &str| format!("{}.{number}.{part}", names.layer);
        let read = |(slot, (inputs, outputs)): (usize, (usize, Vec<usize>))| -> Result<Affine> {
            let (parts, has_bias) = (names.products[slot], config.biases[slot]);
            let (mut weights, mut bias) = (Vec::new(), Vec::new());
            for (part, outputs) in parts.iter().zip(outputs) {
                let (of_weights, of_bias) = (name(&format!("{part}.weight")), name(&format!("{part}.bias")));
                let shape = if config.family == Family::Gpt2 { [inputs, outputs] } else { [outputs, inputs] };
                match tensors.read(&of_weights, &shape)? {
                    first if weights.is_empty() => weights = first,
                    later => weights.extend(later),
                }
                bias.extend(if has_bias { tensors.read(&of_bias, &[outputs])? } else { vec![0.0; outputs] });
            }
            let mut matrix = NdTensor::from_data([bias.len(), inputs], weights);
            if config.family == Family::Gpt2 {
                matrix = NdTensor::from_data([inputs, bias.len()], matrix.into_data());
                matrix.transpose();
            }
            Ok(Affine { matrix, bias })
        };
        let mut products = parallel::try_map(config.shapes().into_iter().enumerate(), read)?;
        if config.family == Family::GptNeoX {
            products[0] = by_kind(&products[0], config);
        }
        let [first, second] = names.norms.map(|norm| Norm::read(tensors, &name(norm), config));
        Ok(Self { norms: [first?, second?], products })
    }
}

/// GPT-NeoX stores the query, key and value of each head together. This puts all queries first, then all keys.
fn by_kind(by_head: &Affine, config: &Config) -> Affine {
    let reordered = |values: &[f32]| {
        let parts = Vec::from_iter(values.chunks(values.len() / (3 * config.heads)));
        Vec::from_iter((0..3).flat_map(|kind| parts[kind..].iter().step_by(3).copied())).concat()
    };
    let matrix = NdTensor::from_data(by_head.matrix.shape(), reordered(&by_head.matrix.to_slice()));
    Affine { matrix, bias: reordered(&by_head.bias) }
}

impl<P> Layer<P> {
    /// Advances the `states` of all pieces. `multiply` applies a product, and `attend` turns queries, keys and values
    /// into what each piece attends to.
    pub(crate) fn forward(
        &self,
        config: &Config,
        (states, buffers): (&mut [f32], &mut Buffers),
        mut multiply: impl FnMut(Slot, &P, &[f32], &mut Vec<f32>),
        attend: impl FnOnce(&mut [f32], &mut [f32]),
    ) {
        let Buffers { normed, projected, mixed, inner, attended, output } = buffers;
        let mut multiply = |slot: Slot, inputs: &[f32], outputs: &mut Vec<f32>| {
            multiply(slot, &self.products[slot as usize], inputs, outputs);
        };
        let join = |block: usize, states: &mut [f32], output: &[f32]| {
            add(states, output);
            if config.residual == Residual::PostNorm {
                self.norms[block].apply(states);
            }
        };

        multiply(Slot::QueriesKeysValues, self.input_of(0, config, states, normed), projected);
        mixed.resize(states.len() / config.width * config.attention_widths().0, 0.0);
        attend(projected, mixed);
        multiply(Slot::AttentionOutput, mixed, attended);
        if config.residual != Residual::Parallel {
            join(0, states, attended);
        }
        multiply(Slot::Up, self.input_of(1, config, states, normed), inner);
        activate(config, inner);
        multiply(Slot::Down, inner, output);
        if config.residual == Residual::Parallel {
            add(output, attended);
        }
        join(1, states, output);
    }

    fn input_of<'a>(
        &self,
        block: usize,
        config: &Config,
        states: &'a [f32],
        normed: &'a mut Vec<f32>,
    ) -> &'a [f32] {
        if config.residual == Residual::PostNorm {
            return states;
        }
        states.clone_into(normed);
        self.norms[block].apply(normed);
        normed
    }
}

fn activate(config: &Config, inner: &mut Vec<f32>) {
    let apply = |units: &mut [f32]| match config.activation {
        Activation::Gelu => Gelu {}.map_mut(units),
        Activation::ApproximateGelu => ApproxGelu {}.map_mut(units),
        Activation::Silu => Silu {}.map_mut(units),
        Activation::Relu => units.iter_mut().for_each(|unit| *unit = unit.max(0.0)),
    };
    if config.family != Family::Llama {
        return apply(inner);
    }
    // A gated linear unit: the first half of each vector opens the second.
    let (width, count) = (config.inner_width, inner.len() / (2 * config.inner_width));
    for piece in 0..count {
        let (gates, values) = inner[2 * piece * width..].split_at_mut(width);
        apply(gates);
        gates.iter_mut().zip(values).for_each(|(gate, value)| *gate *= *value);
        inner.copy_within(2 * piece * width..(2 * piece + 1) * width, piece * width);
    }
    inner.truncate(count * width);
}
