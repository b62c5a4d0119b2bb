//! A body's own block of the matrix: its mass, and a damper for its geometric stiffness.
//!
//! A force that pulls outward on an arm acts as a spring against turning, and a taut line as one against moving
//! sideways (geometric stiffness: Tournier et al. 2015). Rows do not see that spring, so it is stepped explicitly, and a
//! light link under a heavy load goes unstable once `h² k / m` nears 4. That figure is reported, so that the substep `h` can
//! be shortened. The part of the spring beyond what is safe gets an implicit damper (Andrews et al. 2017). That resists only
//! the change of velocity within the step, so it stills the links' shaking, and is a slight added mass to a slow swing.

use super::six::{Block, Six};
use crate::blocks::{Quad, vector};
use crate::{Vector, nalgebra::Matrix3};

/// The `h² k / m` from which the damper acts.
const SAFE_STIFFNESS: f32 = 2.0;
/// From this `h² k / m` the damper begins to resist all motion, and from twice that it does so fully. The rows are then too
/// far behind for anything less to be stable.
const OVERWHELMING: f32 = 8.0;
/// Stands for the infinite mass along an axis that is locked.
const IMMOVABLE: f64 = 1e30;

#[derive(Clone, Copy, Default)]
pub struct Body {
    /// With the damper.
    pub mass: Block,
    /// `h² k` against moving and against turning, and once its mass is updated, the part of it that is damped.
    pub springs: [Matrix3<f32>; 2],
    /// Its velocity at the start of the step, towards which the damper pulls.
    pub steady: [Vector; 2],
    /// The share of that velocity which the damper lets be.
    spared: f32,
}

impl Body {
    /// Adds a spring of `h² k = strength` across `direction`, against moving (0) or turning (1).
    #[inline(always)]
    pub fn stiffen(&mut self, which: usize, direction: Vector, strength: f32) {
        if strength > 0.0 && direction.norm_squared() > 0.0 {
            let along = direction * (direction.transpose() / direction.norm_squared());
            self.springs[which] += (Matrix3::identity() - along) * strength;
        }
    }

    /// Takes the body's inverse masses, and returns its `h² k / m`.
    #[inline(always)]
    pub fn update_mass(&mut self, [[x, y, z, _], [xx, yy, zz, _], [xy, xz, yz, _]]: [Quad; 3]) -> f32 {
        self.mass = Block::default();
        for (axis, inverse) in [x, y, z].into_iter().enumerate() {
            self.mass[axis].0[axis] = reciprocal(inverse.into());
        }
        for (row, inertia) in self.mass[3..].iter_mut().zip(invert([xx, yy, zz, xy, xz, yz].map(f64::from))) {
            row.0[3..6].copy_from_slice(&inertia);
        }
        let inverses =
            [Matrix3::from_diagonal(&Vector::new(x, y, z)), Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz)];
        let mut worst = 0.0;
        for (which, (spring, inverse)) in self.springs.iter_mut().zip(inverses).enumerate() {
            // The sum over the two directions across a link, of which either may be the whole.
            let geometric_stiffness = spring.dot(&inverse);
            *spring *=
                if geometric_stiffness > SAFE_STIFFNESS { 1.0 - SAFE_STIFFNESS / geometric_stiffness } else { 0.0 };
            for entry in 0..if geometric_stiffness > SAFE_STIFFNESS { 9 } else { 0 } {
                self.mass[3 * which + entry / 3].0[3 * which + entry % 3] += f64::from(spring[entry]);
            }
            worst = geometric_stiffness.max(worst);
        }
        self.spared = (2.0 - worst / OVERWHELMING).clamp(0.0, 1.0);
        worst
    }

    /// The damper's impulse over a substep at this velocity.
    #[inline(always)]
    pub fn drag(&self, velocity: [Quad; 2]) -> Six {
        let [linear, angular] =
            [0, 1].map(|part| self.springs[part] * (self.steady[part] * self.spared - vector(velocity[part])));
        Six::of(linear.into(), angular.into())
    }
}

#[inline(always)]
fn reciprocal(inverse: f64) -> f64 {
    if inverse > 1.0 / IMMOVABLE { inverse.recip() } else { IMMOVABLE }
}

/// By way of LDLᵀ. A pivot is no smaller than the rounding of the `f32` that it came from.
#[inline(always)]
fn invert([xx, yy, zz, xy, xz, yz]: [f64; 6]) -> [[f64; 3]; 3] {
    const NOISE: f64 = 1e-7;
    let first = reciprocal(xx);
    let (a, b) = (xy * first, xz * first);
    let (second, beside) = (reciprocal((yy - a * xy).max(yy * NOISE)), yz - a * xz);
    let c = beside * second;
    let (third, d) = (reciprocal((zz - b * xz - c * beside).max(zz * NOISE)), a * c - b);
    let (xy, xz, yz) = (-(a * second + c * d * third), d * third, -c * third);
    [[first + a * a * second + d * d * third, xy, xz], [xy, second + c * c * third, yz], [xz, yz, third]]
}
