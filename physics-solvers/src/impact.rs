//! Bounces, resolved at the moment of touching and passed on from contact to contact.
//!
//! Before each substep, every patch that would be hit in it gets the impulse that stops it, times `1 + e`
//! (Poisson's rule, which cannot add energy). The bodies are also set back by the distance that they would not
//! have covered at their new velocities, so their paths are exact. This is repeated until nothing is hit, which
//! is how a blow crosses a row of touching balls.

use physics_constraints::batch::{Motion, PatchAxes, PatchBlock, Wrench};
use physics_constraints::lanes::prelude::*;
use physics_constraints::lanes::{Order, no_states};
use physics_core::Workers;

use crate::Problem;
use crate::rows::{Largest, contact, each_register};

/// How often a blow is passed on within one substep. What is left after that does not bounce.
const MOST_PASSES: u32 = 32;
/// Sweeps over the points of a patch that lands flat.
const POINT_SWEEPS: usize = 8;

#[derive(Clone, Copy)]
struct Timing {
    substep: f32,
    /// From the time of the velocities to the middle of the substep, in s.
    lead: f32,
    /// In m/s.
    threshold: f32,
}

/// Resolves the bounces of the coming substep, whose kick will be `halves` halves of it long. Says whether there were any.
pub fn bounce(problem: &mut Problem<'_>, halves: u32, workers: &Workers<'_>) -> bool {
    let (layouts, backdating) = (&mut *problem.layouts, &mut problem.workspace.displacements);
    if !problem.bouncy {
        return false;
    }
    let (bodies, substep) = (&mut layouts.bodies, layouts.clock.substep);
    let timing = Timing { substep, lead: substep * halves as f32 / 2.0, threshold: problem.context.bounce_threshold };
    bodies.zeroed(backdating);
    let simd = workers.simd();
    let mut passes = 0;
    while passes < MOST_PASSES {
        let hardest = Largest::default();
        let read = [Shared::reading(&bodies.shift), Shared::reading(&bodies.acceleration)];
        let written = [&mut bodies.velocity[..], &mut backdating[..]];
        layouts.patches.sweep_in(Order::Forward, no_states(), written, workers, &|blocks, _, written| {
            each_register!(simd, blocks => hardest, |lanes, block| solve_restitution(lanes, block, written, read, timing));
        });
        if hardest.get() == 0.0 {
            break;
        }
        passes += 1;
    }
    if passes > 0 {
        bodies.displace(backdating, workers);
        let shift = Shared::reading(&bodies.shift);
        layouts.patches.visit(workers, |blocks| {
            each_register!(simd, blocks, |lanes, block| contact::measure(lanes, block, shift));
        });
    }
    passes > 0
}

/// Returns the normal impulse.
#[inline(always)]
fn solve_restitution<S: Token>(
    lanes: Lanes<S>,
    block: &mut PatchBlock,
    [velocity, backdating]: [Exclusive<'_, 2>; 2],
    [shift, acceleration]: [Shared<'_, 2>; 2],
    timing: Timing,
) -> Wide<S> {
    let zero = lanes.splat(0.0);
    if !block.bouncy {
        return zero;
    }
    let (axes, mut motion) = (block.axes(lanes), block.ends.read(lanes, velocity));
    let speeds = axes.normal_motion(motion.relative(lanes, &block.arms));
    let (restitution, threshold) = (lanes.load(&block.restitution), lanes.splat(-timing.threshold));
    let mut slowest = zero;
    for point in block.points() {
        slowest = lanes.min(point.at(lanes, speeds), slowest);
    }
    if !(slowest.simd_lt(threshold) & restitution.simd_gt(zero)).any_true() {
        return zero;
    }

    let back = block.ends.read(lanes, backdating);
    let normal_shift =
        axes.normal_motion(block.relative(lanes, shift)) + axes.normal_motion(back.relative(lanes, &block.arms));
    let gain = axes.normal_motion(block.relative(lanes, acceleration));
    let mean = speeds + gain.scaled(lanes.splat(timing.lead));
    let mut when = lanes.splat(timing.substep);
    for point in block.points() {
        let (gap, speed) = (lanes.load(&point.gap) + point.at(lanes, normal_shift), point.at(lanes, mean));
        let fast = point.at(lanes, speeds).simd_lt(threshold) & speed.simd_lt(zero);
        when = fast.select(lanes.min(lanes.max(gap, zero) / -speed, when), when);
    }
    let hit = when.simd_lt(lanes.splat(timing.substep)) & restitution.simd_gt(zero);
    if !hit.any_true() {
        return zero;
    }

    // What touches already has not been falling freely, so it gains no speed before the blow.
    let falling = lanes.only(when.simd_gt(zero), when + (timing.lead - timing.substep / 2.0));
    let pressure = stop(lanes, block, normal_shift + mean.scaled(when), speeds + gain.scaled(falling));
    let pressure = pressure.scaled(lanes.only(hit, restitution + 1.0));
    let mut change = Motion::zero(lanes);
    block.apply(lanes, &mut change, axes.normal_wrench(pressure));
    let friction = impact_friction(lanes, block, &axes, motion.plus(change, lanes.splat(1.0)), pressure.0[0]);
    block.apply(lanes, &mut change, friction);
    motion = motion.plus(change, lanes.splat(1.0));
    block.ends.write(lanes, velocity, motion);
    block.ends.write(lanes, backdating, back.plus(change, -when));

    let V3([along, across, _]) = axes.parts(friction.linear);
    let total = lanes.v3(&block.total) + V3([along, across, pressure.0[0]]);
    lanes.store_all(&mut block.total, total.0);
    pressure.0[0]
}

/// The pressure that just stops the points that touch once the patch has opened by `normal_shift`.
#[inline(always)]
fn stop<S: Token>(lanes: Lanes<S>, block: &PatchBlock, normal_shift: V3<S>, mut speeds: V3<S>) -> V3<S> {
    let (zero, mut pressure) = (lanes.splat(0.0), lanes.zeros());
    let mut impulses = [zero; 4];
    for _ in 0..POINT_SWEEPS {
        for (point, impulse) in block.points().iter().zip(&mut impulses) {
            let touches =
                (lanes.load(&point.gap) + point.at(lanes, normal_shift)).simd_lt(lanes.load(&block.tolerance));
            let after =
                lanes.only(touches, lanes.max(*impulse - lanes.load(&point.mass) * point.at(lanes, speeds), zero));
            speeds += point.effect(lanes, &block.response).scaled(after - *impulse);
            pressure += point.row_times(lanes, after - *impulse);
            *impulse = after;
        }
    }
    pressure
}

/// The friction of a blow whose normal impulse is `load`.
#[inline(always)]
fn impact_friction<S: Token>(
    lanes: Lanes<S>,
    block: &PatchBlock,
    axes: &PatchAxes<S>,
    motion: Motion<S>,
    load: Wide<S>,
) -> Wrench<S> {
    let sliding = contact::sliding(lanes, block, axes, motion.relative(lanes, &block.arms));
    let step = sliding.scaled(lanes.load(&block.friction_mass));
    axes.friction_wrench(contact::within_friction(lanes, block, lanes.zeros(), step, load).0, lanes.load(&block.radius))
}
