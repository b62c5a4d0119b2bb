"""The arrays that a robot and a batch both have. In a batch, each has a row for each world."""

from typing import Protocol

from numpy.typing import ArrayLike

from ._data import Array, frozen


class _Source(Protocol):
    def _read(self, what: str) -> Array: ...
    def _write(self, what: str, values: ArrayLike) -> None: ...


class _Reading:
    """A read-only copy of one list. With a `width`, it has a row of so many numbers for each link."""

    def __init__(self, doc: str, width: int = 0) -> None:
        self.__doc__, self._width = doc, width

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, source: _Source, owner: type) -> Array:
        if source is None:
            return self
        values = source._read(self._name)
        return frozen(values, *values.shape[:-1], -1, self._width) if self._width else frozen(values)

    def __set__(self, source: _Source, values: ArrayLike) -> None:
        source._write(self._name, values)


class JointSpace:
    """Each is a read-only copy. Set the first six by assigning the whole."""

    positions = _Reading("Of the joints, in m and rad. Setting them teleports the links.")
    velocities = _Reading("Of the joints, in m/s and rad/s.")
    controls = _Reading("One for each actuator. They hold until they are changed.")
    forces = _Reading("Your own, one for each velocity, in N and N m. They hold until they are changed.")
    masses = _Reading("Of the links, in kg. Their inertias are scaled to match.")
    frictions = _Reading("Of the geoms, against sliding.")

    actuator_forces = _Reading("What the actuators give the joints, one for each velocity, in N and N m.")
    sensors = _Reading("The readings of all sensors, one after another. `Model.sensors` picks one out.")
    centre_of_mass = _Reading("Of all the links, in the world.")
    link_positions = _Reading("Of each link's origin, in the world.", 3)
    link_rotations = _Reading("Of each link, as `[x, y, z, w]`.", 4)
    link_velocities = _Reading("Of each link's origin, in the world's axes.", 3)
    link_angular_velocities = _Reading("Of each link, in the world's axes.", 3)
    contact_forces = _Reading("On each link, in N: the mean over the last step, or in joint space its last substep.", 3)
    spatial = _Reading("For each link, MuJoCo's `cinert`, `cvel` and `cfrc_ext`: 10, 6 and 6 numbers.", 22)
