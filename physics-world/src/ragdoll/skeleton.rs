//! The description of a ragdoll.

use std::ops::RangeInclusive;

use physics_core::internal::Check;

use crate::{IntoPoint, IntoRotation, IntoVector, Material, Pose, Result, Shape, Vector};

/// A capsule or another shape, and the joint that ties it to its parent. Places and directions are in the skeleton's frame, at rest.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Bone {
    pub(super) name: String,
    pub(super) parent: Option<String>,
    pub(super) ends: [Vector; 2],
    pub(super) radius: f32,
    pub(super) shape: Option<BoneShape>,
    pub(super) anchor: Vector,
    pub(super) mass: Option<f32>,
    pub(super) freedom: Freedom,
    pub(super) cone_axis: Option<Vector>,
    pub(super) friction: Option<f32>,
}

/// Two are equal if they are clones of one shape.
#[derive(Clone, Debug)]
pub(super) struct BoneShape(pub Shape);

impl PartialEq for BoneShape {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Freedom {
    Ball { swing: f32, twist: [f32; 2] },
    Hinge { axis: Vector, limits: [f32; 2] },
}

impl Bone {
    pub(crate) const SWING: f32 = 0.8;
    pub(crate) const TWIST: [f32; 2] = [-0.4, 0.4];

    /// A capsule of `radius` m around the line between two points. It turns about the first, as a
    /// [`ball`](Self::ball) with a swing of 0.8 rad and a twist of ±0.4 rad.
    pub fn new(name: &str, from: impl IntoVector, to: impl IntoVector, radius: f32) -> Self {
        let (ends, freedom) =
            ([from.into_vector(), to.into_vector()], Freedom::Ball { swing: Self::SWING, twist: Self::TWIST });
        let (parent, shape, mass, cone_axis, friction) = Default::default();
        Self { name: name.into(), parent, ends, radius, shape, anchor: ends[0], mass, freedom, cone_axis, friction }
    }

    /// Takes the capsule's place: its origin is midway between the two points, and its y axis runs along their line.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape: Some(BoneShape(shape)), ..self }
    }

    /// Joins it to an earlier bone.
    pub fn parent(self, name: &str) -> Self {
        Self { parent: Some(name.into()), ..self }
    }

    /// The point that it turns about, which is its body's origin. The default is its first end.
    pub fn anchor(self, anchor: impl IntoVector) -> Self {
        Self { anchor: anchor.into_vector(), ..self }
    }

    /// In kg. The default is that of as much water.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Lets the line from its anchor to its middle `swing` within a cone of that half angle, and lets it `twist`
    /// about that line, in radians.
    pub fn ball(self, swing: f32, twist: RangeInclusive<f32>) -> Self {
        Self { freedom: Freedom::Ball { swing, twist: twist.into_inner().into() }, ..self }
    }

    /// The middle of a ball's cone, for a bone that swings farther one way. The default is where the bone points.
    pub fn cone_axis(self, axis: impl IntoVector) -> Self {
        Self { cone_axis: Some(axis.into_vector()), ..self }
    }

    /// Lets it turn only about `axis`, right-handed, within `limits` in radians.
    pub fn hinge(self, axis: impl IntoVector, limits: RangeInclusive<f32>) -> Self {
        Self { freedom: Freedom::Hinge { axis: axis.into_vector(), limits: limits.into_inner().into() }, ..self }
    }

    /// The torque that it takes to turn its joint, in N m. The default is a fifth of what would hold the bone level
    /// on Earth, which brings a limp ragdoll to rest.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction: Some(friction), ..self }
    }

    /// From the anchor to the capsule's centre.
    pub(super) fn arm(&self) -> Vector {
        (self.ends[0] + self.ends[1]) / 2.0 - self.anchor
    }
}

/// A list of bones, from which any number of [`Ragdoll`](super::Ragdoll)s can be made.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Skeleton {
    pub(super) bones: Vec<Bone>,
    pub(super) pose: Pose,
    pub(super) velocity: Vector,
    pub(super) material: Material,
    pub(super) layers: u64,
    pub(super) mask: u64,
}

impl Skeleton {
    /// Each bone comes after its parent.
    pub fn new(bones: impl IntoIterator<Item = Bone>) -> Self {
        let (bones, pose, velocity) = (bones.into_iter().collect(), Pose::default(), Vector::zeros());
        let material = Material::default().friction(0.7).rolling_friction(0.01);
        Self { bones, pose, velocity, material, layers: u64::MAX, mask: u64::MAX }
    }

    /// Where its frame's origin is in the world, in m.
    pub fn at(self, position: impl IntoPoint) -> Self {
        Self { pose: Pose::new(position, self.pose.rotation), ..self }
    }

    /// Turns it about that origin.
    pub fn rotated(self, rotation: impl IntoRotation) -> Self {
        Self { pose: Pose::new(self.pose.position, rotation), ..self }
    }

    /// What all its bones start with, in m/s.
    pub fn velocity(self, velocity: impl IntoVector) -> Self {
        Self { velocity: velocity.into_vector(), ..self }
    }

    /// The surface of its bones. The default has a friction of 0.7 and a rolling friction of 0.01 m.
    pub fn material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// The layers that its bones are on. The default is all.
    pub fn layers(self, layers: u64) -> Self {
        Self { layers, ..self }
    }

    /// The layers that its bones meet. The default is all.
    pub fn mask(self, mask: u64) -> Self {
        Self { mask, ..self }
    }

    /// How many bones it has.
    pub fn bone_count(&self) -> usize {
        self.bones.len()
    }

    /// The place of each bone's parent.
    pub(super) fn parents(&self) -> Result<Vec<Option<usize>>> {
        Check("ragdoll").that(!self.bones.is_empty(), "the number of bones", 0, "one or more")?;
        let mut places = std::collections::BTreeMap::new();
        let parents = self.bones.iter().enumerate().map(|(place, bone)| {
            let (check, name) = (Check(format!("bone \"{}\"", bone.name)), bone.parent.as_deref());
            let parent = name.and_then(|name| places.get(name).copied());
            check.that(name.is_some() == parent.is_some(), "parent", name.unwrap_or(""), "an earlier bone's name")?;
            check.that(places.insert(&*bone.name, place).is_none(), "name", &bone.name, "unique")?;
            check.vector("from", bone.ends[0])?;
            check.vector("to", bone.ends[1])?;
            check.vector("anchor", bone.anchor)?;
            check.positive("radius", bone.radius)?;
            check.positive("mass", bone.mass.unwrap_or(1.0))?;
            Ok(parent)
        });
        parents.collect()
    }
}
