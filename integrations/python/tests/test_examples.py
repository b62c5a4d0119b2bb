"""The manual's code, the examples and the benchmark."""

import re

import dask_rollouts
import numpy as np
import physics
import psutil
import train
from conftest import PACKAGE
from distributed import Client
from numpy.testing import assert_array_equal
from physics import Batch, World, benchmark


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    blocks = re.findall(
        r"```python\n(.*?)```", (PACKAGE / "../../docs/python.md").read_text(encoding="utf-8"), re.DOTALL
    )
    assert len(blocks) >= 5
    monkeypatch.chdir(tmp_path)
    for block in blocks:
        exec(block, {})


def test_training_finds_a_policy_that_runs_forward():
    replay, metres = train.train(rounds=20)
    assert metres > 5
    assert len(replay) == 201


def test_the_benchmark_reports_time_and_depth():
    ours, theirs = benchmark.compare("half_cheetah", size=4, actions=40, rounds=1)
    assert min(ours.step_seconds, theirs.step_seconds) > 0
    assert 0 <= ours.mean_depth < theirs.mean_depth / 4


def go_on(world):
    world.step(50)
    return world


def test_rollouts_on_a_cluster_have_the_same_bits(ant):
    batch, world = Batch(ant, 18, threads=1), World.from_model(ant)
    batch.step(0.2, 50)
    world.add_body(physics.Box((1, 1, 1), density=5), position=(0, 0, 2))
    world.step(50)
    with dask_rollouts.local_cluster() as cluster, Client(cluster) as client:
        results = client.gather([client.submit(dask_rollouts.roll_out, batch, seed) for seed in range(4)])
        returned = client.submit(go_on, world).result()
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [socket for process in processes for socket in process.net_connections()]
        assert {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    for seed, result in enumerate(results):
        assert_array_equal(result, dask_rollouts.roll_out(batch, seed))
    assert not np.array_equal(results[0], results[1])
    assert returned.state_hash() == go_on(world).state_hash()
