//! The search for neighbours against the whole matrix.

use proptest::prelude::*;
use treewise_core::Progress;
use treewise_learn::kernel::{GramMatrix, KernelSettings, Neighbour, Neighbourhood};
use treewise_testing::{any_tree, bare, cases};

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn the_neighbours_are_those_of_the_whole_matrix(
        trees in prop::collection::vec(any_tree("[ab]", 8), 2..40),
        expression in prop::sample::select(&["sst", "pt", "norm(st + spectrum)", "sst(normalize=false)"][..]),
        (top, threshold) in (prop::option::of(1..6_usize), prop::option::of(prop::sample::select(&[0.0, 0.3171, 0.9017][..]))),
        (is_square, block_size) in (any::<bool>(), 1..100_usize),
    ) {
        prop_assume!(top.is_some() || threshold.is_some());
        let (all, progress) = (bare(&trees), Progress::new());
        let (rows, others) = if is_square { (&all[..], None) } else { (&all[all.len() / 3..], Some(&all[..all.len() / 2])) };
        let kernel = KernelSettings::new(expression).build(rows).unwrap();
        let matrix = others.map_or_else(|| GramMatrix::square(&kernel, rows), |others| GramMatrix::between(&kernel, rows, others)).unwrap();
        let found = Neighbourhood { top, threshold }.find_in_blocks(&kernel, (rows, others), block_size, &progress).unwrap();
        prop_assert_eq!(found.len(), rows.len());
        for (row, values) in matrix.to_vec(&progress).unwrap().chunks(matrix.shape().1).enumerate() {
            let mut expected = Vec::from_iter(values.iter().zip(0..).map(|(&similarity, position)| Neighbour { position, similarity }));
            expected.retain(|own| !(is_square && own.position == row) && threshold.is_none_or(|least| own.similarity >= least));
            expected.sort_by(|first, second| second.similarity.total_cmp(&first.similarity));
            expected.truncate(top.unwrap_or(usize::MAX));
            prop_assert_eq!(&found[row], &expected);
        }
    }
}
