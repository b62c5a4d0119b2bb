//! A rigid joint that is jerked stops its load dead, with just the impulse that this takes.

use super::*;

/// How fast the load moves when it is jerked, in m/s.
const SPEED: f32 = 4.0;

/// A rope of links of 1 kg that hangs from the origin, each with this much `slack` in m. Returns its load and its top joint.
fn rope(world: &mut World, links: u32, load: f32, slack: f32, strength: f32) -> (BodyId, JointId) {
    let (place, mut bodies, mut joints) = (|index: u32| [0.0, -0.2 * f64::from(index), 0.0], Vec::new(), Vec::new());
    for index in 1..=links {
        let link = Body::dynamic().at(place(index)).collider(Collider::sphere(0.05));
        let link = world.add_body(link.mass(if index == links { load } else { 1.0 })).unwrap();
        let joint = Distance::new(place(index - 1), place(index)).limits(0.0..=0.2 + slack);
        joints.push(world.add_joint(joint.between(bodies.last().copied(), link).break_force(strength)).unwrap());
        bodies.push(link);
    }
    (bodies[links as usize - 1], joints[0])
}

const ROPES: [(u32, f32); 6] = [(1, 10.0), (5, 1.0), (2, 10.0), (5, 10.0), (3, 100.0), (6, 100.0)];

/// What rebound is left comes from the weight, which the iterated links take up like a spring.
#[test]
fn a_rope_that_comes_taut_does_not_throw_its_load_back() {
    for (solver, bound) in RIGID.into_iter().zip([0.04, 0.12, 0.12]) {
        for ((links, mass), slack) in ROPES.into_iter().flat_map(|rope| [(rope, 0.0), (rope, 0.06)]) {
            let mut world = World::new(config(solver)).unwrap();
            let (load, _) = rope(&mut world, links, mass, slack, 1e9);
            world.body_mut(load).unwrap().set_velocity([0.0, -SPEED, 0.0]).unwrap();
            for _ in 0..60 {
                run(&mut world, STEP);
                let rebound = velocity(&world, load).y / SPEED;
                assert!(rebound < bound, "{solver}, {links} links, {mass} kg, {slack} m slack: {rebound}");
            }
        }
    }
}

#[test]
fn a_jerked_rope_breaks_only_under_the_force_that_stops_its_load() {
    for (solver, (links, mass)) in RIGID.into_iter().flat_map(|solver| ROPES.map(|rope| (solver, rope))) {
        let force = mass * SPEED / STEP + (mass + links as f32 - 1.0) * G;
        for share in [0.85, 1.15] {
            let mut world = World::new(config(solver)).unwrap();
            let (load, top) = rope(&mut world, links, mass, 0.0, share * force);
            run(&mut world, 0.3);
            world.body_mut(load).unwrap().apply_impulse([0.0, -mass * SPEED, 0.0]).unwrap();
            run(&mut world, 0.3);
            let has_broken = world.joints().any(|joint| joint.is_broken());
            assert_eq!(
                has_broken,
                share < 1.0,
                "{solver}, {links} links, {mass} kg: {}",
                world.joint(top).unwrap().force()
            );
        }
    }
}

/// Its light middle is damped under the direct solve, and its links meet one another in the sweeps.
#[test]
fn a_whirling_chain_flies_straight_at_any_speed() {
    for (solver, drift) in RIGID.into_iter().flat_map(|solver| [0.0, 80.0].map(|drift| (solver, drift))) {
        for (whirl, radius) in [(15.0, 0.02), (30.0, 0.02), (60.0, 0.02), (30.0, 0.05)] {
            let (mut world, masses, mut beads) = (weightless(solver), [8.0, 1.0, 4.0], Vec::new());
            for (index, mass) in (0..).zip(masses) {
                let place = |index: i32| [0.0, 0.125 * f64::from(index), 0.0];
                let bead = Body::dynamic().at(place(index)).mass(mass).collider(Collider::sphere(radius));
                let bead = world.add_body(bead.velocity([if index == 2 { whirl } else { 0.0 }, 0.0, drift])).unwrap();
                if let Some(&last) = beads.last() {
                    world.add_joint(Distance::new(place(index - 1), place(index)).between(last, bead)).unwrap();
                }
                beads.push(bead);
            }
            let centre = |world: &World| -> Vector {
                beads.iter().zip(masses).map(|(&bead, mass)| position(world, bead).coords.cast() * mass / 13.0).sum()
            };
            let start = centre(&world);
            run(&mut world, 1.0);
            let off = centre(&world) - start - Vector::new(whirl * 4.0 / 13.0, 0.0, drift);
            assert!(off.norm() < 2e-3, "{solver}, {whirl} and {drift} m/s, {radius} m: {off}");
        }
    }
}
