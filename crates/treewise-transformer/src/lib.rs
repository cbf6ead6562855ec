//! Pretrained transformers on the CPU: the BERT family, and the causal GPT-2, GPT-NeoX and Llama.
//!
//! A [`Checkpoint`] is a folder or a model of Hugging Face. As a [`Transformer`] it gives the hidden states of words,
//! and as a [`LanguageModel`] their probabilities.

mod attention;
mod checkpoint;
mod config;
mod download;
mod hub;
mod language_model;
mod layer;
mod linear;
mod model;
mod names;
mod pieces;
mod spelling;
mod tensors;
mod windows;

pub use checkpoint::{Checkpoint, Source};
pub use language_model::{LanguageModel, Passage, Prediction, Reader};
pub use linear::Precision;
pub use model::Transformer;
