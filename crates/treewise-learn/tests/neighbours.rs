//! The search for neighbours against the whole matrix.

use proptest::prelude::*;
use treewise_core::Progress;
use treewise_learn::kernel::{GramMatrix, KernelSettings, Neighbour, Neighbourhood};
use treewise_testing::{any_tree, bare, cases};

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn the_neighbours_are_those_of_the_whole_matrix(
        trees in prop::collection::vec(prop_oneof![any_tree("[ab]", 8), any_tree("[a-p]", 4)], 2..40),
        expression in prop::sample::select(&["sst", "pt", "norm(st + spectrum)", "sst(normalize=false)", "norm((st + pt)^2 + 0.1)", "sst-leaves(height=2)"][..]),
        (top, threshold) in (prop::option::of(1..6_usize), prop::option::of(prop::sample::select(&[0.0, 0.3171, 0.9017][..]))),
        (is_square, sizes) in (any::<bool>(), (1..100_usize, 1..4_usize)),
    ) {
        prop_assume!(top.is_some() || threshold.is_some());
        let (all, progress) = (bare(&trees), Progress::new());
        let (rows, others) = if is_square { (&all[..], None) } else { (&all[all.len() / 3..], Some(&all[..all.len() / 2])) };
        let kernel = KernelSettings::new(expression).build(rows).unwrap();
        let matrix = others.map_or_else(|| GramMatrix::square(&kernel, rows), |others| GramMatrix::between(&kernel, rows, others)).unwrap();
        let found = Neighbourhood { top, threshold }.find_in_blocks(&kernel, (rows, others), sizes, &progress).unwrap();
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

#[test]
fn near_duplicates_are_found_among_the_holders_of_rare_labels() {
    let tree = |number: usize| {
        let (noun, verb) = (number % 600, number % 601);
        format!("(S (NP (D the) (N n{noun})) (VP (V v{noun}) (NP (N n{verb}))))").parse().unwrap()
    };
    let (all, progress) = (bare(&Vec::from_iter((0..1200).map(tree))), Progress::new());
    let kernel = KernelSettings::new("sst(lambda=0.9)").build(&all).unwrap();
    let search = Neighbourhood { top: None, threshold: Some(0.6) };
    let [filtered, whole] = [50, usize::MAX]
        .map(|cost| search.find_in_blocks(&kernel, (&all, None), (5000, cost), &progress).unwrap());
    assert!(
        filtered
            .iter()
            .enumerate()
            .all(|(row, own)| own.iter().any(|other| other.position == (row + 600) % 1200))
    );
    assert_eq!(filtered, whole);
}
