//! Blows, overlaps and presses: none may throw anything.

use super::*;

/// A spring gives back at least an eighth of a blow, and a column passes that up to its lightest box.
#[test]
fn dead_blows_stop_dead() {
    holds([0.1, 0.1, 0.1, 1.5], |dice, config| {
        let (width, pace, mut top) = (dice.between(0.1, 2.0), dice.between(2.0, 20.0), dice.between(0.2, 0.6));
        let mut world = dice.grounded(config, 40.0);
        for _ in 0..1 + dice.below(5) {
            let height = width * dice.between(0.2, 0.8);
            let block = Body::dynamic().at([0.0, (top + height / 2.0).into(), 0.0]).velocity([0.0, -pace, 0.0]);
            world
                .add_body(block.collider(Collider::cuboid([width, height, width]).density(dice.between(300.0, 3000.0))))
                .unwrap();
            top += height + 0.01 * width * dice.below(2) as f32;
        }
        let upward = |body: BodyRef<'_>| body.velocity().y.max(body.velocity().xz().norm());
        largest(record(&mut world, 1.0, |world| largest(dynamic_bodies(world).map(upward)))) / pace
    });
}

/// `jacobi` pushes an overlap out with speed, and the springs of `penalty` build up forces in a jam. A heap keeps some of that.
#[test]
fn bodies_that_start_in_one_another_part_with_no_speed() {
    holds([0.3, 10.0, 1.0, 12.0], |dice, config| {
        let (mut world, length) = (World::new(config.gravity([0.0; 3])).unwrap(), dice.between(0.2, 1.5));
        for _ in 0..2 + dice.below(30) {
            let body = Body::dynamic().at(point(dice.direction() * 0.2 * length)).rotated(dice.rotation());
            world.add_body(body.collider(Collider::new(dice.shape(length)))).unwrap();
        }
        run(&mut world, 1.5);
        fastest(&world)
    });
}

/// The figure is a body's speed over the press's. Positions that cannot all be met become speed under `xpbd`, as in a wedge.
#[test]
fn a_press_shoots_nothing_out() {
    holds([6.0, 6.0, 50.0, 6.0], |dice, config| {
        let (length, pace) = (dice.between(0.2, 1.0), dice.between(0.3, 2.0));
        let (mut world, _) = with_floor(config);
        let shape = [Shape::cuboid([length; 3]), Shape::sphere(length / 2.0), Shape::cylinder(length / 2.0, length)];
        let victim = Collider::new(shape[dice.below(3) as usize].clone().unwrap());
        world.add_body(Body::dynamic().at([0.0, f64::from(length) / 2.0, 0.0]).collider(victim)).unwrap();
        let press = Body::kinematic().at([0.0, f64::from(length) + 0.55, 0.0]).velocity([0.0, -pace, 0.0]);
        let tilt = physics_world::math::rotation_by(dice.direction() * dice.between(1e-4, 0.03));
        world.add_body(press.rotated(tilt).collider(Collider::cuboid([2.0, 1.0, 2.0]))).unwrap();
        largest(record(&mut world, (0.05 + 0.8 * length) / pace, fastest)) / pace.max(1.0)
    });
}

/// The figure is how far the lowest point is from the ground, over the thickness.
#[test]
fn dropped_boards_come_to_rest_on_the_ground() {
    holds([0.1; 4], |dice, config| {
        let (length, mut world) = (dice.between(0.1, 2.0), dice.grounded(config, 60.0));
        let size = Vector::new(length, length / dice.between(3.0, 40.0), length / dice.between(1.0, 3.0));
        let shape = if dice.below(2) == 0 { mesh_box(size) } else { Shape::cuboid(size).unwrap() };
        let board = Body::dynamic().at([0.3, (length + dice.between(0.2, 4.0)).into(), 0.2]).rotated(dice.rotation());
        let board = board.angular_velocity(dice.direction() * dice.between(1.0, 10.0));
        let board = world.add_body(board.collider(Collider::new(shape.clone()))).unwrap();
        run(&mut world, 4.0);
        let board = world.body(board).unwrap();
        (board.position().y as f32 + extent(&shape, board.rotation(), 1)[0]).abs() / size.y
    });
}

/// A lens lands on one small facet, and turns onto corners far from it. Once its centre is under a surface, it falls through.
#[test]
fn dropped_lenses_stay_above_the_ground() {
    for (solver, seed) in RIGID.into_iter().flat_map(|solver| (0..150).map(move |seed| (solver, seed))) {
        let dice = &mut Dice::new(seed);
        let (length, mut world) = (dice.between(0.03, 2.0), dice.grounded(config(solver), 60.0));
        let half = Vector::new(length, length / dice.between(12.0, 40.0), length / dice.between(1.0, 2.0)) / 2.0;
        let poles = (0..6).map(|pole| Vector::ith(pole / 2, [1.0, -1.0][pole % 2]));
        let corners = poles.chain((0..[12, 40][seed as usize % 2]).map(|_| dice.direction()));
        let shape = Shape::hull(corners.map(|corner| corner.component_mul(&half)).collect::<Vec<_>>()).unwrap();
        let lens = Body::dynamic().at([0.3, (length + dice.between(0.2, 4.0)).into(), 0.2]).rotated(dice.rotation());
        let lens = lens.angular_velocity(dice.direction() * dice.between(1.0, 10.0));
        let lens = world.add_body(lens.collider(Collider::new(shape))).unwrap();
        let depth = largest(record(&mut world, 2.5, |world| -position(world, lens).y as f32));
        assert!(depth < 0.0, "{solver}, seed {seed}: its centre was {depth} m under the ground");
    }
}

#[test]
fn a_row_with_no_bounce_moves_off_as_one_at_any_rate() {
    const MASSES: [f32; 4] = [306.0, 12.3, 2.09, 129.0];
    for (solver, rate) in RIGID.into_iter().flat_map(|solver| [60.0, 240.0, 480.0].map(|rate| (solver, rate))) {
        let mut world = weightless(solver);
        for (place, mass) in MASSES.into_iter().enumerate() {
            let (start, speed) = if place == 0 { (-0.09, 1.28) } else { (0.5 * place as f64, 0.0) };
            let block = Body::dynamic().at([start, 0.0, 0.0]).velocity([speed, 0.0, 0.0]).mass(mass);
            world.add_body(block.collider(Collider::cuboid([0.5; 3]))).unwrap();
        }
        while world.time() < 0.4 {
            world.step(f32::recip(rate)).unwrap();
        }
        let shared = 1.28 * MASSES[0] / MASSES.iter().sum::<f32>();
        for body in dynamic_bodies(&world) {
            near(&format!("{solver} at {rate} Hz"), body.velocity().x, shared, 0.05 * 1.28);
        }
    }
}
