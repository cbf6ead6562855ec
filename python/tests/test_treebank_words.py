"""What Python takes for the words of a treebank."""

from pathlib import Path

import pytest

import treewise

CONLLU = "1\tOwls\towl\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n2\thooted\thoot\tVERB\tVBD\t_\t0\troot\t_\t_\n\n"


def test_the_words_of_conllu_are_its_forms(tmp_path: Path) -> None:
    path = tmp_path / "a.conllu"
    path.write_text(CONLLU * 2)
    assert treewise.read_trees(path, clean=True)[0].pos() == [("Owls", "NNS"), ("hooted", "VBD")]
    grammar, views = treewise.Grammar.induce(path), treewise.read_trees(path)
    assert "(root (nsubj (NNS Owls)) (VBD hooted))" in str(grammar.parse("Owls hooted"))
    with pytest.raises(treewise.InputError, match="KeLP's labels"):
        treewise.Grammar.induce(views)
    with pytest.raises(treewise.InputError, match="KeLP's labels"):
        grammar.parse(views[0])


def test_syntax_needs_tags_and_kernels_do_not() -> None:
    trees = ["(S (NP the dog) (VP barks))"]
    with pytest.raises(treewise.InputError, match="no tag of their own"):
        treewise.Grammar.induce(trees, skip_bad=True)
    assert treewise.gram(trees).shape == (1, 1)
