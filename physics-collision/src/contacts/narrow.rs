//! Finding a pair's manifolds, and making its contact of them.
//!
//! Contacts are speculative: points are kept as far ahead as the bodies can close, so the solver stops them in time.

use crate::ColliderSet;
use crate::internal::{Manifold, Placed, Scratch, smooth_seam};
use crate::lists::sort_indices;
use crate::manifold::{Heading, collide_along, is_flat_hull, lesser, skirt};
use crate::shape::convert::{pack, unpack};
use glamx::Vec3A;
use physics_constraints::batch::StepContext;
use physics_constraints::contact::Contact;
use physics_constraints::roles::SetContext;
use physics_core::internal::Id;
use physics_core::math::offset;
use physics_core::{BodyId, BodyKind, BodySet, LocalPose, Point, Pose, RigidBody, Simd, Vector};
use smallvec::SmallVec;

use super::grazing::Grazing;
use super::motion::Motions;
use super::patches::{Site, Writer, tolerance};
use super::reach::size_of;
use super::recycling::{Approach, Sighting, recycling_distance};
use super::speculation::NEGLIGIBLE;
use super::{Pair, surface};

/// Two shapes that close by more than this many sizes in a step are swept, and not looked for ahead.
pub(super) const FAST: f32 = 8.0;
/// Shapes at rest get contact points within this share of the smaller one's size, up to this many metres.
const MARGIN: f32 = 0.05;
const MOST_MARGIN: f32 = 0.02;
/// They get their first patch only within this share, or within their tolerance.
const PATCH_MARGIN: f32 = 0.01;

/// How far apart two shapes at rest may be and still get contact points, in m.
#[inline]
pub(super) fn base_margin(size: f32) -> f32 {
    lesser(MARGIN * size, MOST_MARGIN)
}

/// How far apart two shapes at rest may be and get their first patch, in m. One that is never felt only costs the solver time.
#[inline]
pub(super) fn patch_margin(size: f32) -> f32 {
    tolerance(size).max(lesser(PATCH_MARGIN * size, MOST_MARGIN))
}

#[derive(Clone, Default)]
pub(super) struct Buffers {
    pub scratch: Scratch,
    pub manifolds: Vec<Manifold>,
    pub writer: Writer,
    pub grazing: Grazing,
}

/// What every pair of a step is updated with.
pub(super) struct Narrow<'a> {
    pub bodies: &'a BodySet,
    pub motions: Motions<'a>,
    pub colliders: &'a ColliderSet,
    pub simd: Simd,
    pub has_hook: bool,
    has_kinematic: bool,
    pub gravity: Vector,
    /// Against it, or zero if there is none.
    pub up: Vec3A,
    /// Whether edges may be passed as grazes.
    pub may_graze: bool,
    pub allowed_penetration: f32,
    pub step: f32,
    whole_step: f32,
    /// How far gravity can move a body in a step, in m.
    pub fall: f32,
}

impl<'a> Narrow<'a> {
    pub fn new(
        (bodies, motions): (&'a BodySet, Motions<'a>),
        colliders: &'a ColliderSet,
        (context, simd): (&SetContext<'_>, Simd),
        has_hook: bool,
        has_kinematic: bool,
    ) -> Self {
        let StepContext { gravity, step, whole_step, .. } = context.around;
        let fall = gravity.norm() * step * step / 2.0;
        Self {
            bodies,
            motions,
            colliders,
            simd,
            has_hook,
            has_kinematic,
            whole_step,
            gravity,
            up: -pack(gravity).normalize_or_zero(),
            may_graze: true,
            allowed_penetration: context.allowed_penetration,
            step,
            fall,
        }
    }

    #[inline(always)]
    pub fn bodies_of(&self, pair: &Pair) -> [&'a RigidBody; 2] {
        [&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]]
    }

    /// Finds a pair's contact anew, if the shapes may be near enough for one. Says whether they were collided.
    #[inline]
    pub fn update(
        &self,
        pair: &mut Pair,
        &Sighting { pose, approach, .. }: &Sighting,
        contact: &mut Contact,
        buffers: &mut Buffers,
    ) -> bool {
        (pair.last_pose, pair.outdated) = (pose, false);
        if !pair.near {
            let between = self.colliders.box_offset(pair.colliders[0], pair.colliders[1]);
            pair.clearance = between.length();
            if pair.clearance > patch_margin(pair.size) + approach.closing_along(between / pair.clearance) {
                return false;
            }
        }
        self.collide(pair, approach, contact, buffers);
        true
    }

    /// Looks as far ahead as the pair needs if its second body is moved `by` so much more against the first.
    /// Says whether the shapes were collided.
    pub fn collide_deflected(&self, pair: &mut Pair, by: Vector, contact: &mut Contact, buffers: &mut Buffers) -> bool {
        let Sighting { pose, approach, .. } = self.examine(pair);
        let travel = approach.travel + pack(by);
        let approach = Approach { travel, closing: travel.length() + approach.extra, ..approach };
        let is_close = self.colliders.box_offset(pair.colliders[0], pair.colliders[1]).length() < approach.closing;
        if is_close {
            (pair.last_pose, pair.outdated) = (pose, true);
            self.collide(pair, approach, contact, buffers);
        }
        is_close
    }

    fn collide(&self, pair: &mut Pair, approach: Approach, contact: &mut Contact, buffers: &mut Buffers) {
        // Shapes that have a patch keep it from farther off, or it would come and go in a jam. They also get the points that
        // they will need for as long as it is recycled.
        let (least, kept_for) = match pair.near {
            true => (base_margin(pair.size), recycling_distance(pair.size)),
            false => (patch_margin(pair.size), 0.0),
        };
        let (base, closing) = (base_margin(pair.size).max(tolerance(pair.size) + kept_for), approach.closing);
        let is_fast = closing > FAST * pair.size;
        // A sweep finds only the first touch. A thin shape that topples must also see where its far edge will land.
        let reach = FAST * pair.size + if pair.near { 2.0 * pair.swings[0].max(pair.swings[1]) } else { 0.0 };
        let margin = base + if is_fast && !pair.near { pair.size } else { lesser(closing, reach) };
        let placed = pair.colliders.map(|collider| self.colliders.placed(collider));
        let poses = placed.map(|placed| &placed.pose);
        let site = Site::new(poses, [self.motions.centre(pair.bodies[0]), self.motions.centre(pair.bodies[1])]);
        let travel = site.axes.transpose() * approach.travel;
        // What moves slowly enough to keep its patches is looked at on all sides, or it could not keep them.
        let sideways = approach.extra + lesser(closing - approach.extra, kept_for);
        let mut heading = Heading::new(travel, if pair.near { base } else { least } + sideways);
        if pair.cache.has_parts() && !placed[0].fixed {
            heading.sliding = site.axes.transpose() * self.sliding(pair, placed, approach.travel);
        }
        let distance = self.find_manifolds(pair, poses, &site, margin, &mut heading, buffers);
        let clearance = if buffers.manifolds.is_empty() { distance.max(margin) } else { margin };
        pair.clearance = lesser(clearance, heading.nearest_passed);

        if !buffers.manifolds.is_empty() && placed.iter().any(|placed| is_flat_hull(&placed.shape)) {
            self.add_skirts(pair, &site, &mut buffers.manifolds);
        }

        buffers.grazing = self.begin_grazing(approach, self.is_immovable(placed[0]));
        // A manifold that the bodies cannot close in this step would only cost the solver time.
        let (negligible, mut is_reached) = (NEGLIGIBLE * tolerance(pair.size), false);
        let mut kept = 0;
        for place in 0..buffers.manifolds.len() {
            let manifold = &buffers.manifolds[place];
            let (gap, closing) = (manifold.gap(), (-travel.dot(pack(manifold.normal))).max(0.0) + approach.extra);
            if gap < least + closing
                && !self.grazes((pair, &site, contact), manifold, [travel, Vec3A::ZERO], &mut buffers.grazing)
            {
                is_reached |= (negligible < gap) & (gap < closing);
                // A plane that is only reached in a later step has to be checked then, so it is not recycled that far.
                let is_headed_for = (negligible < gap) & (negligible < closing - approach.extra);
                pair.clearance = lesser([f32::MAX, gap][usize::from(is_headed_for)], pair.clearance);
                if kept < place {
                    buffers.manifolds[kept] = *manifold;
                }
                kept += 1;
            } else {
                pair.clearance = lesser(gap, pair.clearance);
            }
        }
        buffers.manifolds.truncate(kept);
        let is_swept = is_fast && closing + base > margin && heading.parting <= least + approach.extra;
        if buffers.manifolds.is_empty() && !pair.near && !is_swept {
            return;
        }

        let is_plain = pair.is_rich == Some(false) && !pair.is_hooked();
        let mut mixed = contact.first().filter(|_| is_plain).map(|patch| [patch.friction, patch.restitution]);
        buffers.writer.begin(contact);
        if is_reached {
            self.add_checked(pair, &site, approach, contact, buffers);
        } else {
            buffers.manifolds.iter().for_each(|manifold| self.add_patch(pair, manifold, &site, None, contact));
        }
        if is_swept {
            pair.outdated = true;
            self.add_swept(pair, contact, buffers);
        }
        for patch in contact.iter_mut() {
            [patch.friction, patch.restitution] = *mixed.get_or_insert_with(|| surface::mix(pair, self.colliders));
        }
        if pair.is_rich == Some(true) {
            surface::enrich(contact, pair, self.colliders, self.bodies_of(pair), self.whole_step);
        }
        buffers.writer.carry_forces(contact);
        pair.parts = contact.first().map_or(pair.parts, |patch| patch.parts);
        pair.near = !contact.is_empty();
    }

    /// The second collider's `travel` against the first, with what the larger one's turn adds at the smaller.
    #[inline(never)]
    fn sliding(&self, pair: &Pair, placed: [&Placed; 2], travel: Vec3A) -> Vec3A {
        let larger = usize::from(placed[0].shape.outer_radius() < placed[1].shape.outer_radius());
        let body = self.bodies_of(pair)[larger];
        let arm = offset(body.centre_of_mass(), self.bodies_of(pair)[1 - larger].centre_of_mass());
        travel + pack(body.angular_velocity().cross(&arm)) * [-self.step, self.step][larger]
    }

    /// Adds the corners that flat hulls may roll onto in this step, or for as long as their patches are recycled.
    #[inline(never)]
    fn add_skirts(&self, pair: &Pair, site: &Site, manifolds: &mut Vec<Manifold>) {
        let ([a, b], shapes) = (self.bodies_of(pair), pair.colliders.map(|it| &self.colliders.placed(it).shape));
        let turn = site.axes.transpose() * pack(b.angular_velocity() - a.angular_velocity()) * self.step;
        for side in (0..2).filter(|&side| is_flat_hull(shapes[side])) {
            let kept_for = recycling_distance(pair.size) / shapes[side].outer_radius();
            let turn = turn + turn.normalize_or_zero() * kept_for;
            for place in 0..manifolds.len() {
                manifolds.extend(skirt(shapes, side, &site.relative, &manifolds[place], turn));
            }
        }
    }

    /// Returns a lower bound on the distance, in m, if there are none.
    #[inline(always)]
    pub fn find_manifolds(
        &self,
        pair: &mut Pair,
        poses: [&Pose; 2],
        site: &Site,
        margin: f32,
        heading: &mut Heading,
        buffers: &mut Buffers,
    ) -> f32 {
        let [a, b] = pair.colliders.map(|collider| self.colliders.placed(collider));
        let Buffers { scratch, manifolds, .. } = buffers;
        manifolds.clear();
        let distance =
            collide_along([&a.shape, &b.shape], &site.relative, margin, heading, &mut pair.cache, scratch, manifolds);
        if self.is_immovable(a) && manifolds.iter().any(|manifold| manifold.near_edge) {
            let relative = LocalPose::from_parts(
                unpack(site.relative.origin).into(),
                poses[0].rotation.inverse() * poses[1].rotation,
            );
            // The neighbours are where the step began, so the mover is put where it lies beside the first collider.
            let pose = if a.fixed { *poses[1] } else { a.pose.then(&relative) };
            self.smooth_seams(pair, (&relative, &pose), margin, buffers);
            return 0.0;
        }
        distance
    }

    /// The second collider lies at `relative` in the first, and at `pose` among the first's neighbours.
    #[inline(never)]
    fn smooth_seams(&self, pair: &Pair, (relative, pose): (&LocalPose, &Pose), margin: f32, buffers: &mut Buffers) {
        let [a, b] = pair.colliders.map(|collider| self.colliders.placed(collider));
        let Buffers { scratch, manifolds, .. } = buffers;
        let neighbours = self.immovable_near(pair, seam_bounds(manifolds, [a, b], relative, pose));
        let neighbours = neighbours.iter().map(|&index| self.colliders.placed(index));
        let neighbours = neighbours.map(|other| (&other.shape, other.pose.relative(pose)));
        manifolds.retain_mut(|manifold| {
            smooth_seam(manifold, &a.shape, &b.shape, relative, margin, neighbours.clone(), scratch)
        });
    }

    #[inline]
    fn is_immovable(&self, placed: &Placed) -> bool {
        let is_kinematic = |body: BodyId| self.bodies[body.index()].kind() == BodyKind::Kinematic;
        placed.fixed || self.has_kinematic && placed.owner.is_some_and(is_kinematic)
    }

    /// The other fixed and kinematic solids in a box, which the pair's second collider could touch.
    fn immovable_near(&self, pair: &Pair, [min, max]: [Point; 2]) -> SmallVec<[u32; 16]> {
        let [own, mover] = pair.colliders;
        let mut found = SmallVec::new();
        let offer = |other| {
            let placed = self.colliders.placed(other);
            if other != own && !placed.sensor && self.is_immovable(placed) && self.colliders.may_pair(other, mover) {
                found.push(other);
            }
        };
        match self.has_kinematic {
            true => self.colliders.in_box(min, max, offer),
            false => self.colliders.fixed_in_box(min, max, offer),
        }
        // The order of the trees is no part of a world's state.
        sort_indices(&mut found);
        found
    }
}

/// A box around all the places at which [`smooth_seam`] may look for a neighbour, when `b` is at `pose`. They lie
/// within a gap, a size and a few tolerances of the points, however large the mover is.
fn seam_bounds(manifolds: &[Manifold], [a, b]: [&Placed; 2], relative: &LocalPose, pose: &Pose) -> [Point; 2] {
    let (outer, apart) = (a.shape.outer_radius().min(b.shape.outer_radius()), relative.translation.vector);
    let slack = size_of(a).min(size_of(b)) + 1e-3 * outer + 1e-5 * apart.norm();
    let points = manifolds.iter().filter(|manifold| manifold.near_edge).flat_map(Manifold::points);
    points.fold([f64::MAX, f64::MIN].map(|x| Point::new(x, x, x)), |[min, max], point| {
        let at = pose.to_world(relative.rotation.inverse_transform_vector(&(point.position - apart)));
        let reach = Vector::repeat(point.gap.abs() + slack).cast::<f64>();
        [min.inf(&(at - reach)), max.sup(&(at + reach))]
    })
}
