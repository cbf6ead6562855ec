"""How well the figures of `surprisal` at its default beam agree with those of a beam ten times as wide."""

import re
from collections.abc import Callable
from pathlib import Path
from statistics import correlation

from harness import print_table
from reading import Reader, Row, reading_parser, sentences_of, split_masc

MEASURES = ["surprisal", "syntactic", "lexical", "entropy"]


def compare(name: str, read: Callable[[int], list[Row]], beam: int) -> list[object]:
    usual, wide = read(beam), read(10 * beam)

    def agreement(measure: str) -> str:
        first, second = ([float(row[measure]) for row in rows] for rows in (usual, wide))
        return f"{correlation(first, second):.4f}"

    gaps = [abs(float(a["surprisal"]) - float(b["surprisal"])) for a, b in zip(usual, wide, strict=True)]
    return [name, len(usual), *map(agreement, MEASURES), f"{sum(gap > 1 for gap in gaps)}"]


def main() -> None:
    parser = reading_parser(__doc__)
    parser.add_argument("--masc", type=Path, required=True, help="all of MASC; every tenth file is read")
    parser.add_argument("--items", type=Path, required=True, help="the folder of the garden-path data")
    options = parser.parse_args()
    reader = Reader(options.treewise, options.model)
    usage = options.treewise.text("surprisal", "--help")
    beam = int(re.findall(r"--beam <N>.*?\[default:\s+(\d+)\]", usage, re.DOTALL)[0])
    sentences = sentences_of(options.treewise, split_masc(options.masc)[1])

    def masc(width: int) -> list[Row]:
        return reader.tokenized(sentences, "--beam", width)

    def garden_paths(width: int) -> list[Row]:
        versions = ("ambiguous", "unambiguous")
        return [
            row
            for version in versions
            for row in reader.garden_paths(options.items, version, "--beam", width)
        ]

    print(f"Pearson's r between beams of {beam} and {10 * beam}\n")
    print_table(
        ["Text", "Rows", *(f"`{measure}`" for measure in MEASURES), "Rows over 1 bit apart"],
        (
            compare(name, read, beam)
            for name, read in [("Held-out `masc`", masc), ("Garden paths", garden_paths)]
        ),
    )


if __name__ == "__main__":
    main()
