use std::f32::consts::TAU;

use crate::*;

const X: [f32; 3] = [1.0, 0.0, 0.0];
const Z: [f32; 3] = [0.0, 0.0, 1.0];

fn weight(at: [f64; 3], mass: f32) -> Body {
    Body::dynamic().at(at).mass(mass).inertia([0.01 * mass; 3])
}

#[test]
fn a_pendulum_keeps_its_period_and_its_swing() {
    let mut world = World::new(config()).unwrap();
    let start = [0.1f64.sin(), -(0.1f64.cos()), 0.0];
    let bob = world.add_body(weight(start, 2.0)).unwrap();
    world.add_joint(Hinge::new([0.0; 3], Z).between(None, bob)).unwrap();
    let period = TAU * (1.01 / G).sqrt() * (1.0 + 0.01 / 16.0);
    for step in 1..=600 {
        world.step(STEP).unwrap();
        near("x", position(&world, bob).x, (0.1 * (TAU * step as f32 * STEP / period).cos()).sin(), 1e-3);
    }
}

#[test]
fn a_light_chain_carries_a_heavy_ball() {
    let mut world = World::new(config()).unwrap();
    let (mut last, mut joints) = (None, Vec::new());
    for link in 0..=10 {
        let (top, mass) = (-0.3 * f64::from(link), if link < 10 { 1.0 } else { 1000.0 });
        let body = world.add_body(weight([0.0, top - 0.15, 0.0], mass)).unwrap();
        joints.push(world.add_joint(Ball::new([0.0, top, 0.0]).between(last.replace(body), body)).unwrap());
    }
    run(&mut world, 2.0);
    near("height", position(&world, last.unwrap()).y, -3.15, 0.01);
    near("load", world.joint(joints[0]).unwrap().force().y / G, 1010.0, 5.0);
}

#[test]
fn springs_of_any_stiffness_stretch_by_hookes_law() {
    for stiffness in [1e2, 1e4, 1e6] {
        let mut world = World::new(config()).unwrap();
        let load = world.add_body(weight([0.0; 3], 1.0)).unwrap();
        let spring = Softness::spring(stiffness, stiffness.sqrt());
        world
            .add_joint(Slider::new([0.0; 3], [0.0, 1.0, 0.0]).motor(Motor::servo(0.0, spring)).between(None, load))
            .unwrap();
        run(&mut world, 3.0);
        near("stretch", -position(&world, load).y * stiffness / G, 1.0, 0.01);
    }
}

#[test]
fn a_motor_gives_its_most_force_and_a_limit_stops_it_dead() {
    let mut world = World::new(config()).unwrap();
    let cart = world.add_body(weight([0.0; 3], 5.0)).unwrap();
    let rail = Slider::new([0.0; 3], X).limits(0.0..=2.0).motor(Motor::speed(100.0, 10.0));
    world.add_joint(rail.between(None, cart)).unwrap();
    run(&mut world, 1.0);
    near("speed", velocity(&world, cart).x, 2.0, 0.01);
    run(&mut world, 0.5);
    for _ in 0..30 {
        world.step(STEP).unwrap();
        near("place", position(&world, cart).x, 2.0, 5e-3);
    }
}

#[test]
fn a_rotor_adds_its_armature_to_the_inertia() {
    let mut world = World::new(config().gravity([0.0; 3])).unwrap();
    let wheel = world.add_body(Body::dynamic().mass(1.0).inertia([1.0; 3])).unwrap();
    let axis = Axis::FREE.armature(3.0).motor(Motor::speed(100.0, 2.0));
    world
        .add_joint(SixAxis::new(Pose::default()).angles([axis, Axis::LOCKED, Axis::LOCKED]).between(None, wheel))
        .unwrap();
    run(&mut world, 2.0);
    near("spin", world.body(wheel).unwrap().angular_velocity().x, 1.0, 0.01);
}

#[test]
fn a_pulley_is_atwoods_machine() {
    let mut world = World::new(config()).unwrap();
    let ends = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
    let [heavy, light] = [(ends[0], 3.0), (ends[1], 1.0)].map(|(at, mass)| world.add_body(weight(at, mass)).unwrap());
    world.add_joint(Pulley::new(ends, [[-1.0, 5.0, 0.0], [1.0, 5.0, 0.0]]).between(heavy, light)).unwrap();
    run(&mut world, 1.0);
    near("rise", position(&world, light).y, G / 4.0, 0.01);
}

/// Keeps the sum of its bodies' heights at zero, and each of them at its own x.
#[derive(Clone, Debug)]
struct Manifold;

impl Joint for Manifold {
    fn rows(&self, rows: &mut Rows<'_>) {
        let count = rows.body_count();
        let sum: f64 = (0..count).map(|body| rows.body(body).centre_of_mass.y).sum();
        (0..count).fold(rows.add(sum as f32), |row, body| row.linear(body, [0.0, 1.0, 0.0]));
        for body in 0..count {
            rows.add(rows.body(body).centre_of_mass.x as f32 - body as f32).linear(body, X);
        }
    }
}

/// Seventy bodies need more colours than a word has bits, and their rows fill several blocks.
#[test]
fn a_custom_joint_over_many_bodies_shares_its_force() {
    for count in [3u8, 70] {
        let mut world = World::new(config().gravity([1.0, -G, 0.0])).unwrap();
        let mass = |i: u8| if i == 0 { 2.0 } else { 1.0 };
        let pistons = world.add_bodies((0..count).map(|i| weight([f64::from(i), 0.0, 0.0], mass(i)))).unwrap();
        world.add_joint(Manifold.joining(pistons.clone())).unwrap();
        run(&mut world, 0.5);
        let force = f32::from(count) * G / (f32::from(count) - 0.5);
        near("speed", velocity(&world, pistons[0]).y, 0.5 * (force / 2.0 - G), 0.03);
        near("place", position(&world, pistons[usize::from(count) - 1]).x, f32::from(count) - 1.0, 1e-3);
    }
}
