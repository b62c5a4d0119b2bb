//! Extended position-based dynamics, in small steps (Macklin et al. 2016 and 2019; Müller et al. 2020).
//!
//! Each substep moves the bodies as if they were free, and then projects each constraint at the pose where they
//! land. The corrections become velocity. Nothing is warm started: stiffness comes from the substep's shortness.
//! A last pass over the contacts takes out the speed that being pushed from an overlap would leave.
//!
//! Corrections are kept apart from the poses, and divided by the substep, so that none is lost to rounding.

mod motor;
mod project;
mod soft;

use crate::blocks::prelude::*;
use crate::blocks::push;
use crate::blocks::{
    JointBlock, Largest, Layouts, Order, SolverBodies, Twist, contact, each_register, impact, joint, no_states, sparse,
    sweep_registers,
};
use crate::{Problem, Report, Result, Solver, SolverConfig, Workers};

pub const SETTINGS: &[&str] = &["joint_iterations"];

const SUBSTEPS: u32 = 16;

/// What a thread keeps from one batch to the next.
#[derive(Default)]
struct Scratch {
    pushes: push::Pushes,
    /// By slot: the corrections of a substep, divided by its length.
    corrections: Vec<Twist>,
    /// By slot: the same as displacements.
    moves: Vec<Twist>,
    /// By block of patches.
    states: Vec<project::PatchState>,
    /// By slot: how far the particles had moved before the present small step.
    old_shifts: Vec<[Quad; 1]>,
}

#[derive(Clone)]
pub struct Xpbd {
    iterations: u32,
    joint_iterations: u32,
}

impl Xpbd {
    pub fn new(config: &SolverConfig) -> Result<Self> {
        let iterations = config.iteration_count().unwrap_or(1);
        Ok(Self {
            iterations,
            joint_iterations: config.count("joint_iterations", 10_000)?.unwrap_or(iterations).max(1),
        })
    }

    /// Corrects the poses and the velocities. Returns the number of sweeps.
    fn correct(&self, problem: &mut Problem<'_>, scratch: &mut Scratch, elapsed: f32, workers: &Workers<'_>) -> u32 {
        let stiffness_scale = problem.context.stiffness_scale;
        let (layouts, Scratch { corrections, moves, states, .. }) = (&mut *problem.layouts, scratch);
        layouts.forget_impulses(workers);
        layouts.refresh_joints(false, workers);
        let Layouts { bodies, patches, joints, sparse, clock, .. } = layouts;
        bodies.zeroed(corrections);
        let (simd, usual, substep) = (workers.simd(), self.joint_iterations, clock.substep);
        let (velocity, shift) = (Shared::reading(&bodies.velocity), Shared::reading(&bodies.shift));
        let rounds = joints.blocks().iter().map(|block| joint::sweeps_of(block, usual)).fold(self.iterations, u32::max);
        let rounds = rounds.max(sparse::rounds(sparse, usual));
        for round in 0..rounds {
            sparse::correct(sparse, &bodies.velocity, corrections, substep, [round, usual]);
            let project = |blocks: &mut [JointBlock], own: Exclusive<'_, 2>| {
                sweep_registers!(simd, blocks, own => Largest::default(), |lanes, block, correction| {
                    let sweeps = joint::sweeps_of(block, usual);
                    if round < sweeps {
                        project::joint(lanes, block, &mut correction, velocity, substep, stiffness_scale);
                    }
                    lanes.splat(0.0)
                });
            };
            // There and back. A sweep in one direction only passes errors round a hub, and as velocity they grow.
            joints.sweep(corrections, workers, project);
            joints.sweep_in(Order::Backward, no_states(), [corrections], workers, &|blocks, _, [own]| {
                project(blocks, own)
            });
            if round < self.iterations {
                patches.sweep_with(states, corrections, workers, |blocks, states, own| {
                    sweep_registers!(simd, (blocks.all_bytes, states), own => Largest::default(), |lanes, block, state, correction| {
                        project::patch(lanes, block, state, &mut correction, [shift, velocity], substep, elapsed);
                        lanes.splat(0.0)
                    });
                });
            }
        }
        sparse::count(sparse);
        SolverBodies::add_scaled(&mut bodies.velocity, corrections, 1.0, workers);
        let velocity = Shared::reading(&bodies.velocity);
        joints.visit(workers, |blocks| {
            each_register!(simd, blocks, |lanes, block| motor::add_slips(lanes, block, velocity, substep));
        });
        bodies.zeroed(moves);
        SolverBodies::add_scaled(moves, corrections, substep, workers);
        bodies.displace(moves, workers);
        rounds
    }

    fn step(&self, problem: &mut Problem<'_>, scratch: &mut Scratch, workers: &Workers<'_>) -> Result<Report> {
        let substeps = problem.substeps(SUBSTEPS);
        let substep = problem.cut(substeps, workers);
        problem.set_particle_steps(substeps, soft::ANGLE);
        problem.defer_slow_turns(substeps);
        problem.layouts.condense_joints();
        problem.layouts.closes_gaps = true;
        let (simd, step) = (workers.simd(), problem.step_length());
        problem.layouts.patches.fit(&mut scratch.states);
        problem.layouts.patches.visit_with(&mut scratch.states, workers, |blocks, states| {
            each_register!(simd, (blocks, states), |lanes, block, state| project::find_stale(
                lanes, block, state, substep, step
            ));
        });
        problem.layouts.refresh_joints(false, workers);
        let mut report = Report::new(substeps, 0, 0.0);
        for index in 1..=substeps {
            impact::resolve(problem, 2, workers);
            problem.watch_hosts(false);
            problem.accelerate(workers);
            soft::substep(problem.layouts, &mut scratch.old_shifts, self.iterations, workers);
            problem.advance(workers);
            report.sweeps += self.correct(problem, scratch, index as f32 * substep, workers) + 1;
            problem.layouts.aim_surfaces(0.0);
            report.residual = solve_velocities(problem.layouts, scratch, workers);
        }
        contact::keep_slip(problem.layouts, workers);
        // A load holds no more overlap than it would move its bodies in a substep or two.
        let give = 2.0 * substep;
        push::take_out_stale(problem, &mut scratch.pushes, give, push::Turns::InOrder, workers);
        // The joints' errors are judged at the corrected poses.
        problem.layouts.refresh_joints(false, workers);
        Ok(report)
    }
}

impl Solver for Xpbd {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report> {
        problem.with_scratch(|problem, scratch| self.step(problem, scratch, workers))
    }

    fn follows_effort(&self) -> bool {
        true
    }

    /// With no warm start, what gravity adds in a substep gets partly through.
    fn creep(&self) -> f32 {
        0.01
    }
}

/// The pass over the velocities. Returns its residual.
fn solve_velocities(
    Layouts { bodies, patches, joints, clock, .. }: &mut Layouts,
    scratch: &mut Scratch,
    workers: &Workers<'_>,
) -> f32 {
    let (simd, largest) = (workers.simd(), Largest::default());
    patches.sweep_with(&mut scratch.states, &mut bodies.velocity, workers, |blocks, states, velocity| {
        sweep_registers!(simd, (blocks.all_bytes, states), velocity => largest, |lanes, block, state, motion| {
            let residual = project::solve_velocities(lanes, block, state, &mut motion);
            contact::count(lanes, block, 1.0);
            residual
        });
    });
    let substep = clock.substep;
    joints.sweep(&mut bodies.velocity, workers, |blocks, velocity| {
        each_register!(simd, blocks, |lanes, block| {
            let has_dampers = project::has_dampers(block);
            if has_dampers || project::is_at_limit(lanes, block) {
                let mut motion = block.ends.read(lanes, velocity);
                if has_dampers {
                    project::damp(lanes, block, &mut motion, substep);
                }
                project::rest_on_limits(lanes, block, &mut motion, substep);
                block.ends.write(lanes, velocity, motion);
            }
            block.count(lanes, 1.0);
        });
    });
    largest.get()
}
