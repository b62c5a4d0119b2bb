//! What the default solver gets right by raising its effort, and what it only has to survive.

use crate::rig::*;

fn rig() -> Rig {
    Rig::new(SolverConfig::pgs())
}

/// Links of 1 kg and 0.5 m along x, from the world at `z`. Returns the last.
fn chain(rig: &mut Rig, links: u32, z: f64) -> BodyId {
    let mut last = None;
    for x in (0..links).map(|i| 0.5 * f64::from(i)) {
        let link = rig.add(Body::dynamic().at([x + 0.25, 0.0, z]).mass(1.0).inertia([0.002, 0.02, 0.02]));
        rig.join(Ball::new([x, 0.0, z]).between(last.replace(link), link));
    }
    last.unwrap()
}

fn wrecking_ball(rig: &mut Rig, mass: f32, z: f64) -> BodyId {
    let last = chain(rig, 10, z);
    let ball = rig.add(Body::dynamic().at([5.5, 0.0, z]).mass(mass).inertia([0.1 * f64::from(mass); 3]));
    rig.join(Ball::new([5.0, 0.0, z]).between(last, ball));
    ball
}

fn energy(rig: &Rig) -> f32 {
    rig.bodies.iter().map(|(_, body)| body.kinetic_energy() + body.mass() * G * body.position().y as f32).sum()
}

fn stretch(rig: &Rig) -> f32 {
    rig.joints.iter(&rig.bodies).map(|joint| joint.gap()).sum()
}

fn fastest(rig: &Rig) -> f32 {
    rig.bodies
        .iter()
        .map(|(_, body)| if body.is_enabled() { body.velocity().norm() } else { f32::MAX })
        .fold(0.0, f32::max)
}

#[test]
fn a_wrecking_ball_keeps_its_length_and_its_energy() {
    let mut rig = rig();
    wrecking_ball(&mut rig, 1000.0, 0.0);
    for _ in 0..180 {
        rig.step(STEP);
        rig.near("stretch", stretch(&rig), 0.0, 4e-3);
        rig.near("energy", energy(&rig) / (1000.0 * G * 5.5), 0.0, 2e-3);
    }
    assert!(rig.dynamics.stats().hard_islands[0].direct);
}

#[test]
fn with_no_budget_for_substeps_it_loses_energy_and_gains_none() {
    let mut rig = Rig::new(SolverConfig::pgs().setting("budget", 30));
    wrecking_ball(&mut rig, 10_000.0, 0.0);
    for _ in 0..300 {
        rig.step(STEP);
        assert!(energy(&rig) < 0.02 * 10_000.0 * G * 5.5, "{}", energy(&rig));
    }
}

#[test]
fn an_island_gets_the_same_bits_beside_others() {
    let (mut alone, mut among) = (rig(), rig());
    wrecking_ball(&mut among, 90.0, -3.0);
    let balls = [&mut alone, &mut among].map(|rig| wrecking_ball(rig, 100.0, 0.0));
    chain(&mut among, 7, 3.0);
    [&mut alone, &mut among].into_iter().for_each(|rig| rig.run(2.0));
    assert_eq!(alone.body(balls[0]).pose(), among.body(balls[1]).pose());
}

#[test]
fn a_door_on_two_hinges_shares_its_weight_with_no_force_to_spare() {
    let mut rig = rig();
    let door = rig.add(rotor([0.5, 0.0, 0.0]).mass(20.0).velocity([0.0, 0.0, -1.0]).angular_velocity([0.0, 2.0, 0.0]));
    let hinges = [-0.7, 0.7].map(|y| rig.join(Ball::new([0.0, y, 0.0]).between(None, door)));
    for _ in 0..120 {
        rig.step(STEP);
        hinges.into_iter().for_each(|hinge| rig.near("lift", rig.joint(hinge).force().y, 10.0 * G, 0.5 * f64::from(G)));
    }
    rig.near("spin", rig.body(door).angular_velocity().y, 2.0, 5e-3);
}

#[test]
fn brakes_hold_a_light_arm_with_a_heavy_load() {
    let (mut rig, mut last) = (rig(), None);
    let mut shoulder = None;
    for (i, mass) in [1.0, 1.0, 1.0, 300.0].into_iter().enumerate() {
        let link =
            rig.add(Body::dynamic().at([i as f64 + 0.5, 0.0, 0.0]).mass(mass).inertia([0.1 * f64::from(mass); 3]));
        let hinge = rig.join(Hinge::new([i as f64, 0.0, 0.0], Z).friction(2e4).between(last.replace(link), link));
        shoulder.get_or_insert(hinge);
    }
    rig.run(2.0);
    rig.near("droop", rig.body(last.unwrap()).position().y, 0.0, 0.01);
    rig.near("torque", rig.joint(shoulder.unwrap()).torque().z, G * (300.0 * 3.5 + 4.5), 20.0);
}

#[test]
fn a_chain_that_is_too_short_for_its_posts_stays_calm() {
    let mut rig = rig();
    let last = chain(&mut rig, 4, 0.0);
    rig.join(Ball::local(Pose::at([3.0, 0.0, 0.0]), Pose::at([0.25, 0.0, 0.0])).between(None, last));
    rig.run(1.0);
    rig.near("speed", fastest(&rig), 0.0, 0.1);
    rig.near("stretch", stretch(&rig), 1.0, 0.01);
}

#[test]
fn a_motor_stalls_on_gears_that_lock_each_other() {
    let mut rig = rig();
    let wheels = [0.0, 1.0, 2.0].map(|x| rig.add(rotor([x, 0.0, 0.0])));
    for (i, wheel) in wheels.into_iter().enumerate() {
        let motor = (i == 0).then(|| Motor::speed(5.0, 1000.0));
        rig.join(Hinge::new([i as f64, 0.0, 0.0], Z).motor(motor).between(None, wheel));
        rig.join(Gear::new(Z, Z, 1.0).between(wheel, wheels[(i + 1) % 3]));
    }
    rig.run(1.0);
    wheels.into_iter().for_each(|wheel| rig.near("turn", rig.body(wheel).rotation().angle(), 0.0, 2e-3));
}

#[test]
fn a_light_hub_carries_a_thousand_spokes() {
    let mut rig = rig();
    let hub = rig.add(rotor(ORIGIN));
    rig.join(Ball::new([0.2, 1.0, 0.0]).between(None, hub));
    for i in 0..1000 {
        let (sin, cos) = f64::from(i).sin_cos();
        let spoke = rig.add(rotor([2.0 * cos, 0.0, 2.0 * sin]));
        rig.join(Ball::new([cos, 0.0, sin]).between(hub, spoke));
    }
    rig.run(0.5);
    assert!(fastest(&rig) < 0.6 * G && energy(&rig) < 10.0, "{} m/s, {} J", fastest(&rig), energy(&rig));
    rig.near("mean gap", stretch(&rig) / 1000.0, 0.0, 1e-4);
}
