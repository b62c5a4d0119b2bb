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
    /// What `throttle` works. The default is none.
    pub engine: Option<Engine>,
    /// The most torque that passes between an axle's driven wheels, in N m. The default is 0, which is open.
    pub differential: Option<f32>,
    /// The same between the driven axles.
    pub centre_differential: Option<f32>,
    /// Whether the steered wheels ease off before they would spin it round. The default is true.
    pub stability_control: Option<bool>,
    /// From 0 to 1.
    pub throttle: Option<f32>,
    /// 1 is the first and the default, 0 is neutral and -1 is reverse.
    pub gear: Option<i32>,
    /// What the wheels share.
    #[key(flatten, default)]
    pub controls: Controls,
    /// Actions count them from 0.
    #[key(each = "wheel")]
    pub wheels: Vec<Wheel>,
}

/// An engine and its gearbox.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Engine {
    /// The most that it gives, in N m.
    pub torque: f32,
    /// In rad/s.
    pub max_speed: f32,
    /// In rad/s. The default is a seventh of the greatest.
    pub idle_speed: Option<f32>,
    /// In kg m². The default is 0.1 for each 200 N m.
    pub inertia: Option<f32>,
    /// The share of its torque with which it holds back at its greatest speed. The default is 0.15.
    pub braking: Option<f32>,
    /// Shares of its greatest speed and of its torque, by rising speed.
    pub curve: Option<Vec<[f32; 2]>>,
    /// The engine's turns for each of the wheels', from the first gear up. The default is 13, 8, 5.5, 4.2 and 3.3.
    pub ratios: Option<Vec<f32>>,
    /// The ratio in reverse. The default is the first gear's.
    pub reverse: Option<f32>,
    /// Whether it changes among the forward gears by itself. The default is true.
    pub automatic: Option<bool>,
    /// In s. The default is 0.3.
    pub shift_time: Option<f32>,
}

/// A vehicle's wheel, with its suspension and its tyre.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Wheel {
    /// Its centre in the chassis's frame when it bears no load, in m.
    pub position: Vector,
    /// In m.
    pub radius: f32,
    /// Of its tread, in m. The default is 0, which is a ray.
    pub width: Option<f32>,
    /// The force against its rolling, over its load. The default is 0.
    pub rolling_resistance: Option<f32>,
    /// Of a bar to the wheel abreast of it, in N/m. The default is 0.
    pub anti_roll: Option<f32>,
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
    /// From 0 to 1.
    pub throttle: Option<f32>,
    /// 1 is the first, 0 is neutral and -1 is reverse.
    pub gear: Option<i32>,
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
    /// In m.
    pub width: Option<f32>,
    /// The force against its rolling, over its load.
    pub rolling_resistance: Option<f32>,
    /// In N/m.
    pub anti_roll: Option<f32>,
}
