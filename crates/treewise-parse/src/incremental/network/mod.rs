//! The parser's feed-forward network.
//!
//! The embeddings of a state's features and the projections of its key words sum to one ReLU layer. From
//! that come three softmaxes: over closing and the tags, over the paths and, given a tag and a path, over
//! the words.

mod model;
mod pass;

pub(super) use model::{Layout, Model, Sizes};
pub(super) use pass::{Pass, Words};
