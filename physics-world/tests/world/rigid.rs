//! What the tests of rigid bodies share.

pub use physics_world::prelude::*;

pub const STEP: f32 = 1.0 / 60.0;
pub const G: f32 = 9.81;

/// The solvers that treat contacts as rigid. `penalty` has springs in their place.
pub const RIGID: [&str; 3] = ["pgs", "jacobi", "xpbd"];
pub const EVERY: [&str; 4] = ["pgs", "jacobi", "xpbd", "penalty"];

pub fn config(solver: &str) -> WorldConfig {
    WorldConfig::default().solver(SolverConfig::named(solver)).threads(1)
}

pub fn weightless(solver: &str) -> World {
    World::new(config(solver).gravity([0.0; 3])).unwrap()
}

/// A world whose floor is y = 0, and that floor.
pub fn with_floor(config: WorldConfig) -> (World, BodyId) {
    let mut world = World::new(config).unwrap();
    let floor = Body::fixed().at([0.0, -0.5, 0.0]).collider(Collider::cuboid([200.0, 1.0, 200.0]));
    let floor = world.add_body(floor).unwrap();
    (world, floor)
}

pub fn cube(at: [f64; 3]) -> Body {
    Body::dynamic().at(at).collider(Collider::cuboid([1.0; 3]))
}

pub fn ball(at: [f64; 3]) -> Body {
    Body::dynamic().at(at).collider(Collider::sphere(0.5))
}

pub fn pyramid(world: &mut World, base: u32) -> Vec<BodyId> {
    let row = |row: u32| (0..base - row).map(move |i| [f64::from(i) + f64::from(row) / 2.0, f64::from(row) + 0.5, 0.0]);
    world.add_bodies((0..base).flat_map(row).map(cube)).unwrap()
}

/// Mixed shapes that are about to fall on one another.
pub fn heap(world: &mut World, count: u32) -> Vec<BodyId> {
    let corners = [[0.4, 0.0, 0.0], [-0.3, 0.0, 0.3], [-0.3, 0.0, -0.3], [0.0, 0.4, 0.0], [0.0, -0.3, 0.0]];
    let shapes =
        [Collider::cuboid([0.6; 3]), Collider::sphere(0.35), Collider::capsule(0.2, 0.4), Collider::hull(corners)];
    let piece = |i: u32| {
        let [x, y, z] = [i % 9, i / 81, i / 9 % 9].map(f64::from);
        let turn = physics_world::math::rotation_by([0.3 * i as f32, 1.0, 0.7]);
        let at = [0.85 * x + 0.1 * y, 0.5 + 0.9 * y, 0.85 * z - 0.07 * y];
        Body::dynamic().at(at).rotated(turn).collider(shapes[(i * 7 / 3 % 4) as usize].clone())
    };
    world.add_bodies((0..count).map(piece)).unwrap()
}

/// Steps for this long, and returns the events.
pub fn run(world: &mut World, seconds: f32) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..(seconds / STEP).round() as u32 {
        world.step(STEP).unwrap();
        events.extend_from_slice(world.events());
    }
    events
}

pub fn position(world: &World, body: BodyId) -> Point {
    world.body(body).unwrap().position()
}

pub fn velocity(world: &World, body: BodyId) -> Vector {
    world.body(body).unwrap().velocity()
}

pub fn first_collider(world: &World, body: BodyId) -> ColliderId {
    world.body(body).unwrap().colliders().next().unwrap().id()
}

#[track_caller]
pub fn near(what: &str, value: impl Into<f64>, answer: impl Into<f64>, tolerance: f64) {
    let (value, answer) = (value.into(), answer.into());
    assert!((value - answer).abs() <= tolerance, "{what}: {value} is not within {tolerance} of {answer}");
}
