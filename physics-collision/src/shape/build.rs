//! The constructors of [`Shape`], and their checks.

use parry3d::shape::SharedShape;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};
use parry3d::utils::Array2;
use physics_core::internal::Check;
use physics_core::{Error, IntoVector, LocalPose, Result, Vector};

use super::convert::{Frame, from_glam, pack, to_glam, to_glam_pose};
use super::hull::{Hull, flat};
use super::mesh::Mesh;
use super::{Compound, Kind, Shape};

impl Shape {
    /// A ball of `radius` m.
    pub fn sphere(radius: f32) -> Result<Self> {
        Check("sphere").positive("radius", radius)?;
        Ok(Self::new(Kind::Round { radius, half_height: 0.0 }, radius, radius, SharedShape::ball(radius)))
    }

    /// A box about the origin, with full edges of `size` m.
    pub fn cuboid(size: impl IntoVector) -> Result<Self> {
        let size = Check("box").vector("size", size.into_vector())?;
        let half = pack(size) / 2.0;
        Check("box").that(half.min_element() > 0.0, "size", <[f32; 3]>::from(size), "three numbers above zero")?;
        let parry = SharedShape::cuboid(half.x, half.y, half.z);
        Ok(Self::new(Kind::Cuboid { half }, half.length(), half.min_element(), parry))
    }

    /// A capsule along y. `height` excludes the caps, so with none it is a sphere. Both are in m.
    pub fn capsule(radius: f32, height: f32) -> Result<Self> {
        Check("capsule").positive("radius", radius)?;
        let half_height = Check("capsule").not_negative("height", height)? / 2.0;
        if half_height == 0.0 {
            return Self::sphere(radius);
        }
        let parry = SharedShape::capsule_y(half_height, radius);
        Ok(Self::new(Kind::Round { radius, half_height }, half_height + radius, radius, parry))
    }

    /// A cylinder along y, with the origin at half height. Both sizes are in m.
    pub fn cylinder(radius: f32, height: f32) -> Result<Self> {
        Check("cylinder").positive("radius", radius)?;
        let half_height = Check("cylinder").positive("height", height)? / 2.0;
        let (outer, parry) = (libm::hypotf(radius, half_height), SharedShape::cylinder(half_height, radius));
        Ok(Self::new(Kind::Cylinder { radius, half_height }, outer, radius.min(half_height), parry))
    }

    /// A cone that points up y, with the origin at half height. Both sizes are in m.
    pub fn cone(radius: f32, height: f32) -> Result<Self> {
        Check("cone").positive("radius", radius)?;
        let half_height = Check("cone").positive("height", height)? / 2.0;
        let (outer, parry) = (libm::hypotf(radius, half_height), SharedShape::cone(half_height, radius));
        let inner = half_height.min(radius * height / libm::hypotf(radius, height));
        Ok(Self::new(Kind::Cone { radius, half_height }, outer, inner, parry))
    }

    /// The convex hull of `points`, which must not all lie in one plane.
    pub fn hull(points: impl IntoIterator<Item = impl IntoVector>) -> Result<Self> {
        let points = checked_vertices("hull", points)?;
        let hull = Hull::new(&points)?;
        let corners = hull.points.iter().map(|&point| to_glam(point)).collect();
        let parry = SharedShape::convex_mesh(corners, &hull.triangles).ok_or_else(|| flat(points.len()))?;
        let (outer, inner) = (farthest(&hull.points), hull.thickness() / 2.0);
        Ok(Self::new(Kind::Hull(Box::new(hull)), outer, inner, parry))
    }

    /// All of space below y = 0.
    pub fn plane() -> Self {
        Self::new(Kind::Plane, f32::INFINITY, f32::INFINITY, SharedShape::halfspace(parry3d::math::Vector::Y))
    }

    /// Two-sided triangles. A closed mesh has a mass, but only its surface collides.
    ///
    /// Vertices at the same place are joined, so a soup of triangles has no seams either.
    pub fn mesh(
        vertices: impl IntoIterator<Item = impl IntoVector>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self> {
        let vertices = checked_vertices("mesh", vertices)?;
        let triangles = checked_triangles("mesh", triangles, vertices.len())?;
        let parry = SharedShape::trimesh(vertices.iter().map(|&vertex| to_glam(vertex)).collect(), triangles.clone())
            .map_err(|_| Error::invalid("mesh", "triangles", &triangles, "one or more triangles"))?;
        let outer = farthest(&vertices);
        Ok(Self::new(Kind::Mesh(Box::new(Mesh::new(vertices, triangles))), outer, 0.0, parry))
    }

    /// A two-sided terrain about the origin. `heights` has rows along z of values along x, and `size` is the
    /// extent along x and z. All are in m.
    pub fn heightfield(heights: impl IntoIterator<Item = impl AsRef<[f32]>>, size: [f32; 2]) -> Result<Self> {
        let check = Check("heightfield");
        let given: Vec<_> = heights.into_iter().collect();
        let heights: Vec<&[f32]> = given.iter().map(AsRef::as_ref).collect();
        let (rows, columns) = (heights.len(), heights.first().map_or(0, |row| row.len()));
        let value = format_args!("{rows} by {columns}");
        check.that(rows >= 2 && columns >= 2, "heights", value, "at least 2 rows of 2 values")?;
        for (index, row) in heights.iter().enumerate() {
            let value = format_args!("{} long in row {index}", row.len());
            check.that(row.len() == columns, "heights", value, "as long in every row as in the first")?;
            row.iter().try_for_each(|&height| check.finite("heights", height).map(drop))?;
        }
        size.iter().try_for_each(|&extent| check.positive("size", extent).map(drop))?;
        let by_column = (0..columns).flat_map(|column| heights.iter().map(move |row| row[column])).collect();
        let parry = SharedShape::heightfield(Array2::new(rows, columns, by_column), [size[0], 1.0, size[1]].into());
        let mesh = Mesh::grid(&heights, size);
        let outer = farthest(&mesh.vertices);
        Ok(Self::new(Kind::Mesh(Box::new(mesh)), outer, 0.0, parry))
    }

    /// Convex parts, each at its pose. A part that is itself a compound adds its own parts in its place.
    pub fn compound(parts: impl IntoIterator<Item = (LocalPose, Shape)>) -> Result<Self> {
        let mut leaves = Vec::new();
        for (index, (pose, shape)) in parts.into_iter().enumerate() {
            let check = Check(format!("part {index} of a compound"));
            check.vector("position", pose.translation.vector)?;
            check.rotation("rotation", pose.rotation)?;
            if let Kind::Compound(inner) = shape.kind() {
                leaves.extend(inner.parts.iter().map(|(within, part)| (pose * within, part.clone())));
            } else {
                leaves.push((pose, check.that(shape.is_convex(), "shape", shape, "convex, or a compound")?));
            }
        }
        Check("compound").that(!leaves.is_empty(), "parts", &leaves, "one or more shapes")?;
        let reach = |(pose, part): &(LocalPose, Shape)| pose.translation.vector.norm() + part.outer_radius();
        let outer = leaves.iter().map(reach).fold(0.0, f32::max);
        let inner = leaves.iter().map(|(_, part)| part.inner_radius()).fold(f32::MAX, f32::min);
        let parry = leaves.iter().map(|(pose, part)| (to_glam_pose(pose), part.as_parry().clone())).collect();
        let compound = Compound { frames: leaves.iter().map(|(pose, _)| Frame::new(pose)).collect(), parts: leaves };
        Ok(Self::new(Kind::Compound(Box::new(compound)), outer, inner, SharedShape::compound(parry)))
    }

    /// A compound of hulls that approximates a concave mesh (V-HACD), for a solid that moves.
    /// It can take seconds, so call it while loading.
    pub fn convex_decomposition(
        vertices: impl IntoIterator<Item = impl IntoVector>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self> {
        let item = "convex decomposition";
        let vertices = checked_vertices(item, vertices)?;
        let triangles = checked_triangles(item, triangles, vertices.len())?;
        let whole = Self::hull(triangles.iter().flatten().map(|&vertex| vertices[vertex as usize]))?;
        let points: Vec<_> = vertices.into_iter().map(to_glam).collect();
        let pieces = VHACD::decompose(&VHACDParameters::default(), &points, &triangles, true);
        let hulls = pieces.compute_primitive_intersections(&points, &triangles).into_iter();
        // A piece that is too flat to be a hull has no volume to miss.
        let mut parts: Vec<_> = hulls.filter_map(|piece| Self::hull(piece.into_iter().map(from_glam)).ok()).collect();
        if parts.is_empty() {
            parts.push(whole);
        }
        Self::compound(parts.into_iter().map(|part| (LocalPose::identity(), part)))
    }

    /// This mesh or heightfield with a material index for each triangle, in the order of
    /// [`triangles`](Self::triangles). Contacts on triangles with different indices are kept apart.
    pub fn with_material_indices(&self, indices: impl IntoIterator<Item = u16>) -> Result<Self> {
        let Kind::Mesh(mesh) = self.kind() else {
            return Err(Error::invalid("material indices", "shape", self, "a mesh or a heightfield"));
        };
        let materials: Vec<u16> = indices.into_iter().collect();
        let expected = format!("{} long, one for each triangle", mesh.triangles.len());
        let value = format_args!("{} long", materials.len());
        Check("mesh").that(materials.len() == mesh.triangles.len(), "material_indices", value, &expected)?;
        let kind = Kind::Mesh(Box::new(Mesh { materials, ..Mesh::clone(mesh) }));
        Ok(Self::new(kind, self.outer_radius(), 0.0, self.as_parry().clone()))
    }
}

fn farthest(points: &[Vector]) -> f32 {
    points.iter().map(Vector::norm).fold(0.0, f32::max)
}

fn checked_vertices(item: &str, vertices: impl IntoIterator<Item = impl IntoVector>) -> Result<Vec<Vector>> {
    vertices.into_iter().map(|vertex| Check(item).vector("vertices", vertex.into_vector())).collect()
}

fn checked_triangles(item: &str, triangles: impl IntoIterator<Item = [u32; 3]>, count: usize) -> Result<Vec<[u32; 3]>> {
    let triangles: Vec<[u32; 3]> = triangles.into_iter().collect();
    if let Some(at) = triangles.iter().position(|triangle| triangle.iter().any(|&vertex| vertex as usize >= count)) {
        let expected = format!("indices below {count}, the number of vertices");
        return Err(Error::invalid(item, format!("triangles[{at}]"), triangles[at], expected));
    }
    Check(item).that(!triangles.is_empty(), "triangles", triangles, "one or more triangles")
}
