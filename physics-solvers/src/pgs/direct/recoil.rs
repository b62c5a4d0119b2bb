//! Keeping the momentum of a part that no joint holds in place.
//!
//! A taut line's [damper](super::body) acts on one body, as if against the air. So what a part's dampers give in all is taken
//! from all its bodies alike, which strains no joint. They also take that air to move with the part.

use super::Direct;
use super::body::Body;
use super::part::Part;
use super::six::Six;
use crate::Vector;
use crate::blocks::prelude::Quad;
use crate::blocks::{SolverBodies, vector};

impl Direct {
    /// Makes `changes` the dampers' impulses at the bodies' present velocities.
    pub(super) fn drag(&mut self, SolverBodies { velocity, mass, .. }: &SolverBodies) {
        for index in 0..self.parts.len() {
            let (part, mut air) = (&self.parts[index], Vector::zeros());
            let slot = |place: usize| self.pattern.slots[place] as usize;
            if self.recoils(part) {
                let momentum = |place: usize| vector(self.bodies[place].steady[0]) / mass[slot(place)][0][0];
                air = part.places.clone().map(momentum).sum::<Vector>() / part.mass;
            }
            let mut dragged = Vector::zeros();
            for place in part.places.clone() {
                self.changes[place] = self.bodies[place].drag(velocity[slot(place)], air);
                dragged += self.changes[place].linear();
            }
            self.parts[index].dragged = dragged;
        }
    }

    /// Takes from each part's `progress` what its dampers have added to its momentum.
    pub(super) fn recoil(&mut self) {
        for index in 0..self.parts.len() {
            let dragged = std::mem::take(&mut self.parts[index].dragged);
            let part = &self.parts[index];
            if self.recoils(part) {
                let resisted = |place: usize| self.bodies[place].resistance(self.progress[place].linear());
                let back = (part.places.clone().map(resisted).sum::<Vector>() - dragged) / part.mass;
                for Six(change) in &mut self.progress[part.places.clone()] {
                    (0..3).for_each(|axis| change[axis] += f64::from(back[axis]));
                }
            }
        }
    }

    fn recoils(&self, part: &Part) -> bool {
        part.is_loose && self.bodies[part.places.clone()].iter().any(Body::resists_travel)
    }
}

/// Whether a body with these inverse masses can travel alike along all axes.
pub fn travels_freely([x, y, z, _]: Quad) -> bool {
    x > 0.0 && x == y && y == z
}
