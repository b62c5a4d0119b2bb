//! An overlap is no store of energy: not one that bodies were created with, nor one that a press has made.

use fastrand::Rng;
use physics_world::math::rotation_by;

use crate::rigid::*;

/// Steps a world, and returns the highest speed that any dynamic body had, in m/s.
fn top_speed(world: &mut World, steps: u32) -> f32 {
    let step = |_| {
        world.step(STEP).unwrap();
        world
            .bodies()
            .filter(|body| body.kind() == BodyKind::Dynamic)
            .map(|it| it.velocity().norm())
            .fold(0.0, f32::max)
    };
    (0..steps).map(step).fold(0.0, f32::max)
}

fn least_distance(world: &World) -> f64 {
    let places = Vec::from_iter(world.bodies().map(|body| body.position()));
    let distances = places.iter().enumerate().flat_map(|(at, a)| places[..at].iter().map(move |b| (a - b).norm()));
    distances.fold(f64::MAX, f64::min)
}

/// A floor, and on it a pyramid of cubes that are each up to a thousandth of their `size` out of place.
fn nudged_pyramid(solver: &str, base: u32, size: f32, mass: f32, dice: &mut Rng) -> World {
    let mut world = with_floor(config(solver).sleep(false)).0;
    for (row, place) in (0..base).flat_map(|row| (0..base - row).map(move |place| (f64::from(row), f64::from(place)))) {
        let mut nudge = || 2e-3 * (dice.f64() - 0.5);
        let at = [place + row / 2.0 + nudge(), row + 0.5, nudge()].map(|part| part * f64::from(size));
        world.add_body(Body::dynamic().at(at).mass(mass).collider(Collider::cuboid([size; 3]))).unwrap();
    }
    world
}

#[test]
fn a_crusher_does_not_make_its_victims_explode() {
    for (solver, seed) in EVERY.into_iter().flat_map(|solver| (0..4).map(move |seed| (solver, seed))) {
        for (size, mass, speed) in [(1.0, 1000.0, 1.0), (0.2, 8.0, 0.5), (3.0, 1.0, 3.0)] {
            let mut world = nudged_pyramid(solver, 3, size, mass, &mut Rng::with_seed(seed));
            let press = Body::kinematic().at([size, 3.6 * size, 0.0].map(f64::from)).velocity([0.0, -speed, 0.0]);
            world.add_body(press.collider(Collider::cuboid([9.0 * size, size, 9.0 * size]))).unwrap();
            // A box is squeezed out as a pip is. It may add the speed at which an overlap is pushed out to the press's.
            // The springs of `penalty` also hold the work that the press does on them in a step.
            let most = speed + if solver == "penalty" { 5.0 } else { 3.0 };
            let fastest = top_speed(&mut world, (2.5 * size / speed / STEP) as u32);
            assert!(fastest < most, "{solver}, {size} m, seed {seed}: {fastest} m/s");
        }
    }
}

#[test]
fn a_pyramid_of_light_boxes_bears_tonnes_and_stays_when_they_are_lifted() {
    for solver in RIGID {
        for (base, size, load, drop) in [(4, 0.1, 2e3, 0.0), (5, 0.5, 2e3, 0.3), (6, 0.5, 2e3, 0.0), (7, 0.3, 2e3, 0.3)]
        {
            let mut world = nudged_pyramid(solver, base, size, 1.0, &mut Rng::with_seed(1));
            let rest = [f64::from(base - 1) / 2.0, f64::from(base) + 0.5, 0.0].map(|part| part * f64::from(size));
            let heavy = Body::dynamic().at([rest[0], rest[1] + drop * f64::from(size), 0.0]).mass(load);
            let heavy = world.add_body(heavy.collider(Collider::cuboid([size; 3]))).unwrap();
            let (fastest, landing) = (top_speed(&mut world, 60), (2.0 * G * size * drop as f32).sqrt());
            assert!(fastest < landing + 0.5, "{solver}, {base} wide: {fastest} m/s");
            near(solver, position(&world, heavy).y, rest[1], 0.005);

            world.body_mut(heavy).unwrap().set_constant_force([0.0, 12.0 * load, 0.0]).unwrap();
            let fastest = top_speed(&mut world, 10);
            assert!(fastest < 0.6, "{solver}, {base} wide: {fastest} m/s once lifted");
        }
    }
}

#[test]
fn bodies_that_are_created_in_one_another_come_apart_with_no_speed() {
    for (solver, count) in EVERY.into_iter().flat_map(|solver| [2, 5, 12, 13, 40].map(|count| (solver, count))) {
        for (body, scatter) in [(ball as fn(_) -> _, 0.0), (ball, 0.2), (cube, 0.0), (cube, 0.2)] {
            let (mut world, mut dice) = (weightless(solver), Rng::with_seed(count));
            let mut any = || [0; 3].map(|_| scatter * (dice.f64() - 0.5));
            let bodies = (0..count).map(|_| body(any()).rotated(rotation_by(any().map(|part| 20.0 * part as f32))));
            world.add_bodies(bodies).unwrap();
            let fastest = top_speed(&mut world, 240);
            assert!(fastest < 0.08, "{solver}, {count} within {scatter} m: {fastest} m/s");
            assert!(least_distance(&world) > 0.99, "{solver}, {count} within {scatter} m: {}", least_distance(&world));
        }
    }
}

#[test]
fn hundreds_at_one_point_become_a_heap_and_not_a_line() {
    for (solver, count, body) in [("pgs", 300, ball as fn(_) -> _), ("pgs", 120, cube), ("xpbd", 120, ball)] {
        let mut world = weightless(solver);
        world.add_bodies((0..count).map(|_| body([0.0; 3]))).unwrap();
        let fastest = top_speed(&mut world, 180);
        assert!(
            fastest < 0.1 && least_distance(&world) > 0.99,
            "{solver}: {fastest} m/s, {} m",
            least_distance(&world)
        );
        let farthest = world.bodies().map(|body| body.position().coords.norm()).fold(0.0, f64::max);
        assert!(farthest < 1.2 * f64::from(count).cbrt(), "{solver}: {farthest} m");
    }
}

#[test]
fn a_crowd_pushes_none_of_its_own_through_a_thin_floor() {
    for (solver, body) in EVERY.into_iter().flat_map(|solver| [(solver, ball as fn(_) -> _), (solver, cube)]) {
        let mut world = World::new(config(solver)).unwrap();
        world.add_body(Body::fixed().at([0.0, -0.01, 0.0]).collider(Collider::cuboid([50.0, 0.02, 50.0]))).unwrap();
        let crowd = world.add_bodies((0..80).map(|_| body([0.0, 0.5, 0.0]))).unwrap();
        for _ in 0..40 {
            world.step(STEP).unwrap();
            let lowest = crowd.iter().map(|&body| position(&world, body).y).fold(f64::MAX, f64::min);
            assert!(lowest > 0.25, "{solver}: a centre is at {lowest} m");
        }
    }
}

#[test]
fn a_block_of_bodies_that_are_too_close_swells_with_no_speed() {
    for solver in EVERY {
        let mut world = weightless(solver);
        world
            .add_bodies((0..125).map(|at| cube([at % 5, at / 5 % 5, at / 25].map(|it| 0.95 * f64::from(it)))))
            .unwrap();
        let fastest = top_speed(&mut world, 240);
        assert!(
            fastest < 0.08 && least_distance(&world) > 0.995,
            "{solver}: {fastest} m/s, {} m",
            least_distance(&world)
        );
    }
}

#[test]
fn a_box_that_is_too_wide_for_its_slot_is_held_by_it() {
    for (solver, overlap) in EVERY.into_iter().flat_map(|solver| [0.002, 0.01].map(|overlap| (solver, overlap))) {
        let mut world = World::new(config(solver)).unwrap();
        let wall =
            |side: f64| Body::fixed().at([side * (2.5 - overlap), 0.0, 0.0]).collider(Collider::cuboid([4.0; 3]));
        world.add_bodies([wall(-1.0), wall(1.0)]).unwrap();
        let held = world.add_body(cube([0.0; 3])).unwrap();
        run(&mut world, 1.0);
        near(solver, position(&world, held).y, 0.0, 0.005);
    }
}
