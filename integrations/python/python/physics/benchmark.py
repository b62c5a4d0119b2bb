"""Speed beside MuJoCo, and the depth of contacts in both: `python -m physics.benchmark`.

Both engines get the same file, start, time step and random actions, on one thread, with no resets. They take turns, and
each is timed by the processor time of its best round. MuJoCo runs at the fastest of three settings.
"""

from __future__ import annotations

import argparse
import importlib.resources
import statistics
import time
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from . import Batch, Model
from ._data import Array
from .batch import robot_solver

MODELS = ("ant", "half_cheetah", "humanoid")
#: Steps for each action, as in Gymnasium's tasks.
FRAME_SKIP = 5
#: Of the worlds whose contacts are measured.
SAMPLE = 16


@dataclass(frozen=True)
class Figures:
    """One engine on one model."""

    setting: str
    step_seconds: float
    #: The deepest overlap in a world after an action, in m: the mean, and the greatest.
    mean_depth: float
    worst_depth: float


def compare(name: str, size: int, actions: int, rounds: int, solver: str | None = None) -> tuple[Figures, Figures]:
    """Ours, and MuJoCo's. The solver `direct` is `robot_solver`."""
    with importlib.resources.as_file(importlib.resources.files("gymnasium") / f"envs/mujoco/assets/{name}.xml") as path:
        model, peers = Model.load(path), _settings(str(path))
    low, high = model.control_ranges.T
    controls = np.random.default_rng(0).uniform(low, high, (actions, size, len(low)))
    method = robot_solver(model.time_step) if solver == "direct" else solver
    batch, sample = Batch(model, size, solver=method, threads=1), controls[:, :SAMPLE]

    trials = {setting: _run_peer(peer, model, sample)[0] for setting, peer in peers.items()}
    setting = min(trials, key=trials.__getitem__)
    runs = [(_run_batch(batch, controls), _run_peer(peers[setting], model, controls)) for _ in range(rounds)]
    figures = []
    for label, own in zip(("", setting), zip(*runs, strict=True), strict=True):
        data = mujoco.MjData(peers[setting])
        depths = [_depth(peers[setting], data, positions) for positions in own[0][1]]
        seconds = min(seconds for seconds, _ in own) / (actions * size * FRAME_SKIP)
        figures.append(Figures(label, seconds, statistics.fmean(depths), max(depths)))
    return figures[0], figures[1]


def _settings(path: str) -> dict[str, Any]:
    integrators = {"Euler": mujoco.mjtIntegrator.mjINT_EULER, "implicitfast": mujoco.mjtIntegrator.mjINT_IMPLICITFAST}
    peers = {"the file's": mujoco.MjModel.from_xml_path(path)}
    for name, integrator in integrators.items():
        peer = peers[f"{name}, Newton"] = mujoco.MjModel.from_xml_path(path)
        peer.opt.integrator, peer.opt.solver = integrator, mujoco.mjtSolver.mjSOL_NEWTON
    return peers


def _run_batch(batch: Batch, controls: Array) -> tuple[float, Array]:
    """The seconds taken, which include reading the positions, and some of the positions that were reached."""
    batch.reset()
    reached, start = [], time.process_time()
    for row in controls:
        batch.step(row, FRAME_SKIP)
        reached.append(batch.positions[:SAMPLE])
    seconds = time.process_time() - start
    if batch.failed.any():
        raise RuntimeError(f"{batch.failed.sum()} worlds ran away and stopped, so the time would flatter us")
    return seconds, np.concatenate(reached)


def _run_peer(peer: Any, model: Model, controls: Array) -> tuple[float, Array]:
    """Each world runs to its end in turn, which keeps MuJoCo's data in the cache."""
    data, reached = mujoco.MjData(peer), np.empty((controls.shape[1], len(controls), peer.nq))
    own_controls, positions, start = data.ctrl, data.qpos, time.process_time()
    for world, rows in enumerate(controls.swapaxes(0, 1)):
        mujoco.mj_resetData(peer, data)
        positions[:] = model.start_positions
        for turn, row in enumerate(rows):
            own_controls[:] = row
            mujoco.mj_step(peer, data, FRAME_SKIP)
            reached[world, turn] = positions
    return time.process_time() - start, reached[:SAMPLE].reshape(-1, peer.nq)


def _depth(peer: Any, data: Any, positions: Array) -> float:
    """By MuJoCo's own collision detection, for both engines."""
    data.qpos[:] = positions
    mujoco.mj_kinematics(peer, data)
    mujoco.mj_collision(peer, data)
    return float(-np.min(data.contact.dist, initial=0))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m physics.benchmark", description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, help="names of Gymnasium's models")
    parser.add_argument("--size", type=int, default=256, help="worlds in the batch [256]")
    parser.add_argument("--actions", type=int, default=200, help="random actions in a round [200]")
    parser.add_argument("--rounds", type=int, default=3, help="rounds, of which the best counts [3]")
    parser.add_argument("--solver", help="a world's solver at its own defaults, or `direct`, in place of joint_space")
    options = parser.parse_args(arguments)
    gains = []
    print("| Model | Ours, µs a step | MuJoCo | Gain | Our depth in mm: mean, worst | MuJoCo's | Its setting |")
    print("|---|---|---|---|---|---|---|")
    for name in options.models:
        ours, theirs = compare(name, options.size, options.actions, options.rounds, options.solver)
        gains.append(theirs.step_seconds / ours.step_seconds)
        times = " | ".join(f"{own.step_seconds * 1e6:.1f}" for own in (ours, theirs))
        depths = " | ".join(f"{own.mean_depth * 1e3:.2f}, {own.worst_depth * 1e3:.1f}" for own in (ours, theirs))
        print(f"| {name} | {times} | {gains[-1]:.2f} | {depths} | {theirs.setting} |", flush=True)
    print(f"\nGeometric mean of the gains: {statistics.geometric_mean(gains):.2f}")


if __name__ == "__main__":
    main()
