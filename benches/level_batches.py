"""Forests from `treewise attach forests`, with equal subtrees merged and the nodes sorted by height."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor

Node = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class Forest:
    """Each distinct subtree once, as a label and the positions of its children."""

    nodes: list[Node]
    roots: list[int]
    gold: int


@dataclass(frozen=True)
class Level:
    """The nodes of one height, and the edges to their children in the order of child position."""

    labels: Tensor
    parents: Tensor
    children: Tensor
    positions: list[int]
    edges_by_position: list[int]


@dataclass(frozen=True)
class Batch:
    """`roots` has a row for each forest; `padding` marks the cells past its last candidate."""

    leaves: Tensor
    levels: list[Level]
    roots: Tensor
    padding: Tensor
    gold: Tensor


def read_forests(lines: Iterable[str]) -> Iterator[Forest]:
    for _, candidates in groupby((line.split(" ", 3) for line in lines), key=lambda fields: fields[1]):
        numbers: dict[Node, int] = {}
        targets, roots = zip(
            *((fields[0], add_tree(fields[3], numbers)) for fields in candidates), strict=True
        )
        yield Forest(list(numbers), list(roots), targets.index("1"))


def add_tree(text: str, numbers: dict[Node, int]) -> int:
    labels: list[str] = []
    children: list[list[int]] = [[]]
    for token in text.replace(")", " )").split()[:-1]:
        if token.startswith("("):
            labels.append(token[1:])
            children.append([])
        else:
            node = (labels.pop(), tuple(children.pop())) if token == ")" else (token, ())
            children[-1].append(numbers.setdefault(node, len(numbers)))
    return children[0][0]


def merge(forests: Sequence[Forest]) -> tuple[list[Node], list[list[int]]]:
    """The distinct nodes of several forests, and each forest's roots among them."""
    numbers: dict[Node, int] = {}
    roots = []
    for forest in forests:
        merged: list[int] = []
        for label, children in forest.nodes:
            merged.append(numbers.setdefault((label, tuple(merged[at] for at in children)), len(numbers)))
        roots.append([merged[root] for root in forest.roots])
    return list(numbers), roots


def make_batch(forests: Sequence[Forest], label_numbers: dict[str, int], positions: int) -> Batch:
    nodes, roots = merge(forests)
    heights: list[int] = []
    for _, children in nodes:
        heights.append(max((heights[child] + 1 for child in children), default=0))
    order = sorted(range(len(nodes)), key=heights.__getitem__)
    rows = {node: row for row, node in enumerate(order)}

    def make_level(members: list[Node]) -> Level:
        edges = defaultdict(list)
        for parent, (_, children) in enumerate(members):
            for position, child in enumerate(children):
                edges[min(position, positions - 1)].append((parent, rows[child]))
        pairs = [pair for group in edges.values() for pair in group]
        return Level(
            labels=torch.tensor([label_numbers[label] for label, _ in members]),
            parents=torch.tensor([parent for parent, _ in pairs]),
            children=torch.tensor([child for _, child in pairs]),
            positions=list(edges),
            edges_by_position=[len(group) for group in edges.values()],
        )

    leaves, *levels = (
        make_level([nodes[node] for node in members]) for _, members in groupby(order, heights.__getitem__)
    )
    widest = max(map(len, roots))
    table = torch.tensor(
        [[rows[root] for root in candidates] + [-1] * (widest - len(candidates)) for candidates in roots]
    )
    gold = torch.tensor([forest.gold for forest in forests])
    return Batch(leaves.labels, levels, table.clamp(min=0), table < 0, gold)
