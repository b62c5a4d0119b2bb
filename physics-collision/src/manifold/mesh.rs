//! A convex solid against the triangles of a mesh or a heightfield.
//!
//! A contact on an edge or a vertex is real only if no neighbouring triangle rises above its plane. Any other is
//! a ghost, and the triangle then acts through its face alone.

use glamx::{Vec3A, Vec4};

use super::composite::{Nearby, Part, bounds};
use super::convex::{self, Convex};
use super::patch::{Axis, CachedAxis, Heading, Patch, Piece, Scale, lesser};
use super::solid::{Face, Solid};
use super::triangle::Triangle;
use super::valley::{self, Beside};
use super::{PairCache, Scratch, seam};
use crate::Shape;
use crate::broad_phase::Aabb;
use crate::lists::mark;
use crate::shape::convert::Frame;
use crate::shape::mesh::{Facet, Mesh};
use crate::shape::portable::PortableVector;
use crate::shape::wide::{Vectors, set_bits};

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
    /// The most that a turn of one radian can move its surface, in m.
    pub swing: f32,
}

impl<'a> Mover<'a> {
    #[inline(always)]
    pub fn new(shape: &Shape, solid: Convex<'a>, frame: &'a Frame) -> Self {
        let (centre, swing) = (frame.point(solid.centre()), shape.outer_radius() - solid.radius());
        Self { solid, frame, centre, bounds: bounds(shape, frame), swing }
    }

    /// The most that its surface has moved since `last_frame`, in m. That becomes the present frame.
    #[inline(always)]
    fn motion_since(&self, last_frame: &mut [[f32; 3]; 3]) -> f32 {
        let Frame { origin, axes } = *self.frame;
        let [was_at, was_x, was_y] =
            std::mem::replace(last_frame, [origin.into(), axes.x_axis.into(), axes.y_axis.into()]);
        let (x, y) = (axes.x_axis.distance_squared(was_x.into()), axes.y_axis.distance_squared(was_y.into()));
        // A turn moves no unit vector by more than the root of the sum for two axes.
        let is_symmetric = matches!(self.solid, Convex::Round(_) | Convex::Lathe(_));
        origin.distance(was_at.into()) + self.swing * if is_symmetric { y } else { x + y }.sqrt()
    }

    /// The gap between its box and a triangle's, in m.
    #[inline(always)]
    fn box_gap(&self, corners: [Vec3A; 3]) -> f32 {
        let (own, (low, high)) = (Aabb::around(corners), self.bounds);
        (own.min - high).max(low - own.max).max_element()
    }
}

/// Appends the pieces. If it appends none, it returns a lower bound on the distance.
///
/// Each triangle keeps a clearance, which the solid's motion uses up. Until it has, the triangle is not even read.
pub(super) fn gather(
    (shape, mesh): (&Shape, &Mesh),
    mover: &Mover,
    scale: Scale,
    heading: &mut Heading,
    cache: &mut PairCache,
    scratch: &mut Scratch,
) -> f32 {
    let (nearby, distance) = Nearby::of(shape, mover.bounds, scale.margin, heading.travel, cache);
    let Scratch { sighted, beside: passed, points, pieces, .. } = scratch;
    let first_piece = pieces.len();
    passed.clear();
    let (moved, parts) = (mover.motion_since(&mut nearby.last_frame), &mut nearby.parts);
    sighted.clear();
    for (first, parts) in (0..).step_by(32).zip(parts.chunks_mut(32)) {
        let due = mark(&mut *parts, |part| {
            part.clearance -= moved;
            part.clearance <= scale.margin
        });
        let near = set_bits(due).fold(0, |near, bit| {
            parts[bit].clearance = mover.box_gap(mesh.corners(parts[bit].index));
            near | u32::from(parts[bit].clearance <= scale.margin) << bit
        });
        set_bits(near).for_each(|bit| sighted.push(first + bit));
    }

    // Triangles are moved to the solid, so that far from the mesh's origin no precision is lost.
    let (origin, turned) = (mover.frame.origin, Frame { axes: mover.frame.axes, origin: Vec3A::ZERO });
    for &place in &*sighted {
        let Part { index, clearance, cache } = &mut parts[place];
        let mut room = None;
        let facet = mesh.facet_in(*index, &mut room);
        let ([a, b, c], normal) = (facet.corners(), Vec3A::from(facet.normal));
        let side = usize::from(normal.dot(mover.centre - a) < 0.0);
        let up = if side == 0 { normal } else { -normal };
        let height = up.dot(origin - a) - mover.solid.reach(turned.local_direction(-up));
        let mut patch = Patch::headed(points, scale, heading);
        if patch.is_clear(Axis { normal: up, gap: height }) {
            (*clearance, heading.nearest_passed) = (height, lesser(height, heading.nearest_passed));
            continue;
        }
        let triangle = &Triangle::new([a - origin, b - origin, c - origin], normal);
        let meeting =
            Meeting { shape, mesh, index: *index, facet, triangle, side, solid: &mover.solid, turned, origin };
        let (beside, is_missed) = meeting.gap_past_edges(up, height, scale.margin, heading);
        if is_missed {
            *clearance = beside;
            if beside <= scale.margin {
                heading.nearest_passed = lesser(beside, heading.nearest_passed);
            }
            continue;
        }

        let (axis, near_edge) = meeting.touch(height, cache.last_axis(), &mut patch);
        if facet.at_crease && !patch.is_empty() {
            meeting.drop_hidden(axis.normal, mover.centre - origin, &mut patch);
        }
        *clearance = axis.gap.max(beside);
        if patch.is_empty() && patch.is_clear(axis) {
            heading.nearest_passed = lesser(*clearance, heading.nearest_passed);
        } else if patch.is_empty() {
            passed.push(Beside { triangle: *index, plane: Axis { normal: up, gap: height } });
        }
        patch.points_mut().iter_mut().for_each(|point| point.position += origin);
        if let Some(piece) = patch.into_piece(axis.normal, near_edge) {
            pieces.push(Piece { parts: [*index, 0], is_face: axis.normal == up, ..piece });
        }
    }
    if !passed.is_empty() {
        valley::look_ahead(mesh, mover, scale, heading.sliding, first_piece, scratch);
    }
    parts.iter().fold(distance, |least, part| lesser(part.clearance, least))
}

/// One triangle and the solid, whose origin is at zero.
struct Meeting<'a> {
    shape: &'a Shape,
    mesh: &'a Mesh,
    index: u32,
    facet: &'a Facet,
    triangle: &'a Triangle,
    side: usize,
    solid: &'a Convex<'a>,
    turned: Frame,
    /// Where zero is in the mesh's frame.
    origin: Vec3A,
}

impl Meeting<'_> {
    /// A lower bound on the distance if the solid is beside the triangle, and whether it cannot get there in this step.
    /// `height` is its gap to the plane, whose normal is `up`.
    ///
    /// On level ground every triangle near the solid passes the test of its plane, so this one saves most of the work.
    #[inline(always)]
    fn gap_past_edges(&self, up: Vec3A, height: f32, margin: f32, heading: &Heading) -> (f32, bool) {
        let [side_planes] = &self.triangle.side_planes;
        let (leaving, rising) = (side_planes.normals.along(heading.travel), up.dot(heading.travel));
        // Along planes through each edge, between the triangle's own and the fence.
        let is_missed = |gaps: Vec4, sin: Vec4, cos: Vec4| {
            let reach = heading.spare - (sin * leaving + cos * rising).min(Vec4::ZERO);
            gaps.cmpgt(reach.min(Vec4::splat(margin))).any()
        };
        if let Convex::Round(round) = self.solid {
            let core =
                side_planes.normals.along(self.turned.axes.y_axis).abs() * -round.half_height - side_planes.offsets;
            let (beside, above) = (core.max(Vec4::ZERO), (height + round.radius).max(0.0));
            let is_beside = core.cmpgt(Vec4::ZERO);
            if is_beside.any() {
                let distances = (beside * beside + above * above).sqrt();
                let (gaps, inverses) =
                    (Vec4::select(is_beside, distances - round.radius, Vec4::MIN), Vec4::ONE / (distances + 1e-30));
                return (gaps.max_element(), is_missed(gaps, beside * inverses, above * inverses));
            }
            if round.is_sphere() {
                return (f32::MIN, false);
            }
        }
        let (outwards, level) = (side_planes.normals.seen_from(&self.turned.axes), up.dot(self.triangle.corners[0]));
        let up = Vectors::splat(self.turned.local_direction(up));
        let mut most = Vec4::MIN;
        for &(sin, cos) in &[(0.28, 0.96), (0.8, 0.6), (1.0, 0.0)] {
            let (sin, cos) = (Vec4::splat(sin), Vec4::splat(cos));
            let gaps = self.solid.lowest(outwards * sin + up * cos) - side_planes.offsets * sin - level * cos;
            most = most.max(gaps);
            if is_missed(gaps, sin, cos) {
                return (most.max_element(), true);
            }
        }
        (most.max_element(), false)
    }

    /// Whether no axis can be better than the face's: the lowest point is over it, farther from its border than it is deep.
    #[inline(always)]
    fn stands_on(&self, face: &Face, height: f32, scale: Scale) -> bool {
        let lowest = || self.turned.point(self.solid.farthest(self.turned.local_direction(-face.normal)));
        // The routines of the other solids begin with much the same test.
        matches!(self.solid, Convex::Lathe(_) | Convex::Cuboid(_))
            && height > -0.5 * scale.size
            && face.covers(lowest(), lesser(height, 0.0))
    }

    /// `height` is the solid's gap to the triangle's plane. Also says whether the contact is near a ridge.
    #[inline(always)]
    fn touch(&self, height: f32, last_axis: &mut CachedAxis, patch: &mut Patch) -> (Axis, bool) {
        let (face, scale) = (self.triangle.side(self.side), patch.scale);
        let mut axis = Axis { normal: face.normal, gap: height };
        let mut side_planes = self.triangle.side_planes;
        let is_beside =
            || self.facet.active_edges[self.side] != 0 && !face.covers(self.turned.point(self.solid.centre()), 0.0);
        // A solid that reaches far behind the plane may pass the triangle by, so it gets the full test.
        let may_pass = self.facet.active_edges[self.side] != 0 || height < -SHALLOW * scale.tolerance;
        if may_pass && !self.stands_on(&face, height, scale) {
            let found = convex::touch(&Convex::Triangle(self.triangle), self.solid, &self.turned, last_axis, patch);
            // One triangle of a mesh can sink right through another, and must still be pushed back.
            let has_sunk = matches!(self.solid, Convex::Triangle(_)) && found.normal.dot(face.normal) < 0.0;
            if !has_sunk && patch.is_clear(found) {
                patch.clear();
                return (found, false);
            }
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
        let is_covered_past = |place: Vec3A| {
            let step = seam::step_past(place + self.origin, up, normal, patch.scale);
            step.is_some_and(|step| seam::touches(self.shape, step, patch.scale.tolerance))
        };
        // A floor covers the foot of a ramp's side, and no more of it. So the edge is also tried nearer to its middle.
        let farther = |edge: usize| {
            let middle = self.triangle.corners[edge].midpoint(self.triangle.corners[(edge + 1) % 3]);
            level + (middle - level).clamp_length_max(patch.scale.size)
        };
        let is_left =
            |other: &usize| *other == edge || edges >> other & 1 == 1 && self.facet.opposite[*other] == Facet::BOUNDARY;
        let faces = |other: &usize| self.triangle.side_planes[0].normals.lane(*other).dot(normal) > 0.0;
        if is_open && is_covered_past(level) && (0..3).filter(is_left).filter(faces).map(farther).all(is_covered_past) {
            return Edge::Covered;
        }
        Edge::Real
    }

    /// Whether the mesh, around an edge or the higher end of it, stays below the plane with this normal.
    fn supports(&self, edge: usize, normal: Vec3A) -> bool {
        let places = [0, 1, 2].map(|step| (edge + step) % 3);
        let [from, to, own] = places.map(|place| Vec3A::from(self.facet.corners[place]));
        let rises = |base: Vec3A, other: Vec3A| {
            let rise = (other - base).dot(normal);
            rise > 0.0 && rise * rise > RISE * RISE * base.distance_squared(other)
        };
        let rises_to = |base: Vec3A, vertex: u32| rises(base, self.mesh.vertex(vertex));
        let ring = |end: usize| self.mesh.one_ring(self.mesh.indices(self.index)[places[end]]);
        // Most ghosts show at the neighbour across the edge, with no look at the whole ring.
        let far = Some(self.facet.opposite[edge]).filter(|&far| far < Facet::NON_MANIFOLD);
        let is_peak = |end: usize, at: Vec3A| {
            !far.is_some_and(|far| rises_to(at, far)) && !ring(end).iter().any(|&other| rises_to(at, other))
        };
        if rises(from, to) {
            return is_peak(1, to);
        }
        if rises(to, from) {
            return is_peak(0, from);
        }
        match self.facet.opposite[edge] {
            Facet::BOUNDARY => !rises(from, own),
            Facet::NON_MANIFOLD => !ring(0).iter().any(|other| ring(1).contains(other) && rises_to(from, *other)),
            far => !rises(from, own) && !rises_to(from, far),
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
