//! A character that runs over stairs keeps to them, and keeps its pace.

use super::character::{hero, strip, walker};
use super::*;

under_every_solver!(runs_up_and_down_stairs, is_stopped_by_a_high_step_at_any_speed);

const TREADS: u8 = 8;

/// They rise from the origin toward +x, as boxes or as a mesh.
fn stairs(rise: f32, tread: f32) -> [Body; 2] {
    let noses = (0..TREADS).map(f32::from).map(|i| [tread * i, rise * (i + 1.0)]);
    let boxes = noses.clone().map(|[x, y]| Collider::cuboid([20.0, rise, 10.0]).at([x + 10.0, y - rise / 2.0, 0.0]));
    let risers = noses.flat_map(|[x, y]| [[x, y - rise], [x, y]]);
    let profile: Vec<_> = risers.chain([[20.0, rise * f32::from(TREADS)]]).collect();
    [boxes.fold(Body::fixed(), Body::collider), Body::fixed().collider(strip(&profile))]
}

fn runs_up_and_down_stairs(empty: World) -> Result<()> {
    let runs = [(4.0, 30f32, 0.0), (7.0, 60.0, 0.0), (10.0, 60.0, 0.4), (14.0, 30.0, 0.0), (8.5, 60.0, 0.0)];
    for (rise, tread, radius) in [(0.17, 0.28, 0.3), (0.28, 0.3, 0.2), (0.25, 0.2, 0.5)] {
        // Where the round foot, with its skin, rests on the highest nose under it.
        let foot = f64::from(radius) * 31.0 / 30.0;
        let height_at = |x: f64| {
            let noses = (0..TREADS).map(f32::from).map(|i| [tread * i, rise * (i + 1.0)].map(f64::from));
            let rests = noses.map(|[nose, y]| y - foot + (foot * foot - (nose - x).max(0.0).powi(2)).sqrt());
            rests.fold(0.0, f64::max)
        };
        for (stairs, (speed, rate, aside)) in stairs(rise, tread).iter().flat_map(|it| runs.map(|run| (it, run))) {
            for (from, speed) in [(-1.0, speed), (3.3, -speed)] {
                let mut world = empty.clone();
                floor(&mut world).and(world.add_body(stairs.clone()))?;
                let character = Character::new(radius, 1.8).at([from, height_at(from), 0.0]);
                let id = walker(&mut world, character, [speed, 0.0, aside * speed])?;
                let what = format!("on treads of {tread} m at {speed} m/s and {rate} Hz");
                for _ in 0..(4.3 / speed.abs() * rate) as usize {
                    world.step(1.0 / rate)?;
                    let hero = world.character(id)?;
                    assert!(hero.is_grounded(), "it flies {what}");
                    near(&format!("its speed {what}"), hero.velocity().x, speed.into(), 0.01 * f64::from(speed.abs()));
                    near(&format!("its height {what}"), hero.position().y, height_at(hero.position().x), 0.005);
                }
            }
        }
    }
    Ok(())
}

fn is_stopped_by_a_high_step_at_any_speed(empty: World) -> Result<()> {
    for (stairs, speed) in stairs(0.35, 0.4).iter().flat_map(|it| [3.0, 12.0, 40.0].map(|speed| (it, speed))) {
        let mut world = empty.clone();
        floor(&mut world).and(world.add_body(stairs.clone()))?;
        let id = walker(&mut world, hero().at([-1.0, 0.0, 0.0]), [speed, 0.0, 0.0])?;
        run(&mut world, 0.5)?;
        near(
            "its way from the foot",
            (world.character(id)?.position() - Point::new(-0.31, 0.0, 0.0)).norm(),
            0.0,
            0.002,
        );
    }
    Ok(())
}
