"""What the classifiers share: the classes, their weights and their scores."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._encoders import EncoderLike
from .._inputs import StrPath, Table, items_of
from .._keywords import LabelParameters
from ..errors import DataError, SettingError, _warn
from . import labels
from .base import Data, Predictor, Scores, Weights, texts_of, weighted

ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None


def spelt_as(classes: NDArray[Any], values: Iterable[Any]) -> list[Any]:
    """Each as the class that it equals, if any. The model knows only text, where True is not 1."""
    known = {label: label for label in classes}
    return [known.get(value, value) if np.isscalar(value) else value for value in values]


class Classifier(ClassifierMixin, Predictor, LabelParameters):
    _task = "classify"
    classes_: NDArray[Any]
    class_weight: ClassWeight

    def _settings(self) -> dict[str, Any]:
        ignored = None if self.ignore_label is None else str(self.ignore_label)
        return super()._settings() | {"ignore_label": ignored}

    def _counts(self, label: Any) -> bool:
        return self.ignore_label is None or not (
            label == self.ignore_label or str(label) == str(self.ignore_label)
        )

    def _weights(self, classes: NDArray[Any]) -> dict[str, Any]:
        weights = self.class_weight
        if isinstance(weights, Mapping):
            names = map(str, spelt_as(classes, weights))
            return {"class_weight": dict(zip(names, weights.values(), strict=True))}
        if weights is not None and not (isinstance(weights, str) and weights == "balanced"):
            raise SettingError(f"must be a dict, 'balanced' or None, not {weights!r}", "class_weight")
        return {"class_weight": None, "balanced": weights is not None}

    def _labelled(self, X: Table, y: Iterable[Any], settings: dict[str, Any]) -> tuple[Data, NDArray[Any]]:
        values = None if y is None else items_of(y, "y")
        data, classes = self._training_data(X, values, None, settings), np.unique(np.asarray(values))
        if classes.dtype.kind == "f" and (classes % 1).any():
            raise DataError("Unknown label type: continuous; for numbers with fractions, use a regressor")
        return data, classes[[self._counts(label) for label in classes]]

    def _adopt_with(self, model: _native.Predictor, classes: NDArray[Any]) -> Self:
        positions = labels.positions_of(model, classes)
        if positions is None:
            raise DataError("two classes are spellings of one value, as '1' and '+1' are; give them one name")
        self.classes_, self._positions = classes, positions
        return self._adopt(model)

    def _class_named(self, text: str) -> Any:
        return self.classes_.tolist()[self._positions.index(self._facts["classes"].index(text))]

    def fit(self, X: Table, y: Iterable[Any], sample_weight: Weights = None) -> Self:
        """Learns the classes ``y`` of trees, or of a table with a column for each view."""
        settings = self._settings()
        data, classes = self._labelled(X, y, settings)
        data = weighted(data, sample_weight)
        model, _ = _native.Predictor.fit(data, None, None, settings | self._weights(classes), self._job)
        return self._adopt_with(model, classes)

    def save(self, path: StrPath) -> None:
        """Writes a file for ``load``, and for ``treewise predict`` and ``treewise explain``."""
        check_is_fitted(self)
        labels.save(self._model, self.classes_, path)

    @classmethod
    def load(cls, path: StrPath, *, encoder: "EncoderLike | None" = None) -> Self:
        """Reads a file from ``save`` or from ``treewise train``.

        Of the parameters, it sets only the kernel's. The command's classes are text; they become integers
        or booleans if all are written so.
        """
        estimator = super().load(path, encoder=encoder)
        return estimator._adopt_with(estimator._model, labels.load(estimator._model, path))

    def _class_scores(self, X: Table, as_probabilities: bool = False) -> Scores:
        scores = self._scores(self._new_data(X), as_probabilities)
        return np.asarray(scores.take(np.array(self._positions), axis=1))

    def _has_probabilities(self) -> bool:
        if self.__sklearn_is_fitted__():
            return bool(self._facts["has_probabilities"])
        return (
            self.probability or self._learners == ("recursive",) or getattr(self, "loss", None) == "logistic"
        )

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Table) -> Scores:
        """By ``classes_``. It needs ``probability=True``, a network or the logistic loss."""
        return self._class_scores(X, as_probabilities=True)

    def decision_function(self, X: Table) -> Scores:
        """A score for each of ``classes_``; with two classes, one score, positive for the second."""
        scores = self._class_scores(X)
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores

    def predict(self, X: Table) -> NDArray[Any]:
        """The class with the highest score."""
        scores = self._scores(self._new_data(X))
        # In the model's order, so that a tie falls as on the command line.
        return np.asarray(self.classes_[np.argsort(np.array(self._positions))][scores.argmax(axis=1)])

    def score(self, X: Table, y: Iterable[Any], *, sample_weight: Iterable[float] | None = None) -> float:
        """The accuracy, from 0 to 1. As for the command, ``1``, ``"1"`` and ``"+1"`` are one class."""
        data = self._new_data(X)
        predicted = self._scores(data).argmax(axis=1)
        texts = texts_of(spelt_as(self.classes_, items_of(y, "y")), "y", len(predicted))
        right = [-1 if position is None else position for position in map(self._model.class_position, texts)]
        if set(right) == {-1}:
            cause = f"no label of y is among the classes: {', '.join(map(str, self.classes_))}"
            # A fold may hold out just a class that has one example.
            if len(set(texts)) > 1:
                raise DataError(cause)
            _warn(cause)
        weights = weighted(data, sample_weight)[4] or [1.0] * len(texts)
        weights = [weight * self._counts(text) for weight, text in zip(weights, texts, strict=True)]
        return float(accuracy_score(right, predicted, sample_weight=weights))
