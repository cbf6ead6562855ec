"""Stochastic grammars, context-free or of definite clauses."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, Unpack

from . import _native
from ._defaults import ARGUMENTS, INDUCTION, KDE, REESTIMATION
from ._inputs import (
    Items,
    Parse,
    Progress,
    Reading,
    Sentence,
    StrPath,
    Treebank,
    best_trees,
    named_items,
    one_sentence,
    tree_source,
)
from ._keywords import parameters
from ._native import Tree
from .errors import InputTypeError, SettingError

if TYPE_CHECKING:
    from .rna import Strand

Decoding: TypeAlias = Literal["viterbi", "brackets"]


@parameters
class InductionParameters:
    """The keywords of ``Grammar.induce``, with the defaults of ``KDEParser``."""

    parent_annotation: bool = KDE.parent_annotation
    horizontal_markov: int | None = KDE.horizontal_markov
    terminals: str = KDE.terminals
    rare: int = KDE.rare
    cleaning: str = KDE.cleaning


class Grammar:
    """A stochastic grammar, with an exhaustive parser.

    It is made from, and prints as, NLTK's notation or definite clauses in Prolog's. NLTK cannot read the
    symbols of a treebank back.
    A sentence is a string of tokens between spaces, a list of words or of (word, tag) pairs, or a tree whose
    words and tags are taken.

    >>> grammar = Grammar("S -> S 'and' S [0.2] | 'this' [0.5] | 'that' [0.3]")
    >>> grammar.parse_many(["this and that"])
    [Tree('(S (S this) and (S that))')]
    """

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputTypeError(f"expected rules, not {type(text).__name__}; for a file, use load", "text")
        self._model = _native.Grammar(text)

    @classmethod
    def _of(cls, model: _native.Grammar) -> Self:
        grammar = cls.__new__(cls)
        grammar._model = model
        return grammar

    @classmethod
    def induce(
        cls,
        trees: Treebank,
        *,
        parent_annotation: bool = INDUCTION.parent_annotation,
        horizontal_markov: int | None = INDUCTION.horizontal_markov,
        terminals: str = INDUCTION.terminals,
        rare: int = INDUCTION.rare,
        cleaning: str = INDUCTION.cleaning,
        skip_bad: bool = False,
        n_jobs: int | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        """The grammar of the relative frequencies in a treebank, as by ``treewise grammar induce``.

        Words that occur at most ``rare`` times count as a class of their spelling. ``terminals`` are
        ``"words"`` or ``"tags"``, and ``cleaning`` is ``"full"``, ``"keep-repeats"`` or ``"none"``.
        """
        settings = {
            "parent_annotation": parent_annotation,
            "horizontal_markov": horizontal_markov,
            "terminals": terminals,
            "rare": rare,
            "cleaning": cleaning,
        }
        return cls._of(
            _native.Grammar.induce(tree_source(trees, "trees", reading), settings, skip_bad, (n_jobs, False))
        )

    @classmethod
    def load(cls, path: StrPath, *, encoding: str | None = None) -> Self:
        """Reads a grammar file."""
        return cls._of(_native.Grammar.load((path, {"encoding": encoding})))

    def save(self, path: StrPath) -> None:
        """Writes a file for ``load`` and for the command."""
        self._model.save(path)

    def sample(
        self, count: int = ARGUMENTS.draws, *, max_words: int | None = None, seed: int = ARGUMENTS.seed
    ) -> list[Tree]:
        """Random trees; one of more than ``max_words`` is drawn again."""
        return self._model.sample({"count": count, "max_words": max_words, "seed": seed}, (1, False))

    def parse(
        self, sentence: Sentence, *, decode: Decoding = "viterbi", threshold: float = ARGUMENTS.threshold
    ) -> Tree | None:
        """The parse of one sentence; see ``parse_many``."""
        return self._parse_shard(one_sentence(sentence), 1, decode=decode, threshold=threshold)[0]

    def parse_many(
        self,
        sentences: Iterable[Sentence],
        *,
        decode: Decoding = "viterbi",
        threshold: float = ARGUMENTS.threshold,
        n_jobs: int | None = None,
        progress: Progress = False,
    ) -> list[Tree | None]:
        """For each sentence, the most probable tree, or the one of the brackets above ``threshold``.

        A sentence without a parse gets a warning and the tree of its fragments; an empty one, ``None``.
        """
        items = named_items(sentences, "sentences")
        return self._parse_shard(items, n_jobs, progress, decode=decode, threshold=threshold)

    def _parse_shard(
        self,
        sentences: Items,
        n_jobs: int | None,
        progress: Progress = False,
        *,
        decode: str = "viterbi",
        threshold: float = ARGUMENTS.threshold,
    ) -> list[Tree | None]:
        if decode not in ("viterbi", "brackets"):
            raise SettingError(f"must be viterbi or brackets, not {decode!r}", "decode")
        settings = {"threshold": threshold if decode == "brackets" else None}
        return best_trees(self._model.parse(sentences, settings, (n_jobs, progress)))

    def k_best(self, sentence: Sentence, k: int) -> list[Parse]:
        """Up to ``k`` parses of one sentence, from the most probable."""
        parses = self._model.parse(one_sentence(sentence), {"k": k}, (1, False))[0]
        return [Parse(*parse) for parse in parses]

    def log_probabilities(
        self,
        sentences: "Iterable[Sentence | Strand]",
        *,
        n_jobs: int | None = None,
        progress: Progress = False,
    ) -> list[float]:
        """The natural log of each sentence's probability, summed over its parses."""
        return self._model.log_probabilities(named_items(sentences, "sentences"), (n_jobs, progress))

    def expected_counts(self, sentence: "Sentence | Strand") -> list[float]:
        """The mean uses of each rule in the parses of one sentence that ``reestimate`` would count."""
        return self._model.expected_counts(one_sentence(sentence), (1, False))

    def reestimate(
        self,
        sentences: "Iterable[Sentence | Strand]",
        *,
        iterations: int = REESTIMATION.iterations,
        tolerance: float = REESTIMATION.tolerance,
        prior: float = REESTIMATION.prior,
        n_jobs: int | None = None,
        progress: Progress = False,
    ) -> tuple[Self, list[float]]:
        """A grammar fitted to sentences by inside-outside, and the log likelihood at first and by update.

        Only the parses count that respect the brackets of a tree, or the base pairs of a strand. The
        grammar's own probabilities count as ``prior`` uses of each nonterminal.
        """
        settings = {"iterations": iterations, "tolerance": tolerance, "prior": prior}
        model, curve = self._model.reestimate(
            named_items(sentences, "sentences"), settings, (n_jobs, progress)
        )
        return self._of(model), curve

    def __len__(self) -> int:
        """The number of rules."""
        return len(self._model)

    def __str__(self) -> str:
        return str(self._model)

    def __repr__(self) -> str:
        return f"<Grammar of {len(self)} rules>"
