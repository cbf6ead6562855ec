import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import treewise
from conftest import KEPT_MODELS, command
from treewise import SettingError, TreeNystroem, gram


def test_a_value_by_counting_fragments():
    # Shared: (D a), and NP with and without it. Each tree has 2 + 4 fragments.
    pair = ["(NP (D a) (N dog))", "(NP (D a) (N cat))"]
    assert gram(pair, decay=1, normalize=False).tolist() == [[6, 3], [3, 6]]


@pytest.mark.parametrize("kernel", ["st", "sst", "sst-leaves", "pt", "2*sst(height=2) + pt(cap=3)"])
def test_it_equals_the_command(trees, write, tmp_path, kernel):
    rows, columns, out = write("rows", trees[:40]), write("columns", trees[40:60]), tmp_path / "gram.npy"
    command("gram", rows, columns, "--kernel", kernel, "--lambda", 0.3, "--mu", 0.5, "--raw", "-o", out)
    assert np.array_equal(
        gram(trees[:40], trees[40:60], kernel=kernel, decay=0.3, mu=0.5, normalize=False), np.load(out)
    )


@pytest.mark.parametrize("kernel", ["sst(first) + pt(second) * rbf(size, gamma=0.1)", "linear(prior) + sst"])
def test_a_table_equals_its_file(tmp_path, kernel):
    path, out = KEPT_MODELS / "predictor-examples.tsv", tmp_path / "gram.npy"
    command("gram", path, "--kernel", kernel, "-o", out)
    assert np.array_equal(gram(pd.read_csv(path, sep="\t"), kernel=kernel), np.load(out))
    assert np.array_equal(gram(treewise.read_examples(path).X, kernel=kernel), np.load(out))


def test_vectors_texts_and_pairs_as_cells(trees):
    dense = np.array([[1.0, 0, 2], [0, 3, 1]])
    table = {
        "dense": list(dense),
        "sparse": [{"a": 1, "c": 2}, {"b": 3, "c": 1}],
        "words": [["a", "b"], "a b c"],
        "pair": [(trees[0], str(trees[1])), f"{trees[2]} {trees[3]}"],
    }
    assert np.array_equal(gram(table, kernel="linear(dense)"), dense @ dense.T)
    assert np.array_equal(gram(table, kernel="linear(sparse)"), dense @ dense.T)
    assert gram(table, kernel="spectrum(words, n=2)")[0, 1] == pytest.approx(0.5**0.5)
    assert np.allclose(gram(table, kernel="sst(pair)"), gram(trees[0:4:2]) + gram(trees[1:4:2]))


def test_a_blank_cell_is_an_error_only_where_it_is_read(trees):
    table = pd.DataFrame({"parse": trees[:3], "other": [str(trees[0]), None, str(trees[1])]})
    assert gram(table, kernel="sst(parse)").shape == (3, 3)
    with pytest.raises(treewise.InputError, match=r'X\[1\]: this example has no view "other"'):
        gram(table, kernel="sst(other)")


def test_shapes_and_threads(trees):
    assert gram([], trees[:3]).shape == (0, 3)
    assert gram(trees[:3], []).shape == (3, 0)
    matrix = gram(trees, n_jobs=1)
    assert matrix.flags.writeable
    assert np.array_equal(matrix, matrix.T)
    assert all(np.array_equal(matrix, gram(trees, n_jobs=count)) for count in (3, -1, -50, np.int64(2)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kernel": "tree"}, "tree is unknown"),
        ({"kernel": 3}, "kernel cannot be 3"),
        ({"decay": 2}, "^decay must be"),
        ({"kernel": "sst(lambda=2)"}, "^lambda must be"),
        ({"decay": "high"}, "decay cannot be 'high': expected a number"),
        ({"decay": float("nan")}, "decay cannot be nan"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"n_jobs": 1.5}, "n_jobs must be"),
    ],
)
def test_bad_settings_are_named(trees, settings, message):
    with pytest.raises(SettingError, match=message):
        gram(trees[:2], **settings)


def test_overflow_is_an_error():
    wide = treewise.Tree("S", [("a", "A")] * 2000)
    with pytest.raises(treewise.NumericError, match="overflows"):
        gram([wide], decay=1, normalize=False)


def test_a_matrix_beyond_memory_is_refused():
    with pytest.raises(treewise.DataError, match=r"1000000 by 1000000 needs 8000\.0 GB"):
        gram([treewise.Tree("(A a)")] * 1_000_000)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("gram(trees)", "fewer rows"),
        ("TreeNystroem(n_components=9000).fit(trees)", "lower n_components"),
        ("TreeNystroem(n_components=500).fit(trees).transform(trees * 15)", "fewer rows"),
        ("TreeKernelRidge().fit(trees, range(len(trees)))", "use the SVM"),
    ],
)
def test_a_matrix_beyond_ulimit_is_refused(call, advice):
    script = f"""import treewise
trees = ["(A a)"] * 30000
try:
    treewise.{call}
except treewise.DataError as error:
    print(error)
"""
    shell = 'ulimit -v 2000000; OPENBLAS_NUM_THREADS=1 RAYON_NUM_THREADS=2 exec "$0" -c "$1"'
    said = subprocess.check_output(["sh", "-c", shell, sys.executable, script], encoding="utf-8")
    assert "1844 MB" in said
    assert advice in said


def test_a_matrix_near_the_identity_warns():
    strangers = [
        treewise.Tree(f"S{number}", [(f"w{at}", f"T{number}") for at in range(20)]) for number in range(10)
    ]
    with pytest.warns(treewise.TreewiseWarning, match="nearly the identity"):
        gram(strangers)


def test_nystroem_with_every_tree_is_exact(trees):
    repeated = trees[:60] + trees[:5]
    transformer = TreeNystroem(kernel="pt", n_components=1000).fit(repeated)
    vectors = transformer.transform(trees) @ transformer.transform(repeated).T
    assert np.allclose(vectors, gram(trees, repeated, kernel="pt"), atol=1e-7)


def test_nystroem_equals_scikit_learns_on_the_same_components(trees):
    ours = TreeNystroem(n_components=30, random_state=1).fit(trees)
    matrix = gram(trees)
    theirs = Nystroem(lambda first, second: matrix[int(first[0]), int(second[0])], n_components=30)
    vectors = theirs.fit(ours.component_indices_[:, None]).transform(np.arange(len(trees))[:, None])
    transformed = ours.transform(trees)
    assert np.allclose(transformed @ transformed.T, vectors @ vectors.T)
    assert np.array_equal(transformed, clone(ours).set_params(n_jobs=1).fit_transform(trees))
    assert ours.set_output(transform="pandas").transform(trees[:2]).columns[0] == "treenystroem0"


def test_nystroem_feeds_a_linear_model(trees, classes):
    pipeline = make_pipeline(TreeNystroem(n_components=150), LinearSVC(C=10))
    assert cross_val_score(pipeline, trees, classes, cv=3).mean() > 0.8
