//! A read-only view of what a shape was built from.

use physics_core::{LocalPose, Vector};

use super::compound::Compound;
use super::convert::unpack;
use super::mesh::Mesh;
use super::{Kind, Shape, Voxels};

/// What a [`Shape`] is. Each variant holds the arguments of the constructor of the same name, in m.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the constructors describe the fields")]
pub enum Geometry<'a> {
    /// See [`Shape::sphere`].
    Sphere { radius: f32 },
    /// See [`Shape::cuboid`].
    Cuboid { size: Vector },
    /// See [`Shape::capsule`].
    Capsule { radius: f32, height: f32 },
    /// See [`Shape::cylinder`].
    Cylinder { radius: f32, height: f32 },
    /// See [`Shape::cone`].
    Cone { radius: f32, height: f32 },
    /// See [`Shape::hull`]. Points inside the hull are gone.
    Hull { vertices: &'a [Vector] },
    /// See [`Shape::plane`].
    Plane,
    /// See [`Shape::mesh`].
    Mesh { vertices: &'a [Vector], triangles: &'a [[u32; 3]] },
    /// See [`Shape::heightfield`].
    Heightfield { heights: Vec<Vec<f32>>, size: [f32; 2] },
    /// See [`Shape::compound`].
    Compound { parts: &'a [(LocalPose, Shape)] },
    /// See [`Shape::voxels`].
    Voxels { voxels: &'a Voxels },
    /// A shape that only [`Shape::as_parry`] can describe.
    Other,
}

impl Shape {
    /// What the shape is, for drawing it or writing it out. Only a heightfield's view allocates.
    #[inline]
    pub fn geometry(&self) -> Geometry<'_> {
        match *self.kind() {
            Kind::Round { radius, half_height: 0.0 } => Geometry::Sphere { radius },
            Kind::Round { radius, half_height } => Geometry::Capsule { radius, height: 2.0 * half_height },
            Kind::Cuboid { half } => Geometry::Cuboid { size: unpack(2.0 * half) },
            Kind::Hull(ref hull) => Geometry::Hull { vertices: &hull.points },
            Kind::Cylinder { radius, half_height } => Geometry::Cylinder { radius, height: 2.0 * half_height },
            Kind::Cone { radius, half_height } => Geometry::Cone { radius, height: 2.0 * half_height },
            Kind::Plane => Geometry::Plane,
            Kind::Mesh(ref mesh) => match &**mesh {
                Mesh::Indexed(mesh) => Geometry::Mesh { vertices: &mesh.vertices, triangles: &mesh.triangles },
                Mesh::Heightfield(field) => {
                    let heights = field.heights.chunks(field.columns()).map(Vec::from).collect();
                    Geometry::Heightfield { heights, size: field.size }
                }
            },
            Kind::Compound(ref compound) => match &**compound {
                Compound::Listed { parts, .. } => Geometry::Compound { parts: &parts.list },
                Compound::Voxels(parts) => Geometry::Voxels { voxels: &parts.grid },
            },
            Kind::Other(_) => Geometry::Other,
        }
    }
}
