//! `[[joint]]`: its kind and where it is.

use physics_core::{IntoPoint, IntoVector, Point, Pose, Rotation, Softness, Vector};

use crate::keys::{Keys, Words, words};
use crate::{JointSettings, Motor};

/// A joint. Its angles and offsets are the second body's against the first's, and zero at the start.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Joint {
    /// Unique among joints. The default is one such as `joint 3`.
    pub name: Option<String>,
    /// The names of its two bodies, either of which may be `world`.
    pub bodies: [String; 2],
    /// Its kind, and where it is.
    #[key(flatten)]
    pub placement: Placement,
    /// Roughly what its first two angles are at the start, in rad, since poses tell them only up to whole turns.
    pub angles: Option<[f32; 2]>,
    /// Its limits, motors and all else that an action can change.
    #[key(flatten, default)]
    pub settings: JointSettings,
}

impl Joint {
    /// A joint of any kind between two named bodies, either of which may be `world`.
    pub fn between(bodies: [impl Into<String>; 2], placement: Placement) -> Self {
        Self::new(bodies.map(Into::into), placement)
    }

    /// A joint at a frame on each body, whose x axis is the joint's.
    pub fn local(kind: JointKind, bodies: [impl Into<String>; 2], frames: [Pose; 2]) -> Self {
        Self::between(bodies, Placement::Local { kind, frames })
    }

    /// A ball and socket at a point of the world.
    pub fn ball(bodies: [impl Into<String>; 2], anchor: impl IntoPoint) -> Self {
        Self::between(bodies, Placement::Ball { anchor: anchor.into_point(), axis: None })
    }

    /// A hinge at a point of the world, about a world axis.
    pub fn hinge(bodies: [impl Into<String>; 2], anchor: impl IntoPoint, axis: impl IntoVector) -> Self {
        Self::between(bodies, Placement::Hinge { anchor: anchor.into_point(), axis: axis.into_vector() })
    }

    /// A slider at a point of the world, along a world axis.
    pub fn slider(bodies: [impl Into<String>; 2], anchor: impl IntoPoint, axis: impl IntoVector) -> Self {
        Self::between(bodies, Placement::Slider { anchor: anchor.into_point(), axis: axis.into_vector() })
    }

    /// A weld at a point of the world.
    pub fn fixed(bodies: [impl Into<String>; 2], anchor: impl IntoPoint) -> Self {
        Self::between(bodies, Placement::Fixed { anchor: anchor.into_point() })
    }

    /// A rod between two points of the world, one on each body. Limits make it a rope.
    pub fn distance(bodies: [impl Into<String>; 2], anchors: [impl IntoPoint; 2]) -> Self {
        Self::between(bodies, Placement::Distance { anchors: anchors.map(IntoPoint::into_point) })
    }

    /// Sets the lowest and the highest position of its one axis, in rad or m.
    #[must_use]
    pub fn limits(mut self, limits: [f32; 2]) -> Self {
        self.settings.axis.limits = Some(limits.into());
        self
    }

    /// Sets the motor of its one axis, or of a ball joint.
    #[must_use]
    pub fn motor(mut self, motor: Motor) -> Self {
        self.settings.axis.motor = Some(motor.into());
        self
    }

    /// Sets the force or the torque that it takes to move it, in N or N m.
    #[must_use]
    pub fn friction(mut self, friction: f32) -> Self {
        self.settings.axis.friction = Some(friction);
        self
    }

    /// Sets how it yields.
    #[must_use]
    pub fn softness(mut self, softness: Softness) -> Self {
        self.settings.softness = Some(softness);
        self
    }
}

/// What a `set` does to a joint.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct JointChange {
    /// The joint's name.
    pub joint: String,
    /// The settings that change.
    #[key(flatten, default)]
    pub settings: JointSettings,
    /// Whether a broken joint holds again.
    #[key(default)]
    pub mend: bool,
}

/// A joint's kind, and where it is at the start. Points are in m, and all but `Local` is in world coordinates.
#[derive(Clone, Debug, PartialEq, Keys)]
#[key(tag = "kind")]
#[non_exhaustive]
pub enum Placement {
    /// Any kind, at a frame on each body.
    #[key(untagged, when = "frames")]
    Local {
        /// Which joint it is.
        kind: JointKind,
        /// In each body's own frame. Their x axis is the joint's.
        frames: [Pose; 2],
    },
    /// A ball and socket.
    Ball {
        /// The point that it turns about.
        anchor: Point,
        /// The axis of its twist, and of its cone of swing. The default is x.
        axis: Option<Vector>,
    },
    /// Turns about one axis.
    Hinge {
        /// A point on the axis.
        anchor: Point,
        /// Angles are right-handed about it.
        axis: Vector,
    },
    /// Slides along one axis.
    Slider {
        /// A point on the axis.
        anchor: Point,
        /// The direction in which offsets count.
        axis: Vector,
    },
    /// A weld.
    Fixed {
        /// Where it bends, and where its load is measured.
        anchor: Point,
    },
    /// A rod, a rope or a spring.
    Distance {
        /// One on each body.
        anchors: [Point; 2],
    },
    /// A cross with an axis on each body.
    Universal {
        /// The centre of the cross.
        anchor: Point,
        /// One for each body.
        axes: [Vector; 2],
    },
    /// A wheel on a strut.
    Wheel {
        /// The wheel's centre.
        anchor: Point,
        /// The strut, along which it is sprung and about which it steers.
        axis: Vector,
        /// What it spins about.
        axle: Vector,
    },
    /// Ties two spins together. Its settings need a `ratio`.
    Gear {
        /// One for each body.
        axes: [Vector; 2],
    },
    /// Ties the first body's slide to the second's spin. Its settings need a `radius`.
    Rack {
        /// The pinion's centre.
        anchor: Point,
        /// What the pinion spins about.
        axle: Vector,
        /// What the rack slides along.
        axis: Vector,
    },
    /// A cord over two fixed points. Its settings need `pulleys`.
    Pulley {
        /// The cord's ends, one on each body.
        anchors: [Point; 2],
    },
    /// Each of the six axes is locked, limited, driven or free.
    SixAxis {
        /// The origin of its frame.
        anchor: Point,
        /// From its own axes to the world's.
        #[key(default)]
        rotation: Rotation,
    },
    /// Pulls a point of the second body toward a target.
    Grab {
        /// The point that is held.
        anchor: Point,
    },
}

impl Placement {
    /// Which joint it is.
    pub fn kind(&self) -> JointKind {
        match self {
            Self::Local { kind, .. } => *kind,
            Self::Ball { .. } => JointKind::Ball,
            Self::Hinge { .. } => JointKind::Hinge,
            Self::Slider { .. } => JointKind::Slider,
            Self::Fixed { .. } => JointKind::Fixed,
            Self::Distance { .. } => JointKind::Distance,
            Self::Universal { .. } => JointKind::Universal,
            Self::Wheel { .. } => JointKind::Wheel,
            Self::Gear { .. } => JointKind::Gear,
            Self::Rack { .. } => JointKind::Rack,
            Self::Pulley { .. } => JointKind::Pulley,
            Self::SixAxis { .. } => JointKind::SixAxis,
            Self::Grab { .. } => JointKind::Grab,
        }
    }
}

/// The kinds of joint that a file can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants of `Placement` describe them")]
pub enum JointKind {
    Ball,
    Hinge,
    Slider,
    Fixed,
    Distance,
    Universal,
    Wheel,
    Gear,
    Rack,
    Pulley,
    SixAxis,
    Grab,
}

words!(JointKind {
    Ball = "ball",
    Hinge = "hinge",
    Slider = "slider",
    Fixed = "fixed",
    Distance = "distance",
    Universal = "universal",
    Wheel = "wheel",
    Gear = "gear",
    Rack = "rack",
    Pulley = "pulley",
    SixAxis = "six_axis",
    Grab = "grab",
});

impl JointKind {
    /// The kind that files call `word`, such as `six_axis`.
    pub fn named(word: &str) -> Option<Self> {
        Self::from_word(word)
    }

    /// The keys of [`JointSettings`] that it has, besides those of every joint.
    pub fn own_keys(self) -> &'static [&'static str] {
        match self {
            Self::Ball => {
                &["swing_limit", "twist_limits", "limit_softness", "motor", "friction", "viscous_friction", "armature"]
            }
            Self::Hinge | Self::Slider => &[
                "limits",
                "limit_softness",
                "motor",
                "friction",
                "viscous_friction",
                "armature",
                "spring",
                "force",
                "locked",
            ],
            Self::Fixed => &[],
            Self::Distance => &[
                "length",
                "limits",
                "limit_softness",
                "motor",
                "friction",
                "viscous_friction",
                "armature",
                "spring",
                "force",
                "locked",
            ],
            Self::Universal => &["first", "second"],
            Self::Wheel => &["suspension", "steering", "spin"],
            Self::Gear => &["ratio"],
            Self::Rack => &["radius"],
            Self::Pulley => &["pulleys", "ratio", "length", "slack"],
            Self::SixAxis => &["x", "y", "z", "about_x", "about_y", "about_z", "swing_limit", "gimbal"],
            Self::Grab => &["target", "max_force", "friction"],
        }
    }
}
