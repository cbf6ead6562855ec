//! The toolkit of everything that learns by gradient.
//!
//! A network keeps all its weights in one array of [tiles](simd::Tile), and its gradient and the
//! optimiser's state in arrays of the same shape. A layer only says where its weights lie in them.
//! There is no automatic differentiation: each network chains its layers' backward steps by hand.

mod adamw;
mod best_first;
mod clipping;
mod dense;
mod dropout;
mod early_stopping;
pub mod embedding;
pub mod half_precision;
pub mod hashing;
mod linear;
pub mod log_linear;
mod lstm;
pub mod matrix;
pub mod optimizer;
pub mod simd;
pub mod softmax;
mod tree_lstm;

pub use adamw::{AdamW, Group};
pub use best_first::BestFirst;
pub use clipping::Clipping;
pub use dense::{Allocator, Dense};
pub use dropout::Dropout;
pub use early_stopping::{Duration, EarlyStopping};
pub use linear::Linear;
pub use lstm::{Lstm, LstmPass};
pub use tree_lstm::{Parent, TreeLstm, TreeLstmPass};
