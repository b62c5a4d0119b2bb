//! Finding the vertices that have come through the surface of a rigid shape, along the paths that they took.

use physics_collision::ColliderSet;
use physics_collision::internal::{Piece, visit_pieces};
use physics_core::nalgebra::Vector3;
use physics_core::{Pose, Rotation, Vector};

use super::Bounds;
use super::crossing::{ADVANCES, CLOSING, MEETING, PARTING, TOUCHING};

type V = Vector3<f64>;

/// The paths that share one search of a shape's parts. Vertices with indices in a row are mostly near each other.
const BUNDLE: usize = 16;

/// How a collider has moved in a step, about a soft body's origin.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub collider: u32,
    /// At the end.
    pub pose: Pose,
    /// Its material at `point` has moved by `travel`, and all of it has made the `turn`.
    pub point: Vector,
    pub travel: Vector,
    pub turn: Rotation,
}

/// A vertex's way, as the collider sees it from where it ends.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub vertex: u32,
    pub ends: [Vector; 2],
}

/// A vertex that has met a collider. At the end of the step it belongs at least `level` m along the normal.
#[derive(Clone, Copy, Debug)]
pub struct Piercing {
    pub vertex: u32,
    pub normal: Vector,
    pub level: f32,
}

impl Passage {
    /// How far the collider's material that began at a point has moved.
    #[inline]
    pub fn travel_at(&self, start: Vector) -> Vector {
        self.travel + (self.turn * (start - self.point) - (start - self.point))
    }

    /// Names the vertices of this `radius` whose `ways` lead into the collider.
    pub fn find(&self, colliders: &ColliderSet, ways: &[Way], radius: f32, mut found: impl FnMut(Piercing)) {
        let around = |way: &Way| Bounds::between(way.ends[0], way.ends[0]).swept(way.ends[1] - way.ends[0]);
        for ways in ways.chunks(BUNDLE) {
            let all = ways.iter().map(around).fold(Bounds::default(), Bounds::union).grown(radius);
            let region = all.corners().map(|corner| corner.cast());
            visit_pieces(&colliders.placed(self.collider).shape, &self.pose, region, &mut |part, piece| {
                // A compliant surface is there to be sunk into.
                if colliders.part_material(self.collider, part).softness.is_some() {
                    return;
                }
                let [low, high] = piece.bounds().map(|corner| corner.cast());
                let bounds = Bounds::between(low, high).grown(radius);
                let near = ways.iter().filter(|way| around(way).overlaps(&bounds));
                near.filter_map(|way| follow(piece, way, 2.0 * radius)).for_each(&mut found);
            });
        }
    }
}

/// The distance from a convex piece is convex along a line, so Newton's method never passes the first meeting.
fn follow(piece: &Piece<'_>, way: &Way, thickness: f32) -> Option<Piercing> {
    let [from, to]: [V; 2] = way.ends.map(|end| end.cast());
    let mut found = piece.to_point(from);
    let least = (MEETING * thickness).min(CLOSING * found.distance as f32);
    let (least, mut time) = (f64::from(Some(least).filter(|&least| least > TOUCHING)?), 0.0);
    for _ in 0..ADVANCES {
        let closing = found.normal.dot(&(from - to));
        if closing * (1.0 - time) <= found.distance - least {
            return None;
        }
        time = (time + (found.distance - least / 2.0) / closing).min(1.0);
        let next = piece.to_point(from.lerp(&to, time));
        found = if next.distance > 0.0 { next } else { found };
        if next.distance < least {
            break;
        }
    }
    let level = found.normal.dot(&found.on_b) as f32 + PARTING * thickness;
    Some(Piercing { vertex: way.vertex, normal: found.normal.cast(), level })
}
