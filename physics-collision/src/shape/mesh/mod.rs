//! Triangle meshes and heightfields, with the adjacency that tells a real edge from a seam.

mod facet;
mod heightfield;
mod indexed;
pub(super) mod weld;

pub(crate) use facet::Facet;
use glamx::Vec3A;
pub(crate) use heightfield::{Cells, Heightfield};
pub(crate) use indexed::IndexedMesh;
use physics_core::internal::lanes::prefetch;
use smallvec::SmallVec;

use super::convert::pack;
use crate::broad_phase::{Aabb, Bvh};

/// A surface of numbered triangles.
#[derive(Debug)]
pub(crate) enum Mesh {
    Indexed(IndexedMesh),
    Heightfield(Heightfield),
}

impl Mesh {
    #[inline]
    pub fn triangle_count(&self) -> usize {
        match self {
            Self::Indexed(mesh) => mesh.facets.len(),
            Self::Heightfield(field) => field.triangle_count(),
        }
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Indexed(mesh) => mesh.bounds,
            Self::Heightfield(field) => field.bounds,
        }
    }

    /// The tree of a mesh's triangles, or of a heightfield's blocks.
    pub fn bvh(&self) -> &Bvh {
        match self {
            Self::Indexed(mesh) => &mesh.bvh,
            Self::Heightfield(field) => &field.bvh,
        }
    }

    /// Whether the surface has an inside.
    pub fn is_closed(&self) -> bool {
        matches!(self, Self::Indexed(mesh) if mesh.hole.is_none())
    }

    /// Twice its volume over its area, in m: from two thirds of a ball's radius to a board's thickness. It is infinite
    /// for a surface that has no inside, or that is only folded flat.
    pub fn half_thickness(&self) -> f32 {
        let (mut volume, mut area, centre) = (0.0, 0.0, self.bounds().centre());
        for triangle in 0..if self.is_closed() { self.triangle_count() as u32 } else { 0 } {
            let [a, b, c] = self.corners(triangle).map(|corner| (corner - centre).as_dvec3());
            (volume, area) = (volume + a.dot(b.cross(c)) / 6.0, area + (b - a).cross(c - a).length() / 2.0);
        }
        if volume.abs() > 1e-5 * area * area.sqrt() { (2.0 * volume.abs() / area) as f32 } else { f32::INFINITY }
    }

    #[inline(always)]
    pub fn vertex(&self, index: u32) -> Vec3A {
        match self {
            Self::Indexed(mesh) => pack(mesh.vertices[index as usize]),
            Self::Heightfield(field) => field.vertex(index),
        }
    }

    /// A triangle's corners, without the work that its [`facet`](Self::facet) can take.
    #[inline(always)]
    pub fn corners(&self, triangle: u32) -> [Vec3A; 3] {
        match self {
            Self::Indexed(mesh) => mesh.facets[triangle as usize].corners(),
            Self::Heightfield(field) => field.corners(triangle),
        }
    }

    /// Starts to fetch a triangle.
    #[inline(always)]
    pub fn prefetch(&self, triangle: u32) {
        if let Self::Indexed(mesh) = self {
            prefetch(mesh.facets.as_ptr().wrapping_add(triangle as usize).cast::<u8>());
        }
    }

    /// The welded vertices at a triangle's corners.
    #[inline(always)]
    pub fn indices(&self, triangle: u32) -> [u32; 3] {
        match self {
            Self::Indexed(mesh) => mesh.welded[triangle as usize],
            Self::Heightfield(field) => field.indices(triangle),
        }
    }

    #[inline(always)]
    pub fn facet(&self, triangle: u32) -> Facet {
        match self {
            Self::Indexed(mesh) => mesh.facets[triangle as usize],
            Self::Heightfield(field) => field.facet(triangle),
        }
    }

    /// As [`facet`](Self::facet), with no copy. A heightfield's is made in `room`.
    #[inline(always)]
    pub fn facet_in<'a>(&'a self, triangle: u32, room: &'a mut Option<Facet>) -> &'a Facet {
        match self {
            Self::Indexed(mesh) => &mesh.facets[triangle as usize],
            Self::Heightfield(field) => room.insert(field.facet(triangle)),
        }
    }

    /// The vertices that a welded vertex has an edge to.
    #[inline]
    pub fn one_ring(&self, vertex: u32) -> SmallVec<[u32; 12]> {
        match self {
            Self::Indexed(mesh) => SmallVec::from_slice(mesh.one_rings.get(vertex as usize)),
            Self::Heightfield(field) => field.one_ring(vertex).collect(),
        }
    }

    /// Visits the triangles with an area whose boxes meet the box from `low` to `high`.
    pub fn triangles_in(&self, low: Vec3A, high: Vec3A, mut visit: impl FnMut(u32)) {
        let aabb = Aabb { min: low, max: high };
        match self {
            Self::Indexed(mesh) => mesh.bvh.overlapping(aabb.clamped(), &mut visit),
            Self::Heightfield(field) => field.triangles_in(aabb, visit),
        }
    }
}

/// A triangle's edges, each from a corner to the next.
pub(super) fn sides([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}
