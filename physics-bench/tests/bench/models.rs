//! URDF and MJCF files, wherever a scene goes.

use serde_json::Value;

use crate::program::Desk;

const MJCF: &str = r#"<mujoco model="lift">
  <option timestep="0.01"/>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body name="car" pos="0 0 1">
      <joint name="rise" type="slide" axis="0 0 -1" ref="5"/><joint name="shift" type="slide" axis="1 0 0"/><geom size="0.25"/>
      <body name="lamp" pos="0 0 0.5"><geom size="0.1"/></body>
    </body>
  </worldbody>
  <actuator><position joint="shift" kp="20000" dampratio="1"/></actuator>
</mujoco>"#;

const URDF: &str = r#"<robot name="pendulum"><link name="post"/>
  <link name="bob"><collision><origin xyz="1 0 0"/><geometry><box size="0.2 0.2 0.2"/></geometry></collision></link>
  <joint name="pivot" type="revolute"><parent link="post"/><child link="bob"/><axis xyz="0 1 0"/><limit lower="0" upper="1"/></joint>
</robot>"#;

fn desk() -> Desk {
    Desk::new().with("lift.xml", MJCF).with("pendulum.URDF", URDF)
}

#[track_caller]
fn near(value: &Value, answer: f64) {
    assert!(value.as_f64().is_some_and(|value| (value - answer).abs() < 0.003), "{value}, not {answer}");
}

#[test]
fn a_model_runs_in_its_own_axes_and_with_its_own_names() {
    let desk = desk();
    desk.run("run lift.xml --set world.duration=1 --trace lift.jsonl --gltf lift.gltf");
    let last = desk.lines("lift.jsonl").pop().unwrap();
    assert_eq!(last["step"], 100);
    near(&last["bodies"]["car"]["position"][2], 0.25);
    near(&last["bodies"]["lamp"]["position"][2], 0.75);
    near(&last["joints"]["rise"]["position"], 5.75);
    near(&last["robots"]["lift"]["positions"][0], 5.75);
    assert!(desk.read("lift.gltf").contains("z up"));
    desk.run("run pendulum.URDF --steps 240 --trace swing.jsonl");
    near(&desk.lines("swing.jsonl")[240]["joints"]["pivot"]["position"], 1.0);
    desk.fails("run lift.xml --trace lift.xml", 2, &["overwritten"]);
    desk.with("bad.xml", MJCF.replace("<position", "<muscle")).fails("run bad.xml", 2, &["bad.xml:10", "muscle"]);
}

#[test]
fn the_other_commands_take_a_model() {
    let desk = desk();
    desk.run("view lift.xml --solver pgs --set world.duration=0.5 --out lift.html");
    assert!(desk.read("lift.html").contains("replay-0"));
    assert!(desk.run("bench pendulum.URDF --set world.duration=0.2 --rounds 1 --no-sweep").contains("xpbd"));
    assert!(desk.run("tune lift.xml --set world.duration=0.2 --max-penetration 10mm").contains("[solver]"));
}

#[test]
fn a_scene_places_several_and_drives_them() {
    let scene = r#"
        world = { gravity = [0, 0, -9.81], duration = 2 }
        robot = [
            { file = "lift.xml", name = "a" },
            { file = "lift.xml", name = "b", position = [0, 5, 0], controls = [-1] },
            { file = "pendulum.URDF", position = [9, 0, 3], servos = { stiffness = 1e6, damping = 1e4 }, controls = [0.5] },
        ]
        action = [{ time = 1, do = "set", robot = "a", controls = [2] }]
    "#;
    let desk = desk().with("yard.toml", scene);
    desk.run("run yard.toml --steps 30 --save yard.snapshot");
    desk.run("run yard.toml --resume yard.snapshot --trace yard.jsonl");
    let last = desk.lines("yard.jsonl").pop().unwrap();
    near(&last["joints"]["pivot"]["position"], 0.5);
    // Friction stops each a little short.
    assert!(last["bodies"]["a.car"]["position"][0].as_f64().unwrap() > 1.9);
    assert!(last["bodies"]["b.car"]["position"][0].as_f64().unwrap() < -0.9);
    desk.with("twice.toml", "robot = [{ file = 'lift.xml' }, { file = 'lift.xml' }]").fails(
        "run twice.toml",
        2,
        &["is taken"],
    );
}
