//! Answers jobs with the hashes of what the engine makes of them, on whichever platform this was built for.
//!
//! A job is a line, and then its data:
//!
//! | Line | Data | Does |
//! |---|---|---|
//! | `scene SOLVER STEPS` | JSON | runs the scene |
//! | `calls SOLVER STEPS` | a seed | runs a world that is built and played through the API |
//! | `snapshot` | a snapshot file | opens it, and goes on |
//!
//! An answer is a report, a zero byte, and a `snapshot` job for another platform.

mod calls;
mod digest;
mod queries;
#[cfg(target_family = "wasm")]
mod web;

use std::error::Error;
use std::fmt::Write;
use std::fs::{self, DirEntry};
use std::path::Path;
use std::{env, io};

use physics_world::prelude::*;
use physics_world::scene::{Format, Scene};
use rayon::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const STEP: f32 = 1.0 / 60.0;
/// A report has this many hashes along the way, to show when two platforms part.
const CHECKPOINTS: u64 = 4;
const STEPS_AFTER_SNAPSHOT: u32 = 2;

/// Answers each file of the folder `JOBS` with one of the same name in `ANSWERS`.
fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().collect();
    let [_, jobs, answers] = &arguments[..] else { return Err("usage: physics-probe JOBS ANSWERS".into()) };
    let jobs = fs::read_dir(jobs)?.collect::<io::Result<Vec<_>>>()?;
    let run = |job: &DirEntry| fs::write(Path::new(answers).join(job.file_name()), answer(&fs::read(job.path())?));
    Ok(jobs.par_iter().with_max_len(1).try_for_each(run)?)
}

fn answer(job: &[u8]) -> Vec<u8> {
    physics_avbd::register();
    let mut report = String::new();
    match work(job, &mut report) {
        Ok(snapshot) => [report.as_bytes(), b"\0snapshot\n", &snapshot].concat(),
        Err(error) => format!("{report}error: {error}\n\0").into_bytes(),
    }
}

fn work(job: &[u8], report: &mut String) -> Result<Vec<u8>> {
    let end = job.iter().position(|&byte| byte == b'\n').ok_or("the job has no first line")?;
    let (words, data) = (str::from_utf8(&job[..end])?.split(' ').collect::<Vec<_>>(), &job[end + 1..]);
    let mut world = match words[..] {
        ["scene", solver, steps] => run_scene(data, solver, steps.parse()?, report)?,
        ["calls", solver, steps] => run_calls(str::from_utf8(data)?.parse()?, solver, steps.parse()?, report)?,
        ["snapshot"] => return go_on(&mut open(data)?, report).map(|()| Vec::new()),
        _ => return Err(format!("there is no job {words:?}").into()),
    };
    writeln!(report, "queries: {:016x}", queries::ask(&world)?)?;
    let snapshot = world.snapshot().to_bytes()?;
    go_on(&mut world, report)?;
    Ok(snapshot)
}

fn run_scene(json: &[u8], solver: &str, steps: u64, report: &mut String) -> Result<World> {
    let mut scene = Scene::parse("job", json, Format::Json)?;
    scene.set_solver(&SolverConfig::named(solver));
    let mut simulation = scene.start()?;
    note("built", simulation.world(), report)?;
    for step in 1..=steps {
        // A solver may refuse a scene, and must then do so everywhere.
        if let Err(refusal) = simulation.step() {
            writeln!(report, "step {step}: {refusal}")?;
            break;
        }
        note_checkpoint(step, steps, simulation.world(), report)?;
    }
    Ok(simulation.into_world())
}

fn run_calls(seed: u64, solver: &str, steps: u64, report: &mut String) -> Result<World> {
    let mut world = World::new(WorldConfig::default().solver(SolverConfig::named(solver)))?;
    let mut game = calls::Game::new(&mut world, seed)?;
    note("built", &world, report)?;
    for step in 1..=steps {
        game.play(&mut world)?;
        note_checkpoint(step, steps, &world, report)?;
    }
    writeln!(report, "readings: {:016x}", game.readings())?;
    Ok(world)
}

fn open(file: &[u8]) -> Result<World> {
    let (snapshot, mut world) = (Snapshot::from_bytes(file)?, World::new(WorldConfig::default())?);
    if !snapshot.is_exact() {
        return Err("the snapshot's caches were dropped".into());
    }
    world.restore(&snapshot);
    Ok(world)
}

/// The end of every report, so that of a snapshot must be the end of that of the run which saved it.
fn go_on(world: &mut World, report: &mut String) -> Result<()> {
    note("saved", world, report)?;
    for _ in 0..STEPS_AFTER_SNAPSHOT {
        if let Err(refusal) = world.step(STEP) {
            writeln!(report, "after saving: {refusal}")?;
        }
    }
    note("after saving", world, report)
}

fn note_checkpoint(step: u64, steps: u64, world: &World, report: &mut String) -> Result<()> {
    if step.is_multiple_of(steps.div_ceil(CHECKPOINTS)) { note(&format!("step {step}"), world, report) } else { Ok(()) }
}

fn note(when: &str, world: &World, report: &mut String) -> Result<()> {
    Ok(writeln!(report, "{when}: state {:016x}, motion {:016x}", world.state_hash(), digest::motion(world))?)
}
