"""Exhaustive Viterbi parsing of tag sequences with a plain treebank grammar, beside Johnson's lncky.

Both are timed as whole processes on one thread, by the clock, and both read the same file of rules.
"""

import os
import re
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from harness import argument_parser, print_table, write_lines

LONGEST = 40
ROUNDS = 3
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
        theirs, ours = [], []
        for _ in range(ROUNDS):
            theirs.append(run_peer(options.lncky.resolve(), sentences, rules))
            ours.append(treewise.measure("grammar", "parse", rules, sentences, "--threads", 1))
    slow, fast = median(seconds for seconds, _ in theirs), median(run.seconds for run in ours)
    print_table(
        ["Parser", "Seconds", "Sentences a second", "Times as fast", "Sum of log probabilities"],
        [
            [name, f"{seconds:.2f}", round(len(tags) / seconds), slow / seconds, f"{total:.3f}"]
            for name, seconds, total in [
                ("`lncky`", slow, theirs[0][1]),
                ("treewise", fast, ours[0].figures["log_probability"]),
            ]
        ],
    )


if __name__ == "__main__":
    main()
