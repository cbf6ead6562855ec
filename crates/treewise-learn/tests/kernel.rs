//! The subset tree kernel on a pair of trees, against its definition.

use proptest::prelude::*;
use treewise_core::Error;
use treewise_core::tree::Tree;
use treewise_learn::kernel::{Kernel, SubsetTreeKernel};
use treewise_testing::{any_tree, assert_close, cases, tree};

use crate::definitions::{dot, fragments};

fn value(lambda: f64, max_height: Option<usize>, first: &Tree, second: &Tree) -> treewise_core::Result<f64> {
    let kernel = SubsetTreeKernel::new(lambda, max_height)?;
    kernel.evaluate(&kernel.prepare(first), &kernel.prepare(second))
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn the_kernel_equals_fragment_enumeration(
        first in any_tree("[AB]", 16),
        second in any_tree("[AB]", 16),
        lambda in 0.1..=1.0,
        max_height in prop::option::of(1..4usize),
    ) {
        for partner in [&first, &second] {
            let expected = dot(lambda, &fragments("sst", max_height, &first), &fragments("sst", max_height, partner));
            assert_close(value(lambda, max_height, &first, partner).unwrap(), expected);
        }
    }
}

#[test]
fn overflow_is_an_error() {
    let wide = tree(&format!("(S{})", (0..2000).map(|word| format!(" (N w{word})")).collect::<String>()));
    assert!(matches!(value(1.0, None, &wide, &wide), Err(Error::Overflow(_))));
    assert_close(value(1.0, Some(1), &wide, &wide).unwrap(), 2001.0);
}

#[test]
fn settings_out_of_range_are_refused() {
    for (lambda, max_height) in [(0.0, None), (1.5, None), (f64::NAN, None), (0.5, Some(0))] {
        assert!(matches!(SubsetTreeKernel::new(lambda, max_height), Err(Error::Setting { .. })));
    }
}
