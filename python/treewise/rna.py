"""The secondary structure of RNA, by a ``Grammar`` or a ``KDEParser`` that was trained over one.

A rule that starts with a base and ends with another pairs the two.

>>> from treewise import Grammar
>>> grammar = Grammar("S -> 'G' S 'C' [0.6] | 'A' S [0.3] | 'A' [0.1]")
>>> fold(grammar, ["GGAAACC"])
[Strand(bases='GGAAACC', structure='((...))', name='')]
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._grammar import Grammar
from ._inputs import Progress, Reading, StrPath, items_of
from ._reading import text_files
from .errors import InputTypeError

if TYPE_CHECKING:
    from ._estimators import KDEParser

__all__ = ["Strand", "fold", "read", "score"]


@dataclass(frozen=True)
class Strand:
    """One molecule. It prints as a record of FASTA, or of dot-bracket notation if it has a structure."""

    bases: str
    structure: str | None = None
    name: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.name and f">{self.name}", self.bases, self.structure]))


def read(
    path: StrPath | Iterable[StrPath], *, encoding: str | None = None, skip_bad: bool = False
) -> list[Strand]:
    """The strands in files of FASTA, dot-bracket notation or Stockholm, without their gaps."""
    files = text_files(path, Reading(encoding=encoding))
    return [Strand(*fields) for fields in _native.read_strands(files, skip_bad, (None, False))]


def fold(
    model: "Grammar | KDEParser",
    strands: Iterable[Strand | str],
    *,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> list[Strand]:
    """Each strand, or string of bases, with its best structure, or else with a warning and no pairs."""
    native = getattr(model, "_model", None)
    if not isinstance(native, _native.Grammar | _native.KdeModel):
        raise InputTypeError("expected a Grammar or a fitted KDEParser", "model")
    items = [Strand(item) if isinstance(item, str) else item for item in items_of(strands, "strands")]
    return [Strand(*fields) for fields in native.fold(("strands", 0, items), (n_jobs, progress))]


def score(gold: Iterable[Strand], predicted: Iterable[Strand]) -> dict[str, Any]:
    """The base pairs' ``f1``, ``precision`` and ``recall`` in percent, as by ``treewise grammar score``."""
    return _native.score_pairs(items_of(gold, "gold"), items_of(predicted, "predicted"))
