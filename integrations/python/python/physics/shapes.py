"""Colliders: a shape, and any of a collider's keys in a scene, such as `friction`, `density`, `position` or `sensor`.

Sizes are in metres. Round shapes stand along y, with the origin at half height.
"""

import os
from typing import Any

from numpy.typing import ArrayLike

from ._data import Path


class Shape:
    """Any collider, by a scene's word for its shape and that shape's keys."""

    def __init__(self, shape: str, **keys: Any) -> None:
        self.keys = {"shape": shape, **keys}

    def _as_key(self) -> dict[str, Any]:
        return self.keys

    def __repr__(self) -> str:
        return f"Shape({', '.join(f'{key}={value!r}' for key, value in self.keys.items())})"


class Sphere(Shape):
    """A ball."""

    def __init__(self, radius: float, **keys: Any) -> None:
        super().__init__("sphere", radius=radius, **keys)


class Box(Shape):
    """A box with these three full edges."""

    def __init__(self, size: ArrayLike, **keys: Any) -> None:
        super().__init__("box", size=size, **keys)


class Capsule(Shape):
    """A cylinder with round caps, which its height excludes."""

    def __init__(self, radius: float, height: float, **keys: Any) -> None:
        super().__init__("capsule", radius=radius, height=height, **keys)


class Cylinder(Shape):
    """A truly round cylinder."""

    def __init__(self, radius: float, height: float, **keys: Any) -> None:
        super().__init__("cylinder", radius=radius, height=height, **keys)


class Cone(Shape):
    """A cone that points up y."""

    def __init__(self, radius: float, height: float, **keys: Any) -> None:
        super().__init__("cone", radius=radius, height=height, **keys)


class Plane(Shape):
    """All of space below y = 0, or with `up="z"` below z = 0."""

    def __init__(self, up: str = "y", **keys: Any) -> None:
        turns = {"y": None, "z": {"axis": (1, 0, 0), "degrees": 90}}
        if up not in turns:
            raise ValueError(f'up is {up!r}, but must be "y" or "z"')
        super().__init__("plane", **{"rotation": turns[up], **keys})


class Hull(Shape):
    """The convex hull of some points, or of those in an OBJ, STL or DAE file."""

    def __init__(self, points: ArrayLike | Path, **keys: Any) -> None:
        super().__init__("hull", **{"file" if isinstance(points, str | os.PathLike) else "vertices": points}, **keys)


class Mesh(Shape):
    """A surface of triangles, or that in a file. For a concave body that moves, `decompose` it into hulls."""

    def __init__(
        self, vertices: ArrayLike | Path, triangles: ArrayLike | None = None, *, decompose: bool = False, **keys: Any
    ) -> None:
        source = {"file" if isinstance(vertices, str | os.PathLike) else "vertices": vertices}
        super().__init__("decomposition" if decompose else "mesh", triangles=triangles, **source, **keys)


class Heightfield(Shape):
    """Rows along z of heights along x, centred, with this full extent along x and z."""

    def __init__(self, heights: ArrayLike, size: ArrayLike, **keys: Any) -> None:
        super().__init__("heightfield", heights=heights, size=size, **keys)
