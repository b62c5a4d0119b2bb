//! Finding the vertices and faces that have come through the surface of a rigid shape, along the paths that they took.

use physics_collision::ColliderSet;
use physics_collision::internal::{Piece, visit_pieces};
use physics_core::nalgebra::{Quaternion, Vector3};
use physics_core::{Pose, Rotation, Vector};

use super::Bounds;
use super::crossing::{ADVANCES, CLOSING, MEETING, PARTING, TOUCHING};
use super::nearest::on_triangle;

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

/// The way of a face, or of a vertex that is named thrice, as the collider sees it from where it ends.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub vertices: [u32; 3],
    pub starts: [Vector; 3],
    pub ends: [Vector; 3],
}

/// A point that has met a collider. At the end of the step, the weighted sum of the vertices belongs at least `level` m
/// along the normal.
#[derive(Clone, Copy, Debug)]
pub struct Piercing {
    pub vertices: [u32; 3],
    pub weights: [f32; 3],
    pub normal: Vector,
    pub level: f32,
    /// The share of the step at which they met.
    pub time: f32,
}

impl Piercing {
    /// How far the point is short of its level, in m, if the vertices have these `positions`.
    pub fn depth(&self, positions: &[Vector]) -> f32 {
        let point: Vector = (0..3).map(|at| positions[self.vertices[at] as usize] * self.weights[at]).sum();
        self.level - self.normal.dot(&point)
    }
}

impl Way {
    fn is_vertex(&self) -> bool {
        self.vertices[0] == self.vertices[1]
    }

    fn bounds(&self) -> Bounds {
        let corner =
            |at: usize| Bounds::between(self.starts[at], self.starts[at]).swept(self.ends[at] - self.starts[at]);
        if self.is_vertex() { corner(0) } else { corner(0).union(corner(1)).union(corner(2)) }
    }
}

impl Passage {
    /// How far the collider's material that began at a point has moved.
    #[inline]
    pub fn travel_at(&self, start: Vector) -> Vector {
        self.travel + (self.turn * (start - self.point) - (start - self.point))
    }

    /// How the collider's outline has moved. Seen from a spinning ball or wheel, a straight path would cut through it.
    pub fn outline(&self, colliders: &ColliderSet) -> Self {
        let (shape, mut spindle) = (&colliders.placed(self.collider).shape, None);
        if shape.is_convex() && self.turn != Rotation::identity() {
            visit_pieces(shape, &self.pose, [V::zeros(); 2], &mut |_, piece| spindle = piece.spindle());
        }
        let Some((centre, axis, _)) = spindle else { return *self };
        let (centre, axis, back): (Vector, Vector, _) = (centre.cast(), axis.cast(), self.turn.inverse());
        let (point, before) = (self.point + back * (centre - self.point - self.travel), back * axis);
        let swing = Quaternion::from_parts(1.0 + before.dot(&axis), before.cross(&axis));
        Rotation::try_new(swing, 1e-3).map_or(*self, |turn| Self { point, travel: centre - point, turn, ..*self })
    }

    /// Names the `ways` that lead into the collider, of a soft body of this `radius` whose longest edge is `spacing` m.
    pub fn find(
        &self,
        colliders: &ColliderSet,
        ways: &[Way],
        [radius, spacing]: [f32; 2],
        mut found: impl FnMut(Piercing),
    ) {
        for ways in ways.chunks(BUNDLE) {
            let boxes: [_; BUNDLE] = std::array::from_fn(|at| ways.get(at).map_or_else(Bounds::default, Way::bounds));
            let all = boxes.into_iter().fold(Bounds::default(), Bounds::union).grown(radius);
            let region = all.corners().map(|corner| corner.cast());
            visit_pieces(&colliders.placed(self.collider).shape, &self.pose, region, &mut |part, piece| {
                // A compliant surface is there to be sunk into.
                if colliders.part_material(self.collider, part).softness.is_some() {
                    return;
                }
                let [low, high] = piece.bounds().map(|corner| corner.cast());
                let bounds = Bounds::between(low, high).grown(radius);
                let is_sharp = super::faces::is_sharp(piece, spacing.into(), radius.into());
                let near =
                    ways.iter().zip(&boxes).filter(|(way, own)| own.overlaps(&bounds) && (is_sharp || way.is_vertex()));
                near.filter_map(|(way, _)| follow(piece, way, 2.0 * radius)).for_each(&mut found);
            });
        }
    }
}

/// Whether a plane keeps a triangle farther than `reach` m from the origin, as its corners go from `starts` to `ends`.
pub fn stays_beyond(reach: f32, starts: [Vector; 3], ends: [Vector; 3]) -> bool {
    let weights = if starts[0] == starts[1] { [1.0, 0.0, 0.0] } else { on_triangle(starts) };
    let [from, to] = [starts, ends].map(|corners| (0..3).map(|at| corners[at] * weights[at]).sum::<Vector>());
    let share = (from.dot(&(from - to)) / (from - to).norm_squared().max(1e-20)).clamp(0.0, 1.0);
    let mut normals = [from, from.lerp(&to, share)].into_iter().filter_map(|nearest| nearest.try_normalize(0.0));
    normals.any(|normal| starts.iter().chain(&ends).all(|corner| normal.dot(corner) > reach))
}

/// Conservative advancement: nothing meets a convex piece before a corner reaches the plane at its nearest point.
fn follow(piece: &Piece<'_>, way: &Way, thickness: f32) -> Option<Piercing> {
    let (starts, ends): ([V; 3], [V; 3]) = (way.starts.map(|at| at.cast()), way.ends.map(|at| at.cast()));
    let apart = |places: [V; 3]| {
        if way.is_vertex() { piece.to_point(places[0]) } else { piece.to_triangle(places, V::zeros()) }
    };
    let (mut places, mut found) = (starts, apart(starts));
    let least = (MEETING * thickness).min(CLOSING * found.distance as f32);
    let (least, mut time) = (f64::from(Some(least).filter(|&least| least > TOUCHING)?), 0.0);
    for _ in 0..ADVANCES {
        let height = |point: V| found.normal.dot(&(point - found.on_b));
        if ends.iter().all(|&end| height(end) >= least) || time >= 1.0 {
            return None;
        }
        let clear = |at: usize| {
            (height(places[at]).max(found.distance) - least / 2.0)
                / found.normal.dot(&(starts[at] - ends[at])).max(1e-20)
        };
        time = (time + clear(0).min(clear(1)).min(clear(2))).min(1.0);
        places = [0, 1, 2].map(|at| starts[at].lerp(&ends[at], time));
        let next = apart(places);
        found = if next.distance > 0.0 { next } else { found };
        if next.distance < least {
            break;
        }
    }
    let level = found.normal.dot(&found.on_b) as f32 + PARTING * thickness;
    let weights =
        if way.is_vertex() { [1.0, 0.0, 0.0] } else { on_triangle(places.map(|at| (at - found.on_b).cast())) };
    Some(Piercing { vertices: way.vertices, weights, normal: found.normal.cast(), level, time: time as f32 })
}
