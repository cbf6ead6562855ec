"""Predicting trees by kernel dependency estimation."""

from collections.abc import Iterable
from typing import Any, Self, Unpack, overload

from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._defaults import KDE
from .._encoders import EncoderLike
from .._grammar import Grammar, InductionParameters
from .._inputs import (
    Items,
    Progress,
    Reading,
    Sentence,
    Source,
    StrPath,
    Treebank,
    best_trees,
    is_data_frame,
    named_items,
    optional_source,
    tree_source,
)
from .._keywords import parameters
from .._native import Tree
from .._tables import Columns
from ..rna import Strand, fold
from .base import NO_SAMPLE_WEIGHT, Seed, TreeEstimator


def _sentences_and_trees(X: Any, y: Treebank | None, reading: Reading) -> tuple[Items | None, Source]:
    return (
        (None, tree_source(X, "X", reading))
        if y is None
        else (named_items(X, "X"), tree_source(y, "y", reading))
    )


@parameters
class KDEParser(TreeEstimator, InductionParameters):
    """A parser: it predicts what a grammar's rules count for in a sentence, and then parses with that.

    ``fit`` and ``score`` take sentences and their trees, or the trees alone. A sentence is a string of tokens
    between spaces, a list of words or of (word, tag) pairs, or a tree whose words and tags are taken.

    Parameters
    ----------
    estimator
        ``"anchored"`` takes ``grammar_weights``. ``"ridge"``, ``"softmax"`` and ``"max-margin"`` take
        ``kernel``, ``penalties``, ``rank``, ``floor`` and ``max_rules``. Each is a flag of
        ``treewise kde train``, and ``None`` is its default.
    pre_image, k_best, output_kernel
        How the tree is found from the prediction: by ``"viterbi"``, ``"brackets"`` or ``"nearest"``.
    parent_annotation, horizontal_markov, terminals, rare, cleaning
        The grammar, as in ``Grammar.induce``.
    grammar
        A ``Grammar`` to learn over in place of an induced one. ``fit`` and ``score`` then also take strands
        of RNA with their structures, and ``predict`` gives such strands.
    cv
        The folds in which it chooses among the penalties or grammar weights, if ``fit`` gets no ``dev``.
    encoder, layers, precision, encoder_epochs, encoder_hidden, encoder_dropout, encoder_ensemble
        In place of all the above: predict a score for each labelled span from this encoder's vectors. They
        are as for ``Parser.train``, but the encoder need not be causal.

    Attributes
    ----------
    selection_
        The ``chosen`` setting, and the ``trials``. With an encoder, ``train_loss`` and ``dev``'s scores.
    """

    __metadata_request__score = NO_SAMPLE_WEIGHT

    estimator: str = KDE.estimator
    grammar_weights: Iterable[float] | None = None
    kernel: str | None = None
    penalties: Iterable[float] | None = None
    rank: int | None = None
    floor: float | None = None
    max_rules: int | None = None
    pre_image: str = KDE.pre_image
    k_best: int | None = None
    output_kernel: str | None = None
    grammar: Grammar | None = None
    cv: int = KDE.cv
    encoder: "EncoderLike | None" = None
    layers: Iterable[int] | None = None
    precision: str | None = None
    encoder_epochs: int | None = None
    encoder_hidden: int | None = None
    encoder_dropout: float | None = None
    encoder_ensemble: int | None = None
    random_state: Seed = KDE.random_state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def fit(
        self,
        X: Treebank | Iterable[Sentence] | Iterable[Strand],
        y: Treebank | None = None,
        *,
        dev: Treebank | Iterable[Strand] | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        """Learns from trees, and chooses its settings on the trees ``dev`` if there are any."""
        self._model, self.selection_ = _native.KdeModel.fit(
            *_sentences_and_trees(X, y, reading),
            optional_source(dev, "dev", reading),
            self._settings(),
            self._job,
        )
        self._note_features(Columns.of(X, "X") if is_data_frame(X) else None)
        return self

    @overload
    def predict(self, X: Iterable[Sentence]) -> list[Tree | None]: ...
    @overload
    def predict(self, X: Iterable[Strand]) -> list[Strand]: ...
    def predict(self, X: Iterable[Any]) -> list[Tree | None] | list[Strand]:
        """A tree for each sentence. Without a parse, a warning and its fragments; if empty, ``None``."""
        check_is_fitted(self)
        if self._model.predicts_pairs():
            return fold(self, X, n_jobs=self.n_jobs, progress=self.progress)
        return self._parse_shard(named_items(X, "X"), *self._job)

    def _parse_shard(
        self, sentences: Items, n_jobs: int | None, progress: Progress = False
    ) -> list[Tree | None]:
        check_is_fitted(self)
        return best_trees(self._model.parse(sentences, (n_jobs, progress)))

    def score(
        self,
        X: Treebank | Iterable[Sentence] | Iterable[Strand],
        y: Treebank | None = None,
        **reading: Unpack[Reading],
    ) -> float:
        """Labelled bracket F1 from 0 to 1, by Collins's rules and gold punctuation, over every sentence."""
        check_is_fitted(self)
        return self._model.f1(*_sentences_and_trees(X, y, reading), self._job) / 100

    def save(self, path: StrPath) -> None:
        """Writes a file for ``load`` and for ``treewise kde parse``."""
        check_is_fitted(self)
        self._model.save(path)

    @classmethod
    def load(
        cls, path: StrPath, *, encoder: "EncoderLike | None" = None, precision: str | None = None
    ) -> Self:
        """Reads a file from ``save`` or from ``treewise kde train``, with the parameters that made it.

        ``encoder`` and ``precision`` are as for ``Parser.load``.
        """
        model = _native.KdeModel.load(path, {"encoder": encoder, "precision": precision})
        parser = cls(**{"encoder": model.own_encoder(), **model.settings()})
        parser.grammar = None if (grammar := model.grammar()) is None else Grammar._of(grammar)
        parser._model = model
        return parser
