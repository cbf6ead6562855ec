//! The Cholesky factor of a matrix that gains and loses a row and a column at a time.

/// The rows of L, each up to its diagonal, where the matrix is L Lᵀ.
#[derive(Default)]
pub(super) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// L⁻¹ `values`.
    pub(super) fn forward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (at, row) in self.0.iter().enumerate() {
            values[at] = (values[at] - dot(&row[..at], &values[..at])) / row[at];
        }
        values
    }

    /// L⁻ᵀ `values`.
    pub(super) fn backward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (at, row) in self.0.iter().enumerate().rev() {
            let solved = values[at] / row[at];
            values[..at].iter_mut().zip(row).for_each(|(value, entry)| *value -= solved * entry);
            values[at] = solved;
        }
        values
    }

    /// Appends a column, given as [`forward`](Self::forward) of its entries and its positive Schur complement.
    pub(super) fn push(&mut self, mut row: Vec<f64>, pivot: f64) {
        row.reserve_exact(1);
        row.push(pivot.sqrt());
        self.0.push(row);
    }

    /// Takes out a column. Givens rotations make the later rows triangular again.
    pub(super) fn remove(&mut self, position: usize) {
        self.0.remove(position);
        let mut rotations: Vec<(f64, f64)> = Vec::new();
        for row in &mut self.0[position..] {
            let mut carried = row.remove(position);
            for (entry, (cosine, sine)) in row[position..].iter_mut().zip(&rotations) {
                (*entry, carried) = (cosine * carried + sine * *entry, cosine * *entry - sine * carried);
            }
            let diagonal = &mut row[position + rotations.len()];
            let length = carried.hypot(*diagonal);
            rotations.push((carried / length, *diagonal / length));
            *diagonal = length;
        }
    }
}

/// In several running sums, so that it runs on SIMD.
pub(super) fn dot(first: &[f64], second: &[f64]) -> f64 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        (0..8).for_each(|lane| sums[lane] += first[lane] * second[lane]);
    }
    first_rest.iter().zip(second_rest).map(|(first, second)| first * second).chain(sums).sum()
}
