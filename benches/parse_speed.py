"""Exhaustive Viterbi parsing of tag sequences with a plain treebank grammar, beside Johnson's lncky.

They take turns as whole processes, by the clock, and both read the same file of rules.
"""

import os
import re
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from harness import argument_parser, print_table, ratios, write_lines

LONGEST = 40
ROUNDS = 5
# Without these, the peer spends half its time on some machines returning memory to the system.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": "4000000000", "MALLOC_TOP_PAD_": "100000000"}


def weighted_rule(line: str) -> str:
    left, _, *right, probability = line.split()
    symbols = (symbol[1:-1] if symbol[0] in "'\"" else symbol for symbol in right)
    return " ".join([probability.strip("[]"), left, "-->", *symbols])


def run_peer(binary: Path, sentences: Path, rules: Path) -> tuple[float, float]:
    """The seconds, and the sum of the log probabilities."""
    start = perf_counter()
    command = [str(binary), str(sentences), "0", str(rules)]
    ended = subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ | KEEP_MEMORY)
    seconds = perf_counter() - start
    return seconds, -float(re.findall(r"Sum\(-log prob\) = (\S+)", ended.stderr)[0])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--dev", type=Path, nargs="*", default=[], help="more trees for the grammar")
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--lncky", type=Path, required=True, help="the peer's binary")
    options = parser.parse_args()
    treewise = options.treewise
    plain = ["--terminals", "tags", "--cleaning", "keep-repeats"]
    grammar = treewise.text("grammar", "induce", options.train, *options.dev, *plain).splitlines()
    tags = [line for line in treewise.trees(options.test, "--to", "tags") if len(line.split()) <= LONGEST]
    with TemporaryDirectory() as folder:
        rules = write_lines(
            Path(folder, "rules"), (weighted_rule(line) for line in grammar if line[0] != "%")
        )
        sentences = write_lines(Path(folder, "tags"), tags)

        def run(threads: int) -> tuple[float, float]:
            parsed = treewise.measure("grammar", "parse", rules, sentences, "--threads", threads)
            return parsed.seconds, parsed.figures["log_probability"]

        rounds = [
            [run_peer(options.lncky.resolve(), sentences, rules), run(1), run(2)] for _ in range(ROUNDS)
        ]
    times = [[seconds for seconds, _ in runs] for runs in zip(*rounds, strict=True)]
    names = ["`lncky`", "treewise", "On two threads"]
    print_table(
        ["Parser", "Seconds", "Times as fast", "Sum of log probabilities"],
        (
            [name, f"{median(own):.3f}", ratios(times[0], own), f"{total:.3f}"]
            for name, (_, total), own in zip(names, rounds[0], times, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
