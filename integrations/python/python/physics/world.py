"""A world, and its snapshots."""

from __future__ import annotations

import contextlib
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._data import Array, Path, frozen, numbers, shaped, to_json
from ._native import PhysicsError
from .items import Body, Item, Joint, Robot, SoftBody
from .model import Model
from .queries import Contacts, Event, Hit, RayHits
from .replay import Replay
from .shapes import Shape
from .solver import Solver, world_solver

_ALL_LAYERS = 2**64 - 1
_I = TypeVar("_I", bound=Item)


class _BodyRows:
    """One array for all bodies, with a row for each in the order of `body_names`. It is a read-only copy."""

    def __init__(self, what: str, width: int, doc: str) -> None:
        self._what, self._width, self.__doc__ = what, width, doc

    def __get__(self, world: World, owner: type) -> Array:
        return self if world is None else frozen(world._native.read_bodies(self._what, None), -1, self._width)

    def __set__(self, world: World, values: ArrayLike) -> None:
        world._write_bodies(self._what, values, self._width)


class World:
    """Bodies, joints, soft bodies and robots under one solver, stepped at a steady rate.

    Keyword arguments beyond those that are spelt out are the keys of the same table in a scene file, here `[world]`.
    What the engine refuses raises `PhysicsError`. A world pickles exactly, and goes on with the same bits.
    """

    positions = _BodyRows("position", 3, "Of the bodies' origins, in m.")
    rotations = _BodyRows("rotation", 4, "Of the bodies, as `[x, y, z, w]`.")
    velocities = _BodyRows("velocity", 3, "Of the bodies' centres of mass, in m/s.")
    angular_velocities = _BodyRows("angular_velocity", 3, "Of the bodies, in rad/s.")
    contact_forces = _BodyRows("contact_force", 3, "On the bodies, as means over the last step, in N.")

    def __init__(
        self,
        *,
        time_step: float = 1 / 60,
        gravity: ArrayLike = (0, -9.81, 0),
        solver: Solver | str = "pgs",
        threads: int | None = None,
        **keys: Any,
    ) -> None:
        scene = to_json(world={"gravity": gravity, "rate": rate_of(time_step), **keys}, solver=world_solver(solver))
        self._adopt(_native.World(scene, "", threads), None, threads)

    def _adopt(self, native: _native.World, scene: tuple[str, str] | None, threads: int | None) -> World:
        self._native, self._scene, self._threads, self._serial = native, scene, threads, 0
        return self

    @classmethod
    def load(cls, path: Path, *, solver: Solver | str | None = None, threads: int | None = None) -> World:
        """Starts a `.toml` or `.json` scene, or a URDF or MJCF model with its own gravity and time step."""
        native, scene = _native.World.load(path, to_json(solver=world_solver(solver)) if solver else None, threads)
        return cls.__new__(cls)._adopt(native, (scene, os.path.dirname(os.path.abspath(path))), threads)

    @classmethod
    def from_scene(cls, scene: Mapping[str, Any], *, threads: int | None = None) -> World:
        """Starts a scene that has the structure of a scene file."""
        text = to_json(**scene)
        return cls.__new__(cls)._adopt(_native.World(text, "", threads), (text, os.getcwd()), threads)

    @classmethod
    def from_model(cls, model: Model, **keys: Any) -> World:
        """A world with one robot, and its model's gravity and time step. Nothing sleeps in it."""
        world = cls(**{"time_step": model.time_step, "gravity": model.gravity, "sleep": False, **keys})
        world.add_robot(model)
        return world

    def step(self, steps: int = 1) -> None:
        """Takes some steps. Other Python threads run meanwhile, and Ctrl-C stops it between two steps."""
        self._native.step(count_of("steps", steps, 0), True)

    def run(self, seconds: float | None = None) -> None:
        """Steps for so long, or else to the end of its scene's duration."""
        rate, now, last = self._native.clock()
        self.step(max(last - now, 0) if seconds is None else round(seconds * rate))

    @property
    def time_step(self) -> float:
        """In s."""
        return 1 / self._native.clock()[0]

    @property
    def step_count(self) -> int:
        """How many steps have been taken."""
        return self._native.clock()[1]

    @property
    def time(self) -> float:
        """Since the start, in s."""
        return self.step_count / self._native.clock()[0]

    @property
    def gravity(self) -> Array:
        """In m/s²."""
        return frozen(self._native.gravity())

    @gravity.setter
    def gravity(self, gravity: ArrayLike) -> None:
        self.act("gravity", gravity=gravity)

    @property
    def solver(self) -> Solver:
        """Another can take over between any two steps."""
        return Solver(**json.loads(self._native.solver()))

    @solver.setter
    def solver(self, solver: Solver | str) -> None:
        self.act("solver", solver=world_solver(solver))

    def add_body(
        self,
        *colliders: Shape,
        kind: Literal["dynamic", "static", "kinematic"] = "dynamic",
        position: ArrayLike = (0, 0, 0),
        name: str | None = None,
        **keys: Any,
    ) -> Body:
        """Adds a rigid body. Its colliders give it its mass, unless it is given a `mass`."""
        return self._add(Body, name, collider=colliders, kind=kind, position=position, **keys)

    def add_bodies(self, *colliders: Shape, positions: ArrayLike, **keys: Any) -> slice:
        """Adds a body at each row of `positions`, and returns what picks their rows from the world's arrays."""
        rows, first = np.asarray(positions, dtype=np.float64), len(self.body_names)
        if rows.ndim != 2 or rows.shape[1] != 3 or not (np.abs(rows) <= 1e12).all():
            raise PhysicsError("positions must be rows of 3 finite numbers, each at most 1e12 in size")
        bodies = [{"name": self._new_name("body"), "collider": colliders, "position": row, **keys} for row in rows]
        self.extend(body=bodies)
        return slice(first, first + len(rows))

    def add_joint(
        self, kind: str, first: Body | str | None, second: Body | str | None, *, name: str | None = None, **keys: Any
    ) -> Joint:
        """Joins two bodies, as in `add_joint("hinge", None, door, anchor=..., axis=...)`. `None` is the fixed frame."""
        return self._add(Joint, name, kind=kind, bodies=[first or "world", second or "world"], **keys)

    def add_soft_body(
        self, kind: Literal["rope", "cloth", "solid", "beams"], *, name: str | None = None, **keys: Any
    ) -> SoftBody:
        """Adds a soft body, as in `add_soft_body("rope", line={"from": a, "to": b, "cells": 20}, pins=[0])`."""
        return self._add(SoftBody, name, kind=kind, **keys)

    def add_robot(
        self,
        model: Model,
        *,
        name: str | None = None,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0, 1),
    ) -> Robot:
        """Adds a robot. With the name `left`, the body of its link `hand` is named `left.hand`."""
        self._check_not_recording()
        self._native.add_robot(model._native, name, numbers("position", position), numbers("rotation", rotation, 4))
        robot = Robot(self, model.name if name is None else name)
        robot._model = model
        return robot

    def extend(self, **tables: Any) -> None:
        """Adds any of a scene's lists of tables, such as `water=[...]` or `vehicle=[...]`.

        An `action` is carried out at once, and one whose time is still to come is refused.
        """
        if set(tables) != {"action"}:
            self._check_not_recording()
        self._native.extend(to_json(**tables))

    def act(self, do: str, **keys: Any) -> None:
        """Carries out one of a scene's actions now, as in `act("explode", position=..., radius=5, impulse=100)`."""
        self.extend(action=[{"time": 0, "do": do, **keys}])

    def body(self, name: str) -> Body:
        """The body with this name."""
        return self._find(Body, name)

    def joint(self, name: str) -> Joint:
        """The joint with this name."""
        return self._find(Joint, name)

    def soft_body(self, name: str) -> SoftBody:
        """The soft body with this name."""
        return self._find(SoftBody, name)

    def robot(self, name: str | None = None) -> Robot:
        """The robot with this name, or else the only one."""
        names = self.robot_names if name is None else [name]
        if len(names) != 1:
            raise PhysicsError(f"the world has {len(names)} robots, so one must be named")
        return self._find(Robot, names[0])

    @property
    def body_names(self) -> list[str]:
        """In the order of the rows of the world's arrays."""
        return self._native.names("body")

    @property
    def joint_names(self) -> list[str]:
        """Oldest first."""
        return self._native.names("joint")

    @property
    def soft_body_names(self) -> list[str]:
        """Oldest first."""
        return self._native.names("soft")

    @property
    def robot_names(self) -> list[str]:
        """In the order of a batch's columns: oldest first, but a new robot takes the place of a removed one."""
        return self._native.names("robot")

    @property
    def masses(self) -> Array:
        """Of the bodies, in kg."""
        return frozen(self._native.read_bodies("mass", None))

    def apply_forces(self, forces: ArrayLike) -> None:
        """Pushes each body at its centre of mass for the next step, in N."""
        self._write_bodies("force", forces, 3)

    def apply_torques(self, torques: ArrayLike) -> None:
        """Twists each body for the next step, in N m."""
        self._write_bodies("torque", torques, 3)

    @property
    def events(self) -> list[Event]:
        """What happened in the last step."""
        return [Event(kind, tuple(names)) for kind, names in self._native.events()]

    @property
    def contacts(self) -> Contacts:
        """Every point of contact between rigid bodies, at the end of the last step."""
        rows = self._native.contacts().reshape(-1, 10)
        return Contacts(rows[:, :2].astype(np.int64), rows[:, 2:5], rows[:, 5:8], rows[:, 8], rows[:, 9])

    def cast_ray(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        max_distance: float = math.inf,
        *,
        mask: int = _ALL_LAYERS,
        exclude: Iterable[Body] = (),
    ) -> Hit | None:
        """The first body or soft body along a ray."""
        return next(self._ask("ray", origin, direction, max_distance, None, mask, exclude), None)

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = math.inf,
        *,
        mask: int = _ALL_LAYERS,
        exclude: Iterable[Body] = (),
    ) -> RayHits:
        """The same for many rays. One origin, or one direction, serves for all."""
        starts, ways = (np.asarray(rows, dtype=np.float64) for rows in (origins, directions))
        origins, directions = (rows if rows.size else rows.reshape(0, 3) for rows in (starts, ways))
        counts = [len(np.atleast_2d(rows)) for rows in (origins, directions)]
        count = max(counts) if min(counts) else 0
        parts = [shaped("origins", origins, count, 3), shaped("directions", directions, count, 3)]
        rays = np.column_stack(
            [*(part.reshape(count, 3) for part in parts), shaped("max_distance", max_distance, count)]
        )
        rows = self._native.cast_rays(rays.ravel(), (mask, [body.name for body in exclude])).reshape(count, 8)
        return RayHits(rows[:, 0], rows[:, 1].astype(np.int64), rows[:, 2:5], rows[:, 5:])

    def cast_shape(
        self,
        shape: Shape,
        position: ArrayLike,
        direction: ArrayLike,
        max_distance: float = math.inf,
        *,
        mask: int = _ALL_LAYERS,
        exclude: Iterable[Body] = (),
    ) -> Hit | None:
        """The first body that a shape meets as it moves from `position`."""
        return next(self._ask("cast", position, direction, max_distance, shape, mask, exclude), None)

    def overlap(
        self, shape: Shape, position: ArrayLike, *, mask: int = _ALL_LAYERS, exclude: Iterable[Body] = ()
    ) -> list[Hit]:
        """Every collider that a shape at `position` overlaps."""
        return list(self._ask("overlap", position, 0, 0, shape, mask, exclude))

    def nearest(
        self, point: ArrayLike, max_distance: float = math.inf, *, mask: int = _ALL_LAYERS, exclude: Iterable[Body] = ()
    ) -> Hit | None:
        """The nearest place on any body."""
        return next(self._ask("nearest", point, 0, max_distance, None, mask, exclude), None)

    def snapshot(self) -> Snapshot:
        """All that decides its future."""
        return Snapshot(self.copy())

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back to a snapshot, of this world or another, and goes on from there with the same bits."""
        self._native.rewind(snapshot._world._native)
        self._scene, self._serial = snapshot._world._scene, snapshot._world._serial

    def copy(self) -> World:
        """A world of its own that goes on with the same bits."""
        world = type(self).__new__(type(self))
        world.__dict__.update(self.__dict__, _native=self._native.copy())
        return world

    __copy__ = copy

    def state_hash(self) -> int:
        """Worlds that agree in it have the same future."""
        return self._native.state_hash()

    @contextlib.contextmanager
    def record(self, title: str = "Replay") -> Iterator[Replay]:
        """Films the steps within a `with` block. Add what is to be seen before it."""
        try:
            yield Replay(self._native.start_film(), title)
        finally:
            self._native.stop_film()

    def __getstate__(self) -> dict[str, Any]:
        # Only its scene can make the actions that are still to come.
        scene = self._scene if self._native.has_actions() else None
        return {**self.__dict__, "_native": self._native.to_bytes(), "_scene": scene}

    def __setstate__(self, state: dict[str, Any]) -> None:
        scene, folder = state["_scene"] or ("{}", "")
        self.__dict__.update(state, _native=_native.World(scene, folder, state["_threads"]))
        self._native.restore_bytes(state["_native"])

    def __repr__(self) -> str:
        return f"<World at {self.time:g} s: {len(self.body_names)} bodies under {self.solver.kind}>"

    def _check_not_recording(self) -> None:
        if self._native.is_filming():
            raise PhysicsError("nothing can be added while recording: add it before, with enabled=False until its time")

    def _new_name(self, kind: str) -> str:
        while True:
            self._serial += 1
            if not self._native.has(kind, name := f"{kind} {self._serial}"):
                return name

    def _add(self, handle: type[_I], name: str | None, /, **keys: Any) -> _I:
        name = self._new_name(handle._kind) if name is None else name
        self.extend(**{handle._kind: [{"name": name, **keys}]})
        return handle(self, name)

    def _find(self, handle: type[_I], name: str) -> _I:
        if not self._native.has(handle._kind, name):
            raise KeyError(f"there is no {handle.__name__} named {name!r}")
        return handle(self, name)

    def _write_bodies(self, what: str, values: ArrayLike, width: int) -> None:
        self._native.write_bodies(what, shaped(what, values, len(self.masses), width))

    def _ask(
        self,
        kind: str,
        origin: ArrayLike,
        direction: ArrayLike,
        distance: float,
        shape: Shape | None,
        mask: int,
        exclude: Iterable[Body],
    ) -> Iterator[Hit]:
        holder = to_json(body=[{"kind": "static", "position": origin, "collider": [shape]}]) if shape else None
        question = (kind, numbers("origin", origin), numbers("direction", direction), distance, holder)
        hits = self._native.query(question, (mask, [body.name for body in exclude]))
        return (Hit(name, frozen(point), frozen(normal), distance) for name, point, normal, distance in hits)


class Snapshot:
    """A world as it was. It pickles exactly, and any number of worlds can be restored from it."""

    def __init__(self, world: World) -> None:
        self._world = world

    @property
    def time(self) -> float:
        """When it was taken, in s."""
        return self._world.time


def rate_of(time_step: float) -> float:
    if not 1e-6 <= time_step <= 1e3:
        raise PhysicsError(f"time_step is {time_step}, but must be from 1e-6 to 1000 s")
    return 1 / time_step


def count_of(name: str, count: int, least: int) -> int:
    if count < least:
        raise PhysicsError(f"{name} is {count}, but must be {least} or more")
    return count
