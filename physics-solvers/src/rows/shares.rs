//! Splitting a body's mass among its constraints, for the solvers in which they all push at once.

use physics_constraints::batch::{Ends, Layouts, Motion};
use physics_constraints::lanes::prelude::*;
use physics_core::Workers;

use super::each_register;

/// Lets each constraint meet an equal share of each of its bodies, with `overbooking` times a body handed out at most.
/// The joints take up their shares when they are next refreshed.
pub fn split_bodies(
    Layouts { bodies, patches, joints, sparse, .. }: &mut Layouts,
    overbooking: f32,
    workers: &Workers<'_>,
) {
    bodies.mass.iter_mut().for_each(|mass| mass[0][3] = 0.0);
    sparse.iter().flat_map(|block| &block.slots).for_each(|&slot| bodies.mass[slot][0][3] += 1.0);
    let ends = patches.blocks().iter().map(|block| &block.ends).chain(joints.blocks().iter().map(|block| &block.ends));
    for slots in ends.map(|ends| &ends.slots) {
        (0..slots.len()).flat_map(|lane| slots.of(lane)).for_each(|slot| bodies.mass[slot][0][3] += 1.0);
    }
    bodies.mass.iter_mut().for_each(|mass| mass[0][3] = (overbooking / mass[0][3]).min(1.0));
    let (simd, mass) = (workers.simd(), Shared::reading(&bodies.mass));
    patches.visit(workers, |blocks| {
        each_register!(simd, blocks, |lanes, block| block.compute_effective_mass(lanes, mass))
    });
}

/// Adds a change of the bodies' shares to the whole bodies.
#[inline(always)]
pub fn add<S: Token>(lanes: Lanes<S>, ends: &Ends, velocity: Exclusive<'_, 2>, change: Motion<S>) {
    ends.write(lanes, velocity, ends.read(lanes, velocity).plus(ends.on_whole(lanes, change), lanes.splat(1.0)));
}
