"""Encoders and language models from Python: the command's results, and functions of the user's own."""

import io
import json
import os
import pickle
import zlib

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import treewise
from conftest import CHECKPOINTS, SAMPLE, command, python, run
from treewise import DataError, Encoder, KDEParser, LanguageModel, Parser, SettingError, attach

GPT2, ROBERTA = CHECKPOINTS / "gpt2", CHECKPOINTS / "roberta"
SMALL = {"encoder_epochs": 2, "encoder_hidden": 64}
SMALL_FLAGS = ["--encoder-epochs", 2, "--encoder-hidden", 64]
TO_MEMORISE = {"encoder_epochs": 20, "encoder_hidden": 128, "encoder_dropout": 0}
STORY = "The horse raced past the barn. It didn't fall."
downloads = pytest.mark.skipif("TREEWISE_DOWNLOADS" not in os.environ, reason="it downloads 1 GB")


def hashed(words):
    return [np.random.default_rng(zlib.crc32(word.encode())).normal(size=40) for word in words]


def looking_ahead(words):
    return np.array(hashed(words)) + hashed([*words[1:], ""])


def test_an_encoder_gives_the_states_of_the_transformers_library():
    encoder, expected = (
        Encoder(ROBERTA, layers=[0, 2], precision="full"),
        json.loads((ROBERTA / "expected.json").read_text()),
    )
    arrays = pickle.loads(pickle.dumps(encoder)).encode_many([case["words"] for case in expected] + [[]])
    assert (arrays.pop().shape, encoder.is_causal) == ((0, 2, 16), False)
    for case, array in zip(expected, arrays, strict=True):
        np.testing.assert_allclose(array, np.reshape(case["states"], (-1, 2, 16)), atol=5e-4)
        assert (encoder(case["words"]) == array).all()
    with pytest.raises(treewise.InputTypeError, match="list of tokens"):
        encoder("raw text")


def test_the_language_models_columns_are_the_commands():
    table = command("surprisal", "--lm", GPT2, "--split-sentences", "--context", "item", input=STORY)
    expected = pd.read_csv(io.StringIO(table), sep="\t")
    for model in [GPT2, str(GPT2), pickle.loads(pickle.dumps(LanguageModel(GPT2)))]:
        found = pd.DataFrame(Parser().surprisal(STORY, lm=model, context="item"))
        assert list(found) == list(expected)
        np.testing.assert_allclose(found[["lm_surprisal", "lm_entropy"]], expected.iloc[:, -2:], atol=1e-6)
    with pytest.raises(SettingError, match="lm"):
        Parser().surprisal(STORY, context="item")


def test_each_side_trains_the_same_models(tmp_path):
    models = {
        ("kde", "train"): KDEParser(encoder=GPT2, **SMALL).fit(SAMPLE),
        ("parser", "train", "--epochs", 1): Parser.train(SAMPLE, epochs=1, encoder=Encoder(GPT2), **SMALL),
        ("attach", "train"): attach.Model.train(SAMPLE, encoder=str(GPT2), **SMALL),
    }
    for line, model in models.items():
        command(*line, "--train", SAMPLE, "--encoder", GPT2, *SMALL_FLAGS, "-o", tmp_path / "command.model")
        pickle.loads(pickle.dumps(model)).save(tmp_path / "python.model")
        assert (tmp_path / "python.model").read_bytes() == (tmp_path / "command.model").read_bytes()


def test_a_chart_parser_is_an_estimator_and_a_parser(trees, tmp_path):
    estimator = clone(KDEParser(encoder=Encoder(ROBERTA), **SMALL)).fit(trees, dev=trees[:20])
    assert estimator.score(trees[:20]) == pytest.approx(estimator.selection_["dev"]["f1"] / 100)
    estimator.save(tmp_path / "m")
    parser, loaded = Parser.load(tmp_path / "m"), KDEParser.load(tmp_path / "m")
    assert (loaded.encoder_hidden, loaded.layers) == (64, [1, 2])
    assert parser.parse_many(["It didn't.", ""]) == loaded.predict(["It did n't .", ""])
    assert (
        str(parser.k_best("It didn't.", 3)[0].tree)
        == command("parse", "--model", tmp_path / "m", input="It didn't.").strip()
    )
    for call in [parser.steps, parser.surprisal]:
        with pytest.raises(DataError, match="chart parser"):
            call("It fell.")
    with pytest.raises(SettingError, match="takes no estimator"):
        KDEParser(encoder=ROBERTA, estimator="ridge").fit(trees)


def test_any_function_is_an_encoder(trees, tmp_path):
    estimator = KDEParser(encoder=looking_ahead, **TO_MEMORISE).fit(trees)
    assert pickle.loads(pickle.dumps(estimator)).score(trees) == estimator.score(trees) > 0.7
    estimator.save(tmp_path / "m")
    assert Parser.load(tmp_path / "m", encoder=looking_ahead).parse_many(trees[:5]) == estimator.predict(
        trees[:5]
    )
    with pytest.raises(DataError, match="refuses other weights"):
        Parser.load(tmp_path / "m", encoder=hashed)
    assert "load it in Python" in run("parse", "--model", tmp_path / "m", input="It fell.").stderr


def test_a_causal_function_makes_the_word_by_word_parser_more_accurate(trees):
    def f1(**encoder):
        parses = Parser.train(trees, epochs=1, **encoder).parse_many(trees, beam=12)
        return treewise.evalb(trees, parses, params="collins", gold_punctuation=True)["f1"]

    assert f1(encoder=hashed, **TO_MEMORISE) > f1() + 3


def test_a_function_that_looks_ahead_cannot_inform_attachments(trees):
    for train in [Parser.train, attach.Model.train]:
        with pytest.raises(SettingError, match="must be causal"):
            train(trees, encoder=looking_ahead, **SMALL)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda words: hashed(words)[1:], "gave the shape"),
        (lambda words: np.ones((len(words), len(words))), "differ in size"),
        (lambda words: hashed(words) if len(words) < 9 else 1 / 0, "ZeroDivisionError"),
        (lambda words: np.array(hashed(words)) * (1 if len(words) < 9 else np.nan), "NaN"),
    ],
)
def test_a_faulty_function_is_named(trees, function, cause):
    with pytest.raises(DataError, match=cause):
        KDEParser(encoder=function, **SMALL).fit(trees)


def test_vectors_beyond_the_budget_go_to_disk_and_change_nothing(tmp_path):
    """They take 400 MB."""
    code = """
import os, numpy, treewise
os.environ["TMPDIR"] = {folder!r}
noise = numpy.random.default_rng(0).normal(size=(50, 10, 1000)).astype("float32")
trees = treewise.sample_trees()
trees *= 20_000 // sum(len(tree.leaves()) for tree in trees)
encoder = lambda words: noise[[len(word) for word in words]]
parser = treewise.KDEParser(encoder=encoder, encoder_epochs=1, encoder_hidden=64)
treewise.memory.set_budget({budget})
try:
    print(parser.fit(trees).selection_)
except treewise.FileError as error:
    print(error)
"""
    missing = str(tmp_path / "missing")
    held = python(code.format(folder=missing, budget=None))
    assert python(code.format(folder=str(tmp_path), budget=500_000_000)) == held
    assert "TMPDIR sets another folder" in python(code.format(folder=missing, budget=500_000_000))
    assert "train_loss" in held


@downloads
def test_the_accurate_parser_is_the_commands():
    text, parser = "She put the book that she had read on the shelf.", Parser(accurate=True)
    tree = parser.parse(text)
    assert f"{tree}\n" == command("parse", "--accurate", input=text)
    phrases = [" ".join(phrase.leaves()) for phrase in tree.subtrees("PP")]
    assert (phrases, [tag for _, tag in tree.pos()][:4]) == (["on the shelf"], ["PRP", "VBD", "DT", "NN"])
    rows = json.loads(command("surprisal", "--accurate", "--json", input=text))["words"]
    assert pickle.loads(pickle.dumps(parser)).surprisal(text)["entropy"] == [row["entropy"] for row in rows]
    assert parser.surprisal(text)["entropy"] != Parser().surprisal(text)["entropy"]


@downloads
def test_gpt2_gives_the_surprisals_of_wordsprobability():
    found = Parser().surprisal("The horse raced past the barn fell.", lm="openai-community/gpt2")
    assert found["lm_surprisal"] == pytest.approx(
        [4.691, 13.656, 10.623, 6.451, 1.909, 6.85, 23.559], abs=0.01
    )
