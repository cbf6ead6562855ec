"""The library's defaults, by keyword, for the signatures of this package."""

from types import SimpleNamespace

from . import _native

_groups = {name: SimpleNamespace(**defaults) for name, defaults in _native.defaults().items()}

ARGUMENTS = _groups["arguments"]
INDUCTION = _groups["induction"]
KDE = _groups["kde"]
KERNEL = _groups["kernel"]
NETWORK = _groups["network"]
PREDICTOR = _groups["predictor"]
REESTIMATION = _groups["reestimation"]
RERANKER = _groups["reranker"]
STRINGS = _groups["strings"]
SURPRISAL = _groups["surprisal"]
TEXT = _groups["text"]
