//! Ragdolls. The engine builds one, and each of its bodies then gets an entity, as if that had been spawned first.

use std::sync::Arc;

use bevy::prelude::*;
use physics_world::{self as engine, BodyId, IntoRotation, Result};

use super::worlds::{enter, enter_own};
use super::{Item, Pass};
use crate::changes::Changes;
use crate::components::*;
use crate::frame::Frame;

pub fn update(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let skeleton = pass.get::<Ragdoll>(item).map(|ragdoll| ragdoll.0.clone());
    let skeleton = skeleton.filter(|_| enter_own(pass, item));
    if item.changes.contains(Changes::RAGDOLL) {
        remove(pass, item.index);
    }
    let Some(skeleton) = skeleton.filter(|_| pass.link(item).ragdoll.is_none()) else { return Ok(()) };
    let frame = pass.frame(item);
    let (pose, velocity) = (frame.pose(), pass.get::<LinearVelocity>(item).copied());
    let skeleton = velocity.into_iter().fold(skeleton, |skeleton, velocity| skeleton.velocity(velocity.0));
    let ragdoll = pass.engine(item).add_ragdoll(&skeleton.at(pose.position).rotated(pose.rotation))?;
    let mut bones = Vec::new();
    for (number, (name, body)) in ragdoll.names().zip(ragdoll.bodies()).enumerate() {
        let bone = adopt(pass, item, &frame, body)?;
        let own = (Name::new(name.to_owned()), RagdollBone(number), ChildOf(item.entity));
        pass.insert_later(bone.entity, own);
        bones.push((name.to_owned(), bone.entity));
    }
    pass.link_mut(item).ragdoll = Some(Arc::new(ragdoll));
    pass.insert_later(item.entity, RagdollBones(bones));
    pass.mark(item.entity, Changes::INPUT);
    Ok(())
}

fn adopt(pass: &mut Pass<'_>, root: Item, frame: &Frame, id: BodyId) -> Result<Item> {
    let entity = pass.ecs.spawn_empty().id();
    let bone = Item { entity, index: pass.physics.track(entity), changes: Changes::empty() };
    enter(pass, bone, pass.link(root).world);
    let data = pass.user_data(bone);
    let engine = pass.engine(bone);
    engine.body_mut(id)?.set_user_data(data);
    let body = engine.body(id)?;
    let Some(collider) = body.colliders().next() else { return Ok(bone) };
    let (placement, local, collider_id) = (frame.placement(body.pose()), collider.local_pose(), collider.id());
    let components = (
        RigidBody::Dynamic,
        // The skeleton is in metres, whatever the entity's scale.
        Transform {
            translation: placement.translation,
            rotation: placement.rotation,
            scale: frame.scale.recip().as_vec3(),
        },
        Position(body.position().into()),
        LinearVelocity(body.velocity().into()),
        Mass(body.mass()),
        Collider::from(collider.shape().clone()).at(local.translation.vector.into()).rotated(local.rotation.into()),
        Surface(*collider.material()),
        CollisionLayers::new(collider.layers(), collider.mask()),
    );
    engine.modify_collider(collider_id, |collider| collider.user_data(data))?;
    let link = pass.link_mut(bone);
    (link.body, link.collider) = (Some(id), Some(collider_id));
    pass.insert_later(entity, components);
    Ok(bone)
}

/// The bones' bodies go in the next round, with their entities.
pub fn remove(pass: &mut Pass<'_>, index: u32) {
    let was_built = pass.physics.ledger.links.get_mut(index).ragdoll.take().is_some();
    let Some(root) = pass.physics.ledger.entity(index).filter(|_| was_built) else { return };
    let bones = pass.ecs.get::<RagdollBones>(root).map(|bones| bones.0.clone()).unwrap_or_default();
    bones.into_iter().for_each(|(_, bone)| pass.later(bone, |bone| bone.despawn()));
    pass.remove_later::<RagdollBones>(root);
}

pub fn follow_pose(pass: &mut Pass<'_>, item: Item, ragdoll: &engine::Ragdoll) -> Result<()> {
    let (entity, engine) = pass.split(item);
    let Some(RagdollPose { rotations, muscles }) = entity.get() else { return ragdoll.relax(engine) };
    let mut pose: Vec<_> = rotations.iter().map(|rotation| rotation.into_rotation()).collect();
    pose.resize(pose.len().max(ragdoll.names().len()), engine::Rotation::identity());
    ragdoll.follow(engine, &pose, *muscles)
}
