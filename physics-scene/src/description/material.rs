//! `[[material]]`, and the same keys on a collider.

use physics_core::{Combine, Softness, Vector};

use crate::keys::Keys;

/// A material that colliders, ragdolls and later materials can name.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct NamedMaterial {
    /// Unique among materials. The default is one such as `material 3`.
    pub name: Option<String>,
    /// Its values.
    #[key(flatten)]
    pub material: Material,
}

/// What something is made of. A value that is left out is that of the `base`, or else the default.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Material {
    /// The name of the material to start from. Files call this key `material`.
    #[key(name = "material")]
    pub base: Option<String>,
    /// In kg/m³. The default is 1000.
    pub density: Option<f32>,
    /// Coulomb's coefficient while sliding. The default is 0.5.
    pub friction: Option<f32>,
    /// Coulomb's coefficient while sticking. The default is `friction`.
    pub static_friction: Option<f32>,
    /// Multiplies the pair's friction along each of the collider's own axes. The default is 1.
    pub friction_scale: Option<Vector>,
    /// Torque against rolling over normal force, in m. The default is 0.
    pub rolling_friction: Option<f32>,
    /// Torque against spinning about the normal over normal force, in m. The default is 0.
    pub spinning_friction: Option<f32>,
    /// Parting speed over closing speed. The default is 0.
    pub restitution: Option<f32>,
    /// A conveyor's, in m/s along the collider's own axes. The default is 0.
    pub surface_velocity: Option<Vector>,
    /// Makes contact compliant, for the pair as a whole. The default is rigid.
    #[key(flatten)]
    pub softness: Option<Softness>,
    /// How a pair combines its friction. The default is the geometric mean.
    pub friction_rule: Option<Combine>,
    /// How a pair combines its restitution. The default is the larger.
    pub restitution_rule: Option<Combine>,
}

impl Material {
    /// Gives it the name that others know it by.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> NamedMaterial {
        NamedMaterial::new(self).name(name)
    }

    /// Its own values, and those of `base` where it has none. The result starts from whatever `base` does.
    #[must_use]
    pub fn over(&self, base: &Self) -> Self {
        Self {
            base: base.base.clone(),
            density: self.density.or(base.density),
            friction: self.friction.or(base.friction),
            static_friction: self.static_friction.or(base.static_friction),
            friction_scale: self.friction_scale.or(base.friction_scale),
            rolling_friction: self.rolling_friction.or(base.rolling_friction),
            spinning_friction: self.spinning_friction.or(base.spinning_friction),
            restitution: self.restitution.or(base.restitution),
            surface_velocity: self.surface_velocity.or(base.surface_velocity),
            softness: self.softness.or(base.softness),
            friction_rule: self.friction_rule.or(base.friction_rule),
            restitution_rule: self.restitution_rule.or(base.restitution_rule),
        }
    }

    /// The engine's material, with defaults for what is left out. It has no density, and `base` plays no part.
    pub fn surface(&self) -> physics_core::Material {
        let mut surface = physics_core::Material::default();
        surface.friction = self.friction.unwrap_or(surface.friction);
        surface.static_friction = self.static_friction;
        surface.friction_scale = self.friction_scale.unwrap_or(surface.friction_scale);
        surface.rolling_friction = self.rolling_friction.unwrap_or(surface.rolling_friction);
        surface.spinning_friction = self.spinning_friction.unwrap_or(surface.spinning_friction);
        surface.restitution = self.restitution.unwrap_or(surface.restitution);
        surface.surface_velocity = self.surface_velocity.unwrap_or(surface.surface_velocity);
        surface.softness = self.softness;
        surface.friction_rule = self.friction_rule;
        surface.restitution_rule = self.restitution_rule;
        surface
    }
}

impl From<&str> for Material {
    /// The material of this name, unchanged.
    fn from(name: &str) -> Self {
        Self::new().base(name)
    }
}

impl From<physics_core::Material> for Material {
    /// Leaves out the values that are the defaults.
    fn from(own: physics_core::Material) -> Self {
        fn unless<T: PartialEq>(value: T, default: T) -> Option<T> {
            (value != default).then_some(value)
        }
        let default = physics_core::Material::default();
        Self {
            base: None,
            density: None,
            friction: unless(own.friction, default.friction),
            static_friction: own.static_friction,
            friction_scale: unless(own.friction_scale, default.friction_scale),
            rolling_friction: unless(own.rolling_friction, default.rolling_friction),
            spinning_friction: unless(own.spinning_friction, default.spinning_friction),
            restitution: unless(own.restitution, default.restitution),
            surface_velocity: unless(own.surface_velocity, default.surface_velocity),
            softness: own.softness,
            friction_rule: own.friction_rule,
            restitution_rule: own.restitution_rule,
        }
    }
}
