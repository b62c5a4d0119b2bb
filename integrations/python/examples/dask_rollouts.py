"""Spreads rollouts from one state over a Dask cluster: `python dask_rollouts.py`.

A batch pickles exactly, so a worker goes on from where it was sent, and its result has the bits that it would have had
here. For several machines, give `Client` the address of your own scheduler. The workers need no model files.
"""

import copy

import numpy as np
from distributed import Client, LocalCluster
from numpy.typing import NDArray
from physics import Batch
from physics.tasks import gymnasium_model


def roll_out(start: Batch, seed: int, actions: int = 40) -> NDArray[np.float64]:
    """Where random actions take each world."""
    # A worker may hand one object to several tasks.
    batch, random = copy.deepcopy(start), np.random.default_rng(seed)
    for _ in range(actions):
        batch.step(random.uniform(-1, 1, batch.controls.shape), steps=5)
    return batch.positions


def local_cluster(workers: int = 2) -> LocalCluster:
    """It listens on this machine's loopback address alone."""
    loopback = "127.0.0.1"
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host=loopback,
        dashboard_address=None,
        # The scheduler's health check would otherwise listen on every address.
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{loopback}:0"},
    )


def main() -> None:
    batch = Batch(gymnasium_model("ant"), 32, threads=1)
    batch.step(steps=50)
    with local_cluster() as cluster, Client(cluster) as client:
        shared = client.scatter(batch, broadcast=True)
        results = client.gather([client.submit(roll_out, shared, seed) for seed in range(8)])
    same = all(np.array_equal(result, roll_out(batch, seed)) for seed, result in enumerate(results))
    print(f"{len(results) * len(batch)} rollouts. The same bits as on this machine: {same}")


if __name__ == "__main__":
    main()
