"""Our encoders beside PyTorch, with the same layers and the same batches of sentences.

Sentences are sorted by length, so that PyTorch pads little. Both sides are loaded and warm, and each splits
its own text into pieces. They take turns, and the median of the rounds counts. Our side
is `cargo build --release --workspace --example encode`.
"""

import argparse
import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from time import perf_counter

import torch
from transformers import AutoModel, AutoTokenizer

from harness import RELEASE_BINARY, binary_parser, print_table, spread

Batches = list[list[list[str]]]


class Peer:
    def __init__(self, name: str, layers: int) -> None:
        self.model = AutoModel.from_pretrained(name, num_hidden_layers=layers).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        # treewise opens a causal model's text with this piece.
        self.opening = "" if self.tokenizer.cls_token else self.tokenizer.bos_token

    def seconds(self, batches: Batches) -> float:
        start = perf_counter()
        with torch.inference_mode():
            for batch in batches:
                texts = [self.opening + " ".join(words) for words in batch]
                self.model(**self.tokenizer(texts, padding=True, return_tensors="pt"))
        return perf_counter() - start


def own_seconds(process: "subprocess.Popen[str]", batches: Batches) -> float:
    assert process.stdin is not None and process.stdout is not None
    print(json.dumps(batches), file=process.stdin, flush=True)
    return float(process.stdout.readline())


def rows(options: argparse.Namespace, batches: Batches) -> Iterator[list[object]]:
    words = sum(len(sentence) for batch in batches for sentence in batch)
    for name in options.names:
        peer = Peer(name, options.layers)
        for threads in options.threads:
            torch.set_num_threads(threads)
            with ExitStack() as stack:
                ours = [
                    stack.enter_context(
                        subprocess.Popen(
                            [options.encode, name, str(options.layers), precision],
                            stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE,
                            env=os.environ | {"RAYON_NUM_THREADS": str(threads)},
                            text=True,
                        )
                    )
                    for precision in ["full", "int8"]
                ]
                _, *rounds = (
                    [peer.seconds(given), *(own_seconds(process, given) for process in ours)]
                    for given in [batches[-1:]] + [batches] * options.rounds
                )
            cells: list[object] = [name, threads, round(words / median(times[0] for times in rounds))]
            for side in [1, 2]:
                ratios = list(times[0] / times[side] for times in rounds)
                cells.append(spread(ratios, 2))
            yield cells


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--trees", type=Path, required=True, help="whose words are encoded")
    parser.add_argument("--encode", type=Path, default=RELEASE_BINARY.parent / "examples" / "encode")
    parser.add_argument("--sentences", type=int, default=96)
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument("--layers", type=int, default=8)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("names", nargs="+")
    options = parser.parse_args()
    lines = options.treewise.trees(options.trees, "--clean", "--to", "words")
    sentences = sorted((line.split() for line in lines[: options.sentences]), key=len)
    batches = [sentences[first : first + options.batch] for first in range(0, len(sentences), options.batch)]
    header = ["Model", "Threads", "PyTorch, words a second", "Times as fast, full", "Times as fast, int8"]
    print_table(header, rows(options, batches))


if __name__ == "__main__":
    main()
