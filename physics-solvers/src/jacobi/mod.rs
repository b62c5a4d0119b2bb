//! Projected Jacobi: every constraint reads the same velocities, so their order does not matter.
//!
//! A body with `n` constraints is split into `n` shares, one for each to push on, and the shares' velocities are
//! then averaged (Tonge et al. 2012). That bounds the system from above, so the iteration cannot overshoot. It is
//! slow by itself, so each constraint also carries Nesterov momentum, which it drops when a step turns against it.
//!
//! The colours only keep two threads from adding to one body at once. No constraint sees another's result.

mod momentum;
mod soft;

use crate::blocks::prelude::*;
use crate::blocks::shares::{add, split_bodies};
use crate::blocks::{
    Largest, Layouts, Motion, SweepSoftness, Twist, Wrench, contact, each_register, impact, joint, push, sparse,
    sweep_registers, swing,
};
use crate::{Problem, Report, Result, Solver, SolverConfig, Workers};

pub const SETTINGS: &[&str] = &["momentum", "joint_iterations"];

const SUBSTEPS: u32 = 4;
const ITERATIONS: u32 = 6;
/// The frequency of the rigid rows as a share of the substep rate. A share of a body is lighter than the body, and
/// yields more, so they are stiffer than under `pgs`.
const CONTACT_RATE: f32 = 0.25;
const CONTACT_DAMPING: f32 = 10.0;
const JOINT_RATE: f32 = 0.5;
const JOINT_DAMPING: f32 = 4.0;

/// What a thread keeps from one batch to the next.
#[derive(Default)]
struct Scratch {
    /// By slot: the velocities that every constraint reads in a sweep.
    old_velocities: Vec<Twist>,
    earlier: momentum::Earlier,
    pushes: push::Pushes,
    soft: soft::Scratch,
}

#[derive(Clone)]
pub struct Jacobi {
    iterations: u32,
    joint_iterations: u32,
    momentum: bool,
}

impl Jacobi {
    pub fn new(config: &SolverConfig) -> Result<Self> {
        let iterations = config.iteration_count().unwrap_or(ITERATIONS);
        let joint_iterations = config.count("joint_iterations", 10_000)?.unwrap_or(iterations).max(1);
        Ok(Self { iterations, joint_iterations, momentum: config.flag("momentum")?.unwrap_or(true) })
    }

    /// Iterates toward `softnesses`, for contacts and for joints. Returns the number of sweeps and the residual.
    fn iterate(
        &self,
        problem: &mut Problem<'_>,
        scratch: &mut Scratch,
        softnesses: [SweepSoftness; 2],
        workers: &Workers<'_>,
    ) -> (u32, f32) {
        problem.layouts.aim_surfaces(softnesses[0].lead);
        let (Layouts { bodies, patches, joints, sparse, .. }, Scratch { old_velocities: old, earlier, .. }) =
            (&mut *problem.layouts, scratch);
        let (simd, usual) = (workers.simd(), self.joint_iterations);
        let rounds = joints.blocks().iter().map(|block| joint::sweeps_of(block, usual)).fold(self.iterations, u32::max);
        let (rounds, mut residual) = (rounds.max(sparse::rounds(sparse, usual)), 0.0);
        for round in 0..rounds {
            bodies.copy_velocities(old, workers);
            sparse::sweep(sparse, &mut bodies.velocity, Some(old), softnesses[1], [round, usual]);
            let (old, new, largest) = (Shared::reading(old), &mut bodies.velocity, Largest::default());
            joints.sweep_with(&mut earlier.joints, new, workers, |blocks, earlier, new| {
                sweep_registers!(simd, (blocks, earlier), new => largest, |lanes, block, earlier, whole| {
                    let (sweeps, mut residual) = (joint::sweeps_of(block, usual), lanes.splat(0.0));
                    if round < sweeps {
                        let mut change = Motion::zero(lanes);
                        let start = momentum::of_joint(lanes, block);
                        block.warm_start(lanes, &mut change, -1.0);
                        residual = joint::project(lanes, block, &mut block.ends.read(lanes, old), softnesses[1]);
                        momentum::carry_joint(lanes, block, earlier, start, self.carry(round, sweeps));
                        block.warm_start(lanes, &mut change, 1.0);
                        whole = whole.plus(block.ends.on_whole(lanes, change), lanes.splat(1.0));
                    }
                    residual
                });
            });
            if round < self.iterations {
                patches.sweep_with(&mut earlier.patches, new, workers, |blocks, earlier, new| {
                    sweep_registers!(simd, (blocks, earlier), new => largest, |lanes, block, earlier, whole| {
                        let (axes, mut change) = (block.axes(lanes), Motion::zero(lanes));
                        let (before, start) = (block.held(lanes, &axes), momentum::of_patch(lanes, block));
                        let residual = contact::project(lanes, block, &mut block.ends.read(lanes, old), softnesses[0]);
                        momentum::carry_patch(lanes, block, earlier, start, self.carry(round, self.iterations));
                        let after = block.held(lanes, &axes);
                        let gained = Wrench { linear: after.linear - before.linear, angular: after.angular - before.angular };
                        block.apply(lanes, &mut change, gained);
                        whole = whole.plus(block.ends.on_whole(lanes, change), lanes.splat(1.0));
                        residual
                    });
                });
            }
            residual = largest.get();
        }
        (rounds, residual)
    }

    /// Nesterov's share of the last step that is taken again. The last round takes none, so that it ends in bounds.
    fn carry(&self, round: u32, rounds: u32) -> f32 {
        if self.momentum && round + 1 < rounds { round as f32 / (round + 3) as f32 } else { 0.0 }
    }

    fn step(&self, problem: &mut Problem<'_>, scratch: &mut Scratch, workers: &Workers<'_>) -> Result<Report> {
        let substeps = problem.substeps(SUBSTEPS);
        let substep = problem.cut(substeps, workers);
        problem.defer_slow_turns(substeps);
        let leapfrog = problem.set_particle_steps(substeps, soft::ANGLE);
        problem.layouts.particles.split();
        scratch.earlier.fit(problem.layouts);
        let softnesses = [
            SweepSoftness {
                friction: true,
                spares_stale: true,
                ..SweepSoftness::soft(
                    substep,
                    CONTACT_RATE * problem.context.stiffness_scale / substep,
                    CONTACT_DAMPING,
                )
            },
            SweepSoftness::soft(substep, JOINT_RATE * problem.context.stiffness_scale / substep, JOINT_DAMPING),
        ];
        split_bodies(problem.layouts, 1.0, workers);
        problem.layouts.condense_joints();
        problem.layouts.refresh_joints(false, workers);
        swing::note_speeds(problem.layouts, workers);
        let mut report = Report::new(substeps, 0, 0.0);
        for index in 0..substeps {
            let (halves, last) = (if leapfrog && index == 0 { 1 } else { 2 }, leapfrog && index + 1 == substeps);
            impact::resolve(problem, halves, workers);
            problem.watch_hosts(true);
            integrate_velocities(problem, halves, if halves == 1 { -0.5 } else { 0.0 }, workers);
            report.sweeps += self.iterate(problem, scratch, softnesses, workers).0;
            soft::substep(
                problem.layouts,
                &mut scratch.soft,
                self.iterations,
                |round, rounds| self.carry(round, rounds),
                workers,
            );

            problem.advance(workers);
            problem.layouts.refresh_joints(true, workers);
            measure(problem.layouts, workers);
            let mut window = substep;
            if last {
                integrate_velocities(problem, 1, 0.0, workers);
                window = problem.extend_last_substep(workers);
            }
            let (sweeps, residual) = self.iterate(problem, scratch, [SweepSoftness::relax(window, last); 2], workers);
            (report.sweeps, report.residual) = (report.sweeps + sweeps, residual);
            count(problem.layouts, workers);
            sparse::count(&mut problem.layouts.sparse);
        }
        push::take_out_stale(problem, &mut scratch.pushes, softnesses[0].give(), push::Turns::AtOnce, workers);
        Ok(report)
    }
}

impl Solver for Jacobi {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report> {
        problem.with_scratch(|problem, scratch| self.step(problem, scratch, workers))
    }

    fn follows_effort(&self) -> bool {
        true
    }
}

/// Applies `halves` halves of a substep of the outside forces and of those that the constraints hold. The totals
/// get a whole substep of the latter later, and `uncounted` of them now.
fn integrate_velocities(problem: &mut Problem<'_>, halves: u32, uncounted: f32, workers: &Workers<'_>) {
    let (simd, share) = (workers.simd(), halves as f32 / 2.0);
    problem.integrate_velocities(halves, workers, |problem| {
        sparse::warm_start(problem.layouts, share, uncounted);
        let velocity = &mut problem.layouts.bodies.velocity;
        problem.layouts.joints.sweep(velocity, workers, |blocks, velocity| {
            each_register!(simd, blocks, |lanes, block| {
                let mut change = Motion::zero(lanes);
                block.warm_start(lanes, &mut change, share);
                add(lanes, &block.ends, velocity, change);
                block.count(lanes, uncounted);
            });
        });
        problem.layouts.patches.sweep(velocity, workers, |blocks, velocity| {
            each_register!(simd, blocks, |lanes, block| {
                let mut change = Motion::zero(lanes);
                block.apply(lanes, &mut change, block.held(lanes, &block.axes(lanes)));
                add(lanes, &block.ends, velocity, Motion::zero(lanes).plus(change, lanes.splat(share)));
                contact::count(lanes, block, uncounted);
            });
        });
    });
}

fn measure(Layouts { bodies, patches, .. }: &mut Layouts, workers: &Workers<'_>) {
    let (simd, shift) = (workers.simd(), Shared::reading(&bodies.shift));
    patches.visit(workers, |blocks| each_register!(simd, blocks, |lanes, block| contact::measure(lanes, block, shift)));
}

fn count(Layouts { patches, joints, .. }: &mut Layouts, workers: &Workers<'_>) {
    let simd = workers.simd();
    joints.visit(workers, |blocks| each_register!(simd, blocks, |lanes, block| block.count(lanes, 1.0)));
    patches.visit(workers, |blocks| each_register!(simd, blocks, |lanes, block| contact::count(lanes, block, 1.0)));
}
