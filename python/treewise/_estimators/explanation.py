"""Why a kernel model scores as it does."""

from collections.abc import Callable
from html import escape
from typing import Any, NamedTuple, Self

from .. import _native
from .._defaults import ARGUMENTS
from .._native import Tree
from ..errors import SettingError, TreewiseError


class Fragment(NamedTuple):
    """A part of a tree in a view's slot, and what it adds to the score."""

    tree: Tree
    contribution: float
    view: str
    slot: int


class Explanation:
    """What weighs in one prediction, or in a model's score for one class. It shows itself in a notebook.

    Attributes
    ----------
    label
        The one of ``classes_`` that a positive contribution speaks for; outside classification, ``None``.
    score, bias, parts
        A prediction's score is the bias plus each part's ``contribution``, one for each summand of the
        kernel. A model has no score.
    fragments
        The heaviest fragments of the summands that are ``st``, ``sst`` or ``sst-leaves``.
    complete
        False if the search for them reached its limit, so that heavier ones may exist.
    support
        The heaviest training examples. From ``fit``, an example's ``id`` is its position in ``X``.
    """

    label: Any
    score: float | None
    bias: float
    parts: list[dict[str, Any]]
    fragments: list[Fragment]
    complete: bool
    support: list[dict[str, Any]]
    # After pickling, each format's picture or its refusal.
    _pictures: _native.Explanation | dict[str, str | TreewiseError]

    def __init__(self) -> None:
        raise TypeError("an Explanation comes from an estimator's explain")

    @classmethod
    def _of(cls, explanation: _native.Explanation, class_named: Callable[[str], Any]) -> Self:
        self, figures = cls.__new__(cls), explanation.figures()
        self._pictures = explanation
        self.label = None if figures["class"] is None else class_named(figures["class"])
        self.score, self.bias, self.parts = figures["score"], figures["bias"], figures["parts"]
        self.complete, self.support = figures["complete"], figures["support"]
        self.fragments = [
            Fragment(Tree(found["fragment"]), found["contribution"], found["view"], found["slot"])
            for found in figures["fragments"]
        ]
        return self

    def draw(self, to: str = "text") -> str:
        """The example's trees with the fragments marked on them, or a model's fragments one by one.

        The picture is ``"text"``, ``"svg"`` or ``"tikz"``.
        """
        if not isinstance(self._pictures, dict):
            return self._pictures.draw(to)
        *formats, last = self._pictures
        refusal = SettingError(f"must be {', '.join(formats)} or {last}, not {to!r}", "to")
        picture = self._pictures.get(to, refusal)
        if isinstance(picture, TreewiseError):
            raise picture
        return picture

    def __getstate__(self) -> dict[str, Any]:
        def attempt(to: str) -> str | TreewiseError:
            try:
                return self.draw(to)
            except TreewiseError as refusal:
                return refusal

        return vars(self) | {"_pictures": {to: attempt(to) for to in ARGUMENTS.picture_formats}}

    def _title(self) -> str:
        facts = [f"class {self.label}"] if self.label is not None else []
        facts += [f"score {self.score:.4f}"] if self.score is not None else []
        return ", ".join([*facts, f"bias {self.bias:.4f}"])

    def __repr__(self) -> str:
        return f"<Explanation: {self._title()}, {len(self.fragments)} fragments>"

    def _repr_html_(self) -> str:
        def table(heading: str, rows: list[tuple[float, str]]) -> str:
            cells = "".join(
                f"<tr><td>{weight:+.4f}</td><td>{escape(text)}</td></tr>" for weight, text in rows
            )
            return f"<table><tr><th></th><th>{heading}</th></tr>{cells}</table>"

        parts = table("Parts of the kernel", [(part["contribution"], part["kernel"]) for part in self.parts])
        examples = [
            (item["contribution"], f"{item['place']}, label {item['label']}") for item in self.support
        ]
        picture = self.draw("svg") if self.fragments else ""
        # The classes keep a notebook from typesetting the text between two words "$".
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self._title())}</b></p>'
            f"{picture}{parts}{table('Training examples', examples)}</div>"
        )
