"""Declared formats, workbooks, accents, and what ``save`` may replace."""

import pickle
import unicodedata

import pytest

import treewise
from conftest import REPOSITORY
from treewise import Grammar, TreeSVC, attach

WORKBOOKS = REPOSITORY / "crates/treewise-cli/tests/reference/workbooks"
TREES = ["(S (N café))", "(S (N thé))"]


@pytest.mark.parametrize("name", ["book.xlsx", "book.ods"])
def test_a_workbook_is_a_table(name):
    assert treewise.read_examples(WORKBOOKS / name, sheet="Trees").y == ["TRUE", "FALSE"]
    assert str(treewise.read_trees(WORKBOOKS / name, sheet=2)[0]) == "(S (N café))"
    assert "café" in str(Grammar.induce(WORKBOOKS / name, rare=0, sheet="Trees"))
    with pytest.raises(treewise.DataError, match="sheet="):
        treewise.read_examples(WORKBOOKS / name)


def test_a_format_and_a_separator_override_the_ending(write, trees):
    path = write("trees.conllu", ["label^tree", *(f"x^{tree}" for tree in trees[:20])])
    assert treewise.read_trees(path, format="table", separator="^") == trees[:20]
    model = attach.Model.train(path, model="frequency", format="table", separator="^")
    assert model.evaluate(path, format="table", separator="^") == model.evaluate(trees[:20])
    for name in ["format", "separator"]:
        with pytest.raises(treewise.SettingError) as caught:
            treewise.read_trees(path, **{name: "nonsense"})
        assert caught.value.name == name
    with pytest.raises(TypeError, match="seperator"):
        Grammar.induce(trees, seperator=",")


def test_decomposed_accents_are_the_same_words_and_come_back_as_they_came():
    decomposed = [unicodedata.normalize("NFD", tree) for tree in TREES]
    assert (treewise.gram(decomposed, TREES) == treewise.gram(TREES, list(TREES))).all()
    model = TreeSVC().fit(TREES, [0, 1])
    assert (model.decision_function(decomposed) == model.decision_function(TREES)).all()
    tree = Grammar("S -> 'café' [1]").parse(["cafe\u0301"])
    assert tree.leaves() == pickle.loads(pickle.dumps(tree)).leaves() == ["cafe\u0301"]


def test_a_model_replaces_only_a_model(write, tmp_path):
    model, data, saved = TreeSVC().fit(TREES, [0, 1]), write("data", TREES), tmp_path / "saved"
    model.save(saved)
    model.save(saved)
    for save, path, cause in [
        (model.save, data, "a model replaces only a model"),
        (Grammar("S -> 'a' [1]").save, saved, "only a model replaces one"),
        (model.save, tmp_path / "model.json", "no .json file"),
    ]:
        with pytest.raises(treewise.TreewiseError, match=cause):
            save(path)
    assert len(treewise.read_trees(data)) == 2
    assert TreeSVC.load(saved).predict(TREES).tolist() == [0, 1]


def test_keywords_settle_a_table_s_quotes_and_commas(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text('label,v\na,"1,200"\nb,"3,400"\n')
    assert treewise.read_examples(path, comma="thousands").X[0] == {"v": "1200"}
    path.write_text('label,word\na,"Go\nb,home"\n')
    assert treewise.read_examples(path, quoting="text").y == ["a", "b"]
    with pytest.raises(ValueError, match="one of csv, text"):
        treewise.read_examples(path, quoting="none")
