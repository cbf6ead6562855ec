"""Attachment, grammars and bracket scores, each against the command."""

import math
import pickle

import nltk
import pytest

import treewise
from conftest import SAMPLE, command, command_json, without_times
from treewise import DataError, Grammar, SettingError, Tree, TreewiseWarning, attach, evalb

TOY = "S -> S 'and' S [0.2] | 'this' [0.5] | 'that' [0.3]"


def test_the_experiment_equals_the_command(trees):
    result = attach.compare(
        trees, sizes=[40, 80], splits=2, paths_from="subset", seed=3, decay=0.3, max_epochs=2
    )
    flags = ["--sizes", "40,80", "--splits", 2, "--paths-from", "subset", "--seed", 3, "--lambda", 0.3]
    assert without_times(result) == without_times(
        command_json("attach", "compare", *flags, "--max-epochs", 2)
    )
    assert len(result["runs"]) == 16


def test_a_model_of_attachment_from_each_side(trees, tmp_path, write):
    train, test, path = write("train", trees[:200]), write("test", trees[200:]), tmp_path / "model"
    model = attach.Model.train([tree.to_nltk() for tree in trees[:200]], model="contextual", tags_only=True)
    figures = pickle.loads(pickle.dumps(model)).evaluate(trees[200:])
    assert figures["accuracy"] > 70
    model.save(path)
    assert figures.items() <= command_json("attach", "eval", path, test).items()
    command("attach", "train", "--train", train, "--model", "contextual", "--tags-only", "-o", path)
    assert attach.Model.load(path).evaluate([test]) == figures


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": [1]}, "size is not a setting"),
        ({"models": ["svm"]}, "late-closure"),
        ({"models": "perceptron"}, "expected a sequence"),
        ({"sizes": [0]}, "a size must be"),
        ({"splits": 0}, "splits must be"),
    ],
)
def test_a_bad_grid_is_named(trees, settings, message):
    with pytest.raises(SettingError, match=message):
        attach.compare(trees, **settings)


def test_a_tree_without_tags_is_named_or_skipped(trees):
    given = [*trees[:20], "(S (NP we) (VP won twice))"]
    with pytest.raises(treewise.InputError, match=r"trees\[20\]"):
        attach.Model.train(given)
    with pytest.warns(TreewiseWarning, match=r"skipped trees\[20\]"):
        attach.Model.train(given, skip_bad=True)


def test_a_grammar_agrees_with_nltk():
    grammar, words = Grammar(TOY), ["this", "and", "that", "and", "this"]
    theirs = list(nltk.InsideChartParser(nltk.PCFG.fromstring(str(grammar))).parse(words))
    parses = grammar.k_best(words, 10)
    assert {parse.tree for parse in parses} == {Tree(tree) for tree in theirs}
    assert [parse.log_probability for parse in parses] == pytest.approx(
        [math.log(tree.prob()) for tree in theirs]
    )
    assert grammar.log_probabilities([words]) == pytest.approx(
        [math.log(sum(tree.prob() for tree in theirs))]
    )


def test_grammars_equal_the_command(trees, tmp_path):
    path = tmp_path / "grammar"
    Grammar.induce(trees, parent_annotation=True, horizontal_markov=1).save(path)
    assert path.read_text() == command(
        "grammar", "induce", SAMPLE, "--parent-annotation", "--horizontal-markov", 1
    )
    grammar = pickle.loads(pickle.dumps(Grammar.load(path)))
    for decode in ("viterbi", "brackets"):
        expected = command("grammar", "parse", path, SAMPLE, "--input", "trees", "--decode", decode)
        assert [str(tree) for tree in grammar.parse_many(trees, decode=decode)] == expected.splitlines()
    expected = command("grammar", "sample", path, "-n", 5, "--max-words", 9, "--seed", 2)
    assert [str(tree) for tree in grammar.sample(5, max_words=9, seed=2)] == expected.splitlines()


def test_every_form_of_a_sentence(trees):
    grammar, tree = Grammar.induce(trees), trees[1]
    forms = [tree, str(tree), tree.to_nltk(), tree.leaves(), tuple(tree.pos()), " ".join(tree.leaves())]
    assert [parse.leaves() for parse in set(grammar.parse_many(forms))] == [tree.leaves()]
    with pytest.raises(treewise.InputTypeError, match=r"sentences\[1\]: expected a word, not 3"):
        grammar.parse_many(["a", ["a", 3]])


def test_a_failed_parse_keeps_its_place():
    with pytest.warns(TreewiseWarning, match=r'sentences\[2\]: no parse: the word "or"'):
        parses = Grammar(TOY).parse_many(["this", "", "this or that"])
    assert parses[:2] == [Tree("(S this)"), None]
    assert parses[2].leaves() == ["this", "or", "that"]


def test_reestimation_reaches_the_relative_frequencies():
    grammar, curve = Grammar(TOY).reestimate(["this", "this and that"])
    assert curve == sorted(curve)
    assert grammar.log_probabilities(["this", "that"]) == pytest.approx([math.log(2 / 4), math.log(1 / 4)])


def test_a_bad_grammar_has_a_place():
    with pytest.raises(treewise.InputError, match="undefined") as caught:
        Grammar("S -> A [1]\nA -> B [1]")
    assert caught.value.line == 2


def test_evalb_equals_the_command(trees, write):
    gold = [Tree("TOP", [tree]) for tree in trees]
    test, rival = (
        Grammar.induce(trees, parent_annotation=annotated).parse_many(trees) for annotated in (False, True)
    )
    files = [write(name, parses) for name, parses in [("gold", gold), ("test", test), ("other", rival)]]
    params = write("params", ["DELETE_LABEL TOP", "CUTOFF_LEN 8"])
    result = evalb(
        [parse.to_nltk().pformat(margin=20) for parse in gold],
        test,
        params=params,
        against=rival,
        samples=200,
    )
    expected = command_json("evalb", *files[:2], "-p", params, "--against", files[2], "--samples", 200)
    assert result.pop("report") == command("evalb", *files[:2], "-p", params)
    assert result.pop("against").items() <= expected["against"].items()
    assert result.items() <= expected.items()
    assert evalb(files[0], files[0], params="collins")["gold_brackets"] == result["gold_brackets"]


def test_evalb_counts_failures_and_refuses_unequal_lists(trees):
    with pytest.warns(TreewiseWarning):
        assert evalb(trees[:3], [None, trees[1], ""])["skipped"] == 2
    with pytest.raises(DataError, match="3 gold trees and 2 parses"):
        evalb(trees[:3], trees[:2])


def test_evalb_takes_the_gold_punctuation_and_gives_the_mean_of_sentences():
    gold, test = ["(S (NP (N a) (N b)) (, ,) (VP (V c)))"], ["(S (NP (N a) (N b) (N ,)) (V c))"]
    assert evalb(gold, test, params="collins", gold_punctuation=True)["f1"] == pytest.approx(80)
    spans = evalb(gold, test, params="collins", gold_punctuation=True, nontrivial_spans=True)
    assert spans["mean_sentence_f1"] == 100


def test_evalb_names_the_item_at_fault(write):
    good, rival = "(S (A a) (B b))", "(S (A a) (B c))"
    with pytest.warns(TreewiseWarning) as warned:
        evalb([good] * 3, [good, good, rival], against=[good, "(S (A a) (B b)", good], samples=10)
    messages = [str(warning.message) for warning in warned]
    assert any(message.startswith("test[2]:1:") and "where gold[2] has" in message for message in messages)
    assert any(message.startswith("against[1]:1:") for message in messages)
    with (
        pytest.raises(treewise.InputError, match=r"gold\.mrg:3 has") as caught,
        pytest.warns(TreewiseWarning),
    ):
        evalb(write("gold.mrg", [good] * 3), [good, rival, rival], max_errors=0)
    assert caught.value.source == "test[2]"


def test_word_classes_are_a_dict(trees, tmp_path, write):
    ours, theirs, classes = tmp_path / "ours", tmp_path / "theirs", {"verb": ["VB*"], "noun": ("NN", "NNS")}
    attach.Model.train(trees[:30], classes=classes).save(ours)
    flags = [
        "--train",
        write("train", trees[:30]),
        "--classes",
        write("classes", ["verb VB*", "noun NN NNS"]),
    ]
    command("attach", "train", *flags, "-o", theirs)
    assert ours.read_bytes() == theirs.read_bytes()
