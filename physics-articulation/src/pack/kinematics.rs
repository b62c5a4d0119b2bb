//! From the joints' positions and velocities to the nodes'.

use physics_core::internal::lanes::prelude::*;
use physics_core::internal::lanes::sin_cos;
use physics_world::model::JointKind;

use super::Pack;
use super::algebra::{Placement, Rigid, along, quat, quaternion, times, triple, vector};

impl<S: Token> Pack<'_, S> {
    /// Moves the positions through half a substep, and by the shifts, which it uses up.
    #[inline(never)]
    pub(super) fn drift(&mut self) {
        stage!(self, {
            let (lanes, half) = (self.lanes, self.step / 2.0);
            for mount in &self.plan.mounts {
                let turns = mount.quaternion();
                let plain = mount.kind.velocities() - if turns.is_some() { 3 } else { 0 };
                for part in 0..plain {
                    // Kahan's compensated sum.
                    let (at, dof) = (mount.position + part, mount.dof + part);
                    let travel = self.velocities[dof] * half + self.shifts[dof] + self.remainders[at];
                    let sum = self.positions[at] + travel;
                    (self.positions[at], self.remainders[at]) = (sum, travel - (sum - self.positions[at]));
                }
                if let Some(at) = turns {
                    let dof = mount.dof + plain;
                    let turn = times(triple::<S>(&self.velocities[dof..]), half) + triple(&self.shifts[dof..]);
                    let turned = (quaternion(&self.positions[at..]) * Quat::turning(lanes, turn)).renormalized();
                    let [x, y, z, w] = turned.parts();
                    self.positions[at..at + 4].copy_from_slice(&[w, x, y, z]);
                }
            }
            self.shifts.fill(lanes.splat(0.0));
        })
    }

    /// Forward kinematics, and the bodies' masses in the world's axes.
    #[inline(never)]
    pub(super) fn place_nodes(&mut self) {
        stage!(self, {
            let (lanes, plan) = (self.lanes, self.plan);
            for mount in &plan.mounts {
                let (own, mut node) = (&self.positions[mount.position..], mount.dof + 1);
                let parent = &self.placements[plan.dofs[mount.dof].parent];
                let mut offset = parent.turn(&mount.frame.translation.vector);
                let mut rotation = parent.rotation * quat(lanes, &mount.frame.rotation);
                match mount.kind {
                    JointKind::Free => (offset, rotation) = (triple(own), quaternion(&own[3..])),
                    JointKind::Ball => rotation = rotation * quaternion(own),
                    JointKind::Slide => {}
                    JointKind::Hinge => {
                        let (sin, cos) = sin_cos(lanes, (own[0] - mount.reference) * 0.5);
                        rotation = rotation * Quat { xyz: vector(lanes, &mount.axis).scaled(sin), w: cos };
                    }
                }
                let mut placed =
                    Placement { rotation, axes: rotation.axes(), origin: parent.origin, offset, axis: offset };
                placed.axis = placed.turn(&mount.axis);
                if mount.kind == JointKind::Slide {
                    placed.offset += placed.axis.scaled(own[0] - mount.reference);
                }
                placed.origin += placed.offset;
                if mount.kind.velocities() == 1 {
                    self.placements[node] = placed;
                    continue;
                }
                for axes in &[self.placements[0].axes, placed.axes][usize::from(mount.kind == JointKind::Ball)..] {
                    for &axis in axes {
                        self.placements[node] = Placement { axis, ..placed };
                        node += 1;
                    }
                }
            }
            for (index, body) in plan.bodies.iter().enumerate() {
                let (own, axes) = (&self.body_masses[10 * index..][..10], &self.placements[body.node].axes);
                let local = Sym3::<S>::new(triple(&own[4..]), triple(&own[7..]));
                // R I Rᵀ, by the rows of R.
                let [V3(a), V3(b), V3(c)] = *axes;
                let [x, y, z] = [V3([a[0], b[0], c[0]]), V3([a[1], b[1], c[1]]), V3([a[2], b[2], c[2]])];
                let (by_x, by_y) = (local * x, local * y);
                let inertia = Sym3([x.dot(by_x), y.dot(by_y), z.dot(local * z), y.dot(by_x), z.dot(by_x), z.dot(by_y)]);
                self.rigids[index] = Rigid { mass: own[0], centre: along(axes, triple(&own[1..])), inertia };
            }
        })
    }

    /// The nodes' motions at the estimated velocities. With `measures`, they count toward the top speed.
    #[inline(never)]
    pub(super) fn move_nodes(&mut self, measures: bool) {
        stage!(self, {
            for (index, dof) in self.plan.dofs.iter().enumerate() {
                let (placed, mut motion) = (&self.placements[index + 1], self.motions[dof.parent]);
                if dof.has_lever {
                    motion.linear = motion.at(placed.offset);
                }
                let rate = placed.axis.scaled(self.estimate[index]);
                if dof.turns {
                    motion.angular += rate;
                } else {
                    motion.linear += rate;
                }
                self.motions[index + 1] = motion;
            }
            if measures {
                for &(node, reach) in &self.plan.reaches {
                    let speed = self.motions[node].linear.norm() + self.motions[node].angular.norm() * reach;
                    self.top_speed = self.lanes.max(speed, self.top_speed);
                }
            }
        })
    }
}
