//! Whether dense vectors have the length that they had in training.

use std::borrow::Cow;
use std::collections::BTreeSet;

use treewise_core::example::{Example, Item, parse_vector};

use crate::kernel::Base;
use crate::learn::dual::KernelMachine;

/// A warning for each view whose vectors have one length in the support and another in `examples`.
pub(super) fn changed_lengths(machine: &KernelMachine, examples: &[Example]) -> Vec<String> {
    let terms = machine.index.kernel.terms.iter().filter(|term| matches!(term.base, Base::Vector(_)));
    let views: BTreeSet<&str> = terms.flat_map(|term| term.view.split('+')).map(str::trim).collect();
    let warning = |view: &str| {
        let (length, trained) = (common_length(examples, view)?, common_length(&machine.support, view)?);
        (length != trained).then(|| {
            format!(
                "{}: the vectors in {view:?} end after {length} numbers, but after {trained} in training; \
                 the kernel takes the missing numbers for 0",
                examples[0].place
            )
        })
    };
    views.into_iter().filter_map(warning).collect()
}

/// The length of the view's vectors, if all end at the same numbered feature. Zeros are not kept, so that
/// is the only trace of a length; a vector that is mostly zeros ends anywhere, and shows none.
fn common_length(examples: &[Example], view: &str) -> Option<usize> {
    let items = examples.iter().flat_map(|example| example.view(view).unwrap_or_default());
    let mut lengths = items.filter(|item| **item != Item::Empty).map(dense_length);
    let first = lengths.next()??;
    lengths.all(|length| length == Some(first)).then_some(first)
}

fn dense_length(item: &Item) -> Option<usize> {
    let vector = match item {
        Item::Vector(vector) => Cow::Borrowed(vector),
        Item::Text(text) => Cow::Owned(parse_vector(text).ok()?),
        _ => return None,
    };
    let length: usize = vector.last()?.0.as_str().parse().ok()?;
    (vector.len() > length / 2).then_some(length)
}
