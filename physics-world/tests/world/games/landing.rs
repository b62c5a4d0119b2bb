//! A character that jumps on ground that moves. In that ground's frame it does what it does at rest.

use super::character::hero;
use super::*;

under_every_solver!(jumps_in_a_cabin_of_any_velocity, lands_on_a_heaving_deck, lands_on_a_heavy_body_with_no_gain);

/// The origin is on its floor, and its walls are 1.9 m from that.
fn cabin(body: Body) -> Body {
    let walls = [-2.0, 2.0].map(|x| Collider::cuboid([0.2, 4.0, 6.0]).at([x, 2.0, 0.0]));
    walls.into_iter().fold(body.collider(Collider::cuboid([6.0, 1.0, 6.0]).at([0.0, -0.5, 0.0])), Body::collider)
}

fn jumps_in_a_cabin_of_any_velocity(empty: World) -> Result<()> {
    let velocities = [[0.0, 2.0], [0.0, 5.0], [2.0, 2.0], [0.0, -6.0], [30.0, 0.0], [-15.0, 25.0]];
    for ([x, y], rate) in velocities.into_iter().flat_map(|velocity| [30f32, 60.0, 144.0].map(|rate| (velocity, rate)))
    {
        let mut world = empty.clone();
        let lift = world.add_body(cabin(Body::kinematic().velocity([x, y, 0.0])))?;
        let id = world.add_character(hero().at([1.5, 0.0, 0.0]))?;
        world.step(1.0 / rate)?;
        for speed in [3.0, 4.0, 4.7] {
            world.character_mut(id)?.jump(speed)?;
            let (mut top, flight) = (0f32, 2.0 * speed / G as f32);
            for _ in 0..(flight * rate) as usize + 1 {
                assert!(!world.character(id)?.is_grounded(), "it landed early at {x}, {y} m/s and {rate} Hz");
                world.step(1.0 / rate)?;
                let place = world.body(lift)?.pose().to_local(world.character(id)?.position());
                near("its place in the cabin", place.x, 1.5, 0.001);
                assert!(place.y > -0.001, "it is {} m high at {x}, {y} m/s and {rate} Hz", place.y);
                top = top.max(place.y);
            }
            near("the jump's height", top, f64::from(speed * speed) / (2.0 * G), 0.002);
            assert!(world.character(id)?.is_grounded(), "it has not landed at {x}, {y} m/s and {rate} Hz");
        }
    }
    Ok(())
}

fn lands_on_a_heaving_deck(empty: World) -> Result<()> {
    for phase in 0..8u8 {
        let mut world = empty.clone();
        let deck = world.add_body(cabin(Body::kinematic()))?;
        let id = world.add_character(hero())?;
        let (jump, mut has_landed) = (10 + 15 * u16::from(phase), false);
        for count in 0..jump + 150 {
            let height = 1.0 - (3.0 * STEP * f32::from(count + 1)).cos();
            world.body_mut(deck)?.set_target(Pose::new([0.0, height, 0.0], Rotation::identity()))?;
            if count == jump {
                world.character_mut(id)?.jump(3.0)?;
            }
            world.step(STEP)?;
            let (hero, floor) = (world.character(id)?, f64::from(height));
            has_landed |= count > jump && hero.position().y < floor + 0.001;
            assert!(hero.position().y > floor - 0.001 && (hero.is_grounded() || !has_landed));
        }
        assert!(has_landed);
    }
    Ok(())
}

fn lands_on_a_heavy_body_with_no_gain(empty: World) -> Result<()> {
    for (rise, height) in [0.0, 2.0, 5.0].into_iter().flat_map(|rise| [0.7, 0.85, 1.0, 1.25].map(|at| (rise, at))) {
        let mut world = empty.clone();
        let lift = world.add_body(cabin(Body::dynamic().mass(1e6).gravity_scale(0.0).velocity([0.0, rise, 0.0])))?;
        let id = world.add_character(hero().at([0.0, height, 0.0]))?;
        world.character_mut(id)?.jump(rise)?;
        watch(&mut world, 2.0, |world| {
            let above = world.character(id)?.position().y - world.body(lift)?.position().y;
            Ok(assert!(above < height, "it fell from {height} m and is {above} m high"))
        })?;
        assert!(world.character(id)?.is_grounded());
        near("its height", world.character(id)?.position().y - world.body(lift)?.position().y, 0.0, 0.003);
    }
    Ok(())
}
