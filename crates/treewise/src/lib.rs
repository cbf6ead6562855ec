//! Machine learning on trees.
//!
//! A [`Forest`](tree::Forest) is a set of competing trees that share their common parts, and a
//! [`Utility`](learn::Utility) scores each of them. The learners in [`learn`] make a utility from
//! any forests whose right trees are known:
//!
//! ```
//! use treewise::Progress;
//! use treewise::learn::{PerceptronSettings, Utility};
//! use treewise::tree::{Forest, Tree};
//!
//! let high: Tree = "(VP V (NP N) (PP P))".parse()?;
//! let low: Tree = "(VP V (NP N (PP P)))".parse()?;
//! let forests = vec![Forest::from_trees([&high, &low], Some(1))?];
//! let perceptron = PerceptronSettings::default().fit(&forests, None, &Progress::new())?.model;
//! let scores = perceptron.scores(&forests[0])?;
//! assert!(scores[1] > scores[0]);
//! # Ok::<(), treewise::Error>(())
//! ```
//!
//! [`attach`] makes such forests from a treebank, one for each word:
//!
//! ```
//! use treewise::Progress;
//! use treewise::attach::{Corpus, Inventory, Learner, Settings};
//! use treewise::format::{OnMalformed, Treebank};
//!
//! let (mut train, _) = Corpus::new(&Treebank::sample()?, OnMalformed::Stop)?;
//! let test = train.hold_out(30, 0)?;
//! let (inventory, progress) = (Inventory::new(&train), Progress::new());
//! let (model, _) = Settings::default().fit(Learner::Perceptron, &inventory, &train, None, &progress)?;
//! assert!(model.evaluate(&test, &progress)?.accuracy > 70.0);
//! # Ok::<(), treewise::Error>(())
//! ```
//!
//! [`kernel`] compares trees, [`grammar`] parses with stochastic grammars, [`kde`] learns to predict
//! trees, and [`score`] measures them.
//!
//! The library never prints. It works on the current rayon thread pool, and its results do not
//! depend on the pool's size.
//!
//! All that these pages show stays supported. The hidden items serve only the command, the Python
//! package and the tests.

pub mod attach;
pub mod draw;
mod error;
pub mod evalb;
pub mod example;
pub mod format;
pub mod grammar;
mod groups;
mod hashing;
pub mod incremental;
pub mod kde;
pub mod kernel;
mod lanes;
pub mod learn;
mod opaque;
mod progress;
pub mod report;
pub mod rerank;
pub mod score;
mod simd;
pub mod svm_light;
pub mod tree;
mod wide;

pub use error::{Error, Fault, Place, Result};
use opaque::opaque_debug;
pub use progress::Progress;
