//! A body that an impact has reached.

use physics_constraints::batch::{SolverBodies, vector};
use physics_core::Vector;
use physics_core::nalgebra::Matrix3;

/// A linear and an angular part.
pub type Pair = [Vector; 2];

pub struct Body {
    pub slot: usize,
    pub is_movable: bool,
    /// In m/s and rad/s.
    pub velocity: Pair,
    /// What the impacts so far have added to the velocity.
    pub change: Pair,
    /// What they have added to its displacement at the start of the substep, so that its path stays continuous.
    pub backdating: Pair,
    /// The round in which it was last listed as disturbed.
    pub round: u32,
    /// The last wave that has looked at its patches.
    pub wave: u32,
    /// The share of its acceleration that its constraints hold it against, once a bounce has asked for that.
    pub borne: Option<f32>,
    /// Along each axis, in 1/kg.
    pub inverse_mass: Vector,
    inverse_inertia: Matrix3<f32>,
}

impl Body {
    pub fn new(bodies: &SolverBodies, slot: usize) -> Self {
        Self {
            slot,
            is_movable: bodies.movable.contains(&slot),
            velocity: bodies.velocity[slot].map(vector),
            change: Pair::default(),
            backdating: Pair::default(),
            round: 0,
            wave: 0,
            borne: None,
            inverse_mass: vector(bodies.mass[slot][0]),
            inverse_inertia: bodies.inverse_inertia_now(slot),
        }
    }

    /// The change of velocity that an impulse and a moment about the centre of mass make.
    #[inline]
    pub fn response(&self, [impulse, moment]: Pair) -> Pair {
        [impulse.component_mul(&self.inverse_mass), self.inverse_inertia * moment]
    }

    /// Changes the velocity `time` seconds into the substep.
    #[inline]
    pub fn accelerate(&mut self, by: Pair, time: f32) {
        for part in 0..2 {
            self.velocity[part] += by[part];
            self.change[part] += by[part];
            self.backdating[part] -= by[part] * time;
        }
    }
}
