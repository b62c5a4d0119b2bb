//! The passes of one solve over the joints and the patches.

use super::{DIRECT, Pgs, Scratch};
use crate::blocks::prelude::*;
use crate::blocks::{
    Largest, Layouts, SolverBodies, SweepSoftness, Twist, contact, each_register, joint, sparse, sweep_registers,
};
use crate::{Problem, Workers};

const COLD_SWEEPS: u32 = 6;

/// The patches' rows do not change within a step, so only the first warm start has to sweep them. The change of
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
        if problem.mode() == DIRECT {
            scratch.direct.analyse(problem.layouts);
        }
        let mut sweeps = Self { solver, scratch, workers, count: 0, residual: 0.0, has_relaxed: false };
        sweeps.find_reaction(problem, if leapfrog { -0.5 } else { 0.0 });
        sweeps.refresh(problem, false);
        if problem.mode() == DIRECT {
            sweeps.scratch.direct.stop_flexing(problem.layouts, workers);
        }
        sweeps
    }

    /// The totals get `uncounted` of what the patches hold.
    fn find_reaction(&mut self, problem: &mut Problem<'_>, uncounted: f32) {
        let (layouts, reaction, workers) = (&mut *problem.layouts, &mut self.scratch.reactions, self.workers);
        layouts.bodies.zeroed(reaction);
        let simd = workers.simd();
        layouts.patches.sweep(reaction, workers, |blocks, reaction| {
            sweep_registers!(simd, blocks, reaction => Largest::default(), |lanes, block, motion| {
                block.apply(lanes, &mut motion, block.held(lanes, &block.axes(lanes)));
                if uncounted != 0.0 {
                    contact::count(lanes, block, uncounted);
                }
                lanes.splat(0.0)
            });
        });
    }

    /// Writes the joints' rows at the current poses.
    pub fn refresh(&mut self, problem: &mut Problem<'_>, just_moved: bool) {
        problem.layouts.refresh_joints(just_moved, self.workers);
        if problem.mode() == DIRECT {
            if just_moved && self.scratch.direct.correct(problem.layouts, self.workers) {
                problem.layouts.refresh_joints(false, self.workers);
            }
            self.scratch.direct.read_rows(problem.layouts);
        }
        if just_moved && problem.updates_contact_masses() {
            self.find_reaction(problem, 0.0);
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
            let Layouts { bodies, joints, patches, .. } = &mut *problem.layouts;
            if !patches.is_empty() {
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
        // With no warm start, the first relaxing pass has to find all the friction, which one sweep cannot.
        let is_first = relaxes && !std::mem::replace(&mut self.has_relaxed, true);
        let iterations = if is_first && problem.cold && !is_direct { iterations.max(COLD_SWEEPS) } else { iterations };
        let mut rounds = sparse::rounds(&problem.layouts.sparse, joint_iterations).max(iterations);
        if !is_direct {
            let blocks = problem.layouts.joints.blocks().iter();
            rounds = blocks.map(|block| joint::sweeps_of(block, joint_iterations)).fold(rounds, u32::max);
        }
        for round in 0..rounds {
            let Layouts { bodies, sparse, .. } = &mut *problem.layouts;
            sparse::sweep(sparse, &mut bodies.velocity, None, joints, [round, joint_iterations]);
            if !is_direct {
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
            if is_direct {
                self.scratch.direct.solve(problem.layouts, joints, self.workers);
            }
        }
        if is_direct && relaxes && !problem.layouts.patches.is_empty() {
            self.find_reaction(problem, 0.0);
        }
        self.count += rounds;
    }

    fn sweep_joints(&mut self, problem: &mut Problem<'_>, softness: SweepSoftness, round: u32, count: bool) {
        let (simd, usual, largest) = (self.workers.simd(), self.solver.joint_iterations, Largest::default());
        problem.layouts.joints.sweep(&mut problem.layouts.bodies.velocity, self.workers, |blocks, velocity| {
            sweep_registers!(simd, blocks, velocity => largest, |lanes, block, motion| {
                let (sweeps, mut residual) = (joint::sweeps_of(block, usual), lanes.splat(0.0));
                if round < sweeps {
                    let change = joint::project(lanes, block, &mut motion, softness);
                    if count && round + 1 == sweeps {
                        block.count(lanes, 1.0);
                        residual = change;
                    }
                }
                residual
            });
        });
        self.residual = self.residual.max(largest.get());
    }

    fn patches(&mut self, problem: &mut Problem<'_>, softness: SweepSoftness, measure: bool, count: bool) {
        let Layouts { bodies, patches, .. } = &mut *problem.layouts;
        if patches.is_empty() {
            return;
        }
        let Scratch { reactions: reaction, old_velocities: before, .. } = self.scratch;
        bodies.copy_velocities(before, self.workers);

        let (simd, shift, largest) = (self.workers.simd(), Shared::reading(&bodies.shift), Largest::default());
        patches.sweep(&mut bodies.velocity, self.workers, |blocks, velocity| {
            sweep_registers!(simd, blocks, velocity => largest, |lanes, block, motion| {
                if measure {
                    contact::measure(lanes, block, shift);
                }
                let residual = contact::project(lanes, block, &mut motion, softness);
                if count {
                    contact::count(lanes, block, 1.0);
                }
                residual
            });
        });
        if count {
            self.residual = self.residual.max(largest.get());
        }

        self.workers.for_slices(reaction, GRAIN, |first, part| {
            let (now, before) = (numbers(&bodies.velocity[first..]), numbers(&before[first..]));
            let sums = part.as_flattened_mut().as_flattened_mut();
            in_lanes!(simd, _token => {
                for (sum, (now, before)) in sums.iter_mut().zip(now.iter().zip(before)) {
                    *sum += now - before;
                }
            });
        });
    }

    fn only_measure(&self, problem: &mut Problem<'_>) {
        let Layouts { bodies, patches, joints, .. } = &mut *problem.layouts;
        let (simd, shift) = (self.workers.simd(), Shared::reading(&bodies.shift));
        joints.visit(self.workers, |blocks| each_register!(simd, blocks, |lanes, block| block.count(lanes, 1.0)));
        patches.visit(self.workers, |blocks| {
            each_register!(simd, blocks, |lanes, block| {
                contact::measure(lanes, block, shift);
                contact::count(lanes, block, 1.0);
            });
        });
    }
}

/// The fewest bodies whose copying is worth handing to another thread.
const GRAIN: usize = 1024;

fn numbers(twists: &[Twist]) -> &[f32] {
    twists.as_flattened().as_flattened()
}
