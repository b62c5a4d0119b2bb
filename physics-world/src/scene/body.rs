//! `[[body]]`: a rigid body, or a row of copies of one.

use physics_core::nalgebra::Matrix3;
use physics_core::{MassProperties, Point, Vector};

use super::error::Result;
use super::material::Materials;
use super::repeat::Repeat;
use super::shape::Shapes;
use super::table::Table;
use super::{Simulation, collider, limits};
use crate::{Body, BodyKind};

pub(super) const KINDS: [(&str, BodyKind); 3] =
    [("dynamic", BodyKind::Dynamic), ("static", BodyKind::Fixed), ("kinematic", BodyKind::Kinematic)];

pub(super) fn add_all(tables: &[Table], materials: &Materials, simulation: &mut Simulation) -> Result<()> {
    let (mut shapes, mut ignored, repeats) = (Shapes::default(), Vec::new(), count(tables)?);
    for (table, repeat) in tables.iter().zip(repeats) {
        let name = simulation.bodies.read(table)?;
        let position = table.get::<Point>("position")?.unwrap_or_default();
        let mut body = read(table)?;
        for collider in table.tables("collider")? {
            body = body.collider(collider::read(&collider, materials, &mut shapes)?);
        }
        let others: Vec<&str> = table.get("ignore")?.unwrap_or_default();
        if ignored.len() + others.len().saturating_mul(repeat.count()) > limits::BODIES {
            return Err(table.error("ignore", format!("ignore goes past the limit of {} pairs", limits::BODIES)));
        }
        table.finish()?;
        for (name, offset) in repeat.copies(&name) {
            let id = table.accept(simulation.world.add_body(body.clone().at(position + offset)))?;
            simulation.bodies.insert(table, name, id)?;
            ignored.extend(others.iter().map(|&other| (table, id, other)));
        }
    }
    for (table, id, other) in ignored {
        table.accept(simulation.world.set_pair_ignored(id, simulation.bodies.find(table, "ignore", other)?, true))?;
    }
    Ok(())
}

/// Checks the limits before anything is built.
fn count(tables: &[Table]) -> Result<Vec<Repeat>> {
    let (mut bodies, mut colliders) = (0, 0);
    let repeats = tables.iter().map(|table| {
        let repeat = Repeat::read(table, limits::BODIES - bodies)?;
        bodies += repeat.count();
        colliders += repeat.count().saturating_mul(table.tables("collider")?.len()).min(limits::COLLIDERS + 1);
        if colliders > limits::COLLIDERS {
            return Err(
                table.error("collider", format!("the scene goes past the limit of {} colliders", limits::COLLIDERS))
            );
        }
        Ok(repeat)
    });
    repeats.collect()
}

fn read(table: &Table) -> Result<Body> {
    let mut body = Body::new(table.choice("kind", &KINDS)?.unwrap_or(BodyKind::Dynamic));
    body = body.rotated(table.rotation("rotation")?.unwrap_or_default());
    body = table.apply::<_, Vector>(body, "velocity", Body::velocity)?;
    body = table.apply::<_, Vector>(body, "angular_velocity", Body::angular_velocity)?;
    body = read_mass(table, body)?;
    body = table.apply(body, "linear_damping", Body::linear_damping)?;
    body = table.apply(body, "angular_damping", Body::angular_damping)?;
    body = table.apply::<_, Vector>(body, "linear_factor", Body::linear_factor)?;
    body = table.apply::<_, Vector>(body, "angular_factor", Body::angular_factor)?;
    body = table.apply(body, "gravity_scale", Body::gravity_scale)?;
    body = table.apply::<_, Vector>(body, "force", Body::constant_force)?;
    body = table.apply::<_, Vector>(body, "torque", Body::constant_torque)?;
    body = table.apply(body, "bullet", Body::bullet)?;
    body = table.apply(body, "enabled", Body::enabled)?;
    body = table.apply(body, "asleep", Body::asleep)?;
    body = table.apply(body, "can_sleep", Body::can_sleep)?;
    table.apply(body, "user_data", Body::user_data)
}

/// `inertia` is three principal moments, or the rows of a whole tensor, which then needs `mass`.
fn read_mass(table: &Table, mut body: Body) -> Result<Body> {
    if table.raw("inertia").is_some_and(|inertia| inertia[0].is_array()) {
        let tensor = Matrix3::from(table.need::<[[f64; 3]; 3]>("inertia")?);
        let centre = table.get::<Point>("centre_of_mass")?.unwrap_or_default();
        return Ok(body.mass_properties(MassProperties::new(table.need("mass")?, centre, tensor)));
    }
    body = table.apply(body, "mass", Body::mass)?;
    body = table.apply::<_, Point>(body, "inertia", Body::inertia)?;
    table.apply::<_, Point>(body, "centre_of_mass", Body::centre_of_mass)
}
