"""The budget of memory."""

from collections.abc import Iterator

import pytest

import treewise
from treewise import DataError, Grammar, SettingError, memory

GRAMMAR = Grammar("S -> S S [0.3] | 'a' [0.7]")


@pytest.fixture
def no_room() -> Iterator[None]:
    """The interpreter alone takes more than this."""
    memory.set_budget(10e6)
    yield
    memory.set_budget(None)


def test_the_budget_can_be_lowered_and_restored():
    default = memory.budget()
    memory.set_budget(default // 2)
    assert memory.budget() == default // 2
    memory.set_budget(None)
    assert memory.budget() == default
    with pytest.raises(SettingError):
        memory.set_budget(-1)


@pytest.mark.usefixtures("no_room")
def test_what_passes_the_budget_is_refused():
    with pytest.raises(DataError, match=r"a list of 1000000 parses .* the budget of memory is 10 MB"):
        GRAMMAR.k_best("a " * 30, 1_000_000)
    for call in (GRAMMAR.parse_many, GRAMMAR.log_probabilities, GRAMMAR.reestimate):
        with pytest.raises(DataError, match="the chart for these 5000 words needs"):
            call(["a", "a " * 5000])
    with pytest.raises(DataError, match="a list of 1000000 trees needs"):
        GRAMMAR.sample(1_000_000)
    assert GRAMMAR.parse("a") == treewise.Tree("(S a)")
