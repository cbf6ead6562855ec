"""Each command on some trees and on ten times as many: how its CPU time and its memory grow, on one thread.

Commands that apply a model use the same one at both sizes. Epochs are fixed, so that only the input grows.
Linux counts this script's own memory, about 65 MB, as the least of any command's.
"""

import os
import random
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Measured, Treewise, argument_parser, measure, print_table, write_lines

FACTOR = 10
SMALL_PARSER = "--epochs 1 --hidden 64 --embedding 32"

EQUAL_COUNTS = [
    "s --> run(a, N), run(b, N), run(c, N).",
    "0.9 :: run(W, s(N)) --> [W], run(W, N).",
    "0.1 :: run(_, z) --> [].",
]


@dataclass(frozen=True)
class Case:
    """In `line`, a name with @ is a file of the size at hand; the smaller run's outputs serve later cases."""

    name: str
    trees: int
    line: str


CASES = [
    Case("trees stats", 1800, "@trees"),
    Case("trees convert", 1800, "@trees --clean"),
    Case("trees search", 1800, "NP<(PP<<NN) @trees"),
    Case("complexity", 1800, "@trees"),
    Case("similar --top 10", 1000, "@trees"),
    Case("draw", 1800, "@trees"),
    Case("evalb", 1800, "@trees @trees --by-label"),
    Case("attach train", 1800, "--train @trees --model perceptron -o @attach"),
    Case("attach eval", 1800, "small.attach @trees"),
    Case("attach forests", 40, "@trees --train 1800.trees"),
    Case("attach compare", 500, "--train @trees --test 40.trees --sizes all --max-epochs 2"),
    Case("gram", 1000, "@trees --to npy"),
    Case("train --learner svm", 1000, "@table -o @svm"),
    Case("train --learner perceptron", 1000, "@table -o @perceptron"),
    Case("train --learner ridge", 500, "@table -o @ridge"),
    Case("train --learner recursive", 1000, "@table --max-epochs 2 -o @network"),
    Case("train --learner linear", 1800, "@table -o @linear"),
    Case("train --cell gated", 500, "@table --max-epochs 2 -o @gated"),
    Case("train --learn-decays", 300, "@table -o @decays"),
    Case("predict", 1800, "small.svm @table"),
    Case("explain", 40, "small.svm @table"),
    Case("svm-learn -t 5", 1000, "@examples @light"),
    Case("svm-classify", 1800, "@examples small.light @scores"),
    Case("grammar induce", 1800, "@trees -o @grammar"),
    Case("grammar sample", 1800, "small.grammar --count {count} --max-words 40"),
    Case("grammar parse", 100, "small.grammar @words"),
    Case("grammar reestimate", 40, "small.grammar @words --iterations 1"),
    Case("grammar parse, clauses", 1800, "abc.pl @letters"),
    Case("grammar score", 1800, "@dbn @dbn"),
    Case("kde train", 300, "@trees --dev 40.trees -o @kde"),
    Case("kde parse", 100, "small.kde @words"),
    Case("kde compare", 300, "--train @trees --dev 40.trees --test 40.trees"),
    Case("parser train", 1000, "--train @trees --epochs 1 -o @parser"),
    Case("parse", 1000, "@words"),
    Case("parse --k-best 10", 300, "@words --tokenized -o @lists"),
    Case("parse --accurate", 40, "@words"),
    Case("surprisal --lm openai-community/gpt2", 40, "@words"),
    Case("surprisal", 100, "@words"),
    Case("rerank train", 300, f"--train @trees --folds 2 --k-best 10 {SMALL_PARSER} -o @reranker"),
    Case("rerank apply", 300, "small.reranker @lists"),
]


def write_inputs(treewise: Treewise, trees: list[str], count: int) -> None:
    subset = trees[:count]
    write_lines(Path(f"{count}.trees"), subset)
    write_lines(Path(f"{count}.words"), treewise.trees(Path(f"{count}.trees"), "--to", "words"))
    labels = [1 if "(SBAR " in tree else -1 for tree in subset]
    write_lines(Path(f"{count}.table"), ["label\ttree", *map("{}\t{}".format, labels, subset)])
    write_lines(Path(f"{count}.examples"), map("{} |BT| {} |ET|".format, labels, subset))
    sizes = [len(tree) % 20 + 1 for tree in subset]
    write_lines(Path(f"{count}.letters"), ("a " * size + "b " * size + "c " * size for size in sizes))
    hairpins = (f">{size}\n{'G' * size}AAAA{'C' * size}\n{'(' * size}....{')' * size}" for size in sizes)
    write_lines(Path(f"{count}.dbn"), hairpins)


def run(treewise: Treewise, case: Case, count: int) -> Measured:
    def file_of(word: str) -> str:
        written, size = f"{count}.{word[1:]}", "small" if count == case.trees else "large"
        return written if Path(written).exists() else f"{size}.{word[1:]}"

    words = f"{case.name.partition(',')[0]} {case.line}".format(count=count).split()
    line = [file_of(word) if word.startswith("@") else word for word in words]
    # Through a shell's exec, so that a large output is not kept.
    return measure("sh", "-c", 'exec "$@" > /dev/null', "sh", treewise.binary, "--threads", 1, *line)


def compare(treewise: Treewise, case: Case) -> list[object]:
    small, large = (run(treewise, case, count) for count in (case.trees, FACTOR * case.trees))
    seconds = [f"{large.cpu_seconds:.2f}", large.cpu_seconds / small.cpu_seconds]
    memory = [round(large.peak_megabytes), large.peak_megabytes / small.peak_megabytes]
    return [f"`{case.name}`", f"{FACTOR * case.trees:,}", *seconds, *memory]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", help="the names of some rows")
    options = parser.parse_args()
    cases = [case for case in CASES if not options.only or case.name in options.only]
    treewise = Treewise(options.treewise.binary.resolve())
    trees = treewise.trees(options.train, "--clean")
    random.Random(0).shuffle(trees)
    counts = {case.trees * factor for case in cases for factor in (1, FACTOR)}
    if len(trees) < max(counts):
        raise SystemExit(f"this needs {max(counts)} trees")
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        write_lines(Path("abc.pl"), EQUAL_COUNTS)
        for count in counts:
            write_inputs(treewise, trees, count)
        header = ["Command", "Trees", "Seconds", "Growth", "MB", "Growth"]
        print_table(header, (compare(treewise, case) for case in cases))


if __name__ == "__main__":
    main()
