//! The state that a file holds, and the checks that it must pass to become a world again.

use physics_collision::internal::Room;
use physics_core::internal::lanes::Quad;
use physics_core::internal::{Check, Id};
use physics_core::keep::{Fault, Keep, Reader, Writer, require, same_members};
use physics_core::{BodyKind, Result};
use physics_softbody::internal::Wear;

use crate::contacts::Begun;
use crate::world::Settings;
use crate::{SolverConfig, Vehicle, World};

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
    rooms: Vec<Room>,
    #[keep(cache)]
    active_pairs: Vec<bool>,
}

pub(super) fn write(world: &World, writer: &mut Writer) {
    let World { contacts, joints, soft, colliders, .. } = world;
    let (begun, active_pairs) = (contacts.begun(), contacts.activity());
    writer.field("world", world);
    writer.field(
        "extracts",
        &Extracts { begun, turns: joints.turns(), wear: soft.wear(), rooms: colliders.rooms(), active_pairs },
    );
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<(World, Extracts, Option<Origin>), Fault> {
    let record = reader.record()?;
    Ok((reader.field(record, "world")?, reader.field(record, "extracts")?, reader.field(record, "scene")?))
}

impl World {
    /// Checks a world that was read from a file, and rebuilds what was left out.
    pub(super) fn mend(&mut self, extracts: &Extracts) -> Result<()> {
        self.check_settings()?;
        self.bodies.mend()?;
        self.check_owners()?;
        let bodies = &self.bodies;
        self.colliders.mend(&extracts.rooms, &|body| !bodies[body.index()].is_enabled())?;
        self.joints.mend(&extracts.turns, &mut self.bodies)?;
        self.soft.mend(&extracts.wear, &self.bodies)?;
        self.mend_contacts(&extracts.begun, &extracts.active_pairs)?;
        self.field_list = self.fields.iter().map(|(_, field)| field.clone()).collect();
        self.check_parts()
    }

    fn check_settings(&self) -> Result<()> {
        let (check, settings) = (Check("world"), &self.settings);
        settings.sleep.validate()?;
        check.vector("gravity", settings.gravity)?;
        check.not_negative("allowed_penetration", settings.allowed_penetration)?;
        check.not_negative("bounce_threshold", settings.bounce_threshold)?;
        check.positive("the last step's length", self.last_step)?;
        let runs_on = self.step_count < u64::MAX / 2 && (0.0..f64::INFINITY).contains(&self.time);
        require(runs_on && self.starts.is_sound(), "the clock")
    }

    /// Each collider is on one body, which lists it.
    fn check_owners(&self) -> Result<()> {
        require(self.attached.len() <= self.bodies.places(), "the bodies' colliders")?;
        let mut owned = vec![Vec::new(); self.bodies.places()];
        for collider in self.colliders.indices() {
            let placed = self.colliders.placed(collider);
            let owner = placed.owner.and_then(|owner| self.bodies.get(owner).ok());
            require(owner.is_some_and(|body| placed.fixed == (body.kind() == BodyKind::Fixed)), "a collider's body")?;
            placed.owner.into_iter().for_each(|owner| owned[owner.index() as usize].push(collider));
        }
        for (body, owned) in (0..).zip(owned) {
            let fits = match self.attached.get(body as usize) {
                Some(attached) => {
                    let is_sound = attached.size >= 0.0 && attached.swing >= 0.0 && attached.spindle.norm() < 1.01;
                    same_members(&attached.colliders, &owned) && is_sound
                }
                None => self.bodies.at(body).is_none(),
            };
            require(fits, "the bodies' colliders")?;
        }
        Ok(())
    }

    fn check_parts(&self) -> Result<()> {
        for (_, character) in self.parts.characters.iter() {
            character.settings.checked().map(drop)?;
            self.bodies.get(character.body)?;
        }
        for (_, vehicle) in self.parts.vehicles.iter() {
            let crate::vehicle::VehicleState { chassis, forward, up, top_speed, mask, .. } = *vehicle;
            let wheels = vehicle.wheels.iter().map(|wheel| wheel.settings).collect();
            Vehicle { chassis, wheels, forward, up, top_speed, mask }.checked().map(drop)?;
            self.bodies.get(chassis)?;
            let brakes =
                |wheel: &crate::vehicle::WheelState| Check("wheel").not_negative("brake", wheel.controls.brake);
            vehicle.wheels.iter().try_for_each(|wheel| brakes(wheel).map(drop))?;
        }
        self.parts.waters.iter().try_for_each(|(_, water)| water.validate())
    }
}
