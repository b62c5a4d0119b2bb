//! Ropes and cloth that carry loads.

use std::f64::consts::{PI, SQRT_2};

use crate::kit::*;

fn weight(world: &mut World, at: impl Into<Point>, mass: f32) -> BodyId {
    // It meets nothing, so that the rope alone holds it.
    world.add_body(Body::dynamic().at(at.into()).mass(mass).collider(Collider::sphere(0.05).mask(0))).unwrap()
}

fn length(world: &World, rope: SoftBodyId) -> f64 {
    let points = Vec::from_iter(world.soft_body(rope).unwrap().positions());
    points.windows(2).map(|ends| (ends[1] - ends[0]).norm()).sum()
}

/// The largest of each figure after each step.
fn most<const N: usize>(world: &mut World, seconds: f32, read: impl Fn(&World) -> [f64; N]) -> [f64; N] {
    (0..(seconds / STEP).round() as u32).fold([f64::MIN; N], |most, _| {
        run(world, STEP);
        let now = read(world);
        assert!(now.iter().all(|figure| figure.is_finite()));
        std::array::from_fn(|index| most[index].max(now[index]))
    })
}

fn speed(world: &World, body: BodyId) -> f64 {
    world.body(body).unwrap().velocity().norm().into()
}

fn height(world: &World, body: BodyId) -> f64 {
    world.body(body).unwrap().position().y
}

/// In J/kg.
fn energy(world: &World, body: BodyId) -> f64 {
    G * height(world, body) + speed(world, body).powi(2) / 2.0
}

#[test]
fn any_load_hangs_still_and_stretches_a_rope_by_under_a_hundredth() {
    for solver in SOLVERS {
        for (mass, cells) in [(0.5, 50), (5.0, 20), (100.0, 1), (1e3, 20), (1e5, 40)] {
            let mut world = World::new(config(solver).sleep(false)).unwrap();
            let (hook, load) = (world.add_body(Body::fixed()).unwrap(), weight(&mut world, [0.0, -2.0, 0.0], mass));
            let line = rope([0.0; 3], [0.0, -2.0, 0.0], cells).mass(0.3);
            world.add_soft_body(line.attach(0, hook).attach(cells, load)).unwrap();
            let what = format!("{mass} kg under {solver}");
            let [drop, rise] = most(&mut world, 1.2, |it| [-2.0 - height(it, load), 2.0 + height(it, load)]);
            assert!(drop < 0.02 && rise < 0.002, "{what} drops by {drop} m and rises by {rise} m");
            near(&what, most(&mut world, 0.3, |it| [speed(it, load)])[0], 0.0, 0.02);
        }
    }
}

#[test]
fn a_load_hangs_still_from_cloth() {
    for solver in SOLVERS {
        let mut world = World::new(config(solver).sleep(false)).unwrap();
        let (rail, load) = (world.add_body(Body::fixed()).unwrap(), weight(&mut world, [0.0, -1.0, 0.0], 20.0));
        let sling = SoftBody::grid([-0.1, 0.0, 0.0], [0.2, 0.0, 0.0], [0.0, -1.0, 0.0], [1, 6]).unwrap().mass(0.2);
        world.add_soft_body(sling.attach(0, rail).attach(1, rail).attach(12, load).attach(13, load)).unwrap();
        let [drop, rise] = most(&mut world, 1.5, |it| [-1.0 - height(it, load), 1.0 + height(it, load)]);
        assert!(drop < 0.04 && rise < 0.005, "under {solver} it drops by {drop} m and rises by {rise} m");
        near(solver, most(&mut world, 0.3, |it| [speed(it, load)])[0], 0.0, 0.02);
    }
}

#[test]
fn a_falling_load_neither_stretches_its_rope_nor_gains_energy() {
    for (solver, mass) in SOLVERS.into_iter().flat_map(|solver| [(solver, 5.0), (solver, 2e3)]) {
        let mut world = empty(solver);
        let load = weight(&mut world, [0.0, -1.2, 0.0], mass);
        let zigzag = (0..=20).map(|i| [0.08 * f64::from(i % 2), -0.06 * f64::from(i), 0.0]);
        let line = world.add_soft_body(SoftBody::rope(zigzag).mass(0.1).pins([0]).attach(20, load)).unwrap();
        let [longest, highest] = most(&mut world, 1.2, |it| [length(it, line), energy(it, load)]);
        near(solver, longest, 2.0, 0.02);
        assert!(highest < -1.2 * G + 0.05, "{mass} kg under {solver}: {highest}");
    }
}

#[test]
fn a_weighted_rope_swings_as_a_double_pendulum() {
    for solver in SOLVERS {
        let mut world = World::new(config(solver).sleep(false)).unwrap();
        let angles = [0.04; 6].into_iter().chain([0.04 * SQRT_2; 6]);
        let points = angles.scan(Point::origin(), |at, angle| {
            *at += Point::new(angle.sin(), -angle.cos(), 0.0).coords / 12.0;
            Some(*at)
        });
        let masses = (0..=12).map(|vertex| if vertex % 6 == 0 { 1.0 } else { 0.002 });
        let line = SoftBody::rope([Point::origin()].into_iter().chain(points)).masses(masses).pins([0]);
        let line = world.add_soft_body(line).unwrap();
        let swings = Vec::from_iter((0..200).map(|_| (run(&mut world, STEP), at(&world, line, 12).x).1));
        let passes = (0..).zip(swings.windows(2)).filter(|(_, pair)| pair[0] * pair[1] < 0.0);
        let times = Vec::from_iter(passes.map(|(i, pair)| (f64::from(i) + pair[0] / (pair[0] - pair[1])) / 60.0));
        let answer = 2.0 * PI * (0.5 / G / (2.0 - SQRT_2)).sqrt();
        near(solver, times[2] - times[0], answer, 0.01 * answer);
    }
}

/// How far 5 kg rises in 0.6 s against a `heavy` weight across a drum, and the most joules that both have gained.
fn atwood(solver: &str, radius: f64, friction: f32, heavy: f32, material: fn(SoftBody) -> SoftBody) -> [f64; 2] {
    let mut world = empty(solver);
    let drum = Collider::cylinder(radius as f32, 0.5).friction(friction);
    let upright = physics_world::math::rotation_by([std::f32::consts::FRAC_PI_2, 0.0, 0.0]);
    world.add_body(Body::fixed().rotated(upright).collider(drum)).unwrap();
    let (out, arc) = (radius + 0.005 + 0.04 * 0.04 / 8.0 / radius, (PI * radius / 0.04).round() as i32);
    let point = |i: i32| {
        let angle = PI * f64::from(i.clamp(0, arc)) / f64::from(arc);
        Point::new(-out * angle.cos(), out * angle.sin() - 0.04 * f64::from((i - i.clamp(0, arc)).abs()), 0.0)
    };
    let (light, load) = (weight(&mut world, point(-20), 5.0), weight(&mut world, point(arc + 20), heavy));
    let line = SoftBody::rope((-20..=arc + 20).map(point)).mass(0.06).friction(friction);
    world.add_soft_body(material(line).attach(0, light).attach(arc as u32 + 40, load)).unwrap();
    let total = |world: &World| 5.0 * energy(world, light) + f64::from(heavy) * energy(world, load);
    let before = total(&world);
    let [after] = most(&mut world, 0.6, |it| [total(it)]);
    [height(&world, light) + 0.8, after - before]
}

#[test]
fn weights_over_a_drum_obey_the_capstan_equation_and_gain_no_energy() {
    for solver in SOLVERS {
        for (radius, friction, heavy) in [(0.2, 0.0, 8.0), (0.06, 0.0, 8.0), (0.2, 0.3, 10.0), (0.2, 0.3, 20.0)] {
            let [rise, gain] = atwood(solver, radius, friction, heavy, |rope| rope);
            let (heavy, held) = (f64::from(heavy), 5.0 * (f64::from(friction) * PI).exp());
            let what = format!("{heavy} kg at a friction of {friction} over {radius} m under {solver}");
            near(&what, rise, (G * (heavy - held) / (heavy + held) * 0.18).max(0.0), 0.04);
            assert!(gain < 0.5, "{what} gains {gain} J");
        }
        near(solver, atwood(solver, 0.2, 0.0, 8.0, |rope| rope.stiffness(1e5))[0], G * 3.0 / 13.06 * 0.18, 0.02);
    }
}

#[test]
fn a_winch_lifts_its_load_at_the_speed_of_its_drum() {
    for (solver, mass) in SOLVERS.into_iter().flat_map(|solver| [(solver, 20.0), (solver, 500.0)]) {
        let mut world = empty(solver);
        let upright = physics_world::math::rotation_by([std::f32::consts::FRAC_PI_2, 0.0, 0.0]);
        let drum = Body::kinematic().rotated(upright).angular_velocity([0.0, 0.0, 2.0]);
        let drum = world.add_body(drum.collider(Collider::cylinder(0.2, 0.5))).unwrap();
        let load = weight(&mut world, [0.205, -1.5, 0.0], mass);
        let line = rope([0.205, 0.0, 0.0], [0.205, -1.5, 0.0], 30).mass(0.15);
        world.add_soft_body(line.attach(0, drum).attach(30, load)).unwrap();
        // The drum starts at once, and a rope that gave all of that blow back would double the speed.
        let [first] = most(&mut world, 0.5, |it| [speed(it, load)]);
        let [later] = most(&mut world, 1.0, |it| [(speed(it, load) - 0.41).abs()]);
        // The blow sets the rope ringing like a string, and `xpbd` has no damper in its rows to calm that.
        let most_off = if solver == "xpbd" { 0.2 } else { 0.1 };
        assert!(first < 0.82 && later < most_off, "{mass} kg under {solver}: {first} m/s, and then {later} m/s off");
        near(solver, height(&world, load), -1.5 + 1.5 * 0.41, 0.015);
    }
}

#[test]
fn a_very_stiff_rope_grows_by_its_load_over_its_stiffness() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        let load = Body::dynamic().at([0.0, -10.0, 0.0]).mass(1e3).linear_damping(30.0);
        let load = world.add_body(load).unwrap();
        let cable = rope([0.0; 3], [0.0, -10.0, 0.0], 20).mass(2.0).stiffness(2e6).pins([0]).attach(20, load);
        let cable = world.add_soft_body(cable).unwrap();
        run(&mut world, 1.0);
        // Under `xpbd` the give of the attachment, up to a thousandth of the length, shows in the last edge.
        near(
            solver,
            length(&world, cable) - 10.0,
            10.0 * 1001.0 * G / 2e6,
            if solver == "xpbd" { 0.01 } else { 0.005 },
        );
    }
}

#[test]
fn a_stretch_at_the_start_is_taken_out_gently() {
    for (solver, scale) in SOLVERS.into_iter().flat_map(|solver| [(solver, 1.3), (solver, 0.8)]) {
        let mut world = weightless(solver);
        let strip = SoftBody::grid([0.0, 1.0, 0.0], [0.0, 0.0, 0.2], [1.0, 0.0, 0.0], [1, 5]).unwrap().pins([0]);
        let softs = [rope([0.0; 3], [1.0, 0.0, 0.0], 10).pins([0]), strip].map(|soft| {
            let start = Vec::from_iter(soft.0.vertices.iter().map(|at| [at.x * scale, at.y, at.z]));
            world.add_soft_body(soft.start(start).damping(2.0)).unwrap()
        });
        let speeds = |world: &World| softs.map(|soft| fastest(world, soft));
        let speeds = most(&mut world, 1.5, speeds);
        assert!(speeds.iter().all(|&speed| speed < 0.8), "{solver}, {scale}: {speeds:?}");
        near(solver, length(&world, softs[0]), 1.0, 1e-3);
    }
}

#[test]
fn a_rope_whose_pins_are_too_far_apart_lies_straight_and_still() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        let start = (0..=10).map(|vertex| [0.11 * f64::from(vertex), 0.0, 0.0]);
        let line = world.add_soft_body(rope([0.0; 3], [1.0, 0.0, 0.0], 10).pins([0, 10]).start(start)).unwrap();
        run(&mut world, 1.0);
        near(solver, fastest(&world, line), 0.0, 0.05);
        near(solver, (at(&world, line, 5) - Point::new(0.55, 0.0, 0.0)).norm(), 0.0, 1e-3);
    }
}

#[test]
fn a_damped_load_is_held_with_its_weight() {
    for solver in SOLVERS {
        let mut world = World::new(config(solver).sleep(false)).unwrap();
        world.add_soft_body(sheet(1.0, 0.0, 3).stiffness(3000.0).pins(rim(3)).damping(10.0)).unwrap();
        let ball = Body::dynamic().at([0.05, 0.11, 0.02]).mass(0.5).linear_damping(20.0).angular_damping(20.0);
        let ball = world.add_body(ball.collider(Collider::sphere(0.1))).unwrap();
        run(&mut world, 1.5);
        near(solver, mean(&mut world, |world| world.body(ball).unwrap().contact_force().y), 0.5 * G, 0.01);
    }
}

#[test]
fn a_teleported_body_takes_along_its_cape_its_rope_and_the_load_on_that() {
    let turn = physics_world::math::rotation_by([0.0, 2.0, 0.0]);
    // The caller may have moved some of them already, before or after.
    for (solver, by_hand) in SOLVERS.into_iter().flat_map(|solver| [(solver, false), (solver, true)]) {
        let mut world = empty(solver);
        let (crane, load) = (world.add_body(Body::kinematic()).unwrap(), weight(&mut world, [1.0, -1.0, 0.0], 5.0));
        let cape = SoftBody::grid([0.0; 3], [0.5, 0.0, 0.0], [0.0, -1.0, 0.0], [2, 4]).unwrap();
        let cape = world.add_soft_body((0..3).fold(cape, |cape, vertex| cape.attach(vertex, crane))).unwrap();
        let line = rope([1.0, 0.0, 0.0], [1.0, -1.0, 0.0], 5).attach(0, crane).attach(5, load);
        let line = world.add_soft_body(line).unwrap();
        run(&mut world, 1.5);
        let to = Pose::new([50.0, 3.0, 0.0], turn);
        if by_hand {
            world.soft_body_mut(cape).unwrap().teleport(Pose::default(), to).unwrap();
        }
        world.body_mut(crane).unwrap().set_pose(to).unwrap();
        if by_hand {
            let pose = to.then(&Pose::default().relative(&world.body(load).unwrap().pose()));
            world.body_mut(load).unwrap().set_pose(pose).unwrap();
        }
        let speeds = most(&mut world, 0.3, |it| [fastest(it, cape), fastest(it, line), speed(it, load)]);
        assert!(speeds.iter().all(|&speed| speed < 0.1), "{solver}: {speeds:?}");
        near("cape", (at(&world, cape, 14) - to.to_world([0.5, -1.0, 0.0])).norm(), 0.0, 0.01);
        near("load", (world.body(load).unwrap().position() - to.to_world([1.0, -1.0, 0.0])).norm(), 0.0, 0.01);
    }
}

#[test]
fn a_load_that_is_teleported_leaves_its_rope_on_the_hook() {
    let mut world = empty("pgs");
    let (hook, load) = (world.add_body(Body::fixed()).unwrap(), weight(&mut world, [0.0, -1.0, 0.0], 5.0));
    let line = world.add_soft_body(rope([0.0; 3], [0.0, -1.0, 0.0], 8).attach(0, hook).attach(8, load)).unwrap();
    run(&mut world, 0.2);
    world.body_mut(load).unwrap().set_position([0.3, -0.9, 0.0]).unwrap();
    let [off, fast] = most(&mut world, 1.5, |it| [at(it, line, 0).coords.norm(), speed(it, load)]);
    assert!(off < 0.005 && fast < 2.0, "{off} m, {fast} m/s");
    near("gap", (at(&world, line, 8) - world.body(load).unwrap().position()).norm(), 0.0, 0.005);
}

#[test]
fn a_free_rope_that_spins_keeps_its_angular_momentum() {
    for solver in SOLVERS {
        for (cells, spin, bow) in [(2, 20.0, 0.0), (10, 10.0, 0.0), (30, 15.0, 0.0), (12, 8.0, 0.1)] {
            let along = (0..=cells).map(|at| f64::from(at) / f64::from(cells) - 0.5);
            let points = Vec::from_iter(along.map(|x| Point::new(1.4 * x, 0.0, bow * (2.0 * PI * x).sin())));
            let velocities = points.iter().map(|at| Vector::y().cross(&at.coords.cast()) * spin);
            let mut world = weightless(solver);
            let soft = world.add_soft_body(SoftBody::rope(points.clone()).velocities(velocities)).unwrap();
            let momentum = |world: &World| {
                let soft = world.soft_body(soft).unwrap();
                let parts = soft.positions().zip(soft.velocities()).zip(soft.masses());
                parts.map(|((at, velocity), &mass)| at.coords.cross(&(velocity * mass).cast()).y).sum::<f64>()
            };
            let start = momentum(&world);
            run(&mut world, 5.0);
            near(&format!("{solver}, {cells} cells"), momentum(&world) / start, 1.0, 0.01);
        }
    }
}
