//! The states of characters, vehicles and joints.

use bevy::prelude::*;
use physics_world::Pose;

use crate::Physics;
use crate::components::*;
use crate::frame::Placement;

pub fn write_parts(
    physics: Res<Physics>,
    mut characters: Query<(Entity, &mut CharacterState)>,
    mut vehicles: Query<(Entity, &mut VehicleState)>,
    mut joints: Query<(Entity, &mut JointState)>,
    mut wheels: Query<(&WheelVisual, &ChildOf, &mut Transform)>,
    scales: Query<&Transform, Without<WheelVisual>>,
) {
    for (entity, mut state) in &mut characters {
        character_state(&physics, entity).map(|new| state.set_if_neq(new));
    }
    for (entity, mut state) in &mut vehicles {
        vehicle_state(&physics, entity).map(|new| state.set_if_neq(new));
    }
    for (entity, mut state) in &mut joints {
        joint_state(&physics, entity).map(|new| state.set_if_neq(new));
    }
    for (&WheelVisual(number), &ChildOf(chassis), mut transform) in &mut wheels {
        let Some(wheel) = vehicle(&physics, chassis).and_then(|vehicle| vehicle.wheels().nth(number)) else { continue };
        let Placement { translation, rotation } = Placement::from_origin(wheel.pose_on(Pose::default()), default());
        let translation = translation / scales.get(chassis).map_or(Vec3::ONE, |chassis| chassis.scale);
        transform.set_if_neq(Transform { translation, rotation, ..*transform });
    }
}

fn character_state(physics: &Physics, entity: Entity) -> Option<CharacterState> {
    let (link, space) = physics.linked(entity)?;
    let character = space.engine.character(link.character?).ok()?;
    Some(CharacterState {
        is_grounded: character.is_grounded(),
        ground: character.ground().and_then(|hit| space.book.entity(hit.user_data)),
        ground_normal: character.ground().map_or(Vec3::ZERO, |hit| hit.normal.into()),
        velocity: character.velocity().into(),
        height: character.height(),
    })
}

fn vehicle(physics: &Physics, entity: Entity) -> Option<physics_world::VehicleRef<'_>> {
    let (link, space) = physics.linked(entity)?;
    space.engine.vehicle(link.vehicle.as_ref()?.0).ok()
}

fn vehicle_state(physics: &Physics, entity: Entity) -> Option<VehicleState> {
    let vehicle = vehicle(physics, entity)?;
    let wheels = vehicle.wheels().map(|wheel| WheelState {
        is_grounded: wheel.ground().is_some() || wheel.load() > 0.0,
        load: wheel.load(),
        spin: wheel.spin(),
        skid: wheel.skid(),
    });
    let (speed, engine_speed, gear) = (vehicle.speed(), vehicle.engine_speed(), vehicle.gear());
    Some(VehicleState { speed, engine_speed, gear, wheels: wheels.collect() })
}

fn joint_state(physics: &Physics, entity: Entity) -> Option<JointState> {
    let (link, space) = physics.linked(entity)?;
    let joint = space.engine.joint(link.joint?).ok()?;
    let (force, torque) = (joint.force().into(), joint.torque().into());
    Some(JointState { position: joint.position(), speed: joint.speed(), force, torque })
}
