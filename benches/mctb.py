"""The English parsers on the five domains of MCTB, beside two published parsers' output.

F1 is by Collins's rules on every sentence, after clean-up. MCTB has no NML, so that label is deleted.
The speed is that of whole processes on all threads, with their loading.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from harness import binary_parser, measure, print_table, score, write_lines

DOMAINS = ["dialogue", "forum", "law", "literature", "review"]
PUBLISHED = {"in-order": "In-order parser", "in-order-bert": "In-order parser with BERT"}
DELETED = ["TOP", "ROOT", "-NONE-", ",", ":", "``", "''", ".", "NML"]
RULES = [*(f"DELETE_LABEL {label}" for label in DELETED), "EQ_LABEL ADVP PRT", "LABELED 1"]


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--mctb", type=Path, required=True)
    parser.add_argument("--parsers", nargs="*", default=["", "--accurate"], help="the flags of each of ours")
    options = parser.parse_args()
    treewise, golds = options.treewise, [options.mctb / "gold" / f"{domain}.mrg" for domain in DOMAINS]
    sentences = [treewise.trees(gold, "--to", "words") for gold in golds]
    words = sum(len(line.split()) for lines in sentences for line in lines)
    with TemporaryDirectory() as name:
        rules = write_lines(Path(name, "rules.prm"), RULES)
        text = write_lines(Path(name, "text"), (line for lines in sentences for line in lines))

        def cleaned(trees: Path, role: str) -> Path:
            return write_lines(Path(name, f"{role}.mrg"), treewise.trees(trees, "--clean"))

        def cells(outputs: list[Path]) -> list[float]:
            scores = [
                score(treewise, cleaned(gold, "gold"), cleaned(output, "output"), rules)
                for gold, output in zip(golds, outputs, strict=True)
            ]
            return [*scores, mean(scores)]

        def rows() -> Iterator[list[object]]:
            for folder, title in PUBLISHED.items():
                yield [title, *cells([options.mctb / folder / gold.name for gold in golds]), "", ""]
            for flags in options.parsers:
                run = measure(treewise.binary, "parse", text, "--tokenized", *flags.split())
                trees = iter(run.output.decode().split("\n"))
                outputs = [
                    write_lines(Path(name, gold.name), (next(trees) for _ in lines))
                    for gold, lines in zip(golds, sentences, strict=True)
                ]
                yield [
                    f"`parse {flags}`".replace(" `", "`"),
                    *cells(outputs),
                    round(words / run.seconds),
                    round(run.peak_megabytes),
                ]

        print_table(["Parser", *map(str.title, DOMAINS), "Mean", "Words a second", "Peak, MB"], rows())


if __name__ == "__main__":
    main()
