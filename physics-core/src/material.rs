//! What a surface is like, and how two surfaces combine.

use crate::check::Check;
use crate::keep::Keep;
use crate::{IntoVector, Result, Softness, Vector};

/// How a pair's value follows from those of its two surfaces. If they name different rules, the later one
/// in this list wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Keep)]
#[non_exhaustive]
pub enum Combine {
    /// `√(a b)`.
    GeometricMean,
    /// `(a + b) / 2`.
    Average,
    /// The smaller.
    Min,
    /// `a b`.
    Multiply,
    /// The larger.
    Max,
}

impl Combine {
    /// The pair's value.
    #[inline]
    pub fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::GeometricMean => (a * b).sqrt(),
            Self::Average => (a + b) / 2.0,
            Self::Min => a.min(b),
            Self::Multiply => a * b,
            Self::Max => a.max(b),
        }
    }
}

/// The properties of a surface. Read them as fields, and set them with the methods of the same names.
///
/// ```
/// # use physics_core::Material;
/// let rubber = Material::default().friction(1.0).restitution(0.8);
/// assert_eq!(rubber.restitution, 0.8);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Material {
    /// Coulomb's coefficient while sliding. The default is 0.5.
    pub friction: f32,
    /// Coulomb's coefficient while sticking, if it differs.
    pub static_friction: Option<f32>,
    /// Multiplies the pair's friction along each of the collider's own axes.
    pub friction_scale: Vector,
    /// Torque against rolling over normal force, in m. A pair uses the larger.
    pub rolling_friction: f32,
    /// Torque against spinning about the normal over normal force, in m. A pair uses the larger.
    pub spinning_friction: f32,
    /// Parting speed over closing speed, from 0 to 1.
    pub restitution: f32,
    /// How fast the surface slides along the collider, as a conveyor's does, in m/s and the collider's axes.
    pub surface_velocity: Vector,
    /// Makes contact compliant, for the pair as a whole. Two compliant surfaces act in series.
    pub softness: Option<Softness>,
    /// The rule for friction. Where neither surface names one, it is [`Combine::GeometricMean`].
    pub friction_rule: Option<Combine>,
    /// The rule for restitution. Where neither surface names one, it is [`Combine::Max`].
    pub restitution_rule: Option<Combine>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            friction: 0.5,
            static_friction: None,
            friction_scale: Vector::repeat(1.0),
            rolling_friction: 0.0,
            spinning_friction: 0.0,
            restitution: 0.0,
            surface_velocity: Vector::zeros(),
            softness: None,
            friction_rule: None,
            restitution_rule: None,
        }
    }
}

macro_rules! setters {
    ($($field:ident($value:ident: $kind:ty) = $stored:expr;)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $value: $kind) -> Self {
            self.$field = $stored;
            self
        }
    )*};
}

impl Material {
    setters! {
        friction(coefficient: f32) = coefficient;
        static_friction(coefficient: f32) = Some(coefficient);
        friction_scale(scale: impl IntoVector) = scale.into_vector();
        rolling_friction(metres: f32) = metres;
        spinning_friction(metres: f32) = metres;
        restitution(ratio: f32) = ratio;
        surface_velocity(velocity: impl IntoVector) = velocity.into_vector();
        softness(softness: Softness) = Some(softness);
        friction_rule(rule: Combine) = Some(rule);
        restitution_rule(rule: Combine) = Some(rule);
    }

    /// The sliding and the sticking coefficient of this surface against `other`.
    #[inline]
    pub fn friction_with(&self, other: &Self) -> (f32, f32) {
        let rule = self.friction_rule.max(other.friction_rule).unwrap_or(Combine::GeometricMean);
        let sliding = rule.apply(self.friction, other.friction);
        match (self.static_friction, other.static_friction) {
            (None, None) => (sliding, sliding),
            (a, b) => (sliding, rule.apply(a.unwrap_or(self.friction), b.unwrap_or(other.friction))),
        }
    }

    /// The restitution of this surface against `other`.
    #[inline]
    pub fn restitution_with(&self, other: &Self) -> f32 {
        let rule = self.restitution_rule.max(other.restitution_rule).unwrap_or(Combine::Max);
        rule.apply(self.restitution, other.restitution)
    }

    /// Refuses values that no surface can have.
    pub fn validate(&self) -> Result<()> {
        let check = Check("material");
        check.not_negative("friction", self.friction)?;
        check.not_negative("static_friction", self.static_friction.unwrap_or(0.0))?;
        check.factors("friction_scale", self.friction_scale)?;
        check.not_negative("rolling_friction", self.rolling_friction)?;
        check.not_negative("spinning_friction", self.spinning_friction)?;
        check.fraction("restitution", self.restitution)?;
        check.vector("surface_velocity", self.surface_velocity)?;
        self.softness.map_or(Ok(()), |softness| softness.validate("material"))
    }
}
