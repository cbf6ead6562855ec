"""Classifiers of trees."""

from collections.abc import Iterable
from typing import Any, Self

from .. import _native
from .._defaults import ARGUMENTS, PREDICTOR
from .._inputs import Table, items_of
from .._keywords import (
    KernelLearnerParameters,
    LinearParameters,
    NetworkParameters,
    SvmParameters,
    parameters,
)
from .._tables import Columns
from ..errors import DataError
from .base import KernelPredictor, Reading, Seed, Weights, weighted
from .classifier_base import Classifier, ClassWeight, spelt_as


@parameters
class TreeSVC(Classifier, KernelPredictor, SvmParameters):
    """A support vector classifier of trees. More than two classes are learnt one against the rest.

    Parameters
    ----------
    kernel, decay, mu, normalize, n_jobs, progress
        As in ``treewise.gram``.
    C, tol, fit_intercept
        The cost of a violation, the violation that the solver may leave, and whether there is a bias.
    class_weight
        Factors of C by class, or ``"balanced"``, which gives each class the same total weight as its rest.
    memory_mb
        The memory to stay within; by default, the process's budget. Rows of the Gram matrix that do not fit
        in it, or by default in 2 GB, are computed again.
    probability
        Whether ``fit`` calibrates ``predict_proba`` on held-out scores, which takes five more trainings.
    accurate
        Whether sentences in ``X`` are parsed by the accurate parser, in place of the built-in one.
    encoder, layers, precision
        As for ``Parser.train``. A vector kernel then reads each sentence's vector, and ``spt`` its words'.
        The kernel ``"sst"`` becomes ``"sst + rbf"``.
    label_from, ignore_label
        With ``"root"`` or ``"nodes"``, the labels also stand in the trees and are hidden there; with the
        second, each phrase's is learnt. ``ignore_label`` stands for none.

    Attributes
    ----------
    classes_, views_, kernel_, support_size_
        The classes, the views in use, the kernel with all its values, and the number of support examples.

    Examples
    --------
    >>> trees = ["(NP (D a) (N dog))", "(NP (D the) (N cat))", "(VP (V ran) (R off))", "(VP (V sat) (R up))"]
    >>> TreeSVC().fit(trees, ["noun", "noun", "verb", "verb"]).predict(["(NP (D a) (N hen))"]).tolist()
    ['noun']
    """

    _learners = ("svm", "ridge")

    class_weight: ClassWeight = None


@parameters
class TreeLinearClassifier(Classifier, KernelPredictor, LinearParameters):
    """A linear classifier on a kernel's smaller fragments, whose time grows only as the data do.

    Parameters
    ----------
    kernel
        Any sum of ``st``, ``sst``, ``sst-leaves``, ``spectrum`` and ``linear``, with weights and ``norm``.
    loss
        ``"hinge"`` for a support vector machine, ``"logistic"``, or ``"squared"`` for ridge.
    fragment_size
        The most productions in a fragment.
    tol, random_state
        The share of the objective that the solver may leave, and what decides the order of the examples.

    The other parameters and the attributes are those of ``TreeSVC``.

    Examples
    --------
    >>> trees = ["(NP (D a) (N dog))", "(NP (D the) (N cat))", "(VP (V ran) (R off))", "(VP (V sat) (R up))"]
    >>> TreeLinearClassifier().fit(trees, [0, 0, 1, 1]).predict(["(NP (D a) (N hen))"]).tolist()
    [0]
    """

    _learners = ("linear",)

    class_weight: ClassWeight = None
    random_state: Seed = ARGUMENTS.seed


@parameters
class VotedPerceptron(Classifier, KernelPredictor, KernelLearnerParameters):
    """Freund and Schapire's voted perceptron on a tree kernel, one class against the rest.

    Parameters
    ----------
    epochs, random_state
        The passes over the examples, and what decides their order.
    vote
        Each perceptron of the series votes with its score (``"identity"``), which makes a mean, or with its
        ``"sign"``.
    warm_start
        Whether ``fit`` goes on from the last model, with its kernel and classes.

    The other parameters and the attributes are those of ``TreeSVC``.
    """

    _learners = ("perceptron",)

    epochs: int = PREDICTOR.epochs
    vote: str = PREDICTOR.vote
    class_weight: ClassWeight = None
    warm_start: bool = False
    random_state: Seed = ARGUMENTS.seed

    def _settings(self) -> dict[str, Any]:
        return {name: value for name, value in super()._settings().items() if name != "warm_start"}

    def fit(self, X: Table, y: Iterable[Any], sample_weight: Weights = None) -> Self:
        """Learns the classes ``y`` of trees, or of a table with a column for each view."""
        if self.warm_start and self.__sklearn_is_fitted__():
            data = weighted(self._new_data(X, spelt_as(self.classes_, items_of(y, "y"))), sample_weight)
            settings = self._settings() | self._weights(self.classes_)
            return self._adopt(_native.Predictor.fit(data, None, self._model, settings, self._job)[0])
        return super().fit(X, y, sample_weight)


@parameters
class RecursiveClassifier(Classifier, NetworkParameters):
    """A recursive neural network that classifies trees.

    Parameters
    ----------
    cell
        ``"tanh"``, or ``"gated"`` for the Tree-LSTM.
    units, positions
        The size of a node's state, and the child positions that have separate weights. By default 25 and 15,
        or for the gated cell 128 and 2; with one position it sums its children.
    dropout, word_vectors, encoder
        For the gated cell: the share of units that each step leaves out, and a file or an encoder with
        vectors for its leaves.
    recipe
        ``"tuned"``, or the ``"paper"`` of Menchetti et al.
    learning_rate, batch_size, max_epochs, patience
        By default, the recipe's.

    The other parameters are those of ``VotedPerceptron``.

    Attributes
    ----------
    classes_, views_, validation_loss_
        The classes, the views in use, and the loss after each epoch on the examples that decide when to stop.
    """

    _learners = ("recursive",)

    class_weight: ClassWeight = None
    random_state: Seed = ARGUMENTS.seed

    def fit(
        self,
        X: Table,
        y: Iterable[Any],
        sample_weight: Weights = None,
        *,
        X_val: Table | None = None,
        y_val: Iterable[Any] | None = None,
    ) -> Self:
        """Stops early on ``X_val`` and ``y_val``; without them, on a tenth of 200 or more examples."""
        settings = self._settings()
        data, classes = self._labelled(X, y, settings)
        if (X_val is None) != (y_val is None):
            raise DataError("X_val and y_val go together")
        dev = None
        if X_val is not None:
            values, columns = spelt_as(classes, items_of(y_val, "y_val")), Columns.of(X_val, "X_val")
            reading = Reading(None, data[0].tree_views() or data[0].views(), parses=columns.holds_sentences())
            dev = self._data(columns, values, None, reading)
        data = weighted(data, sample_weight)
        model, losses = _native.Predictor.fit(data, dev, None, settings | self._weights(classes), self._job)
        self._adopt_with(model, classes)
        self.validation_loss_ = losses
        return self
