//! When two convex pieces first come within a gap.
//!
//! This is conservative advancement (Mirtich, 1996) along one direction at a time, as in Catto's 2013 talk on
//! continuous collision. The clearance along any direction is at most the signed distance, so time can run on
//! until that clearance is used up. Then a better direction is found.

use physics_core::internal::Portable;

use super::path::Path;
use crate::geometry::{Core, Separation, Solid, V, separation};

const DIRECTIONS: usize = 128;
const STEPS: usize = 256;

/// A piece of the moving shape, and a piece of the shape in whose frame it moves.
pub(crate) struct Approach<'a> {
    pub path: &'a Path,
    pub a: &'a Solid<'a>,
    /// `a` in `b`'s frame at the start.
    pub start: &'a Solid<'a>,
    pub b: &'a Solid<'a>,
    /// How far `a`'s core reaches from its centre of rotation.
    pub arm: f64,
    /// How closely a gap is met, in m.
    pub tolerance: f64,
}

impl Approach<'_> {
    /// The separation at the start, if it is `distance` or less.
    pub fn start_within(&self, distance: f64) -> Option<Separation> {
        let is_above = |normal: V| self.lowest(normal, 0.0) - self.b.reach(normal) > distance;
        let is_clear =
            self.face_normal().is_some_and(|normal| is_above(normal) || self.passes_beside(normal, distance, 0.0));
        let is_clear = is_clear || self.box_normals().any(is_above);
        (!is_clear).then(|| self.separation_at(0.0)).filter(|start| start.distance <= distance)
    }

    fn separation_at(&self, time: f64) -> Separation {
        if time == 0.0 {
            separation(self.start, self.b)
        } else {
            separation(&self.a.within(&self.path.at(time)), self.b)
        }
    }

    /// The first time from `start` to `end` at which the signed distance is `gap` or less, within the tolerance.
    pub fn first_within(&self, gap: f64, start: f64, end: f64) -> Option<(f64, Separation)> {
        let aim = gap + self.tolerance / 2.0;
        let mut time = start;
        if let Some(normal) = self.face_normal() {
            if self.passes_beside(normal, aim, end) {
                return None;
            }
            time = self.run_along(normal, aim, time, end)?;
        }
        for normal in self.box_normals().filter(|_| start == 0.0) {
            time = self.run_along(normal, aim, time, end)?;
        }
        let mut now = self.separation_at(time);
        for _ in 0..DIRECTIONS {
            if now.distance <= gap + self.tolerance {
                break;
            }
            let later = self.run_along(now.normal, aim, time, end)?;
            if later <= time {
                break;
            }
            (time, now) = (later, self.separation_at(later));
        }
        Some((time, now))
    }

    /// Most triangles are ruled out by their own plane, with no search for a direction.
    #[inline]
    fn face_normal(&self) -> Option<V> {
        let Core::Triangle([p, q, r]) = self.b.core else { return None };
        let normal = (self.b.frame.axes * (q - p).cross(&(r - p))).try_normalize(1e-100)?;
        let above = self.start.frame.origin - self.b.frame.outward(p);
        Some(normal * above.dot(&normal).sign())
    }

    /// Most boxes are ruled out by one of the three faces that look towards `a`.
    #[inline]
    fn box_normals(&self) -> impl Iterator<Item = V> {
        let (count, between) =
            (if let Core::Cuboid(_) = self.b.core { 3 } else { 0 }, self.start.frame.origin - self.b.frame.origin);
        (0..count).map(move |axis| {
            let normal: V = self.b.frame.axes.column(axis).into();
            normal * between.dot(&normal).sign()
        })
    }

    /// Whether `a` stays more than `gap` outside one edge of a triangle until `end`.
    fn passes_beside(&self, normal: V, gap: f64, end: f64) -> bool {
        let Core::Triangle(corners) = self.b.core else { return false };
        let [p, q, r] = corners.map(|corner| self.b.frame.outward(corner));
        let normal = normal * (q - p).cross(&(r - p)).dot(&normal).sign();
        [(p, q), (q, r), (r, p)].into_iter().any(|(from, to)| {
            let outwards = (to - from).cross(&normal).normalize();
            let room = self.lowest(outwards, 0.0) - from.dot(&outwards) - self.b.convex_radius - gap;
            room > 0.0 && (end == 0.0 || room > self.path.greatest_drop(outwards, self.arm, end))
        })
    }

    /// The least height of `a` along a unit vector.
    #[inline]
    fn lowest(&self, normal: V, time: f64) -> f64 {
        if time == 0.0 {
            return -self.start.reach(-normal);
        }
        let frame = self.path.at(time);
        frame.origin.dot(&normal) - self.a.reach(-frame.axes.tr_mul(&normal))
    }

    /// A time up to which the clearance along `normal` stays above `aim`, or `None` if it does so until `end`.
    ///
    /// Between two times, the clearance lies above their chord less `bend (t − t₀)(t₁ − t) / 2`. The first root of
    /// that parabola is safe, however many turns the step holds.
    fn run_along(&self, normal: V, aim: f64, mut time: f64, end: f64) -> Option<f64> {
        let floor = self.b.reach(normal) + aim;
        let mut room = self.lowest(normal, time) - floor;
        if room <= 0.0 {
            return Some(time);
        }
        if let Some(travel) = self.path.straight_travel(self.arm) {
            let closing = -travel.dot(&normal);
            return (room < closing * (end - time)).then(|| time + room / closing);
        }
        if room > self.path.greatest_drop(normal, self.arm, end - time) {
            return None;
        }
        let bend = self.path.bend(normal, self.arm) / 2.0;
        let mut span = end - time;
        for _ in 0..STEPS {
            span = span.min(end - time);
            if span <= 0.0 {
                return None;
            }
            let room_after = self.lowest(normal, time + span) - floor;
            let closing = (room - room_after) / span + bend * span;
            let discriminant = closing * closing - 4.0 * bend * room;
            let root =
                if closing > 0.0 && discriminant >= 0.0 { 2.0 * room / (closing + discriminant.sqrt()) } else { span };
            if root < span {
                time += root;
                room = self.lowest(normal, time) - floor;
                span = (4.0 * root).min(span - root);
            } else if span == end - time && room_after > 0.0 {
                return None;
            } else {
                (time, room, span) = (time + span, room_after, 2.0 * span);
            }
            if room <= self.tolerance / 4.0 {
                break;
            }
        }
        Some(time)
    }
}
