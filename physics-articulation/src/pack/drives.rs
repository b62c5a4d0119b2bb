//! The forces in the joints: springs, dampers, actuators and the user's own.

use physics_core::Rotation;
use physics_core::internal::lanes::prelude::*;
use physics_core::math::turn_of;
use physics_core::nalgebra::Quaternion;
use physics_world::model::{Dynamics, JointKind, Length, Transmission};

use super::Pack;
use super::algebra::set_lane;
use crate::plan::Term;

/// A force at the middle of the step and at no speed, and how it falls with the length and the speed.
#[derive(Clone, Copy)]
pub(super) struct Spring<S: Token> {
    pub force: Wide<S>,
    pub stiffness: Wide<S>,
    pub damping: Wide<S>,
}

impl<S: Token> Spring<S> {
    #[inline(always)]
    pub fn zero(lanes: Lanes<S>) -> Self {
        Self { force: lanes.splat(0.0), stiffness: lanes.splat(0.0), damping: lanes.splat(0.0) }
    }

    /// `[p, w]`, where its impulse in a step `h` is `p − w Δv`, for a change `Δv` from `speed`.
    ///
    /// The midpoint rule keeps a spring's energy but lets a stiff one ring, and backward Euler damps all. So they are
    /// blended by `s = z / (z + 2)`, with `z = (h c + h² k) / m`. A damper then decays by `1 / (1 + z + z²/2)`, which is of
    /// the second order and never overshoots.
    #[inline(always)]
    pub fn implicit(&self, lanes: Lanes<S>, h: f32, inertia: Wide<S>, speed: Wide<S>) -> [Wide<S>; 2] {
        let (spring, damper) = (self.stiffness * (h * h), self.damping * h);
        let blend = (spring + damper) / (spring + damper + inertia * 2.0);
        let weight = spring * (blend * 0.75 + 0.25) + damper * (blend + lanes.splat(1.0)) * 0.5;
        [self.force * h - (spring * blend + damper) * speed, weight]
    }
}

#[inline(always)]
pub(super) fn within<S: Token>(lanes: Lanes<S>, value: Wide<S>, range: Option<[f32; 2]>) -> Wide<S> {
    match range {
        Some([low, high]) => lanes.clamp(value, lanes.splat(low), lanes.splat(high)),
        None => value,
    }
}

#[inline(always)]
fn single(range: Option<[f64; 2]>) -> Option<[f32; 2]> {
    range.map(|[low, high]| [low as f32, high as f32])
}

impl<S: Token> Pack<'_, S> {
    /// A weighted sum of the positions, and its estimated rate.
    #[inline(always)]
    pub(super) fn length(&self, terms: &[Term], velocities: &[Wide<S>]) -> [Wide<S>; 2] {
        let [mut length, mut speed] = [self.lanes.splat(0.0); 2];
        for term in terms {
            length += self.positions[term.position] * term.weight;
            speed += velocities[term.dof] * term.weight;
        }
        [length, speed]
    }

    /// An actuator's spring before its gear and its cap, at its own length.
    #[inline(always)]
    fn actuator_spring(&self, index: usize, length: Wide<S>) -> Spring<S> {
        let own = &self.plan.model.actuators[index];
        let input = match own.dynamics {
            Dynamics::None => within(self.lanes, self.controls[index], single(own.control_range)),
            _ => self.activations[index],
        };
        let stiffness = -(input * own.gain[1] as f32 + own.bias[1] as f32);
        let damping = -(input * own.gain[2] as f32 + own.bias[2] as f32);
        Spring { force: input * own.gain[0] as f32 + own.bias[0] as f32 - stiffness * length, stiffness, damping }
    }

    /// Before its gear, at its own length and speed.
    #[inline(always)]
    pub(super) fn actuator_force(&self, index: usize, length: Wide<S>, speed: Wide<S>) -> Wide<S> {
        let Spring { force, damping, .. } = self.actuator_spring(index, length);
        within(self.lanes, force - damping * speed, single(self.plan.model.actuators[index].force_range))
    }

    /// Carries the activations through half a substep.
    #[inline(never)]
    pub(super) fn advance_activations(&mut self) {
        stage!(self, {
            let half = self.step / 2.0;
            for (index, own) in self.plan.model.actuators.iter().enumerate() {
                let (control, now) =
                    (within(self.lanes, self.controls[index], single(own.control_range)), self.activations[index]);
                let change = match own.dynamics {
                    Dynamics::Integrator => control * half,
                    Dynamics::Filter(time) => (now - control) * libm::expm1f(-half / time as f32),
                    _ => continue,
                };
                self.activations[index] = within(self.lanes, now + change, single(own.activation_range));
            }
        })
    }

    #[inline(never)]
    pub(super) fn apply_drives(&mut self) {
        stage!(self, {
            let (lanes, plan, zero) = (self.lanes, self.plan, self.lanes.splat(0.0));
            for (index, dof) in plan.dofs.iter().enumerate() {
                let (stiffness, damping) = (lanes.splat(dof.stiffness), lanes.splat(dof.damping));
                self.springs[index] = Spring { force: self.own_forces[index], stiffness, damping };
            }
            for mount in plan.mounts.iter().filter(|mount| plan.dofs[mount.dof].stiffness > 0.0) {
                let stretch = match mount.kind {
                    JointKind::Ball => self.ball_turn(mount.position),
                    _ => V3([self.positions[mount.position] - mount.rest; 3]),
                };
                for part in 0..mount.kind.velocities() {
                    self.springs[mount.dof + part].force -= stretch.0[part] * plan.dofs[mount.dof].stiffness;
                }
            }
            for drive in &plan.drives {
                let ([length, speed], mut sum) = (self.length(&drive.terms, &self.velocities), Spring::zero(lanes));
                for &(index, is_implicit) in &drive.actuators {
                    let gear = plan.model.actuators[index].gear[0] as f32;
                    if !is_implicit {
                        sum.force += self.actuator_force(index, length * gear, speed * gear) * gear;
                        continue;
                    }
                    // Gains of the wrong sign would take inertia away, so they stay explicit.
                    let own = self.actuator_spring(index, length * gear);
                    sum.force += (own.force - lanes.min(own.damping, zero) * speed * gear) * gear;
                    sum.stiffness += lanes.max(own.stiffness, zero) * (gear * gear);
                    sum.damping += lanes.max(own.damping, zero) * (gear * gear);
                }
                if let Some(row) = drive.row {
                    self.row_springs[row] = sum;
                    continue;
                }
                for term in &drive.terms {
                    let own = &mut self.springs[term.dof];
                    own.force += within(lanes, sum.force, drive.range) * term.weight;
                    (own.stiffness, own.damping) = (own.stiffness + sum.stiffness, own.damping + sum.damping);
                }
            }
        })
    }

    /// The forces of the actuators of ball and free joints, at the estimated velocities. They are a part of `b`.
    #[inline(never)]
    pub(super) fn push_joints(&mut self) {
        stage!(self, {
            let (plan, zero) = (self.plan, self.lanes.splat(0.0));
            self.pushes.fill(zero);
            for (index, actuator) in plan.model.actuators.iter().enumerate() {
                let Transmission::Length(Length::Joint(joint)) = actuator.transmission else { continue };
                let (first, count) = (plan.mounts[joint].dof, plan.mounts[joint].kind.velocities());
                if count > 1 {
                    let mut speed = zero;
                    for part in 0..count {
                        speed += self.estimate[first + part] * actuator.gear[part] as f32;
                    }
                    let size = self.actuator_force(index, zero, speed);
                    for part in 0..count {
                        self.pushes[first + part] += size * actuator.gear[part] as f32;
                    }
                }
            }
        })
    }

    /// The axis of a ball joint's turn, times its angle.
    #[inline(never)]
    fn ball_turn(&self, at: usize) -> V3<S> {
        let mut turns = self.lanes.zeros();
        for lane in (0..Lanes::<S>::WIDTH).filter(|lane| self.live >> lane & 1 == 1) {
            let [w, x, y, z] = [0, 1, 2, 3].map(|part| self.positions[at + part].as_slice()[lane]);
            set_lane(&mut turns, lane, turn_of(Rotation::new_unchecked(Quaternion::new(w, x, y, z))).into());
        }
        turns
    }
}
