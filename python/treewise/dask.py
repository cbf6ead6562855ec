"""Work on a Dask cluster of your own, with the results of one machine. It needs ``treewise[dask]``.

Trees are read here and sent along, so the workers need treewise and none of your files, apart from word
vectors. Data is part of the task graph, so the scheduler can compute again whatever a lost worker held.
Each task takes ``n_jobs`` threads; the default of 1 leaves the parallelism to Dask.
"""

import json
import pickle
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, Unpack
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

try:
    import dask.array
    from distributed import Client
except ImportError as missing:
    raise ImportError("treewise.dask needs Dask: pip install 'treewise[dask]'") from missing

from . import _native
from ._defaults import KERNEL
from ._grammar import Grammar
from ._inputs import Sentence, Source, Table, Treebank, items_of, tree_source
from ._kernels import rows_and_columns
from ._keywords import Grid, for_rust, reading_in
from ._native import Tree
from ._parser import Parser
from ._settings import as_json, whole_number
from .errors import SettingError, _collected_warnings, _warn

if TYPE_CHECKING:
    from ._estimators import KDEParser

__all__ = ["compare", "gram", "parse"]

T = TypeVar("T")


def gram(
    X: Table,
    Y: Table | None = None,
    *,
    kernel: str = KERNEL.kernel,
    decay: float = KERNEL.decay,
    mu: float = KERNEL.mu,
    normalize: bool = KERNEL.normalize,
    chunks: int = 2000,
    n_jobs: int = 1,
) -> dask.array.Array:
    """``treewise.gram`` as a lazy Dask array, in blocks of ``chunks`` rows and columns.

    Compute it with ``client.compute(array)``, or as any other Dask array. Of a square matrix, only the
    blocks on and above the diagonal are computed.
    """
    size, (rows, columns) = whole_number("chunks", chunks), rows_and_columns(X, Y, kernel, None)
    height, width = len(rows), len(rows if columns is None else columns)
    if height == 0 or width == 0:
        empty: dask.array.Array = dask.array.zeros((height, width))
        return empty
    settings = {"kernel": kernel, "decay": decay, "mu": mu, "normalize": normalize}
    # Settled once, since a block may lack a view that others have.
    text, _ = _native.settle_kernel(rows, settings)
    name, graph = f"treewise-gram-{uuid4().hex}", dict[Any, Any]()

    def share(examples: _native.Examples, side: str) -> list[tuple[str, int]]:
        parts = [range(start, min(start + size, len(examples))) for start in range(0, len(examples), size)]
        graph.update({(f"{side}-{name}", at): examples.take(part) for at, part in enumerate(parts)})
        return [(f"{side}-{name}", at) for at in range(len(parts))]

    row_keys = share(rows, "rows")
    column_keys = row_keys if columns is None else share(columns, "columns")
    for row, row_key in enumerate(row_keys):
        for column, column_key in enumerate(column_keys):
            if columns is None and column < row:
                graph[name, row, column] = (np.transpose, (name, column, row))
            else:
                columns_or_none = None if column_key == row_key else column_key
                graph[name, row, column] = (_gram_block, row_key, columns_or_none, text, n_jobs)
    sizes = tuple(tuple(len(graph[key]) for key in keys) for keys in (row_keys, column_keys))
    return dask.array.Array(graph, name, sizes, meta=np.empty((0, 0)))


def _gram_block(
    rows: _native.Examples, columns: _native.Examples | None, kernel: str, n_jobs: int
) -> NDArray[np.float64]:
    return _native.gram(rows, columns, {"kernel": kernel}, False, (n_jobs, False))


def compare(
    client: Client,
    train: Treebank,
    *,
    dev: Treebank | None = None,
    test: Treebank | None = None,
    skip_bad: bool = False,
    n_jobs: int = 1,
    **grid: Unpack[Grid],
) -> dict[str, Any]:
    """``treewise.attach.compare``, with a task for each model, size and split."""
    reading = reading_in(grid)

    def read(trees: Treebank, name: str) -> Source:
        return (
            name,
            [],
            _native.read_trees(tree_source(trees, name, reading), None, False, skip_bad, (None, False)),
        )

    sources = [None if trees is None else read(trees, name) for trees, name in [(dev, "dev"), (test, "test")]]
    # A generator would be spent by its first use, and cannot be sent.
    settings = {name: json.loads(as_json(name, value)) for name, value in for_rust(grid).items()}
    arguments = (read(train, "train"), sources[0], sources[1], settings, skip_bad)
    experiment = _native.AttachExperiment(*arguments, (None, False))
    tasks = [(position, n_jobs) for position in range(experiment.run_count())]
    return experiment.assemble(_run_all(client, _attach_run, arguments, tasks))


def _attach_run(shared: bytes, position: int, n_jobs: int) -> str:
    return _experiment(shared, n_jobs).run_at(position, (n_jobs, False))


@lru_cache(maxsize=1)
def _experiment(shared: bytes, n_jobs: int) -> _native.AttachExperiment:
    train, dev, test, settings, skip_bad = pickle.loads(shared)
    # The client has met the same trees, and has warned.
    with _collected_warnings():
        return _native.AttachExperiment(train, dev, test, settings, skip_bad, (n_jobs, False))


def parse(
    client: Client,
    parser: "Parser | Grammar | KDEParser",
    sentences: Iterable[Sentence],
    *,
    shard_size: int = 1000,
    n_jobs: int = 1,
    **options: Any,
) -> list[Tree | None]:
    """A tree for each sentence, in order, with a task for each ``shard_size`` sentences.

    It equals ``parser.parse_many(sentences, **options)``, or a ``KDEParser``'s ``predict``.
    """
    if not hasattr(parser, "_parse_shard"):
        raise SettingError(
            f"must be a Parser, a Grammar or a KDEParser, not {type(parser).__name__}", "parser"
        )
    size, items = whole_number("shard_size", shard_size), items_of(sentences, "sentences")
    # Bad options fail here, and not on each worker.
    parser._parse_shard(("sentences", 0, []), n_jobs, **options)
    # As bytes, since Dask would look for tasks and keys inside the lists.
    shards = [pickle.dumps(items[start : start + size]) for start in range(0, len(items), size)]
    tasks = [(number * size, shard, n_jobs) for number, shard in enumerate(shards)]
    results = _run_all(client, _parse_shard, (parser, options), tasks)
    for _, messages in results:
        for message in messages:
            _warn(message)
    return [tree for trees, _ in results for tree in trees]


def _parse_shard(shared: bytes, start: int, shard: bytes, n_jobs: int) -> tuple[list[Tree | None], list[str]]:
    parser, options = _unpickled(shared)
    with _collected_warnings() as messages:
        return parser._parse_shard(("sentences", start, pickle.loads(shard)), n_jobs, **options), messages


@lru_cache(maxsize=1)
def _unpickled(shared: bytes) -> Any:
    return pickle.loads(shared)


def _run_all(
    client: Client, work: Callable[..., T], shared: object, tasks: Sequence[tuple[Any, ...]]
) -> list[T]:
    """``shared`` travels as bytes and once, and each worker unpacks it once."""
    name = f"treewise-{uuid4().hex}"
    graph: dict[Any, Any] = {(name, at): (work, f"shared-{name}", *task) for at, task in enumerate(tasks)}
    keys = list(graph)
    graph[f"shared-{name}"] = pickle.dumps(shared)
    return list(client.get(graph, keys)) if keys else []
