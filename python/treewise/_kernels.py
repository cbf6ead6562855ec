"""Gram matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._defaults import KERNEL
from ._inputs import Progress, Table
from ._tables import Columns

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def gram(
    X: Table,
    Y: Table | None = None,
    *,
    kernel: str = KERNEL.kernel,
    decay: float = KERNEL.decay,
    mu: float = KERNEL.mu,
    normalize: bool = KERNEL.normalize,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> NDArray[np.float64]:
    """The kernel between each item of ``X`` and each of ``Y``, or of ``X`` again.

    Parameters
    ----------
    X, Y
        Trees in a list, an array or a column, taken as written; or a table with a column for each view.
    kernel
        ``st``, ``sst``, ``sst-leaves``, ``pt``, or an expression such as
        ``"2*sst(grct, lambda=0.3, height=4) + linear(bow)"``.
    decay, mu
        λ, for larger fragments, and μ, for deeper ones of ``pt``, where the expression has none.
    normalize
        Whether each tree is scaled to length 1.
    n_jobs
        The number of threads; by default, one for each core. It changes no result.
    progress
        ``True`` for a line on standard error, or a function of the stage, the work done and the total.

    Returns
    -------
    An array of the shape ``(len(X), len(Y))``, as ``SVC(kernel="precomputed")`` takes it.
    """
    rows, columns = rows_and_columns(X, Y, kernel, n_jobs)
    settings = {"kernel": kernel, "decay": decay, "mu": mu, "normalize": normalize}
    return _native.gram(rows, columns, settings, True, (n_jobs, progress))


def rows_and_columns(
    X: Table, Y: Table | None, kernel: str, n_jobs: int | None
) -> tuple[_native.Examples, _native.Examples | None]:
    rows = Columns.of(X, "X")
    if Y is None:
        return rows.for_kernel(kernel, n_jobs), None
    columns = Columns.of(Y, "Y")
    # A table names the views, and the other side follows it.
    is_swapped = columns.is_table and not rows.is_table
    leader, follower = (columns, rows) if is_swapped else (rows, columns)
    first = leader.for_kernel(kernel, n_jobs)
    second = follower.for_views(leader.views_for(first, kernel), kernel, n_jobs)
    return (second, first) if is_swapped else (first, second)
