use crate::*;

#[test]
fn a_column_stands_and_the_floor_carries_it_at_any_size_and_density() {
    for (edge, mass) in [(0.03, 1e-3), (1.0, 1.0), (1.0, 1e5), (20.0, 1e7)] {
        let (mut world, floor) = with_floor(config());
        let block = |level: u32| Body::dynamic().at([0.0, edge * (f64::from(level) + 0.5), 0.0]).mass(mass);
        let blocks = (0..8).map(|level| block(level).collider(Collider::cuboid([edge as f32; 3])));
        let top = world.add_bodies(blocks).unwrap()[7];
        run(&mut world, 3.0);
        near("height", position(&world, top).y, 7.5 * edge as f32, (0.05 * edge as f32).min(0.01));
        near("speed", velocity(&world, top).norm(), 0.0, 2e-3);
        near("load", world.body(floor).unwrap().contact_force().y / (8.0 * mass * G), -1.0, 0.005);
    }
}

/// With the penalties that their own masses give, the light box would be pressed a quarter of a metre into the floor.
#[test]
fn the_ramp_holds_a_thousand_times_the_weight_with_no_more_substeps() {
    let (mut world, _) = with_floor(config().solver(avbd().substeps(4)));
    world.add_body(cube([0.0, 0.5, 0.0]).mass(1.0)).unwrap();
    let heavy = world.add_body(cube([0.0, 1.5, 0.0]).mass(1000.0)).unwrap();
    run(&mut world, 2.0);
    near("height", position(&world, heavy).y, 1.5, 0.025);
    near("speed", velocity(&world, heavy).norm(), 0.0, 0.01);
}

/// Sixty-four patches lie between two pallets, and each takes its penalty from the whole of their masses.
#[test]
fn many_patches_on_one_body_come_to_rest() {
    let (mut world, _) = with_floor(config());
    let slat = |i: u8| Collider::cuboid([0.15, 0.1, 1.2]).at([0.15 * f32::from(i) - 0.525, 0.0, 0.0]);
    let pallet = |level: u8| {
        let turn = physics_world::math::rotation_by([0.0, std::f32::consts::FRAC_PI_2 * f32::from(level), 0.0]);
        let body = Body::dynamic().at([0.0, 0.05 + 0.1 * f64::from(level), 0.0]).rotated(turn);
        (0..8).map(slat).fold(body, Body::collider)
    };
    let top = world.add_bodies((0..4).map(pallet)).unwrap()[3];
    run(&mut world, 1.0);
    near("height", position(&world, top).y, 0.35, 1e-3);
    near("speed", velocity(&world, top).norm(), 0.0, 1e-3);
}

#[test]
fn friction_holds_or_gives_way_by_coulombs_law() {
    for (slope, way) in [(0.4f32, 0.0), (0.7, 0.5 * G * (0.7 - 0.5) / 0.7f32.hypot(1.0) * 4.0)] {
        let mut world = World::new(config().gravity(Vector::new(slope, -1.0, 0.0).normalize() * G)).unwrap();
        world.add_body(Body::fixed().collider(Collider::plane().friction(0.5))).unwrap();
        let slab = Collider::cuboid([1.0, 0.2, 1.0]).friction(0.5);
        let slab = world.add_body(Body::dynamic().at([0.0, 0.1, 0.0]).collider(slab)).unwrap();
        run(&mut world, 2.0);
        near("way", position(&world, slab).x, way, 1e-3 + 0.01 * way);
    }
}

#[test]
fn a_push_through_a_row_of_boxes_keeps_momentum() {
    let mut world = World::new(config().gravity([0.0; 3])).unwrap();
    let masses = [1.0, 40.0, 3.0, 200.0, 7.0];
    let row = (0..).zip(masses).map(|(i, mass)| cube([f64::from(i), 0.1 * f64::from(i), 0.0]).mass(mass));
    let row = world.add_bodies(row).unwrap();
    // It is too slow to count as an impact, so the sweeps have to pass it on.
    world.body_mut(row[1]).unwrap().set_velocity([0.2, 0.0, 0.0]).unwrap();
    run(&mut world, 1.0);
    let momentum: Vector = row.iter().zip(masses).map(|(&body, mass)| velocity(&world, body) * mass).sum();
    near("momentum", (momentum - Vector::new(8.0, 0.0, 0.0)).norm(), 0.0, 1e-3);
    assert!(velocity(&world, row[4]).x > 0.02);
}

#[test]
fn an_overlap_is_taken_out_with_no_speed() {
    let mut world = World::new(config().gravity([0.0; 3])).unwrap();
    let [left, right] = [0.0, 0.7].map(|x| world.add_body(cube([x, 0.0, 0.0])).unwrap());
    run(&mut world, 1.0);
    near("distance", (position(&world, right) - position(&world, left)).norm(), 1.0, 0.01);
    near("speed", (velocity(&world, right) - velocity(&world, left)).norm(), 0.0, 0.01);
}

#[test]
fn locked_axes_stay_locked_under_a_load() {
    let (mut world, _) = with_floor(config());
    let shelf = cube([0.0, 2.0, 0.0]).mass(10.0).linear_factor([1.0, 0.0, 1.0]).angular_factor([0.0, 1.0, 0.0]);
    let shelf = world.add_body(shelf).unwrap();
    let load = world.add_body(cube([0.3, 3.0, 0.0]).mass(50.0)).unwrap();
    run(&mut world, 1.0);
    let spin = world.body(shelf).unwrap().angular_velocity();
    assert_eq!((position(&world, shelf).y, spin.x, spin.z), (2.0, 0.0, 0.0));
    near("height", position(&world, load).y, 3.0, 2e-3);
}
