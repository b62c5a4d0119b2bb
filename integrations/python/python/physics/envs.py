"""Gymnasium's `Env` and `VectorEnv` for any model.

Importing this registers `physics/Ant-v0`, `physics/HalfCheetah-v0` and `physics/Humanoid-v0`, for `gymnasium.make` and
`gymnasium.make_vec`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._data import Array, Path, shaped
from .batch import Batch
from .model import Model
from .replay import Replay
from .tasks import Ant, Flags, HalfCheetah, Humanoid, Task

_READY = {task.__name__: task for task in (Ant, HalfCheetah, Humanoid)}

Source = Task | Model | Path


class _Worlds:
    """A task, and the batch that it is played in."""

    def __init__(self, source: Source, size: int, settings: dict[str, Any]) -> None:
        ready = _READY.get(source) if isinstance(source, str) else None
        self.task = source if isinstance(source, Task) else ready() if ready else Task(source)
        self.batch = Batch(self.task.model, size, **settings)
        self.observations = Box(-np.inf, np.inf, self.task.observe(self.batch).shape[1:], np.float64)
        low, high = self.task.model.control_ranges.T.astype(np.float32)
        self.actions = Box(low, high, dtype=np.float32)

    def reset(self, worlds: Sequence[int], randoms: Sequence[np.random.Generator]) -> None:
        if len(worlds):
            positions, velocities = zip(*(self.task.start(randoms[world]) for world in worlds), strict=True)
            self.batch.reset(worlds, positions=np.array(positions), velocities=np.array(velocities))

    def act(self, actions: ArrayLike) -> tuple[Array, Flags, dict[str, Array]]:
        shape = (len(self.batch), len(self.task.model.actuators))
        rewards, ended, figures = self.task.act(self.batch, shaped("actions", actions, *shape).reshape(shape))
        return rewards, ended | self.batch.failed, figures


class RobotEnv(gymnasium.Env[Array, NDArray[np.floating[Any]]]):
    """One world. `task` is a `Task`, the name of a ready one, a model or its path, and `settings` are a `Batch`'s.

    It moves with the same bits as a world of a `RobotVectorEnv` that has the same seed and actions.
    """

    def __init__(self, task: Source, render_mode: None = None, **settings: Any) -> None:
        self._worlds = _Worlds(task, 1, settings)
        self.task, self.batch = self._worlds.task, self._worlds.batch
        self.observation_space, self.action_space = self._worlds.observations, self._worlds.actions
        #: The seconds that an action lasts.
        self.dt = self.batch.time_step * self.task.frame_skip
        self._motion: list[Array] | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """With the option `record`, the episode is kept for `replay`."""
        super().reset(seed=seed)
        self._worlds.reset([0], [self.np_random])
        self._motion = [self.batch.positions[0]] if options and options.get("record") else None
        return np.array(self.task.observe(self.batch)[0]), {}

    def step(self, action: ArrayLike) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        rewards, ended, figures = self._worlds.act(action)
        if self._motion is not None:
            self._motion.append(self.batch.positions[0])
        info = {name: float(values[0]) for name, values in figures.items()}
        return np.array(self.task.observe(self.batch)[0]), float(rewards[0]), bool(ended[0]), False, info

    def replay(self) -> Replay:
        """The episode so far."""
        if self._motion is None:
            raise RuntimeError('nothing was recorded: begin the episode with reset(options={"record": True})')
        return Replay.of_motion(self.task.model, self._motion, self.dt)


class RobotVectorEnv(VectorEnv[Array, Any, Any]):
    """Many worlds in one `Batch`. Each has a generator of its own, so its episodes do not depend on the others."""

    def __init__(
        self,
        task: Source,
        num_envs: int,
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: None = None,
        **settings: Any,
    ) -> None:
        self._worlds, self.num_envs = _Worlds(task, num_envs, settings), num_envs
        self.task, self.batch = self._worlds.task, self._worlds.batch
        self.single_observation_space, self.single_action_space = self._worlds.observations, self._worlds.actions
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.max_episode_steps, self.autoreset_mode = max_episode_steps, AutoresetMode(autoreset_mode)
        self.metadata = {"autoreset_mode": self.autoreset_mode, "render_modes": []}
        #: The seconds that an action lasts.
        self.dt = self.batch.time_step * self.task.frame_skip
        self._randoms = np.random.default_rng().spawn(num_envs)
        self._ages, self._over = np.zeros(num_envs, dtype=np.int64), np.zeros(num_envs, dtype=bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """One seed gives the worlds that and the numbers after it. The option `reset_mask` picks some of them."""
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs)), dtype=bool)
        seeds = [None] * self.num_envs if seed is None else seed
        for world, own, is_picked in zip(range(self.num_envs), seeds, mask, strict=True):
            if is_picked and own is not None:
                self._randoms[world] = np.random.default_rng(own)
        self._restart(mask)
        return np.array(self.task.observe(self.batch)), {}

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Flags, Flags, dict[str, Any]]:
        rewards, ended, figures = self._worlds.act(actions)
        self._ages += 1
        # An episode that was over gives this step to its reset.
        fresh = self._over & (self.autoreset_mode == AutoresetMode.NEXT_STEP)
        self._restart(fresh)
        rewards, ended = np.where(fresh, 0.0, rewards), ended & ~fresh
        truncated = self._ages >= (self.max_episode_steps or np.inf)
        info: dict[str, Any] = {**figures, **{f"_{name}": ~fresh for name in figures}}
        self._over = over = ended | truncated
        observations = np.array(self.task.observe(self.batch))
        if self.autoreset_mode == AutoresetMode.SAME_STEP and over.any():
            last = np.full(self.num_envs, None, dtype=object)
            for world in np.flatnonzero(over):
                last[world] = observations[world]
            final = {**figures, **{f"_{name}": over for name in figures}}
            info = {**figures, **{f"_{name}": ~over for name in figures}}
            info.update(final_obs=last, _final_obs=over, final_info=final, _final_info=over)
            self._restart(over)
            observations = np.array(self.task.observe(self.batch))
        return observations, rewards, ended, truncated, info

    def _restart(self, mask: Flags) -> None:
        self._worlds.reset(np.flatnonzero(mask).tolist(), self._randoms)
        self._ages[mask], self._over = 0, self._over & ~mask


for _name in _READY:
    gymnasium.register(
        f"physics/{_name}-v0",
        entry_point="physics.envs:RobotEnv",
        vector_entry_point="physics.envs:RobotVectorEnv",
        max_episode_steps=1000,
        kwargs={"task": _name},
    )
