//! `cargo xtask ci`: every check that needs only Rust, quickest first.

use std::ffi::OsString;
use std::process::{Command, ExitCode};
use std::time::Instant;

use crate::{cargo, layers, platforms, root};

type Check = fn() -> Result<(), String>;

const CHECKS: [(&str, Check); 7] = [
    ("format", format),
    ("layers", layers::check),
    ("clippy", clippy),
    ("features", features),
    ("docs", docs),
    ("assertions", assertions),
    ("tests", tests),
];

/// These need more than Rust, and run only when they are named.
const ON_REQUEST: [(&str, Check); 1] = [("platforms", platforms::check)];

/// Runs the named checks, or all that need only Rust. One that fails does not stop the rest.
pub fn run(names: &[OsString]) -> Result<ExitCode, String> {
    let checks = if names.is_empty() { CHECKS.to_vec() } else { [&CHECKS[..], &ON_REQUEST].concat() };
    if let Some(unknown) = names.iter().find(|&name| checks.iter().all(|(check, _)| name != check)) {
        let known = checks.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
        return Err(format!("there is no check `{}`; the checks are {known}", unknown.display()));
    }
    let mut failed = Vec::new();
    for (name, check) in checks.into_iter().filter(|(check, _)| names.is_empty() || names.iter().any(|n| n == check)) {
        eprintln!("== {name}");
        let start = Instant::now();
        match check() {
            Ok(()) => eprintln!("== {name} passed in {:.0?}", start.elapsed()),
            Err(reason) => {
                eprintln!("== {name} FAILED: {reason}");
                failed.push(name);
            }
        }
    }
    if failed.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("failed: {}", failed.join(", "));
    Ok(ExitCode::FAILURE)
}

fn format() -> Result<(), String> {
    succeed(&mut cargo(&["fmt", "--all", "--check"]))?;
    // The peers are a workspace of their own, and formatting them needs no build.
    succeed(&mut cargo(&["fmt", "--check", "--manifest-path", "physics-bench/peers/Cargo.toml"]))
}

fn clippy() -> Result<(), String> {
    succeed(&mut cargo(&["clippy", "--workspace", "--all-targets", "--all-features", "--", "-D", "warnings"]))
}

/// The world must compile with no feature, and with each solver alone.
fn features() -> Result<(), String> {
    ["", "pgs", "jacobi", "xpbd", "penalty"].into_iter().try_for_each(|feature| {
        succeed(&mut cargo(&["check", "--package", "physics-world", "--no-default-features", "--features", feature]))
    })
}

fn docs() -> Result<(), String> {
    succeed(cargo(&["doc", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-D warnings"))
}

/// The tests of the crates with `unsafe` code, with `debug_assert!` and the standard library's checks of pointers on.
/// The other tests go without, since that slows the lanes.
fn assertions() -> Result<(), String> {
    let mut command = cargo(&["test", "--tests", "--package", "physics-core", "--package", "physics-constraints"]);
    succeed(command.args(["--config", "profile.dev.debug-assertions=true"]).env("PHYSICS_ONE_LEVEL", "1"))
}

fn tests() -> Result<(), String> {
    // Building xtask's own tests would replace the running program, which Windows forbids.
    let all_but_xtask: &[&str] = if cfg!(windows) { &["--exclude", "xtask"] } else { &[] };
    succeed(cargo(&["test", "--workspace", "--no-fail-fast"]).args(all_but_xtask))
}

pub fn succeed(command: &mut Command) -> Result<(), String> {
    let status = command.current_dir(root()).status();
    let status = status.map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    if status.success() { Ok(()) } else { Err(status.to_string()) }
}
