//! A contact patch's rows: one for each point, and then three of friction.
//!
//! A point is a damped spring that is sized for all the mass that may come to rest on it. So no load sinks it, and yet
//! a jam, such as a track that is too short for its wheels, makes only a finite force.

use super::rows::{Constraint, Row};
use super::six::Six;
use crate::Vector;
use crate::blocks::{NO_POINT, PatchBlock, SweepSoftness, lane_of};

/// A row's weight over the mass of its part. At the usual substeps, that mass sinks one point by a tenth of a millimetre.
const FIRMNESS: f32 = 14.0;
/// The share of an overlap that is taken out in a substep. What is over one tolerance is taken out by displacement.
const SHARE: f32 = 0.125;
/// A push stays in the velocities. So it is no faster than what holds the point's load, plus this many tolerances a second.
const IDLE_RATE: f32 = 2.0;
/// How many rows of friction there are.
pub const FRICTION_ROWS: usize = 3;

/// How many points a patch has.
#[inline(always)]
pub fn point_count(block: &PatchBlock, lane: usize) -> usize {
    block.points().iter().take_while(|point| point.gap.0[lane] < NO_POINT / 2.0).count()
}

/// A point's true gap when it was last measured, in m.
#[inline(always)]
pub fn gap(block: &PatchBlock, lane: usize, index: usize) -> f32 {
    let point = &block.points[index];
    let row = Vector::new(1.0, point.place[0].0[lane], point.place[1].0[lane]);
    point.gap.0[lane] + block.preload.0[lane] + row.dot(&lane_of(&block.normal_shift, lane))
}

impl Constraint {
    /// A patch's rows do not change within a step.
    pub fn read_patch_jacobians(&self, block: &PatchBlock, rows: &mut [Row]) {
        let (normal, tangent) = (lane_of(&block.normal, self.lane), lane_of(&block.tangent, self.lane));
        let (bitangent, (points, friction)) = (normal.cross(&tangent), rows.split_at_mut(rows.len() - FRICTION_ROWS));
        for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
            let arm = lane_of(&block.arms[side], self.lane);
            let along = |axis: Vector| Six::of((axis * sign).into(), (arm.cross(&axis) * sign).into());
            let about = |axis: Vector| Six::of([0.0; 3], (axis * sign).into());
            let [centre, about_second, about_first] = [along(normal), about(bitangent), about(tangent)];
            for ((row, point), number) in points.iter_mut().zip(&block.points).zip(0..) {
                let [u, v] = point.place.each_ref().map(|place| f64::from(place.0[self.lane]));
                let part = |index: usize| centre.0[index] - about_second.0[index] * u + about_first.0[index] * v;
                (row.jacobian[side], row.number) = (Six(std::array::from_fn(part)), number);
            }
            let twist = about(normal * block.radius.0[self.lane]);
            friction
                .iter_mut()
                .zip([along(tangent), along(bitangent), twist])
                .for_each(|(row, part)| row.jacobian[side] = part);
        }
    }

    /// Compliant points, and friction with a grain, stay with the sweep. `substep` is the time between poses.
    #[inline(always)]
    pub fn read_patch_terms(
        &mut self,
        block: &PatchBlock,
        (softness, substep): (SweepSoftness, f32),
        rows: &mut [Row],
    ) {
        let (lane, surface, (points, friction)) =
            (self.lane, block.surface(), rows.split_at_mut(rows.len() - FRICTION_ROWS));
        let is_rigid = surface.is_none_or(|it| it.coefficients[1].0[lane] + it.coefficients[2].0[lane] == 0.0);
        let weight = f64::from(FIRMNESS * self.part_mass.max(block.points[0].mass.0[lane]));
        let rising = surface.map_or(0.0, |it| it.rising.0[lane]);
        for (index, (row, point)) in points.iter_mut().zip(&block.points).enumerate() {
            let (gap, impulse) = (gap(block, lane, index), f64::from(point.impulse.0[lane]));
            // After the move nothing is pushed out, and a point that is still apart waits for its impact.
            let fastest = (impulse / weight) as f32 + IDLE_RATE * block.tolerance.0[lane];
            let overlap = if softness.springs {
                (SHARE * gap.max(-block.tolerance.0[lane])).max(-fastest * softness.substep)
            } else if gap < -block.tolerance.0[lane] {
                // One that is being crushed goes on yielding. Stopped at once, it would shoot a pinched body out.
                ((impulse / weight) as f32 * substep - SHARE * block.tolerance.0[lane] * softness.substep / substep)
                    .max(0.0)
            } else {
                0.0
            };
            let acts = is_rigid && point.mass.0[lane] > 0.0 && (softness.springs || gap <= 0.0 || impulse > 0.0);
            row.bias = f64::from(if gap > 0.0 { gap } else { overlap } / softness.substep - rising);
            row.compliance = if softness.springs { weight.recip() } else { 0.0 };
            (row.impulse, row.weight, row.bounds) = (impulse, if acts { weight } else { 0.0 }, [0.0, f64::INFINITY]);
        }
        let is_plain = surface.is_none_or(|it| it.friction_scale.iter().all(|scale| scale.0[lane] == 1.0));
        self.friction.coefficient = block.friction.0[lane].into();
        for (index, row) in friction.iter_mut().enumerate() {
            row.bias = surface.and_then(|it| it.velocity.get(index)).map_or(0.0, |belt| -f64::from(belt.0[lane]));
            (row.impulse, row.bounds) =
                (block.friction_impulse[index].0[lane].into(), [f64::NEG_INFINITY, f64::INFINITY]);
            row.weight = if is_plain && self.friction.coefficient > 0.0 { weight } else { 0.0 };
        }
    }

    #[inline(always)]
    pub fn write_patch_impulses(&self, block: &mut PatchBlock, rows: &[Row]) {
        let (points, friction) = rows.split_at(rows.len() - FRICTION_ROWS);
        block.points.iter_mut().zip(points).for_each(|(point, row)| point.impulse.0[self.lane] = row.impulse as f32);
        block
            .friction_impulse
            .iter_mut()
            .zip(friction)
            .for_each(|(column, row)| column.0[self.lane] = row.impulse as f32);
    }
}
