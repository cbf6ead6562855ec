"""Learning from raw sentences: the TREC questions, and the answers of TrecQA."""

import csv
import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import binary_parser, print_table, write_lines

ENCODER = ["--encoder", "FacebookAI/roberta-base"]
# Cross-validation chooses among the kernels of a row, and C.
QUESTIONS = {
    "Trees": ["--kernel", "sst", "--kernel", "pt", "--kernel", "sst + pt"],
    "The encoder": [*ENCODER, "--kernel", "rbf(gamma=0.3)", "--kernel", "rbf"],
    "Both": [
        *ENCODER,
        "--kernel",
        "sst + rbf",
        "--kernel",
        "sst + rbf(gamma=0.3)",
        "--kernel",
        "0.3*sst + rbf(gamma=0.3)",
    ],
}
ANSWERS = {
    "`pt`": ["--kernel", "pt"],
    "`pt + rbf`, with the encoder": [*ENCODER, "--kernel", "pt + rbf"],
    "`spt`, with the encoder": [*ENCODER, "--kernel", "spt"],
}


def questions_of(source: Path, target: Path) -> Path:
    with gzip.open(source, "rt", encoding="utf-8") as lines:
        rows = (re.match(r"(\S+) \|BS:quest\| (.*?) \|ES\|", line) for line in lines)
        return write_lines(target, ["label\tquestion", *(f"{row[1]}\t{row[2]}" for row in rows if row)])


def answers_of(source: Path, target: Path) -> Path:
    """The questions that have both a right and a wrong answer, as is usual."""
    with source.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    right, wrong = ({row["qtext"] for row in rows if row["label"] == label} for label in "10")
    numbers = {question: number for number, question in enumerate(sorted(right & wrong))}
    with target.open("w", encoding="utf-8", newline="") as file:
        kept = ([numbers[row["qtext"]], *row.values()] for row in rows if row["qtext"] in numbers)
        csv.writer(file).writerows([["qid", *rows[0]], *kept])
    return target


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--trec", type=Path, help="the folder of KeLP's two files")
    parser.add_argument("--trecqa", type=Path, help="the folder of train.csv and test.csv")
    options = parser.parse_args()
    treewise = options.treewise

    def questions(folder: Path) -> Iterator[list[object]]:
        train, test = (
            questions_of(options.trec / f"{name}.coarse.klp.gz", folder / f"{name}.tsv")
            for name in ("train_5500", "TREC_10")
        )
        for name, flags in QUESTIONS.items():
            run = treewise.measure("train", train, *flags, "-C", "3,10,30", "-o", folder / "model")
            selection, tested = (
                run.figures["cross_validation"],
                treewise.measure("predict", folder / "model", test),
            )
            best = selection["trials"][selection["best"]]
            yield [
                name,
                f"`{best['kernel']}`",
                best["c"],
                best["accuracy"],
                tested.figures["accuracy"],
                round(run.seconds),
            ]

    def answers(folder: Path) -> Iterator[list[object]]:
        train, test = (answers_of(options.trecqa / name, folder / name) for name in ("train.csv", "test.csv"))
        for name, flags in ANSWERS.items():
            run = treewise.measure(
                "train", train, "--mark", "qtext,atext", *flags, "-C", 0.1, "-o", folder / "model"
            )
            figures = treewise.measure("predict", folder / "model", test).figures
            yield [name, figures["queries"], figures["map"], figures["mrr"], round(run.seconds)]

    with TemporaryDirectory() as name:
        if options.trec:
            print_table(["From", "Kernel", "C", "Cross-validated", "Test", "Seconds"], questions(Path(name)))
        if options.trecqa:
            print_table(["Kernel", "Questions", "MAP", "MRR", "Seconds"], answers(Path(name)))


if __name__ == "__main__":
    main()
