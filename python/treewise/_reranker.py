"""Choosing among the k best parses."""

from collections.abc import Iterable, Mapping
from typing import Any, Self, Unpack

from . import _native
from ._defaults import ARGUMENTS, RERANKER
from ._inputs import Parse, Progress, Reading, StrPath, Treebank, TreeLike, tree_source


class Reranker:
    """Adds what a learner makes of each parse to its parser's score. Give it to ``Parser.parse``.

    ``training`` has the figures of ``treewise rerank train --json``; a loaded model has none.
    """

    _model: _native.Reranker
    training: dict[str, Any] | None

    def __init__(self) -> None:
        raise TypeError("a Reranker comes from Reranker.train or Reranker.load")

    @classmethod
    def _of(cls, model: _native.Reranker, training: dict[str, Any] | None = None) -> Self:
        reranker = cls.__new__(cls)
        reranker._model, reranker.training = model, training
        return reranker

    @classmethod
    def train(
        cls,
        trees: Treebank,
        *,
        learner: str = RERANKER.learner,
        voters: int | None = None,
        epochs: int | None = None,
        decay: float | None = None,
        units: int | None = None,
        folds: int | None = None,
        k_best: int | None = None,
        beam: int | None = None,
        parser: Mapping[str, float] | None = None,
        seed: int = ARGUMENTS.seed,
        skip_bad: bool = False,
        n_jobs: int | None = None,
        progress: Progress = False,
        **reading: Unpack[Reading],
    ) -> Self:
        """Trains a parser for each fold of the trees, and learns from its parses of those that it left out.

        ``parser`` has the settings of ``Parser.train`` for them, which should be those of the parser to be
        reranked. ``learner`` is ``"perceptron"`` or ``"recursive"``. The others are the flags of
        ``treewise rerank train``.
        """
        learning = {"learner": learner, "voters": voters, "epochs": epochs, "decay": decay, "units": units}
        lists = {"folds": folds, "k_best": k_best, "beam": beam, "seed": seed, **(parser or {})}
        source, job = tree_source(trees, "trees", reading), (n_jobs, progress)
        return cls._of(*_native.Reranker.fit(source, learning | {"seed": seed}, lists, skip_bad, job))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Reads a file from ``save`` or from ``treewise rerank train``."""
        return cls._of(_native.Reranker.load(path))

    def save(self, path: StrPath) -> None:
        """Writes a file for ``load``, ``treewise rerank apply`` and ``treewise parse --rerank``."""
        self._model.save(path)

    def rerank(self, parses: Iterable[tuple[TreeLike, float]]) -> list[Parse]:
        """One sentence's parses, from any parser and with its log scores, in a new order."""
        return [Parse(*parse) for parse in self._model.rerank([(tree, score) for tree, score in parses])]
