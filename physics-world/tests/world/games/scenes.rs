//! Characters, vehicles, ragdolls and water in scene files.

use physics_world::scene::{Format, Scene};

use super::*;

const YARD: &str = r#"
body = [
    { name = "floor", kind = "static", collider = { shape = "plane" } },
    { name = "shell", position = [9, 0.6, 0], mass = 900, collider = { shape = "box", size = [1.8, 0.5, 4] } },
    { name = "log", position = [-9, 1.8, 0], collider = { shape = "box", size = [1, 0.4, 1], density = 400 } },
]
character = [
    { name = "hero", position = [0, 1, 0], height = 1.6, step_height = 0.4, walk = [0, 0, 1], velocity = [1, 0, 0], ignore = ["log"] },
]
water = [{ name = "pond", position = [-9, 1, 0], size = [6, 2, 6], flow = [0, 0, 0.2], drag = 2, mask = [0, 3] }]
[[vehicle]]
name = "trike"
chassis = "shell"
drive = 300
steer = 0.2
wheel = [
    { position = [0, -0.35, -1.5], radius = 0.3, steered = true, stiffness = 40e3 },
    { position = [-0.8, -0.35, 1], radius = 0.3, driven = true, brake = 10 },
    { position = [0.8, -0.35, 1], radius = 0.3, driven = true, friction = 0.7 },
]
"#;

const DOLL: &str = r#"
[[ragdoll]]
name = "guard"
position = [0, 0, -9]
muscles = { stiffness = 2000, damping = 50 }
[[ragdoll]]
name = "arm"
position = [0, 0.1, 20]
repeat = { count = 2, offset = [3, 0, 0] }
bone = [
    { name = "base", from = [0, 0, 0], to = [0, 0, 1], radius = 0.1, mass = 100 },
    { name = "tip", parent = "base", from = [0, 0, 1], to = [0, 0, 1.3], radius = 0.05, hinge = [-1, 0, 0], limits = [0, 2] },
]
"#;

fn scene(text: &str) -> Scene {
    Scene::parse("yard", text, Format::Toml).unwrap()
}

#[test]
fn an_exported_world_goes_on_with_the_same_bits() -> Result<()> {
    let mut world = scene(YARD).start().unwrap().into_world();
    let text = Scene::from_world("copy", &world).unwrap().to_text(Format::Toml);
    let mut copy = scene(&text).start().unwrap().into_world();
    assert_eq!(Scene::from_world("copy", &copy).unwrap().to_text(Format::Toml), text);
    run(&mut world, 2.0).and(run(&mut copy, 2.0))?;
    assert_eq!(world.state_hash(), copy.state_hash());
    Ok(())
}

#[test]
fn a_steady_step_allocates_nothing_and_a_clone_keeps_the_bits() -> Result<()> {
    let mut world = scene(YARD).start().unwrap().into_world();
    run(&mut world, 2.0)?;
    let mut clone = world.clone();
    assert_eq!(allocation_counter::measure(|| run(&mut world, 1.0).unwrap()).count_total, 0);
    run(&mut clone, 1.0)?;
    assert_eq!(world.state_hash(), clone.state_hash());
    Ok(())
}

#[cfg(feature = "penalty")]
#[test]
fn steps_that_the_solver_refuses_leave_no_trace() -> Result<()> {
    let mut world = scene(YARD).start().unwrap().into_world();
    let steel = Collider::sphere(0.5).softness(Softness::spring(1e12, 0.0));
    world.add_body(Body::dynamic().at([0.0, 0.5, 9.0]).mass(0.01).collider(steel))?;
    run(&mut world, 0.2)?;
    let mut plain = world.clone();
    world.set_solver(SolverConfig::penalty())?;
    assert!((0..30).all(|_| world.step(STEP).is_err()));
    world.set_solver(plain.solver().clone())?;
    run(&mut world, 0.2).and(run(&mut plain, 0.2))?;
    for (body, twin) in world.bodies().zip(plain.bodies()) {
        near("the difference", (body.position() - twin.position()).norm(), 0.0, 1e-3);
    }
    Ok(())
}

#[test]
fn actions_reach_each_kind_of_item() -> Result<()> {
    let actions = r#"action = [
        { time = 1, do = "set", character = "hero", position = [0, 0, 30], walk = [2, 0, 0], height = 1 },
        { time = 1, do = "set", vehicle = "trike", drive = 0, brake = 9000 },
        { time = 1, do = "remove", water = "pond" },
        { time = 0, do = "set", ragdoll = "arm[1]", muscles = { stiffness = 500, damping = 20 }, pose = { bone = "tip", rotation = { axis = [-1, 0, 0], degrees = 60 } } },
        { time = 0.5, do = "explode", position = [0, 1, -8], radius = 3, impulse = 1500 },
    ]"#;
    let mut simulation = scene(&format!("{actions}{YARD}{DOLL}")).start().unwrap();
    (0..180).try_for_each(|_| simulation.step().map(drop))?;
    let (world, body) = (simulation.world(), |name| simulation.bodies().id(name).unwrap());
    near("the hero's way", world.body(body("hero"))?.position().x, 4.0, 0.01);
    near("the trike's speed", world.vehicle(simulation.vehicles().id("trike").unwrap())?.speed(), 0.0, 0.02);
    near("the log's height", world.body(body("log"))?.position().y, 0.2, 0.01);
    near("the tip's angle", world.joint(simulation.joints().id("arm[1].tip").unwrap())?.position(), 1.047, 0.02);
    assert!(world.body(body("guard.pelvis"))?.position().z < -11.0);
    Ok(())
}

#[test]
fn mistakes_are_named_before_the_run() {
    let mistakes = [
        (r#"{ time = 1, do = "set", character = "heor" }"#, "did you mean `hero`"),
        (r#"{ time = 1, do = "set", character = "hero", height = 0.1 }"#, "twice the radius"),
        (r#"{ time = 1, do = "set", vehicle = "trike", wheel = 3, brake = 1 }"#, "wheel is 3"),
        (r#"{ time = 1, do = "set", water = "pond", density = -1 }"#, "density is -1"),
        (
            r#"{ time = 1, do = "set", ragdoll = "guard", muscles = { frequency = 5 }, pose = { bone = "haed" } }"#,
            "`head`",
        ),
        (r#"{ time = 1, do = "explode", position = [0, 0, 0], radius = 0, impulse = 1 }"#, "radius is 0"),
    ];
    for (action, words) in mistakes {
        let message = scene(&format!("action = [{action}]{YARD}{DOLL}")).start().unwrap_err().to_string();
        assert!(message.contains(words) && message.starts_with("yard:1:"), "{message}");
    }
}
