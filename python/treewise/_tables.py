"""Lists and tables of examples, and which of their columns are read."""

import ast
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from . import _native
from ._inputs import Table, is_data_frame, is_nltk_tree, items_of
from .errors import InputError, InputTypeError

DEFAULT_VIEW = "tree"


class Row(dict[str, Any]):
    """An example's cells by view. A plain dict in a list would be a vector."""


def as_rows(X: Table) -> list[list[Row]]:
    """Trees or a table as a matrix of one column, whose cells are the whole examples.

    ``OneVsOneClassifier``, ``BaggingClassifier``, ``BaggingRegressor`` and ``AdaBoostRegressor`` turn their
    input into a matrix before an estimator sees it. This form goes through them with its columns' names.

    >>> as_rows(["(N dog)", "(N cat)"])
    [[{'tree': '(N dog)'}], [{'tree': '(N cat)'}]]
    """
    cells = Columns.of(X, "X").cells
    if len({len(column) for column in cells.values()}) > 1:
        raise InputError("its columns differ in length", "X")
    return [[Row(zip(cells, row, strict=True))] for row in zip(*cells.values(), strict=True)]


class Columns(NamedTuple):
    """An argument's cells, by view. A plain list is one column and no table."""

    name: str
    cells: dict[str, list[Any]]
    is_table: bool
    has_names: bool = False
    """Whether it is a table whose columns came with text for names."""

    @classmethod
    def of(cls, X: Any, name: str) -> "Columns":
        """A pandas column keeps its name. In a table, a blank cell is ``None``."""
        if isinstance(X, Columns):
            return X
        if _is_matrix_with_trees(X):
            return cls(name, {f"x{number}": _cells(column) for number, column in enumerate(X.T)}, True)
        if is_data_frame(X) or isinstance(X, Mapping):
            keys = list(X.keys() if isinstance(X, Mapping) else X.columns)
            if len(set(map(str, keys))) < len(keys):
                raise InputTypeError("two of its columns have the same name", name)
            return cls._table(name, {key: items_of(X[key], f"{name}[{key!r}]") for key in keys})
        rows = [row[0] if _holds_row(row) else row for row in items_of(X, name)]
        if rows and all(isinstance(row, Mapping) for row in rows):
            keys = list(dict.fromkeys(key for row in rows for key in row))
            return cls._table(name, {key: [row.get(key) for row in rows] for key in keys})
        series_name = getattr(X, "name", None)
        return cls(
            name, {series_name if isinstance(series_name, str) and series_name else DEFAULT_VIEW: rows}, False
        )

    @classmethod
    def _table(cls, name: str, columns: dict[Any, list[Any]]) -> "Columns":
        cells = {str(key): _cells(values) for key, values in columns.items()}
        return cls(name, cells, True, all(isinstance(key, str) for key in columns))

    def holds_sentences(self) -> bool:
        """Whether it is a plain list, most of whose items are strings of several words and no trees."""
        cells = [] if self.is_table else next(iter(self.cells.values()))
        texts = (cell.strip() for cell in cells if isinstance(cell, str))
        return 2 * sum(" " in text and not text.startswith("(") for text in texts) > len(cells)

    def for_kernel(
        self, kernel: str | None, n_jobs: int | None, also: Collection[str] = ()
    ) -> _native.Examples:
        """For a kernel that is yet to pick its views; without one, for a network, which reads all trees."""
        examples, faults = self._read(kernel, n_jobs)
        if faults:
            _raise_among(faults, [*self.views_for(examples, kernel), *also])
        return examples

    def views_for(self, examples: _native.Examples, kernel: str | None) -> list[str]:
        """Those that the kernel picks among ``examples``, which were made from these columns."""
        if len(self.cells) == 1 or not examples:
            return list(self.cells)
        if kernel is None:
            return examples.tree_views()
        return _native.settle_kernel(examples, {"kernel": kernel})[1]

    def for_views(self, views: Collection[str], kernel: str | None, n_jobs: int | None) -> _native.Examples:
        """If ``views`` is a single one, a plain list serves for it, and so does a column called ``tree``."""
        sole = next(iter(views)) if len(set(views)) == 1 else None
        columns = self
        if sole is not None and not self.is_table:
            columns = self._replace(cells={sole: next(iter(self.cells.values()))})
        examples, faults = columns._read(kernel, n_jobs)
        if sole is not None and sole not in columns.cells and (adopted := examples.adopted_as(sole)):
            examples, views = adopted[0], [adopted[1]]
        _raise_among(faults, views if self.is_table else columns.cells)
        return examples

    def _read(
        self, kernel: str | None, n_jobs: int | None
    ) -> tuple[_native.Examples, list[tuple[str, Exception]]]:
        columns = list(self.cells.items())
        return _native.Examples.from_columns(self.name, columns, self.is_table, str(kernel), (n_jobs, False))


def _holds_row(value: object) -> bool:
    return type(value) is list and len(value) == 1 and isinstance(value[0], Row)


def _is_matrix_with_trees(X: Any) -> bool:
    """As scikit-learn makes of a table, and not as NumPy does when it takes ``nltk.Tree`` objects apart."""
    if is_data_frame(X) or getattr(X, "ndim", 1) != 2 or X.shape[1] < 2 or X.dtype.kind not in "OU":
        return False
    return not any(map(is_nltk_tree, X.flat)) and any(
        isinstance(cell, _native.Tree | ast.AST) or (isinstance(cell, str) and cell.lstrip().startswith("("))
        for cell in X.flat
    )


def _cells(values: Iterable[Any]) -> list[Any]:
    def is_blank(value: Any) -> bool:
        # By name, since neither pandas nor NumPy need be loaded.
        kind = type(value).__name__
        return kind in ("NAType", "NaTType") or (kind.startswith("float") and value != value)

    return [None if is_blank(value) else value for value in values]


def _is_among(column: str, views: Iterable[str]) -> bool:
    """As a kernel finds them: in any letter case, and joined by ``+``."""
    return any(column.lower() == part.strip().lower() for view in views for part in (view, *view.split("+")))


def _raise_among(faults: list[tuple[str, Exception]], views: Collection[str]) -> None:
    for column, fault in faults:
        if _is_among(column, views):
            raise fault
