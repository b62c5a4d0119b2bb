import _thread
import copy
import pickle
import signal
import threading
import time

import numpy as np
import physics
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from physics import Box, PhysicsError, Plane, Solver, Sphere, World

SOLVERS = physics.solver_names()


def yard(**keys):
    """Something of every kind, in motion."""
    world = World(**keys)
    world.add_body(Plane(), kind="static", name="floor")
    world.add_bodies(Box((0.5, 0.5, 0.5)), positions=[(0.1 * level, 0.3 + 0.6 * level, 0) for level in range(5)])
    bob = world.add_body(Sphere(0.2), position=(4, 3, 0), name="bob")
    world.add_joint("hinge", None, bob, anchor=(3, 3, 0), axis=(0, 0, 1), name="pivot")
    world.add_soft_body("rope", line={"from": (-3, 2, 0), "to": (-2, 2, 0), "cells": 8}, pins=[0], name="cord")
    return world


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_ball_falls_exactly_and_the_floor_then_carries_it(solver):
    world = World(solver=solver, sleep=False)
    world.add_body(Plane(), kind="static")
    ball = world.add_body(Sphere(0.5), position=(0, 5.5, 0), mass=2)
    world.run(0.5)
    assert_allclose(ball.position, [0, 5.5 - 9.81 / 8, 0], atol=1e-4)
    world.run(3)
    assert_allclose(ball.contact_force, [0, 2 * 9.81, 0], atol=0.3)
    assert world.contacts.bodies.tolist() == [[0, 1]]
    assert (world.solver.kind, world.step_count) == (solver, 210)


def test_all_five_solvers_are_there_and_swap():
    assert set(SOLVERS) >= {"pgs", "jacobi", "xpbd", "penalty", "avbd"}
    world = yard()
    world.solver = Solver("pgs", substeps=8, warm_start=False)
    assert world.solver == Solver("pgs", substeps=8, warm_start=False)


def test_state_moves_as_arrays():
    world = World(gravity=(0, 0, 0))
    rows = world.add_bodies(Sphere(0.1), positions=np.arange(3000).reshape(1000, 3), mass=2)
    assert (rows, world.positions.shape, world.rotations.shape) == (slice(0, 1000), (1000, 3), (1000, 4))
    world.velocities = (1, 0, 0)
    world.apply_forces((0, 120, 0))
    world.step()
    assert_allclose(world.velocities, np.tile([1, 1, 0], (1000, 1)), atol=1e-6)
    with pytest.raises(ValueError, match="read-only"):
        world.positions[0, 0] = 1


def test_joints_are_driven_and_break():
    world = World(gravity=(0, 0, 0))
    wheel = world.add_body(Sphere(0.5))
    axle = world.add_joint("hinge", None, wheel, anchor=(0, 0, 0), axis=(0, 0, 1), break_force=100)
    axle.set(motor={"speed": 2, "max_force": 1e5})
    world.run(1)
    assert axle.speed == pytest.approx(2, abs=1e-3)
    assert axle.position == pytest.approx(2, abs=0.05)
    wheel.apply_force((1000, 0, 0))
    world.step()
    assert axle.broken
    assert physics.Event("joint_broken", (axle.name,)) in world.events


def test_a_rope_hangs_from_its_pin():
    world = yard()
    cord = world.soft_body("cord")
    cord.set(damping=3)
    world.run(6)
    assert_allclose(cord.positions[[0, -1]], [(-3, 2, 0), (-3, 1, 0)], atol=0.03)
    assert cord.masses.sum() == pytest.approx(1)


def test_queries():
    world = World()
    floor = world.add_body(Plane(), kind="static", name="floor")
    ball = world.add_body(Sphere(1), position=(0, 3, 0), name="ball")
    hit = world.cast_ray((0, 10, 0), (0, -1, 0))
    assert (hit.name, hit.distance) == ("ball", pytest.approx(6))
    assert world.cast_ray((0, 10, 0), (0, -1, 0), exclude=[ball]).name == "floor"
    assert world.cast_ray((0, 10, 0), (0, 1, 0)) is None
    hits = world.cast_rays([(0, 10, 0), (5, 10, 0), (5, 30, 0)], (0, -1, 0), 20)
    assert_allclose(hits.distances, [6, 10, np.inf])
    assert hits.bodies.tolist() == [1, 0, -1]
    assert world.cast_shape(Sphere(0.5), (0, 10, 0), (0, -1, 0)).distance == pytest.approx(5.5, abs=1e-2)
    assert [hit.name for hit in world.overlap(Box((1, 1, 1)), (0, 2, 0))] == ["ball"]
    assert world.nearest((3, 3, 0), exclude=[floor]).distance == pytest.approx(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: world.add_body(Sphere(-1)), "radius is -1"),
        (lambda world: world.add_body(Sphere(1), positon=(0, 0, 0)), "did you mean `position`"),
        (lambda world: world.add_body(Sphere(1), position=(0, np.nan, 0)), "position"),
        (lambda world: world.add_body(Sphere(1), name="bob"), '"bob" is taken'),
        (lambda world: world.add_joint("hinge", "bob", "rob", anchor=(0, 0, 0), axis=(1, 0, 0)), "no such body"),
        (lambda world: setattr(world, "solver", "pgss"), "pgs"),
        (lambda world: setattr(world, "velocities", np.zeros((2, 3))), "shape"),
        (lambda world: setattr(world, "velocities", [(1, 0, 0)] * 6 + [(np.inf, 0, 0)]), 'body "bob": velocity'),
        (lambda world: world.cast_ray((0, 0, 0), (0, 0, 0)), "direction"),
        (lambda world: world.step(-1), "steps is -1"),
    ],
)
def test_bad_input_raises_and_changes_nothing(call, message):
    world = yard()
    before = world.state_hash()
    with pytest.raises(PhysicsError, match=message):
        call(world)
    assert world.state_hash() == before


def test_a_removed_body_frees_its_name():
    world = yard()
    bob = world.body("bob")
    bob.remove()
    assert ("bob" in world.body_names, world.joint_names) == (False, [])
    with pytest.raises(PhysicsError):
        _ = bob.position
    assert world.add_body(Sphere(1), position=(9, 9, 9), name="bob").position.tolist() == [9, 9, 9]


@pytest.mark.parametrize("solver", SOLVERS)
def test_snapshots_copies_and_pickles_go_on_with_the_same_bits(solver, ant):
    world = yard(solver=solver)
    world.add_robot(ant, name="ant", position=(0, 3, 5), rotation=(1, 0, 0, 0)).controls = 0.3
    world.step(40)
    snapshot, others = world.snapshot(), [copy.copy(world), copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
    world.step(30)
    restored = World()
    restored.restore(pickle.loads(pickle.dumps(snapshot)))
    for other in [*others, restored]:
        other.step(30)
        assert (other.state_hash(), other.time) == (world.state_hash(), world.time)
        assert_array_equal(other.robot("ant").positions, world.robot("ant").positions)


def test_a_pickled_scene_keeps_the_actions_that_are_to_come(tmp_path):
    (tmp_path / "kick.toml").write_text("""
        world = { gravity = [0, 0, 0], duration = 2 }
        body = [{ name = "ball", mass = 2, collider = [{ shape = "sphere", radius = 1 }] }]
        action = [{ time = 1, do = "impulse", body = "ball", impulse = [4, 0, 0] }]
    """)
    world = World.load(tmp_path / "kick.toml", solver="xpbd")
    world.run(0.5)
    (tmp_path / "kick.toml").unlink()
    world = pickle.loads(pickle.dumps(world))
    world.run()
    assert_allclose(world.body("ball").position, [2, 0, 0], atol=1e-4)
    assert world.solver.kind == "xpbd"


@pytest.mark.parametrize("kind", ["world", "batch"])
def test_a_long_step_frees_the_gil_and_can_be_interrupted(kind, ant, request):
    """The other thread can raise the signal only if it gets to run. If it did not, this would never end."""
    stepped = World.from_model(ant) if kind == "world" else physics.Batch(ant, 40)
    # A shell's background job starts with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    timer = threading.Timer(0.1, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        stepped.step(steps=10**12)
        time.sleep(5)
    stepped.step()
    if kind == "batch":
        assert_array_equal(stepped.positions, np.tile(stepped.positions[0], (40, 1)))


def test_a_replay_is_one_page_that_a_notebook_can_show(tmp_path):
    world = yard()
    with world.record("The <yard>") as replay:
        world.step(30)
        with pytest.raises(PhysicsError, match="while recording"):
            world.add_body(Sphere(1))
    world.step(5)
    replay.save(tmp_path / "yard.html")
    page = (tmp_path / "yard.html").read_text(encoding="utf-8")
    assert len(replay) == 31
    assert "The &lt;yard&gt;" in page
    assert 'id="replay-0"' in page
    assert replay._repr_html_().startswith('<iframe srcdoc="&lt;!')


BALL = '<mujoco><worldbody><body name="{0}"><freejoint/><geom size=".1" mass="2"/>{1}</body></worldbody></mujoco>'


def test_a_robot_follows_edits_to_its_bodies_and_to_what_its_name_means():
    world, tail = World(), '<body pos="1 0 0"><geom size=".1" mass="1"/></body>'
    robot = world.add_robot(physics.Model.parse(BALL.format("head", tail)), name="pet")
    first = world.snapshot()
    world.body("pet.head").set(mass=6)
    assert_allclose(robot.masses, [0, 4, 2])
    assert_allclose(robot.spatial[:, 9], [0, 4, 2])
    robot.remove()
    world.add_robot(physics.Model.parse(BALL.format("ball", "")), name="pet")
    assert robot.model.links[1].name == "ball"
    world.restore(first)
    assert (robot.model.links[1].name, robot.masses.tolist()) == ("head", [0, 2, 1])
    assert robot.model is robot.model


def test_an_action_for_later_is_refused_and_changes_nothing():
    world = yard()
    world.step(30)
    before = world.state_hash()
    with pytest.raises(PhysicsError, match=r"time.*no later than now"):
        world.extend(action=[{"time": time, "do": "remove", "body": "bob"} for time in (0, 2)])
    assert world.state_hash() == before
    world.extend(action=[{"time": 0.5, "do": "remove", "body": "bob"}])
    assert "bob" not in world.body_names


@pytest.mark.parametrize("none", [[], np.zeros((0, 3))], ids=["list", "array"])
def test_no_rays_give_no_hits(none):
    for origins, directions in ((none, (0, -1, 0)), ((0, 1, 0), none), (none, none)):
        hits = yard().cast_rays(origins, directions)
        assert (hits.distances.shape, hits.points.shape) == ((0,), (0, 3))
