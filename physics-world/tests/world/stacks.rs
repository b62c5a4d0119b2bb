//! Stacks and heaps in worlds that have no effort to spare.

use physics_world::BodySnapshot;

use crate::rigid::*;

fn busy(solver: &str) -> WorldConfig {
    config(solver).solver(SolverConfig::named(solver).setting("world_budget", 0))
}

/// Pushes the top three rows of a wall sideways. A rigid one would tip only from several times the push, and one on soft
/// contacts would buckle from any.
fn assert_a_nudged_wall_stands(config: WorldConfig, solver: &str, [rows, columns]: [u32; 2], scale: f32) {
    let ((mut world, _), size) = (with_floor(config), Vector::new(0.7, 0.28, 0.32) * scale);
    let brick = |row: u32, column: u32| {
        let along = 1.01 * (column as f32 + (row % 2) as f32 / 2.0 - (columns / 2) as f32 + 4.0);
        let at = Vector::new(along, row as f32 + 0.5, 0.0).component_mul(&size);
        Body::dynamic().at(at).collider(Collider::cuboid(size))
    };
    let bricks = world.add_bodies((0..rows * columns).map(|index| brick(index / columns, index % columns))).unwrap();
    let top = bricks[bricks.len() - columns as usize / 2];
    let start = position(&world, top);
    run(&mut world, 1.0);
    for &brick in &bricks[bricks.len() - 3 * columns as usize..] {
        world.body_mut(brick).unwrap().set_velocity([0.0, 0.0, 0.12 * scale.sqrt()]).unwrap();
    }
    run(&mut world, 10.0);
    let what = format!("{solver}, {rows} rows of {columns} at {scale}");
    near(&what, (position(&world, top) - start).norm(), 0.0, 0.2 * f64::from(size.z));
    assert!(solver != "pgs" || world.body(top).unwrap().is_asleep(), "{what}");
    // The other solvers damp the sway less, and may still be awake. It must be down to a quarter of the push.
    let fastest = bricks.iter().map(|&brick| world.body(brick).unwrap().velocity().norm()).fold(0.0, f32::max);
    assert!(fastest < 0.03 * scale.sqrt(), "{what}: {fastest} m/s");
}

#[test]
fn a_thin_wall_that_is_nudged_stands_and_falls_asleep() {
    for solver in RIGID {
        for (rows, scale) in [(14, 1.0), (18, 1.0), (12, 0.5)] {
            assert_a_nudged_wall_stands(busy(solver), solver, [rows, 8], scale);
        }
    }
}

#[test]
fn a_wall_that_is_too_long_for_its_island_s_budget_stands_too() {
    assert_a_nudged_wall_stands(config("pgs"), "pgs", [19, 60], 1.0);
}

/// A column whose effort went to and fro would be shaken by each change.
#[test]
fn a_slender_column_falls_asleep() {
    for (count, size) in
        (6..=10).flat_map(|count| [[1.0, 1.0, 0.5], [2.0, 1.0, 0.4], [4.0, 2.0, 1.0]].map(|it| (count, it)))
    {
        let (mut world, _) = with_floor(config("pgs"));
        let block = |row: u32| {
            Body::dynamic().at([0.0, size[1] * (f64::from(row) + 0.5), 0.0]).collider(Collider::cuboid(size))
        };
        let blocks = world.add_bodies((0..count).map(block)).unwrap();
        run(&mut world, 8.0);
        assert!(world.body(blocks[0]).unwrap().is_asleep(), "{count} of {size:?}");
    }
}

/// The ball is nearly as heavy as the crate that it hits, so it bounces only if the floor is felt through the crates.
#[test]
fn a_ball_bounces_as_high_from_many_crates_as_from_a_few() {
    for (solver, side) in RIGID.into_iter().flat_map(|solver| [(solver, 1), (solver, 9)]) {
        let (mut world, _) = with_floor(config(solver));
        let piece = |index: u32| {
            let [x, y, z] = [index % side, index / (side * side), index / side % side].map(|it| 0.5 * f64::from(it));
            Body::dynamic().at([x, y + 0.25, z]).collider(Collider::cuboid([0.5; 3]))
        };
        world.add_bodies((0..2 * side * side).map(piece)).unwrap();
        let middle = 0.5 * f64::from(side / 2);
        let ball = Body::dynamic().at([middle, 3.15, middle]).mass(80.0);
        let ball = world.add_body(ball.collider(Collider::sphere(0.15).restitution(0.8))).unwrap();
        run(&mut world, 1.15);
        near(&format!("{solver}, {side} a side"), position(&world, ball).y - 1.15, 0.64 * 2.0, 0.1);
    }
}

#[test]
fn a_body_snapshot_keeps_a_wall_s_effort() {
    let (mut world, _) = with_floor(busy("pgs").sleep(false));
    let brick = |row: u32| {
        let body = Body::dynamic().at([0.0, 0.28 * (f64::from(row) + 0.5), 0.0]);
        body.velocity([0.0, 0.0, 0.004 * row as f32]).collider(Collider::cuboid([0.7, 0.28, 0.32]))
    };
    let bricks = world.add_bodies((0..13).map(brick)).unwrap();
    run(&mut world, 1.0);
    assert!(world.stats().solver.substeps > 4);
    let mut copy = world.clone();
    for brick in bricks {
        let own = world.body(brick).unwrap().snapshot();
        world.body_mut(brick).unwrap().restore(&own).unwrap();
        copy.body_mut(brick).unwrap().restore(&BodySnapshot::from_bytes(&own.to_bytes()).unwrap()).unwrap();
    }
    for world in [&mut world, &mut copy] {
        run(world, 0.5);
    }
    assert_eq!(world.state_hash(), copy.state_hash());
}

#[test]
fn a_bouncy_heap_gains_no_energy() {
    for solver in RIGID {
        let mut world = World::new(busy(solver)).unwrap();
        world.add_body(Body::fixed().collider(Collider::plane().restitution(0.9))).unwrap();
        let piece = |index: u32| {
            let [x, y, z] = [index % 6, index / 36, index / 6 % 6].map(f64::from);
            let body = Body::dynamic().at([0.62 * x + 0.1 * y, 1.0 + 0.62 * y, 0.62 * z - 0.07 * y]);
            body.collider(Collider::cuboid([0.6; 3]).restitution(0.9))
        };
        let pieces = world.add_bodies((0..216).map(piece)).unwrap();
        let energy = |world: &World| -> f32 {
            let bodies = pieces.iter().map(|&piece| world.body(piece).unwrap());
            bodies.map(|body| body.kinetic_energy() + body.mass() * G * body.position().y as f32).sum()
        };
        let mut least = energy(&world);
        for _ in 0..120 {
            run(&mut world, STEP);
            assert!(energy(&world) < 1.01 * least, "{solver}: {} J after {least} J", energy(&world));
            least = least.min(energy(&world));
        }
    }
}
