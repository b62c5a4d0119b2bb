//! `[[water]]`, and the action that changes it.

use physics_core::{Point, Rotation, Vector};

use super::Simulation;
use super::error::Result;
use super::table::Table;
use super::value::Bits;
use crate::{Water, WaterId, World};

pub(super) fn add(table: &Table, simulation: &mut Simulation) -> Result<()> {
    let name = simulation.parts.waters.read(table)?;
    let water = Keys::read(table)?.apply(Water::new(table.need::<Vector>("size")?));
    table.finish()?;
    let id = table.accept(simulation.world.add_water(water))?;
    simulation.parts.waters.insert(table, name, id)
}

#[derive(Clone, Copy, Debug)]
struct Keys {
    size: Option<Vector>,
    position: Option<Point>,
    rotation: Option<Rotation>,
    density: Option<f32>,
    flow: Option<Vector>,
    drag: Option<f32>,
    damping: Option<f32>,
    mask: Option<u64>,
}

impl Keys {
    fn read(table: &Table) -> Result<Self> {
        Ok(Self {
            size: table.get("size")?,
            position: table.get("position")?,
            rotation: table.rotation("rotation")?,
            density: table.get("density")?,
            flow: table.get("flow")?,
            drag: table.get("drag")?,
            damping: table.get("damping")?,
            mask: table.get("mask")?.map(|Bits(mask)| mask),
        })
    }

    fn apply(&self, water: Water) -> Water {
        water
            .resized(self.size.unwrap_or(water.size))
            .at(self.position.unwrap_or(water.pose.position))
            .rotated(self.rotation.unwrap_or(water.pose.rotation))
            .density(self.density.unwrap_or(water.density))
            .flow(self.flow.unwrap_or(water.flow))
            .drag(self.drag.unwrap_or(water.drag))
            .damping(self.damping.unwrap_or(water.damping))
            .mask(self.mask.unwrap_or(water.mask))
    }
}

/// What a `set` does to water.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change(WaterId, Keys);

impl Change {
    pub fn read(table: &Table, simulation: &Simulation) -> Result<Self> {
        Ok(Self(simulation.parts.waters.need(table, "water")?, Keys::read(table)?))
    }

    pub fn carry_out(&self, world: &mut World) -> physics_core::Result<()> {
        world.modify_water(self.0, |water| self.1.apply(water))
    }
}
