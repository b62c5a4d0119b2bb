//! A body's own block of the matrix: its mass, and a damper for its geometric stiffness.
//!
//! A force that pulls outward on an arm acts as a spring against turning, and a taut line as one against moving
//! sideways (geometric stiffness: Tournier et al. 2015). Rows do not see that spring, so it is stepped explicitly, and a
//! light link under a heavy load goes unstable once `h² k / m` nears 4. That figure is reported, so that the substep `h` can
//! be shortened. The part of the spring beyond what is safe gets an implicit damper (Andrews et al. 2017). That resists only
//! the change of velocity within the step, so it stills the links' shaking, and is a slight added mass to a slow swing.

use super::six::{Block, Six};
use crate::blocks::prelude::*;
use crate::blocks::{JointBlock, Motion, Twist, vector};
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
    /// The part of `h² k` that is damped, against moving and against turning. In use if it `is_damped`.
    dampers: [Matrix3<f32>; 2],
    is_damped: bool,
    /// The velocity towards which the damper pulls.
    pub steady: Twist,
    /// The share of that velocity which the damper lets be.
    pub spared: f32,
}

/// The springs `h² k` that a register of joints makes on their bodies: against turning, or else against moving. Each is a
/// symmetric matrix, with its diagonal in place of a linear part and the entries beside that in place of an angular one.
#[inline(always)]
pub fn springs<S: Token>(lanes: Lanes<S>, block: &JointBlock, substep: f32, against_turning: bool) -> Motion<S> {
    let (zero, mut springs) = (lanes.splat(0.0), Motion::zero(lanes));
    let mut pull = if block.layout.point { lanes.v3(&block.point.impulse) } else { lanes.zeros() };
    for row in &block.rows {
        pull += lanes.v3(&row.linear[1]).scaled(lanes.load(&row.impulse));
    }
    let (pull, line, mut taut) = (pull.scaled(lanes.splat(substep)), lanes.v3(&block.separation), zero);
    if block.layout.line {
        // Twice the line's own spring, since its other end may swing the other way.
        taut = lanes.max(pull.dot(line) * -2.0 / lanes.max(line.dot(line), lanes.splat(1e-6)), zero);
    }
    for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
        let arm = lanes.v3(&block.arms[side]);
        let (along, strength) = match against_turning {
            true => (arm, lanes.max(pull.dot(arm) * sign + taut * arm.dot(arm), zero)),
            false => (line, taut),
        };
        let spared = Sym3::outer(along, -strength * lanes.inverse(along.dot(along)));
        (springs.linear[side], springs.angular[side]) = (spared.diagonal() + V3([strength; 3]), spared.beside());
    }
    springs
}

/// Whether a block's joints make any springs. A weld's bodies turn as one, which is not as light as either.
#[inline(always)]
pub fn has_springs(JointBlock { layout, .. }: &JointBlock, against_turning: bool) -> bool {
    layout.total_rows() - u32::from(layout.rows - layout.locked) < 6 && (against_turning || layout.line)
}

impl Body {
    /// Takes the body's [`springs`] and its inverse masses, and returns its `h² k / m`.
    #[inline(always)]
    pub fn stiffen(&mut self, [moving, turning]: [Twist; 2], [masses, diagonal, beside]: [Quad; 3]) -> f32 {
        // The sum over the two directions across a link, of which either may be the whole.
        let dot = |a: Quad, b: Quad| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let ratios = [dot(moving[0], masses), dot(turning[0], diagonal) + 2.0 * dot(turning[1], beside)];
        let (worst, safe) = (ratios[0].max(ratios[1]), SAFE_STIFFNESS);
        self.is_damped = worst > safe;
        if self.is_damped {
            self.spared = (2.0 - worst / OVERWHELMING).clamp(0.0, 1.0);
            for (which, [[xx, yy, zz, _], [xy, xz, yz, _]]) in [moving, turning].into_iter().enumerate() {
                let share = if ratios[which] > safe { 1.0 - safe / ratios[which] } else { 0.0 };
                self.dampers[which] = Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz) * share;
            }
        }
        worst
    }

    /// Writes its mass, with the damper.
    #[inline(always)]
    pub fn write_mass(&self, block: &mut Block, [[x, y, z, _], [xx, yy, zz, _], [xy, xz, yz, _]]: [Quad; 3]) {
        *block = Block::default();
        for (axis, inverse) in [x, y, z].into_iter().enumerate() {
            block[axis].0[axis] = reciprocal(inverse.into());
        }
        for (row, inertia) in block[3..].iter_mut().zip(invert([xx, yy, zz, xy, xz, yz].map(f64::from))) {
            row.0[3..6].copy_from_slice(&inertia);
        }
        if self.is_damped {
            for (first, damper) in [0, 3].into_iter().zip(&self.dampers) {
                for (row, column) in [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)] {
                    block[first + row].0[first + column] += f64::from(damper[(row, column)]);
                }
            }
        }
    }

    /// The damper's impulse over a substep at this velocity. What it does not spare, it draws to the velocity of the `air`.
    #[inline(always)]
    pub fn drag(&self, velocity: Twist, air: Vector) -> Six {
        if !self.is_damped {
            return Six::default();
        }
        let lag = |part: usize| -> Vector { vector(self.steady[part]) * self.spared - vector(velocity[part]) };
        Six::of((self.dampers[0] * (lag(0) + air * (1.0 - self.spared))).into(), (self.dampers[1] * lag(1)).into())
    }

    #[inline(always)]
    pub fn resists_travel(&self) -> bool {
        self.is_damped && self.dampers[0].trace() > 0.0
    }

    /// The impulse that the damper takes from a `change` of the linear velocity.
    #[inline(always)]
    pub fn resistance(&self, change: Vector) -> Vector {
        if self.is_damped { self.dampers[0] * change } else { Vector::zeros() }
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
