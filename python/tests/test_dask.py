"""Dask's results equal the local ones, on a real cluster that stays on loopback."""

import os
from contextlib import contextmanager

import dask
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import treewise
import treewise.dask
from conftest import without_times
from treewise import Grammar, attach


@pytest.fixture(scope="module")
def client():
    with (
        # Or the timer from one test's crash may close a worker that is restarting after another's.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        LocalCluster(
            host="127.0.0.1",
            protocol="tcp://",
            processes=True,
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


class Crash(WorkerPlugin):
    """Kills the first worker that starts a task while it holds the results of others."""

    name = "crash"

    def __init__(self, witness):
        self.witness, self.finished = witness, 0

    def transition(self, key, start, finish, **details):
        self.finished += (start, finish) == ("executing", "memory")
        if finish == "executing" and self.finished >= 3:
            try:
                with open(self.witness, "x") as witness:
                    witness.write(str(os.getpid()))
            except FileExistsError:
                return
            os.kill(os.getpid(), 9)


@pytest.fixture(params=["whole", "killed"])
def fate(request, client, tmp_path):
    @contextmanager
    def watched():
        if request.param == "whole":
            yield
            return
        witness, workers = tmp_path / "killed", len(client.cluster.workers)
        before = set(client.run(os.getpid).values())
        client.register_plugin(Crash(witness))
        yield
        client.wait_for_workers(workers, timeout=120)
        client.unregister_worker_plugin(Crash.name)
        assert before - set(client.run(os.getpid).values()) == {int(witness.read_text())}

    return watched()


def test_a_square_matrix(client, fate, trees):
    lazy = treewise.dask.gram(trees, kernel="sst + pt", decay=0.3, chunks=40)
    assert lazy.chunksize == (40, 40)
    with fate:
        matrix = client.compute(lazy).result()
    assert np.array_equal(matrix, treewise.gram(trees, kernel="sst + pt", decay=0.3))


def test_a_matrix_between_tables(client, trees):
    table = pd.DataFrame({"parse": trees, "size": [[len(tree.leaves()), 1] for tree in trees]})
    kernel = "sst * rbf(size, gamma=0.1)"
    matrix = client.compute(treewise.dask.gram(table[:70], table, kernel=kernel, chunks=64)).result()
    assert np.array_equal(matrix, treewise.gram(table[:70], table, kernel=kernel))
    assert treewise.dask.gram([], trees).shape == (0, len(trees))


def test_a_grid_of_experiments(client, fate, trees):
    grid = {"sizes": [30, 60], "splits": 3, "max_epochs": 2, "seed": 1}
    with fate:
        result = treewise.dask.compare(client, trees, **grid)
    assert without_times(result) == without_times(attach.compare(trees, **grid))


def test_one_split_is_tested_by_sentence(client, trees):
    sets, models = {"dev": trees[200:240], "test": trees[240:]}, ["frequency", "perceptron"]
    result = treewise.dask.compare(client, trees[:200], **sets, models=iter(models))
    assert result["contrasts"][0]["paired_by"] == "sentences"
    assert without_times(result) == without_times(attach.compare(trees[:200], **sets, models=models))


def test_a_corpus_in_shards(client, fate, trees):
    parser, sentences = treewise.Parser(), [" ".join(tree.leaves()) for tree in trees] + [""]
    with fate:
        parses = treewise.dask.parse(client, parser, sentences, shard_size=11, beam=4)
    assert parses == parser.parse_many(sentences, beam=4)


def test_shards_for_a_kde_parser(client, trees):
    parser = treewise.KDEParser(estimator="ridge", penalties=[30], terminals="tags").fit(trees[:40])
    assert treewise.dask.parse(client, parser, trees[:40], shard_size=15) == parser.predict(trees[:40])


def test_warnings_and_errors_come_back_with_their_place(client):
    grammar = Grammar("S -> 'a' [1]")
    with pytest.warns(treewise.TreewiseWarning, match=r"sentences\[3\]: no parse"):
        treewise.dask.parse(client, grammar, ["a", "a", "a", "b"], shard_size=2, decode="brackets")
    with pytest.raises(treewise.InputTypeError) as caught:
        treewise.dask.parse(client, grammar, ["a", "a", 7], shard_size=2)
    assert caught.value.source == "sentences[2]"
    assert treewise.dask.parse(client, grammar, []) == []
