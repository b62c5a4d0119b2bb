"""Handles to what is in a world. A handle is only a name, so it stays good through a restore."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._data import Array, frozen
from ._joint_space import JointSpace
from .model import Model

if TYPE_CHECKING:
    from .world import World


class Item:
    """What all handles share."""

    _kind: ClassVar[str]

    def __init__(self, world: World, name: str) -> None:
        self.world, self.name = world, name

    def set(self, **keys: Any) -> None:
        """Changes it, with the keys of a scene's `set` action."""
        self._do("set", **keys)

    def remove(self) -> None:
        """Takes it out of its world."""
        self._do("remove")

    def _do(self, deed: str, **keys: Any) -> None:
        self.world.act(deed, **{self._kind: self.name}, **keys)

    def _as_key(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (other.world, other.name) == (self.world, self.name)

    def __hash__(self) -> int:
        return hash((self._kind, self.name))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"


class _BodyVector:
    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, body: Body, owner: type) -> Array:
        return self if body is None else frozen(body.world._native.read_bodies(self._name, body.name))

    def __set__(self, body: Body, value: ArrayLike) -> None:
        body.set(**{self._name: value})


class Body(Item):
    """A rigid body. Its arrays are read-only copies: assign the whole to change one."""

    _kind = "body"

    position = _BodyVector("Of its origin, in m.")
    rotation = _BodyVector("As `[x, y, z, w]`.")
    velocity = _BodyVector("Of its centre of mass, in m/s.")
    angular_velocity = _BodyVector("In rad/s and the world's axes.")

    @property
    def mass(self) -> float:
        """In kg. Setting it scales the inertia."""
        return float(self._read("mass")[0])

    @mass.setter
    def mass(self, mass: float) -> None:
        self.set(mass=mass)

    @property
    def centre_of_mass(self) -> Array:
        """In the world."""
        return frozen(self._read("centre_of_mass"))

    @property
    def inertia(self) -> Array:
        """About its centre of mass and in its own axes, in kg m²."""
        return frozen(self._read("inertia"), 3, 3)

    @property
    def contact_force(self) -> Array:
        """The sum of the contact forces on it, as a mean over the last step, in N."""
        return frozen(self._read("contact_force"))

    @property
    def asleep(self) -> bool:
        """Whether it sleeps."""
        return bool(self._read("asleep")[0])

    def apply_impulse(self, impulse: ArrayLike, point: ArrayLike | None = None) -> None:
        """Strikes it, in N s, at a point of the world or else at its centre of mass."""
        self._do("impulse", impulse=impulse, point=point)

    def apply_angular_impulse(self, impulse: ArrayLike) -> None:
        """Changes its spin at once, by an impulse in N m s."""
        self._do("angular_impulse", impulse=impulse)

    def apply_force(self, force: ArrayLike | None = None, torque: ArrayLike | None = None) -> None:
        """Loads it for the next step, in N at its centre of mass and in N m."""
        self._do("push", force=force, torque=torque)

    def _read(self, what: str) -> Array:
        return self.world._native.read_bodies(what, self.name)


class Joint(Item):
    """A joint between two bodies. Drive one as in `joint.set(motor={"speed": 2, "max_force": 30})`."""

    _kind = "joint"

    @property
    def position(self) -> float:
        """A hinge's angle with all its turns, a slider's offset, or what its kind says."""
        return self.world._native.read_joint(self.name)[0]

    @property
    def speed(self) -> float:
        """How fast its position changes."""
        return self.world._native.read_joint(self.name)[1]

    @property
    def force(self) -> Array:
        """On its second body, as a mean over the last step, in N."""
        return frozen(self.world._native.read_joint(self.name)[2])

    @property
    def torque(self) -> Array:
        """Likewise, about its anchor, in N m."""
        return frozen(self.world._native.read_joint(self.name)[3])

    @property
    def gap(self) -> float:
        """By how much it has come apart, in m."""
        return self.world._native.read_joint(self.name)[4]

    @property
    def broken(self) -> bool:
        """Whether a load has broken it."""
        return self.world._native.read_joint(self.name)[5]


class SoftBody(Item):
    """A rope, a cloth, a solid or a structure of beams."""

    _kind = "soft"

    @property
    def positions(self) -> Array:
        """A row for each vertex, in m."""
        return frozen(self.world._native.read_soft("positions", self.name), -1, 3)

    @positions.setter
    def positions(self, positions: ArrayLike) -> None:
        self.set(positions=positions)

    @property
    def velocities(self) -> Array:
        """A row for each vertex, in m/s."""
        return frozen(self.world._native.read_soft("velocities", self.name), -1, 3)

    @property
    def masses(self) -> Array:
        """Of each vertex, in kg."""
        return frozen(self.world._native.read_soft("masses", self.name))

    @property
    def triangles(self) -> NDArray[np.int64]:
        """The vertices of each triangle of its surface."""
        return self.world._native.read_soft("triangles", self.name).astype(np.int64).reshape(-1, 3)


class Robot(Item, JointSpace):
    """A model in a world, read and driven in joint space."""

    _kind = "robot"
    _model: Model | None = None

    @property
    def model(self) -> Model:
        """What it was made from."""
        # Its name may have passed to another robot.
        if self._model is None or not self.world._native.is_made_from(self.name, self._model._native):
            self._model = Model(self.world._native.model(self.name))
        return self._model

    def reset(self, keyframe: str | None = None) -> None:
        """Goes back to its start, or to a keyframe. It keeps its masses and its friction."""
        self.world._native.reset_robot(self.name, keyframe)

    def sensor(self, name: str) -> Array:
        """The reading of one sensor."""
        return self.sensors[self.model.sensors[name]]

    def remove(self) -> None:
        """Takes it out of its world, with all its bodies."""
        self.world._native.remove_robot(self.name)

    def _read(self, what: str) -> Array:
        return self.world._native.read_robot(what, self.name)

    def _write(self, what: str, values: ArrayLike) -> None:
        row = np.asarray(values, dtype=np.float64)
        row = np.full_like(self._read(what), row) if row.ndim == 0 else np.ascontiguousarray(row).ravel()
        self.world._native.write_robot(what, self.name, row)
