"""Ranking the candidates of each query."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.utils import Tags

from .._defaults import ARGUMENTS, PREDICTOR
from .._inputs import Table
from .._keywords import KernelLearnerParameters, parameters
from .._settings import column_names
from .._tables import Columns
from ..errors import DataError
from .base import NO_SAMPLE_WEIGHT, Data, KernelPredictor, Reading, Scores, Seed, texts_of
from .explanation import Explanation


@parameters
class TreeRanker(KernelPredictor, KernelLearnerParameters):
    """Learns to put the better candidates of each query first. A higher ``y`` is better.

    The queries are the argument ``qid``, or else a column of ``X``, which is simpler in a grid search. Give
    them to a splitter as ``groups`` too, so that no query is cut in two.

    Parameters
    ----------
    learner
        ``"svm"``, ``"ridge"`` and ``"linear"`` take ``C``, ``"perceptron"`` takes ``epochs``, and
        ``"recursive"`` takes ``cell``, ``units`` and no kernel.
    order
        It learns from the ``"best"`` of each query against the rest, or with ``"full"`` from every two that
        differ.
    query, base_score
        The columns with the queries, and with another system's score.
    mark, mark_levels, stop_words
        Relational marking: two views, or one that holds pairs, whose shared words get ``REL-`` on so many
        nodes above them.
    relevance_level, unanswered
        For ``evaluate`` and ``score``: the least ``y`` of a right answer, by default 1 as in ``trec_eval``,
        and whether a query without one counts as ``"zero"`` or is left out (``"skip"``).

    The other parameters and the attributes are those of ``VotedPerceptron``.
    """

    __metadata_request__score = NO_SAMPLE_WEIGHT
    _task = "rank"
    _learners = ("svm", "perceptron", "ridge", "linear", "recursive")

    learner: str = PREDICTOR.learner
    C: float = PREDICTOR.C
    epochs: int = PREDICTOR.epochs
    cell: str = PREDICTOR.cell
    units: int | None = None
    order: str = PREDICTOR.order
    query: str | int = "qid"
    base_score: str | int | None = None
    mark: str | Iterable[str | int] | None = None
    mark_levels: int = ARGUMENTS.mark_levels
    stop_words: Iterable[str] | None = None
    relevance_level: float | None = None
    unanswered: str = ARGUMENTS.unanswered
    random_state: Seed = ARGUMENTS.seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _settings(self) -> dict[str, Any]:
        settings = super()._settings()
        del settings["relevance_level"], settings["unanswered"]
        return settings | {
            # Unnamed, the command finds the queries under any of their usual names.
            "query": None if self.query == "qid" else str(self.query),
            "base_score": None if self.base_score is None else str(self.base_score),
            "mark": column_names(self.mark),
        }

    def _data(self, columns: Columns, y: object, qid: Iterable[Any] | None, reading: Reading) -> Data:
        queries = columns.cells.pop(str(self.query), None) if columns.is_table else None
        examples, labels, names, scores, weights = super()._data(
            columns, y, queries if qid is None else qid, reading
        )
        # Without labels to compare or base scores to centre, a score does not depend on the query.
        if names is None and (labels is not None or scores is not None):
            raise DataError(f"ranking needs the queries: give qid, or a column {self.query!r}")
        return examples, labels, names or [""] * len(examples), scores, weights

    def fit(self, X: Table, y: Iterable[Any], *, qid: Iterable[Any] | None = None) -> Self:
        """Learns from candidates, their relevance and their queries."""
        return self._fit(X, y, qid)

    def predict(self, X: Table, *, qid: Iterable[Any] | None = None) -> Scores:
        """A score for each candidate, comparable within its query. Only base scores need the queries."""
        return self._scores(self._new_data(X, None, qid))[:, 0]

    def evaluate(
        self,
        X: Table,
        y: Iterable[Any],
        *,
        qid: Iterable[Any] | None = None,
        ids: Iterable[Any] | None = None,
    ) -> dict[str, Any]:
        """``p_at_1``, ``mrr``, ``map``, ``ndcg`` and ``misranked_pairs`` in percent, as the command gives.

        As in ``trec_eval``, of two candidates with one score, that with the later id as text comes first. The
        ids are ``ids``, a column such as ``id`` or ``docid``, or else the rows' numbers from 1.
        """
        return self._measure(X, y, qid, ids, needs_map=False)

    def _measure(
        self,
        X: Table,
        y: Iterable[Any],
        qid: Iterable[Any] | None,
        ids: Iterable[Any] | None,
        needs_map: bool,
    ) -> dict[str, Any]:
        columns = Columns.of(X, "X")
        if ids is None and columns.is_table:
            named = {name.lower(): cells for name, cells in columns.cells.items()}
            ids = next((named[name] for name in ARGUMENTS.id_names if name in named), None)
        data = self._new_data(columns, y, qid)
        names = None if ids is None else texts_of(ids, "ids", len(data[0]))
        settings = {"relevance_level": self.relevance_level, "unanswered": self.unanswered}
        return self._model.measure(data, names, settings, needs_map, self._job)

    def score(
        self,
        X: Table,
        y: Iterable[Any],
        *,
        qid: Iterable[Any] | None = None,
        ids: Iterable[Any] | None = None,
    ) -> float:
        """The mean average precision, from 0 to 1. It refuses grades for which every order scores alike."""
        return float(self._measure(X, y, qid, ids, needs_map=True)["map"]) / 100

    def explain(
        self, X: Table | None = None, *, qid: Iterable[Any] | None = None, top: int = ARGUMENTS.top
    ) -> list[Explanation]:
        """The ``top`` fragments and training examples behind each score, or without ``X`` in the model."""
        return self._explain(None if X is None else self._new_data(X, None, qid), top)
