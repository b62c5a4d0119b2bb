//! The constructors of [`Shape`], and their checks.

use std::sync::Arc;

use physics_core::internal::Check;
use physics_core::{Error, IntoVector, LocalPose, MassProperties, Result, Vector};

use super::compound::{Compound, Parts, total_mass};
use super::convert::{pack, unpack};
use super::decompose::decompose;
use super::hull::Hull;
use super::mesh::{Heightfield, IndexedMesh, Mesh};
use super::voxels::VoxelParts;
use super::{Geometry, Kind, Shape, Voxels};

/// Triangles are numbered in 31 bits, and a heightfield has two for each height.
const MOST_HEIGHTS: usize = 1 << 30;

impl Shape {
    /// A ball of `radius` m.
    pub fn sphere(radius: f32) -> Result<Self> {
        Check("sphere").positive("radius", radius)?;
        Ok(Self::new(Kind::Round { radius, half_height: 0.0 }, radius, radius))
    }

    /// A box about the origin, with full edges of `size` m.
    pub fn cuboid(size: impl IntoVector) -> Result<Self> {
        let size = Check("box").vector("size", size.into_vector())?;
        let half = pack(size) / 2.0;
        Check("box").that(half.min_element() > 0.0, "size", <[f32; 3]>::from(size), "three numbers above zero")?;
        Ok(Self::new(Kind::Cuboid { half }, half.length(), half.min_element()))
    }

    /// A capsule along y. `height` excludes the caps, so with none it is a sphere. Both are in m.
    pub fn capsule(radius: f32, height: f32) -> Result<Self> {
        Check("capsule").positive("radius", radius)?;
        let half_height = Check("capsule").not_negative("height", height)? / 2.0;
        if half_height == 0.0 {
            return Self::sphere(radius);
        }
        Ok(Self::new(Kind::Round { radius, half_height }, half_height + radius, radius))
    }

    /// A cylinder along y, with the origin at half height. Both sizes are in m.
    pub fn cylinder(radius: f32, height: f32) -> Result<Self> {
        Check("cylinder").positive("radius", radius)?;
        let half_height = Check("cylinder").positive("height", height)? / 2.0;
        let outer = libm::hypotf(radius, half_height);
        Ok(Self::new(Kind::Cylinder { radius, half_height }, outer, radius.min(half_height)))
    }

    /// A cone that points up y, with the origin at half height. Both sizes are in m.
    pub fn cone(radius: f32, height: f32) -> Result<Self> {
        Check("cone").positive("radius", radius)?;
        let half_height = Check("cone").positive("height", height)? / 2.0;
        let outer = libm::hypotf(radius, half_height);
        let inner = half_height.min(radius * height / libm::hypotf(radius, height));
        Ok(Self::new(Kind::Cone { radius, half_height }, outer, inner))
    }

    /// The convex hull of `points`, which must not all lie in one plane.
    ///
    /// Up to 256 corners are all kept. A hull with more is reduced, by so little that it would hold every point
    /// if it were 0.1% larger.
    pub fn hull(points: impl IntoIterator<Item = impl IntoVector>) -> Result<Self> {
        let points = checked_vertices("hull", points)?;
        let hull = Hull::new(&points)?;
        let (outer, inner) = (farthest(&hull.points), hull.thickness() / 2.0);
        Ok(Self::new(Kind::Hull(Box::new(hull)), outer, inner))
    }

    /// All of space below y = 0.
    pub fn plane() -> Self {
        Self::new(Kind::Plane, f32::INFINITY, f32::INFINITY)
    }

    /// Two-sided triangles. A closed mesh has a mass, but only its surface collides.
    ///
    /// Vertices at the same place are welded, so a soup of triangles has no seams either. At a hole, so are
    /// those within 1e-5 of the largest coordinate.
    pub fn mesh(
        vertices: impl IntoIterator<Item = impl IntoVector>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self> {
        let vertices = checked_vertices("mesh", vertices)?;
        let triangles = checked_triangles("mesh", triangles, vertices.len())?;
        let outer = farthest(&vertices);
        Ok(Self::new(Kind::Mesh(Arc::new(Mesh::Indexed(IndexedMesh::new(vertices, triangles)))), outer, 0.0))
    }

    /// A two-sided terrain about the origin. `heights` has rows along z of values along x, and `size` is the
    /// extent along x and z. All are in m.
    pub fn heightfield(heights: impl IntoIterator<Item = impl AsRef<[f32]>>, size: [f32; 2]) -> Result<Self> {
        let check = Check("heightfield");
        let (mut all, mut rows, mut columns) = (Vec::new(), 0, 0);
        for row in heights {
            let row = row.as_ref();
            columns = if rows == 0 { row.len() } else { columns };
            let value = format_args!("{} long in row {rows}", row.len());
            check.that(row.len() == columns, "heights", value, "as long in every row as in the first")?;
            row.iter().try_for_each(|&height| check.finite("heights", height).map(drop))?;
            rows += 1;
            check.that(rows * columns <= MOST_HEIGHTS, "heights", rows * columns, "at most 2^30 values")?;
            all.extend_from_slice(row);
        }
        let value = format_args!("{rows} by {columns}");
        check.that(rows >= 2 && columns >= 2, "heights", value, "at least 2 rows of 2 values")?;
        size.iter().try_for_each(|&extent| check.positive("size", extent).map(drop))?;
        all.shrink_to_fit();
        let field = Heightfield::new(all, columns, size);
        let outer = field.outer_radius();
        Ok(Self::new(Kind::Mesh(Arc::new(Mesh::Heightfield(field))), outer, 0.0))
    }

    /// The filled cells of a grid, as one solid with no seams. The grid may be empty.
    ///
    /// After an edit of the grid, only the chunks of 16³ cells that have changed are built again.
    pub fn voxels(voxels: &Voxels) -> Result<Self> {
        let parts = VoxelParts::new(voxels)?;
        let inner = voxels.cell_size().min() / 2.0;
        let outer = unpack(parts.bounds.max.max(-parts.bounds.min)).norm().max(inner);
        Ok(Self::new(Kind::Compound(Box::new(Compound::Voxels(parts))), outer, inner))
    }

    /// Convex parts, each at its pose. A part that is itself a compound, or voxels, adds its own parts in its place.
    pub fn compound(parts: impl IntoIterator<Item = (LocalPose, Shape)>) -> Result<Self> {
        let (given, mut leaves): (Vec<_>, _) = (parts.into_iter().collect(), Vec::new());
        for (index, (pose, shape)) in given.iter().enumerate() {
            let check = Check(format!("part {index} of a compound"));
            check.vector("position", pose.translation.vector)?;
            check.rotation("rotation", pose.rotation)?;
            if let Kind::Compound(inner) = shape.kind() {
                let parts = (0..inner.part_count() as u32).map(|part| inner.posed_part(part));
                leaves.extend(parts.map(|(within, part)| (pose * within, part.clone())));
            } else {
                leaves.push((*pose, check.that(shape.is_convex(), "shape", shape, "convex, or a compound")?.clone()));
            }
        }
        let mass = given.iter().any(|(_, part)| part.own_mass().is_some()).then(|| total_mass(&given));
        Self::of_convex_parts(leaves, mass)
    }

    /// A compound whose `mass` at unit density, if it is given, takes the place of the parts' own.
    pub(super) fn of_convex_parts(parts: Vec<(LocalPose, Shape)>, mass: Option<MassProperties>) -> Result<Self> {
        Check("compound").that(!parts.is_empty(), "parts", &parts, "one or more shapes")?;
        let reach = |(pose, part): &(LocalPose, Shape)| pose.translation.vector.norm() + part.outer_radius();
        let outer = parts.iter().map(reach).fold(0.0, f32::max);
        let inner = parts.iter().map(|(_, part)| part.inner_radius()).fold(f32::MAX, f32::min);
        Ok(Self::new(Kind::Compound(Box::new(Compound::Listed { parts: Parts::new(parts), mass })), outer, inner))
    }

    /// This compound with a mass at unit density that takes the place of its parts' own.
    #[doc(hidden)]
    pub fn with_own_mass(&self, mass: MassProperties) -> Result<Self> {
        let Geometry::Compound { parts } = self.geometry() else {
            return Err(Error::invalid("mass", "shape", self, "a compound"));
        };
        let is_finite = mass.centre().iter().chain(&mass.inertia()).all(|value| value.is_finite());
        let holds = is_finite && mass.mass() > 0.0 && mass.mass().is_finite();
        Check("compound").that(holds, "volume", mass, "above zero, with a finite centre and inertia")?;
        Self::of_convex_parts(parts.into(), Some(mass))
    }

    /// A compound of hulls that approximates a concave mesh (V-HACD), for a solid that moves.
    /// It can take seconds, so call it while loading.
    ///
    /// A convex mesh is one part. The mass is that of the mesh if it is closed, and else that of the parts.
    pub fn convex_decomposition(
        vertices: impl IntoIterator<Item = impl IntoVector>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self> {
        let item = "convex decomposition";
        let vertices = checked_vertices(item, vertices)?;
        let triangles = checked_triangles(item, triangles, vertices.len())?;
        decompose(&vertices, &triangles)
    }

    /// This mesh or heightfield with a material index for each triangle, in the order of
    /// [`triangles`](Self::triangles). Contacts on triangles with different indices are kept apart.
    pub fn with_material_indices(&self, indices: impl IntoIterator<Item = u16>) -> Result<Self> {
        let Kind::Mesh(mesh) = self.kind() else {
            return Err(Error::invalid("material indices", "shape", self, "a mesh or a heightfield"));
        };
        let materials: Box<[u16]> = indices.into_iter().collect();
        let expected = format!("{} long, one for each triangle", mesh.triangle_count());
        let value = format_args!("{} long", materials.len());
        Check("mesh").that(materials.len() == mesh.triangle_count(), "material_indices", value, &expected)?;
        Ok(Self::with_materials(Kind::Mesh(mesh.clone()), self.outer_radius(), 0.0, materials))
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
