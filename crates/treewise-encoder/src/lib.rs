//! Encoders, which map a sentence's words to a vector for each, and the network that learns from those vectors.
//!
//! An encoder is frozen. A [`Network`] adapts its vectors with a few small layers, and a [`Task`] adds its own on top.

mod adapter;
mod encoded;
mod encoder;
mod network;
mod pretrained;
mod record;
mod train;

pub use adapter::Direction;
pub use encoded::runs;
pub use encoder::{Encoder, Origin, Shape, checked, require_causal};
pub use network::{Network, NetworkSettings, States, ranges};
pub use pretrained::{Pretrained, PretrainedSettings};
pub use record::{Opening, Record};
pub use train::Task;
pub use treewise_transformer::{Precision, Source};
