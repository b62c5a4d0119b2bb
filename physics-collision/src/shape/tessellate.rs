//! Shapes as triangles.

use std::f32::consts::TAU;

use glamx::Vec3;
use parry3d::shape::Cuboid;
use physics_core::Vector;

use super::compound::Compound;
use super::convert::{from_glam, unpack};
use super::hull::Hull;
use super::mesh::Mesh;
use super::{Kind, Shape};

/// The sides of a full circle.
pub(super) const SEGMENTS: u32 = 24;

type Surface = (Vec<Vector>, Vec<[u32; 3]>);

impl Shape {
    /// Vertices in m, and triangles that run counter-clockwise seen from outside. A circle gets 24 sides.
    ///
    /// A mesh's or a heightfield's triangles are in the order that contacts number them. A plane has none.
    pub fn triangles(&self) -> (Vec<Vector>, Vec<[u32; 3]>) {
        match *self.kind() {
            Kind::Round { radius, half_height } => {
                let quarter = SEGMENTS / 4;
                let cap = (0..quarter).map(|step| libm::sincosf(TAU * step as f32 / SEGMENTS as f32));
                let cap: Vec<_> = cap.map(|(sin, cos)| (radius * cos, half_height + radius * sin)).collect();
                let lower = cap.iter().skip(usize::from(half_height == 0.0)).rev().map(|&(radius, y)| (radius, -y));
                revolve(&lower.chain(cap.iter().copied()).collect::<Vec<_>>(), half_height + radius)
            }
            Kind::Cylinder { radius, half_height } => {
                revolve(&[(radius, -half_height), (radius, half_height)], half_height)
            }
            Kind::Cone { radius, half_height } => revolve(&[(radius, -half_height)], half_height),
            Kind::Cuboid { half } => converted(Cuboid::new(half.into()).to_trimesh()),
            Kind::Hull(ref hull) => (hull.points.clone(), hull.triangles.clone()),
            Kind::Mesh(ref mesh) => match &**mesh {
                Mesh::Indexed(mesh) => (mesh.vertices.clone(), mesh.triangles.clone()),
                Mesh::Heightfield(field) => (
                    (0..field.heights.len() as u32).map(|vertex| unpack(field.vertex(vertex))).collect(),
                    (0..field.triangle_count() as u32).map(|triangle| field.indices(triangle)).collect(),
                ),
            },
            Kind::Plane => Surface::default(),
            Kind::Compound(ref compound) => {
                let parts = match &**compound {
                    Compound::Listed { parts, .. } => &parts.list,
                    Compound::Voxels(parts) => return parts.grid.triangles(),
                };
                let mut whole = Surface::default();
                for (pose, part) in parts {
                    let ((vertices, triangles), first) = (part.triangles(), whole.0.len() as u32);
                    whole.0.extend(vertices.iter().map(|vertex| pose.rotation * vertex + pose.translation.vector));
                    whole.1.extend(triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
                }
                whole
            }
            Kind::Other(_) => self.parry_triangles().unwrap_or_default(),
        }
    }

    fn parry_triangles(&self) -> Option<Surface> {
        if let Some(triangle) = self.as_parry().as_triangle() {
            return Some(converted((triangle.vertices().to_vec(), vec![[0, 1, 2]])));
        }
        let solid = self.as_parry().as_support_map()?;
        let directions = Self::sphere(1.0).ok()?.triangles().0;
        let support = |direction: &Vector| from_glam(solid.local_support_point(super::convert::to_glam(*direction)));
        let hull = Hull::new(&directions.iter().map(support).collect::<Vec<_>>()).ok()?;
        Some((hull.points, hull.triangles))
    }
}

fn converted((vertices, triangles): (Vec<Vec3>, Vec<[u32; 3]>)) -> Surface {
    (vertices.into_iter().map(from_glam).collect(), triangles)
}

/// Joins `rings` of (radius, y), lowest first, and closes them with poles at y = ±`pole`.
fn revolve(rings: &[(f32, f32)], pole: f32) -> Surface {
    let turns = (0..SEGMENTS).map(|step| libm::sincosf(TAU * step as f32 / SEGMENTS as f32));
    let ring =
        |&(radius, y): &(f32, f32)| turns.clone().map(move |(sin, cos)| Vector::new(radius * sin, y, radius * cos));
    let mut vertices: Vec<Vector> = rings.iter().flat_map(ring).collect();
    let bottom = vertices.len() as u32;
    vertices.extend([Vector::y() * -pole, Vector::y() * pole]);
    let (top, last) = (bottom + 1, bottom - SEGMENTS);
    let mut triangles = Vec::new();
    for (here, next) in (0..SEGMENTS).map(|step| (step, (step + 1) % SEGMENTS)) {
        triangles.extend([[bottom, next, here], [top, last + here, last + next]]);
        for (a, b) in (0..last).step_by(SEGMENTS as usize).map(|first| (first + here, first + next)) {
            triangles.extend([[a, b, b + SEGMENTS], [a, b + SEGMENTS, a + SEGMENTS]]);
        }
    }
    (vertices, triangles)
}
