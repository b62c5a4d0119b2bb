"""Real models, and small ones for each feature, against MuJoCo's compiled model and its motion."""

import mujoco
import numpy as np
import pytest
from conftest import gymnasium_file, menagerie
from numpy.testing import assert_allclose
from physics import Batch, Model, Solver, World, benchmark
from physics.batch import robot_solver

GYMNASIUM = sorted(path.stem for path in gymnasium_file("ant").parent.glob("*.xml"))
MENAGERIE = [
    "franka_emika_panda/panda.xml",
    "unitree_g1/scene.xml",
    "unitree_h1/scene.xml",
    "unitree_go1/scene.xml",
    "boston_dynamics_spot/scene.xml",
    "aloha/scene.xml",
    "robotiq_2f85_v4/2f85.xml",
    "leap_hand/right_hand.xml",
    "booster_t1/scene.xml",
    "apptronik_apollo/scene.xml",
]

FEATURES = """
<mujoco>
  <compiler eulerseq="zYx"/>
  <option timestep="0.002" density="1.2" viscosity="0.01" wind="1 0 0"/>
  <default>
    <geom contype="0" conaffinity="0"/>
    <joint damping="0.3" armature="0.02"/>
    <default class="stiff"><joint stiffness="3" springref="10"/><position kp="20" dampratio="0.7"/></default>
  </default>
  <asset><mesh name="wedge" vertex="0 0 0 .2 0 0 0 .1 0 0 0 .15" face="0 2 1 0 1 3 0 3 2 1 2 3" scale="1 2 1"/></asset>
  <worldbody>
    <site name="base" pos="0 0 1" euler="10 20 30"/>
    <body name="a" pos="0 0 1" euler="10 20 30" childclass="stiff">
      <joint name="a1" axis="0 1 0" ref="5" range="-170 170"/>
      <joint name="a2" axis="1 1 0" pos="0 0 .03"/>
      <geom type="capsule" fromto="0 0 0 .3 0 0" size=".03"/>
      <frame pos=".3 0 0" zaxis="0 1 1">
        <body name="b" gravcomp="0.5">
          <joint name="b1" type="ball" stiffness="2"/>
          <geom type="box" size=".1 .04 .02" pos=".1 0 0"/>
          <body name="tip" pos=".2 0 0" xyaxes="0 1 0 0 0 1">
            <geom type="ellipsoid" size=".03 .04 .05"/>
            <geom type="mesh" mesh="wedge" density="300"/>
            <site name="imu" pos="0 .01 .02" axisangle="1 1 0 30"/>
          </body>
        </body>
      </frame>
    </body>
    <body name="c" pos="1 0 1">
      <joint name="c1" type="slide" axis="1 0 1" stiffness="200"/>
      <joint name="c2" axis="0 1 0" actuatorfrcrange="-.5 1"/>
      <geom type="cylinder" size=".05 .1" pos=".05 0 0"/>
      <body name="d" pos=".2 0 0">
        <joint name="d1" axis="0 0 1"/><geom size=".05" pos=".1 0 0"/>
        <body name="e" pos=".2 0 0"><joint name="e1" axis="0 1 0"/><geom size=".04" pos=".1 0 0"/></body>
      </body>
    </body>
    <body name="drone" pos="2 0 1">
      <joint name="flight" type="free" armature="0" damping=".02"/>
      <geom type="box" size=".1 .08 .02"/><site name="rotor" pos=".01 .01 0"/>
    </body>
  </worldbody>
  <tendon>
    <fixed name="sum" stiffness="2" damping=".1"><joint joint="d1" coef="1"/><joint joint="e1" coef="-.5"/></fixed>
  </tendon>
  <actuator>
    <position name="servo" class="stiff" joint="a1" inheritrange="1" forcerange="-3 5"/>
    <velocity joint="a2" kv="2" forcerange="-1 1"/>
    <motor joint="b1" gear=".1 .2 .3"/>
    <intvelocity joint="c1" kp="50" actrange="-.1 .1"/>
    <general joint="c2" gainprm="4" biastype="affine" biasprm=".2 -4 -.1" dyntype="filterexact" dynprm=".05"/>
    <damper joint="d1" kv="1" ctrlrange="0 1"/>
    <position name="cord" tendon="sum" kp="3" gear="2"/>
    <motor site="rotor" gear="0 0 10 0 0 .1"/>
  </actuator>
  <sensor>
    <gyro site="imu"/><velocimeter site="imu"/><magnetometer site="imu"/><ballquat joint="b1"/><ballangvel joint="b1"/>
    <jointpos joint="a1"/><jointvel joint="a2"/><tendonpos tendon="sum"/><tendonvel tendon="sum"/>
    <actuatorpos actuator="cord"/><actuatorvel actuator="cord"/><actuatorfrc actuator="servo"/>
    <framepos objtype="site" objname="imu" reftype="xbody" refname="a"/>
    <framelinvel objtype="body" objname="tip" reftype="xbody" refname="a"/>
    <frameangvel objtype="xbody" objname="tip"/><framexaxis objtype="site" objname="imu" reftype="site" refname="base"/>
    <subtreecom body="a"/><subtreelinvel body="a"/><subtreeangmom body="a"/><clock/>
    <accelerometer name="accelerometer" site="imu"/><force name="force" site="imu"/><torque name="torque" site="imu"/>
  </sensor>
</mujoco>
"""


def matrix(quaternion):
    """Of one with w first."""
    result = np.zeros(9)
    mujoco.mju_quat2Mat(result, np.asarray(quaternion, dtype=float))
    return result.reshape(3, 3)


def both(path):
    return Model.load(path), mujoco.MjModel.from_xml_path(str(path))


def check_compiled(model, peer, precision=1e-9):
    assert (model.time_step, len(model.links), len(model.joints)) == (peer.opt.timestep, peer.nbody, peer.njnt)
    assert_allclose(model.gravity, peer.opt.gravity)
    assert_allclose(model.rest_positions, peer.qpos0, atol=1e-12)
    for index, link in list(enumerate(model.links))[1:]:
        body, axes = peer.body(index), matrix(peer.body_iquat[index])
        assert (link.name, link.parent) == (body.name or f"body {index}", body.parentid[0])
        assert_allclose(link.position, body.pos, atol=1e-12)
        assert_allclose(matrix(np.roll(link.rotation, 1)), matrix(body.quat), atol=1e-9)
        assert_allclose(link.mass, body.mass[0], rtol=precision, err_msg=link.name)
        if link.mass:
            assert_allclose(link.centre_of_mass, body.ipos, atol=precision, err_msg=link.name)
            tensor = axes @ np.diag(body.inertia) @ axes.T
            assert_allclose(link.inertia, tensor, atol=1e-5 * tensor.max(), err_msg=link.name)
    for index, joint in enumerate(model.joints):
        own = peer.joint(index)
        assert joint.name == (own.name or joint.name)
        assert joint.kind == ["free", "ball", "slide", "hinge"][own.type[0]]
        assert (joint.positions.start, joint.velocities.start) == (own.qposadr[0], own.dofadr[0])
        assert_allclose(joint.range or (0, 0), own.range * own.limited, atol=1e-12)
        passive = [own.armature[0], own.damping[0], own.stiffness[0], own.frictionloss[0]]
        assert_allclose([joint.armature, joint.damping, joint.stiffness, joint.friction], passive)
        if joint.kind in ("slide", "hinge"):
            assert_allclose([joint.anchor, joint.axis], [own.pos, own.axis], atol=1e-12)
    assert len(model.actuators) == peer.nu
    for index, actuator in enumerate(model.actuators):
        own = peer.actuator(index)
        assert_allclose(actuator.gear, own.gear)
        assert_allclose(actuator.gain, own.gainprm[:3] * [1, own.gaintype[0], own.gaintype[0]])
        assert_allclose(actuator.bias, own.biasprm[:3] * own.biastype[0], rtol=1e-5)
        assert_allclose(actuator.control_range or (0, 0), own.ctrlrange * own.ctrllimited, atol=1e-12)
        assert_allclose(actuator.force_range or (0, 0), own.forcerange * own.forcelimited)
    paired = {*peer.pair_geom1, *peer.pair_geom2}
    solid = [
        index
        for index in range(peer.ngeom)
        if peer.geom_contype[index] | peer.geom_conaffinity[index] or index in paired
    ]
    assert [geom.link for geom in model.geoms] == [peer.geom_bodyid[index] for index in solid]
    for geom, index in zip(model.geoms, solid, strict=True):
        assert geom.friction == peer.geom_friction[index, 0]
        if peer.geom_type[index] != mujoco.mjtGeom.mjGEOM_MESH:
            assert_allclose(geom.position, peer.geom_pos[index], atol=1e-12)
            assert_allclose(matrix(np.roll(geom.rotation, 1)), matrix(peer.geom_quat[index]), atol=1e-9)
    for name, keyframe in model.keyframes.items():
        assert_allclose(keyframe.positions, peer.key(name).qpos, atol=1e-4)
        assert_allclose(keyframe.controls, peer.key(name).ctrl)
    assert sum(part.stop - part.start for part in model.sensors.values()) <= peer.nsensordata


def free_state(model, peer, random):
    """Well within the joints' ranges, and high above the floor."""
    positions = model.rest_positions.copy()
    for joint in model.joints:
        own = positions[joint.positions]
        if joint.range:
            own[:] = np.interp(random.uniform(0.4, 0.6), [0, 1], joint.range)
        elif joint.kind in ("free", "ball"):
            own[-4:] += random.uniform(-0.3, 0.3, 4)
            own[-4:] /= np.linalg.norm(own[-4:])
        else:
            own += random.uniform(-0.2, 0.2)
        if joint.kind == "free" or joint.name == "rootz":
            own[2 if joint.kind == "free" else 0] += 3
    return positions, random.uniform(-0.5, 0.5, peer.nv)


def exact_motion(peer, positions, velocities, controls, seconds):
    """MuJoCo with RK4 at a tenth of the step, which leaves it no error to speak of. No limit and no contact acts."""
    peer.opt.integrator, peer.opt.timestep = mujoco.mjtIntegrator.mjINT_RK4, min(peer.opt.timestep / 10, 2e-4)
    data = mujoco.MjData(peer)
    data.qpos, data.qvel, data.ctrl = positions, velocities, controls
    for _ in range(round(seconds / peer.opt.timestep)):
        mujoco.mj_step(peer, data)
        assert data.nefc == 0, "a joint reached its limit"
    mujoco.mj_forward(peer, data)
    return data


@pytest.mark.parametrize("name", GYMNASIUM)
def test_gymnasium_models_compile_alike(name):
    assert len(GYMNASIUM) >= 14
    check_compiled(*both(gymnasium_file(name)))


@pytest.mark.parametrize("path", MENAGERIE)
def test_menagerie_models_compile_alike(path):
    # A mesh's vertices are single precision.
    check_compiled(*both(menagerie(path)), precision=1e-5)


@pytest.mark.parametrize("solver", ["joint_space", "pgs"])
@pytest.mark.parametrize("name", GYMNASIUM)
def test_links_lie_and_move_alike_at_any_state(name, solver):
    model, peer = both(gymnasium_file(name))
    data, batch = mujoco.MjData(peer), Batch(model, 1, solver=solver)
    data.qpos, data.qvel = positions, velocities = free_state(model, peer, np.random.default_rng(1))
    mujoco.mj_forward(peer, data)
    batch.reset(positions=positions, velocities=velocities)
    assert_allclose(batch.positions[0], positions, atol=2e-6)
    assert_allclose(batch.velocities[0], velocities, atol=2e-6)
    assert_allclose(batch.link_positions[0], data.xpos, atol=2e-6)
    assert_allclose(
        [matrix(np.roll(turn, 1)) for turn in batch.link_rotations[0]], data.xmat.reshape(-1, 3, 3), atol=2e-6
    )
    weighty = peer.body_subtreemass[peer.body_rootid] > 0
    assert_allclose(batch.spatial[0, weighty, :16][1:], np.hstack([data.cinert, data.cvel])[weighty][1:], atol=2e-4)


@pytest.mark.parametrize("solver", ["joint_space", "direct", "pgs"])
@pytest.mark.parametrize("name", GYMNASIUM)
def test_gymnasium_models_move_alike_where_nothing_touches(name, solver):
    text = gymnasium_file(name).read_text().replace("</mujoco>", '<option><flag contact="disable"/></option></mujoco>')
    model, peer = Model.parse(text), mujoco.MjModel.from_xml_string(text)
    random, seconds = np.random.default_rng(2), 0.12
    positions, velocities = free_state(model, peer, random)
    controls = 0.02 * random.uniform(*model.control_ranges.T)
    exact = exact_motion(peer, positions, velocities, controls, seconds)

    # In a world, springs, dampers and drag are of the first order in the step. The worst are the cheetah's stiff
    # springs, on which MuJoCo's own Euler is off by 3% in position and 8% in velocity. In joint space all is of the
    # second order. At a tenth of the step, little must be left.
    shares = {"joint_space": (0.02, 0.0005), "direct": (0.08, 0.007), "pgs": (0.03, 0.007)}[solver]
    for parts, share in zip((1, 10), shares, strict=True):
        step = model.time_step / parts
        batch = Batch(model, 1, solver=robot_solver(step) if solver == "direct" else solver, time_step=step)
        batch.reset(positions=positions, velocities=velocities)
        batch.step(controls, parts * round(seconds / model.time_step))
        assert np.abs(batch.positions[0] - exact.qpos).max() < share * np.abs(exact.qpos - positions).max()
        assert np.abs(batch.velocities[0] - exact.qvel).max() < 2.5 * share * np.abs([exact.qvel, velocities]).max()


@pytest.mark.parametrize("solver", ["joint_space", "pgs"])
def test_every_feature_compiles_moves_and_reads_alike(solver):
    model, peer = Model.parse(FEATURES), mujoco.MjModel.from_xml_string(FEATURES)
    check_compiled(model, peer, precision=1e-6)
    random = np.random.default_rng(3)
    positions, velocities = free_state(model, peer, random)
    controls = random.uniform(0.2, 0.8, peer.nu)
    exact = exact_motion(peer, positions, velocities, controls, 0.3)

    if solver == "joint_space":
        robot, share = Batch(model, 1, time_step=0.0005), 0.1
    else:
        world, share = World.from_model(model, time_step=0.0005, solver=Solver("pgs", direct="always")), 1
        robot = world.robot()
    robot.positions, robot.velocities, robot.controls = positions, velocities, controls
    (robot if solver == "joint_space" else world).step(steps=600)
    sensors = robot.sensors.ravel()
    assert_allclose(robot.positions.ravel(), exact.qpos, atol=0.005 * share)
    assert_allclose(robot.velocities.ravel(), exact.qvel, atol=0.03 * share)
    assert_allclose(robot.actuator_forces.ravel()[:-6], exact.qfrc_actuator[:-6], atol=0.05 * share)
    assert_allclose(sensors[:-9], exact.sensordata[:-9], atol=0.03 * share)
    for name in ("accelerometer", "force", "torque"):
        reading = exact.sensor(name).data
        assert_allclose(sensors[model.sensors[name]], reading, atol=0.05 * np.linalg.norm(reading), err_msg=name)


@pytest.mark.parametrize("is_direct", [False, True], ids=["joint_space", "direct"])
@pytest.mark.parametrize("name", ["ant", "humanoid", "hopper"])
def test_the_same_pairs_touch_with_the_same_force(name, is_direct):
    """At rest the floor carries the weight, and no pair touches that MuJoCo would filter out."""
    model, peer = both(gymnasium_file(name))
    batch, data = Batch(model, 1, solver=robot_solver(model.time_step) if is_direct else None), mujoco.MjData(peer)
    batch.step(steps=round(6 / model.time_step))
    assert_allclose(batch.contact_forces[0, 0, 2], -9.81 * peer.body_mass.sum(), rtol=0.02)
    data.qpos, peer.geom_margin[:] = batch.positions[0], 0.002
    mujoco.mj_forward(peer, data)
    assert data.contact.dist.min() > -0.003
    loaded = np.flatnonzero(np.linalg.norm(batch.contact_forces[0], axis=1) > 0)
    assert set(loaded) <= set(peer.geom_bodyid[data.contact.geom].ravel())


@pytest.mark.parametrize("solver", ["joint_space", robot_solver(0.01)], ids=["joint_space", "direct"])
def test_a_flailing_ant_spins_no_more_than_mujocos(solver):
    path, controls = str(gymnasium_file("ant")), np.random.default_rng(0).uniform(-1, 1, (200, 16, 8))
    batch, peer, ours, theirs = Batch(Model.load(path), 16, solver=solver), mujoco.MjModel.from_xml_path(path), [], []
    worlds = [mujoco.MjData(peer) for _ in range(16)]
    for rows in controls:
        batch.step(rows, 5)
        ours.extend(np.linalg.norm(batch.velocities[:, 3:6], axis=1))
        for data, row in zip(worlds, rows, strict=True):
            data.ctrl[:] = row
            mujoco.mj_step(peer, data, 5)
            theirs.append(np.linalg.norm(data.qvel[3:6]))
    assert np.median(ours) == pytest.approx(np.median(theirs), rel=0.25)
    assert max(ours) < 1.25 * max(theirs)


@pytest.mark.parametrize("name", ["ant", "half_cheetah", "humanoid", "walker2d", "pusher", *MENAGERIE])
def test_under_random_actions_nothing_sinks_or_passes_a_limit(name):
    """By MuJoCo's own collision detection, so every pair that it would collide counts, a robot's own too."""
    model, peer = both(menagerie(name) if "/" in name else gymnasium_file(name))
    batch, data, random, reached = Batch(model, 4), mujoco.MjData(peer), np.random.default_rng(4), []
    batch.reset(keyframe=next(iter(model.keyframes), None))
    home = batch.controls
    for _ in range(60):
        controls = random.uniform(*model.control_ranges.T, home.shape)
        batch.step(0.7 * home + 0.3 * controls if "/" in name else controls, 10)
        reached.extend(batch.positions)
    assert not batch.failed.any()
    assert max(benchmark._depth(peer, data, positions) for positions in reached) < 0.002
    for joint in model.joints:
        low, high = joint.range or (-np.inf, np.inf)
        assert all(low - 0.002 < positions[joint.positions.start] < high + 0.002 for positions in reached), joint.name


def test_a_camera_takes_its_defaults_and_unnamed_items_get_names():
    text = """
    <mujoco>
      <default><camera pos="1 2 3"/><default class="turned"><camera euler="0 0 90"/></default></default>
      <worldbody><body><freejoint/><geom size="1"/><camera name="eye" class="turned"/></body></worldbody>
      <sensor><framepos objtype="camera" objname="eye"/><framexaxis objtype="camera" objname="eye"/></sensor>
      <keyframe><key qvel="1 0 0 0 0 0"/><key qvel="2 0 0 0 0 0"/></keyframe>
    </mujoco>"""
    model, peer = Model.parse(text), mujoco.MjModel.from_xml_string(text)
    robot, data = World.from_model(model).robot(), mujoco.MjData(peer)
    mujoco.mj_forward(peer, data)
    assert_allclose(data.sensordata, [1, 2, 3, 0, 1, 0], atol=1e-9)
    assert_allclose([*robot.sensor("sensor 0"), *robot.sensor("sensor 1")], data.sensordata, atol=1e-6)
    robot.reset("key 1")
    assert (list(model.keyframes), robot.velocities[0]) == (["key 0", "key 1"], 2)
