//! Arithmetic on tiles of 32 numbers, in the widest registers that the processor has.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
pub use pulp::{Arch, Scalar, Simd, WithSimd};

pub static ARCH: LazyLock<Arch> = LazyLock::new(Arch::new);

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

#[inline(always)]
pub fn floats(tiles: &[Tile]) -> &[f32] {
    bytemuck::cast_slice(tiles)
}

#[inline(always)]
pub fn floats_mut(tiles: &mut [Tile]) -> &mut [f32] {
    bytemuck::cast_slice_mut(tiles)
}

#[inline(always)]
pub fn add_scaled(sums: &mut [Tile], factor: f32, terms: &[Tile]) {
    for (sum, term) in floats_mut(sums).iter_mut().zip(floats(terms)) {
        *sum += factor * term;
    }
}

#[inline]
pub fn multiply_each(values: &mut [Tile], factors: &[Tile]) {
    floats_mut(values).iter_mut().zip(floats(factors)).for_each(|(value, factor)| *value *= factor);
}

/// Flushes a value to zero before it becomes denormal. NaN stays, so that divergence shows.
#[inline(always)]
pub fn flush(value: f32, negligible: f32) -> f32 {
    if value.abs() < negligible { 0.0 } else { value }
}

/// Defines functions that are compiled for each instruction set, and run with the given [`Arch`].
/// Their references need the lifetime `'a`, and all that they call must be inlined to take on that set.
///
/// A body sees [`TileOps`] under the given name, and three parameters: `S` is the instruction set, a tile
/// takes `V` registers, and `B` tiles fit in the registers together.
#[macro_export]
macro_rules! vectorized {
    ($(
        $(#[$doc:meta])*
        $visibility:vis fn $name:ident($($argument:ident: $type:ty),*) with ($simd:ident = $arch:expr) $body:block
    )*) => {$(
        $(#[$doc])*
        $visibility fn $name<'a>($($argument: $type),*) {
            use $crate::simd::{Scalar, Simd, TileOps, WithSimd};
            struct Work<'a> { $($argument: $type),* }
            #[inline(always)]
            fn run<S: Simd, const V: usize, const B: usize>($simd: TileOps<S, V>, work: Work<'_>) {
                let Work { $($argument),* } = work;
                $body
            }
            impl WithSimd for Work<'_> {
                type Output = ();
                #[inline(always)]
                fn with_simd<S: Simd>(self, simd: S) {
                    match S::F32_LANES {
                        16 => run::<S, 2, 4>(TileOps(simd), self),
                        8 => run::<S, 4, 2>(TileOps(simd), self),
                        4 => run::<S, 8, 2>(TileOps(simd), self),
                        _ => run::<_, { $crate::simd::TILE }, 1>(TileOps(Scalar::new()), self),
                    }
                }
            }
            let arch = $arch;
            arch.dispatch(Work { $($argument),* });
        }
    )*};
}

vectorized! {
    /// Overwrites `sums`.
    pub fn add_tiles(sums: &'a mut [Tile], first: &'a [Tile], second: &'a [Tile]) with (simd = *ARCH) {
        for ((sum, first), second) in sums.iter_mut().zip(first).zip(second) {
            *sum = simd.store(simd.add(simd.load(first), second));
        }
    }
}

/// The operations on a tile that is held in `V` registers.
#[derive(Clone, Copy)]
pub struct TileOps<S, const V: usize>(pub S);

type Registers<S, const V: usize> = [<S as Simd>::f32s; V];

// Plain loops, since a closure would not be compiled for the instruction set.
impl<S: Simd, const V: usize> TileOps<S, V> {
    #[inline(always)]
    pub fn load(self, tile: &Tile) -> Registers<S, V> {
        bytemuck::cast(*tile)
    }

    #[inline(always)]
    pub fn store(self, tile: Registers<S, V>) -> Tile {
        bytemuck::cast(tile)
    }

    #[inline(always)]
    pub fn add(self, mut sum: Registers<S, V>, tile: &Tile) -> Registers<S, V> {
        let tile = self.load(tile);
        for part in 0..V {
            sum[part] = self.0.add_f32s(sum[part], tile[part]);
        }
        sum
    }

    #[inline(always)]
    pub fn add_scaled(self, mut sum: Registers<S, V>, factor: f32, tile: &Tile) -> Registers<S, V> {
        let (tile, factor) = (self.load(tile), self.0.splat_f32s(factor));
        for part in 0..V {
            sum[part] = self.0.mul_add_e_f32s(factor, tile[part], sum[part]);
        }
        sum
    }

    /// [`add_scaled`](Self::add_scaled) on a sum in memory.
    #[inline(always)]
    pub fn accumulate(self, sum: &mut Tile, factor: f32, tile: &Tile) {
        *sum = self.store(self.add_scaled(self.load(sum), factor, tile));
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
    pub(crate) fn max(self, tiles: &[Tile]) -> f32 {
        let mut max = self.0.splat_f32s(f32::MIN);
        for tile in tiles {
            for part in self.load(tile) {
                max = self.0.max_f32s(max, part);
            }
        }
        self.0.reduce_max_f32s(max)
    }

    #[inline(always)]
    pub fn sum(self, tile: Registers<S, V>) -> f32 {
        let mut sum = self.0.splat_f32s(0.0);
        for part in tile {
            sum = self.0.add_f32s(sum, part);
        }
        self.0.reduce_sum_f32s(sum)
    }

    /// For each of `N` inputs, the sum of `rows` weighted by that input. Each row is loaded once for
    /// all of them, and their sums do not wait for one another: this is what batching gains.
    #[inline(always)]
    pub fn products<const N: usize>(self, rows: &[Tile], mut inputs: [&[f32]; N]) -> [Registers<S, V>; N] {
        for input in &mut inputs {
            *input = &input[..rows.len()];
        }
        let mut sums = [self.load(&Tile::ZERO); N];
        for row in 0..rows.len() {
            for vector in 0..N {
                sums[vector] = self.add_scaled(sums[vector], inputs[vector][row], &rows[row]);
            }
        }
        sums
    }

    /// Lambert's continued fraction, cut at degree 9; within 1e-5 of tanh everywhere.
    #[inline(always)]
    pub fn tanh(self, mut values: Registers<S, V>) -> Registers<S, V> {
        const NUMERATOR: [f32; 5] = [1.0, 990.0, 135_135.0, 4_729_725.0, 34_459_425.0];
        const DENOMINATOR: [f32; 5] = [45.0, 13_860.0, 945_945.0, 16_216_200.0, 34_459_425.0];
        // Just short of where the fraction passes 1.
        const LIMIT: f32 = 6.25;
        let simd = self.0;
        for value in &mut values {
            let x = simd.max_f32s(simd.splat_f32s(-LIMIT), simd.min_f32s(simd.splat_f32s(LIMIT), *value));
            let square = simd.mul_f32s(x, x);
            let (mut numerator, mut denominator) =
                (simd.splat_f32s(NUMERATOR[0]), simd.splat_f32s(DENOMINATOR[0]));
            for term in 1..5 {
                numerator = simd.mul_add_e_f32s(numerator, square, simd.splat_f32s(NUMERATOR[term]));
                denominator = simd.mul_add_e_f32s(denominator, square, simd.splat_f32s(DENOMINATOR[term]));
            }
            *value = simd.div_f32s(simd.mul_f32s(x, numerator), denominator);
        }
        values
    }

    /// `sum + gradient · (1 − state²)`: back-propagates through the tanh whose result is `state`.
    #[inline(always)]
    pub fn add_tanh_gradient(self, sum: &Tile, gradient: &Tile, state: &Tile) -> Registers<S, V> {
        let simd = self.0;
        let (mut sum, gradient, state) = (self.load(sum), self.load(gradient), self.load(state));
        for part in 0..V {
            let derivative = simd.negate_mul_add_e_f32s(state[part], state[part], simd.splat_f32s(1.0));
            let total = simd.mul_add_e_f32s(gradient[part], derivative, sum[part]);
            let negligible = simd.less_than_f32s(simd.abs_f32s(total), simd.splat_f32s(NEGLIGIBLE));
            sum[part] = simd.select_f32s(negligible, simd.splat_f32s(0.0), total);
        }
        sum
    }
}
