//! A triangle among its neighbours, and how the surface bends at its edges.

use glamx::{DVec3, Vec3, Vec3A};

/// An edge that bends by less than this many radians is flat.
const FLAT: f32 = 1e-3;
/// The sine of the bend from which an edge is a crease.
const CREASE: f32 = 0.4;

/// A triangle among its neighbours. Welded vertices count as one. Edge `i` starts at corner `i`.
///
/// It fills one cache line, which is all that most contacts read of the mesh.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Facet {
    /// Zero if the triangle has no area.
    pub normal: Vec3,
    pub corners: [Vec3; 3],
    /// The far vertex of the triangle across each edge, or [`Facet::BOUNDARY`] or [`Facet::NON_MANIFOLD`].
    pub opposite: [u32; 3],
    /// A bit for each edge that is convex or on the boundary, seen from the front and from the back.
    pub active_edges: [u8; 2],
    /// Whether a corner lies on an edge that is sharp enough for one of its triangles to hide the other.
    pub at_crease: bool,
}

impl Facet {
    pub const BOUNDARY: u32 = u32::MAX;
    pub const NON_MANIFOLD: u32 = u32::MAX - 1;

    /// A triangle with no neighbours yet.
    pub(super) fn alone(corners: [u32; 3], position: impl Fn(u32) -> DVec3) -> Self {
        let corners = corners.map(position);
        let (normal, corners) = (normal_of(corners), corners.map(|corner| corner.as_vec3()));
        Self { normal, corners, opposite: [Self::BOUNDARY; 3], active_edges: [0b111; 2], at_crease: false }
    }

    #[inline(always)]
    pub fn corners(&self) -> [Vec3A; 3] {
        [self.corners[0].into(), self.corners[1].into(), self.corners[2].into()]
    }

    /// Joins an edge to the neighbour whose far vertex is `far`, and says whether the edge is a crease. `indices` are its
    /// own vertices.
    pub(super) fn join(&mut self, indices: [u32; 3], edge: usize, far: u32, position: impl Fn(u32) -> DVec3) -> bool {
        let [start, end, own] = [0, 1, 2].map(|step| indices[(edge + step) % 3]);
        let origin = position(start.min(end));
        let span = position(start.max(end)) - origin;
        let wing = (position(far) - origin).reject_from(span).normalize_or_zero();
        let rise = wing.as_vec3().dot(self.normal);
        let across = self.normal.as_dvec3().cross(span);
        let overhang = wing.dot(across) * (position(own) - origin).dot(across);
        // A neighbour that is folded back onto the triangle leaves the edge as bare as a boundary.
        let is_folded = rise.abs() <= FLAT && overhang >= 0.0;
        self.opposite[edge] = if is_folded { Self::BOUNDARY } else { far };
        self.active_edges[0] &= !(u8::from(!is_folded && rise >= -FLAT) << edge);
        self.active_edges[1] &= !(u8::from(!is_folded && rise <= FLAT) << edge);
        rise.abs() > CREASE || overhang > 0.0
    }
}

#[inline(always)]
pub(super) fn normal_of([a, b, c]: [DVec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero().as_vec3()
}
