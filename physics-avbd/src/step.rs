//! One step: the substeps, and the sweeps of each.

use physics_solvers::blocks::{Layouts, Shared, StepContext, add_vectors, impact};
use physics_solvers::{Problem, Report, Workers};

use crate::ends::ANCHORS;
use crate::graph::{Graph, bit};
use crate::islands::Drift;
use crate::kinds::{Constraints, Pass};
use crate::penalty::{Phase, Substep};
use crate::sag::{self, Sag};
use crate::vertices::Vertices;

const SUBSTEPS: u32 = 4;
/// The most radians through which an elastic element may ring in a substep.
const ANGLE: f32 = 1.0;

/// What a thread keeps from one batch to the next.
#[derive(Default)]
pub struct Scratch {
    graph: Graph,
    constraints: Constraints,
    bodies: Vertices<2>,
    particles: Vertices<1>,
    drift: Drift,
    /// Whether any island has several vertices.
    can_drift: bool,
    /// By island.
    sags: Vec<Sag>,
}

/// Takes a batch through the step, with this many `sweeps` in each substep.
pub fn take(problem: &mut Problem<'_>, scratch: &mut Scratch, sweeps: u32, workers: &Workers<'_>) -> Report {
    let (mut substeps, has_particles) = (problem.substeps(SUBSTEPS), !problem.layouts.particles.is_empty());
    let mut length = problem.cut(substeps, workers);
    if has_particles {
        // Bodies and particles descend together, so the bodies take the particles' small steps too.
        problem.set_particle_steps(substeps, ANGLE);
        substeps *= problem.layouts.particles.count;
        problem.layouts.particles.own_steps = false;
        length = problem.cut(substeps, workers);
    }
    scratch.arrange(problem.layouts);
    problem.layouts.refresh_joints(false, workers);

    let (mut stale, mut residual, StepContext { stiffness_scale, gravity, step, .. }) = (0.0, 0.0, problem.context);
    let (firmness, fall) = (stiffness_scale * stiffness_scale, gravity.norm() * length);
    let usual = Substep { length, share: 1.0, phase: Phase::Move, step, fall, sweeps, firmness };
    // The leapfrog rule: half a kick at each end of the step. Particles take whole ones, in their far shorter steps.
    let solves = substeps + u32::from(!has_particles);
    for index in 0..solves {
        let phase = if index < substeps { Phase::Move } else { Phase::End };
        let halves = if !has_particles && (index == 0 || phase == Phase::End) { 1 } else { 2 };
        let substep = Substep { share: halves as f32 / 2.0, phase, ..usual };
        if phase == Phase::Move {
            impact::resolve(problem, halves, workers);
        }
        problem.layouts.aim_surfaces(if phase == Phase::Move { length / 2.0 } else { 0.0 });
        stale = scratch.prepare(problem.layouts, substep, workers);
        scratch.kick(problem, halves, workers);
        scratch.descend(problem.layouts, substep, workers);
        residual = scratch.constraints.pass(Pass::Finish, problem.layouts, substep, workers);
        if phase == Phase::Move {
            problem.advance(workers);
            problem.layouts.bodies.write_inertias(workers);
            problem.layouts.refresh_joints(true, workers);
        }
    }
    if substeps > SUBSTEPS {
        sag::report(problem, &scratch.constraints, &scratch.drift, &mut scratch.sags);
    }
    if stale > 0.0 {
        scratch.separate(problem.layouts, Substep { phase: Phase::Separate, ..usual }, workers);
    }
    if has_particles {
        // The steps were the particles' own choice, so they may ask for another try with shorter ones.
        problem.layouts.particles.own_steps = true;
    }
    Report::new(substeps, solves * sweeps, residual)
}

impl Scratch {
    fn arrange(&mut self, layouts: &Layouts) {
        self.constraints.arrange(layouts, &mut self.graph);
        self.bodies.arrange(&self.graph, 0..self.graph.first_particle);
        self.particles.arrange(&self.graph, self.graph.first_particle..self.graph.colours.len());
        self.can_drift = self.drift.arrange(&self.graph);
    }

    /// Chooses the terms of a substep. Returns the deepest stale overlap, in m or rad.
    fn prepare(&mut self, layouts: &mut Layouts, substep: Substep, workers: &Workers<'_>) -> f32 {
        if !layouts.particles.is_empty() {
            layouts.particles.hosts.follow(&layouts.bodies);
            layouts.particles.follow_links(workers);
        }
        self.constraints.pass(Pass::Prepare, layouts, substep, workers)
    }

    /// Adds `halves` halves of a substep of the outside forces, which gives the free velocities.
    fn kick(&mut self, problem: &mut Problem<'_>, halves: u32, workers: &Workers<'_>) {
        self.bodies.remember(&problem.layouts.bodies.velocity);
        problem.integrate_velocities(halves, workers, |_| {});
        if !problem.layouts.particles.is_empty() {
            self.particles.remember(&problem.layouts.particles.velocity);
            problem.layouts.particles.integrate_velocities(workers);
        }
    }

    /// Turns the free velocities into those that the constraints allow. The last dual step is left to the caller.
    fn descend(&mut self, layouts: &mut Layouts, substep: Substep, workers: &Workers<'_>) {
        let Self { graph, constraints, bodies, particles, drift, can_drift, .. } = self;
        let (mass, incident) = (Shared::reading(&layouts.bodies.mass), (&*graph, &constraints.ends[..]));
        bodies.begin(&mut layouts.bodies.velocity, mass, incident, substep, workers);
        particles.begin(&mut layouts.particles.velocity, mass, incident, substep, workers);
        for sweep in 0..substep.sweeps {
            for colour in 0..graph.colour_count {
                // The dual step after a sweep reads the same velocities as the first colour of the next.
                let is_due = sweep > 0 && colour == 0 && substep.phase != Phase::Separate;
                let pass = if is_due { Pass::Update(bit(colour)) } else { Pass::Push(bit(colour)) };
                constraints.pass(pass, layouts, substep, workers);
                let incident = (&*graph, &constraints.ends[..]);
                bodies.descend(colour, &mut layouts.bodies.velocity, incident, workers);
                particles.descend(colour, &mut layouts.particles.velocity, incident, workers);
            }
        }
        if *can_drift {
            constraints.pass(Pass::Push(ANCHORS), layouts, substep, workers);
            drift.begin(graph, &constraints.ends);
            bodies.add_gains(drift, graph, 0);
            particles.add_gains(drift, graph, graph.first_particle);
            drift.apply(&mut layouts.bodies.velocity, &mut layouts.particles.velocity, graph.first_particle);
        }
    }

    /// Takes out stale overlaps.
    fn separate(&mut self, layouts: &mut Layouts, substep: Substep, workers: &Workers<'_>) {
        let has_particles = !layouts.particles.is_empty();
        self.bodies.stop(&mut layouts.bodies.velocity);
        if has_particles {
            self.particles.stop(&mut layouts.particles.velocity);
        }
        self.prepare(layouts, substep, workers);
        self.descend(layouts, substep, workers);
        let moves = self.bodies.resume(&mut layouts.bodies.velocity, substep.length);
        layouts.bodies.displace(moves, workers);
        layouts.refresh_joints(false, workers);
        if has_particles {
            let moves = self.particles.resume(&mut layouts.particles.velocity, substep.length);
            add_vectors(&mut layouts.particles.shift, moves, 1.0, workers);
            layouts.particles.hosts.follow(&layouts.bodies);
        }
    }
}
