//! Materials, under every solver.

use crate::rigid::*;

/// A body with this collider on a floor of this material.
fn on_floor(solver: &str, floor: Material, body: Body) -> (World, BodyId) {
    let mut world = World::new(config(solver).sleep(false)).unwrap();
    world.add_body(Body::fixed().collider(Collider::plane().material(floor))).unwrap();
    let body = world.add_body(body).unwrap();
    (world, body)
}

fn slab() -> Body {
    Body::dynamic().at([0.0, 0.1, 0.0]).collider(Collider::cuboid([1.0, 0.2, 1.0]))
}

#[test]
fn a_slab_stops_in_the_distance_that_each_rule_gives() {
    let rules =
        [(Combine::GeometricMean, 0.1f32.sqrt()), (Combine::Min, 0.2), (Combine::Max, 0.5), (Combine::Average, 0.35)];
    for solver in EVERY {
        for (rule, friction) in rules {
            let floor = Material::default().friction(0.2).friction_rule(rule);
            let (mut world, body) = on_floor(solver, floor, slab().velocity([1.2, 0.0, 1.6]));
            run(&mut world, 1.2);
            let (distance, answer) = (position(&world, body).xz().coords.norm(), 4.0 / (2.0 * friction * G));
            near(&format!("{solver}, {rule:?}"), distance / f64::from(answer), 1.0, 0.02);
        }
    }
}

#[test]
fn a_conveyor_brings_its_load_up_to_speed() {
    for solver in EVERY {
        let (mut world, body) = on_floor(solver, Material::default().surface_velocity([2.0, 0.0, 0.0]), slab());
        run(&mut world, 0.2);
        near(solver, velocity(&world, body).x, 0.5 * G * 0.2, 0.02);
        run(&mut world, 0.8);
        near(solver, velocity(&world, body).x, 2.0, 2e-3);
    }
}

#[test]
fn rolling_friction_slows_a_ball_evenly() {
    for solver in EVERY {
        let rolling = ball([0.0, 0.5, 0.0]).velocity([2.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, -4.0]);
        let (mut world, body) = on_floor(solver, Material::default().rolling_friction(0.02), rolling);
        run(&mut world, 2.0);
        near(solver, velocity(&world, body).x, 2.0 - 2.0 * 0.02 * G / (1.4 * 0.5), 0.02);
    }
}

#[test]
fn a_compliant_floor_sinks_by_weight_over_stiffness() {
    for solver in EVERY {
        let floor = Material::default().softness(Softness::spring(10_000.0, 500.0));
        let (mut world, body) = on_floor(solver, floor, slab().mass(10.0));
        run(&mut world, 2.0);
        near(solver, 0.1 - position(&world, body).y, 10.0 * G / 10_000.0, 2e-4);
    }
}

#[test]
fn a_tiny_part_lies_still_on_a_huge_floor() {
    for solver in RIGID {
        let mut world = World::new(config(solver).sleep(false)).unwrap();
        world.add_body(Body::fixed().at([0.0, -5.0, 0.0]).collider(Collider::cuboid([2000.0, 10.0, 2000.0]))).unwrap();
        let part = Body::dynamic().at([700.0, 0.02, -300.0]).collider(Collider::cuboid([0.005; 3]));
        let part = world.add_body(part).unwrap();
        run(&mut world, 1.0);
        near(solver, position(&world, part).y, 0.0025, 1e-4);
        near(solver, velocity(&world, part).norm(), 0.0, 1e-3);
    }
}

#[test]
fn a_crate_on_a_turntable_keeps_its_place() {
    for solver in EVERY {
        for (size, radius, spin) in
            [(0.5, 3.0, 0.5), (0.5, 30.0, 0.15), (0.05, 0.1, 2.5), (0.02, 0.2, 3.5), (0.5, 3.0, 1.0)]
        {
            let mut world = World::new(config(solver)).unwrap();
            let turning = |body: Body| body.angular_velocity([0.0, spin, 0.0]);
            let table = Body::kinematic().at([0.0, -f64::from(size), 0.0]);
            world.add_body(turning(table).collider(Collider::cylinder(radius + 4.0 * size, size))).unwrap();
            let load = Body::dynamic().at([f64::from(radius), 0.0, 0.0]).velocity([0.0, 0.0, -spin * radius]);
            let load = world.add_body(turning(load).collider(Collider::cuboid([size; 3]))).unwrap();
            run(&mut world, 5.0);
            let (sin, cos) = (5.0 * spin).sin_cos();
            let place = Vector::new(cos, 0.0, -sin) * radius;
            near(solver, (position(&world, load).coords - place.cast::<f64>()).norm(), 0.0, 0.004);
        }
    }
}

#[test]
fn friction_holds_a_crate_up_on_the_wall_of_a_centrifuge() {
    for solver in EVERY {
        for (size, radius, spin) in [(0.1, 0.7, 9.0), (0.5, 3.0, 3.0), (0.03, 0.2, 12.0)] {
            let mut world = World::new(config(solver)).unwrap();
            let turning = |body: Body| body.angular_velocity([0.0, spin, 0.0]);
            let wall = Collider::cuboid([size, 10.0 * size, 10.0 * size]).at([radius + size, 0.0, 0.0]);
            world.add_body(turning(Body::kinematic()).collider(wall.friction(1.0))).unwrap();
            let load = Body::dynamic().at([radius, 0.0, 0.0]).velocity([0.0, 0.0, -spin * radius]);
            let load = world.add_body(turning(load).collider(Collider::cuboid([size; 3]).friction(1.0))).unwrap();
            run(&mut world, 3.0);
            near(solver, position(&world, load).y, 0.0, 0.004);
        }
    }
}

#[test]
fn a_coin_rolls_straight() {
    for solver in EVERY {
        for (radius, speed) in [(0.012, 1.0), (0.006, 1.0), (0.012, 2.0), (0.1, 2.0)] {
            let mut world = with_floor(config(solver)).0;
            let upright = physics_world::math::rotation_by([std::f32::consts::FRAC_PI_2, 0.0, 0.0]);
            let coin = Body::dynamic().at([0.0, f64::from(radius), 0.0]).rotated(upright);
            let coin = coin.velocity([speed, 0.0, 0.0]).angular_velocity([0.0, 0.0, -speed / radius]);
            let coin = world.add_body(coin.collider(Collider::cylinder(radius, radius / 6.0))).unwrap();
            run(&mut world, 5.0 / speed);
            near(solver, (position(&world, coin) - Point::new(5.0, radius.into(), 0.0)).norm(), 0.0, 0.025);
        }
    }
}
