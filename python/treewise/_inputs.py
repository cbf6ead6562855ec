"""Lists, arrays, columns and tables, laid out for Rust. Their items are read there."""

import ast
import os
import re
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, NamedTuple, Protocol, TypeAlias, TypedDict

from ._native import Tree
from .errors import InputTypeError


class _NltkTree(Protocol):
    def label(self) -> Any: ...


class Reading(TypedDict, total=False):
    """The keywords of every function that reads trees from files, as ``read_trees`` describes them."""

    encoding: str | None
    format: str | None
    separator: str | None
    quoting: str | None
    comma: str | None
    sheet: str | int | None


TreeLike: TypeAlias = str | Tree | _NltkTree | ast.AST
"""A string in brackets, a ``Tree``, an ``nltk.Tree`` or a node of Python's syntax."""
Progress: TypeAlias = bool | Callable[[str, int, int], object]
"""``True`` for a line on standard error, or a function of the stage, the work done and the total."""
StrPath: TypeAlias = str | os.PathLike[str]
Treebank: TypeAlias = StrPath | Iterable[os.PathLike[str]] | Iterable[TreeLike]
Sentence: TypeAlias = TreeLike | Iterable[str] | Iterable[tuple[str, str]]
Table: TypeAlias = Iterable[Any]
TextFile: TypeAlias = tuple[StrPath, Reading]
Source: TypeAlias = tuple[str, list[TextFile], list[Any]]
StudyTable: TypeAlias = tuple[list[str], list[tuple[str, ...]], int, list[int]]
"""The names of the columns, the rows as text, and the positions of the columns of text and of items."""
Texts: TypeAlias = tuple[list[str] | None, StudyTable | None, Source | None, bool]
"""The texts if there are any, their table, their trees, and whether malformed trees are skipped."""
Items: TypeAlias = tuple[str, int | None, list[Any]]
"""An argument's name, the position in it of the first of some items (none for a lone item), and those."""


class Parse(NamedTuple):
    """A tree, and the natural log of its probability."""

    tree: Tree
    log_probability: float


def best_trees(lists: list[list[tuple[Tree, float]]]) -> list[Tree | None]:
    return [parses[0][0] if parses else None for parses in lists]


def is_nltk_tree(value: object) -> bool:
    return isinstance(value, list) and hasattr(value, "label")


def is_data_frame(value: object) -> bool:
    return hasattr(value, "columns") and not isinstance(value, type)


def items_of(values: Any, name: str) -> list[Any]:
    """The items of one column. A lone string or ``nltk.Tree`` would fall apart into its parts."""
    if isinstance(values, str | Tree | ast.AST) or is_nltk_tree(values):
        raise InputTypeError("expected several items, not a single one; put it in a list", name)
    if is_data_frame(values):
        if len(values.columns) != 1:
            raise InputTypeError(f"expected one column, not {len(values.columns)}", name)
        values = values[next(iter(values.columns))]
    shape = getattr(values, "shape", (0,))
    if len(shape) != 1:
        # NumPy takes nltk.Tree objects apart if they have equally many children.
        if shape[1:] != (1,) or any(is_nltk_tree(row[0]) for row in values):
            raise InputTypeError(
                f"expected an array of one dimension, not of the shape {shape}; give several views as a "
                "DataFrame, and make an array of nltk.Tree with numpy.fromiter(trees, object)",
                name,
            )
        values = values[:, 0]
    if isinstance(values, Mapping | Set | bytes) or not isinstance(values, Iterable):
        raise InputTypeError(f"expected a list, an array or a column, not {type(values).__name__}", name)
    if hasattr(values, "isna") and hasattr(values, "tolist"):
        return [None if blank else value for value, blank in zip(values.tolist(), values.isna(), strict=True)]
    return list(values)


def tree_source(trees: StrPath | Iterable[Any], name: str, reading: Reading) -> Source:
    """A lone string is a path, and strings in a list are trees."""
    for keyword in reading.keys() - Reading.__annotations__:
        raise TypeError(f"got an unexpected keyword argument {keyword!r}")
    if isinstance(trees, str | os.PathLike):
        if isinstance(trees, str) and trees.lstrip().startswith("(") and not os.path.exists(trees):
            raise InputTypeError(
                "expected a path or several trees, not a single tree; put it in a list", name
            )
        return name, [(trees, reading)], []
    items = items_of(trees, name)
    are_paths = all(isinstance(item, os.PathLike) for item in items)
    return (name, [(path, reading) for path in items], []) if are_paths else (name, [], items)


def optional_source(trees: StrPath | Iterable[Any] | None, name: str, reading: Reading) -> Source | None:
    return None if trees is None else tree_source(trees, name, reading)


def named_items(values: object, name: str) -> Items:
    return name, 0, items_of(values, name)


def one_sentence(sentence: Any) -> Items:
    """Several sentences would be read as the tokens of one."""
    if is_data_frame(sentence):
        sentence = items_of(sentence, "sentence")
    if (
        isinstance(sentence, Iterable)
        and not isinstance(sentence, str | Mapping | Set)
        and not is_nltk_tree(sentence)
    ):
        sentence = list(sentence)
        if any(isinstance(token, str) and re.search(r"\s", token, re.ASCII) for token in sentence):
            raise InputTypeError("a token holds a space; for several sentences, use parse_many", "sentence")
    return "sentence", None, [sentence]
