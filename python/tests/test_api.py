"""The defaults, fitted attributes and errors of settings in the public classes and functions."""

import inspect
import re

import pytest

import treewise
from conftest import command
from treewise import Grammar, KDEParser, Reranker, SettingError, TreeSVC, attach


@pytest.mark.parametrize(
    ("call", "keyword", "name", "flag"),
    [
        (treewise.gram, "decay", "gram", "--lambda"),
        (TreeSVC, "tol", "train", "--tolerance"),
        (treewise.RecursiveClassifier, "recipe", "train", "--recipe"),
        (KDEParser, "cv", "kde train", "--cv"),
        (Grammar.induce, "cleaning", "grammar induce", "--cleaning"),
        (treewise.evalb, "samples", "evalb", "--samples"),
    ],
)
def test_a_signature_shows_the_default_of_the_command(call, keyword, name, flag):
    shown = re.search(rf"^ +{flag} <.*?\[default:\s+(.*?)\]", command(*name.split(), "-h"), re.M | re.S)
    assert str(inspect.signature(call).parameters[keyword].default) == shown[1]


@pytest.mark.parametrize(
    ("name", "attributes"),
    [
        ("TreeSVC", "classes_ kernel_ support_size_ views_"),
        ("VotedPerceptron", "classes_ kernel_ support_size_ views_"),
        ("RecursiveClassifier", "classes_ validation_loss_ views_"),
        ("TreeSVR", "kernel_ support_size_ views_"),
        ("TreeKernelRidge", "kernel_ support_size_ views_"),
        ("TreeNystroem", "component_indices_ kernel_ normalization_ views_"),
    ],
)
def test_the_fitted_attributes(trees, name, attributes):
    fitted = getattr(treewise, name)().fit(trees[:4], [0, 1] * 2)
    assert {member for member in vars(fitted) if member.endswith("_")} == {
        "n_features_in_",
        *attributes.split(),
    }


@pytest.mark.parametrize("kind", [Reranker, attach.Model, treewise.Explanation])
def test_a_class_without_a_constructor_says_where_it_comes_from(kind):
    with pytest.raises(TypeError, match="comes from"):
        kind()


CALLS = {
    "svc": lambda trees, **settings: TreeSVC(**settings).fit(trees, [0, 1] * 10),
    "network": lambda trees, **settings: treewise.RecursiveClassifier(**settings).fit(trees, [0, 1] * 10),
    "kde": lambda trees, **settings: KDEParser(**settings).fit(trees),
    "attach": attach.Model.train,
    "reranker": Reranker.train,
    "grammar": Grammar.induce,
    "parse": lambda trees, **settings: treewise.Parser().parse(trees[0], **settings),
    "steps": lambda trees, **settings: treewise.Parser().steps(trees[0], **settings),
}
BAD_SETTINGS = {
    "svc": {"decay": 2, "C": 0, "tol": 0, "class_weight": {0: -1}},
    "network": {"units": 0, "batch_size": 0, "max_epochs": 0, "learning_rate": 0, "patience": 0},
    "kde": {"cv": 1, "k_best": 0, "max_rules": 0, "penalties": [0], "grammar_weights": [], "kernel": "sst"},
    "attach": {"decay": 2, "max_height": 0, "contextual_epochs": 0, "classes": "nouns NN"},
    "reranker": {"decay": 2, "epochs": 0, "k_best": 1, "folds": 1},
    "grammar": {"rare": -1},
    "parse": {"reranker": "my.model", "beam": 0},
    "steps": {"rivals": -1},
}


@pytest.mark.parametrize(("call", "name"), [(call, name) for call in CALLS for name in BAD_SETTINGS[call]])
def test_a_bad_setting_is_called_by_its_keyword(trees, call, name):
    with pytest.raises(SettingError) as caught:
        CALLS[call](trees[:20], **{name: BAD_SETTINGS[call][name]})
    assert caught.value.name == name
