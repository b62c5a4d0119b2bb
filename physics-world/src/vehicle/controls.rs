//! What a driver does.

use std::f32::consts::FRAC_PI_2;

use physics_core::internal::{Check, Id};

use super::drivetrain::Drivetrain;
use super::{Controls, VehicleWheel};
use crate::journal::Edit;
use crate::{Error, Result, Vector, VehicleId, World};

/// The controls of one vehicle of a [`World`]. Each stays as it is until it is set again.
#[derive(Debug)]
pub struct VehicleMut<'a> {
    pub(super) world: &'a mut World,
    pub(super) id: VehicleId,
}

impl VehicleMut<'_> {
    /// Steers to the left by `angle` radians, as a wheel midway between the foremost steered ones would.
    ///
    /// Each steered wheel takes the angle at which it rolls round the same centre (Ackermann's rule). That centre
    /// lies abreast of the wheels that do not steer, or of the middle of the vehicle if all do.
    pub fn steer(&mut self, angle: f32) -> Result<()> {
        self.check_steering(angle)?;
        let state = self.world.parts.vehicles.get(self.id)?;
        let (forward, left) = (state.forward, state.up.cross(&state.forward));
        let all_steer = state.wheels.iter().all(|wheel| wheel.settings.steered);
        let wheels = || state.wheels.iter().map(|wheel| &wheel.settings);
        let pivots = || wheels().filter(|wheel| all_steer || !wheel.steered).map(|wheel| wheel.position);
        let pivot = pivots().sum::<Vector>() / pivots().count() as f32;
        let reaches = wheels().filter(|wheel| wheel.steered).map(|wheel| (wheel.position - pivot).dot(&forward).abs());
        let wheelbase = reaches.fold(0.0, f32::max);
        let curvature = libm::tanf(angle) / wheelbase;
        self.control(|_, wheel, controls| {
            let arm = wheel.position - pivot;
            let round = || libm::atanf(arm.dot(&forward) * curvature / (1.0 - arm.dot(&left) * curvature + 1e-9));
            if wheel.steered {
                controls.steering = if wheelbase > 1e-6 { round() } else { angle };
            }
        })
    }

    /// Shares a torque in N m equally among the driven wheels. A negative one reverses.
    pub fn drive(&mut self, torque: f32) -> Result<()> {
        let driven = self.world.parts.vehicles.get(self.id)?.wheels.iter().filter(|wheel| wheel.settings.driven);
        let share = Check(self.id).finite("drive", torque)? / driven.count() as f32;
        self.control(|_, wheel, controls| controls.drive = if wheel.driven { share } else { 0.0 })
    }

    /// Opens the engine's throttle, from 0 to 1. Its torque adds to that of [`drive`](Self::drive).
    pub fn throttle(&mut self, throttle: f32) -> Result<()> {
        Check(self.id).fraction("throttle", throttle)?;
        self.work_engine("throttle", |train| Ok(std::mem::replace(&mut train.throttle, throttle) != throttle))
    }

    /// Changes gear: 1 is the first, 0 is neutral and −1 is reverse. An automatic gearbox goes on from any forward gear.
    pub fn shift(&mut self, gear: i32) -> Result<()> {
        let check = Check(self.id);
        self.work_engine("gear", |train| {
            let (before, gears) = (train.gear, -1..=train.gearbox.ratios.len() as i32);
            train.shift(check.that(gears.contains(&gear), "gear", gear, "from -1 to the number of forward gears")?);
            Ok(gear != before)
        })?;
        self.world.note(Edit::Shift(self.id, gear));
        Ok(())
    }

    /// `change` says whether it has changed anything.
    fn work_engine(&mut self, what: &'static str, change: impl FnOnce(&mut Drivetrain) -> Result<bool>) -> Result<()> {
        let state = self.world.parts.vehicles.get_mut(self.id)?;
        let lacking = || Error::invalid(self.id, what, "given", "left out for a vehicle with no engine");
        if change(state.drivetrain.as_mut().ok_or_else(lacking)?)? {
            self.world.bodies.disturb(state.chassis.index());
        }
        Ok(())
    }

    /// Shares a braking torque in N m equally among all wheels.
    pub fn brake(&mut self, torque: f32) -> Result<()> {
        let count = self.world.parts.vehicles.get(self.id)?.wheels.len();
        let share = Check(self.id).not_negative("brake", torque)? / count as f32;
        self.control(|_, _, controls| controls.brake = share)
    }

    /// Turns one wheel to the left by `angle` radians.
    pub fn steer_wheel(&mut self, wheel: usize, angle: f32) -> Result<()> {
        self.check_steering(angle)?;
        self.control_one(wheel, |controls| controls.steering = angle)
    }

    /// Sets one wheel's driving torque in N m, as for tracks or a differential of your own.
    pub fn drive_wheel(&mut self, wheel: usize, torque: f32) -> Result<()> {
        Check(self.id).finite("drive", torque)?;
        self.control_one(wheel, |controls| controls.drive = torque)
    }

    /// Sets one wheel's braking torque in N m, as for a handbrake.
    pub fn brake_wheel(&mut self, wheel: usize, torque: f32) -> Result<()> {
        Check(self.id).not_negative("brake", torque)?;
        self.control_one(wheel, |controls| controls.brake = torque)
    }

    /// Changes one wheel with its builder's methods.
    pub fn modify_wheel(&mut self, wheel: usize, change: impl FnOnce(VehicleWheel) -> VehicleWheel) -> Result<()> {
        self.check_wheel(wheel)?;
        let state = self.world.parts.vehicles.get_mut(self.id)?;
        let after = change(state.wheels[wheel].settings);
        after.validate(wheel)?;
        if std::mem::replace(&mut state.wheels[wheel].settings, after) != after {
            state.wheels[wheel].tread = after.tread()?;
            self.world.bodies.disturb(state.chassis.index());
        }
        Ok(())
    }

    fn check_steering(&self, angle: f32) -> Result<f32> {
        Check(self.id).that(angle.abs() < FRAC_PI_2, "steer", angle, "under a right angle either way, in radians")
    }

    fn check_wheel(&self, wheel: usize) -> Result<usize> {
        let count = self.world.parts.vehicles.get(self.id)?.wheels.len();
        Check(self.id).that(wheel < count, "wheel", wheel, "under the number of wheels")
    }

    fn control_one(&mut self, wheel: usize, change: impl Fn(&mut Controls)) -> Result<()> {
        self.check_wheel(wheel)?;
        self.control(|number, _, controls| {
            if number == wheel {
                change(controls);
            }
        })
    }

    fn control(&mut self, change: impl Fn(usize, &VehicleWheel, &mut Controls)) -> Result<()> {
        let state = self.world.parts.vehicles.get_mut(self.id)?;
        for (number, wheel) in state.wheels.iter_mut().enumerate() {
            let before = wheel.controls;
            change(number, &wheel.settings, &mut wheel.controls);
            if wheel.controls != before {
                self.world.bodies.disturb(state.chassis.index());
            }
        }
        Ok(())
    }
}
