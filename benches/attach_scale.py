"""Time and memory of training on a whole treebank, and how an epoch's time grows with its size."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import Treewise, argument_parser, print_table

ONE_EPOCH = {"perceptron": [], "recursive": ["--max-epochs", "1", "--pooled"]}
SEEDS = 3


def whole_training(treewise: Treewise, model: str, train: Path, dev: Path, saved: Path) -> list[object]:
    run = treewise.measure("attach", "train", "--train", train, "--dev", dev, "--model", model, "-o", saved)
    accuracy = treewise.measure("attach", "eval", saved, dev).figures["accuracy"]
    return [f"`{model}`", run.seconds, round(run.peak_megabytes), saved.stat().st_size / 1e6, accuracy]


def growth(treewise: Treewise, model: str, train: Path, one_tree: Path) -> list[object]:
    sentences = treewise.measure("trees", "stats", train).figures["trees"]
    # A dev set of one tree, since measuring on a real one would add the same time to both sizes.
    command = ["attach", "compare", "--train", train, "--dev", one_tree, "--test", one_tree]
    command += ["--models", model, "--sizes", f"{sentences // 10},all", *ONE_EPOCH[model]]
    pairs = [treewise.measure(*command, "--seed", seed).figures["runs"] for seed in range(SEEDS)]
    tenth, whole = (median(run["train_seconds"] for run in runs) for runs in zip(*pairs, strict=True))
    return [f"`{model}`", f"{tenth:.2f}", f"{whole:.2f}", whole / tenth]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--dev", type=Path, required=True)
    options = parser.parse_args()
    treewise, train = options.treewise, options.train
    with TemporaryDirectory() as folder:
        one_tree = treewise.write_first_trees(train, 1, Path(folder, "one.mrg"))
        print_table(
            ["Model", "Epoch on a tenth (s)", "Epoch on all (s)", "Ratio"],
            (growth(treewise, model, train, one_tree) for model in ONE_EPOCH),
        )
        print_table(
            ["Model", "Whole command (s)", "Peak memory (MB)", "Model file (MB)", "Dev accuracy"],
            (whole_training(treewise, model, train, options.dev, Path(folder, model)) for model in ONE_EPOCH),
        )


if __name__ == "__main__":
    main()
