"""Many worlds that step in one call."""

from __future__ import annotations

import math
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._data import Array, numbers, shaped, to_json
from ._joint_space import JointSpace
from ._native import PhysicsError
from .model import Model
from .solver import JOINT_SPACE, Solver, as_solver
from .world import World, count_of, rate_of

#: In s. In longer substeps a flailing ant gains spin.
_LONGEST_SUBSTEP = 0.005


def robot_solver(time_step: float) -> Solver:
    """The quickest sound settings for a robot in a `World`: exact solves, as few as the step allows."""
    return Solver("pgs", substeps=max(1, math.ceil(time_step / _LONGEST_SUBSTEP - 1e-6)), direct="always")


class Batch(JointSpace):
    """Copies of a model, or of a world with robots in it, stepped together on all cores.

    Every array has a row for each world. A world's bits depend on its own state and controls alone: not on the other
    worlds, on how many there are, or on the threads. A batch pickles exactly.

    Copies of a model are solved in joint space, unless `solver` names one of a world's, which is many times slower.
    `solver`, `time_step` and `gravity` are for a model, since a world has its own. The rows of a world with several
    robots are those of its robots, end to end.
    """

    def __init__(
        self,
        source: Model | World,
        size: int,
        *,
        solver: Solver | str | None = None,
        time_step: float | None = None,
        gravity: ArrayLike | None = None,
        threads: int | None = None,
    ) -> None:
        self._size, self._threads = count_of("size", size, 1), threads
        self._native: _native.Batch | _native.JointSpaceBatch
        if isinstance(source, Model):
            self.time_step = source.time_step if time_step is None else time_step
            #: What steps it.
            self.solver = as_solver(solver or JOINT_SPACE)
            rate, down = rate_of(self.time_step), source.gravity if gravity is None else gravity
            if self.solver.kind == JOINT_SPACE:
                self._native = _native.JointSpaceBatch(
                    source._native,
                    size,
                    self.time_step,
                    numbers("gravity", down),
                    _effort(self.solver),
                    _cores(threads),
                )
            else:
                scene = to_json(world={"gravity": down, "rate": rate, "sleep": False}, solver=self.solver)
                self._native = _native.Batch.of_model(source._native, size, scene, _cores(threads))
        elif solver is not None or time_step is not None or gravity is not None:
            raise PhysicsError("a batch of a world has that world's solver, time step and gravity")
        elif not source.robot_names or source._native.has_actions():
            raise PhysicsError("a batch of a world needs a robot in it, and no scene's actions still to come")
        else:
            self.time_step, self.solver = source.time_step, source.solver
            self._native = _native.Batch.of_world(source._native, size, _cores(threads))
        self._widths = {what: self._read(what).shape[1] for what in _SETTABLE}

    def __len__(self) -> int:
        return self._size

    def step(self, controls: ArrayLike | None = None, steps: int = 1) -> None:
        """Sets the controls, if any are given, and takes some steps. Ctrl-C stops it, with all worlds at one step."""
        rows = None if controls is None else self._rows("controls", controls, self._size)
        self._native.step(rows, count_of("steps", steps, 1))

    def reset(
        self,
        worlds: ArrayLike | None = None,
        *,
        keyframe: str | None = None,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
    ) -> None:
        """Takes some worlds, or all, back to the start or to a keyframe, and then to any state that is given.

        `worlds` is a mask or a list of numbers, and each array has a row for each that it picks. A world keeps its
        masses and its friction.
        """
        chosen, lists = self._choose(worlds, positions=positions, velocities=velocities)
        self._native.reset(chosen, keyframe)
        for what, rows in lists.items():
            self._native.write(what, chosen, rows, False)

    def set(self, worlds: ArrayLike | None = None, **lists: ArrayLike) -> None:
        """Sets any of `positions`, `velocities`, `controls`, `forces`, `masses` and `frictions` in some worlds."""
        chosen, flat = self._choose(worlds, **lists)
        for what, rows in flat.items():
            self._native.write(what, chosen, rows, False)

    @property
    def failed(self) -> NDArray[np.bool_]:
        """For each world, whether a robot's body has run away. The others go on, and a reset brings it back."""
        return np.asarray(self._read("failed").any(axis=1))

    def _choose(self, worlds: ArrayLike | None, /, **lists: ArrayLike | None) -> tuple[list[int], dict[str, Array]]:
        """The worlds in rising order, and their rows, which have been checked."""
        index = slice(None) if worlds is None else np.asarray(worlds)
        chosen = np.atleast_1d(np.arange(self._size)[index]) if worlds is None or np.size(worlds) else np.arange(0)
        order = np.argsort(chosen, kind="stable")
        rows = {what: self._rows(what, values, len(chosen)) for what, values in lists.items() if values is not None}
        rising = chosen[order].tolist()
        for what, flat in rows.items():
            rows[what] = flat.reshape(len(chosen), self._widths[what])[order].ravel()
            self._native.write(what, rising, rows[what], True)
        return rising, rows

    def _rows(self, what: str, values: ArrayLike, count: int) -> Array:
        if what not in self._widths:
            raise PhysicsError(f"{what} cannot be set, but these can: {', '.join(_SETTABLE)}")
        flat = shaped(what, values, count, self._widths[what])
        # The engine would refuse it too, but only after the worlds before it had changed.
        if not (sound := np.abs(flat) <= 1e8).all():
            row, column = divmod(place := int(sound.argmin()), self._widths[what])
            raise PhysicsError(f"{what}[{row}, {column}] is {flat[place]}, but must be finite, and at most 1e8 in size")
        return flat

    def _read(self, what: str) -> Array:
        return self._native.read(what).reshape(self._size, -1)

    def _write(self, what: str, values: ArrayLike) -> None:
        self.set(None, **{what: values})

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_native": self._native.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        native: Any = _native.JointSpaceBatch if state["solver"].kind == JOINT_SPACE else _native.Batch
        self.__dict__.update(state, _native=native.from_bytes(*state["_native"], _cores(state["_threads"])))

    def __repr__(self) -> str:
        return f"<Batch of {self._size} worlds>"


_SETTABLE = ("positions", "velocities", "controls", "forces", "masses", "frictions")


def _effort(solver: Solver) -> tuple[int | None, int | None, float | None]:
    """The substeps, iterations and tolerance of the joint-space solver, where they are given."""
    for key in solver.settings.keys() - {"tolerance"}:
        raise PhysicsError(f"{JOINT_SPACE} has no setting `{key}`, but these: substeps, iterations, tolerance")
    substeps, tolerance = None if solver.substeps == "auto" else solver.substeps, solver.settings.get("tolerance")
    for key, count in (("substeps", substeps), ("iterations", solver.iterations)):
        if count is not None and not (isinstance(count, int | np.integer) and 0 <= count < 2**32):
            raise PhysicsError(f"{JOINT_SPACE}: {key} is {count!r}, but must be a small whole number above zero")
    if isinstance(tolerance, str):
        raise PhysicsError(f"{JOINT_SPACE}: tolerance is {tolerance!r}, but must be a number")
    return substeps, solver.iterations, tolerance


def _cores(threads: int | None) -> int:
    if threads is not None:
        return count_of("threads", threads, 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
