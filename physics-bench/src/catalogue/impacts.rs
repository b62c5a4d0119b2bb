//! Bounces, and bodies too fast for their size.

use super::kit::*;

pub fn cases() -> Vec<Case> {
    vec![bouncing_ball(), cradle(), elastic_gas(), bullets()]
}

fn elastic() -> Value {
    json!({ "restitution": 1, "friction": 0 })
}

fn bouncing_ball() -> Case {
    let build = || {
        let bouncy = json!({ "restitution": 0.8 });
        scene(3.0, [body("ball", [0.0, 2.2, 0.0], sphere(0.2).with(bouncy.clone())), floor_of(bouncy)])
    };
    let apex = |run: &Recording| largest(run.since(0.7, "ball").map(|at| at.position.y - 0.2));
    let measure = Measure::new("height of the first bounce", "m", apex).near(2.0 * 0.8 * 0.8, 0.02);
    case("bouncing_ball", "A ball with a restitution of 0.8 falls 2 m.", build, measure)
}

fn cradle() -> Case {
    let build = || {
        let ball = |i: u32, x| body(format!("ball {i}"), [x, 0.0, 0.0], sphere(0.1).with(elastic()));
        let striker = ball(0, -0.31).with(json!({ "velocity": [1, 0, 0] }));
        weightless(scene(0.8, (1..5).map(|i| ball(i, 0.2001 * f64::from(i))).chain([striker])))
    };
    let speed =
        Measure::new("speed of the last ball", "m/s", |run| run.last("ball 4").velocity.x.into()).near(1.0, 0.03);
    case("cradle", "Newton's cradle: a ball strikes a row of four, and only the last moves on.", build, speed)
}

fn elastic_gas() -> Case {
    let build = || {
        let mut dice = Dice(2);
        let balls = cells([4, 3, 4]).enumerate().map(|(i, [x, y, z])| {
            let keys = json!({ "velocity": [3.0 * dice.roll(), 3.0 * dice.roll(), 3.0 * dice.roll()] });
            body(format!("ball {i}"), [x - 1.5, y + 0.5, z - 1.5], sphere(0.2).with(elastic())).with(keys)
        });
        let lid = fixed("lid", [0.0, 3.25, 0.0], cuboid([5.0, 0.5, 5.0]).with(elastic()));
        weightless(scene(5.0, balls.chain(walls(2.0, 3.0, &elastic())).chain([floor_of(elastic()), lid])))
    };
    let kept = |run: &Recording| 100.0 * run.last_reading().energy / run.start().kinetic_energy();
    let measure = Measure::new("share of the energy that is left", "%", kept).near(100.0, 3.0);
    case("elastic_gas", "Perfectly elastic balls fly about in a closed box.", build, measure).limit_within(
        &["penalty"],
        10.0,
        "A bounce that spans two steps has its overlap measured anew, which can lose what its spring had stored.",
    )
}

fn bullets() -> Case {
    let build = || {
        let shapes = [sphere(0.05), cube(0.1), cuboid([0.5, 0.04, 0.04]), capsule(0.04, 0.3)];
        let shots = shapes.into_iter().zip([0.0, 1.0, 2.0, 3.0]).map(|(shape, i): (Value, f64)| {
            let keys = json!({ "velocity": [60, 0, 0], "angular_velocity": [0, 0, 5.0 * i] });
            body(format!("shot {i}"), [0.23 * i - 4.0, 0.0, 0.7 * i - 1.0], shape).with(keys)
        });
        weightless(scene(0.25, shots.chain([fixed("wall", [0.0; 3], cuboid([0.01, 6.0, 8.0]))])))
    };
    let beyond = |run: &Recording| largest((0..4).map(|i| run.last(&format!("shot {i}")).position.x).chain([0.0]));
    let measure = Measure::new("farthest that a shot gets past the wall", "m", beyond).below(0.001);
    case("bullets", "Small shapes hit a wall 1 cm thick at a metre a step.", build, measure)
}
