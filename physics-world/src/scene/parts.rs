//! The names of a scene's characters, vehicles, ragdolls, robots and water.

use physics_scene as described;

use super::build::action::Subject;
use super::{Names, Simulation, export};
use crate::{CharacterId, Ragdoll, RobotId, VehicleId, WaterId};

#[derive(Clone, Debug)]
pub(super) struct Parts {
    pub characters: Names<CharacterId>,
    pub vehicles: Names<VehicleId>,
    pub waters: Names<WaterId>,
    pub robots: Names<RobotId>,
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
            robots: Names::new("robot"),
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

    /// The robots' names.
    pub fn robots(&self) -> &Names<RobotId> {
        &self.parts.robots
    }

    /// The names of the boxes of water.
    pub fn waters(&self) -> &Names<WaterId> {
        &self.parts.waters
    }

    /// A vehicle as it is now, with the settings that its view does not give.
    #[doc(hidden)]
    pub fn describe_vehicle(&self, id: VehicleId) -> Option<described::Vehicle> {
        self.world.vehicle(id).ok().map(export::parts::vehicle)
    }

    /// Likewise, a box of water.
    #[doc(hidden)]
    pub fn describe_water(&self, id: WaterId) -> Option<described::Water> {
        self.world.water(id).ok().map(|water| export::parts::water((id, water)))
    }

    /// The scene's explosions, each with the number of the step before which it is set off.
    #[doc(hidden)]
    pub fn explosions(&self) -> impl Iterator<Item = (u64, described::Explosion)> {
        self.actions.iter().filter_map(|action| match action.deed.subject {
            Subject::Explosion(explosion) => Some((action.step, explosion)),
            _ => None,
        })
    }

    /// The ragdoll with this name.
    pub fn ragdoll(&self, name: &str) -> Option<&Ragdoll> {
        self.parts.ragdoll_names.id(name).map(|place| &self.parts.ragdolls[place])
    }
}
