//! A convex solid against the triangles of a mesh or a heightfield.
//!
//! A contact on an edge or a vertex is real only if no neighbouring triangle rises above its plane. Any other is
//! a ghost, and the triangle then acts through its face alone.

use glamx::{Vec3A, Vec4};

use super::composite::Nearby;
use super::convex::{self, Convex};
use super::patch::{Axis, CachedAxis, Patch, Piece, Scale, lesser};
use super::solid::{Face, Solid};
use super::triangle::Triangle;
use super::{PairCache, Scratch, seam};
use crate::Shape;
use crate::shape::convert::Frame;
use crate::shape::mesh::{Facet, Mesh};
use crate::shape::portable::PortableVector;
use crate::shape::wide::Vectors;

/// The slope by which a neighbour may rise above a real contact's plane, for round-off.
const RISE: f32 = 2e-3;

/// Down to this many tolerances behind a face, a solid is taken to have come through it.
const SHALLOW: f32 = 4.0;

/// A convex solid in a mesh's frame.
pub(super) struct Mover<'a> {
    pub solid: Convex<'a>,
    pub frame: &'a Frame,
    /// Decides which side of a triangle it is on.
    pub centre: Vec3A,
    pub bounds: (Vec3A, Vec3A),
}

impl Mover<'_> {
    /// The gap between its box and a triangle's, in m.
    #[inline(always)]
    fn box_gap(&self, mesh: &Mesh, triangle: u32) -> f32 {
        let (own, (low, high)) = (mesh.triangle_bounds(triangle), self.bounds);
        (own.min - high).max(low - own.max).max_element()
    }
}

#[inline]
pub(super) fn gather(
    shape: &Shape,
    mesh: &Mesh,
    mover: &Mover,
    scale: Scale,
    cache: &mut PairCache,
    scratch: &mut Scratch,
) -> f32 {
    let (nearby, mut distance) = Nearby::of(shape, mover.bounds, scale.margin, cache);
    // Triangles are moved to the solid, so that far from the mesh's origin no precision is lost.
    let (origin, turned) = (mover.frame.origin, Frame { axes: mover.frame.axes, origin: Vec3A::ZERO });
    scratch.sighted.clear();
    scratch.sighted.resize(nearby.parts.len() + 1, 0);
    let mut count = 0;
    // This pass has no branch, so the triangles are fetched from memory side by side.
    for (place, &(index, _)) in nearby.parts.iter().enumerate() {
        let gap = mover.box_gap(mesh, index);
        scratch.sighted[count] = place;
        count += usize::from(gap <= scale.margin);
        distance = lesser(distance, if gap <= scale.margin { distance } else { gap });
    }
    for &place in &scratch.sighted[..count] {
        let (index, cache) = &mut nearby.parts[place];
        let facet = &mesh.facet(*index);
        let ([a, b, c], normal) = (mesh.corners(*index), Vec3A::from(facet.normal));
        let side = usize::from(normal.dot(mover.centre - a) < 0.0);
        let up = if side == 0 { normal } else { -normal };
        let height = up.dot(origin - a) - mover.solid.reach(turned.local_direction(-up));
        if height > scale.margin {
            distance = lesser(distance, height);
            continue;
        }
        let triangle = Triangle::new([a - origin, b - origin, c - origin], normal);
        let beside = gap_past_edges(&triangle, up, height, &mover.solid, &turned, scale);
        if beside > scale.margin {
            distance = lesser(distance, beside);
            continue;
        }

        let meeting = Meeting { shape, mesh, facet, triangle: &triangle, side, solid: &mover.solid, turned, origin };
        let mut patch = Patch::new(&mut scratch.points, scale);
        let (axis, near_edge) = meeting.touch(height, &mut cache.last_axis, &mut patch);
        if facet.at_crease && !patch.is_empty() {
            meeting.drop_hidden(axis.normal, mover.centre - origin, &mut patch);
        }
        distance = lesser(distance, axis.gap.max(beside));
        patch.points_mut().iter_mut().for_each(|point| point.position += origin);
        scratch.pieces.extend(patch.into_piece(axis.normal, near_edge).map(|piece| Piece {
            parts: [*index, 0],
            is_face: axis.normal == up,
            ..piece
        }));
    }
    distance
}

/// A lower bound on the distance to a triangle that the solid is beside. `height` is its gap to the plane.
///
/// On level ground every triangle near the solid passes the test of its plane, so this one saves most of the work.
#[inline(always)]
fn gap_past_edges(triangle: &Triangle, up: Vec3A, height: f32, solid: &Convex, turned: &Frame, scale: Scale) -> f32 {
    let [side_planes] = triangle.side_planes;
    if let Convex::Round(round) = solid {
        let core = side_planes.normals.along(turned.axes.y_axis).abs() * -round.half_height - side_planes.offsets;
        let (beside, above) = (core.max_element(), height + round.radius);
        if beside > 0.0 && above > 0.0 {
            return (beside * beside + above * above).sqrt() - round.radius;
        }
        if round.is_sphere() {
            return beside - round.radius;
        }
    }
    // Planes through each edge, between the triangle's own and the fence.
    let (outwards, level) = (side_planes.normals.seen_from(&turned.axes), up.dot(triangle.corners[0]));
    let up = Vectors::splat(turned.local_direction(up));
    let mut gap = f32::MIN;
    for (sin, cos) in [(0.28, 0.96), (0.8, 0.6), (1.0, 0.0)] {
        let lowest = solid.lowest(outwards * Vec4::splat(sin) + up * Vec4::splat(cos));
        gap = gap.max((lowest - side_planes.offsets * sin - level * cos).max_element());
        if gap > scale.margin {
            break;
        }
    }
    gap
}

/// One triangle and the solid, whose origin is at zero.
struct Meeting<'a> {
    shape: &'a Shape,
    mesh: &'a Mesh,
    facet: &'a Facet,
    triangle: &'a Triangle,
    side: usize,
    solid: &'a Convex<'a>,
    turned: Frame,
    /// Where zero is in the mesh's frame.
    origin: Vec3A,
}

impl Meeting<'_> {
    /// `height` is the solid's gap to the triangle's plane. Also says whether the contact is near a ridge.
    #[inline(always)]
    fn touch(&self, height: f32, last_axis: &mut CachedAxis, patch: &mut Patch) -> (Axis, bool) {
        let (face, scale) = (self.triangle.side(self.side), patch.scale);
        let mut axis = Axis { normal: face.normal, gap: height };
        let mut side_planes = self.triangle.side_planes;
        let is_beside =
            || self.facet.active_edges[self.side] != 0 && !face.covers(self.turned.point(self.solid.centre()), 0.0);
        // A solid that reaches far behind the plane may pass the triangle by, so it gets the full test.
        if self.facet.active_edges[self.side] != 0 || height < -SHALLOW * scale.tolerance {
            let found = convex::touch(&Convex::Triangle(self.triangle), self.solid, &self.turned, last_axis, patch);
            // One triangle of a mesh can sink right through another, and must still be pushed back.
            let has_sunk = matches!(self.solid, Convex::Triangle(_)) && found.normal.dot(face.normal) < 0.0;
            if !has_sunk && (patch.is_empty() || found.normal == face.normal || found.normal == -face.normal) {
                return (found, is_beside());
            }
            match self.judge(found.normal, patch) {
                Edge::Real if !has_sunk => return (found, true),
                Edge::Covered => {
                    side_planes[0] =
                        seam::widened(&side_planes[0], found.normal.reject_from_normalized(face.normal), scale)
                }
                _ => {}
            }
            axis.gap = found.gap;
            patch.clear();
        }

        self.solid.clip(&Face { side_planes: &side_planes, ..face }, &self.turned, patch);
        if patch.is_empty() && height > 0.0 && scale.margin > 0.25 * scale.size {
            // Past a concave edge the plane runs under the neighbour, where it can meet what is on its way at speed.
            let flags = Vec4::from([0, 1, 2, 2].map(|edge| f32::from(self.is_in_valley(edge))));
            if flags != Vec4::ZERO {
                side_planes[0].offsets += flags * lesser(scale.margin, 16.0 * height);
                self.solid.clip(&Face { side_planes: &side_planes, ..face }, &self.turned, patch);
            }
        }
        // Points that lie far deeper than the solid really is in the triangle are of a part that has gone around it.
        let depth = -lesser(axis.gap, 0.0);
        let deepest = match self.solid {
            Convex::Triangle(_) => 2.0 * scale.size,
            _ => lesser(SHALLOW * depth, depth + 0.5 * scale.size) + SHALLOW * scale.tolerance,
        };
        if patch.least_gap() < -deepest && !self.has_pierced(patch) {
            patch.clear();
        }
        (axis, is_beside())
    }

    /// Whether the mesh lies between the solid's centre and its deepest point, in this triangle's plane. A thin solid that
    /// is through it at a slant is hardly in any one triangle, since it could slide out of each.
    #[cold]
    fn has_pierced(&self, patch: &Patch) -> bool {
        let (Face { normal, offset, .. }, tolerance) = (self.triangle.side(self.side), patch.scale.tolerance);
        let Some(deepest) = patch.deepest().filter(|_| !matches!(self.solid, Convex::Triangle(_))) else {
            return false;
        };
        let (centre, tip) = (self.turned.point(self.solid.centre()), deepest.position + normal * (0.5 * deepest.gap));
        let height = normal.dot(centre) - offset;
        let crossing = centre.lerp(tip, height / (height - deepest.gap)) + self.origin;
        let reach = normal * (tolerance - deepest.gap);
        height > 0.0 && is_blocked(self.mesh, crossing + reach, crossing - reach)
    }

    /// Drops the points on the face that another triangle hides from `centre`. A crate that has sunk a hair into a
    /// table's top would otherwise run into the inside of the table's wall.
    fn drop_hidden(&self, normal: Vec3A, centre: Vec3A, patch: &mut Patch) {
        let (face, tolerance) = (self.triangle.side(self.side), patch.scale.tolerance);
        if normal != face.normal || face.covers(centre, 0.0) {
            return;
        }
        let middle = self.triangle.corners.iter().sum::<Vec3A>() / 3.0;
        patch.retain(|point| {
            let place = point.position - normal * (0.5 * point.gap);
            // A point past the border stands for the triangle as a whole.
            let inwards = if face.covers(place, tolerance) { 4.0 * tolerance } else { f32::MAX };
            let target = place + (middle - place).clamp_length_max(inwards) + normal * tolerance;
            !is_blocked(self.mesh, centre + self.origin, target + self.origin)
        });
    }

    /// Whether an edge is concave, with the solid on the inner side of the neighbour too.
    fn is_in_valley(&self, edge: usize) -> bool {
        if (self.facet.active_edges[1 - self.side] & !self.facet.active_edges[self.side]) >> edge & 1 == 0 {
            return false;
        }
        let [from, to, own] = [0, 1, 2].map(|step| self.triangle.corners[(edge + step) % 3]);
        let neighbour = (to - from).crossed(self.mesh.vertex(self.facet.opposite[edge]) - self.origin - from);
        neighbour.dot(own - from) * neighbour.dot(self.turned.point(self.solid.centre()) - from) > 0.0
    }

    /// What kind of place the deepest of the points is, for a contact along `normal`.
    fn judge(&self, normal: Vec3A, patch: &Patch) -> Edge {
        let Some(deepest) = patch.deepest() else { return Edge::Ghost };
        let place = deepest.position - normal * (0.5 * deepest.gap);
        let border = Vec4::splat(-patch.scale.tolerance - 0.2 * deepest.gap.abs());
        let edges = self.triangle.side_planes[0].heights(place).cmpge(border).bitmask() as u8 & 0b111;
        let side = usize::from(normal.dot(self.triangle.normal) < 0.0);
        let is_real =
            |edge: &usize| (edges & self.facet.active_edges[side]) >> edge & 1 == 1 && self.supports(*edge, normal);
        let Some(edge) = (0..3).find(is_real) else { return Edge::Ghost };
        let Face { normal: up, offset, .. } = self.triangle.side(self.side);
        let level = place + up * (offset - up.dot(place));
        let is_open = self.facet.opposite[edge] == Facet::BOUNDARY;
        let step = || seam::step_past(level + self.origin, up, normal, patch.scale);
        if is_open && step().is_some_and(|step| seam::touches(self.shape, step, patch.scale.tolerance)) {
            return Edge::Covered;
        }
        Edge::Real
    }

    /// Whether the mesh, around an edge or the higher end of it, stays below the plane with this normal.
    fn supports(&self, edge: usize, normal: Vec3A) -> bool {
        let (from, to) = (self.facet.corners[edge], self.facet.corners[(edge + 1) % 3]);
        let rises = |base: u32, other: u32| {
            let offset = self.mesh.vertex(other) - self.mesh.vertex(base);
            let rise = offset.dot(normal);
            rise > 0.0 && rise * rise > RISE * RISE * offset.length_squared()
        };
        let ring = |vertex: u32| self.mesh.one_ring(vertex);
        let is_peak = |vertex: u32| !ring(vertex).iter().any(|&other| rises(vertex, other));
        if rises(from, to) {
            return is_peak(to);
        }
        if rises(to, from) {
            return is_peak(from);
        }
        match self.facet.opposite[edge] {
            Facet::BOUNDARY => !rises(from, self.facet.corners[(edge + 2) % 3]),
            Facet::NON_MANIFOLD => !ring(from).iter().any(|other| ring(to).contains(other) && rises(from, *other)),
            far => !rises(from, far) && !rises(from, self.facet.corners[(edge + 2) % 3]),
        }
    }
}

fn is_blocked(mesh: &Mesh, from: Vec3A, to: Vec3A) -> bool {
    let mut is_blocked = false;
    mesh.triangles_in(from.min(to), from.max(to), |index| {
        let triangle = Triangle::of(mesh, index);
        let [start, end] = [from, to].map(|point| triangle.normal.dot(point) - triangle.offset);
        is_blocked |= start * end < 0.0
            && triangle.side(0).covers(from.lerp(to, start / (start - end)), 1e-4 * (start - end).abs());
    });
    is_blocked
}

enum Edge {
    Real,
    Ghost,
    /// Open, but with another triangle flush beyond it, as at a T-junction.
    Covered,
}
