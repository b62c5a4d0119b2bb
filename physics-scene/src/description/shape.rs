//! A collider's `shape`, and the keys that go with each.

use physics_core::{IntoVector, Rotation, Vector};
use serde_json::Value;

use crate::keys::{Item, Keys, Read, Slot};

/// Geometry, about its own origin. Lengths are in m.
#[derive(Clone, Debug, PartialEq, Keys)]
#[key(tag = "shape")]
#[non_exhaustive]
pub enum Shape {
    /// A ball.
    Sphere {
        /// In m.
        radius: f32,
    },
    /// A cuboid, centred.
    Box {
        /// The full edges, in m.
        size: Vector,
    },
    /// A cylinder with round caps, along y and centred.
    Capsule {
        /// In m.
        radius: f32,
        /// Without the caps, in m.
        height: f32,
    },
    /// Along y, and centred.
    Cylinder {
        /// In m.
        radius: f32,
        /// In m.
        height: f32,
    },
    /// It points along y, with the origin at half its height.
    Cone {
        /// Of its base, in m.
        radius: f32,
        /// In m.
        height: f32,
    },
    /// All of space below y = 0.
    Plane,
    /// The convex hull of some points.
    Hull(Points),
    /// A surface of triangles.
    Mesh(Triangles),
    /// A closed surface that becomes a set of hulls, for a concave body that moves.
    Decomposition(Triangles),
    /// Terrain, centred.
    Heightfield {
        /// Rows along z of heights along x, in m.
        heights: Vec<Vec<f32>>,
        /// The full extent along x and z, in m.
        size: [f32; 2],
    },
    /// The filled cells of a grid. Cell `[i, j, k]` begins at that many cell sizes from the origin.
    Voxels {
        /// The edges of a cell, in m.
        cell_size: Vector,
        /// Each filled block's lowest cell and its highest. Blocks may overlap.
        blocks: Vec<[[i32; 3]; 2]>,
    },
    /// Several shapes as one.
    Compound {
        /// Each with its own pose.
        parts: Vec<Part>,
    },
}

impl Shape {
    /// A [ball](Self::Sphere).
    pub fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A [box](Self::Box) with these full edges.
    pub fn cuboid(size: impl IntoVector) -> Self {
        Self::Box { size: size.into_vector() }
    }

    /// A [capsule](Self::Capsule), whose height excludes its caps.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::Capsule { radius, height }
    }

    /// A [cylinder](Self::Cylinder).
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::Cylinder { radius, height }
    }

    /// A [cone](Self::Cone).
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::Cone { radius, height }
    }

    /// The convex hull of these points.
    pub fn hull(vertices: impl IntoIterator<Item = impl IntoVector>) -> Self {
        Self::Hull(Points::Listed { vertices: vertices.into_iter().map(IntoVector::into_vector).collect() })
    }

    /// The convex hull of the vertices of an OBJ or STL file.
    pub fn hull_file(file: impl Into<String>) -> Self {
        Self::Hull(Points::File { file: file.into() })
    }

    /// A surface of triangles, counter-clockwise seen from outside.
    pub fn mesh(vertices: impl IntoIterator<Item = impl IntoVector>, triangles: impl Into<Vec<[u32; 3]>>) -> Self {
        let vertices = vertices.into_iter().map(IntoVector::into_vector).collect();
        Self::Mesh(Triangles::Listed { vertices, triangles: triangles.into() })
    }

    /// The surface in an OBJ or STL file.
    pub fn mesh_file(file: impl Into<String>) -> Self {
        Self::Mesh(Triangles::File { file: file.into() })
    }

    /// Several shapes as one.
    pub fn compound(parts: impl IntoIterator<Item = impl Into<Part>>) -> Self {
        Self::Compound { parts: parts.into_iter().map(Into::into).collect() }
    }
}

/// Where a hull's points come from.
#[derive(Clone, Debug, PartialEq, Keys)]
pub enum Points {
    /// An OBJ or STL file.
    #[key(when = "file")]
    File {
        /// Its path from the scene's own folder.
        file: String,
    },
    /// The scene itself.
    Listed {
        /// In m.
        vertices: Vec<Vector>,
    },
}

/// Where a mesh's triangles come from.
#[derive(Clone, Debug, PartialEq, Keys)]
pub enum Triangles {
    /// An OBJ or STL file.
    #[key(when = "file")]
    File {
        /// Its path from the scene's own folder.
        file: String,
    },
    /// The scene itself.
    Listed {
        /// In m.
        vertices: Vec<Vector>,
        /// Indices into `vertices`, counter-clockwise seen from outside.
        triangles: Vec<[u32; 3]>,
    },
}

/// One shape of a compound.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Part {
    /// Its geometry.
    #[key(flatten)]
    pub shape: Shape,
    /// In m and the compound's frame.
    #[key(default)]
    pub position: Vector,
    /// From its own axes to the compound's.
    #[key(default)]
    pub rotation: Rotation,
    /// Along its own axes.
    pub scale: Option<Scale>,
}

/// A factor for each axis, made from one number or from three. A negative one mirrors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub Vector);

impl Item for Scale {
    fn expected() -> String {
        "one finite number or three, at most 1e18 in size".into()
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        if value.is_number() { f32::read(value, slot).map(Self::from) } else { Vector::read(value, slot).map(Self) }
    }

    fn write(&self) -> Value {
        if *self == Self::from(self.0.x) { self.0.x.write() } else { self.0.write() }
    }
}

conversions! {
    Part: Shape => Self::new;
    Scale: f32 => |factor| Self(Vector::repeat(factor)), [f32; 3] => |factors| Self(factors.into()), Vector => Self;
}
