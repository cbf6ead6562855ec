//! A column of the chart: the values of the spans that end at one word.

use super::Semiring;

/// The starts in one chunk. Eight `f64` fill a cache line.
pub(super) const LANES: usize = 8;

/// The values at the starts `LANES · n..LANES · (n + 1)`.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Chunk<S>(pub(super) [S; LANES]);

impl<S: Semiring> Chunk<S> {
    pub(super) const ZERO: Self = Self([S::ZERO; LANES]);

    #[inline(always)]
    pub(super) fn times(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].times(other.0[lane])))
    }

    /// Without an early exit, so that it runs on SIMD.
    #[inline(always)]
    pub(super) fn has_value(&self) -> bool {
        self.0.iter().fold(false, |any, &value| any | (value != S::ZERO))
    }

    /// Adds in a fixed tree order, so the result is the same with any vector instructions.
    #[inline(always)]
    pub(super) fn sum(self) -> S {
        let [a, b, c, d, e, f, g, h] = self.0;
        a.plus(e).plus(c.plus(g)).plus(b.plus(f).plus(d.plus(h)))
    }
}

/// A row for each item that is present. A row has a value for each start, in chunks.
pub(super) struct Column<S> {
    /// Where each item's row begins in `chunks`. Absent items share the row of zeros at 0, so a read needs no
    /// branch.
    pub(super) offsets: Vec<u32>,
    /// The items that have a row, each with its offset.
    pub(super) live: Vec<(u32, u32)>,
    /// In a finished column, the sums of its [`SplitPlan`](super::split::SplitPlan) follow the rows.
    pub(super) chunks: Vec<Chunk<S>>,
    /// The chunks in a row.
    pub(super) width: usize,
}

impl<S: Semiring> Column<S> {
    /// For the spans that stop at `end`, with capacity for so many `chunks`.
    pub(super) fn new(symbols: usize, end: usize, chunks: usize) -> Self {
        let (width, mut chunks) = (end.div_ceil(LANES), Vec::with_capacity(chunks));
        chunks.resize(width, Chunk::ZERO);
        Self { offsets: vec![0; symbols], live: Vec::new(), chunks, width }
    }

    /// The offset of the item's row, which is added if need be.
    #[inline(always)]
    pub(super) fn row_of(&mut self, item: u32) -> u32 {
        if self.offsets[item as usize] == 0 {
            self.open_row(item);
            self.chunks.resize(self.chunks.len() + self.width, Chunk::ZERO);
        }
        self.offsets[item as usize]
    }

    #[inline(always)]
    pub(super) fn add_row(&mut self, item: u32, row: &[Chunk<S>]) {
        self.open_row(item);
        row.iter().for_each(|&chunk| self.chunks.push(chunk));
    }

    #[inline(always)]
    fn open_row(&mut self, item: u32) {
        let offset = self.chunks.len() as u32;
        self.offsets[item as usize] = offset;
        self.live.push((item, offset));
    }

    /// Gives back the spare capacity of a finished column, if that is worth a copy.
    pub(super) fn compact(&mut self) {
        if self.chunks.capacity() > 1 << 12 {
            self.chunks = self.chunks.clone();
        }
    }

    #[inline(always)]
    pub(super) fn at(&self, offset: u32, start: usize) -> S {
        self.chunks[offset as usize + start / LANES].0[start % LANES]
    }

    #[inline(always)]
    pub(super) fn get(&self, item: u32, start: usize) -> S {
        self.at(self.offsets[item as usize], start)
    }

    pub(super) fn bytes(&self) -> usize {
        self.chunks.capacity() * size_of::<Chunk<S>>()
            + size_of_val(&self.offsets[..])
            + size_of_val(&self.live[..])
    }
}

/// The cell for `start` in the row at `offset`.
#[inline(always)]
pub(super) fn cell<S>(chunks: &mut [Chunk<S>], offset: u32, start: usize) -> &mut S {
    &mut chunks[offset as usize + start / LANES].0[start % LANES]
}
