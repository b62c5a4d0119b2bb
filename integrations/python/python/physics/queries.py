"""What a world answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._data import Array


@dataclass(frozen=True)
class Hit:
    """A place on the surface of the body or soft body with this name."""

    name: str
    point: Array
    normal: Array
    distance: float
    """How far a ray or a shape went, or else the gap, which is negative in overlap."""


@dataclass(frozen=True)
class RayHits:
    """A row for each ray. One that met nothing has an infinite distance, and a point and a normal of NaN."""

    distances: Array
    bodies: NDArray[np.int64]
    """Places in `World.body_names`, or -1 for no rigid body."""
    points: Array
    normals: Array


@dataclass(frozen=True)
class Contacts:
    """A row for each point of contact."""

    bodies: NDArray[np.int64]
    """Two places in `World.body_names`."""
    points: Array
    normals: Array
    """From the first body to the second."""
    depths: Array
    forces: Array
    """Along the normal, as a mean over the last step, in N."""

    def __len__(self) -> int:
        return len(self.depths)


@dataclass(frozen=True)
class Event:
    """Something that happened in the last step, to the items with these names."""

    kind: str
    """`contact_begin`, `contact_end`, `sensor_begin`, `sensor_end`, `hit`, `sleep`, `wake`, `runaway`, `joint_broken`
    or `torn`."""
    names: tuple[str, ...]
