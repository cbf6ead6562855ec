"""``encoding=`` wherever a text file is read."""

import pytest

import treewise
from conftest import SAMPLE
from treewise import attach

TREES = "".join([line for line in SAMPLE.read_text("utf-8").splitlines(True) if line.startswith("(")][:20])
SMALL = {"epochs": 1, "hidden": 32, "embedding": 32}
READERS = {
    "read_trees": treewise.read_trees,
    "read_examples": treewise.read_examples,
    "induce": treewise.Grammar.induce,
    "evalb": lambda path, **keywords: treewise.evalb(path, path, against=path, samples=10, **keywords),
    "compare": lambda path, **keywords: attach.compare(
        path, dev=path, test=path, models=["frequency"], sizes=[5], **keywords
    ),
    "attach": lambda path, **keywords: attach.Model.train(path, dev=path, **keywords).evaluate(
        path, **keywords
    ),
    "parser": lambda path, **keywords: treewise.Parser.train(path, background=path, **SMALL, **keywords),
    "reranker": lambda path, **keywords: treewise.Reranker.train(
        path, folds=2, voters=2, k_best=3, beam=3, parser=SMALL, **keywords
    ),
    "kde": lambda path, **keywords: (
        treewise.KDEParser().fit(path, dev=path, **keywords).score(path, **keywords)
    ),
}


@pytest.mark.filterwarnings("ignore::treewise.TreewiseWarning")
@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_every_reader_of_trees_takes_an_encoding(read, tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text(TREES, encoding="utf-16-le")
    with pytest.raises(treewise.InputError):
        read(path)
    read(path, encoding="utf-16le")
    with pytest.raises(treewise.SettingError, match="encoding must be a name such as"):
        read(path, encoding="klingon")


def test_bytes_that_are_not_utf_8_name_their_place_and_the_keyword(tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text("(N a)\n(N łąka)", encoding="cp1250")
    with pytest.raises(
        treewise.InputError, match=r':2:4: the byte 0xB3 is not UTF-8.*encoding="windows-1252"'
    ):
        treewise.read_trees(path, skip_bad=True)
    assert str(treewise.read_trees([path], encoding="cp1250")[1]) == "(N łąka)"


def test_grammars_and_word_vectors_take_an_encoding(tmp_path):
    (tmp_path / "g.pcfg").write_text("S -> 'café' [1]", encoding="latin-1")
    assert "café" in str(treewise.Grammar.load(tmp_path / "g.pcfg", encoding="latin-1"))
    (tmp_path / "w.vec").write_text("café 1 0\nthé 1 0", encoding="latin-1")
    kernel = f"spt(vectors='{tmp_path / 'w.vec'}', encoding=latin-1)"
    assert treewise.gram(["(N café)", "(N thé)"], kernel=kernel)[0, 1] == pytest.approx(1)
