//! A model's links, joints and shapes.

use std::sync::Arc;

use physics_core::keep::Keep;

use super::{Frame, Vector};

/// One rigid part. With no joint, it is welded to its parent.
#[derive(Clone, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Link {
    /// Unique among links. Where the file gives none, it is one such as `body 3`.
    pub name: String,
    /// Its parent's place. The fixed frame is its own parent.
    pub parent: usize,
    /// In its parent's frame, with its joints at their references.
    pub frame: Frame,
    /// In kg. It may be zero.
    pub mass: f64,
    /// The centre of mass and the principal axes, in its frame.
    pub inertial_frame: Frame,
    /// About those axes, in kg m².
    pub moments: Vector,
    /// The share of its weight that is taken off it.
    pub gravity_compensation: f64,
    /// Whether the program moves it, as a kinematic body.
    pub is_mocap: bool,
}

impl Link {
    /// With no mass.
    pub fn new(name: String, parent: usize, frame: Frame) -> Self {
        let (inertial_frame, moments) = (Frame::identity(), Vector::zeros());
        Self { name, parent, frame, mass: 0.0, inertial_frame, moments, gravity_compensation: 0.0, is_mocap: false }
    }
}

/// How a joint moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
pub enum JointKind {
    /// In every way.
    Free,
    /// About a point.
    Ball,
    /// Along an axis.
    Slide,
    /// About an axis.
    Hinge,
}

impl JointKind {
    /// How many of a model's positions it has.
    pub fn positions(self) -> usize {
        self.velocities() + usize::from(matches!(self, Self::Free | Self::Ball))
    }

    /// How many of a model's velocities it has.
    pub fn velocities(self) -> usize {
        match self {
            Self::Free => 6,
            Self::Ball => 3,
            Self::Slide | Self::Hinge => 1,
        }
    }
}

/// A way in which a link moves against its parent. For one that turns, read rad for m and N m for N.
#[derive(Clone, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Joint {
    /// Unique among joints. Where the file gives none, it is one such as `joint 3`.
    pub name: String,
    /// The place of the link that it moves.
    pub link: usize,
    /// How it moves.
    pub kind: JointKind,
    /// In the link's frame, in m.
    pub anchor: Vector,
    /// In the link's frame, of unit length.
    pub axis: Vector,
    /// Its position where the link lies as the file places it, in m.
    pub reference: f64,
    /// Its lowest and highest position, in m.
    pub range: Option<[f64; 2]>,
    /// The mass of its rotor, in kg.
    pub armature: f64,
    /// In N s/m.
    pub damping: f64,
    /// Of its spring, in N/m.
    pub stiffness: f64,
    /// The position at which that spring is slack, in m.
    pub rest: f64,
    /// The force that it takes to move it, in N.
    pub friction: f64,
    /// What its actuators may give together, in N.
    pub force_range: Option<[f64; 2]>,
}

impl Joint {
    /// At the link's origin and along its z axis, with nothing acting.
    pub fn new(name: String, link: usize, kind: JointKind) -> Self {
        let (anchor, axis, range, force_range) = (Vector::zeros(), Vector::z(), None, None);
        let [reference, armature, damping, stiffness, rest, friction] = [0.0; 6];
        Self {
            name,
            link,
            kind,
            anchor,
            axis,
            reference,
            range,
            armature,
            damping,
            stiffness,
            rest,
            friction,
            force_range,
        }
    }
}

/// A shape about its own origin. Round ones stand along z, and sizes are half sizes in m.
#[derive(Clone, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub enum Form {
    /// All of space below z = 0.
    Plane,
    /// Its radius.
    Sphere(f64),
    /// Its radius, and half its height without the caps.
    Capsule([f64; 2]),
    /// Its radius, and half its height.
    Cylinder([f64; 2]),
    /// Its half edges.
    Box(Vector),
    /// Its three radii.
    Ellipsoid(Vector),
    /// The convex hull of these points.
    Hull(Arc<[physics_core::Vector]>),
}

/// How a geom or a pair grips.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Surface {
    /// Against sliding, and against spinning and rolling in m.
    pub friction: [f64; 3],
    /// MuJoCo's `condim`. Friction acts against nothing at 1, sliding at 3, spinning too at 4, and all three at 6.
    pub dimensions: u8,
    /// Of two geoms, the surface with the higher one counts alone.
    pub priority: i32,
}

impl Default for Surface {
    fn default() -> Self {
        Self { friction: [1.0, 0.005, 0.0001], dimensions: 3, priority: 0 }
    }
}

impl Surface {
    /// That of a contact between two geoms: the one with priority, or else the larger of each value.
    #[must_use]
    pub fn against(self, other: Self) -> Self {
        if self.priority != other.priority {
            return if self.priority > other.priority { self } else { other };
        }
        let friction = [0, 1, 2].map(|which| self.friction[which].max(other.friction[which]));
        Self { friction, dimensions: self.dimensions.max(other.dimensions), ..self }
    }
}

/// A shape that collides. Two of one model touch if the kind of either shares a bit with the affinity of the other.
#[derive(Clone, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Geom {
    /// It may be empty.
    pub name: String,
    /// Its link's place.
    pub link: usize,
    /// In that link's frame.
    pub frame: Frame,
    /// Its shape.
    pub form: Form,
    /// MuJoCo's `contype`.
    pub kind: u32,
    /// MuJoCo's `conaffinity`.
    pub affinity: u32,
    /// How it grips.
    pub surface: Surface,
}

impl Geom {
    /// With a kind and an affinity of 1.
    pub fn new(name: String, link: usize, frame: Frame, form: Form) -> Self {
        Self { name, link, frame, form, kind: 1, affinity: 1, surface: Surface::default() }
    }
}

/// Two geoms that touch whatever the filters say.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Pair {
    /// Their places.
    pub geoms: [usize; 2],
    /// Of their contact.
    pub surface: Surface,
}

/// A named frame on a link, for sensors and actuators.
#[derive(Clone, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Site {
    /// It may be empty.
    pub name: String,
    /// Its link's place.
    pub link: usize,
    /// In that link's frame.
    pub frame: Frame,
    /// The space in which a touch sensor feels.
    pub form: Form,
}
