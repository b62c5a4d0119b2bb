import pickle

import numpy as np
import physics
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from physics import Batch, Box, Model, PhysicsError, Solver, World
from physics.tasks import gymnasium_model

SLED = """
<mujoco>
  <worldbody>
    <geom type="plane" size="1 1 1" friction="0"/>
    <body name="sled" pos="0 0 .1"><freejoint/><geom type="box" size=".4 .4 .1" mass="2"/><site name="hitch"/></body>
  </worldbody>
  <actuator><motor site="hitch" gear="1 0 0 0 0 0"/></actuator>
</mujoco>
"""

DIRECT = Solver("pgs", substeps=2, direct="always")
both_methods = pytest.mark.parametrize("solver", ["joint_space", DIRECT], ids=["joint_space", "direct"])


def actions(model, count, size, seed=0):
    return np.random.default_rng(seed).uniform(*model.control_ranges.T, (count, size, len(model.actuators)))


def play(batch, controls):
    for row in controls:
        batch.step(row, 5)
    return np.hstack([batch.positions, batch.velocities])


@pytest.mark.parametrize("solver", ["joint_space", "direct", *physics.solver_names()])
@pytest.mark.parametrize("name", ["ant", "half_cheetah", "humanoid"])
def test_a_world_has_the_same_bits_in_any_batch_on_any_threads(name, solver):
    model = gymnasium_model(name)
    controls = actions(model, 120 if solver in ("joint_space", "direct") else 8, 19)
    solver = DIRECT if solver == "direct" else solver
    whole = play(Batch(model, 19, solver=solver, threads=2), controls)
    picked = [17, 4, 11]
    assert_array_equal(play(Batch(model, 3, solver=solver, threads=1), controls[:, picked]), whole[picked])
    assert len(np.unique(whole[:, 0])) == 19


@pytest.mark.parametrize("name", ["ant", "half_cheetah", "humanoid"])
@both_methods
def test_a_reset_leaves_no_trace_and_touches_no_other_world(name, solver):
    model = gymnasium_model(name)
    before, after = actions(model, 60, 4, seed=1), actions(model, 40, 4, seed=2)
    batch, undisturbed = Batch(model, 4, solver=solver), Batch(model, 4, solver=solver)
    play(batch, before)
    play(undisturbed, before)
    batch.reset([False, True, False, True])
    result = play(batch, after)
    assert_array_equal(result[1::2], play(Batch(model, 4, solver=solver), after)[1::2])
    assert_array_equal(result[::2], play(undisturbed, after)[::2])


@both_methods
def test_rows_follow_the_order_in_which_worlds_are_named(ant, solver):
    batch, positions = Batch(ant, 20, solver=solver), np.tile(ant.start_positions, (2, 1))
    positions[:, 0] = 7, 3
    batch.reset([18, 2], positions=positions)
    assert_allclose(batch.positions[[18, 2, 0], 0], [7, 3, 0])


@both_methods
def test_masses_and_friction_differ_between_worlds_and_outlast_a_reset(solver):
    batch, masses, frictions = (
        Batch(Model.parse(SLED), 20, solver=solver),
        np.linspace(1, 3, 20),
        np.linspace(0.1, 0.9, 20),
    )
    batch.masses = np.outer(masses, [0, 1])
    batch.frictions = np.outer(frictions, [0, 1])
    batch.reset()
    batch.step(12, 500)
    expected = np.maximum(12 / masses - 9.81 * frictions, 0)
    assert (expected == 0).any()
    assert_allclose(batch.velocities[:, 0], expected, atol=0.03)
    assert_allclose(batch.positions[expected == 0, 0], 0, atol=1e-4)


def test_a_batch_of_a_world_has_all_that_is_in_it():
    sled = Model.parse(SLED)
    world = World.from_model(sled)
    world.add_robot(sled, name="far", position=(0, 9, 0))
    world.add_body(Box((0.2, 2, 2)), kind="static", position=(1.5, 0, 0))
    batch = Batch(world, 3)
    batch.frictions = 0
    batch.step([[4, 4], [0, 4], [4, 0]], 1000)
    assert_allclose(batch.positions[:, [0, 7]], [[1, 4], [0, 4], [1, 0]], atol=0.02)
    batch = pickle.loads(pickle.dumps(batch))
    batch.reset([0])
    assert_allclose(batch.positions[:, [0, 7]], [[0, 0], [0, 4], [1, 0]], atol=0.02)
    assert not batch.frictions.any()


@pytest.mark.parametrize("name", ["ant", "humanoid"])
@both_methods
def test_a_batch_pickles_exactly(name, solver):
    model = pickle.loads(pickle.dumps(gymnasium_model(name)))
    batch, controls = Batch(model, 18, solver=solver), actions(model, 90, 18)
    batch.masses = batch.masses * np.linspace(0.8, 1.2, 18)[:, None]
    play(batch, controls[:70])
    twin = pickle.loads(pickle.dumps(batch))
    assert_array_equal(play(twin, controls[70:]), play(batch, controls[70:]))


@both_methods
def test_a_world_that_runs_away_fails_alone_and_comes_back(ant, solver):
    batch, clean = Batch(ant, 3, solver=solver), Batch(ant, 3, solver=solver)
    batch.set([1], velocities=5e7)
    batch.step(0.1, 20)
    clean.step(0.1, 20)
    assert batch.failed.tolist() == [False, True, False]
    assert_array_equal(batch.positions[::2], clean.positions[::2])
    batch.reset(batch.failed)
    batch.step(0.1, 20)
    assert_array_equal(batch.positions[1], clean.positions[1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda batch: batch.step(np.zeros((3, 7))), r"controls has the shape \(3, 7\), but must have \(3, 8\)"),
        (lambda batch: batch.step([[1], [1], [np.nan]]), r"controls\[2, 0\] is nan"),
        (lambda batch: batch.reset(keyframe="home"), "keyframe"),
        (lambda batch: batch.set(sensors=1), "cannot be set"),
        (lambda batch: setattr(batch, "masses", 1), 'link "worldbody": mass is 1'),
        (lambda batch: setattr(batch, "frictions", [[1], [2], [-1]]), "world 2: .*friction is -1"),
        (lambda batch: batch.reset(positions=np.outer([1, 1, 0], np.ones(15))), "world 2: .*quaternion"),
    ],
)
@both_methods
def test_bad_input_raises_and_changes_nothing(ant, call, message, solver):
    batch = Batch(ant, 3, solver=solver)
    batch.step(0.5, 10)
    before = pickle.dumps(batch)
    with pytest.raises(PhysicsError, match=message):
        call(batch)
    assert pickle.dumps(batch) == before


def test_a_batchs_columns_follow_the_worlds_robot_names():
    sled = Model.parse(SLED)
    world = World.from_model(sled)
    world.add_robot(sled, name="second", position=(0, 9, 0))
    world.robot(sled.name).remove()
    world.add_robot(sled, name="third")
    for mass, name in enumerate(["second", "third"], 2):
        world.robot(name).masses = [0, mass]
    assert world.robot_names == ["third", "second"]
    for batch in (Batch(world, 2), pickle.loads(pickle.dumps(Batch(world, 2)))):
        assert_array_equal(batch.masses, [[0, 3, 0, 2]] * 2)


def test_models_are_solved_in_joint_space_unless_another_solver_is_named(ant):
    assert Batch(ant, 1).solver == Solver("joint_space")
    assert Batch(ant, 1, solver="xpbd").solver == Solver("xpbd")
    halved, cut = Batch(ant, 1, time_step=0.005), Batch(ant, 1, solver=Solver("joint_space", substeps=2))
    halved.step(0.3, 100)
    cut.step(0.3, 50)
    assert_array_equal(halved.positions, cut.positions)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ant: World(solver="joint_space"), "cannot step a World"),
        (lambda ant: setattr(World.from_model(ant), "solver", "joint_space"), "cannot step a World"),
        (lambda ant: Batch(World.from_model(ant), 2, solver="joint_space"), "that world's solver"),
        (lambda ant: Batch(ant, 2, solver=Solver("joint_space", direct="always")), "no setting `direct`"),
        (lambda ant: Batch(ant, 2, solver=Solver("joint_space", substeps=0)), "substeps is 0"),
        (lambda ant: Batch(ant, 2, solver=Solver("joint_space", iterations=-1)), "iterations is -1"),
        (lambda ant: Batch(ant, 2, solver=Solver("joint_space", tolerance=-1)), "tolerance is -1"),
        (lambda ant: Batch(ant, 2, gravity=(0, 0, np.nan)), "gravity"),
    ],
)
def test_what_joint_space_cannot_do_is_named(ant, call, message):
    with pytest.raises(PhysicsError, match=message):
        call(ant)
