//! Kernel dependency estimation with an encoder as its input map.
//!
//! The output's features are its labelled spans. A [`SpanModel`] predicts a score for each span of a sentence, and a
//! [`SpanParser`] finds the pre-image: the trees whose spans score best.

mod chart;
mod heads;
mod k_best;
mod labels;
mod model;
mod parser;
mod train;

pub use model::{SpanModel, SpanScores};
pub use parser::{KIND, SpanParser};
