"""The kernels between two sets of sentences, beside SVM-Light-TK's svm_classify.

The peer gets a model whose support vectors are one set, each with weight 1, so its scores are the sums
of the rows of the matrix that treewise writes. Both are timed as whole processes, by the clock. They take
turns, and our time in a round is the median of several runs.
"""

import random
from argparse import Namespace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from harness import Treewise, argument_parser, measure, print_table, ratios, write_lines

KERNELS = {"sst": ("1", []), "pt": ("3", ["--cap", "5"])}
RUNS = 5


def peer_model(treewise: Treewise, number: str, trees: list[str], folder: Path) -> Path:
    two = write_lines(folder / "two", [f"1 |BT| {trees[0]} |ET|", f"-1 |BT| {trees[1]} |ET|"])
    treewise.text("svm-learn", "-t", 5, "-F", number, two, folder / "model")
    kernel_settings = (folder / "model").read_text(encoding="utf-8").split("\n")[:18]
    sizes = [f"{len(trees)} # examples", f"{len(trees) + 1} # support vectors plus 1", "0 # threshold"]
    return write_lines(folder / "model", kernel_settings + sizes + [f"1 |BT| {tree} |ET|" for tree in trees])


def compare(options: Namespace, kernel: str, sets: list[list[str]], folder: Path) -> list[object]:
    treewise: Treewise = options.treewise
    number, flags = KERNELS[kernel]
    rows, columns = (write_lines(folder / f"set{at}", trees) for at, trees in enumerate(sets))
    examples = write_lines(folder / "examples", (f"1 |BT| {tree} |ET|" for tree in sets[0]))
    peer = [options.svm_classify, "-v", 0, examples, peer_model(treewise, number, sets[1], folder)]

    def seconds(threads: int) -> float:
        matrix = folder / "gram.npy"
        matrix.unlink(missing_ok=True)
        command = ["gram", rows, columns, "--kernel", kernel, *flags, "-o", matrix, "--threads", threads]
        return treewise.measure(*command).seconds

    def one_round() -> list[float]:
        theirs = measure(*peer, folder / "sums").seconds
        return [theirs, *map(median, zip(*((seconds(1), seconds(2)) for _ in range(RUNS)), strict=True))]

    theirs, one, two = zip(*(one_round() for _ in range(options.rounds)), strict=True)
    difference = np.abs(np.load(folder / "gram.npy").sum(axis=1) / np.loadtxt(folder / "sums") - 1).max()
    gains = [ratios(theirs, one, 0), ratios(one, two, 2)]
    return [f"`{kernel}`", median(theirs), f"{median(one):.3f}", *gains, f"{difference:.0e}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--svm-classify", type=Path, required=True, help="the peer's binary")
    parser.add_argument("--sentences", type=int, default=2000, help="in each set")
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=list(KERNELS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    # The peer has no escapes, so trees that need one are left out.
    trees = [tree for tree in options.treewise.trees(options.train, "--clean") if "\\" not in tree]
    # The sets share trees only if there are too few.
    chosen = random.Random(0).sample(trees, min(2 * options.sentences, len(trees)))
    sets = [chosen[: options.sentences], chosen[-options.sentences :]]
    with TemporaryDirectory() as folder:
        print_table(
            ["Kernel", "Peer (s)", "One thread (s)", "Times as fast", "Gain from two threads", "Difference"],
            (compare(options, name, sets, Path(folder)) for name in options.kernels),
        )


if __name__ == "__main__":
    main()
