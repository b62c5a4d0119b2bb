//! Forces that depend on where a body is.

use std::any::Any;
use std::sync::Arc;

use crate::check::Check;
use crate::keep::Keep;
use crate::math::offset;
use crate::{IntoPoint, Point, Result, Vector};

/// What a [`ForceField`] is told about a body.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Probe {
    /// The centre of mass, in m.
    pub position: Point,
    /// In m/s.
    pub velocity: Vector,
    /// In kg.
    pub mass: f32,
    /// Since the simulation began, in s.
    pub time: f64,
    /// The body's own.
    pub user_data: u64,
}

impl Probe {
    #[doc(hidden)]
    pub fn new(position: Point, velocity: Vector, mass: f32, time: f64, user_data: u64) -> Self {
        Self { position, velocity, mass, time, user_data }
    }
}

/// A force on every awake dynamic body. It is asked again in each substep, on any thread, and must not use rayon.
/// For a soft body it is asked once in each step, about each vertex.
///
/// A closure will do:
///
/// ```
/// # use physics_core::{ForceField, Probe, Vector};
/// let wind = |body: &Probe| (Vector::new(8.0, 0.0, 0.0) - body.velocity) * 0.3;
/// # let _: &dyn ForceField = &wind;
/// ```
pub trait ForceField: Any + Send + Sync {
    /// The force at the body's centre of mass, in N.
    fn force(&self, body: &Probe) -> Vector;

    /// Refuses settings that make no sense. It is called once, when the field is added.
    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

impl<F: Fn(&Probe) -> Vector + Send + Sync + 'static> ForceField for F {
    fn force(&self, body: &Probe) -> Vector {
        self(body)
    }
}

/// Lets snapshot files hold force fields of type `F`, under a `name` that should never change. The list is the
/// process's. Snapshots in memory need none of this.
pub fn register_field<F: ForceField>(
    name: &str,
    encode: impl Fn(&F) -> Vec<u8> + Send + Sync + 'static,
    decode: impl Fn(&[u8]) -> Result<F> + Send + Sync + 'static,
) -> Result<()> {
    crate::keep::register(name, encode, move |bytes| Ok(Arc::new(decode(bytes)?) as Arc<dyn ForceField>))
}

/// Pulls toward a point as a planet does, with an acceleration of `strength / r²`.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
pub struct Attractor {
    position: Point,
    strength: f32,
}

impl Attractor {
    /// `strength` is in m³/s², and repels if it is negative.
    pub fn new(position: impl IntoPoint, strength: f32) -> Self {
        Self { position: position.into_point(), strength }
    }

    /// What it pulls toward, in m.
    pub fn position(&self) -> Point {
        self.position
    }

    /// In m³/s².
    pub fn strength(&self) -> f32 {
        self.strength
    }
}

impl ForceField for Attractor {
    fn force(&self, body: &Probe) -> Vector {
        /// Within this many metres the pull falls to zero instead of growing without bound.
        const CORE: f32 = 1e-3;
        let toward = offset(body.position, self.position);
        let distance = toward.norm().max(CORE);
        toward / distance * (self.strength / (distance * distance) * body.mass)
    }

    fn validate(&self) -> Result<()> {
        let check = Check("attractor");
        check.point("position", self.position)?;
        check.finite("strength", self.strength).map(drop)
    }
}
