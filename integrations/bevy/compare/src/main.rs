//! What the plugin adds to a frame, and the same apps with Avian:
//! `cargo run --release --package physics-bevy-compare`.
//!
//! Every frame takes one step, on one thread, with each engine's default solver and with interpolation. The apps take
//! turns, and each figure is a median over the turns of the mean frame.

mod apps;

use std::time::{Duration, Instant};

use apps::{Engine, Scene};
use bevy::prelude::*;
use physics_bevy::{Physics, PhysicsSnapshot};

const TURNS: usize = 15;
const ENGINES: [Engine; 3] = [Engine::None, Engine::Ours, Engine::Avian];

fn main() {
    println!("| Scene | Bevy alone | With the plugin | Of that, the step | The plugin adds | With avian3d |");
    println!("|---|---|---|---|---|---|");
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    for (name, scene, frames) in [
        ("one ball", Scene::Scenery(0), 200),
        ("one ball and 100,000 static boxes", Scene::Scenery(100_000), 40),
        ("5,000 boxes in stacks of 5", Scene::Stacks, 4),
        ("5,000 balls in a heap", Scene::Heap, 4),
        ("5,000 balls that touch nothing", Scene::Flight, 10),
    ] {
        if wanted.is_empty() || wanted.iter().any(|word| name.contains(word)) {
            compare(name, scene, frames);
        }
    }
    if wanted.is_empty() {
        time_rollback("one ball and 100,000 static boxes", Scene::Scenery(100_000));
        time_rollback("5,000 boxes in stacks of 5", Scene::Stacks);
    }
}

/// Saves, takes a step, and goes back, into one snapshot.
fn time_rollback(name: &str, scene: Scene) {
    let (mut app, mut snapshot) = (apps::build(Engine::Ours, scene), PhysicsSnapshot::default());
    measure(&mut app, 8);
    let mut turn = |_| {
        app.update();
        let start = Instant::now();
        snapshot.save(app.world_mut());
        let saving = start.elapsed();
        app.update();
        let start = Instant::now();
        snapshot.restore(app.world_mut());
        (saving, start.elapsed())
    };
    let (mut saves, mut restores): (Vec<_>, Vec<_>) = (0..TURNS).map(&mut turn).unzip();
    saves.sort();
    restores.sort();
    println!("With {name}, a save takes {:.1?} and a restore {:.1?}.", saves[TURNS / 2], restores[TURNS / 2]);
}

fn compare(name: &str, scene: Scene, frames: u32) {
    let mut apps = ENGINES.map(|engine| apps::build(engine, scene));
    apps.iter_mut().for_each(|app| _ = measure(app, 64));
    let turns: Vec<_> = (0..TURNS).map(|_| apps.each_mut().map(|app| measure(app, frames))).collect();
    let median = |figure: fn(&[Times; 3]) -> f64| {
        let mut figures: Vec<f64> = turns.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[TURNS / 2]
    };
    let awake = apps[1].world().resource::<Physics>().world().stats().awake_bodies;
    assert_eq!(awake, scene.moving(), "every body must be awake");
    let (added, step) = (median(|[bare, ours, _]| ours.frame - ours.step - bare.frame), median(|it| it[1].step));
    println!(
        "| {name} | {:.0} µs | {:.0} µs | {step:.0} µs | {added:.0} µs, or {:.0}% of the step | {:.0} µs |",
        median(|it| it[0].frame),
        median(|it| it[1].frame),
        100.0 * added / step,
        median(|it| it[2].frame),
    );
}

/// In µs.
struct Times {
    frame: f64,
    /// The engine's own, for our plugin.
    step: f64,
}

fn measure(app: &mut App, frames: u32) -> Times {
    // The other apps have had the caches meanwhile.
    app.update();
    let (start, mut step) = (Instant::now(), Duration::ZERO);
    for _ in 0..frames {
        app.update();
        step += app.world().get_resource::<Physics>().map_or(Duration::ZERO, |physics| physics.world().stats().total());
    }
    let mean = |total: Duration| 1e6 * total.as_secs_f64() / f64::from(frames);
    Times { frame: mean(start.elapsed()), step: mean(step) }
}
