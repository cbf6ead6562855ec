"""The types of the classes in a model file, which holds the classes themselves as text.

Where the text does not tell the type, the file also has a description that only this package reads.
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._inputs import StrPath
from ..errors import FileError, _warn

READERS: dict[str, Callable[[str], Any]] = {
    "str": str,
    "int": int,
    "float": float,
    "bool": {"False": False, "True": True}.__getitem__,
}


def save(model: _native.Predictor, classes: NDArray[Any], path: StrPath) -> None:
    """Writes the model so that ``load`` gives ``classes`` back."""
    description = _described(classes)
    if description["type"] not in READERS:
        _warn(f"classes of the type {description['type']} are saved as text")
        description["type"] = "str"
    model.save_typed(path, None if description == _described(_guessed(model)) else json.dumps(description))


def load(model: _native.Predictor, path: StrPath) -> NDArray[Any]:
    """The classes of ``model``, which was read from ``path``."""
    text = model.facts()["typed_classes"]
    if text is None:
        return _guessed(model)
    try:
        description = json.loads(text)
        classes = np.unique([READERS[description["type"]](name) for name in description["names"]])
    except (KeyError, TypeError, ValueError):
        classes = np.array([])
    if positions_of(model, classes) is None:
        raise FileError("this model file is damaged: its classes do not fit their types", str(path))
    return classes


def positions_of(model: _native.Predictor, classes: NDArray[Any]) -> list[int] | None:
    """Where each class stands in the model's order. ``None`` if they are not these, one for one."""
    found = [model.class_position(str(label)) for label in classes]
    positions = [position for position in found if position is not None]
    is_whole = len(positions) == len(found) and sorted(positions) == [*range(len(model.facts()["classes"]))]
    return positions if is_whole else None


def _described(classes: NDArray[Any]) -> dict[str, Any]:
    return {"type": type(classes.tolist()[0]).__name__, "names": [str(label) for label in classes]}


def _guessed(model: _native.Predictor) -> NDArray[Any]:
    names: list[Any] = model.facts()["classes"]
    if names == ["False", "True"]:
        names = [False, True]
    elif all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names):
        names = [int(name) for name in names]
    return np.unique(names)
