//! Arithmetic on tiles of 32 numbers, in the widest registers that the processor has.

use bytemuck::{Pod, Zeroable};
use pulp::{Arch, Simd, WithSimd};

pub const TILE: usize = 32;

/// Smaller gradients are set to zero, or they would decay into denormals, which are very slow.
pub const NEGLIGIBLE: f32 = 1e-15;

/// A vector is a run of tiles, padded with zeros. The alignment keeps loads within a cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Tile(pub [f32; TILE]);

impl Tile {
    pub const ZERO: Self = Self([0.0; TILE]);
}

pub fn floats(tiles: &[Tile]) -> &[f32] {
    bytemuck::cast_slice(tiles)
}

pub fn floats_mut(tiles: &mut [Tile]) -> &mut [f32] {
    bytemuck::cast_slice_mut(tiles)
}

#[inline(always)]
pub fn add_scaled(sums: &mut [Tile], factor: f32, terms: &[Tile]) {
    for (sum, term) in floats_mut(sums).iter_mut().zip(floats(terms)) {
        *sum += factor * term;
    }
}

/// Work to be compiled once for each instruction set. `run`, and all that it calls, must be inlined
/// to take on that set.
pub trait Vectorized {
    /// A tile takes `V` registers, and `B` tiles fit in the registers together.
    fn run<S: Simd, const V: usize, const B: usize>(self, lanes: Lanes<S, V>);
}

pub fn dispatch(arch: Arch, work: impl Vectorized) {
    struct ByWidth<W>(W);

    impl<W: Vectorized> WithSimd for ByWidth<W> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            match S::F32_LANES {
                16 => self.0.run::<S, 2, 4>(Lanes(simd)),
                8 => self.0.run::<S, 4, 2>(Lanes(simd)),
                4 => self.0.run::<S, 8, 2>(Lanes(simd)),
                _ => self.0.run::<_, TILE, 1>(Lanes(pulp::Scalar::new())),
            }
        }
    }

    arch.dispatch(ByWidth(work));
}

/// The operations on a tile that is held in `V` registers.
#[derive(Clone, Copy)]
pub struct Lanes<S, const V: usize>(S);

type Held<S, const V: usize> = [<S as Simd>::f32s; V];

// Plain loops, since a closure would not be compiled for the instruction set.
impl<S: Simd, const V: usize> Lanes<S, V> {
    #[inline(always)]
    pub fn load(self, tile: &Tile) -> Held<S, V> {
        bytemuck::cast(*tile)
    }

    #[inline(always)]
    pub fn store(self, held: Held<S, V>) -> Tile {
        bytemuck::cast(held)
    }

    #[inline(always)]
    pub fn add(self, mut sum: Held<S, V>, tile: &Tile) -> Held<S, V> {
        let tile = self.load(tile);
        for part in 0..V {
            sum[part] = self.0.add_f32s(sum[part], tile[part]);
        }
        sum
    }

    #[inline(always)]
    pub fn add_scaled(self, mut sum: Held<S, V>, factor: f32, tile: &Tile) -> Held<S, V> {
        let (tile, factor) = (self.load(tile), self.0.splat_f32s(factor));
        for part in 0..V {
            sum[part] = self.0.mul_add_e_f32s(factor, tile[part], sum[part]);
        }
        sum
    }

    #[inline(always)]
    pub fn dot(self, first: &[Tile], second: &[Tile]) -> f32 {
        let mut sum = self.0.splat_f32s(0.0);
        for (first, second) in first.iter().zip(second) {
            let (first, second) = (self.load(first), self.load(second));
            for part in 0..V {
                sum = self.0.mul_add_e_f32s(first[part], second[part], sum);
            }
        }
        self.0.reduce_sum_f32s(sum)
    }

    /// The largest number in `tiles`.
    #[inline(always)]
    pub fn max(self, tiles: &[Tile]) -> f32 {
        let mut most = self.0.splat_f32s(f32::MIN);
        for tile in tiles {
            for part in self.load(tile) {
                most = self.0.max_f32s(most, part);
            }
        }
        self.0.reduce_max_f32s(most)
    }

    #[inline(always)]
    pub fn sum(self, held: Held<S, V>) -> f32 {
        let mut sum = self.0.splat_f32s(0.0);
        for part in held {
            sum = self.0.add_f32s(sum, part);
        }
        self.0.reduce_sum_f32s(sum)
    }

    /// For each of `N` inputs, the sum of `rows` weighted by that input. Each row is loaded once for
    /// all of them, and their sums do not wait for one another: this is what batching gains.
    #[inline(always)]
    pub fn products<const N: usize>(self, rows: &[Tile], mut inputs: [&[f32]; N]) -> [Held<S, V>; N] {
        for input in &mut inputs {
            *input = &input[..rows.len()];
        }
        let mut sums = [self.load(&Tile::ZERO); N];
        for row in 0..rows.len() {
            for node in 0..N {
                sums[node] = self.add_scaled(sums[node], inputs[node][row], &rows[row]);
            }
        }
        sums
    }

    /// Lambert's continued fraction, cut at degree 9; within 1e-5 of tanh everywhere.
    #[inline(always)]
    pub fn tanh(self, mut values: Held<S, V>) -> Held<S, V> {
        const NUMERATOR: [f32; 5] = [1.0, 990.0, 135_135.0, 4_729_725.0, 34_459_425.0];
        const DENOMINATOR: [f32; 5] = [45.0, 13_860.0, 945_945.0, 16_216_200.0, 34_459_425.0];
        // Just short of where the fraction passes 1.
        const LIMIT: f32 = 6.25;
        let simd = self.0;
        for value in &mut values {
            let x = simd.max_f32s(simd.splat_f32s(-LIMIT), simd.min_f32s(simd.splat_f32s(LIMIT), *value));
            let square = simd.mul_f32s(x, x);
            let (mut above, mut below) = (simd.splat_f32s(NUMERATOR[0]), simd.splat_f32s(DENOMINATOR[0]));
            for term in 1..5 {
                above = simd.mul_add_e_f32s(above, square, simd.splat_f32s(NUMERATOR[term]));
                below = simd.mul_add_e_f32s(below, square, simd.splat_f32s(DENOMINATOR[term]));
            }
            *value = simd.div_f32s(simd.mul_f32s(x, above), below);
        }
        values
    }

    /// `sum + gradient · (1 − state²)`: takes a gradient back through tanh.
    #[inline(always)]
    pub fn add_through_tanh(self, sum: &Tile, gradient: &Tile, state: &Tile) -> Held<S, V> {
        let simd = self.0;
        let (mut sum, gradient, state) = (self.load(sum), self.load(gradient), self.load(state));
        for part in 0..V {
            let slope = simd.negate_mul_add_e_f32s(state[part], state[part], simd.splat_f32s(1.0));
            let total = simd.mul_add_e_f32s(gradient[part], slope, sum[part]);
            let negligible = simd.less_than_f32s(simd.abs_f32s(total), simd.splat_f32s(NEGLIGIBLE));
            sum[part] = simd.select_f32s(negligible, simd.splat_f32s(0.0), total);
        }
        sum
    }
}
