//! Contacts that exist only because bodies sink into what they rest on.
//!
//! A crate lies a little below the top of its conveyor, so it would run into the end of the next one, however level that is.
//! So where a shape slides on a flat face, an edge that reaches only just above that face may be no obstacle. A round shape
//! dips into a crack and rides up an edge, so all that it meets is real.

use glamx::Vec3A;

use super::Manifold;
use super::seam::leaf;
use super::solid::Solid;
use crate::Shape;
use crate::shape::convert::{Frame, pack};

/// A contact within this cosine of a face's normal is on that face, or on a rise that is gentle enough to ride up.
const SQUARE: f32 = 0.985;
/// Only a face within this cosine of level can have sunk under a body's weight.
const LEVEL: f32 = 0.7;
/// The sine of the steepest path that counts as sliding along a face.
const SLOPE: f32 = 0.2;
/// The cosine within which another shape's top is parallel to the face.
const PARALLEL: f32 = 0.999;

/// How B moves against A, in A's frame.
#[derive(Clone, Copy)]
pub struct Passage {
    /// In the rest of the step, in m.
    pub travel: Vec3A,
    /// If B was put where it would have fallen to, that fall. It does not count, since what slides is held up.
    pub drop: Vec3A,
    /// Against gravity, and of unit length.
    pub up: Vec3A,
    /// The most by which a shape can have sunk, in m.
    pub give: f32,
}

/// If a manifold is only of an edge that the shape on the `upper` side slides over: how far that edge reaches above its
/// face, in m. B lies at `frame`.
pub fn graze(shapes: [&Shape; 2], upper: usize, frame: &Frame, manifold: &Manifold, passage: Passage) -> Option<f32> {
    let [mut first, mut second] = [None; 2];
    let (own, own_place) = leaf(shapes[upper], manifold.parts[upper], &mut first)?;
    let frame = Frame { origin: frame.origin - passage.drop, ..*frame };
    let (place, travel) =
        if upper == 0 { (own_place, -passage.travel) } else { (frame.then(&own_place), passage.travel) };
    let [normal, travel, up] = [pack(manifold.normal), travel, passage.up].map(|it| place.local_direction(it));
    let sole = own.normal_towards(-up);
    let slides = sole.dot(travel).powi(2) < SLOPE * SLOPE * travel.length_squared();
    if !(slides && sole.dot(up) < -LEVEL && sole.dot(normal).abs() < SQUARE) {
        return None;
    }

    let (other, other_place) = leaf(shapes[1 - upper], manifold.parts[1 - upper], &mut second)?;
    let other_place = place.relative(&if upper == 0 { frame.then(&other_place) } else { other_place });
    let overlap_along = |down: Vec3A| {
        let top = other.reach(other_place.local_direction(-down)) - down.dot(other_place.origin);
        own.reach(down) + top + down.dot(travel).max(0.0)
    };
    // The least tilt of the sole would put the far end of a long slab above it.
    let top = -(other_place.axes * other.normal_towards(other_place.local_direction(-sole)));
    let overlap = overlap_along(sole).min(if top.dot(sole) > PARALLEL { overlap_along(top) } else { f32::MAX });

    // The deepest part stands for those that were merged with it only if their points are as shallow.
    let merged = if shapes.iter().all(|shape| shape.is_convex()) { &[] } else { manifold.points() };
    let lowest = own.reach(sole) - passage.give - 2.0 * passage.drop.length();
    let are_shallow = merged.iter().all(|point| sole.dot(place.local_point(pack(point.position))) > lowest);
    (overlap < passage.give && are_shallow).then_some(overlap)
}
