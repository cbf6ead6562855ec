"""Small data, and the command that the package is compared with."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pytest

import treewise

REPOSITORY = Path(__file__).resolve().parents[2]
KEPT_MODELS = REPOSITORY / "crates/treewise/tests/models"
CHECKPOINTS = REPOSITORY / "crates/treewise-transformer/tests/checkpoints"
SAMPLE = REPOSITORY / "crates/treewise-core/data/sample.mrg"


def run(*arguments: object, input: str = "") -> subprocess.CompletedProcess[str]:
    line = [sys.executable, "-m", "treewise", *map(str, arguments)]
    return subprocess.run(line, input=input, capture_output=True, encoding="utf-8", check=False)


def command(*arguments: object, input: str = "") -> str:
    result = run(*arguments, input=input)
    assert result.returncode == 0, result.stderr
    return result.stdout


def command_json(*arguments: object) -> Any:
    return json.loads(command(*arguments, "--json"))


def python(code: str) -> str:
    """For what would disturb the process of the tests."""
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=300, check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def without_times(result: dict[str, Any]) -> dict[str, Any]:
    return result | {"runs": [run | {"train_seconds": 0} for run in result["runs"]]}


@pytest.fixture(scope="session")
def trees() -> list[treewise.Tree]:
    return treewise.sample_trees()


@pytest.fixture(scope="session")
def classes(trees: list[treewise.Tree]) -> list[str]:
    """Three classes that the trees decide."""
    return [
        "clause" if tree.subtrees("SBAR") else "place" if tree.subtrees("PP") else "plain" for tree in trees
    ]


@pytest.fixture(scope="session")
def lengths(trees: list[treewise.Tree]) -> list[float]:
    return [len(tree.leaves()) / 4 for tree in trees]


@pytest.fixture
def write(tmp_path: Path) -> Callable[[str, Iterable[object]], Path]:
    def write_lines(name: str, lines: Iterable[object]) -> Path:
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return write_lines
