//! No run costs its user a file.

use std::fs;

use crate::program::{DROP, Desk};

fn desk() -> Desk {
    Desk::new().with("old.jsonl", "earlier").with("old.gltf", "earlier")
}

#[track_caller]
fn assert_untouched(desk: &Desk) {
    assert_eq!([desk.read("old.jsonl"), desk.read("old.gltf")], ["earlier"; 2]);
}

#[test]
fn a_bad_path_is_refused_before_any_file_is_touched() {
    let desk = desk();
    desk.fails("run drop.toml --trace old.jsonl --gltf absent/new.glb", 2, &["new.glb"]);
    desk.fails("run drop.toml --trace old.jsonl --gltf old.gltf --save absent/new", 2, &["absent"]);
    desk.fails("run drop.toml --trace old.jsonl --gltf old.gltf --save absent/", 2, &["absent"]);
    desk.fails("run drop.toml --trace old.jsonl --gltf old.gltf --save .", 2, &[]);
    desk.fails("run drop.toml --trace old.jsonl --gltf ./old.jsonl", 2, &["--trace", "--gltf"]);
    desk.fails("run drop.toml --trace new --save ./new", 2, &["--trace", "--save"]);
    assert_untouched(&desk);
    assert_eq!(fs::read_dir(desk.path(".")).unwrap().count(), 3);
}

#[test]
fn only_a_snapshot_may_replace_the_one_that_is_resumed() {
    let desk = desk();
    desk.run("run drop.toml --steps 5 --save state");
    let saved = fs::read(desk.path("state")).unwrap();
    desk.fails("run drop.toml --resume state --trace state", 2, &["snapshot", "--trace"]);
    desk.fails("run drop.toml --resume state --gltf ./state", 2, &["snapshot", "--gltf"]);
    assert_eq!(fs::read(desk.path("state")).unwrap(), saved);
    desk.run("run drop.toml --resume state --steps 8 --save state");
    assert!(desk.run("run drop.toml --resume state --steps 10").contains(" 2 steps"));
}

#[test]
fn a_run_that_is_killed_leaves_the_earlier_files() {
    let desk = desk();
    let mut run = desk.command("run drop.toml --steps 10000000 --trace old.jsonl --gltf old.gltf").spawn().unwrap();
    let is_long = |entry: fs::DirEntry| entry.metadata().is_ok_and(|file| file.len() > 10_000);
    while !fs::read_dir(desk.path(".")).unwrap().flatten().any(is_long) {
        assert_eq!(run.try_wait().unwrap(), None);
    }
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_untouched(&desk);
}

#[test]
fn a_failed_step_leaves_a_whole_trace_of_what_led_to_it() {
    let desk = desk().with("rocket.toml", format!("{DROP}force = [0, 1e18, 0]\nmass = 1e-9"));
    desk.fails("run rocket.toml --trace old.jsonl --gltf old.gltf", 1, &["crate"]);
    assert_eq!((desk.lines("old.jsonl").len(), desk.read("old.gltf").contains("crate")), (2, true));
}

#[cfg(unix)]
#[test]
fn permissions_links_and_pipes_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let desk = desk().with("state", "");
    let modes = [("old.jsonl", 0o600), ("old.gltf", 0o664), ("state", 0o640)];
    for (name, mode) in modes {
        fs::set_permissions(desk.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    symlink("old.jsonl", desk.path("link")).and(symlink("new.jsonl", desk.path("dangling"))).unwrap();
    desk.run("run drop.toml --trace link --gltf old.gltf --save state");
    desk.run("run drop.toml --trace dangling");
    assert_eq!(modes.map(|(name, _)| (name, desk.path(name).metadata().unwrap().permissions().mode() & 0o777)), modes);
    assert_eq!([desk.lines("old.jsonl").len(), desk.lines("new.jsonl").len()], [61; 2]);
    assert_eq!(desk.run("run drop.toml --trace /dev/stdout --json").lines().count(), 62);
}

#[test]
fn no_output_may_replace_a_mesh_of_the_scene() {
    let (desk, mesh) = (desk(), "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n");
    fs::write(desk.path("rock.obj"), mesh).unwrap();
    let scene = "format = 1\nbody = [{ name = 'rock', collider = [{ shape = 'hull', file = 'rock.obj' }] }]\n";
    fs::write(desk.path("rock.toml"), scene).unwrap();
    desk.fails("run rock.toml --steps 1 --trace rock.obj", 2, &["mesh", "--trace"]);
    desk.fails("run rock.toml --steps 1 --save ./rock.obj", 2, &["mesh", "--save"]);
    assert_eq!(fs::read_to_string(desk.path("rock.obj")).unwrap(), mesh);
}
