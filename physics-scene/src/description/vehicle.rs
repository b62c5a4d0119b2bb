//! `[[vehicle]]`, and the action that drives one.

use physics_core::Vector;

use crate::Layers;
use crate::keys::Keys;

/// Sprung wheels under a body.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Vehicle {
    /// Unique among vehicles. The default is one such as `vehicle 3`.
    pub name: Option<String>,
    /// The name of a dynamic body.
    pub chassis: String,
    /// In the chassis's frame. The default is -z.
    pub forward: Option<Vector>,
    /// In the chassis's frame. The default is y.
    pub up: Option<Vector>,
    /// The speed of a wheel's rim past which the drive adds nothing, in m/s. The default is 100.
    pub top_speed: Option<f32>,
    /// The layers that the wheels roll on. The default is all.
    #[key(default)]
    pub mask: Layers,
    /// What the wheels share.
    #[key(flatten, default)]
    pub controls: Controls,
    /// Actions count them from 0.
    #[key(each = "wheel")]
    pub wheels: Vec<Wheel>,
}

/// A vehicle's wheel, with its suspension and its tyre.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Wheel {
    /// Its centre in the chassis's frame when it bears no load, in m.
    pub position: Vector,
    /// In m.
    pub radius: f32,
    /// How far it rises before it meets a rigid stop, in m. The default is its radius.
    pub travel: Option<f32>,
    /// In N/m. By default its share of the weight on Earth takes a third of the travel.
    pub stiffness: Option<f32>,
    /// In N s/m. The default is half of critical.
    pub damping: Option<f32>,
    /// Coulomb's coefficient, which pairs as a collider's does. The default is 1.
    pub friction: Option<f32>,
    /// Sideways force over load, for each radian of slip. The default is 20.
    pub cornering: Option<f32>,
    /// About its axle, in kg m². The default is that of a disc with a twentieth of its share of the mass.
    pub inertia: Option<f32>,
    /// In rad/s. By default it starts rolling.
    pub spin: Option<f32>,
    /// Whether the vehicle's `steer` reaches it.
    #[key(default)]
    pub steered: bool,
    /// Whether the vehicle's `drive` reaches it.
    #[key(default)]
    pub driven: bool,
    /// Its own, in place of its share.
    #[key(flatten, default)]
    pub controls: Controls,
}

/// What the driver does. A value that is left out stays as it is, which at the start is 0.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Controls {
    /// To the left, in rad.
    pub steer: Option<f32>,
    /// In N m.
    pub drive: Option<f32>,
    /// In N m.
    pub brake: Option<f32>,
}

/// What a `set` does to a vehicle.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct VehicleChange {
    /// The vehicle's name.
    pub vehicle: String,
    /// The one wheel that is meant, counted from 0. The default is the whole vehicle.
    pub wheel: Option<u32>,
    /// The controls that change.
    #[key(flatten)]
    pub controls: Controls,
    /// The layers that all its wheels roll on.
    pub mask: Option<Layers>,
    /// The settings that change, of the one wheel or of all.
    #[key(flatten, default)]
    pub settings: WheelChange,
}

/// What a `set` does to a wheel's settings, which [`Wheel`] explains. A value that is left out stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct WheelChange {
    /// In m and the chassis's frame.
    pub position: Option<Vector>,
    /// In m.
    pub radius: Option<f32>,
    /// In m.
    pub travel: Option<f32>,
    /// In N/m.
    pub stiffness: Option<f32>,
    /// In N s/m.
    pub damping: Option<f32>,
    /// Coulomb's coefficient.
    pub friction: Option<f32>,
    /// Sideways force over load, for each radian of slip.
    pub cornering: Option<f32>,
    /// In kg m².
    pub inertia: Option<f32>,
}
