"""A 3D physics engine whose solver is a setting.

A `World` holds bodies, joints, soft bodies and robots. A `Model` is a URDF or MJCF file, and a `Batch` steps many
copies of one at once, in joint space. `physics.envs` has the Gymnasium classes. Units are SI, and angles are
radians.
"""

from ._native import PhysicsError, __version__, solver_names
from .batch import Batch
from .items import Body, Joint, Robot, SoftBody
from .model import Model
from .queries import Contacts, Event, Hit, RayHits
from .replay import Replay
from .shapes import Box, Capsule, Cone, Cylinder, Heightfield, Hull, Mesh, Plane, Shape, Sphere
from .solver import Solver
from .world import Snapshot, World

__all__ = [
    "Batch",
    "Body",
    "Box",
    "Capsule",
    "Cone",
    "Contacts",
    "Cylinder",
    "Event",
    "Heightfield",
    "Hit",
    "Hull",
    "Joint",
    "Mesh",
    "Model",
    "PhysicsError",
    "Plane",
    "RayHits",
    "Replay",
    "Robot",
    "Shape",
    "Snapshot",
    "SoftBody",
    "Solver",
    "Sphere",
    "World",
    "__version__",
    "solver_names",
]
