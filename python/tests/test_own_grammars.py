"""Clause grammars, RNA, and the rest of kernel dependency estimation."""

import math
import pickle

import pytest
from sklearn.base import clone

import treewise
from conftest import REPOSITORY
from treewise import Grammar, KDEParser, KDEStringPredictor, rna

KNUDSEN_HEIN = Grammar.load(REPOSITORY / "docs/rna.pcfg")
KNOWN = [rna.Strand("GGGAAACCC", "(((...)))", "one"), rna.Strand("GCGAAAACGCA", "(((....))).")] * 5


def test_clauses_parse_sample_and_pickle():
    grammar = pickle.loads(
        pickle.dumps(Grammar("1 :: s --> w(X), w(X). 0.25 :: w(a) --> [a]. 0.75 :: w(b) --> [b]."))
    )
    assert grammar.log_probabilities(["a a"]) == pytest.approx([math.log(0.0625)])
    assert grammar.expected_counts("b b") == [1, 0, 2]
    assert {" ".join(tree.leaves()) for tree in grammar.sample(100)} == {"a a", "b b"}
    with pytest.raises(treewise.DataError, match=r"limit.*n\(X\) --> n\(s\(X\)\)"):
        Grammar("1 :: s --> n(z). n(X) --> n(s(X)). n(z) --> [a].").parse("a")


def test_reestimation_respects_brackets():
    grammar = Grammar("S -> L 'c' | 'a' R\nL -> 'a' 'b'\nR -> 'b' 'c'")
    assert "S -> L 'c' [0.75]" in str(grammar.reestimate(["((a b) c)"] * 3 + ["(a (b c))"])[0])
    assert "S -> L 'c' [0.75]" in str(grammar.reestimate(["((a b) c)"], prior=1)[0])


def test_a_grammar_learns_and_folds_strands(tmp_path):
    (tmp_path / "known.dbn").write_text("".join(f"{strand}\n" for strand in KNOWN))
    assert rna.read(tmp_path / "known.dbn") == KNOWN
    grammar, _ = KNUDSEN_HEIN.reestimate(KNOWN, prior=1)
    assert rna.fold(grammar, ["gggaaaccc"]) == [rna.Strand("gggaaaccc", "(((...)))")]
    assert rna.score(KNOWN, rna.fold(grammar, KNOWN))["f1"] == 100
    with pytest.raises(treewise.InputError, match=r"strands\[1\].*is no base"):
        rna.fold(grammar, ["GC", "G1"])


def test_kde_over_a_grammar_predicts_strands_and_keeps_the_grammar(tmp_path):
    model = KDEParser(grammar=KNUDSEN_HEIN, grammar_weights=[1]).fit(KNOWN)
    assert model.predict(KNOWN) == KNOWN and model.score(KNOWN) == 1
    model.save(tmp_path / "rna.model")
    loaded = KDEParser.load(tmp_path / "rna.model")
    assert loaded.predict(KNOWN) == clone(loaded).fit(KNOWN).predict(KNOWN) == KNOWN
    with pytest.raises(treewise.SettingError, match="grammar is needed for RNA"):
        KDEParser().fit(KNOWN)
    with pytest.raises(treewise.SettingError, match="rare is for an induced grammar"):
        KDEParser(grammar=KNUDSEN_HEIN, rare=3).fit(KNOWN)


def test_compare_generates_or_takes_data(tmp_path):
    result = treewise.kde.compare(
        task="crossing", count=400, models=["scfg", "kde"], report=tmp_path / "r.html"
    )
    assert result["contrasts"][0]["interval"][0] > 0 and "Worst mistakes" in (tmp_path / "r.html").read_text()
    runs = treewise.kde.compare(KNOWN, test=KNOWN[:2], grammar=KNUDSEN_HEIN, models=["scfg"])["runs"]
    assert [(run["sentences"], run["f1"]) for run in runs] == [(2, 100)]
    assert treewise.kde.compare(treewise.sample_trees(), models=["scfg"])["runs"][0]["f1"] > 70
    with pytest.raises(treewise.SettingError, match="count is not a setting"):
        treewise.kde.compare(KNOWN, count=5)


def test_strings_are_predicted_saved_and_pickled(tmp_path):
    words = [a + b + c for a in "bcdf" for b in "aeio" for c in "gklm"]
    model = KDEStringPredictor().fit(words[1:], [f"{word}s" for word in words[1:]])
    model.save(tmp_path / "strings.model")
    for same in [
        model,
        pickle.loads(pickle.dumps(model)),
        KDEStringPredictor.load(tmp_path / "strings.model"),
    ]:
        assert same.predict(["bag"]) == ["bags"] and same.score(["bag", "cel"], ["bags", "cel"]) == 0.5
    with pytest.raises(treewise.InputTypeError, match=r"y\[0\]"):
        model.fit(["a"], [1])
