//! Joints.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use physics_world::{BodyId, Error, JointId, Result};

use super::worlds::enter;
use super::{Item, Pass};
use crate::changes::Changes;
use crate::components::*;
use crate::ledger::WorldKey;

pub fn update(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let joint = pass.get::<Joint>(item).cloned();
    let ends = joint.as_ref().map_or(Ok(None), |joint| find_bodies(pass, item, joint));
    let link = pass.link(item);
    let mut current = link.joint.filter(|&id| pass.engine(item).joint(id).is_ok());
    if let Some(id) = current {
        let made = pass.engine(item).joint(id)?;
        let is_same_kind = joint.as_ref().is_some_and(|joint| joint.kind.read(&made).is_some());
        if !(is_same_kind
            && matches!(&ends, Ok(Some((world, bodies))) if *world == link.world && made.bodies() == bodies))
        {
            pass.engine(item).remove_joint(id)?;
            current = None;
        }
    }
    let (Some(joint), Some((world, bodies))) = (joint, ends?) else { return Ok(()) };
    enter(pass, item, world);
    let id = match current {
        Some(id) => id,
        None => {
            let new = joint.kind.between(bodies).user_data(pass.user_data(item));
            let id = pass.engine(item).add_joint(new)?;
            pass.link_mut(item).joint = Some(id);
            id
        }
    };
    let set = set_settings(pass, item, id, &joint, current.is_some());
    // From now on the component holds frames on the bodies, so an edit or a rebuild does not move the anchors.
    let made = joint.kind.read(&pass.engine(item).joint(id)?).filter(|&kind| kind != joint.kind && set.is_ok());
    if let Some((kind, mut own)) = made.zip(pass.ecs.get_mut::<Joint>(item.entity)) {
        own.kind = kind;
    }
    set
}

fn set_settings(pass: &mut Pass<'_>, item: Item, id: JointId, joint: &Joint, is_old: bool) -> Result<()> {
    let (entity, engine) = pass.split(item);
    let (mut made, is_marked) = (engine.joint_mut(id)?, entity.contains::<Broken>());
    if item.changes.contains(Changes::MEND) && !is_marked {
        made.mend()?;
    }
    // One that broke before it was made anew must not hold again.
    let is_off = entity.contains::<Disabled>() || (is_marked && !made.view().is_broken());
    [
        if is_old { joint.kind.write(&mut made) } else { Ok(()) },
        made.set_softness(joint.softness),
        made.set_break_force(joint.break_force),
        made.set_break_torque(joint.break_torque),
        made.set_collide(joint.collide),
        made.set_enabled(joint.enabled && !is_off),
    ]
    .into_iter()
    .collect()
}

/// The joint's world and bodies. Without them it waits, or is disposed of if one of them can never come.
fn find_bodies(pass: &mut Pass<'_>, item: Item, joint: &Joint) -> Result<Option<(WorldKey, [Option<BodyId>; 2])>> {
    let (mut worlds, mut bodies) = (Vec::new(), [None; 2]);
    let ends = [joint.first, joint.second];
    if ends.into_iter().flatten().any(|end| pass.ecs.get_entity(end).is_err()) {
        dispose(pass, item.entity);
        return Ok(None);
    }
    for (end, body) in ends.into_iter().zip(&mut bodies) {
        let Some(end) = end else { continue };
        *body = pass.physics.body_id(end);
        if body.is_none() {
            pass.wait(item, Changes::JOINT);
            if !item.changes.contains(Changes::RETRY) {
                pass.report(item, format_args!("its joint waits for {end} to be a body"));
            }
            return Ok(None);
        }
        worlds.extend(pass.physics.link(end).map(|link| link.world));
    }
    let link = pass.link(item);
    let has_more = link.body.is_some() || link.collider.is_some() || link.water.is_some() || link.soft.is_some();
    worlds.extend(has_more.then_some(link.world));
    if worlds.iter().any(|&world| world != worlds[0]) {
        pass.wait(item, Changes::JOINT);
        let error = Error::invalid("joint", "bodies", ends, "in one world");
        return if item.changes.contains(Changes::RETRY) { Ok(None) } else { Err(error) };
    }
    Ok(Some((worlds.first().copied().flatten(), bodies)))
}

/// Has the joints of a body looked at again.
pub fn review_those_on(pass: &mut Pass<'_>, world: WorldKey, body: BodyId) {
    let Some(space) = pass.physics.space(world) else { return };
    let joints = space.engine.joints_of(body).filter_map(|joint| space.book.entity(joint.user_data()));
    joints.collect::<Vec<_>>().into_iter().for_each(|joint| pass.mark(joint, Changes::JOINT | Changes::RETRY));
}

fn dispose(pass: &mut Pass<'_>, joint: Entity) {
    pass.later(joint, |mut entity| {
        let has_more = entity.contains::<RigidBody>()
            || entity.contains::<Collider>()
            || entity.contains::<CharacterController>()
            || entity.contains::<Deformable>()
            || entity.contains::<WaterVolume>()
            || entity.contains::<PhysicsWorld>()
            || entity.contains::<Children>();
        if has_more {
            entity.remove::<(Joint, Broken)>();
        } else {
            entity.despawn();
        }
    });
}
