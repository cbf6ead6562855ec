"""The labels and vectors that files of examples give the estimators."""

import pandas as pd
import pytest

from treewise import (
    DataError,
    InputError,
    RecursiveClassifier,
    TreeSVC,
    TreewiseWarning,
    VotedPerceptron,
    read_examples,
)

TREES = ["(S (N dogs) (V bark))", "(Q (W why) (R not))"]


def test_a_label_in_doubt_must_be_named(write):
    path = write("a.csv", ["category,sentiment,tree", f"books,pos,{TREES[0]}", f"toys,neg,{TREES[1]}"])
    with pytest.raises(DataError, match='label="sentiment"'):
        read_examples(path)
    assert read_examples(path, label="sentiment").y == ["pos", "neg"]


def test_a_missing_label_is_no_class(write):
    data = read_examples(write("a.csv", ["label,tree", f"1,{TREES[0]}", f"NA,{TREES[1]}"]))
    with pytest.raises(InputError, match=r"y\[1\]"):
        TreeSVC().fit(data.X, data.y)


def test_a_query_in_two_files_is_refused(write):
    rows = ["qid,label,tree", f"1,1,{TREES[0]}", f"1,0,{TREES[1]}"]
    with pytest.raises(DataError, match="the query 1 is also in"):
        read_examples([write("a.csv", rows), write("b.csv", rows)])


def test_a_score_knows_other_spellings_and_refuses_other_classes():
    model = TreeSVC().fit(TREES, [True, False])
    assert model.score(TREES, ["TRUE", "FALSE"]) == 1
    with pytest.raises(DataError, match="no label of y"):
        model.score(TREES, ["yes", "no"])


@pytest.mark.parametrize("estimator", [TreeSVC(), VotedPerceptron(), RecursiveClassifier(max_epochs=1)])
def test_a_label_that_stands_in_its_tree_is_kept_from_the_learner(estimator):
    y = [0, 4] * 3
    X = [f"({label} (2 a) ({label} film))" for label in y]
    with pytest.warns(TreewiseWarning, match="stand in the trees"):
        estimator.fit(X, y)
    with pytest.warns(TreewiseWarning, match="all examples get the same scores"):
        assert estimator.score(X, y) == 0.5


def test_a_dense_vector_keeps_its_length(write):
    data = read_examples(write("a.jsonl", ['{"y": "a", "v": [0, 2, 0]}', '{"y": "b", "v": {"k": 1}}']))
    assert data.X == [{"v": [0, 2, 0]}, {"v": {"k": 1}}]


def test_a_printed_tuple_is_a_vector_and_no_tree():
    table = pd.DataFrame({"t": ["(1.0, 2.0)", "(3.0, 1.0)"], "tree": TREES})
    assert TreeSVC().fit(table, [0, 1]).views_ == ["tree"]
    assert TreeSVC(kernel="linear(t)").fit(table, [0, 1]).score(table, [0, 1]) == 1
