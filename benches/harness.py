"""Runs the treewise binary for a benchmark, and prints Markdown tables."""

import argparse
import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

RELEASE_BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "treewise"


@dataclass(frozen=True)
class Measured:
    """A command's output, and what the whole process took."""

    output: bytes
    seconds: float
    cpu_seconds: float
    peak_megabytes: float

    @property
    def figures(self) -> dict[str, Any]:
        return json.loads(self.output)


def measure(*arguments: object) -> Measured:
    command = list(map(str, arguments))
    start = perf_counter()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command, output)
    # Linux gives the peak in KiB.
    peak = usage.ru_maxrss * 1024 / 1e6
    return Measured(output, perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)


@dataclass(frozen=True)
class Treewise:
    binary: Path

    def text(self, *arguments: object) -> str:
        return measure(self.binary, *arguments).output.decode()

    def measure(self, *arguments: object) -> Measured:
        return measure(self.binary, *arguments, "--json")

    def trees(self, source: Path, *flags: str) -> list[str]:
        return self.text("trees", "convert", source, *flags).split("\n")[:-1]

    def write_first_trees(self, source: Path, count: int, target: Path) -> Path:
        return write_lines(target, self.trees(source)[:count])


def score(treewise: Treewise, gold: Path, parsed: Path, rules: object = "collins") -> float:
    """F1 on every sentence, with the gold tags deciding what is punctuation."""
    run = treewise.measure("evalb", "-p", rules, "-e", 10**6, "--gold-punctuation", gold, parsed)
    return run.figures["f1_with_failures"]


def spread(values: Iterable[float], digits: int = 1) -> str:
    """The median, with the range."""
    ordered = sorted(values)
    return f"{median(ordered):.{digits}f} ({ordered[0]:.{digits}f}-{ordered[-1]:.{digits}f})"


def ratios(numerators: Iterable[float], denominators: Iterable[float], digits: int = 1) -> str:
    """Of the times of two programs that took turns, round by round."""
    return spread((above / below for above, below in zip(numerators, denominators, strict=True)), digits)


def write_lines(target: Path, lines: Iterable[str]) -> Path:
    target.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return target


def binary_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--treewise",
        type=lambda path: Treewise(Path(path)),
        default=Treewise(RELEASE_BINARY),
        help="the binary (default: this checkout's release build)",
    )
    return parser


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = binary_parser(description)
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
