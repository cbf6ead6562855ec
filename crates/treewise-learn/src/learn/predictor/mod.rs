//! Classifying, regressing and ranking examples, with any learner.

mod explain;
mod explanation;
mod folds;
mod fragments;
mod header;
mod leak;
mod learners;
mod losses;
mod model;
mod network;
mod on_gram;
mod predictions;
mod scorer;
mod search;
mod settings;
mod targets;
mod task;

pub use explanation::{Explanation, Part, Support};
pub use fragments::Fragment;
pub use learners::Learner;
pub use model::Predictor;
pub use predictions::{Difference, Measures, Predictions};
pub use scorer::Training;
pub use search::{Search, Selection, Trial};
pub use settings::{ClassWeights, Order, PredictorSettings, Task, Vote};
pub(crate) use targets::Targets;
