//! Bodies that touch nothing.

use super::kit::*;

pub fn cases() -> Vec<Case> {
    vec![projectile(), orbit(), tumbling_box()]
}

fn projectile() -> Case {
    let ball = || body("ball", [0.0; 3], sphere(0.3)).with(json!({ "velocity": [4, 10, 0] }));
    let height = Measure::new("height after 2 s", "m", |run| run.moved("ball").y).near(20.0 - 2.0 * G, 0.005);
    case("projectile", "A ball is thrown, and follows a parabola.", move || scene(2.0, [ball()]), height)
}

fn orbit() -> Case {
    let build = || {
        let planet = body("planet", [5.0, 0.0, 0.0], sphere(0.4)).with(json!({ "velocity": [0, 0, 20f64.sqrt()] }));
        let sun = json!({ "kind": "attractor", "position": [0, 0, 0], "strength": 100 });
        weightless(scene(14.0, [fixed("sun", [0.0; 3], sphere(1.0)), planet])).with(json!({ "field": [sun] }))
    };
    let error = |run: &Recording| largest(run.since(0.0, "planet").map(|at| (at.position.coords.norm() - 5.0).abs()));
    let measure = Measure::new("largest change of radius", "m", error).below(0.005);
    case("orbit", "A planet goes twice round a circular orbit.", build, measure)
}

/// The boxes benchmark of the Open Source Robotics Foundation.
fn tumbling_box() -> Case {
    let build = || {
        let keys = json!({ "mass": 10, "angular_velocity": [0.1, 5, 0.1] });
        weightless(scene(10.0, [body("box", [0.0; 3], cuboid([0.1, 0.4, 0.9])).with(keys)]))
    };
    let drift = |run: &Recording| {
        let moments = physics_world::Vector::new(0.16 + 0.81, 0.01 + 0.81, 0.01 + 0.16);
        let momenta = run
            .since(0.0, "box")
            .map(|at| at.rotation * at.rotation.inverse_transform_vector(&at.angular_velocity).component_mul(&moments));
        let momenta: Vec<_> = momenta.collect();
        largest(momenta.iter().map(|momentum| f64::from(100.0 * (momentum - momenta[0]).norm() / momenta[0].norm())))
    };
    let measure = Measure::new("drift of angular momentum", "%", drift).below(0.5);
    case("tumbling_box", "A box spins about its unstable axis, and flips over and back.", build, measure)
}
