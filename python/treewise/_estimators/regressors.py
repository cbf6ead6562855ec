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
    """Support vector regression on trees. The fit depends on neither the unit nor the origin of ``y``.

    ``epsilon`` is the error that does not count, in the unit of ``y``; by default it is a tenth of the
    standard deviation of ``y``. ``C`` is the cost of an error of one standard deviation, so it stands for
    scikit-learn's ``C * np.std(y)``. The other parameters and the attributes are those of ``TreeSVC``.
    """

    _learners = ("svm", "recursive")

    epsilon: float | None = PREDICTOR.epsilon


@parameters
class TreeKernelRidge(Regressor, KernelLearnerParameters):
    """Kernel ridge regression on trees, with the penalty ``alpha``.

    It has an intercept without a penalty, as scikit-learn's ``Ridge`` has; ``fit_intercept=False`` makes it
    ``KernelRidge``. It needs the whole Gram matrix in memory. The other parameters and the attributes are
    those of ``TreeSVC``.
    """

    _learners = ("ridge",)

    alpha: float = 1 / PREDICTOR.C
    fit_intercept: bool = PREDICTOR.fit_intercept
