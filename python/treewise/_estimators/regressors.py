"""Regression on trees."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import RegressorMixin

from .._defaults import PREDICTOR
from .._inputs import Table
from .._keywords import KernelLearnerParameters, SvmParameters, parameters
from .base import KernelPredictor, Scores


class Regressor(RegressorMixin, KernelPredictor):
    _task = "regress"

    def fit(self, X: Table, y: Iterable[Any]) -> Self:
        """Learns the values ``y`` of trees, or of a table with a column for each view."""
        return self._fit(X, y)

    def predict(self, X: Table) -> Scores:
        """A value for each example."""
        return self._scores(self._new_data(X))[:, 0]


@parameters
class TreeSVR(Regressor, SvmParameters):
    """Support vector regression on trees. ``epsilon`` is the error that does not count.

    The other parameters and the attributes are those of ``TreeSVC``.
    """

    _learners = ("svm", "recursive")

    epsilon: float = PREDICTOR.epsilon


@parameters
class TreeKernelRidge(Regressor, KernelLearnerParameters):
    """Kernel ridge regression on trees, with the penalty ``alpha``.

    Like scikit-learn's ``KernelRidge`` it has no bias; the kernel ``"sst + 1"`` gives it one. It needs the
    whole Gram matrix within ``memory_mb``. The other parameters and the attributes are those of ``TreeSVC``.
    """

    _learners = ("ridge",)

    alpha: float = 1 / PREDICTOR.C
