"""Text, lists of sentences and the tables of studies, as rows for ``Parser.surprisal``."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Any, NamedTuple

from . import _native
from ._inputs import is_data_frame, is_nltk_tree, items_of
from ._native import Tree
from ._settings import column_names
from ._tables import Columns
from .errors import DataError, InputError, InputTypeError, SettingError


def paragraphs_of(text: str) -> list[str]:
    return [paragraph for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


class Study(NamedTuple):
    rows: list[tuple[str, bool]]
    """Each text, and whether it goes on with the one before."""
    cells: dict[str, list[Any]]
    has_tokens: bool
    has_trees: bool

    @classmethod
    def of(cls, text: Any, column: object, item: object) -> "Study":
        item = column_names(item)
        cells: dict[str, list[Any]] = {}
        if column is not None:
            cells = Columns.of(text, "text").cells
            for name in [str(column), *item]:
                if name not in cells:
                    raise DataError(f"the table has no column {name!r}; its columns are: {', '.join(cells)}")
            if len({len(values) for values in cells.values()}) > 1:
                raise InputError("its columns differ in length", "text")
            values = ["" if value is None else value for value in cells[str(column)]]
        elif item or is_data_frame(text) or isinstance(text, Mapping):
            raise SettingError("must name the table's column of text", "column")
        elif isinstance(text, str):
            values = paragraphs_of(text)
        else:
            values = [text] if _is_tree(text) else items_of(text, "text")
        tokens = [_native.tokens_of(value, f"text[{row}]") for row, value in enumerate(values)]
        pairs = list(zip(values, tokens, strict=True))
        has_tokens = any(words is not None for words in tokens)
        has_trees = any(
            words is not None and (isinstance(value, str) or _is_tree(value)) for value, words in pairs
        )
        texts = [_joined(*pair, f"text[{row}]") for row, pair in enumerate(pairs)] if has_tokens else values
        keys = list(zip(*(cells[name] for name in item), strict=True))
        continues = _continuations(texts, keys) if item else [False] * len(texts)
        return cls(list(zip(texts, continues, strict=True)), cells, has_tokens, has_trees)

    def carried_into(self, table: dict[str, list[Any]], origins: list[int]) -> dict[str, list[Any]]:
        """A name that is taken gets the prefix ``input_``."""
        for given, values in self.cells.items():
            name = given
            while name in table or (name != given and name in self.cells):
                name = f"input_{name}"
            table[name] = [values[row] for row in origins]
        return table


def _is_tree(value: object) -> bool:
    return isinstance(value, Tree) or is_nltk_tree(value)


def _joined(value: object, tokens: list[str] | None, source: str) -> str:
    if tokens is None and value != "":
        raise InputTypeError("where any item is a list of tokens or a tree, none can be raw text", source)
    if any(re.search(r"\s", token, re.ASCII) for token in tokens or []):
        raise InputTypeError("a token holds a space", source)
    return " ".join(tokens or [])


def _continuations(texts: list[str], keys: list[tuple[Any, ...]]) -> list[bool]:
    """An item may come again, as it does for each reader; with other words, the rows are out of order."""
    seen: dict[tuple[Any, ...], list[str]] = {}
    continues: list[bool] = []
    for key, rows in groupby(range(len(texts)), keys.__getitem__):
        words, place = [texts[row] for row in rows], f"text[{len(continues)}]"
        if None in key:
            raise InputError("this row has a blank in a column of its item", place)
        if seen.setdefault(key, words) != words:
            raise InputError(f"the item {key} began earlier with other words; sort the table by item", place)
        continues += [False] + [True] * (len(words) - 1)
    return continues
