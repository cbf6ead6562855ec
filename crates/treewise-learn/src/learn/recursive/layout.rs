//! Where each weight lies in the network's array of tiles. Saved models depend on the order.

use serde::{Deserialize, Serialize};
use treewise_nn::embedding::Table;
use treewise_nn::simd::TILE;
use treewise_nn::{Allocator, Dense};

use super::RecursiveSettings;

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

#[derive(Clone)]
pub(crate) struct Layout {
    pub(super) units: usize,
    /// The tiles in a state, and in a row of each table.
    pub(super) width: usize,
    pub(super) outputs: Table,
    pub(super) bias: Table,
    pub(super) labels: Table,
    pub(super) features: Table,
    /// The weights that bypass the states: see [`Shape::direct`].
    pub(super) direct: Table,
    /// One for each child position.
    pub(super) matrices: Vec<Dense>,
    pub(super) tiles: usize,
}

impl Layout {
    pub(super) fn new(settings: &RecursiveSettings, labels: usize, shape: Shape) -> Self {
        let (units, width) = (settings.units, settings.units.div_ceil(TILE));
        let mut allocator = Allocator::default();
        Self {
            units,
            width,
            outputs: allocator.table(shape.outputs, width),
            bias: allocator.table(1, width),
            labels: allocator.table(labels, width),
            features: allocator.table(shape.features, width),
            direct: allocator
                .table(if shape.direct { (2 * shape.outputs).div_ceil(units) } else { 0 }, width),
            matrices: (0..settings.positions).map(|_| allocator.dense(units, width)).collect(),
            tiles: allocator.tiles,
        }
    }

    /// The indices among all floats of an output's bias and of its weight for the base score, if any.
    #[inline(always)]
    pub(super) fn direct(&self, output: usize) -> Option<[usize; 2]> {
        let index = |at: usize| self.direct.row(at / self.units) * TILE + at % self.units;
        (self.direct.rows > 0).then(|| [index(2 * output), index(2 * output + 1)])
    }

    /// The tiles of all tables, which come before the matrices.
    pub(super) fn table_tiles(&self) -> usize {
        self.direct.tiles().end
    }

    /// The index of every weight that is not padding: each table's rows, then each matrix by input.
    pub(super) fn weight_indices(&self) -> impl Iterator<Item = usize> {
        let units = || 0..self.units;
        let rows = (0..self.table_tiles()).step_by(self.width);
        let of_matrix = move |&matrix: &Dense| {
            units().flat_map(move |input| units().map(move |output| matrix.index(input, output)))
        };
        rows.flat_map(move |row| units().map(move |unit| row * TILE + unit))
            .chain(self.matrices.iter().flat_map(of_matrix))
    }
}
