//! Who takes part in a comparison, and one run of a scene by one of them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use physics_world::prelude::*;
use physics_world::scene::{Scene, Simulation};

use crate::peers::Peer;
use crate::record::Recording;
use crate::results::Verdict;
use crate::{Result, example_solver};

/// A solver with its settings, or another engine, under a label.
#[derive(Clone, Debug)]
pub struct Contender {
    pub(crate) label: String,
    pub(crate) engine: Engine,
}

#[derive(Clone, Debug)]
pub(crate) enum Engine {
    /// With no solver, the scene's own.
    Ours(Option<SolverConfig>),
    Peer(Peer),
}

/// The solvers that are compared where none is named.
pub(crate) fn compared_solvers() -> Vec<String> {
    physics_avbd::register();
    physics_world::solver_names().into_iter().filter(|name| name != example_solver::NAME).collect()
}

impl From<SolverConfig> for Contender {
    fn from(solver: SolverConfig) -> Self {
        Self { label: solver.kind().into(), engine: Engine::Ours(Some(solver)) }
    }
}

impl Contender {
    /// Every registered solver, at its default settings. That includes `avbd`, and leaves out the example.
    pub fn every_solver() -> Vec<Self> {
        let solvers = compared_solvers().into_iter().filter_map(|name| name.parse::<SolverConfig>().ok());
        solvers.map(Self::from).collect()
    }

    /// Whatever each scene's own `[solver]` table says.
    pub fn as_written() -> Self {
        Self { label: "as written".into(), engine: Engine::Ours(None) }
    }

    /// Sets the name that the tables show. A solver's is its kind.
    #[must_use]
    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The name that the tables show.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// What it is, in a sentence. A solver's comes from the registry.
    pub(crate) fn method(&self) -> String {
        match &self.engine {
            Engine::Ours(Some(solver)) => physics_world::solver_description(solver.kind()).unwrap_or_default(),
            Engine::Ours(None) => "The solver and the settings that the scene's own file gives.".into(),
            Engine::Peer(_) => "Another physics engine, at its default settings.".into(),
        }
    }

    /// Runs the whole scene once. It is an error only if the run could not be tried.
    pub(crate) fn play(&self, stage: &Stage, order: &Order) -> Result<Run> {
        match &self.engine {
            Engine::Ours(solver) => Ok(play(stage, solver.as_ref(), order, |_, _| true)),
            Engine::Peer(peer) => peer.play(stage, order),
        }
    }
}

/// A scene, built once for all its runs.
pub(crate) struct Stage {
    pub scene: Scene,
    pub start: Simulation,
}

impl Stage {
    pub fn new(scene: Scene, config: WorldConfig) -> Result<Self> {
        Ok(Self { start: scene.start_with(config)?, scene })
    }
}

/// How to do one run.
#[derive(Clone, Copy)]
pub(crate) struct Order<'a> {
    /// Replaces the contender's own setting.
    pub substeps: Option<u32>,
    pub record: bool,
    /// The steps at which to keep a copy of the simulation.
    pub checkpoints: &'a [u64],
    pub time_limit: Duration,
}

impl Order<'_> {
    pub fn timing(time_limit: Duration) -> Self {
        Self { substeps: None, record: false, checkpoints: &[], time_limit }
    }
}

#[derive(Default)]
pub(crate) struct Run {
    /// Why it stopped before the end.
    pub failure: Option<(Verdict, String)>,
    pub steps: u64,
    /// Inside the steps.
    pub spent: Duration,
    pub worst_step: Option<Duration>,
    pub stages: Vec<(&'static str, Duration)>,
    pub recording: Option<Recording>,
    /// Another engine leaves none.
    pub checkpoints: Vec<Simulation>,
}

impl Run {
    /// The mean of a step.
    pub fn milliseconds(&self) -> f64 {
        1000.0 * self.spent.as_secs_f64() / self.steps.max(1) as f64
    }

    pub fn too_slow(limit: Duration) -> (Verdict, String) {
        (Verdict::TooSlow, format!("not finished in the time limit of {limit:.0?}"))
    }
}

/// Runs the scene under one of our solvers, for as long as `watch` returns true after each step,
/// whose time it is given.
pub(crate) fn play(
    stage: &Stage,
    solver: Option<&SolverConfig>,
    order: &Order,
    mut watch: impl FnMut(&Simulation, Duration) -> bool,
) -> Run {
    let (mut simulation, mut run, began) = (stage.start.clone(), Run::default(), Instant::now());
    run.recording = order.record.then(|| Recording::begin(&simulation, simulation.last_step()));
    let solver = solver.unwrap_or(simulation.world().solver()).clone();
    let solver = order.substeps.into_iter().fold(solver, SolverConfig::substeps);
    let refused = |error: physics_world::Error| (Verdict::Refused, error.to_string());
    let steps = catch_unwind(AssertUnwindSafe(|| {
        simulation.world_mut().set_solver(solver).map_err(refused)?;
        while !simulation.is_finished() {
            if order.checkpoints.contains(&simulation.step_count()) {
                run.checkpoints.push(simulation.clone());
            }
            let took = simulation.step().map_err(refused)?;
            runaway(&simulation).map_or(Ok(()), |what| Err((Verdict::BlewUp, what)))?;
            run.add_step(took, &simulation);
            if began.elapsed() > order.time_limit {
                return Err(Run::too_slow(order.time_limit));
            } else if !watch(&simulation, took) {
                break;
            }
        }
        Ok(())
    }));
    let steps = steps.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err((Verdict::BlewUp, format!("the solver panicked: {}", message.unwrap_or("it gave no reason"))))
    });
    Run { failure: steps.err(), ..run }
}

impl Run {
    pub fn add_step(&mut self, took: Duration, simulation: &Simulation) {
        self.steps += 1;
        self.spent += took;
        self.worst_step = self.worst_step.max(Some(took));
        for (i, (name, time)) in simulation.world().stats().stages().enumerate() {
            match self.stages.get_mut(i) {
                Some(stage) => stage.1 += time,
                None => self.stages.push((name, time)),
            }
        }
        if let Some(recording) = &mut self.recording {
            recording.observe(simulation, simulation.is_finished());
        }
    }
}

/// What ran away or turned non-finite in the last step, if anything did.
pub(crate) fn runaway(simulation: &Simulation) -> Option<String> {
    simulation.world().events().iter().find_map(|event| match event {
        Event::Runaway(event) => Some(format!(
            "\"{}\" ran away or turned non-finite at {:.3} s",
            simulation.body_name(event.body),
            simulation.time()
        )),
        _ => None,
    })
}
