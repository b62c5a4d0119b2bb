//! What acts in the joints.

use super::*;

const WEIGHTLESS: &str = r#"<option gravity="0 0 0"/>"#;

/// A mass on a slide along z.
fn slider(name: &str, mass: f64, keys: &str) -> String {
    format!(r#"<body><joint name="{name}" type="slide" {keys}/><geom size=".1" mass="{mass}" contype="0"/></body>"#)
}

#[test]
fn a_spring_keeps_its_period_and_its_swing() {
    let mut one = One::new(&slider("a", 1.5, r#"stiffness="200" armature=".5""#), WEIGHTLESS);
    near(one.set(List::Positions, &[0.1]).run(5.0).positions()[0], 0.1 * 50.0_f64.cos(), 1e-4);
}

#[test]
fn a_damper_of_any_strength_decays_without_ringing() {
    for damping in [1.0, 100.0, 1e4, 1e8] {
        let mut one = One::new(&slider("a", 1.0, &format!(r#"damping="{damping}""#)), WEIGHTLESS);
        let speed = one.set(List::Velocities, &[1.0]).run(0.02).velocities()[0];
        near(speed, (-0.02_f64 * damping).exp(), 2e-3);
    }
}

#[test]
fn a_servo_of_any_stiffness_arrives_and_keeps_to_its_cap() {
    for gain in [1e3, 1e6, 1e9] {
        let servo =
            |cap: &str| format!(r#"<actuator><position joint="a" kp="{gain}" dampratio="1" {cap}/></actuator>"#);
        for cap in ["", r#"forcerange="-50 50""#] {
            let mut one = One::new(&slider("a", 2.0, ""), &servo(cap));
            near(one.set(List::Controls, &[1e-3]).run(2.0).positions()[0], 1e-3 - 2.0 * G / gain, 1e-5);
        }
        let mut one = One::new(&slider("a", 2.0, ""), &servo(r#"forcerange="-5 10""#));
        near(one.set(List::Controls, &[1.0]).run(1.0).velocities()[0], 5.0 - G, 1e-3);
    }
}

#[test]
fn a_limit_holds_any_load_and_lets_go() {
    for force in [1.0, 1e3, 1e6] {
        let mut one = One::new(&slider("a", 1.0, r#"range="-.1 .2""#), WEIGHTLESS);
        for (side, stop) in [(1.0, 0.2), (-1.0, 0.1)] {
            one.set(List::Forces, &[side * force]);
            near((0..500).map(|_| side * one.run(0.002).positions()[0]).fold(-1.0, f64::max), stop, 1e-4);
        }
    }
}

#[test]
fn dry_friction_holds_below_its_force_and_brakes_above_it() {
    assert!(One::new(&slider("a", 1.0, r#"frictionloss="10""#), "").run(10.0).positions()[0].abs() < 1e-6);
    near(One::new(&slider("a", 1.0, r#"frictionloss="4""#), "").run(1.0).velocities()[0], 4.0 - G, 1e-3);
}

#[test]
fn an_equality_or_a_taut_tendon_makes_atwoods_machine() {
    let rope = r#"<tendon><fixed range="0 1"><joint joint="a" coef="1"/><joint joint="b" coef="1"/></fixed></tendon>"#;
    for link in [rope, r#"<equality><joint joint1="a" joint2="b" polycoef="0 -1 0 0 0"/></equality>"#] {
        let positions = One::new(&(slider("a", 3.0, "") + &slider("b", 1.0, "")), link).run(1.0).positions();
        near(positions[0], -G / 4.0, 1e-3);
        near(positions[1], -positions[0], 1e-4);
    }
}

#[test]
fn a_closed_loop_swings_as_one_pendulum() {
    let rod = |end: &str, mass: f64| {
        format!(
            r#"<joint axis="0 1 0"/><geom type="capsule" size=".01" fromto="0 0 0 {end}" mass="{mass}" contype="0"/>"#
        )
    };
    let (down, across) = (rod("0 0 -1", 0.01), rod("1 0 0", 10.0));
    let bodies = format!(
        r#"<body>{down}<body name="bar" pos="0 0 -1">{across}</body></body><body name="far" pos="1 0 0">{down}</body>"#
    );
    let mut one = One::new(&bodies, r#"<equality><connect body1="bar" body2="far" anchor="1 0 0"/></equality>"#);
    let start = totals(&one.set(List::Positions, &[1.0, -1.0, 1.0]).view());
    // The period of a pendulum of 1 m that swings to 1 rad.
    for turn in 1..=4 {
        let positions = one.run(2.139 / 2.0).positions();
        near(positions[0], if turn % 2 == 0 { 1.0 } else { -1.0 }, 0.02);
        near(positions[2], positions[0], 1e-3);
    }
    assert!(totals(&one.view()).potential < start.potential + 1e-3);
}

#[test]
fn a_weld_carries_a_cantilever() {
    let beam =
        r#"<body name="beam" euler=".3 .2 .1"><freejoint/><geom type="box" size=".5 .05 .05" pos=".5 0 0"/></body>"#;
    let mut one = One::new(beam, r#"<equality><weld body1="beam"/></equality>"#);
    let start = one.view().positions();
    one.run(5.0).positions().into_iter().zip(start).for_each(|(now, start)| near(now, start, 1e-4));
}

#[test]
fn links_with_no_mass_and_hinges_in_line_are_safe() {
    let bodies = r#"<body><joint axis="0 1 0"/><body><joint axis="0 1 0"/><geom size=".01" pos=".5 0 0"/>
        <body pos=".5 0 0"><joint type="ball"/></body></body></body>"#;
    let mut one = One::new(bodies, "");
    let world = one.run(0.3);
    let now = totals(&world);
    assert!(now.kinetic > 0.2 * now.mass * G && (now.kinetic + now.potential).abs() < 0.01 * now.kinetic);
    assert!(One::new(FLOOR, "").run(0.1).positions().is_empty());
}

#[test]
fn a_ball_that_whirls_on_a_connect_keeps_its_speed() {
    let ball = r#"<body name="ball"><freejoint/><geom size=".05"/></body>"#;
    for (spin, share) in [(3.0, 1e-4), (10.0, 5e-4), (50.0, 0.02)] {
        let mut one =
            One::new(ball, &format!(r#"{WEIGHTLESS}<equality><connect body1="ball" anchor="-.5 0 0"/></equality>"#));
        let world = one.set(List::Velocities, &[0.0, 0.5 * spin, 0.0, 0.0, 0.0, spin]).run(2.0);
        near(world.velocities()[5] / spin, 1.0, share);
        near((world.positions()[0] + 0.5).hypot(world.positions()[1]), 0.5, 1e-3);
    }
}

#[test]
fn a_bead_on_a_parabola_keeps_its_energy() {
    let bodies = slider("up", 1.0, "") + &slider("along", 1.0, r#"axis="1 0 0""#);
    let wire =
        r#"<equality><joint joint1="up" joint2="along" polycoef="0 0 2 0 0"/></equality><option timestep=".01"/>"#;
    let mut one = One::new(&bodies, wire);
    let end = totals(&one.set(List::Positions, &[0.5, 0.5]).run(10.0));
    near((end.kinetic + end.potential) / (0.5 * G), 1.0, 5e-3);
}

#[test]
fn limits_hold_a_light_arm_at_full_torque() {
    let link = |name: &str, place: f64| {
        format!(
            r#"<body pos="{place} 0 0"><joint name="{name}" axis="0 1 0" range="-1 2"/><geom size=".03" pos=".1 0 0" contype="0"/>"#
        )
    };
    let arm = link("a", 0.0) + &link("b", 0.2) + "</body></body>";
    for torque in [3.0, 30.0, 300.0] {
        let (mut one, random) = (One::new(&arm, r#"<option timestep=".004"/>"#), &mut Random(0));
        for _ in 0..100 {
            one.set(List::Forces, &random.list(2, torque));
            for _ in 0..5 {
                one.run(0.004).positions().into_iter().for_each(|angle| near(angle, 0.5, 1.503));
            }
        }
    }
}

#[test]
fn a_light_plate_sinks_at_its_terminal_speed() {
    let plate = r#"<body><freejoint/><geom type="box" size=".05 .05 .0005" mass=".005"/></body>"#;
    for (density, viscosity) in [(1000.0, 0.001), (1000.0, 1.0), (0.0, 30.0)] {
        let mut one =
            One::new(plate, &format!(r#"<option timestep=".01" density="{density}" viscosity="{viscosity}"/>"#));
        let speed = -one.set(List::Velocities, &[0.0, 0.0, -3.0, 0.0, 0.0, 0.0]).run(1.0).velocities()[2];
        let drag = speed * (std::f64::consts::PI * 0.201 * viscosity + 0.005 * density * speed);
        near(drag / (0.005 * G), 1.0, 1e-3);
    }
}

#[test]
fn a_strong_speed_servo_on_a_ball_joint_settles() {
    let ball = r#"<body><joint name="a" type="ball"/><geom size=".1" mass="1"/></body>"#;
    for gain in [0.1, 10.0, 50.0] {
        let mut one =
            One::new(ball, &format!(r#"<actuator><velocity joint="a" gear="0 1 0" kv="{gain}"/></actuator>"#));
        near(one.set(List::Controls, &[2.0]).run(0.04).velocities()[1], 2.0 - 2.0 * (-10.0_f64 * gain).exp(), 1e-3);
    }
}

#[test]
fn a_force_sensor_feels_a_load_that_an_equality_hangs_on_its_link() {
    let bodies = r#"<body name="hook"><geom size=".01" mass="1"/><site name="wrist"/></body>
        <body name="load" pos=".3 0 -.5"><freejoint/><geom size=".1" mass="5"/></body>"#;
    for link in [r#"weld body1="hook" body2="load""#, r#"connect body1="load" body2="hook" anchor="0 0 .2""#] {
        let rest =
            format!(r#"<equality><{link}/></equality><sensor><force site="wrist"/><torque site="wrist"/></sensor>"#);
        let readings = One::new(bodies, &rest).run(0.5).sensors();
        [0.0, 0.0, 6.0 * G, 0.0, -1.5 * G, 0.0]
            .into_iter()
            .zip(readings)
            .for_each(|(it, reading)| near(reading, it, 0.01));
    }
}
