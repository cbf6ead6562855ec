"""Models pass between the package and the command, in both directions."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import treewise
from conftest import KEPT_MODELS, SAMPLE, command, command_json
from treewise import FileError, KDEParser, TreeRanker, TreeSVC, TreeSVR

EXAMPLES = KEPT_MODELS / "predictor-examples.tsv"

TWINS = [
    (TreeSVC(kernel="pt", C=3, mu=0.3), ["--kernel", "pt", "-C", 3, "--mu", 0.3]),
    (
        treewise.VotedPerceptron(epochs=2, random_state=4),
        ["--learner", "perceptron", "--epochs", 2, "--seed", 4],
    ),
    (
        treewise.RecursiveClassifier(units=8, max_epochs=3),
        ["--learner", "recursive", "--units", 8, "--max-epochs", 3],
    ),
    (TreeSVR(epsilon=0.3, fit_intercept=False), ["--task", "regress", "--epsilon", 0.3, "--no-bias"]),
    (treewise.TreeKernelRidge(alpha=0.5), ["--task", "regress", "--learner", "ridge", "-C", 2]),
]


@pytest.mark.parametrize(("estimator", "flags"), TWINS, ids=lambda value: type(value).__name__)
def test_each_side_trains_the_others_model(trees, tmp_path, estimator, flags):
    table = pd.DataFrame({"label": [len(tree.leaves()) % 3 for tree in trees], "parse": trees})
    data, ours, theirs = tmp_path / "data.csv", tmp_path / "ours", tmp_path / "theirs"
    table.to_csv(data, index=False)
    estimator.fit(table["parse"], table["label"]).save(ours)
    command("train", data, *flags, "-o", theirs)
    assert command_json("predict", ours, data) == command_json("predict", theirs, data)
    assert np.array_equal(type(estimator).load(theirs).predict(trees), estimator.predict(trees))


def test_a_ranker_keeps_its_marking_and_base_score(tmp_path, write):
    table, ours, theirs = pd.read_csv(EXAMPLES, sep="\t"), tmp_path / "ours", tmp_path / "theirs"
    ranker = TreeRanker(mark=["first", "second"], stop_words=["The"], base_score="prior", order="full")
    ranker.fit(table.drop(columns="label"), table["label"]).save(ours)
    flags = ["--mark", "first,second", "--stop-words", write("stop", ["the"]), "--base-score", "prior"]
    command("train", EXAMPLES, *flags, "--order", "full", "-o", theirs)
    expected = command_json("predict", theirs, EXAMPLES)
    assert command_json("predict", ours, EXAMPLES) == expected
    loaded = TreeRanker.load(theirs)
    assert (loaded.mark, loaded.base_score, loaded.stop_words) == (["first", "second"], "prior", ["the"])
    assert loaded.predict(table).tolist() == expected["predictions"]
    assert loaded.evaluate(table, table["label"])["mrr"] == expected["mrr"]


def test_a_parser_from_each_side(trees, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    parser = KDEParser(estimator="ridge", penalties=[30], terminals="tags").fit(SAMPLE)
    parser.save(ours)
    command("kde", "train", SAMPLE, "--penalty", 30, "--terminals", "tags", "-o", theirs)
    assert ours.read_bytes() == theirs.read_bytes()
    loaded = KDEParser.load(theirs)
    assert (loaded.estimator, loaded.penalties, loaded.terminals) == ("ridge", [30], "tags")
    expected = command("kde", "parse", ours, SAMPLE, "--input", "trees").splitlines()
    assert [str(tree) for tree in loaded.predict([tree.pos() for tree in trees])] == expected


def test_the_wrong_file_is_refused_by_name(trees, classes, tmp_path):
    path = tmp_path / "model"
    TreeSVC().fit(trees, classes).save(path)
    with pytest.raises(FileError, match="learnt to classify by svm, which is no TreeSVR"):
        TreeSVR.load(path)
    with pytest.raises(FileError, match='of the kind "predictor"'):
        KDEParser.load(path)
    with pytest.raises(FileError, match="predicts strings"):
        KDEParser.load(KEPT_MODELS / "kde-1-strings.model")
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(FileError, match="cut short") as caught:
        TreeSVC.load(path)
    assert caught.value.filename == str(path)


def test_explanations_equal_the_command_and_add_up(trees, classes, tmp_path, write):
    model = TreeSVC(kernel="sst + pt").fit(trees, classes)
    model.save(tmp_path / "model")
    expected = command_json("explain", tmp_path / "model", write("trees", trees[:3]), "--top", 4)[
        "explanations"
    ]
    with pytest.warns(treewise.TreewiseWarning, match="the fragments of pt cannot be listed"):
        explanations, of_model = model.explain(trees[:3], top=4), model.explain(top=1)
    scores = model.decision_function(trees[:3]).max(axis=1)
    for explanation, theirs, score in zip(explanations, expected, scores, strict=True):
        assert explanation.bias + sum(part["contribution"] for part in explanation.parts) == pytest.approx(
            score
        )
        assert json.dumps([explanation.label, explanation.support]) == json.dumps(
            [theirs["class"], theirs["support"]]
        )
        assert [str(fragment.tree) for fragment in explanation.fragments] == [
            it["fragment"] for it in theirs["fragments"]
        ]
        assert classes[int(explanation.support[0]["id"])] == explanation.support[0]["label"]
    assert "SBAR" in str(of_model[0].fragments[0].tree)


def test_an_explanation_shows_itself_with_words_as_text():
    trees = ["(S (A <script>) (B x))", "(S (C y) (D z))"]
    explanation = TreeSVC().fit(trees, ["<b>", "other"]).explain(trees[:1])[0]
    page = explanation._repr_html_()
    assert explanation.draw("svg") in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b><" not in page
    assert "[<script>]" in explanation.draw()


def test_an_explanation_pickles(trees):
    explanation = TreeSVC().fit(trees[:4], [3, 5, 3, 5]).explain(trees[:1])[0]
    copy = pickle.loads(pickle.dumps(explanation))
    assert (copy.label, copy.fragments) == (3, explanation.fragments)
    assert [copy.draw(), copy.draw("tikz")] == [explanation.draw(), explanation.draw("tikz")]
    assert copy._repr_html_() == explanation._repr_html_()
    with pytest.raises(treewise.SettingError, match="text, svg or tikz"):
        copy.draw("png")


@pytest.mark.parametrize(
    ("view", "given", "shown"),
    [
        ("tree", {"decay": 0.2}, {"kernel": "sst", "decay": 0.2}),
        (
            "tree",
            {"kernel": "pt", "mu": 0.7, "normalize": False},
            {"kernel": "pt", "mu": 0.7, "normalize": False},
        ),
        ("tree", {"kernel": "norm(st + sst(height=2, lambda=0.4))"}, {"kernel": "norm(st + sst(height=2))"}),
        ("tree", {"kernel": "st(lambda=0.1) + sst"}, {"kernel": "st(lambda=0.1) + sst(lambda=0.4)"}),
        ("a(b, mu=1)", {"decay": 0.3}, {"kernel": 'sst("a(b, mu=1)")', "decay": 0.3}),
    ],
)
def test_a_loaded_model_has_the_parameters_of_its_kernel(trees, tmp_path, view, given, shown):
    X, y = {view: trees[:10]}, range(10)
    model = TreeSVR(**given).fit(X, y)
    model.save(tmp_path / "model")
    loaded = TreeSVR.load(tmp_path / "model")
    assert loaded.get_params() == TreeSVR(**shown).get_params()
    assert clone(loaded).fit(X, y).kernel_ == loaded.kernel_ == model.kernel_
    if "lambda" not in loaded.kernel:
        assert "lambda=0.15" in loaded.set_params(decay=0.15).fit(X, y).kernel_
