//! Ghost contacts where separate solids meet flush: tiles, patches of terrain and the parts of a compound.
//!
//! A contact is a ghost if the mover rides on another face of the same solid, and that face is carried on past
//! the contact by a neighbour. It is replaced by the contact with that face. A step has nothing beyond its top.

use glamx::{Vec3A, Vec4};
use parry3d::bounding_volume::Aabb;
use physics_core::LocalPose;
use smallvec::SmallVec;

use super::convex::{Convex, by_kind};
use super::patch::{Candidate, Patch, Piece, Scale, least_gap};
use super::solid::{Face, Polyhedron, Solid};
use super::triangle::Triangle;
use super::{Manifold, Scratch, merge};
use crate::Shape;
use crate::shape::Kind;
use crate::shape::convert::{Frame, pack};
use crate::shape::wide::Planes;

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
    let frame = Frame::new(b_in_a);
    let (mut own_store, mut mover_store) = (None, None);
    let leaves = leaf(a, manifold.parts[0], &mut own_store).zip(leaf(b, manifold.parts[1], &mut mover_store));
    let (true, Some(((solid, place), (mover, mover_place)))) = (manifold.near_edge, leaves) else { return true };
    let scale = Scale::new(a, b, &frame, margin);
    let is_covered = |point: Vec3A| {
        let in_b = frame.local_point(place.point(point));
        neighbours.clone().any(|(shape, b_in_it)| touches(shape, Frame::new(&b_in_it).point(in_b), scale.tolerance))
    };
    let points =
        manifold.points.map(|p| Candidate { position: place.local_point(pack(p.position)), gap: p.gap, id: p.id });
    let contact = Contact { solid, mover, frame: place.relative(&frame.then(&mover_place)), scale };
    let normal = place.local_direction(pack(manifold.normal));
    let Some(face) = contact.ridden_face(normal, &points[..manifold.len.into()], &is_covered) else { return true };

    scratch.points.clear();
    let normal = contact.ride(face, &mut Patch::new(&mut scratch.points, scale));
    scratch.points.iter_mut().for_each(|point| point.position = place.point(point.position));
    *manifold = Manifold { parts: manifold.parts, ..merge::manifold(place.axes * normal, &scratch.points, scale) };
    manifold.len > 0
}

/// Whether a mover about `centre` could be riding on a face of `solid` that does not have this normal.
#[inline(always)]
pub(super) fn is_near_edge(solid: &Convex, centre: Vec3A, normal: Vec3A) -> bool {
    match solid {
        Convex::Cuboid(cuboid) => {
            let is_other_face = (normal * Vec3A::ONE.copysign(centre)).cmplt(Vec3A::ONE);
            let is_tilted = normal.cmpne(Vec3A::ZERO).bitmask().count_ones() > 1;
            (centre.abs().cmpgt(cuboid.half) & is_other_face).any() || is_tilted
        }
        Convex::Hull(_) => true,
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
        let mut patch = Patch::new(&mut scratch.points, scale);
        let normal = contact.ride(face, &mut patch);
        match patch.into_piece(normal, false) {
            Some(ridden) => *piece = Piece { parts: piece.parts, ..ridden },
            None => piece.points = 0..0,
        }
    }
}

/// The same for a piece that is in the frame of `other`, a convex A.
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
        *after = before;
    } else {
        after.normal = -(part_in_other.axes * after.normal);
        scratch.points[after.points.clone()]
            .iter_mut()
            .for_each(|point| point.position = part_in_other.point(point.position));
    }
}

/// One convex part of a shape, and where it lies in the shape.
fn leaf<'a>(shape: &'a Shape, part: u32, store: &'a mut Option<Triangle>) -> Option<(Convex<'a>, Frame)> {
    match shape.kind() {
        Kind::Mesh(mesh) if (part as usize) < mesh.facets.len() => {
            Some((Convex::Triangle(store.insert(Triangle::of(mesh, part))), Frame::IDENTITY))
        }
        Kind::Compound(compound) => {
            Some((Convex::of(&compound.parts.get(part as usize)?.1)?, compound.frames[part as usize]))
        }
        _ => Some((Convex::of(shape)?, Frame::IDENTITY)),
    }
}

/// A mover that lies at `frame` in a solid's frame.
struct Contact<'a> {
    solid: Convex<'a>,
    mover: Convex<'a>,
    frame: Frame,
    scale: Scale,
}

impl Contact<'_> {
    /// The face that the mover rides on, if the contact is a ghost.
    fn ridden_face(&self, normal: Vec3A, points: &[Candidate], is_covered: &dyn Fn(Vec3A) -> bool) -> Option<usize> {
        let (deep, sunk) = (least_gap(points) + self.scale.tolerance, 0.5 * self.scale.size);
        let is_ridden = |(up, level): (Vec3A, f32)| {
            let lowest = || up.dot(self.frame.origin) - level - self.mover.reach(self.frame.local_direction(-up));
            let is_carried_on = |point: &Candidate| {
                let place = point.position - normal * (0.5 * point.gap);
                let depth = level - up.dot(place);
                point.gap <= deep
                    && depth < sunk
                    && step_past(place + up * depth, up, normal, self.scale).is_some_and(is_covered)
            };
            up.dot(normal) > -0.5 && lowest() > -sunk && points.iter().any(is_carried_on)
        };
        by_kind!(&self.solid, solid => (0..solid.face_count()).find(|&face| is_ridden(solid.plane(face))), _ => None)
    }

    /// Adds the mover's points on a face, and gives its normal.
    fn ride(&self, face: usize, patch: &mut Patch) -> Vec3A {
        let mut clip = |face: Face| {
            let widen = |fences: &Planes| Planes { offsets: fences.offsets + widening(self.scale), ..*fences };
            let fences: SmallVec<[Planes; 4]> = face.fences.iter().map(widen).collect();
            self.mover.clip(&Face { fences: &fences, ..face }, &self.frame, patch).normal
        };
        by_kind!(&self.solid, solid => clip(solid.face(face, &mut None)), _ => Vec3A::Y)
    }
}

/// How far a face is widened at a seam, so that nothing falls into a crack or a slight bend between two.
pub(super) fn widening(scale: Scale) -> f32 {
    0.2 * scale.size
}

/// A point just past `place` in the plane with the normal `up`, on the side that `normal` leans to.
pub(super) fn step_past(place: Vec3A, up: Vec3A, normal: Vec3A, scale: Scale) -> Option<Vec3A> {
    let lean = normal.reject_from_normalized(up);
    (lean.length_squared() > 1e-9).then(|| place + lean.normalize() * (6.0 * scale.tolerance))
}

/// Whether `point` is in the shape, or within about `tolerance` m of it.
pub(super) fn touches(shape: &Shape, point: Vec3A, tolerance: f32) -> bool {
    match shape.kind() {
        Kind::Cuboid { half } => (point.abs() - half).max_element() <= tolerance,
        Kind::Hull(hull) => {
            hull.plane_blocks.iter().all(|planes| planes.heights(point).cmple(Vec4::splat(tolerance)).all())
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
        Kind::Compound(compound) => shape.as_parry().as_compound().is_some_and(|tree| {
            let around = Aabb::new((point - tolerance).into(), (point + tolerance).into());
            let mut parts = tree.bvh().intersect_aabb(&around).map(|part| part as usize);
            parts.any(|part| touches(&compound.parts[part].1, compound.frames[part].local_point(point), tolerance))
        }),
        _ => shape.as_parry().distance_to_local_point(point.into(), true) <= tolerance,
    }
}
