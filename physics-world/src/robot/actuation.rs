//! From a robot's controls to the rows of its joints.
//!
//! For a given control, an actuator's force is affine in its length and its speed. So it becomes a spring, a damper and a
//! steady force, which the solver takes implicitly, and nothing is left to do in a step. Only what is no such row, as
//! two servos with their own caps on one joint, is worked out from the state before each step.

use physics_core::keep::Keep;
use physics_scene::model::{Actuator, Dynamics, Length};

use super::coupling::{Coupling, Law};
use super::state::Actuated;
use super::{RobotMut, RobotRef};
use crate::{Motor, Result, Softness, World};

/// The force `force − stiffness · length − damping · speed`, clamped to a range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub(super) struct Affine {
    pub force: f64,
    pub stiffness: f64,
    pub damping: f64,
    pub range: Option<[f64; 2]>,
}

pub(super) fn clamped(value: f64, range: Option<[f64; 2]>) -> f64 {
    range.map_or(value, |[low, high]| value.max(low).min(high))
}

impl Affine {
    /// An actuator's, before its gear.
    pub fn of(actuator: &Actuator, activation: f64) -> Self {
        let [force, by_length, by_speed] = [0, 1, 2].map(|term| actuator.gain[term] * activation + actuator.bias[term]);
        Self { force, stiffness: -by_length, damping: -by_speed, range: actuator.force_range }
    }

    pub fn at(&self, [length, speed]: [f64; 2]) -> f64 {
        clamped(self.force - self.stiffness * length - self.damping * speed, self.range)
    }

    pub fn is_steady(&self) -> bool {
        self.stiffness == 0.0 && self.damping == 0.0
    }

    /// As the joint behind a gear feels it.
    pub fn geared(self, gear: f64) -> Self {
        let range = self.range.map(|[a, b]| [(a * gear).min(b * gear), (a * gear).max(b * gear)]);
        Self {
            force: self.force * gear,
            stiffness: self.stiffness * gear * gear,
            damping: self.damping * gear * gear,
            range,
        }
    }
}

impl RobotRef<'_> {
    /// What the `drivers` of a joint or a tendon give together, within `range`. Says too whether that holds only for now.
    fn combine(&self, drivers: &[usize], length: Length, range: Option<[f64; 2]>) -> (Affine, bool) {
        let (mut sum, mut is_passing) = (Affine { range, ..Affine::default() }, false);
        for &index in drivers {
            let own = self.affine(index).geared(self.model().actuators[index].gear[0]);
            let is_row = own.stiffness >= 0.0 && own.damping >= 0.0 && (own.range.is_none() || drivers.len() == 1);
            if own.is_steady() {
                sum.force += own.at([0.0; 2]);
            } else if is_row {
                sum.range = own.range.map(|own| own.map(|end| clamped(end, range))).or(range);
                (sum.force, sum.stiffness, sum.damping) =
                    (sum.force + own.force, sum.stiffness + own.stiffness, sum.damping + own.damping);
            } else {
                (sum.force, is_passing) = (sum.force + own.at(self.length(length)), true);
            }
        }
        (if sum.is_steady() { Affine { force: sum.at([0.0; 2]), ..Affine::default() } } else { sum }, is_passing)
    }
}

impl RobotMut<'_> {
    /// Hands the forces of the springs, the dampers, the actuators and the user to the joints.
    pub(super) fn drive(&mut self) -> Result<()> {
        let mut is_restless = self.state().model.actuators.iter().any(|actuator| actuator.dynamics != Dynamics::None);
        for joint in 0..self.state().model.joints.len() {
            is_restless |= self.drive_joint(joint)?;
        }
        for tendon in 0..self.state().tendons.len() {
            let (view, state) = (self.view(), self.state());
            let drivers = &state.rig.tendon_drivers[tendon];
            let Some(id) = state.tendons[tendon].filter(|_| !drivers.is_empty()) else { continue };
            let (wanted, is_passing) =
                view.combine(drivers, Length::Tendon(tendon), state.model.tendons[tendon].force_range);
            let Some(mut coupling) = self.world.joint(id).ok().and_then(|joint| joint.get::<Coupling>()).cloned()
            else {
                continue;
            };
            if let Law::Tendon { drive, .. } = &mut coupling.law
                && drive.replace(wanted) != Some(wanted)
            {
                self.world.joint_mut(id)?.modify(|_: Coupling| coupling)?;
            }
            is_restless |= is_passing;
        }
        self.state_mut().is_restless = is_restless;
        Ok(())
    }

    /// Says whether that holds only for now.
    fn drive_joint(&mut self, index: usize) -> Result<bool> {
        let state = self.state();
        let (joint, place, drivers) =
            (&state.model.joints[index], state.rig.places[index], &state.rig.joint_drivers[index]);
        let Some(id) = state.joints[place.segment].filter(|_| joint.kind.velocities() == 1) else { return Ok(false) };
        let (active, is_passing) = self.view().combine(drivers, Length::Joint(index), joint.force_range);
        let force = joint.stiffness * joint.rest + state.forces[place.velocity];
        let mut load = Affine { force, stiffness: joint.stiffness, damping: joint.damping, range: None };
        // A force of the model's coordinate, at its reference, as one of the engine's.
        let along = |force: f64, stiffness: f64| place.sign * (force - stiffness * joint.reference);
        let servo = active.range.map(|[low, high]| {
            // A motor's cap is the same both ways, so the middle of the range goes to the steady force.
            let (middle, Affine { stiffness, damping, .. }) = ((low + high) / 2.0, active);
            let (force, spring) =
                (along(active.force - middle, stiffness), Softness::spring(stiffness as f32, damping as f32));
            load.force += middle;
            let [target, speed] = if stiffness > 0.0 { [force / stiffness, 0.0] } else { [0.0, force / damping] };
            Motor::servo(bounded(target), spring)
                .moving_at(bounded(speed))
                .max_force((high - middle) as f32)
                .pushes_limits(true)
        });
        if servo.is_none() {
            (load.force, load.stiffness, load.damping) =
                (load.force + active.force, load.stiffness + active.stiffness, load.damping + active.damping);
        }
        let force =
            Some(bounded(along(load.force, load.stiffness))).filter(|&force| force != 0.0 || !drivers.is_empty());
        let Ok(mut joint) = self.world.joint_mut(id) else { return Ok(false) };
        joint.modify_axis(place.slot, |axis| {
            // A motor that the user has put on the joint stays.
            let motor = servo.or(axis.motor.filter(|motor| !motor.pushes_limits));
            axis.damping(bounded(load.damping)).spring(bounded(load.stiffness)).force(force).motor(motor)
        })?;
        Ok(is_passing)
    }
}

/// A product of numbers that are each within the engine's bounds may not be.
fn bounded(value: f64) -> f32 {
    value.clamp(-1e17, 1e17) as f32
}

impl World {
    /// Runs before contacts are found, because it wakes bodies.
    pub(crate) fn prepare_robots(&mut self) {
        for index in 0..self.parts.robots.places().len() as u32 {
            let Some(robot) = &mut self.parts.robots.places_mut()[index as usize] else { continue };
            if robot.rig.senses_acceleration {
                robot.note_motions(&self.bodies);
            }
            if robot.is_restless {
                // Only a state that has run away could be refused, and the step reports that.
                _ = RobotMut { id: self.parts.robots.id_at(index), world: self, index }.drive();
            }
        }
    }

    /// Carries the activations through a step.
    pub(crate) fn finish_robots(&mut self, step: f32) {
        for robot in self.parts.robots.places_mut().iter_mut().flatten().filter(|robot| robot.is_restless) {
            for ((actuator, activation), &control) in
                robot.model.actuators.iter().zip(&mut robot.activations).zip(&robot.controls)
            {
                let (control, step) = (clamped(control, actuator.control_range), f64::from(step));
                let change = match actuator.dynamics {
                    Dynamics::Integrator => control * step,
                    Dynamics::Filter(time) => (*activation - control) * libm::expm1(-step / time),
                    _ => continue,
                };
                *activation = clamped(*activation + change, actuator.activation_range);
            }
        }
    }
}
