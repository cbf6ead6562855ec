"""A model pickles as the bytes of its file, so a pickle has the file's checksum and format version."""

import copyreg
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from . import _native

_WITHOUT_ENCODER = (_native.Reranker, _native.StringModel)


def _reduce(model: Any) -> tuple[Any, ...]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "pickled.model")
        model.save(path)
        function = None if type(model) in _WITHOUT_ENCODER else model.own_encoder()
        return restore, (type(model), path.read_bytes(), function)


def restore(kind: Any, content: bytes, encoder: object = None) -> Any:
    """``encoder`` is the user's own function, if the model was trained on one."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "pickled.model")
        path.write_bytes(content)
        return kind.load(path) if kind in _WITHOUT_ENCODER else kind.load(path, {"encoder": encoder})


def register() -> None:
    for kind in (_native.Predictor, _native.KdeModel, _native.AttachModel, _native.Parser, *_WITHOUT_ENCODER):
        copyreg.pickle(kind, _reduce)
