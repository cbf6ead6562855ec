"""The exceptions and the warning of treewise. Each is also the built-in kind that fits it."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from errno import EISDIR, ENOENT
from types import FrameType

__all__ = [
    "DataError",
    "FileError",
    "InputError",
    "InputTypeError",
    "MissingFileError",
    "NumericError",
    "SettingError",
    "TreewiseError",
    "TreewiseWarning",
]


class TreewiseError(Exception):
    """The base of all the others."""


class InputError(TreewiseError, ValueError):
    """A malformed tree, example or grammar.

    ``source`` is a file, or a place in an argument such as ``X[3]``. ``line`` and ``column`` count
    from 1 within it, and ``excerpt`` is the text around them.
    """

    def __init__(self, cause: str, source: str, line: int = 1, column: int = 1, excerpt: str = "") -> None:
        super().__init__(cause, source, line, column, excerpt)
        self.cause, self.source, self.line, self.column, self.excerpt = cause, source, line, column, excerpt

    def __str__(self) -> str:
        is_whole_item = (self.line, self.column, self.excerpt) == (1, 1, "") and not os.path.exists(
            self.source
        )
        place = self.source if is_whole_item else f"{self.source}:{self.line}:{self.column}"
        return f"{place}: {self.cause}" + (f", in: {self.excerpt.strip()}" if self.excerpt else "")


class InputTypeError(InputError, TypeError):
    """A value of a type that cannot stand at ``source``."""


class FileError(TreewiseError, OSError):
    """``filename`` cannot be read or written, or is not the model that is needed.

    ``errno`` is ``None`` unless the system refused.
    """

    def __init__(self, cause: str, filename: str, errno: int | None = None) -> None:
        super().__init__(errno, cause, filename)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.filename}: {self.cause}"

    def __reduce__(self) -> tuple[type["FileError"], tuple[str, str, int | None]]:
        return type(self), (self.cause, self.filename, self.errno)


class MissingFileError(FileError, FileNotFoundError):
    """There is nothing at ``filename``, or no folder for it."""


class SettingError(TreewiseError, ValueError):
    """The setting ``name`` is unknown, or has a value that it cannot take."""

    def __init__(self, cause: str, name: str) -> None:
        super().__init__(cause, name)
        self.cause, self.name = cause, name

    def __str__(self) -> str:
        return f"{self.name} {self.cause}"


class DataError(TreewiseError, ValueError):
    """Well-formed data that cannot serve the task, or is too large for it."""


class NumericError(TreewiseError, OverflowError):
    """A value left the range of floating point."""


class TreewiseWarning(UserWarning):
    """Something was skipped or guessed, or a result may mislead."""


def _file_error(cause: str, filename: str, code: int | None, is_missing: bool, is_folder: bool) -> FileError:
    """``code`` is the system's, if it refused. The library itself may find a path missing, or a folder."""
    errno = ENOENT if is_missing else EISDIR if is_folder else None
    if code is not None:
        # On Windows, the last argument is translated and takes the place of the first.
        errno = OSError(code, cause, filename, code).errno
    return (MissingFileError if errno == ENOENT else FileError)(cause, filename, errno)


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


@contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    """Holds back this thread's warnings, where ``warnings.catch_warnings`` would take every thread's."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def _warn(message: str) -> None:
    """Warns at the first line outside this package, which is the user's."""
    if (messages := _collected.get()) is not None:
        messages.append(message)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] == "treewise":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TreewiseWarning, stacklevel=level)
