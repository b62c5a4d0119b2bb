//! Bounces that pass through several contacts at once.

use super::*;

/// Returns the energy of a row of balls, after the first has hit the rest, over what it was before.
fn hit_row(solver: &str, masses: &[f32], restitution: f32) -> f32 {
    let mut world = World::new(config(solver).gravity([0.0; 3]).bounce_threshold(0.0)).unwrap();
    for (place, &mass) in masses.iter().enumerate() {
        let (start, speed) = if place == 0 { (-0.35, 5.0) } else { (place as f64, 0.0) };
        let ball = Body::dynamic().at([start, 0.0, 0.0]).velocity([speed, 0.0, 0.0]).mass(mass);
        world.add_body(ball.collider(Collider::sphere(0.5).restitution(restitution))).unwrap();
    }
    run(&mut world, 0.3);
    dynamic_bodies(&world).map(|body| body.kinetic_energy()).sum::<f32>() / (12.5 * masses[0])
}

#[test]
fn a_light_ball_between_heavy_ones_passes_a_blow_on_with_its_energy() {
    for solver in RIGID {
        for heavy in [3.0, 10.0, 100.0] {
            near(&format!("{solver}, {heavy} kg"), hit_row(solver, &[heavy, 1.0, heavy], 1.0), 1.0, 0.005);
        }
        for seed in 0..60 {
            let dice = &mut Dice::new(seed);
            let masses: Vec<f32> = (0..3 + dice.below(5)).map(|_| dice.between(1.0, 100.0)).collect();
            let left = hit_row(solver, &masses, dice.between(0.5, 1.0));
            assert!(left < 1.005, "{solver}, {masses:?}: {left} times the energy");
        }
    }
}

/// Its flat feet can each hold a moment, so the feet's shares are not unique, and their points lift off and land in turn.
#[test]
fn a_body_that_lands_on_unlike_feet_bounces_straight_up() {
    for seed in 0..300 {
        let dice = &mut Dice::new(seed);
        let (count, restitution, speed) = (3 + dice.below(3), dice.between(0.3, 1.0), dice.between(2.0, 9.0));
        let mut world = World::new(config("pgs").gravity([0.0; 3])).unwrap();
        world.add_body(Body::fixed().collider(Collider::plane())).unwrap();
        let top = Collider::cuboid([1.0, 0.1, 1.0]).at([dice.between(0.01, 0.3), dice.between(0.1, 0.5), 0.0]);
        let mut table = Body::dynamic().at([0.0, 0.3, 0.0]).velocity([0.0, -speed, 0.0]).collider(top);
        for place in 0..count {
            let (sine, cosine) = (std::f32::consts::TAU * place as f32 / count as f32).sin_cos();
            let foot = if dice.below(2) == 0 { Collider::sphere(0.05) } else { Collider::cuboid([0.1; 3]) };
            table = table.collider(foot.at([cosine, 0.0, sine]).restitution(restitution).friction(0.0));
        }
        let table = world.add_body(table).unwrap();
        run(&mut world, 0.2);
        let table = world.body(table).unwrap();
        near(&format!("seed {seed}: restitution"), table.velocity().y / speed, restitution, 0.01);
        near(&format!("seed {seed}: spin"), table.angular_velocity().norm() / speed, 0.0, 0.03);
    }
}

/// The crate does not fall as the ball does, so they meet a little sooner than their free paths say.
#[test]
fn a_ball_bounces_off_a_resting_crate_whenever_in_the_step_it_lands() {
    for (solver, place) in RIGID.into_iter().flat_map(|solver| (0..200).map(move |place| (solver, place))) {
        let (mut world, _) = with_floor(config(solver));
        world.add_body(Body::dynamic().at([0.0, 0.1, 0.0]).collider(Collider::cuboid([0.3, 0.2, 0.3]))).unwrap();
        let ball = Body::dynamic().at([0.0, 0.45 + 5e-5 * f64::from(place), 0.0]).velocity([0.0, -2.0, 0.0]);
        let ball = world.add_body(ball.collider(Collider::sphere(0.05).restitution(0.8))).unwrap();
        let rebound = largest(record(&mut world, 0.2, |world| world.body(ball).unwrap().velocity().y));
        assert!(rebound > 1.9 && rebound < 2.4, "{solver}, {place}: {rebound} m/s");
    }
}

#[test]
fn an_elastic_ball_keeps_its_height_on_a_slab_that_is_held_up() {
    for (solver, mass) in RIGID.into_iter().flat_map(|solver| [3.0, 10.0, 100.0].map(|mass| (solver, mass))) {
        for is_welded in [false, true] {
            let (mut world, _) = with_floor(config(solver).sleep(false));
            let top = if is_welded { 1.0 } else { 0.2 };
            let slab = Body::dynamic().at([0.0, top - 0.1, 0.0]).mass(mass).collider(Collider::cuboid([1.0, 0.2, 1.0]));
            let slab = world.add_body(slab).unwrap();
            if is_welded {
                world.add_joint(Fixed::new([0.0, top - 0.1, 0.0]).between(None, slab)).unwrap();
            }
            let ball = Body::dynamic().at([0.0, top + 0.6, 0.0]).mass(1.0);
            let ball = world.add_body(ball.collider(Collider::sphere(0.1).restitution(1.0))).unwrap();
            run(&mut world, 2.9);
            let peak = largest(record(&mut world, 0.6, |world| (position(world, ball).y - top - 0.1) as f32));
            near(&format!("{solver}, {mass} kg, welded {is_welded}: the fifth peak"), peak, 0.5, 0.02);
        }
    }
}
