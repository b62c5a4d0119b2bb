//! Mass, centre of mass and inertia, kept in `f64` so that small and lopsided bodies come out right.

use std::iter::Sum;

use nalgebra::{Matrix3, Rotation3, SymmetricEigen, UnitQuaternion, Vector3};

use crate::check::Check;
use crate::internal::Portable;
use crate::keep::Keep;
use crate::{IntoPoint, IntoRotation, IntoVector, LocalPose, Result, Rotation, Vector};

/// How mass is spread over a shape or a body, in that item's own frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub struct MassProperties {
    mass: f64,
    centre: Vector3<f64>,
    inertia: Matrix3<f64>,
}

impl MassProperties {
    /// `mass` in kg, its `centre` in m, and the inertia tensor about that centre in kg m².
    pub fn new(mass: f64, centre: impl IntoPoint, inertia: Matrix3<f64>) -> Self {
        Self { mass, centre: centre.into_point().coords, inertia }
    }

    /// `mass` in kg, centred on the origin, with these moments about the frame's axes in kg m².
    pub fn from_moments(mass: f64, moments: impl IntoPoint) -> Self {
        Self::new(mass, [0.0; 3], Matrix3::from_diagonal(&moments.into_point().coords))
    }

    /// In kg.
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// The centre of mass, in m.
    pub fn centre(&self) -> Vector3<f64> {
        self.centre
    }

    /// The inertia tensor about the centre of mass, in kg m².
    pub fn inertia(&self) -> Matrix3<f64> {
        self.inertia
    }

    /// The same spread with a total of `mass` kg.
    #[must_use]
    pub fn with_mass(self, mass: f64) -> Self {
        let scale = if self.mass > 0.0 { mass / self.mass } else { 0.0 };
        Self { mass, inertia: self.inertia * scale, ..self }
    }

    /// The same mass, seen from a frame in which this one lies at `pose`.
    #[must_use]
    pub fn placed(self, pose: &LocalPose) -> Self {
        let turn = UnitQuaternion::new_normalize(pose.rotation.into_inner().cast::<f64>()).to_rotation_matrix();
        let centre = turn * self.centre + pose.translation.vector.cast();
        Self { centre, inertia: turn * self.inertia * turn.transpose(), ..self }
    }

    /// What is left when a lighter `part` is taken away, by the parallel axis theorem.
    #[doc(hidden)]
    #[must_use]
    pub fn without(self, part: Self) -> Self {
        self.joined(Self { mass: -part.mass, inertia: -part.inertia, ..part })
    }

    fn joined(self, part: Self) -> Self {
        let mass = self.mass + part.mass;
        let between = part.centre - self.centre;
        let spread = Matrix3::identity() * between.norm_squared() - between * between.transpose();
        Self {
            mass,
            centre: self.centre + between * (part.mass / mass),
            inertia: self.inertia + part.inertia + spread * (self.mass * part.mass / mass),
        }
    }

    /// The principal moments in kg m², smallest first, and the rotation from their axes to the frame's.
    pub fn principal(&self) -> (Vector, Rotation) {
        let scale = self.inertia.amax();
        // The decomposition reads signs, so −0 goes in as 0.
        let eigen = (scale > 0.0 && scale.is_finite())
            .then(|| SymmetricEigen::try_new(self.inertia.map(|x| x / scale + 0.0), f64::EPSILON, 200))
            .flatten();
        let Some(eigen) = eigen else { return (Vector::zeros(), Rotation::identity()) };
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| eigen.eigenvalues[a].order(&eigen.eigenvalues[b]));
        let [x, y, _] = order.map(|axis| eigen.eigenvectors.column(axis).into_owned());
        let axes = UnitQuaternion::from_rotation_matrix(&Rotation3::from_basis_unchecked(&[x, y, x.cross(&y)]));
        (order.map(|axis| eigen.eigenvalues[axis] * scale).into_vector(), axes.into_rotation())
    }

    /// Refuses what no moving body can have.
    pub(crate) fn validate(&self, check: &Check<impl std::fmt::Display>) -> Result<()> {
        let range = 1e-18..=1e18;
        check.that(range.contains(&self.mass), "mass", self.mass, "from 1e-18 to 1e18 kg")?;
        check.vector("centre_of_mass", self.centre.into_vector())?;
        let symmetric = (self.inertia - self.inertia.transpose()).amax() <= 1e-6 * self.inertia.amax();
        let finite = self.inertia.iter().all(|x| x.is_finite());
        let holds = finite && symmetric && self.principal().0.iter().all(|moment| (1e-30..=1e30).contains(moment));
        check.that(holds, "inertia", self.inertia, "symmetric, with finite principal moments above zero").map(drop)
    }
}

impl Sum for MassProperties {
    /// Parts in one frame, joined by the parallel axis theorem.
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.filter(|part| part.mass > 0.0).fold(Self::default(), Self::joined)
    }
}
