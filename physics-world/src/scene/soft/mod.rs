//! `[[soft]]`: ropes, cloth, solids and beams.

mod edits;
mod source;

use physics_core::{BodyId, Point, Vector};
use physics_softbody::{SoftBody, SoftKind};

pub(super) use self::edits::Change;
pub(super) use self::source::{KEYS as SOURCE_KEYS, read as read_source};
use super::Simulation;
use super::error::Result;
use super::table::Table;
use super::value::Bits;

pub(super) const KINDS: [(&str, SoftKind); 4] =
    [("rope", SoftKind::Rope), ("cloth", SoftKind::Cloth), ("solid", SoftKind::Solid), ("beams", SoftKind::Beams)];

pub(super) fn add(table: &Table, simulation: &mut Simulation) -> Result<()> {
    let (name, kind) = (simulation.soft.read(table)?, table.need_choice("kind", &KINDS)?);
    let mut soft = source::read(table, kind)?;
    type Key = (&'static str, fn(SoftBody, f32) -> SoftBody);
    let material: &[Key] = match kind {
        SoftKind::Rope => &[("stiffness", SoftBody::stiffness), ("bending", SoftBody::bending)],
        SoftKind::Cloth => &[
            ("stiffness", SoftBody::stiffness),
            ("poisson", SoftBody::poisson),
            ("bending", SoftBody::bending),
            ("tear_strain", SoftBody::tear_strain),
            ("pressure", SoftBody::pressure),
        ],
        SoftKind::Solid => {
            &[("density", SoftBody::density), ("young", SoftBody::young), ("poisson", SoftBody::poisson)]
        }
        _ => &[
            ("stiffness", SoftBody::stiffness),
            ("yield_force", SoftBody::yield_force),
            ("break_force", SoftBody::break_force),
        ],
    };
    let common: [Key; 7] = [
        ("mass", SoftBody::mass),
        ("damping", SoftBody::damping),
        ("friction", SoftBody::friction),
        ("thickness", SoftBody::thickness),
        ("drag", SoftBody::drag),
        ("gravity_scale", SoftBody::gravity_scale),
        ("stretch_tolerance", SoftBody::stretch_tolerance),
    ];
    for &(key, set) in material.iter().chain(&common) {
        soft = table.apply(soft, key, set)?;
    }
    soft = table.apply::<_, Vec<Point>>(soft, "start", SoftBody::start)?;
    soft = table.apply::<_, Vector>(soft, "velocity", SoftBody::velocity)?;
    soft = table.apply::<_, Vec<Vector>>(soft, "velocities", SoftBody::velocities)?;
    soft = table.apply::<_, Vec<f32>>(soft, "masses", SoftBody::masses)?;
    soft = table.apply::<_, Vec<u32>>(soft, "pins", SoftBody::pins)?;
    soft = table.apply::<_, Vector>(soft, "wind", SoftBody::wind)?;
    soft = table.apply(soft, "self_collision", SoftBody::self_collision)?;
    soft = table.apply(soft, "layers", |soft, Bits(layers)| soft.layers(layers))?;
    soft = table.apply(soft, "mask", |soft, Bits(mask)| soft.mask(mask))?;
    soft = table.apply(soft, "user_data", SoftBody::user_data)?;
    for (vertex, body) in attachments(table, simulation)? {
        soft = match body {
            Some(body) => soft.attach(vertex, body),
            None => soft.pins([vertex]),
        };
    }
    let (targets, enabled) = (edits::targets(table)?, table.get("enabled")?.unwrap_or(true));
    table.finish()?;
    let id = table.accept(simulation.world.add_soft_body(soft))?;
    let mut soft = table.accept(simulation.world.soft_body_mut(id))?;
    table.accept(
        targets.into_iter().try_for_each(|(vertex, point, distance)| soft.set_target(vertex, point, distance)),
    )?;
    soft.set_enabled(enabled);
    simulation.soft.insert(table, name, id)
}

/// The vertices under `attach`, each with its body. `None` is the fixed frame.
fn attachments(table: &Table, simulation: &Simulation) -> Result<Vec<(u32, Option<BodyId>)>> {
    let read = |table: &Table| {
        let (vertex, name) = (table.need("vertex")?, table.need("body")?);
        table.finish()?;
        Ok((vertex, (name != "world").then(|| simulation.bodies.find(table, "body", name)).transpose()?))
    };
    table.tables("attach")?.iter().map(read).collect()
}
