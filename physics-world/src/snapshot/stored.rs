//! The state that a file holds, and the checks that it must pass to become a world again.

use physics_collision::internal::{Begun, StoredProxy};
use physics_core::Result;
use physics_core::internal::lanes::Quad;
use physics_core::keep::{Fault, Keep, Reader, Writer};
use physics_softbody::internal::Wear;

use crate::world::Settings;
use crate::{SolverConfig, World};

/// The scene that a snapshot was taken of.
#[derive(Clone, Debug, Keep)]
pub(crate) struct Origin {
    /// A checksum of the names of its items.
    pub names: u32,
    /// In steps a second.
    pub rate: f64,
    pub step: u64,
    /// What it gave the world to begin with.
    pub first: (SolverConfig, Settings),
}

/// The state that lies inside structures which are otherwise caches, or are rebuilt.
#[derive(Keep)]
pub(super) struct Extracts {
    begun: Vec<Begun>,
    turns: Vec<Vec<Quad>>,
    wear: Vec<Vec<Wear>>,
    #[keep(cache)]
    #[keep(name = "rooms")]
    proxies: Vec<StoredProxy>,
    #[keep(cache)]
    active_pairs: Vec<bool>,
}

pub(super) fn write(world: &World, writer: &mut Writer) {
    let World { contacts, joints, soft, .. } = world;
    let (begun, active_pairs) = (contacts.begun(), contacts.activity());
    writer.field("world", world);
    // Listing the proxies would cost a hash as much for each fixed collider as for one that has moved.
    let proxies = match writer.is_hashing() {
        true => {
            writer.number(contacts.colliders().hash_proxies());
            Vec::new()
        }
        false => contacts.colliders().stored_proxies(),
    };
    writer.field("extracts", &Extracts { begun, turns: joints.turns(), wear: soft.wear(), proxies, active_pairs });
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<(World, Extracts, Option<Origin>), Fault> {
    let record = reader.record()?;
    Ok((reader.field(record, "world")?, reader.field(record, "extracts")?, reader.field(record, "scene")?))
}

impl World {
    /// Checks a world that was read from a file, and rebuilds what was left out.
    pub(super) fn rebuild(&mut self, extracts: &Extracts) -> Result<()> {
        self.dynamics.rebuild()?;
        self.bodies.rebuild()?;
        self.contacts.rebuild(&extracts.proxies, &extracts.begun, &extracts.active_pairs, &self.bodies)?;
        self.joints.rebuild(&extracts.turns, &mut self.bodies)?;
        self.soft.rebuild(&extracts.wear, &self.bodies)?;
        self.check_parts()?;
        self.upgrade_characters()
    }

    fn check_parts(&mut self) -> Result<()> {
        for (_, character) in self.parts.characters.iter() {
            character.settings.checked().map(drop)?;
            self.bodies.get(character.body)?;
        }
        for vehicle in self.parts.vehicles.places_mut().iter_mut().flatten() {
            self.bodies.get(vehicle.chassis)?;
            vehicle.rebuild()?;
        }
        #[cfg(feature = "scene")]
        self.rebuild_robots()?;
        self.parts.waters.iter().try_for_each(|(_, water)| water.validate())
    }
}
