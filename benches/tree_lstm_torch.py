"""An epoch of the gated cell on the sentiment treebank, beside the same network in PyTorch.

The peer batches all nodes of one height, and its batches are made beforehand. Both use one thread. Our time
is that of a run of three epochs less that of one, halved, so it leaves out the reading.
"""

import os
import re
from collections import Counter
from pathlib import Path
from time import process_time
from typing import NamedTuple

import torch
from torch import nn

from harness import argument_parser, print_table

UNITS, EMBEDDING, BATCH, CLASSES = 128, 64, 32, 5


class Node(NamedTuple):
    label: int
    height: int
    word: str = ""
    children: tuple["Node", ...] = ()


class Batch(NamedTuple):
    words: torch.Tensor
    levels: list[torch.Tensor]
    """For each height, the rows of each node's two children."""
    labels: torch.Tensor


def tree_of(line: str) -> Node:
    stack: list[Node] = []
    labels = []
    for label, word in re.findall(r"\((\d) (?:([^()]+)\))?|\)", line):
        if word:
            stack.append(Node(int(label), 0, word))
        elif label:
            labels.append(int(label))
        else:
            stack[-2:] = [
                Node(labels.pop(), 1 + max(node.height for node in stack[-2:]), "", tuple(stack[-2:]))
            ]
    return stack[0]


def nodes_of(node: Node) -> list[Node]:
    return [node, *(below for child in node.children for below in nodes_of(child))]


def batch_of(trees: list[Node], vocabulary: dict[str, int]) -> Batch:
    nodes = sorted((node for tree in trees for node in nodes_of(tree)), key=lambda node: node.height)
    rows = {id(node): row for row, node in enumerate(nodes)}
    levels = [
        torch.tensor(
            [[rows[id(child)] for child in node.children] for node in nodes if node.height == height]
        )
        for height in range(1, nodes[-1].height + 1)
    ]
    words = [vocabulary.get(node.word, 0) for node in nodes if node.word]
    return Batch(torch.tensor(words), levels, torch.tensor([node.label for node in nodes]))


class TreeLstm(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.embeddings, self.leaf = nn.Embedding(words, EMBEDDING), nn.Linear(EMBEDDING, 3 * UNITS)
        self.phrase, self.output = nn.Linear(2 * UNITS, 5 * UNITS), nn.Linear(UNITS, CLASSES)
        self.dropout = nn.Dropout(0.3)

    def forward(self, batch: Batch) -> torch.Tensor:
        opened, shown, candidate = self.leaf(self.dropout(self.embeddings(batch.words))).chunk(3, 1)
        cells = opened.sigmoid() * candidate.tanh()
        states = shown.sigmoid() * cells.tanh()
        for children in batch.levels:
            gates, candidate = self.phrase(states[children].flatten(1)).split([4 * UNITS, UNITS], 1)
            opened, shown, left, right = gates.sigmoid().chunk(4, 1)
            below = cells[children]
            cell = opened * candidate.tanh() + left * below[:, 0] + right * below[:, 1]
            cells, states = torch.cat([cells, cell]), torch.cat([states, shown * cell.tanh()])
        return nn.functional.cross_entropy(self.output(self.dropout(states)), batch.labels)


def peer_seconds(train: Path) -> float:
    trees = [tree_of(line) for line in train.read_text(encoding="utf-8").split("\n") if line]
    counts = Counter(node.word for tree in trees for node in nodes_of(tree) if node.word)
    vocabulary = {word: row for row, word in enumerate((word for word in counts if counts[word] > 1), 1)}
    batches = [batch_of(trees[first : first + BATCH], vocabulary) for first in range(0, len(trees), BATCH)]
    torch.set_num_threads(1)
    network = TreeLstm(len(vocabulary) + 1)
    optimizer = torch.optim.AdamW(network.parameters(), 0.002, fused=True)
    start = process_time()
    for batch in batches:
        optimizer.zero_grad()
        network(batch).backward()
        optimizer.step()
    return process_time() - start


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--dev", type=Path, required=True)
    options = parser.parse_args()
    flags = [options.train, "--dev", options.dev, "--label-from", "nodes", "--cell", "gated", "--threads", 1]
    one, three = (
        options.treewise.measure("train", *flags, "--max-epochs", epochs, "-o", os.devnull).cpu_seconds
        for epochs in (1, 3)
    )
    ours, theirs = (three - one) / 2, peer_seconds(options.train)
    print_table(["PyTorch, CPU s", "treewise", "Ratio"], [[theirs, ours, theirs / ours]])


if __name__ == "__main__":
    main()
