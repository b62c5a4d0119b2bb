//! Contacts that exist only because bodies sink into what they rest on.
//!
//! A crate lies a little below the top of its conveyor, so it would run into the end of the next one, however level that is.
//! Where shapes slide along a level face of either, and overlap across it by no more than contacts give, they pass each other.

use glamx::{Vec3A, Vec4};

use super::Manifold;
use super::convex::Convex;
use super::seam::leaf;
use super::solid::Solid;
use crate::Shape;
use crate::shape::convert::{Frame, pack};
use crate::shape::wide::{Planes, Vectors, set_bits};

/// A contact within this cosine of a face's normal is on that face, or on a rise that is gentle enough to ride up.
const SQUARE: f32 = 0.985;
/// Only a face within this cosine of level can have been sunk past by a body's weight.
const LEVEL: f32 = 0.7;
/// The sine of the steepest path that counts as sliding along a face.
const SLOPE: f32 = 0.2;

/// How B moves and is held against A, in A's frame.
#[derive(Clone, Copy)]
pub struct Passage {
    /// In the rest of the step, in m.
    pub travel: Vec3A,
    /// If B was put where it would have fallen to, that fall. It does not count, since what slides is held up.
    pub drop: Vec3A,
    /// Against gravity, and of unit length.
    pub up: Vec3A,
    /// Whether each shape can have sunk: whether its body is dynamic.
    pub may_sink: [bool; 2],
    /// The most by which it can have, in m.
    pub give: f32,
}

/// Whether B, at `frame`, would only brush past an edge in a manifold.
pub fn is_graze(shapes: [&Shape; 2], frame: &Frame, manifold: &Manifold, passage: Passage) -> bool {
    let Passage { travel, drop, up, may_sink, give } = passage;
    let [mut first, mut second] = [None; 2];
    let leaves = (leaf(shapes[0], manifold.parts[0], &mut first), leaf(shapes[1], manifold.parts[1], &mut second));
    let (Some((a, a_place)), Some((b, b_place))) = leaves else { return false };
    let b_place = Frame { origin: frame.origin - drop, ..*frame }.then(&b_place);
    let (steepest, doubt) = (Vec4::splat(SLOPE * travel.length()), drop.length());
    // The deepest part stands for those that were merged with it only if their points are as shallow.
    let merged = if shapes.iter().all(|shape| shape.is_convex()) { &[] } else { manifold.points() };
    let brushes = |(own, place): (&Convex, &Frame),
                   (other, other_place): (&Convex, &Frame),
                   travel: Vec3A,
                   [own_sinks, other_sinks]: [bool; 2]| {
        let (normal, travel) = (place.local_direction(pack(manifold.normal)), place.local_direction(travel));
        let up = place.local_direction(up);
        let bounds = [own_sinks, other_sinks].map(|sinks| Vec4::splat(if sinks { LEVEL } else { 2.0 }));
        let any_parts_them = |faces: &Planes| {
            let (lifts, tilts) = (faces.normals.along(travel), faces.normals.along(up));
            let mut fits = (tilts.cmplt(-bounds[0]) | tilts.cmpgt(bounds[1]))
                & lifts.abs().cmplt(steepest)
                & faces.normals.along(normal).abs().cmplt(Vec4::splat(SQUARE));
            let lowest = -give - lifts.min(Vec4::ZERO);
            for point in merged.iter().take(if fits.any() { 4 } else { 0 }) {
                fits &= faces.heights(place.local_point(pack(point.position))).cmpgt(lowest - 2.0 * doubt);
            }
            set_bits(fits.bitmask()).any(|lane| {
                let (up, other_place) = (faces.normals.lane(lane), place.relative(other_place));
                let bottom = up.dot(other_place.origin) - other.reach(other_place.local_direction(-up));
                bottom - faces.offsets[lane] > lowest[lane]
            })
        };
        let both_sides = |up: Vec3A, [above, below]: [f32; 2]| {
            let (normals, offsets) = (Vectors::new([up, -up, up, up]), Vec4::new(above, below, f32::MAX, f32::MAX));
            any_parts_them(&Planes { normals, offsets })
        };
        match own {
            Convex::Hull(hull) => hull.plane_blocks.iter().any(any_parts_them),
            Convex::Cuboid(cuboid) => [1.0, -1.0].into_iter().any(|sign| {
                let normals = Vectors::new([Vec3A::X, Vec3A::Y, Vec3A::Z, Vec3A::Z]) * Vec4::splat(sign);
                any_parts_them(&Planes { normals, offsets: cuboid.half.extend(f32::MAX) })
            }),
            Convex::Triangle(triangle) => both_sides(triangle.normal, [triangle.offset, -triangle.offset]),
            Convex::Lathe(lathe) => both_sides(Vec3A::Y, [lathe.half_height; 2]),
            Convex::Round(_) => false,
        }
    };
    brushes((&a, &a_place), (&b, &b_place), travel, may_sink)
        || brushes((&b, &b_place), (&a, &a_place), -travel, [may_sink[1], may_sink[0]])
}
