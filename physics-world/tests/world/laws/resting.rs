//! What is slow goes on, and what is in balance stays.

use physics_world::math::rotation_by;

use super::*;

/// The figure is the distance in m between the places where it ends, with sleep and without.
#[test]
fn sleep_changes_nothing() {
    holds([0.005; 4], |dice, config| {
        let (kind, [size, share]) = (dice.below(4), [(); 2].map(|()| dice.between(0.025, 1.0)));
        let [awake, sleepy] = [false, true].map(|sleep| {
            let mut world = World::new(config.clone().sleep(sleep)).unwrap();
            let it = add_slow_thing(&mut world, kind, size, share).unwrap();
            record(&mut world, 10.0, |_| 0.0);
            world.body(it).unwrap().position()
        });
        (awake - sleepy).norm() as f32
    });
}

/// A pendulum, a weak spring, a parcel on a slow belt or a ball that rolls up a gentle slope. The numbers are up to 1.
fn add_slow_thing(world: &mut World, kind: u32, size: f32, share: f32) -> physics_world::Result<BodyId> {
    let ball = |at: Vector| Body::dynamic().at(at).mass(10.0).collider(Collider::sphere(0.2));
    match kind {
        0 => {
            let bob = world.add_body(ball(rotation_by(Vector::z() * 0.2 * share) * Vector::y() * -20.0 * size))?;
            world.add_joint(Ball::new([0.0; 3]).between(None, bob)).map(|_| bob)
        }
        1 => {
            let servo = Motor::servo(0.3, Softness::spring(80.0 * size, 200.0 * share * share));
            let load = world.add_body(ball(Vector::zeros()))?;
            world.add_joint(Slider::new([0.0; 3], [1.0, 0.0, 0.0]).motor(servo).between(None, load)).map(|_| load)
        }
        2 => {
            let belt = Material::default().surface_velocity([0.05 * share, 0.0, 0.0]);
            world.add_body(Body::fixed().collider(Collider::plane().material(belt)))?;
            world.add_body(cube([0.0, 0.5, 0.0]))
        }
        _ => {
            world.set_gravity([-0.2 * size, -G, 0.0])?;
            world.add_body(Body::fixed().collider(Collider::plane()))?;
            let pace = 0.2 * share;
            world.add_body(ball(Vector::y() * 0.2).velocity([pace, 0.0, 0.0]).angular_velocity([0.0, 0.0, -5.0 * pace]))
        }
    }
}

/// A raft or a cart starts in balance under up to a hundred times its mass. The figure is how far the load strays, in m.
#[test]
fn supports_carry_their_loads() {
    holds([0.02; 4], |dice, config| {
        let (own, mut world) = (dice.between(2.0, 200.0), World::new(config).unwrap());
        let load = own * dice.between(1.0, 100.0);
        let top = if dice.below(2) == 0 { add_raft(&mut world, own, load) } else { add_cart(&mut world, own, load) };
        let start = Point::new(0.0, f64::from(top.unwrap()) + 0.15, 0.0);
        let load = Body::dynamic().at(start).mass(load).collider(Collider::cuboid([0.6, 0.3, 0.6]));
        let load = world.add_body(load).unwrap();
        largest(record(&mut world, 3.0, |world| (world.body(load).unwrap().position() - start).norm() as f32))
    });
}

/// Gives the height of its deck, as does the next.
fn add_raft(world: &mut World, own: f32, load: f32) -> physics_world::Result<f32> {
    let side = ((own + load) / 250.0).sqrt() + 2.0;
    let top = 0.5 - (own + load) / 1000.0 / (side * side);
    world.add_water(Water::new([60.0, 20.0, 60.0]).at([0.0, -10.0, 0.0]))?;
    let raft = Body::dynamic().at([0.0, top - 0.25, 0.0]).mass(own).collider(Collider::cuboid([side, 0.5, side]));
    world.add_body(raft).map(|_| top)
}

fn add_cart(world: &mut World, own: f32, load: f32) -> physics_world::Result<f32> {
    world.add_body(Body::fixed().collider(Collider::plane()))?;
    let deck =
        world.add_body(Body::dynamic().at([0.0, 0.6, 0.0]).mass(own).collider(Collider::cuboid([1.6, 0.2, 3.0])))?;
    let stiffness = (own + load) / 4.0 * G / 0.1;
    let wheels = [[-0.8, -1.2], [0.8, -1.2], [-0.8, 1.2], [0.8, 1.2]].map(|[x, z]| {
        VehicleWheel::new([x, -0.4, z], 0.3).stiffness(stiffness).damping((stiffness * load / 4.0).sqrt())
    });
    let cart = world.add_vehicle(Vehicle::new(deck).wheels(wheels))?;
    world.vehicle_mut(cart)?.brake(10.0 * load).map(|()| 0.7)
}

/// The budget is too small for more substeps, as it is for a pyramid of a hundred rows. From no forces, these would
/// sink by 4 to 10 cm.
#[test]
fn a_tall_stack_that_is_created_at_rest_neither_slumps_nor_sways() {
    for (rows, edge, slope) in [(40u32, 1.0f32, 0.0f32), (25, 0.2, 0.05)] {
        let (mut world, _) = with_floor(config("pgs").solver(SolverConfig::pgs().setting("budget", 1)).sleep(false));
        world.set_gravity(Vector::new(slope, -1.0, 0.0) * G).unwrap();
        let places = (0..rows).flat_map(|row| {
            (0..rows - row).map(move |index| [f64::from(index) + 0.5 * f64::from(row), f64::from(row) + 0.5])
        });
        let block = |[x, y]: [f64; 2]| {
            Body::dynamic()
                .at([x - 20.0, y, 0.0].map(|part| part * f64::from(edge)))
                .collider(Collider::cuboid([edge; 3]))
        };
        let top = *world.add_bodies(places.map(block)).unwrap().last().unwrap();
        let start = position(&world, top);
        let moves = record(&mut world, 1.0, |world| (position(world, top) - start).norm() as f32);
        near("the top's move", largest(moves), 0.0, 0.003);
    }
}

#[test]
fn a_leaning_column_that_is_created_at_rest_stands() {
    for (count, offset) in [(10u32, 0.09), (20, 0.03)] {
        let (mut world, _) = with_floor(config("pgs"));
        let cubes = (0..count).map(f64::from).map(|level| cube([offset * level, level + 0.5, 0.0]));
        let top = *world.add_bodies(cubes).unwrap().last().unwrap();
        let start = position(&world, top);
        run(&mut world, 4.0);
        near("the top's move", (position(&world, top) - start).norm(), 0.0, 0.03);
    }
}
