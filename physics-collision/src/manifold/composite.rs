//! Pairs with a plane, a mesh or a compound, broken down into pairs of convex parts.

use glamx::Vec3A;

use super::convex::{self, Convex};
use super::mesh::{self, Mover};
use super::patch::{Heading, Patch, Scale, lesser};
use super::solid::Face;
use super::{PairCache, Scratch, clip, foreign, seam, two_meshes};
use crate::Shape;
use crate::shape::Kind;
use crate::shape::compound::Compound;
use crate::shape::convert::Frame;
use crate::shape::mesh::Mesh;
use physics_core::keep::{CloneInPlace, Keep};

const GROUND: Face = Face { normal: Vec3A::Y, offset: 0.0, id: 0, corners: &[], side_planes: &[] };
/// The list of nearby parts reaches this many steps ahead.
const STEPS_AHEAD: f32 = 3.0;

/// The parts of a mesh or a compound that meet a box round the other shape, which has room to move in.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub(super) struct Nearby {
    #[keep(via = [f32; 3])]
    low: Vec3A,
    #[keep(via = [f32; 3])]
    high: Vec3A,
    /// In rising order.
    pub parts: Vec<Part>,
    /// How many parts the shape has, which shows a cache that was left over from another shape.
    total: usize,
    /// The origin and the x and y axes of the other shape, when the parts' clearances were last brought up to date.
    pub last_frame: [[f32; 3]; 3],
}

#[derive(CloneInPlace, Debug, Default, Keep)]
pub(super) struct Part {
    pub index: u32,
    /// Of a triangle, a lower bound on its distance to the other shape, in m.
    pub clearance: f32,
    pub cache: PairCache,
}

impl Nearby {
    #[cold]
    pub fn boxed() -> Box<Self> {
        Box::new(Self { parts: Vec::with_capacity(8), ..Self::default() })
    }

    /// The parts of `shape` that may be within the margin of a box, and a lower bound on the distance to the rest.
    /// The box moves by `travel` in a step.
    #[inline]
    pub fn of<'c>(
        shape: &Shape,
        (low, high): (Vec3A, Vec3A),
        margin: f32,
        travel: Vec3A,
        cache: &'c mut PairCache,
    ) -> (&'c mut Self, f32) {
        let limit = Vec3A::splat(shape.outer_radius());
        let (low, high) = (low.max(-limit).min(limit), high.max(-limit).min(limit));
        let total = part_count(shape);
        let nearby = cache.nearby();
        let room = 2.0 * margin.max(0.0) + 0.2 * (high - low).max_element();
        let (below, above) = (low - nearby.low, nearby.high - high);
        let clearance = below.min(above).min_element();
        if clearance >= margin && (below + above).min_element() <= 8.0 * room && nearby.total == total {
            return (nearby, clearance);
        }
        let (ahead, room) =
            (travel.clamp_length_max(margin.max(0.0)) * STEPS_AHEAD, room - 0.5 * travel.length().min(margin));
        nearby.refill(shape, low - room + ahead.min(Vec3A::ZERO), high + room + ahead.max(Vec3A::ZERO), total);
        (nearby, room)
    }

    /// Fills a cache for one look at a box, with no room to move in and nothing left of the last mover.
    pub fn for_one_look(shape: &Shape, (low, high): (Vec3A, Vec3A), margin: f32, cache: &mut PairCache) {
        let nearby = cache.nearby();
        // A little more than the margin, so that round-off does not have it filled again.
        let room = 1.05 * margin.max(0.0);
        nearby.parts.clear();
        nearby.refill(shape, low - room, high + room, part_count(shape));
    }

    /// Whether its parts rise and exist. That is enough, since they are only used on a shape of `total` parts.
    pub fn is_sound(&self) -> bool {
        let exists = |part: &Part| (part.index as usize) < self.total && part.cache.is_sound();
        self.parts.iter().all(exists) && self.parts.is_sorted_by(|a, b| a.index < b.index)
    }

    /// Parts that stay keep their caches.
    fn refill(&mut self, shape: &Shape, low: Vec3A, high: Vec3A, total: usize) {
        const STAYS: u32 = 1 << 31;
        if self.total != total {
            self.parts.clear();
        }
        (self.low, self.high, self.total) = (low, high, total);
        let (known, parts) = (self.parts.len(), &mut self.parts);
        let visit = |part: u32| match parts[..known].binary_search_by_key(&part, |old| old.index & !STAYS) {
            Ok(at) => parts[at].index |= STAYS,
            Err(_) => parts.push(Part { index: part | STAYS, clearance: f32::MIN, cache: PairCache::default() }),
        };
        if let Kind::Mesh(mesh) = shape.kind() {
            mesh.triangles_in(low, high, visit);
        } else if let Kind::Compound(compound) = shape.kind() {
            compound.parts_in(low, high, visit);
        }
        parts.retain_mut(|Part { index, .. }| std::mem::replace(index, *index & !STAYS) & STAYS != 0);
        parts.sort_unstable_by_key(|part| part.index);
    }
}

#[inline]
fn part_count(shape: &Shape) -> usize {
    match shape.kind() {
        Kind::Mesh(mesh) => mesh.triangle_count(),
        Kind::Compound(compound) => compound.part_count(),
        _ => 0,
    }
}

#[inline]
pub(super) fn bounds(shape: &Shape, frame: &Frame) -> (Vec3A, Vec3A) {
    let (low, high) = shape.rotated_bounds(&frame.axes);
    (low + frame.origin, high + frame.origin)
}

/// Appends pieces in A's frame, in which B will `travel`. If it appends none, it returns a lower bound on the distance.
pub(super) fn gather(
    a: &Shape,
    b: &Shape,
    frame: &Frame,
    (margin, travel): (f32, Vec3A),
    cache: &mut PairCache,
    scratch: &mut Scratch,
) -> f32 {
    let scale = Scale::new(a, b, frame, margin);
    match (a.kind(), b.kind(), Convex::of(a), Convex::of(b)) {
        (Kind::Mesh(mesh), _, _, Some(solid)) => {
            let mut heading = Heading::new(travel, f32::MAX);
            mesh::gather((a, mesh), &Mover::new(b, solid, frame), scale, &mut heading, cache, scratch)
        }
        (Kind::Plane, _, _, Some(solid)) => {
            let mut patch = Patch::new(&mut scratch.points, scale);
            let axis = solid.clip(&GROUND, frame, &mut patch);
            scratch.pieces.extend(patch.into_piece(axis.normal, false));
            axis.gap
        }
        (_, _, Some(first), Some(second)) => {
            let mut patch = Patch::new(&mut scratch.points, scale);
            let axis = convex::touch(&first, &second, frame, cache.last_axis(), &mut patch);
            let near_edge = !patch.is_empty() && seam::is_near_edge(&first, frame.point(second.centre()), axis.normal);
            scratch.pieces.extend(patch.into_piece(axis.normal, near_edge));
            axis.gap
        }
        (Kind::Compound(compound), ..) => parts_of_a((a, compound), b, frame, (margin, travel), cache, scratch),
        (_, Kind::Compound(compound), ..) => parts_of_b(a, (b, compound), frame, (margin, travel), cache, scratch),
        (Kind::Mesh(mesh), Kind::Other(_), ..) => {
            let (nearby, _) = Nearby::of(a, bounds(b, frame), margin, Vec3A::ZERO, cache);
            foreign::against_triangles(mesh, nearby.parts.iter().map(|part| part.index), b, frame, scale, scratch)
        }
        (Kind::Other(_), ..) | (_, Kind::Other(_), ..) if !matches!(b.kind(), Kind::Mesh(_)) => {
            foreign::gather(a, b, frame, scale, scratch)
        }
        (Kind::Plane, Kind::Plane, ..) => f32::MAX,
        (Kind::Plane, Kind::Mesh(mesh), ..) => vertices_on_ground(mesh, frame, scale, scratch),
        (Kind::Mesh(ground), Kind::Mesh(mesh), ..) if a.outer_radius() >= b.outer_radius() => {
            two_meshes::gather((a, ground), (b, mesh), frame, scale, cache, scratch)
        }
        _ => {
            let first = scratch.pieces.len();
            let distance = gather(b, a, &frame.inverse(), (margin, frame.local_direction(-travel)), cache, scratch);
            carry(scratch, first, frame);
            for piece in &mut scratch.pieces[first..] {
                // What was found is about B's edges, so any contact of a mesh may be on a seam of A.
                (piece.normal, piece.near_edge) = (-piece.normal, matches!(b.kind(), Kind::Mesh(_)));
                piece.parts.reverse();
            }
            distance
        }
    }
}

/// Moves the pieces from `first` on out of the frame that lies at `frame`.
fn carry(scratch: &mut Scratch, first: usize, frame: &Frame) {
    for piece in &mut scratch.pieces[first..] {
        piece.normal = frame.axes * piece.normal;
        scratch.points[piece.points.clone()].iter_mut().for_each(|point| point.position = frame.point(point.position));
    }
}

fn parts_of_a(
    (a, compound): (&Shape, &Compound),
    b: &Shape,
    frame: &Frame,
    (margin, travel): (f32, Vec3A),
    cache: &mut PairCache,
    scratch: &mut Scratch,
) -> f32 {
    let (nearby, mut distance) = Nearby::of(a, bounds(b, frame), margin, Vec3A::ZERO, cache);
    for Part { index, cache, .. } in &mut nearby.parts {
        let (part, place) = compound.part(*index);
        let (first, b_in_part) = (scratch.pieces.len(), place.relative(frame));
        distance =
            lesser(distance, gather(part, b, &b_in_part, (margin, place.local_direction(travel)), cache, scratch));
        for piece in first..scratch.pieces.len() {
            scratch.pieces[piece].parts[0] = *index;
            if scratch.pieces[piece].near_edge {
                seam::smooth_part((a, place, part), b, &b_in_part, margin, piece, scratch);
            }
        }
        carry(scratch, first, place);
    }
    distance
}

/// Stays in A's frame, which keeps the precision of a vast A.
fn parts_of_b(
    a: &Shape,
    (b, compound): (&Shape, &Compound),
    frame: &Frame,
    (margin, travel): (f32, Vec3A),
    cache: &mut PairCache,
    scratch: &mut Scratch,
) -> f32 {
    let (nearby, mut distance) = Nearby::of(b, bounds(a, &frame.inverse()), margin, Vec3A::ZERO, cache);
    for Part { index, cache, .. } in &mut nearby.parts {
        let (part, place) = compound.part(*index);
        let (first, part_in_a) = (scratch.pieces.len(), frame.then(place));
        distance = lesser(distance, gather(a, part, &part_in_a, (margin, travel), cache, scratch));
        if a.is_convex() && scratch.pieces.len() == first + 1 {
            seam::smooth_part_of_b((b, place, part), a, &part_in_a, margin, first, scratch);
        }
        scratch.pieces[first..].iter_mut().for_each(|piece| piece.parts[1] = *index);
    }
    distance
}

fn vertices_on_ground(mesh: &Mesh, frame: &Frame, scale: Scale, scratch: &mut Scratch) -> f32 {
    let (mut patch, mut lowest) = (Patch::new(&mut scratch.points, scale), (f32::INFINITY, 0));
    for index in 0..mesh.triangle_count() as u32 {
        for vertex in mesh.indices(index) {
            let point = frame.point(mesh.vertex(vertex));
            lowest = if point.y < lowest.0 { (point.y, index) } else { lowest };
            clip::point(&GROUND, point, 0.0, vertex, &mut patch);
        }
    }
    let piece = patch.into_piece(Vec3A::Y, false);
    scratch.pieces.extend(piece.map(|piece| super::Piece { parts: [0, lowest.1], ..piece }));
    lowest.0
}
