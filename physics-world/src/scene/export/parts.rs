//! Describes characters, vehicles and water.

use physics_core::{BodyId, Rotation, Vector};
use physics_scene::{self as described, Controls};

use super::{Written, body_name, unless};
use crate::vehicle::WheelState;
use crate::{Character, CharacterRef, Engine, Gearbox, Vehicle, VehicleRef, VehicleWheel, Water, WaterId, World};

/// Whether the body is written as a character, and not as a `[[body]]`.
pub fn is_character(world: &World, body: BodyId) -> bool {
    world.characters().any(|character| character.body() == body)
}

pub fn character(world: &World, character: CharacterRef<'_>) -> Written<described::Character> {
    let (state, own) = (character.state, character.state.settings);
    let body = world.body(state.body).map_err(|error| error.to_string())?;
    if !body.colliders().map(|collider| collider.id()).eq([state.collider]) {
        return Err(format!("{}, whose body's colliders were changed,", character.id()));
    }
    let default = Character::new(own.radius, own.height);
    let is_earlier = |&other: &BodyId| {
        !is_character(world, other) || world.characters().any(|peer| peer.body() == other && peer.id() < character.id())
    };
    let mut described = described::Character::new()
        .name(body_name(state.body))
        .radius(own.radius)
        .height(own.height)
        .position(character.position())
        .slope_limit(unless(own.slope_limit, default.slope_limit))
        .step_height(unless(own.step_height, default.step_height))
        .snap_distance(unless(own.snap_distance, default.snap_distance))
        .skin(unless(own.skin, default.skin))
        .mass(unless(own.mass, default.mass))
        .strength(unless(own.strength, default.strength))
        .gravity(own.gravity)
        .layers(own.layers)
        .mask(own.mask)
        .user_data(own.user_data)
        .enabled(body.is_enabled())
        .walk(state.walk)
        .velocity(state.knock + if state.ground.is_some() { Vector::zeros() } else { state.momentum })
        .ignore(world.contacts.ignored_by(state.body).filter(is_earlier).map(body_name));
    described.rotation = unless(body.rotation(), Rotation::identity());
    described.up = unless(own.up, default.up);
    Ok(described)
}

pub fn vehicle(vehicle: VehicleRef<'_>) -> described::Vehicle {
    let (state, default) = (vehicle.state, Vehicle::new(vehicle.chassis()));
    let mut described = described::Vehicle::new(body_name(state.chassis))
        .name(vehicle.id().to_string())
        .top_speed(unless(state.top_speed, default.top_speed))
        .differential(unless(state.differentials[0].locking.min(f32::MAX), 0.0))
        .centre_differential(unless(state.differentials[1].locking.min(f32::MAX), 0.0))
        .stability_control(unless(!state.is_unaided, true))
        .mask(state.mask);
    if let Some(train) = &state.drivetrain {
        (described.throttle, described.gear) = (Some(train.throttle), Some(train.gear));
        described.engine = Some(engine(&train.engine, &train.gearbox));
    }
    described.forward = unless(state.forward, default.forward);
    described.up = unless(state.up, default.up);
    described.wheels = state.wheels.iter().map(wheel).collect();
    described
}

fn engine(own: &Engine, gearbox: &Gearbox) -> described::Engine {
    let mut described = described::Engine::new(own.torque, own.max_speed)
        .idle_speed(own.idle_speed)
        .inertia(own.inertia)
        .braking(own.braking)
        .reverse(gearbox.reverse)
        .automatic(gearbox.automatic)
        .shift_time(gearbox.shift_time);
    (described.curve, described.ratios) = (Some(own.curve.to_vec()), Some(gearbox.ratios.to_vec()));
    described
}

fn wheel(&WheelState { settings: own, controls, spin, .. }: &WheelState) -> described::Wheel {
    let default = VehicleWheel::new(own.position, own.radius);
    let [steer, drive, brake] = [controls.steering, controls.drive, controls.brake].map(|value| unless(value, 0.0));
    described::Wheel::new(own.position, own.radius)
        .width(unless(own.width, 0.0))
        .rolling_resistance(unless(own.rolling_resistance, 0.0))
        .anti_roll(unless(own.anti_roll, 0.0))
        .travel(unless(own.travel, default.travel))
        .stiffness(own.stiffness)
        .damping(own.damping)
        .friction(unless(own.friction, default.friction))
        .cornering(unless(own.cornering, default.cornering))
        .inertia(own.inertia)
        .steered(own.steered)
        .driven(own.driven)
        .controls(Controls::new().steer(steer).drive(drive).brake(brake))
        .spin(spin)
}

pub fn water((id, water): (WaterId, &Water)) -> described::Water {
    let default = Water::new(water.size);
    described::Water::new(water.size)
        .name(id.to_string())
        .position(water.pose.position)
        .rotation(water.pose.rotation)
        .density(unless(water.density, default.density))
        .flow(water.flow)
        .drag(unless(water.drag, default.drag))
        .damping(unless(water.damping, default.damping))
        .mask(water.mask)
}
