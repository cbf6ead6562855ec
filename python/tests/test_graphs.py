"""Graphs, and trees whose nodes carry numbers."""

import json
import pickle

import pytest

import treewise
from treewise import Graph, RecursiveClassifier


def diamond(value):
    nodes = [
        {"id": "top", "label": "T", "children": ["left", "end"]},
        {"id": "left", "label": "L", "children": ["end"]},
    ]
    return {"nodes": [*nodes, {"id": "end", "label": "E", "features": [value]}]}


def test_a_network_learns_from_graphs_in_a_list_or_a_file(tmp_path):
    values = [(number - 99.5) / 50 for number in range(200)]
    graphs, labels = (
        [Graph(diamond(value)) for value in values],
        ["up" if value > 0 else "down" for value in values],
    )
    model = RecursiveClassifier().fit(graphs, labels)
    assert model.score(graphs, labels) > 0.9
    rows = [
        json.dumps({"label": label, "graph": diamond(value)})
        for label, value in zip(labels, values, strict=True)
    ]
    (tmp_path / "graphs.jsonl").write_text("\n".join(rows))
    data = treewise.read_examples(tmp_path / "graphs.jsonl")
    assert [row["graph"] for row in data.X] == graphs
    assert (
        RecursiveClassifier().fit(data.X, data.y).predict(data.X).tolist() == model.predict(graphs).tolist()
    )
    assert pickle.loads(pickle.dumps(data.X[0]["graph"])) == Graph(graphs[0].structure())


def test_a_cycle_is_refused_and_so_is_a_graph_for_a_kernel():
    with pytest.raises(treewise.InputError, match="has a cycle"):
        Graph({"nodes": [{"id": 1, "label": "A", "children": [1]}]})
    with pytest.raises(treewise.TreewiseError, match="graph"):
        treewise.gram([Graph(diamond(1))])
