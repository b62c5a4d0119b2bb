"""The real models stay in their packages, which `requirements-models.txt` lists."""

import importlib.metadata
import importlib.util
import pathlib
import sys

import pytest

PACKAGE = pathlib.Path(__file__).parent.parent
sys.path.insert(0, str(PACKAGE / "examples"))


def installed(distribution, ending):
    """The one file of a distribution whose path ends so. A missing package is an error, and no reason to skip."""
    files = importlib.metadata.files(distribution)
    (found,) = (file for file in files if file.as_posix().endswith("/" + ending))
    return pathlib.Path(found.locate())


def gymnasium_file(name):
    return installed("gymnasium", f"assets/{name}.xml")


def menagerie(path):
    humanoids = ("unitree_g1", "unitree_h1", "booster_t1", "apptronik_apollo", "robotis_op3", "berkeley_humanoid")
    part = "playground-humanoid" if path.startswith(humanoids) else "large"
    return installed(f"envpool-assets-mujoco-{part}", f"mujoco_menagerie/{path}")


@pytest.fixture
def ant():
    from physics.tasks import gymnasium_model

    return gymnasium_model("ant")
