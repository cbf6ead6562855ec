"""Predicted against fixed probabilities of a definite clause grammar, with a t-test that pairs the seeds."""

from statistics import mean

from scipy.stats import ttest_rel

from harness import binary_parser, print_table


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    by_seed = [
        options.treewise.measure("kde", "compare", "--task", "crossing", "--seed", seed).figures["runs"]
        for seed in range(options.seeds)
    ]
    fixed, rows = [runs[0]["f1"] for runs in by_seed], []
    for runs in zip(*by_seed, strict=True):
        scores, model = [run["f1"] for run in runs], runs[0]["model"]
        p = "" if model == "scfg" else f"{ttest_rel(scores, fixed).pvalue:.1g}"
        f1 = f"{mean(scores):.1f} ({min(scores):.1f}-{max(scores):.1f})"
        rows.append([f"`{model}`", f1, mean(run["exact"] for run in runs), p])
    print_table(["Model", "F1", "Exact", "p against `scfg`"], rows)


if __name__ == "__main__":
    main()
