//! Many short lists in one array, laid out as compressed sparse rows (CSR).

/// A list of values for each of the keys `0..count`.
#[derive(Clone, Default)]
pub struct Groups<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy + Default> Groups<T> {
    /// A counting sort, so each key's values stay in the order of `entries`.
    pub fn new(count: usize, entries: &[(u32, T)]) -> Self {
        let mut starts = vec![0u32; count + 2];
        entries.iter().for_each(|&(key, _)| starts[key as usize + 2] += 1);
        (2..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut values = vec![T::default(); entries.len()];
        for &(key, value) in entries {
            let next = &mut starts[key as usize + 1];
            values[*next as usize] = value;
            *next += 1;
        }
        Self { starts, values }
    }

    #[inline]
    pub fn get(&self, key: u32) -> &[T] {
        self.within(self.bounds(key))
    }

    /// Where a key's list starts and ends among all values.
    #[inline]
    pub fn bounds(&self, key: u32) -> [u32; 2] {
        [self.starts[key as usize], self.starts[key as usize + 1]]
    }

    #[inline]
    pub fn within(&self, [start, end]: [u32; 2]) -> &[T] {
        &self.values[start as usize..end as usize]
    }
}
