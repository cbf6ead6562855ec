"""TREC questions beside SVM-Light-TK: the view grct, sst, C = 10, one class against the rest.

The programs take turns. A time is that of training and testing as whole processes, by the clock.
"""

import gzip
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import Treewise, argument_parser, measure, print_table, ratios, write_lines

Labelled = list[tuple[str, str]]
# In MB, enough for the peer's whole matrix. It is slower with its default of 40.
CACHE = 500


def labelled_trees(treewise: Treewise, path: Path) -> Labelled:
    with gzip.open(path, "rb") as lines:
        labels = [line.split()[0].decode() for line in lines if line.strip()]
    return list(zip(labels, treewise.trees(path, "--view", "grct"), strict=True))


def run_peer(peer: Path, train: Labelled, test: Labelled, folder: Path) -> tuple[float, float]:
    """Its accuracy and its seconds."""
    classes = sorted({label for label, _ in train})
    scores, seconds = [], 0.0
    for name in classes:
        for part, examples in [("train", train), ("test", test)]:
            lines = (f"{1 if label == name else -1} |BT| {tree} |ET|" for label, tree in examples)
            write_lines(folder / part, lines)
        flags = ["-t", 5, "-F", 1, "-c", 10, "-m", CACHE]
        seconds += measure(peer / "svm_learn", *flags, folder / "train", folder / "model").seconds
        seconds += measure(peer / "svm_classify", folder / "test", folder / "model", folder / "out").seconds
        scores.append([float(line) for line in (folder / "out").read_text().split()])
    predicted = [
        max(zip(class_scores, classes, strict=True))[1] for class_scores in zip(*scores, strict=True)
    ]
    correct = sum(guess == label for guess, (label, _) in zip(predicted, test, strict=True))
    return 100 * correct / len(test), seconds


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--peer", type=Path, required=True, help="the folder with svm_learn and svm_classify")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    treewise = options.treewise
    train, test = (labelled_trees(treewise, path) for path in (options.train, options.test))
    ours = {"treewise": ("svm", 1), "On two threads": ("svm", 2), "`--learner linear`": ("linear", 1)}
    with TemporaryDirectory() as folder:

        def run(learner: str, threads: int) -> tuple[float, float]:
            model, flags = Path(folder, "our.model"), ["--view", "grct", "-C", 10, "--learner", learner]
            training = treewise.measure("train", options.train, *flags, "-o", model, "--threads", threads)
            testing = treewise.measure("predict", model, options.test, "--threads", threads)
            return testing.figures["accuracy"], training.seconds + testing.seconds

        rounds = [
            [run_peer(options.peer, train, test, Path(folder)), *(run(*how) for how in ours.values())]
            for _ in range(options.rounds)
        ]
    times = [[seconds for _, seconds in runs] for runs in zip(*rounds, strict=True)]
    print_table(
        ["Program", "Accuracy", "Seconds", "Times as fast"],
        (
            [name, accuracy, f"{median(own):.2f}", ratios(times[0], own, 0)]
            for name, (accuracy, _), own in zip(["SVM-Light-TK", *ours], rounds[0], times, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
