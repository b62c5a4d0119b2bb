//! Rigid bodies, and the bodies of characters and of static colliders.

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world::nalgebra::Matrix3;
use physics_world::{Body, BodyId, BodyKind, MassProperties, Pose, Result};

use super::hierarchy::owner;
use super::worlds::{EVERYTHING, enter_own};
use super::{Item, Pass};
use crate::changes::Changes;
use crate::components::*;
use crate::frame::{Placement, Tree};
use crate::interpolation::Easing;

/// Makes, moves or removes the entity's body.
pub fn place(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let character = pass.get::<CharacterController>(item).copied();
    let is_wanted = character.is_some()
        || pass.has::<RigidBody>(item)
        || (pass.has::<Collider>(item) && owner(pass.ecs, item.entity) == item.entity);
    let Some(id) = pass.link(item).body else {
        keep_position_in_step(pass, item);
        return if is_wanted && enter_own(pass, item) { add(pass, item, character) } else { Ok(()) };
    };
    if !is_wanted {
        remove(pass, item.index);
        pass.remove_later::<Sleeping>(item.entity);
        keep_position_in_step(pass, item);
        return Ok(());
    }
    if let Err(error) = follow(pass, item, id) {
        pass.report(item, error);
        let (pose, origin) = (pass.engine(item).body(id)?.pose(), pass.physics.origin);
        // Left as it is, a bad transform would hide the entity, and be refused again with every edit.
        let placement = pass.ecs.placement(item.entity, pose, origin);
        if placement.translation.is_finite() && placement.rotation.is_finite() {
            pass.ecs.get_mut::<Transform>(item.entity).into_iter().for_each(|mut it| placement.write(&mut it));
        }
    }
    let position = pass.engine(item).body(id)?.position();
    pass.overwrite(item, Position(position.into()));
    if item.changes.contains(Changes::STRUCTURE) {
        if pass.link(item).character.is_some() != character.is_some() {
            remove(pass, item.index);
        }
        if enter_own(pass, item) && pass.link(item).body.is_none() {
            return add(pass, item, character);
        }
    }
    Ok(())
}

fn show_at_rest(pass: &mut Pass<'_>, item: Item) {
    pass.overwrite(item, LinearVelocity::default());
    pass.overwrite(item, AngularVelocity::default());
}

fn keep_position_in_step(pass: &mut Pass<'_>, item: Item) {
    if let Some(position) = pass.has::<Position>(item).then(|| pass.frame(item).position).filter(|it| it.is_finite()) {
        pass.overwrite(item, Position(position));
    }
}

fn add(pass: &mut Pass<'_>, item: Item, character: Option<CharacterController>) -> Result<()> {
    let (pose, data) = (pass.frame(item).pose(), pass.user_data(item));
    let is_static = pass.get::<RigidBody>(item).is_none_or(|&kind| kind == RigidBody::Static);
    let engine = pass.engine(item);
    let (body, character) = match character {
        Some(settings) => {
            let id = engine.add_character(settings.at(pose.position).user_data(data))?;
            (engine.character(id)?.body(), Some(id))
        }
        // A dynamic body needs a mass, and so begins as a kinematic one until it has its colliders.
        None => {
            let body = if is_static { Body::fixed() } else { Body::kinematic() };
            (engine.add_body(body.pose(pose).user_data(data))?, None)
        }
    };
    let link = pass.link_mut(item);
    (link.body, link.character) = (Some(body), character);
    pass.mark(item.entity, EVERYTHING - Changes::SOFT - Changes::RAGDOLL);
    if character.is_some() {
        pass.insert_later(item.entity, Position(pose.position.into()));
        pass.engine(item).body_mut(body)?.set_rotation(pose.rotation)?;
    }
    Ok(())
}

/// Takes out a body, with all that the engine has built on it. Its joints wait for another.
pub fn remove(pass: &mut Pass<'_>, index: u32) {
    let link = pass.physics.ledger.links.get_mut(index);
    let (world, body) = (link.world, link.body.take());
    (link.character, link.vehicle) = (None, None);
    let Some((space, body)) = pass.physics.space_mut(world).zip(body) else { return };
    let joints: Vec<Entity> =
        space.engine.joints_of(body).filter_map(|joint| space.book.entity(joint.user_data())).collect();
    space.engine.remove_body(body).ok();
    joints.into_iter().for_each(|joint| pass.mark(joint, Changes::JOINT | Changes::RETRY));
}

/// Moves a body to where its transform says. What still agrees with the body is left alone, with all its digits.
fn follow(pass: &mut Pass<'_>, item: Item, id: BodyId) -> Result<()> {
    let (now, (transform, position)) = (pass.engine(item).body(id)?.pose(), pass.ecs.local(item.entity));
    let (expected, wanted) = (pass.ecs.placement(item.entity, now, pass.physics.origin), pass.frame(item).pose());
    let is_teleported = item.changes.contains(Changes::POSITION)
        && position.is_some_and(|position| position.is_finite() && position != DVec3::from(now.position));
    let pose = Pose {
        position: if is_teleported || transform.translation != expected.translation {
            wanted.position
        } else {
            now.position
        },
        rotation: if transform.rotation != expected.rotation { wanted.rotation } else { now.rotation },
    };
    let was_sent = pass.physics.linked(item.entity).is_some_and(|(_, space)| space.book.sent.contains(&id));
    if pose == now && !was_sent {
        return Ok(());
    }
    if let Some(character) = pass.link(item).character {
        pass.engine(item).body_mut(id)?.set_rotation(pose.rotation)?;
        let mut character = pass.engine(item).character_mut(character)?;
        // Any edit sets it upright again.
        character.modify(|settings| settings)?;
        return if pose.position == now.position { Ok(()) } else { character.teleport(pose.position) };
    }
    let is_driven = pass.get(item) == Some(&RigidBody::Kinematic)
        && !item.changes.contains(Changes::STRUCTURE)
        && !pass.physics.is_paused_for(item.entity);
    let mut body = pass.engine(item).body_mut(id)?;
    if is_teleported || !is_driven || !body.is_enabled() {
        body.set_pose(pose)?;
        return if was_sent && body.kind() == BodyKind::Kinematic { body.set_target(pose) } else { Ok(()) };
    }
    body.set_target(pose)?;
    let world = pass.link(item).world;
    if let Some(space) = pass.physics.space_mut(world) {
        space.book.sent.insert(id);
    }
    note_departure(pass, item, expected);
    Ok(())
}

/// A body that `Update` moves is smooth already, and easing it would feed back into the game's next edit.
fn note_departure(pass: &mut Pass<'_>, item: Item, from: Placement) {
    let Some(written) = pass.ecs.entity(item.entity).get_change_ticks::<Transform>() else { return };
    let mut easing = pass.ecs.resource_mut::<Easing>();
    if written.is_changed(easing.tick_began, pass.period.now) {
        easing.departures.insert(item.entity, from);
    }
}

/// The entity's own body, unless that is a character's.
fn plain_body(pass: &Pass<'_>, item: Item) -> Option<BodyId> {
    pass.physics.ledger.links.get(item.index).filter(|link| link.character.is_none())?.body
}

pub fn set_mass_and_kind(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let Some(id) = plain_body(pass, item) else { return Ok(()) };
    let kind = match pass.get(item) {
        Some(RigidBody::Dynamic) => BodyKind::Dynamic,
        Some(RigidBody::Kinematic) => BodyKind::Kinematic,
        Some(RigidBody::Static) | None => BodyKind::Fixed,
    };
    if kind == BodyKind::Dynamic {
        set_mass(pass, item, id).unwrap_or_else(|error| pass.report(item, error));
    }
    let mut body = pass.engine(item).body_mut(id)?;
    let (was, position) = (body.kind(), body.position().into());
    let changed = body.set_kind(kind);
    if changed.is_err() {
        body.set_velocity(Vec3::ZERO).and(body.set_angular_velocity(Vec3::ZERO))?;
    } else if was != kind {
        pass.mark(item.entity, Changes::VELOCITY | Changes::SPIN | Changes::SETTINGS);
    }
    if kind != BodyKind::Fixed && !pass.has::<Position>(item) {
        pass.insert_later(item.entity, Position(position));
    }
    if was != kind {
        if kind == BodyKind::Fixed {
            show_at_rest(pass, item);
        }
        if !item.changes.contains(Changes::SLEEP) && pass.has::<Sleeping>(item) {
            pass.remove_later::<Sleeping>(item.entity);
        }
    }
    #[cfg(feature = "meshes")]
    if changed.is_err() && crate::meshes::awaits_colliders(pass.ecs, item.entity) {
        return Ok(());
    }
    changed
}

fn set_mass(pass: &mut Pass<'_>, item: Item, id: BodyId) -> Result<()> {
    let (entity, engine) = pass.split(item);
    let mut body = engine.body_mut(id)?;
    let (centre, moments) = (entity.get::<CenterOfMass>(), entity.get::<AngularInertia>());
    let before = body.mass_properties();
    let given = body.reset_mass().and_then(|()| {
        entity.get::<Mass>().map_or(Ok(()), |mass| body.set_mass(mass.0))?;
        let own = body.mass_properties();
        if (centre.is_none() && moments.is_none()) || own.mass() == 0.0 {
            return Ok(());
        }
        let centre = centre.map_or(own.centre(), |centre| centre.as_dvec3().into());
        let inertia = moments.map_or(own.inertia(), |moments| Matrix3::from_diagonal(&moments.as_dvec3().into()));
        body.set_mass_properties(MassProperties::new(own.mass(), centre, inertia))
    });
    if given.is_err() && before.mass() > 0.0 && before != body.mass_properties() {
        body.set_mass_properties(before)?;
    }
    given
}

/// One bad value does not keep the others from being set.
pub fn set_settings(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let link = pass.link(item);
    let Some(id) = link.body else { return Ok(()) };
    let (entity, engine) = pass.split(item);
    let mut body = engine.body_mut(id)?;
    body.set_enabled(!entity.contains::<RigidBodyDisabled>() && !entity.contains::<Disabled>());
    if body.kind() != BodyKind::Dynamic {
        return Ok(());
    }
    body.set_bullet(entity.contains::<Bullet>());
    body.set_can_sleep(!entity.contains::<SleepingDisabled>());
    if link.character.is_some() {
        return Ok(());
    }
    let locked = entity.get::<LockedAxes>().copied().unwrap_or_default();
    let outcomes = [
        body.set_gravity_scale(entity.get().map_or(1.0, |it: &GravityScale| it.0)),
        body.set_linear_damping(entity.get().map_or(0.0, |it: &LinearDamping| it.0)),
        body.set_angular_damping(entity.get().map_or(0.0, |it: &AngularDamping| it.0)),
        body.set_constant_force(entity.get().map_or(Vec3::ZERO, |it: &ConstantForce| it.0)),
        body.set_constant_torque(entity.get().map_or(Vec3::ZERO, |it: &ConstantTorque| it.0)),
        body.set_linear_factor(Vec3::select(locked.translation, Vec3::ZERO, Vec3::ONE)),
        body.set_angular_factor(Vec3::select(locked.rotation, Vec3::ZERO, Vec3::ONE)),
    ];
    outcomes.into_iter().filter_map(Result::err).for_each(|error| pass.report(item, error));
    Ok(())
}

pub fn set_velocities(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let Some(id) = plain_body(pass, item) else { return Ok(()) };
    let (entity, engine) = pass.split(item);
    let mut body = engine.body_mut(id)?;
    // A dynamic body that still waits for a mass keeps its velocities for later.
    if !matches!(
        (entity.get(), body.kind()),
        (Some(RigidBody::Dynamic), BodyKind::Dynamic) | (Some(RigidBody::Kinematic), _)
    ) {
        return Ok(());
    }
    let velocity = entity.get::<LinearVelocity>().filter(|_| item.changes.contains(Changes::VELOCITY));
    let spin = entity.get::<AngularVelocity>().filter(|_| item.changes.contains(Changes::SPIN));
    let moved = velocity.filter(|it| it.0 != body.velocity().into()).map_or(Ok(()), |it| body.set_velocity(it.0));
    let spun =
        spin.filter(|it| it.0 != body.angular_velocity().into()).map_or(Ok(()), |it| body.set_angular_velocity(it.0));
    let kept = (LinearVelocity(body.velocity().into()), AngularVelocity(body.angular_velocity().into()));
    if moved.is_err() || spun.is_err() {
        pass.overwrite(item, kept.0);
        pass.overwrite(item, kept.1);
    }
    moved.and(spun)
}

pub fn set_sleep(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let Some(id) = pass.link(item).body else { return Ok(()) };
    let is_wanted = pass.has::<Sleeping>(item);
    let mut body = pass.engine(item).body_mut(id)?;
    if is_wanted && !body.is_asleep() && body.kind() == BodyKind::Dynamic {
        body.sleep();
        show_at_rest(pass, item);
    } else if !is_wanted && body.is_asleep() {
        body.wake();
    }
    Ok(())
}
