//! From a description to a world. Each function takes a table and its place, at which it reports what is refused.

pub(super) mod action;
mod body;
mod character;
mod collider;
mod joint;
mod joint_settings;
mod material;
mod ragdoll;
mod settings;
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

/// Adds the kinds of item in an order in which each names only those before it.
pub(super) fn simulation(scene: &Description, at: &Place, config: WorldConfig) -> Result<Simulation> {
    let solver = scene.solver.as_ref().map(|solver| settings::solver(solver, &at.inside("solver"))).transpose()?;
    let config = settings::world(&scene.world, config.given(solver, WorldConfig::solver));
    let (rate, steps) = settings::clock(&scene.world, &at.inside("world"))?;
    let mut simulation = Simulation::new(at.inside("world").accept(World::new(config))?, rate, steps);

    let materials = Materials::new(&scene.materials, at)?;
    body::add_all(&scene.bodies, at, &materials, &mut simulation)?;
    let mut shapes = shape::Shapes::default();
    for (ragdoll, at) in at.each("ragdoll", &scene.ragdolls) {
        ragdoll::add(ragdoll, &at, &materials, &mut shapes, &mut simulation)?;
    }
    add_each(at, "character", &scene.characters, &mut simulation, character::add)?;
    add_each(at, "joint", &scene.joints, &mut simulation, joint::add)?;
    add_each(at, "soft", &scene.soft_bodies, &mut simulation, soft::add)?;
    add_each(at, "field", &scene.fields, &mut simulation, add_field)?;
    add_each(at, "vehicle", &scene.vehicles, &mut simulation, vehicle::add)?;
    add_each(at, "water", &scene.waters, &mut simulation, water::add)?;
    simulation.actions = action::schedule(&scene.actions, at, &materials, &simulation)?.into();
    Ok(simulation)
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
