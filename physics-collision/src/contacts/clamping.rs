//! Motion clamping: a body that has passed into something is put back to its time of impact, with all that it is joined to.

use std::cell::{LazyCell, OnceCell};

use physics_constraints::roles::Joints;
use physics_core::internal::{Id, Portable};
use physics_core::math::{offset, rotation_by};
use physics_core::{BodyKind, BodySet, Point, Vector};
use smallvec::SmallVec;

use super::ContactSet;
use super::assembly::{Assembly, Encounter};
use super::continuous::Start;
use crate::Impact;
use crate::broad_phase::Aabb;
use crate::internal::{Motion, Sweep, time_of_impact};
use crate::lists::sort_indices;
use crate::shape::convert::{pack, unpack};

/// Where a body's motion is to end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clamp {
    body: u32,
    /// Of the step.
    share: f32,
    /// How far the place that it meets moves in the rest of the step, in m. It is carried along.
    carry: Vector,
    /// Whether it has met another island in a slice. No contact can stop it until the next step, so it waits there.
    waits: bool,
}

/// What a body is swept against.
#[derive(Clone, Copy, Default)]
pub(super) struct Targets {
    pub immovable: bool,
    pub dynamic: bool,
    /// In a slice, the dynamic bodies that take no part in it. They are taken to stand still.
    pub other_islands: bool,
}

impl ContactSet {
    /// Adds to `clamps` where a body first met something, if it did, and where it has pushed what is far lighter.
    pub(super) fn sweep(
        &self,
        start: &Start,
        step: f32,
        targets: Targets,
        bodies: &BodySet,
        joints: &dyn Joints,
        clamps: &mut Vec<Clamp>,
    ) {
        let index = start.body.index();
        let (body, mut first, mut pushed) = (&bodies[index], None::<Clamp>, SmallVec::<[_; 2]>::new());
        let (is_joined, assembly) = (!joints.joined_to(index, bodies).is_empty(), OnceCell::new());
        let margin = Vector::repeat(body.reach()).cast::<f64>();
        let (min, max) =
            (start.centre.inf(&body.centre_of_mass()) - margin, start.centre.sup(&body.centre_of_mass()) + margin);
        let meets_dynamic = targets.dynamic || targets.other_islands;
        let others = self.colliders_near(min, max, meets_dynamic || self.table.has_kinematic);
        let travel = offset(start.centre, body.centre_of_mass());
        let own: SmallVec<[_; 8]> = (self.solid_motions(index, step, bodies))
            .map(|(collider, motion)| {
                let turning = self.swept_box(collider, &Motion { travel: Vector::zeros(), ..motion });
                (collider, motion, OnceCell::new(), turning)
            })
            .collect();
        for &other in &others {
            let target = self.colliders.placed(other);
            let Some(owner) = target.owner.map(Id::index).filter(|&owner| owner != index) else { continue };
            let is_dynamic = bodies[owner].kind() == BodyKind::Dynamic;
            let is_target = match (is_dynamic, bodies.keeps_time(owner)) {
                (true, keeps_time) => targets.dynamic || targets.other_islands && !keeps_time,
                (false, keeps_time) => targets.immovable && (keeps_time || bodies[owner].is_stopped()),
            };
            if !is_target {
                continue;
            }
            let waits = |start: &Start| !start.is_left(&bodies[owner]) && start.velocity != Vector::zeros();
            if is_dynamic && self.continuous.of(owner).is_some_and(waits) {
                continue;
            }
            let theirs = self.motion_of(other, owner, step, bodies);
            let region = self.swept_box(other, &Motion { travel: theirs.travel - travel, ..theirs });
            let encounter = LazyCell::new(|| match is_dynamic && !body.is_bullet() {
                true => assembly.get_or_init(|| Assembly::of(index, bodies, joints)).meet(owner, bodies, joints),
                false => Encounter::Stop,
            });
            let is_met = |own: u32| self.stops(own, other) && *encounter != Encounter::Pass;
            let near = own.iter().filter(|own| own.3.overlaps(&region) && is_met(own.0));
            for &(collider, ref motion, ref depth, _) in near {
                // A limb that only grazes something is no reason to hold up the whole articulation.
                let resting = depth.get_or_init(|| self.table.depth_of(collider, bodies)).or(is_joined.then_some(0.0));
                let (placed, until) = (self.colliders.placed(collider), first.map_or(1.0, |clamp| clamp.share));
                let sweep = Sweep { gap: 0.0, until, resting: resting.or(is_dynamic.then_some(0.0)) };
                let impact = time_of_impact(&placed.shape, motion, &target.shape, &theirs, sweep);
                let Some(impact) = impact.filter(|impact| impact.fraction < until) else { continue };
                if *encounter == Encounter::Push {
                    // A swung body's path bows out from the chord that was swept, so another part of its face meets the other.
                    let share = impact.fraction;
                    let bow = (start.velocity - body.velocity()) * (step * share * (1.0 - share) / 2.0);
                    let aside = bow - impact.normal * bow.dot(&impact.normal);
                    pushed.push((owner, share, *motion, theirs.at(share).to_world(theirs.centre), aside));
                } else {
                    let (carry, waits) = (carry_of(&theirs, &impact), is_dynamic && !bodies.keeps_time(owner));
                    first = Some(Clamp { body: index, share: impact.fraction, carry, waits });
                }
            }
        }
        let end = first.map_or(1.0, |clamp| clamp.share);
        let pushes = pushed.into_iter().filter(|push| push.1 < end).map(|(body, share, motion, centre, aside)| {
            let carry = offset(centre, motion.at(end).to_world(motion.at(share).to_local(centre - aside.cast())));
            Clamp { body, share, carry, waits: false }
        });
        clamps.extend(
            first
                .into_iter()
                .chain(pushes)
                .map(|clamp| Clamp { carry: self.clear_carry(clamp, step, bodies), ..clamp }),
        );
    }

    /// A body's solid colliders, each with its motion in this step.
    fn solid_motions(&self, body: u32, step: f32, bodies: &BodySet) -> impl Iterator<Item = (u32, Motion)> {
        let is_solid =
            |&&collider: &&u32| !self.colliders.placed(collider).sensor && self.colliders.placed(collider).is_active();
        let solids = self.attached[body as usize].colliders.iter().filter(is_solid);
        solids.map(move |&collider| (collider, self.motion_of(collider, body, step, bodies)))
    }

    /// A clamp's carry, cut short where it would take its body into anything that cannot give way.
    fn clear_carry(&self, Clamp { body, share, carry, .. }: Clamp, step: f32, bodies: &BodySet) -> Vector {
        if carry == Vector::zeros() {
            return carry;
        }
        let (mut until, mut cleared) = (1.0, carry);
        for (collider, motion) in self.solid_motions(body, step, bodies) {
            let carried = Motion { travel: carry, ..Motion::still(motion.at(share)) };
            let Aabb { min, max } = self.swept_box(collider, &carried);
            let [min, max] = [min, max].map(|corner| Point::from(unpack(corner).cast()));
            for other in self.colliders_near(min, max, self.table.has_kinematic) {
                let [own, wall] = [collider, other].map(|index| self.colliders.placed(index));
                let owner = wall.owner.map(Id::index).filter(|&owner| bodies[owner].kind() != BodyKind::Dynamic);
                let Some(owner) = owner.filter(|_| self.stops(collider, other)) else { continue };
                let (whole, left) = (self.motion_of(other, owner, step, bodies), 1.0 - share);
                let rest =
                    Motion { start: whole.at(share), travel: whole.travel * left, turn: whole.turn * left, ..whole };
                let sweep = Sweep { gap: 0.0, until, resting: Some(0.0) };
                if let Some(impact) = time_of_impact(&own.shape, &carried, &wall.shape, &rest, sweep) {
                    (until, cleared) = (impact.fraction, carry * impact.fraction + carry_of(&rest, &impact));
                }
            }
        }
        cleared
    }

    /// The fixed colliders in a box in rising order, and if `with_moving` the others that may reach it in this step.
    fn colliders_near(&self, min: Point, max: Point, with_moving: bool) -> SmallVec<[u32; 32]> {
        let mut found = SmallVec::new();
        self.colliders.fixed_in_box(min, max, |other| found.push(other));
        if with_moving {
            self.colliders.headed_for(min, max, |other| found.push(other));
        }
        // The order of the trees is no part of a world's state.
        sort_indices(&mut found);
        found
    }

    /// A box that holds a collider all through a motion.
    fn swept_box(&self, collider: u32, motion: &Motion) -> Aabb {
        let shape = &self.colliders.placed(collider).shape;
        if shape.is_plane() {
            return Aabb::EVERYTHING;
        }
        let swing = motion.turn.norm().min(2.0) * (motion.centre.norm() + shape.outer_radius());
        Aabb::of(shape, &motion.start).swept(pack(motion.travel)).padded(swing + 0.01 * shape.size())
    }

    /// Clamps the motion of each assembly of joined bodies to the earliest share that any of them called for.
    pub(super) fn clamp_motions(&mut self, step: f32, bodies: &mut BodySet, joints: &dyn Joints) {
        let (mut clamps, mut clamped) =
            (std::mem::take(&mut self.continuous.clamps), std::mem::take(&mut self.continuous.clamped));
        let waiting = self.slices.waiting.len();
        self.slices.waiting.extend(clamps.iter().filter(|clamp| clamp.waits).map(|clamp| clamp.body));
        let held = |&body: &u32| Clamp { body, share: 0.0, carry: Vector::zeros(), waits: true };
        clamps.extend(self.slices.waiting[..waiting].iter().map(held));
        clamps.sort_unstable_by(|a, b| a.share.order(&b.share).then(a.body.cmp(&b.body)));
        if !clamps.is_empty() {
            self.continuous.is_clamped.resize(bodies.places(), false);
        }
        for clamp in clamps.drain(..) {
            let (mut next, is_clamped) = (clamped.len(), &mut self.continuous.is_clamped);
            let mut is_new = |&body: &u32| !std::mem::replace(&mut is_clamped[body as usize], true);
            let first = next;
            clamped.extend([clamp.body].into_iter().filter(&mut is_new));
            while let Some(&member) = clamped.get(next) {
                clamped.extend(joints.joined_to(member, bodies).into_iter().filter(&mut is_new));
                next += 1;
            }
            clamped[first..].iter().for_each(|&body| self.clamp_motion(Clamp { body, ..clamp }, step, bodies));
        }
        clamped.drain(..).for_each(|body| self.continuous.is_clamped[body as usize] = false);
        (self.continuous.clamps, self.continuous.clamped) = (clamps, clamped);
    }

    fn clamp_motion(&mut self, Clamp { body: index, share, carry, .. }: Clamp, step: f32, bodies: &mut BodySet) {
        let (Some(start), body) = (self.continuous.of(index), &bodies[index]) else { return };
        let carry = carry.component_mul(&body.linear_factor()).cast::<f64>();
        let centre = start.centre + (body.centre_of_mass() - start.centre) * f64::from(share) + carry;
        let mut rotation = rotation_by(start.turn(body, step) * share) * start.rotation;
        rotation.renormalize_fast();
        let spin = match body.angular_factor().min() == 1.0 {
            true => body.inertia().carry_spin(body.angular_velocity(), body.rotation(), rotation),
            false => body.angular_velocity(),
        };
        let pull = (self.continuous.gravity * body.gravity_scale()).component_mul(&body.linear_factor());
        bodies.set_motion(index, before_fall(body.velocity(), pull, offset(centre, body.centre_of_mass())), spin);
        bodies.place_centre(index, centre, rotation);
        self.attached[index as usize].colliders.iter().for_each(|&collider| self.table.outdate(collider));
    }

    /// Whether `other` is solid to `collider`. A hooked one is, unless the hook has let this collider through.
    fn stops(&self, collider: u32, other: u32) -> bool {
        let (own, target) = (self.colliders.placed(collider), self.colliders.placed(other));
        let pairs = || self.table.pairs_of(collider).iter().map(|&pair| &self.table.pairs[pair as usize]);
        let is_waived = (own.hooked || target.hooked)
            && pairs().any(|pair| pair.waived == Some(true) && pair.colliders.contains(&other));
        !target.sensor && !is_waived && self.colliders.may_pair(collider, other) && !self.ignores([collider, other])
    }
}

/// How far the place of an impact goes with a `motion` in the rest of that, in m.
fn carry_of(motion: &Motion, &Impact { fraction, point, .. }: &Impact) -> Vector {
    match motion.travel == Vector::zeros() && motion.turn == Vector::zeros() {
        true => Vector::zeros(),
        false => offset(point, motion.at(1.0).to_world(motion.at(fraction).to_local(point))),
    }
}

/// What a `velocity` was before a fall of `drop` m under a `pull` in m/s². A body that is put back up with the speed of its
/// fall would gain energy.
fn before_fall(velocity: Vector, pull: Vector, drop: Vector) -> Vector {
    let Some(down) = pull.try_normalize(f32::MIN_POSITIVE) else { return velocity };
    let (speed, gained) = (velocity.dot(&down).max(0.0), 2.0 * pull.dot(&drop).max(0.0));
    velocity - down * (speed - (speed * speed - gained).max(0.0).sqrt())
}
