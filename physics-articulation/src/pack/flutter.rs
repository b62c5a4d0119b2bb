//! How fast taut links would flutter, which bounds the substep.
//!
//! A pull `f` on a lever `r` resists a link's turning with the geometric stiffness `f · r`. The step takes that force
//! explicitly, so light links under a heavy load gain energy unless `h ω` is small, where `ω² = f · r / I`. The fastest
//! mode of a chain is a zigzag, in which each link turns about the middle of its lever, so `I` is taken about that.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::algebra::{times, trace, triple};
use crate::state::SLOTS;

/// The most that taut links are planned to flutter in one substep, in rad of their phase, and where they become unstable.
const LONGEST_FLUTTER: f32 = 0.5;
const UNSTABLE: f32 = 2.0;

impl<S: Token> Pack<'_, S> {
    /// From the forces that the joints carried in this substep.
    #[inline(never)]
    pub(super) fn measure_flutter(&mut self) {
        self.accelerate_nodes(true);
        stage!(self, {
            let (lanes, plan) = (self.lanes, self.plan);
            for touch in &self.touches {
                let [first, second] = plan.pairs[touch.key / SLOTS].geoms;
                self.wrenches[plan.geoms[first].node].linear += touch.force;
                self.wrenches[plan.geoms[second].node].linear -= touch.force;
            }
            for (index, lock) in plan.locks.iter().enumerate().filter(|(_, lock)| !lock.is_angular) {
                let force = triple(&self.row_forces[plan.rows.len() + 3 * index..]);
                self.wrenches[lock.nodes[0]].linear += force;
                self.wrenches[lock.nodes[1]].linear -= force;
            }
            let mut square = lanes.splat(0.0);
            for (index, dof) in plan.dofs.iter().enumerate().rev() {
                let (force, lever) = (self.wrenches[index + 1].linear, self.placements[index + 1].offset);
                self.wrenches[dof.parent].linear += force;
                let Some(above) = dof.has_lever.then(|| &plan.dofs[dof.parent - 1]) else { continue };
                let Some(body) = above.body.map(|body| &self.rigids[body]) else { continue };
                let (arm, along) = (body.centre - times(lever, 0.5), lever.dot(body.inertia * lever));
                let across = (trace(body.inertia) - along * lanes.inverse(lever.dot(lever))) * 0.5;
                let inertia = across + body.mass * arm.dot(arm) + (above.armature + dof.armature);
                square = lanes.max(-force.dot(lever) * lanes.inverse(inertia), square);
            }
            self.ask_for_pace(square.sqrt() * (1.0 / LONGEST_FLUTTER), UNSTABLE / LONGEST_FLUTTER);
        })
    }
}
