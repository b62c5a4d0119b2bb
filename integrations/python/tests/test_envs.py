import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from conftest import gymnasium_file
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose, assert_array_equal
from physics.envs import RobotEnv, RobotVectorEnv

READY = ["Ant", "HalfCheetah", "Humanoid"]


def check(env):
    """The checker warns of any unbounded space, Gymnasium's own too. Any other warning is a failure."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*(infinity|symmetric and normalized|not having a spec)")
        check_env(env)


@pytest.mark.parametrize("name", READY)
def test_the_ready_tasks_pass_the_checker(name):
    check(gymnasium.make(f"physics/{name}-v0").unwrapped)


def test_any_model_passes_the_checker():
    check(RobotEnv(gymnasium_file("reacher")))


@pytest.mark.parametrize("name", READY)
def test_the_ready_tasks_see_and_pay_as_gymnasiums_do(name):
    ours, theirs = gymnasium.make(f"physics/{name}-v0").unwrapped, gymnasium.make(f"{name}-v5").unwrapped
    assert (ours.observation_space, ours.action_space, ours.dt) == (
        theirs.observation_space,
        theirs.action_space,
        theirs.dt,
    )
    ours.reset(seed=0)
    theirs.reset(seed=0)
    # In the air, and clear of the limits, which are soft there.
    positions = np.array(ours.batch.positions[0])
    positions[1 if name == "HalfCheetah" else 2] += 0.15
    for joint in ours.task.model.joints:
        if joint.range:
            positions[joint.positions] = np.clip(0, *np.interp([0.3, 0.7], [0, 1], joint.range))
    ours.batch.reset(positions=positions)
    theirs.set_state(positions, np.zeros(theirs.model.nv))
    action = 0.05 * np.random.default_rng(0).uniform(theirs.action_space.low, theirs.action_space.high)
    (seen, reward, ended, *_), (their_seen, their_reward, their_ended, *_) = ours.step(action), theirs.step(action)
    assert_allclose(seen, their_seen, atol=0.1, rtol=0.1)
    assert (reward, ended) == (pytest.approx(their_reward, abs=0.01), their_ended)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_env_is_gymnasiums_vector_of_single_ones(mode):
    """To the bit, through endings of both kinds and the resets after them."""
    ours = gymnasium.make_vec("physics/Humanoid-v0", 3, max_episode_steps=22, autoreset_mode=mode)
    theirs = gymnasium.make_vec("physics/Humanoid-v0", 3, "sync", {"autoreset_mode": mode}, max_episode_steps=22)
    assert isinstance(ours, RobotVectorEnv)
    assert_array_equal(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
    ours.action_space.seed(0)
    endings = np.zeros(2)
    for _ in range(120):
        action = ours.action_space.sample()
        (*own, info), (*other, their_info) = ours.step(action), theirs.step(action)
        for part, their_part in zip(own, other, strict=True):
            assert_array_equal(part, their_part)
        for world in np.flatnonzero(their_info.get("_final_obs", [])):
            assert_array_equal(info["final_obs"][world], their_info["final_obs"][world])
        assert own[0] in ours.observation_space
        endings += own[2].sum(), own[3].sum()
    assert endings.all()


def test_with_no_autoreset_a_mask_picks_the_worlds():
    envs = RobotVectorEnv("Ant", 3, autoreset_mode="Disabled")
    envs.reset(seed=0)
    before = envs.step(np.ones((3, 8)))[0]
    after, _ = envs.reset(options={"reset_mask": np.array([False, True, False])})
    assert (before == after).all(axis=1).tolist() == [True, False, True]


def test_an_env_pickles_with_its_generator():
    envs = RobotVectorEnv("Humanoid", 2, max_episode_steps=5)
    envs.reset()
    twin = pickle.loads(pickle.dumps(envs))
    for _ in range(12):
        assert_array_equal(envs.step(np.zeros((2, 17)))[0], twin.step(np.zeros((2, 17)))[0])
