//! Matrices in NumPy's format or as text, a row at a time.

use std::io::Write;

use crate::choices;

choices! {
    /// How a matrix is written.
    pub enum MatrixFormat {
        /// NumPy's `.npy`, in double precision.
        Npy = "npy",
        /// A line for each row, with tabs between the numbers.
        Tsv = "tsv",
        /// The same with commas.
        Csv = "csv",
    }
}

impl MatrixFormat {
    pub fn header(self, rows: usize, columns: usize) -> Vec<u8> {
        // Version 1.0 of the format: 10 bytes come first, and the data must start at a multiple of 64.
        const LENGTH: u16 = 118;
        if self != Self::Npy {
            return Vec::new();
        }
        let fields = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
        let padded = format!("{fields:<0$}\n", usize::from(LENGTH) - 1);
        [b"\x93NUMPY\x01\x00".as_slice(), &LENGTH.to_le_bytes(), padded.as_bytes()].concat()
    }

    pub fn encode(self, row: &[f64], bytes: &mut Vec<u8>) {
        match self {
            Self::Npy if cfg!(target_endian = "little") => bytes.extend_from_slice(bytemuck::cast_slice(row)),
            Self::Npy => bytes.extend(row.iter().flat_map(|value| value.to_le_bytes())),
            Self::Tsv | Self::Csv => {
                let separator = if self == Self::Tsv { '\t' } else { ',' };
                for (value, position) in row.iter().zip(1..) {
                    // Writing to memory cannot fail.
                    let _ = write!(bytes, "{value:?}{}", if position < row.len() { separator } else { '\n' });
                }
            }
        }
    }
}
