"""What the estimators share: reading ``X`` and ``y``, model files and explanations."""

from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._defaults import ARGUMENTS
from .._encoders import EncoderLike
from .._inputs import Progress, StrPath, Table, items_of
from .._keywords import parameters
from .._settings import whole_number
from .._tables import DEFAULT_VIEW, Columns
from ..errors import DataError, FileError, InputError, SettingError
from .explanation import Explanation

Seed: TypeAlias = int | np.random.RandomState | None
Data: TypeAlias = tuple[
    _native.Examples, list[str] | None, list[str] | None, list[float] | None, list[float] | None
]
Scores: TypeAlias = NDArray[np.float64]
Weights: TypeAlias = Iterable[float] | None

# Under this kernel, a string need not be a tree.
OF_TEXT = "spectrum"

# Under metadata routing, Pipeline.score needs its last step to know this argument, even if it is not given.
NO_SAMPLE_WEIGHT = {"sample_weight": None}


class Reading(NamedTuple):
    """Which columns of a table count. Without ``views``, the kernel is yet to pick them."""

    kernel: str | None
    views: list[str] | None
    marked: Collection[str] = ()
    base_score: str | None = None
    parses: bool = False
    """Whether a plain list may hold sentences."""


@parameters
class TreeEstimator(BaseEstimator):
    n_jobs: int | None = None
    progress: Progress = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = tags.input_tags.string = True
        return tags

    def _note_features(self, columns: Columns | None) -> None:
        """The attributes that scikit-learn asks for. A plain list, or no columns at all, is one feature."""
        self.n_features_in_ = 1 if columns is None else len(columns.cells)
        if columns is not None and columns.has_names:
            self.feature_names_in_ = np.array(list(columns.cells), dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)

    @property
    def _job(self) -> tuple[int | None, Progress]:
        return self.n_jobs, self.progress

    def _settings(self) -> dict[str, Any]:
        """The parameters that Rust reads."""
        settings: dict[str, Any] = self.get_params(deep=False)
        del settings["n_jobs"], settings["progress"]
        seed = settings.get("random_state", ARGUMENTS.seed)
        if not isinstance(seed, Integral):
            try:
                settings["random_state"] = check_random_state(seed).randint(2**31 - 1)
            except ValueError:
                raise SettingError(f"cannot be {seed!r}", "random_state") from None
        return settings


def texts_of(values: object, name: str, count: int) -> list[str]:
    """Labels or queries, as a file would hold them."""
    items = items_of(values, name)
    if len(items) != count:
        raise DataError(f"there are {count} examples, and {name} has {len(items)} values")
    for row, item in enumerate(items):
        if item is None or not np.isscalar(item) or item != item:
            raise InputError(f"expected a name or a number, not {item!r}", f"{name}[{row}]")
    return [str(item) for item in items]


def numbers_of(values: list[Any], name: str) -> list[float]:
    def number(row: int, value: Any) -> float:
        try:
            return float(value)
        except (TypeError, ValueError):
            raise InputError(f"expected a number, not {value!r}", f"{name}[{row}]") from None

    return [number(row, value) for row, value in enumerate(values)]


def weighted(data: Data, sample_weight: Weights) -> Data:
    if sample_weight is None:
        return data
    weights = numbers_of(items_of(sample_weight, "sample_weight"), "sample_weight")
    if len(weights) != len(data[0]):
        raise DataError(f"there are {len(data[0])} examples, and sample_weight has {len(weights)} values")
    return *data[:4], weights


class Predictor(TreeEstimator):
    """An estimator whose model is one of ``treewise train``."""

    _task: ClassVar[str]
    # It trains the first. The others have no class for this task, so it loads their files too.
    _learners: ClassVar[tuple[str, ...]]
    _model: _native.Predictor
    _facts: dict[str, Any]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _settings(self) -> dict[str, Any]:
        return {"task": self._task, "learner": self._learners[0], **super()._settings()}

    def _adopt(self, model: _native.Predictor) -> Self:
        self._model, self._facts = model, model.facts()
        self.views_: list[str] = self._facts["views"]
        return self

    def _data(self, columns: Columns, y: object, qid: Iterable[Any] | None, reading: Reading) -> Data:
        scores = None
        if (name := reading.base_score) is not None:
            if name not in columns.cells:
                raise DataError(f"{columns.name} needs a column {name!r} with the base scores")
            scores = numbers_of(columns.cells.pop(name), f"{columns.name}[{name!r}]")
        kernel = OF_TEXT if reading.parses and not columns.is_table else reading.kernel
        if reading.views is None:
            examples = columns.for_kernel(kernel, self.n_jobs, reading.marked)
        else:
            examples = columns.for_views([*reading.views, *reading.marked], kernel, self.n_jobs)
        labels = None if y is None else texts_of(y, "y", len(examples))
        return examples, labels, None if qid is None else texts_of(qid, "qid", len(examples)), scores, None

    def _new_data(self, X: Table, y: object = None, qid: Iterable[Any] | None = None) -> Data:
        check_is_fitted(self)
        roles = self._facts["columns"]
        marked = roles["marking"]["views"] if roles["marking"] else []
        reading = Reading(self._facts["kernel"], self.views_, marked, roles["base_score"], "parsing" in roles)
        return self._data(Columns.of(X, "X"), y, qid, reading)

    def _training_data(
        self, X: Table, y: object, qid: Iterable[Any] | None, settings: dict[str, Any]
    ) -> Data:
        if y is None:
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        kernel, columns = (
            None if settings["learner"] == "recursive" else settings["kernel"],
            Columns.of(X, "X"),
        )
        reading = Reading(
            kernel, None, settings.get("mark", ()), settings.get("base_score"), columns.holds_sentences()
        )
        self._note_features(columns)
        return self._data(columns, y, qid, reading)

    def _fit(
        self, X: Table, y: object, qid: Iterable[Any] | None = None, sample_weight: Weights = None
    ) -> Self:
        settings = self._settings()
        train = weighted(self._training_data(X, y, qid, settings), sample_weight)
        return self._adopt(_native.Predictor.fit(train, None, None, settings, self._job)[0])

    def _class_named(self, text: str) -> Any:
        return text

    def _scores(self, data: Data, as_probabilities: bool = False) -> Scores:
        return self._model.scores(data, as_probabilities, self._job)

    def save(self, path: StrPath) -> None:
        """Writes a file for ``load``, and for ``treewise predict`` and ``treewise explain``."""
        check_is_fitted(self)
        self._model.save(path)

    @classmethod
    def load(cls, path: StrPath, *, encoder: "EncoderLike | None" = None) -> Self:
        """Reads a file from ``save`` or from ``treewise train``.

        The file holds the model and not how it was trained, so only the kernel, the learner and the
        columns' roles are set. The other parameters, such as ``C``, are left at their defaults. ``encoder``
        is as for ``Parser.load``.
        """
        model = _native.Predictor.load(path, {"encoder": encoder})
        facts = model.facts()
        if facts["task"] != cls._task or facts["learner"] not in cls._learners:
            cause = f"this model learnt to {facts['task']} by {facts['learner']}, which is no {cls.__name__}"
            raise FileError(cause, str(path))
        estimator = cls()
        marking = facts["columns"]["marking"] or {}
        known = facts | facts["columns"] | {f"mark_{key}": value for key, value in marking.items()}
        known |= {"mark": marking.get("views"), "stop_words": marking.get("stop_words")}
        known |= facts["columns"].get("parsing", {}) | {"label_from": None, "encoder": encoder}
        estimator.set_params(**{name: known[name] for name in estimator.get_params() if known.get(name)})
        estimator.set_params(**model.kernel_parameters(DEFAULT_VIEW) or {})
        return estimator._adopt(model)


class KernelPredictor(Predictor):
    def _adopt(self, model: _native.Predictor) -> Self:
        super()._adopt(model)
        self.kernel_: str | None = self._facts["kernel"]
        self.support_size_: int | None = self._facts["support"]
        return self

    def explain(self, X: Table | None = None, *, top: int = ARGUMENTS.top) -> list[Explanation]:
        """The ``top`` fragments and training examples behind the prediction for each item of ``X``.

        Without ``X``, those that weigh most in the model, for each class.
        """
        return self._explain(None if X is None else self._new_data(X), top)

    def _explain(self, data: Data | None, top: int) -> list[Explanation]:
        check_is_fitted(self)
        explanations = self._model.explain(data, whole_number("top", top), self._job)
        return [Explanation._of(explanation, self._class_named) for explanation in explanations]
