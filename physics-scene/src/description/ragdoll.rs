//! `[[ragdoll]]`, and the action that poses one.

use physics_core::{Point, Rotation, Softness, Vector};

use crate::keys::Keys;
use crate::{Layers, Repeat, Shape};

/// A jointed figure. With the name `guard`, the body and the joint of its bone `head` are both named `guard.head`.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Ragdoll {
    /// Unique among ragdolls. The default is one such as `ragdoll 3`.
    pub name: Option<String>,
    /// Its bones.
    #[key(flatten)]
    pub skeleton: Skeleton,
    /// Of the skeleton's frame, in m.
    #[key(default)]
    pub position: Point,
    /// From the skeleton's axes to the world's.
    #[key(default)]
    pub rotation: Rotation,
    /// Of every bone, in m/s.
    #[key(default)]
    pub velocity: Vector,
    /// The name of its surface's material. The default has a friction of 0.7 and a rolling friction of 0.01 m.
    pub material: Option<String>,
    /// The layers that it is on. The default is all.
    #[key(default)]
    pub layers: Layers,
    /// The layers that it meets. The default is all.
    #[key(default)]
    pub mask: Layers,
    /// Rows of copies, of which the first counts fastest.
    #[key(each = "repeat")]
    pub repeats: Vec<Repeat>,
    /// What holds its pose. The default is limp.
    pub muscles: Option<Muscles>,
    /// What the muscles pull toward. A bone that is left out is pulled to its rest.
    pub pose: Option<Vec<BonePose>>,
    /// Whether it starts in that pose.
    #[key(default)]
    pub at_once: bool,
}

/// What a `set` does to a ragdoll.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct RagdollChange {
    /// The ragdoll's name.
    pub ragdoll: String,
    /// With none, it goes limp.
    pub muscles: Option<Muscles>,
    /// What the muscles pull toward. With none, they hold the pose that it is in.
    pub pose: Option<Vec<BonePose>>,
    /// Whether it takes that pose at once.
    #[key(default)]
    pub at_once: bool,
}

/// A ragdoll's bones.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub enum Skeleton {
    /// Bones of your own.
    #[key(when = "bone")]
    Bones {
        /// Each after its parent. Files call this key `bone`.
        #[key(name = "bone")]
        bones: Vec<Bone>,
    },
    /// The ready human figure.
    Humanoid {
        /// In m. A file's default is 1.8.
        #[key(default = 1.8)]
        height: f32,
        /// In kg. A file's default is 70.
        #[key(default = 70.0)]
        mass: f32,
    },
}

/// A capsule of a skeleton, and its joint to its parent. Points are in m and the skeleton's frame.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Bone {
    /// Unique in its skeleton.
    pub name: String,
    /// The name of an earlier bone. With none, it is free.
    pub parent: Option<String>,
    /// The centre of one cap.
    pub from: Vector,
    /// The centre of the other.
    pub to: Vector,
    /// In m.
    pub radius: f32,
    /// Takes the capsule's place, midway between the two points and with its y axis along their line.
    pub shape: Option<Shape>,
    /// The point that it turns about. The default is `from`.
    pub anchor: Option<Vector>,
    /// In kg. The default is that of as much water.
    pub mass: Option<f32>,
    /// In N m. The default is a fifth of what would hold it level on Earth.
    pub friction: Option<f32>,
    /// How it turns. The default is a ball joint.
    #[key(flatten, default)]
    pub joint: BoneJoint,
}

/// How a bone turns on its parent.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub enum BoneJoint {
    /// About one axis.
    #[key(when = "hinge")]
    Hinge {
        /// In the skeleton's frame. Files call this key `hinge`.
        #[key(name = "hinge")]
        axis: Vector,
        /// The lowest and the highest angle, in rad.
        limits: [f32; 2],
    },
    /// Within a cone.
    Ball {
        /// The cone's half angle, in rad. The default is 0.8.
        swing_limit: Option<f32>,
        /// The lowest and the highest twist, in rad. The default is ±0.4.
        twist_limits: Option<[f32; 2]>,
        /// The default is from the anchor to the capsule's centre.
        cone_axis: Option<Vector>,
    },
}

impl Default for BoneJoint {
    fn default() -> Self {
        Self::Ball { swing_limit: None, twist_limits: None, cone_axis: None }
    }
}

/// The servo in every joint of a ragdoll.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Muscles {
    /// How hard it pulls.
    #[key(flatten)]
    pub spring: Softness,
    /// In N m. The default is no cap.
    pub max_torque: Option<f32>,
}

/// Where the muscles pull one bone to.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct BonePose {
    /// The bone's name.
    pub bone: String,
    /// From its rest, against its parent.
    #[key(default)]
    pub rotation: Rotation,
    /// Its own, in place of the ragdoll's.
    pub muscles: Option<Muscles>,
}
