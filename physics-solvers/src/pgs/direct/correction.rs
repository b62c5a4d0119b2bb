//! What the direct solve puts right beside its forces: the bending of paths, gaps, and the flexing that iteration left.

use super::contact::{FRICTION_ROWS, gap};
use super::pattern::Pattern;
use super::rows::{BIAS_RATE, LOOP_CFM, MOST_SHARE, Row, SLIGHT, WIDE, larger};
use super::six::Six;
use super::{Direct, narrow, widen};
use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::{Layouts, MAX_PUSH_SPEED, SolverBodies, Twist};

/// An error of this many m or rad in a substep is not worth correcting.
const ROUNDING: f64 = 2e-7;

/// Iterated joints that hold their tolerance flex at up to this many m/s or rad/s.
const FLEXING: f64 = 0.05;
/// Joints that flex slower than this are left to the solve.
const SLOW: f64 = 2e-3;

impl Direct {
    /// Comes before the first substep. An island that was iterated until now sways a little in its joints. To stop that
    /// with their forces would be a jolt, which could break one, so it is stopped here.
    pub fn stop_flexing(&mut self, layouts: &mut Layouts, workers: &Workers<'_>) {
        in_lanes!(workers.simd(), token => self.stop_flexing_in(token, layouts));
    }

    #[inline(always)]
    fn stop_flexing_in<S: Token>(&mut self, token: S, Layouts { bodies, joints, .. }: &mut Layouts) {
        for index in 0..self.parts.len() {
            let (part, mut fastest) = (self.parts[index].clone(), 0.0f64);
            for joint in self.constraints[part.constraints.clone()].iter().filter(|joint| !joint.is_patch) {
                let (block, [first, second]) =
                    (&joints.blocks()[joint.block], joint.slots.map(|slot| widen(bodies.velocity[slot])));
                let velocities = [first.load(token), second.load(token)];
                let locked = 3 * usize::from(block.layout.point) + usize::from(block.layout.locked);
                for row in self.rows[joint.rows.clone()].iter_mut().filter(|row| usize::from(row.number) < locked) {
                    let (number, speed) = (usize::from(row.number), row.speed(token, velocities));
                    let mass = block.single(number).map_or_else(|| &block.point.mass[number], |single| &single.mass);
                    (row.bias, row.next_weight) =
                        (speed.clamp(-FLEXING, FLEXING), f64::from(mass.0[joint.lane] / LOOP_CFM));
                    fastest = fastest.max(speed.abs());
                }
            }
            if fastest > SLOW {
                let slots = |pattern: &Pattern, place: usize| pattern.slots[place] as usize;
                part.places
                    .clone()
                    .map(|place| slots(&self.pattern, place))
                    .for_each(|slot| self.velocities[slot] = widen(bodies.velocity[slot]));
                self.assemble_linear(token, &part);
                self.factor_part(token, &part);
                self.follow_biases(token, &part);
                for slot in part.places.map(|place| slots(&self.pattern, place)) {
                    bodies.velocity[slot] = narrow(&self.velocities[slot], bodies.mass[slot], bodies.velocity[slot]);
                }
            }
        }
    }

    /// Comes after the move and the refresh, and says whether it moved any body again.
    pub fn correct(&mut self, layouts: &mut Layouts, workers: &Workers<'_>) -> bool {
        layouts.bodies.zeroed(&mut self.moves);
        let bends = self.follow_curvature(layouts, workers);
        if bends {
            SolverBodies::add_scaled(&mut layouts.bodies.velocity, &self.moves, 1.0, workers);
            self.moves.as_flattened_mut().as_flattened_mut().iter_mut().for_each(|part| *part *= layouts.clock.substep);
        }
        let moves = in_lanes!(workers.simd(), token => self.close_gaps(token, layouts)) || bends;
        if moves {
            layouts.bodies.displace(&self.moves, workers);
        }
        moves
    }

    /// Puts a change of velocity into `moves`, and says whether there is any.
    ///
    /// The solve had to take the rows' curvatures from the substep before. Now that this one's are known, the difference
    /// is solved for, which is Newton's step for SHAKE. Without it, a whipping chain gains energy.
    fn follow_curvature(&mut self, layouts: &mut Layouts, workers: &Workers<'_>) -> bool {
        let (substep, mut moved) = (f64::from(layouts.clock.substep), false);
        self.velocities.fill(Six::default());
        for index in 0..self.parts.len() {
            let mut surprise = 0.0f64;
            for joint in &self.constraints[self.parts[index].constraints.clone()] {
                let block = (!joint.is_patch).then(|| &layouts.joints.blocks()[joint.block]);
                for row in &mut self.rows[joint.rows.clone()] {
                    let curvature = block.map_or(0.0, |it| f64::from(it.curvature(row.number.into()).0[joint.lane]));
                    row.bias = (curvature - row.curvature) * substep / 2.0;
                    surprise = larger(if row.factored > 0.0 { row.bias.abs() } else { 0.0 }, surprise);
                }
            }
            if surprise * substep > ROUNDING {
                self.solve_part(index, true, layouts, layouts.clock.substep, workers);
                moved = true;
            }
        }
        for slot in self.pattern.slots.iter().map(|&slot| slot as usize).filter(|_| moved) {
            self.moves[slot] = narrow(&self.velocities[slot], layouts.bodies.mass[slot], Twist::default());
        }
        moved
    }

    /// Adds to `moves` the displacement that takes out a share of the rigid rows' errors, and says whether there is
    /// any. It leaves no speed and shows in no force, so an island takes no jolt when it is first solved directly.
    #[inline(always)]
    fn close_gaps<S: Token>(&mut self, token: S, Layouts { bodies, joints, patches, clock, .. }: &Layouts) -> bool {
        let (share, mut moved) = ((BIAS_RATE * clock.substep).min(MOST_SHARE), false);
        for part in &self.parts {
            let mut is_open = false;
            for joint in &self.constraints[part.constraints.clone()] {
                let rows =
                    &self.rows[joint.rows.start..joint.rows.end - if joint.is_patch { FRICTION_ROWS } else { 0 }];
                let step_of = |row: &Row| {
                    let number = usize::from(row.number);
                    let step = if joint.is_patch {
                        let block = &patches.blocks()[joint.block];
                        let depth = -gap(block, joint.lane, number) - block.tolerance.0[joint.lane];
                        (depth * share).clamp(0.0, MAX_PUSH_SPEED * clock.substep)
                    } else {
                        // The curvature's correction has yet to move the bodies, by as much as its bias asked.
                        let block = &joints.blocks()[joint.block];
                        let error = block.error(number).0[joint.lane] - row.bias as f32 * clock.substep;
                        let holds = block.single(number).is_none_or(|single| single.is_holding(joint.lane));
                        if holds { (error.clamp(-SLIGHT, SLIGHT) - error.clamp(-WIDE, WIDE)) * share } else { 0.0 }
                    };
                    if step.abs() > ROUNDING as f32 { f64::from(step) * row.factored } else { 0.0 }
                };
                if rows.iter().any(|row| row.factored > 0.0 && step_of(row) != 0.0) {
                    joint.push(token, rows, &mut self.changes, step_of);
                    is_open = true;
                }
            }
            if is_open {
                self.factor.solve(token, &self.pattern, part.places.clone(), &mut self.changes);
                for place in part.places.clone() {
                    let slot = self.pattern.slots[place] as usize;
                    let by = narrow(&std::mem::take(&mut self.changes[place]), bodies.mass[slot], Twist::default());
                    self.moves[slot]
                        .as_flattened_mut()
                        .iter_mut()
                        .zip(by.as_flattened())
                        .for_each(|(sum, by)| *sum += by);
                }
            }
            moved |= is_open;
        }
        moved
    }
}
