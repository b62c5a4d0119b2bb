//! Each mistake is named with its file, line, item and key.

use physics_scene::*;

use crate::read;

#[test]
fn a_mistake_is_placed_inside_any_kind_of_table() {
    for (text, expected) in [
        ("\n[[body]]\nname = 'a'\npositon = 1", "file:4: body \"a\": unknown key `positon` (did you mean `position`?)"),
        (
            "[[body]]\n[[body]]\nkind = 'statik'",
            "file:3: body 2: kind is \"statik\", but must be one of dynamic, static, kinematic (did you mean `static`?)",
        ),
        (
            "[[body]]\n[[body.collider]]\nshape = 'bux'",
            "file:3: body 1, collider 1: shape is \"bux\", but must be one of sphere, box,",
        ),
        (
            "[body.collider]\nshape = 'box'\nsise = 1",
            "file:3: body 1, collider 1: size is missing, and must be three finite numbers, at most 1e18 in size (is `sise` meant for it?)",
        ),
        ("[body.collider]\nshape = 'plane'\nradius = 1", "file:3: body 1, collider 1: unknown key `radius`"),
        (
            "[body.collider]\nshape = 'hull'\nvertices = [\n[0, 0, 0],\n[0, 0]]",
            "file:5: body 1, collider 1: vertices has [0,0] at index 1",
        ),
        (
            "[body]\nrotation = { axis = [0, 0, 0], degrees = 1 }",
            "file:2: body 1, rotation: axis is [0,0,0], but must be a direction",
        ),
        (
            "[material]\nstiffness = 1\nerp = 0.2",
            "file:3: material 1: give stiffness and damping, or erp and cfm, but not both",
        ),
        ("[joint]\nbodies = ['a', 'b']\nkind = 'hinge'\nanchor = [0, 0, 0]", "file:1: joint 1: axis is missing"),
        (
            "[joint]\nbodies = ['a', 'b']\nkind = 'gear'\nframes = [{}, {\npos = 1 }]",
            "file:5: joint 1, frames 2: unknown key `pos`",
        ),
        ("[soft]\nkind = 'rope'\nvertices = []\nyoung = 1", "file:4: soft 1: unknown key `young`"),
        (
            "[action]\ntime = 1\ndo = 'set'\njoint = 'j'\nx = 'fre'",
            "file:5: action 1: x is \"fre\", but must be free, locked or a table (did you mean `free`?)",
        ),
        (
            "[solver]\nsubsteps = 'many'",
            "file:2: solver: substeps is \"many\", but must be \"auto\", or a whole number",
        ),
        ("body = [{},\n3]", "file:2: body has 3 at index 1"),
        ("format = 2", "file:1: format is 2, but must be 1: the file needs a newer release"),
    ] {
        let message = read(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_value_from_code_is_checked_like_one_from_a_file() {
    let scene = Description::new().body(Body::new().name("odd").mass(f32::NAN));
    let error = Document::new("code", &scene).description().unwrap_err();
    assert_eq!((error.file(), error.line(), error.item()), ("code", None, Some("body \"odd\"")));
    assert!(error.message().starts_with("mass is \"NaN\""), "{error}");
}
