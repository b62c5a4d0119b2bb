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
//! A joint that is jerked, as a rope is when it comes taut, takes its turn among the patches. It does not bounce.
//!
//! A body's path is kept exact by moving it back by the distance that it would not have covered at its new velocity.

mod body;
mod event;
mod friction;
mod graph;
mod jerk;
mod joint;
mod momentum;
mod patch;
mod row;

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
    /// Whether it is the step's first, before which the bodies may have been given any velocities.
    is_first: bool,
}

/// The storage of a batch's impacts.
#[derive(Default)]
pub struct Impacts {
    /// By movable slot: the body's island, numbered within the batch.
    pub islands: Vec<u32>,
    /// By island: how many more visits to constraints the impacts of its patches may make in this step, and those of its joints.
    pub allowances: Vec<[i64; 2]>,
    has_begun: bool,
    jerked: Vec<u32>,
    graph: Graph,
    /// The bits of each coming impact's time, and its constraint.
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
        self.has_begun = false;
    }

    fn schedule(&mut self, layouts: &Layouts, constraint: u32, now: f32) {
        let time = if (constraint as usize) < layouts.patches.items().len() {
            let place = self.graph.patch(layouts, constraint, self.timing);
            self.graph.patches[place].next_hit(&self.graph.bodies, now, self.timing)
        } else if *self.allowance(layouts, constraint) > 0 {
            let place = self.graph.joint(layouts, constraint, self.timing);
            self.graph.joints[place]
                .next_jerk(&self.graph.bodies, &self.graph.rows, now, self.timing)
                .map(|jerk| jerk.0)
        } else {
            None
        };
        self.queue.extend(time.map(|time| Reverse(((time + 0.0).to_bits(), constraint))));
    }

    /// What is left for the impacts that a constraint starts.
    fn allowance(&mut self, layouts: &Layouts, constraint: u32) -> &mut i64 {
        let joint = (constraint as usize).checked_sub(layouts.patches.items().len());
        let item =
            joint.map_or_else(|| &layouts.patches.items()[constraint as usize], |joint| &layouts.joints.items()[joint]);
        let island = self.islands[item.slots[0].max(item.slots[1]) as usize - layouts.bodies.movable.start];
        &mut self.allowances[island as usize][usize::from(joint.is_some())]
    }

    /// Whether any patch may still be hit.
    fn expects_hits(&self, layouts: &mut Layouts) -> bool {
        let is_bouncy = |block: &PatchBlock| block.restitution.0 != [0.0; BLOCK];
        if !layouts.patches.blocks().iter().any(|block| block.awaits_impact) {
            return false;
        }
        let may_solve = self.allowances.iter().any(|allowances| allowances[0] > 0);
        if !may_solve && !layouts.patches.blocks().iter().any(is_bouncy) {
            layouts.patches.blocks_mut().iter_mut().for_each(|block| block.awaits_impact = false);
            return false;
        }
        true
    }

    fn schedule_hits(&mut self, layouts: &mut Layouts, workers: &Workers<'_>) {
        let (bodies, simd, timing) = (&layouts.bodies, workers.simd(), self.timing);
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
                if block.restitution.0[lane] > 0.0 || *self.allowance(layouts, block.ends.items[lane]) > 0 {
                    self.schedule(layouts, block.ends.items[lane], 0.0);
                }
            }
        }
    }

    fn schedule_jerks(&mut self, layouts: &Layouts, workers: &Workers<'_>) {
        jerk::find(layouts, self.timing, workers.simd(), &mut self.jerked);
        while let Some(joint) = self.jerked.pop() {
            self.schedule(layouts, layouts.patches.items().len() as u32 + joint, 0.0);
        }
    }
}

/// Solves the impacts of the coming substep, whose kick will be `halves` halves of it long. The joints' rows must be
/// written.
pub fn resolve(problem: &mut Problem<'_>, halves: u32, workers: &Workers<'_>) {
    let (layouts, impacts) = (&mut *problem.layouts, &mut problem.workspace.impacts);
    let is_first = !std::mem::replace(&mut impacts.has_begun, true);
    let (hits, jerks) = (impacts.expects_hits(layouts), impacts.allowances.iter().any(|allowances| allowances[1] > 0));
    if !hits && !jerks {
        return;
    }
    let (substep, context) = (layouts.clock.substep, &problem.context);
    impacts.timing = Timing {
        substep,
        lead: substep * halves as f32 / 2.0,
        fall: context.gravity.norm() * substep * substep * halves as f32 / 2.0,
        bounce_threshold: context.bounce_threshold,
        blow_rate: context.blow_rate(),
        is_first,
    };
    if hits {
        impacts.schedule_hits(layouts, workers);
    }
    if jerks {
        impacts.schedule_jerks(layouts, workers);
    }
    while let Some(Reverse((time, constraint))) = impacts.queue.pop() {
        impacts.resolve_event(layouts, constraint, f32::from_bits(time));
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
