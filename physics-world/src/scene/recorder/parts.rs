//! Changes to the settings and the controls of characters, vehicles and water.

use physics_scene::{CharacterChange, Controls, Deed, Layers, VehicleChange, WaterChange, WheelChange};

use super::changed;
use super::items::Items;
use crate::scene::export::{self, body_name};
use crate::{BodyId, Character, CharacterRef, Vector, VehicleRef, VehicleWheel, Water, WaterId, World};

#[derive(Clone)]
pub struct CharacterState {
    body: BodyId,
    settings: Character,
    walk: Vector,
}

impl CharacterState {
    pub fn of(character: CharacterRef<'_>) -> Self {
        Self { body: character.body(), settings: character.state.settings, walk: character.state.walk }
    }
}

/// Each wheel's settings and controls, and the throttle.
#[derive(Clone)]
pub struct VehicleState(Vec<(VehicleWheel, Controls)>, Option<f32>);

impl VehicleState {
    pub fn of(vehicle: VehicleRef<'_>) -> Self {
        let controls = export::parts::vehicle(vehicle).wheels.into_iter().map(|wheel| wheel.controls);
        Self(
            vehicle.state.wheels.iter().map(|wheel| wheel.settings).zip(controls).collect(),
            vehicle.state.drivetrain.as_ref().map(|train| train.throttle),
        )
    }
}

pub fn changes(world: &World, before: &Items, now: &Items, deeds: &mut Vec<Deed>) {
    for (id, new) in &now.characters {
        deeds.extend(before.characters.get(id).and_then(|old| character(world, old, new)));
    }
    for (id, new) in &now.vehicles {
        if let Some(throttle) = before.vehicles.get(id).and_then(|old| changed(old.1, new.1)) {
            deeds.push(VehicleChange::new(id.to_string(), Controls::new()).throttle(throttle).into());
        }
        let pairs = before.vehicles.get(id).into_iter().flat_map(|old| old.0.iter().zip(&new.0));
        for (number, (old, new)) in (0..).zip(pairs).filter(|(_, (old, new))| old != new) {
            let change = VehicleChange::new(id.to_string(), controls(old.1, new.1));
            deeds.push(change.wheel(number).settings(wheel(&old.0, &new.0)).into());
        }
    }
    for (&id, new) in &now.waters {
        deeds.extend(before.waters.get(&id).filter(|old| *old != new).map(|old| water(id, old, new)));
    }
}

fn character(world: &World, before: &CharacterState, now: &CharacterState) -> Option<Deed> {
    let (old, new, unchanged) = (&before.settings, &now.settings, CharacterChange::new(body_name(now.body)));
    let mut change = unchanged
        .clone()
        .height(changed(old.height, new.height))
        .radius(changed(old.radius, new.radius))
        .slope_limit(changed(old.slope_limit, new.slope_limit))
        .step_height(changed(old.step_height, new.step_height))
        .snap_distance(changed(old.snap_distance, new.snap_distance))
        .skin(changed(old.skin, new.skin))
        .mass(changed(old.mass, new.mass))
        .strength(changed(old.strength, new.strength))
        .gravity(changed(old.gravity, new.gravity).map(|own| own.unwrap_or(world.gravity().norm())));
    (change.up, change.walk) = (changed(old.up, new.up), changed(before.walk, now.walk));
    (change.layers, change.mask) =
        (changed(old.layers, new.layers).map(Layers), changed(old.mask, new.mask).map(Layers));
    changed(unchanged, change).map(Deed::from)
}

/// A control that is left out of a description is zero.
fn controls(old: Controls, new: Controls) -> Controls {
    let value = |old, new: Option<f32>| changed(old, new).map(Option::unwrap_or_default);
    Controls::new()
        .steer(value(old.steer, new.steer))
        .drive(value(old.drive, new.drive))
        .brake(value(old.brake, new.brake))
}

fn wheel(old: &VehicleWheel, new: &VehicleWheel) -> WheelChange {
    let mut change = WheelChange::new()
        .radius(changed(old.radius, new.radius))
        .travel(changed(old.travel, new.travel))
        .stiffness(changed(old.stiffness, new.stiffness).flatten())
        .damping(changed(old.damping, new.damping).flatten())
        .friction(changed(old.friction, new.friction))
        .cornering(changed(old.cornering, new.cornering))
        .width(changed(old.width, new.width))
        .rolling_resistance(changed(old.rolling_resistance, new.rolling_resistance))
        .anti_roll(changed(old.anti_roll, new.anti_roll))
        .inertia(changed(old.inertia, new.inertia).flatten());
    change.position = changed(old.position, new.position);
    change
}

fn water(id: WaterId, old: &Water, new: &Water) -> Deed {
    let mut change = WaterChange::new(id.to_string())
        .density(changed(old.density, new.density))
        .drag(changed(old.drag, new.drag))
        .damping(changed(old.damping, new.damping));
    change.position = changed(old.pose.position, new.pose.position);
    change.rotation = changed(old.pose.rotation, new.pose.rotation);
    (change.size, change.flow) = (changed(old.size, new.size), changed(old.flow, new.flow));
    change.mask = changed(old.mask, new.mask).map(Layers);
    change.into()
}
