//! Keeping the joints' rows at the bodies' poses through the substeps.

use super::joints::Refresh;
use super::{JointBlock, Layouts};
use crate::joint::{Clock, Layout};
use crate::lanes::prelude::*;
use crate::lanes::with_next;
use physics_core::Workers;

/// The most by which a smooth error's speed can differ from its mean over a substep, as a share of the speeds involved.
const MOST_BEND: f32 = 0.25;

impl Layouts {
    /// Has the joints that allow it [condensed](super::Condensed) from the next refresh on, which saves most of their work.
    /// The projections, the pushes and the impacts know such blocks. A solver that reads the rows itself must too.
    pub fn condense_joints(&mut self) {
        for block in self.joints.blocks_mut() {
            let Layout { point, has_rotors, .. } = block.layout;
            block.is_condensed = point && !has_rotors && block.kernel.is_some_and(|it| it.only_turns(block.layout));
        }
    }

    /// Writes the joints' rows at the bodies' current poses.
    ///
    /// If the bodies have `just_moved` for one substep at their velocities, the rows also learn their curvature:
    /// the speed at which an error changes now, less its mean speed over that substep, is half a substep of it.
    pub fn refresh_joints(&mut self, just_moved: bool, workers: &Workers<'_>) {
        self.refresh_sparse(just_moved);
        let bodies = &self.bodies;
        let (shift, rotation) = (Shared::reading(&bodies.shift), Shared::reading(&bodies.rotation));
        let (mass, velocity) = (Shared::reading(&bodies.mass), Shared::reading(&bodies.velocity));
        let (simd, clock, anisotropic) = (workers.simd(), self.clock, bodies.any_anisotropic());
        let turned = !just_moved || anisotropic && self.has_new_inertias;
        let refresh = Refresh { substep: clock.substep, has_new_curvature: just_moved, closes_gaps: self.closes_gaps };
        self.joints.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for (block, next) in with_next(blocks, JointBlock::refreshed_bytes) {
                    let before = block.separation;
                    for lanes in Lanes::covering(token, block.len()) {
                        next.fetch(lanes, 0);
                        block.place_frames(lanes, shift, rotation);
                        if turned {
                            block.ends.load_inverse_masses(lanes, mass);
                        }
                    }
                    if let Some(kernel) = block.kernel {
                        kernel.write_rows(simd, block, clock);
                    }
                    for lanes in Lanes::covering(token, block.len()) {
                        next.fetch(lanes, 1);
                        block.take_off_play(lanes);
                        if just_moved {
                            block.measure_curvature(lanes, velocity, &before, clock);
                        }
                        block.note_errors(lanes);
                    }
                    for lanes in Lanes::covering(token, block.len()) {
                        next.fetch(lanes, 2);
                        if block.is_condensed {
                            block.condense(lanes, refresh);
                        } else {
                            block.compute_effective_mass(lanes, refresh);
                        }
                    }
                }
            });
        });
    }
}

impl JointBlock {
    #[inline(always)]
    pub(super) fn place_frames<S: Token>(&mut self, lanes: Lanes<S>, shift: Shared<'_, 2>, rotation: Shared<'_, 1>) {
        let (mut arms, mut shifts) = ([lanes.zeros(); 2], [lanes.zeros(); 2]);
        for side in 0..2 {
            let slots = &self.ends.slots;
            let turn = Quat::<S>::of(rotation.read(lanes, slots, side, 0));
            (arms[side], shifts[side]) =
                (turn.rotate(lanes.v3(&self.local_arms[side])), V3::of(shift.read(lanes, slots, side, 0)));
            lanes.store_all(&mut self.arms[side], arms[side].0);
            if self.kernel.is_some() {
                let frame = turn * Quat::of(lanes.load_all(&self.local_rotations[side]));
                lanes.store_all(&mut self.rotations[side], frame.parts());
            }
        }
        if self.kernel.is_some() {
            lanes.store_all(&mut self.first_shift, shifts[0].0);
        }
        let separation = (lanes.v3(&self.offset) + (arms[1] - arms[0])) + (shifts[1] - shifts[0]);
        lanes.store_all(&mut self.separation, separation.0);
    }

    #[inline(always)]
    fn measure_curvature<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        velocity: Shared<'_, 2>,
        before: &[Column; 3],
        clock: Clock,
    ) {
        let (motion, rate) = (self.ends.read(lanes, velocity), lanes.splat(clock.substep.recip()));
        if self.layout.point {
            let mean = (lanes.v3(&self.separation) - lanes.v3(before)).scaled(rate);
            let curvature = (motion.relative(lanes, &self.arms).0 - mean).scaled(rate + rate);
            lanes.store_all(&mut self.point.curvature, curvature.0);
        }
        if self.rows.is_empty() {
            return;
        }
        let (mut now, speeds, spin) = (lanes.splat(0.0), sum_of_speeds(&motion), motion.angular[1] - motion.angular[0]);
        for (index, row) in self.rows.iter_mut().enumerate() {
            let mean = (lanes.load(&row.error) - lanes.load(&row.last_error)) * rate;
            if !row.is_twin {
                let speed =
                    if self.is_condensed { row.axis(lanes).dot(spin) } else { row.jacobian(lanes).dot(&motion) };
                now = speed - lanes.load(&row.speed);
            }
            // A limit that changes sides, or a new target, makes an error jump. That is no curvature.
            let smooth = (now - mean).abs().simd_lt((speeds + now.abs()) * MOST_BEND)
                & lanes.load(&row.coefficients[0]).simd_gt(lanes.splat(0.0));
            let curvature = (now - mean) * (rate + rate);
            let locked = index < self.layout.locked.into();
            lanes.store(&mut row.curvature, if locked { curvature } else { lanes.only(smooth, curvature) });
        }
    }

    #[inline(always)]
    fn note_errors<S: Token>(&mut self, lanes: Lanes<S>) {
        for row in &mut self.rows {
            let error = lanes.load(&row.error);
            lanes.store(&mut row.last_error, error);
        }
    }
}

/// The two bodies' spins, and the speed between them.
#[inline(always)]
fn sum_of_speeds<S: Token>(motion: &super::Motion<S>) -> Wide<S> {
    (motion.linear[1] - motion.linear[0]).norm() + (motion.angular[0].norm() + motion.angular[1].norm())
}
