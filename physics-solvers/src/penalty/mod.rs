//! Explicit springs and dampers: every force follows from the overlaps and speeds at hand, and nothing is solved.
//!
//! This is the discrete element method (Cundall and Strack 1979). It suits granular work, and shows why the other
//! solvers exist: a stiff contact needs a substep that is short beside its period.

mod forces;
mod soft;
mod sparse;
mod stability;

use std::f32::consts::TAU;

use crate::blocks::prelude::*;
use crate::blocks::push;
use crate::blocks::{Largest, Layouts, Motion, Twist, contact, each_register, shares};
use crate::{Error, Problem, Report, Result, Solver, SolverConfig, Workers};
use forces::Springs;

pub const SETTINGS: &[&str] = &["frequency", "max_substeps"];

/// In Hz. An impact at 5 m/s sinks in by 7 mm.
const FREQUENCY: f32 = 120.0;
const MAX_SUBSTEPS: u32 = 2000;
/// The radians of a rigid row's swing in a substep. A bounce then lasts some twenty, which gets its height right.
const RESOLUTION: f32 = 0.15;

/// What a thread keeps from one batch to the next.
#[derive(Default)]
struct Scratch {
    pushes: push::Pushes,
    /// By slot: the velocities that the dampers see.
    old_velocities: Vec<Twist>,
    /// By block.
    patches: Vec<forces::PatchSprings>,
    soft: soft::Scratch,
}

#[derive(Clone)]
pub struct Penalty {
    /// Of the springs that stand in for rigid rows, in Hz.
    frequency: Option<f32>,
    max_substeps: u32,
}

impl Penalty {
    pub fn new(config: &SolverConfig) -> Result<Self> {
        let max_substeps = config.count("max_substeps", crate::blocks::MOST_SUBSTEPS)?.unwrap_or(MAX_SUBSTEPS);
        Ok(Self { frequency: config.positive("frequency")?, max_substeps })
    }

    /// The number of substeps, and the rigid rows' rate in rad/s.
    fn choose(&self, problem: &Problem<'_>) -> Result<(u32, f32)> {
        let (step, given) = (problem.step_length(), problem.given_substeps);
        let fitted = given.map_or(TAU * FREQUENCY, |count| RESOLUTION * count as f32 / step);
        let rate = self.frequency.map_or(fitted, |hertz| TAU * hertz);
        let [needed, wanted] = stability::substep_rates(problem.layouts)
            .map(|own| (step * (rate / RESOLUTION).max(own) * 0.9999).ceil().max(1.0));
        let (most, key) = given.map_or((self.max_substeps, "max_substeps"), |count| (count, "substeps"));
        if needed > most as f32 {
            let advice = format!("Raise `{key}`, shorten the step, soften the stiffest spring or pick another solver");
            return Err(Error::refused(
                "penalty",
                format!("a stable step needs {needed} substeps, and {most} are allowed. {advice}"),
            ));
        }
        Ok((given.unwrap_or((needed.max(wanted) as u32).min(most)), rate))
    }

    fn step(&self, problem: &mut Problem<'_>, scratch: &mut Scratch, workers: &Workers<'_>) -> Result<Report> {
        // Dampers on one body add up, so a body with more than two constraints lends each a part of its mass.
        shares::split_bodies(problem.layouts, 2.0, workers);
        problem.layouts.refresh_joints(false, workers);
        let (substeps, rate) = self.choose(problem)?;
        let substep = problem.cut(substeps, workers);
        let leapfrog = problem.set_particle_steps(substeps, soft::ANGLE);
        problem.layouts.particles.split();
        problem.layouts.patches.fit(&mut scratch.patches);
        problem.layouts.aim_surfaces(0.0);
        forces::choose_damping(problem.layouts, &mut scratch.patches);
        let (simd, velocity) = (workers.simd(), Shared::reading(&problem.layouts.bodies.velocity));
        problem.layouts.patches.visit_with(&mut scratch.patches, workers, |blocks, own| {
            each_register!(simd, (blocks, own), |lanes, block, own| {
                forces::find_stale(lanes, block, own, velocity, rate, substep);
            });
        });
        let mut residual = 0.0;
        // The leapfrog rule: half a kick at each end of the step, and a whole one between two moves.
        for index in 0..substeps + u32::from(leapfrog) {
            let halves = if leapfrog && (index == 0 || index == substeps) { 1 } else { 2 };
            let springs = Springs { rate, substep, elapsed: index as f32 * substep };
            problem.layouts.aim_surfaces(if index == 0 { 0.0 } else { -substep / 2.0 });
            scratch.old_velocities.clone_from(&problem.layouts.bodies.velocity);
            problem.watch_hosts(false);
            problem.integrate_velocities(halves, workers, |problem| {
                residual = push(problem, scratch, springs, halves as f32 / 2.0, workers)
            });
            if index < substeps {
                soft::substep(problem.layouts, &mut scratch.soft, workers);
                problem.advance(workers);
                problem.layouts.refresh_joints(false, workers);
            }
        }
        contact::keep_slip(problem.layouts, workers);
        let give = forces::LEEWAY / (rate * rate * substep);
        push::take_out_stale(problem, &mut scratch.pushes, give, push::Turns::AtOnce, workers);
        Ok(Report::new(substeps, substeps + 1, residual))
    }
}

impl Solver for Penalty {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report> {
        problem.with_scratch(|problem, scratch| self.step(problem, scratch, workers))
    }
}

/// Applies `share` of a substep of every constraint's force. Returns the highest speed at which a spring is working.
fn push(problem: &mut Problem<'_>, scratch: &mut Scratch, springs: Springs, share: f32, workers: &Workers<'_>) -> f32 {
    sparse::find_forces(&mut problem.layouts.sparse, &scratch.old_velocities, springs);
    crate::blocks::sparse::warm_start(problem.layouts, share, share);
    let Layouts { bodies, patches, joints, .. } = &mut *problem.layouts;
    let (before, shift) = (Shared::reading(&scratch.old_velocities), Shared::reading(&bodies.shift));
    let (simd, velocity, largest) = (workers.simd(), &mut bodies.velocity, Largest::default());
    joints.sweep(velocity, workers, |blocks, velocity| {
        each_register!(simd, blocks => largest, |lanes, block| {
            let speed = forces::of_joint(lanes, block, block.ends.read(lanes, before), springs);
            let mut change = Motion::zero(lanes);
            block.warm_start(lanes, &mut change, share);
            shares::add(lanes, &block.ends, velocity, change);
            block.count(lanes, share);
            speed
        });
    });
    patches.sweep_with(&mut scratch.patches, velocity, workers, |blocks, own, velocity| {
        each_register!(simd, (blocks, own) => largest, |lanes, block, own| {
            let (moving, moved) = (block.relative(lanes, before), block.relative(lanes, shift));
            let speed = forces::of_patch(lanes, block, own, moving, moved, springs);
            let mut change = Motion::zero(lanes);
            block.apply(lanes, &mut change, block.held(lanes, &block.axes(lanes)));
            shares::add(lanes, &block.ends, velocity, Motion::zero(lanes).plus(change, lanes.splat(share)));
            contact::count(lanes, block, share);
            speed
        });
    });
    largest.get()
}
