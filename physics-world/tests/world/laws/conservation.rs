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
