//! A `set` action on a soft body.

use physics_core::{BodyId, Point, SoftBodyId, Vector};

use crate::World;
use crate::scene::Simulation;
use crate::scene::error::Result;
use crate::scene::table::Table;

/// A vertex, a point and the greatest distance from it.
type Target = (u32, Point, f32);

#[derive(Clone, Debug)]
pub struct Change {
    pub soft: SoftBodyId,
    release: Vec<u32>,
    pins: Vec<u32>,
    attachments: Vec<(u32, Option<BodyId>)>,
    targets: Vec<Target>,
    velocity: Option<Vector>,
    wind: Option<Vector>,
    pressure: Option<f32>,
    enabled: Option<bool>,
}

pub fn targets(table: &Table) -> Result<Vec<Target>> {
    let read = |table: &Table| {
        let target = (table.need("vertex")?, table.need("position")?, table.get("distance")?.unwrap_or(0.0));
        table.finish().map(|()| target)
    };
    table.tables("targets")?.iter().map(read).collect()
}

impl Change {
    pub fn read(table: &Table, simulation: &Simulation) -> Result<Self> {
        Ok(Self {
            soft: simulation.soft.need(table, "soft")?,
            release: table.get("release")?.unwrap_or_default(),
            pins: table.get("pins")?.unwrap_or_default(),
            attachments: super::attachments(table, simulation)?,
            targets: targets(table)?,
            velocity: table.get("velocity")?,
            wind: table.get("wind")?,
            pressure: table.get("pressure")?,
            enabled: table.get("enabled")?,
        })
    }

    pub fn carry_out(&self, world: &mut World) -> physics_core::Result<()> {
        let mut soft = world.soft_body_mut(self.soft)?;
        self.release.iter().try_for_each(|&vertex| soft.release(vertex))?;
        self.pins.iter().try_for_each(|&vertex| soft.pin(vertex))?;
        for &(vertex, body) in &self.attachments {
            match body {
                Some(body) => soft.attach(vertex, body)?,
                None => soft.pin(vertex)?,
            }
        }
        self.targets.iter().try_for_each(|&(vertex, point, distance)| soft.set_target(vertex, point, distance))?;
        self.velocity.into_iter().try_for_each(|velocity| soft.set_velocity(velocity))?;
        self.wind.into_iter().try_for_each(|wind| soft.set_wind(wind))?;
        self.enabled.into_iter().for_each(|enabled| soft.set_enabled(enabled));
        // A balloon that has burst by then takes no more gas.
        let has_burst = soft.view().source(soft.view().vertex_count() as u32 - 1).is_some();
        self.pressure.into_iter().filter(|_| !has_burst).try_for_each(|pressure| soft.set_pressure(pressure))
    }
}
