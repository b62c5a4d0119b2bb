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
    /// The spin of a body that is put from one attitude into another. It keeps its angular momentum, but for the least that
    /// must go so that it gains no energy: a slender body's tumble would become a far faster spin about its length.
    pub fn carry_spin(&self, spin: Vector, from: Rotation, to: Rotation) -> Vector {
        let (inverse, from, to) = (self.inverse_moments, from * self.axes, to * self.axes);
        if inverse.x == inverse.z || inverse.z == 0.0 {
            return spin;
        }
        let before = from.inverse_transform_vector(&spin).component_div(&inverse);
        let mut momentum = to.inverse_transform_vector(&(from * before));
        // Twice the energy about each axis. Momentum about the first costs the most.
        let energies = |momentum: Vector| momentum.component_mul(&momentum).component_mul(&inverse);
        for axis in 0..2 {
            let (excess, own) = (energies(momentum).sum() - energies(before).sum(), energies(momentum)[axis]);
            if excess > 0.0 && own > 0.0 {
                momentum[axis] *= (1.0 - excess / own).max(0.0).sqrt();
            }
        }
        to * momentum.component_mul(&inverse)
    }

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

    /// Whether these angular factors do more to it than scale its inverse, so that it takes a [`RestrainedInertia`].
    #[inline]
    pub fn is_restrained_by(&self, factors: Vector) -> bool {
        self.inverse_moments.x != self.inverse_moments.z && factors != Vector::repeat(factors.x)
    }
}

/// The inertia of a body whose angular factors differ from axis to axis, in the world's axes.
///
/// A locked axis is an axle's bearing: it takes up whatever torque keeps the body from turning about it. So its row
/// and column leave the tensor `I` before that is inverted. With factors `f`, the tensor is `Iᵢⱼ / max(fᵢ, fⱼ)`, which
/// goes smoothly from there to `I / f` for equal factors. It is kept as `S⁻¹ A S⁻¹` with `S = √f`, which stays finite.
pub struct RestrainedInertia {
    scale: Vector3<f64>,
    tensor: Matrix3<f64>,
}

impl RestrainedInertia {
    /// For a dynamic body at `rotation`. `scale` holds the square roots of its factors.
    pub fn new(inertia: &Inertia, rotation: Rotation, scale: Vector) -> Self {
        let (axes, scale) = ((rotation * inertia.axes).cast::<f64>().to_rotation_matrix(), scale.cast::<f64>());
        let moments = Matrix3::from_diagonal(&inertia.inverse_moments.cast().map(f64::recip));
        let tensor = (axes * moments * axes.transpose()).map_with_location(|i, j, entry| {
            let (less, more) = (scale[i].min(scale[j]), scale[i].max(scale[j]));
            if i == j { entry } else { entry * less / more.max(f64::MIN_POSITIVE) }
        });
        Self { scale, tensor }
    }

    /// In 1/(kg m²).
    pub fn inverse(&self) -> Matrix3<f32> {
        self.tensor.try_inverse().unwrap_or_default().component_mul(&(self.scale * self.scale.transpose())).cast()
    }

    /// The spin that keeps the energy, and the angular momentum about the free axes, once the body has turned to `after`.
    pub fn carry_spin(&self, spin: Vector, after: &Self) -> Vector {
        let free = spin.cast::<f64>().zip_map(&self.scale, |spin, scale| if scale > 0.0 { spin / scale } else { 0.0 });
        let momentum = self.tensor * free;
        let carried = after.tensor.try_inverse().unwrap_or_default() * momentum;
        // A step along the old spin can only add energy, by the Cauchy-Schwarz inequality.
        let carried = carried * (free.dot(&momentum) / carried.dot(&momentum).max(f64::MIN_POSITIVE)).sqrt();
        Vector::from_fn(|i, _| if self.scale[i] > 0.0 { (carried[i] * self.scale[i]) as f32 } else { spin[i] })
    }
}
