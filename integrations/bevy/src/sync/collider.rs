//! Colliders, on their bodies.

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world::{self as engine, BodyId, BodyKind, Result};

use super::hierarchy::owner;
use super::worlds::enter;
use super::{Item, Pass};
use crate::changes::Changes;
use crate::components::*;
use crate::frame::{Frame, Tree};
use crate::ledger::WorldKey;

pub fn update(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let owner = pass.has::<Collider>(item).then(|| owner(pass.ecs, item.entity));
    let body = owner.and_then(|owner| pass.physics.link(owner)).and_then(|link| Some((link.world, link.body?)));
    let link = pass.link(item);
    let mut current = link.collider.and_then(|id| Some((id, pass.engine(item).collider(id).ok()?.body()?)));
    if let Some((id, holder)) = current.take_if(|&mut (_, holder)| Some((link.world, holder)) != body) {
        pass.engine(item).remove_collider(id)?;
        pass.link_mut(item).collider = None;
        follow_loss(pass, link.world, holder);
    }
    let (Some(owner), Some((world, body))) = (owner, body) else { return Ok(()) };
    enter(pass, item, world);

    let frame = frame_on_body(pass, item.entity, owner);
    let (pose, scale) = (frame.pose(), frame.even_scale());
    let placed = |collider: engine::Collider| collider.at(frame.position).rotated(pose.rotation);
    match current {
        None => {
            let collider = placed(describe(pass, item, owner)?.scale(scale));
            pass.link_mut(item).collider = Some(pass.engine(item).add_collider(body, collider)?);
        }
        Some((id, _)) => {
            let old = pass.engine(item).collider(id)?;
            let is_in_place = old.local_pose().translation.vector == frame.position.as_vec3().into()
                && old.local_pose().rotation == pose.rotation;
            // Scaling a mesh builds it anew, so one that has only moved keeps its shape.
            let is_same =
                Vec3::from(old.scale()) == scale && !item.changes.intersects(Changes::COLLIDER | Changes::STRUCTURE);
            if is_same && is_in_place {
                return Ok(());
            }
            let new = if is_same { old.to_collider() } else { describe(pass, item, owner)?.scale(scale) };
            pass.engine(item).modify_collider(id, |_| placed(new))?;
        }
    }
    follow_mass(pass, world, body);
    Ok(())
}

/// A body that has lost a collider is lighter, and a joint may have named it by that collider.
pub fn follow_loss(pass: &mut Pass<'_>, world: WorldKey, body: BodyId) {
    follow_mass(pass, world, body);
    super::joint::review_those_on(pass, world, body);
}

/// Only the body's scale comes from outside it, so a collider is as exact far from the origin as near it.
fn frame_on_body(pass: &Pass<'_>, entity: Entity, body: Entity) -> Frame {
    fn within(world: &World, entity: Entity, body: Entity) -> Frame {
        match world.parent(entity).filter(|_| entity != body) {
            Some(parent) => within(world, parent, body).then(&world.local(entity).0),
            None => Frame { scale: world.frame_of(body, DVec3::ZERO).scale, ..Frame::at(DVec3::ZERO) },
        }
    }
    let offset = pass.ecs.get::<Collider>(entity).map_or(Transform::IDENTITY, |collider| collider.offset);
    within(pass.ecs, entity, body).then(&offset)
}

/// The engine's mass follows the colliders by itself, unless there was none or parts of it are given.
fn follow_mass(pass: &mut Pass<'_>, world: WorldKey, body: BodyId) {
    let Some(space) = pass.physics.space(world) else { return };
    let Ok((kind, data)) = space.engine.body(body).map(|body| (body.kind(), body.user_data())) else { return };
    let owner = space.book.entity(data);
    if let Some(owner) = owner.and_then(|owner| pass.ecs.get_entity(owner).ok())
        && owner.get() == Some(&RigidBody::Dynamic)
        && (kind != BodyKind::Dynamic || owner.contains::<CenterOfMass>() || owner.contains::<AngularInertia>())
    {
        pass.mark(owner.id(), Changes::MASS);
    }
}

fn describe(pass: &Pass<'_>, item: Item, owner: Entity) -> Result<engine::Collider> {
    let (ecs, entity) = (&*pass.ecs, pass.ecs.entity(item.entity));
    let mut material = inherited::<Surface>(ecs, item.entity, owner).unwrap_or_default().0;
    material = inherited(ecs, item.entity, owner).map_or(material, |Friction(it)| material.friction(it));
    material = inherited(ecs, item.entity, owner).map_or(material, |Restitution(it)| material.restitution(it));
    let shape = entity.get::<Collider>().map_or(Err(engine::Error::stale("its collider")), |it| it.shape.clone())?;
    let mut collider = engine::Collider::new(shape)
        .material(material)
        .hit_threshold(inherited(ecs, item.entity, owner).map(|ImpactThreshold(speed)| speed))
        .sensor(entity.contains::<Sensor>())
        .hooked(entity.contains::<Hooked>())
        .enabled(!entity.contains::<ColliderDisabled>() && !entity.contains::<Disabled>())
        .user_data(pass.user_data(item));
    if let Some(Density(density)) = inherited(ecs, item.entity, owner) {
        collider = collider.density(density);
    }
    if let Some(CollisionLayers { layers, mask }) = inherited(ecs, item.entity, owner) {
        collider = collider.layers(layers).mask(mask);
    }
    Ok(collider)
}

/// The nearest `T` from the entity up to its body. A static collider that has no body looks all the way up.
fn inherited<T: Component + Copy>(world: &World, entity: Entity, owner: Entity) -> Option<T> {
    for ancestor in world.lineage(entity) {
        let found = world.get::<T>(ancestor).copied();
        if found.is_some() || (ancestor == owner && super::hierarchy::is_body(world, owner)) {
            return found;
        }
    }
    None
}
