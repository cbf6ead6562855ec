"""treewise.gram beside the command, from the same file of trees to the same matrix.

The command is a whole process that writes to /dev/null, so that no disk slows it. The function is timed
from bracket strings, with the reading of their file, in a Python that has imported NumPy. They take turns.
"""

import os
import random
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import treewise
from harness import Treewise, argument_parser, print_table, spread, write_lines


def compare(command: Treewise, trees: Path, kernel: str, threads: int, rounds: int) -> list[object]:
    def from_python() -> np.ndarray:
        return treewise.gram(
            trees.read_text(encoding="utf-8").split("\n")[:-1], kernel=kernel, n_jobs=threads
        )

    def one_round() -> tuple[float, float]:
        start = perf_counter()
        from_python()
        seconds = perf_counter() - start
        return command.measure(*line, "--to", "npy", "-o", os.devnull).seconds, seconds

    line = ["gram", trees, "--kernel", kernel, "--threads", threads]
    command.text(*line, "-o", trees.with_suffix(".npy"))
    if not np.array_equal(from_python(), np.load(trees.with_suffix(".npy"))):
        raise SystemExit("the matrices differ")
    times = [one_round() for _ in range(rounds)]
    ratios = list(ours / theirs for theirs, ours in times)
    seconds = [f"{median(durations):.3f}" for durations in zip(*times, strict=True)]
    return [f"`{kernel}`", threads, *seconds, spread(ratios, 2)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sentences", type=int, default=4000)
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    chosen = random.Random(0).sample(options.treewise.trees(options.train, "--clean"), options.sentences)
    with TemporaryDirectory() as folder:
        trees = write_lines(Path(folder, "trees.mrg"), chosen)
        cases = [(kernel, threads) for kernel in ("sst", "pt") for threads in (1, 2)]
        print_table(
            ["Kernel", "Threads", "Command (s)", "`treewise.gram` (s)", "Ratio (range)"],
            (compare(options.treewise, trees, *case, options.rounds) for case in cases),
        )


if __name__ == "__main__":
    main()
