//! Loaded chains and bridges, whose effort changes as they work.

use crate::rigid::*;

const Z: [f32; 3] = [0.0, 0.0, 1.0];

/// Kinetic and potential, in J.
fn energy(world: &World, bodies: &[BodyId]) -> f32 {
    let states = bodies.iter().map(|&body| world.body(body).unwrap());
    states.map(|it| it.kinetic_energy() + it.mass() * G * it.position().y as f32).sum()
}

/// The chain could afford its effort alone. It must not lose that when its ball touches a heap that cannot.
#[test]
fn a_wrecking_ball_keeps_its_chain_and_gains_no_energy_in_a_large_wall() {
    for (solver, mass) in [("pgs", 500.0), ("pgs", 2000.0), ("jacobi", 500.0), ("xpbd", 500.0)] {
        let (mut world, _) = with_floor(config(solver));
        let (top, mut chain) = (4.8, Vec::new());
        for index in 0..=12 {
            let start = -0.3 * f64::from(index);
            let body = match index {
                12 => Body::dynamic().at([start - 0.4, top, 0.0]).mass(mass).collider(Collider::sphere(0.4)),
                _ => Body::dynamic()
                    .at([start - 0.15, top, 0.0])
                    .mass(1.0)
                    .collider(Collider::cuboid([0.24, 0.06, 0.06])),
            };
            let body = world.add_body(body).unwrap();
            world.add_joint(Ball::new([start, top, 0.0]).between(chain.last().copied(), body)).unwrap();
            chain.push(body);
        }
        let mut all = chain.clone();
        for index in 0..392 {
            let [across, row, deep] = [index % 14, index / 14 % 7, index / 98].map(f64::from);
            let at = [0.7 + 0.4 * deep, 0.2 + 0.4 * row, 0.4 * (across - 7.0) + 0.2 * (row % 2.0)];
            all.push(world.add_body(Body::dynamic().at(at).mass(10.0).collider(Collider::cuboid([0.4; 3]))).unwrap());
        }
        let (start, swing) = (energy(&world, &all), mass * G * 4.0);
        for _ in 0..100 {
            run(&mut world, STEP);
            let gain = energy(&world, &all) - start;
            assert!(gain < 0.05 * swing, "{solver}, {mass} kg: {gain} J");
            let pitch = |pair: &[BodyId]| (position(&world, pair[0]) - position(&world, pair[1])).norm();
            assert!(chain[..12].windows(2).all(|pair| pitch(pair) < 0.31), "{solver}, {mass} kg");
        }
        assert!(position(&world, chain[12]).x > 0.4, "{solver}, {mass} kg: the ball has not gone into the wall");
    }
}

/// With no slack, only the joints' give lets it sag, and a gap of microns is a drawn bow.
#[test]
fn a_straight_bridge_does_not_shoot_its_load() {
    for (count, pitch, plank, mass, rate) in [
        (22, 0.164, 6.6, 126.0, 60.0),
        (21, 0.5, 5.0, 85.0, 120.0),
        (19, 0.64, 1.3, 72.0, 60.0),
        (9, 1.0, 30.0, 900.0, 30.0),
    ] {
        let mut world = World::new(WorldConfig::default()).unwrap();
        let (anchor, mut bodies) = (|index: u32| [pitch * f64::from(index), 0.0, 0.0], Vec::new());
        for index in 0..count {
            let body = Body::dynamic().at([anchor(index)[0] + pitch / 2.0, 0.0, 0.0]).mass(plank);
            let body = world.add_body(body.collider(Collider::cuboid([pitch, pitch / 5.0, 2.0 * pitch]))).unwrap();
            world.add_joint(Hinge::new(anchor(index), Z).between(bodies.last().copied(), body)).unwrap();
            bodies.push(body);
        }
        world.add_joint(Hinge::new(anchor(count), Z).between(None, bodies[bodies.len() - 1])).unwrap();
        let load = Body::dynamic().at([anchor(count)[0] / 2.0, pitch / 2.0, 0.0]).mass(mass);
        bodies.push(world.add_body(load.collider(Collider::cuboid([0.8 * pitch; 3]))).unwrap());
        let (start, weight) = (energy(&world, &bodies), G * (mass + plank * count as f32));
        for _ in 0..(4.0 * rate) as u32 {
            world.step(1.0 / rate).unwrap();
            let lift = (energy(&world, &bodies) - start) / weight;
            assert!(lift < 0.02, "{count} planks, {rate} Hz: it has gained the energy to rise by {lift} m");
        }
    }
}

/// The weight bounces as the chain takes it up. Each bounce must not add to the joints' play.
#[test]
fn a_hanging_chain_closes_its_joints_and_sleeps() {
    for solver in RIGID {
        for (count, pitch, link, mass) in [(12, 0.4, 0.8, 44.0), (24, 0.28, 2.9, 147.0)] {
            let (mut world, mut last) = (World::new(config(solver)).unwrap(), None);
            for index in 0..=count {
                let top = -pitch * f64::from(index);
                let body =
                    Body::dynamic().at([0.0, top - pitch / 2.0, 0.0]).mass(if index < count { link } else { mass });
                let body = world.add_body(body.collider(Collider::cuboid([pitch / 5.0, pitch, pitch / 5.0]))).unwrap();
                world.add_joint(Hinge::new([0.0, top, 0.0], Z).between(last.replace(body), body)).unwrap();
            }
            for _ in 0..2400 {
                world.step(1.0 / 240.0).unwrap();
                let gap = world.joints().map(|joint| Vector::from(joint.offsets()).norm()).fold(0.0, f32::max);
                assert!(gap < 2e-3, "{solver}, {count} links: {gap} m at {} s", world.time());
            }
            assert_eq!(world.stats().awake_bodies, 0, "{solver}, {count} links");
        }
    }
}

/// The landing stretches the joints, and raises their effort. Were they stiffened as they are, they would throw the crate.
#[test]
fn a_taut_bridge_gives_back_no_more_than_a_crate_brings() {
    for solver in RIGID {
        for (count, sag, mass, rate) in [
            (13, 0.05, 500.0, 60.0),
            (20, 0.25, 100.0, 60.0),
            (20, 0.25, 100.0, 240.0),
            (16, 0.1, 300.0, 120.0),
            (30, 0.3, 1000.0, 60.0),
        ] {
            let mut world = World::new(config(solver).sleep(false)).unwrap();
            let dip = |index: u32| sag * (std::f64::consts::PI * f64::from(index) / f64::from(count)).sin();
            let anchor = |index: u32| [0.5 * f64::from(index), -dip(index), 0.0];
            let mut bodies = Vec::new();
            for index in 0..count {
                let middle = [anchor(index)[0] + 0.25, -(dip(index) + dip(index + 1)) / 2.0, 0.0];
                let plank = Body::dynamic().at(middle).mass(20.0).collider(Collider::cuboid([0.45, 0.08, 2.0]));
                let plank = world.add_body(plank).unwrap();
                world.add_joint(Hinge::new(anchor(index), Z).between(bodies.last().copied(), plank)).unwrap();
                bodies.push(plank);
            }
            world.add_joint(Hinge::new(anchor(count), Z).between(None, bodies[bodies.len() - 1])).unwrap();
            let load = Body::dynamic().at([0.22 * f64::from(count), 0.6, 0.1]).collider(Collider::cuboid([0.8; 3]));
            bodies.push(world.add_body(load.mass(mass)).unwrap());
            let (start, fall) = (energy(&world, &bodies), mass * G * (0.16 + sag as f32));
            for _ in 0..(3.0 * rate) as u32 {
                world.step(1.0 / rate).unwrap();
                let gain = energy(&world, &bodies) - start;
                assert!(gain < 0.25 * fall, "{solver}, {count} planks, {rate} Hz: {gain} J from a fall of {fall} J");
            }
        }
    }
}

/// The weight sags as the rods take it up, which raises their effort. Were they stiffened as they are, they would throw it.
/// Its play, of up to 3.5 cm, closes in no less than 0.08 s. That speed may carry it 1 cm past where it began.
#[test]
fn a_weight_on_a_chain_of_rods_gains_no_energy() {
    for solver in RIGID {
        for (count, length, mass, rate) in [(10, 4.7, 59.0, 240.0), (16, 5.4, 160.0, 240.0), (15, 2.1, 120.0, 120.0)] {
            let (mut world, mut bodies) = (World::new(config(solver)).unwrap(), Vec::new());
            let place = |index: u32| [0.05, -1.0, 0.0].map(|part| part * length * f64::from(index) / f64::from(count));
            for index in 1..=count {
                let knot = Body::dynamic().at(place(index)).mass(if index < count { 1.0 } else { mass });
                let knot = world.add_body(knot.collider(Collider::sphere(0.05))).unwrap();
                world
                    .add_joint(Distance::new(place(index - 1), place(index)).between(bodies.last().copied(), knot))
                    .unwrap();
                bodies.push(knot);
            }
            let start = energy(&world, &bodies);
            while world.time() < 6.0 {
                world.step(f32::recip(rate)).unwrap();
                let lift = (energy(&world, &bodies) - start) / (mass * G);
                assert!(lift < 0.01, "{solver}, {count} rods: enough to lift it by {lift} m at {} s", world.time());
            }
        }
    }
}

/// The number of islands that claim extra work must not count where there is work for all.
#[test]
fn with_the_largest_budget_a_chain_swings_alike_among_any_number() {
    for solver in ["pgs", "jacobi", "xpbd"] {
        let first_of = |count: u32| {
            let unbounded = SolverConfig::named(solver).setting("world_budget", i64::from(u32::MAX));
            let mut world = World::new(config(solver).solver(unbounded)).unwrap();
            world.isolate_islands();
            let mut links = Vec::new();
            for (chain, index) in (0..count).flat_map(|chain| (0..4).map(move |index| (chain, index))) {
                let (start, z, mass) = (0.4 * f64::from(index), f64::from(chain), if index == 3 { 20.0 } else { 1.0 });
                let link = Body::dynamic().at([start + 0.2, 0.0, z]).mass(mass).collider(Collider::sphere(0.1));
                let link = world.add_body(link).unwrap();
                let parent = links.last().copied().filter(|_| index > 0);
                world.add_joint(Ball::new([start, 0.0, z]).between(parent, link)).unwrap();
                links.push(link);
            }
            run(&mut world, 3.0);
            position(&world, links[3])
        };
        assert_eq!(first_of(1), first_of(40), "{solver}");
    }
}
