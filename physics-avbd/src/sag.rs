//! Telling the engine what sag the present loads will settle to.
//!
//! After its effort has been raised, an island rises from its old sag for several steps. The engine counts an overlap that
//! shrinks only as part of the sinking, and would lower the effort again, only to raise it once the island had sunk.

use physics_solvers::Problem;

use crate::islands::Drift;
use crate::kinds::Constraints;

/// An island as a whole may sink by this many tolerances, as in the engine's own measure.
const SINKING: f32 = 4.0;

/// The sums over one island's patches.
#[derive(Clone, Copy, Default)]
pub struct Sag {
    /// The slot of any of its bodies.
    body: usize,
    /// In tolerances.
    worst: f32,
    /// Each load times its sag. Over the `weight`, that is how far the centre of mass sinks.
    work: f32,
    /// The load on immovable things, and the greatest of any patch.
    weight: [f32; 2],
}

/// Reports each island's sag, up to the tolerance: that keeps its effort, and leaves raising it to what is measured.
pub fn report(problem: &mut Problem<'_>, constraints: &Constraints, drift: &Drift, islands: &mut Vec<Sag>) {
    let first_movable = problem.layouts.bodies.movable.start;
    islands.clear();
    islands.resize(drift.island_count(), Sag::default());
    for (block, sags) in problem.layouts.patches.blocks().iter().zip(constraints.patch_sags()) {
        for lane in 0..block.len() {
            let ([a, b], load, sag) = (block.ends.slots.of(lane), block.total[2].0[lane], sags.0[lane]);
            let island = &mut islands[drift.island_of(a.max(b))];
            (island.body, island.worst, island.work) = (a.max(b), island.worst.max(sag), island.work + load * sag);
            island.weight[0] += if a.min(b) < first_movable { load } else { 0.0 };
            island.weight[1] = island.weight[1].max(load);
        }
    }
    for &Sag { body, worst, work, weight } in islands.iter().filter(|island| island.work > 0.0) {
        problem.report_error(body, worst.max(work / (SINKING * weight[0].max(weight[1]))).min(1.0));
    }
}
