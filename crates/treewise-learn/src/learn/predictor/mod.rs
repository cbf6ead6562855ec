//! Classifying, regressing and ranking examples, with any learner.

mod drawings;
mod explain;
mod fragments;
mod losses;
mod model;
mod network;
mod on_gram;
mod predictions;
mod search;
mod settings;
mod store;
mod targets;
mod vector_lengths;

pub use explain::{Explanation, Part, Support};
pub use fragments::Fragment;
pub use model::{Predictor, Training};
pub use on_gram::GramModel;
pub use predictions::{Difference, Measures, Predictions};
pub use search::{Search, Selection, Trial};
pub use settings::{ClassWeights, Learner, Order, PredictorSettings, Task, Vote};
pub(crate) use targets::Targets;
