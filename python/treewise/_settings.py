"""Settings on their way to Rust, which checks them."""

import json
import os
from collections.abc import Iterable

from .errors import SettingError


def _plain(value: object) -> object:
    """For what JSON lacks, such as the NumPy numbers in a grid of parameters."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError


def as_json(name: str, value: object) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (TypeError, ValueError):
        raise SettingError(f"cannot be {value!r}", name) from None


def whole_number(name: str, value: object, minimum: int = 1, maximum: int | None = None) -> int:
    number = json.loads(as_json(name, value))
    if type(number) is not int or not minimum <= number <= (maximum or 2**62):
        limit = f" to {maximum}" if maximum else ""
        raise SettingError(f"must be a whole number from {minimum}{limit}, not {value!r}", name)
    return number


def column_names(names: object) -> list[str]:
    """Of one column or several. They become text, as a table's column names do."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return [str(name) for name in names]
    return [] if names is None else [str(names)]
