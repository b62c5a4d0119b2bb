//! A character of 80 kg meets bodies, water and cloth with its own mass and strength.

use super::character::{hero, walker};
use super::*;

under_every_solver!(
    shares_the_momentum_of_what_hits_it,
    jumps_through_what_is_light_and_not_through_what_is_held,
    is_knocked_back_and_slides_to_a_stop,
    is_pushed_by_a_wall_of_any_speed,
    kicks_pebbles_no_faster_than_it_walks,
    pushes_with_its_strength_through_a_light_crate,
    sinks_a_light_raft_by_its_weight,
    a_raft_recoils_when_it_starts_and_stops,
    floats_and_swims,
    sleeps_afloat_until_it_is_stirred,
    holds_a_body_that_pins_it_to_a_wall,
    takes_its_share_of_a_sled_s_momentum,
    steps_onto_a_light_box_that_cannot_move,
    stands_on_a_trampoline,
    sleeps_and_falls_when_its_floor_goes,
);

fn shares_the_momentum_of_what_hits_it(empty: World) -> Result<()> {
    for (mass, speed) in [(1200.0, 20.0), (80.0, 6.0), (20e3, 3.0)] {
        let mut world = empty.clone();
        floor(&mut world)?;
        let id = world.add_character(hero().strength(0.0).gravity(0.0))?;
        let car = Body::dynamic().at([-2.6, 0.9, 0.0]).mass(mass).velocity([speed, 0.0, 0.0]).gravity_scale(0.0);
        let car = world.add_body(car.collider(Collider::cuboid([4.0, 0.8, 1.8])))?;
        run(&mut world, 0.3)?;
        let speeds = [world.body(car)?.velocity().x, world.character(id)?.velocity().x];
        let whole = f64::from(mass * speed);
        near("the momentum", mass * speeds[0] + 80.0 * speeds[1], whole, 1e-3 * whole);
        // Under `penalty` no blow is quite dead.
        let bounce = if world.solver().kind() == "penalty" { 0.3 } else { 0.02 };
        near("the speed of parting", speeds[1] - speeds[0], 0.0, bounce * f64::from(speed));
    }
    Ok(())
}

fn jumps_through_what_is_light_and_not_through_what_is_held(empty: World) -> Result<()> {
    for (mass, has_ceiling, answer) in [(0.05, false, 4.5 * 4.5 / 2.0 / G), (5.0, true, 0.19)] {
        let mut world = empty.clone();
        floor(&mut world)?;
        let lid = Body::dynamic().at([0.0, 2.1, 0.0]).mass(mass).gravity_scale(0.0);
        world.add_body(lid.collider(Collider::cuboid([0.5, 0.2, 0.5])))?;
        if has_ceiling {
            block(&mut world, [0.0, 2.7, 0.0], [4.0, 1.0, 4.0])?;
        }
        let (id, mut top) = (world.add_character(hero())?, 0f64);
        world.character_mut(id)?.jump(4.5)?;
        watch(&mut world, 1.0, |world| world.character(id).map(|hero| top = top.max(hero.position().y)))?;
        near("the jump's height", top, answer, 0.03);
        assert!(world.character(id)?.is_grounded());
    }
    Ok(())
}

fn is_knocked_back_and_slides_to_a_stop(empty: World) -> Result<()> {
    for through_body in [false, true] {
        let mut world = empty.clone();
        floor(&mut world)?;
        let id = world.add_character(hero())?;
        run(&mut world, 1.0)?;
        match (through_body, world.character(id)?.body()) {
            (true, body) => world.body_mut(body)?.apply_impulse([400.0, 0.0, 0.0])?,
            _ => world.character_mut(id)?.apply_impulse([400.0, 0.0, 0.0])?,
        }
        watch(&mut world, 1.0, |world| world.character(id).map(|hero| assert!(hero.is_grounded())))?;
        near("the slide", world.character(id)?.position().x, 25.0 / 2.0 / G, 0.05);
        near("the speed", world.character(id)?.velocity().norm(), 0.0, 1e-3);
    }
    Ok(())
}

fn is_pushed_by_a_wall_of_any_speed(empty: World) -> Result<()> {
    for speed in [0.2, 8.0, 40.0] {
        let mut world = empty.clone();
        floor(&mut world)?;
        let wall = Body::kinematic().at([-0.5, 1.01, 0.0]).velocity([speed, 0.0, 0.0]);
        let wall = world.add_body(wall.collider(Collider::cuboid([0.1, 2.0, 4.0])))?;
        let id = world.add_character(hero())?;
        // The springs of `penalty` give by the speed over their rate.
        let most = if world.solver().kind() == "penalty" { 0.02 + speed / 300.0 } else { 0.03 };
        watch(&mut world, 1.5, |world| {
            let sunk = world.body(wall)?.position().x + 0.35 - world.character(id)?.position().x;
            Ok(assert!(sunk < most, "it is {sunk} m in the wall at {speed} m/s"))
        })?;
    }
    Ok(())
}

fn kicks_pebbles_no_faster_than_it_walks(empty: World) -> Result<()> {
    for (radius, aside) in [(0.02, 0.0), (0.04, 0.05), (0.07, 0.0), (0.07, 0.15), (0.15, 0.1)] {
        let mut world = empty.clone();
        floor(&mut world)?;
        let pebble = Body::dynamic().at([1.0, radius, aside]).mass(0.2).collider(Collider::sphere(radius));
        let pebble = world.add_body(pebble)?;
        let id = walker(&mut world, hero(), [2.0, 0.0, 0.0])?;
        watch(&mut world, 1.5, |world| {
            let speed = world.body(pebble)?.velocity().norm();
            Ok(assert!(speed < 3.0, "a pebble of {radius} m has {speed} m/s"))
        })?;
        near("the character's way", world.character(id)?.position().x, 3.0, 0.15);
    }
    Ok(())
}

fn pushes_with_its_strength_through_a_light_crate(empty: World) -> Result<()> {
    for strength in [300.0, 900.0] {
        let mut world = empty.clone();
        floor(&mut world)?;
        let crate_at = |x: f32, mass: f32| {
            Body::dynamic().at([x, 0.5, 0.0]).mass(mass).collider(Collider::cuboid([1.0, 1.0, 2.0]).friction(0.0))
        };
        world.add_body(crate_at(0.81, 10.0))?;
        let heavy = world.add_body(crate_at(1.81, 910.0))?;
        let id = walker(&mut world, hero().strength(strength), [4.0, 0.0, 0.0])?;
        run(&mut world, 2.0)?;
        let answer = f64::from(strength) * 2.0 / 1000.0;
        near("the heavy crate's speed", world.body(heavy)?.velocity().x, answer, 0.05 * answer);
        world.character_mut(id)?.walk([0.0; 3])?;
        watch(&mut world, 0.5, |world| world.character(id).map(|hero| assert!(hero.velocity().x > -0.05)))?;
        near("its speed once it has let go", world.character(id)?.velocity().x, 0.0, 1e-3);
    }
    Ok(())
}

fn holds_a_body_that_pins_it_to_a_wall(mut world: World) -> Result<()> {
    floor(&mut world)?;
    block(&mut world, [0.81, 2.0, 0.0], [1.0, 4.0, 10.0])?;
    world.add_character(hero())?;
    let ram = Body::dynamic().at([-1.0, 0.9, 0.0]).mass(300.0).gravity_scale(0.0).angular_factor([0.0; 3]);
    let ram = world.add_body(ram.velocity([2.0, 0.0, 0.0]).collider(Collider::cuboid([1.0, 1.0, 3.0])))?;
    world.body_mut(ram)?.set_constant_force([2000.0, 0.0, 0.0])?;
    run(&mut world, 3.0)?;
    near("the ram's place", world.body(ram)?.position().x, 0.31 - 0.6 - 0.5, 0.005);
    Ok(())
}

fn takes_its_share_of_a_sled_s_momentum(mut world: World) -> Result<()> {
    world.add_body(Body::fixed().at([0.0, -0.2, 0.0]).collider(Collider::plane().friction(0.0)))?;
    let sled =
        world.add_body(Body::dynamic().at([0.0, -0.1, 0.0]).mass(20.0).collider(Collider::cuboid([4.0, 0.2, 4.0])))?;
    let id = world.add_character(hero())?;
    run(&mut world, 0.3)?;
    world.body_mut(sled)?.apply_impulse([100.0, 0.0, 0.0])?;
    run(&mut world, 1.0)?;
    near("the sled's speed", world.body(sled)?.velocity().x, 1.0, 0.01);
    near("the character's", world.character(id)?.velocity().x, 1.0, 0.01);
    Ok(())
}

fn steps_onto_a_light_box_that_cannot_move(mut world: World) -> Result<()> {
    floor(&mut world)?;
    block(&mut world, [4.5, 0.1, 0.0], [6.0, 0.2, 4.0])?;
    world.add_body(Body::dynamic().at([1.25, 0.1, 0.0]).mass(2.0).collider(Collider::cuboid([0.5, 0.2, 2.0])))?;
    let id = walker(&mut world, hero(), [2.0, 0.0, 0.0])?;
    run(&mut world, 2.0)?;
    near("the way", world.character(id)?.position().x, 4.0, 0.3);
    Ok(())
}

fn pond(world: &mut World) -> Result<WaterId> {
    world.add_water(Water::new([40.0, 10.0, 40.0]).at([0.0, -5.0, 0.0]))
}

fn sinks_a_light_raft_by_its_weight(mut world: World) -> Result<()> {
    pond(&mut world)?;
    let raft =
        world.add_body(Body::dynamic().at([0.0, 0.1, 0.0]).mass(2.0).collider(Collider::cuboid([2.0, 0.2, 2.0])))?;
    let id = world.add_character(hero().at([0.0, 0.5, 0.0]))?;
    run(&mut world, 6.0)?;
    near("the draught", 0.1 - world.body(raft)?.position().y, 82.0 / 4000.0, 0.001);
    near("the character's height", world.character(id)?.position().y, 0.2 - 82.0 / 4000.0, 0.01);
    Ok(())
}

fn a_raft_recoils_when_it_starts_and_stops(empty: World) -> Result<()> {
    for (mass, pace) in [(40.0, 1.0), (240.0, 3.0), (8000.0, 5.0)] {
        let mut world = empty.clone();
        let raft =
            Body::dynamic().at([0.0, -0.1, 0.0]).mass(mass).linear_factor([1.0, 0.0, 1.0]).angular_factor([0.0; 3]);
        let raft = world.add_body(raft.collider(Collider::cuboid([20.0, 0.2, 4.0])))?;
        let id = world.add_character(hero())?;
        run(&mut world, 0.2)?;
        for pace in [pace, -pace, 0.0] {
            world.character_mut(id)?.walk([pace, 0.0, 0.0])?;
            run(&mut world, 0.1)?;
            let [own, recoil] = [world.character(id)?.velocity().x, world.body(raft)?.velocity().x];
            near("its pace over the raft", own - recoil, pace.into(), 0.01);
            near("the recoil", recoil, f64::from(-pace * 80.0 / (80.0 + mass)), 0.01);
        }
    }
    Ok(())
}

fn floats_and_swims(mut world: World) -> Result<()> {
    pond(&mut world)?;
    block(&mut world, [0.0, -3.5, 0.0], [40.0, 1.0, 40.0])?;
    let id = walker(&mut world, hero().at([0.0, -3.0, 0.0]), [1.0, 0.0, 0.0])?;
    run(&mut world, 12.0)?;
    // A tenth of the capsule is dry, which is a cap 0.257 m high.
    near("the head's height", world.character(id)?.position().y + 1.81, 0.257, 0.02);
    near("the way", world.character(id)?.position().x, 12.0, 0.1);
    Ok(())
}

fn sleeps_afloat_until_it_is_stirred(mut afloat: World) -> Result<()> {
    let water = pond(&mut afloat)?;
    let id = afloat.add_character(hero().at([0.0, -1.0, 0.0]))?;
    afloat.character_mut(id)?.apply_impulse([40.0, 0.0, 0.0])?;
    run(&mut afloat, 20.0)?;
    let (body, rest) = (afloat.character(id)?.body(), afloat.character(id)?.position());
    assert!(afloat.body(body)?.is_asleep());
    near("the head's height", rest.y + 1.81, 0.257, 0.02);

    let way_after = |seconds: f32, change: &dyn Fn(&mut World) -> Result<()>| -> Result<_> {
        let mut world = afloat.clone();
        change(&mut world).and_then(|()| run(&mut world, seconds))?;
        Ok(world.character(id)?.position() - rest)
    };
    near("its drift", way_after(5.0, &|_| Ok(()))?.norm(), 0.0, 0.0);
    near("its swim", way_after(1.0, &|world| world.character_mut(id)?.walk([1.0, 0.0, 0.0]))?.x, 1.0, 0.02);
    near("its jump", way_after(STEP, &|world| world.character_mut(id)?.jump(3.0))?.y, 0.05, 0.003);
    near("its fall", way_after(1.0, &|world| world.remove_water(water))?.y, -G / 2.0, 0.2);
    let tide = |world: &mut World| world.modify_water(water, |water| water.at([0.0, -4.5, 0.0]));
    near("its rise with the tide", way_after(20.0, &tide)?.y, 0.5, 0.005);
    let current = |world: &mut World| world.modify_water(water, |water| water.flow([0.02, 0.0, 0.0]));
    near("its way in a slow current", way_after(20.0, &current)?.x, 0.39, 0.02);
    Ok(())
}

#[test]
fn rises_from_its_sleep_under_water_once_it_has_gravity() -> Result<()> {
    let mut world = empty();
    pond(&mut world)?;
    let id = world.add_character(hero().gravity(0.0).at([0.0, -3.0, 0.0]))?;
    run(&mut world, 2.0)?;
    assert!(world.body(world.character(id)?.body())?.is_asleep());
    world.character_mut(id)?.modify(|character| character.gravity(9.81))?;
    run(&mut world, 15.0)?;
    Ok(near("the head's height", world.character(id)?.position().y + 1.81, 0.257, 0.02))
}

fn stands_on_a_trampoline(mut world: World) -> Result<()> {
    let sheet = physics_world::SoftBody::grid([-1.5, 0.0, -1.5], [3.0, 0.0, 0.0], [0.0, 0.0, 3.0], [10, 10])?;
    let sheet = world.add_soft_body(sheet.mass(20.0).damping(5.0))?;
    let rim = (0..121).filter(|vertex| [vertex % 11, vertex / 11].iter().any(|place| place % 10 == 0));
    rim.into_iter().try_for_each(|vertex| world.soft_body_mut(sheet)?.pin(vertex))?;
    let id = world.add_character(hero().at([0.3, 0.1, 0.0]))?;
    run(&mut world, 4.0)?;
    let hero = world.character(id)?;
    assert!(hero.is_grounded() && hero.position().y > -0.6, "{}", hero.position());
    near("its place", hero.position().x, 0.3, 0.1);
    Ok(())
}

fn sleeps_and_falls_when_its_floor_goes(mut world: World) -> Result<()> {
    let ground = floor(&mut world)?;
    let id = world.add_character(hero())?;
    run(&mut world, 1.0)?;
    assert!(world.body(world.character(id)?.body())?.is_asleep());
    world.remove_body(ground)?;
    run(&mut world, 1.0)?;
    near("the fall", world.character(id)?.position().y, -G / 2.0, 0.01);
    Ok(())
}
