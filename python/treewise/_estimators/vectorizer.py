"""A kernel's fragments as the columns of a sparse matrix."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._defaults import PREDICTOR
from .._inputs import Table
from .._keywords import KernelParameters, parameters
from .._settings import whole_number
from .._tables import Columns
from ..errors import DataError
from .base import TreeEstimator


@parameters
class TreeVectorizer(TransformerMixin, TreeEstimator, KernelParameters):
    """Maps trees to the weighted counts of their fragments, which are ``TreeLinearClassifier``'s features.

    The product of two rows is the kernel, on the fragments that are not too large.

    Parameters
    ----------
    fragment_size
        The most productions in a fragment.
    min_count
        A fragment that fewer examples have in ``fit`` gets no column.
    n_features
        Hash the fragments into so many columns. That needs no ``fit``, and gives the same columns in any
        process, but no names.

    The other parameters are those of ``treewise.gram``.

    Examples
    --------
    >>> TreeVectorizer(fragment_size=2).fit(["(NP (N dog))"]).get_feature_names_out().tolist()
    ['(N dog)', '(NP (N dog))', '(NP N)']
    """

    fragment_size: int = PREDICTOR.fragment_size
    min_count: int = 1
    n_features: int | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self.n_features is None
        return tags

    def _kernel_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in KernelParameters.__annotations__}

    def fit(self, X: Table, y: object = None) -> Self:
        """Finds the fragments, and sorts them by their names."""
        self.fit_transform(X) if self.n_features is None else self._note_features(Columns.of(X, "X"))
        return self

    def fit_transform(self, X: Table, y: object = None) -> csr_matrix:
        """The same as ``fit`` and then ``transform``, in one pass."""
        columns = Columns.of(X, "X")
        self._note_features(columns)
        if self.n_features is not None:
            return self.transform(columns)
        examples, least = (
            columns.for_kernel(self.kernel, self.n_jobs),
            whole_number("min_count", self.min_count),
        )
        if not examples:
            raise DataError("there are no examples")
        self.kernel_, views = _native.settle_kernel(examples, self._kernel_settings())
        self.views_, self._fitted = (
            sorted(views),
            {"kernel": self.kernel_, "fragment_size": self.fragment_size},
        )
        (values, keys, starts), names = _native.features(examples, self._fitted, True, self._job)
        distinct, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        own = np.array(names, dtype=object)[np.argsort(np.argsort(firsts))][counts >= least]
        if not len(own):
            raise DataError(f"no fragment is in {least} or more examples")
        order = np.argsort(own, kind="stable")
        self._keys, self._columns, self._names = distinct[counts >= least], np.argsort(order), own[order]
        return self._matrix(values, keys, starts)

    def transform(self, X: Table) -> csr_matrix:
        """A row for each example. A fragment without a column still counts in its row's normalisation."""
        columns = Columns.of(X, "X")
        if self.n_features is None:
            check_is_fitted(self, "kernel_")
            examples = columns.for_views(self.views_, self.kernel_, self.n_jobs)
            return self._matrix(*_native.features(examples, self._fitted, False, self._job)[0])
        width = whole_number("n_features", self.n_features, maximum=2**31 - 1)
        settings = self._kernel_settings() | {"fragment_size": self.fragment_size}
        examples = columns.for_kernel(self.kernel, self.n_jobs)
        (values, keys, starts), _ = _native.features(examples, settings, False, self._job)
        matrix = csr_matrix((values, (keys % width).astype(np.int32), starts), shape=(len(starts) - 1, width))
        matrix.sum_duplicates()
        return matrix

    def _matrix(
        self, values: NDArray[np.float64], keys: NDArray[np.uint64], starts: NDArray[np.int64]
    ) -> csr_matrix:
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        is_known = self._keys[places] == keys
        starts = np.concatenate([[0], np.cumsum(is_known)])[starts]
        entries = values[is_known], self._columns[places[is_known]], starts
        return csr_matrix(entries, shape=(len(starts) - 1, len(self._keys))).sorted_indices()

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Each column's fragment in brackets. Under a kernel of several parts, its part comes first."""
        if self.n_features is not None:
            raise DataError("hashed columns have no names; leave n_features out")
        check_is_fitted(self, "kernel_")
        return np.array(self._names)
