//! The way to and from parry's shapes.

use parry3d::shape::{SharedShape, TypedShape};
use physics_core::internal::Check;
use physics_core::{Error, Result};

use super::convert::{from_glam, from_glam_pose};
use super::{Kind, Shape};

impl Shape {
    /// The same geometry as parry holds it. This follows parry's version, so it may change in any release.
    #[inline]
    pub fn as_parry(&self) -> &SharedShape {
        &self.0.parry
    }

    /// Any of parry's shapes. One that has a constructor here is rebuilt by it, and the rest collide through
    /// parry's own manifolds. This follows parry's version, so it may change in any release.
    pub fn from_parry(shape: SharedShape) -> Result<Self> {
        match shape.as_typed_shape() {
            TypedShape::Ball(ball) => Self::sphere(ball.radius),
            TypedShape::Cuboid(cuboid) => Self::cuboid(from_glam(2.0 * cuboid.half_extents)),
            TypedShape::Cylinder(cylinder) => Self::cylinder(cylinder.radius, 2.0 * cylinder.half_height),
            TypedShape::Cone(cone) => Self::cone(cone.radius, 2.0 * cone.half_height),
            TypedShape::Capsule(capsule) => {
                let (a, b) = (capsule.segment.a, capsule.segment.b);
                let upright = Self::capsule(capsule.radius, capsule.height())?;
                if a == -b && a.x == 0.0 && a.z == 0.0 {
                    return Ok(upright);
                }
                Self::compound([(from_glam_pose(&capsule.canonical_transform()), upright)])
            }
            TypedShape::ConvexPolyhedron(hull) => Self::hull(hull.points().iter().copied().map(from_glam)),
            TypedShape::TriMesh(mesh) => {
                Self::mesh(mesh.vertices().iter().copied().map(from_glam), mesh.indices().iter().copied())
            }
            TypedShape::HalfSpace(plane) if plane.normal == parry3d::math::Vector::Y => Ok(Self::plane()),
            TypedShape::HalfSpace(plane) => {
                Err(Error::invalid("plane", "normal", plane.normal.to_array(), "+y: turn the collider instead"))
            }
            TypedShape::HeightField(field) if field.cells_statuses().data().iter().all(|cell| cell.is_empty()) => {
                let (heights, scale) = (field.heights(), field.scale());
                let row = |row| (0..heights.ncols()).map(|column| heights[(row, column)]).collect::<Vec<_>>();
                Self::heightfield((0..heights.nrows()).map(row), [1.0; 2])?.scaled(from_glam(scale))
            }
            TypedShape::HeightField(field) => {
                let (vertices, triangles) = field.to_trimesh();
                Self::mesh(vertices.into_iter().map(from_glam), triangles)
            }
            TypedShape::Compound(compound) => {
                let parts = compound.shapes().iter();
                let parts = parts.map(|(pose, part)| Ok((from_glam_pose(pose), Self::from_parry(part.clone())?)));
                Self::compound(parts.collect::<Result<Vec<_>>>()?)
            }
            _ => {
                let (check, bounds) = (Check("parry shape"), shape.compute_local_aabb());
                let [low, high] = [bounds.mins, bounds.maxs].map(|corner| check.vector("bounds", from_glam(corner)));
                let outer = low?.abs().sup(&high?.abs()).norm();
                check.factors("size", from_glam(bounds.extents()))?;
                let inner = check.not_negative("thickness", shape.ccd_thickness())?.min(outer);
                Ok(Self::new(Kind::Other, outer, inner, shape))
            }
        }
    }
}
