//! Embedding tables, and layers with sparse inputs or outputs. Each step, forward or backward, touches
//! only the rows that it is given.

use std::ops::Range;

use crate::simd::{ARCH, Simd, TILE, Tile, TileOps, floats, floats_mut};

/// Where rows of equal width lie among the weights, in tiles.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub first: usize,
    pub width: usize,
    pub rows: usize,
}

impl Table {
    /// The first tile of a row.
    #[inline(always)]
    pub fn row(self, row: usize) -> usize {
        self.first + row * self.width
    }

    /// A row with the factor 1.
    #[inline(always)]
    pub fn term(self, row: usize) -> Term {
        Term { row: self.row(row) as u32, factor: 1.0 }
    }

    /// The inverse of [`term`](Self::term).
    #[inline(always)]
    pub fn number(self, term: Term) -> usize {
        ((term.row - self.first as u32) / self.width as u32) as usize
    }

    #[inline(always)]
    pub fn tiles(self) -> Range<usize> {
        self.first..self.row(self.rows)
    }
}

/// An entry of a sparse vector. A row is named by its first tile, so one list can span several tables.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub row: u32,
    pub factor: f32,
}

crate::vectorized! {
    /// Adds each term's row, times its factor, to `sums`: a weighted bag of embeddings.
    pub fn gather(sums: &'a mut [Tile], weights: &'a [Tile], terms: &'a [Term]) with (simd = *ARCH) {
        let (blocks, rest) = sums.as_chunks_mut::<B>();
        let done = blocks.len() * B;
        for (index, block) in blocks.iter_mut().enumerate() {
            gather_block(simd, block, &weights[index * B..], terms);
        }
        // Two tiles at once, since the sums of one alone wait for each other.
        let (pairs, last) = rest.as_chunks_mut::<2>();
        for (index, pair) in pairs.iter_mut().enumerate() {
            gather_block(simd, pair, &weights[done + 2 * index..], terms);
        }
        if let [tile] = last {
            gather_block(simd, std::array::from_mut(tile), &weights[done + 2 * pairs.len()..], terms);
        }
    }
}

/// Keeps `N` tiles of the sum in registers while all terms are added.
#[inline(always)]
fn gather_block<S: Simd, const V: usize, const N: usize>(
    simd: TileOps<S, V>,
    block: &mut [Tile; N],
    weights: &[Tile],
    terms: &[Term],
) {
    let mut sums = [simd.load(&Tile::ZERO); N];
    for part in 0..N {
        sums[part] = simd.load(&block[part]);
    }
    for term in terms {
        let row = &weights[term.row as usize..][..N];
        for part in 0..N {
            sums[part] = simd.add_scaled(sums[part], term.factor, &row[part]);
        }
    }
    for part in 0..N {
        block[part] = simd.store(sums[part]);
    }
}

#[inline(always)]
fn scatter_each<S: Simd, const V: usize>(
    simd: TileOps<S, V>,
    gradient: &mut [Tile],
    terms: &[Term],
    vector: &[Tile],
) {
    for term in terms {
        for (sum, tile) in gradient[term.row as usize..][..vector.len()].iter_mut().zip(vector) {
            simd.accumulate(sum, term.factor, tile);
        }
    }
}

#[inline(always)]
fn dot_each<S: Simd, const V: usize>(
    simd: TileOps<S, V>,
    terms: &mut [Term],
    weights: &[Tile],
    vector: &[Tile],
) {
    for term in terms {
        term.factor = simd.dot(&weights[term.row as usize..][..vector.len()], vector);
    }
}

crate::vectorized! {
    /// Adds `vector`, times each term's factor, to its row: the sparse gradient of [`gather`] and [`dots`].
    pub fn scatter(gradient: &'a mut [Tile], terms: &'a [Term], vector: &'a [Tile]) with (simd = *ARCH) {
        // Here and in `dots`, the parser's default widths get unrolled loops, with the vector in registers.
        match *vector {
            [a, b] => scatter_each(simd, gradient, terms, &[a, b]),
            [a, b, c, d] => scatter_each(simd, gradient, terms, &[a, b, c, d]),
            [a, b, c, d, e, f, g, h] => scatter_each(simd, gradient, terms, &[a, b, c, d, e, f, g, h]),
            _ => scatter_each(simd, gradient, terms, vector),
        }
    }

    /// Sets each term's factor to the dot product of its row and `vector`.
    pub fn dots(terms: &'a mut [Term], weights: &'a [Tile], vector: &'a [Tile]) with (simd = *ARCH) {
        match vector.len() {
            2 => dot_each(simd, terms, weights, &vector[..2]),
            4 => dot_each(simd, terms, weights, &vector[..4]),
            8 => dot_each(simd, terms, weights, &vector[..8]),
            _ => dot_each(simd, terms, weights, vector),
        }
    }

    /// Multiplies the gradient by `scale` where the unit is positive, and by 0 elsewhere.
    pub fn back_through_relu(d_units: &'a mut [Tile], units: &'a [Tile], scale: f32) with (_simd = *ARCH) {
        for (d_unit, &unit) in floats_mut(d_units).iter_mut().zip(floats(units)) {
            *d_unit *= if unit > 0.0 { scale } else { 0.0 };
        }
    }

    /// Applies ReLU, and lists the positive units as terms of `next`, which has a row for each unit.
    /// The next layer can then skip the zeros.
    pub fn relu(units: &'a mut [Tile], next: Table, active: &'a mut Vec<Term>) with (_simd = *ARCH) {
        active.clear();
        for (index, block) in units.chunks_mut(BLOCK / TILE).enumerate() {
            // The places come from a table, eight units at a time. The processor could not predict a branch on their signs.
            let (mut places, mut count) = ([0_u8; BLOCK + 8], 0);
            for (tile, first) in block.iter_mut().zip((0..).step_by(TILE)) {
                let mut positive = 0_u32;
                for (place, value) in tile.0.iter_mut().enumerate() {
                    positive |= u32::from(*value > 0.0) << place;
                    *value = if *value > 0.0 { *value } else { 0.0 };
                }
                for (byte, first) in positive.to_le_bytes().into_iter().zip((first..).step_by(8)) {
                    let own = SET_BITS[usize::from(byte)] + first * u64::from_le_bytes([1; 8]);
                    places[count % BLOCK..][..8].copy_from_slice(&own.to_le_bytes());
                    count += byte.count_ones() as usize;
                }
            }
            let (values, first, width) = (floats(block), next.row(index * BLOCK) as u32, next.width as u32);
            let term = move |&place: &u8| Term { row: first + u32::from(place) * width, factor: values[usize::from(place)] };
            active.extend(places[..count].iter().map(term));
        }
    }
}

/// The units whose places fit in a byte.
const BLOCK: usize = 256;

/// For each byte, the places of its 1 bits, one in each byte from the lowest.
static SET_BITS: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 1_usize);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
        byte += 1;
    }
    table
};
