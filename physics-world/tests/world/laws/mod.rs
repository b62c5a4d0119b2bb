//! Laws of physics, each tried under every solver on scenes that are drawn from a seed.
//!
//! The usual run makes a few draws. `PHYSICS_SEEDS` asks for more.

mod blows;
mod bounces;
mod conservation;
mod grounds;
mod jerks;
mod machines;
mod passing;
mod resting;
mod soft;
mod springs;
mod things;

use physics_world::BodyRef;
use things::*;

use crate::rigid::*;

/// Tries a law, which gives a figure for each draw. The bounds on it are in the order of [`EVERY`].
#[track_caller]
fn holds(bounds: [f32; 4], law: impl Fn(&mut Dice, WorldConfig) -> f32) {
    let draws = std::env::var("PHYSICS_SEEDS").map_or(4, |count| count.parse().unwrap());
    let mut faults = Vec::new();
    for (solver, bound) in EVERY.into_iter().zip(bounds) {
        let figure = |seed| (seed, law(&mut Dice::new(seed), config(solver).sleep(false)));
        let mut broken: Vec<_> =
            (0..draws).map(figure).filter(|(_, figure)| *figure > bound || figure.is_nan()).collect();
        broken.sort_by(|a, b| b.1.total_cmp(&a.1));
        if !broken.is_empty() {
            faults.push(format!(
                "{solver}: {} over {bound}, by seed {:?}",
                broken.len(),
                &broken[..broken.len().min(3)]
            ));
        }
    }
    assert!(faults.is_empty(), "of {draws} draws, {}", faults.join("; "));
}

/// A figure after each step of so many seconds.
fn record(world: &mut World, seconds: f32, figure: impl Fn(&World) -> f32) -> Vec<f32> {
    let mut figures = vec![figure(world)];
    for _ in 0..(seconds / STEP).ceil() as u32 {
        world.step(STEP).unwrap();
        figures.push(figure(world));
    }
    figures
}

fn largest(figures: impl IntoIterator<Item = f32>) -> f32 {
    figures.into_iter().fold(f32::MIN, f32::max)
}

/// The most by which a figure exceeds any earlier one.
fn rise(figures: &[f32]) -> f32 {
    largest(figures.iter().scan(f32::MAX, |least, &figure| {
        *least = least.min(figure);
        Some(figure - *least)
    }))
}

fn dynamic_bodies(world: &World) -> impl Iterator<Item = BodyRef<'_>> {
    world.bodies().filter(|body| body.kind() == BodyKind::Dynamic)
}

fn energy(world: &World) -> f32 {
    let own = |body: BodyRef<'_>| {
        body.kinetic_energy() - body.mass() * world.gravity().dot(&body.centre_of_mass().coords.cast())
    };
    dynamic_bodies(world).map(own).sum()
}

fn fastest(world: &World) -> f32 {
    largest(dynamic_bodies(world).map(|body| body.velocity().norm()))
}
