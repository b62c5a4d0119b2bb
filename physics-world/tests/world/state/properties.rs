//! What holds for any sequence of edits and steps, under every solver.

use std::collections::BTreeSet;

use physics_world::math::rotation_by;

use super::churn::{Churn, clear};
use super::*;

/// A few edits and a step of uneven length, which depend only on the seed and the step's number.
fn play(world: &mut World, seed: u64) -> Vec<Event> {
    let mut churn = Churn::new(seed << 32 | world.step_count());
    edit(world, &mut churn);
    world.step(churn.between(0.2, 1.5) * STEP).unwrap();
    let events = world.events().to_vec();
    // Snapshots are taken with edits pending too.
    edit(world, &mut churn);
    events
}

fn edit(world: &mut World, churn: &mut Churn) {
    (0..churn.dice.u8(0..4)).for_each(|_| churn.edit(world));
}

fn stage(seed: u64) -> World {
    with_floor(config(EVERY[seed as usize % 4]).sleep(SleepConfig::default().time(0.05))).0
}

#[test]
fn everything_stays_finite_and_each_begin_gets_one_end() {
    for_seeds(4, |seed| {
        let (mut world, mut begun, mut begins) = (stage(seed), BTreeSet::new(), 0);
        let mut events = Vec::new();
        for _ in 0..80 {
            events.extend(play(&mut world, seed));
            assert_finite(&world);
        }
        for event in events.into_iter().chain(clear(&mut world)) {
            let rigid = |sensor: bool, [a, b]: [ColliderId; 2]| format!("{sensor} {} {}", a.min(b), a.max(b));
            let (key, begins_now) = match event {
                Event::ContactBegin(touch) => (rigid(false, touch.colliders), true),
                Event::SensorBegin(touch) => (rigid(true, touch.colliders), true),
                Event::ContactEnd(touch) => (rigid(false, touch.colliders), false),
                Event::SensorEnd(touch) => (rigid(true, touch.colliders), false),
                Event::Soft(event) => match event.kind {
                    SoftEventKind::ContactBegin(other) | SoftEventKind::SensorBegin(other) => {
                        (format!("{} {other:?}", event.soft), true)
                    }
                    SoftEventKind::ContactEnd(other) | SoftEventKind::SensorEnd(other) => {
                        (format!("{} {other:?}", event.soft), false)
                    }
                    _ => continue,
                },
                _ => continue,
            };
            begins += u32::from(begins_now);
            assert!(if begins_now { begun.insert(key) } else { begun.remove(&key) }, "{event:?}");
        }
        assert!(begins > 0 && begun.is_empty(), "{begun:?} never ended");
    });
}

#[test]
fn a_restore_is_the_same_as_never_having_stopped() {
    for_seeds(4, |seed| {
        let (mut steady, mut loaded, mut rolled) = (stage(seed), stage(seed), stage(seed));
        let mut kept = rolled.snapshot();
        for step in 0..48 {
            if step % 4 == 0 {
                loaded.restore(&through_bytes(&loaded.snapshot()));
                assert_eq!(loaded.state_hash(), steady.state_hash(), "loaded before step {step}");
                rolled.save(&mut kept);
                drop(play(&mut rolled, seed + 1000));
                rolled.restore(&kept);
            }
            let events = play(&mut steady, seed);
            for (world, name) in [(&mut loaded, "from bytes"), (&mut rolled, "rolled back")] {
                assert_eq!(play(world, seed), events, "{name}, step {step}");
                assert_eq!(world.state_hash(), steady.state_hash(), "{name}, step {step}");
            }
        }
    });
}

#[test]
fn any_world_goes_on_without_its_caches() {
    for_seeds(4, |seed| {
        let mut world = stage(seed);
        for _ in 0..15 {
            (0..5).for_each(|_| drop(play(&mut world, seed)));
            let cold = Snapshot::from_bytes(&from_another_release(world.snapshot().to_bytes().unwrap())).unwrap();
            let ids = || world.bodies().map(|body| body.id());
            assert_eq!(cold.world().hash_bodies(ids()), world.hash_bodies(ids()));
            world.restore(&through_bytes(&cold));
        }
        assert_finite(&world);
    });
}

#[test]
fn a_closed_system_keeps_its_momentum_and_gains_no_energy() {
    for_seeds(12, |seed| {
        let (mut world, mut churn) = (weightless(EVERY[seed as usize % 4]), Churn::new(seed));
        // Bodies that start apart, on their way to the middle. Some are joined.
        let mut last = None;
        for i in 0..12 {
            let at =
                (Vector::new((i % 2) as f32 - 0.5, (i / 2 % 2) as f32 - 0.5, (i / 4) as f32 - 1.0) * 1.3).cast::<f64>();
            let body = Body::dynamic().at(Point::from(at)).rotated(rotation_by(churn.vector(2.0)));
            let body = body.velocity(churn.vector(1.0) - at.cast() * 2.0).angular_velocity(churn.vector(3.0));
            let collider = churn.solid().friction(churn.dice.f32()).restitution(churn.between(0.0, 0.9));
            let body = world.add_body(body.collider(collider)).unwrap();
            if let Some(other) = last.replace(body).filter(|_| churn.dice.u8(0..4) == 0) {
                let anchor = position(&world, other).lerp(&Point::from(at), 0.5);
                world.add_joint(Ball::new(anchor).between(other, body)).unwrap();
            }
        }
        let momentum = |world: &World| world.bodies().map(|body| body.velocity() * body.mass()).sum::<Vector>();
        let energy = |world: &World| world.bodies().map(|body| body.kinetic_energy()).sum::<f32>();
        let scale: f32 = world.bodies().map(|body| body.velocity().norm() * body.mass()).sum();
        let (first_momentum, first_energy) = (momentum(&world), energy(&world));
        for step in 0..45 {
            world.step(STEP).unwrap();
            near("drift of momentum", (momentum(&world) - first_momentum).norm() / scale, 0, 1e-4);
            assert!(energy(&world) <= first_energy * 1.001, "{} J from {first_energy} at step {step}", energy(&world));
        }
        assert!(energy(&world) < first_energy * 0.99, "nothing met");
    });
}

#[test]
fn a_hit_that_is_found_late_gains_no_energy() {
    for solver in EVERY {
        let mut world = weightless(solver);
        for side in [-1.0, 1.0] {
            let body = Body::dynamic().at([0.485 * side, 0.0, 0.0]).velocity([-3.0 * side, 0.0, 0.0]);
            world.add_body(body.collider(Collider::sphere(0.5).restitution(0.8))).unwrap();
        }
        run(&mut world, 0.5);
        assert!(world.bodies().all(|body| body.velocity().norm() < 3.0), "{solver}");
    }
}

/// `cargo xtask soak` runs this for a million steps.
#[test]
fn soak() {
    let steps: u64 = std::env::var("PHYSICS_SOAK_STEPS").map_or(2000, |count| count.parse().unwrap());
    let (mut world, mut churn) = (with_floor(config("pgs")).0, Churn { crowd: 16, ..Churn::new(1) });
    let (mut snapshot, mut held, mut peaks) = (world.snapshot(), 0, Vec::new());
    for tenth in 1..=10 {
        let counted = allocation_counter::measure(|| {
            for step in 0..steps / 10 {
                churn.edit(&mut world);
                world.step(STEP).unwrap();
                match step % 1000 {
                    0 => world.set_solver(SolverConfig::named(RIGID[churn.dice.usize(0..3)])).unwrap(),
                    100 => world.set_solver(SolverConfig::pgs()).unwrap(),
                    500 => world.save(&mut snapshot),
                    510 => world.restore(&snapshot),
                    _ => {}
                }
            }
        });
        peaks.push(held + counted.bytes_max as i64);
        held += counted.bytes_current;
        assert_finite(&world);
        let (done, peak) = (steps / 10 * tenth, peaks[peaks.len() - 1]);
        println!(
            "{done:>9} steps: {:>5} kB held, {:>5} kB at most, {} bodies",
            held / 1000,
            peak / 1000,
            world.body_count()
        );
    }
    // Buffers grow to fit the busiest step so far, so there is a little creep, which dies away.
    let [early, late] = [&peaks[..5], &peaks[5..]].map(|half| *half.iter().max().unwrap());
    assert!(late < early + if steps < 100_000 { early } else { early / 4 }, "memory grew from {early} to {late} bytes");
    println!("memory is flat: the second half needed {:.2} times as much as the first", late as f64 / early as f64);
}
