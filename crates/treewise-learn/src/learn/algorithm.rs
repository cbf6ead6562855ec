//! The trait of all learners.

use std::sync::Arc;

use treewise_core::format::container::{Container, Damage};
use treewise_core::{Progress, Result};

/// A kind of problem that several learners solve, such as reranking. Its settings type stands for it.
pub trait Problem {
    /// What a learner is trained on.
    type Data<'a>;
    /// What training tells beside the model.
    type Report;
    /// The part of a model file that all its learners share, which is read before their own.
    type Header<'a>;
    /// A trained model as the problem uses it: a trait object that scores, with [`Learn`] as a supertrait.
    type Model: ?Sized;
}

/// A trained model, and the report of its training.
pub type Fitted<P> = Result<(Arc<<P as Problem>::Model>, <P as Problem>::Report)>;

pub type Loaded<P> = Result<Arc<<P as Problem>::Model>, Damage>;

/// A learner for the problem `P`, implemented by its trained model.
pub trait Learn<P: Problem>: Send + Sync {
    /// Trains a model. The settings have been checked.
    fn fit(settings: &P, data: P::Data<'_>, progress: &Progress) -> Fitted<P>
    where
        Self: Sized;

    /// Adds to a model file all that the header lacks.
    fn save(&self, container: &mut Container);

    /// Reads what [`save`](Self::save) wrote, and checks it, since the file may be damaged.
    fn load(container: &Container, header: P::Header<'_>) -> Loaded<P>
    where
        Self: Sized;
}

/// A learner as a value, so that a problem's list can give one for each name.
pub struct Algorithm<P: Problem> {
    pub fit: fn(&P, P::Data<'_>, &Progress) -> Fitted<P>,
    pub load: fn(&Container, P::Header<'_>) -> Loaded<P>,
}

impl<P: Problem> Algorithm<P> {
    pub fn of<L: Learn<P>>() -> Self {
        Self { fit: L::fit, load: L::load }
    }
}
