//! The commands behind `cargo xtask`. All but `ci` and `soak` build `physics-bench` and hand over to it.

mod boundary;
mod ci;
mod layers;
mod platforms;

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

const USAGE: &str = "\
Usage: cargo xtask COMMAND [ARGUMENTS]

Commands:
  bench [SCENE]...  Compare the solvers, print a table and write a report
  run SCENE         Run one scene
  view SCENE        Write a 3D replay of a scene under every solver
  tune SCENE        Find the cheapest solver settings that meet your limits
  list              Name the built-in scenes and the solvers
  soak [STEPS]      Step a churning world a million times, and show that its memory stays flat
  ci [CHECK]...     Run the checks: format, layers, clippy, features, docs, assertions, tests
  ci platforms      Show that aarch64 and wasm32 give the same bits as this machine

`cargo xtask COMMAND --help` gives a command's options.";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let outcome = match arguments.first().map(|word| word.to_string_lossy()).as_deref() {
        None | Some("help" | "-h" | "--help") => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
        Some("ci") => ci::run(&arguments[1..]),
        Some("soak") => soak(&arguments[1..]),
        Some("bench" | "run" | "view" | "tune" | "list") => physics_bench(&arguments),
        Some(other) => Err(format!("there is no command `{other}`\n\n{USAGE}")),
    };
    outcome.unwrap_or_else(|message| {
        eprintln!("error: {message}");
        ExitCode::from(2)
    })
}

/// Runs in the caller's folder, so that relative paths mean what the caller meant.
fn physics_bench(arguments: &[OsString]) -> Result<ExitCode, String> {
    let mut command = cargo(&["run", "--release", "--package", "physics-bench", "--manifest-path"]);
    let status = command.arg(root().join("Cargo.toml")).arg("--").args(arguments).status();
    let code = status.map_err(|error| format!("cannot run cargo: {error}"))?.code();
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn soak(arguments: &[OsString]) -> Result<ExitCode, String> {
    let steps = match arguments {
        [] => Some(1_000_000),
        [steps] => steps.to_str().and_then(|steps| steps.parse::<u64>().ok()).filter(|&steps| steps >= 10_000),
        _ => None,
    };
    let steps = steps.ok_or("`soak` takes only a number of steps, from 10000 up")?;
    let mut command = cargo(&["test", "--release", "--package", "physics-world", "--test", "world", "--"]);
    command.args(["properties::soak", "--nocapture"]).env("PHYSICS_SOAK_STEPS", steps.to_string());
    let status = command.current_dir(root()).status().map_err(|error| format!("cannot run cargo: {error}"))?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments);
    command
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}
