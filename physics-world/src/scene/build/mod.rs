//! From a description to a world. Each function takes a table and its place, at which it reports what is refused.

pub(super) mod action;
mod body;
mod character;
mod collider;
mod joint;
mod joint_settings;
mod material;
mod ragdoll;
pub(super) mod robot;
pub(super) mod settings;
mod shape;
mod soft;
mod vehicle;
mod water;

use physics_scene::internal::Place;
use physics_scene::{Description, Field};

pub(super) use self::action::Action;
pub(super) use self::material::Materials;
pub(super) use self::soft::rest_shape;
use super::{Result, Simulation};
use crate::{Attractor, World, WorldConfig};

pub(super) fn simulation(scene: &Description, at: &Place, config: WorldConfig) -> Result<Simulation> {
    let solver = scene.solver.as_ref().map(|solver| settings::solver(solver, &at.inside("solver"))).transpose()?;
    let config = settings::world(&scene.world, config.given(solver, WorldConfig::solver));
    let (rate, steps) = settings::clock(&scene.world, &at.inside("world"))?;
    let mut simulation = Simulation::new(at.inside("world").accept(World::new(config))?, rate, steps);

    let materials = add_items(scene, at, &mut simulation)?;
    simulation.actions = action::schedule(&scene.actions, at, &materials, &simulation)?.into();
    Ok(simulation)
}

/// Adds the kinds of item in an order in which each names only those before it.
pub(super) fn add_items(scene: &Description, at: &Place, simulation: &mut Simulation) -> Result<Materials> {
    let materials = Materials::new(&scene.materials, at)?;
    add_each(at, "robot", &scene.robots, simulation, robot::add)?;
    body::add_all(&scene.bodies, at, &materials, simulation)?;
    let mut shapes = shape::Shapes::default();
    for (ragdoll, at) in at.each("ragdoll", &scene.ragdolls) {
        ragdoll::add(ragdoll, &at, &materials, &mut shapes, simulation)?;
    }
    add_each(at, "character", &scene.characters, simulation, character::add)?;
    add_each(at, "joint", &scene.joints, simulation, joint::add)?;
    add_each(at, "soft", &scene.soft_bodies, simulation, soft::add)?;
    add_each(at, "field", &scene.fields, simulation, add_field)?;
    add_each(at, "vehicle", &scene.vehicles, simulation, vehicle::add)?;
    add_each(at, "water", &scene.waters, simulation, water::add)?;
    Ok(materials)
}

fn add_each<T>(
    at: &Place,
    key: &'static str,
    items: &[T],
    simulation: &mut Simulation,
    add: fn(&T, &Place, &mut Simulation) -> Result<()>,
) -> Result<()> {
    at.each(key, items).try_for_each(|(item, at)| add(item, &at, simulation))
}

fn add_field(field: &Field, at: &Place, simulation: &mut Simulation) -> Result<()> {
    at.accept(simulation.world.add_field(attractor(field, at)?)).map(drop)
}

fn attractor(field: &Field, at: &Place) -> Result<Attractor> {
    let &Field::Attractor { position, strength } = field else { return Err(at.unsupported()) };
    Ok(Attractor::new(position, strength))
}

/// Lets an optional key take its place in a chain of builder methods.
trait Given: Sized {
    fn given<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<B> Given for B {}

/// Calls a setter that may fail, if its key is given.
fn if_given<T>(value: Option<T>, set: impl FnOnce(T) -> physics_core::Result<()>) -> physics_core::Result<()> {
    value.map_or(Ok(()), set)
}
