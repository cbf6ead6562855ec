"""Runs the treewise binary for a benchmark, and prints Markdown tables."""

import argparse
import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

RELEASE_BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "treewise"


@dataclass(frozen=True)
class Measured:
    """A command's JSON, and what the whole process took."""

    figures: dict[str, Any]
    seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Treewise:
    binary: Path

    def text(self, *arguments: object) -> str:
        return subprocess.check_output([self.binary, *map(str, arguments)], encoding="utf-8")

    def measure(self, *arguments: object) -> Measured:
        command = [str(self.binary), *map(str, arguments), "--json"]
        start = perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        # Linux gives the peak in KiB.
        return Measured(json.loads(output), perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)

    def write_first_trees(self, source: Path, count: int, target: Path) -> Path:
        trees = self.text("trees", "convert", source).split("\n")[:-1]
        target.write_text("\n".join(trees[:count]), encoding="utf-8")
        return target


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--treewise",
        type=lambda path: Treewise(Path(path)),
        default=Treewise(RELEASE_BINARY),
        help="the binary (default: this checkout's release build)",
    )
    parser.add_argument("--train", type=Path, required=True)
    return parser


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is measured."""

    def print_row(cells: Sequence[object]) -> None:
        texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
        print("|", " | ".join(texts), "|", flush=True)

    print_row(header)
    print("|---" * len(header) + "|")
    for row in rows:
        print_row(row)
    print()
