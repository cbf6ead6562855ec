"""Bracket scores."""

from collections.abc import Iterable
from typing import Any, TypeAlias, Unpack

from . import _native
from ._defaults import ARGUMENTS
from ._inputs import Reading, Source, StrPath, Treebank, TreeLike, tree_source

Parses: TypeAlias = StrPath | Iterable[TreeLike | None]


def evalb(
    gold: Treebank,
    test: Parses,
    *,
    params: StrPath | None = None,
    cutoff: int | None = None,
    max_errors: int | None = None,
    gold_punctuation: bool = False,
    nontrivial_spans: bool = False,
    against: Parses | None = None,
    samples: int = ARGUMENTS.samples,
    seed: int = ARGUMENTS.seed,
    n_jobs: int | None = None,
    **reading: Unpack[Reading],
) -> dict[str, Any]:
    """Scores parses against gold trees, as EVALB does.

    Parameters
    ----------
    gold, test
        A file, or trees. An empty string or ``None`` is a failed parse.
    params
        A parameter file, or ``"collins"`` for Collins's parameters. Without any, every bracket counts.
    cutoff, max_errors
        EVALB's ``-c`` and ``-e``.
    gold_punctuation
        The gold tags decide which words are deleted, so that no sentence is lost to a tag.
    nontrivial_spans
        Counts as in unsupervised parsing: each span once, unlabelled, but no single word or whole sentence.
    against, samples, seed
        Another parser's trees, for a paired bootstrap of the difference in F1.

    Returns
    -------
    The keys of ``treewise evalb --json``, such as ``f1``, ``mean_sentence_f1`` and ``by_label``, and
    EVALB's text as ``report``.

    >>> evalb(["(S (NP (N a)) (VP (V b)))"], ["(S (NP (N a)) (V b))"])["f1"]
    80.0
    """
    is_collins = params == "collins"
    return _native.evalb(
        tree_source(gold, "gold", reading),
        _parses(test, "test", reading),
        None if against is None else _parses(against, "against", reading),
        None if is_collins or params is None else (params, reading),
        {
            "collins": is_collins,
            "cutoff": cutoff,
            "max_errors": max_errors,
            "gold_punctuation": gold_punctuation,
            "nontrivial_spans": nontrivial_spans,
            "samples": samples,
            "seed": seed,
        },
        (n_jobs, False),
    )


def _parses(parses: Parses, name: str, reading: Reading) -> Source:
    _, paths, trees = tree_source(parses, name, reading)
    return name, paths, ["" if tree is None else tree for tree in trees]
