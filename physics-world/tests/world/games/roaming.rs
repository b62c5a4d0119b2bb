//! Characters that wander over rough ground at random.

use super::character::hero;
use super::*;

/// From -1 to 1, by Knuth's linear congruential generator.
fn roll(state: &mut u64) -> f32 {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*state >> 40) as f32 / (1 << 23) as f32 - 1.0
}

fn rubble(dice: &mut u64) -> Result<World> {
    let mut world = empty();
    let heights: Vec<Vec<f32>> = (0..21).map(|_| (0..21).map(|_| 0.5 * roll(dice)).collect()).collect();
    world.add_body(Body::fixed().collider(Collider::heightfield(heights, [20.0, 20.0])))?;
    for side in (0..4u8).map(|quarter| about(Vector::y(), 90.0 * f32::from(quarter))) {
        world.add_body(
            Body::fixed()
                .at(side * Vector::x() * 7.0)
                .rotated(side * about(Vector::z(), 90.0))
                .collider(Collider::plane()),
        )?;
    }
    for i in 0..40 {
        let (place, size) = (Vector::from_fn(|_, _| roll(dice)), Vector::from_fn(|_, _| 1.1 + roll(dice)));
        let shapes = [Collider::cuboid(size), Collider::cylinder(size.x / 2.0, size.y), Collider::sphere(size.x / 2.0)];
        let rock = Body::fixed().at([7.0 * place.x, place.y + 0.5, 7.0 * place.z]).rotated(rotation_by(size * 5.0));
        world.add_body(rock.collider(shapes[i % 3].clone()))?;
    }
    Ok(world)
}

#[test]
fn never_enters_a_solid_or_hangs_in_the_air_or_shivers() -> Result<()> {
    let mut faults = Vec::new();
    for mut dice in 0..40 {
        let seed = dice;
        let mut world = rubble(&mut dice)?;
        let id = world.add_character(hero().at([0.0, 4.0, 0.0]))?;
        let body = world.character(id)?.body();
        for round in 0..8 {
            world.character_mut(id)?.walk([6.0 * roll(&mut dice), 0.0, 6.0 * roll(&mut dice)])?;
            if roll(&mut dice) > 0.3 {
                world.character_mut(id)?.jump(5.0)?;
            }
            let mut look = |world: &World| {
                let capsule = world.body(body)?.colliders().next().unwrap();
                let others = QueryFilter::new().exclude_body(body);
                if let Some(hit) = world.colliders().overlap(capsule.shape(), capsule.pose(), &others)? {
                    faults.push(format!("seed {seed}, round {round}: {} m deep", -hit.distance));
                }
                if world.character(id)?.velocity().xz().norm() > 18.0 {
                    faults.push(format!("seed {seed}, round {round}: thrown"));
                }
                Ok(())
            };
            watch(&mut world, 1.0, &mut look)?;
            world.character_mut(id)?.walk([0.0; 3])?;
            watch(&mut world, 3.0, &mut look)?;
            let hero = world.character(id)?;
            if !hero.is_grounded() || hero.velocity().norm() > 1e-3 {
                let (grounded, speed) = (hero.is_grounded(), hero.velocity().norm());
                faults.push(format!(
                    "seed {seed}, round {round}: grounded {grounded} at {speed} m/s, {:?}",
                    hero.hits().iter().map(|hit| hit.normal).collect::<Vec<_>>()
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

#[test]
fn walks_round_a_small_planet() -> Result<()> {
    let mut world = empty();
    world.add_body(Body::fixed().collider(Collider::sphere(5.0)))?;
    let id = world.add_character(hero().at([0.0, 5.0, 0.0]))?;
    for _ in 0..600 {
        let up = world.character(id)?.position().coords.normalize().cast::<f32>();
        let mut controls = world.character_mut(id)?;
        controls.set_up(up).and(controls.walk(up.cross(&Vector::z()) * std::f32::consts::PI))?;
        world.step(STEP)?;
        assert!(world.character(id)?.is_grounded());
    }
    near("the way from where it began", (world.character(id)?.position() - Point::new(0.0, 5.0, 0.0)).norm(), 0.0, 0.1);
    Ok(())
}

#[test]
fn wades_through_loose_things_without_being_flung() -> Result<()> {
    (0..8).try_for_each(|seed| wade(empty(), seed))
}

fn wade(mut world: World, mut dice: u64) -> Result<()> {
    floor(&mut world)?;
    for i in 0..40u8 {
        let size = 0.25 + 0.2 * roll(&mut dice);
        let shape = if i % 2 == 0 { Collider::cuboid([size; 3]) } else { Collider::sphere(size / 2.0) };
        let place = [1.0 + 0.5 * f32::from(i / 4), size / 2.0, 0.5 * f32::from(i % 4) - 0.7];
        world.add_body(Body::dynamic().at(place).collider(shape.density(300.0)))?;
    }
    let id = world.add_character(hero())?;
    world.character_mut(id)?.walk([3.0, 0.0, 0.0])?;
    watch(&mut world, 3.0, |world| {
        world.character(id).map(|hero| near("its speed", hero.velocity().xz().norm(), 0.0, 9.0))
    })?;
    near("its way", world.character(id)?.position().x, 9.0, 2.0);
    Ok(())
}
