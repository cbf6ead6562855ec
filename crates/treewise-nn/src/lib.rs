//! The toolkit of everything that learns by gradient.

pub mod hashing;
pub mod simd;
