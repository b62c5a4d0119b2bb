//! Energy, momentum, and the same physics at any steady speed.

use physics_world::math::rotation_by;

use super::*;

#[test]
fn a_tumbling_body_gains_no_energy() {
    holds([0.02, 0.02, 0.02, 0.1], |dice, config| {
        let length = dice.between(0.03, 2.0);
        let (mut world, shape, rotation) = (dice.grounded(config, 80.0 * length), dice.shape(length), dice.rotation());
        let height = length * dice.below(2) as f32 - extent(&shape, rotation, 1)[0];
        let spin = dice.direction() * dice.between(0.1, 2.0) * (G / length).sqrt();
        let body = Body::dynamic().at([0.0, height.into(), 0.0]).rotated(rotation).angular_velocity(spin);
        let body = body.centre_of_mass(point(dice.direction() * 0.3 * shape.inner_radius()));
        world.add_body(body.collider(Collider::new(shape).friction(dice.between(0.1, 1.0)))).unwrap();
        let energies = record(&mut world, 2.0, energy);
        rise(&energies) / energies[0]
    });
}

/// Such a chip is often swept, and put back up to where it met the floor.
#[test]
fn a_chip_that_lands_spinning_gains_no_energy() {
    let gain = |seed| {
        let (mut world, dice) = (with_floor(config("pgs")).0, &mut Dice::new(seed));
        let shape = Shape::cuboid(Vector::new(8.0, 2.0, 1.0) * dice.between(0.002, 0.005)).unwrap();
        let rotation = rotation_by(dice.direction() * 0.15);
        let chip = Body::dynamic().at([0.0, -f64::from(extent(&shape, rotation, 1)[0]) + 1e-3, 0.0]).rotated(rotation);
        world.add_body(chip.angular_velocity(dice.direction() * 25.0).collider(Collider::new(shape))).unwrap();
        let energies = record(&mut world, 0.1, energy);
        rise(&energies) / energies[0]
    };
    let worst = largest((0..300).map(gain));
    assert!(worst < 0.02, "{worst}");
}

#[test]
fn a_weighted_ball_rocks_no_higher() {
    holds([0.05; 4], |dice, config| {
        let (radius, tilt) = (dice.between(0.05, 1.0), dice.between(0.03, 0.5));
        let mut world = dice.grounded(config, 20.0);
        let toy = Body::dynamic().at([0.0, radius.into(), 0.0]).rotated(rotation_by([0.0, 0.0, tilt]));
        let toy =
            toy.centre_of_mass([0.0, -0.4 * f64::from(radius), 0.0]).collider(Collider::sphere(radius).friction(1.0));
        let toy = world.add_body(toy).unwrap();
        largest(record(&mut world, 6.0, |world| world.body(toy).unwrap().rotation().angle())) / tilt - 1.0
    });
}

#[test]
fn bodies_that_meet_keep_their_momentum() {
    holds([0.02, 0.02, 0.02, 0.03], |dice, config| {
        let (length, pace) = (dice.between(0.1, 2.0), dice.between(1.0, 15.0));
        let mut world = World::new(config.gravity([0.0; 3])).unwrap();
        for corner in 0..2 + dice.below(7) {
            let place = Vector::from_fn(|axis, _| [1.0, -1.0][corner as usize >> axis & 1]);
            let body = Body::dynamic().at(point(place * length)).rotated(dice.rotation()).mass(dice.between(1.0, 30.0));
            let body = body
                .velocity((dice.direction() * 0.15 - place.normalize()) * pace)
                .angular_velocity(dice.direction() * pace / length);
            world
                .add_body(body.collider(Collider::new(dice.shape(length)).restitution(dice.between(0.05, 0.8))))
                .unwrap();
        }
        let momenta = |world: &World| {
            dynamic_bodies(world).fold([Vector::zeros(); 2], |[linear, angular], body| {
                let own = body.velocity() * body.mass();
                [linear + own, angular + body.angular_momentum() + body.centre_of_mass().coords.cast().cross(&own)]
            })
        };
        let (before, usual) = (momenta(&world), pace * dynamic_bodies(&world).map(|body| body.mass()).sum::<f32>());
        run(&mut world, 4.0 * length / pace + STEP);
        let after = momenta(&world);
        f32::max(100.0 * (after[0] - before[0]).norm(), (after[1] - before[1]).norm() / length) / usual
    });
}

#[test]
fn steady_travel_changes_nothing() {
    holds([0.01, 0.01, 0.02, 0.05], |dice, config| {
        let (length, travel) = (dice.between(0.1, 1.0), dice.direction() * dice.between(1.0, 60.0));
        let throw = Vector::new(dice.between(0.5, 3.0), 0.0, dice.between(0.1, 1.0));
        let ends = [Vector::zeros(), travel].map(|velocity| {
            let mut world = World::new(config.clone()).unwrap();
            let deck = Body::kinematic()
                .at([0.0, -0.25, 0.0])
                .velocity(velocity)
                .collider(Collider::cuboid([30.0, 0.5, 30.0]));
            let sled = Body::dynamic().at([0.0, f64::from(length) / 6.0, 0.0]).velocity(velocity + throw);
            let ids =
                world.add_bodies([deck, sled.collider(Collider::cuboid([length, length / 3.0, length]))]).unwrap();
            run(&mut world, 1.0);
            position(&world, ids[1]) - position(&world, ids[0])
        });
        (ends[0] - ends[1]).norm() as f32
    });
}

/// Its spin about its length is cheap, and must never be turned into a tumble.
#[test]
fn a_tossed_stick_gains_no_energy() {
    holds([0.05, 0.05, 0.05, 0.3], |dice, config| {
        let ((mut world, _), length) = (with_floor(config), dice.between(0.05, 1.0));
        let [thin, wide] = [dice.between(20.0, 60.0), dice.between(8.0, 20.0)].map(|ratio| length / ratio);
        let stick =
            if dice.below(2) == 0 { Collider::capsule(thin, length) } else { Collider::cuboid([length, thin, wide]) };
        let body = Body::dynamic().at([0.0, 1.0, 0.0]).rotated(dice.rotation()).velocity(dice.direction() * 5.0);
        world.add_body(body.angular_velocity(dice.direction() * 20.0).collider(stick)).unwrap();
        let energies = record(&mut world, 1.5, energy);
        largest(energies.iter().copied()) / energies[0] - 1.0
    });
}

#[test]
fn a_fast_free_plank_keeps_its_energy() {
    holds([0.03; 4], |dice, config| {
        let mut world = World::new(config.gravity([0.0; 3])).unwrap();
        let plank = Body::dynamic().angular_velocity(dice.direction() * dice.between(300.0, 2000.0));
        world.add_body(plank.collider(Collider::cuboid([0.3, 0.005, dice.between(0.02, 0.2)]))).unwrap();
        let before = energy(&world);
        largest(record(&mut world, 2.0, |world| (energy(world) / before - 1.0).abs()))
    });
}
