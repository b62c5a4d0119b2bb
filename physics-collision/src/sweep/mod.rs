//! Time of impact: when two moving and turning shapes first come within a gap.

mod advance;
mod path;
mod search;

pub(crate) use advance::Approach;
pub(crate) use path::Path;
use physics_core::math::{offset, rotation_by};
use physics_core::{Point, Pose, Vector};
pub(crate) use search::{Meeting, Rule, Search, visit_pairs};

use crate::Shape;
use crate::geometry::Frame;
use crate::manifold::stay_parted;

/// A shape that starts touching is stopped only once it has sunk in by this share of its inner radius more.
const SINKING: f32 = 0.5;
/// What an earlier impact has left at the gap must count as touching after rounding: up to this many tolerances.
const TOUCHING: f64 = 4.0;

/// How a shape moves through one step: at a steady speed, while it turns at a steady rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The shape's frame at the start.
    pub start: Pose,
    /// The point that it turns about, in that frame.
    pub centre: Vector,
    /// How far that point moves, in the world's axes.
    pub travel: Vector,
    /// The axis of the turn in the world, times its angle in radians. It may be many turns.
    pub turn: Vector,
}

impl Motion {
    /// No motion.
    pub fn still(start: Pose) -> Self {
        Self { start, ..Self::default() }
    }

    /// The shape's frame at a fraction of the step.
    pub fn at(&self, fraction: f32) -> Pose {
        let rotation = rotation_by(self.turn * fraction) * self.start.rotation;
        let shift = self.start.rotation * self.centre - rotation * self.centre;
        Pose { position: self.start.position + (self.travel * fraction).cast() + shift.cast(), rotation }
    }

    fn is_finite(&self) -> bool {
        let sum = self.centre.sum() + self.travel.sum() + self.turn.sum() + self.start.rotation.coords.sum();
        sum.is_finite() && self.start.position.coords.sum().is_finite()
    }
}

/// What a sweep looks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    /// The distance at which the shapes count as touching, in m. Zero or negative will do.
    pub gap: f32,
    /// Later impacts are not wanted: pass the best fraction so far.
    pub until: f32,
    /// How deep `a` already lies in something else, in m, if it starts touching anything. It then passes over
    /// what it would only graze, such as the next tile of a floor.
    pub resting: Option<f32>,
}

impl Sweep {
    /// The whole step.
    pub fn new(gap: f32) -> Self {
        Self { gap, until: 1.0, resting: None }
    }
}

/// Where and when two shapes meet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    /// Of the step, from 0 to 1.
    pub fraction: f32,
    /// The unit vector from `a` towards `b`, in the world.
    pub normal: Vector,
    /// Halfway between the surfaces.
    pub point: Point,
    /// The gap at that time, unless they started closer. Negative in overlap.
    pub distance: f32,
    /// The triangle or part of `a` and of `b`, or zero for a shape of one piece.
    pub parts: [u32; 2],
}

/// The first impact of two shapes.
///
/// Shapes that start within the gap are left to their contact while they slide, roll or part, across seams too.
/// They have an impact only with a part that the smaller would sink into by half its inner radius more: at the gap
/// if that part is still ahead, and at that depth if it is touched already.
pub fn time_of_impact(a: &Shape, motion_a: &Motion, b: &Shape, motion_b: &Motion, sweep: Sweep) -> Option<Impact> {
    if !(motion_a.is_finite() && motion_b.is_finite()) || stay_apart(a, motion_a, b, motion_b, &sweep) {
        return None;
    }
    // A mesh lends its frame, where its tree serves. But seen from a small one that turns, a large floor whirls too fast to follow.
    let rank = |shape: &Shape, motion: &Motion| {
        let is_mesh = !shape.is_convex() && shape.inner_radius() == 0.0;
        (shape.is_plane(), is_mesh && motion.turn == Vector::zeros(), shape.outer_radius())
    };
    if rank(a, motion_a) <= rank(b, motion_b) {
        return (!a.is_plane()).then(|| in_frame_of_b(a, motion_a, b, motion_b, sweep))?;
    }
    let impact = in_frame_of_b(b, motion_b, a, motion_a, sweep)?;
    Some(Impact { normal: -impact.normal, parts: [impact.parts[1], impact.parts[0]], ..impact })
}

/// Whether the balls around the two centres of rotation never meet.
#[inline]
fn stay_apart(a: &Shape, motion_a: &Motion, b: &Shape, motion_b: &Motion, sweep: &Sweep) -> bool {
    let pivot = |motion: &Motion| motion.start.to_world(motion.centre);
    let (between, travel) = (offset(pivot(motion_b), pivot(motion_a)), motion_a.travel - motion_b.travel);
    let nearest = (-between.dot(&travel) / travel.norm_squared().max(1e-30)).max(0.0).min(sweep.until);
    let radii = a.outer_radius() + motion_a.centre.norm() + b.outer_radius() + motion_b.centre.norm();
    let clear = (between + travel * nearest).norm() > radii + sweep.gap + 1e-5 * (radii + between.norm());
    clear && !a.is_plane() && !b.is_plane()
}

fn in_frame_of_b(a: &Shape, motion_a: &Motion, b: &Shape, motion_b: &Motion, sweep: Sweep) -> Option<Impact> {
    let thickness = [a.inner_radius(), b.inner_radius()].into_iter().find(|&radius| radius > 0.0);
    let thickness = thickness.unwrap_or(0.01 * a.outer_radius()).min(a.outer_radius());
    let tolerance = f64::from(1e-3 * thickness).clamp(1e-7, 1e-4);
    // What rests on something is stopped only once it has sunk in.
    let level = if sweep.resting.is_some() { sweep.gap.min(-SINKING * thickness) } else { sweep.gap };
    if stay_parted(a, motion_a, b, motion_b, level + tolerance as f32) {
        return None;
    }
    let path = Path::new(motion_a, motion_b);
    let gap = f64::from(sweep.gap);
    let touching = gap.max(0.0) + TOUCHING * tolerance;
    let mut depth = sweep.resting.map(f64::from);
    let still = Path::straight(path.at(0.0), Default::default());
    visit_pairs(a, b, &still, touching, tolerance, &mut 0.0, &mut |approach, _, _| {
        if let Some(start) = approach.start_within(depth.map_or(touching, |depth| -depth)) {
            depth = Some((-start.distance).max(0.0));
        }
    });
    // The centre must never get through a thin wall, so less is allowed as the start gets deeper.
    let sunk = depth.map(|depth| {
        let left = f64::from(thickness) - depth;
        (-depth - f64::from(SINKING) * if left > 8.0 * tolerance { left } else { thickness.into() }).min(gap)
    });
    let search = Search { gap, tolerance, rule: sunk.map_or(Rule::Touch, Rule::Sink), end: 1.0 };
    let Meeting { time, separation, parts } = search.first(a, b, &path, sweep.until.into())?;
    let frame = Frame::of(&motion_b.at(time as f32));
    Some(Impact {
        fraction: time as f32,
        normal: -(frame.axes * separation.normal).cast(),
        point: frame.outward(separation.on_b + separation.normal * (separation.distance / 2.0)).into(),
        distance: separation.distance as f32,
        parts,
    })
}
