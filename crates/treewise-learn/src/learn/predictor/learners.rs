//! The list of the learners of a [`Predictor`](super::Predictor).

use super::Cell;
use super::gated::GatedNetwork;
use super::linear::LinearModel;
use super::network::ExampleNetwork;
use super::scorer::Entry;
use crate::learn::dual::KernelMachine;

/// Declares [`Learner`], with an [`Entry`] for each name.
macro_rules! learners {
    ($($(#[doc = $doc:literal])* $variant:ident = $name:literal => $entry:expr,)*) => {
        treewise_core::choices! {
            /// A learner.
            pub enum Learner {$($(#[doc = $doc])* $variant = $name,)*}
        }

        impl Learner {
            pub(super) fn entry(self, cell: Cell) -> Entry {
                match self {
                    Self::Recursive if cell == Cell::Gated => Entry::of::<GatedNetwork>(),
                    $(Self::$variant => $entry,)*
                }
            }
        }
    };
}

learners! {
    /// The support vector machine; for regression, ε-SVR.
    Svm = "svm" => Entry { has_cost: true, ..on_gram() },
    /// The voted perceptron, which does not regress.
    Perceptron = "perceptron" => on_gram(),
    /// Kernel ridge regression.
    Ridge = "ridge" => Entry { has_cost: true, ..on_gram() },
    /// A linear model on the kernel's smaller fragments, whose time grows only as the data do.
    Linear = "linear" => Entry { has_kernel: true, has_cost: true, ..Entry::of::<LinearModel>() },
    /// The recursive neural network, which uses no kernel.
    Recursive = "recursive" => Entry::of::<ExampleNetwork>(),
}

/// These differ only in their solvers, and all make the same kind of model.
fn on_gram() -> Entry {
    Entry { has_kernel: true, on_gram: true, ..Entry::of::<KernelMachine>() }
}
