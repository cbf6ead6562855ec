"""Each tree's most similar ones."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _native
from ._defaults import KERNEL
from ._inputs import Progress, Table
from ._kernels import rows_and_columns

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from scipy.sparse import csr_matrix


def similar(
    X: Table,
    Y: Table | None = None,
    *,
    top: int | None = None,
    threshold: float | None = None,
    kernel: str = KERNEL.kernel,
    decay: float = KERNEL.decay,
    mu: float = KERNEL.mu,
    normalize: bool = KERNEL.normalize,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> dict[str, NDArray[Any]]:
    """The neighbours of each item of ``X`` in ``Y``, or among the others of ``X``, from the nearest on.

    They are its ``top`` most similar, those whose similarity reaches ``threshold``, or both. The search is
    exact, and never holds the Gram matrix. The other parameters are those of ``treewise.gram``.

    Returns
    -------
    The columns ``id``, ``neighbour`` and ``similarity``, for ``pandas.DataFrame``. The first two are
    positions.

    >>> similar(["(A (B b) (C c))", "(D d)", "(A (B b) (C e))"], threshold=0.5)["neighbour"].tolist()
    [2, 0]
    """
    import numpy as np

    settings = {"kernel": kernel, "decay": decay, "mu": mu, "normalize": normalize}
    values, others, starts = _native.neighbours(
        *rows_and_columns(X, Y, kernel, n_jobs),
        settings | {"top": top, "threshold": threshold},
        (n_jobs, progress),
    )
    ids = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return {"id": ids, "neighbour": others.astype(np.int64), "similarity": values}


def neighbour_graph(
    X: Table,
    Y: Table | None = None,
    *,
    top: int | None = None,
    threshold: float | None = None,
    kernel: str = KERNEL.kernel,
    decay: float = KERNEL.decay,
    mu: float = KERNEL.mu,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> csr_matrix:
    """The same neighbours as a sparse matrix of distances, for scikit-learn's ``metric="precomputed"``.

    The kernel is normalised, and a distance is Euclidean in its space: the root of 2 - 2 * similarity.
    Without ``Y``, each item also has itself at the distance 0, as ``KNeighborsTransformer`` gives it.
    """
    import numpy as np
    from scipy.sparse import csr_matrix

    settings = {"kernel": f"norm({kernel})", "decay": decay, "mu": mu, "top": top, "threshold": threshold}
    rows, columns = rows_and_columns(X, Y, kernel, n_jobs)
    values, others, starts = _native.neighbours(rows, columns, settings, (n_jobs, progress))
    if columns is None:
        values, others = np.insert(values, starts[:-1], 1.0), np.insert(others, starts[:-1], range(len(rows)))
        starts = starts + np.arange(len(starts))
    entries = np.sqrt((2 - 2 * values).clip(min=0)), others.astype(np.int64), starts
    return csr_matrix(entries, shape=(len(rows), len(rows if columns is None else columns)))
