"""Attachment accuracy as the mean of several seeds, and what each choice of method changes."""

from collections.abc import Iterator
from statistics import mean

from harness import argument_parser, print_table

DEFAULTS = [("perceptron", ""), ("recursive", ""), ("contextual", "--tags-only"), ("contextual", "")]
VARIANTS = [
    ("perceptron", "--pooled"),
    ("perceptron", "--no-reduction"),
    ("perceptron", "--normalize"),
    ("perceptron", "--update all-violated"),
    ("recursive", "--pooled"),
    ("recursive", "--no-pretraining"),
    ("recursive", "--no-reduction"),
    ("recursive", "--recipe paper"),
]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--dev", required=True)
    parser.add_argument("--test", required=True)
    parser.add_argument("--sizes", default="100,500,2000")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--variants", action="store_true", help="also change one flag at a time")
    options = parser.parse_args()
    data = ["--train", options.train, "--dev", options.dev, "--test", options.test]

    def row(model: str, flags: str) -> Iterator[object]:
        yield f"`{model} {flags}`" if flags else f"`{model}`"
        for size in options.sizes.split(","):
            command = ["attach", "compare", *data, "--models", model, "--sizes", size, *flags.split()]
            runs = [
                options.treewise.measure(*command, "--seed", seed).figures["runs"][0]
                for seed in range(options.seeds)
            ]
            scores = [run["accuracy"] for run in runs]
            yield f"{mean(scores):.1f} ({min(scores):.1f}-{max(scores):.1f})"
        yield mean(run["train_seconds"] for run in runs)

    settings = DEFAULTS + (VARIANTS if options.variants else [])
    print_table(
        ["Model", *options.sizes.split(","), "Seconds at the last size"],
        (list(row(model, flags)) for model, flags in settings),
    )


if __name__ == "__main__":
    main()
