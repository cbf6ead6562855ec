//! The tree kernels by the row: reference values, definitions, and trees of extreme shapes.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use treewise_core::example::{Example, Item};
use treewise_core::format::MatrixFormat;
use treewise_core::tree::{Node, Tree};
use treewise_core::{Error, Place, Progress};
use treewise_learn::kernel::{GramMatrix, KernelSettings};
use treewise_testing::{
    any_tree, assert_all_close, assert_close, bare, cases, examples, labelled_sample, tree,
};

use crate::common::gram;
use crate::definitions::{Partial, dot, fragments};

fn each_pair(trees: &[Tree], value: impl Fn(&Tree, &Tree) -> f64) -> Vec<f64> {
    trees.iter().flat_map(|first| trees.iter().map(|second| value(first, second))).collect()
}

fn optional(name: &str, value: Option<usize>) -> String {
    value.map(|value| format!(", {name}={value}")).unwrap_or_default()
}

#[test]
fn every_reference_matrix_is_matched() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference/kernels");
    let (trees, mut checked) = (examples(&fs::read_to_string(folder.join("trees.txt")).unwrap()), 0);
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".tsv") else { continue };
        let (kernel, settings) = name.split_once('_').unwrap();
        let settings = settings.replace("lambda", "lambda=").replace("mu", "mu=").replace('_', ",");
        let settings = settings.replace("norm", "normalize=true").replace("raw", "normalize=false");
        let expression = match kernel {
            "sstbow" => format!("sst-leaves({settings})"),
            "pt5" => format!("pt({settings}, cap=5)"),
            _ => format!("{kernel}({settings})"),
        };
        let text = fs::read_to_string(&path).unwrap();
        let expected: Vec<f64> = text.split_whitespace().map(|cell| cell.parse().unwrap()).collect();
        assert_all_close(&gram(&expression, &trees).unwrap(), &expected);
        checked += 1;
    }
    assert_eq!(checked, 16);
}

/// `a`, `b` and `c` have vectors; the cosine of `a` and `c` is below the threshold.
fn word_similarity(first: Node<'_>, second: Node<'_>) -> f64 {
    let word = |node: Node<'_>| {
        node.label().as_str().strip_prefix("LEX##").or(node.is_leaf().then(|| node.label().as_str()))
    };
    match (word(first), word(second)) {
        _ if first.label() == second.label() => 1.0,
        (Some("a"), Some("b")) | (Some("b"), Some("a")) => 0.5,
        (Some("b"), Some("c")) | (Some("c"), Some("b")) => 0.5,
        (Some(first @ ("a" | "b" | "c")), Some(second)) if first == second => 1.0,
        _ => 0.0,
    }
}

/// Fails if an eigenvalue is below `-slack`.
pub(crate) fn has_cholesky_factor(mut matrix: Vec<f64>, size: usize, slack: f64) -> bool {
    (0..size).all(|pivot| {
        let value = matrix[pivot * size + pivot] + slack;
        for (row, column) in
            (pivot + 1..size).flat_map(|row| (pivot + 1..size).map(move |column| (row, column)))
        {
            matrix[row * size + column] -= matrix[row * size + pivot] * matrix[pivot * size + column] / value;
        }
        value > 0.0
    })
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn st_and_sst_equal_fragment_enumeration(
        trees in prop::collection::vec(any_tree("[AB]", 14), 1..5),
        lambda in 0.1..=1.0,
        height in prop::option::of(1..4usize),
    ) {
        for (kernel, height) in [("st", None), ("sst", height), ("sst-leaves", height)] {
            let expression = format!("{kernel}(lambda={lambda}, normalize=false{})", optional("height", height));
            let value = |first: &Tree, second: &Tree| dot(lambda, &fragments(kernel, height, first), &fragments(kernel, height, second));
            assert_all_close(&gram(&expression, &bare(&trees)).unwrap(), &each_pair(&trees, value));
        }
    }

    #[test]
    fn pt_equals_subsequence_enumeration(
        trees in prop::collection::vec(any_tree("[AB]", 10), 1..4),
        (lambda, mu) in (0.1..=1.0, 0.1..=1.0),
        cap in prop::option::of(1..4usize),
    ) {
        let similarity = |first: Node<'_>, second: Node<'_>| f64::from(first.label() == second.label());
        let definition = Partial { lambda, mu, cap: cap.unwrap_or(usize::MAX), similarity };
        let found = gram(&format!("pt(lambda={lambda}, mu={mu}, normalize=false{})", optional("cap", cap)), &bare(&trees));
        assert_all_close(&found.unwrap(), &each_pair(&trees, |first, second| definition.value(first, second)));
    }

    #[test]
    fn spt_equals_subsequence_enumeration(
        trees in prop::collection::vec(any_tree("[abcX]|LEX##[abz]", 10), 1..4),
        cap in prop::option::of(1..4usize),
    ) {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "3 4\na 2 0 0 0\nb 1 1 1 1\nc -1 1 1 1\n").unwrap();
        let settings = format!("vectors=\"{}\", threshold=0.1, cutoff=hard{}", file.path().display(), optional("cap", cap));
        let definition = Partial { lambda: 0.7, mu: 0.9, cap: cap.unwrap_or(usize::MAX), similarity: word_similarity };
        let found = gram(&format!("spt(lambda=0.7, mu=0.9, normalize=false, {settings})"), &bare(&trees));
        assert_all_close(&found.unwrap(), &each_pair(&trees, |first, second| definition.value(first, second)));
    }

    #[test]
    fn matrices_are_symmetric_and_positive_semi_definite(trees in prop::collection::vec(any_tree("[AB]", 9), 2..14)) {
        let size = trees.len();
        for kernel in ["st", "sst", "sst(height=2)", "sst-leaves", "pt", "pt(cap=2, lambda=1)", "spectrum(tree)", "norm(2*sst + pt*st)^2"] {
            let matrix = gram(kernel, &bare(&trees)).unwrap();
            (0..size * size).for_each(|cell| assert_close(matrix[cell], matrix[cell % size * size + cell / size]));
            prop_assert!(has_cholesky_factor(matrix, size, 1e-9), "{kernel}");
        }
    }
}

#[test]
fn the_check_for_definiteness_can_fail() {
    assert!(!has_cholesky_factor(vec![1.0, 2.0, 2.0, 1.0], 2, 1e-9));
}

fn wide(children: usize, child: impl Fn(usize) -> String) -> Tree {
    tree(&format!("(S {})", (0..children).map(child).collect::<String>()))
}

#[test]
fn normalised_values_are_right_where_raw_ones_overflow() {
    let words =
        |last: &str| wide(2000, |at| if at == 1999 { format!("(N {last})") } else { format!("(N w{at})") });
    let trees = bare(&[words("x"), words("y"), tree("(N w1)")]);
    assert!(matches!(gram("sst(lambda=1, normalize=false)", &trees), Err(Error::Overflow(_))));
    // 2^1999 shared fragments of 2^2000; and one of them with the small tree.
    let found = gram("sst(lambda=1)", &trees).unwrap();
    assert_all_close(&found[..2], &[1.0, 0.5]);
    assert_close(found[2].log2(), -1000.0);
    assert_close(found[6].log2(), -1000.0);
}

#[test]
fn pt_takes_five_hundred_equal_children() {
    // With λ = μ = 1, each child pair has Δ = 2, and there are C(m, k)·C(n, k) subsequence pairs of length k.
    let log_value = |first: usize, second: usize| {
        let step = |term: &mut f64, k: usize| {
            *term += (2.0 * ((first - k) * (second - k)) as f64 / ((k + 1) * (k + 1)) as f64).ln();
            Some(*term)
        };
        let terms: Vec<f64> = (0..first.min(second)).scan(0.0, step).collect();
        let largest = terms.iter().copied().fold(0.0, f64::max);
        largest + terms.iter().map(|term| (term - largest).exp()).sum::<f64>().ln()
    };
    for (first, second) in [(120, 118), (500, 499)] {
        let found =
            gram("pt(lambda=1, mu=1)", &bare(&[first, second].map(|count| wide(count, |_| "(N a)".into()))))
                .unwrap();
        let expected = log_value(first, second) - (log_value(first, first) + log_value(second, second)) / 2.0;
        assert_all_close(&found, &[1.0, expected.exp(), expected.exp(), 1.0]);
    }
}

#[test]
fn many_equal_productions_and_a_long_word_count_exactly() {
    let repeated = wide(230, |_| "(N a)".into());
    let long = tree(&format!("(N {})", "x".repeat(6000)));
    let root = 0.4 * 1.4f64.powi(230);
    let found = gram("sst(normalize=false)", &bare(&[repeated, long, tree("(N a)")])).unwrap();
    assert_all_close(&found[..5], &[root + 0.4 * 230.0 * 230.0, 0.0, 0.4 * 230.0, 0.0, 0.4]);
}

#[test]
fn deep_wide_and_large_trees_work() {
    let deep = tree(&format!("{}(N a){}", "(A (N a) ".repeat(10_000), ")".repeat(10_000)));
    let statement =
        |at: usize| format!("(Assign (Name v{}) (Call (Name f{}) (Num {})))", at % 97, at % 13, at % 7);
    let program = |functions: usize| {
        wide(functions, |at| {
            format!("(Def {})", (0..10).map(|line| statement(at * at + line)).collect::<String>())
        })
    };
    let large = [deep, wide(10_000, |at| format!("(N w{})", at % 5000)), program(620)];
    for (kernel, trees) in
        [("st", &large[..]), ("sst", &large[..]), ("pt", &[program(250), program(249)][..])]
    {
        let found = gram(kernel, &bare(trees)).unwrap();
        assert!(found.iter().all(|value| (0.0..1.0 + 1e-9).contains(value)), "{kernel}: {found:?}");
        found.iter().step_by(trees.len() + 1).for_each(|&diagonal| assert_close(diagonal, 1.0));
    }
}

#[test]
fn a_matrix_of_many_blocks_is_the_same_held_and_streamed() {
    let once = labelled_sample(300, |_, _| "1".into());
    let many: Vec<_> = once.iter().cycle().take(3100).cloned().collect();
    let small = gram("sst", &once).unwrap();
    let matrix = GramMatrix::square(&KernelSettings::new("sst").build(&many).unwrap(), &many).unwrap();
    for memory in [1, usize::MAX] {
        let mut bytes = Vec::new();
        matrix.write(MatrixFormat::Npy, memory, &mut bytes, &Progress::new()).unwrap();
        assert!(String::from_utf8_lossy(&bytes[..128]).contains("'shape': (3100, 3100)"));
        let found: Vec<f64> =
            bytes[128..].as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
        let expected: Vec<f64> =
            (0..3100 * 3100).map(|cell| small[cell / 3100 % 300 * 300 + cell % 3100 % 300]).collect();
        assert_all_close(&found, &expected);
    }
}

/// Among many, subtrees of one production share the lanes of a vector, and common productions have dense counts.
#[test]
fn no_bit_of_a_value_depends_on_the_other_columns() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "3 4\nw0 2 0 0 0\nw1 1 1 1 1\nw2 -1 1 1 1\n").unwrap();
    let smoothed = format!("spt(vectors=\"{}\", threshold=0.1, cutoff=hard)", file.path().display());
    let mut all = labelled_sample(120, |_, _| "1".into());
    let flat = |children: usize, seed: usize| {
        wide(children, |at| format!("(T{} w{})", at % 2, (seed >> (at % 5)) % 4))
    };
    all.extend(bare(&Vec::from_iter(
        (0..30).flat_map(|seed| [flat(3, seed), flat(11, seed)]).chain([flat(90, 7)]),
    )));
    let rows = Vec::from_iter(all.iter().rev().step_by(13).cloned());
    for expression in ["sst", "sst(height=3)", "st", "pt", "pt(cap=4)", "pt(terminal_factor=0.5)", &smoothed]
    {
        let kernel = KernelSettings::new(expression).build(&all).unwrap();
        let against = |columns: &[Example]| {
            GramMatrix::between(&kernel, &rows, columns).unwrap().to_vec(&Progress::new()).unwrap()
        };
        let together = against(&all);
        for (column, alone) in all.chunks(1).map(against).enumerate() {
            let among_all = Vec::from_iter(together.iter().copied().skip(column).step_by(all.len()));
            if expression == smoothed {
                assert_all_close(&among_all, &alone);
            } else {
                assert_eq!(among_all, alone, "{expression}, column {column}");
            }
        }
    }
}

#[test]
fn a_peaked_kernel_is_noticed() {
    let trees = bare(&[40, 41, 42].map(|count| wide(count, |_| "(NP (D a) (N dog))".into())));
    let is_peaked = |kernel| {
        GramMatrix::square(&KernelSettings::new(kernel).build(&trees).unwrap(), &trees)
            .unwrap()
            .warnings()
            .concat()
            .contains("nearly the identity")
    };
    assert!(is_peaked("sst(lambda=1)") && !is_peaked("sst(lambda=1, height=1)"));
}

#[test]
fn a_vector_with_a_feature_twice_is_refused() {
    let mut example = Example::new(Place::new("own", 1));
    example.add("v", [Item::Vector(vec![("a".into(), 1.0); 2])]);
    assert!(gram("linear", &[example]).unwrap_err().to_string().contains("twice"));
}
