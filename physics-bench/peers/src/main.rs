//! Runs a scene on an existing engine, so that `physics-bench bench --peers` can compare it with ours.

mod box3d;
mod engine;
mod failure;
mod options;
mod rapier;
mod run;
mod scene;
mod trace;

use std::process::ExitCode;

use failure::{Failure, Outcome};
use options::Options;
use scene::Scene;

fn execute() -> Outcome<()> {
    let options = Options::parse(std::env::args().skip(1))?;
    let mut scene = Scene::read(&options.scene)?;
    for (key, value) in &options.settings {
        scene.set(key, value)?;
    }
    match options.engine.as_str() {
        "rapier" => run::run(&mut rapier::Rapier::new(&scene, options.threads)?, &scene, &options),
        "box3d" => run::run(&mut box3d::Box3d::new(&scene, options.threads)?, &scene, &options),
        other => Err(Failure::Input(format!("unknown engine {other}: use rapier or box3d"))),
    }
}

fn main() -> ExitCode {
    match execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("{failure}");
            failure.exit_code()
        }
    }
}
