//! The names of a scene's characters, vehicles, ragdolls and water.

use super::{Names, Simulation};
use crate::{CharacterId, Ragdoll, VehicleId, WaterId};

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
