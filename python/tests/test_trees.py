import ast
import copy
import errno
import gzip
import pickle
from xml.etree import ElementTree

import nltk
import numpy as np
import pandas as pd
import pytest

import treewise
from conftest import SAMPLE, command
from treewise import InputError, InputTypeError, Tree

TEXT = "(S (NP (D the) (N dog)) (VP (V ran) fast))"


def test_a_tree_answers_as_nltk_does(trees):
    for tree in [Tree(TEXT), *trees[:50]]:
        theirs = nltk.Tree.fromstring(str(tree))
        assert tree.to_nltk() == theirs
        assert Tree(theirs) == tree
        assert (tree.label(), tree.leaves(), tree.pos()) == (theirs.label(), theirs.leaves(), theirs.pos())
        assert tree.height() == theirs.height()
        assert [subtree.to_nltk() for subtree in tree.subtrees()] == list(theirs.subtrees())
        assert Tree(tree.label(), tree.children()) == tree


def test_any_word_survives_text_and_pickle():
    tree = Tree("", [Tree("a b", ["(", ")", "1\\/2", "x y", "\n", "", "\\", "é😀"]), ("word", "TAG")])
    assert tree.leaves()[-1] == "word"
    for twin in (Tree(str(tree)), pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree), eval(repr(tree))):
        assert twin == tree
        assert hash(twin) == hash(tree)


def test_a_deep_tree_needs_no_recursion():
    deep = nltk.Tree("X", ["word"])
    for _ in range(10_000):
        deep = nltk.Tree("X", [deep])
    tree = Tree(deep)
    assert tree.height() == 10_002
    assert Tree(tree.to_nltk()) == pickle.loads(pickle.dumps(tree)) == tree
    assert tree._repr_svg_() is None


def test_a_tree_that_contains_itself_is_refused():
    loop = nltk.Tree("S", [])
    loop.append(nltk.Tree("A", [loop]))
    with pytest.raises(InputError, match="contains itself"):
        Tree(loop)


KINDS = {"text": str, "treewise": lambda tree: tree, "nltk": Tree.to_nltk}
HOLDERS = {
    "list": list,
    "tuple": tuple,
    "generator": iter,
    "array": lambda items: np.fromiter(items, object),
    "series": lambda items: pd.Series(items, index=range(len(items), 0, -1), name="parse"),
    "frame": lambda items: pd.DataFrame({"parse": items}),
    "records": lambda items: [{"parse": item} for item in items],
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("holder", HOLDERS)
def test_every_kind_of_tree_in_every_holder(trees, kind, holder):
    given = [KINDS[kind](tree) for tree in trees[:12]]
    assert np.array_equal(treewise.gram(HOLDERS[holder](given)), treewise.gram(trees[:12]))
    assert np.array_equal(
        treewise.gram(HOLDERS[holder](given), trees[:3]), treewise.gram(trees[:12], trees[:3])
    )


def test_numpy_keeps_trees_and_strings_whole(trees):
    expected = treewise.gram(trees[:5])
    for array in (np.array(trees[:5]), np.array([str(tree) for tree in trees[:5]])):
        assert np.array_equal(treewise.gram(array), expected)
        assert np.array_equal(treewise.gram(array.reshape(-1, 1)), expected)


def test_nltk_trees_that_numpy_took_apart_are_refused():
    wrapped = [nltk.Tree.fromstring(text) for text in ["(TOP (S (A a) (B b)))", "(TOP (S (A a)))"]]
    with pytest.raises(InputTypeError, match="fromiter"):
        treewise.gram(np.array(wrapped, dtype=object))


@pytest.mark.parametrize("lone", [TEXT, Tree(TEXT), nltk.Tree.fromstring(TEXT)], ids=KINDS)
def test_a_lone_tree_is_not_taken_for_its_children(lone):
    with pytest.raises(InputTypeError, match="put it in a list"):
        treewise.gram(lone)


@pytest.mark.parametrize("bad", [None, float("nan"), 3, b"(S a)", "", "no tree", "(A a) (B b)", "(A \ud800)"])
def test_a_bad_item_is_named(bad):
    with pytest.raises(InputError) as caught:
        treewise.gram([TEXT, TEXT, bad])
    assert caught.value.source == "X[2]"


def test_plain_text_serves_only_a_kernel_that_reads_it():
    assert treewise.gram(["a b", "a b"], kernel="spectrum").min() == pytest.approx(1)
    with pytest.raises(InputError, match=r"^X\[0\]"):
        treewise.gram(["a b", "a b"])


def test_an_error_carries_its_place_through_pickle():
    with pytest.raises(ValueError, match=r"^Y\[1\]:2:") as caught:
        treewise.gram([TEXT], [TEXT, "(S (N a)\n  (V b)))"])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.source, error.line, error.column) == (InputError, "Y[1]", 2, 9)
    assert str(error) == str(caught.value)


def test_python_syntax_converts_in_one_call():
    def pick(flag):
        if flag:
            return 1
        return None

    tree = treewise.from_ast(pick)
    assert tree.label() == "FunctionDef"
    assert {"pick", "flag", "1", "None"} <= set(tree.leaves())
    assert Tree(ast.parse("f(x)")) == treewise.from_ast("f(x)")
    assert treewise.from_ast("a = b + 1", names=False) == treewise.from_ast("c = d + 2", names=False)
    assert treewise.gram([ast.parse("a = 1"), ast.parse("a = 1")])[0, 1] == pytest.approx(1)


@pytest.mark.parametrize(
    "pair", [("a[1:]", "a[:1]"), ("if a:\n b\n c", "if a:\n b\nelse:\n c"), ("1", "'1'")]
)
def test_different_programs_give_different_trees(pair):
    assert treewise.from_ast(pair[0]) != treewise.from_ast(pair[1])


def test_a_lambda_is_found_among_its_neighbours():
    first, second, third = lambda a: a + 1, lambda b: lambda c: b * c, lambda: None
    table = {
        "key": lambda d: (
            d,
            [e for e in d],
        ),
    }
    expected = ["a: a + 1", "b: lambda c: b * c", "c: b * c", ": None", "d: (d, [e for e in d])"]
    for function, text in zip([first, second, second(1), third, table["key"]], expected, strict=True):
        assert treewise.from_ast(function) == Tree(ast.parse(f"lambda {text}", mode="eval").body)
    with pytest.raises(InputError, match="cannot be found"):
        treewise.from_ast(eval("lambda: 1"))


def test_what_differs_from_nltk():
    assert Tree(nltk.Tree("S", [nltk.Tree("NP", []), "b"])) == Tree("(S NP b)")
    with pytest.raises(InputTypeError, match="expected a label"):
        Tree(TEXT).subtrees(lambda tree: True)


def test_bad_source_code_has_a_place():
    with pytest.raises(InputError) as caught:
        treewise.from_ast("a = 1\nb = = 2")
    assert (caught.value.line, caught.value.column) == (2, 5)


def test_reading_equals_the_command(tmp_path):
    packed = tmp_path / "sample.mrg.gz"
    packed.write_bytes(gzip.compress(SAMPLE.read_bytes() + b"( (S (NP-SBJ (-NONE- *)) (VP (VB go))))"))
    for clean in (False, True):
        expected = command("trees", "convert", packed, *["--clean"] * clean).splitlines()
        assert [str(tree) for tree in treewise.read_trees(packed, clean=clean)] == expected


def test_a_malformed_file_stops_or_warns(write):
    path = write("bad.mrg", [TEXT, "(S (N a)))", TEXT])
    with pytest.raises(InputError) as caught:
        treewise.read_trees(path)
    assert (caught.value.source, caught.value.line) == (str(path), 2)
    with pytest.warns(treewise.TreewiseWarning, match="bad.mrg:2:") as warned:
        assert treewise.read_trees(path, skip_bad=True)[-1] == Tree(TEXT)
    assert warned[0].filename == __file__


def test_a_missing_file_is_the_built_in_error_too(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        treewise.read_trees(tmp_path / "none.mrg")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.errno, error.filename, str(error)) == (
        errno.ENOENT,
        str(tmp_path / "none.mrg"),
        str(caught.value),
    )


def test_a_path_that_cannot_be_written_has_the_systems_number(tmp_path):
    too_long = (tmp_path / ("x" * 300), errno.ENAMETOOLONG)
    for path, number in [(tmp_path / "none" / "file", errno.ENOENT), (tmp_path, errno.EISDIR), too_long]:
        with pytest.raises(treewise.FileError) as caught:
            treewise.Grammar("S -> 'a' [1]").save(path)
        assert (caught.value.errno, caught.value.filename) == (number, str(path))


def test_pictures_equal_the_command_and_keep_words_as_text():
    tree = Tree("(S (A <script>) (B %) (C &amp;))")
    for form in ("text", "svg", "tikz"):
        assert tree.draw(form) == command("draw", "-", "--to", form, input=str(tree))
    texts = ElementTree.fromstring(tree._repr_svg_()).findall(".//{*}text")
    assert {text.text for text in texts} == {"S", "A", "B", "C", "<script>", "%", "&amp;"}
    with pytest.raises(treewise.SettingError, match="text, svg or tikz"):
        tree.draw("png")
