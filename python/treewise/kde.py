"""The experiment of ``treewise kde compare``: a grammar alone against its predicted scores."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack, cast

from . import _native
from ._grammar import Grammar
from ._inputs import Progress, Reading, StrPath, Treebank, optional_source, tree_source
from .errors import SettingError
from .rna import Strand

__all__ = ["compare"]


class Comparing(Reading, total=False):
    """The flags of ``treewise kde compare``, with the names that ``KDEParser`` has for them."""

    models: Iterable[str]
    grammar: Grammar
    max_words: int
    task: str
    filters: Iterable[str]
    rename: Mapping[str, str]
    count: int
    estimator: str
    grammar_weights: Iterable[float]
    kernel: str
    penalties: Iterable[float]
    rank: int
    floor: float
    max_rules: int
    pre_image: str
    k_best: int
    output_kernel: str
    cv: int
    random_state: int
    parent_annotation: bool
    horizontal_markov: int | None
    terminals: str
    rare: int
    cleaning: str


def compare(
    train: Treebank | Iterable[Strand] | None = None,
    *,
    dev: Treebank | Iterable[Strand] | None = None,
    test: Treebank | Iterable[Strand] | None = None,
    report: StrPath | None = None,
    skip_bad: bool = False,
    n_jobs: int | None = None,
    progress: Progress = False,
    **keywords: Unpack[Comparing],
) -> dict[str, Any]:
    """Trains each of the ``models``, and gives the ``runs`` and ``contrasts`` of the command's ``--json``.

    Without ``train``, the trees come from the generator of a ``task`` or from ``grammar``. With it, the
    models learn over ``grammar`` or an induced one, and are measured on ``test``, or else on every tenth
    tree, up to ``max_words``. ``report`` is a file for an HTML page.

    >>> result = compare(task="crossing", count=100, models=["scfg", "kde"])
    >>> [run["model"] for run in result["runs"]]
    ['scfg', 'kde']
    """
    settings: dict[str, Any] = dict(keywords)
    reading = cast(
        Reading, {name: settings.pop(name) for name in keywords if name in Reading.__annotations__}
    )
    if train is not None:
        sets = (
            tree_source(train, "train", reading),
            optional_source(dev, "dev", reading),
            optional_source(test, "test", reading),
        )
        return _native.compare_on_data(sets, settings, report, skip_bad, (n_jobs, progress))
    if dev is not None or test is not None:
        raise SettingError("is needed with dev or test", "train")
    return _native.compare_generated(settings, report, (n_jobs, progress))
