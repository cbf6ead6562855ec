"""The classes of a classifier: their weights, and their types in a file."""

import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from conftest import command, command_json
from treewise import FileError, RecursiveClassifier, TreeSVC, TreewiseWarning, VotedPerceptron, gram


def test_balanced_weights_balance_each_class_against_its_rest(trees):
    y = [2 if at % 10 == 0 else 1 if at % 4 == 0 else 0 for at in range(len(trees))]
    theirs = OneVsRestClassifier(SVC(kernel="precomputed", class_weight="balanced", tol=1e-7))
    expected = theirs.fit(gram(trees), y).decision_function(gram(trees))
    ours = TreeSVC(class_weight="balanced", tol=1e-7).fit(trees, y)
    assert np.allclose(ours.decision_function(trees), expected, atol=1e-5)

    perceptron = VotedPerceptron(class_weight="balanced")
    scores = perceptron.fit(trees, y).decision_function(trees)
    assert np.allclose(scores[:, 2], perceptron.fit(trees, np.equal(y, 2)).decision_function(trees))


@pytest.mark.parametrize("kind", [bool, int, float])
@pytest.mark.parametrize("key", [True, 1, 1.0, np.True_])
def test_a_weight_goes_to_the_class_that_equals_its_key(trees, kind, key):
    X, y = trees[:30], np.arange(30) % 3 == 0
    expected = TreeSVC(class_weight={"b": 5}).fit(X, np.where(y, "b", "a")).decision_function(X)
    assert np.array_equal(
        TreeSVC(class_weight={key: 5}).fit(X, y.astype(kind)).decision_function(X), expected
    )


@pytest.mark.parametrize(
    "names",
    [(-1, 10), (0.0, 1.0), (False, True), ("1", "2"), ("+1", "-1"), ("False", "True"), ("a", "é"), (1, 1e20)],
    ids=str,
)
@pytest.mark.parametrize("estimator", [TreeSVC(C=100), RecursiveClassifier(max_epochs=1)], ids=["svc", "net"])
def test_a_file_keeps_the_type_of_the_classes(trees, tmp_path, estimator, names):
    X, y = trees[:10], np.array(names * 5)
    estimator.fit(X, y).save(tmp_path / "model")
    loaded = type(estimator).load(tmp_path / "model")
    assert loaded.classes_.dtype == y.dtype
    assert np.array_equal(loaded.predict(X), estimator.predict(X))
    assert loaded.score(X, y) == np.mean(estimator.predict(X) == y)


def test_the_command_shares_files_whose_labels_are_text(trees, tmp_path, write):
    X, y, path = trees[:10], ["+1", "-1"] * 5, tmp_path / "model"
    data = write("data", [f"{label} |BT| {tree} |ET|" for label, tree in zip(y, X, strict=True)])
    TreeSVC(C=100).fit(X, y).save(path)
    assert command_json("predict", path, data)["accuracy"] == 100
    assert TreeSVC.load(path).explain(X[:1])[0].label == "+1"
    # Another spelling of the same class would fit, so only the checksum can tell.
    path.write_bytes(path.read_bytes().replace(b'\\"+1', b'\\"01'))
    with pytest.raises(FileError, match="checksum"):
        TreeSVC.load(path)

    command("train", data, "-C", 100, "-o", path)
    loaded = TreeSVC.load(path)
    assert loaded.classes_.tolist() == [-1, 1]
    assert loaded.score(X, y) == loaded.score(X, [1, -1] * 5) == 1
    assert loaded.score(X[:2], [1, 7], sample_weight=[3, 1]) == 0.75
    with pytest.warns(TreewiseWarning, match="no label of y is among the classes: -1, 1"):
        assert loaded.score(X[:1], ["yes"]) == 0
