"""URDF and MJCF models."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._data import Array, Path, frozen

Range = tuple[float, float] | None


@dataclass(frozen=True)
class LinkInfo:
    """Its pose is in its parent's frame, and its centre of mass and its inertia about that are in its own."""

    name: str
    parent: int
    position: Array
    rotation: Array
    mass: float
    centre_of_mass: Array
    inertia: Array


@dataclass(frozen=True)
class JointInfo:
    """`positions` and `velocities` pick its numbers from a robot's."""

    name: str
    link: int
    kind: str
    anchor: Array
    axis: Array
    range: Range
    armature: float
    damping: float
    stiffness: float
    friction: float
    positions: slice
    velocities: slice


@dataclass(frozen=True)
class GeomInfo:
    """A shape that collides. Its pose is in its link's frame."""

    name: str
    link: int
    position: Array
    rotation: Array
    friction: float


@dataclass(frozen=True)
class ActuatorInfo:
    """Its force is `gain * control + bias`, where each has a constant, a factor of its length and one of its speed."""

    name: str
    gear: Array
    gain: Array
    bias: Array
    control_range: Range
    force_range: Range


@dataclass(frozen=True)
class Keyframe:
    """A named state."""

    name: str
    positions: Array
    velocities: Array
    controls: Array


class Model:
    """A robot as a URDF or MJCF file gives it, in the file's own axes and with its own names.

    It never changes, and it pickles whole, meshes included. Its positions and velocities are laid out as MuJoCo's
    `qpos` and `qvel` are, so quaternions among them have w first. Every other rotation is `[x, y, z, w]`.
    """

    def __init__(self, native: _native.Model) -> None:
        self._native, own = native, json.loads(native.describe())
        self.name: str = own["name"]
        self.time_step: float = own["time_step"]
        self.gravity = frozen(own["gravity"])
        self.links = tuple(LinkInfo(**_fields(link)) for link in own["links"])
        self.joints = tuple(JointInfo(**_fields(joint, "positions", "velocities")) for joint in own["joints"])
        self.geoms = tuple(GeomInfo(**_fields(geom)) for geom in own["geoms"])
        self.actuators = tuple(ActuatorInfo(**_fields(actuator)) for actuator in own["actuators"])
        self.keyframes = {key["name"]: Keyframe(**_fields(key)) for key in own["keyframes"]}
        ends = np.cumsum([size for _, size in own["sensors"]], dtype=int).tolist()
        #: By name, what picks a sensor's numbers from a robot's `sensors`.
        self.sensors = {name: slice(end - size, end) for (name, size), end in zip(own["sensors"], ends, strict=True)}
        #: Where every link lies as the file places it.
        self.rest_positions = frozen(own["rest_positions"])
        #: Where a robot starts: the same, but within the joints' ranges.
        self.start_positions = frozen(own["start_positions"])
        self._left_out: list[str] = own["left_out"]

    @classmethod
    def load(cls, path: Path, packages: Mapping[str, Path] | None = None) -> Model:
        """Reads a file. `packages` has the folders for `package://` paths that lie in no folder above it."""
        return cls(_native.Model.load(path, dict(packages or {})))._warn()

    @classmethod
    def parse(cls, text: str) -> Model:
        """Reads XML. Other files are found from the current folder."""
        return cls(_native.Model.parse(text))._warn()

    def floating(self, height: float = 0.0) -> Model:
        """With its first link set free, which a URDF file leaves fixed, and raised by `height` along z."""
        return Model(self._native.floating(height))

    def with_servos(self, stiffness: float, damping: float) -> Model:
        """With each joint's actuator turned into a servo, whose control is the position to reach."""
        return Model(self._native.with_servos(stiffness, damping))

    def with_self_collision(self) -> Model:
        """With all its links touching one another, but for each and its parent."""
        return Model(self._native.with_self_collision())

    def with_floor(self, friction: float = 1.0) -> Model:
        """With the plane z = 0."""
        return Model(self._native.with_floor(friction))

    @property
    def control_ranges(self) -> Array:
        """A row for each actuator, infinite where it has none."""
        return frozen([actuator.control_range or (-np.inf, np.inf) for actuator in self.actuators], -1, 2)

    def joint(self, name: str) -> JointInfo:
        """The joint with this name."""
        return {joint.name: joint for joint in self.joints}[name]

    def link_index(self, name: str) -> int:
        """The place of the link with this name."""
        return {link.name: index for index, link in enumerate(self.links)}[name]

    def _warn(self) -> Model:
        for message in self._left_out:
            warnings.warn(f"{message}, and is left out", stacklevel=3)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self._native.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {len(self.links)} links, {len(self.joints)} joints>"


def _from_bytes(data: bytes) -> Model:
    return Model(_native.Model.from_bytes(data))


def _fields(item: dict[str, Any], *slices: str) -> dict[str, Any]:
    if "pose" in item:
        item["position"], item["rotation"] = item.pop("pose")
    for key, value in item.items():
        if isinstance(value, list):
            item[key] = slice(*value) if key in slices else tuple(value) if key.endswith("range") else frozen(value)
    return item
