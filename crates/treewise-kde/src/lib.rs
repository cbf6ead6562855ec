//! Kernel dependency estimation: predicting a tree, or a string, from a string.
//!
//! After Costa, Passerini and Frasconi, *Learning Structured Outputs via Kernel Dependency Estimation
//! and Stochastic Grammars*. An [`Estimator`] predicts what a grammar's rules count for in one
//! sentence, and a [`PreImage`] turns that into a tree. Either stage can be your own:
//! [`Model::rule_scores`] is the first alone, and a [`Parser`](treewise_grammar::Parser) takes any scores.

mod anchored;
mod compare;
mod counts;
mod details;
mod fit;
mod generate;
mod model;
mod output_space;
mod own_grammar;
mod regression;
mod search;
mod select;
mod settings;
mod store;
mod strings;

pub use compare::{Comparison, Contrast, Experiment, Run, System};
pub use details::{Details, Mistake};
pub use generate::{Filter, Generator, Task};
pub use model::{Model, Prediction};
pub use search::{Choice, Trial};
pub use select::Selection;
pub use settings::{Estimation, Estimator, PreImage, Settings};
pub use store::Saved;
pub use strings::{StringModel, StringSettings, Unit};
