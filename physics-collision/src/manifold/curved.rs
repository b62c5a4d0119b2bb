//! Any two convex solids. It serves cylinders and cones, and the rare poses that the faster routines leave.
//!
//! The best of a few exact axes is tried first, so whatever rests or rolls on a face has that face's normal.
//! Otherwise the solids are drawn apart along that axis, and their nearest points give a better one, until it settles.

use glamx::{DVec3, Vec3A};

use super::convex::{Convex, Feature, Store};
use super::gjk::{self, Difference};
use super::patch::{Axis, CachedAxis, Patch};
use super::segment::{Segment, add_parallel};
use super::solid::Solid;
use crate::shape::convert::Frame;
use crate::shape::portable::PortableVector;

const MOST_ROUNDS: usize = 8;

pub(super) fn touch(a: &Convex, b: &Convex, frame: &Frame, last_axis: &mut CachedAxis, patch: &mut Patch) -> Axis {
    let pair = Pair { a, b, frame, back: frame.inverse() };
    let remembered =
        if let CachedAxis::Direction(normal) = *last_axis { Some(pair.along(normal.into())) } else { None };
    let axis =
        remembered.filter(|axis| axis.gap > patch.scale.margin).unwrap_or_else(|| pair.search(remembered, patch));
    *last_axis = CachedAxis::Direction(axis.normal.into());
    axis
}

struct Pair<'a> {
    a: &'a Convex<'a>,
    b: &'a Convex<'a>,
    frame: &'a Frame,
    back: Frame,
}

fn better(first: Axis, second: Axis) -> Axis {
    if second.gap > first.gap { second } else { first }
}

impl Pair<'_> {
    fn along(&self, normal: Vec3A) -> Axis {
        let reach = self.a.reach(normal) + self.b.reach(self.back.axes * -normal);
        Axis { normal, gap: normal.dot(self.frame.origin) - reach }
    }

    fn search(&self, remembered: Option<Axis>, patch: &mut Patch) -> Axis {
        let scale = patch.scale;
        let of_a = self.along(self.a.best_normal(self.b, self.frame));
        if of_a.gap > scale.margin {
            return of_a;
        }
        let of_b = self.along(-(self.frame.axes * self.b.best_normal(self.a, &self.back)));
        let exact = if of_b.gap > (of_a.gap + scale.slack()).min(scale.margin) { of_b } else { of_a };
        if exact.gap > scale.margin {
            return exact;
        }
        if exact.gap > scale.shallow() && self.clip(exact.normal, 1.0 - 1e-6, patch) && patch.confirms(exact) {
            return exact;
        }
        patch.clear();

        let mut start = remembered.map_or(exact, |axis| better(exact, axis));
        if let Some(square) = Vec3A::Y.crossed(self.frame.axes.y_axis).try_normalize() {
            start = better(start, better(self.along(square), self.along(-square)));
        }
        let (mut found, mut on_b) = self.climb(start, scale.size, scale.margin);
        if found.gap < scale.shallow() {
            // Near an edge there may be a shorter way out than the one that is straight ahead.
            let sideways = self.a.second_normal(on_b, found.normal);
            let other_way = -(self.frame.axes
                * self
                    .b
                    .second_normal(self.back.point(on_b - found.normal * found.gap), self.back.axes * -found.normal));
            for seed in [sideways, other_way].map(|side| (side + 0.5 * found.normal).normalize_or(side)) {
                let (other, point) = self.climb(self.along(seed), scale.size, scale.margin);
                if other.gap > found.gap + scale.slack() {
                    (found, on_b) = (other, point);
                }
            }
        }
        if found.gap > scale.margin {
            return found;
        }
        let axis = if found.gap > exact.gap + 0.01 * scale.slack() { found } else { exact };
        let needs_nearest = if self.clip(axis.normal, super::polyhedra::NEARLY_FLAT, patch) {
            patch.points_mut().iter_mut().for_each(|point| point.gap = point.gap.max(axis.gap));
            patch.least_gap() > axis.gap + scale.slack()
        } else {
            let lines =
                [self.a.line(axis.normal), self.b.line(self.back.axes * -axis.normal).map(|end| self.frame.point(end))];
            let [first, second] = lines.map(Segment::between);
            add_parallel([&first, &second], [self.a.radius(), self.b.radius()], axis.normal, axis.gap, patch)
        };
        if needs_nearest {
            patch.add(on_b - axis.normal * self.b.radius(), axis.normal, axis.gap, 0);
        }
        axis
    }

    /// Clips against the face of either solid that is best aligned with `normal`, if one is aligned that well.
    fn clip(&self, normal: Vec3A, least_alignment: f32, patch: &mut Patch) -> bool {
        let towards_a = self.back.axes * -normal;
        let (of_a, of_b) = (self.a.feature(normal), self.b.feature(towards_a));
        if of_a.alignment.max(of_b.alignment) < least_alignment {
            return false;
        }
        let mut clip = |owner: &Convex, feature: Feature, other: &Convex, frame: &Frame| {
            let mut store = Store::default();
            let face = owner.face(feature, (frame.point(other.centre()), other.extent()), &mut store);
            face.map(|face| other.clip(&face, frame, patch))
        };
        if of_a.alignment >= least_alignment.max(of_b.alignment - 1e-5) {
            clip(self.a, of_a, self.b, self.frame);
        } else if let Some(axis) = clip(self.b, of_b, self.a, &self.back) {
            patch.flip(axis, self.frame);
        }
        true
    }

    /// The best axis near `axis`, and the point of B's core that is nearest or deepest along it.
    fn climb(&self, mut axis: Axis, size: f32, margin: f32) -> (Axis, Vec3A) {
        let (axes, origin) = (self.frame.axes.as_dmat3(), self.frame.origin.as_dvec3());
        let (radii, clearance) = (self.a.radius() + self.b.radius(), 0.02 * size);
        let mut on_b = DVec3::ZERO;
        for _ in 0..MOST_ROUNDS {
            let core_gap = axis.gap + radii;
            let is_apart = core_gap > 0.05 * clearance;
            let shift = if is_apart { DVec3::ZERO } else { (axis.normal * (clearance - core_gap)).as_dvec3() };
            let nearest = gjk::nearest(axis.normal.as_dvec3(), |direction| {
                let on_b = axes * self.b.core_support(axes.transpose() * -direction) + origin;
                Difference { offset: on_b + shift - self.a.core_support(direction), on_b }
            });
            on_b = nearest.on_b;
            let Some(normal) = nearest.offset.try_normalize() else { break };
            let next = self.along(normal.as_vec3a());
            let is_settled = is_apart || next.gap - axis.gap < 1e-4 * size;
            axis = better(axis, next);
            if is_settled || axis.gap > margin {
                break;
            }
        }
        (axis, on_b.as_vec3a())
    }
}
