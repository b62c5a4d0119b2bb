//! The passes of one solve over the joints and the patches.

use super::stages::{self, Duties};
use super::{DIRECT, Pgs, Scratch, factors_joints};
use crate::blocks::prelude::*;
use crate::blocks::{
    Coloured, Largest, Layouts, PatchBlock, SolverBodies, SweepSoftness, Twist, Wrench, contact, each_register, joint,
    sparse, sweep_registers, swing, with_next,
};
use crate::{Problem, Workers};

const COLD_SWEEPS: u32 = 6;

/// Unless the patches' masses change within a step, only the first warm start has to sweep them. The change of
/// velocity that their impulses make is kept for each body as its *reaction*, and later kicks just add that.
pub struct Sweeps<'a> {
    solver: &'a Pgs,
    pub(super) scratch: &'a mut Scratch,
    workers: &'a Workers<'a>,
    pub count: u32,
    pub residual: f32,
    has_relaxed: bool,
}

impl<'a> Sweeps<'a> {
    /// If the velocities are to leap, the first kick is only half a one, but its relaxing sweep counts a whole.
    pub(super) fn begin(
        solver: &'a Pgs,
        scratch: &'a mut Scratch,
        problem: &mut Problem<'_>,
        leapfrog: bool,
        workers: &'a Workers<'a>,
    ) -> Self {
        if !solver.warm_start {
            problem.layouts.forget_impulses(workers);
        }
        let sweeps = Self { solver, scratch, workers, count: 0, residual: 0.0, has_relaxed: false };
        if !problem.updates_contact_masses() {
            let (Layouts { bodies, patches, .. }, reactions) = (&mut *problem.layouts, &mut sweeps.scratch.reactions);
            bodies.zeroed(reactions);
            apply_held(patches, reactions, 1.0, leapfrog, workers);
        }
        if !factors_joints(problem) {
            problem.layouts.condense_joints();
        }
        problem.layouts.refresh_joints(false, workers);
        problem.layouts.note_joint_errors(workers);
        if factors_joints(problem) {
            let direct = &mut sweeps.scratch.direct;
            (direct.is_only_mode, direct.takes_patches) = (solver.always_direct, problem.mode() == DIRECT);
            direct.analyse(problem.layouts);
            direct.read_rows(problem.layouts, workers);
            direct.stop_flexing(problem.layouts, workers);
            direct.note_swings(problem.layouts, workers);
        } else {
            swing::note_speeds(problem.layouts, workers);
        }
        sweeps
    }

    /// Writes the joints' rows at the poses that a move has led to.
    pub fn refresh(&mut self, problem: &mut Problem<'_>) {
        problem.layouts.refresh_joints(true, self.workers);
        if factors_joints(problem) {
            if self.scratch.direct.correct(problem.layouts, self.workers) {
                problem.layouts.refresh_joints(false, self.workers);
            }
            self.scratch.direct.read_rows(problem.layouts, self.workers);
        }
    }

    /// Applies `halves` halves of a substep of the outside forces and of those that the constraints hold.
    pub fn integrate_velocities(&mut self, problem: &mut Problem<'_>, halves: u32) {
        let (workers, simd, share) = (self.workers, self.workers.simd(), halves as f32 / 2.0);
        let first = self.count == 0 && halves == 1;
        if !self.solver.warm_start && halves == 2 {
            problem.layouts.forget_impulses(workers);
            problem.layouts.bodies.zeroed(&mut self.scratch.reactions);
        }
        problem.integrate_velocities(halves, workers, |problem| {
            sparse::warm_start(problem.layouts, share, if first { -0.5 } else { 0.0 });
            let has_reactions = !problem.updates_contact_masses();
            let Layouts { bodies, joints, patches, .. } = &mut *problem.layouts;
            if !has_reactions {
                apply_held(patches, &mut bodies.velocity, share, first, workers);
            } else if !patches.is_empty() {
                SolverBodies::add_scaled(&mut bodies.velocity, &self.scratch.reactions, share, workers);
            }
            joints.sweep(&mut bodies.velocity, workers, |blocks, velocity| {
                sweep_registers!(simd, blocks, velocity => Largest::default(), |lanes, block, motion| {
                    block.warm_start(lanes, &mut motion, share);
                    if first {
                        block.count(lanes, -0.5);
                    }
                    lanes.splat(0.0)
                });
            });
        });
    }

    /// The sweeps before the move.
    pub fn solve(&mut self, problem: &mut Problem<'_>, softnesses: [SweepSoftness; 2]) {
        self.pass(problem, softnesses, false);
    }

    /// Measures the gaps after the move and counts the substep's impulses, with sweeps if it is to `solve`.
    pub fn relax(&mut self, problem: &mut Problem<'_>, softness: SweepSoftness, solve: bool) {
        if solve {
            self.residual = 0.0;
            self.pass(problem, [softness; 2], true);
        }
        if !solve || factors_joints(problem) {
            self.count_joints(problem);
        }
        if !solve || problem.mode() == DIRECT {
            self.only_measure(problem);
        }
        sparse::count(&mut problem.layouts.sparse);
    }

    /// Whether the direct solve has all the rows. It adds no speed that a relaxing pass would have to remove.
    pub fn all_direct(problem: &Problem<'_>) -> bool {
        problem.mode() == DIRECT && problem.layouts.sparse.is_empty() && problem.layouts.particles.is_empty()
    }

    /// Goes over the contacts and the joints, each with its softness. The pass that `relaxes` also measures the gaps.
    fn pass(&mut self, problem: &mut Problem<'_>, [contacts, joints]: [SweepSoftness; 2], relaxes: bool) {
        let (&Pgs { iterations, joint_iterations, .. }, is_direct) = (self.solver, problem.mode() == DIRECT);
        problem.layouts.aim_surfaces(contacts.lead);
        // With no warm start, the first relaxing pass has to find all the friction, which one sweep cannot.
        let is_first = relaxes && !std::mem::replace(&mut self.has_relaxed, true);
        let iterations = if is_first && problem.cold && !is_direct { iterations.max(COLD_SWEEPS) } else { iterations };
        let mut rounds = sparse::rounds(&problem.layouts.sparse, joint_iterations).max(iterations);
        let factors_joints = factors_joints(problem);
        if !factors_joints {
            let blocks = problem.layouts.joints.blocks().iter();
            rounds = blocks.map(|block| joint::sweeps_of(block, joint_iterations)).fold(rounds, u32::max);
        }
        for round in 0..rounds {
            let Layouts { bodies, sparse, .. } = &mut *problem.layouts;
            sparse::sweep(sparse, &mut bodies.velocity, None, joints, [round, joint_iterations]);
            if !factors_joints {
                self.sweep_joints(problem, joints, round, relaxes);
            }
            if round < iterations {
                self.patches(
                    problem,
                    contacts,
                    relaxes && round == 0,
                    relaxes && !is_direct && round + 1 == iterations,
                );
            }
            // That sweep has given a first guess of which points push.
            if factors_joints {
                self.scratch.direct.solve(problem.layouts, joints, self.workers);
            }
        }
        self.count += rounds;
    }

    fn sweep_joints(&mut self, problem: &mut Problem<'_>, softness: SweepSoftness, round: u32, count: bool) {
        let (simd, usual, largest) = (self.workers.simd(), self.solver.joint_iterations, Largest::default());
        problem.layouts.joints.sweep(&mut problem.layouts.bodies.velocity, self.workers, |blocks, velocity| {
            in_lanes!(simd, token => {
                let (mut room, mut most) = (Default::default(), Lanes::first_of(token).splat(0.0));
                for (block, next) in with_next(blocks, |block| block.swept_bytes()) {
                    let (sweeps, len) = (joint::sweeps_of(block, usual), block.len());
                    if round >= sweeps {
                        continue;
                    }
                    next.fetch_part(0, 1);
                    let change = stages::project_joints(token, block, velocity, softness, &mut room);
                    for lanes in Lanes::covering(token, if count && round + 1 == sweeps { len } else { 0 }) {
                        block.count(lanes, 1.0);
                        most = lanes.max(change, most);
                    }
                }
                largest.note(most.as_slice());
            });
        });
        self.residual = self.residual.max(largest.get());
    }

    fn patches(&mut self, problem: &mut Problem<'_>, softness: SweepSoftness, measure: bool, count: bool) {
        let has_reactions = !problem.updates_contact_masses();
        let Layouts { bodies, patches, .. } = &mut *problem.layouts;
        if patches.is_empty() {
            return;
        }
        // The reactions gain what the sweep changes.
        if has_reactions {
            SolverBodies::add_scaled(&mut self.scratch.reactions, &bodies.velocity, -1.0, self.workers);
        }

        let (simd, largest) = (self.workers.simd(), Largest::default());
        let duties =
            Duties { shift: measure.then(|| Shared::reading(&bodies.shift)), residual: count.then_some(&largest) };
        // The usual kinds of sweep are compiled with their flags known.
        patches.sweep(&mut bodies.velocity, self.workers, |blocks, velocity| match softness {
            SweepSoftness { springs: true, friction: false, spares_stale: true, .. } => in_lanes!(simd, token => {
                let softness = SweepSoftness { springs: true, friction: false, spares_stale: true, ..softness };
                stages::sweep_patches(token, blocks, velocity, softness, Duties::default())
            }),
            SweepSoftness { springs: true, .. } => in_lanes!(simd, token => {
                stages::sweep_patches(token, blocks, velocity, SweepSoftness { springs: true, ..softness }, Duties::default())
            }),
            SweepSoftness { substep, lead, .. } => in_lanes!(simd, token => {
                stages::sweep_patches(token, blocks, velocity, SweepSoftness { lead, ..SweepSoftness::relax(substep, false) }, duties)
            }),
        });
        if count {
            self.residual = self.residual.max(largest.get());
        }
        if has_reactions {
            SolverBodies::add_scaled(&mut self.scratch.reactions, &bodies.velocity, 1.0, self.workers);
        }
    }

    fn count_joints(&self, problem: &mut Problem<'_>) {
        let (simd, joints) = (self.workers.simd(), &mut problem.layouts.joints);
        joints.visit(self.workers, |blocks| each_register!(simd, blocks, |lanes, block| block.count(lanes, 1.0)));
    }

    fn only_measure(&self, problem: &mut Problem<'_>) {
        let Layouts { bodies, patches, .. } = &mut *problem.layouts;
        let (simd, shift) = (self.workers.simd(), Shared::reading(&bodies.shift));
        patches.visit(self.workers, |blocks| {
            each_register!(simd, blocks, |lanes, block| {
                contact::measure(lanes, block, shift);
                contact::count(lanes, block, 1.0);
            });
        });
    }
}

/// Gives `velocities` a `share` of what the patches hold. Before a `half_kick`, the half that it lacks comes off their totals.
fn apply_held(
    patches: &mut Coloured<PatchBlock, 2>,
    velocities: &mut [Twist],
    share: f32,
    half_kick: bool,
    workers: &Workers<'_>,
) {
    let simd = workers.simd();
    patches.sweep(velocities, workers, |blocks, velocities| {
        each_register!(simd, blocks, |lanes, block| {
            let (Wrench { linear, angular }, share) = (block.held(lanes, &block.axes(lanes)), lanes.splat(share));
            let wrench = Wrench { linear: linear.scaled(share), angular: angular.scaled(share) };
            block.ends.push(lanes, velocities, &block.arms, wrench);
            if half_kick {
                contact::count(lanes, block, -0.5);
            }
        });
    });
}
