//! `[[character]]`, and the actions that steer one.

use physics_core::{Point, Vector};

use super::Simulation;
use super::error::Result;
use super::table::Table;
use super::value::Bits;
use crate::{Character, CharacterId, World};

/// A character's body gets the character's name, so traces, joints and `remove` know it.
pub(super) fn add(table: &Table, simulation: &mut Simulation) -> Result<()> {
    let name = simulation.parts.characters.read(table)?;
    let mut character = Character::new(table.get("radius")?.unwrap_or(0.3), table.get("height")?.unwrap_or(1.8));
    character = table.apply::<_, Point>(character, "position", Character::at)?;
    character = table.apply::<_, Vector>(character, "up", Character::up)?;
    character = table.apply(character, "slope_limit", Character::slope_limit)?;
    character = table.apply(character, "step_height", Character::step_height)?;
    character = table.apply(character, "snap_distance", Character::snap_distance)?;
    character = table.apply(character, "skin", Character::skin)?;
    character = table.apply(character, "mass", Character::mass)?;
    character = table.apply(character, "strength", Character::strength)?;
    character = table.apply::<_, f32>(character, "gravity", Character::gravity)?;
    character = table.apply(character, "layers", |character, Bits(layers)| character.layers(layers))?;
    character = table.apply(character, "mask", |character, Bits(mask)| character.mask(mask))?;
    character = table.apply(character, "user_data", Character::user_data)?;
    let [walk, flight] = [table.get::<Vector>("walk")?, table.get("velocity")?].map(Option::unwrap_or_default);
    let (rotation, enabled) = (table.rotation("rotation")?, table.get("enabled")?.unwrap_or(true));
    let ignored: Vec<&str> = table.get("ignore")?.unwrap_or_default();
    table.finish()?;

    let world = &mut simulation.world;
    let id = table.accept(world.add_character(character))?;
    let body = table.accept(world.character(id))?.body();
    table
        .accept(world.character_mut(id).and_then(|mut character| character.walk(walk).and(character.launch(flight))))?;
    if let Some(rotation) = rotation {
        let rotation = crate::character::upright(rotation, table.accept(world.character(id))?.up());
        table.accept(world.body_mut(body).and_then(|mut body| body.set_rotation(rotation)))?;
    }
    table.accept(world.body_mut(body))?.set_enabled(enabled);
    for other in ignored {
        table.accept(world.set_pair_ignored(body, simulation.bodies.find(table, "ignore", other)?, true))?;
    }
    simulation.parts.characters.insert(table, name.clone(), id)?;
    simulation.bodies.insert(table, name, body)
}

/// What a `set` does to a character.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    character: CharacterId,
    position: Option<Point>,
    up: Option<Vector>,
    height: Option<f32>,
    walk: Option<Vector>,
    jump: Option<f32>,
}

impl Change {
    pub fn read(table: &Table, simulation: &Simulation) -> Result<Self> {
        Ok(Self {
            character: simulation.parts.characters.need(table, "character")?,
            position: table.get("position")?,
            up: table.get("up")?,
            height: table.get("height")?,
            walk: table.get("walk")?,
            jump: table.get("jump")?,
        })
    }

    pub fn carry_out(&self, world: &mut World) -> physics_core::Result<()> {
        let mut character = world.character_mut(self.character)?;
        self.position.map(|position| character.teleport(position)).transpose()?;
        self.up.map(|up| character.set_up(up)).transpose()?;
        self.height.map(|height| character.set_height(height)).transpose()?;
        self.walk.map(|walk| character.walk(walk)).transpose()?;
        self.jump.map_or(Ok(()), |speed| character.jump(speed))
    }
}
