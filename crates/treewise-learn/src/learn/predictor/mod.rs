//! Classifying, regressing and ranking examples, with any learner.

mod baseline;
mod calibration;
mod decays;
mod encoding;
mod explain;
mod explanation;
mod folds;
mod fragments;
mod gated;
mod header;
mod leak;
mod learners;
mod linear;
mod losses;
mod model;
mod network;
mod on_gram;
mod phrases;
mod predictions;
mod scorer;
mod search;
mod settings;
mod targets;
mod task;
mod texts;

pub use explanation::{Explanation, Part, Support};
pub use fragments::Fragment;
pub use learners::Learner;
pub use model::Predictor;
pub use predictions::{Difference, Measures, Predictions};
pub use scorer::Training;
pub use search::{Search, Selection, Trial};
pub use settings::{Cell, ClassWeights, Order, PredictorSettings, Task, Vote};
pub(crate) use targets::Targets;
