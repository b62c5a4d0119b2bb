"""Teaches a robot to run, and writes the replay as one HTML page: `python train.py`.

The method is Augmented Random Search (Mania, Guy and Recht 2018). The policy is one matrix. Each round tries it with
random changes added and taken away, one to a world, and moves it toward those that paid.

In a notebook, end a cell with `train()[0]` to watch the run inline.
"""

import argparse
import time

import numpy as np
from numpy.typing import NDArray
from physics import Replay
from physics.envs import RobotEnv, RobotVectorEnv

Array = NDArray[np.float64]

DIRECTIONS = 32
#: How many of them count, those that paid best.
ELITE = 12
NOISE = 0.05
LEARNING_RATE = 0.04
#: Actions in a trial.
HORIZON = 120


class Normalizer:
    """Scales each observation by the mean and the spread of all that have been seen."""

    def __init__(self, size: int) -> None:
        self.count, self.sum, self.squares = 0, np.zeros(size), np.zeros(size)
        self.mean, self.spread = np.zeros(size), np.ones(size)

    def learn(self, seen: Array) -> None:
        self.count += len(seen)
        self.sum += seen.sum(axis=0)
        self.squares += np.square(seen).sum(axis=0)
        self.mean = self.sum / self.count
        self.spread = np.sqrt(np.maximum(self.squares / self.count - np.square(self.mean), 1e-4))

    def __call__(self, observations: Array) -> Array:
        return (observations - self.mean) / self.spread


def try_policies(envs: RobotVectorEnv, policies: Array, normalizer: Normalizer, seed: int) -> Array:
    """The reward that each policy earns in its own world, up to the end of its first episode."""
    # The two sides of a change start alike, so that only the change tells them apart.
    observations, _ = envs.reset(seed=[seed + world % DIRECTIONS for world in range(envs.num_envs)])
    totals, going, seen = np.zeros(envs.num_envs), np.ones(envs.num_envs, dtype=bool), []
    for _ in range(HORIZON):
        seen.append(observations[going])
        actions = np.einsum("wao,wo->wa", policies, normalizer(observations))
        observations, rewards, ended, _, _ = envs.step(np.clip(actions, -1, 1))
        totals += rewards * going
        going &= ~ended
    normalizer.learn(np.concatenate(seen))
    return totals


def train(task: str = "HalfCheetah", rounds: int = 60, seed: int = 0) -> tuple[Replay, float]:
    """Returns ten seconds of the policy that it has found, and how many metres that went."""
    envs, env = RobotVectorEnv(task, 2 * DIRECTIONS, autoreset_mode="Disabled"), RobotEnv(task)
    observation, _ = env.reset(seed=seed, options={"record": True})
    policy, normalizer = np.zeros((len(env.task.model.actuators), len(observation))), Normalizer(len(observation))
    random, start = np.random.default_rng(seed), time.perf_counter()
    for turn in range(rounds):
        changes = random.standard_normal((DIRECTIONS, *policy.shape))
        policies = policy + NOISE * np.concatenate([changes, -changes])
        paid = try_policies(envs, policies, normalizer, int(random.integers(2**31))).reshape(2, DIRECTIONS)
        best = np.argsort(-paid.max(axis=0))[:ELITE]
        step = np.tensordot(paid[0, best] - paid[1, best], changes[best], 1) / (ELITE * paid[:, best].std() + 1e-9)
        policy += LEARNING_RATE * step
        print(
            f"round {turn + 1}: mean reward {paid.mean():7.1f}, after {time.perf_counter() - start:.0f} s", flush=True
        )

    distance = 0.0
    for _ in range(round(10 / env.dt)):
        observation, _, _, _, info = env.step(np.clip(policy @ normalizer(observation), -1, 1))
        distance += info["x_velocity"] * env.dt
    return env.replay(), distance


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="replay.html")
    options = parser.parse_args()
    replay, metres = train(rounds=options.rounds, seed=options.seed)
    replay.save(options.out)
    print(f"It runs {metres:.1f} m in 10 s. Open {options.out} in a browser.")
