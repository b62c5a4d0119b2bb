//! From a world back to a description. Each item is named after its id, and values at their defaults are left out.

pub(super) mod body;
pub(super) mod joint;
pub(super) mod parts;
pub(super) mod soft;

use physics_scene::{self as described, Description, Field, Substeps};

pub(super) use self::body::Materials;
use super::gauges::as_attractor;
use crate::{BodyId, Setting, SleepConfig, SolverConfig, World, WorldConfig};

/// The error names what cannot be written.
pub(super) type Written<T> = Result<T, String>;

pub(super) fn description(world: &World, materials: &mut Materials) -> Written<Description> {
    if let Some(robot) = world.robots().next() {
        return Err(robot.id().to_string());
    } else if world.colliders().has_rules() {
        return Err("a pair rule".into());
    }
    let mut scene = Description::new().world(settings(world)).solver(solver(world.solver()));
    let is_plain = |body| !parts::is_character(world, body);
    for body in world.bodies().filter(|body| is_plain(body.id())) {
        let ignored = world.contacts.ignored_by(body.id()).filter(|&other| other < body.id() && is_plain(other));
        scene.bodies.push(body::describe(&body, materials)?.ignore(ignored.map(body_name)));
    }
    scene.materials = materials.named();
    scene.characters = world.characters().map(|own| parts::character(world, own)).collect::<Written<_>>()?;
    scene.vehicles = world.vehicles().map(parts::vehicle).collect();
    scene.waters = world.waters().map(parts::water).collect();
    scene.joints = world.joints().map(joint::describe).collect::<Written<_>>()?;
    scene.soft_bodies = world.soft_bodies().map(|own| soft::describe(&own)).collect();
    scene.fields = fields(world)?;
    Ok(scene)
}

pub(super) fn fields(world: &World) -> Written<Vec<Field>> {
    let described = world.fields().map(|(id, field)| {
        let attractor = as_attractor(field).ok_or_else(|| id.to_string())?;
        Ok(Field::Attractor { position: attractor.position(), strength: attractor.strength() })
    });
    described.collect()
}

pub(super) fn body_name(body: BodyId) -> String {
    body.to_string()
}

/// The value, unless it is the default.
fn unless<T: PartialEq>(value: T, default: T) -> Option<T> {
    (value != default).then_some(value)
}

pub(super) fn settings(world: &World) -> described::World {
    let (sleep, default, config) = (world.sleep(), SleepConfig::default(), WorldConfig::default());
    described::World::new()
        .gravity(world.gravity())
        .rate(described::World::RATE)
        .duration(described::World::DURATION)
        .sleep(sleep.enabled)
        .sleep_speed(unless(sleep.speed, default.speed))
        .sleep_angular_speed(unless(sleep.angular_speed, default.angular_speed))
        .sleep_time(unless(sleep.time, default.time))
        .allowed_penetration(unless(world.allowed_penetration(), config.allowed_penetration))
        .bounce_threshold(unless(world.bounce_threshold(), config.bounce_threshold))
}

pub(super) fn solver(config: &SolverConfig) -> described::Solver {
    let solver = described::Solver::new()
        .kind(config.kind())
        .substeps(config.substep_count().map_or(Substeps::Auto, Substeps::Count))
        .iterations(config.iteration_count());
    config.settings().fold(solver, |solver, (key, setting)| match *setting {
        Setting::Flag(flag) => solver.setting(key, flag),
        Setting::Integer(whole) => solver.setting(key, whole),
        Setting::Number(number) => solver.setting(key, number),
        _ => solver.setting(key, setting.to_string()),
    })
}
