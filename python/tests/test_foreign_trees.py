"""Trees from tree-sitter and spaCy, with the real packages."""

import pytest
import spacy
import tree_sitter
import tree_sitter_python
from spacy.tokens import Doc

import treewise


def parsed(code):
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language())).parse(code.encode())


def test_tree_sitter_gives_the_structure_without_comments_and_brackets():
    found = treewise.from_tree_sitter(parsed("f(é, 1) + 2  # why").root_node.children[0].children[0])
    assert (
        str(found)
        == "(binary_operator (call (identifier f) (argument_list (identifier é) (integer 1))) + (integer 2))"
    )
    shapes = [
        treewise.from_tree_sitter(parsed(code), names=False)
        for code in ["a = b * 2", "x = y * 7", "x = y - 7"]
    ]
    assert shapes[0] == shapes[1] != shapes[2]
    assert "ERROR" in str(treewise.from_tree_sitter(parsed("x = 1\ndef ? y")))
    assert treewise.from_tree_sitter(parsed("-" * 5000 + "1")).height() > 5000
    with pytest.raises(treewise.InputTypeError):
        treewise.from_tree_sitter("x = 1")


def test_spacy_gives_the_trees_of_conll_u():
    words, tags = ["The", "dog", "slept", "\n", "Go"], ["DT", "NN", "VBD", "_SP", "VB"]
    relations = ["det", "nsubj", "ROOT", "dep", "ROOT"]
    doc = Doc(spacy.blank("en").vocab, words, tags=tags, heads=[1, 2, 2, 2, 4], deps=relations)
    first, second = (str(treewise.from_spacy(sentence)) for sentence in doc.sents)
    assert (first, second) == ("(root (nsubj (det (DT The)) (NN dog)) (VBD slept))", "(root (VB Go))")
    assert str(treewise.from_spacy(doc)) == f"(ROOT {first} {second})"
    assert str(treewise.from_spacy(doc[:2])) == "(nsubj (det (DT The)) (NN dog))"
    with pytest.raises(treewise.InputError, match="needs a parser"):
        treewise.from_spacy(spacy.blank("en")("No parse"))
