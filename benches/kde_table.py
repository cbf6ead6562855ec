"""The table of the paper on kernel dependency estimation as the mean of several seeds, and its variants."""

from statistics import mean

from harness import Treewise, binary_parser, print_table

VARIANTS = [
    "--estimator softmax",
    "--estimator max-margin",
    "--pre-image brackets",
    "--pre-image nearest",
    "--output-kernel sst",
]
COLUMNS = [(data, suffix) for data in ("natural", "unique") for suffix in ("", "_short")]


def print_rows(treewise: Treewise, models: str, flags: str, seeds: int) -> None:
    measured = [
        treewise.measure("kde", "compare", "--models", models, "--seed", seed, *flags.split())
        for seed in range(seeds)
    ]
    runs = [run for whole in measured for run in whole.figures["runs"]]

    def cell(model: str, data: str, suffix: str) -> str:
        matching = [run for run in runs if (run["model"], run["filter"]) == (model, data)]
        return " / ".join(f"{mean(run[key + suffix] for run in matching):.1f}" for key in ("f1", "exact"))

    print_table(
        [f"{mean(whole.seconds for whole in measured):.1f} s", *(data + suffix for data, suffix in COLUMNS)],
        (
            [f"`{flags or model}`", *(cell(model, *column) for column in COLUMNS)]
            for model in models.split(",")
        ),
    )


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument(
        "--variants", action="store_true", help="also try the other estimators and pre-images"
    )
    options = parser.parse_args()
    print_rows(options.treewise, "scfg,kde,anchored", "", options.seeds)
    for flags in VARIANTS if options.variants else []:
        print_rows(options.treewise, "kde", flags, options.seeds)


if __name__ == "__main__":
    main()
