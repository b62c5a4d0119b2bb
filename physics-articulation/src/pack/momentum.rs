//! Keeps the momentum along the slides whose axes never turn, which are those of floating and planar robots.
//!
//! The step keeps it only to the second order, and the error has a direction: a body that tumbles about a centre away
//! from its joint would propel itself. So the momentum `p` is handed from one substep to the next. With `w` the force
//! that the links' own motion takes, a substep begins at `p(q½, v) − h/2 · w(v)` and ends at `p(q½, v⁺) + h/2 · w(v⁺)`.
//! What a beginning lacks of the last end is given to the slide as speed, which leaves the motion about it alone.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::algebra::vector;

/// Of a node and all that it carries.
#[derive(Clone, Copy)]
pub(super) struct Carried<S: Token> {
    mass: Wide<S>,
    momentum: V3<S>,
    force: V3<S>,
}

impl<S: Token> Carried<S> {
    #[inline(always)]
    pub fn zero(lanes: Lanes<S>) -> Self {
        Self { mass: lanes.splat(0.0), momentum: lanes.zeros(), force: lanes.zeros() }
    }
}

impl<S: Token> Pack<'_, S> {
    /// The nodes' wrenches must be their own alone.
    #[inline(never)]
    fn sum_carried(&mut self) {
        stage!(self, {
            let gravity = vector(self.lanes, &self.plan.gravity);
            self.carried.fill(Carried::zero(self.lanes));
            for (index, dof) in self.plan.dofs.iter().enumerate().rev() {
                let mut own = self.carried[index + 1];
                if let Some(body) = dof.body {
                    let body = &self.rigids[body];
                    own.mass += body.mass;
                    own.momentum += self.motions[index + 1].at(body.centre).scaled(body.mass);
                    own.force += self.wrenches[index + 1].linear + gravity.scaled(body.mass);
                    self.carried[index + 1] = own;
                }
                let parent = &mut self.carried[dof.parent];
                parent.mass += own.mass;
                parent.momentum += own.momentum;
                parent.force += own.force;
            }
        })
    }

    /// Follows [`add_bias`](Self::add_bias), with its `share`. The first restores the momenta.
    #[inline(never)]
    pub(super) fn follow_momenta(&mut self, share: Option<f32>) {
        if self.plan.rails.is_empty() {
            return;
        }
        self.sum_carried();
        stage!(self, {
            let (lanes, is_known) = (self.lanes, self.last_step.simd_gt(self.lanes.splat(0.0)));
            for (rail, &dof) in self.plan.rails.iter().enumerate() {
                let (axis, own) = (self.placements[dof + 1].axis, &self.carried[dof + 1]);
                let (force, last) = (axis.dot(own.force), self.rail_forces[rail]);
                if let Some(share) = share {
                    self.rail_forces[rail] = last + (force - last) * share;
                    continue;
                }
                let lacking = self.momenta[rail] - (axis.dot(own.momentum) - force * (self.step / 2.0));
                let gain = lacking * lanes.inverse(own.mass + self.plan.dofs[dof].armature);
                self.velocities[dof] += lanes.only(is_known, gain);
                self.rail_forces[rail] = force;
            }
        })
    }

    #[inline(never)]
    pub(super) fn keep_momenta(&mut self) {
        if self.plan.rails.is_empty() {
            return;
        }
        self.sum_carried();
        stage!(self, {
            for (rail, &dof) in self.plan.rails.iter().enumerate() {
                let momentum = self.placements[dof + 1].axis.dot(self.carried[dof + 1].momentum);
                self.momenta[rail] = momentum + self.rail_forces[rail] * (self.step / 2.0);
            }
        })
    }
}
