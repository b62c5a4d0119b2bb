//! Characters, vehicles and water.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use physics_world::{self as engine, BodyId, BodyKind, CharacterId, Error, Result, VehicleId};

use super::worlds::enter_own;
use super::{Item, Pass};
use crate::changes::Changes;
use crate::components::*;

pub fn update_character(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let Some((id, &settings)) = pass.link(item).character.zip(pass.get::<CharacterController>(item)) else {
        return Ok(());
    };
    let data = pass.user_data(item);
    pass.mark(item.entity, Changes::INPUT);
    pass.engine(item).character_mut(id)?.modify(|_| settings.user_data(data))
}

pub fn update_vehicle(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let (link, wanted) = (pass.link(item), pass.get::<Vehicle>(item).cloned());
    if link.vehicle.as_ref().map(|(_, made)| &**made) == wanted.as_ref() {
        return Ok(());
    }
    if let Some(((id, made), wanted)) = link.vehicle.as_ref().zip(wanted.as_ref())
        && made.wheels.len() == wanted.wheels.len()
        && *wanted == (Vehicle { wheels: wanted.wheels.clone(), ..Vehicle::clone(made) })
    {
        let mut vehicle = pass.engine(item).vehicle_mut(*id)?;
        let changed =
            wanted.wheels.iter().enumerate().try_for_each(|(number, &wheel)| vehicle.modify_wheel(number, |_| wheel));
        pass.link_mut(item).vehicle = Some((*id, Arc::new(wanted.clone())));
        pass.mark(item.entity, Changes::INPUT);
        return changed;
    }
    let chassis = link.body.filter(|&id| pass.engine(item).body(id).is_ok_and(|body| body.kind() == BodyKind::Dynamic));
    // The new one is made first, so that a bad value leaves the old one.
    let new = match wanted.zip(chassis) {
        Some((wanted, chassis)) => Some((pass.engine(item).add_vehicle(describe(&wanted, chassis))?, Arc::new(wanted))),
        None => None,
    };
    pass.link_mut(item).vehicle = new;
    pass.mark(item.entity, Changes::INPUT);
    link.vehicle.map_or(Ok(()), |(id, _)| pass.engine(item).remove_vehicle(id))
}

fn describe(given: &Vehicle, chassis: BodyId) -> engine::Vehicle {
    let mut vehicle = engine::Vehicle::new(chassis).wheels(given.wheels.iter().copied()).mask(given.mask);
    vehicle = given.engine.clone().into_iter().fold(vehicle, |it, (engine, gearbox)| it.engine(engine, gearbox));
    vehicle = given.differential.into_iter().fold(vehicle, engine::Vehicle::differential);
    vehicle = given.centre_differential.into_iter().fold(vehicle, engine::Vehicle::centre_differential);
    given.top_speed.into_iter().fold(vehicle, engine::Vehicle::top_speed).stability_control(given.stability_control)
}

pub fn update_water(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let wanted = pass.get::<WaterVolume>(item).copied().filter(|_| !pass.has::<Disabled>(item));
    let Some(WaterVolume(water)) = wanted else {
        let Some(id) = pass.link(item).water else { return Ok(()) };
        pass.link_mut(item).water = None;
        return pass.engine(item).remove_water(id);
    };
    if !enter_own(pass, item) {
        return Ok(());
    }
    let (centre, turn) = (water.pose().position.cast::<f32>().coords.into(), water.pose().rotation.into());
    let frame = pass.frame(item).then(&Transform::from_translation(centre).with_rotation(turn));
    let size = Vec3::from(water.size()) * frame.even_scale().abs();
    let placed = water.at(frame.position).rotated(frame.pose().rotation).resized(size);
    match pass.link(item).water {
        Some(id) if pass.engine(item).water(id)? == &placed => {}
        Some(id) => pass.engine(item).modify_water(id, |_| placed)?,
        None => pass.link_mut(item).water = Some(pass.engine(item).add_water(placed)?),
    }
    Ok(())
}

pub fn apply_input(pass: &mut Pass<'_>, item: Item) -> Result<()> {
    let link = pass.link(item);
    link.character.map_or(Ok(()), |id| steer_character(pass, item, id))?;
    link.vehicle.map_or(Ok(()), |(id, made)| steer_vehicle(pass, item, id, &made))?;
    link.ragdoll.map_or(Ok(()), |ragdoll| super::ragdoll::follow_pose(pass, item, &ragdoll))
}

fn steer_character(pass: &mut Pass<'_>, item: Item, id: CharacterId) -> Result<()> {
    let input = pass.get::<CharacterInput>(item).copied().unwrap_or_default();
    let full_height = pass.get::<CharacterController>(item).map(|settings| settings.standing_height());
    if input.jump.is_some() {
        pass.ecs.get_mut::<CharacterInput>(item.entity).into_iter().for_each(|mut input| input.jump = None);
    }
    let engine = pass.engine(item);
    let (is_grounded, height) = engine.character(id).map(|it| (it.is_grounded(), it.height()))?;
    let mut character = engine.character_mut(id)?;
    character.walk(input.walk)?;
    input.jump.filter(|_| is_grounded).map_or(Ok(()), |speed| character.jump(speed))?;
    if let Some(wanted) = input.crouch.or(full_height).filter(|&wanted| wanted != height)
        && !character.set_height(wanted)?
    {
        pass.wait(item, Changes::INPUT);
    }
    Ok(())
}

fn steer_vehicle(pass: &mut Pass<'_>, item: Item, id: VehicleId, made: &Vehicle) -> Result<()> {
    let input = pass.get::<VehicleInput>(item).copied().unwrap_or_default();
    if input.shift.is_some() {
        pass.ecs.get_mut::<VehicleInput>(item.entity).into_iter().for_each(|mut input| input.shift = None);
    }
    let mut vehicle = pass.engine(item).vehicle_mut(id)?;
    vehicle.steer(input.steer)?;
    vehicle.drive(input.drive)?;
    if let Some(torque) =
        [input.brake, input.handbrake].into_iter().find(|torque| !(0.0..f32::INFINITY).contains(torque))
    {
        return Err(Error::invalid(id, "a brake's torque", torque, "a finite number, zero or more"));
    }
    let fixed = made.wheels.iter().filter(|wheel| !wheel.is_steered()).count();
    for (number, wheel) in made.wheels.iter().enumerate() {
        let held = if wheel.is_steered() { 0.0 } else { input.handbrake / fixed as f32 };
        vehicle.brake_wheel(number, input.brake / made.wheels.len() as f32 + held)?;
    }
    if made.engine.is_some() || input.throttle != 0.0 {
        vehicle.throttle(input.throttle)?;
    }
    input.shift.map_or(Ok(()), |gear| vehicle.shift(gear))
}
