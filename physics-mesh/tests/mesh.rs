//! OBJ, STL and COLLADA files, as different programs save them.

use physics_core::Vector;
use physics_mesh::Mesh;

const OBJ: &str =
    "# A square\nmtllib a.mtl\no square\nv 0 0 0\nv 0 0 1.5\nv 1 0 1.5\nv 1 0 0\nvn 0 1 0\nf 1//1 2//1 3//1 4//1\n";
const STL: &str = "solid a square\nfacet normal 0 1 0\nouter loop\nvertex 0 0 0\nvertex 0 0 1.5\nvertex 1 0 1.5\nendloop\n\
    endfacet\nfacet normal 0 1 0\nouter loop\nvertex 0 -0 0\nvertex 1 0 1.5\nvertex 1 0 0\nendloop\nendfacet\nendsolid\n";

fn square() -> Mesh {
    let square = Mesh::from_obj(OBJ.as_bytes()).unwrap();
    assert_eq!((square.vertices[2], &square.triangles[..]), (Vector::new(1.0, 0.0, 1.5), &[[0, 1, 2], [0, 2, 3]][..]));
    square
}

fn spellings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let mut all = vec![
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [b"# caf\xe9\n", text.as_bytes()].concat(),
    ];
    let changes = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \n\n  "),
        (" ", "\t "),
        (" ", "\u{a0}"),
        ("1.5", "1,5"),
        ("1.5", "+15E-1"),
    ];
    all.extend(changes.map(|(from, to)| text.replace(from, to).into_bytes()));
    all.extend([marked, text.to_uppercase(), text.trim().into()].map(String::into_bytes));
    all
}

fn binary_square(header: &str) -> Vec<u8> {
    let (square, mut bytes) = (square(), format!("{header:80}").into_bytes());
    bytes.extend(2u32.to_le_bytes());
    for triangle in square.triangles {
        bytes.extend([0; 12]);
        bytes.extend(triangle.iter().flat_map(|&at| square.vertices[at as usize].iter()).flat_map(|x| x.to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

#[test]
fn every_spelling_gives_the_same_mesh() {
    let faces = ["f -4 -3 -2 -1", "f 1/1/1 2/2/1 \\\n3/3/1 4/4/1 # the top"]
        .map(|face| OBJ.replace("f 1//1 2//1 3//1 4//1", face));
    for bytes in spellings(OBJ).into_iter().chain(faces.map(String::into_bytes)) {
        assert_eq!(Mesh::from_obj(&bytes).unwrap(), square());
    }
    let others = [binary_square("made here"), binary_square("solid, yet binary"), STL.replace('\n', " ").into_bytes()];
    for bytes in spellings(STL).into_iter().chain(others) {
        assert_eq!(Mesh::from_stl(&bytes).unwrap(), square());
    }
}

#[test]
fn a_concave_polygon_is_covered_exactly() {
    let ell = Mesh::from_obj(b"v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6").unwrap();
    let corners = ell.triangles.iter().map(|triangle| triangle.map(|at| ell.vertices[at as usize]));
    let areas: Vec<f32> = corners.map(|[a, b, c]| (b - a).cross(&(c - a)).z / 2.0).collect();
    assert!(areas.iter().all(|&area| area >= 0.0) && areas.iter().sum::<f32>() == 3.0);
}

#[test]
fn materials_count_in_order_of_first_use() {
    let mesh = Mesh::from_obj(
        format!("{OBJ}usemtl wet ice\nf 1 2 3\nusemtl mud\nf 1 2 4\nusemtl wet ice\nf 2 3 4").as_bytes(),
    )
    .unwrap();
    assert_eq!(mesh.material_names, ["", "wet ice", "mud"]);
    assert_eq!(mesh.material_indices, [0, 0, 1, 2, 1]);
}

#[test]
fn different_names_are_different_materials() {
    let indices = |names: &[&[u8]]| {
        let faces = names.iter().flat_map(|name| [b"\r\nusemtl ", *name, b"\r\nf 1 2 3"].concat());
        let bytes = Vec::from_iter(b"# \xa9 me\nv 0 0 0\nv 1 0 0\nv 0 1 0".iter().copied().chain(faces));
        Mesh::from_obj(&bytes).unwrap().material_indices
    };
    assert_eq!(indices(&[b"Material #25", b"Material #26", b"Material #25 # the lid"]), [0, 1, 0]);
    assert_eq!(indices(&[b"#ff0000", b"#00ff00", b"wood#1", b"wood#2", b"wood", b"wood #"]), [0, 1, 2, 3, 4, 4]);
    // In Windows-1251, neither word has a letter that UTF-8 can read.
    assert_eq!(indices(&[b"\xeb\xe5\xe4", b"\xec\xee\xf5", b"\xeb\xe5\xe4"]), [0, 1, 0]);
    assert_eq!(
        Mesh::from_obj(format!("usemtl Material #25\n{OBJ}").as_bytes()).unwrap().material_names,
        ["Material #25"]
    );
}

#[test]
fn a_face_of_two_vertices_is_a_loose_edge() {
    assert_eq!(Mesh::from_obj(format!("{OBJ}f 1 3\n").as_bytes()).unwrap(), square());
    assert!(Mesh::from_obj(format!("{OBJ}f 1\n").as_bytes()).is_err());
}

#[test]
fn any_statement_may_go_on_in_the_next_line() {
    for (from, to) in [
        ("vn 0 1 0", "vn 0 \\\n1 \\\r\n 0"),
        ("o square", "g left \\\n  right\\\nup"),
        ("mtllib a.mtl", "mtllib a.mtl \\ # and\nb.mtl"),
        ("v 1 0 0", "v \\\n1 0 0"),
        ("4//1\n", "4//1 \\"),
        // These are no continuations.
        ("o square", "o C:\\models\\"),
        ("o square", "# from C:\\models\\"),
    ] {
        assert_eq!(Mesh::from_obj(OBJ.replace(from, to).as_bytes()).unwrap(), square(), "{to}");
    }
}

#[test]
fn padding_after_a_binary_stl_is_no_triangle() {
    let clean = binary_square("solid");
    let padded = |length: usize, filler: u8| [&clean[..], &vec![filler; length - clean.len()]].concat();
    let leftovers = clean.iter().copied().cycle().take(512).collect();
    let signed = [&clean[..], &b"\r\nendsolid, written by a program with a long name\r\n".repeat(2)].concat();
    let uncounted = [&clean[..80], &[0; 4], &clean[84..]].concat();
    for bytes in [padded(512, 0), padded(284, 0), padded(4096, b' '), padded(256, 0x1a), leftovers, signed, uncounted] {
        assert_eq!(Mesh::from_stl(&bytes).unwrap(), square());
    }
    let undercounted = [&clean[..80], &[1, 0, 0, 0], &clean[84..]].concat();
    assert!(Mesh::from_stl(&undercounted).unwrap_err().to_string().contains("promises 1 triangles"));
}

#[test]
fn errors_name_the_line_and_the_fault() {
    let obj = |from: &str, to: &str| Mesh::from_obj(OBJ.replacen(from, to, 1).as_bytes());
    let stl = |from: &str, to: &str| Mesh::from_stl(STL.replacen(from, to, 1).as_bytes());
    for (result, expected) in [
        (obj("1.5", "1.5m"), "line 5: `1.5m` is not a number"),
        (obj("1.5", "nan"), "line 5: `nan` must be a finite number"),
        (obj(" 1.5", ""), "line 5: a vertex needs 3 numbers"),
        (obj("4//1", "5"), "line 9: a face names vertex 5, but the file has only 4"),
        (obj("4//1", "0"), "line 9: a face names vertex 0"),
        (obj("4//1", "-5"), "line 9: a face names vertex -5"),
        (obj("v 1 0 0", "v1 0 0"), "line 7: `v1` is not an OBJ statement"),
        (Mesh::from_obj(&Vec::from_iter("v 10 0 0".encode_utf16().flat_map(u16::to_le_bytes))), "as UTF-8"),
        (Mesh::from_obj(b""), "no vertices"),
        (stl("vertex 0 0 0\n", ""), "line 7: a facet needs 3 vertices, but this has 2"),
        (stl("vertex", "vortex"), "line 4: found `vortex`"),
        (stl("endsolid\n", ""), "line 15: the file ends without `endsolid`"),
        (Mesh::from_stl(&binary_square("solid")[..150]), "promises 2 triangles in 184 bytes, but it has 150"),
        (Mesh::load("missing.OBJ"), "missing.OBJ: "),
        (Mesh::load("model.fbx"), "model.fbx: the name must end in .obj, .stl or .dae"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

/// The square in centimetres, placed by a node that is inside another.
const DAE: &str = r##"<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="urn:collada" version="1.4.1">
  <asset><unit name="centimeter" meter="0.01"/><up_axis>Y_UP</up_axis></asset>
  <library_geometries><geometry id="square"><mesh>
    <source id="points"><float_array count="12">0 0 0  0 0 150  100 0 150  100 0 0</float_array></source>
    <vertices id="corners"><input semantic="POSITION" source="#points"/></vertices>
    <polylist count="1">
      <input semantic="NORMAL" source="#normals" offset="0"/><input semantic="VERTEX" source="#corners" offset="1"/>
      <vcount>4</vcount><p>9 0 9 1 9 2 9 3</p>
    </polylist>
  </mesh></geometry></library_geometries>
  <library_visual_scenes><visual_scene id="scene">
    <node><translate>0 0 0</translate><node id="inner"><instance_geometry url="#square"/></node></node>
  </visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>
"##;

#[test]
fn collada_gives_what_its_scene_places_in_metres() {
    let near = |text: &[u8], expected: Vector| {
        let mesh = Mesh::from_dae(text).unwrap();
        assert!((mesh.vertices[2] - expected).norm() < 1e-6, "{}", mesh.vertices[2]);
        mesh.triangles
    };
    let marked = format!("\u{feff}{}", DAE.replace('\n', "\r\n"));
    for text in [DAE.into(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), marked.into_bytes()] {
        assert_eq!(near(&text, square().vertices[2]), square().triangles);
    }
    let moved = |by: &str| DAE.replace("<translate>0 0 0</translate>", by).into_bytes();
    near(&moved("<translate>100 0 0</translate><rotate>0 0 1 90</rotate>"), Vector::new(1.0, 1.0, 1.5));
    near(&moved("<matrix>1 0 0 0  0 1 0 200  0 0 2 0  0 0 0 1</matrix>"), Vector::new(1.0, 2.0, 3.0));
    assert_eq!(
        near(&moved("<scale>-1 1 1</scale>"), Vector::new(-1.0, 0.0, 1.5))[0],
        [0, 2, 1],
        "a mirror turns faces"
    );
}

#[test]
fn a_bad_collada_file_is_refused_with_its_line() {
    for (old, new, message) in [
        ("9 3</p>", "9 4</p>", "line 9: there is no vertex 4 among 4"),
        ("<vcount>4", "<vcount>5", "line 9: there are fewer corners"),
        ("100 0 0<", "100 0 x<", "line 5: `x` is not a number"),
        ("url=\"#square\"", "url=\"#round\"", "line 13: url is `#round`"),
        (
            "<instance_geometry url=\"#square\"/>",
            "<instance_node url=\"#inner\"/>",
            "line 13: this node contains itself",
        ),
        ("</COLLADA>", "", "line 2: <COLLADA> is never closed"),
    ] {
        let error = Mesh::from_dae(DAE.replace(old, new).as_bytes()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
