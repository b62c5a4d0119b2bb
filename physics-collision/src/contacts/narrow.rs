//! Deciding how much of a pair must be looked at again, and finding its manifolds.
//!
//! Contacts are speculative: points are kept as far ahead as the bodies can close, so the solver stops them in time.
//! A pair that has hardly moved keeps its patches, whose gaps the solver has carried along. That idea is Box3D's
//! contact recycling, with the distance scaled to the shapes.

use crate::ColliderSet;
use crate::internal::{Manifold, Placed, Scratch, collide, smooth_seam};
use glamx::{Mat4, Vec4};
use physics_constraints::batch::StepContext;
use physics_constraints::contact::{Contact, PatchKind};
use physics_constraints::roles::SetContext;
use physics_core::internal::Id;
use physics_core::math::offset;
use physics_core::{BodyId, BodyKind, BodySet, Point, Pose, RigidBody, Vector};
use smallvec::SmallVec;

use super::motion::{BodyMotion, Motions};
use super::patches::{Site, Writer};
use super::reach::size_of;
use super::{Pair, RelativePose, Role, surface};

/// Patches are kept while the surfaces have moved by less than this share of the smaller collider's size.
const RECYCLE: f32 = 0.04;
/// An overlap of up to this share of it may be the sag of a load.
const MOST_SAG: f32 = 0.2;
/// Two shapes that close by more than this many sizes in a step are swept, and not looked for ahead.
const FAST: f32 = 4.0;
/// Shapes at rest get contact points within this share of the smaller one's size, up to this many metres.
const MARGIN: f32 = 0.05;
const MOST_MARGIN: f32 = 0.02;

/// How far apart two shapes at rest may be and still get contact points, in m.
#[inline]
pub(super) fn base_margin(size: f32) -> f32 {
    (MARGIN * size).min(MOST_MARGIN)
}

#[derive(Clone, Default)]
pub(super) struct Buffers {
    pub scratch: Scratch,
    pub manifolds: Vec<Manifold>,
    pub writer: Writer,
}

/// What every pair of a step is updated with.
pub(super) struct Narrow<'a> {
    pub bodies: &'a BodySet,
    pub motions: Motions<'a>,
    pub colliders: &'a ColliderSet,
    pub has_hook: bool,
    has_kinematic: bool,
    pub gravity: Vector,
    pub allowed_penetration: f32,
    pub step: f32,
    whole_step: f32,
    /// How far gravity can move a body in a step, in m.
    fall: f32,
}

/// How the second body would move against the first in this step.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    pub travel: Vector,
    /// What turning and gravity can add to that, in m.
    pub extra: f32,
}

impl Approach {
    /// The most by which the surfaces can close, in m.
    #[inline(always)]
    pub fn closing(self) -> f32 {
        self.travel.norm() + self.extra
    }
}

/// Whether what was found when the pair was last seen is good for this step too.
#[inline(always)]
fn holds(pair: &Pair, now: &RelativePose, approach: Approach) -> bool {
    let vector = |v: Vector| Vec4::new(v.x, v.y, v.z, 0.0);
    let turn = |side: usize| Vec4::from(now.attitudes[side]) - Vec4::from(pair.last_pose.attitudes[side]);
    let [shift, first, second, travel] =
        lengths([vector(now.offset - pair.last_pose.offset), turn(0), turn(1), vector(approach.travel)]);
    let moved = shift + 2.2 * (first * pair.swings[0] + second * pair.swings[1]);
    let room = pair.clearance - (moved + (travel + approach.extra));
    let is_fresh = (moved < RECYCLE * pair.size) & (room > 0.0) & !(pair.rich | pair.hooked);
    let is_clear = (room > pair.size * (MARGIN / 2.0)) | (room > MOST_MARGIN / 2.0);
    !pair.outdated & ((pair.near & is_fresh) | (!pair.near & is_clear))
}

#[inline(always)]
fn lengths([a, b, c, d]: [Vec4; 4]) -> [f32; 4] {
    let squares = Mat4::from_cols(a * a, b * b, c * c, d * d).transpose();
    ((squares.x_axis + squares.y_axis) + (squares.z_axis + squares.w_axis)).to_array().map(f32::sqrt)
}

/// Takes no notice of how far a load has pressed two flat faces together, which can bring no new point.
///
/// That keeps a tall wall standing. Rigid blocks would, but on soft contacts it is past Euler's load, and would buckle
/// if each slight lean were taken into the patches.
#[inline]
fn forgive_sag(pair: &mut Pair, now: &RelativePose, contact: &Contact) {
    if let [patch] = contact.as_slice()
        && patch.len == 4
        && (-MOST_SAG * pair.size..patch.tolerance).contains(&patch.gap())
    {
        pair.last_pose.offset += patch.normal * patch.normal.dot(&(now.offset - pair.last_pose.offset));
    }
}

impl<'a> Narrow<'a> {
    pub fn new(
        (bodies, motions): (&'a BodySet, Motions<'a>),
        colliders: &'a ColliderSet,
        context: &SetContext<'_>,
        has_hook: bool,
        has_kinematic: bool,
    ) -> Self {
        let StepContext { gravity, step, whole_step, .. } = context.around;
        let fall = gravity.norm() * step * step / 2.0;
        Self {
            bodies,
            motions,
            colliders,
            has_hook,
            has_kinematic,
            whole_step,
            gravity,
            allowed_penetration: context.allowed_penetration,
            step,
            fall,
        }
    }

    #[inline(always)]
    pub fn bodies_of(&self, pair: &Pair) -> [&'a RigidBody; 2] {
        [&self.bodies[pair.bodies[0]], &self.bodies[pair.bodies[1]]]
    }

    /// Whether a pair can go into the step just as it is.
    #[inline(always)]
    pub fn is_routine(&self, pair: &Pair) -> bool {
        let mut room = [None; 2];
        let [a, b] = self.motions.of(pair.bodies, &mut room);
        let is_plain = (pair.role != Role::Sensor) & (pair.near | !pair.touching) & (a.is_moving | b.is_moving);
        let asks_more = pair.near & (pair.reports_hits | a.is_stopped | b.is_stopped);
        let (now, approach) = self.compare(pair, [a, b]);
        is_plain & !asks_more & holds(pair, &now, approach)
    }

    /// How the bodies lie, and how they would move.
    #[inline(always)]
    fn observe(&self, pair: &Pair) -> (RelativePose, Approach) {
        self.compare(pair, self.motions.of(pair.bodies, &mut [None; 2]))
    }

    #[inline(always)]
    fn compare(&self, pair: &Pair, [a, b]: [&BodyMotion; 2]) -> (RelativePose, Approach) {
        let turning = (a.surface_spin * pair.swings[0] + b.surface_spin * pair.swings[1]) * self.step;
        let approach = Approach { travel: (b.velocity - a.velocity) * self.step, extra: turning + self.fall };
        (RelativePose { offset: offset(a.centre, b.centre), attitudes: [a.attitude, b.attitude] }, approach)
    }

    /// Leaves a pair that cannot touch alone until its bodies have moved by their size. It may then be dropped.
    pub fn shelve(&self, pair: &mut Pair) {
        let (now, approach) = self.observe(pair);
        (pair.last_pose, pair.clearance, pair.outdated) = (now, 4.0 * pair.size + 2.0 * approach.closing(), false);
    }

    /// Says whether the contact was found anew.
    #[inline]
    pub fn update(
        &self,
        pair: &mut Pair,
        bodies: [&RigidBody; 2],
        contact: &mut Contact,
        buffers: &mut Buffers,
    ) -> bool {
        let (now, approach) = self.observe(pair);
        if pair.near {
            forgive_sag(pair, &now, contact);
        }
        if (pair.near | bodies[0].is_stopped() | bodies[1].is_stopped()) && holds(pair, &now, approach) {
            return false;
        }
        (pair.last_pose, pair.outdated) = (now, false);
        if !pair.near {
            pair.clearance = self.colliders.box_distance(pair.colliders[0], pair.colliders[1]);
            if approach.closing() + base_margin(pair.size) < pair.clearance {
                return false;
            }
        }
        self.collide(pair, bodies, approach, contact, buffers);
        true
    }

    /// Looks as far ahead as the pair needs if its second body is moved `by` so much more against the first.
    /// Says whether the shapes were collided.
    pub fn collide_deflected(&self, pair: &mut Pair, by: Vector, contact: &mut Contact, buffers: &mut Buffers) -> bool {
        let (now, approach) = self.observe(pair);
        let approach = Approach { travel: approach.travel + by, ..approach };
        let is_close = self.colliders.box_distance(pair.colliders[0], pair.colliders[1]) < approach.closing();
        if is_close {
            (pair.last_pose, pair.outdated) = (now, true);
            self.collide(pair, self.bodies_of(pair), approach, contact, buffers);
        }
        is_close
    }

    fn collide(
        &self,
        pair: &mut Pair,
        bodies: [&RigidBody; 2],
        approach: Approach,
        contact: &mut Contact,
        buffers: &mut Buffers,
    ) {
        let (base, closing) = (base_margin(pair.size), approach.closing());
        let is_fast = closing > FAST * pair.size;
        // A sweep finds only the first touch. A thin shape that topples must also see where its far edge will land.
        let reach = FAST * pair.size + if pair.near { 2.0 * pair.swings[0].max(pair.swings[1]) } else { 0.0 };
        let margin = base + if is_fast && !pair.near { pair.size } else { closing.min(reach) };
        let placed = pair.colliders.map(|collider| self.colliders.placed(collider));
        let site = Site::new([placed[0].pose, placed[1].pose], bodies.map(RigidBody::centre_of_mass));
        let distance = self.find_manifolds(pair, &site, margin, buffers);
        pair.clearance = if buffers.manifolds.is_empty() { distance.max(margin) } else { margin };

        // A manifold that the bodies cannot close in this step would only cost the solver time.
        let travel = site.poses[0].rotation.inverse_transform_vector(&approach.travel);
        buffers.manifolds.retain(|manifold| {
            let gap = manifold.gap();
            let kept = gap < base + (-travel.dot(&manifold.normal)).max(0.0) + approach.extra;
            pair.clearance = if kept { pair.clearance } else { pair.clearance.min(gap) };
            kept
        });
        if buffers.manifolds.is_empty() && !pair.near && !is_fast {
            return;
        }

        if !pair.has_surface {
            surface::mix(pair, self.colliders);
        }
        buffers.writer.begin(contact);
        self.add_checked(pair, bodies, site, approach, contact, buffers);
        if is_fast && closing + base > margin {
            pair.outdated = true;
            self.add_swept(pair, bodies, contact, buffers);
        }
        if pair.rich {
            surface::enrich(contact, pair, self.colliders, bodies, self.whole_step);
        }
        buffers.writer.carry_forces(contact);
        pair.parts = contact.first().map_or(pair.parts, |patch| patch.parts);
        pair.near = !contact.is_empty();
        pair.kind = match contact.as_slice() {
            [patch] => Some(PatchKind::of(patch)),
            _ => None,
        };
    }

    /// Returns a lower bound on the distance, in m, if there are none.
    pub fn find_manifolds(&self, pair: &mut Pair, site: &Site, margin: f32, buffers: &mut Buffers) -> f32 {
        let [a, b] = pair.colliders.map(|collider| self.colliders.placed(collider));
        let Buffers { scratch, manifolds, .. } = buffers;
        manifolds.clear();
        let distance = collide(&a.shape, &b.shape, &site.relative, margin, &mut pair.cache, scratch, manifolds);
        if manifolds.iter().any(|manifold| manifold.near_edge) && self.is_immovable(a) {
            // The neighbours are where the step began, so the mover is put where it lies beside the first collider.
            let pose = if a.fixed { site.poses[1] } else { a.pose.then(&site.relative) };
            let neighbours = self.immovable_near(pair, seam_bounds(manifolds, [a, b], site, &pose));
            let neighbours = neighbours.iter().map(|&index| self.colliders.placed(index));
            let neighbours = neighbours.map(|other| (&other.shape, other.pose.relative(&pose)));
            manifolds.retain_mut(|manifold| {
                smooth_seam(manifold, &a.shape, &b.shape, &site.relative, margin, neighbours.clone(), scratch)
            });
            return 0.0;
        }
        distance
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
        found.sort_unstable();
        found
    }
}

/// A box around all the places at which [`smooth_seam`] may look for a neighbour, when `b` is at `pose`. They lie
/// within a gap, a size and a few tolerances of the points, however large the mover is.
fn seam_bounds(manifolds: &[Manifold], [a, b]: [&Placed; 2], site: &Site, pose: &Pose) -> [Point; 2] {
    let (outer, apart) = (a.shape.outer_radius().min(b.shape.outer_radius()), site.relative.translation.vector);
    let slack = size_of(a).min(size_of(b)) + 1e-3 * outer + 1e-5 * apart.norm();
    let points = manifolds.iter().filter(|manifold| manifold.near_edge).flat_map(Manifold::points);
    points.fold([f64::MAX, f64::MIN].map(|x| Point::new(x, x, x)), |[min, max], point| {
        let at = pose.to_world(site.relative.rotation.inverse_transform_vector(&(point.position - apart)));
        let reach = Vector::repeat(point.gap.abs() + slack).cast::<f64>();
        [min.inf(&(at - reach)), max.sup(&(at + reach))]
    })
}
