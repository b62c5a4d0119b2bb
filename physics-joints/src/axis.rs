//! One way in which a joint can move, and what acts along it.

use std::ops::RangeInclusive;

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::{Result, Softness};

/// Drives an axis. On one that turns, read rad for m and N m for N.
///
/// A motor does not push against a limit: it slows as the limit comes near, and a target beyond it counts as on it.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
#[must_use]
pub struct Motor {
    /// The speed that it keeps, or that a servo's damper aims at, in m/s.
    pub speed: f32,
    /// Where a servo pulls to, in m.
    pub target: f32,
    /// How a servo pulls. A motor without it only keeps its speed.
    pub spring: Option<Softness>,
    /// In N. It may be infinite.
    pub max_force: f32,
    /// Whether it knows nothing of the limits, and presses against them as a real servo would.
    #[keep(default)]
    pub pushes_limits: bool,
}

impl Motor {
    /// Keeps `speed` in m/s, with at most `max_force` N.
    pub fn speed(speed: f32, max_force: f32) -> Self {
        Self { speed, target: 0.0, spring: None, max_force, pushes_limits: false }
    }

    /// Pulls toward `target` in m, over any number of turns, as hard as `spring` says.
    pub fn servo(target: f32, spring: Softness) -> Self {
        Self { speed: 0.0, target, spring: Some(spring), max_force: f32::INFINITY, pushes_limits: false }
    }

    /// Caps the force, in N.
    pub fn max_force(self, max_force: f32) -> Self {
        Self { max_force, ..self }
    }

    /// Tells a servo how fast its target moves, in m/s, so that it follows without lag.
    pub fn moving_at(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Lets it press against the limits. Give such a motor a spring or a cap.
    pub fn pushes_limits(self, pushes_limits: bool) -> Self {
        Self { pushes_limits, ..self }
    }

    pub(crate) fn validate(&self, check: Check<&str>) -> Result<()> {
        check.finite("speed", self.speed)?;
        check.finite("target", self.target)?;
        check.that(self.max_force >= 0.0, "max_force", self.max_force, "zero or more")?;
        self.spring.map_or(Ok(()), |spring| spring.validate(check.0))
    }
}

/// An offset or an angle of a joint: locked, limited, free or driven. For an angle, read rad for m and N m for N.
///
/// Read the values as fields, and set them with the methods of the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
#[non_exhaustive]
#[must_use]
pub struct Axis {
    /// Whether it is held at zero.
    pub locked: bool,
    /// The lowest and the highest value, in m. Either may be infinite. Limits don't bounce.
    pub limits: Option<[f32; 2]>,
    /// How the limits yield, if they are not rigid.
    pub limit_softness: Option<Softness>,
    /// What drives it.
    pub motor: Option<Motor>,
    /// The force that it takes to move it, in N.
    pub friction: f32,
    /// The force against it for each m/s, in N s/m.
    #[keep(default)]
    pub damping: f32,
    /// The mass of a rotor that moves with the axis alone, in kg, or about an axis its inertia in kg m². For a geared
    /// motor that is the rotor's own times the square of the ratio.
    #[keep(default)]
    pub armature: f32,
    /// The force back toward zero for each m, in N/m. With a [`force`](field@Self::force) it rests at `force / spring`.
    #[keep(default)]
    pub spring: f32,
    /// A steady force along it, in N.
    #[keep(default)]
    pub force: Option<f32>,
}

impl Axis {
    /// Nothing acts along it.
    pub const FREE: Self = Self {
        locked: false,
        limits: None,
        limit_softness: None,
        motor: None,
        friction: 0.0,
        damping: 0.0,
        armature: 0.0,
        spring: 0.0,
        force: None,
    };
    /// It is held at zero.
    pub const LOCKED: Self = Self { locked: true, ..Self::FREE };

    /// Keeps it within a range, which for an angle may span any number of turns. This unlocks it.
    pub fn limits(self, limits: RangeInclusive<f32>) -> Self {
        Self { limits: Some(limits.into_inner().into()), locked: false, ..self }
    }

    /// Makes the limits yield.
    pub fn limit_softness(self, softness: impl Into<Option<Softness>>) -> Self {
        Self { limit_softness: softness.into(), ..self }
    }

    /// Drives it, which unlocks it, or with `None` stops driving it.
    pub fn motor(self, motor: impl Into<Option<Motor>>) -> Self {
        let motor = motor.into();
        Self { motor, locked: self.locked && motor.is_none(), ..self }
    }

    /// Sets the force that it takes to move it, in N.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the force against it for each m/s, in N s/m.
    pub fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Sets the mass of its rotor, in kg.
    pub fn armature(self, armature: f32) -> Self {
        Self { armature, ..self }
    }

    /// Sets the force back toward zero for each m, in N/m.
    pub fn spring(self, spring: f32) -> Self {
        Self { spring, ..self }
    }

    /// Sets a steady force along it, in N.
    pub fn force(self, force: impl Into<Option<f32>>) -> Self {
        Self { force: force.into(), ..self }
    }

    /// Whether it has the row that the damping, the spring and the force share.
    pub(crate) fn is_loaded(&self) -> bool {
        self.damping > 0.0 || self.spring > 0.0 || self.force.is_some()
    }

    /// `key` names the limits.
    pub(crate) fn validate(&self, check: Check<&str>, key: &str) -> Result<()> {
        if let Some([low, high]) = self.limits {
            let holds = low <= high && low < f32::INFINITY && high > f32::NEG_INFINITY;
            check.that(holds, key, [low, high], "two numbers, the lower first")?;
        }
        self.limit_softness.map_or(Ok(()), |softness| softness.validate(check.0))?;
        self.motor.map_or(Ok(()), |motor| motor.validate(check))?;
        check.not_negative("damping", self.damping)?;
        check.not_negative("armature", self.armature)?;
        check.not_negative("spring", self.spring)?;
        check.finite("force", self.force.unwrap_or(0.0))?;
        check.not_negative("friction", self.friction).map(drop)
    }
}

/// Gives a joint with one free axis that axis's methods.
macro_rules! one_axis {
    ($kind:ident.$axis:ident, $unit:literal, $force:literal) => {
        impl $kind {
            #[doc = concat!("Keeps the ", stringify!($axis), " within a range, in ", $unit, ".")]
            pub fn limits(self, limits: std::ops::RangeInclusive<f32>) -> Self {
                Self { $axis: self.$axis.limits(limits), ..self }
            }

            /// Takes the limits away.
            pub fn unlimited(self) -> Self {
                Self { $axis: $crate::Axis { limits: None, ..self.$axis }, ..self }
            }

            /// Makes the limits yield.
            pub fn limit_softness(self, softness: impl Into<Option<physics_core::Softness>>) -> Self {
                Self { $axis: self.$axis.limit_softness(softness), ..self }
            }

            /// Drives the joint, or with `None` stops driving it.
            pub fn motor(self, motor: impl Into<Option<$crate::Motor>>) -> Self {
                Self { $axis: self.$axis.motor(motor), ..self }
            }

            #[doc = concat!("Sets what it takes to move the joint, in ", $force, ".")]
            pub fn friction(self, friction: f32) -> Self {
                Self { $axis: self.$axis.friction(friction), ..self }
            }

            #[doc = concat!("Sets the viscous damping, in ", $force, " for each ", $unit, "/s.")]
            pub fn damping(self, damping: f32) -> Self {
                Self { $axis: self.$axis.damping(damping), ..self }
            }

            #[doc = concat!("Sets a spring about zero, in ", $force, " for each ", $unit, ".")]
            pub fn spring(self, spring: f32) -> Self {
                Self { $axis: self.$axis.spring(spring), ..self }
            }

            #[doc = concat!("Sets a steady load along the joint, in ", $force, ".")]
            pub fn force(self, force: impl Into<Option<f32>>) -> Self {
                Self { $axis: self.$axis.force(force), ..self }
            }

            #[doc = concat!("Sets the inertia of a rotor, in ", $force, " for each ", $unit, "/s².")]
            pub fn armature(self, armature: f32) -> Self {
                Self { $axis: self.$axis.armature(armature), ..self }
            }
        }
    };
}
pub(crate) use one_axis;
