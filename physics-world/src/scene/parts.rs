//! What characters, vehicles, ragdolls and water share in a scene: their names, and their place among the actions.

use physics_core::Point;

use super::error::Result;
use super::table::Table;
use super::value::Bits;
use super::{Names, Simulation, character, ragdoll, vehicle, water};
use crate::{CharacterId, Explosion, Ragdoll, VehicleId, WaterId, World};

#[derive(Clone, Debug)]
pub(super) struct Parts {
    pub characters: Names<CharacterId>,
    pub vehicles: Names<VehicleId>,
    pub waters: Names<WaterId>,
    /// Places in the list below.
    pub ragdoll_names: Names<usize>,
    pub ragdolls: Vec<Ragdoll>,
}

impl Parts {
    pub fn new() -> Self {
        Self {
            characters: Names::new("character"),
            vehicles: Names::new("vehicle"),
            waters: Names::new("water"),
            ragdoll_names: Names::new("ragdoll"),
            ragdolls: Vec::new(),
        }
    }
}

impl Simulation {
    /// The characters' names. Their bodies have the same ones.
    pub fn characters(&self) -> &Names<CharacterId> {
        &self.parts.characters
    }

    /// The vehicles' names.
    pub fn vehicles(&self) -> &Names<VehicleId> {
        &self.parts.vehicles
    }

    /// The names of the boxes of water.
    pub fn waters(&self) -> &Names<WaterId> {
        &self.parts.waters
    }

    /// The ragdoll with this name.
    pub fn ragdoll(&self, name: &str) -> Option<&Ragdoll> {
        self.parts.ragdoll_names.id(name).map(|place| &self.parts.ragdolls[place])
    }
}

#[derive(Clone, Debug)]
pub(super) enum Deed {
    Character(character::Change),
    Vehicle(vehicle::Change),
    Ragdoll(ragdoll::Change),
    Water(water::Change),
    RemoveVehicle(VehicleId),
    RemoveWater(WaterId),
    Explode(Explosion),
}

impl Deed {
    /// A `set`, if it names one of these items.
    pub fn set(table: &Table, simulation: &Simulation) -> Result<Option<Self>> {
        Ok(Some(if table.has("character") {
            Self::Character(character::Change::read(table, simulation)?)
        } else if table.has("vehicle") {
            Self::Vehicle(vehicle::Change::read(table, simulation)?)
        } else if table.has("ragdoll") {
            Self::Ragdoll(ragdoll::Change::read(table, simulation)?)
        } else if table.has("water") {
            Self::Water(water::Change::read(table, simulation)?)
        } else {
            return Ok(None);
        }))
    }

    /// A `remove`, if it names one of these items.
    pub fn remove(table: &Table, simulation: &Simulation) -> Result<Option<Self>> {
        Ok(Some(if table.has("vehicle") {
            Self::RemoveVehicle(simulation.parts.vehicles.need(table, "vehicle")?)
        } else if table.has("water") {
            Self::RemoveWater(simulation.parts.waters.need(table, "water")?)
        } else {
            return Ok(None);
        }))
    }

    pub fn explode(table: &Table) -> Result<Self> {
        let mut blast = Explosion::new(table.need::<Point>("position")?, table.need("radius")?, table.need("impulse")?);
        blast = table.apply(blast, "shielding", Explosion::shielding)?;
        table.apply(blast, "mask", |blast, Bits(mask)| blast.mask(mask)).map(Self::Explode)
    }

    pub fn carry_out(&self, world: &mut World) -> physics_core::Result<()> {
        match self {
            Self::Character(change) => change.carry_out(world),
            Self::Vehicle(change) => change.carry_out(world),
            Self::Ragdoll(change) => change.carry_out(world),
            Self::Water(change) => change.carry_out(world),
            Self::RemoveVehicle(vehicle) => world.remove_vehicle(*vehicle),
            Self::RemoveWater(water) => world.remove_water(*water),
            Self::Explode(explosion) => world.explode(*explosion).map(drop),
        }
    }
}
