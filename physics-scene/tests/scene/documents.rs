//! Files as editors save them, overrides, and the mesh files beside a scene.

use physics_scene::*;

use crate::read;

const TYPED: &str = "[world]\nrate = 30\n[[body]]\nname = \"Кубик café\"\n";

#[test]
fn every_way_to_save_a_file_gives_the_same_description() {
    let marked = format!("\u{feff}{TYPED}");
    let saved: [Vec<u8>; 5] = [
        TYPED.replace('\n', "\r\n").into(),
        TYPED.replace('\n', "\r").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ];
    for bytes in saved {
        assert_eq!(Document::parse("file", bytes, Format::Toml).unwrap().description(), read(TYPED));
    }
}

#[test]
fn another_encoding_is_refused_with_the_remedy() {
    let saved: [(Vec<u8>, usize); 3] = [
        (b"format = 1\r# caf\xe9".into(), 2),
        (TYPED.encode_utf16().flat_map(u16::to_le_bytes).collect(), 1),
        (format!("\u{feff}{TYPED}").chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(), 1),
    ];
    for (bytes, line) in saved {
        let error = Document::parse("file", bytes, Format::Toml).unwrap_err();
        assert!(error.line() == Some(line) && error.message().ends_with("save the file as UTF-8"), "{error}");
    }
}

#[test]
fn an_override_replaces_a_value_and_has_no_line() {
    let mut document = Document::parse("file", TYPED.replace("30", "'fast'"), Format::Toml).unwrap();
    assert_eq!(document.description().unwrap_err().line(), Some(2));
    document.set("world.rate", "slow").unwrap();
    assert_eq!(document.description().unwrap_err().line(), None);
    document.set("world.rate", "240").and(document.set("solver.kind", "xpbd")).unwrap();
    let scene = document.description().unwrap();
    assert_eq!((scene.world.rate, scene.solver), (Some(240.0), Some(Solver::new().kind("xpbd"))));
    assert!(document.set("wrold.rate", "1").unwrap_err().message().ends_with("(did you mean `world`?)"));
}

#[test]
fn a_mesh_is_found_from_the_folder_of_its_scene() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("document");
    std::fs::create_dir_all(folder.join("parts")).unwrap();
    std::fs::write(folder.join("parts/one.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    std::fs::write(folder.join("scene.JSON"), "{}").unwrap();
    let document = Document::load(folder.join("scene.JSON")).unwrap();
    assert_eq!(document.mesh("parts\\one.obj").unwrap().triangles, [[0, 1, 2]]);
}
