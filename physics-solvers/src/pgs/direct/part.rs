//! Solving one set of bodies that joints and contacts connect. Each is solved alone, so it gets the same bits in any batch.

use std::ops::Range;

use super::Direct;
use super::factor::{Block, Factor, Six, add_outer};
use super::rows::{Constraint, Row};

#[derive(Clone)]
pub struct Part {
    pub places: Range<usize>,
    pub constraints: Range<usize>,
    pub rows: Range<usize>,
    /// Whether its joints close a loop, by way of the fixed frame or not.
    pub looped: bool,
    pub has_patches: bool,
    /// Whether any of its rows has a bound.
    pub has_bounds: bool,
    pub is_factored: bool,
}

impl Direct {
    /// Redundant rows never quite agree, and being so stiff they would fight over their rounding with great forces that
    /// cancel. This keeps the least impulses that have the same effect, unless the rows disagree by more than `noise` m/s.
    #[inline(always)]
    pub(super) fn relieve(&mut self, part: &Part, noise: f64) {
        let joints = &self.constraints[part.constraints.clone()];
        for joint in joints {
            for row in self.rows[joint.rows.clone()].iter().filter(|row| row.factored > 0.0 && row.rigid) {
                push(row, joint, row.impulse, &mut self.changes);
            }
        }
        self.factor.solve(&self.pattern, part.places.clone(), &mut self.changes);
        let mut disagreement = 0.0f64;
        for joint in joints {
            for row in &mut self.rows[joint.rows.clone()] {
                let speed = speed(row, &self.changes, joint.places);
                row.residual = if row.factored > 0.0 && row.rigid { row.impulse - speed * row.weight } else { 0.0 };
                disagreement = disagreement.max(row.residual.abs() / row.weight);
            }
        }
        let share = (2.0 - disagreement / noise).clamp(0.0, 1.0);
        // Compliant rows do not have quite the same effect, so the difference is taken back from the bodies.
        for place in part.places.clone() {
            let velocity = &mut self.velocities[self.pattern.slots[place] as usize];
            *velocity = velocity.plus(&std::mem::take(&mut self.changes[place]), -share);
        }
        for row in self.rows[part.rows.clone()].iter_mut().filter(|row| row.factored > 0.0) {
            row.impulse = (row.impulse - row.residual * share).max(row.bounds[0]).min(row.bounds[1]);
        }
    }

    #[inline(always)]
    pub(super) fn factor_part(&mut self, part: &Part) {
        self.rows[part.rows.clone()].iter_mut().for_each(|row| row.factored = row.next_weight);
        let Factor { diagonal, beside, .. } = &mut self.factor;
        for place in part.places.clone() {
            diagonal[place] = self.bodies[place].mass;
            beside[self.pattern.blocks_of(place)].fill(Block::default());
        }
        for joint in &self.constraints[part.constraints.clone()] {
            let first = usize::from(joint.places[1] < joint.places[0]);
            for row in self.rows[joint.rows.clone()].iter().filter(|row| row.factored > 0.0) {
                let (earlier, later) = (&row.jacobian[first], &row.jacobian[1 - first]);
                let weighted = later.scaled(row.factored);
                add_outer(&mut diagonal[joint.places[first] as usize], earlier, &earlier.scaled(row.factored));
                if let Some(block) = joint.beside {
                    add_outer(&mut beside[block], earlier, &weighted);
                    add_outer(&mut diagonal[joint.places[1 - first] as usize], later, &weighted);
                }
            }
        }
        self.factor.factor(&self.pattern, part.places.clone());
    }
}

#[inline(always)]
pub fn speed(row: &Row, changes: &[Six], places: [u32; 2]) -> f64 {
    let part = |side: usize| changes.get(places[side] as usize).map_or(0.0, |own| row.jacobian[side].dot(own));
    part(0) + part(1)
}

#[inline(always)]
pub fn push(row: &Row, joint: &Constraint, impulse: f64, impulses: &mut [Six]) {
    for side in 0..2 {
        if let Some(sum) = impulses.get_mut(joint.places[side] as usize) {
            *sum = sum.plus(&row.jacobian[side], impulse);
        }
    }
}
