//! Dense vectors that a kernel compares must be equally long. Sparse ones have no length.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use treewise_core::example::{Example, Item};
use treewise_core::{Fault, parallel};

use super::CompositeKernel;
use super::term::Base;

impl CompositeKernel {
    /// Refuses the first dense vector that differs in length from the first in its view.
    pub(crate) fn check_lengths<'a>(
        &self,
        examples: impl Iterator<Item = &'a Example> + Clone,
    ) -> Result<(), Fault> {
        for view in self.vector_views() {
            let lengths = lengths(examples.clone(), view);
            if let Some(&(first, length)) = lengths.first() {
                all_as_long(&lengths, view, length, &format!("at {}", first.place))?;
            }
        }
        Ok(())
    }

    /// The length of the dense vectors of each view in which those of a model's `support` have one.
    pub(crate) fn lengths_in(&self, support: &[Example]) -> TrainedLengths {
        let of_view = |view: &str| {
            let lengths = lengths(support.iter(), view);
            let length = match lengths.first() {
                Some(&(_, first)) => {
                    lengths.iter().all(|&(_, length)| length == first).then_some(Length::Exactly(first))?
                }
                None => Length::AtLeast(highest_feature(support, view)?),
            };
            Some((view.to_owned(), length))
        };
        TrainedLengths(self.vector_views().into_iter().filter_map(of_view).collect())
    }

    fn vector_views(&self) -> BTreeSet<&str> {
        let terms = self.terms.iter().filter(|term| matches!(term.base, Base::Vector(_)));
        terms.flat_map(|term| term.view.split('+').map(str::trim).chain([&*term.view])).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TrainedLengths(Vec<(String, Length)>);

#[derive(Serialize, Deserialize)]
enum Length {
    Exactly(usize),
    /// The highest number of a feature, where the vectors are sparse.
    AtLeast(usize),
}

impl TrainedLengths {
    pub(crate) fn check(&self, examples: &[Example]) -> Result<(), Fault> {
        self.0.iter().try_for_each(|(view, trained)| {
            let mut lengths = lengths(examples.iter(), view);
            match *trained {
                Length::Exactly(length) => all_as_long(&lengths, view, length, "in training"),
                Length::AtLeast(least) => {
                    lengths.retain(|&(_, length)| length < least);
                    all_as_long(&lengths, view, least, "or more in training")
                }
            }
        })
    }
}

/// Each example whose vector in `view` is dense, with its length.
fn lengths<'a>(examples: impl Iterator<Item = &'a Example>, view: &str) -> Vec<(&'a Example, usize)> {
    let length =
        |example: &'a Example| Some((example, example.views[example.position_of(view)?].dense_length()?));
    parallel::map(examples, length).into_iter().flatten().collect()
}

fn all_as_long(
    lengths: &[(&Example, usize)],
    view: &str,
    expected: usize,
    source: &str,
) -> Result<(), Fault> {
    lengths.iter().find(|&&(_, length)| length != expected).map_or(Ok(()), |(example, length)| {
        Err(example.fault(format!("the vector in {view:?} has length {length}, but {expected} {source}")))
    })
}

fn highest_feature(examples: &[Example], view: &str) -> Option<usize> {
    let items = examples
        .iter()
        .filter_map(|example| Some(&example.views[example.position_of(view)?].items))
        .flatten();
    items
        .filter_map(|item| {
            if let Item::Vector(vector) = item { vector.last()?.0.as_str().parse().ok() } else { None }
        })
        .max()
}
