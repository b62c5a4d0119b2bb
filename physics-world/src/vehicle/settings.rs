//! The descriptions of a vehicle and its wheels.

use physics_core::internal::Check;
use physics_core::keep::Keep;

use super::{Differential, Engine, Gearbox};
use crate::{BodyId, IntoVector, Result, Shape, Vector};

/// A wheel on a spring. It finds the ground with a ray, or with a cylinder if it has a width, and has no collider.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct VehicleWheel {
    pub(crate) position: Vector,
    pub(crate) radius: f32,
    pub(crate) travel: f32,
    pub(crate) stiffness: Option<f32>,
    pub(crate) damping: Option<f32>,
    pub(crate) friction: f32,
    pub(crate) cornering: f32,
    pub(crate) inertia: Option<f32>,
    pub(crate) steered: bool,
    pub(crate) driven: bool,
    #[keep(default)]
    pub(crate) width: f32,
    #[keep(default)]
    pub(crate) rolling_resistance: f32,
    #[keep(default)]
    pub(crate) anti_roll: f32,
}

impl VehicleWheel {
    /// A wheel of `radius` m, whose centre hangs at `position` in the chassis's frame when it bears no load.
    pub fn new(position: impl IntoVector, radius: f32) -> Self {
        let (position, (stiffness, damping, inertia, steered, driven)) = (position.into_vector(), Default::default());
        let (travel, friction, cornering) = (radius, 1.0, 20.0);
        let (width, rolling_resistance, anti_roll) = Default::default();
        Self {
            position,
            radius,
            travel,
            stiffness,
            damping,
            friction,
            cornering,
            inertia,
            steered,
            driven,
            width,
            rolling_resistance,
            anti_roll,
        }
    }

    /// Of its tread, in m. With one, it rolls up a kerb and bridges a gap. The default is 0, which is a ray, and quicker.
    pub fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// The force against its rolling, over its load. The default is 0, and a car's tyre on a road has about 0.012.
    pub fn rolling_resistance(self, rolling_resistance: f32) -> Self {
        Self { rolling_resistance, ..self }
    }

    /// Of a bar to the wheel abreast of it, in N for each m by which they differ. Give it to both. The default is 0.
    pub fn anti_roll(self, anti_roll: f32) -> Self {
        Self { anti_roll, ..self }
    }

    /// How far it can rise before it meets a rigid stop, in m. The default is its radius.
    pub fn travel(self, travel: f32) -> Self {
        Self { travel, ..self }
    }

    /// Of its spring, in N/m. By default its share of the chassis's weight on Earth takes a third of the travel.
    pub fn stiffness(self, stiffness: f32) -> Self {
        Self { stiffness: Some(stiffness), ..self }
    }

    /// Of its damper, in N s/m. The default is half of critical.
    pub fn damping(self, damping: f32) -> Self {
        Self { damping: Some(damping), ..self }
    }

    /// The tyre's coefficient of friction, which pairs with the ground's as a collider's does. The default is 1.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// The sideways force over the load, for each radian of slip, until the tyre slides. The default is 20.
    pub fn cornering(self, cornering: f32) -> Self {
        Self { cornering, ..self }
    }

    /// About its axle, in kg m². The default is that of a disc with a twentieth of its share of the chassis's mass.
    pub fn inertia(self, inertia: f32) -> Self {
        Self { inertia: Some(inertia), ..self }
    }

    /// Whether [`steer`](crate::VehicleMut::steer) turns it.
    pub fn steered(self, steered: bool) -> Self {
        Self { steered, ..self }
    }

    /// What [`steered`](Self::steered) has set.
    pub fn is_steered(&self) -> bool {
        self.steered
    }

    /// Whether [`drive`](crate::VehicleMut::drive) gives it a share of the torque.
    pub fn driven(self, driven: bool) -> Self {
        Self { driven, ..self }
    }

    pub(crate) fn validate(&self, number: usize) -> Result<()> {
        let check = Check(format!("wheel {number}"));
        check.vector("position", self.position)?;
        check.positive("radius", self.radius)?;
        check.positive("travel", self.travel)?;
        check.not_negative("stiffness", self.stiffness.unwrap_or(0.0))?;
        check.not_negative("damping", self.damping.unwrap_or(0.0))?;
        check.not_negative("friction", self.friction)?;
        check.positive("cornering", self.cornering)?;
        check.not_negative("width", self.width)?;
        check.not_negative("rolling_resistance", self.rolling_resistance)?;
        check.not_negative("anti_roll", self.anti_roll)?;
        self.tread()?;
        check.positive("inertia", self.inertia.unwrap_or(1.0)).map(drop)
    }

    /// The cylinder that it finds the ground with, if it has a width.
    pub(crate) fn tread(&self) -> Result<Option<Shape>> {
        (self.width > 0.0).then(|| Shape::cylinder(self.radius, self.width)).transpose()
    }

    /// Stiffness, damping and inertia, for a wheel that carries `mass` kg.
    pub(super) fn tuning(&self, mass: f32) -> [f32; 3] {
        let stiffness = self.stiffness.unwrap_or(3.0 * mass * 9.81 / self.travel);
        let damping = self.damping.unwrap_or((stiffness * mass).sqrt());
        [stiffness, damping, self.inertia.unwrap_or(mass / 40.0 * self.radius * self.radius)]
    }
}

/// Wheels under a dynamic body.
///
/// ```
/// # use physics_world::prelude::*;
/// let mut world = World::new(WorldConfig::default())?;
/// world.add_body(Body::fixed().collider(Collider::plane()))?;
/// let shell = Collider::cuboid([1.8, 0.5, 4.0]);
/// let chassis = world.add_body(Body::dynamic().at([0.0, 0.6, 0.0]).mass(1200.0).collider(shell))?;
/// let wheel = |x: f32, z: f32| VehicleWheel::new([x, -0.35, z], 0.33).steered(z < 0.0).driven(z > 0.0);
/// let wheels = [wheel(-0.8, -1.3), wheel(0.8, -1.3), wheel(-0.8, 1.3), wheel(0.8, 1.3)];
/// let car = world.add_vehicle(Vehicle::new(chassis).wheels(wheels))?;
///
/// world.vehicle_mut(car)?.drive(800.0)?;
/// for _ in 0..120 {
///     world.step(1.0 / 60.0)?;
/// }
/// assert!(world.vehicle(car)?.speed() > 3.5);
/// # Ok::<(), physics_world::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Vehicle {
    pub(crate) chassis: BodyId,
    pub(crate) wheels: Vec<VehicleWheel>,
    pub(crate) forward: Vector,
    pub(crate) up: Vector,
    pub(crate) top_speed: f32,
    pub(crate) mask: u64,
    pub(crate) engine: Option<(Engine, Gearbox)>,
    pub(crate) differentials: [Differential; 2],
    pub(crate) stability_control: bool,
}

impl Vehicle {
    /// A vehicle with no wheels yet.
    pub fn new(chassis: BodyId) -> Self {
        let (wheels, engine, differentials) = Default::default();
        let (forward, up, top_speed, mask) = (-Vector::z(), Vector::y(), 100.0, u64::MAX);
        Self { chassis, wheels, forward, up, top_speed, mask, engine, differentials, stability_control: true }
    }

    /// Adds a wheel.
    pub fn wheel(self, wheel: VehicleWheel) -> Self {
        self.wheels([wheel])
    }

    /// Adds several wheels.
    pub fn wheels(mut self, wheels: impl IntoIterator<Item = VehicleWheel>) -> Self {
        self.wheels.extend(wheels);
        self
    }

    /// Where it points, in the chassis's frame. The default is −z.
    pub fn forward(self, forward: impl IntoVector) -> Self {
        Self { forward: forward.into_vector(), ..self }
    }

    /// The direction in which the wheels rise, in the chassis's frame. The default is +y.
    pub fn up(self, up: impl IntoVector) -> Self {
        Self { up: up.into_vector(), ..self }
    }

    /// The speed of a wheel's rim past which the drive adds nothing, in m/s. The default is 100.
    pub fn top_speed(self, top_speed: f32) -> Self {
        Self { top_speed, ..self }
    }

    /// The layers that the wheels roll on. The default is all.
    pub fn mask(self, mask: u64) -> Self {
        Self { mask, ..self }
    }

    /// Gives it an engine, which [`throttle`](crate::VehicleMut::throttle) works. It starts in the first gear.
    pub fn engine(self, engine: Engine, gearbox: Gearbox) -> Self {
        Self { engine: Some((engine, gearbox)), ..self }
    }

    /// Between the driven wheels of each axle. The default is open.
    pub fn differential(self, differential: Differential) -> Self {
        Self { differentials: [differential, self.differentials[1]], ..self }
    }

    /// Between the driven axles. The default is open.
    pub fn centre_differential(self, differential: Differential) -> Self {
        Self { differentials: [self.differentials[0], differential], ..self }
    }

    /// Whether the steered wheels ease off before they would spin it round, as they do by default. Switch it off to drift.
    pub fn stability_control(self, stability_control: bool) -> Self {
        Self { stability_control, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let check = Check("vehicle");
        check.that(!self.wheels.is_empty(), "the number of wheels", 0, "one or more")?;
        self.wheels.iter().enumerate().try_for_each(|(number, wheel)| wheel.validate(number))?;
        check.positive("top_speed", self.top_speed)?;
        self.engine.iter().try_for_each(|(engine, gearbox)| engine.validate().and(gearbox.validate()))?;
        let is_driven = self.engine.is_none() || self.wheels.iter().any(|wheel| wheel.driven);
        check.that(is_driven, "the number of driven wheels", 0, "one or more, since it has an engine")?;
        for (Differential { locking }, name) in
            self.differentials.into_iter().zip(["differential", "centre_differential"])
        {
            check.that(locking >= 0.0, name, locking, "a torque of zero or more")?;
        }
        let (up, forward) = (check.direction("up", self.up)?, check.direction("forward", self.forward)?);
        let level = forward - up * forward.dot(&up);
        check.that(level.norm() > 1e-3, "forward", <[f32; 3]>::from(self.forward), "another direction than up")?;
        Ok(Self { up, forward: level.normalize(), ..self })
    }
}
