//! What the learners of a [`Predictor`](super::Predictor) are given, and what their models must do.

use treewise_core::example::Example;
use treewise_core::{Progress, Result};

use super::explanation::Request;
use super::header::Header;
use super::{Explanation, PredictorSettings, Targets};
use crate::kernel::CompositeKernel;
use crate::learn::dual::KernelMachine;
use crate::learn::{Algorithm, Learn, Problem};

/// A row of the list of learners.
pub(super) struct Entry {
    pub(super) algorithm: Algorithm<PredictorSettings>,
    /// Whether it reads the kernel's settings, and C. A grid search varies only those that it does.
    pub(super) has_kernel: bool,
    pub(super) has_cost: bool,
    /// Whether it is one of the solvers on a Gram matrix, whose rows all folds can share.
    pub(super) on_gram: bool,
}

impl Entry {
    pub(super) fn of<L: Learn<PredictorSettings>>() -> Self {
        Self { algorithm: Algorithm::of::<L>(), has_kernel: false, has_cost: false, on_gram: false }
    }
}

#[derive(Clone, Copy)]
pub struct TrainingSet<'a> {
    pub(super) header: &'a Header,
    /// With their base scores standardised. Only those in `targets` are for training.
    pub(super) examples: &'a [Example],
    pub(super) targets: &'a Targets,
    /// As they were given, like the dev examples, and so with the labels of their phrases.
    pub(super) given: &'a [Example],
    pub(super) dev: Option<&'a [Example]>,
}

/// What came to light in training.
#[derive(Clone, Debug, Default)]
pub struct Training {
    /// Signs that the kernel or the labels are not as they should be.
    pub warnings: Vec<String>,
    /// The network's loss on the dev examples after each epoch.
    pub dev_loss: Vec<f64>,
}

impl Problem for PredictorSettings {
    type Data<'a> = TrainingSet<'a>;
    type Report = Training;
    /// The classes.
    type Header<'a> = &'a [String];
    type Model = dyn Scorer;
}

pub(super) const MISFIT: &str = "its parts do not fit its task and classes";

pub trait Scorer: Learn<PredictorSettings> {
    /// For each example, a score for each class or a single one. Two classes may share one, which is for
    /// the second.
    fn scores(&self, examples: &[Example], progress: &Progress) -> Result<Vec<Vec<f64>>>;

    fn views(&self) -> Vec<&str>;

    fn explain(&self, request: Request<'_>) -> Result<Vec<Explanation>>;

    /// Turns the scores of all classes into probabilities, if it has learnt those.
    fn link(&self) -> Option<fn(&mut [f64])> {
        None
    }

    fn kernel(&self) -> Option<&CompositeKernel> {
        self.machine().map(|machine| &machine.index.kernel)
    }

    /// Itself, if it is a weighted sum of kernel values with support examples.
    fn machine(&self) -> Option<&KernelMachine> {
        None
    }
}
