//! Vehicles.

use bevy::prelude::*;
use physics_world::{Differential, Engine, Gearbox, VehicleWheel};

use crate::RigidBody;
use crate::ledger::Tracked;

/// Puts a dynamic body on sprung wheels. It faces −z, as Bevy's transforms do.
///
/// A change of a wheel's settings takes effect while it drives. Any other change builds it anew, in first gear.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(RigidBody, VehicleInput, VehicleState)]
#[must_use]
pub struct Vehicle {
    /// Their places are in m along the body's axes, whatever its scale.
    pub wheels: Vec<VehicleWheel>,
    /// What [`VehicleInput::throttle`] works.
    pub engine: Option<(Engine, Gearbox)>,
    /// On each driven axle. `None` leaves it open.
    pub differential: Option<Differential>,
    /// Between the axles. `None` leaves it open.
    pub centre_differential: Option<Differential>,
    /// The speed at which the drive fades, in m/s.
    pub top_speed: Option<f32>,
    /// The layers that the wheels find.
    pub mask: u64,
    /// Whether the steered wheels' grip is eased before they spin the vehicle.
    pub stability_control: bool,
}

impl Vehicle {
    /// With no engine, so that [`VehicleInput::drive`] moves it.
    pub fn new(wheels: impl IntoIterator<Item = VehicleWheel>) -> Self {
        let (engine, differential, centre_differential, top_speed) = Default::default();
        let wheels = Vec::from_iter(wheels);
        Self { wheels, engine, differential, centre_differential, top_speed, mask: u64::MAX, stability_control: true }
    }

    /// Gives it an engine and gears.
    pub fn engine(self, engine: Engine, gearbox: Gearbox) -> Self {
        Self { engine: Some((engine, gearbox)), ..self }
    }
}

/// A vehicle's controls.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component)]
pub struct VehicleInput {
    /// To the left, in rad.
    pub steer: f32,
    /// A torque that the driven wheels share, in N m. A negative one reverses.
    pub drive: f32,
    /// The engine's, from 0 to 1.
    pub throttle: f32,
    /// A torque that all wheels share, in N m.
    pub brake: f32,
    /// A torque that the wheels which do not steer share, in N m.
    pub handbrake: f32,
    /// A gear to change to: 1 is the first, 0 is neutral and −1 is reverse. The next step takes it away.
    pub shift: Option<i32>,
}

/// How a vehicle is after the last step.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component)]
#[non_exhaustive]
pub struct VehicleState {
    /// Forward, in m/s.
    pub speed: f32,
    /// In rad/s.
    pub engine_speed: f32,
    /// As in [`VehicleInput::shift`].
    pub gear: i32,
    /// In the order of [`Vehicle::wheels`].
    pub wheels: Vec<WheelState>,
}

/// One wheel of a [`VehicleState`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WheelState {
    /// Whether it is on the ground.
    pub is_grounded: bool,
    /// What it bears, in N.
    pub load: f32,
    /// In rad/s.
    pub spin: f32,
    /// How fast its tyre slides over the ground, in m/s.
    pub skid: f32,
}

/// On a child of a vehicle: its `Transform` follows the wheel of this number as that steers, spins and springs.
/// The axle lies along x.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
#[require(Transform, Tracked)]
pub struct WheelVisual(pub usize);
