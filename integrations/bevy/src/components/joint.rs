//! Joints.

use std::any::Any;

use bevy::prelude::*;
use physics_world::{
    Ball, BodyId, Distance, Fixed, Gear, Grab, Hinge, JointBuilder, JointMut, JointRef, Pulley, RackAndPinion, Result,
    SixAxis, Slider, Softness, Universal, Wheel,
};

use crate::ledger::Tracked;

/// Joins two bodies. Give it an entity of its own, or put it on one of them.
///
/// It waits until both are bodies. When either is despawned the joint goes too, and so does its entity unless that has
/// children or other physics.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Tracked)]
#[must_use]
pub struct Joint {
    /// A body, or a collider that stands for its body. `None` is the world's fixed frame.
    #[entities]
    pub first: Option<Entity>,
    /// The other.
    #[entities]
    pub second: Option<Entity>,
    /// What it holds, and its limits and motors.
    pub kind: JointKind,
    /// Makes all that it holds yield.
    pub softness: Option<Softness>,
    /// In N.
    pub break_force: f32,
    /// In N m.
    pub break_torque: f32,
    /// Whether its bodies collide with each other.
    pub collide: bool,
    /// While this is off, it holds nothing.
    pub enabled: bool,
}

impl Joint {
    /// Any of the engine's kinds, such as `Hinge::new(anchor, axis).limits(0.0..=1.5)`.
    ///
    /// A kind's `new` takes anchors as [`Position`](crate::Position)s, which become frames on the bodies when the
    /// joint is made. Its `local` takes those frames.
    pub fn new(
        first: impl Into<Option<Entity>>,
        second: impl Into<Option<Entity>>,
        kind: impl Into<JointKind>,
    ) -> Self {
        Self {
            first: first.into(),
            second: second.into(),
            kind: kind.into(),
            softness: None,
            break_force: f32::INFINITY,
            break_torque: f32::INFINITY,
            collide: false,
            enabled: true,
        }
    }

    /// Makes all that it holds yield.
    pub fn softness(self, softness: Softness) -> Self {
        Self { softness: Some(softness), ..self }
    }

    /// It breaks under this many N.
    pub fn break_force(self, break_force: f32) -> Self {
        Self { break_force, ..self }
    }

    /// It breaks under this many N m.
    pub fn break_torque(self, break_torque: f32) -> Self {
        Self { break_torque, ..self }
    }

    /// Lets its bodies collide with each other.
    pub fn collide(self, collide: bool) -> Self {
        Self { collide, ..self }
    }

    /// Changes it by its own type, and says whether it is of that type:
    /// `joint.modify(|hinge: Hinge| hinge.motor(Motor::speed(1.0, 30.0)))`.
    pub fn modify<K: Copy + 'static>(&mut self, change: impl FnOnce(K) -> K) -> bool {
        self.kind.as_any_mut().downcast_mut().map(|kind| *kind = change(*kind)).is_some()
    }
}

macro_rules! kinds {
    ($($kind:ident),*) => {
        /// One of the engine's joints.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        #[allow(missing_docs, clippy::large_enum_variant, reason = "each is the engine's type of that name")]
        pub enum JointKind {
            $($kind($kind)),*
        }

        $(impl From<$kind> for JointKind {
            fn from(kind: $kind) -> Self {
                Self::$kind(kind)
            }
        })*

        impl JointKind {
            fn as_any_mut(&mut self) -> &mut dyn Any {
                match self { $(Self::$kind(kind) => kind),* }
            }

            pub(crate) fn between(self, [first, second]: [Option<BodyId>; 2]) -> JointBuilder {
                match self { $(Self::$kind(kind) => kind.between(first, second)),* }
            }

            pub(crate) fn write(self, joint: &mut JointMut<'_>) -> Result<()> {
                match self { $(Self::$kind(kind) => joint.modify(|_| kind)),* }
            }

            /// The engine's joint, if it is of the same kind.
            pub(crate) fn read(self, joint: &JointRef<'_>) -> Option<Self> {
                match self { $(Self::$kind(_) => joint.get().copied().map(Self::$kind)),* }
            }
        }
    };
}

kinds!(Ball, Distance, Fixed, Gear, Grab, Hinge, Pulley, RackAndPinion, SixAxis, Slider, Universal, Wheel);

/// On a joint that has broken. Remove it to mend the joint.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct Broken;

/// Add it to a joint, and each step fills it in.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component)]
#[non_exhaustive]
pub struct JointState {
    /// Its main angle in rad, or its offset or length in m.
    pub position: f32,
    /// How fast that changes, in rad/s or m/s.
    pub speed: f32,
    /// On the second body, in N.
    pub force: Vec3,
    /// On the second body about its anchor, in N m.
    pub torque: Vec3,
}
