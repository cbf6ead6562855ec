//! The vector operations of the network. A table is a run of tiles, and a row is named by its first tile.

use std::sync::LazyLock;

use pulp::{Arch, Simd};
use treewise_nn::simd::{Lanes, TILE, Tile, Vectorized, dispatch, floats, floats_mut};

static ARCH: LazyLock<Arch> = LazyLock::new(Arch::new);

/// A logit that stands for no choice.
pub(in crate::incremental) const NEVER: f32 = -1e30;

/// A row of a table, and a factor for it.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::incremental) struct Term {
    pub(in crate::incremental) row: u32,
    pub(in crate::incremental) factor: f32,
}

impl Term {
    pub(in crate::incremental) fn of(row: usize) -> Self {
        Self { row: row as u32, factor: 1.0 }
    }
}

/// Defines a function whose body is compiled for each instruction set, with `lanes` in scope.
macro_rules! vectorized {
    ($(#[$doc:meta])* fn $name:ident<$lanes:ident>($($argument:ident: $type:ty),*) $body:block) => {
        $(#[$doc])*
        pub(in crate::incremental) fn $name<'a>($($argument: $type),*) {
            struct Work<'a> { $($argument: $type),* }
            impl<'a> Vectorized for Work<'a> {
                #[inline(always)]
                fn run<S: Simd, const V: usize, const B: usize>(self, $lanes: Lanes<S, V>) {
                    let Work { $($argument),* } = self;
                    $body
                }
            }
            dispatch(*ARCH, Work { $($argument),* });
        }
    };
}

vectorized! {
    /// Adds the terms to `sums`.
    fn gather<lanes>(sums: &'a mut [Tile], table: &'a [Tile], terms: &'a [Term]) {
        let (blocks, rest) = sums.as_chunks_mut::<B>();
        let done = blocks.len() * B;
        for (index, block) in blocks.iter_mut().enumerate() {
            gather_block(lanes, block, &table[index * B..], terms);
        }
        for (index, tile) in rest.iter_mut().enumerate() {
            gather_block(lanes, std::array::from_mut(tile), &table[done + index..], terms);
        }
    }
}

#[inline(always)]
fn gather_block<S: Simd, const V: usize, const N: usize>(
    lanes: Lanes<S, V>,
    block: &mut [Tile; N],
    table: &[Tile],
    terms: &[Term],
) {
    let mut held = [lanes.load(&Tile::ZERO); N];
    for part in 0..N {
        held[part] = lanes.load(&block[part]);
    }
    for term in terms {
        let row = &table[term.row as usize..][..N];
        for part in 0..N {
            held[part] = lanes.add_scaled(held[part], term.factor, &row[part]);
        }
    }
    for part in 0..N {
        block[part] = lanes.store(held[part]);
    }
}

vectorized! {
    /// Adds `vector`, times each term's factor, to its row.
    fn scatter<lanes>(table: &'a mut [Tile], terms: &'a [Term], vector: &'a [Tile]) {
        for term in terms {
            for (sum, tile) in table[term.row as usize..][..vector.len()].iter_mut().zip(vector) {
                *sum = lanes.store(lanes.add_scaled(lanes.load(sum), term.factor, tile));
            }
        }
    }
}

vectorized! {
    /// Sets each term's factor to the product of its row and `vector`.
    fn dots<lanes>(terms: &'a mut [Term], table: &'a [Tile], vector: &'a [Tile]) {
        for term in terms {
            term.factor = lanes.dot(&table[term.row as usize..][..vector.len()], vector);
        }
    }
}

vectorized! {
    /// Multiplies `inputs`, of `size` tiles each, by a matrix that is stored a tile of columns at a
    /// time. No bit of a product depends on the other inputs.
    fn multiply<lanes>(products: &'a mut [Tile], inputs: &'a [Tile], size: &'a usize, matrix: &'a [Tile]) {
        let (count, width) = (inputs.len() / size, matrix.len() / (size * TILE));
        for (column, rows) in matrix.chunks_exact(size * TILE).enumerate() {
            for first in (0..count).step_by(B) {
                let mut batch = [&[][..]; B];
                for (place, input) in batch.iter_mut().enumerate() {
                    *input = floats(&inputs[(first + place).min(count - 1) * size..][..*size]);
                }
                for (input, held) in (first..count).zip(lanes.products(rows, batch)) {
                    products[input * width + column] = lanes.store(held);
                }
            }
        }
    }
}

vectorized! {
    /// Turns logits into probabilities.
    fn softmax<lanes>(logits: &'a mut [Tile]) {
        let peak = lanes.max(logits);
        let mut sum = lanes.load(&Tile::ZERO);
        for tile in &mut *logits {
            for value in &mut tile.0 {
                *value = exp(*value - peak);
            }
            sum = lanes.add(sum, tile);
        }
        let scale = lanes.sum(sum).recip();
        for value in floats_mut(logits) {
            *value *= scale;
        }
    }
}

vectorized! {
    /// Sets the negative values to zero, and lists the others as terms for rows of `width` tiles.
    fn rectify<_lanes>(values: &'a mut [Tile], first: &'a usize, width: &'a usize, active: &'a mut Vec<Term>) {
        active.clear();
        for (index, tile) in values.iter_mut().enumerate() {
            let mut bits = 0_u32;
            for (place, value) in tile.0.iter_mut().enumerate() {
                bits |= u32::from(*value > 0.0) << place;
                *value = if *value > 0.0 { *value } else { 0.0 };
            }
            active.extend((0..bits.count_ones()).map(|_| {
                let place = bits.trailing_zeros() as usize % TILE;
                bits &= bits.wrapping_sub(1);
                Term { row: (first + (index * TILE + place) * width) as u32, factor: tile.0[place] }
            }));
        }
    }
}

/// For `x` up to 0, within 3e-7 of its value. It stays above 1e-18, so nothing is impossible and
/// nothing becomes a denormal.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves a number's nearest integer in the lowest bits.
    const ROUNDING: f32 = 12_582_912.0;
    const TAYLOR: [f32; 6] = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let x = if x > -41.0 { x } else { -41.0 };
    let shifted = x * std::f32::consts::LOG2_E + ROUNDING;
    let rest = x - (shifted - ROUNDING) * std::f32::consts::LN_2;
    let mut power = 1.0 / 720.0;
    for coefficient in TAYLOR {
        power = power * rest + coefficient;
    }
    f32::from_bits(power.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// The decay of Adam's running means of the gradient and of its square.
pub(in crate::incremental) const DECAYS: [f32; 2] = [0.9, 0.995];

vectorized! {
    /// A step of AdamW on the sum of two gradients, which it sets to zero. The factors are the rate,
    /// the share of a weight that decay leaves, and epsilon. No value may sink into the denormals.
    fn descend<_lanes>(
        weights: &'a mut [Tile],
        moments: [&'a mut [Tile]; 2],
        gradients: [&'a mut [Tile]; 2],
        factors: &'a [f32; 3]
    ) {
        let ([firsts, seconds], [ones, others], [rate, kept, epsilon]) = (moments, gradients, *factors);
        for index in 0..weights.len() {
            let (weight, first, second) = (&mut weights[index].0, &mut firsts[index].0, &mut seconds[index].0);
            let (one, other) = (&mut ones[index].0, &mut others[index].0);
            for place in 0..TILE {
                let slope = std::mem::take(&mut one[place]) + std::mem::take(&mut other[place]);
                let mean = DECAYS[0] * first[place] + (1.0 - DECAYS[0]) * slope;
                first[place] = if mean.abs() > 1e-12 { mean } else { 0.0 };
                second[place] = DECAYS[1] * second[place] + (1.0 - DECAYS[1]) * (slope * slope + 1e-12);
                let moved = kept * weight[place] - rate * first[place] / (second[place].sqrt() + epsilon);
                weight[place] = if moved.abs() > 1e-12 { moved } else { 0.0 };
            }
        }
    }
}
