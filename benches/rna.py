"""Base-pair F1 of the Knudsen-Hein grammar, alone and with predicted scores, within and across RNA families.

Sequences that agree in 80% of their aligned bases are linked, and each linked group stays in one set.
"""

import random
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse.csgraph import connected_components

from harness import binary_parser, print_table, write_lines

GRAMMAR = Path(__file__).resolve().parent.parent / "docs" / "rna.pcfg"
IDENTITY = 0.8
SHARES = {"test": 0.2, "dev": 0.1}


def groups_of(lines: list[str]) -> list[set[str]]:
    """By single linkage. Identity is a share of the shorter sequence."""
    rows: dict[str, str] = {}
    for name, letters in (line.split() for line in lines if line.strip() and line[0] not in "#/"):
        rows[name] = rows.get(name, "") + letters.upper()
    aligned = np.array([list(row.encode()) for row in rows.values()])
    is_base = (aligned >= ord("A")) & (aligned <= ord("Z"))
    shared = np.array([((aligned == row) & is_base).sum(axis=1) for row in aligned])
    count, labels = connected_components(shared >= IDENTITY * np.minimum.outer(*[is_base.sum(axis=1)] * 2))
    return [{name for name, label in zip(rows, labels, strict=True) if label == own} for own in range(count)]


def split(alignment: Path, folder: Path) -> dict[str, Path]:
    lines = alignment.read_text(encoding="utf-8").splitlines()
    groups = groups_of(lines)
    random.Random(0).shuffle(groups)
    names = set().union(*groups)
    sets: dict[str, set[str]] = {"test": set(), "dev": set(), "train": set()}
    for group in groups:
        roomy = (part for part, share in SHARES.items() if len(sets[part] | group) <= share * len(names))
        sets[next(roomy, "train")] |= group
    print(
        f"{alignment.stem}: {len(groups)} groups;",
        ", ".join(f"{len(own)} {part}" for part, own in sets.items()),
    )

    def write(part: str) -> Path:
        others = names - sets[part]
        kept = (line for line in lines if others.isdisjoint(line.split()[:2]))
        return write_lines(folder / f"{alignment.stem}-{part}.sto", kept)

    return {part: write(part) for part in sets}


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("alignments", nargs="+", type=Path, help="a Stockholm file for each family")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        families = {path.stem: split(path, Path(folder)) for path in options.alignments}

        def row(source: str, target: str) -> list[object]:
            data = [
                "--train",
                families[source]["train"],
                "--dev",
                families[source]["dev"],
                "--test",
                families[target]["test"],
            ]
            figures = options.treewise.measure(
                "kde", "compare", *data, "--grammar", GRAMMAR, "--skip-bad"
            ).figures
            gain = next(
                own for own in figures["contrasts"] if (own["model"], own["baseline"]) == ("anchored", "scfg")
            )
            interval = "{:+.1f} ({:+.1f} to {:+.1f})".format(gain["difference"], *gain["interval"])
            return [source, target, *(run["f1"] for run in figures["runs"]), interval]

        header = [
            "Trained on",
            "Tested on",
            "`scfg`",
            "`kde`",
            "`anchored`",
            "Its gain, with the 95% interval",
        ]
        print_table(header, (row(*pair) for pair in product(families, repeat=2)))


if __name__ == "__main__":
    main()
