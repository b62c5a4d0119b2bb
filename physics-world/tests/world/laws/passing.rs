//! What does not touch is not felt, and what does is not passed through.

use physics_world::math::rotation_by;

use super::*;

#[test]
fn a_near_miss_is_not_felt() {
    holds([1e-3; 4], |dice, config| {
        let (length, pace) = (dice.between(0.05, 2.0), dice.between(0.5, 30.0));
        let mut world = World::new(config.gravity([0.0; 3])).unwrap();
        let ([mover, post], turns) =
            ([length, 2.0 * length].map(|length| dice.shape(length)), [dice.rotation(), dice.rotation()]);
        let start = -3.0 * length - pace * dice.between(0.05, 0.1);
        let side = length * dice.between(0.003, 0.1) - extent(&mover, turns[0], 2)[0];
        let body = Body::dynamic().at([start.into(), 0.0, side.into()]).rotated(turns[0]).velocity([pace, 0.0, 0.0]);
        let mover = world.add_body(body.collider(Collider::new(mover))).unwrap();
        let body = dice.immovable().at([0.0, 0.0, -f64::from(extent(&post, turns[1], 2)[1])]).rotated(turns[1]);
        world.add_body(body.collider(Collider::new(post))).unwrap();
        run(&mut world, -2.0 * start / pace);
        (velocity(&world, mover) / pace - Vector::x()).norm()
    });
}

/// The walls are fixed or kinematic, may be hooked, and may be under way. The figure is their thickness if a piece got out, in m.
/// A spring lets a fast piece sink through a thin one.
#[test]
fn nothing_leaves_a_closed_box() {
    holds([0.0, 0.0, 0.0, 0.04], |dice, config| {
        let (mut world, half, wall) = (World::new(config).unwrap(), dice.between(0.3, 3.0), dice.between(0.01, 0.2));
        let (is_hooked, travel) = (dice.below(3) == 0, dice.direction() * 10.0 * dice.below(2) as f32);
        let slab = |side: usize| {
            let (outwards, size) = (Vector::ith(side / 2, [1.0, -1.0][side % 2]), 2.0 * (half + wall));
            let size = Vector::repeat(size) - outwards.abs() * (size - wall);
            Collider::cuboid(size).at(outwards * (half + wall / 2.0)).hooked(is_hooked)
        };
        let room = if travel == Vector::zeros() { dice.immovable() } else { Body::kinematic().velocity(travel) };
        let room = world.add_body((0..6).map(slab).fold(room, Body::collider)).unwrap();
        world.set_contact_hook(|_| {});
        for corner in 0..8 {
            let place = Vector::from_fn(|axis, _| [0.5, -0.5][corner >> axis & 1]) * half;
            let piece = Body::dynamic().at(point(place)).rotated(dice.rotation());
            let piece = piece
                .velocity(travel + dice.direction() * dice.between(2.0, 60.0))
                .angular_velocity(dice.direction() * dice.between(1.0, 50.0));
            let length = half * dice.between(0.05, 0.5);
            world
                .add_body(piece.collider(Collider::new(dice.shape(length)).restitution(dice.between(0.05, 0.9))))
                .unwrap();
        }
        run(&mut world, 1.0);
        if dynamic_bodies(&world).any(|body| (body.position() - position(&world, room)).amax() > half.into()) {
            wall
        } else {
            0.0
        }
    });
}

/// A sledge throws a block at a wall, from which a pea has just come back. Both are swept, and the pea meets the block.
#[test]
fn a_thrown_body_carries_no_other_into_a_wall() {
    for seed in 0..20 {
        let (mut world, dice) = (weightless("pgs"), &mut Dice::new(seed));
        let wall = dice.immovable().at([0.05, 0.0, 0.0]).collider(Collider::cuboid([0.1, 4.0, 4.0]));
        let block = Body::dynamic().at([-0.35, 0.0, 0.0]).collider(Collider::cuboid([0.2; 3]));
        let sledge = Body::dynamic().at([-0.66, 0.0, 0.0]).velocity([dice.between(25.0, 35.0), 0.0, 0.0]);
        let pea = Body::dynamic().at([-0.05, 0.0, 0.0]).velocity([dice.between(50.0, 80.0), 0.0, 0.0]);
        let pea = pea.collider(Collider::sphere(0.01).restitution(0.9));
        let pea = world.add_bodies([wall, block, sledge.collider(Collider::cuboid([0.4; 3])), pea]).unwrap()[3];
        world.step(STEP).unwrap();
        assert!(position(&world, pea).x < 0.0, "seed {seed}: {}", position(&world, pea));
    }
}

/// No body is a bullet. The figure is the time that the thing takes to cross the door if it does, in ms. A spring needs
/// a few substeps to stop it.
#[test]
fn a_thrown_thing_does_not_pass_through_a_door() {
    holds([0.0, 0.0, 0.0, 1.1], |dice, config| {
        let (mut world, length) = (World::new(config.gravity([0.0; 3])).unwrap(), dice.between(0.02, 0.3));
        let thickness = dice.between(0.01, 0.05);
        let door = Body::dynamic().mass(40.0).collider(Collider::cuboid([thickness, 4.0, 4.0]));
        let thing =
            Body::dynamic().at([-f64::from(dice.between(1.0, 3.0)), 0.0, 0.0]).rotated(dice.rotation()).mass(0.2);
        let pace = dice.between(10.0, 80.0);
        let thing = thing.velocity([pace, 0.0, 0.0]).collider(Collider::new(dice.shape(length)));
        let ids = world.add_bodies([door, thing]).unwrap();
        run(&mut world, 0.4);
        if world.body(ids[0]).unwrap().pose().to_local(position(&world, ids[1])).x > 0.0 {
            1e3 * thickness / pace
        } else {
            0.0
        }
    });
}

/// A smooth block slides along a row of pipes, or over the caps of posts or of upturned cones. The figure is the share of its speed that it loses.
#[test]
fn seams_between_cylinders_and_cones_are_not_felt() {
    holds([0.01; 4], |dice, config| {
        let (mut world, pace, edge) = (World::new(config).unwrap(), dice.between(0.5, 8.0), dice.between(0.1, 0.4));
        let (row, kind) = (dice.below(3), dice.immovable());
        for i in 0..8 {
            let (shape, turn) = match row {
                0 => (Collider::cylinder(0.5, 1.0), 0.5),
                1 => (Collider::cylinder(1.0, 1.0), 0.0),
                _ => (Collider::cone(1.0, 1.0), 1.0),
            };
            let piece = kind.clone().at([f64::from(i), -0.5, 0.0]).rotated(rotation_by([
                0.0,
                0.0,
                turn * std::f32::consts::PI,
            ]));
            world.add_body(piece.collider(shape.friction(0.0))).unwrap();
        }
        let block = Body::dynamic().at([0.0, f64::from(edge) / 2.0, 0.0]).velocity([pace, 0.0, 0.0]);
        let block = block.linear_factor([1.0, 1.0, 0.0]).angular_factor([0.0, 0.0, 1.0]);
        let block = world.add_body(block.collider(Collider::cuboid([edge; 3]).friction(0.0))).unwrap();
        run(&mut world, 5.0 / pace);
        (velocity(&world, block) / pace - Vector::x()).norm()
    });
}

/// It clears the floor by 3 mm in each turn.
#[test]
fn a_small_mesh_that_spins_over_a_large_floor_is_not_held_up() {
    for solver in EVERY {
        let mut world = World::new(config(solver).gravity([0.0; 3])).unwrap();
        world.add_body(Body::fixed().collider(Collider::cuboid([60.0, 1.0, 60.0]).at([0.0, -0.5, 0.0]))).unwrap();
        let board = Body::dynamic().at([0.0, 0.02, 0.0]).velocity([1.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, 60.0]);
        let board = world.add_body(board.collider(Collider::new(mesh_box(Vector::new(0.034, 0.0016, 0.033))))).unwrap();
        run(&mut world, 0.5);
        let end = position(&world, board);
        assert!((end.x - 0.5).abs() < 1e-3 && (end.y - 0.02).abs() < 1e-4, "{solver}: {end}");
    }
}

#[test]
fn the_head_of_a_spinning_mallet_is_stopped_by_a_thin_board_and_spared_by_one_beside_it() {
    for (solver, spin) in
        RIGID.into_iter().flat_map(|solver| [3.0, 11.0, 20.0, 29.0, 31.0, 45.0].map(|it| (solver, it)))
    {
        for (start, is_beside) in [(0.9, false), (1.13, false), (1.4, false), (1.0, true)] {
            let mut world = weightless(solver);
            let head = |x: f32| Collider::cuboid([0.06; 3]).at([x, 0.0, 0.0]);
            let mallet = Body::dynamic().collider(head(1.0)).collider(head(-1.0)).angular_velocity([0.0, 0.0, spin]);
            let turned = rotation_by([0.0, 0.0, -start]);
            let mallet = world.add_body(mallet.rotated(turned)).unwrap();
            world.add_joint(Hinge::new([0.0; 3], [0.0, 0.0, 1.0]).between(None, mallet)).unwrap();
            let board = Body::fixed().at([1.0, 0.04, if is_beside { 0.29 } else { 0.0 }]);
            world.add_body(board.collider(Collider::cuboid([0.5, 0.02, 0.5]))).unwrap();
            let what = format!("{solver} at {spin} rad/s from {start} rad");
            for _ in 0..40 {
                run(&mut world, STEP);
                let height = (world.body(mallet).unwrap().rotation() * Vector::x()).y;
                assert!(is_beside || height < 0.005, "{what}: {height} m in");
            }
            let left = world.body(mallet).unwrap().angular_velocity().z / spin;
            near(&what, left, f64::from(is_beside), 0.02);
        }
    }
}

/// Its contacts were found for the way that it was going. It is turned back by a motor, or by a bounce in a sliced step.
#[test]
fn an_arm_that_is_turned_back_within_a_step_hits_the_loose_board_behind_it() {
    for (solver, spin) in RIGID.into_iter().flat_map(|solver| [6.0, 10.0, 17.0].map(|spin| (solver, spin))) {
        for has_motor in [false, true] {
            let mut world = weightless(solver);
            let head = |x: f32| Collider::cuboid([0.04, 0.02, 0.04]).at([x, 0.0, 0.0]).restitution(0.9);
            let arm = Body::dynamic().collider(head(1.0)).collider(head(-1.0)).angular_velocity([0.0, 0.0, spin]);
            let arm = world.add_body(arm.mass(1.0)).unwrap();
            let hinge = Hinge::new([0.0; 3], [0.0, 0.0, 1.0]).motor(has_motor.then(|| Motor::speed(-spin, 3000.0)));
            world.add_joint(hinge.between(None, arm)).unwrap();
            let board = || Collider::cuboid([0.5, 0.02, 0.5]);
            world.add_body(Body::fixed().at([1.0, 0.04, 0.0]).collider(board())).unwrap();
            let loose = world.add_body(Body::dynamic().at([1.0, -0.05, 0.0]).collider(board()).mass(1000.0)).unwrap();
            for _ in 0..3 {
                run(&mut world, STEP);
                let head = (world.body(arm).unwrap().rotation() * Vector::x()).y;
                let clearance = f64::from(head) - position(&world, loose).y - 0.02;
                assert!(clearance > -0.006, "{solver} at {spin} rad/s, motor {has_motor}: {clearance} m");
            }
        }
    }
}

#[test]
fn a_tumbling_plank_is_not_held_up_by_crumbs() {
    for (solver, spin) in RIGID.into_iter().flat_map(|solver| [25.0, 40.0, 57.0].map(|spin| (solver, spin))) {
        let mut world = weightless(solver);
        let plank = Body::dynamic().mass(100.0).collider(Collider::cuboid([2.0, 0.04, 0.3]));
        let plank = world.add_body(plank.velocity([30.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, spin])).unwrap();
        for index in 0..60 {
            let at = [2.0 + 0.2 * f64::from(index), 0.3 * f64::from(index * 3 % 7 - 3), 0.0];
            world.add_body(Body::dynamic().at(at).mass(0.002).collider(Collider::cuboid([0.06; 3]))).unwrap();
        }
        run(&mut world, 0.5);
        near(&format!("{solver} at {spin} rad/s"), position(&world, plank).x, 15.0, 0.03);
    }
}

#[test]
fn a_heavy_bat_sends_a_light_ball_off_at_any_moment_of_the_step() {
    for (spin, phase) in [50.0f32, 80.0, 100.0].into_iter().flat_map(|spin| (0..8u8).map(move |phase| (spin, phase))) {
        let (mut world, angle) = (weightless("pgs"), 0.9 + spin * STEP * f32::from(phase) / 8.0);
        let blade = Collider::cuboid([0.8, 0.04, 0.12]).at([0.4, 0.0, 0.0]).friction(0.0).restitution(0.5);
        let bat = Body::dynamic().mass(200.0).collider(blade).velocity([0.0, 0.4 * spin, 0.0]);
        let bat = world.add_body(bat.angular_velocity([0.0, 0.0, spin])).unwrap();
        world.add_joint(Hinge::new([0.0; 3], [0.0, 0.0, 1.0]).between(None, bat)).unwrap();
        let ball = Body::dynamic().at([0.6 * angle.cos(), 0.6 * angle.sin(), 0.0].map(f64::from)).mass(0.05);
        let ball = world.add_body(ball.collider(Collider::sphere(0.03).friction(0.0))).unwrap();
        run(&mut world, 4.0 * STEP);
        near(&format!("{spin} rad/s, phase {phase}"), velocity(&world, ball).norm() / (0.9 * spin), 1.0, 0.1);
    }
}
