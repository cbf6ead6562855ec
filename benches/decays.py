"""Learnt decays beside the best single λ, both chosen on the same held-out data.

An interval is from a bootstrap over the test documents, or over the questions, and pairs the two models.
"""

import gzip
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from harness import Treewise, binary_parser, print_table, write_lines

LAMBDAS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
FOLDS = 5
Tallies = NDArray[np.float64]
"""For each test item, its right answers and all its answers."""


def accuracy(tallies: Tallies) -> float:
    return float(100 * tallies[:, 0].sum() / tallies[:, 1].sum())


def gain(learnt: Tallies, fixed: Tallies) -> str:
    samples = np.random.default_rng(0).integers(len(fixed), size=(10_000, len(fixed)))
    low, high = np.percentile(
        [accuracy(learnt[rows]) - accuracy(fixed[rows]) for rows in samples], [2.5, 97.5]
    )
    return f"{accuracy(learnt) - accuracy(fixed):+.1f} ({low:+.1f} to {high:+.1f})"


def best_lambda(on_dev: Callable[[float], float]) -> float:
    return max(LAMBDAS, key=on_dev)


def attachment(treewise: Treewise, penn: Path, size: int, seed: int, folder: Path) -> tuple[float, Tallies]:
    """The best λ, and the tallies under that, of learnt decays, and of the network."""
    train = write_lines(
        folder / "train.mrg", random.Random(seed).sample(treewise.trees(penn / "train"), size)
    )
    command = [
        "attach",
        "train",
        "--train",
        train,
        "--dev",
        penn / "dev",
        "--seed",
        seed,
        "-o",
        folder / "a.model",
    ]

    def tallies(*flags: object) -> Iterator[tuple[int, int]]:
        treewise.measure(*command, *flags)
        for document in sorted((penn / "test").iterdir()):
            ranks = treewise.measure("attach", "eval", folder / "a.model", document).figures["rank_counts"]
            yield ranks[0], sum(ranks)

    chosen = best_lambda(
        lambda decay: treewise.measure(*command, "--lambda", decay).figures["dev_accuracy"][-1]
    )
    models: list[list[object]] = [["--lambda", chosen], ["--learn-decays"], ["--model", "recursive"]]
    return chosen, np.array([list(tallies(*flags)) for flags in models], dtype=float)


def questions(treewise: Treewise, train: list[str], test: list[str], folder: Path) -> tuple[float, Tallies]:
    """The same with the SVM. Every fifth training question is held out."""
    parts = {"train": [line for at, line in enumerate(train) if at % 5], "dev": train[::5], "test": test}
    files = {name: write_lines(folder / f"{name}.klp", lines) for name, lines in parts.items()}
    model = folder / "q.model"

    def tallies(part: str, *flags: object) -> Tallies:
        treewise.measure("train", files["train"], "--kernel", "sst(grct)", "-C", 10, *flags, "-o", model)
        predicted = treewise.measure("predict", model, files[part]).figures["predictions"]
        pairs = zip(predicted, parts[part], strict=True)
        return np.array([(own == line.split()[0], 1) for own, line in pairs], dtype=float)

    chosen = best_lambda(lambda decay: accuracy(tallies("dev", "--lambda", decay)))
    return chosen, np.array(
        [tallies("test", "--lambda", chosen), tallies("test", "--learn-decays", "--dev", files["dev"])]
    )


def row(name: str, lambdas: list[float], tallies: Tallies) -> list[object]:
    fixed, learnt, *network = map(accuracy, tallies)
    gap = [network[0], f"{100 * (learnt - fixed) / (network[0] - fixed):.0f}%"] if network else ["", ""]
    return [
        name,
        ", ".join(map(str, sorted(set(lambdas)))),
        fixed,
        learnt,
        gain(tallies[1], tallies[0]),
        *gap,
    ]


def rows(
    treewise: Treewise, penn: Path | None, trec: Path | None, seeds: int, folder: Path
) -> Iterator[list[object]]:
    for size in [500, 2000] if penn else []:
        assert penn is not None
        runs = [attachment(treewise, penn, size, seed, folder) for seed in range(seeds)]
        yield row(
            f"Attachment, {size:,} sentences",
            [run[0] for run in runs],
            np.sum([run[1] for run in runs], axis=0),
        )
    if trec:
        train, test = (
            gzip.decompress((trec / f"{name}.coarse.klp.gz").read_bytes()).decode().splitlines()
            for name in ["train_5500", "TREC_10"]
        )
        chosen, tallies = questions(treewise, train, test, folder)
        yield row("TREC, its test questions", [chosen], tallies)
        folds = [
            ([line for at, line in enumerate(train) if at % FOLDS != fold], train[fold::FOLDS])
            for fold in range(FOLDS)
        ]
        runs = [questions(treewise, *fold, folder) for fold in folds]
        yield row(
            "TREC, cross-validated",
            [run[0] for run in runs],
            np.concatenate([run[1] for run in runs], axis=1),
        )


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--penn", type=Path, help="with train, dev and test")
    parser.add_argument("--trec", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        header = [
            "Task",
            "Best λ",
            "Its accuracy",
            "Learnt decays",
            "Gain (95% interval)",
            "Network",
            "Gap closed",
        ]
        print_table(header, rows(options.treewise, options.penn, options.trec, options.seeds, Path(folder)))


if __name__ == "__main__":
    main()
