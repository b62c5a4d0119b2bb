//! The keys of an axis and of a motor.

use physics_core::Softness;

use super::edits::{Edits, inner, removable};
use crate::scene::error::Result;
use crate::scene::table::Table;
use crate::{Axis, Motor, PoseMotor};

/// The axis of a joint that has only one, whose keys are among the joint's own.
pub(super) fn own(table: &Table) -> Result<Edits<Axis>> {
    let limit = |axis: &mut Axis, limits: Option<[f32; 2]>| match limits {
        Some([low, high]) => *axis = axis.limits(low..=high),
        None => axis.limits = None,
    };
    Edits::new()
        .put(removable(table, "limits", |key| table.get(key))?, limit)
        .put(inner(table, "limit_softness", spring)?, |axis, softness| axis.limit_softness = softness)
        .put(inner(table, "motor", motor)?, |axis, motor| *axis = axis.motor(motor))
        .key(table, "friction", |axis, friction| axis.friction = friction)?
        .key(table, "locked", |axis, locked| axis.locked = locked)
}

/// One of several axes: `"free"`, `"locked"`, or a table, which unlocks it. A softness there is a spring about zero.
pub(super) fn named(table: &Table, key: &'static str) -> Result<Edits<Axis>> {
    if table.raw(key).is_some_and(|value| value.is_string()) {
        let whole = table.choice(key, &[("free", Axis::FREE), ("locked", Axis::LOCKED)])?;
        return Ok(Edits::new().put(whole, |axis, whole| *axis = whole));
    }
    let Some(table) = table.table(key)? else { return Ok(Edits::new()) };
    let edits = Edits::new()
        .put(Some(false), |axis: &mut Axis, locked| axis.locked = locked)
        .put(table.softness()?, |axis, spring| axis.motor = Some(Motor::servo(0.0, spring)))
        .part(own(&table)?, |axis| axis);
    table.finish().map(|()| edits)
}

pub(super) fn spring(table: &Table) -> Result<Softness> {
    table.softness()?.ok_or_else(|| table.missing("stiffness", "a number, unless erp or frequency is given"))
}

fn motor(table: &Table) -> Result<Motor> {
    let (speed, max_force) = (table.get("speed")?, table.get("max_force")?.unwrap_or(f32::INFINITY));
    Ok(match (table.get("target")?, table.softness()?) {
        (None, None) => Motor::speed(table.need("speed")?, max_force),
        (target, _) => Motor::servo(target.unwrap_or(0.0), spring(table)?).moving_at(speed.unwrap_or(0.0)),
    }
    .max_force(max_force))
}

pub(super) fn pose_motor(table: &Table) -> Result<PoseMotor> {
    let (target, max_force) = (table.rotation("target")?.unwrap_or_default(), table.get("max_force")?);
    Ok(PoseMotor::new(target, spring(table)?).max_torque(max_force.unwrap_or(f32::INFINITY)))
}
