"""The chart parser beside supar's CRF parser, each with a model that was trained on the same checkpoint.

Each is a whole process that loads its model and writes trees. Both read the gold tokens, which treewise
puts through its tokeniser for raw text in the timed runs. They take turns, and the median time counts.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import binary_parser, measure, print_table, score, write_lines
from parser_peer import plain_trees

PREDICT = """
import sys, supar, torch
model, text, output, threads = sys.argv[1:]
torch.set_num_threads(int(threads))
sentences = [line.split() for line in open(text, encoding="utf-8")]
supar.Parser.load(model).predict(sentences, pred=output, verbose=False)
"""


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--model", type=Path, required=True, help="from `kde train --encoder`")
    parser.add_argument("--supar-model", type=Path, required=True, help="one that you trained yourself")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    treewise = options.treewise
    # supar's models are pickles, which PyTorch otherwise refuses.
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
    with TemporaryDirectory() as name:
        gold, text, theirs, ours = (
            Path(name, file) for file in ["gold.mrg", "text", "supar.mrg", "ours.mrg"]
        )
        lines = treewise.trees(write_lines(gold, plain_trees(treewise, [options.test])), "--to", "words")
        words = sum(len(line.split()) for line in lines)
        parse = [treewise.binary, "parse", write_lines(text, lines), "--model", options.model]
        measure(*parse, "--tokenized", "-o", ours)

        def rows() -> Iterator[list[object]]:
            for threads in options.threads:
                predict = [sys.executable, "-c", PREDICT, options.supar_model, text, theirs, threads]
                rounds = [
                    (measure(*predict), measure(*parse, "--threads", threads)) for _ in range(options.rounds)
                ]
                for side, (parser_name, trees) in enumerate([("supar", theirs), ("treewise", ours)]):
                    speed = round(words / median(runs[side].seconds for runs in rounds))
                    ratio = median(runs[0].seconds / runs[side].seconds for runs in rounds)
                    peak = round(max(runs[side].peak_megabytes for runs in rounds))
                    yield [parser_name, threads, f"{score(treewise, gold, trees):.2f}", speed, ratio, peak]

        print_table(["Parser", "Threads", "F1", "Words a second", "Times as fast", "Peak, MB"], rows())


if __name__ == "__main__":
    main()
