"""The budget of memory, which is the whole process's. A call that would pass it raises ``DataError``."""

from numbers import Real

from . import _native
from .errors import SettingError

__all__ = ["budget", "set_budget"]


def budget() -> int:
    """The bytes that the process may take: at most 90% of the machine's, a container's or ``ulimit``'s."""
    return _native.budget()


def set_budget(size: float | None) -> None:
    """Lowers the budget to ``size`` bytes, as ``--memory`` does; ``None`` restores the default.

    >>> set_budget(2e9)
    >>> budget() <= 2_000_000_000
    True
    >>> set_budget(None)
    """
    if size is not None and not (isinstance(size, Real) and 1 <= size < 1e17):
        raise SettingError(f"must be a number of bytes from 1, or None, not {size!r}", "size")
    _native.set_budget(None if size is None else int(size))
