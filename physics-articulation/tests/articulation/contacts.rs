//! Contacts and friction.

use super::*;

/// A pyramid, and a puck with many vertices.
fn meshes() -> String {
    let rim = (0..100).map(|step| (f64::from(step) * 0.0628).sin_cos());
    let puck = String::from_iter(rim.map(|(y, x)| format!("{0} {1} -.1 {0} {1} .1 ", 0.2 * x, 0.2 * y)));
    format!(
        r#"<asset><mesh name="wedge" vertex="-.2 -.2 -.1 .2 -.2 -.1 .2 .2 -.1 -.2 .2 -.1 0 0 .1"/><mesh name="puck" vertex="{puck}"/></asset>"#
    )
}

/// Each reaches 0.1 m below its origin.
const SHAPES: [&str; 7] = [
    r#"type="box" size=".2 .2 .1""#,
    r#"type="cylinder" size=".2 .1""#,
    r#"type="mesh" mesh="wedge""#,
    r#"type="mesh" mesh="puck""#,
    r#"type="sphere" size=".1""#,
    r#"type="capsule" size=".1 .2" euler="0 1.57079633 0""#,
    r#"type="ellipsoid" size=".2 .2 .1""#,
];
const GROUNDS: [&str; 2] = [FLOOR, r#"<geom type="box" size="20 20 .5" pos="0 0 -.5" friction="0 0 0"/>"#];

fn free(geom: &str, height: f64) -> String {
    format!(r#"<body pos="0 0 {height}"><freejoint/><geom {geom}/></body>"#)
}

/// With a mass that owes nothing to its shape.
fn weighted(geom: &str, mass: f64, height: f64) -> String {
    let inertial = format!(r#"<inertial pos="0 0 0" mass="{mass}" diaginertia="{0} {0} {0}"/>"#, 0.02 * mass);
    free(geom, height).replace("<freejoint/>", &format!("<freejoint/>{inertial}"))
}

/// Gravity as on a slope, which falls toward `heading`.
fn slope(angle: f64, heading: f64) -> BatchConfig {
    BatchConfig::default().gravity([G * angle.sin() * heading.cos(), G * angle.sin() * heading.sin(), -G * angle.cos()])
}

#[test]
fn every_shape_lands_without_sinking_and_is_carried() {
    for (ground, shape) in GROUNDS.into_iter().flat_map(|ground| SHAPES.map(|shape| (ground, shape))) {
        for (mass, speed) in [(0.01, 0.0), (1000.0, 30.0)] {
            let mut one = One::new(&(weighted(shape, mass, 0.5) + ground), &meshes());
            one.set(List::Velocities, &[0.0, 0.0, -speed, 0.0, 0.0, 0.0]);
            let lowest = (0..500).map(|_| one.run(0.002).positions()[2]).fold(1.0, f64::min);
            assert!(lowest > 0.099, "{shape} of {mass} kg on {ground} sank to {lowest}");
            near(one.view().positions()[2], 0.1, 1e-3);
            near(f64::from(one.view().contact_loads()[1][0].z) / (mass * G), 1.0, 0.01);
        }
    }
}

#[test]
fn friction_sticks_below_its_angle_and_slides_straight_above_it() {
    for (ground, shape) in GROUNDS.into_iter().flat_map(|ground| SHAPES[..4].iter().map(move |shape| (ground, shape))) {
        for heading in [0.0, 0.6, 2.0] {
            let model = model(&(weighted(&format!(r#"{shape} friction=".5""#), 1.0, 0.1) + ground), &meshes());
            let stuck = One::with(model.clone(), slope(0.45, heading)).run(10.0).positions();
            assert!(stuck[0].hypot(stuck[1]) < 1e-5, "{shape} on {ground} crept to {stuck:?}");

            let slid = One::with(model, slope(0.6, heading)).run(1.0).velocities();
            let speed = G * (0.6_f64.sin() - 0.5 * 0.6_f64.cos());
            near(slid[0], speed * heading.cos(), 0.01);
            near(slid[1], speed * heading.sin(), 0.01);
        }
    }
}

#[test]
fn a_ball_rolls_down_a_slope_at_five_sevenths() {
    let mut one = One::with(model(&(free(SHAPES[4], 0.1) + FLOOR), ""), slope(0.3, 0.0));
    let world = one.run(2.0);
    near(world.velocities()[0], 2.0 * 5.0 / 7.0 * G * 0.3_f64.sin(), 2e-3);
    near(world.positions()[2], 0.1, 1e-4);
}

#[test]
fn the_dimensions_of_a_contact_say_what_friction_resists() {
    // A ball of radius r loses μ g / (0.4 r²) of spin a second, and μ g / (1.4 r) of its rolling speed.
    for (dimensions, spin, speed) in
        [(3, 10.0, 1.0), (4, 10.0 - 0.002 * G / 0.004, 1.0), (6, 10.0 - 0.002 * G / 0.004, 1.0 - 0.005 * G / 0.14)]
    {
        let ball = format!(r#"{} condim="{dimensions}" friction="1 .002 .005""#, SHAPES[4]);
        let mut one = One::new(&(free(&ball, 0.1) + FLOOR), "");
        let world = one.set(List::Velocities, &[1.0, 0.0, 0.0, 0.0, 10.0, 10.0]).run(1.0);
        near(world.motion(1, &Frame::identity()).spin.z, spin, 0.02);
        near(world.velocities()[0], speed, 0.005);
    }
    let slick = format!(r#"{} condim="1" priority="1""#, SHAPES[0]);
    let mut one = One::new(&(free(&slick, 0.1) + FLOOR), "");
    near(one.set(List::Velocities, &[1.0, 0.0, 0.0, 0.0, 0.0, 0.0]).run(1.0).velocities()[0], 1.0, 1e-4);
}

#[test]
fn a_heavy_box_rests_on_light_ones() {
    for ratio in [1.0, 100.0, 1000.0] {
        let masses = [1.0, 1.0, ratio];
        let stack = [0, 1, 2]
            .map(|level| free(&format!(r#"{} mass="{}""#, SHAPES[0], masses[level]), 0.1 + 0.21 * level as f64));
        let mut one = One::new(&(stack.concat() + FLOOR), "");
        let lowest = (0..1000).map(|_| one.run(0.002).positions()[16]).fold(1.0, f64::min);
        assert!(lowest > 0.498, "{ratio} times as heavy, it sank to {lowest}");
        let world = one.view();
        near(world.positions()[16], 0.5, 2e-4);
        assert!(world.velocities().iter().all(|speed| speed.abs() < 2e-3), "{ratio}: {:?}", world.velocities());
    }
}

#[test]
fn a_dead_blow_shares_the_momentum() {
    for shape in [SHAPES[0], SHAPES[3], SHAPES[4], SHAPES[5]] {
        let bodies = weighted(shape, 3.0, 0.0) + &weighted(shape, 1.0, 0.5);
        let mut one = One::new(&bodies, &(meshes() + r#"<option gravity="0 0 0"/>"#));
        let speeds =
            one.set(List::Velocities, &[[0.0, 0.0, 8.0, 0.0, 0.0, 0.0], [0.0; 6]].concat()).run(0.2).velocities();
        (0..12).for_each(|dof| near(speeds[dof], if dof % 6 == 2 { 6.0 } else { 0.0 }, 0.01));
    }
}

#[test]
fn what_starts_in_the_floor_comes_out_with_no_speed() {
    let mut one = One::new(&(free(SHAPES[0], 0.02) + FLOOR), "");
    let highest = (0..200).map(|_| one.run(0.002).positions()[2]).fold(0.0, f64::max);
    near(highest, 0.1, 1e-4);
}

#[test]
fn an_overlap_that_no_joint_can_undo_does_no_harm() {
    let table = r#"<body pos="0 0 .09"><joint axis="0 0 1"/><geom type="box" size=".2 .2 .1"/></body>"#;
    let mut one = One::new(&format!("{table}{FLOOR}"), "");
    near(one.set(List::Velocities, &[1.0]).run(1.0).positions()[0], 1.0, 1e-3);
}

#[test]
fn the_filters_say_what_touches() {
    let balls = |first: &str, second: &str| {
        format!(
            r#"<geom name="a" size=".1" {first}/><body name="b" pos="0 0 .2"><joint type="slide"/><geom name="b" size=".1" {second}/></body>"#
        )
    };
    let (none, pair) = (r#"contype="0" conaffinity="0""#, r#"<contact><pair geom1="a" geom2="b"/></contact>"#);
    for (bodies, rest, touches) in [
        (balls("", ""), "", true),
        (balls(r#"contype="2" conaffinity="2""#, ""), "", false),
        (balls(r#"contype="2" conaffinity="0""#, r#"conaffinity="2""#), "", true),
        (balls("", ""), r#"<contact><exclude body1="world" body2="b"/></contact>"#, false),
        (balls(none, none), pair, true),
    ] {
        assert_eq!(One::new(&bodies, rest).run(0.5).positions()[0] > -1e-3, touches, "{bodies} {rest}");
    }
}

#[test]
fn sensors_feel_the_floor() {
    let body = r#"<body pos="0 0 .1"><freejoint/><geom size=".1" mass="2"/><site name="all" size=".2"/>
        <site name="eye" pos="0 0 .2" zaxis="1 0 -1"/></body>"#;
    let sensors = r#"<sensor><touch site="all"/><accelerometer site="all"/><rangefinder site="eye"/><clock/></sensor>"#;
    let readings = One::new(&format!("{FLOOR}{body}"), sensors).run(0.5).sensors();
    let expected = [2.0 * G, 0.0, 0.0, G, 0.3 * 2.0_f64.sqrt(), 0.5];
    assert_eq!(readings.len(), expected.len());
    readings.into_iter().zip(expected).for_each(|(reading, expected)| near(reading, expected, 1e-3));
}

#[test]
fn a_near_miss_is_a_miss_and_a_glancing_blow_has_its_own_normal() {
    let ball = free(r#"size=".02" condim="1""#, 0.0);
    let options = meshes() + r#"<option timestep=".01" gravity="0 0 0"/>"#;
    let throw = |obstacle: &str, height: f64, speed: f64, start: f64| {
        let mut one = One::new(&format!(r#"<geom {obstacle} condim="1"/>{ball}"#), &options);
        one.set(List::Positions, &[-1.0 - start * speed * 0.01, 0.0, height, 1.0, 0.0, 0.0, 0.0]);
        one.set(List::Velocities, &[speed, 0.0, 0.0, 0.0, 0.0, 0.0]).run(2.0 / speed).velocities()
    };
    for (speed, start) in [3.0, 10.0, 30.0].into_iter().flat_map(|speed| [0.0, 0.3, 0.7].map(|start| (speed, start))) {
        SHAPES.into_iter().for_each(|shape| near(throw(shape, 0.125, speed, start)[0], speed, 1e-4));
        // It meets either with a normal 30° from upright, and keeps the part of its speed across that.
        for (shape, height) in [(SHAPES[4], 0.12 * 0.866), (SHAPES[0], 0.1 + 0.02 * 0.866)] {
            let after = throw(shape, height, speed, start);
            assert!(after[0] > 0.7 * speed && after[2] > 0.1 * speed, "{shape} at {speed} m/s, {start}: {after:?}");
        }
    }
}

#[test]
fn nothing_trips_on_the_seams_of_a_tiled_floor_but_a_kerb_stops_it() {
    let tile = |place: f64, top: f64| {
        format!(r#"<geom type="box" size=".25 1 .5" pos="{place} 0 {}" condim="1"/>"#, top - 0.5)
    };
    let floor = String::from_iter((0..6).map(|place| tile(f64::from(place) * 0.5, 0.0)));
    for (index, shape) in SHAPES[..6].iter().enumerate() {
        for speed in [0.2, 1.0, 5.0] {
            let body = weighted(&format!(r#"{shape} condim="1""#), 1.0, 0.1);
            let slide = |floor: &str| {
                let mut one = One::new(&format!("{floor}{body}"), &meshes());
                one.set(List::Velocities, &[speed, 0.0, 0.0, 0.0, 0.0, 0.0]).run(2.0 / speed).velocities()[0] / speed
            };
            assert!(slide(&floor) > 0.99, "{shape} at {speed} m/s keeps {}", slide(&floor));
            assert!(index > 0 || speed > 0.2 || slide(&(floor.clone() + &tile(1.0, 0.002))) < 0.1);
        }
    }
}

#[test]
fn a_limb_that_starts_in_the_floor_and_beyond_its_limits_comes_out() {
    let link = r#"<body pos=".3 0 0"><joint axis="0 1 0" range="-.3 .3"/><geom type="capsule" fromto="0 0 0 .3 0 0" size=".04"/>"#;
    let limb = format!(r#"{FLOOR}<body><freejoint/><geom size=".1"/>{}{}"#, link.repeat(5), "</body>".repeat(6));
    for seed in seeds() {
        let (mut one, random) = (One::new(&limb, ""), &mut Random(seed));
        let start = [vec![0.0, 0.0, -0.5], random.list(4, 1.0), random.list(5, 1.0)].concat();
        let world = one.set(List::Positions, &start).run(1.5);
        assert!((1..7).all(|link| world.link_mass(link).centre().z > 0.039), "seed {seed}");
        world.positions()[7..].iter().for_each(|&angle| near(angle, 0.0, 0.301));
    }
}

/// A floor, and a roof that falls toward it along x. They pinch what is 0.2 m high at x = 0.6 m.
fn wedge(taper: f64) -> String {
    let height = 0.2 + 0.6 * taper;
    format!(r#"{FLOOR}<geom type="plane" size="1 1 1" pos="0 0 {height}" zaxis="-{taper} 0 -1" friction="0 0 0"/>"#)
}

#[test]
fn what_is_thrown_into_a_wedge_gains_no_energy() {
    let options = meshes() + r#"<option gravity="0 0 0"/>"#;
    for (shape, taper) in SHAPES.into_iter().flat_map(|shape| [0.001, 0.01, 0.05].map(|taper| (shape, taper))) {
        for (mass, speed, friction) in [(0.01, 10.0, 0.0), (1.0, 2.0, 0.0), (1000.0, 30.0, 0.0), (1.0, 10.0, 0.5)] {
            let body = weighted(&format!(r#"{shape} friction="{friction}""#), mass, 0.1 + 0.3 * taper);
            let mut one = One::new(&(wedge(taper) + &body), &options);
            let start = totals(&one.set(List::Velocities, &[speed, 0.0, 0.0, 0.0, 0.0, 3.0]).view()).kinetic;
            let mut least = 1.0_f64;
            for _ in 0..200 {
                let share = totals(&one.run(0.002)).kinetic / start;
                assert!(share < least + 1e-4, "{shape} of {mass} kg in a taper of {taper}: from {least} to {share}");
                least = least.min(share);
            }
        }
    }
}

#[test]
fn what_a_motor_drives_into_a_wedge_stops_there_with_no_more_energy_than_its_work() {
    let joints = r#"<joint name="x" type="slide" axis="1 0 0"/><joint type="slide"/><joint axis="0 1 0"/>"#;
    let options = meshes() + r#"<option gravity="0 0 0"/><actuator><motor joint="x"/></actuator>"#;
    for (shape, taper) in SHAPES.into_iter().flat_map(|shape| [0.002, 0.02].map(|taper| (shape, taper))) {
        for (mass, force) in [(0.01, 3.0), (1.0, 30.0), (1000.0, 1e6)] {
            let body = weighted(&format!(r#"{shape} friction="0""#), mass, 0.1 + 0.3 * taper);
            let mut one = One::new(&(wedge(taper) + &body.replace("<freejoint/>", joints)), &options);
            one.set(List::Controls, &[force]);
            // The energy less the work, over the force, in m.
            let mut least = 0.0_f64;
            for _ in 0..400 {
                let world = one.run(0.002);
                let excess = totals(&world).kinetic / force - world.positions()[0];
                let depth = (world.positions()[0] - 0.6) * taper;
                // Undoing an overlap moves it back against the motor, which counts as a rise. A bounce gives 0.3 m.
                assert!(excess < least + 0.05, "{shape} of {mass} kg in a taper of {taper}: from {least} to {excess}");
                assert!(depth < 1e-3, "{shape} of {mass} kg is {depth} m deep in a taper of {taper}");
                least = least.min(excess);
            }
        }
    }
}
