"""`trees search` beside NLTK's tgrep: whether they find the same nodes, and how long they take.

treewise is a whole process on one thread for each pattern. NLTK reads the trees once, and that time is
counted apart.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from nltk import ParentedTree, tgrep

from harness import binary_parser, measure, print_table, spread, write_lines

# Each means the same in both languages. None starts at a word, which in NLTK knows no parent.
PATTERNS = [
    "PRN",
    "/^WH/",
    "SQ|SINV|SBARQ",
    "NP < PP",
    "NP > S",
    "VP << NML",
    "JJ >> SBAR",
    "NP <, DT",
    "PP <- S",
    "VP <2 SBAR",
    "NP <-2 CC",
    "NP <: PRP",
    "RB >, VP",
    "PP >- ADJP",
    "S <<, VBG",
    "ADJP <<: JJ",
    "QP $ NNS",
    "VBN $. PP",
    "SBAR $, NP",
    "CC $.. ADJP",
    "ADVP $,, VP",
    "MD . RB",
    "PRT , VBN",
    "EX .. SBAR",
    "NP !< /^NN/ !< NP",
    "VP < /^VB/ < NP < PP",
    "SBAR < (IN < that) < (S < (VP < MD))",
    "VP [< ADJP | < SBAR] !> VP",
    "S < (NP $. (VP < (VP < VBN)))",
    "NP < (NP $. (SBAR < /^WH/ < (S < NP)))",
]


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--trees", type=Path, required=True)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        lines = options.treewise.trees(options.trees, "--clean")
        cleaned = write_lines(Path(folder, "trees.mrg"), lines)
        start = process_time()
        trees = [ParentedTree.fromstring(line) for line in lines]
        reading = process_time() - start
        times: list[tuple[float, float]] = []

        def rows() -> Iterator[list[object]]:
            for pattern in PATTERNS:
                start = process_time()
                theirs = list(tgrep.tgrep_nodes(pattern, trees, search_leaves=False))
                searching = process_time() - start
                ours = measure(
                    options.treewise.binary, "trees", "search", pattern, cleaned, "--places", "--threads", 1
                )
                expected = [
                    f"{cleaned}:{line}:1{node}" for line, nodes in enumerate(theirs, 1) for node in nodes
                ]
                # NLTK breaks long trees into lines, and drops the thin spaces of CRAFT's words.
                if "".join(ours.output.decode().split()) != "".join("".join(expected).split()):
                    raise ValueError(f"the two differ on {pattern}")
                times.append((searching, ours.cpu_seconds))
                yield [
                    f"`{pattern}`".replace("|", r"\|"),
                    len(expected),
                    searching,
                    f"{ours.cpu_seconds:.3f}",
                ]

        print_table(["Pattern", "Nodes", "NLTK's search, CPU s", "treewise"], rows())
    print(f"The nodes are the same. NLTK reads the {len(trees)} trees in {reading:.1f} s.")
    for name, added in [("With", reading), ("Without", 0)]:
        ratios = [(theirs + added) / ours for theirs, ours in times]
        print(f"{name} that, times as fast: {spread(ratios, 0)}")


if __name__ == "__main__":
    main()
