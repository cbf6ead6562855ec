"""Reading treebanks and files of examples."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from . import _native
from ._inputs import Reading, StrPath, TextFile
from ._native import Tree
from .errors import InputTypeError


class Dataset(NamedTuple):
    """Examples from a file. A list is ``None`` if no example has a value for it."""

    X: list[dict[str, Any]]
    """Each example's views by name. The estimators take it as it is, and so does ``pandas.DataFrame``."""
    y: list[Any] | None
    """The labels, as the file spells them."""
    qid: list[Any] | None
    ids: list[Any] | None


def text_files(path: StrPath | Iterable[StrPath], reading: Reading) -> list[TextFile]:
    paths = list(path) if isinstance(path, Iterable) and not isinstance(path, str) else [path]
    if not paths or not all(isinstance(item, str | os.PathLike) for item in paths):
        raise InputTypeError("expected a path, or a list of one or more", "path")
    return [(item, reading) for item in paths]


def read_trees(
    path: StrPath | Iterable[StrPath],
    *,
    clean: bool = False,
    view: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    separator: str | None = None,
    quoting: str | None = None,
    comma: str | None = None,
    sheet: str | int | None = None,
    skip_bad: bool = False,
    n_jobs: int | None = None,
) -> list[Tree]:
    """The trees of files or folders, plain or compressed, in any dialect that the command reads.

    ``clean`` applies ``Tree.cleaned``; of CoNLL-U it gives the trees whose leaves are the ``FORM`` column,
    in place of the views for kernels. ``view`` names the view to take from a file of examples.
    With ``skip_bad``, a malformed tree gives a warning instead of an ``InputError``.

    Every function that reads trees or examples from files takes these:

    encoding
        That of all files without a byte-order mark, if it is not UTF-8, such as ``"windows-1252"``.
    format
        ``"brackets"``, ``"conllu"``, ``"kelp"``, ``"svmlight"``, ``"table"`` or ``"jsonl"``. By default, a
        file's ending and its contents tell.
    separator
        What stands between the cells of a table, such as ``";"``. By default, what suits its rows.
    quoting
        ``"csv"`` if a table's quotes enclose its cells, or ``"text"``. By default, what suits its rows.
    comma
        What the comma of ``1,234`` is in a table: ``"decimal"``, ``"thousands"`` or ``"list"``. By default,
        what its columns show.
    sheet
        The name of a workbook's sheet, or its number from 1. By default, the only one with data.
    """
    reading = Reading(
        encoding=encoding, format=format, separator=separator, quoting=quoting, comma=comma, sheet=sheet
    )
    return _native.read_trees(("path", text_files(path, reading), []), view, clean, skip_bad, (n_jobs, False))


def sample_trees(*, clean: bool = False) -> list[Tree]:
    """A small treebank of English, model-written and model-labelled: for trying things out."""
    return _native.read_trees(None, None, clean, False, (None, False))


def read_examples(
    path: StrPath | Iterable[StrPath],
    *,
    label: str | None = None,
    query: str | None = None,
    id: str | None = None,
    label_from: str | None = None,
    ignore_label: str | int | None = None,
    clean: bool = False,
    encoding: str | None = None,
    format: str | None = None,
    separator: str | None = None,
    quoting: str | None = None,
    comma: str | None = None,
    sheet: str | int | None = None,
    skip_bad: bool = False,
    n_jobs: int | None = None,
) -> Dataset:
    """The examples in files of SVM-Light-TK or KeLP, or in CSV, TSV, a workbook, JSON Lines or CoNLL-U.

    ``label``, ``query`` and ``id`` name the columns that hold them, where the names are not usual ones or
    several columns could be meant. A dense vector is a list, and a sparse one a dict. ``label_from`` takes
    the labels from each tree's ``"root"`` or each ``"folder"``, and examples with ``ignore_label`` are left
    out. The other keywords are those of ``read_trees``.
    """
    reading = Reading(
        encoding=encoding, format=format, separator=separator, quoting=quoting, comma=comma, sheet=sheet
    )
    columns = {"label": label, "query": query, "id": id, "label_from": label_from, "clean": clean}
    columns["ignore_label"] = None if ignore_label is None else str(ignore_label)
    rows = _native.read_examples(text_files(path, reading), columns, skip_bad, (n_jobs, False))

    def column(position: int) -> list[Any] | None:
        values = [row[position] for row in rows]
        return values if any(value is not None for value in values) else None

    return Dataset([row[0] for row in rows], column(1), column(2), column(3))
