//! What the tests share.

pub use physics_world::prelude::*;

pub const STEP: f32 = 1.0 / 60.0;
pub const G: f64 = 9.81;
pub const SOLVERS: [&str; 4] = ["pgs", "jacobi", "xpbd", "penalty"];

pub fn config(solver: &str) -> WorldConfig {
    WorldConfig::default().solver(SolverConfig::named(solver)).threads(1)
}

pub fn empty(solver: &str) -> World {
    World::new(config(solver)).unwrap()
}

pub fn weightless(solver: &str) -> World {
    World::new(config(solver).gravity([0.0; 3])).unwrap()
}

/// A world whose floor is y = 0, and that floor.
pub fn with_floor(config: WorldConfig) -> (World, BodyId) {
    let mut world = World::new(config).unwrap();
    let floor =
        world.add_body(Body::fixed().at([0.0, -0.5, 0.0]).collider(Collider::cuboid([50.0, 1.0, 50.0]))).unwrap();
    (world, floor)
}

/// A number from `low` to `high`, evenly spread over the draws, and different for each `salt`.
pub fn drawn(draw: u32, salt: u32, low: f64, high: f64) -> f64 {
    low + (high - low) * (f64::from(draw + 1) * f64::from(salt).sqrt()).fract()
}

/// A level square about the y axis that faces up.
pub fn sheet(edge: f64, height: f64, cells: u32) -> SoftBody {
    SoftBody::grid([-edge / 2.0, height, edge / 2.0], [edge, 0.0, 0.0], [0.0, 0.0, -edge], [cells; 2]).unwrap()
}

pub fn rim(cells: u32) -> impl Iterator<Item = u32> {
    (0..(cells + 1).pow(2)).filter(move |i| [i % (cells + 1), i / (cells + 1)].iter().any(|place| place % cells == 0))
}

pub fn rope(from: [f64; 3], to: [f64; 3], cells: u32) -> SoftBody {
    SoftBody::rope((0..=cells).map(|i| Point::from(from).lerp(&to.into(), f64::from(i) / f64::from(cells))))
}

pub fn jelly(centre: [f64; 3], edge: f64) -> SoftBody {
    SoftBody::cuboid(centre, [edge; 3], [2; 3]).unwrap()
}

/// An octahedron, with its triangles wound every which way.
pub fn gem() -> ([[f64; 3]; 6], [[u32; 3]; 8]) {
    let vertices = [[1., 0., 0.], [-1., 0., 0.], [0., 1., 0.], [0., -1., 0.], [0., 0., 1.], [0., 0., -1.]];
    (vertices, std::array::from_fn(|i| [i as u32 % 2, 2 + i as u32 / 2 % 2, 4 + i as u32 / 4]))
}

/// Steps for this long, and returns what happened to soft bodies.
pub fn run(world: &mut World, seconds: f32) -> Vec<SoftEventKind> {
    let mut kinds = Vec::new();
    for _ in 0..(seconds / STEP).round() as u32 {
        world.step(STEP).unwrap();
        kinds.extend(
            world
                .events()
                .iter()
                .filter_map(|event| if let Event::Soft(event) = event { Some(event.kind) } else { None }),
        );
    }
    kinds
}

pub fn at(world: &World, soft: SoftBodyId, vertex: u32) -> Point {
    world.soft_body(soft).unwrap().position(vertex).unwrap()
}

/// Of the lowest and the highest vertex.
pub fn heights(world: &World, soft: SoftBodyId) -> [f64; 2] {
    let heights = world.soft_body(soft).unwrap().positions().map(|point| point.y);
    heights.fold([f64::MAX, f64::MIN], |[low, high], y| [low.min(y), high.max(y)])
}

#[track_caller]
pub fn near(what: &str, value: impl Into<f64>, answer: f64, tolerance: f64) {
    let value = value.into();
    assert!((value - answer).abs() <= tolerance, "{what}: {value} is not within {tolerance} of {answer}");
}

/// Steps for half a second, and averages a reading, since a spring may still be ringing.
pub fn mean(world: &mut World, read: impl Fn(&World) -> f32) -> f32 {
    (0..30).map(|_| (run(world, STEP), read(world)).1).sum::<f32>() / 30.0
}

/// The speed of the fastest vertex.
pub fn fastest(world: &World, soft: SoftBodyId) -> f64 {
    world.soft_body(soft).unwrap().velocities().iter().map(|velocity| f64::from(velocity.norm())).fold(0.0, f64::max)
}
