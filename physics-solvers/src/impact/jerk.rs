//! Finding the joints that are jerked: those that reach a limit at speed, and those whose bodies were struck between steps.
//!
//! Left to the sweeps, a jerk would stretch the joints like springs, and a rope would throw its load back.

use physics_constraints::batch::{JointBlock, Layouts};
use physics_constraints::lanes::prelude::*;
use physics_core::Simd;

use super::Timing;

/// Appends the joints that may be jerked in the coming substep, by their places in the batch.
pub fn find(layouts: &Layouts, timing: Timing, simd: Simd, found: &mut Vec<u32>) {
    let (velocity, mut marks) = (Shared::reading(&layouts.bodies.velocity), Column::default());
    for block in layouts.joints.blocks() {
        if !timing.is_first && block.rows.len() == block.layout.locked.into() {
            continue;
        }
        in_lanes!(simd, token => for lanes in Lanes::covering(token, block.len()) {
            lanes.store(&mut marks, lanes.only(is_jerked(lanes, block, velocity, timing), lanes.splat(1.0)));
        });
        found.extend((0..block.len()).filter(|&lane| marks.0[lane] > 0.0).map(|lane| block.ends.items[lane]));
    }
}

/// A speed that the path's bending explains is no jerk.
#[inline(always)]
fn is_jerked<S: Token>(lanes: Lanes<S>, block: &JointBlock, velocity: Shared<'_, 2>, timing: Timing) -> Mask<S> {
    let (zero, endless, motion) = (lanes.splat(0.0), lanes.splat(f32::INFINITY), block.ends.read(lanes, velocity));
    let (relative, least) = (motion.relative(lanes, &block.arms), lanes.load(&block.tolerance) * timing.blow_rate);
    let (mut found, mut speed) = (zero.simd_lt(zero), zero);
    if timing.is_first && block.layout.point {
        found = relative.0.norm().simd_gt(least + lanes.v3(&block.point.curvature).norm() * timing.substep);
    }
    let spin = block.condensed().map(
        #[inline(always)]
        |condensed| condensed.spin(lanes, relative),
    );
    for row in &block.rows[if timing.is_first { 0 } else { block.layout.locked.into() }..] {
        if !row.is_twin {
            speed = match spin {
                Some(spin) => row.axis(lanes).dot(spin),
                None => row.jacobian(lanes).dot(&motion),
            } - lanes.load(&row.speed);
        }
        let ([low, high], end) = (lanes.load_all(&row.bounds), lanes.load(&row.error) + speed * timing.substep);
        let [resists, other] = [speed.simd_gt(zero).select(-low, high), speed.simd_gt(zero).select(high, -low)];
        let is_reached = other.simd_eq(endless) & zero.simd_lt(lanes.splat(timing.is_first.into()))
            | other.simd_eq(zero) & (end * speed).simd_gt(zero);
        let is_rigid = (lanes.load(&row.coefficients[1]) + lanes.load(&row.coefficients[2])).simd_eq(zero);
        let slowest = least * block.row_unit() + lanes.load(&row.curvature).abs() * timing.substep;
        found |= is_rigid & resists.simd_eq(endless) & is_reached & speed.abs().simd_gt(slowest);
    }
    found
}
