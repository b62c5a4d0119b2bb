//! What is read is what is written, and code builds what files say.

use physics_scene::*;
use serde_json::{Value, json};

use crate::read;

const EVERY_KEY: &str = include_str!("every_key.toml");

/// The tree of a document, in which 2 and 2.0 are equal.
fn tree(document: &Document) -> Value {
    serde_json::from_str(&document.to_text(Format::Json).replace(".0,", ",").replace(".0]", "]").replace(".0}", "}"))
        .unwrap()
}

#[test]
fn every_key_is_written_as_it_was_read() {
    let typed = Document::parse("typed", EVERY_KEY, Format::Toml).unwrap();
    let written = Document::new("written", &typed.description().unwrap());
    assert_eq!(tree(&written), tree(&typed));
    for format in [Format::Toml, Format::Json] {
        assert_eq!(
            Document::parse("read", written.to_text(format), format).unwrap().description(),
            typed.description()
        );
    }
}

#[test]
fn defaults_are_not_written() {
    let scene =
        read("world.sleep = true\nbody = { kind = 'dynamic', gravity_scale = 1, position = [0, 0, 0] }").unwrap();
    assert_eq!(scene, Description::new().body(Body::new()));
    assert_eq!(serde_json::to_value(scene).unwrap(), json!({ "format": 1, "body": [{}] }));
}

#[test]
fn numbers_keep_their_bits() {
    let singles = (0..2000u32).map(|index| f32::from_bits(index.wrapping_mul(2_654_435_761) % 0x5d00_0000));
    let bodies = singles.map(|x| {
        let rotation = [0.3, f64::from(x).sin(), 0.5, -0.7];
        Body::new().mass(x).velocity([x, -x, 0.1]).position([f64::from(x).cbrt(), 0.1, 1e12]).rotation(rotation)
    });
    let scene = bodies.fold(Description::new(), Description::body);
    for format in [Format::Toml, Format::Json] {
        let text = Document::new("written", &scene).to_text(format);
        assert_eq!(Document::parse("read", text, format).unwrap().description().unwrap(), scene);
    }
}

#[test]
fn builders_make_what_files_say() {
    let built = Description::new()
        .solver(Solver::new().kind("xpbd").substeps(4).setting("warm_start", false))
        .material(Material::new().friction(0.02).named("ice"))
        .body(
            Body::kinematic()
                .name("arm")
                .collider(Collider::new(Shape::mesh_file("arm.stl")).scale(0.001).material("ice")),
        )
        .joint(Joint::slider(["world", "arm"], [0.0; 3], [0.0, 0.0, 1.0]).motor(Motor::at_speed(1.0, f32::INFINITY)))
        .soft(
            SoftBody::new(Rope::new(Line::new([0.0; 3], [1.0, 0.0, 0.0], 8)))
                .pins([0])
                .attach(Attachment::new(8, "arm")),
        )
        .action(Action::new(2.0, BodyChange::new("arm").velocity([0.0, 1.0, 0.0])));
    let typed = r#"
        solver = { kind = "xpbd", substeps = 4, warm_start = false }
        material = { name = "ice", friction = 0.02 }
        body = { kind = "Kinematic", name = "arm", collider = { shape = "MESH", file = "arm.stl", scale = 1e-3, material = "ice" } }
        joint = { kind = "slider", bodies = ["world", "arm"], anchor = [0, 0, 0], axis = [0, 0, 1], motor.speed = 1 }
        soft = { kind = "rope", line = { from = [0, 0, 0], to = [1, 0, 0], cells = 8.0 }, pins = [0], attach = { vertex = 8, body = "arm" } }
        action = { time = 2, do = "set", body = "arm", velocity = [0, 1, 0] }
    "#;
    assert_eq!(read(typed).unwrap(), built);
}

#[test]
fn a_turn_in_degrees_is_a_quaternion() {
    let scene = read("body.rotation = { axis = [0, 0, 2], degrees = 90 }").unwrap();
    assert!((scene.bodies[0].rotation * Vector::x() - Vector::y()).norm() < 1e-6);
}

#[test]
fn a_table_is_part_of_any_serde_format() {
    let collider: Collider = serde_json::from_str(r#"{ "shape": "sphere", "radius": 0.1, "mask": null }"#).unwrap();
    assert_eq!(collider, Shape::sphere(0.1).into());
    assert_eq!(toml::to_string(&collider).unwrap(), "radius = 0.1\nshape = \"sphere\"\n");
    let error = toml::from_str::<Collider>("shape = 'plane'\nsenser = true").unwrap_err();
    assert!(error.message().contains("did you mean `sensor`"), "{error}");
}

#[test]
fn a_material_takes_from_its_base_only_what_it_lacks() {
    let base = Material::new().friction(0.1).restitution(0.2).density(900.0);
    let own = Material::from("base").friction(0.7).over(&base);
    assert_eq!(own, Material::new().friction(0.7).restitution(0.2).density(900.0));
    assert_eq!(Material::from(own.surface()), own.density(None));
}

#[test]
fn the_first_row_of_copies_counts_fastest() {
    let rows = [Repeat::new(2, [1.0, 0.0, 0.0]), Repeat::new(3, [0.0, 10.0, 0.0])];
    let copies = Vec::from_iter(Repeat::copies(&rows, "crate").map(|(name, offset)| (name, offset.x + offset.y)));
    assert_eq!((copies.len(), &copies[3]), (6, &("crate[3]".into(), 11.0)));
    assert!(Repeat::copies(&[], "crate").eq([("crate".into(), [0.0; 3].into())]));
}
