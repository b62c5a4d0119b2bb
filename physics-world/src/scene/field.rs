//! `[[field]]`: forces that depend on where a body is.

use std::any::Any;

use physics_core::{ForceField, Point};

use super::Simulation;
use super::error::Result;
use super::table::Table;
use crate::Attractor;

type Add = fn(&Table, &mut Simulation) -> Result<()>;

const KINDS: [(&str, Add); 1] = [("attractor", attractor)];

pub(super) fn add(table: &Table, simulation: &mut Simulation) -> Result<()> {
    table.need_choice("kind", &KINDS)?(table, simulation)
}

fn attractor(table: &Table, simulation: &mut Simulation) -> Result<()> {
    let (position, strength) = (table.get::<Point>("position")?.unwrap_or_default(), table.need("strength")?);
    table.finish()?;
    table.accept(simulation.world.add_field(Attractor::new(position, strength))).map(drop)
}

pub(super) fn as_attractor(field: &dyn ForceField) -> Option<&Attractor> {
    (field as &dyn Any).downcast_ref()
}
