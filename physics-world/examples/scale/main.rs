//! Measures how a step's cost grows with the world: `cargo run --release -p physics-world --example scale`.
//! Names after that, such as `-- tiles waters`, choose among the measurements.

mod growth;

use std::time::{Duration, Instant};

use physics_world::Result;
use physics_world::prelude::*;

const STEP: f32 = 1.0 / 60.0;

fn world(sleep: bool) -> Result<World> {
    let mut world = World::new(WorldConfig::default().threads(1).sleep(sleep))?;
    world.add_body(Body::fixed().collider(Collider::plane()))?;
    Ok(world)
}

/// Pyramids of 55 boxes each, in rows of fifty.
fn pyramids(count: u32) -> Result<impl Iterator<Item = Body>> {
    let cube = Collider::new(Shape::cuboid([1.0; 3])?);
    let places = (0..count).flat_map(|at| (0..10).flat_map(move |row| (0..10 - row).map(move |i| [at, row, i])));
    Ok(places.map(move |[at, row, i]| {
        let place = [f64::from(at % 50 * 12 + i) + f64::from(row) / 2.0, f64::from(row) + 0.5, f64::from(at / 50 * 3)];
        Body::dynamic().at(place).collider(cube.clone())
    }))
}

/// Boxes that lie apart on the ground, behind the pyramids.
fn scattered(kind: BodyKind, range: std::ops::Range<u32>) -> Result<impl Iterator<Item = Body>> {
    let cube = Collider::new(Shape::cuboid([1.0; 3])?);
    let place = |i: u32| [f64::from(i % 300) * 2.0, 0.5, -5.0 - f64::from(i / 300) * 2.0];
    Ok(range.map(move |i| Body::new(kind).at(place(i)).collider(cube.clone())))
}

/// Prints the mean and the worst of `count` calls.
fn time(what: &str, count: u32, mut call: impl FnMut(u32) -> Result<()>) -> Result<()> {
    let (mut sum, mut worst) = (Duration::ZERO, Duration::ZERO);
    for round in 0..count {
        let start = Instant::now();
        call(round)?;
        (sum, worst) = (sum + start.elapsed(), worst.max(start.elapsed()));
    }
    println!("{what:<62} mean {:>9.1?}   worst {worst:>9.1?}", sum / count);
    Ok(())
}

fn settle(world: &mut World, steps: u32) -> Result<()> {
    (0..steps).try_for_each(|_| world.step(STEP))
}

fn idle_bodies() -> Result<()> {
    for (what, kind, count) in [
        ("nothing else", BodyKind::Fixed, 0),
        ("100,000 fixed", BodyKind::Fixed, 100_000),
        ("100,000 sleeping", BodyKind::Dynamic, 100_000),
    ] {
        let mut world = world(true)?;
        world.add_bodies(pyramids(1)?.map(|body| body.can_sleep(false)))?;
        world.add_bodies(scattered(kind, 0..count)?)?;
        settle(&mut world, 60)?;
        time(&format!("step: 55 awake bodies and {what}"), 2000, |_| world.step(STEP))?;
        let mut extra = scattered(BodyKind::Dynamic, 100_000..102_000)?;
        time("  adding a body and removing it", 2000, |_| {
            let id = world.add_body(extra.next().unwrap_or_else(Body::fixed))?;
            world.remove_body(id)
        })?;
    }
    Ok(())
}

fn awake_bodies() -> Result<()> {
    for count in [182, 1820] {
        let mut world = world(false)?;
        let memory = allocation_counter::measure(|| {
            pyramids(count).and_then(|bodies| world.add_bodies(bodies)).and_then(|_| settle(&mut world, 20)).unwrap();
        });
        let (bodies, bytes) = (55 * count, memory.bytes_current / i64::from(55 * count));
        time(&format!("step: {bodies} awake bodies, {bytes} bytes each"), 20, |_| world.step(STEP))?;
    }
    Ok(())
}

fn streaming() -> Result<()> {
    let mut world = world(false)?;
    world.add_bodies(pyramids(1)?)?;
    settle(&mut world, 60)?;
    time("frame: 10,000 colliders arrive, 100 in each", 100, |frame| {
        world.add_bodies(scattered(BodyKind::Fixed, 100 * frame..100 * (frame + 1))?)?;
        world.step(STEP)
    })?;

    // A game would build this on another thread.
    let (side, row) = (708, 709);
    let vertices = (0..row * row).map(|i: u32| [(i % row) as f32, 0.0, (i / row) as f32]);
    let corners = (0..side * side).map(|cell| cell + cell / side);
    let terrain =
        Shape::mesh(vertices, corners.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]))?;
    time("frame: a million triangles arrive under the boxes, in the first", 100, |frame| {
        if frame == 0 {
            world.add_body(Body::fixed().at([-300.0, 0.0, -300.0]).collider(Collider::new(terrain.clone())))?;
        }
        world.step(STEP)
    })
}

fn main() -> Result<()> {
    type Measurement = fn() -> Result<()>;
    let all: [(&str, Measurement); 10] = [
        ("idle", idle_bodies),
        ("awake", awake_bodies),
        ("streaming", streaming),
        ("colliders", growth::colliders),
        ("tiles", growth::tiles),
        ("waters", growth::waters),
        ("meshes", growth::meshes),
        ("heightfields", growth::heightfields),
        ("cloth", growth::thick_cloth),
        ("snapshots", growth::snapshots),
    ];
    let (names, chosen) = (all.map(|(name, _)| name), Vec::from_iter(std::env::args().skip(1)));
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(physics_world::Error::invalid("scale", "name", unknown, format!("one of {names:?}")));
    }
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name);
    all.iter().filter(|(name, _)| is_chosen(name)).try_for_each(|(_, measure)| measure())
}
