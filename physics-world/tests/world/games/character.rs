//! A capsule 0.3 m in radius and 1.8 m tall, with limits of 45° and 0.3 m, among things that stand still.

use super::*;

under_every_solver!(
    slides_along_a_wall,
    climbs_ramps_within_its_limit,
    climbs_steps_within_its_limit,
    stands_on_a_slope
);

pub fn hero() -> Character {
    Character::new(0.3, 1.8).slope_limit(45f32.to_radians()).step_height(0.3)
}

pub fn walker(world: &mut World, character: Character, velocity: [f32; 3]) -> Result<CharacterId> {
    let id = world.add_character(character)?;
    world.character_mut(id)?.walk(velocity).map(|()| id)
}

/// The same box, solid or as a mesh.
fn boxes(size: [f32; 3]) -> [Collider; 2] {
    let (vertices, triangles) = Shape::cuboid(size).unwrap().triangles();
    [Collider::cuboid(size), Collider::mesh(vertices, triangles)]
}

/// A strip of mesh through these points (x, y), 10 m wide.
pub fn strip(profile: &[[f32; 2]]) -> Collider {
    let vertices = profile.iter().flat_map(|&[x, y]| [[x, y, -5.0], [x, y, 5.0]]);
    let quads = (0..profile.len() as u32 - 1).map(|quad| 2 * quad);
    Collider::mesh(vertices, quads.flat_map(|a| [[a, a + 1, a + 3], [a, a + 3, a + 2]]))
}

fn slides_along_a_wall(empty: World) -> Result<()> {
    for (panel, out) in boxes([1.0, 3.0, 1.0]).into_iter().flat_map(|panel| [(panel.clone(), 0.0), (panel, 1e5)]) {
        let mut world = empty.clone();
        world.add_body(Body::fixed().collider(Collider::plane()))?;
        for x in -1..12 {
            world.add_body(Body::fixed().at([out + f64::from(x), 1.5, -0.81]).collider(panel.clone()))?;
        }
        let id = walker(&mut world, hero().at([out, 0.0, 0.0]), [5.0 * 0.75f32.sqrt(), 0.0, -2.5])?;
        watch(&mut world, 2.0, |world| world.character(id).map(|hero| near("speed", hero.velocity().x, 4.33, 0.04)))?;
        near("the way along the wall", world.character(id)?.position().x - out, 8.66, 0.0866);
        near("the way into it", world.character(id)?.position().z, 0.0, 0.002);
    }
    Ok(())
}

/// How high a character ends after walking toward +x and up whatever `ground` holds.
fn height_reached(empty: &World, ground: Body, speed: f32, aside: f32) -> Result<f64> {
    let mut world = empty.clone();
    floor(&mut world)?;
    world.add_body(ground)?;
    let id = walker(&mut world, hero().at([-0.7, 0.0, 0.0]), [speed, 0.0, aside * speed])?;
    watch(&mut world, 2.7 / speed, |world| {
        world.character(id).map(|hero| assert!(hero.is_grounded(), "{}", hero.position()))
    })?;
    Ok(world.character(id)?.position().y)
}

fn climbs_ramps_within_its_limit(empty: World) -> Result<()> {
    for (degrees, speed, aside) in
        [40f32, 50.0].into_iter().flat_map(|at| [(at, 1.0, 0.0), (at, 5.0, 0.0), (at, 3.0, 0.7)])
    {
        let slope = degrees.to_radians().tan();
        let [solid, shell] = boxes([20.0, 1.0, 10.0])
            .map(|ramp| Body::fixed().rotated(about(Vector::z(), degrees)).collider(ramp.at([0.0, -0.5, 0.0])));
        for ramp in [solid, shell, Body::fixed().collider(strip(&[[-3.0, 0.0], [0.0, 0.0], [9.0, 9.0 * slope]]))] {
            let (answer, tolerance) = if degrees < 45.0 { (2.0 * slope + 0.095, 0.05) } else { (0.0, 0.005) };
            let what = format!("the height on {degrees}° at {speed} m/s");
            near(&what, height_reached(&empty, ramp, speed, aside)?, answer.into(), tolerance);
        }
    }
    Ok(())
}

fn climbs_steps_within_its_limit(empty: World) -> Result<()> {
    for (rise, speed, aside) in [0.25, 0.35].into_iter().flat_map(|at| [(at, 0.5, 0.0), (at, 8.0, 0.0), (at, 3.0, 1.0)])
    {
        let [solid, shell] = boxes([10.0, rise, 10.0]).map(|step| step.at([5.0, rise / 2.0, 0.0]));
        for step in [solid, shell, strip(&[[-3.0, 0.0], [0.0, 0.0], [0.0, rise], [9.0, rise]])] {
            let height = height_reached(&empty, Body::fixed().collider(step), speed, aside)?;
            near(
                &format!("the height after {rise} m at {speed} m/s"),
                height,
                if rise < 0.3 { 0.25 } else { 0.0 },
                0.002,
            );
        }
    }
    Ok(())
}

fn stands_on_a_slope(empty: World) -> Result<()> {
    for slab in boxes([10.0, 1.0, 10.0]) {
        let mut world = empty.clone();
        world.add_body(Body::fixed().rotated(about(Vector::z(), 30.0)).collider(slab.at([0.0, -0.5, 0.0])))?;
        let id = world.add_character(hero().at([0.0, 0.1, 0.0]))?;
        run(&mut world, 0.5)?;
        let start = world.character(id)?.position();
        run(&mut world, 10.0)?;
        near("the drift", (world.character(id)?.position() - start).norm(), 0.0, 0.001);
        near("the drift since it landed", start.x, 0.0, 0.001);
    }
    Ok(())
}

#[test]
fn keeps_to_stairs_both_ways_whichever_way_is_up() -> Result<()> {
    for turn in [Rotation::identity(), about(Vector::new(0.6, 0.0, 0.8), 110.0), about(Vector::x(), 180.0)] {
        let mut world = empty();
        let treads =
            (0..8u8).map(f32::from).map(|i| Collider::cuboid([8.0, 0.2, 4.0]).at([5.0 + 0.3 * i, 0.1 + 0.2 * i, 0.0]));
        world.add_body(treads.fold(Body::fixed().rotated(turn).collider(Collider::plane()), Body::collider))?;
        let id = world.add_character(hero().up(turn * Vector::y()))?;
        for (speed, end) in [(3.0, [6.0, 1.6]), (-3.0, [0.0, 0.0])] {
            world.character_mut(id)?.walk(turn * Vector::x() * speed)?;
            watch(&mut world, 2.0, |world| world.character(id).map(|hero| assert!(hero.is_grounded())))?;
            let place = Pose::new([0.0; 3], turn).to_local(world.character(id)?.position());
            near("the way", place.x, end[0], 0.15);
            near("the height", place.y, end[1], 0.002);
        }
    }
    Ok(())
}

#[test]
fn jumps_as_a_stone_flies_and_slides_off_what_is_too_steep() -> Result<()> {
    let mut world = empty();
    floor(&mut world)?;
    let (id, mut top) = (world.add_character(hero())?, 0f64);
    world.character_mut(id)?.jump(4.0)?;
    watch(&mut world, 1.0, |world| world.character(id).map(|hero| top = top.max(hero.position().y)))?;
    near("the jump's height", top, 8.0 / G, 0.002);
    assert!(world.character(id)?.is_grounded());

    world.add_body(Body::fixed().at([5.0, 0.0, 0.0]).rotated(about(Vector::z(), 60.0)).collider(Collider::plane()))?;
    world.character_mut(id)?.teleport([6.0, 3.0, 0.0])?;
    run(&mut world, 2.0)?;
    near("the height", world.character(id)?.position().y, 0.0, 0.002);
    assert!(world.character(id)?.is_grounded());
    Ok(())
}

#[test]
fn crouches_under_a_beam_and_stands_only_where_there_is_room() -> Result<()> {
    let mut world = empty();
    floor(&mut world)?;
    block(&mut world, [2.0, 1.7, 0.0], [2.0, 1.0, 4.0])?;
    let id = walker(&mut world, hero(), [2.0, 0.0, 0.0])?;
    run(&mut world, 1.0)?;
    near("the place at the beam", world.character(id)?.position().x, 0.69, 0.002);
    assert!(world.character_mut(id)?.set_height(1.0)?);
    run(&mut world, 0.5)?;
    assert!(!world.character_mut(id)?.set_height(1.8)?);
    run(&mut world, 1.0)?;
    assert!(world.character_mut(id)?.set_height(1.8)?);
    near("the place past it", world.character(id)?.position().x, 3.69, 0.002);
    Ok(())
}

#[test]
fn gets_out_of_overlap_and_rests_in_a_corner() -> Result<()> {
    let mut world = empty();
    floor(&mut world)?;
    block(&mut world, [1.0, 2.0, 0.0], [2.0, 4.0, 20.0])?;
    let id = world.add_character(hero().at([0.1, -0.2, 0.0]))?;
    run(&mut world, 0.1)?;
    near("the way out", (world.character(id)?.position() - Point::new(-0.31, 0.0, 0.0)).norm(), 0.0, 0.003);

    let slant = Body::fixed().at([0.0, 2.0, 4.0]).rotated(about(Vector::y(), 30.0));
    world.add_body(slant.collider(Collider::cuboid([0.1, 4.0, 20.0])))?;
    world.character_mut(id)?.walk([0.5, 0.0, 4.0])?;
    run(&mut world, 2.0)?;
    watch(&mut world, 1.0, |world| {
        world.character(id).map(|hero| near("the jitter", hero.velocity().norm(), 0.0, 1e-3))
    })
}

#[test]
fn meets_sensors_and_other_characters() -> Result<()> {
    let mut world = empty();
    floor(&mut world)?;
    world.add_body(Body::fixed().at([-1.0, 1.0, 0.0]).collider(Collider::sphere(0.2).sensor(true)))?;
    let pair = [-2.0, 2.0].map(|x| walker(&mut world, hero().at([x, 0.0, 0.0]), [-x, 0.0, 0.0]).unwrap());
    let mut events = Vec::new();
    watch(&mut world, 2.0, |world| Ok(events.extend_from_slice(world.events())))?;
    assert!(events.iter().any(|event| matches!(event, Event::SensorBegin(_))), "{events:?}");
    near("the gap", world.character(pair[1])?.position().x - world.character(pair[0])?.position().x, 0.6, 0.04);
    Ok(())
}

#[test]
fn refuses_bad_input_and_goes_with_its_body() -> Result<()> {
    let mut world = empty();
    for bad in [Character::new(0.3, 0.5), hero().up([0.0; 3]), hero().slope_limit(45.0), hero().mass(f32::NAN)] {
        assert!(world.add_character(bad).is_err() && world.body_count() == 0);
    }
    let id = world.add_character(hero())?;
    assert!(world.character_mut(id)?.walk([f32::NAN; 3]).is_err());
    world.remove_body(world.character(id)?.body())?;
    assert!(world.character(id).is_err());
    world.step(STEP)
}
