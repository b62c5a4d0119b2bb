//! Vehicles: a dynamic body on sprung wheels that find the ground with rays or cylinders.

mod controls;
mod drivetrain;
mod engine;
mod ground;
mod parked;
mod rows;
mod settings;
mod soft_ground;
mod stability;
mod tyre;
mod update;

pub use controls::VehicleMut;
use drivetrain::Drivetrain;
pub use engine::{Differential, Engine, Gearbox};
use physics_core::internal::{Check, Id};
use physics_core::keep::{CloneInPlace, Keep};
pub(crate) use rows::WheelPlan;
pub use settings::{Vehicle, VehicleWheel};

use crate::math::rotation_by;
use crate::{BodyId, BodyKind, Hit, Pose, Result, Shape, Vector, VehicleId, World};

#[derive(CloneInPlace, Debug, Keep)]
pub(crate) struct VehicleState {
    pub chassis: BodyId,
    pub forward: Vector,
    pub up: Vector,
    pub top_speed: f32,
    pub mask: u64,
    pub wheels: Vec<WheelState>,
    #[keep(default)]
    pub drivetrain: Option<Drivetrain>,
    /// That of each axle, and that between them.
    #[keep(default)]
    pub differentials: [Differential; 2],
    /// Whether stability control is off.
    #[keep(default)]
    pub is_unaided: bool,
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
    /// The part of its load that its stop bears, in N.
    #[keep(default)]
    pub stopped: f32,
    /// How far a standing tyre has given, forward and to the left, in m.
    #[keep(default)]
    pub strain: [f32; 2],
    /// The force and the curvature of each of its rows.
    #[keep(cache)]
    pub warm_start: [[f32; 2]; 4],
    #[keep(derived)]
    pub tread: Option<Shape>,
}

impl VehicleState {
    /// What it would be made from.
    pub(crate) fn description(&self) -> Vehicle {
        let Self { chassis, forward, up, top_speed, mask, differentials, is_unaided, .. } = *self;
        let wheels = self.wheels.iter().map(|wheel| wheel.settings).collect();
        let engine = self.drivetrain.as_ref().map(|train| (train.engine.clone(), train.gearbox.clone()));
        Vehicle { chassis, wheels, forward, up, top_speed, mask, engine, differentials, stability_control: !is_unaided }
    }

    /// Checks what was read from a file, and rebuilds what was left out.
    pub(crate) fn rebuild(&mut self) -> Result<()> {
        self.description().checked().map(drop)?;
        self.drivetrain.iter().try_for_each(|train| Check("vehicle").fraction("throttle", train.throttle).map(drop))?;
        for wheel in &mut self.wheels {
            Check("wheel").not_negative("brake", wheel.controls.brake)?;
            wheel.tread = wheel.settings.tread()?;
        }
        Ok(())
    }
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

    /// How fast its engine turns, in rad/s, or 0 if it has none.
    pub fn engine_speed(&self) -> f32 {
        let spin = self.state.driven_mean(|wheel| wheel.spin);
        self.state.drivetrain.as_ref().map_or(0.0, |train| train.engine_speed(spin))
    }

    /// 1 is the first, −1 is reverse, and 0 is neutral or no gearbox.
    pub fn gear(&self) -> i32 {
        self.state.drivetrain.as_ref().map_or(0, |train| train.gear)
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

    /// In m. It is 0 for a wheel that is a ray.
    pub fn width(&self) -> f32 {
        self.state.settings.width
    }

    /// The collider that it rolls on, or `None` in the air or on a soft body.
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

impl World {
    /// Puts wheels under a dynamic body. They start rolling at its speed.
    pub fn add_vehicle(&mut self, vehicle: Vehicle) -> Result<VehicleId> {
        let Vehicle { chassis, wheels, forward, up, top_speed, mask, engine, differentials, stability_control } =
            vehicle.checked()?;
        let body = self.bodies.get(chassis)?;
        Check("vehicle").that(body.kind() == BodyKind::Dynamic, "the chassis's kind", body.kind(), "dynamic")?;
        let speed = body.velocity().dot(&(body.rotation() * forward));
        let start = |settings: VehicleWheel| {
            let (controls, compression, angle, skid, forces, force, ground, foothold) = Default::default();
            let (spin, tread, (stopped, strain, warm_start)) =
                (speed / settings.radius, settings.tread()?, Default::default());
            Ok(WheelState {
                settings,
                controls,
                compression,
                spin,
                angle,
                skid,
                forces,
                force,
                ground,
                foothold,
                stopped,
                strain,
                warm_start,
                tread,
            })
        };
        let (wheels, is_unaided) = (wheels.into_iter().map(start).collect::<Result<_>>()?, !stability_control);
        let drivetrain =
            engine.map(|(engine, gearbox)| Drivetrain { engine, gearbox, throttle: 0.0, gear: 1, shifting: 0.0 });
        self.bodies.disturb(chassis.index());
        let state =
            VehicleState { chassis, forward, up, top_speed, mask, wheels, drivetrain, differentials, is_unaided };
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
