//! Soft bodies.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world::{BodyId, Error, Point, Result, SoftBody};

use super::worlds::enter_own;
use super::{Item, Pass};
use crate::changes::Changes;
use crate::components::soft::Source;
use crate::components::*;
use crate::frame::Frame;

pub fn update(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let wanted = pass.get::<Deformable>(item).cloned();
    let wanted = wanted.filter(|_| enter_own(pass, item));
    if let Some((id, _)) = pass.link(item).soft.filter(|_| item.changes.contains(Changes::SOFT)) {
        pass.link_mut(item).soft = None;
        pass.engine(item).remove_soft_body(id)?;
    }
    let Some(wanted) = wanted else { return Ok(()) };
    let frame = pass.frame(item);
    if pass.link(item).soft.is_none() {
        add(pass, item, &wanted, frame)?;
    }
    let Some((id, last)) = pass.link(item).soft else { return Ok(()) };
    let is_enabled = !pass.has::<RigidBodyDisabled>(item) && !pass.has::<Disabled>(item);
    let mut soft = pass.engine(item).soft_body_mut(id)?;
    soft.set_enabled(is_enabled);
    if *last != frame && item.changes.intersects(Changes::PLACE) {
        soft.teleport(last.pose(), frame.pose())?;
        pass.link_mut(item).soft = Some((id, Arc::new(frame)));
        #[cfg(feature = "meshes")]
        crate::meshes::redraw(pass.ecs, item.entity);
    }
    Ok(())
}

fn add(pass: &mut Pass<'_>, item: Item, wanted: &Deformable, frame: Frame) -> Result<()> {
    let Some(holders) = find_holders(pass, item, wanted)? else { return Ok(()) };
    #[cfg(feature = "meshes")]
    let Some(mut source) = crate::meshes::SoftSource::of(pass.ecs, item.entity)? else {
        pass.wait(item, Changes::SOFT);
        return Ok(());
    };
    let mut body = match &wanted.source {
        Source::Given(body) => Result::clone(body)?,
        #[cfg(feature = "meshes")]
        Source::Mesh { spacing, settings } => settings(source.make_soft_body(*spacing, frame.even_scale())?),
    };
    let places: Vec<Vec3> = body.vertices().iter().map(|&vertex| DVec3::from(vertex).as_vec3()).collect();
    for ((picker, _), holder) in wanted.holds.iter().zip(holders) {
        let held: Vec<u32> =
            (0..).zip(&places).filter(|&(vertex, &place)| picker(vertex, place)).map(|(vertex, _)| vertex).collect();
        if held.is_empty() {
            pass.report(item, "a pin or an attachment of its soft body chooses no vertex");
        }
        body = match holder {
            Some(holder) => held.into_iter().fold(body, |body, vertex| body.attach(vertex, holder)),
            None => body.pins(held),
        };
    }
    let body = placed(body, frame).user_data(pass.user_data(item));
    let id = pass.engine(item).add_soft_body(body)?;
    pass.link_mut(item).soft = Some((id, Arc::new(frame)));
    #[cfg(feature = "meshes")]
    if let Some(binding) = source.bind(pass.ecs, pass.physics, item.entity, &places) {
        pass.insert_later(item.entity, binding);
    }
    Ok(())
}

fn placed(body: SoftBody, frame: Frame) -> SoftBody {
    let turned = |velocity: physics_world::Vector| frame.pose().rotation * velocity;
    body.mapped(|point| Point::from(frame.to_world(point.into())), turned)
}

/// The body of each hold, once all are there.
fn find_holders(pass: &mut Pass<'_>, item: Item, wanted: &Deformable) -> Result<Option<Vec<Option<BodyId>>>> {
    let mut holders = Vec::new();
    for &(_, entity) in &wanted.holds {
        let Some(entity) = entity else {
            holders.push(None);
            continue;
        };
        let is_near = pass.physics.link(entity).is_some_and(|link| link.world == pass.link(item).world);
        let Some(body) = pass.physics.body_id(entity).filter(|_| is_near) else {
            if pass.ecs.get_entity(entity).is_ok() {
                pass.wait(item, Changes::SOFT);
                if item.changes.contains(Changes::RETRY) {
                    return Ok(None);
                }
            }
            return Err(Error::invalid("soft body", "what it is attached to", entity, "a body in the same world"));
        };
        holders.push(Some(body));
    }
    Ok(Some(holders))
}
