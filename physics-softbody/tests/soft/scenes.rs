//! Soft bodies in scene files.

use physics_world::scene::{Format, Scene, Trace};

use crate::kit::*;

const SCENE: &str = r#"
    body = [{ name = "weight", position = [3, -1.1, 0], collider = { shape = "sphere", radius = 0.05 } }]

    [[soft]]
    name = "flag"
    kind = "cloth"
    grid = { u = [1, 0, 0], v = [0, -1, 0], cells = [3, 3] }
    pins = [0, 3]
    stiffness = 50
    tear_strain = 0.02
    wind = [0, 0, 5]
    layers = [1]
    targets = [{ vertex = 15, position = [1, -1, 0], distance = 0.5 }]

    [[soft]]
    name = "line"
    kind = "rope"
    line = { from = [3, 0, 0], to = [3, -1, 0], cells = 4 }
    attach = [{ vertex = 0, body = "world" }, { vertex = 4, body = "weight" }]

    [[soft]]
    kind = "solid"
    box = { size = [1, 1, 1], cells = [1, 1, 1] }
    position = [6, 0, 0]
    skin = { vertices = [[0, 0, 0], [0.3, 0, 0], [0, 0.3, 0]], triangles = [[0, 1, 2]] }

    [[soft]]
    kind = "beams"
    vertices = [[9, 0, 0], [9, -1, 0], [9, -2, 0]]
    beams = [[0, 1]]
    beam = [{ ends = [1, 2], yield_force = 1 }]
    pins = [0]

    [[action]]
    time = 0.5
    do = "set"
    soft = "line"
    release = [4]

    [[action]]
    time = 0.6
    do = "remove"
    soft = "flag"
"#;

#[test]
fn a_trace_shows_tears_and_actions() {
    let mut simulation = Scene::parse("soft", SCENE, Format::Toml).unwrap().start().unwrap();
    let mut trace = Trace::new(Vec::new(), &simulation).unwrap();
    for _ in 0..60 {
        simulation.step().unwrap();
        trace.observe(&simulation);
        trace.write(&simulation).unwrap();
    }
    let text = String::from_utf8(trace.finish().unwrap()).unwrap();
    let torn = r#"{"kind":"torn","soft":"flag"}"#;
    assert!(text.contains(torn) && !text.lines().last().unwrap().contains("flag"));
    assert!(text.lines().skip(1).all(|line| line.contains("masses") == line.contains(torn)));
    let weight = simulation.bodies().id("weight").unwrap();
    near("fall", simulation.world().body(weight).unwrap().velocity().y, -G / 2.0, 0.05);
}

#[test]
fn an_exported_world_comes_back_torn_and_dented() {
    let mut simulation = Scene::parse("soft", SCENE, Format::Toml).unwrap().start().unwrap();
    (0..20).for_each(|_| _ = simulation.step().unwrap());
    let text = Scene::from_world("saved", simulation.world()).unwrap().to_text(Format::Toml);
    let copy = Scene::parse("saved", &text, Format::Toml).unwrap().start().unwrap().into_world();
    assert_eq!(copy.soft_body_count(), 4);
    for (a, b) in simulation.world().soft_bodies().zip(copy.soft_bodies()) {
        assert_eq!(
            (a.triangles(), a.pins(), a.velocities(), a.layers()),
            (b.triangles(), b.pins(), b.velocities(), b.layers())
        );
        assert!(a.targets().eq(b.targets()) && a.skin_triangles() == b.skin_triangles());
        assert_eq!(a.attachments().count(), b.attachments().count());
        assert!(a.positions().zip(b.positions()).all(|(a, b)| (a - b).norm() < 1e-6));
        assert!(a.masses().iter().zip(b.masses()).all(|(a, b)| (a / b - 1.0).abs() < 1e-5));
        assert!(a.beams().filter(|beam| !beam.broken).zip(b.beams()).all(|(a, b)| a.rest_length == b.rest_length));
    }
}

#[test]
fn a_mesh_file_gives_cloth_or_a_solid() {
    let (folder, (vertices, triangles)) = (std::path::Path::new(env!("CARGO_TARGET_TMPDIR")), gem());
    let lines = vertices.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces = triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    std::fs::write(folder.join("gem.obj"), lines.chain(faces).collect::<String>()).unwrap();
    let text = "soft = [{ kind = 'cloth', file = 'gem.obj', pressure = 9, scale = 2 }, { kind = 'solid', file = 'gem.obj', spacing = 0.5, position = [5, 0, 0] }]";
    std::fs::write(folder.join("gem.toml"), text).unwrap();
    let world = Scene::load(folder.join("gem.toml")).unwrap().start().unwrap().into_world();
    let [cloth, solid] = Vec::from_iter(world.soft_bodies())[..] else { panic!() };
    assert_eq!((cloth.position(0).unwrap().x, solid.skin_triangles().len()), (2.0, 8));
    near("centre", solid.centre_of_mass().x, 5.0, 0.05);
}

#[test]
fn mistakes_name_their_line_and_key() {
    for (old, new, words) in [
        ("pins = [0, 3]", "pins = [0, 99]", "soft:8: soft \"flag\": cloth: pins"),
        ("stiffness = 50", "stifness = 50", "did you mean `stiffness`"),
        ("body = \"weight\"", "body = \"wieght\"", "did you mean `weight`"),
        ("release = [4]", "release = [5]", "vertex is 5"),
        ("cells = [3, 3]", "cells = [3000, 3000]", "cells"),
    ] {
        let message =
            Scene::parse("soft", SCENE.replace(old, new), Format::Toml).unwrap().start().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
