//! The poses and velocities of the bodies that moved.

use std::cell::Cell;
use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemChangeTick;
use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world::{BodyKind, BodyRef, Pose};

use crate::Physics;
use crate::changes::{Changes, Pending};
use crate::components::*;
use crate::frame::{Frame, Placement, Tree};
use crate::interpolation::{Easing, Move};
use crate::ledger::Tracked;

const RUN: usize = 128;

type States<'w, 's> = Query<
    'w,
    's,
    (
        &'static mut Transform,
        Option<&'static mut Position>,
        Option<(&'static mut LinearVelocity, &'static mut AngularVelocity)>,
        Option<&'static ChildOf>,
        Has<NoInterpolation>,
        Entity,
    ),
    Allow<Disabled>,
>;

impl Tree for States<'_, '_> {
    fn parent(&self, entity: Entity) -> Option<Entity> {
        self.get(entity).ok()?.3.map(ChildOf::parent)
    }

    fn has_transform(&self, entity: Entity) -> bool {
        self.contains(entity)
    }

    fn local(&self, entity: Entity) -> (Transform, Option<DVec3>) {
        self.get(entity).map_or(default(), |(transform, position, ..)| (*transform, position.map(|it| it.0)))
    }
}

pub fn write_bodies(
    mut physics: ResMut<Physics>,
    mut easing: ResMut<Easing>,
    mut pending: ResMut<Pending>,
    mut states: States,
    children: Query<&Children, (With<Tracked>, Allow<Disabled>)>,
    tick: SystemChangeTick,
) {
    let (origin, easing) = (physics.origin, &mut *easing);
    easing.moves.clear();
    (easing.written, pending.own_ticks[0]) = (tick.this_run(), tick.this_run());
    let (mut run, mut parented, mut bearers) = (Vec::new(), Vec::new(), Vec::new());
    for space in physics.spaces_mut().filter(|space| space.has_stepped) {
        let (engine, book) = (&space.engine, &mut space.book);
        for body in std::mem::take(&mut book.driven).into_iter().filter_map(|id| engine.body(id).ok()) {
            if let Some(Ok((_, _, velocities, ..))) = book.entity(body.user_data()).map(|entity| states.get_mut(entity))
            {
                Motion::of(&body).write_velocities(velocities);
            }
        }
        // Reading a run of bodies before writing any lets the processor wait for several at once.
        let mut moved = engine.moved_bodies().peekable();
        while moved.peek().is_some() {
            run.clear();
            for body in moved.by_ref().take(RUN) {
                run.push(Motion::of(&body));
                if body.kind() == BodyKind::Kinematic {
                    book.driven.push(body.id());
                }
            }
            let current = Cell::new(&run[0]);
            let slots = run.iter().filter_map(|motion| book.slot(motion.user_data).inspect(|_| current.set(motion)));
            let entities =
                slots.inspect(|slot| bearers.extend(slot.has_riders.then_some(slot.entity))).map(|slot| slot.entity);
            let mut found = states.iter_many_mut(entities);
            while let Some((transform, position, velocities, parent, is_plain, entity)) = found.fetch_next() {
                let motion = current.get();
                motion.write_velocities(velocities);
                if let Some(mut position) = position {
                    position.0 = motion.pose.position.into();
                }
                match parent {
                    None => easing.write(entity, transform, Placement::from_origin(motion.pose, origin), is_plain),
                    Some(_) => parented.push((entity, motion.pose)),
                }
            }
        }
    }
    let riders = find_riders(&bearers, &children);
    let soft = carry(&riders, &physics, &mut parented, &mut pending);
    write_parented(parented, !bearers.is_empty(), origin, &mut states, easing);
    for entity in soft {
        let (frame, index) = (states.frame_of(entity, origin), physics.track(entity));
        physics.ledger.links.get_mut(index).soft.iter_mut().for_each(|(_, last)| *last = Arc::new(frame));
    }
    if !easing.departures.is_empty() {
        for step in &mut easing.moves {
            step.from = easing.departures.get(&step.entity).copied().unwrap_or(step.from);
        }
        easing.departures.clear();
    }
}

struct Motion {
    user_data: u64,
    pose: Pose,
    velocity: Vec3,
    spin: Vec3,
}

impl Motion {
    #[inline]
    fn of(body: &BodyRef<'_>) -> Self {
        Self {
            user_data: body.user_data(),
            pose: body.pose(),
            velocity: body.velocity().into(),
            spin: body.angular_velocity().into(),
        }
    }

    #[inline]
    fn write_velocities(&self, own: Option<(Mut<LinearVelocity>, Mut<AngularVelocity>)>) {
        if let Some((mut velocity, mut spin)) = own {
            (velocity.0, spin.0) = (self.velocity, self.spin);
        }
    }
}

impl Easing {
    #[inline]
    fn write(&mut self, entity: Entity, mut transform: Mut<Transform>, to: Placement, is_plain: bool) {
        if self.is_enabled && !is_plain {
            self.moves.push(Move { entity, from: Placement::of(&transform), to });
        }
        to.write(&mut transform);
    }
}

/// Every descendant of the bodies that moved and have riders, once.
fn find_riders(bearers: &[Entity], children: &Query<&Children, (With<Tracked>, Allow<Disabled>)>) -> Vec<Entity> {
    let mut riders: Vec<Entity> = bearers.iter().flat_map(|&bearer| children.iter_descendants(bearer)).collect();
    riders.sort_unstable();
    riders.dedup();
    riders
}

/// A dynamic rider stays where it is in the world, so its transform must change. Any other keeps its transform, and is
/// brought along by the next sync. A soft body does neither, and those are returned.
fn carry(
    riders: &[Entity],
    physics: &Physics,
    parented: &mut Vec<(Entity, Pose)>,
    pending: &mut Pending,
) -> Vec<Entity> {
    let mut soft = Vec::new();
    if !riders.is_empty() {
        parented.retain(|(entity, _)| riders.binary_search(entity).is_err());
    }
    for &entity in riders {
        let Some(link) = physics.link(entity) else { continue };
        match link.body.and_then(|_| physics.body(entity)) {
            Some(body) if body.kind() == BodyKind::Dynamic => parented.push((entity, body.pose())),
            Some(_) => pending.changes.push((entity, Changes::TRANSFORM)),
            None if link.water.is_some() => pending.changes.push((entity, Changes::WATER)),
            None => {}
        }
        soft.extend(link.soft.as_ref().map(|_| entity));
    }
    soft
}

fn write_parented(
    mut bodies: Vec<(Entity, Pose)>,
    may_nest: bool,
    origin: DVec3,
    states: &mut States,
    easing: &mut Easing,
) {
    if may_nest {
        bodies.sort_by_cached_key(|&(entity, _)| states.lineage(entity).count());
    }
    // Most have the parent of the one before.
    let mut last: Option<(Entity, Frame)> = None;
    for (entity, pose) in bodies {
        let Some(parent) = states.parent(entity) else { continue };
        let known = last.filter(|&(known, _)| known == parent);
        let (_, frame) = last.insert(known.unwrap_or_else(|| (parent, states.frame_of(parent, origin))));
        let to = frame.placement(pose);
        // Under a parent with a scale of zero, no transform would be right.
        if let Ok((transform, .., is_plain, _)) = states.get_mut(entity)
            && to.translation.is_finite()
        {
            easing.write(entity, transform, to, is_plain);
        }
    }
}
