//! What the direct solve puts right beside its forces: the bending of paths, gaps, and the flexing that iteration left.

use super::Direct;
use super::contact::{FRICTION_ROWS, gap};
use super::terms::{BIAS_RATE, LOOP_CFM, MOST_SHARE, SLIGHT, WIDE, speed};
use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::{Layouts, MAX_PUSH_SPEED, SolverBodies};

/// An error of this many m or rad in a substep is not worth correcting.
const ROUNDING: f32 = 2e-7;

/// Iterated joints that hold their tolerance flex at up to this many m/s or rad/s.
const FLEXING: f32 = 0.05;
/// Joints that flex slower than this are left to the solve.
const SLOW: f32 = 2e-3;

impl Direct {
    /// Comes before the first substep. An island that was iterated until now sways a little in its joints. To stop that
    /// with their forces would be a jolt, which could break one, so it is stopped here.
    pub fn stop_flexing(&mut self, Layouts { bodies, joints, .. }: &mut Layouts, workers: &Workers<'_>) {
        let velocity = Shared::reading(&bodies.velocity);
        in_lanes!(workers.simd(), token => {
            for (own, block) in self.linear.blocks.iter_mut().zip(joints.blocks()) {
                let locked = 3 * usize::from(block.layout.point) + usize::from(block.layout.locked);
                own.is_chosen = true;
                for lanes in Lanes::covering(token, own.len) {
                    let (zero, motion) = (lanes.splat(0.0), block.ends.read(lanes, velocity));
                    let (point, mut fastest) = (motion.relative(lanes, &block.arms).0, zero);
                    for (number, row) in own.rows_mut() {
                        let V3([x, y, z]) = lanes.sym3(&block.point.mass).diagonal();
                        let (speed, mass) = match block.single(number) {
                            _ if number >= locked => (zero, zero),
                            Some(single) => (speed(lanes, block, number, &motion, point), lanes.load(&single.mass)),
                            None => (point.0[number], (x + y + z) / 3.0),
                        };
                        lanes.store(&mut row.residual, lanes.clamp(speed, lanes.splat(-FLEXING), lanes.splat(FLEXING)));
                        lanes.store(&mut row.factored, mass / LOOP_CFM);
                        fastest = lanes.max(speed.abs(), fastest);
                    }
                    lanes.store(&mut own.measure, fastest);
                }
            }
        });
        if !self.choose_over(SLOW) {
            return;
        }
        in_lanes!(workers.simd(), token => {
            self.assemble(token, bodies);
            for index in 0..self.parts.len() {
                if self.parts[index].is_chosen {
                    self.factor_part(token, index);
                }
            }
        });
        self.respond(false, workers);
        self.keep_changes(|_| 1.0);
        self.accelerate(bodies, workers);
    }

    /// Comes after the move and the refresh, and says whether it moved any body again.
    pub fn correct(&mut self, layouts: &mut Layouts, workers: &Workers<'_>) -> bool {
        let mut moves = std::mem::take(&mut self.moves);
        layouts.bodies.zeroed(&mut moves);
        let bends = self.follow_curvature(layouts, workers);
        if bends {
            self.pay_out(&mut moves, &layouts.bodies.mass, workers);
            SolverBodies::add_scaled(&mut layouts.bodies.velocity, &moves, 1.0, workers);
            moves.as_flattened_mut().as_flattened_mut().iter_mut().for_each(|part| *part *= layouts.clock.substep);
        }
        let closes = self.close_gaps(layouts, workers);
        if closes {
            self.pay_out(&mut moves, &layouts.bodies.mass, workers);
        }
        if bends || closes {
            layouts.bodies.displace(&moves, workers);
        }
        self.moves = moves;
        bends || closes
    }

    /// Puts a change of velocity into `progress`, and says whether there is any.
    ///
    /// The solve had to take the rows' curvatures from the substep before. Now that this one's are known, the difference
    /// is solved for, which is Newton's step for SHAKE. Without it, a whipping chain gains energy.
    fn follow_curvature(&mut self, layouts: &mut Layouts, workers: &Workers<'_>) -> bool {
        let (substep, blocks) = (layouts.clock.substep, layouts.joints.blocks());
        in_lanes!(workers.simd(), token => {
            for (own, block) in self.linear.blocks.iter_mut().zip(blocks) {
                own.is_chosen = true;
                for lanes in Lanes::covering(token, own.len) {
                    let (zero, mut worst) = (lanes.splat(0.0), lanes.splat(0.0));
                    for (number, row) in own.rows_mut() {
                        let surprise = (lanes.load(block.curvature(number)) - lanes.load(&row.curvature)) * (substep / 2.0);
                        let surprise = lanes.only(lanes.load(&row.factored).simd_gt(zero), surprise);
                        lanes.store(&mut row.residual, surprise);
                        worst = lanes.max(surprise.abs(), worst);
                    }
                    lanes.store(&mut own.measure, worst);
                }
            }
        });
        for part in &mut self.parts {
            part.measure = 0.0;
            for constraint in &self.constraints[part.constraints.clone()] {
                for row in &mut self.rows[constraint.rows.clone()] {
                    row.bias = 0.0;
                    if !constraint.is_patch && row.factored > 0.0 {
                        let curvature = blocks[constraint.block].curvature(row.number.into()).0[constraint.lane];
                        row.bias = (f64::from(curvature) - row.curvature) * f64::from(substep / 2.0);
                        part.measure = part.measure.max(row.bias.abs() as f32);
                    }
                }
            }
        }
        if !self.choose_over(ROUNDING / substep) {
            return false;
        }
        self.respond(true, workers);
        for part in self.parts.iter().filter(|part| part.is_chosen) {
            self.rows[part.rows.clone()].iter_mut().for_each(|row| row.impulse = row.clamped(row.target));
        }
        self.write_impulses(layouts, workers);
        self.keep_changes(|_| 1.0);
        self.relieve(layouts, substep, workers);
        true
    }

    /// Puts into `progress` the displacement that takes out a share of the rigid rows' errors, and says whether there is
    /// any. It leaves no speed and shows in no force, so an island takes no jolt when it is first solved directly.
    fn close_gaps(&mut self, Layouts { joints, patches, clock, .. }: &Layouts, workers: &Workers<'_>) -> bool {
        // The curvature's correction has yet to move the bodies, by this times its surprise.
        let (share, pending) = ((BIAS_RATE * clock.substep).min(MOST_SHARE), clock.substep * clock.substep / 2.0);
        in_lanes!(workers.simd(), token => {
            for (own, block) in self.linear.blocks.iter_mut().zip(joints.blocks()) {
                own.is_chosen = true;
                for lanes in Lanes::covering(token, own.len) {
                    let (zero, mut worst) = (lanes.splat(0.0), lanes.splat(0.0));
                    for (number, row) in own.rows_mut() {
                        let surprise = lanes.load(block.curvature(number)) - lanes.load(&row.curvature);
                        let error = lanes.load(block.error(number)) - surprise * pending;
                        let step = (lanes.clamp(error, lanes.splat(-WIDE), lanes.splat(WIDE))
                            - lanes.clamp(error, lanes.splat(-SLIGHT), lanes.splat(SLIGHT))) * share;
                        let mut holds = lanes.load(&row.factored).simd_gt(zero) & step.abs().simd_gt(lanes.splat(ROUNDING));
                        if let Some(single) = block.single(number) {
                            holds &= (lanes.load(&single.coefficients[1]) + lanes.load(&single.coefficients[2])).simd_eq(zero);
                        }
                        lanes.store(&mut row.residual, lanes.only(holds, step));
                        worst = lanes.max(lanes.only(holds, step.abs()), worst);
                    }
                    lanes.store(&mut own.measure, worst);
                }
            }
        });
        for part in &mut self.parts {
            part.measure = 0.0;
            for constraint in &self.constraints[part.constraints.clone()] {
                let (rows, lane) = (&mut self.rows[constraint.rows.clone()], constraint.lane);
                let points = rows.len() - if constraint.is_patch { FRICTION_ROWS } else { 0 };
                rows.iter_mut().for_each(|row| row.bias = 0.0);
                for row in rows[..points].iter_mut().filter(|row| row.factored > 0.0) {
                    let step = if constraint.is_patch {
                        let block = &patches.blocks()[constraint.block];
                        let depth = -gap(block, lane, row.number.into()) - block.tolerance.0[lane];
                        -(depth * share).clamp(0.0, MAX_PUSH_SPEED * clock.substep)
                    } else {
                        let single = joints.blocks()[constraint.block].single(row.number.into());
                        let Some(single) = single.filter(|single| single.is_holding(lane)) else { continue };
                        let error = single.error.0[lane] - (single.curvature.0[lane] - row.curvature as f32) * pending;
                        (error.clamp(-WIDE, WIDE) - error.clamp(-SLIGHT, SLIGHT)) * share
                    };
                    if step.abs() > ROUNDING {
                        (row.bias, part.measure) = (step.into(), step.abs());
                    }
                }
            }
        }
        if !self.choose_over(0.0) {
            return false;
        }
        self.respond(false, workers);
        self.keep_changes(|_| 1.0);
        true
    }
}
