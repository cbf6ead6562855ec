"""Which columns of a table are read, and under which names."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from treewise import InputError, RecursiveClassifier, TreeNystroem, TreeRanker, TreeSVC, gram

Y = [0, 1, 1] * 4
UNUSED = {
    "when": pd.date_range("2020-01-01", periods=12),
    "ratio": [np.inf] * 12,
    "raw": [b"x"] * 12,
    "source": [{"author": "unknown"}] * 12,
    "vector": [[1.0, np.nan]] * 12,
}
READERS = {
    "svc": (TreeSVC(), "decision_function"),
    "network": (RecursiveClassifier(max_epochs=1), "decision_function"),
    "nystroem": (TreeNystroem(), "transform"),
}


@pytest.fixture
def few(trees):
    return trees[:12]


@pytest.mark.parametrize("reader", READERS)
def test_unused_columns_stop_nothing_and_one_view_serves_for_another(few, reader):
    estimator, method = READERS[reader]
    table = pd.DataFrame({"parse": few, "size": range(12), **UNUSED})
    expected = getattr(clone(estimator).fit(few, Y), method)(few)
    fitted = clone(estimator).fit(table, Y)
    assert fitted.views_ == ["parse"]
    others = [
        table.assign(note="(laughs"),
        table.rename(columns={"parse": "tree"}),
        pd.Series(few, name="x"),
    ]
    for X in [table, few, *others]:
        assert np.array_equal(getattr(fitted, method)(X), expected)
    for X in [{"first": few, "second": few}, table.rename(columns={"parse": "other"})]:
        with pytest.raises(InputError, match='no view "parse"'):
            getattr(fitted, method)(X)


def test_either_side_of_a_matrix_may_be_a_table(few):
    table = pd.DataFrame({"parse": few, **UNUSED})
    for X, Y in [(table, None), (table, table), (table, few), (few, table), (table, {"tree": few})]:
        assert np.array_equal(gram(X, Y), gram(few, None if Y is None else few))
    assert np.array_equal(gram(table.assign(note="(laughs"), kernel="sst(parse)"), gram(few))


@pytest.mark.parametrize(
    ("column", "kernel"),
    [
        (UNUSED["when"], "sst + linear(bad)"),
        (UNUSED["ratio"], "rbf(size+BAD)"),
        (UNUSED["vector"], "linear"),
        (["(S (A a)"] * 12, "sst"),
    ],
)
def test_a_bad_column_that_is_read_is_named(few, column, kernel):
    table = pd.DataFrame({"parse": few, "size": range(12), "dense": [[1, 2]] * 12, "bad": column})
    for call in (lambda: gram(table, kernel=kernel), lambda: TreeSVC(kernel=kernel).fit(table, Y)):
        with pytest.raises(InputError) as caught:
            call()
        assert caught.value.source == "X[0]['bad']"


def test_a_fitted_model_names_the_bad_cell_of_its_view(few):
    model = TreeSVC().fit(few, Y)
    with pytest.raises(InputError, match=r"^X\[1\]\['tree'\]"):
        model.predict({"tree": [few[0], "(S (A a)"], "size": [1, 2]})


def test_numbers_do_not_serve_for_a_column_of_another_name():
    with pytest.raises(InputError, match='no view "age"'):
        TreeSVC(kernel="rbf(age)").fit({"age": range(12)}, Y).predict({"height": [1]})


def test_columns_may_have_numbers_for_names(few):
    table = pd.DataFrame({"a": few, "b": few[::-1], "q": np.arange(12) // 3, "s": np.arange(12) % 5})
    named = TreeRanker(mark=["a", "b"], query="q", base_score="s").fit(table, Y)
    numbered = table.set_axis([2, 3, 1, 0], axis=1)
    ranker = TreeRanker(mark=[2, 3], query=1, base_score=0).fit(numbered, Y)
    assert np.array_equal(ranker.predict(numbered), named.predict(table))


def test_vectors_of_another_length_than_in_training_are_refused():
    vectors = np.random.default_rng(0).normal(size=(12, 3))
    model = TreeSVC(kernel="rbf(v)").fit({"v": list(vectors)}, Y)
    model.predict({"v": list(vectors)})
    with pytest.raises(InputError, match=r"X\[0\].*has length 2, but 3 in training"):
        model.predict({"v": list(vectors[:, :2])})
