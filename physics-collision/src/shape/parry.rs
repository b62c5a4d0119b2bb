//! The way to and from parry's shapes.

use parry3d::shape::{SharedShape, TypedShape};
use parry3d::utils::Array2;
use physics_core::internal::{Check, Portable};
use physics_core::{Error, LocalPose, Result, Vector};

use super::convert::{from_glam, from_glam_pose, to_glam, to_glam_pose};
use super::{Geometry, Kind, Shape, Voxels};

impl Shape {
    /// The same geometry as parry holds it: a second copy, which the first call makes.
    /// This follows parry's version, so it may change in any release.
    pub fn as_parry(&self) -> &SharedShape {
        match self.kind() {
            Kind::Other(shape) => shape,
            _ => self.0.parry.get_or_init(|| self.to_parry()),
        }
    }

    fn to_parry(&self) -> SharedShape {
        let points = |vertices: &[Vector]| vertices.iter().copied().map(to_glam).collect();
        let surface = || {
            let (vertices, triangles) = self.triangles();
            SharedShape::trimesh(points(&vertices), triangles).expect("a mesh and a hull have a triangle")
        };
        match self.geometry() {
            Geometry::Sphere { radius } => SharedShape::ball(radius),
            Geometry::Cuboid { size } => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
            Geometry::Capsule { radius, height } => SharedShape::capsule_y(height / 2.0, radius),
            Geometry::Cylinder { radius, height } => SharedShape::cylinder(height / 2.0, radius),
            Geometry::Cone { radius, height } => SharedShape::cone(height / 2.0, radius),
            Geometry::Plane => SharedShape::halfspace(parry3d::math::Vector::Y),
            Geometry::Hull { vertices } => {
                SharedShape::convex_mesh(points(vertices), &self.triangles().1).unwrap_or_else(surface)
            }
            Geometry::Mesh { .. } => surface(),
            Geometry::Heightfield { heights, size } => {
                let (rows, columns) = (heights.len(), heights[0].len());
                let by_column = (0..columns).flat_map(|column| heights.iter().map(move |row| row[column])).collect();
                SharedShape::heightfield(Array2::new(rows, columns, by_column), [size[0], 1.0, size[1]].into())
            }
            Geometry::Compound { parts } => {
                // parry panics on a part that is a mesh, as a hull that it has refused is: that part gives its box.
                let part = |(pose, part): &(LocalPose, Shape)| match part.as_parry() {
                    convex if convex.is_convex() => (to_glam_pose(pose), convex.clone()),
                    _ => {
                        let aabb = part.local_aabb();
                        let half = aabb.size() / 2.0;
                        let pose = to_glam_pose(pose).prepend_translation(aabb.centre().into());
                        (pose, SharedShape::cuboid(half.x, half.y, half.z))
                    }
                };
                SharedShape::compound(parts.iter().map(part).collect())
            }
            Geometry::Voxels { voxels } => {
                SharedShape::voxels(to_glam(voxels.cell_size()), &voxels.cells().map(Into::into).collect::<Vec<_>>())
            }
            Geometry::Other => self.as_parry().clone(),
        }
    }

    /// Any of parry's shapes. One that has a constructor here is rebuilt by it, a polyline becomes a compound of
    /// segments, and other convex shapes collide through parry's own manifolds. A custom shape that those cannot
    /// serve is refused. This follows parry's version, so it may change in any release.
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
            TypedShape::Polyline(line) => {
                let part = |segment| Ok((LocalPose::identity(), Self::from_parry(SharedShape::new(segment))?));
                Self::compound(line.segments().map(part).collect::<Result<Vec<_>>>()?)
            }
            TypedShape::Voxels(given) => {
                let size = from_glam(given.voxel_size());
                let mut voxels = Voxels::new(size.abs())?;
                let mut filled = given.voxels().filter(|voxel| !voxel.state.is_empty());
                filled.try_for_each(|voxel| voxels.set(voxel.grid_coords.into(), true))?;
                Self::voxels(&voxels)?.scaled(size.map(f32::sign))
            }
            _ => {
                let (check, bounds) = (Check("parry shape"), shape.compute_local_aabb());
                let collides =
                    shape.is_convex() && shape.as_support_map().is_some() && shape.as_polygonal_feature_map().is_some();
                let expected = "convex, with a support map and polygonal features: no other can collide";
                check.that(collides, "kind", shape.shape_type(), expected)?;
                let [low, high] = [bounds.mins, bounds.maxs].map(|corner| check.vector("bounds", from_glam(corner)));
                let outer = low?.abs().sup(&high?.abs()).norm();
                check.factors("size", from_glam(bounds.extents()))?;
                let inner = check.not_negative("thickness", shape.ccd_thickness())?.min(outer);
                Ok(Self::new(Kind::Other(shape), outer, inner))
            }
        }
    }
}
