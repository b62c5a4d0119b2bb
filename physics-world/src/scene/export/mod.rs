//! From a world back to a description. Each item is named after its id, and values at their defaults are left out.

mod body;
mod joint;
mod parts;
pub(super) mod soft;

use physics_scene::{self as described, Description, Field, Substeps};

use super::gauges::as_attractor;
use crate::{BodyId, Setting, SleepConfig, SolverConfig, World, WorldConfig};

/// The error names what cannot be written.
type Written<T> = Result<T, String>;

pub(super) fn description(world: &World) -> Written<Description> {
    let mut scene = Description::new().world(settings(world)).solver(solver(world.solver()));
    let mut materials = body::Materials::default();
    let is_plain = |body| !parts::is_character(world, body);
    for body in world.bodies().filter(|body| is_plain(body.id())) {
        let ignored = world.contacts.ignored_by(body.id()).filter(|&other| other < body.id() && is_plain(other));
        scene.bodies.push(body::describe(&body, &mut materials)?.ignore(ignored.map(body_name)));
    }
    scene.materials = materials.named();
    scene.characters = world.characters().map(|own| parts::character(world, own)).collect::<Written<_>>()?;
    scene.vehicles = world.vehicles().map(parts::vehicle).collect();
    scene.waters = world.waters().map(parts::water).collect();
    scene.joints = world.joints().map(joint::describe).collect::<Written<_>>()?;
    scene.soft_bodies = world.soft_bodies().map(|own| soft::describe(&own)).collect();
    for (id, field) in world.fields() {
        let attractor = as_attractor(field).ok_or_else(|| id.to_string())?;
        scene.fields.push(Field::Attractor { position: attractor.position(), strength: attractor.strength() });
    }
    Ok(scene)
}

fn body_name(body: BodyId) -> String {
    body.to_string()
}

/// The value, unless it is the default.
fn unless<T: PartialEq>(value: T, default: T) -> Option<T> {
    (value != default).then_some(value)
}

fn settings(world: &World) -> described::World {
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
