"""The linear learner, its features and the neighbours, beside scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC

import treewise
from conftest import CHECKPOINTS, command, command_json, python
from treewise import TreeLinearClassifier, TreeLinearRegressor, TreeSVC, TreeVectorizer


@pytest.fixture
def has_pp(trees):
    return np.array([bool(tree.subtrees("PP")) for tree in trees])


def test_the_linear_learner_is_scikit_learn_on_the_vectorizers_features(trees, has_pp):
    vectorizer, weights = TreeVectorizer(), np.arange(200) % 3 + 0.5
    train, test = vectorizer.fit_transform(trees[:200]), vectorizer.transform(trees[200:])
    peers = {
        "hinge": LinearSVC(C=3, loss="hinge", tol=1e-8, max_iter=10**6),
        "logistic": LogisticRegression(C=3, solver="liblinear", tol=1e-8),
    }
    for loss, peer in peers.items():
        ours = TreeLinearClassifier(C=3, loss=loss, tol=1e-8).fit(trees[:200], has_pp[:200], weights)
        peer.fit(train, has_pp[:200], weights)
        assert ours.decision_function(trees[200:]) == pytest.approx(peer.decision_function(test), abs=2e-3)
    assert ours.predict_proba(trees[200:]) == pytest.approx(peer.predict_proba(test), abs=1e-3)
    heights = [tree.height() for tree in trees[:200]]
    ours = TreeLinearRegressor(C=2, loss="squared", fit_intercept=False, tol=1e-8).fit(trees[:200], heights)
    peer = Ridge(alpha=0.5, fit_intercept=False, tol=1e-10).fit(train, heights)
    assert ours.predict(trees[200:]) == pytest.approx(peer.predict(test), abs=1e-2)


def test_a_column_has_its_fragments_name():
    vectorizer = TreeVectorizer(decay=0.25, normalize=False, min_count=2)
    matrix = vectorizer.fit_transform(["(S (N a) (N a))", "(N b)", "(V (N a) (N b))"])
    table = pd.DataFrame(matrix.toarray(), columns=vectorizer.get_feature_names_out())
    assert table.to_dict("list") == {"(N a)": [1, 0, 0.5], "(N b)": [0, 0.5, 0.5]}
    assert pickle.loads(pickle.dumps(vectorizer)).transform(["(X y)", "(N b)"]).toarray().tolist() == [
        [0, 0],
        [0, 0.5],
    ]
    with pytest.raises(treewise.DataError, match="no explicit features"):
        TreeVectorizer(kernel="pt").fit(["(N a)"])


def test_hashed_columns_need_no_shared_state(trees):
    hashed, named = (
        TreeVectorizer(n_features=2**30).transform(trees[:9]),
        TreeVectorizer().fit_transform(trees[:9]),
    )
    assert hashed[0].multiply(hashed[1]).sum() == pytest.approx(named[0].multiply(named[1]).sum())
    row = f"treewise.TreeVectorizer(n_features=2**30).transform([{str(trees[8])!r}])"
    elsewhere = python(f"import treewise; print(*{row}.indices)")
    assert list(map(int, elsewhere.split())) == hashed[8].indices.tolist()


def test_the_graph_serves_neighbours_and_clustering(trees, has_pp, write):
    distances = np.sqrt((2 - 2 * treewise.gram(trees)).clip(min=0))
    graphs = (
        treewise.neighbour_graph(trees[:200], top=3),
        treewise.neighbour_graph(trees[200:], trees[:200], top=3),
    )
    ours, whole = (
        KNeighborsClassifier(3, metric="precomputed").fit(train, has_pp[:200]).kneighbors(test)[0]
        for train, test in (graphs, (distances[:200, :200], distances[200:, :200]))
    )
    assert ours == pytest.approx(whole, abs=1e-6)
    cluster = DBSCAN(eps=1.0, min_samples=2, metric="precomputed").fit_predict
    assert cluster(treewise.neighbour_graph(trees, threshold=0.5)).tolist() == cluster(distances).tolist()
    assert len(set(cluster(distances))) > 2
    rows = [
        line.split("\t")
        for line in command("similar", write("trees.mrg", trees), "--top", 2).splitlines()[1:]
    ]
    assert [int(row[1]) - 1 for row in rows] == treewise.similar(trees, top=2)["neighbour"].tolist()


def test_weights_are_those_of_scikit_learns_svm(trees, has_pp):
    matrix, weights = treewise.gram(trees[:100]), np.linspace(0.1, 5, 100)
    peer = SVC(kernel="precomputed", tol=1e-6).fit(matrix, has_pp[:100], weights)
    ours = TreeSVC(tol=1e-6).fit(trees[:100], has_pp[:100], sample_weight=weights)
    assert ours.decision_function(trees[:100]) == pytest.approx(peer.decision_function(matrix), abs=1e-3)
    assert not hasattr(ours, "predict_proba")
    probabilities = TreeSVC(probability=True).fit(trees[:200], has_pp[:200]).predict_proba(trees[200:])
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert probabilities[np.arange(100), has_pp[200:].astype(int)].mean() > 0.7


@pytest.mark.parametrize("estimator", [TreeSVC(C=10), treewise.RecursiveClassifier(cell="gated", units=32)])
def test_sentences_and_an_encoder_as_in_the_command(estimator, trees, has_pp, write, tmp_path):
    sentences = [" ".join(tree.leaves()) for tree in trees[:40]]
    estimator.set_params(encoder=CHECKPOINTS / "roberta").fit(sentences, has_pp[:40])
    estimator = pickle.loads(pickle.dumps(estimator))
    estimator.save(tmp_path / "model")
    found = command_json("predict", tmp_path / "model", write("new.txt", sentences))
    assert [(second - first) / 2 for first, second in found["scores"]] == pytest.approx(
        estimator.decision_function(sentences)
    )
    assert estimator.score(sentences, has_pp[:40]) > 0.8


def test_labels_at_every_node(write):
    lines = ["(1 (0 dull) (1 yet))", "(0 (1 fine) (0 but))", "(-1 (-1 a) (-1 film))"] * 5
    X, y, *_ = treewise.read_examples(write("trees.txt", lines), label_from="root")
    model = TreeLinearClassifier(label_from="nodes", ignore_label=-1, C=100).fit(X, y)
    assert model.predict(["(? dull)", "(? fine)"]).tolist() == ["0", "1"]
    assert model.score(X, y) == 1
