//! `[[character]]`, and the action that steers one.

use physics_scene::internal::Place;
use physics_scene::{self as described, CharacterChange};

use super::action::{Deed, Subject};
use super::{Given, if_given};
use crate::Character;
use crate::scene::{Result, Simulation};

/// A character's body gets the character's name, so traces, joints and `remove` know it.
pub fn add(own: &described::Character, at: &Place, simulation: &mut Simulation) -> Result<()> {
    let name = simulation.parts.characters.choose(&own.name, at)?;
    let character = Character::new(own.radius, own.height)
        .at(own.position)
        .given(own.up, Character::up)
        .given(own.slope_limit, Character::slope_limit)
        .given(own.step_height, Character::step_height)
        .given(own.snap_distance, Character::snap_distance)
        .given(own.skin, Character::skin)
        .given(own.mass, Character::mass)
        .given(own.strength, Character::strength)
        .given(own.gravity, Character::gravity)
        .layers(own.layers.0)
        .mask(own.mask.0)
        .user_data(own.user_data);

    let world = &mut simulation.world;
    let id = at.accept(world.add_character(character))?;
    let body = at.accept(world.character(id))?.body();
    at.accept(
        world.character_mut(id).and_then(|mut character| character.walk(own.walk).and(character.launch(own.velocity))),
    )?;
    at.accept(if_given(own.rotation, |rotation| {
        let rotation = crate::character::upright(rotation, world.character(id)?.up());
        world.body_mut(body)?.set_rotation(rotation)
    }))?;
    at.accept(world.body_mut(body))?.set_enabled(own.enabled);
    for other in &own.ignore {
        at.accept(world.set_pair_ignored(body, simulation.bodies.find(at, "ignore", other)?, true))?;
    }
    simulation.parts.characters.insert(at, name.clone(), id)?;
    simulation.bodies.insert(at, name, body)
}

pub fn change(change: &CharacterChange, at: &Place, simulation: &Simulation) -> Result<Deed> {
    let (id, change) = (simulation.parts.characters.find(at, "character", &change.character)?, change.clone());
    Ok(Deed::new(Subject::Part, move |world| {
        let mut character = world.character_mut(id)?;
        if_given(change.position, |position| character.teleport(position))?;
        if_given(change.up, |up| character.set_up(up))?;
        character.modify(|own| {
            own.given(change.radius, |own, radius| Character { radius, ..own })
                .given(change.slope_limit, Character::slope_limit)
                .given(change.step_height, Character::step_height)
                .given(change.snap_distance, Character::snap_distance)
                .given(change.skin, Character::skin)
                .given(change.mass, Character::mass)
                .given(change.strength, Character::strength)
                .given(change.gravity, Character::gravity)
                .given(change.layers.map(|layers| layers.0), Character::layers)
                .given(change.mask.map(|mask| mask.0), Character::mask)
        })?;
        if_given(change.height, |height| character.set_height(height).map(drop))?;
        if_given(change.walk, |walk| character.walk(walk))?;
        if_given(change.impulse, |impulse| character.apply_impulse(impulse))?;
        if_given(change.jump, |speed| character.jump(speed))
    }))
}
