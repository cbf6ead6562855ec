"""Predicting strings by kernel dependency estimation."""

from collections.abc import Iterable
from typing import Self

from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._defaults import STRINGS
from .._inputs import StrPath, items_of
from .._keywords import parameters
from ..errors import DataError, InputTypeError
from .base import NO_SAMPLE_WEIGHT, Seed, TreeEstimator


def _strings(values: Iterable[str], name: str) -> list[str]:
    items = items_of(values, name)
    for row, item in enumerate(items):
        if not isinstance(item, str):
            raise InputTypeError(f"expected a string, not {item!r}", f"{name}[{row}]")
    return items


def _pairs(X: Iterable[str], y: Iterable[str]) -> list[tuple[str, str]]:
    inputs, outputs = _strings(X, "X"), _strings(y, "y")
    if len(inputs) != len(outputs) or not inputs:
        raise DataError(f"there are {len(inputs)} inputs and {len(outputs)} outputs")
    return list(zip(inputs, outputs, strict=True))


@parameters
class KDEStringPredictor(TreeEstimator):
    """Predicts the k-grams of a string from another string, and joins them, as ``kde train --strings`` does.

    Parameters
    ----------
    unit, order
        The k-grams have ``order`` units, each a ``"character"`` or a ``"word"``.
    estimator, kernel, penalties, rank, cv
        As for ``KDEParser``, with ``"ridge"`` or ``"max-margin"``. A kernel sees the view ``input``.

    Attributes
    ----------
    selection_
        The ``chosen`` penalty, and the ``trials``.
    """

    __metadata_request__score = NO_SAMPLE_WEIGHT

    unit: str = STRINGS.unit
    order: int = STRINGS.order
    estimator: str = STRINGS.estimator
    kernel: str | None = None
    penalties: Iterable[float] | None = None
    rank: int = STRINGS.rank
    cv: int = STRINGS.cv
    random_state: Seed = STRINGS.random_state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def fit(
        self, X: Iterable[str], y: Iterable[str], *, dev: tuple[Iterable[str], Iterable[str]] | None = None
    ) -> Self:
        """Chooses its penalty on the inputs and outputs ``dev``, if there are any."""
        pairs = _pairs(X, y), None if dev is None else _pairs(*dev)
        self._model, self.selection_ = _native.StringModel.fit(*pairs, self._settings(), self._job)
        self._note_features(None)
        return self

    def predict(self, X: Iterable[str]) -> list[str]:
        """A string for each input."""
        check_is_fitted(self)
        return self._model.predict(_strings(X, "X"), self._job)

    def score(self, X: Iterable[str], y: Iterable[str]) -> float:
        """The share of the strings that are predicted exactly."""
        inputs, outputs = zip(*_pairs(X, y), strict=True)
        return sum(map(str.__eq__, self.predict(inputs), outputs)) / len(outputs)

    def save(self, path: StrPath) -> None:
        """Writes a file for ``load`` and for ``treewise kde parse``."""
        check_is_fitted(self)
        self._model.save(path)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Reads a file from ``save`` or from ``treewise kde train --strings``, with its parameters."""
        model = _native.StringModel.load(path)
        predictor = cls(**model.settings())
        predictor._model = model
        return predictor
