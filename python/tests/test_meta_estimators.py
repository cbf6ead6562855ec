"""The estimators inside scikit-learn's ensembles, pipelines and searches."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostRegressor,
    BaggingClassifier,
    BaggingRegressor,
    StackingClassifier,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from treewise import (
    DataError,
    KDEParser,
    RecursiveClassifier,
    TreeKernelRidge,
    TreeNystroem,
    TreeRanker,
    TreeSVC,
    TreeSVR,
    VotedPerceptron,
    as_rows,
    gram,
)

COUNT = 90


@pytest.fixture
def table(trees):
    texts = [str(tree) for tree in trees[:COUNT]]
    return pd.DataFrame({"qid": np.arange(COUNT) // 3, "other": texts[::-1], "parse": texts})


@pytest.mark.parametrize(
    "estimator",
    [
        TreeSVC(),
        VotedPerceptron(),
        RecursiveClassifier(max_epochs=1),
        TreeSVR(),
        TreeKernelRidge(),
        TreeRanker(),
        TreeNystroem(),
    ],
    ids=type,
)
def test_the_features_of_the_last_fit_are_recorded(table, estimator):
    table, y = table[:6], [0, 1, 1] * 2
    fitted = make_pipeline(clone(estimator)).fit(table, y)
    assert (fitted.n_features_in_, fitted.feature_names_in_.tolist()) == (3, ["qid", "other", "parse"])
    queries = {"qid": table["qid"]} if isinstance(estimator, TreeRanker) else {}
    for X, count in [(list(table["parse"]), 1), (table.set_axis([0, 1, 2], axis=1), 3)]:
        refitted = fitted[0].fit(X, y, **queries)
        assert refitted.n_features_in_ == count
        assert not hasattr(refitted, "feature_names_in_")


def test_the_parser_has_one_feature(table):
    parser = KDEParser(grammar_weights=[1.0]).fit(table[["parse"]][:5])
    assert (parser.n_features_in_, parser.feature_names_in_.tolist()) == (1, ["parse"])


def test_one_against_one_is_scikit_learns_on_the_gram_matrix(table, classes):
    y, matrix = classes[:COUNT], gram(table["parse"])
    theirs = OneVsOneClassifier(SVC(kernel="precomputed", tol=1e-7)).fit(matrix, y)
    for X, kernel in [(table, "sst(parse)"), (list(table["parse"]), "sst")]:
        ours = OneVsOneClassifier(TreeSVC(kernel=kernel, tol=1e-7)).fit(as_rows(X), y)
        assert np.allclose(ours.decision_function(as_rows(X)), theirs.decision_function(matrix), atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "inner"),
    [
        (BaggingClassifier, TreeSVC(C=10)),
        (BaggingRegressor, TreeSVR(C=10)),
        (AdaBoostRegressor, TreeSVR(C=10)),
    ],
)
def test_ensembles_that_resample_take_rows_or_a_table(table, classes, lengths, kind, inner):
    y = (classes if kind is BaggingClassifier else lengths)[:COUNT]

    def model(kernel):
        return kind(clone(inner).set_params(kernel=kernel), n_estimators=5, random_state=0)

    by_name = make_pipeline(FunctionTransformer(as_rows), model("sst(parse)")).fit(table, y)
    assert by_name.score(table, y) > 0.7
    for X, kernel in [(table[["parse"]], "sst"), (table[["qid", "parse"]], "sst"), (table, "sst(x2)")]:
        assert np.array_equal(model(kernel).fit(X, y).predict(X), by_name.predict(table))


@pytest.mark.parametrize(
    "ensemble",
    [
        OneVsRestClassifier(TreeSVC(C=10)),
        CalibratedClassifierCV(TreeSVC(C=10), cv=2),
        VotingClassifier([("a", TreeSVC(C=10)), ("b", TreeSVC(C=3)), ("c", VotedPerceptron(epochs=3))]),
        StackingClassifier([("a", TreeSVC(C=10)), ("b", VotedPerceptron(epochs=3))], cv=2),
        VotingRegressor([("a", TreeSVR(C=10)), ("b", TreeKernelRidge(alpha=0.1))]),
    ],
    ids=type,
)
def test_other_ensembles_take_lists_and_tables_as_they_are(table, classes, lengths, ensemble):
    y = (lengths if isinstance(ensemble, VotingRegressor) else classes)[:COUNT]
    on_list, on_table = list(table["parse"]), table[["qid", "parse"]]
    fitted = clone(ensemble).fit(on_table, y)
    assert fitted.score(on_table, y) > 0.8
    assert np.array_equal(clone(ensemble).fit(on_list, y).predict(on_list), fitted.predict(on_table))


def test_a_weight_may_be_for_a_class_that_a_fold_lacks(trees):
    X, y = trees[:12], ["a", "b", "b"] * 4
    expected = TreeSVC(class_weight={"a": 3}).fit(X, y).decision_function(X)
    found = TreeSVC(class_weight={"a": 3, "b": 1, "rare": 9}).fit(X, y).decision_function(X)
    assert np.array_equal(found, expected)
    with pytest.raises(DataError, match="A has a weight, but the classes are: a, b"):
        TreeSVC(class_weight={"A": 3}).fit(X, y)


def test_pipelines_score_under_metadata_routing(table, trees):
    y, qid, X = [0, 1, 0] * (COUNT // 3), table["qid"], list(table["parse"])
    ranker, parser = TreeRanker().fit(X, y, qid=qid), KDEParser(grammar_weights=[1.0]).fit(trees[:20])
    folds = cross_val_score(TreeRanker(), table[["qid", "parse"]], y, groups=qid, cv=GroupKFold(2))
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(TreeRanker().set_fit_request(qid=True).set_score_request(qid=True))
        assert routed.fit(X, y, qid=qid).score(X, y, qid=qid) == ranker.score(X, y, qid=qid)
        search = GridSearchCV(routed, {"treeranker__C": [1]}, cv=GroupKFold(2), error_score="raise")
        assert search.fit(X, y, qid=qid, groups=qid).best_score_ == pytest.approx(folds.mean())
        assert make_pipeline(parser).score(trees[:5]) == parser.score(trees[:5])
        with pytest.raises(ValueError, match="sample_weight"):
            routed.score(X, y, qid=qid, sample_weight=y)
