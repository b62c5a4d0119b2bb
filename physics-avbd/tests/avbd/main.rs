//! The solver against known answers. The catalogue's test in physics-bench runs it on every built-in scene too.

mod bits;
mod contacts;
mod joints;
mod soft;

use physics_world::prelude::*;

const STEP: f32 = 1.0 / 60.0;
const G: f32 = 9.81;

fn avbd() -> SolverConfig {
    physics_avbd::register();
    SolverConfig::named("avbd")
}

fn config() -> WorldConfig {
    WorldConfig::default().solver(avbd()).threads(1).sleep(false)
}

fn with_floor(config: WorldConfig) -> (World, BodyId) {
    let mut world = World::new(config).unwrap();
    let floor = world.add_body(Body::fixed().collider(Collider::plane())).unwrap();
    (world, floor)
}

fn cube(at: [f64; 3]) -> Body {
    Body::dynamic().at(at).collider(Collider::cuboid([1.0; 3]))
}

fn run(world: &mut World, seconds: f32) {
    (0..(seconds / STEP).round() as u32).for_each(|_| world.step(STEP).unwrap());
}

fn position(world: &World, body: BodyId) -> Vector {
    world.body(body).unwrap().position().coords.cast()
}

fn velocity(world: &World, body: BodyId) -> Vector {
    world.body(body).unwrap().velocity()
}

#[track_caller]
fn near(what: &str, got: f32, wanted: f32, tolerance: f32) {
    assert!((got - wanted).abs() <= tolerance, "{what}: {got}, and not {wanted} ± {tolerance}");
}
