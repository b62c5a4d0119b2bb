//! `[[joint]]`, and the action that changes one.

mod axis;
mod edits;
mod kinds;

use std::fmt;
use std::sync::Arc;

use physics_core::{JointId, Softness};

use super::Simulation;
use super::error::{Result, brief};
use super::table::Table;
use crate::{JointMut, World};
use kinds::KINDS;

type Edit = Arc<dyn Fn(&mut JointMut<'_>) -> physics_core::Result<()> + Send + Sync>;

pub(super) fn add(table: &Table, simulation: &mut Simulation) -> Result<()> {
    let name = simulation.joints.read(table)?;
    let (kind, names) = (table.need_choice("kind", &KINDS)?, table.need::<[&str; 2]>("bodies")?);
    if names[0] == names[1] {
        return Err(table
            .error("bodies", format!("bodies names \"{}\" twice: nothing can be joined to itself", brief(names[0]))));
    }
    let find = |name| (name != "world").then(|| simulation.bodies.find(table, "bodies", name)).transpose();
    let joint = (kind.make)(table, [find(names[0])?, find(names[1])?])?;
    let Settings { softness, break_force, break_torque, collide, enabled, iterations, user_data } =
        Settings::read(table)?;
    let angles = table.get("angles")?;
    table.finish()?;
    let joint = joint
        .softness(softness.flatten())
        .break_force(break_force.flatten().unwrap_or(f32::INFINITY))
        .break_torque(break_torque.flatten().unwrap_or(f32::INFINITY))
        .collide(collide.unwrap_or(false))
        .enabled(enabled.unwrap_or(true))
        .iterations(iterations.unwrap_or(0))
        .user_data(user_data.unwrap_or(0));
    let id = table.accept(simulation.world.add_joint(joint))?;
    if let Some(angles) = angles {
        table.accept(simulation.world.joint_mut(id).and_then(|mut joint| joint.recount_turns(angles)))?;
    }
    simulation.joints.insert(table, name, id)
}

/// The keys that every kind has. An inner `None` takes a setting away.
#[derive(Clone, Copy, Debug)]
struct Settings {
    softness: Option<Option<Softness>>,
    break_force: Option<Option<f32>>,
    break_torque: Option<Option<f32>>,
    collide: Option<bool>,
    enabled: Option<bool>,
    iterations: Option<u32>,
    user_data: Option<u64>,
}

impl Settings {
    fn read(table: &Table) -> Result<Self> {
        Ok(Self {
            softness: table.softness()?.map(Some).or((table.get("rigid")? == Some(true)).then_some(None)),
            break_force: edits::removable(table, "break_force", |key| table.get(key))?,
            break_torque: edits::removable(table, "break_torque", |key| table.get(key))?,
            collide: table.get("collide")?,
            enabled: table.get("enabled")?,
            iterations: table.get("iterations")?,
            user_data: table.get("user_data")?,
        })
    }
}

/// What a `set` does to a joint.
#[derive(Clone)]
pub(super) struct Change {
    pub joint: JointId,
    own: Edit,
    settings: Settings,
    mend: bool,
}

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Change").field("joint", &self.joint).finish_non_exhaustive()
    }
}

impl Change {
    pub fn read(table: &Table, simulation: &Simulation) -> Result<Self> {
        let joint = simulation.joints.need(table, "joint")?;
        let name = table.accept(simulation.world.joint(joint))?.kind();
        let kind = KINDS.iter().find(|(known, _)| *known == name).ok_or_else(|| table.invalid("joint", "built in"))?.1;
        let mend = table.get("mend")?.unwrap_or(false);
        Ok(Self { joint, own: (kind.edit)(table)?, settings: Settings::read(table)?, mend })
    }

    pub fn carry_out(&self, world: &mut World) -> physics_core::Result<()> {
        let (mut joint, settings) = (world.joint_mut(self.joint)?, self.settings);
        (self.own)(&mut joint)?;
        settings.softness.map(|softness| joint.set_softness(softness)).transpose()?;
        settings.break_force.map(|force| joint.set_break_force(force.unwrap_or(f32::INFINITY))).transpose()?;
        settings.break_torque.map(|torque| joint.set_break_torque(torque.unwrap_or(f32::INFINITY))).transpose()?;
        settings.collide.map(|collide| joint.set_collide(collide)).transpose()?;
        settings.enabled.map(|enabled| joint.set_enabled(enabled)).transpose()?;
        settings.iterations.map(|iterations| joint.set_iterations(iterations)).transpose()?;
        settings.user_data.into_iter().for_each(|data| joint.set_user_data(data));
        if self.mend { joint.mend() } else { Ok(()) }
    }
}
