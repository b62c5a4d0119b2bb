//! Impacts, solved as impacts: at the moment of touching, to convergence, and apart from the forces that last.
//!
//! A substep's few sweeps cannot spread a blow through a stack, and warm starting would deal it a second time. So before
//! each substep, the patches that would be hit in it are taken in the order of their times:
//!
//! 1. *Compression.* Gauss-Seidel, with conjugate gradients, finds the impulses that stop the patch. The joints and inelastic
//!    patches that this disturbs join in, so the work goes only where the blow does.
//! 2. *Expansion.* Each bouncy patch gives `e` times its impulse again (Poisson's rule), and friction and all that holds it up
//!    are solved for that. The rule adds no energy as long as all the patches that pushed together bounce together.
//! 3. The bouncy patches that now close are the next *wave*. Those of one wave are solved together, which keeps symmetry,
//!    and waves follow one another, which carries a blow along a row of balls (Smith et al. 2012).
//!
//! A body's path is kept exact by moving it back by the distance that it would not have covered at its new velocity.

mod body;
mod event;
mod friction;
mod graph;
mod joint;
mod momentum;
mod patch;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use physics_constraints::batch::{Layouts, PatchBlock};
use physics_constraints::lanes::prelude::*;
use physics_core::Workers;

use crate::Problem;
use crate::rows::each_register;
use graph::Graph;

/// A bounce is also taken if it would miss the substep by under this share of a substep's travel and of the tolerance, or by
/// a fall. The forces of other constraints may yet bring it in, and the substep would stop it dead.
const LEEWAY: f32 = 0.25;

/// What is known of the coming substep.
#[derive(Clone, Copy, Default)]
struct Timing {
    /// In s.
    substep: f32,
    /// From the time of the velocities to the middle of the substep, in s.
    lead: f32,
    /// How far gravity moves a body in the substep, in m.
    fall: f32,
    /// The slowest impact that bounces, in m/s.
    bounce_threshold: f32,
    /// Times a patch's tolerance, the slowest inelastic impact that is solved here, in m/s.
    blow_rate: f32,
}

/// The storage of a batch's impacts.
#[derive(Default)]
pub struct Impacts {
    /// By movable slot: the body's island, numbered within the batch.
    pub islands: Vec<u32>,
    /// By island: how many more visits to constraints its impacts may make in this step.
    pub allowances: Vec<i64>,
    graph: Graph,
    /// The bits of each coming impact's time, and its patch.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    lists: event::Lists,
    timing: Timing,
}

impl Impacts {
    /// Forgets the last batch.
    pub fn reset(&mut self) {
        self.graph.reset();
        self.islands.clear();
        self.allowances.clear();
    }

    fn schedule(&mut self, layouts: &Layouts, patch: u32, now: f32) {
        let place = self.graph.patch(layouts, patch, self.timing);
        if let Some(time) = self.graph.patches[place].next_hit(&self.graph.bodies, now, self.timing) {
            self.queue.push(Reverse(((time + 0.0).to_bits(), patch)));
        }
    }

    fn allowance(&mut self, layouts: &Layouts, [first, second]: [usize; 2]) -> &mut i64 {
        &mut self.allowances[self.islands[first.max(second) - layouts.bodies.movable.start] as usize]
    }
}

/// Solves the impacts of the coming substep, whose kick will be `halves` halves of it long. The joints' rows must be
/// written.
pub fn resolve(problem: &mut Problem<'_>, halves: u32, workers: &Workers<'_>) {
    let (layouts, impacts) = (&mut *problem.layouts, &mut problem.workspace.impacts);
    if !layouts.patches.blocks().iter().any(|block| block.awaits_impact) {
        return;
    }
    if impacts.allowances.iter().all(|&allowance| allowance <= 0) {
        let is_bouncy = |block: &PatchBlock| block.restitution.0 != [0.0; BLOCK];
        // Nothing is left to solve, and nothing that could bring an impact about.
        if !layouts.patches.blocks().iter().any(is_bouncy) {
            return layouts.patches.blocks_mut().iter_mut().for_each(|block| block.awaits_impact = false);
        }
    }
    let (substep, context) = (layouts.clock.substep, &problem.context);
    let timing = Timing {
        substep,
        lead: substep * halves as f32 / 2.0,
        fall: context.gravity.norm() * substep * substep * halves as f32 / 2.0,
        bounce_threshold: context.bounce_threshold,
        blow_rate: context.blow_rate(),
    };
    impacts.timing = timing;
    let (bodies, simd) = (&layouts.bodies, workers.simd());
    let records = [&bodies.velocity, &bodies.shift, &bodies.acceleration].map(|twists| Shared::reading(twists));
    layouts.patches.visit(workers, |blocks| {
        each_register!(simd, blocks, |lanes, block| if block.awaits_impact {
            find_hits(lanes, block, records, timing);
        });
    });
    for block in layouts.patches.blocks().iter().filter(|block| block.awaits_impact) {
        let is_hit = |lane: &usize| block.impact.0[*lane] == PatchBlock::HIT;
        let any = (0..BLOCK).fold(false, |any, lane| any | is_hit(&lane));
        for lane in (0..if any { block.len() } else { 0 }).filter(is_hit) {
            if block.restitution.0[lane] > 0.0 || *impacts.allowance(layouts, block.ends.slots.of(lane)) > 0 {
                impacts.schedule(layouts, block.ends.items[lane], 0.0);
            }
        }
    }
    while let Some(Reverse((time, patch))) = impacts.queue.pop() {
        impacts.resolve_event(layouts, patch, f32::from_bits(time));
    }
    impacts.graph.commit(layouts);
}

/// Marks the watched patches that close fast, and would touch within the substep.
#[inline(always)]
fn find_hits<S: Token>(lanes: Lanes<S>, block: &mut PatchBlock, records: [Shared<'_, 2>; 3], timing: Timing) {
    let (zero, axes, [velocity, shift, acceleration]) = (lanes.splat(0.0), block.axes(lanes), records);
    let watched = lanes.load(&block.impact).simd_gt(zero);
    if !watched.any_true() {
        return;
    }
    let speeds = axes.normal_motion(block.relative(lanes, velocity));
    let bouncy = lanes.load(&block.restitution).simd_gt(zero);
    let least = bouncy.select(lanes.splat(timing.bounce_threshold), lanes.load(&block.tolerance) * timing.blow_rate);
    let mut slowest = zero;
    for point in block.points() {
        slowest = lanes.min(point.at(lanes, speeds), slowest);
    }
    if !(watched & slowest.simd_lt(-least)).any_true() {
        return lanes.store(&mut block.impact, lanes.only(watched, lanes.splat(PatchBlock::WATCHED)));
    }
    let mean = speeds + axes.normal_motion(block.relative(lanes, acceleration)).scaled(lanes.splat(timing.lead));
    let end = axes.normal_motion(block.relative(lanes, shift)) + mean.scaled(lanes.splat(timing.substep));
    let leeway = lanes.only(bouncy, lanes.load(&block.tolerance) * LEEWAY + timing.fall);
    let mut mark = lanes.splat(PatchBlock::WATCHED);
    for point in block.points() {
        let hit =
            point.at(lanes, speeds).simd_lt(-least) & (lanes.load(&point.gap) + point.at(lanes, end)).simd_lt(leeway);
        mark = hit.select(lanes.splat(PatchBlock::HIT), mark);
    }
    lanes.store(&mut block.impact, lanes.only(watched, mark));
}
