//! Snapshots, determinism, and what bad input cannot break.

mod churn;
mod files;
mod fuzz;
mod mixed;
mod pinned;
mod properties;
mod robust;
mod rollback;

use physics_world::scene::{Format, Scene, Simulation};

use crate::rigid::*;

type Call<'a> = &'a dyn Fn(&mut World) -> physics_world::Result<()>;

const YARD: &str = include_str!("../../fixtures/v1/yard.toml");

/// A scene with one of everything, after this many steps.
fn yard(config: WorldConfig, solver: &str, steps: u32) -> Simulation {
    let mut scene = Scene::parse("yard", YARD, Format::Toml).unwrap();
    scene.set("solver.kind", solver).unwrap();
    let mut simulation = scene.start_with(config).unwrap();
    (0..steps).for_each(|_| _ = simulation.step().unwrap());
    simulation
}

fn through_bytes(snapshot: &Snapshot) -> Snapshot {
    let read = Snapshot::from_bytes(&snapshot.to_bytes().unwrap()).unwrap();
    assert!(read.is_exact(), "the caches were dropped");
    read
}

/// Gives bytes that were changed the checksum that fits them.
fn reseal(bytes: &mut [u8]) {
    let checksum = crc32fast::hash(&bytes[12..]);
    bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
}

/// The file as a release with other caches would see it.
fn from_another_release(mut bytes: Vec<u8>) -> Vec<u8> {
    let release = env!("CARGO_PKG_VERSION").as_bytes();
    if let Some(place) = bytes.windows(release.len()).position(|window| window == release) {
        bytes[place] = b'x';
    }
    reseal(&mut bytes);
    bytes
}

/// The seeds of a random test: `usual` of them, or `PHYSICS_SEEDS` for a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PHYSICS_SEEDS").map_or(usual, |count| count.parse().expect("PHYSICS_SEEDS is a number"))
}

/// Runs a test for every seed, and names those for which it panics.
fn for_seeds(usual: u64, test: impl Fn(u64) + std::panic::RefUnwindSafe) {
    let fails =
        |&seed: &u64| std::panic::catch_unwind(|| test(seed)).inspect_err(|_| eprintln!("seed {seed}")).is_err();
    assert_eq!(Vec::from_iter(seeds(usual).filter(fails).take(20)), [0; 0], "these seeds fail");
}

#[track_caller]
fn assert_finite(world: &World) {
    for body in world.bodies() {
        let sum = body.rotation().coords.sum() + body.velocity().sum() + body.angular_velocity().sum();
        assert!((body.position().coords.sum() + f64::from(sum)).is_finite(), "{body:?}");
    }
    for soft in world.soft_bodies() {
        assert!(soft.positions().all(|point| point.coords.sum().is_finite()), "{}", soft.id());
    }
}
