//! Any two convex solids. It serves cylinders and cones, and the rare poses that the faster routines leave.
//!
//! The best of a few exact axes is tried first, so whatever rests or rolls on a face has that face's normal.
//! A cylinder's other axes have formulas, and one stands if the solids meet when they are brought together along it.
//! Otherwise the solids are drawn apart along the best axis, and their nearest points give a better one, until it settles.

use glamx::{DVec3, Vec3A};

use super::convex::{Convex, Feature, Store};
use super::cylinder::Beside;
use super::gjk::{self, Difference};
use super::patch::{Axis, CachedAxis, Patch, Scale};
use super::polyhedra::{NEARLY_FLAT, NearCorner};
use super::segment::{Segment, add_parallel};
use super::solid::Solid;
use crate::shape::convert::Frame;
use crate::shape::portable::PortableVector;

const MOST_ROUNDS: usize = 8;
/// From an overlap of this share of the size, a cylinder tries all the edges of a polyhedron.
const DEEP: f32 = 0.02;

pub(super) fn touch(a: &Convex, b: &Convex, frame: &Frame, last_axis: &mut CachedAxis, patch: &mut Patch) -> Axis {
    let pair = Pair { a, b, frame, back: frame.inverse() };
    let remembered =
        if let CachedAxis::Direction(normal) = *last_axis { Some(pair.along(normal.into())) } else { None };
    let axis = remembered.filter(|&axis| patch.is_clear(axis)).unwrap_or_else(|| pair.search(remembered, patch));
    *last_axis = CachedAxis::Direction(axis.normal.into());
    axis
}

/// Goes on from where the separating axes of two polyhedra have left off.
pub(super) fn touch_near_corner(
    a: &Convex,
    b: &Convex,
    frame: &Frame,
    NearCorner { of_face, best }: NearCorner,
    last_axis: &mut CachedAxis,
    patch: &mut Patch,
) -> Axis {
    let pair = Pair { a, b, frame, back: frame.inverse() };
    let axis = pair.add_points(of_face, pair.search_by_gjk(best, patch.scale), patch);
    *last_axis = CachedAxis::Direction(axis.normal.into());
    axis
}

struct Pair<'a> {
    a: &'a Convex<'a>,
    b: &'a Convex<'a>,
    frame: &'a Frame,
    back: Frame,
}

impl Pair<'_> {
    fn along(&self, normal: Vec3A) -> Axis {
        let reach = self.a.reach(normal) + self.b.reach(self.back.axes * -normal);
        Axis { normal, gap: normal.dot(self.frame.origin) - reach }
    }

    fn search(&self, remembered: Option<Axis>, patch: &mut Patch) -> Axis {
        let scale = patch.scale;
        let of_a = self.along(self.a.best_normal(self.b, self.frame));
        if patch.is_clear(of_a) {
            return of_a;
        }
        let of_b = self.along(-(self.frame.axes * self.b.best_normal(self.a, &self.back)));
        let exact = if of_b.gap > (of_a.gap + scale.slack()).min(scale.margin) { of_b } else { of_a };
        if patch.is_clear(exact) {
            return exact;
        }
        // Points cannot confirm an axis that the remembered one beats.
        let is_beaten = remembered.is_some_and(|axis| axis.gap > exact.gap + scale.tolerance);
        if !is_beaten
            && exact.gap > scale.shallow()
            && self.clip(exact.normal, 1.0 - 1e-6, patch)
            && patch.confirms(exact)
        {
            return exact;
        }
        patch.clear();

        let mut best = remembered.map_or(exact, |axis| exact.or_better(axis));
        let met = self.solve_for_cylinder(exact, &mut best, patch);
        let is_deep_and_best = exact.gap <= scale.shallow() && best.gap <= exact.gap + 0.01 * scale.slack();
        if met.is_none() && is_deep_and_best && self.has_cylinder() {
            if self.clip(exact.normal, 1.0 - 1e-6, patch) && patch.confirms(exact) {
                return exact;
            }
            patch.clear();
        }
        self.add_points(exact, met.unwrap_or_else(|| self.search_by_gjk(best, scale)), patch)
    }

    /// Takes the axis that was `found`, on which B's core has the point `on_b`, unless the `exact` one is as good.
    fn add_points(&self, exact: Axis, (found, on_b): (Axis, Vec3A), patch: &mut Patch) -> Axis {
        let scale = patch.scale;
        if patch.is_clear(found) {
            return found;
        }
        let axis = if found.gap > exact.gap + 0.01 * scale.slack() { found } else { exact };
        let needs_nearest = if self.clip(axis.normal, NEARLY_FLAT, patch) {
            patch.points_mut().iter_mut().for_each(|point| point.gap = point.gap.max(axis.gap));
            patch.least_gap() > axis.gap + scale.slack()
        } else {
            let [first, second] = self.lines(axis.normal);
            add_parallel([&first, &second], [self.a.radius(), self.b.radius()], axis.normal, axis.gap, patch)
        };
        if needs_nearest {
            patch.add(on_b - axis.normal * self.b.radius(), axis.normal, axis.gap, 0);
        }
        axis
    }

    /// The straight lines of the two cores that face each other along `normal`.
    fn lines(&self, normal: Vec3A) -> [Segment; 2] {
        [self.a.line(normal), self.b.line(self.back.axes * -normal).map(|end| self.frame.point(end))]
            .map(Segment::between)
    }

    /// Whether one solid is a cylinder, and the other no cone.
    fn has_cylinder(&self) -> bool {
        let kinds =
            [self.a, self.b].map(|it| if let Convex::Lathe(lathe) = it { Some(lathe.top_radius > 0.0) } else { None });
        kinds.contains(&Some(true)) && !kinds.contains(&Some(false))
    }

    /// The best axis, and the point of B's core on it, if a cylinder's formulas give them. Otherwise it improves `best`.
    fn solve_for_cylinder(&self, exact: Axis, best: &mut Axis, patch: &Patch) -> Option<(Axis, Vec3A)> {
        let scale = patch.scale;
        let (beside, is_reversed) = match (self.a, self.b) {
            _ if !self.has_cylinder() => return None,
            (Convex::Lathe(cylinder), other) => (Beside { cylinder, other, frame: self.frame }, false),
            (other, Convex::Lathe(cylinder)) => (Beside { cylinder, other, frame: &self.back }, true),
            _ => return None,
        };
        let turned = |frame: &Frame, normal: Vec3A| if is_reversed { -(frame.axes * normal) } else { normal };
        for round in 0..3 {
            let (start, before) = (turned(&self.back, best.normal), best.gap);
            let found = match beside.other {
                Convex::Lathe(other) if round > 0 => beside.between_rims(other, start, scale),
                _ => beside.best_axis(start),
            };
            let is_deep = round == 0
                && found.gap.max(before) < -DEEP * scale.size
                && !matches!(beside.other, Convex::Triangle(_));
            let found = is_deep.then(|| beside.best_of_all()).flatten().map_or(found, |other| found.or_better(other));
            let found = Axis { normal: turned(self.frame, found.normal), ..found };
            *best = best.or_better(found);
            if patch.is_clear(*best) {
                return Some((*best, Vec3A::ZERO));
            }
            let axis = if found.gap > exact.gap { found } else { exact };
            if let Some(on_b) = (axis.gap > best.gap - 0.1 * scale.slack()).then(|| self.meeting(axis, scale)).flatten()
            {
                return Some((axis, on_b));
            }
            if best.gap <= before && (round > 0 || !matches!(beside.other, Convex::Lathe(_))) {
                break;
            }
        }
        None
    }

    /// The point of B's core at which the solids' lines meet when they are brought together along `axis`, if they do.
    fn meeting(&self, axis: Axis, scale: Scale) -> Option<Vec3A> {
        let [mut first, second] = self.lines(axis.normal);
        first.start += axis.normal * (axis.gap + self.a.radius() + self.b.radius());
        let (along_a, along_b) = first.nearest(&second);
        let on_b = second.at(along_b);
        (on_b.distance(first.at(along_a)) <= scale.slack()).then_some(on_b)
    }

    /// The best axis, and the point of B's core that is nearest or deepest along it.
    fn search_by_gjk(&self, mut start: Axis, scale: Scale) -> (Axis, Vec3A) {
        if let Some(square) = Vec3A::Y.crossed(self.frame.axes.y_axis).try_normalize() {
            start = start.or_better(self.along(square).or_better(self.along(-square)));
        }
        let (mut found, mut on_b) = self.climb(start, scale.size, scale.margin);
        if found.gap < scale.shallow() {
            // Near an edge there may be a shorter way out than the one that is straight ahead.
            let sideways = self.a.second_normal(on_b, found.normal);
            let on_a = self.back.point(on_b - found.normal * found.gap);
            let other_way = -(self.frame.axes * self.b.second_normal(on_a, self.back.axes * -found.normal));
            for seed in [sideways, other_way].map(|side| (side + 0.5 * found.normal).normalize_or(side)) {
                let (other, point) = self.climb(self.along(seed), scale.size, scale.margin);
                if other.gap > found.gap + scale.slack() {
                    (found, on_b) = (other, point);
                }
            }
        }
        (found, on_b)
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
            axis = axis.or_better(next);
            if is_settled || axis.gap > margin {
                break;
            }
        }
        (axis, on_b.as_vec3a())
    }
}
