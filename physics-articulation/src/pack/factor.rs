//! The factor `M = Lᵀ D L` of the mass matrix, by the articulated-body recursion, and solves with it.
//!
//! Leaves first, a dof with axis `S` and articulated inertia `I` has `U = I S` and the pivot `D = Sᵀ U`. Its parent takes
//! `I − U Uᵀ / D`, and the entry of `L` for an ancestor with axis `Sₐ` is `Sₐᵀ U / D` (Featherstone 2008, chapters 6 and 7).
//! Each inertia is about its own node, so a light finger at the end of a long arm loses no digits.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::algebra::{Rigid, Spatial, along, onto, trace};
use crate::plan::Plan;

/// No pivot is less than this share of its inertia's trace, as where two hinges in series line up.
const LEAST_PIVOT: f32 = 1e-6;

/// torque = `angular` α + `coupling` a, and force = `coupling`ᵀ α + `linear` a.
#[derive(Clone, Copy)]
pub(super) struct Articulated<S: Token> {
    angular: Sym3<S>,
    /// By row.
    coupling: [V3<S>; 3],
    linear: Sym3<S>,
}

impl<S: Token> Articulated<S> {
    #[inline(always)]
    pub fn zero(lanes: Lanes<S>) -> Self {
        let none = Sym3([lanes.splat(0.0); 6]);
        Self { angular: none, coupling: [lanes.zeros(); 3], linear: none }
    }

    #[inline(always)]
    fn of(lanes: Lanes<S>, &Rigid { mass, centre, inertia }: &Rigid<S>) -> Self {
        let (V3([x, y, z]), zero) = (centre.scaled(mass), lanes.splat(0.0));
        let Sym3([xx, yy, zz, xy, xz, yz]) = Sym3::outer(centre, mass);
        Self {
            angular: inertia + Sym3([yy + zz, xx + zz, xx + yy, -xy, -xz, -yz]),
            coupling: [V3([zero, -z, y]), V3([z, zero, -x]), V3([-y, x, zero])],
            linear: Sym3::new(V3([mass; 3]), lanes.zeros()),
        }
    }

    /// About a point from which its own lies at `arm`.
    #[inline(always)]
    fn shift(&mut self, arm: V3<S>) {
        let ([xx, yy, zz, xy, xz, yz], old) = (self.linear.0, self.coupling);
        let columns = [arm.cross(V3([xx, xy, xz])), arm.cross(V3([xy, yy, yz])), arm.cross(V3([xz, yz, zz]))];
        let (mut before, mut after) = (old, old);
        for row in 0..3 {
            self.coupling[row] += V3([columns[0].0[row], columns[1].0[row], columns[2].0[row]]);
            (before[row], after[row]) = (arm.cross(old[row]), arm.cross(self.coupling[row]));
        }
        for (entry, [i, j]) in [[0, 0], [1, 1], [2, 2], [0, 1], [0, 2], [1, 2]].into_iter().enumerate() {
            self.angular.0[entry] += before[i].0[j] + after[j].0[i];
        }
    }
}

/// `D^-½ L⁻ᵀ`, in place.
#[inline(always)]
fn whiten<S: Token>(plan: &Plan, lower: &[Wide<S>], scales: &[Wide<S>], values: &mut [Wide<S>]) {
    for (index, dof) in plan.dofs.iter().enumerate().rev() {
        let own = values[index];
        for (&above, &entry) in plan.ancestors_of(index).iter().zip(&lower[dof.ancestors.clone()]) {
            values[above] -= entry * own;
        }
        values[index] = own * scales[index];
    }
}

/// `L⁻¹ D^-½`, in place.
#[inline(always)]
pub(super) fn unwhiten<S: Token>(plan: &Plan, lower: &[Wide<S>], scales: &[Wide<S>], values: &mut [Wide<S>]) {
    for (index, dof) in plan.dofs.iter().enumerate() {
        let mut own = values[index] * scales[index];
        for (&above, &entry) in plan.ancestors_of(index).iter().zip(&lower[dof.ancestors.clone()]).rev() {
            own -= entry * values[above];
        }
        values[index] = own;
    }
}

impl<S: Token> Pack<'_, S> {
    /// Also begins the step's impulse with that of the joints' springs, which depends on the pivots.
    #[inline(never)]
    pub(super) fn factor(&mut self) {
        stage!(self, {
            let (lanes, plan) = (self.lanes, self.plan);
            for (own, dof) in self.articulated[1..].iter_mut().zip(&plan.dofs) {
                *own = match dof.body {
                    Some(body) => Articulated::of(lanes, &self.rigids[body]),
                    None => Articulated::zero(lanes),
                };
            }
            for (index, dof) in plan.dofs.iter().enumerate().rev() {
                let (mut own, placed) = (self.articulated[index + 1], &self.placements[index + 1]);
                let (wrench, size) = if dof.turns {
                    let linear = along(&own.coupling, placed.axis);
                    (Spatial { angular: own.angular * placed.axis, linear }, trace(own.angular))
                } else {
                    let angular = onto(&own.coupling, placed.axis);
                    (Spatial { angular, linear: own.linear * placed.axis }, trace(own.linear))
                };
                let least = lanes.max(size * LEAST_PIVOT, lanes.splat(plan.least_pivots[usize::from(dof.turns)]));
                let inertia = lanes.max(placed.axis.dot(wrench.part(dof.turns)) + dof.armature, least);
                let [impulse, weight] = self.springs[index].implicit(lanes, self.step, inertia, self.velocities[index]);
                let inverse = lanes.splat(1.0) / (inertia + weight);
                (self.pending[index], self.scales[index]) = (impulse, inverse.sqrt());
                if dof.parent == 0 {
                    continue;
                }

                let mut gain =
                    Spatial { angular: wrench.angular.scaled(inverse), linear: wrench.linear.scaled(inverse) };
                own.angular = own.angular + Sym3::outer(wrench.angular, -inverse);
                own.linear = own.linear + Sym3::outer(wrench.linear, -inverse);
                for row in 0..3 {
                    own.coupling[row] -= gain.linear.scaled(wrench.angular.0[row]);
                }
                if dof.has_lever {
                    own.shift(placed.offset);
                }
                let parent = &mut self.articulated[dof.parent];
                (parent.angular, parent.linear) = (parent.angular + own.angular, parent.linear + own.linear);
                for row in 0..3 {
                    parent.coupling[row] += own.coupling[row];
                }

                let mut below = index;
                for (&above, entry) in plan.ancestors_of(index).iter().zip(&mut self.lower[dof.ancestors.clone()]) {
                    if plan.dofs[below].has_lever {
                        gain.angular += self.placements[below + 1].offset.cross(gain.linear);
                    }
                    *entry = self.placements[above + 1].axis.dot(gain.part(plan.dofs[above].turns));
                    below = above;
                }
            }
        })
    }

    /// The first estimate of the new velocities is the old ones.
    pub(super) fn begin_estimate(&mut self) {
        self.estimate.copy_from_slice(&self.velocities);
        self.top_speed = self.lanes.splat(0.0);
        self.change.fill(self.top_speed);
    }

    /// Adds the pending impulse to the step's change of velocity, and returns the square of what that adds.
    #[inline(always)]
    pub(super) fn apply_pending(&mut self) -> Wide<S> {
        whiten::<S>(self.plan, &self.lower, &self.scales, &mut self.pending);
        let mut square = self.lanes.splat(0.0);
        for (change, pending) in self.change.iter_mut().zip(&mut self.pending) {
            square += *pending * *pending;
            (*change, *pending) = (*change + *pending, self.lanes.splat(0.0));
        }
        square
    }

    #[inline(never)]
    pub(super) fn update_estimate(&mut self) {
        stage!(self, {
            self.estimate.copy_from_slice(&self.change);
            unwhiten::<S>(self.plan, &self.lower, &self.scales, &mut self.estimate);
            for (estimate, &old) in self.estimate.iter_mut().zip(&self.velocities) {
                *estimate += old;
            }
        })
    }
}
