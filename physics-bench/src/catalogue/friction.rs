//! Sticking, sliding and rolling.

use super::kit::*;

pub fn cases() -> Vec<Case> {
    vec![block_holds(), block_slides(), sleds(), bowling_ball(), rolling_cylinder(), conveyor()]
}

/// A ramp that falls toward +x, with a body called `load` at rest `lift` m above its face.
fn ramp(degrees: f64, duration: f64, collider: Value, lift: f64) -> Value {
    let (tilt, (sin, cos)) = (json!({ "rotation": turn([0.0, 0.0, 1.0], -degrees) }), degrees.to_radians().sin_cos());
    let ramp = fixed("ramp", [-0.5 * sin, -0.5 * cos, 0.0], cuboid([40.0, 1.0, 40.0])).with(tilt.clone());
    scene(duration, [ramp, body("load", [lift * sin, lift * cos, 0.0], collider).with(tilt)])
}

fn travel() -> Measure {
    Measure::new("distance travelled", "m", |run| run.moved("load").norm())
}

fn block_holds() -> Case {
    let build = || ramp(26.0, 5.0, cuboid([1.0, 0.3, 1.0]), 0.15);
    case("block_holds", "A block rests on a ramp just under the angle of friction.", build, travel().below(0.002))
}

fn block_slides() -> Case {
    let (build, (sin, cos)) = (|| ramp(30.0, 3.0, cuboid([1.0, 0.3, 1.0]), 0.15), 30f64.to_radians().sin_cos());
    let measure = travel().near(G * (sin - 0.5 * cos) * 9.0 / 2.0, 0.03);
    case("block_slides", "A block slides down a ramp just over the angle of friction.", build, measure)
}

fn sleds() -> Case {
    let build = || {
        let sleds = (0..7).map(|i| {
            let (sin, cos) = (f64::from(i) * std::f64::consts::TAU / 7.0).sin_cos();
            let keys = json!({ "velocity": [5.0 * cos, 0, 5.0 * sin], "mass": 10f64.powi(i - 3) });
            body(format!("sled {i}"), [1.5 * cos, 0.1, 1.5 * sin], cuboid([0.8, 0.2, 0.8])).with(keys)
        });
        scene(1.5, sleds.chain([floor()]))
    };
    let error = |run: &Recording| largest((0..7).map(|i| (run.moved(&format!("sled {i}")).norm() - 25.0 / G).abs()));
    let measure = Measure::new("worst error in stopping distance", "m", error).below(0.025);
    case("sleds", "Sleds of 1 g to 1 t slide off in seven directions, and must all stop as far out.", build, measure)
}

fn bowling_ball() -> Case {
    let ball = || body("ball", [0.0, 0.5, 0.0], sphere(0.5)).with(json!({ "velocity": [3.5, 0, 0] }));
    let speed = Measure::new("final speed", "m/s", |run| run.last("ball").speed()).near(2.5, 0.01);
    case(
        "bowling_ball",
        "A sliding ball starts to roll, at five sevenths of its speed.",
        move || scene(2.0, [floor(), ball()]),
        speed,
    )
}

fn rolling_cylinder() -> Case {
    let cylinder =
        || json!({ "shape": "cylinder", "radius": 0.4, "height": 1, "rotation": turn([1.0, 0.0, 0.0], 90.0) });
    let measure = travel().near(2.0 / 3.0 * G * 20f64.to_radians().sin() * 4.0 / 2.0, 0.04);
    case(
        "rolling_cylinder",
        "A cylinder rolls down a ramp without slipping.",
        move || ramp(20.0, 2.0, cylinder(), 0.4),
        measure,
    )
}

fn conveyor() -> Case {
    let build =
        || scene(2.0, [floor_of(json!({ "surface_velocity": [2, 0, 0] })), body("load", [0.0, 0.25, 0.0], cube(0.5))]);
    case("conveyor", "A belt drags a crate up to its own speed.", build, travel().near(4.0 - 4.0 / G, 0.03))
}
