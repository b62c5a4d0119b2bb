//! Letting a joint's springs keep their swing.
//!
//! The implicit step of a [`spring`](super::spring) comes with a damper of `k θ h`, which would take a tenth of the amplitude
//! in each period. So that damper resists only the change of the row's speed since the step began. It still stills what shakes
//! faster than the steps, and is a slight added mass to a slow swing.

use physics_constraints::batch::{JointBlock, Layouts};
use physics_constraints::lanes::prelude::*;
use physics_core::Workers;

use super::{each_register, implicitness};

/// Comes after the step's first refresh of the joints.
pub fn note_speeds(Layouts { bodies, joints, clock, .. }: &mut Layouts, workers: &Workers<'_>) {
    let (simd, velocity, substep) = (workers.simd(), Shared::reading(&bodies.velocity), clock.substep);
    joints.visit(workers, |blocks| {
        each_register!(simd, blocks, |lanes, block| note_block(lanes, block, velocity, lanes.splat(1.0), substep));
    });
}

/// Each spring is taken to move up to `load` times the mass that its joint's own bodies put up. One that is too stiff for the
/// substep even so has no swing to keep.
#[inline(always)]
pub fn note_block<S: Token>(
    lanes: Lanes<S>,
    block: &mut JointBlock,
    velocity: Shared<'_, 2>,
    load: Wide<S>,
    substep: f32,
) {
    for index in 0..block.rows.len() {
        let (row, zero) = (&block.rows[index], lanes.splat(0.0));
        let [stiffness, _, compliance] = lanes.load_all(&row.coefficients);
        let is_spring = stiffness.simd_gt(zero) & compliance.simd_gt(zero);
        if is_spring.any_true() {
            let jacobian = block.whole_jacobian(lanes, index - usize::from(row.is_twin));
            let speed = jacobian.dot(&block.ends.read(lanes, velocity)) - lanes.load(&row.speed);
            let share = implicitness(lanes, stiffness, compliance * lanes.load(&row.mass) * load, substep);
            let kept = lanes.splat(1.0) - (share * share) * (share * share);
            lanes.store(&mut block.rows[index].steady, lanes.only(is_spring, speed * kept));
        }
    }
}
