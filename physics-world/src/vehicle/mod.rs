//! Vehicles: a dynamic body on sprung wheels that find the ground with rays.

mod forces;
mod settings;
mod tyre;
mod update;

use std::f32::consts::FRAC_PI_2;

use physics_core::internal::{Check, Id};
use physics_core::keep::{CloneInPlace, Keep};
pub use settings::{Vehicle, VehicleWheel};

use crate::math::rotation_by;
use crate::{BodyId, BodyKind, Hit, Pose, Result, Vector, VehicleId, World};

#[derive(CloneInPlace, Debug, Keep)]
pub(crate) struct VehicleState {
    pub chassis: BodyId,
    pub forward: Vector,
    pub up: Vector,
    pub top_speed: f32,
    pub mask: u64,
    pub wheels: Vec<WheelState>,
    /// The velocity and the spin that the last step would have left, had nothing but known forces acted.
    pub expected: Option<[Vector; 2]>,
    /// The steady acceleration, of travel and of spin, that cargo, joints and fields have lately given the chassis.
    pub disturbance: [Vector; 2],
}

#[derive(Clone, Debug, Keep)]
pub(crate) struct WheelState {
    pub settings: VehicleWheel,
    pub controls: Controls,
    /// In m.
    pub compression: f32,
    /// In rad/s, forward.
    pub spin: f32,
    /// In radians.
    pub angle: f32,
    /// In m/s.
    pub skid: f32,
    /// On the chassis, in N: along the ground's normal, forward, and to the left.
    pub forces: [f32; 3],
    /// Their sum in the world's axes.
    pub force: Vector,
    pub ground: Option<Hit>,
    /// Where that point was on the ground's collider.
    pub foothold: Vector,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub(crate) struct Controls {
    /// In radians.
    pub steering: f32,
    /// In N m.
    pub drive: f32,
    /// In N m.
    pub brake: f32,
}

/// A view of one vehicle of a [`World`].
#[derive(Clone, Copy, Debug)]
pub struct VehicleRef<'a> {
    world: &'a World,
    id: VehicleId,
    pub(crate) state: &'a VehicleState,
}

impl<'a> VehicleRef<'a> {
    /// Its id.
    pub fn id(&self) -> VehicleId {
        self.id
    }

    /// The body that the wheels carry. Removing that removes the vehicle.
    pub fn chassis(&self) -> BodyId {
        self.state.chassis
    }

    /// In m/s. It is negative in reverse.
    pub fn speed(&self) -> f32 {
        let chassis = &self.world.bodies[self.state.chassis.index()];
        chassis.velocity().dot(&(chassis.rotation() * self.state.forward))
    }

    /// The wheels, in the order in which they were given.
    pub fn wheels(&self) -> impl ExactSizeIterator<Item = WheelRef<'a>> + use<'a> {
        let (vehicle, chassis) = (self.state, self.world.bodies[self.state.chassis.index()].pose());
        vehicle.wheels.iter().map(move |state| WheelRef { vehicle, chassis, state })
    }
}

/// A view of one wheel, as the last step left it.
#[derive(Clone, Copy, Debug)]
pub struct WheelRef<'a> {
    vehicle: &'a VehicleState,
    chassis: Pose,
    state: &'a WheelState,
}

impl WheelRef<'_> {
    /// Its centre, and the chassis's axes after steering and rolling.
    pub fn pose(&self) -> Pose {
        self.pose_on(self.chassis)
    }

    /// The wheel's pose on a chassis that is drawn at another pose, such as an interpolated one.
    pub fn pose_on(&self, chassis: Pose) -> Pose {
        let (VehicleState { up, forward, .. }, wheel) = (self.vehicle, self.state);
        let turn = rotation_by(up * wheel.controls.steering) * rotation_by(up.cross(forward) * wheel.angle);
        Pose::new(chassis.to_world(wheel.settings.position + up * wheel.compression), chassis.rotation * turn)
    }

    /// In m.
    pub fn radius(&self) -> f32 {
        self.state.settings.radius
    }

    /// What it rolls on, or `None` in the air.
    pub fn ground(&self) -> Option<Hit> {
        self.state.ground
    }

    /// How far it has risen against its spring, in m.
    pub fn compression(&self) -> f32 {
        self.state.compression
    }

    /// How hard it presses on the ground, in N.
    pub fn load(&self) -> f32 {
        self.state.forces[0]
    }

    /// The ground's whole force on it, grip included, in N.
    pub fn force(&self) -> Vector {
        self.state.force
    }

    /// How fast it rolls forward, in rad/s.
    pub fn spin(&self) -> f32 {
        self.state.spin
    }

    /// How far it is turned to the left, in radians.
    pub fn steering(&self) -> f32 {
        self.state.controls.steering
    }

    /// How fast its tyre slides over the ground, in m/s. It is zero while the tyre grips.
    pub fn skid(&self) -> f32 {
        self.state.skid
    }
}

/// The controls of one vehicle of a [`World`]. Each stays as it is until it is set again.
#[derive(Debug)]
pub struct VehicleMut<'a> {
    world: &'a mut World,
    id: VehicleId,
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

impl World {
    /// Puts wheels under a dynamic body. They start rolling at its speed.
    pub fn add_vehicle(&mut self, vehicle: Vehicle) -> Result<VehicleId> {
        let Vehicle { chassis, wheels, forward, up, top_speed, mask } = vehicle.checked()?;
        let body = self.bodies.get(chassis)?;
        Check("vehicle").that(body.kind() == BodyKind::Dynamic, "the chassis's kind", body.kind(), "dynamic")?;
        let speed = body.velocity().dot(&(body.rotation() * forward));
        let start = |settings: VehicleWheel| {
            let (controls, compression, angle, skid, forces, force, ground, foothold) = Default::default();
            let spin = speed / settings.radius;
            WheelState { settings, controls, compression, spin, angle, skid, forces, force, ground, foothold }
        };
        let (wheels, (expected, disturbance)) = (wheels.into_iter().map(start).collect(), Default::default());
        self.bodies.disturb(chassis.index());
        let state = VehicleState { chassis, forward, up, top_speed, mask, wheels, expected, disturbance };
        Ok(self.parts.vehicles.insert(state))
    }

    /// Takes a vehicle's wheels away. Its chassis stays.
    pub fn remove_vehicle(&mut self, id: VehicleId) -> Result<()> {
        let state = self.parts.vehicles.remove(id)?;
        self.bodies.disturb(state.chassis.index());
        Ok(())
    }

    /// Reads a vehicle.
    pub fn vehicle(&self, id: VehicleId) -> Result<VehicleRef<'_>> {
        self.parts.vehicles.get(id).map(|state| VehicleRef { world: self, id, state })
    }

    /// Drives a vehicle.
    pub fn vehicle_mut(&mut self, id: VehicleId) -> Result<VehicleMut<'_>> {
        self.parts.vehicles.index_of(id).map(|_| VehicleMut { world: self, id })
    }

    /// Every vehicle.
    pub fn vehicles(&self) -> impl Iterator<Item = VehicleRef<'_>> {
        self.parts.vehicles.iter().map(|(id, state)| VehicleRef { world: self, id, state })
    }
}
