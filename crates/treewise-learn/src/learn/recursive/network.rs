//! The network's weights, and their place in a model file.

use std::ops::Range;

use pulp::Arch;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use treewise_core::format::container::{Container, Damage};
use treewise_core::tree::{Forest, Label};
use treewise_core::{Error, Result};
use treewise_nn::simd::{TILE, Tile, floats, floats_mut};

use super::RecursiveSettings;
use super::pass::Pass;
use crate::learn::Utility;

pub(super) const DIVERGED: Error =
    Error::overflow("the network's weights overflowed; lower the learning rate");

/// Where each weight lies in one array of tiles: a vector for each output, the bias, a vector for
/// each label and each feature, the direct weights, then a matrix for each child position.
///
/// A matrix is held one tile of outputs after another, each as a tile for every input unit.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) units: usize,
    pub(super) positions: usize,
    pub(super) labels: usize,
    pub(super) shape: Shape,
}

/// What a network takes and gives, beyond labels and one score.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shape {
    pub(crate) outputs: usize,
    /// The length of a node's real-valued label.
    pub(crate) features: usize,
    /// Whether each output has a bias, and a weight for the base score.
    pub(crate) direct: bool,
}

impl Shape {
    pub const PREFERENCE: Self = Self { outputs: 1, features: 0, direct: false };
}

impl Layout {
    /// The tiles in one vector.
    #[inline(always)]
    pub(super) fn width(self) -> usize {
        self.units.div_ceil(TILE)
    }

    #[inline(always)]
    fn vector(self, index: usize) -> Range<usize> {
        index * self.width()..(index + 1) * self.width()
    }

    #[inline(always)]
    pub(super) fn output(self, number: usize) -> Range<usize> {
        self.vector(number)
    }

    #[inline(always)]
    pub(super) fn bias(self) -> Range<usize> {
        self.vector(self.shape.outputs)
    }

    #[inline(always)]
    pub(super) fn label(self, number: usize) -> Range<usize> {
        self.vector(self.shape.outputs + 1 + number)
    }

    #[inline(always)]
    pub(super) fn feature(self, number: usize) -> Range<usize> {
        self.label(self.labels + number)
    }

    /// The indices among all floats of an output's bias and of its weight for the base score.
    pub(super) fn direct(self, output: usize) -> [usize; 2] {
        [2 * output, 2 * output + 1]
            .map(|at| self.feature(self.shape.features + at / self.units).start * TILE + at % self.units)
    }

    /// The number of vectors before the matrices.
    #[inline(always)]
    fn vectors(self) -> usize {
        let Shape { outputs, features, direct } = self.shape;
        outputs + 1 + self.labels + features + if direct { (2 * outputs).div_ceil(self.units) } else { 0 }
    }

    #[inline(always)]
    pub(super) fn matrix(self, position: usize) -> Range<usize> {
        let start = self.vector(self.vectors() + position * self.units).start;
        start..start + self.units * self.width()
    }

    pub(super) fn tiles(self) -> usize {
        self.matrix(self.positions).start
    }

    /// The index among all floats of the weight from a child's unit to its parent's.
    #[inline(always)]
    pub(super) fn connection(self, position: usize, from: usize, to: usize) -> usize {
        (self.matrix(position).start + to / TILE * self.units + from) * TILE + to % TILE
    }

    /// The index of every real weight, without the padding: each vector, then each matrix by input.
    pub(super) fn weight_indices(self) -> impl Iterator<Item = usize> {
        let units = move || 0..self.units;
        let vectors = (0..self.vectors())
            .flat_map(move |index| units().map(move |unit| self.vector(index).start * TILE + unit));
        let rows = (0..self.positions).flat_map(move |position| units().map(move |from| (position, from)));
        vectors.chain(
            rows.flat_map(move |(position, from)| units().map(move |to| self.connection(position, from, to))),
        )
    }
}

/// A recursive neural network that scores trees. A label that it has not seen adds nothing to a state.
#[derive(Clone)]
pub struct RecursiveNetwork {
    pub(super) layout: Layout,
    pub(super) weights: Vec<Tile>,
    pub(super) label_numbers: FxHashMap<Label, usize>,
    labels: Vec<Label>,
    pub(super) arch: Arch,
}

treewise_core::opaque_debug!(RecursiveNetwork);

impl RecursiveNetwork {
    pub(super) fn zeroed(settings: &RecursiveSettings, labels: Vec<Label>, shape: Shape) -> Self {
        let layout =
            Layout { units: settings.units, positions: settings.positions, labels: labels.len(), shape };
        let label_numbers = labels.iter().copied().zip(0..).collect();
        Self { layout, weights: vec![Tile::ZERO; layout.tiles()], label_numbers, labels, arch: Arch::new() }
    }

    pub(super) fn is_finite(&self) -> bool {
        floats(&self.weights).iter().all(|weight| weight.is_finite())
    }

    pub fn store(&self, container: &mut Container, prefix: &str) {
        let weights: Vec<f32> =
            self.layout.weight_indices().map(|index| floats(&self.weights)[index]).collect();
        let units = self.layout.units;
        container.put_field(&format!("{prefix}.labels"), &self.labels);
        container.put_tensor(&format!("{prefix}.weights"), &[weights.len() / units, units], &weights);
    }

    pub fn restore(
        container: &Container,
        prefix: &str,
        settings: &RecursiveSettings,
        shape: Shape,
    ) -> std::result::Result<Self, Damage> {
        settings.check().map_err(|cause| cause.to_string())?;
        let labels: Vec<Label> = container.field(&format!("{prefix}.labels"))?;
        let weights: Vec<f32> = container.tensor(&format!("{prefix}.weights"))?;
        let layout =
            Layout { units: settings.units, positions: settings.positions, labels: labels.len(), shape };
        let fits = shape.outputs.max(shape.features) <= weights.len()
            && weights.len() == (layout.vectors() + layout.positions * layout.units) * layout.units;
        if !fits {
            return Err(format!("the weights of {prefix} do not fit its settings"));
        }
        let mut network = Self::zeroed(settings, labels, shape);
        for (index, weight) in network.layout.weight_indices().zip(weights) {
            floats_mut(&mut network.weights)[index] = weight;
        }
        Ok(network)
    }
}

/// A network with several outputs gives those of each candidate in turn.
impl Utility for RecursiveNetwork {
    type Scratch = Pass;

    fn score_into(&self, forest: &Forest, pass: &mut Pass, scores: &mut Vec<f64>) -> Result<()> {
        pass.run(self, forest);
        scores.clear();
        scores.extend(pass.utilities.iter().copied().map(f64::from));
        if scores.iter().all(|score| score.is_finite()) { Ok(()) } else { Err(DIVERGED) }
    }
}
