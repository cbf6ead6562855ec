"""SVMs whose Gram matrices do not fit in memory: telling corpora apart, and ranking attachments."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Measured, Treewise, argument_parser, print_table, write_lines

CANDIDATES = 100_000
HELD_OUT_SENTENCES = 400


def row(name: str, run: Measured, result: str) -> list[object]:
    return [
        name,
        run.figures["examples"],
        run.figures["support"],
        run.seconds,
        round(run.peak_megabytes),
        result,
    ]


def tell_corpora(treewise: Treewise, corpora: Iterable[Path], memory: str, folder: Path) -> list[object]:
    lines = [
        f"{corpus.name} |BT| {tree} |ET|"
        for corpus in corpora
        for tree in treewise.trees(corpus, "--clean", "--skip-bad")
    ]
    examples, model = write_lines(folder / "corpora", lines), folder / "model"
    run = treewise.measure("train", examples, "--memory", memory, "-o", model)
    accuracy = treewise.measure("predict", model, examples).figures["accuracy"]
    return row("Corpora", run, f"{accuracy:.1f}% of the training set")


def rank_attachments(treewise: Treewise, train: Path, test: Path, memory: str, folder: Path) -> list[object]:
    def spread(source: Path, count: int, name: str) -> Path:
        trees = treewise.trees(source)
        return write_lines(folder / name, trees[:: max(1, len(trees) // count)][:count])

    forests = treewise.text("attach", "forests", spread(train, 100, "train"), "--train", train).split("\n")[
        :-1
    ]
    candidates: list[str] = []
    for _, forest in groupby(forests, key=lambda line: line.split()[1]):
        if len(candidates) < CANDIDATES:
            candidates += forest
    held_out, model = spread(test, HELD_OUT_SENTENCES, "test"), folder / "model"
    run = treewise.measure(
        "train", write_lines(folder / "ranking", candidates), "--memory", memory, "-o", model
    )
    treewise.text("attach", "forests", held_out, "--train", train, "-o", folder / "held-out")
    ours = treewise.measure("predict", model, folder / "held-out").figures["p_at_1"]
    treewise.text("attach", "train", "--train", train, "--model", "late-closure", "-o", model)
    baseline = treewise.measure("attach", "eval", model, held_out).figures["accuracy"]
    return row("Attachments", run, f"P@1 {ours:.1f}, `late-closure` {baseline:.1f}")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--test", type=Path, required=True, help="trees for the held-out forests")
    parser.add_argument(
        "--corpora", type=Path, nargs="+", required=True, help="a folder of trees for each class"
    )
    parser.add_argument("--memory", default="2GB")
    options = parser.parse_args()
    treewise, memory = options.treewise, options.memory
    with TemporaryDirectory() as folder:
        print_table(
            ["Job", "Examples", "Support", "Training (s)", "Peak memory (MB)", "Result"],
            [
                tell_corpora(treewise, options.corpora, memory, Path(folder)),
                rank_attachments(treewise, options.train, options.test, memory, Path(folder)),
            ],
        )


if __name__ == "__main__":
    main()
