//! Conservation, on creatures drawn from seeds.

use super::*;

/// Rods of 0.2 m and 1 kg, but for the last, held out level from 2 m up. They do not touch one another.
fn chain(count: usize, joint: &str, last_mass: f64) -> String {
    let links = (0..count).map(|link| {
        let (place, mass) =
            (if link == 0 { "0 0 2" } else { ".2 0 0" }, if link + 1 == count { last_mass } else { 1.0 });
        let rod = r#"type="capsule" fromto="0 0 0 .2 0 0" size=".01" contype="0""#;
        format!(r#"<body pos="{place}"><joint {joint}/><geom {rod} mass="{mass}"/>"#)
    });
    String::from_iter(links) + &"</body>".repeat(count)
}

#[test]
fn a_tumbling_creature_keeps_its_energy_and_momentum() {
    for seed in seeds() {
        let random = &mut Random(seed);
        let mut model = creature(random, false);
        model.gravity = Vector::zeros();
        let speeds = random.list(model.velocity_count(), 2.0);
        let mut one = One::with(model, BatchConfig::default());
        let before = totals(&one.set(List::Velocities, &speeds).view());
        let after = totals(&one.run(3.0));
        let scale = (2.0 * before.kinetic * before.mass).sqrt();
        let errors = [
            after.kinetic / before.kinetic - 1.0,
            (after.momentum - before.momentum).norm() / scale,
            (after.angular_momentum - before.angular_momentum).norm() / (0.3 * scale),
        ];
        assert!(errors.iter().all(|error| error.abs() < 2e-3), "seed {seed}: {errors:?}");
    }
}

#[test]
fn a_creature_that_flails_in_flight_keeps_its_momentum() {
    for seed in seeds() {
        let random = &mut Random(seed);
        let mut model = creature(random, true);
        model.geoms.remove(0);
        let (count, mut one) = (model.actuators.len(), One::with(model, BatchConfig::default()));
        // Links that are built within one another part first. They may stay wedged, and the shifts that nudge them
        // then disturb the angular momentum.
        let (built, parted) = (one.view().positions(), one.run(0.3).positions());
        let is_wedged = built[7..].iter().zip(&parted[7..]).any(|(a, b)| (a - b).abs() > 0.1);
        let still = vec![0.0; one.view().velocities().len()];
        one.set(List::Velocities, &still);
        // The errors are in proportion to the greatest speed of the links about their centre.
        let (mut speed, mut turning) = (0.1_f64, 0.0_f64);
        for _ in 0..20 {
            let now = totals(&one.set(List::Controls, &random.list(count, 0.5)).run(0.05));
            speed =
                speed.max((2.0 * now.kinetic / now.mass - (now.momentum / now.mass).norm_squared()).max(0.0).sqrt());
            turning = turning.max(now.angular_momentum.norm() / now.mass);
        }
        let after = totals(&one.view());
        let errors = [(after.momentum / after.mass + Vector::z() * G).norm() / speed, turning / (0.3 * speed)];
        assert!(errors[0] < 3e-3 && errors[1] < if is_wedged { 0.04 } else { 3e-3 }, "seed {seed}: {errors:?}");
    }
}

#[test]
fn a_creature_that_is_thrown_down_never_gains_energy_and_stays_in_its_ranges() {
    for seed in seeds() {
        let random = &mut Random(seed);
        let model = creature(random, true);
        let speeds = random.list(model.velocity_count(), 3.0);
        let mut one = One::with(model.clone(), BatchConfig::default());
        // Links that start within one another part first.
        one.run(0.1);
        let start = totals(&one.set(List::Velocities, &speeds).view());
        let (first, mut least) = (start.kinetic + start.potential, f64::MAX);
        for _ in 0..300 {
            let world = one.run(0.01);
            let (now, positions) = (totals(&world), world.positions());
            least = least.min(now.kinetic + now.potential);
            let gain = (now.kinetic + now.potential - least) / first;
            assert!(gain < 2e-3, "seed {seed}: it gained {gain} of its energy by {} s", world.time());
            for (joint, [at, _]) in model.joints.iter().zip(model.addresses()) {
                let [low, high] = joint.range.unwrap_or([f64::MIN, f64::MAX]);
                assert!(
                    (low - 2e-3..high + 2e-3).contains(&positions[at]),
                    "seed {seed}: {} at {}",
                    positions[at],
                    world.time()
                );
            }
        }
        assert!((1..model.links.len()).all(|link| one.view().link_mass(link).centre().z > 0.038), "seed {seed}");
    }
}

#[test]
fn free_fall_is_exact() {
    let mut one = One::new(r#"<body><freejoint/><geom size=".1"/></body>"#, r#"<option timestep=".05"/>"#);
    let positions = one.set(List::Velocities, &[3.0, 0.0, 5.0, 0.0, 0.0, 0.0]).run(2.0).positions();
    near(positions[0], 6.0, 1e-5);
    near(positions[2], 10.0 - 2.0 * G, 1e-4);
}

#[test]
fn a_body_that_spins_too_fast_for_the_step_keeps_its_energy_and_its_course() {
    for spin in [5.0, 20.0, 24.0, 49.0, 200.0, 2000.0] {
        for centre in ["0 0 0", ".01 0 .05", ".5 0 0"] {
            let brick = format!(r#"<body><freejoint/><geom type="box" size=".02 .1 .3" pos="{centre}"/></body>"#);
            let mut one = One::new(&brick, r#"<option timestep=".01" gravity="0 0 0"/>"#);
            let before = totals(&one.set(List::Velocities, &[0.0, 0.0, 0.0, 0.3 * spin, spin, 0.2 * spin]).view());
            let after = totals(&one.run(300.0 / spin));
            let scale = (2.0 * before.kinetic * before.mass).sqrt();
            let errors = [after.kinetic / before.kinetic - 1.0, (after.momentum - before.momentum).norm() / scale];
            assert!(errors.iter().all(|error| error.abs() < 0.025), "{spin} rad/s about {centre}: {errors:?}");
        }
    }
}

#[test]
fn a_whip_keeps_its_energy() {
    for (joint, count) in [r#"axis="0 1 0""#, r#"type="ball""#].into_iter().flat_map(|joint| [(joint, 5), (joint, 10)])
    {
        let mut one = One::with(model(&chain(count, joint, 1.0), ""), BatchConfig::default().time_step(0.01));
        let speeds = Random(0).list(one.view().velocities().len(), 0.1);
        let start = totals(&one.set(List::Velocities, &speeds).view());
        let fall = start.mass * G * 0.1 * count as f64;
        for _ in 0..100 {
            let now = totals(&one.run(0.05));
            near((now.kinetic + now.potential - start.potential) / fall, 0.0, 0.035);
        }
    }
}

#[test]
fn a_blow_that_is_too_hard_for_the_step_adds_no_energy() {
    let hammer = r#"<body pos="1 0 2.3"><freejoint/><geom size=".1" mass="5" conaffinity="0"/></body>"#;
    for (speed, step) in [(10.0, 0.002), (30.0, 0.01), (100.0, 0.01), (30.0, 0.05)] {
        let model = model(&(hammer.to_owned() + &chain(6, r#"axis="0 1 0""#, 1.0)), "");
        let mut one = One::with(model, BatchConfig::default().time_step(step).gravity([0.0; 3]));
        let speeds = Vec::from_iter((0..12).map(|dof| if dof == 2 { -speed } else { 0.0 }));
        let start = totals(&one.set(List::Velocities, &speeds).view()).kinetic;
        let energies = Vec::from_iter((0..50).map(|_| totals(&one.run(step)).kinetic / start));
        assert!(energies.iter().all(|&share| share < 1.001) && energies[49] < 0.97, "{speed} m/s: {energies:?}");
    }
}

#[test]
fn slow_motion_far_from_the_origin_adds_up() {
    let mut one =
        One::new(r#"<body pos="5000 0 0"><freejoint/><geom size=".1"/></body>"#, r#"<option gravity="0 0 0"/>"#);
    near(one.set(List::Velocities, &[1e-3, 0.0, 0.0, 0.0, 0.0, 0.0]).run(10.0).positions()[0], 5000.01, 1e-5);
}

#[test]
fn a_heavy_load_on_a_light_chain_gains_no_energy() {
    for joint in [r#"axis="0 1 0""#, r#"type="ball""#] {
        for (load, step) in [(1000.0, 0.002), (100.0, 0.01), (30.0, 0.02)] {
            let model = model(&chain(10, joint, load), "");
            let speeds = Random(0).list(model.velocity_count(), 0.01);
            let mut one = One::with(model, BatchConfig::default().time_step(step));
            let start = totals(&one.set(List::Velocities, &speeds).view()).potential;
            for _ in 0..100 {
                let now = totals(&one.run(0.04));
                near((now.kinetic + now.potential) / start, 1.0, 0.01);
            }
        }
    }
}
