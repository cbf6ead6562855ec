"""The hot paths of two treewise binaries, timed in turns on one thread, to find what a change slowed down.

A time is the least CPU time of the rounds, since load on the host only ever adds to it.
"""

import os
import random
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Treewise, argument_parser, measure, print_table, write_lines

JOBS = {
    "Gram matrix, `sst`": "gram train.mrg test.mrg --kernel sst -o gram.npy",
    "Gram matrix, `pt`": "gram train.mrg test.mrg --kernel pt --cap 5 -o gram.npy",
    "SVM": "train {questions} --view grct -C 10 -o model",
    "Perceptron": "attach train --train train.mrg --model perceptron -o model",
    "Network": "attach train --train train.mrg --model recursive --pooled --max-epochs 1 -o model",
    "Contextual model": "attach train --train small.mrg --model contextual -o model",
    "Chart parser": "grammar parse tags.pcfg tags.txt -o parses",
    "Beam parser": "parse words.txt -o parses",
    "Surprisal": "surprisal few.txt -o rows.tsv",
    "Training the parser": "parser train --train train.mrg --epochs 1 -o model",
    "Anchored model": "kde train small.mrg --dev dev.mrg --estimator anchored -o model",
    "Kernel dependency estimation": "kde train small.mrg --dev dev.mrg --estimator ridge -o model",
    "Reading trees": "trees stats all.mrg all.mrg all.mrg",
    "Scoring": "evalb all.mrg all.mrg",
}


def write_inputs(treewise: Treewise, corpus: Path) -> None:
    trees = treewise.trees(corpus, "--clean")
    random.Random(0).shuffle(trees)
    parts = {"train": trees[:2000], "test": trees[2000:4000], "small": trees[:400], "dev": trees[-40:]}
    for name, part in (parts | {"all": trees}).items():
        write_lines(Path(f"{name}.mrg"), part)
    words, tags = (treewise.trees(Path("test.mrg"), "--to", to) for to in ("words", "tags"))
    write_lines(Path("words.txt"), words[:1000])
    write_lines(Path("few.txt"), words[:150])
    write_lines(Path("tags.txt"), [line for line in tags if len(line.split()) <= 40][:1000])
    treewise.text("grammar", "induce", "train.mrg", "--terminals", "tags", "-o", "tags.pcfg")


def compare(binaries: list[Path], line: list[str], rounds: int) -> list[str]:
    turns = [[measure(path, *line, "--threads", 1).cpu_seconds for path in binaries] for _ in range(rounds)]
    before, after = map(min, zip(*turns, strict=True))
    return [f"{before:.3f}", f"{after:.3f}", f"{after / before:.2f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--baseline", type=Path, required=True, help="the binary to compare with")
    parser.add_argument("--questions", type=Path, required=True, help="TREC's training file")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", default="", help="a regular expression for the names of the jobs")
    options = parser.parse_args()
    binaries = [options.baseline.resolve(), options.treewise.binary.resolve()]
    corpus, questions = options.train.resolve(), str(options.questions.resolve())
    lines = {name: [word.format(questions=questions) for word in job.split()] for name, job in JOBS.items()}
    names = [name for name in JOBS if re.search(options.only, name)]
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        write_inputs(Treewise(binaries[0]), corpus)
        rows = ([name, *compare(binaries, lines[name], options.rounds)] for name in names)
        print_table(["Path", "Baseline (s)", "This build (s)", "Ratio"], rows)


if __name__ == "__main__":
    main()
