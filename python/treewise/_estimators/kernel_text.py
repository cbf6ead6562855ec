"""A saved kernel, as the parameters of an estimator."""

import re
from typing import Any

from .._tables import DEFAULT_VIEW

# A model file spells each term out: its view, and then its settings as name=value.
TERM = re.compile(r'(?<![\w-])(?!norm\()([a-z-]+)\(((?:"[^"]*"|[^()"])*)\)')
ARGUMENT = re.compile(r'(?:"[^"]*"|[^,"])+')
NORMALIZED = {"st", "sst", "sst-leaves", "pt", "spt", "spectrum"}


def parameters_of(kernel: str, views: list[str]) -> dict[str, Any]:
    """A value in which all terms agree leaves the expression, where ``set_params`` would not reach it."""
    terms = [_term(match) for match in TERM.finditer(kernel)]
    parameters: dict[str, Any] = {}
    shared = set()
    for setting, parameter in [("lambda=", "decay"), ("mu=", "mu")]:
        found = {own for _, _, settings in terms for own in settings if own.startswith(setting)}
        if len(found) == 1:
            shared |= found
            parameters[parameter] = float(found.pop().removeprefix(setting))
    if {"normalize=false" in settings for name, _, settings in terms if name in NORMALIZED} == {True}:
        shared.add("normalize=false")
        parameters["normalize"] = False

    def shortened(match: re.Match[str]) -> str:
        name, view, settings = _term(match)
        arguments = [view] * (views != [DEFAULT_VIEW]) + [own for own in settings if own not in shared]
        return f"{name}({', '.join(arguments)})" if arguments else name

    return parameters | {"kernel": TERM.sub(shortened, kernel)}


def _term(match: re.Match[str]) -> tuple[str, str, list[str]]:
    view, *settings = (own.strip() for own in ARGUMENT.findall(match[2]))
    return match[1], view, settings
