//! Springs with no damping neither gain energy nor lose their swing.

use super::*;

const X: [f32; 3] = [1.0, 0.0, 0.0];

/// A ball that slides along x at 1 m/s.
fn bead(world: &mut World, x: f64, mass: f32) -> BodyId {
    world.add_body(Body::dynamic().at([x, 0.0, 0.0]).mass(mass).velocity(X).collider(Collider::sphere(0.1))).unwrap()
}

#[test]
fn stiff_springs_with_a_light_body_between_them_gain_no_energy() {
    for (solver, stiffness) in RIGID.into_iter().flat_map(|solver| [5e3, 5e4, 1e6, 1e7].map(|it| (solver, it))) {
        for (light, heavy, rate) in [(0.4, 40.0, 30u16), (0.1, 16.0, 60), (2.0, 500.0, 120)] {
            let mut world = weightless(solver);
            let [first, second] = [(1.0, light), (2.0, heavy)].map(|(x, mass)| bead(&mut world, x, mass));
            world.add_joint(Slider::new([1.0, 0.0, 0.0], X).spring(stiffness).between(None, first)).unwrap();
            world.add_joint(Slider::new([2.0, 0.0, 0.0], X).spring(stiffness).between(first, second)).unwrap();
            for _ in 0..4 * rate {
                world.step(f32::from(rate).recip()).unwrap();
                let speed = velocity(&world, second).norm();
                assert!(speed < 1.02, "{solver}, {stiffness} N/m, {light} kg at {rate} Hz: {speed} m/s");
            }
        }
    }
}

/// Under `jacobi` the load is on the spring itself, since the joint to a light hook would yield.
#[test]
fn a_spring_keeps_its_swing_also_through_a_light_hook() {
    for (solver, hook) in [("pgs", None), ("jacobi", None), ("pgs", Some(0.5)), ("pgs", Some(2.0))] {
        for (hertz, rate) in [(1.0, 60u16), (2.0, 60), (2.0, 30)] {
            let (mut world, angular) = (weightless(solver), std::f32::consts::TAU * hertz);
            let (load, stiffness) = (bead(&mut world, 2.0, 200.0), (200.0 + hook.unwrap_or(0.0)) * angular * angular);
            let held = hook.map_or(load, |mass| {
                let hook = bead(&mut world, 1.0, mass);
                world.add_joint(Fixed::new([1.5, 0.0, 0.0]).between(hook, load)).map(|_| hook).unwrap()
            });
            world.add_joint(Slider::new(position(&world, held), X).spring(stiffness).between(None, held)).unwrap();
            (0..3 * rate).for_each(|_| world.step(f32::from(rate).recip()).unwrap());
            let amplitude = velocity(&world, load).x.hypot((position(&world, load).x - 2.0) as f32 * angular);
            near(&format!("{solver}, {hook:?} kg, {hertz} Hz at {rate} Hz"), amplitude, 1.0, 0.08);
        }
    }
}
