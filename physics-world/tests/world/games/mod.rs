//! What a game needs on top of bodies and joints.

#![allow(clippy::unit_arg, reason = "a check in a closure ends as `Ok(near(…))`")]

use physics_world::Result;
use physics_world::math::rotation_by;
use physics_world::prelude::*;

use crate::rigid::STEP;

/// Makes a test for each solver out of each function, which is given an empty world.
macro_rules! under_every_solver {
    ($($check:ident),* $(,)?) => {$(
        mod $check {
            under_every_solver!(@ $check: pgs "pgs", jacobi "jacobi", xpbd "xpbd", penalty "penalty");
        }
    )*};
    (@ $check:ident: $($solver:ident $feature:literal),*) => {$(
        #[cfg(feature = $feature)]
        #[test]
        fn $solver() -> physics_world::Result<()> {
            let config = physics_world::WorldConfig::default().solver(physics_world::SolverConfig::$solver());
            super::$check(physics_world::World::new(config)?)
        }
    )*};
}

mod character;
mod drawing;
mod driving;
mod explosion;
mod frame;
mod landing;
mod meeting;
mod parking;
mod platforms;
mod ragdoll;
mod roaming;
#[cfg(feature = "scene")]
mod scenes;
mod soft;
mod stairs;
mod vehicle;
mod water;

const G: f64 = 9.81;

fn empty() -> World {
    World::new(WorldConfig::default()).unwrap()
}

fn run(world: &mut World, seconds: f32) -> Result<()> {
    watch(world, seconds, |_| Ok(()))
}

/// Calls `look` after each step.
fn watch(world: &mut World, seconds: f32, mut look: impl FnMut(&World) -> Result<()>) -> Result<()> {
    (0..(seconds / STEP).round() as usize).try_for_each(|_| world.step(STEP).and_then(|()| look(world)))
}

#[track_caller]
fn near(what: &str, value: impl Into<f64>, answer: f64, tolerance: f64) {
    let value = value.into();
    assert!((value - answer).abs() <= tolerance, "{what} is {value}, not {answer} ± {tolerance}");
}

fn block(world: &mut World, centre: [f32; 3], size: [f32; 3]) -> Result<BodyId> {
    world.add_body(Body::fixed().at(centre).collider(Collider::cuboid(size)))
}

/// A slab whose top is y = 0.
fn floor(world: &mut World) -> Result<BodyId> {
    block(world, [0.0, -0.5, 0.0], [400.0, 1.0, 400.0])
}

fn about(axis: Vector, degrees: f32) -> Rotation {
    rotation_by(axis * degrees.to_radians())
}
