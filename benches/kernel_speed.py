"""The kernels between two sets of sentences, beside SVM-Light-TK's svm_classify.

The peer gets a model whose support vectors are one set, each with weight 1, so its scores are the sums
of the rows of the matrix that treewise writes. Both are timed as whole processes, by the clock.
"""

import random
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from harness import Treewise, argument_parser, measure, print_table, write_lines

KERNELS = {"sst": ("1", []), "pt": ("3", ["--cap", "5"])}
ROUNDS = 15


def peer_model(treewise: Treewise, number: str, trees: list[str], folder: Path) -> Path:
    two = write_lines(folder / "two", [f"1 |BT| {trees[0]} |ET|", f"-1 |BT| {trees[1]} |ET|"])
    treewise.text("svm-learn", "-t", 5, "-F", number, two, folder / "model")
    kernel_settings = (folder / "model").read_text(encoding="utf-8").split("\n")[:18]
    sizes = [f"{len(trees)} # examples", f"{len(trees) + 1} # support vectors plus 1", "0 # threshold"]
    return write_lines(folder / "model", kernel_settings + sizes + [f"1 |BT| {tree} |ET|" for tree in trees])


def compare(treewise: Treewise, peer: Path, kernel: str, sets: list[list[str]], folder: Path) -> list[object]:
    number, flags = KERNELS[kernel]
    rows, columns = (write_lines(folder / f"set{at}", trees) for at, trees in enumerate(sets))
    examples = write_lines(folder / "examples", (f"1 |BT| {tree} |ET|" for tree in sets[0]))
    theirs = measure(peer, "-v", 0, examples, peer_model(treewise, number, sets[1], folder), folder / "sums")

    def seconds(threads: int) -> float:
        matrix = folder / "gram.npy"
        matrix.unlink(missing_ok=True)
        command = ["gram", rows, columns, "--kernel", kernel, *flags, "-o", matrix, "--threads", threads]
        return treewise.measure(*command).seconds

    one_thread, two_threads = (
        median(times) for times in zip(*((seconds(1), seconds(2)) for _ in range(ROUNDS)), strict=True)
    )
    difference = np.abs(np.load(folder / "gram.npy").sum(axis=1) / np.loadtxt(folder / "sums") - 1).max()
    ratios = [
        round(theirs.seconds / one_thread),
        f"{two_threads:.3f}",
        f"{one_thread / two_threads:.2f}",
        f"{difference:.0e}",
    ]
    return [f"`{kernel}`", theirs.seconds, f"{one_thread:.3f}", *ratios]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--svm-classify", type=Path, required=True, help="the peer's binary")
    parser.add_argument("--sentences", type=int, default=2000, help="in each set")
    options = parser.parse_args()
    # The peer has no escapes, so trees that need one are left out.
    trees = [tree for tree in options.treewise.trees(options.train, "--clean") if "\\" not in tree]
    chosen = random.Random(0).sample(trees, 2 * options.sentences)
    sets = [chosen[: options.sentences], chosen[options.sentences :]]
    with TemporaryDirectory() as folder:
        print_table(
            [
                "Kernel",
                "Peer (s)",
                "One thread (s)",
                "Times as fast",
                "Two threads (s)",
                "Gain",
                "Difference",
            ],
            (compare(options.treewise, options.svm_classify, name, sets, Path(folder)) for name in KERNELS),
        )


if __name__ == "__main__":
    main()
