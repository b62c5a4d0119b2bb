//! The forces `b` of gravity, of the links' own motion and of loads on the links, by the recursive Newton-Euler algorithm.

use physics_core::internal::lanes::prelude::*;
use physics_world::model::Transmission;

use super::Pack;
use super::algebra::{Spatial, along, onto, vector};

/// The estimates converge by the factor `h/2 · |∂b/∂v|`, in the mass matrix's norm. Substeps are kept short enough for this
/// one, be it drag on a light plate or the crack of a whip.
const MOST_GAIN: f32 = 0.125;
/// That is not measured by a change of speed under so many m/s, and this share of the top speed.
const QUIET: f32 = 1e-4;
const ROUNDING: f32 = 1e-5;

/// The drag against a velocity, by axis: `(viscous + quadratic · |v|) v`.
#[inline(always)]
fn drag<S: Token>(axes: &[V3<S>; 3], velocity: V3<S>, viscous: f32, quadratic: &physics_core::Vector) -> V3<S> {
    let mut parts = onto(axes, velocity);
    for side in 0..3 {
        let speed = parts.0[side];
        parts.0[side] = speed * (speed.abs() * quadratic[side] + viscous);
    }
    along(axes, parts)
}

impl<S: Token> Pack<'_, S> {
    /// Takes `b` at the estimated velocities. The first stands for the whole step. Each later one stands for its second
    /// half, where it replaces a `share` of the one before.
    #[inline(never)]
    pub(super) fn add_bias(&mut self, share: Option<f32>) {
        self.accelerate_nodes(false);
        self.follow_momenta(share);
        self.bend_equalities(share);
        self.add_link_loads();
        self.push_joints();
        stage!(self, {
            for (index, dof) in self.plan.dofs.iter().enumerate().rev() {
                let (placed, mut wrench) = (&self.placements[index + 1], self.wrenches[index + 1]);
                let bias = self.pushes[index] - placed.axis.dot(wrench.part(dof.turns));
                let last = self.bias[index];
                let (impulse, bias) = match share {
                    Some(share) => ((bias - last) * (share * self.step / 2.0), last + (bias - last) * share),
                    None => (bias * self.step, bias),
                };
                self.pending[index] += impulse;
                self.bias[index] = bias;
                if dof.parent > 0 {
                    if dof.has_lever {
                        wrench.angular += placed.offset.cross(wrench.linear);
                    }
                    self.wrenches[dof.parent].angular += wrench.angular;
                    self.wrenches[dof.parent].linear += wrench.linear;
                }
            }
            let mut moved = self.lanes.splat(0.0);
            for (last, &change) in self.biased_at.iter_mut().zip(&self.change) {
                (moved, *last) = (moved + (change - *last) * (change - *last), change);
            }
            let answer = self.apply_pending();
            if let Some(share) = share {
                let noise = self.top_speed * ROUNDING + QUIET;
                let gain = (answer / (moved + self.total_mass * noise * noise)).sqrt();
                self.ask_for_pace(gain * (1.0 / (share * MOST_GAIN * self.step)), 2.0);
            }
        })
    }

    /// The wrench that each node needs if no joint accelerates, or else `as_estimated`. Gravity enters as an
    /// acceleration of the fixed frame.
    #[inline(never)]
    pub(super) fn accelerate_nodes(&mut self, as_estimated: bool) {
        stage!(self, {
            self.accelerations[0].linear = -vector(self.lanes, &self.plan.gravity);
            for (index, dof) in self.plan.dofs.iter().enumerate() {
                let (placed, mut own) = (&self.placements[index + 1], self.accelerations[dof.parent]);
                let carried = self.motions[dof.carrier].angular;
                if dof.has_lever {
                    own.linear = own.at(placed.offset) + carried.cross(carried.cross(placed.offset));
                }
                let swing = carried.cross(placed.axis).scaled(self.estimate[index]);
                let mut gain = if dof.turns { swing } else { swing + swing };
                if as_estimated {
                    gain += placed.axis.scaled((self.estimate[index] - self.velocities[index]) * (1.0 / self.step));
                }
                if dof.turns {
                    own.angular += gain;
                } else {
                    own.linear += gain;
                }
                self.accelerations[index + 1] = own;
                self.wrenches[index + 1] = match dof.body {
                    Some(body) => {
                        let (body, spin) = (&self.rigids[body], self.motions[index + 1].angular);
                        let linear = (own.at(body.centre) + spin.cross(spin.cross(body.centre))).scaled(body.mass);
                        let angular = body.inertia * own.angular + spin.cross(body.inertia * spin);
                        Spatial { angular: angular + body.centre.cross(linear), linear }
                    }
                    None => Spatial::zero(self.lanes),
                };
            }
        })
    }

    /// Drag, gravity's compensation, and the actuators at sites.
    #[inline(never)]
    fn add_link_loads(&mut self) {
        stage!(self, {
            let (lanes, plan) = (self.lanes, self.plan);
            for load in &plan.link_loads {
                let (placed, motion) = (&self.placements[load.node], &self.motions[load.node]);
                let axes = [placed.turn(&load.axes[0]), placed.turn(&load.axes[1]), placed.turn(&load.axes[2])];
                let arm = placed.turn(&load.centre);
                let flow = motion.at(arm) - vector(lanes, &plan.model.wind.cast());
                let lift = vector(lanes, &load.lift).scaled(self.link_masses[load.link]);
                let force = drag(&axes, flow, load.viscous[0], &load.quadratic[0]) - lift;
                let torque = drag(&axes, motion.angular, load.viscous[1], &load.quadratic[1]);
                self.wrenches[load.node].angular += torque + arm.cross(force);
                self.wrenches[load.node].linear += force;
            }
            for (index, actuator) in plan.model.actuators.iter().enumerate() {
                let Transmission::Site(site) = actuator.transmission else { continue };
                let site = &plan.model.sites[site];
                let (node, host) = &plan.hosts[site.link];
                let (frame, placed, motion) = (host * site.frame, &self.placements[*node], &self.motions[*node]);
                let [push, twist] =
                    [0, 3].map(|at| frame * physics_world::model::Vector::from_row_slice(&actuator.gear[at..at + 3]));
                let (push, twist) = (placed.turn(&push.cast()), placed.turn(&twist.cast()));
                let moment = twist + placed.turn(&frame.translation.vector.cast()).cross(push);
                let speed = push.dot(motion.linear) + moment.dot(motion.angular);
                let size = self.actuator_force(index, lanes.splat(0.0), speed);
                self.wrenches[*node].angular -= moment.scaled(size);
                self.wrenches[*node].linear -= push.scaled(size);
            }
        })
    }
}
