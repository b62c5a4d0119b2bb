//! Ghost contacts where separate solids meet flush: tiles, patches of terrain and the parts of a compound.
//!
//! A contact is a ghost if the mover rides on another face of the same solid, and that face is carried on past
//! the contact by a neighbour. It is replaced by the contact with that face. A step has nothing beyond its top.

use glamx::{Vec3A, Vec4};
use physics_core::LocalPose;
use physics_core::internal::Portable;
use smallvec::SmallVec;

use super::convex::{self, Convex, by_kind};
use super::lathe::Lathe;
use super::patch::{CachedAxis, Candidate, Patch, Piece, Scale, least_gap};
use super::polyhedra::NEARLY_FLAT;
use super::solid::{Face, Polyhedron, Solid};
use super::triangle::Triangle;
use super::{Manifold, Scratch, merge};
use crate::Shape;
use crate::shape::Kind;
use crate::shape::convert::{Frame, pack, unpack};
use crate::shape::portable::PortableVector;
use crate::shape::wide::Planes;

/// How many tolerances past a contact a neighbour is looked for. A narrower crack is bridged.
const STEP: f32 = 6.0;
/// The share of the mover's size by which a face is widened at a seam, so that nothing falls into a crack or a bend.
const WIDENING: f32 = 0.2;
/// The share of its size that a mover may have sunk into a face and still ride on it.
const SUNK: f32 = 0.5;
/// The squared angle within which a normal is a face's own.
const UPRIGHT: f32 = 1e-9;

/// Corrects a manifold between a static `a` and a moving `b`, if it is a ghost on a seam with another static shape.
/// Returns whether to keep it.
///
/// Only a manifold that is [`near_edge`](Manifold::near_edge) needs this. `neighbours` are the other static shapes
/// near `b`, each with `b`'s pose in its frame. They need not touch `b`.
pub fn smooth_seam<'a>(
    manifold: &mut Manifold,
    a: &Shape,
    b: &Shape,
    b_in_a: &LocalPose,
    margin: f32,
    neighbours: impl Iterator<Item = (&'a Shape, LocalPose)> + Clone,
    scratch: &mut Scratch,
) -> bool {
    let (frame, mut store) = (Frame::new(b_in_a), None);
    let (true, Some((mover, mover_place))) = (manifold.near_edge, leaf(b, manifold.parts[1], &mut store)) else {
        return true;
    };
    // With no neighbour there is no seam, and only a flat side has its normal set upright.
    let is_alone = neighbours.clone().next().is_none();
    if is_alone && matches!(mover, Convex::Round(_)) {
        return true;
    }
    let (scale, given) = (Scale::new(a, b, &frame, margin), *manifold);
    let mut best = f32::INFINITY;
    let mut try_part = |part: u32| {
        let mut store = None;
        let Some((solid, place)) = leaf(a, part, &mut store) else { return };
        let is_covered = |point: Vec3A| {
            let in_b = frame.local_point(place.point(point));
            neighbours.clone().any(|(shape, b_in_it)| touches(shape, Frame::new(&b_in_it).point(in_b), scale.tolerance))
        };
        let points =
            given.points.map(|p| Candidate { position: place.local_point(pack(p.position)), gap: p.gap, id: p.id });
        let contact = Contact { solid, mover, frame: place.relative(&frame.then(&mover_place)), scale };
        let ridden =
            contact.ridden_face(place.local_direction(pack(given.normal)), &points[..given.len.into()], &is_covered);
        let Some(face) = ridden.filter(|face| face.distance < best) else { return };
        best = face.distance;
        if face.lean == Vec3A::ZERO {
            manifold.normal = unpack(place.axes * face.up);
            return;
        }
        scratch.points.clear();
        let normal = contact.ride(face, &mut Patch::new(&mut scratch.points, scale));
        scratch.points.iter_mut().for_each(|point| point.position = place.point(point.position));
        *manifold =
            Manifold { parts: [part, given.parts[1]], ..merge::manifold(place.axes * normal, &scratch.points, scale) };
    };
    if let (Kind::Mesh(mesh), false) = (a.kind(), is_alone) {
        // The face that is ridden may be another triangle, as when the contact is on the side of a closed tile.
        let places = given.points().iter().map(|point| pack(point.position - given.normal * (0.5 * point.gap)));
        let (low, high) = places.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(at), high.max(at)));
        mesh.triangles_in(low - SUNK * scale.size, high + SUNK * scale.size, try_part);
    } else {
        try_part(given.parts[0]);
    }
    // A look ahead can carry a small mover so deep that it rides on nothing. It has then met the neighbour first.
    let is_buried = |point: Vec3A| {
        let in_b = frame.local_point(point + pack(given.normal) * (STEP * scale.tolerance));
        neighbours.clone().any(|(shape, b_in_it)| touches(shape, Frame::new(&b_in_it).point(in_b), scale.tolerance))
    };
    let places = || given.points().iter().map(|point| pack(point.position - given.normal * (0.5 * point.gap)));
    let centre = places().sum::<Vec3A>() / f32::from(given.len);
    let is_ridden = best < f32::MAX;
    manifold.len > 0
        && (is_ridden || given.gap() < -scale.tolerance || !places().all(|place| is_buried(place.lerp(centre, 0.1))))
}

/// Whether a mover about `centre` could be riding on a face of `solid` that does not have this normal.
#[inline(always)]
pub(super) fn is_near_edge(solid: &Convex, centre: Vec3A, normal: Vec3A) -> bool {
    match solid {
        Convex::Cuboid(cuboid) => {
            let is_other_face = (normal * centre.map(f32::sign)).cmplt(Vec3A::ONE);
            let is_tilted = normal.cmpne(Vec3A::ZERO).bitmask().count_ones() > 1;
            (centre.abs().cmpgt(cuboid.half) & is_other_face).any() || is_tilted
        }
        Convex::Hull(_) => true,
        Convex::Lathe(lathe) => {
            normal.y.abs() > 0.0 && normal.y.abs() < 1.0
                || (centre.y.abs() > lathe.half_height) == (centre.with_y(0.0).length() > lathe.radius)
        }
        _ => false,
    }
}

/// Corrects a piece between `part`, which lies at `place` in `whole`, and `other`. It is in the part's frame.
pub(super) fn smooth_part(
    (whole, place, part): (&Shape, &Frame, &Shape),
    other: &Shape,
    other_in_part: &Frame,
    margin: f32,
    piece: usize,
    scratch: &mut Scratch,
) {
    let (piece, mut store) = (&mut scratch.pieces[piece], None);
    let (Some(solid), Some((mover, mover_place))) = (Convex::of(part), leaf(other, piece.parts[1], &mut store)) else {
        return;
    };
    let scale = Scale::new(part, other, other_in_part, margin);
    let contact = Contact { solid, mover, frame: other_in_part.then(&mover_place), scale };
    let is_covered = |point: Vec3A| touches(whole, place.point(point), scale.tolerance);
    if let Some(face) = contact.ridden_face(piece.normal, &scratch.points[piece.points.clone()], &is_covered) {
        if face.lean == Vec3A::ZERO {
            piece.normal = face.up;
            return;
        }
        let mut patch = Patch::new(&mut scratch.points, scale);
        let normal = contact.ride(face, &mut patch);
        match patch.into_piece(normal, false) {
            Some(ridden) => *piece = Piece { parts: piece.parts, ..ridden },
            None => piece.points = 0..0,
        }
    }
}

/// As [`smooth_part`], for a piece that is in the frame of `other`, a convex A.
pub(super) fn smooth_part_of_b(
    parts: (&Shape, &Frame, &Shape),
    other: &Shape,
    part_in_other: &Frame,
    margin: f32,
    piece: usize,
    scratch: &mut Scratch,
) {
    let (Some(solid), Some(mover)) = (Convex::of(parts.2), Convex::of(other)) else { return };
    let (back, before) = (part_in_other.inverse(), scratch.pieces[piece].clone());
    let normal = -(back.axes * before.normal);
    if !is_near_edge(&solid, back.point(mover.centre()), normal) {
        return;
    }
    let start = scratch.points.len();
    scratch.points.extend_from_within(before.points.clone());
    scratch.points[start..].iter_mut().for_each(|point| point.position = back.point(point.position));
    let copies = start..scratch.points.len();
    scratch.pieces[piece] = Piece { normal, points: copies.clone(), ..before.clone() };
    smooth_part(parts, other, &back, margin, piece, scratch);
    let after = &mut scratch.pieces[piece];
    if after.points == copies {
        *after = Piece {
            normal: if after.normal == normal { before.normal } else { -(part_in_other.axes * after.normal) },
            ..before
        };
    } else {
        after.normal = -(part_in_other.axes * after.normal);
        scratch.points[after.points.clone()]
            .iter_mut()
            .for_each(|point| point.position = part_in_other.point(point.position));
    }
}

/// One convex part of a shape, and where it lies in the shape.
#[inline]
pub(super) fn leaf<'a>(shape: &'a Shape, part: u32, store: &'a mut Option<Triangle>) -> Option<(Convex<'a>, Frame)> {
    match shape.kind() {
        Kind::Mesh(mesh) if (part as usize) < mesh.triangle_count() => {
            Some((Convex::Triangle(store.insert(Triangle::of(mesh, part))), Frame::IDENTITY))
        }
        Kind::Compound(compound) if (part as usize) < compound.part_count() => {
            let (shape, place) = compound.part(part);
            Some((Convex::of(shape)?, *place))
        }
        _ => Some((Convex::of(shape)?, Frame::IDENTITY)),
    }
}

/// A face that takes the place of a ghost contact.
struct Ridden {
    face: usize,
    /// From the mover to its plane.
    distance: f32,
    up: Vec3A,
    /// Towards the seam. Zero if the points are good, and only the normal is a little off.
    lean: Vec3A,
}

/// A mover that lies at `frame` in a solid's frame.
struct Contact<'a> {
    solid: Convex<'a>,
    mover: Convex<'a>,
    frame: Frame,
    scale: Scale,
}

impl Contact<'_> {
    /// If the contact is a ghost: the face that the mover rides on.
    fn ridden_face(&self, normal: Vec3A, points: &[Candidate], is_covered: &dyn Fn(Vec3A) -> bool) -> Option<Ridden> {
        let (deep, sunk) = (least_gap(points) + self.scale.tolerance, SUNK * self.scale.size);
        let reach = STEP * self.scale.tolerance;
        let try_face = |face: usize, (up, level): (Vec3A, f32)| {
            let is_carried_on = |point: &Candidate| {
                let place = point.position - normal * (0.5 * point.gap);
                let depth = level - up.dot(place);
                let on_face = place + up * depth;
                let is_exposed = || !is_covered(on_face + up * (STEP * self.scale.tolerance));
                // A point that is still far off was found on a face that only nearly looks along the normal.
                let doubt = normal.reject_from_normalized(up) * (0.2 * point.gap.max(0.0));
                let is_covered_past = |place: Vec3A| step_past(place, up, normal, self.scale).is_some_and(is_covered);
                // At the rim of a bend the neighbour turns away, so it is also looked for a little farther in.
                let inward = || {
                    let along = up.crossed(normal).normalize_or_zero();
                    along * along.dot(self.solid.centre() - on_face).clamp(-reach, reach)
                };
                let goes_on = || {
                    is_covered_past(on_face)
                        || point.gap > sunk && is_covered_past(on_face + doubt)
                        || is_covered_past(on_face + inward())
                };
                point.gap <= deep && depth.abs() < sunk && goes_on() && is_exposed()
            };
            let gap = up.dot(self.frame.origin) - level - self.mover.reach(self.frame.local_direction(-up));
            let (distance, lean) = (gap.abs(), normal.reject_from_normalized(up));
            if up.dot(normal) < -0.5 || gap < -sunk || lean.length_squared() <= UPRIGHT {
                return None;
            }
            // A flat side that is barely tilted lies on this face, unless it rides on another.
            if up.dot(normal) > 0.9999 && !matches!(self.mover, Convex::Round(_)) {
                let upright = Ridden { face, distance: f32::MAX, lean: Vec3A::ZERO, up };
                return (!self.has_ridge(up, lean)).then_some(upright);
            }
            points.iter().any(is_carried_on).then_some(Ridden { face, distance, lean, up })
        };
        let nearer = |a: Ridden, b: Ridden| if b.distance < a.distance { b } else { a };
        by_kind!(&self.solid,
            solid => (0..solid.face_count()).filter_map(|face| try_face(face, solid.plane(face))).reduce(nearer),
            Convex::Lathe(lathe) => {
                let side = lathe.side_normal(self.frame.point(self.mover.centre()));
                // A cone has no top, and nothing can carry its side on.
                let faces = [Vec3A::NEG_Y, Vec3A::Y, side].into_iter().take(if lathe.top_radius > 0.0 { 3 } else { 1 });
                faces.enumerate().filter_map(|(face, up)| try_face(face, (up, lathe.reach(up)))).reduce(nearer)
            },
            _ => None,
        )
    }

    /// Whether the solid goes on from the face `up` in a gentle ridge, over which a normal may really lean that way.
    fn has_ridge(&self, up: Vec3A, lean: Vec3A) -> bool {
        let Convex::Hull(hull) = &self.solid else { return false };
        let mut others = (0..hull.face_count()).map(|face| hull.plane(face).0);
        others.any(|other| other.dot(up) > NEARLY_FLAT && (other - up).dot(lean) > lean.length_squared())
    }

    /// Adds the mover's points on a face, and gives its normal.
    fn ride(&self, Ridden { face, lean, .. }: Ridden, patch: &mut Patch) -> Vec3A {
        if let Convex::Lathe(lathe) = self.solid {
            // The mover meets the same solid, made wider under a cap and longer under the side.
            let more = self.mover.extent() + self.scale.margin;
            let (radius, half_height) = if face < 2 {
                (lathe.radius + more, lathe.half_height)
            } else {
                (lathe.radius, lathe.half_height + more)
            };
            let longer = Convex::Lathe(Lathe { radius, top_radius: radius, half_height });
            return convex::touch(&longer, &self.mover, &self.frame, &mut CachedAxis::Nothing, patch).normal;
        }
        let mut clip = |face: Face| {
            let side_planes: SmallVec<[Planes; 4]> =
                face.side_planes.iter().map(|side_planes| widened(side_planes, lean, self.scale)).collect();
            self.mover.clip(&Face { side_planes: &side_planes, ..face }, &self.frame, patch).normal
        };
        by_kind!(&self.solid, solid => clip(solid.face(face, &mut None)), _ => Vec3A::Y)
    }
}

/// Moves out the fences that face the way a contact leans.
pub(super) fn widened(side_planes: &Planes, lean: Vec3A, scale: Scale) -> Planes {
    let facing = side_planes.normals.along(lean).cmpgt(Vec4::splat(0.3 * lean.length()));
    Planes {
        offsets: Vec4::select(facing, side_planes.offsets + WIDENING * scale.size, side_planes.offsets),
        ..*side_planes
    }
}

/// A point just past `place` in the plane with the normal `up`, on the side that `normal` leans to.
pub(super) fn step_past(place: Vec3A, up: Vec3A, normal: Vec3A, scale: Scale) -> Option<Vec3A> {
    let lean = normal.reject_from_normalized(up);
    (lean.length_squared() > UPRIGHT).then(|| place + lean.unit() * (STEP * scale.tolerance))
}

/// Whether `point` is in the shape, or within about `tolerance` m of it.
pub(super) fn touches(shape: &Shape, point: Vec3A, tolerance: f32) -> bool {
    match shape.kind() {
        Kind::Cuboid { half } => (point.abs() - half).max_element() <= tolerance,
        Kind::Hull(hull) => {
            hull.plane_blocks.iter().all(|planes| planes.heights(point).cmple(Vec4::splat(tolerance)).all())
        }
        &Kind::Cylinder { radius, half_height } => {
            (point.with_y(0.0).length() - radius).max(point.y.abs() - half_height) <= tolerance
        }
        Kind::Mesh(mesh) => {
            let mut touches = false;
            mesh.triangles_in(point - tolerance, point + tolerance, |index| {
                let triangle = Triangle::of(mesh, index);
                let is_level = (triangle.normal.dot(point) - triangle.offset).abs() <= tolerance;
                touches |= is_level && triangle.side(0).covers(point, tolerance);
            });
            touches
        }
        Kind::Compound(compound) => {
            let mut any = false;
            compound.parts_in(point - tolerance, point + tolerance, |part| {
                let (part, place) = compound.part(part);
                any = any || touches(part, place.local_point(point), tolerance);
            });
            any
        }
        _ => shape.as_parry().distance_to_local_point(point.into(), true) <= tolerance,
    }
}
