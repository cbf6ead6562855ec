"""TREC questions beside SVM-Light-TK: the view grct, sst, C = 10, one class against the rest."""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Treewise, argument_parser, measure, print_table, write_lines

Labelled = list[tuple[str, str]]
# In MB: the peer's default, and enough for its whole matrix.
CACHES = [40, 500]


def labelled_trees(treewise: Treewise, path: Path) -> Labelled:
    with gzip.open(path, "rb") as lines:
        labels = [line.split()[0].decode() for line in lines if line.strip()]
    return list(zip(labels, treewise.trees(path, "--view", "grct"), strict=True))


def run_peer(peer: Path, cache: int, train: Labelled, test: Labelled, folder: Path) -> list[float]:
    """Its accuracy, and its CPU time for training and for testing."""
    classes = sorted({label for label, _ in train})
    scores, training, testing = [], 0.0, 0.0
    for name in classes:
        for part, examples in [("train", train), ("test", test)]:
            lines = (f"{1 if label == name else -1} |BT| {tree} |ET|" for label, tree in examples)
            write_lines(folder / part, lines)
        flags = ["-t", 5, "-F", 1, "-c", 10, "-m", cache]
        training += measure(peer / "svm_learn", *flags, folder / "train", folder / "model").cpu_seconds
        testing += measure(
            peer / "svm_classify", folder / "test", folder / "model", folder / "out"
        ).cpu_seconds
        scores.append([float(line) for line in (folder / "out").read_text().split()])
    predicted = [
        max(zip(class_scores, classes, strict=True))[1] for class_scores in zip(*scores, strict=True)
    ]
    correct = sum(guess == label for guess, (label, _) in zip(predicted, test, strict=True))
    return [100 * correct / len(test), training, testing]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--peer", type=Path, required=True, help="the folder with svm_learn and svm_classify")
    options = parser.parse_args()
    treewise = options.treewise
    with TemporaryDirectory() as folder:
        sets = [labelled_trees(treewise, path) for path in (options.train, options.test)]
        runs = {
            f"SVM-Light-TK `-m {cache}`": run_peer(options.peer, cache, sets[0], sets[1], Path(folder))
            for cache in CACHES
        }
        model = Path(folder, "treewise.model")
        for name, learner in [("treewise", "svm"), ("treewise, linear", "linear")]:
            flags = ["--view", "grct", "-C", 10, "--learner", learner]
            training = treewise.measure("train", options.train, *flags, "-o", model)
            testing = treewise.measure("predict", model, options.test)
            runs[name] = [testing.figures["accuracy"], training.cpu_seconds, testing.cpu_seconds]
    ours = sum(runs["treewise"][1:])
    print_table(
        ["", "Accuracy", "Training (CPU s)", "Testing (CPU s)", "Time over treewise's"],
        (
            [name, accuracy, f"{train:.2f}", f"{test:.2f}", (train + test) / ours]
            for name, (accuracy, train, test) in runs.items()
        ),
    )


if __name__ == "__main__":
    main()
