//! The values of the spans that start at one word.

use super::Semiring;

pub(super) const LANES: usize = 8;

/// The values at the ends `LANES · n..LANES · (n + 1)`.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Chunk<S>(pub(super) [S; LANES]);

impl<S: Semiring> Chunk<S> {
    pub(super) const NOTHING: Self = Self([S::NOTHING; LANES]);

    #[inline(always)]
    pub(super) fn times(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].times(other.0[lane])))
    }

    #[inline(always)]
    pub(super) fn sum(self) -> S {
        let [a, b, c, d, e, f, g, h] = self.0;
        a.plus(e).plus(c.plus(g)).plus(b.plus(f).plus(d.plus(h)))
    }
}

/// Only an item that occurs has a run of chunks.
pub(super) struct Row<S> {
    /// Of each item's run in `chunks`. The items that do not occur share the empty run at 0.
    pub(super) offsets: Vec<u32>,
    /// The items that have a run, with its offset.
    pub(super) live: Vec<(u32, u32)>,
    pub(super) chunks: Vec<Chunk<S>>,
    /// The number of the chunk that each run starts with.
    pub(super) first: usize,
    pub(super) width: usize,
}

impl<S: Semiring> Row<S> {
    /// With room for so many `runs`.
    pub(super) fn new(symbols: usize, start: usize, words: usize, runs: usize) -> Self {
        let first = (start + 1) / LANES;
        let width = words / LANES + 1 - first;
        let mut chunks = Vec::with_capacity((runs + 1) * width);
        chunks.resize(width, Chunk::NOTHING);
        Self { offsets: vec![0; symbols], live: Vec::with_capacity(runs), chunks, first, width }
    }

    /// Gives back the spare room of a finished row, if that is worth a copy.
    pub(super) fn compact(&mut self) {
        if self.chunks.capacity() > 1 << 12 {
            self.chunks = self.chunks.clone();
        }
    }

    /// The offset of the item's run, which is added if need be.
    #[inline(always)]
    pub(super) fn claim(&mut self, item: u32) -> usize {
        match self.offsets[item as usize] {
            0 => self.add_run(item),
            offset => offset as usize,
        }
    }

    #[inline(always)]
    fn add_run(&mut self, item: u32) -> usize {
        let offset = self.chunks.len();
        self.offsets[item as usize] = offset as u32;
        self.live.push((item, offset as u32));
        for _ in 0..self.width {
            self.chunks.push(Chunk::NOTHING);
        }
        offset
    }

    #[inline(always)]
    pub(super) fn index(&self, offset: usize, end: usize) -> usize {
        offset + end / LANES - self.first
    }

    #[inline(always)]
    pub(super) fn at(&self, offset: usize, end: usize) -> S {
        self.chunks[self.index(offset, end)].0[end % LANES]
    }

    #[inline(always)]
    pub(super) fn cell(&mut self, item: u32, end: usize) -> &mut S {
        let offset = self.claim(item);
        let index = self.index(offset, end);
        &mut self.chunks[index].0[end % LANES]
    }

    #[inline(always)]
    pub(super) fn get(&self, item: u32, end: usize) -> S {
        self.at(self.offsets[item as usize] as usize, end)
    }

    pub(super) fn bytes(&self) -> usize {
        self.chunks.capacity() * size_of::<Chunk<S>>()
            + size_of_val(&self.offsets[..])
            + size_of_val(&self.live[..])
    }
}
