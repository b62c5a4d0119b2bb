//! Rapier and Box3D, behind the program in `peers/`. It is built and run apart, so that their features and compiler
//! flags never reach this engine's build.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use physics_world::scene::Format;
use serde::Deserialize;

use crate::contender::{Contender, Engine, Order, Run, Stage};
use crate::record::{BodyState, Frame, JointState, Recording, SoftState};
use crate::results::Verdict;
use crate::{Error, Result};

/// Names a build of the program, for a `physics-bench` that was installed without its sources.
const PROGRAM_VARIABLE: &str = "PHYSICS_BENCH_PEERS";

#[derive(Clone, Debug)]
pub(crate) struct Peer {
    program: PathBuf,
    engine: &'static str,
}

impl Contender {
    /// Rapier and Box3D at their default settings and their fastest build for this processor.
    ///
    /// The first call builds them, which takes minutes and needs a C compiler. If the variable
    /// `PHYSICS_BENCH_PEERS` names a build of `physics-bench/peers`, that is used instead.
    pub fn peers() -> Result<Vec<Self>> {
        let program = env::var_os(PROGRAM_VARIABLE).map_or_else(build, |program| Ok(program.into()))?;
        let peer = |engine: &'static str| Self {
            label: engine.into(),
            engine: Engine::Peer(Peer { program: program.clone(), engine }),
        };
        Ok(["rapier", "box3d"].map(peer).into())
    }
}

fn build() -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers");
    if !folder.join("Cargo.toml").exists() {
        let advice = format!("build physics-bench/peers in a checkout, and set {PROGRAM_VARIABLE} to the program");
        return Err(Error::input(format!("the peers' sources are not at {}: {advice}", folder.display())));
    }
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--release", "--target-dir", "target"]).current_dir(&folder);
    cargo.env("RUSTFLAGS", "-Ctarget-cpu=native").env("CFLAGS", "-O3 -DNDEBUG -march=native");
    match cargo.status() {
        Ok(status) if status.success() => {
            Ok(folder.join(format!("target/release/peer-runner{}", env::consts::EXE_SUFFIX)))
        }
        Ok(_) => Err(Error::failed("the peers did not build; Box3D needs a C compiler")),
        Err(error) => Err(Error::failed(format!("cannot run cargo to build the peers: {error}"))),
    }
}

#[derive(Deserialize)]
struct Summary {
    steps: u64,
    step_seconds: f64,
}

#[derive(Deserialize)]
struct Line {
    step: u64,
    time: f64,
    bodies: HashMap<String, BodyState>,
    #[serde(default)]
    joints: HashMap<String, JointState>,
    #[serde(default)]
    soft: HashMap<String, SoftLine>,
}

#[derive(Deserialize)]
struct SoftLine {
    positions: Vec<[f64; 3]>,
    velocities: Vec<[f32; 3]>,
}

impl Peer {
    pub fn play(&self, stage: &Stage, order: &Order) -> Result<Run> {
        let folder = tempfile::tempdir().map_err(|error| Error::failed(format!("no temporary folder: {error}")))?;
        let (scene, trace) = (folder.path().join("scene.json"), folder.path().join("trace.jsonl"));
        fs::write(&scene, stage.scene.to_plain()?.to_text(Format::Json)).map_err(Error::in_file(&scene))?;
        let mut recording = order.record.then(|| Recording::begin(&stage.start, stage.start.last_step()));

        let mut command = Command::new(&self.program);
        command.args([self.engine, "run"]).arg(&scene).arg("--json");
        command.args(["--threads", &stage.start.world().threads().to_string()]);
        let substeps = order.substeps.map_or("auto".into(), |substeps| substeps.to_string());
        command.args(["--set", &format!("solver.substeps={substeps}")]);
        if let Some(recording) = &recording {
            command.arg("--trace").arg(&trace).args(["--every", &recording.stride.to_string()]);
        }
        // Writing the trace takes longer than the steps do.
        let allowed = order.time_limit.saturating_mul(if order.record { 2 } else { 1 });
        let output = finish(command, allowed).map_err(Error::in_file(&self.program))?;
        if let Some(recording) = &mut recording {
            read_trace(&trace, recording);
        }

        let summary = output.ok_or(Run::too_slow(allowed)).and_then(|output| summary(&output, &scene));
        Ok(match summary {
            Ok(Summary { steps, step_seconds }) => {
                Run { steps, spent: Duration::from_secs_f64(step_seconds), recording, ..Run::default() }
            }
            Err(failure) => Run { failure: Some(failure), recording, ..Run::default() },
        })
    }
}

/// Nothing, if the time runs out first.
fn finish(mut command: Command, limit: Duration) -> std::io::Result<Option<Output>> {
    let (mut child, began) = (command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?, Instant::now());
    while child.try_wait()?.is_none() {
        if began.elapsed() > limit {
            return child.kill().and_then(|()| child.wait()).map(|_| None);
        }
        thread::sleep((began.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
    child.wait_with_output().map(Some)
}

fn summary(output: &Output, scene: &Path) -> Result<Summary, (Verdict, String)> {
    serde_json::from_slice(&output.stdout).ok().filter(|_| output.status.success()).ok_or_else(|| {
        let message = String::from_utf8_lossy(&output.stderr).replace(&format!("{}: ", scene.display()), "");
        let message =
            message.trim().split(", expected").next().unwrap_or_default().chars().take(200).collect::<String>();
        let is_refusal = output.status.code() == Some(2) || message.starts_with("unsupported");
        (if is_refusal { Verdict::Refused } else { Verdict::BlewUp }, message)
    })
}

/// Takes the lines that are whole: a run that failed leaves only some.
fn read_trace(path: &Path, recording: &mut Recording) {
    let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    for line in lines.skip(1).map_while(|line| serde_json::from_str::<Line>(&line).ok()) {
        let bodies = recording.start.bodies().iter().map(|(name, _)| line.bodies.get(name).copied()).collect();
        let joint = |(name, _)| line.joints.get(name).copied().unwrap_or(JointState::GONE);
        let joints = recording.start.joints().iter().map(joint).collect();
        // A trace does not say how a body has torn, so it is drawn whole.
        let soft = recording.start.soft_bodies().iter().zip(&recording.frames[0].soft).map(|((name, _), first)| {
            line.soft.get(name).map_or_else(SoftState::default, |soft| SoftState {
                positions: soft.positions.iter().map(|&point| point.into()).collect(),
                velocities: soft.velocities.iter().map(|&velocity| velocity.into()).collect(),
                topology: first.topology.clone(),
                ..SoftState::default()
            })
        });
        let soft = soft.collect();
        recording.frames.push(Frame { step: line.step, time: line.time, bodies, joints, soft, ..Frame::default() });
    }
}
