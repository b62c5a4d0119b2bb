"""Real robots do what they are for."""

import re

import mujoco
import numpy as np
import pytest
from conftest import installed, menagerie
from numpy.testing import assert_allclose
from physics import Batch, Box, Model, Plane, World
from physics.batch import robot_solver


def urdf(path):
    return installed("example-robot-data", f"robots/{path}")


def glide(world, robot, target, seconds):
    start, count = robot.controls, round(seconds / world.time_step / 5)
    for share in np.linspace(0, 1, count):
        robot.controls = start + (target - start) * share * share * (3 - 2 * share)
        world.step(5)


# At the defaults the fingers tremble for a while, and the cube slips a little. The manual states that.
@pytest.mark.parametrize(("solver", "creep"), [(robot_solver(0.002), 2e-5), ("pgs", 3e-4)], ids=["direct", "default"])
def test_a_panda_picks_up_a_cube_and_holds_it(solver, creep):
    model = Model.load(menagerie("franka_emika_panda/panda.xml"))
    world, hand = World.from_model(model, solver=solver), model.link_index("hand")
    panda, raised = world.robot(), model.keyframes["home"].controls
    lowered = np.array([0, 0.45, 0, -2.2, 0, 2.65, -0.785, 255])
    panda.positions = [*lowered[:7], 0.04, 0.04]
    grip = panda.link_positions[hand] - [0, 0, 0.103]
    panda.reset("home")
    world.add_body(Box((0.2, 0.2, 0.1)), kind="static", position=grip - [0, 0, 0.07])
    cube = world.add_body(Box((0.04, 0.04, 0.04), friction=1), position=grip, mass=0.1)

    glide(world, panda, lowered, 1.5)
    glide(world, panda, np.array([*lowered[:7], 0]), 0.5)
    glide(world, panda, np.array([*raised[:7], 0]), 1.5)
    world.run(1)
    assert cube.position[2] > grip[2] + 0.25
    assert_allclose(panda.positions[7:], 0.02, atol=1e-3)
    held = cube.position - panda.link_positions[hand]
    world.run(10)
    assert np.linalg.norm(cube.position - panda.link_positions[hand] - held) < creep


def test_pandas_in_a_batch_hold_cubes_of_any_mass_until_friction_fails():
    path = menagerie("franka_emika_panda/panda.xml")
    alone, lowered = Batch(Model.load(path), 1), np.array([0, 0.45, 0, -2.2, 0, 2.65, -0.785, 255])
    alone.positions = [*lowered[:7], 0.04, 0.04]
    hand = Model.load(path).link_index("hand")
    x, y, z = alone.link_positions[0, hand] - [0, 0, 0.103]
    props = f"""<worldbody><geom type="box" size=".1 .1 .05" pos="{x} {y} {z - 0.07}"/>
        <body pos="{x} {y} {z}"><freejoint/><geom type="box" size=".02 .02 .02" mass=".1"/></body></worldbody>"""
    text = re.sub("<keyframe>.*</keyframe>", props, path.read_text(), flags=re.DOTALL)
    model = Model.parse(text.replace('meshdir="assets"', f'meshdir="{path.parent / "assets"}"'))
    batch, raised = Batch(model, 4), np.array([0, 0, 0, -1.57079, 0, 1.57079, -0.7853, 0])
    batch.reset(positions=[*alone.positions[0], *model.start_positions[9:]])
    batch.masses = np.column_stack([batch.masses[:, :-1], [0.001, 0.03, 0.1, 5]])
    batch.controls = lowered

    for target, seconds in ((np.array([*lowered[:7], 0]), 0.5), (raised, 1.5)):
        start = batch.controls
        for share in np.linspace(0, 1, round(seconds / model.time_step / 5)):
            batch.step(start + (target - start) * share * share * (3 - 2 * share), 5)
    batch.step(steps=500)
    assert (batch.positions[:, 11] > z + 0.25).tolist() == [True, True, True, False]
    held = batch.positions[:3, 9:12] - batch.link_positions[:3, hand]
    batch.step(steps=5000)
    assert_allclose(batch.positions[:3, 9:12] - batch.link_positions[:3, hand], held, atol=1e-5)


@pytest.mark.parametrize("solver", ["pgs", robot_solver(0.002), "joint_space"], ids=["pgs", "direct", "joint_space"])
@pytest.mark.parametrize(("path", "keyframe"), [("unitree_go1/scene.xml", "home"), ("unitree_g1/scene.xml", "stand")])
def test_a_quadruped_and_a_humanoid_stand_on_their_servos(path, keyframe, solver):
    model = Model.load(menagerie(path))
    batch = Batch(model, 1, solver=solver)
    batch.reset(keyframe=keyframe)
    batch.step(steps=round(4 / model.time_step))
    settled = batch.positions[0]
    batch.step(steps=round(2 / model.time_step))
    assert abs(settled[2] - model.keyframes[keyframe].positions[2]) < 0.025
    assert abs(settled[3]) > 0.999
    assert_allclose(batch.positions[0, :3], settled[:3], atol=1e-3)
    assert_allclose(
        batch.contact_forces[0, 0], [0, 0, -9.81 * batch.masses.sum()], atol=0.02 * 9.81 * batch.masses.sum()
    )
    assert batch.link_positions[0, 1:, 2].min() > 0


def test_a_urdf_quadruped_stands_once_it_floats_and_has_servos():
    model = Model.load(urdf("a1_description/urdf/a1.urdf")).floating(0.32).with_servos(100, 2)
    world = World.from_model(model)
    world.add_body(Plane(up="z", friction=1), kind="static")
    dog, stance = world.robot(), np.tile([0, 0.8, -1.5], 4)
    dog.positions, dog.controls = [*model.start_positions[:7], *stance], stance
    world.run(3)
    assert 0.28 < dog.positions[2] < 0.32
    assert_allclose(dog.positions[7:], stance, atol=0.08)
    assert np.abs(dog.velocities).max() < 0.01


def test_a_urdf_gripper_follows_its_mimic():
    model = Model.load(urdf("panda_description/urdf/panda.urdf")).with_servos(2000, 100)
    world = World.from_model(model)
    panda = world.robot()
    panda.controls = [0, -0.5, 0, -2, 0, 1.5, 0.8, 0.03]
    world.run(2)
    assert_allclose(panda.positions[:7], panda.controls[:7], atol=0.02)
    assert_allclose(panda.positions[7:], 0.03, atol=5e-4)


@pytest.mark.parametrize(
    ("path", "meshes"),
    [
        ("ur_description/urdf/ur5_robot.urdf", "stl"),
        ("talos_data/robots/talos_reduced.urdf", "stl"),
        ("kinova_description/robots/kinova.urdf", "dae"),
        ("solo_description/robots/solo12.urdf", "stl"),
    ],
)
def test_urdf_files_have_mujocos_kinematics_and_masses(path, meshes):
    """MuJoCo reads neither `package://` nor COLLADA, so it gets the file without its shapes."""
    import xml.etree.ElementTree as xml

    tree = xml.parse(urdf(path)).getroot()
    assert any(mesh.get("filename").lower().endswith(meshes) for mesh in tree.iterfind("link/collision/geometry/mesh"))
    for link in tree.iter("link"):
        link[:] = [child for child in link if child.tag == "inertial"]
    compiler = {"fusestatic": "false", "balanceinertia": "true", "boundmass": "1e-9", "boundinertia": "1e-12"}
    xml.SubElement(xml.SubElement(tree, "mujoco"), "compiler", compiler)
    model, peer = Model.load(urdf(path)), mujoco.MjModel.from_xml_string(xml.tostring(tree, encoding="unicode"))
    data, batch = mujoco.MjData(peer), Batch(model, 1)
    batch.positions = positions = np.random.default_rng(0).uniform(-1, 1, peer.nq)
    for joint in model.joints:
        data.joint(joint.name).qpos = positions[joint.positions]
    mujoco.mj_kinematics(peer, data)
    assert model.geoms
    for link, position in list(zip(model.links, batch.link_positions[0], strict=True))[1:]:
        assert_allclose(position, data.body(link.name).xpos, atol=2e-6, err_msg=link.name)
        assert link.mass == pytest.approx(peer.body(link.name).mass[0], abs=1e-8)


def test_meshes_that_strong_motors_wedge_together_do_not_run_away():
    model = Model.load(urdf("solo_description/robots/solo12.urdf")).floating(0.4).with_floor().with_self_collision()
    batch, random = Batch(model, 8), np.random.default_rng(0)
    batch.frictions = 0
    for _ in range(2):
        batch.step(random.uniform(-3, 3, (8, 12)), 8)
    assert not batch.failed.any()
