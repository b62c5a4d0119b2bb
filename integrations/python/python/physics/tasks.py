"""What an environment asks of a robot: how it starts, what it sees and what it is paid. Each works on a whole batch.

The ready tasks have the observations, rewards and endings of Gymnasium's version 5, and use the models in its
package.
"""

from __future__ import annotations

import importlib.resources
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ._data import Array, Path
from .batch import Batch
from .model import Model

Flags = NDArray[np.bool_]


class Task:
    """Observes the joints' positions and velocities, pays nothing and never ends. Override what should differ."""

    #: Steps of the world for each action.
    frame_skip = 1
    #: How far each joint's position and velocity are shaken at the start.
    reset_noise = 0.0

    def __init__(self, model: Model | Path) -> None:
        self.model = model if isinstance(model, Model) else Model.load(model)

    def start(self, random: np.random.Generator) -> tuple[Array, Array]:
        """The positions and the velocities that one world starts with."""
        positions, noise = self.model.start_positions, self.reset_noise
        count = self.model.joints[-1].velocities.stop if self.model.joints else 0
        return self.within_ranges(positions + random.uniform(-noise, noise, len(positions))), self.shake(random, count)

    def shake(self, random: np.random.Generator, count: int) -> Array:
        """The velocities that one world starts with."""
        return random.uniform(-self.reset_noise, self.reset_noise, count)

    def within_ranges(self, positions: Array) -> Array:
        """Limits are rigid here, and would throw a joint that started beyond one."""
        for joint in self.model.joints:
            if joint.range:
                place = joint.positions.start
                positions[place] = min(max(positions[place], joint.range[0]), joint.range[1])
        return positions

    def observe(self, batch: Batch) -> Array:
        """A row for each world."""
        return np.hstack([batch.positions, batch.velocities])

    def act(self, batch: Batch, actions: Array) -> tuple[Array, Flags, dict[str, Array]]:
        """Steps the batch. Returns each world's reward, whether its episode has ended, and any further figures."""
        batch.step(actions, self.frame_skip)
        return np.zeros(len(batch)), np.zeros(len(batch), dtype=bool), {}


@cache
def gymnasium_model(name: str) -> Model:
    """One of the models in Gymnasium's package, such as `ant` or `hopper`."""
    with importlib.resources.as_file(importlib.resources.files("gymnasium") / f"envs/mujoco/assets/{name}.xml") as path:
        return Model.load(path)


class Locomotion(Task):
    """Pays for speed along x and for staying up, less the cost of its controls and its contacts."""

    frame_skip = 5
    reset_noise = 0.1
    forward_weight = 1.0
    control_cost = 0.0
    healthy_reward = 0.0
    #: The heights of its root between which it goes on, in m.
    healthy_heights: tuple[float, float] | None = None

    def progress(self, batch: Batch) -> Array:
        """How far along x each robot is, in m."""
        return batch.positions[:, 0]

    def contact_cost(self, batch: Batch) -> Array | float:
        """What each world pays for its contacts."""
        return 0.0

    def act(self, batch: Batch, actions: Array) -> tuple[Array, Flags, dict[str, Array]]:
        before = self.progress(batch)
        batch.step(actions, self.frame_skip)
        after, healthy = self.progress(batch), np.ones(len(batch), dtype=bool)
        if self.healthy_heights:
            heights = batch.positions[:, 2]
            healthy = (self.healthy_heights[0] <= heights) & (heights <= self.healthy_heights[1])
        speed = (after - before) / (batch.time_step * self.frame_skip)
        costs = self.control_cost * np.square(actions).sum(axis=1) + self.contact_cost(batch)
        rewards = self.forward_weight * speed + self.healthy_reward * healthy - costs
        return rewards, ~healthy, {"x_position": after, "x_velocity": speed}


class HalfCheetah(Locomotion):
    """A runner in a plane, with 6 motors and 17 observations."""

    control_cost = 0.1

    def __init__(self, model: Model | Path | None = None) -> None:
        super().__init__(model or gymnasium_model("half_cheetah"))

    def shake(self, random: np.random.Generator, count: int) -> Array:
        return self.reset_noise * random.standard_normal(count)

    def observe(self, batch: Batch) -> Array:
        return super().observe(batch)[:, 1:]


class Ant(Locomotion):
    """Four legs, with 8 motors and 105 observations."""

    control_cost = 0.5
    healthy_reward = 1.0
    healthy_heights = (0.2, 1.0)

    def __init__(self, model: Model | Path | None = None) -> None:
        super().__init__(model or gymnasium_model("ant"))

    def shake(self, random: np.random.Generator, count: int) -> Array:
        return self.reset_noise * random.standard_normal(count)

    def observe(self, batch: Batch) -> Array:
        return np.hstack([super().observe(batch)[:, 2:], self._loads(batch)])

    def contact_cost(self, batch: Batch) -> Array:
        return np.asarray(5e-4 * np.square(self._loads(batch)).sum(axis=1))

    def _loads(self, batch: Batch) -> Array:
        return np.clip(batch.spatial[:, 1:, 16:], -1, 1).reshape(len(batch), -1)


class Humanoid(Locomotion):
    """A figure with 17 motors and 348 observations."""

    reset_noise = 0.01
    forward_weight = 1.25
    control_cost = 0.1
    healthy_reward = 5.0
    healthy_heights = (1.0, 2.0)

    def __init__(self, model: Model | Path | None = None) -> None:
        super().__init__(model or gymnasium_model("humanoid"))

    def progress(self, batch: Batch) -> Array:
        return batch.centre_of_mass[:, 0]

    def observe(self, batch: Batch) -> Array:
        inertias, motions, loads = (
            part.reshape(len(batch), -1) for part in np.split(batch.spatial[:, 1:], [10, 16], 2)
        )
        return np.hstack([super().observe(batch)[:, 2:], inertias, motions, batch.actuator_forces[:, 6:], loads])

    def contact_cost(self, batch: Batch) -> Array:
        return np.asarray(np.minimum(5e-7 * np.square(batch.spatial[:, 1:, 16:]).sum(axis=(1, 2)), 10))
