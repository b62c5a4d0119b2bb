//! Writes `[[character]]`, `[[vehicle]]` and `[[water]]`.

use physics_core::{BodyId, Point, Rotation, Vector};

use super::collider::bits;
use super::entries::Entries;
use super::{Written, body_name};
use crate::vehicle::WheelState;
use crate::{Character, CharacterRef, Vehicle, VehicleRef, VehicleWheel, Water, WaterId, World};

/// Whether the body is written as a character, and not as a `[[body]]`.
pub(super) fn is_character(world: &World, body: BodyId) -> bool {
    world.characters().any(|character| character.body() == body)
}

pub(super) fn character(world: &World, character: CharacterRef<'_>) -> Written<Entries> {
    let (state, own) = (character.state, character.state.settings);
    let body = world.body(state.body).map_err(|error| error.to_string())?;
    if !body.colliders().map(|collider| collider.id()).eq([state.collider]) {
        return Err(format!("{}, whose body's colliders were changed,", character.id()));
    }
    let default = Character::new(own.radius, own.height);
    let is_earlier = |&other: &BodyId| {
        !is_character(world, other) || world.characters().any(|peer| peer.body() == other && peer.id() < character.id())
    };
    Ok(Entries::default()
        .set("name", body_name(state.body))
        .set("radius", own.radius)
        .set("height", own.height)
        .unless("position", character.position(), Point::origin())
        .unless("rotation", body.rotation(), Rotation::identity())
        .unless("up", own.up, default.up)
        .unless("slope_limit", own.slope_limit, default.slope_limit)
        .unless("step_height", own.step_height, default.step_height)
        .unless("snap_distance", own.snap_distance, default.snap_distance)
        .unless("skin", own.skin, default.skin)
        .unless("mass", own.mass, default.mass)
        .unless("strength", own.strength, default.strength)
        .maybe("gravity", own.gravity)
        .maybe("layers", bits(own.layers))
        .maybe("mask", bits(own.mask))
        .unless("user_data", own.user_data, 0)
        .unless("enabled", body.is_enabled(), true)
        .unless("walk", state.walk, Vector::zeros())
        .unless("velocity", if character.is_grounded() { Vector::zeros() } else { state.momentum }, Vector::zeros())
        .list("ignore", world.contacts.ignored_by(state.body).filter(is_earlier).map(body_name).collect()))
}

pub(super) fn vehicle(vehicle: VehicleRef<'_>) -> Entries {
    let (state, default) = (vehicle.state, Vehicle::new(vehicle.chassis()));
    Entries::default()
        .set("name", vehicle.id().to_string())
        .set("chassis", body_name(state.chassis))
        .unless("forward", state.forward, default.forward)
        .unless("up", state.up, default.up)
        .unless("top_speed", state.top_speed, default.top_speed)
        .maybe("mask", bits(state.mask))
        .list("wheel", state.wheels.iter().map(wheel).collect())
}

fn wheel(&WheelState { settings: own, controls, spin, .. }: &WheelState) -> Entries {
    let default = VehicleWheel::new(own.position, own.radius);
    Entries::default()
        .set("position", own.position)
        .set("radius", own.radius)
        .unless("travel", own.travel, default.travel)
        .maybe("stiffness", own.stiffness)
        .maybe("damping", own.damping)
        .unless("friction", own.friction, default.friction)
        .unless("cornering", own.cornering, default.cornering)
        .maybe("inertia", own.inertia)
        .unless("steered", own.steered, false)
        .unless("driven", own.driven, false)
        .unless("steer", controls.steering, 0.0)
        .unless("drive", controls.drive, 0.0)
        .unless("brake", controls.brake, 0.0)
        .set("spin", spin)
}

pub(super) fn water((id, water): (WaterId, &Water)) -> Entries {
    let default = Water::new(water.size);
    Entries::default()
        .set("name", id.to_string())
        .set("size", water.size)
        .unless("position", water.pose.position, default.pose.position)
        .unless("rotation", water.pose.rotation, default.pose.rotation)
        .unless("density", water.density, default.density)
        .unless("flow", water.flow, default.flow)
        .unless("drag", water.drag, default.drag)
        .unless("damping", water.damping, default.damping)
        .maybe("mask", bits(water.mask))
}
