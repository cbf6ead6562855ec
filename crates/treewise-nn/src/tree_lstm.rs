//! The Tree-LSTM (Tai, Socher and Manning, 2015), over a batch of trees, a level at a time.
//!
//! Each child sends its parent a *message*, which is its state times the matrix of its position. A message has the child's
//! own forget gate, and then what it adds to its parent's gates. With one position this is the child-sum cell. With more it
//! is the N-ary one, in which a child also has a say in what is forgotten of its siblings.

use rand::Rng;
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Sigmoid, Tanh};

use crate::Allocator;
use crate::embedding::Table;
use crate::lstm::{gather, row, row_mut};
use crate::matrix::{Packed, Write, rows_of};
use crate::simd::{NEGLIGIBLE, TILE, Tile, add_scaled, floats, floats_mut, flush};

/// Where the layer lies among the weights.
#[derive(Clone, Debug)]
pub struct TreeLstm {
    /// For each position.
    matrices: Vec<Table>,
    /// The tiles in a state.
    pub width: usize,
}

/// A node's parent, which comes before it, and its position among the children from 0.
pub type Parent = Option<(usize, usize)>;

/// The edges of one position, in the order of their parents' heights.
#[derive(Default)]
struct Edges {
    children: Vec<usize>,
    parents: Vec<usize>,
    /// Where those of each height start.
    starts: Vec<usize>,
    /// After the forward pass they start with the forget gates.
    messages: Vec<Tile>,
}

/// What the backward pass needs of the forward pass. The lists of tiles have a row for each node.
pub struct TreeLstmPass {
    pub states: Vec<Tile>,
    gates: Vec<Tile>,
    cells: Vec<Tile>,
    /// The nodes of each height.
    levels: Vec<Vec<usize>>,
    edges: Vec<Edges>,
}

impl Allocator {
    /// A layer with a state of `width` tiles. Children after the last of the `positions` share its weights.
    pub fn tree_lstm(&mut self, width: usize, positions: usize) -> TreeLstm {
        let blocks = TreeLstm::GATES + usize::from(positions > 1);
        TreeLstm {
            matrices: (0..positions).map(|_| self.table(width * TILE, blocks * width)).collect(),
            width,
        }
    }
}

impl TreeLstm {
    /// The input and output gates, the candidate for the cell, and what all forget gates of a node share.
    pub const GATES: usize = 4;

    pub fn randomize(&self, weights: &mut [Tile], random: &mut impl Rng) {
        self.matrices.iter().for_each(|matrix| matrix.randomize(weights, 0.6, random));
    }

    fn schedule(&self, parents: &[Parent]) -> (Vec<Vec<usize>>, Vec<Edges>) {
        let mut heights = vec![0; parents.len()];
        for (node, parent) in parents.iter().enumerate().rev() {
            parent.iter().for_each(|&(parent, _)| heights[parent] = heights[parent].max(heights[node] + 1));
        }
        let mut levels = vec![Vec::new(); heights.iter().max().map_or(0, |highest| highest + 1)];
        let mut arriving = vec![Vec::new(); levels.len()];
        for (node, parent) in parents.iter().enumerate() {
            levels[heights[node]].push(node);
            parent
                .iter()
                .for_each(|&(parent, position)| arriving[heights[parent]].push((node, parent, position)));
        }
        let mut edges =
            Vec::from_iter(self.matrices.iter().map(|_| Edges { starts: vec![0], ..Edges::default() }));
        for level in arriving {
            for (child, parent, position) in level {
                let own = &mut edges[position.min(self.matrices.len() - 1)];
                own.children.push(child);
                own.parents.push(parent);
            }
            edges.iter_mut().for_each(|own| own.starts.push(own.children.len()));
        }
        (levels, edges)
    }

    /// `gates` has what each node's own input adds to its [gates](Self::GATES).
    pub fn forward(&self, weights: &[Tile], mut gates: Vec<Tile>, parents: &[Parent]) -> TreeLstmPass {
        let (width, units, size) = (self.width, self.width * TILE, self.matrices[0].width);
        let (levels, mut edges) = self.schedule(parents);
        let [mut states, mut cells] = [(); 2].map(|()| vec![Tile::ZERO; parents.len() * width]);
        let packed = Vec::from_iter(self.matrices.iter().map(|matrix| Packed::new(matrix.matrix(weights))));
        edges.iter_mut().for_each(|own| own.messages.resize(own.children.len() * size, Tile::ZERO));
        for (height, nodes) in levels.iter().enumerate() {
            for (own, matrix) in edges.iter_mut().zip(&packed).filter(|(own, _)| !own.at(height).is_empty()) {
                let range = own.at(height);
                let messages = &mut own.messages[range.start * size..range.end * size];
                matrix.multiply(
                    floats_mut(messages),
                    Write::Replace,
                    rows_of(&gather(&states, &own.children[range.clone()], width), width),
                );
                for (message, &parent) in messages.chunks(size).zip(&own.parents[range]) {
                    add_scaled(
                        &mut row_mut(&mut gates, parent, Self::GATES * width)[..size - width],
                        1.0,
                        &message[width..],
                    );
                }
            }
            for own in &mut edges {
                for edge in own.at(height) {
                    let (forget, parent) = (&mut own.messages[edge * size..][..width], own.parents[edge]);
                    add_scaled(forget, 1.0, row(&gates, Self::GATES * parent + 3, width));
                    Sigmoid {}.map_mut(floats_mut(forget));
                    let (above, below) = cells.split_at_mut(own.children[edge] * width);
                    let terms = floats(forget).iter().zip(floats(below));
                    floats_mut(row_mut(above, parent, width))
                        .iter_mut()
                        .zip(terms)
                        .for_each(|(cell, (forget, child))| *cell += forget * child);
                }
            }
            for &node in nodes {
                let (opened, rest) =
                    floats_mut(row_mut(&mut gates, node, Self::GATES * width)).split_at_mut(2 * units);
                Sigmoid {}.map_mut(opened);
                Tanh {}.map_mut(&mut rest[..units]);
                let (cell, state) = (
                    floats_mut(row_mut(&mut cells, node, width)),
                    floats_mut(row_mut(&mut states, node, width)),
                );
                cell.iter_mut()
                    .zip(opened.iter().zip(&*rest))
                    .for_each(|(cell, (input, candidate))| *cell += input * candidate);
                state.copy_from_slice(cell);
                Tanh {}.map_mut(state);
                state.iter_mut().zip(&opened[units..]).for_each(|(state, output)| *state *= output);
            }
        }
        TreeLstmPass { states, gates, cells, levels, edges }
    }

    /// Back-propagation through structure. Adds the layer's gradient to its place in `gradient`, and returns that of the
    /// `gates` that it was given.
    pub fn backward(
        &self,
        weights: &[Tile],
        pass: TreeLstmPass,
        mut d_states: Vec<Tile>,
        gradient: &mut [Tile],
    ) -> Vec<Tile> {
        let (width, units, size) = (self.width, self.width * TILE, self.matrices[0].width);
        // Each gate and each message is replaced by its gradient.
        let TreeLstmPass { states, mut gates, cells, levels, mut edges } = pass;
        let (mut d_cells, mut squashed) = (vec![Tile::ZERO; cells.len()], vec![0.0; units]);
        let packed = Vec::from_iter(
            self.matrices.iter().map(|matrix| Packed::new(matrix.matrix(weights).transposed())),
        );
        for (height, nodes) in levels.iter().enumerate().rev() {
            for &node in nodes {
                squashed.copy_from_slice(floats(row(&cells, node, width)));
                Tanh {}.map_mut(&mut squashed);
                let own = floats_mut(row_mut(&mut gates, node, Self::GATES * width));
                let (inputs, own) = own.split_at_mut(units);
                let (outputs, own) = own.split_at_mut(units);
                let (candidates, forgets) = own.split_at_mut(units);
                let (d_state, d_cell) = (
                    &floats(row(&d_states, node, width))[..units],
                    &mut floats_mut(row_mut(&mut d_cells, node, width))[..units],
                );
                for (unit, squashed) in squashed[..units].iter().enumerate() {
                    let (input, output, candidate, d_state) =
                        (inputs[unit], outputs[unit], candidates[unit], flush(d_state[unit], NEGLIGIBLE));
                    d_cell[unit] =
                        flush(d_cell[unit] + d_state * output * (1.0 - squashed * squashed), NEGLIGIBLE);
                    inputs[unit] = d_cell[unit] * candidate * input * (1.0 - input);
                    outputs[unit] = d_state * squashed * output * (1.0 - output);
                    candidates[unit] = d_cell[unit] * input * (1.0 - candidate * candidate);
                }
                forgets.fill(0.0);
            }
            for own in &mut edges {
                for edge in own.at(height) {
                    let (forget, parent, child) =
                        (&mut own.messages[edge * size..][..width], own.parents[edge], own.children[edge]);
                    let (above, below) = d_cells.split_at_mut(child * width);
                    let terms =
                        floats(row(above, parent, width)).iter().zip(floats(row(&cells, child, width)));
                    for ((forget, d_child), (d_parent, child)) in
                        floats_mut(forget).iter_mut().zip(floats_mut(below)).zip(terms)
                    {
                        *d_child = d_parent * *forget;
                        *forget = *d_child * child * (1.0 - *forget);
                    }
                    add_scaled(row_mut(&mut gates, Self::GATES * parent + 3, width), 1.0, forget);
                }
            }
            for (own, matrix) in edges.iter_mut().zip(&packed).filter(|(own, _)| !own.at(height).is_empty()) {
                let range = own.at(height);
                let (messages, mut d_children) = (
                    &mut own.messages[range.start * size..range.end * size],
                    vec![Tile::ZERO; range.len() * width],
                );
                for (message, &parent) in messages.chunks_mut(size).zip(&own.parents[range.clone()]) {
                    message[width..]
                        .copy_from_slice(&row(&gates, parent, Self::GATES * width)[..size - width]);
                }
                matrix.multiply(floats_mut(&mut d_children), Write::Replace, rows_of(messages, size));
                for (d_child, &child) in d_children.chunks(width).zip(&own.children[range]) {
                    add_scaled(row_mut(&mut d_states, child, width), 1.0, d_child);
                }
            }
        }
        for (own, matrix) in edges.iter().zip(&self.matrices).filter(|(own, _)| !own.children.is_empty()) {
            matrix.add_gradient(&gather(&states, &own.children, width), &own.messages, gradient);
        }
        gates
    }
}

impl Edges {
    fn at(&self, height: usize) -> std::ops::Range<usize> {
        self.starts[height]..self.starts[height + 1]
    }
}
