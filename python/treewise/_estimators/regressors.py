"""Regression on trees."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import RegressorMixin

from .._defaults import ARGUMENTS, PREDICTOR
from .._inputs import Table
from .._keywords import KernelLearnerParameters, LinearParameters, SvmParameters, parameters
from .base import KernelPredictor, Scores, Seed, Weights


class Regressor(RegressorMixin, KernelPredictor):
    _task = "regress"

    def fit(self, X: Table, y: Iterable[Any], sample_weight: Weights = None) -> Self:
        """Learns the values ``y`` of trees, or of a table with a column for each view."""
        return self._fit(X, y, None, sample_weight)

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


@parameters
class TreeLinearRegressor(Regressor, LinearParameters):
    """Linear regression on a kernel's smaller fragments, whose time grows only as the data do.

    ``loss`` is ``"hinge"``, which takes ``epsilon`` as ``TreeSVR`` does, or ``"squared"`` for ridge. The
    other parameters are those of ``TreeLinearClassifier``.
    """

    _learners = ("linear",)

    epsilon: float | None = PREDICTOR.epsilon
    random_state: Seed = ARGUMENTS.seed
