"""Lists and tables of examples, and which of their columns are read."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from . import _native
from ._inputs import is_data_frame, items_of
from .errors import InputTypeError

DEFAULT_VIEW = "tree"


class Columns(NamedTuple):
    """An argument's cells, by view. A plain list is one column and no table."""

    name: str
    cells: dict[str, list[Any]]
    is_table: bool

    @classmethod
    def of(cls, X: Any, name: str) -> "Columns":
        """A pandas column keeps its name. In a table, a blank cell is ``None``."""
        if is_data_frame(X) or isinstance(X, Mapping):
            keys = list(X.keys() if isinstance(X, Mapping) else X.columns)
            if len(set(map(str, keys))) < len(keys):
                raise InputTypeError("two of its columns have the same name", name)
            return cls(name, {str(key): _cells(items_of(X[key], f"{name}[{key!r}]")) for key in keys}, True)
        rows = items_of(X, name)
        if rows and all(isinstance(row, Mapping) for row in rows):
            keys = list(dict.fromkeys(key for row in rows for key in row))
            return cls(name, {str(key): _cells(row.get(key) for row in rows) for key in keys}, True)
        series_name = getattr(X, "name", None)
        return cls(
            name, {series_name if isinstance(series_name, str) and series_name else DEFAULT_VIEW: rows}, False
        )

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
        """If ``views`` is a single one, a plain list serves for it, and so do a table's only trees."""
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
