//! Robots in joint space, against closed forms. The Python package's tests hold real ones against MuJoCo.

use std::f64::consts::PI;

use fastrand::Rng;
use physics_world::prelude::*;
use physics_world::{PairRule, solver_names};

const G: f64 = 9.81;
const STEP: f32 = 0.002;

/// A kilogram half a metre from its hinge, which hangs straight down at 0.
const ARM: &str = r#"<body name="arm"><joint name="hinge" axis="0 1 0" JOINT/>
    <inertial pos="0 0 -0.5" mass="1" diaginertia="0.05 0.05 0.05"/><site name="tip" pos="0 0 -0.5"/></body>"#;
const INERTIA: f64 = 0.3;

/// Every kind of joint, of coupling and of state.
const ZOO: &str = r#"<mujoco>
  <default><joint damping="0.1" armature="0.01"/><geom size="0.05"/></default>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body name="trunk" pos="0 0 0.5"><freejoint/><geom type="box" size="0.2 0.1 0.05"/><site name="imu"/>
      <body name="hip" pos="0.3 0 0" euler="10 20 30">
        <joint name="x" axis="-1 0 0"/><joint name="z" range="-60 60" ref="10"/><joint name="y" axis="0 1 0"/><geom pos="0.1 0 0"/>
        <body name="lump" pos="0.2 0 0"><geom/>
          <body name="wrist" pos="0.2 0 0"><joint name="ball" type="ball"/><geom pos="0.1 0 0"/></body>
        </body>
      </body>
      <body name="tail" pos="-0.4 0 0">
        <joint name="out" type="slide" axis="1 1 1" range="-0.1 0.1"/><joint name="wag" pos="0.1 0 0"/><geom/>
      </body>
    </body>
  </worldbody>
  <tendon><fixed name="cord" range="-2 2"><joint joint="x" coef="1"/><joint joint="wag" coef="0.5"/></fixed></tendon>
  <equality><joint joint1="y" joint2="z" polycoef="0 0.5"/></equality>
  <actuator><position joint="z" kp="5" timeconst="0.05" forcerange="-1 2"/><position tendon="cord" kp="2"/></actuator>
  <sensor><accelerometer site="imu"/></sensor>
</mujoco>"#;

fn robot(text: &str) -> Robot {
    Robot::new(Model::parse("model", text).unwrap()).unwrap()
}

fn mjcf(bodies: &str, rest: &str) -> Robot {
    robot(&format!("<mujoco><compiler angle='radian'/><worldbody>{bodies}</worldbody>{rest}</mujoco>"))
}

fn arm(joint: &str, rest: &str) -> Robot {
    mjcf(&ARM.replace("JOINT", joint), rest)
}

struct Bench {
    world: World,
    id: RobotId,
}

impl Bench {
    fn new(solver: &str, gravity: f64, robot: &Robot) -> Self {
        let solver = match solver {
            "direct" => SolverConfig::pgs().substeps(1).setting("direct", "always"),
            name => SolverConfig::named(name),
        };
        let mut world =
            World::new(WorldConfig::default().gravity([0.0, 0.0, -gravity]).sleep(false).solver(solver)).unwrap();
        Self { id: world.add_robot(robot).unwrap(), world }
    }

    fn edit(&mut self) -> physics_world::RobotMut<'_> {
        self.world.robot_mut(self.id).unwrap()
    }

    fn run(&mut self, seconds: f32) -> physics_world::RobotRef<'_> {
        (0..(seconds / STEP).round() as usize).for_each(|_| self.world.step(STEP).unwrap());
        self.world.robot(self.id).unwrap()
    }
}

fn solvers() -> Vec<String> {
    let built_in = ["pgs", "jacobi", "xpbd", "penalty"];
    solver_names().into_iter().filter(|name| built_in.contains(&name.as_str())).chain(["direct".into()]).collect()
}

#[track_caller]
fn near(what: &str, values: &[f64], answers: &[f64], tolerance: f64) {
    let agree = values.len() == answers.len() && values.iter().zip(answers).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(agree, "{what}: {values:?}, not {answers:?} ± {tolerance}");
}

#[test]
fn a_motor_turns_the_link_and_its_rotor_through_whole_turns() {
    for solver in solvers() {
        let motor = "<actuator><motor joint='hinge' gear='4' ctrlrange='-1 2'/></actuator>";
        let mut bench = Bench::new(&solver, 0.0, &arm("armature='0.2'", motor));
        bench.edit().set_controls(&[5.0]).unwrap();
        let (robot, rate) = (bench.run(1.0), 8.0 / (INERTIA + 0.2));
        // The springs that stand in for a hinge under `penalty` stretch as it whirls, and their dampers take a little.
        let share = if solver == "penalty" { 0.02 } else { 0.01 };
        near(&solver, &[robot.positions()[0], robot.velocities()[0]], &[rate / 2.0, rate], share * rate);
        near("the force", &robot.actuator_forces(), &[8.0], 1e-12);
    }
}

#[test]
fn a_spring_swings_about_its_rest_and_a_damper_sets_the_speed() {
    for solver in solvers() {
        let mut bench = Bench::new(&solver, 0.0, &arm("stiffness='3' springref='0.5' ref='0.2'", ""));
        near(&solver, &bench.run((PI * (INERTIA / 3.0).sqrt()) as f32).positions(), &[0.8], 0.005);
        let mut bench = Bench::new(&solver, 0.0, &arm("damping='3' frictionloss='1'", ""));
        bench.edit().set_forces(&[-7.0]).unwrap();
        near(&solver, &bench.run(1.0).velocities(), &[-2.0], 0.01);
    }
}

#[test]
fn a_servo_sags_under_its_load_and_keeps_to_its_cap() {
    for solver in solvers() {
        let servo =
            |cap| format!("<actuator><position joint='hinge' kp='100' kv='8' forcerange='-9 {cap}'/></actuator>");
        let mut bench = Bench::new(&solver, G, &arm("damping='2'", &servo(20.0)));
        bench.edit().set_controls(&[PI / 2.0 + G / 200.0]).unwrap();
        near(&solver, &bench.run(2.0).positions(), &[PI / 2.0], 0.003);
        let mut bench = Bench::new(&solver, G, &arm("damping='2'", &servo(G / 4.0)));
        bench.edit().set_controls(&[PI / 2.0]).unwrap();
        near(&solver, &bench.run(4.0).positions(), &[PI / 6.0], 0.005);
    }
}

#[test]
fn a_servo_presses_against_a_limit_that_holds() {
    let servo = "<actuator><position joint='hinge' kp='10' kv='2' forcerange='-50 50'/></actuator>";
    let mut bench = Bench::new("pgs", 0.0, &arm("range='0.3 1'", servo));
    near("the start", &bench.run(0.0).positions(), &[0.3], 1e-6);
    bench.edit().set_controls(&[3.0]).unwrap();
    // With its target moved onto the limit, it would be at 0.7.
    near("the limit", &bench.run(0.25).positions(), &[1.0], 1e-3);
}

#[test]
fn a_mimic_and_a_tendon_share_their_loads() {
    let slides = ["a", "b"]
        .map(|name| format!("<body><joint name='{name}' type='slide'/><geom size='0.1' mass='1' contype='0'/></body>"));
    for solver in solvers() {
        let mimic = "<equality><joint joint1='b' joint2='a' polycoef='0.1 -2'/></equality>";
        // Lagrange: (1 + 4) ä = (−1 + 2) g.
        let rise = G / 5.0 / 2.0 * 0.25;
        near(
            &solver,
            &Bench::new(&solver, G, &mjcf(&slides.concat(), mimic)).run(0.5).positions(),
            &[rise, 0.1 - 2.0 * rise],
            0.003,
        );

        let tendon =
            "<tendon><fixed name='sum'><joint joint='a' coef='0.5'/><joint joint='b' coef='0.5'/></fixed></tendon>
                      <actuator><position tendon='sum' kp='400' kv='50'/></actuator>";
        let mut bench = Bench::new(&solver, G, &mjcf(&slides.concat(), tendon));
        bench.edit().set_controls(&[0.3]).unwrap();
        near(&solver, &bench.run(1.5).positions(), &[0.3 - 2.0 * G / 400.0; 2], 0.002);
    }
}

#[test]
fn any_state_reads_back_as_it_was_set_wherever_the_robot_stands() {
    let zoo = robot(ZOO).at([100.0, -3.0, 7.0]).rotated(physics_world::math::rotation_by([0.3, 1.0, -2.0]));
    let (mut bench, mut dice) = (Bench::new("pgs", G, &zoo), Rng::with_seed(1));
    assert_eq!(
        Vec::from_iter(bench.run(0.0).bodies().map(|(name, _)| name)),
        ["worldbody", "trunk", "hip", "wrist", "tail/out", "tail"]
    );
    for _ in 0..50 {
        let [mut positions, velocities] =
            [16, 14].map(|count| Vec::from_iter((0..count).map(|_| 2.0 * dice.f64() - 1.0)));
        for turn in [3..7, 10..14] {
            let length = positions[turn.clone()].iter().map(|part| part * part).sum::<f64>().sqrt();
            positions[turn].iter_mut().for_each(|part| *part /= length);
        }
        [7, 9, 15].into_iter().for_each(|hinge| positions[hinge] *= 20.0);
        bench.edit().set_velocities(&velocities).and(bench.edit().set_positions(&positions)).unwrap();
        near("positions", &bench.run(0.0).positions(), &positions, 1e-5);
        near("velocities", &bench.run(0.0).velocities(), &velocities, 2e-5);
    }
}

#[test]
fn the_joints_of_a_gimbal_keep_its_energy() {
    let gimbal = r#"<body><joint axis="1 0 0"/><joint axis="0 0 1" range="-1.4 1.4"/><joint axis="0 -1 0"/>
        <geom type="box" size="0.1 0.2 0.3" pos="0.05 0.02 -0.6"/></body>"#;
    let mut bench = Bench::new("pgs", G, &mjcf(gimbal, ""));
    bench.edit().set_state(&[0.4, 0.1, -0.3], &[0.5, 0.2, 0.6]).unwrap();
    let energy = |bench: &mut Bench, seconds| {
        let body = bench.run(seconds).links().last().unwrap().body;
        let body = bench.world.body(body).unwrap();
        f64::from(body.kinetic_energy() / body.mass()) + G * body.centre_of_mass().z
    };
    near("the energy of a kilogram", &[energy(&mut bench, 0.0)], &[energy(&mut bench, 1.0)], 0.005);
}

#[test]
fn sensors_read_a_pendulum_and_a_resting_foot() {
    let sensors = "<sensor><gyro site='tip'/><accelerometer site='tip'/><force site='tip'/></sensor>";
    let mut bench = Bench::new("pgs", G, &arm("", sensors));
    bench.edit().set_velocities(&[2.0]).unwrap();
    near("at the bottom", &bench.run(STEP).sensors(), &[0.0, 2.0, 0.0, 0.0, 0.0, G + 2.0, 0.0, 0.0, G + 2.0], 0.05);

    let foot = "<geom type='plane' size='1 1 1'/><body pos='0 0 0.1'><freejoint/><geom size='0.1' mass='3'/>
        <site name='sole' pos='0 0 -0.1' size='0.02' zaxis='1 0 0'/><site name='top' pos='0 0 0.1' size='0.02' zaxis='0 0 -1'/></body>";
    let sensors = "<sensor><touch site='sole'/><touch site='top'/><rangefinder site='top'/></sensor>";
    near("at rest", &Bench::new("pgs", G, &mjcf(foot, sensors)).run(0.5).sensors(), &[3.0 * G, 0.0, 0.2], 0.005);
}

#[test]
fn filters_and_friction_follow_mujocos_rules() {
    let slide = |floor: &str, block: &str, rest: &str| {
        let bodies = format!(
            "<geom name='floor' type='plane' size='1 1 1' {floor}/><body name='sled' pos='0 0 0.05'><freejoint/>
             <geom name='block' type='box' size='0.3 0.3 0.05' {block}/><geom size='0.01' density='0'/></body>"
        );
        let mut bench = Bench::new("pgs", G, &mjcf(&bodies, rest));
        bench.edit().set_velocities(&[3.0, 0.0, 0.0, 0.0, 0.0, 0.0]).unwrap();
        let robot = bench.run(0.05);
        (robot.positions()[2] > 0.045).then(|| ((3.0 - robot.velocities()[0]) / (0.05 * G) * 100.0).round() / 100.0)
    };
    assert_eq!(slide("friction='0.2'", "friction='0.6'", ""), Some(0.6));
    assert_eq!(slide("friction='0.2' priority='1'", "friction='0.6'", ""), Some(0.2));
    assert_eq!(slide("friction='0.2'", "friction='0.6' condim='1'", ""), Some(0.6));
    assert_eq!(slide("condim='1'", "condim='1'", ""), Some(0.0));
    assert_eq!(slide("", "conaffinity='0'", ""), Some(1.0));
    assert_eq!(slide("", "contype='2' conaffinity='2'", ""), None);
    assert_eq!(slide("", "", "<contact><exclude body1='world' body2='sled'/></contact>"), None);
    let pair = "<contact><pair geom1='block' geom2='floor' friction='0.3 0.3'/></contact>";
    assert_eq!(slide("", "contype='0' conaffinity='0'", pair), Some(0.3));
}

#[test]
fn a_pair_rule_lasts_until_it_is_taken_away() -> physics_world::Result<()> {
    let mut world = World::new(WorldConfig::default())?;
    let (ground, ball) =
        (world.add_body(Body::fixed())?, world.add_body(Body::dynamic().at([0.0, 0.5, 0.0]).mass(1.0))?);
    let pair = [world.add_collider(ground, Collider::plane())?, world.add_collider(ball, Collider::sphere(0.5))?];
    let mut height_with = |rule| {
        world.set_pair_rule(pair, rule)?;
        (0..60).try_for_each(|_| world.step(STEP)).and_then(|()| Ok(world.body(ball)?.position().y))
    };
    assert!(height_with(None)? > 0.499 && height_with(Some(PairRule::Ignore))? < 0.44);
    assert!(world.set_pair_rule([pair[0]; 2], None).is_err());
    world.remove_body(ball).map(|()| assert!(!world.colliders().has_rules()))
}

#[test]
fn urdf_links_with_no_inertia_carry_the_rest() {
    let urdf = r#"<robot name="gimbal"><link name="world"/><link name="cross"/><link name="rod"/>
      <link name="bob"><inertial><mass value="2"/></inertial></link>
      <joint name="a" type="continuous"><parent link="world"/><child link="cross"/><axis xyz="0 1 0"/></joint>
      <joint name="b" type="continuous"><parent link="cross"/><child link="rod"/></joint>
      <joint name="c" type="fixed"><parent link="rod"/><child link="bob"/><origin xyz="0 0 -1"/></joint></robot>"#;
    for solver in ["pgs", "direct"] {
        let mut bench = Bench::new(solver, G, &robot(urdf));
        bench.edit().set_positions(&[0.05, -0.05]).unwrap();
        let robot = bench.run((PI / G.sqrt()) as f32);
        near(solver, &robot.positions(), &[-0.05, 0.05], 0.002);
        near("the bob", robot.link("bob").unwrap().pose.position.coords.as_slice(), &[0.05, 0.05, -0.9975], 0.002);
    }
}

#[test]
fn snapshots_hold_a_robot_whole_and_a_reset_leaves_no_trace() {
    for solver in solvers() {
        // The light body between the tail's joints needs more substeps than `penalty` allows. Square axes need none.
        let zoo =
            robot(&if solver == "penalty" { ZOO.replace("axis=\"1 1 1\"", "axis=\"1 1 0\"") } else { ZOO.into() });
        let [mut bench, mut fresh, mut restored] = [(); 3].map(|()| Bench::new(&solver, G, &zoo));
        bench.edit().set_controls(&[0.5, -1.0]).unwrap();
        bench.run(0.4);
        restored.world.restore(&Snapshot::from_bytes(&bench.world.snapshot().to_bytes().unwrap()).unwrap());
        for each in [&mut bench, &mut restored] {
            each.run(0.05);
            each.edit().set_controls(&[0.0, 1.0]).unwrap();
        }
        assert_eq!(bench.run(0.1).sensors(), restored.run(0.1).sensors(), "{solver}");
        assert_eq!(bench.world.state_hash(), restored.world.state_hash(), "{solver}");
        bench.edit().reset().unwrap();
        assert_eq!(bench.run(0.2).positions(), fresh.run(0.2).positions(), "{solver}");
    }
}

#[test]
fn bad_lists_are_refused_and_change_nothing() {
    let mut bench = Bench::new("pgs", G, &robot(ZOO));
    let before = bench.world.state_hash();
    let errors = [
        (bench.edit().set_controls(&[1.0]), "the count of controls is 1, but must be 2"),
        (bench.edit().set_controls(&[1.0, f64::NAN]), "controls[1] is NaN"),
        (bench.edit().set_positions(&[0.0; 16]), "positions[3..7]"),
        (bench.edit().set_masses(&[0.0; 6]), "link \"trunk\": mass is 0.0"),
        (bench.edit().set_frictions(&[-1.0; 6]), "zero or more"),
        (bench.edit().reset_to("home"), "keyframe is \"home\""),
    ];
    for (outcome, message) in errors {
        assert!(outcome.as_ref().is_err_and(|error| error.to_string().contains(message)), "{outcome:?}");
    }
    assert_eq!(bench.world.state_hash(), before);
    bench.world.remove_robot(bench.id).unwrap();
    assert_eq!(
        (bench.world.body_count(), bench.world.joint_count(), bench.world.colliders().has_rules()),
        (0, 0, false)
    );
}

#[test]
fn mutants_of_a_model_are_refused_or_run() {
    const NUMBERS: [&str; 9] = ["0", "-1", "2", "90", "1e-30", "1e9", "-1e17", "nan", ""];
    let digits = Vec::from_iter(ZOO.match_indices(|letter: char| letter.is_ascii_digit()).map(|(at, _)| at));
    let mut ran = 0;
    for seed in 0..300 {
        let (mut text, mut dice) = (String::from(ZOO), Rng::with_seed(seed));
        let at = digits[dice.usize(..digits.len())];
        let (start, end) = (text[..at].rfind([' ', '"']).unwrap() + 1, at + text[at..].find([' ', '"']).unwrap());
        text.replace_range(start..end, NUMBERS[dice.usize(..NUMBERS.len())]);
        let Some(robot) = Model::parse("mutant", text).ok().and_then(|model| Robot::new(model).ok()) else { continue };
        let mut world = World::new(WorldConfig::default()).unwrap();
        match world.add_robot(&robot) {
            Ok(id) => {
                (0..3).for_each(|_| ran += world.step(STEP).map_or(0, |()| world.robot(id).unwrap().sensors().len()))
            }
            Err(_) => assert_eq!(world.body_count(), 0),
        }
    }
    assert!(ran > 500, "too few mutants got as far as a step");
}

#[test]
fn a_token_inertia_on_a_long_arm_swings_as_a_point_does() {
    for size in [2e-3, 1e-4] {
        let bob = format!("<body><joint axis='0 1 0'/><geom pos='0 0 -1' mass='1' size='{size}'/></body>");
        let mut bench = Bench::new("direct", G, &mjcf(&bob, ""));
        bench.edit().set_positions(&[0.1]).unwrap();
        near("the angle", &bench.run(0.7).positions(), &[0.1 * (G.sqrt() * 0.7).cos()], 1e-3);
    }
}

#[test]
fn a_reset_forgets_a_runaway_s_load_and_the_time() {
    let mut bench = Bench::new(
        "direct",
        0.0,
        &mjcf("<body><freejoint/><geom size='.1'/></body>", "<sensor><clock name='clock'/></sensor>"),
    );
    bench.edit().set_forces(&[1e8; 6]).unwrap();
    bench.run(0.01);
    bench.edit().reset().unwrap();
    let robot = bench.run(0.1);
    near("the clock", &robot.sensor("clock").unwrap(), &[0.1], 1e-6);
    near("the velocities", &robot.velocities(), &[0.0; 6], 0.0);
    bench.edit().set_forces(&[1.0, 0.0, 0.0, 0.0, 0.0, 0.0]).unwrap();
    assert!(bench.run(0.1).velocities()[0] > 0.0, "it is still disabled");
}

#[test]
fn defaults_reach_their_own_kind_and_a_tendon_rests_with_its_joints() {
    let text = "<mujoco><compiler angle='radian'/><default><position kp='30' kv='2'/></default>
        <worldbody><body><joint name='a' springref='0.5'/><geom size='.1'/></body></worldbody>
        <tendon><fixed stiffness='30'><joint joint='a' coef='2'/></fixed></tendon>
        <actuator><velocity joint='a'/><position joint='a'/></actuator></mujoco>";
    let model = Model::parse("model", text).unwrap();
    assert_eq!([model.actuators[0].gain[0], model.actuators[1].gain[0]], [1.0, 30.0]);
    assert_eq!(model.tendons[0].rest, [1.0; 2]);
}

#[test]
fn a_light_plate_meets_its_whole_drag_alone_or_as_the_fin_of_a_heavy_body() {
    let plate = r#"<geom type="box" size=".05 .05 .0005" mass=".005"/>"#;
    let fin = format!(r#"<inertial pos="0 0 0" mass=".095" diaginertia="1e-9 1e-9 1e-9"/><body>{plate}</body>"#);
    for (body, mass) in [(plate, 0.005), (&fin, 0.1)] {
        for (density, viscosity) in [(1000.0, 0.001), (1000.0, 1.0), (0.0, 100.0)] {
            let fluid = format!(r#"<option density="{density}" viscosity="{viscosity}"/>"#);
            let mut bench = Bench::new("pgs", G, &mjcf(&format!("<body><freejoint/>{body}</body>"), &fluid));
            bench.world.robot_mut(bench.id).unwrap().set_velocities(&[0.0, 0.0, -3.0, 0.0, 0.0, 0.0]).unwrap();
            let speed = -bench.run(1.0).velocities()[2];
            let drag = speed * (PI * 0.201 * viscosity + 0.005 * density * speed);
            near(&format!("{mass} kg in {fluid}"), &[drag / (mass * G)], &[1.0], 0.01);
        }
    }
}

#[test]
fn a_force_sensor_feels_a_load_that_an_equality_hangs_on_its_link() {
    let bodies = r#"<body name="hook"><geom size=".01" mass="1"/><site name="wrist"/></body>
        <body name="load" pos=".3 0 -.5"><freejoint/><geom size=".1" mass="5"/></body>"#;
    for link in [r#"weld body1="hook" body2="load""#, r#"connect body1="load" body2="hook" anchor="0 0 .2""#] {
        let rest =
            format!(r#"<equality><{link}/></equality><sensor><force site="wrist"/><torque site="wrist"/></sensor>"#);
        let readings = Bench::new("pgs", G, &mjcf(bodies, &rest)).run(0.3).sensors();
        near(link, &readings, &[0.0, 0.0, 6.0 * G, 0.0, -1.5 * G, 0.0], 0.05);
    }
}
