"""The estimators as parts of scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC, SVR
from sklearn.utils import estimator_checks

import treewise
from treewise import (
    DataError,
    InputError,
    KDEParser,
    RecursiveClassifier,
    SettingError,
    TreeKernelRidge,
    TreeNystroem,
    TreeRanker,
    TreeSVC,
    TreeSVR,
    VotedPerceptron,
    gram,
)

# Each with a grid, and a score that guessing does not reach.
CASES = {
    "svc": (TreeSVC(C=10), {"decay": np.array([0.2, 0.4])}, 0.8),
    "perceptron": (VotedPerceptron(epochs=3), {"epochs": np.arange(3, 5)}, 0.75),
    "network": (RecursiveClassifier(), {"units": [16, 25]}, 0.7),
    "svr": (TreeSVR(C=3), {"kernel": ["sst", "pt"]}, 0.3),
    "ridge": (TreeKernelRidge(), {"alpha": [0.1, 1]}, 0.3),
    "ranker": (TreeRanker(), {"learner": ["svm", "ridge"]}, 0.7),
    "parser": (KDEParser(grammar_weights=[1.0]), {"horizontal_markov": [1, None]}, 0.6),
}


@pytest.fixture(params=CASES)
def case(request, trees, classes, lengths):
    estimator, grid, floor = CASES[request.param]
    X, y = trees, classes if is_classifier(estimator) else lengths
    if isinstance(estimator, TreeRanker):
        X = pd.DataFrame({"parse": trees, "qid": np.arange(len(trees)) // 4})
    elif isinstance(estimator, KDEParser):
        X, y = [tree.leaves() for tree in trees], trees
    return clone(estimator), X, y, grid, floor


def predicted(estimator, X):
    with treewise.errors._collected_warnings():
        return list(estimator.predict(X[:40]))


def test_cross_validation_and_grid_search(case):
    estimator, X, y, grid, floor = case
    assert cross_val_score(estimator, X, y, cv=3, error_score="raise").mean() > floor
    pipeline = Pipeline([("same", FunctionTransformer()), ("model", estimator)])
    search = GridSearchCV(
        pipeline, {f"model__{name}": values for name, values in grid.items()}, cv=2, error_score="raise"
    )
    assert len(set(search.fit(X, y).cv_results_["mean_test_score"])) == 2
    assert predicted(search, X) == predicted(clone(search.best_estimator_["model"]).fit(X, y), X)


def test_pickle_files_and_threads_change_nothing(case, tmp_path):
    estimator, X, y, *_ = case
    with pytest.raises(NotFittedError):
        estimator.predict(X)
    before = estimator.get_params()
    expected = predicted(estimator.fit(X, y), X)
    assert estimator.get_params() == before
    assert predicted(pickle.loads(pickle.dumps(estimator)), X) == expected
    estimator.save(tmp_path / "model")
    assert predicted(type(estimator).load(tmp_path / "model"), X) == expected
    assert predicted(clone(estimator).set_params(n_jobs=3).fit(X, y), X) == expected
    assert len(estimator.predict(X[:0])) == 0


@pytest.mark.parametrize("estimator", [TreeNystroem(), *(case[0] for case in CASES.values())], ids=type)
@pytest.mark.parametrize(
    "check",
    [
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_valid_tag_types",
        "check_mixin_order",
    ],
)
def test_scikit_learns_checks_that_need_no_numeric_data(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


def test_a_search_in_other_processes(trees, classes):
    X = [tree.to_nltk() for tree in trees]
    assert np.array_equal(
        cross_val_score(TreeSVC(), X, classes, n_jobs=2), cross_val_score(TreeSVC(), trees, classes)
    )


def test_nystroem_in_a_column_transformer_pickles(trees):
    table = pd.DataFrame({"parse": trees, "size": range(len(trees))})
    both = make_column_transformer((TreeNystroem(n_components=20), "parse"), remainder="passthrough").fit(
        table
    )
    assert np.array_equal(pickle.loads(pickle.dumps(both)).transform(table), both.transform(table))
    assert both.transform(table).shape == (len(trees), 21)


@pytest.mark.parametrize("kernel", ["sst", "pt"])
def test_svc_agrees_with_one_against_the_rest(trees, classes, kernel):
    train, test = trees[:200], trees[200:]
    theirs = OneVsRestClassifier(SVC(kernel="precomputed", C=3, tol=1e-7)).fit(
        gram(train, kernel=kernel), classes[:200]
    )
    ours = TreeSVC(kernel=kernel, C=3, tol=1e-7).fit(train, classes[:200])
    assert np.array_equal(ours.classes_, theirs.classes_)
    assert np.allclose(
        ours.decision_function(test), theirs.decision_function(gram(test, train, kernel=kernel)), atol=1e-5
    )
    assert np.array_equal(ours.predict(test), theirs.predict(gram(test, train, kernel=kernel)))


@pytest.mark.parametrize("weights", [None, "balanced", {"1e1": 3}])
def test_svc_agrees_on_two_classes_whose_orders_differ(trees, classes, weights):
    y = ["1e1" if label == "clause" else "9.5" for label in classes]
    theirs = SVC(kernel="precomputed", class_weight=weights, tol=1e-7).fit(gram(trees), y)
    ours = TreeSVC(class_weight=weights, tol=1e-7).fit(trees, y)
    assert np.allclose(ours.decision_function(trees), theirs.decision_function(gram(trees)), atol=1e-5)
    assert np.array_equal(ours.predict(trees), theirs.predict(gram(trees)))


def test_regressors_agree(trees, lengths):
    cost = 2 * np.std(lengths[:200])
    pairs = [
        (TreeSVR(C=2, epsilon=0.2, tol=1e-7), SVR(kernel="precomputed", C=cost, epsilon=0.2, tol=1e-7)),
        (TreeKernelRidge(alpha=0.3, fit_intercept=False), KernelRidge(kernel="precomputed", alpha=0.3)),
    ]
    for ours, theirs in pairs:
        assert is_regressor(ours)
        expected = theirs.fit(gram(trees[:200]), lengths[:200]).predict(gram(trees[200:], trees[:200]))
        assert np.allclose(ours.fit(trees[:200], lengths[:200]).predict(trees[200:]), expected, atol=1e-4)


@pytest.mark.parametrize("regressor", [TreeSVR(), TreeKernelRidge()])
@pytest.mark.parametrize(("unit", "origin"), [(1e-4, 0), (1000, 0), (1, 1e6)])
def test_regressors_follow_the_unit_and_the_origin(trees, lengths, regressor, unit, origin):
    expected = regressor.fit(trees[:100], lengths[:100]).predict(trees[100:120])
    found = regressor.fit(trees[:100], origin + unit * np.array(lengths[:100])).predict(trees[100:120])
    assert np.allclose((found - origin) / unit, expected, atol=0.02)


@pytest.mark.parametrize("names", [(-1, 1, 10), (2.0, 1.0, 0.0), (True, False, False), ("b", "+1", "é")])
@pytest.mark.parametrize("holder", [list, np.array, pd.Series, pd.Categorical])
def test_classes_keep_their_type(trees, classes, names, holder):
    y = [names[["clause", "place", "plain"].index(label)] for label in classes]
    predictions = TreeSVC(C=1000).fit(trees, holder(y)).predict(trees).tolist()
    assert predictions == y
    assert type(predictions[0]) is type(y[0])


def test_the_network_has_probabilities_and_stops_on_given_examples(trees, classes):
    network = RecursiveClassifier(max_epochs=4, patience=4)
    network.fit(trees[:100], classes[:100], X_val=trees[100:150], y_val=classes[100:150])
    probabilities = network.predict_proba(trees)
    assert len(network.validation_loss_) == 4
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(network.classes_[probabilities.argmax(axis=1)], network.predict(trees))
    reseeded = (
        clone(network).set_params(random_state=np.random.RandomState(1)).fit(trees[:100], classes[:100])
    )
    assert not np.allclose(reseeded.predict_proba(trees), probabilities)


def test_a_warm_start_equals_training_on(trees, classes):
    resumed = VotedPerceptron(warm_start=True).fit(trees, classes).fit(trees, classes)
    assert np.allclose(
        resumed.decision_function(trees),
        VotedPerceptron(epochs=2).fit(trees, classes).decision_function(trees),
    )


def test_queries_as_an_argument_or_a_column(trees, lengths):
    qid = np.arange(len(trees)) // 4
    table = pd.DataFrame({"parse": trees, "qid": qid})
    ranker = TreeRanker().fit(trees, lengths, qid=qid)
    assert np.array_equal(ranker.predict(trees), TreeRanker().fit(table, lengths).predict(table))
    assert (
        cross_val_score(make_pipeline(TreeRanker()), table, lengths, groups=qid, cv=GroupKFold(3)).min() > 0.6
    )
    with pytest.raises(DataError, match="needs the queries"):
        ranker.score(trees, lengths)


def test_the_ranker_scores_as_trec_eval_does():
    ranker = TreeRanker(kernel="linear(x)").fit({"qid": [1, 1], "x": [2, 1]}, [1, 0])
    tied, graded = {"qid": [1, 1], "x": [1, 1]}, {"qid": [1, 1, 1, 2], "x": [3, 2, 1, 1]}
    assert ranker.score(tied, [0, 1]) == 1
    assert (
        ranker.score(tied | {"DocId": ["b", "a"]}, [0, 1]) == ranker.score(tied, [0, 1], ids=[9, 10]) == 0.5
    )
    assert ranker.score(graded, [1, 2, 0, 0]) == 0.5
    with pytest.raises(DataError, match="relevance_level"):
        ranker.score(graded, [1, 2, 3, 1])
    assert ranker.set_params(unanswered="skip").score(graded, [1, 2, 0, 0]) == 1
    assert ranker.set_params(relevance_level=2).score(graded, [1, 2, 0, 0]) == 0.5


@pytest.mark.parametrize(
    ("estimator", "y", "error", "message"),
    [
        (TreeSVC(), ["a", "b"], DataError, "3 examples, and y has 2"),
        (TreeSVC(), None, DataError, "requires y"),
        (TreeSVC(), ["a", "a", "a"], DataError, "at least two classes"),
        (TreeSVC(), ["a", None, "b"], InputError, r"y\[1\]"),
        (TreeSVC(), [0.5, 1.5, 2.5], DataError, "continuous"),
        (TreeSVC(), ["1", "+1", "2"], DataError, "spellings of one value"),
        (TreeSVC(), [True, 1, 2], DataError, "spellings of one value"),
        (TreeSVC(C=-1), [0, 1, 1], SettingError, "C must be above 0"),
        (TreeSVC(class_weight="even"), [0, 1, 1], SettingError, "class_weight"),
        (TreeSVC(class_weight={2: 1}), [0, 1, 1], DataError, "2 has a weight"),
        (TreeSVR(), [1, float("nan"), 2], InputError, r"y\[1\]"),
        (TreeSVR(), [1, "many", 2], InputError, r"X\[1\].*not a number"),
        (TreeKernelRidge(alpha=0), [1, 2, 3], SettingError, "alpha must be above 0"),
        (VotedPerceptron(epochs=-1), [0, 1, 1], SettingError, "epochs cannot be -1: expected a whole number"),
        (VotedPerceptron(vote="loud"), [0, 1, 1], SettingError, "identity.*sign"),
        (TreeRanker(base_score="bm25"), [0, 1, 1], DataError, "needs a column 'bm25'"),
        (TreeNystroem(n_components=0), None, SettingError, "n_components"),
        (KDEParser(), ["(S (A other))"] * 3, InputError, r"X\[0\]: these words are not the leaves"),
    ],
)
def test_bad_training_is_refused(trees, estimator, y, error, message):
    with pytest.raises(error, match=message):
        estimator.fit(trees[:3], y)
    with pytest.raises(NotFittedError):
        (estimator.predict if hasattr(estimator, "predict") else estimator.transform)(trees[:3])
