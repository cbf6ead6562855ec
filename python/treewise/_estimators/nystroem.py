"""Vectors for trees, for sets that are too large for a Gram matrix."""

from typing import Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._defaults import ARGUMENTS
from .._inputs import Table
from .._keywords import KernelParameters, parameters
from .._settings import whole_number
from .._tables import Columns
from ..errors import DataError, SettingError
from .base import Scores, Seed, TreeEstimator


@parameters
class TreeNystroem(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TreeEstimator, KernelParameters):
    """Maps trees to vectors whose inner products approximate a kernel, by Nyström's method.

    It compares each tree with ``n_components`` random training trees, so time and memory grow only in
    proportion to the examples. Follow it with a linear model. The other parameters are those of
    ``treewise.gram``.

    Attributes
    ----------
    component_indices_, normalization_, kernel_, views_
        The positions of the components in ``X``, the inverse square root of their Gram matrix, the
        kernel with all its values, and the views in use.
    """

    n_components: int = 500
    random_state: Seed = ARGUMENTS.seed

    def fit(self, X: Table, y: object = None) -> Self:
        """Draws the components; with fewer examples than ``n_components``, it takes all and is exact."""
        settings, columns = self._settings(), Columns.of(X, "X")
        examples = columns.for_kernel(self.kernel, self.n_jobs)
        count = min(whole_number("n_components", settings.pop("n_components")), len(examples))
        seed = settings.pop("random_state")
        if seed < 0:
            raise SettingError(f"must not be negative, as {seed} is", "random_state")
        if count == 0:
            raise DataError("there are no examples")
        indices = np.sort(np.random.default_rng(seed).choice(len(examples), count, replace=False))
        (kernel, views), components = (
            _native.settle_kernel(examples, settings),
            examples.take(indices.tolist()),
        )
        self.normalization_ = _native.nystroem_fit(components, kernel, self._job)
        self.component_indices_, self.kernel_, self.views_ = indices, kernel, sorted(views)
        self._components, self._n_features_out = components, count
        self._note_features(columns)
        return self

    def transform(self, X: Table) -> Scores:
        """An array with a row for each example and a column for each component."""
        check_is_fitted(self)
        examples = Columns.of(X, "X").for_views(self.views_, self.kernel_, self.n_jobs)
        return _native.nystroem_transform(
            examples, self._components, self.kernel_, self.normalization_, self._job
        )
