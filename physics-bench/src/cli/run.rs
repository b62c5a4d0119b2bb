//! `run`: one scene under one solver.

use std::io::BufWriter;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use clap::Args;
use physics_world::Snapshot;
use physics_world::internal::Draft;
use physics_world::scene::{Simulation, Trace, limits};
use serde_json::{Map, json};

use super::options::{WorldOptions, check_outputs};
use super::say;
use crate::contender::{Run as Times, runaway};
use crate::record::Recording;
use crate::report::figure::{count, milliseconds, round_quantity};
use crate::{Case, Error, Result};

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Run {
    /// A .toml, .json, .urdf or MJCF .xml file, or the name of a built-in scene
    scene: PathBuf,
    #[command(flatten)]
    world: WorldOptions,
    /// Stop when the step count reaches N, instead of at the scene's duration
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=limits::STEPS))]
    steps: Option<u64>,
    /// Write each state to FILE, as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace only every Nth step, and the last
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroU64,
    /// Write the animation to a .glb or .gltf file, for Blender and other tools
    #[arg(long, value_name = "FILE")]
    gltf: Option<PathBuf>,
    /// Write a snapshot to FILE after the last step
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Continue the same scene from the snapshot in FILE
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

/// A trace with the path that its errors name.
type TraceFile<'a> = (Trace<BufWriter<Draft>>, &'a Path);

impl Run {
    pub fn execute(&self, cases: &[Case]) -> Result<()> {
        let (_, scene) = self.world.scene(&self.scene, cases)?;
        let mut simulation = scene.start_with(self.world.config())?;
        self.resume.iter().try_for_each(|path| resume(&mut simulation, path))?;
        let last_step = self.steps.unwrap_or(simulation.last_step());
        self.check_paths(&scene.mesh_files())?;
        let mut trace = self.trace.as_deref().map(|path| begin_trace(path, &simulation)).transpose()?;
        let mut recording = self.gltf.as_ref().map(|_| Recording::begin(&simulation, last_step));

        let times = self.advance(&mut simulation, last_step, &mut trace, &mut recording);
        // What led up to a failed step is worth keeping, but a trace that could not be written is cut short.
        if matches!(times, Ok(_) | Err(Error::Failed(_))) {
            trace.map(finish_trace).transpose()?;
            recording.zip(self.gltf.as_ref()).map(|(recording, path)| recording.write_gltf(path)).transpose()?;
        }
        let times = times?;
        self.save.iter().try_for_each(|path| simulation.snapshot().write(path)).map_err(Error::input)?;
        say(self.summary(scene.name(), &simulation, &times))
    }

    /// A run may save over the snapshot that it resumes. No other two of its files may be one.
    fn check_paths(&self, meshes: &[PathBuf]) -> Result<()> {
        let [trace, gltf, save, resume] = [&self.trace, &self.gltf, &self.save, &self.resume].map(Option::as_deref);
        let (scene, trace, gltf) = (("the scene", Some(&*self.scene)), ("--trace", trace), ("--gltf", gltf));
        check_outputs(&[trace, gltf], &[scene, ("the snapshot to resume", resume)])?;
        let meshes = meshes.iter().map(|mesh| ("a mesh of the scene", Some(&**mesh)));
        check_outputs(&[trace, gltf, ("--save", save)], &Vec::from_iter(meshes.chain([scene])))
    }

    /// Returns the time inside the world's steps.
    fn advance(
        &self,
        simulation: &mut Simulation,
        last_step: u64,
        trace: &mut Option<TraceFile>,
        recording: &mut Option<Recording>,
    ) -> Result<Times> {
        let mut times = Times::default();
        while simulation.step_count() < last_step {
            let step = simulation.step_count() + 1;
            let failed = |reason: String| Error::failed(format!("{}: step {step}: {reason}", self.scene.display()));
            times.add_step(simulation.step().map_err(|error| failed(error.to_string()))?, simulation);
            let runaway = runaway(simulation);
            let is_last = step == last_step || runaway.is_some();
            if let Some((trace, path)) = trace {
                trace.observe(simulation);
                if is_last || step % self.every == 0 {
                    trace.write(simulation).map_err(Error::in_file(path))?;
                }
            }
            recording.iter_mut().for_each(|recording| recording.observe(simulation, is_last));
            runaway.map_or(Ok(()), |what| Err(failed(what)))?;
        }
        Ok(times)
    }

    fn summary(&self, name: &str, simulation: &Simulation, times: &Times) -> String {
        let Times { steps, spent, .. } = *times;
        let world = simulation.world();
        let (hash, simd, threads) = (format!("{:016x}", world.state_hash()), world.simd().to_string(), world.threads());
        let (solver, seconds) = (world.solver().kind(), spent.as_secs_f64());
        if self.json {
            let stages: Map<_, _> =
                times.stages.iter().map(|(name, time)| (name.to_string(), time.as_secs_f64().into())).collect();
            let summary = json!({
                "worst_step_seconds": times.worst_step.unwrap_or_default().as_secs_f64(), "stage_seconds": stages,
                "steps": steps, "step_seconds": seconds, "state_hash": hash, "simd": simd, "threads": threads, "solver": solver,
            });
            return summary.to_string();
        }
        let (bodies, time) = (count(world.bodies().count(), "body", "bodies"), round_quantity(simulation.time(), "s"));
        let (pace, threads) =
            (milliseconds(1000.0 * seconds / steps.max(1) as f64), count(threads, "thread", "threads"));
        format!(
            "{name}: {bodies} under {solver}, {steps} steps to {time}\n{pace} a step on {threads} with {simd} lanes\nstate hash {hash}"
        )
    }
}

fn resume(simulation: &mut Simulation, path: &Path) -> Result<()> {
    let snapshot = Snapshot::read(path).map_err(Error::input)?;
    if !snapshot.is_exact() {
        eprintln!("note: {} has another release's caches, so contacts and joints start cold", path.display());
    }
    simulation.restore(&snapshot).map_err(Error::in_file(path))
}

fn begin_trace<'a>(path: &'a Path, simulation: &Simulation) -> Result<TraceFile<'a>> {
    let trace = Draft::begin(path).and_then(|file| Trace::new(BufWriter::with_capacity(1 << 16, file), simulation));
    Ok((trace.map_err(Error::in_file(path))?, path))
}

fn finish_trace((trace, path): TraceFile) -> Result<()> {
    trace.finish().and_then(|buffer| buffer.into_inner()?.commit()).map_err(Error::in_file(path))
}
