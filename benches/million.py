"""The linear learner on a million trees, and `similar` on 100,000.

The million are sampled from two grammars, which are induced from two sets of parsed text. The task is to tell
them apart. `similar` runs on the parsed trees themselves.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Treewise, binary_parser, measure, print_table, write_lines

HELD_OUT = 5000


def sample(treewise: Treewise, sets: list[list[Path]], count: int, folder: Path) -> dict[str, Path]:
    """Tables of a label and a tree: of all, of a tenth, and of others to test on."""
    tables = {name: folder / f"{name}.tsv" for name in ("all", "tenth", "test")}
    for table in tables.values():
        table.write_text("label\ttree\n")
    for label, paths in enumerate(sets):
        grammar, drawn = folder / "own.pcfg", folder / "drawn.mrg"
        treewise.text("grammar", "induce", *paths, "--parent-annotation", "--rare", 0, "-o", grammar)
        treewise.text(
            "grammar", "sample", grammar, "-n", count // 2 + HELD_OUT, "--max-words", 100, "-o", drawn
        )
        parts = {
            "test": range(HELD_OUT),
            "all": range(HELD_OUT, count),
            "tenth": range(HELD_OUT, HELD_OUT + count // 20),
        }
        for name, lines in parts.items():
            with drawn.open(encoding="utf-8") as trees, tables[name].open("a", encoding="utf-8") as rows:
                rows.writelines(f"{label}\t{tree}" for line, tree in enumerate(trees) if line in lines)
    return tables


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--first", type=Path, nargs="+", required=True, help="parsed text of one kind")
    parser.add_argument("--second", type=Path, nargs="+", required=True, help="and of another")
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["linear", "similar"])
    options = parser.parse_args()
    treewise = options.treewise

    def linear(folder: Path) -> Iterator[list[object]]:
        tables, model = (
            sample(treewise, [options.first, options.second], options.count, folder),
            folder / "model",
        )
        words = treewise.text("trees", "convert", tables["test"], "--to", "words").split()
        for name in ("tenth", "all"):
            run = treewise.measure("train", tables[name], "--learner", "linear", "-o", model)
            accuracy = treewise.measure("predict", model, tables["test"]).figures["accuracy"]
            size = model.stat().st_size / 1e6
            length = len(words) / (2 * HELD_OUT)
            yield [run.figures["examples"], length, run.seconds, round(run.peak_megabytes), size, accuracy]

    def similar(folder: Path) -> Iterator[list[object]]:
        lines = [tree for path in options.first + options.second for tree in treewise.trees(path)]
        trees = write_lines(folder / "trees.mrg", lines[: options.count // 10])
        words, count = (
            treewise.text("trees", "convert", trees, "--to", "words"),
            len(lines[: options.count // 10]),
        )
        for wanted in (["--top", "10"], ["--threshold", "0.9"]):
            run = measure(treewise.binary, "similar", trees, *wanted, "-o", folder / "similar.tsv")
            length = len(words.split()) / count
            yield [count, length, run.seconds, round(run.peak_megabytes), " ".join(wanted)]

    with TemporaryDirectory() as name:
        header = ["Trees", "Mean words", "Seconds", "Peak, MB"]
        if options.only != "similar":
            print_table([*header, "Model, MB", "Accuracy"], linear(Path(name)))
        if options.only != "linear":
            print_table([*header, "Neighbours"], similar(Path(name)))


if __name__ == "__main__":
    main()
