//! All the bodies of a simulation, and which of them are awake.

mod focus;
mod rebuild;

use std::ops::{Index, IndexMut};

pub use rebuild::Progress;

use super::sleep::Rest;
use super::state::Drive;
use super::{Body, BodyKind, BodyMut, MassSource, RigidBody};
use crate::arena::Arena;
use crate::check::Check;
use crate::id::Id;
use crate::index_set::IndexSet;
use crate::keep::{CloneInPlace, Keep};
use crate::lanes::prefetch;
use crate::math::{offset, rotation_by, turn_of};
use crate::scheduler::Padded;
use crate::{BodyId, Error, MassProperties, Point, Pose, Result, Rotation, Vector, Workers};
use focus::Focus;

/// A body began or ceased to be moved by steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
pub struct Change {
    /// It may have been removed since.
    pub body: BodyId,
    /// Which of the two.
    pub moving: bool,
    /// Whether it was waking or falling asleep, and not being added, disabled or the like.
    pub by_sleep: bool,
}

/// The fewest bodies that are worth handing to another thread, for a few dozen operations on each.
pub const BODY_GRAIN: usize = 96;

/// How many bodies back a new one looks for another with which to share its mass.
const RECENT: usize = 12;

/// Rigid bodies under their ids. Fixed and sleeping ones cost a step nothing.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub struct BodySet {
    bodies: Arena<BodyId, RigidBody>,
    #[keep(scratch)]
    focus: Focus,
    #[keep(derived)]
    dynamic: IndexSet,
    #[keep(derived)]
    kinematic: IndexSet,
    changes: Vec<Change>,
    #[keep(derived)]
    proxies: usize,
}

impl BodySet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a body. A dynamic one needs a mass.
    pub fn insert(&mut self, body: Body) -> Result<BodyId> {
        self.insert_with(&body, MassProperties::default())
    }

    /// Takes a body out, and wakes those that fell asleep with it.
    pub fn remove(&mut self, id: BodyId) -> Result<()> {
        self.stop(self.index_of(id)?);
        self.bodies.remove(id).map(drop)
    }

    /// Reads a body.
    #[inline]
    pub fn get(&self, id: BodyId) -> Result<&RigidBody> {
        self.index_of(id).map(|index| &self[index])
    }

    /// Changes a body.
    pub fn get_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>> {
        self.index_of(id).map(|_| BodyMut { set: self, id })
    }

    /// Every body, in an order that depends only on the calls made so far.
    pub fn iter(&self) -> impl Iterator<Item = (BodyId, &RigidBody)> {
        self.bodies.iter().filter(|(_, body)| !body.proxy)
    }

    /// How many bodies there are.
    pub fn len(&self) -> usize {
        self.bodies.len() - self.proxies
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Teleports a body, which keeps its velocity. Says whether the pose was a new one.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<bool> {
        let check = Check(id);
        let index = self.index_of(id)?;
        let body = &mut self[index];
        if body.pose() == Pose::new(check.point("position", pose.position)?, check.rotation("rotation", pose.rotation)?)
        {
            return Ok(false);
        }
        (body.position, body.rotation, body.centre) = (pose.position, pose.rotation, pose.to_world(body.local_centre));
        self.disturb(id.index());
        Ok(true)
    }
}

#[doc(hidden)]
impl BodySet {
    /// Adds a body whose colliders have this mass between them.
    pub fn insert_with<C>(&mut self, body: &Body<C>, colliders: MassProperties) -> Result<BodyId> {
        Self::check(body, colliders).map(|mass| self.insert_checked(body, mass))
    }

    /// Refuses a body that cannot be added, and returns its mass.
    pub fn check<C>(body: &Body<C>, colliders: MassProperties) -> Result<Option<MassProperties>> {
        body.validate()?;
        let mass = body.mass.resolve(colliders, "body")?;
        require_mass("body", body.kind, mass.is_some()).map(|()| mass)
    }

    /// Adds a body with the mass that [`check`](Self::check) gave.
    /// Makes room for `additional` more bodies.
    pub fn reserve(&mut self, additional: usize) {
        self.bodies.reserve(additional);
    }

    pub fn insert_checked<C>(&mut self, body: &Body<C>, mass: Option<MassProperties>) -> BodyId {
        let mut state = RigidBody::new(body, mass);
        let mut recent = self.bodies.places().iter().rev().take(RECENT).flatten();
        if let Some(alike) = recent.find(|other| other.seldom == state.seldom) {
            state.seldom = alike.seldom.clone();
        }
        let id = self.bodies.insert(state);
        self[id.index()].next_sleeper = id.index();
        if body.asleep && body.kind == BodyKind::Dynamic {
            self.put_to_sleep(&[id.index()]);
        } else {
            self.start(id.index(), false);
        }
        id
    }

    /// Adds a body that stands for a group of particles in the islands, and returns its index. No id names it.
    pub fn insert_proxy(&mut self) -> Result<u32> {
        let index = self.insert(Body::dynamic().mass(1.0).gravity_scale(0.0))?.index();
        self[index].proxy = true;
        self.proxies += 1;
        Ok(index)
    }

    pub fn remove_proxy(&mut self, index: u32) -> Result<()> {
        self.stop(index);
        self.proxies -= 1;
        self.bodies.remove(self.id_at(index)).map(drop)
    }

    /// Sets what was given of a body's mass and what its colliders have. If that leaves no mass at all, the
    /// body keeps the one it had. Its material keeps its velocity, though the centre may move.
    pub fn set_mass(&mut self, id: BodyId, source: MassSource, colliders: MassProperties) -> Result<()> {
        let body = self.bodies.get_mut(id)?;
        let mass = source.resolve(colliders, id)?.or(body.seldom.mass);
        body.seldom_mut().source = source;
        if std::mem::replace(&mut body.seldom_mut().mass, mass) != mass {
            self.recentre(id.index());
            self.disturb(id.index());
        }
        Ok(())
    }

    pub fn set_kind(&mut self, id: BodyId, kind: BodyKind) -> Result<()> {
        require_mass(id, kind, self.get(id)?.seldom.mass.is_some())?;
        self.stop(id.index());
        let body = &mut self[id.index()];
        (body.kind, body.seldom_mut().drive) = (kind, Drive::Velocity);
        if kind == BodyKind::Fixed {
            (body.velocity, body.angular_velocity) = (Vector::zeros(), Vector::zeros());
        }
        self.recentre(id.index());
        self.start(id.index(), false);
        Ok(())
    }

    pub fn set_enabled(&mut self, index: u32, enabled: bool) {
        self.stop(index);
        self[index].enabled = enabled;
        self.start(index, false);
    }

    pub fn set_reach(&mut self, index: u32, reach: f32) {
        self[index].reach = reach;
    }

    #[inline]
    pub fn index_of(&self, id: BodyId) -> Result<u32> {
        self.bodies.index_of(id).and_then(|index| if self[index].proxy { Err(Error::stale(id)) } else { Ok(index) })
    }

    #[inline]
    pub fn id_at(&self, index: u32) -> BodyId {
        self.bodies.id_at(index)
    }

    /// Starts to fetch what collision reads of a body.
    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        let body = self.bodies.places().as_ptr().wrapping_add(index as usize);
        prefetch(body.wrapping_byte_add(std::mem::offset_of!(RigidBody, centre)).cast::<[u8; 65]>());
    }

    /// Starts to fetch what a solve reads of a body.
    #[inline(always)]
    pub fn prefetch_for_solve(&self, index: u32) {
        let body = self.bodies.places().as_ptr().wrapping_add(index as usize);
        prefetch(body.wrapping_byte_add(std::mem::offset_of!(RigidBody, inertia)).cast::<[u8; 129]>());
    }

    /// One more than the highest index in use.
    pub fn places(&self) -> usize {
        self.bodies.places().len()
    }

    /// Wakes a body's island, and makes the body start its wait for sleep again.
    pub fn disturb(&mut self, index: u32) {
        let body = &mut self[index];
        body.rest = Rest::default();
        if !body.awake {
            self.wake(index);
        }
    }

    /// Wakes a body and all that fell asleep with it. Says whether it was asleep.
    pub fn wake(&mut self, index: u32) -> bool {
        let asleep = self[index].is_asleep();
        let mut next = index;
        loop {
            self[next].frozen = false;
            self.start(next, asleep);
            next = std::mem::replace(&mut self[next].next_sleeper, next);
            if next == index {
                return asleep;
            }
        }
    }

    pub fn wake_all(&mut self) {
        for index in 0..self.places() as u32 {
            if self.bodies.places()[index as usize].is_some() {
                self.disturb(index);
            }
        }
    }

    /// Stops awake dynamic bodies, as one island that wakes together.
    pub fn put_to_sleep(&mut self, island: &[u32]) {
        for (&index, &next) in island.iter().zip(island.iter().cycle().skip(1)) {
            self.mark(index, false, true);
            let body = &mut self[index];
            (body.velocity, body.angular_velocity) = (Vector::zeros(), Vector::zeros());
            (body.rest, body.next_sleeper, body.step_load) = (Rest::default(), next, [Vector::zeros(); 2]);
        }
    }

    /// Holds awake dynamic bodies as they are, as one island that resumes together when it is woken.
    pub fn freeze(&mut self, island: &[u32]) {
        for (&index, &next) in island.iter().zip(island.iter().cycle().skip(1)) {
            self.mark(index, false, false);
            let body = &mut self[index];
            (body.frozen, body.next_sleeper, body.step_load) = (true, next, [Vector::zeros(); 2]);
        }
    }

    /// The changes since they were last cleared, oldest first.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub fn clear_changes(&mut self) {
        self.changes.clear();
    }

    /// Brings the two lists of moving bodies up to date.
    pub fn refresh_lists(&mut self) {
        self.dynamic.refresh();
        self.kinematic.refresh();
    }

    /// The awake dynamic bodies, in rising order.
    #[inline]
    pub fn awake(&self) -> &[u32] {
        if self.focus.is_set() { &self.focus.dynamic } else { self.dynamic.list() }
    }

    /// The moving kinematic bodies, in rising order.
    #[inline]
    pub fn driven(&self) -> &[u32] {
        if self.focus.is_set() { &self.focus.kinematic } else { self.kinematic.list() }
    }

    /// Gives kinematic bodies the velocity that reaches their target in `step` s, and stops those that have none.
    pub fn aim_kinematic(&mut self, step: f32) {
        // A panic may have cut the last step short.
        self.focus.dynamic.clear();
        self.kinematic.refresh();
        for place in 0..self.driven().len() {
            let index = self.driven()[place];
            let body = &mut self[index];
            let target = match body.seldom.drive {
                Drive::Velocity => None,
                Drive::Toward(target) => Some(target),
                Drive::Arrived => Some(body.pose()),
            };
            if let Some(target) = target {
                body.velocity = offset(body.position, target.position) / step;
                let turns = target.rotation != body.rotation;
                let turn = if turns { turn_of(target.rotation * body.rotation.inverse()) } else { Vector::zeros() };
                body.angular_velocity = turn / step;
            }
            if body.is_still() {
                body.seldom_mut().drive = Drive::Velocity;
                self.mark(index, false, false);
            }
        }
        self.refresh_lists();
    }

    /// Carries the kinematic bodies along their paths for `step` s.
    pub fn advance_kinematic(&mut self, step: f32) {
        for place in 0..self.driven().len() {
            let index = self.driven()[place];
            let body = &mut self.bodies[index];
            if let Drive::Toward(target) = body.seldom.drive {
                body.place_centre(target.position, target.rotation);
                body.seldom_mut().drive = Drive::Arrived;
                continue;
            }
            let mut rotation = rotation_by(body.angular_velocity * step) * body.rotation;
            rotation.renormalize_fast();
            body.place_centre(body.centre + body.velocity.cast() * f64::from(step), rotation);
        }
    }

    /// Calls `job` on each awake dynamic body, or `only` on some in rising order. The outputs are in the order of the bodies.
    pub fn for_awake<O: Default + Send>(
        &mut self,
        only: Option<&[u32]>,
        workers: &Workers<'_>,
        outputs: &mut Vec<Padded<O>>,
        job: impl Fn(u32, &mut RigidBody, &mut O) + Sync,
    ) {
        let awake = only.unwrap_or(if self.focus.is_set() { &self.focus.dynamic } else { self.dynamic.list() });
        let bodies = self.bodies.some_places_mut(awake);
        _ = workers.for_indices(bodies, awake, BODY_GRAIN, outputs, move |index, place, output| {
            place.iter_mut().for_each(|body| job(index, body, output));
        });
    }

    pub fn place_centre(&mut self, index: u32, centre: Point, rotation: Rotation) {
        self[index].place_centre(centre, rotation);
    }

    /// Sets a body's velocities without waking anything.
    pub fn set_motion(&mut self, index: u32, velocity: Vector, angular_velocity: Vector) {
        let body = &mut self[index];
        (body.velocity, body.angular_velocity) = (velocity, angular_velocity);
    }

    fn recentre(&mut self, index: u32) {
        let body = &mut self[index];
        let before = body.centre;
        body.refresh_mass();
        body.velocity += body.angular_velocity.cross(&offset(before, body.centre));
    }

    fn start(&mut self, index: u32, by_sleep: bool) {
        let body = &self[index];
        let can_move = match body.kind {
            BodyKind::Dynamic => true,
            BodyKind::Kinematic => !body.is_still() || body.seldom.drive != Drive::Velocity,
            BodyKind::Fixed => false,
        };
        if body.enabled && can_move {
            self.mark(index, true, by_sleep);
        }
    }

    /// Takes a body out of its sleeping island, and out of the lists.
    fn stop(&mut self, index: u32) {
        self.wake(index);
        self.mark(index, false, false);
        self[index].rest = Rest::default();
    }

    fn mark(&mut self, index: u32, moving: bool, by_sleep: bool) {
        let body = &mut self.bodies[index];
        if std::mem::replace(&mut body.awake, moving) != moving {
            let list = if body.kind == BodyKind::Dynamic { &mut self.dynamic } else { &mut self.kinematic };
            list.set(index, moving);
            self.changes.push(Change { body: self.id_at(index), moving, by_sleep });
        }
    }
}

fn require_mass(item: impl std::fmt::Display, kind: BodyKind, has_mass: bool) -> Result<()> {
    if kind == BodyKind::Dynamic && !has_mass {
        return Err(Error::invalid(
            item,
            "mass",
            0,
            "above zero for a dynamic body: give it a mass or a solid collider",
        ));
    }
    Ok(())
}

#[doc(hidden)]
impl Index<u32> for BodySet {
    type Output = RigidBody;

    #[inline]
    fn index(&self, index: u32) -> &RigidBody {
        &self.bodies[index]
    }
}

#[doc(hidden)]
impl IndexMut<u32> for BodySet {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut RigidBody {
        &mut self.bodies[index]
    }
}
