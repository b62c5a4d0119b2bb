//! Solving one set of bodies that joints and contacts connect. Each is solved alone, so it gets the same bits in any batch.

use std::ops::Range;

use super::Direct;
use super::contact::FRICTION_ROWS;
use super::factor::{Block, Factor, Six, add_outer};
use super::rows::{Constraint, Row};

/// For this many tries a row may leave its bound. After that rows only stop at theirs, so that the search ends.
pub const OPEN_TRIES: usize = 4;
/// In this try every row with bounds keeps the impulse that it has.
const LAST_TRY: usize = 8;

#[derive(Clone)]
pub struct Part {
    pub places: Range<usize>,
    pub constraints: Range<usize>,
    pub rows: Range<usize>,
    /// Whether its joints close a loop, by way of the fixed frame or not.
    pub looped: bool,
    pub has_patches: bool,
    pub is_factored: bool,
}

impl Direct {
    /// Finds the impulses and the velocities, from the rows' residuals and a first guess of which are free.
    #[inline(always)]
    pub(super) fn settle(&mut self, index: usize, open_tries: usize) {
        let part = self.parts[index].clone();
        for attempt in 0..=LAST_TRY {
            let mut is_factored = std::mem::replace(&mut self.parts[index].is_factored, true);
            for row in &mut self.rows[part.rows.clone()] {
                row.free &= attempt < LAST_TRY || row.bounds == [f64::NEG_INFINITY, f64::INFINITY];
                let weight = if row.free { row.weight } else { 0.0 };
                is_factored &= std::mem::replace(&mut row.factored, weight) == weight;
            }
            if !is_factored {
                self.assemble(&part);
                self.factor.factor(&self.pattern, part.places.clone());
            }
            if self.step(&part, attempt < open_tries) & self.bound_friction(&part) {
                return;
            }
        }
        // The last try has left impulses on their bounds that the bodies have not had yet.
        self.rows[part.rows.clone()].iter_mut().for_each(|row| row.residual = 0.0);
        self.step(&part, false);
        self.changes[part.places].fill(Six::default());
    }

    /// Holds each patch's friction to what its load can give, and says whether all was within that.
    #[inline(always)]
    fn bound_friction(&mut self, part: &Part) -> bool {
        /// Sliding friction may be this far over its bound before that is worth another solve.
        const SLACK: f64 = 1.02;
        let mut settled = true;
        for patch in &self.constraints[part.constraints.clone()] {
            let Some(coefficient) = patch.friction else { continue };
            let (points, friction) = self.rows[patch.rows.clone()].split_at_mut(patch.rows.len() - FRICTION_ROWS);
            let most = coefficient * points.iter().map(|row| row.impulse).sum::<f64>();
            let size = friction.iter().map(|row| row.impulse * row.impulse).sum::<f64>().sqrt();
            if size > most * if friction[0].weight > 0.0 { 1.0 } else { SLACK } {
                for row in friction {
                    let change = row.impulse * (most / size - 1.0);
                    push(row, patch, change, &mut self.changes);
                    (row.impulse, row.weight, row.free) = (row.impulse + change, 0.0, false);
                }
                settled = false;
            }
        }
        settled
    }

    /// Redundant rows never quite agree, and being so stiff they would fight over their rounding with great forces that
    /// cancel. This keeps the least impulses that have the same effect, unless the rows disagree by more than `noise` m/s.
    #[inline(always)]
    pub(super) fn relieve(&mut self, part: &Part, noise: f64) {
        let joints = &self.constraints[part.constraints.clone()];
        for joint in joints {
            for row in self.rows[joint.rows.clone()].iter().filter(|row| row.free && row.rigid) {
                push(row, joint, row.impulse, &mut self.changes);
            }
        }
        self.factor.solve(&self.pattern, part.places.clone(), &mut self.changes);
        let mut disagreement = 0.0f64;
        for joint in joints {
            for row in &mut self.rows[joint.rows.clone()] {
                let mut speed = 0.0;
                for side in 0..2 {
                    speed +=
                        self.changes.get(joint.places[side] as usize).map_or(0.0, |own| row.jacobian[side].dot(own));
                }
                row.residual = if row.free && row.rigid { row.impulse - speed * row.weight } else { 0.0 };
                disagreement = disagreement.max(row.residual.abs() / row.weight);
            }
        }
        let share = (2.0 - disagreement / noise).clamp(0.0, 1.0);
        // Compliant rows do not have quite the same effect, so the difference is taken back from the bodies.
        for place in part.places.clone() {
            let velocity = &mut self.velocities[self.pattern.slots[place] as usize];
            *velocity = velocity.plus(&std::mem::take(&mut self.changes[place]), -share);
        }
        for row in self.rows[part.rows.clone()].iter_mut().filter(|row| row.free) {
            row.impulse = (row.impulse - row.residual * share).max(row.bounds[0]).min(row.bounds[1]);
        }
    }

    #[inline(always)]
    fn assemble(&mut self, part: &Part) {
        let Factor { diagonal, beside, .. } = &mut self.factor;
        for place in part.places.clone() {
            diagonal[place] = self.bodies[place].mass;
            beside[self.pattern.blocks_of(place)].fill(Block::default());
        }
        for joint in &self.constraints[part.constraints.clone()] {
            let first = usize::from(joint.places[1] < joint.places[0]);
            for row in self.rows[joint.rows.clone()].iter().filter(|row| row.free) {
                let (earlier, later) = (&row.jacobian[first], &row.jacobian[1 - first]);
                let weighted = later.scaled(row.weight);
                add_outer(&mut diagonal[joint.places[first] as usize], earlier, &earlier.scaled(row.weight));
                if let Some(block) = joint.beside {
                    add_outer(&mut beside[block], earlier, &weighted);
                    add_outer(&mut diagonal[joint.places[1 - first] as usize], later, &weighted);
                }
            }
        }
    }

    /// Solves the free rows, and says whether that is the answer. If not, the rows that passed a bound are put on it,
    /// and if the search is still `open`, those that would leave theirs are freed.
    #[inline(always)]
    fn step(&mut self, part: &Part, open: bool) -> bool {
        for joint in &self.constraints[part.constraints.clone()] {
            for row in self.rows[joint.rows.clone()].iter().filter(|row| row.free) {
                push(row, joint, -row.residual * row.weight, &mut self.changes);
            }
        }
        self.factor.solve(&self.pattern, part.places.clone(), &mut self.changes);
        for place in part.places.clone() {
            let velocity = &mut self.velocities[self.pattern.slots[place] as usize];
            *velocity = velocity.plus(&std::mem::take(&mut self.changes[place]), 1.0);
        }
        let mut settled = true;
        for joint in &self.constraints[part.constraints.clone()] {
            for row in self.rows[joint.rows.clone()].iter_mut().filter(|row| row.weight > 0.0) {
                let speed = speed(row, &self.velocities, joint.slots) + row.bias;
                let wanted = row.impulse - (speed + row.compliance * row.impulse) * row.factored;
                row.impulse = wanted.max(row.bounds[0]).min(row.bounds[1]);
                row.residual = speed + row.compliance * row.impulse;
                if row.free && row.impulse != wanted {
                    push(row, joint, row.impulse - wanted, &mut self.changes);
                    (row.free, settled) = (false, false);
                } else if !row.free && open && row.wants_inside() {
                    (row.free, settled) = (true, false);
                }
            }
        }
        settled
    }
}

#[inline(always)]
pub fn speed(row: &Row, velocities: &[Six], slots: [usize; 2]) -> f64 {
    row.jacobian[0].dot(&velocities[slots[0]]) + row.jacobian[1].dot(&velocities[slots[1]])
}

#[inline(always)]
pub fn push(row: &Row, joint: &Constraint, impulse: f64, impulses: &mut [Six]) {
    for side in 0..2 {
        if let Some(sum) = impulses.get_mut(joint.places[side] as usize) {
            *sum = sum.plus(&row.jacobian[side], impulse);
        }
    }
}
