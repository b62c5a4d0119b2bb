//! From what was said about a body's mass to the form in which the solvers use it.

use std::f64::consts::PI;
use std::fmt::Display;

use nalgebra::{Matrix3, Vector3};

use crate::check::Check;
use crate::keep::Keep;
use crate::{IntoPoint, MassProperties, Result, Rotation, Vector};

/// The smallest principal moment as a share of the largest. Below it, the `f32` tensor of a turned body would
/// lose its larger moments in the rounding of the smallest one's inverse.
const SLENDEREST: f32 = 1e-5;

/// The parts of a body's mass that were given. The colliders supply the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub struct MassSource {
    /// In kg.
    pub mass: Option<f64>,
    /// In the body's frame, in m.
    pub centre: Option<Vector3<f64>>,
    /// About the centre, in kg m².
    pub inertia: Option<Matrix3<f64>>,
}

impl From<MassProperties> for MassSource {
    fn from(given: MassProperties) -> Self {
        Self { mass: Some(given.mass()), centre: Some(given.centre()), inertia: Some(given.inertia()) }
    }
}

impl MassSource {
    /// Gives the inertia as moments about the body's axes.
    pub fn set_moments(&mut self, moments: impl IntoPoint) {
        self.inertia = Some(Matrix3::from_diagonal(&moments.into_point().coords));
    }

    /// The body's mass, or `None` if neither the colliders nor the source have any.
    pub fn resolve(&self, colliders: MassProperties, item: impl Display) -> Result<Option<MassProperties>> {
        let spread = match self.mass {
            Some(mass) if colliders.mass() > 0.0 => colliders.with_mass(mass),
            Some(mass) => {
                let radius = libm::cbrt(mass / 1000.0 / (4.0 / 3.0 * PI));
                MassProperties::from_moments(mass, [0.4 * mass * radius * radius; 3])
            }
            None if colliders.mass() > 0.0 => colliders,
            None => return Ok(None),
        };
        let (centre, inertia) = (self.centre.unwrap_or(spread.centre()), self.inertia.unwrap_or(spread.inertia()));
        let resolved = MassProperties::new(spread.mass(), centre, inertia);
        resolved.validate(&Check(item)).map(|()| Some(resolved))
    }
}

/// A body's inertia by its principal axes, smallest moment first.
#[derive(Clone, Copy, Debug)]
pub struct Inertia {
    /// In 1/(kg m²).
    pub inverse_moments: Vector,
    /// From the principal axes to the body's.
    pub axes: Rotation,
}

impl Inertia {
    /// That of a body that nothing can turn.
    pub fn infinite() -> Self {
        Self { inverse_moments: Vector::zeros(), axes: Rotation::identity() }
    }

    /// That of a body with this mass.
    pub fn of(mass: &MassProperties) -> Self {
        let (moments, axes) = mass.principal();
        let moments = moments.map(|moment| moment.max(SLENDEREST * moments.z));
        // Moments that differ only by rounding are made equal, so that cubes and balls take the short path.
        let moments = moments.map(|moment| if (moment / moments.y - 1.0).abs() < 1e-6 { moments.y } else { moment });
        Self { inverse_moments: moments.map(f32::recip), axes }
    }
}
