//! `[[action]]`: something done to the world at a set time.

use std::collections::HashMap;

use physics_core::internal::Check;
use physics_core::{BodyId, JointId, Point, Rotation, SoftBodyId, Vector};

use super::error::Result;
use super::table::Table;
use super::{Simulation, body, joint, parts, soft, solver};
use crate::{BodyKind, BodyMut, SolverConfig, World};

/// A deed, and the number of the step before which it is done.
#[derive(Clone, Debug)]
pub(super) struct Action {
    pub step: u64,
    pub deed: Deed,
}

#[derive(Clone, Debug)]
pub(super) enum Deed {
    Remove(BodyId),
    Impulse { body: BodyId, impulse: Vector, point: Option<Point> },
    Set(BodyId, Vec<Change>),
    RemoveJoint(JointId),
    SetJoint(joint::Change),
    RemoveSoft(SoftBodyId),
    SetSoft(soft::Change),
    Gravity(Vector),
    Solver(SolverConfig),
    Part(parts::Deed),
}

/// One key of a `set`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Kind(BodyKind),
    Enabled(bool),
    Mass(f32),
    Position(Point),
    Rotation(Rotation),
    Velocity(Vector),
    AngularVelocity(Vector),
    Force(Vector),
    Torque(Vector),
    GravityScale(f32),
}

type Read = fn(&Table, &Simulation) -> Result<Deed>;

const DEEDS: [(&str, Read); 6] = [
    ("remove", remove),
    ("impulse", impulse),
    ("set", set),
    ("gravity", |table, _| Ok(Deed::Gravity(table.need("gravity")?))),
    ("solver", change_solver),
    ("explode", |table, _| parts::Deed::explode(table).map(Deed::Part)),
];

/// The actions in the order of their steps. Those of one step keep the order of the file.
pub(super) fn read_all(tables: &[Table], simulation: &Simulation) -> Result<Vec<Action>> {
    let mut actions = tables.iter().map(|table| Ok((read(table, simulation)?, table))).collect::<Result<Vec<_>>>()?;
    actions.sort_by_key(|(action, _)| action.step);
    let mut removed = HashMap::new();
    for (Action { step, deed }, table) in &actions {
        if let Some(&when) = deed.body().and_then(|body| removed.get(&body)) {
            let time = when as f64 / simulation.rate;
            return Err(table.invalid("body", format!("one that still exists, and it was removed at {time} s")));
        }
        if let Deed::Remove(body) = deed {
            removed.insert(*body, *step);
        }
    }
    // What a joint, a soft body, a character or a vehicle accepts depends on what was done to it before, so these are rehearsed.
    if actions.iter().any(|(action, _)| {
        matches!(
            action.deed,
            Deed::RemoveJoint(_) | Deed::SetJoint(_) | Deed::RemoveSoft(_) | Deed::SetSoft(_) | Deed::Part(_)
        )
    }) {
        let mut world = simulation.world.clone();
        for (Action { deed, .. }, table) in &actions {
            match *deed {
                Deed::RemoveJoint(joint) | Deed::SetJoint(joint::Change { joint, .. })
                    if world.joint(joint).is_err() =>
                {
                    return Err(table.invalid("joint", "one that still exists, and it was removed before"));
                }
                Deed::RemoveSoft(soft) | Deed::SetSoft(soft::Change { soft, .. }) if world.soft_body(soft).is_err() => {
                    return Err(table.invalid("soft", "one that still exists, and it was removed before"));
                }
                _ => table.accept(deed.carry_out(&mut world))?,
            }
        }
    }
    Ok(actions.into_iter().map(|(action, _)| action).collect())
}

fn read(table: &Table, simulation: &Simulation) -> Result<Action> {
    let time: f64 = table.need("time")?;
    let deed = table.need_choice("do", &DEEDS)?(table, simulation)?;
    table.finish()?;
    if time < 0.0 {
        return Err(table.invalid("time", "zero or more"));
    }
    Ok(Action { step: (time * simulation.rate).round() as u64, deed })
}

fn remove(table: &Table, simulation: &Simulation) -> Result<Deed> {
    if table.has("joint") {
        return simulation.joints.need(table, "joint").map(Deed::RemoveJoint);
    } else if table.has("soft") {
        return simulation.soft.need(table, "soft").map(Deed::RemoveSoft);
    }
    if let Some(deed) = parts::Deed::remove(table, simulation)? {
        return Ok(Deed::Part(deed));
    }
    simulation.bodies.need(table, "body").map(Deed::Remove)
}

fn impulse(table: &Table, simulation: &Simulation) -> Result<Deed> {
    let body = simulation.bodies.need(table, "body")?;
    Ok(Deed::Impulse { body, impulse: table.need("impulse")?, point: table.get("point")? })
}

fn set(table: &Table, simulation: &Simulation) -> Result<Deed> {
    if table.has("joint") {
        return joint::Change::read(table, simulation).map(Deed::SetJoint);
    } else if table.has("soft") {
        return soft::Change::read(table, simulation).map(Deed::SetSoft);
    }
    if let Some(deed) = parts::Deed::set(table, simulation)? {
        return Ok(Deed::Part(deed));
    }
    let changes = [
        table.choice("kind", &body::KINDS)?.map(Change::Kind),
        table.get("enabled")?.map(Change::Enabled),
        table
            .get("mass")?
            .map(|mass| table.accept(Check("action").positive("mass", mass)))
            .transpose()?
            .map(Change::Mass),
        table.get("position")?.map(Change::Position),
        table.rotation("rotation")?.map(Change::Rotation),
        table.get("velocity")?.map(Change::Velocity),
        table.get("angular_velocity")?.map(Change::AngularVelocity),
        table.get("force")?.map(Change::Force),
        table.get("torque")?.map(Change::Torque),
        table.get("gravity_scale")?.map(Change::GravityScale),
    ];
    Ok(Deed::Set(simulation.bodies.need(table, "body")?, changes.into_iter().flatten().collect()))
}

fn change_solver(table: &Table, _: &Simulation) -> Result<Deed> {
    let settings = table.table("solver")?.ok_or_else(|| table.missing("solver", "a table like [solver]"))?;
    solver::read(&settings).map(Deed::Solver)
}

impl Deed {
    fn body(&self) -> Option<BodyId> {
        match *self {
            Self::Remove(body) | Self::Impulse { body, .. } | Self::Set(body, _) => Some(body),
            _ => None,
        }
    }

    pub fn carry_out(&self, world: &mut World) -> physics_core::Result<()> {
        match *self {
            Self::Remove(body) => world.remove_body(body),
            Self::Impulse { body, impulse, point: None } => world.body_mut(body)?.apply_impulse(impulse),
            Self::Impulse { body, impulse, point: Some(point) } => {
                world.body_mut(body)?.apply_impulse_at(impulse, point)
            }
            Self::Set(body, ref changes) => {
                changes.iter().try_for_each(|change| change.carry_out(world.body_mut(body)?))
            }
            Self::RemoveJoint(joint) => world.remove_joint(joint),
            Self::SetJoint(ref change) => change.carry_out(world),
            Self::RemoveSoft(soft) => world.remove_soft_body(soft),
            Self::SetSoft(ref change) => change.carry_out(world),
            Self::Gravity(gravity) => world.set_gravity(gravity),
            Self::Solver(ref solver) => world.set_solver(solver.clone()),
            Self::Part(ref deed) => deed.carry_out(world),
        }
    }
}

impl Change {
    fn carry_out(self, mut body: BodyMut) -> physics_core::Result<()> {
        match self {
            Self::Kind(kind) => body.set_kind(kind)?,
            Self::Enabled(enabled) => body.set_enabled(enabled),
            Self::Mass(mass) => body.set_mass(mass)?,
            Self::Position(position) => body.set_position(position)?,
            Self::Rotation(rotation) => body.set_rotation(rotation)?,
            Self::Velocity(velocity) => body.set_velocity(velocity)?,
            Self::AngularVelocity(velocity) => body.set_angular_velocity(velocity)?,
            Self::Force(force) => body.set_constant_force(force)?,
            Self::Torque(torque) => body.set_constant_torque(torque)?,
            Self::GravityScale(scale) => body.set_gravity_scale(scale)?,
        }
        Ok(())
    }
}
