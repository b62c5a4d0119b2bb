//! Which items a world has, and the actions for those that have come and gone.

use std::collections::{BTreeMap, BTreeSet};

use physics_scene::{BodyChange, Controls, Deed, Description, JointChange, JointSettings, Layers, Removal};
use physics_scene::{VehicleChange, WaterChange};

use super::parts::{CharacterState, VehicleState};
use super::soft;
use crate::scene::export::{self, Materials, Written, body_name};
use crate::{BodyId, CharacterId, JointId, SoftBodyId, VehicleId, Water, WaterId, World};

#[derive(Clone)]
pub struct Items {
    pub bodies: BTreeSet<BodyId>,
    pub joints: BTreeSet<JointId>,
    pub soft: BTreeSet<SoftBodyId>,
    pub characters: BTreeMap<CharacterId, CharacterState>,
    pub vehicles: BTreeMap<VehicleId, VehicleState>,
    pub waters: BTreeMap<WaterId, Water>,
}

impl Items {
    pub fn of(world: &World) -> Self {
        Self {
            bodies: world.bodies().map(|body| body.id()).collect(),
            joints: world.joints().map(|joint| joint.id()).collect(),
            soft: world.soft_bodies().map(|soft| soft.id()).collect(),
            characters: world.characters().map(|own| (own.id(), CharacterState::of(own))).collect(),
            vehicles: world.vehicles().map(|own| (own.id(), VehicleState::of(own))).collect(),
            waters: world.waters().map(|(id, &water)| (id, water)).collect(),
        }
    }

    /// Bodies go last, since each takes its joints and its wheels with it.
    pub fn removals(&self, now: &Self, deeds: &mut Vec<Deed>) {
        let joints = self.joints.difference(&now.joints).map(|id| Removal::Joint { joint: id.to_string() });
        let soft = self.soft.difference(&now.soft).map(|id| Removal::Soft { soft: id.to_string() });
        let vehicles = missing(&self.vehicles, &now.vehicles).map(|id| Removal::Vehicle { vehicle: id.to_string() });
        let waters = missing(&self.waters, &now.waters).map(|id| Removal::Water { water: id.to_string() });
        let bodies = self.bodies.difference(&now.bodies).map(|&id| Removal::Body { body: body_name(id) });
        deeds.extend(joints.chain(soft).chain(vehicles).chain(waters).chain(bodies).map(Deed::from));
    }

    /// Describes what is new, switched off, and appends the deeds that switch it on.
    pub fn additions(
        &self,
        now: &Self,
        world: &World,
        materials: &mut Materials,
        deeds: &mut Vec<Deed>,
    ) -> Written<Option<Box<Description>>> {
        let mut added = Description::new();
        for body in now.bodies.difference(&self.bodies).filter_map(|&id| world.body(id).ok()) {
            match world.characters().find(|character| character.body() == body.id()) {
                // Ignored pairs come as calls.
                Some(own) => {
                    added.characters.push(export::parts::character(world, own)?.enabled(false).ignore([""; 0]))
                }
                None => added.bodies.push(export::body::describe(&body, materials)?.enabled(false).asleep(false)),
            }
            let change = BodyChange::new(body_name(body.id())).enabled(true).asleep(body.is_asleep().then_some(true));
            deeds.extend(body.is_enabled().then(|| change.into()));
        }
        for joint in now.joints.difference(&self.joints).filter_map(|&id| world.joint(id).ok()) {
            // Its bodies start the scene elsewhere, so its angles are needed to count its turns from.
            let [first, second, _] = joint.angles();
            let mut described = export::joint::describe(joint)?.angles([first, second]);
            described.settings.enabled = Some(false);
            added.joints.push(described);
            let change = JointChange::new(joint.id().to_string()).settings(JointSettings::new().enabled(true));
            deeds.extend(joint.is_enabled().then(|| change.into()));
        }
        for own in now.soft.difference(&self.soft).filter_map(|&id| world.soft_body(id).ok()) {
            let (described, change) = soft::addition(&own);
            added.soft_bodies.push(described);
            deeds.push(change.into());
        }
        // Wheels and water have no switch, and do nothing while they meet no layer.
        for own in missing(&now.vehicles, &self.vehicles).filter_map(|id| world.vehicle(id).ok()) {
            let mut described = export::parts::vehicle(own);
            let mask = std::mem::replace(&mut described.mask, Layers(0));
            added.vehicles.push(described);
            deeds.push(VehicleChange::new(own.id().to_string(), Controls::new()).mask(mask).into());
        }
        for id in missing(&now.waters, &self.waters) {
            let mut described = export::parts::water((id, &now.waters[&id]));
            deeds.push(WaterChange::new(id.to_string()).mask(std::mem::replace(&mut described.mask, Layers(0))).into());
            added.waters.push(described);
        }
        Ok((added != Description::new()).then(|| Box::new(added)))
    }
}

/// The ids in `these` that are not in `those`.
fn missing<I: Copy + Ord, T>(these: &BTreeMap<I, T>, those: &BTreeMap<I, T>) -> impl Iterator<Item = I> {
    these.keys().copied().filter(|id| !those.contains_key(id))
}
