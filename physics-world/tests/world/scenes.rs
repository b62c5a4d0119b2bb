//! Scene files: every way to save one, every key, every kind of mistake, and the way back from a world.

use physics_world::prelude::*;
use physics_world::scene::{Format, Scene, Simulation, Trace};
use serde_json::{Value, json};

const TYPED: &str = r#"format = 1
[world]
duration = 1
[[body]]
name = "Кубик café"
position = [0, 2.5, 0]
rotation = { axis = [0, 0, 2], degrees = 30 }
collider = [{ shape = "box", size = [1, 1, 1] }]
"#;

/// Uses most keys, on bodies that meet.
const RICH: &str = r#"
world = { duration = 1, gravity = [0.1, -9, 0], sleep_time = 0.3 }
solver = { kind = "pgs", substeps = 6, warm_start = false }
material = [{ name = "ice", friction = 0.02, density = 900 }, { name = "bouncy ice", material = "ice", restitution = 0.6 }]
field = [{ kind = "attractor", position = [0, 9, 0], strength = 3 }]
[[body]]
kind = "static"
collider = [
    { shape = "heightfield", heights = [[0, 0.1], [0.1, 0]], size = [30, 30], materials = ["ice"], material_indices = [0, 1] },
    { shape = "plane", position = [0, -1, 0], layers = [0, 63], frequency = 20, surface_velocity = [1, 0, 0] },
]
[[body]]
name = "cube"
position = [0, 0.7, 0]
repeat = [{ count = 2, offset = [1.5, 0, 0] }, { count = 3, offset = [0, 1.1, 0], jitter = 0.01 }]
angular_velocity = [0.1, 0.2, 0.3]
linear_damping = 0.1
collider = { shape = "box", size = [1, 1, 1], material = "bouncy ice", friction_rule = "min", mask = -2 }
[[body]]
name = "lump \"one\"\t\\"
position = [4, 1, 0]
mass = 3
inertia = [[1, 0.1, 0], [0.1, 2, 0], [0, 0, 2.5]]
centre_of_mass = [0.1, 0, 0]
torque = [0, 1, 0]
gravity_scale = 2
user_data = 18446744073709551615
[[body.collider]]
shape = "compound"
scale = 0.5
erp = 0.3
cfm = 0.0001
parts = [{ shape = "cone", radius = 1, height = 1 }, { shape = "capsule", radius = 0.2, height = 2, position = [1, 0, 0] }]
"#;

fn start(text: &str) -> Simulation {
    Scene::parse("test.toml", text, Format::Toml).unwrap().start().unwrap()
}

fn final_hash(scene: &Scene) -> u64 {
    let mut simulation = scene.start().unwrap();
    (0..60).for_each(|_| _ = simulation.step().unwrap());
    let world = simulation.world();
    world.hash_bodies(world.bodies().map(|body| body.id())).unwrap()
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, format: Format, words: &[&str]) {
    let message = Scene::parse("file", content, format).and_then(|scene| scene.start()).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "`{message}` lacks one of {words:?}");
}

#[test]
fn every_way_to_save_a_file_gives_the_same_run() {
    let clean = Scene::parse("clean", TYPED, Format::Toml).unwrap();
    for format in [Format::Toml, Format::Json] {
        let text = clean.to_text(format);
        let marked = format!("\u{feff}{text}");
        let variants: [Vec<u8>; 6] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace("\"box\"", "\"BOX\"").replace("2.5", "25E-1").into(),
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for bytes in variants {
            let scene = Scene::parse("saved", bytes, format).unwrap();
            assert!(scene.start().unwrap().bodies().id("Кубик café").is_some());
            assert_eq!(final_hash(&scene), final_hash(&clean));
        }
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let mistakes: [(&str, &str, &[&str]); 17] = [
        ("position", "positon", &["file:6: body \"Кубик café\"", "`positon`", "`position`"]),
        ("2.5", "2,5", &["file:6", "position is [0,2,5,0]"]),
        ("2.5", "nan", &["file:6", "position", "NaN"]),
        ("2.5", "−2.5", &["file:6", "hyphen"]),
        ("\"box\"", "“box”", &["file:8", "straight quotes"]),
        ("\"box\"", "\"bux\"", &["file:8", "collider 1", "`box`"]),
        ("size", "sise", &["file:8", "size is missing", "`sise`"]),
        ("[1, 1, 1]", "[1, -1, 1]", &["file:8", "size", "above zero"]),
        ("[1, 1, 1]", "[1, 1, 1], material = 'oak'", &["file:8", "no such material"]),
        ("[1, 1, 1]", "[1, 1, 1], stiffness = 1, erp = 0.2", &["file:8", "not both"]),
        ("[0, 0, 2]", "[0, 0, 0]", &["file:7", "rotation", "axis"]),
        ("collider", "colider", &["file:8", "`collider`"]),
        ("Кубик café", "world", &["file:5", "fixed frame"]),
        ("format = 1", "format = 99", &["file:1", "99", "newer"]),
        ("duration = 1", "duration = 1e30", &["file:3", "duration"]),
        ("duration = 1", "duration = 1\nduration = 2", &["file:4", "duplicate"]),
        ("[world]", "[solver]\nkind = 'xpbd'\nwarm_start = true\n[world]", &["file:4", "warm_start"]),
    ];
    for (right, wrong, words) in mistakes {
        assert_refused(TYPED.replace(right, wrong), Format::Toml, words);
    }
    assert_refused(b"format = 1\n# caf\xe9", Format::Toml, &["file:2", "UTF-8"]);
    assert_refused("{\"body\": [{\"mass\": 1},\n{\"mass\":\n-1}]}", Format::Json, &["file:3", "body 2", "mass"]);
    assert_refused("{\"world\": {\n\"rate\": NaN}}", Format::Json, &["file:2", "rate"]);
    assert_refused("{\"world\": {\"rate\": 1,\n\"rate\": 2}}", Format::Json, &["file:2", "duplicate key `rate`"]);
    let removed = "[[action]]\ntime = 0.5\ndo = 'remove'\nbody = 'Кубик café'\n";
    assert_refused(format!("{TYPED}{removed}{removed}"), Format::Toml, &["file:16", "action 2", "removed at 0.5 s"]);
}

#[test]
fn a_joint_takes_only_the_keys_of_its_kind() {
    let hinge = "[[joint]]\nname = 'pin'\nkind = 'hinge'\nbodies = ['world', 'Кубик café']\nanchor = [0, 0, 0]\naxis = [0, 0, 1]\n";
    for (keys, words) in [
        ("ratio = 2", "file:15: joint \"pin\": this kind of joint has no key `ratio`; its own keys are limits,"),
        ("motor = { max_force = 1 }", "file:15: joint \"pin\", motor: speed is missing"),
        ("motor = { target = 1 }", "stiffness is missing"),
        ("motor = { target = [0, 0, 0, 1], stiffness = 1 }", "target is [0,0,0,1], but must be a finite number"),
        (
            "[[action]]\ntime = 1\ndo = 'set'\njoint = 'pin'\nswing_limit = 1",
            "file:19: action 1: this kind of joint has no key",
        ),
    ] {
        assert_refused(format!("{TYPED}{hinge}{keys}"), Format::Toml, &[words]);
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    assert_refused("[".repeat(100_000), Format::Json, &["nested"]);
    assert_refused(format!("a = {}", "[".repeat(100_000)), Format::Toml, &["file:1"]);
    assert_refused(format!("{}b = 1", "a.".repeat(100_000)), Format::Toml, &["file"]);
    let row = "{ count = 4000000000, offset = [1, 0, 0] }";
    assert_refused(format!("{TYPED}repeat = [{row}, {row}, {row}]"), Format::Toml, &["file:9", "1000000"]);
    assert_refused(format!("{TYPED}[solver]\nsubsteps = 1e9"), Format::Toml, &["file:10", "substeps"]);
}

#[test]
fn damaged_text_never_panics() {
    let rich = Scene::parse("rich", RICH, Format::Toml).unwrap();
    let pieces = ["", "0", "-", "1e39", "1e-45", "[]", "{}", "\"", ",", "\n", "é", "nan", "null", "99"];
    let mut dice = 1u64;
    let mut roll = |sides: usize| {
        dice = dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (dice >> 33) as usize % sides
    };
    let mut started = 0;
    for format in [Format::Toml, Format::Json] {
        let text = rich.to_text(format);
        for _ in 0..1500 {
            let (mut bytes, at) = (text.clone().into_bytes(), roll(text.len() - 3));
            bytes.splice(at..at + roll(3), pieces[roll(pieces.len())].bytes());
            if let Ok(mut simulation) = Scene::parse("damaged", bytes, format).and_then(|scene| scene.start()) {
                started += usize::from(simulation.step().is_ok());
            }
        }
    }
    assert!((100..2000).contains(&started), "{started}");
}

#[test]
fn keys_reach_the_world() {
    let simulation = start(RICH);
    let body = |name| simulation.world().body(simulation.bodies().id(name).unwrap()).unwrap();
    assert_eq!(simulation.bodies().iter().len(), 8);
    assert!((body("cube[5]").position() - Point::new(1.5, 2.9, 0.0)).amax() <= 0.01);
    assert_ne!(body("cube[5]").position().z, body("cube[4]").position().z);
    let collider = body("cube[0]").colliders().next().unwrap();
    assert_eq!((body("cube[0]").mass(), collider.mask()), (900.0, u64::MAX - 1));
    assert_eq!(*collider.material(), Material::default().friction(0.02).restitution(0.6).friction_rule(Combine::Min));
    assert_eq!(body("body 1").colliders().nth(1).unwrap().layers(), 1 << 63 | 1);
    let lump = body("lump \"one\"\t\\");
    assert_eq!((lump.mass_properties().inertia().m12, lump.user_data()), (0.1, u64::MAX));
}

#[test]
fn a_mesh_file_is_found_beside_its_scene() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("scene with a mesh");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("corner.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4")
        .unwrap();
    let load = |collider: &str| {
        std::fs::write(folder.join("SCENE.TOML"), format!("[[body]]\ncollider = {{ {collider} }}")).unwrap();
        Scene::load(folder.join("SCENE.TOML")).unwrap().start()
    };
    let hull = load("shape = 'hull', file = 'corner.obj', scale = [2, 3, -1]").unwrap();
    assert!((hull.world().bodies().next().unwrap().mass() - 1000.0).abs() < 0.01);
    let error = load("shape = 'mesh', file = 'absent.obj'").unwrap_err();
    assert!(error.line() == Some(2) && error.message().contains("absent.obj"), "{error}");
}

#[test]
fn overrides_come_before_the_check() {
    let mut scene = Scene::parse("rich", RICH, Format::Toml).unwrap();
    for (key, value) in
        [("world.rate", "-1"), ("solver.momentum", "false"), ("solver.kind", "jacobi"), ("world.rate", "240")]
    {
        scene.set(key, value).unwrap();
    }
    let simulation = scene.start().unwrap();
    assert_eq!(simulation.last_step(), 240);
    assert_eq!(*simulation.world().solver(), SolverConfig::jacobi().substeps(6).setting("momentum", false));
    scene.set("world.duration", "soon").unwrap();
    assert_eq!(scene.start().unwrap_err().line(), None);
}

#[test]
fn an_action_comes_before_the_step_at_its_time() {
    let mut simulation = start(
        "world.gravity = [0, 0, 0]\nbody = { name = 'puck', mass = 2 }\n\
         action = [{ time = 0.2, do = 'remove', body = 'puck' }, { time = 0.099, do = 'Impulse', body = 'puck', impulse = [4, 0, 0] }]",
    );
    let puck = simulation.bodies().id("puck").unwrap();
    let speeds =
        [(); 13].map(|()| simulation.step().and_then(|_| Ok(simulation.world().body(puck)?.velocity().x)).ok());
    assert_eq!([speeds[5], speeds[6], speeds[11], speeds[12]], [Some(0.0), Some(2.0), Some(2.0), None]);
}

#[test]
fn a_trace_has_one_event_for_a_pair_of_bodies() {
    let feet = [-1, 1].map(|x| json!({ "shape": "sphere", "radius": 0.2, "position": [x, 0.1 * f64::from(x), 0] }));
    let floor = json!({ "name": "floor", "kind": "static", "collider": { "shape": "plane" } });
    let stool = json!({ "name": "stool", "position": [0, 0.4, 0], "collider": feet });
    let remove = json!({ "time": 1.5, "do": "remove", "body": "stool" });
    let mut simulation =
        Scene::from_data("stool", json!({ "body": [floor, stool], "action": [remove] })).unwrap().start().unwrap();
    let mut trace = Trace::new(Vec::new(), &simulation).unwrap();
    for _ in 0..100 {
        simulation.step().unwrap();
        trace.observe(&simulation);
    }
    trace.write(&simulation).unwrap();
    let text = String::from_utf8(trace.finish().unwrap()).unwrap();
    let last: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    let event = |kind| json!({ "kind": kind, "bodies": ["floor", "stool"] });
    assert_eq!(last["events"], json!([event("contact_begin"), event("contact_end")]));
    assert!(last["bodies"].get("stool").is_none());
}

#[test]
fn a_world_written_out_and_read_back_has_the_same_future() {
    let rich = Scene::parse("rich", RICH, Format::Toml).unwrap();
    let written = Scene::from_world("written", rich.start().unwrap().world()).unwrap();
    for format in [Format::Toml, Format::Json] {
        for scene in [&rich, &written] {
            assert_eq!(final_hash(&Scene::parse("read", scene.to_text(format), format).unwrap()), final_hash(&rich));
        }
    }
}

#[test]
fn a_plain_scene_has_the_same_future() {
    let rich = Scene::parse("rich", RICH.replace("materials = [\"ice\"],", ""), Format::Toml).unwrap();
    let plain = rich.to_plain().unwrap();
    assert!(!plain.to_text(Format::Json).contains("repeat"));
    assert_eq!(final_hash(&plain), final_hash(&rich));
}

#[test]
fn a_field_that_is_code_cannot_be_written() {
    let mut world = start(TYPED).into_world();
    world.add_field(|probe: &physics_world::Probe| -probe.velocity).unwrap();
    assert!(Scene::from_world("windy", &world).unwrap_err().message().contains("force field 0"));
}
