//! `[[water]]`, and the action that changes it.

use physics_scene::internal::Place;
use physics_scene::{self as described, WaterChange};

use super::Given;
use super::action::{Deed, Subject};
use crate::Water;
use crate::scene::{Result, Simulation};

pub fn add(own: &described::Water, at: &Place, simulation: &mut Simulation) -> Result<()> {
    let name = simulation.parts.waters.choose(&own.name, at)?;
    let water = Water::new(own.size)
        .at(own.position)
        .rotated(own.rotation)
        .given(own.density, Water::density)
        .flow(own.flow)
        .given(own.drag, Water::drag)
        .given(own.damping, Water::damping)
        .mask(own.mask.0);
    let id = at.accept(simulation.world.add_water(water))?;
    simulation.parts.waters.insert(at, name, id)
}

pub fn change(change: &WaterChange, at: &Place, simulation: &Simulation) -> Result<Deed> {
    let (id, change) = (simulation.parts.waters.find(at, "water", &change.water)?, change.clone());
    let edit = move |water: Water| {
        water
            .given(change.size, Water::resized)
            .given(change.position, Water::at)
            .given(change.rotation, Water::rotated)
            .given(change.density, Water::density)
            .given(change.flow, Water::flow)
            .given(change.drag, Water::drag)
            .given(change.damping, Water::damping)
            .given(change.mask.map(|mask| mask.0), Water::mask)
    };
    Ok(Deed::new(Subject::Part, move |world| world.modify_water(id, edit)))
}
