//! Blasts.

use super::*;

under_every_solver!(throws_sleepers_by_the_area_that_they_show);

fn throws_sleepers_by_the_area_that_they_show(mut world: World) -> Result<()> {
    world.set_gravity([0.0; 3])?;
    let mut add =
        |at: [f32; 3], collider| world.add_body(Body::dynamic().at(at).mass(100.0).asleep(true).collider(collider));
    let cube = add([2.5, 0.0, 0.0], Collider::cuboid([1.0, 2.0, 1.0]))?;
    let ball = add([0.0, 2.0, 0.0], Collider::sphere(1.0))?;
    let sheltered = add([-3.0, 0.0, 0.0], Collider::sphere(0.5))?;
    let far = add([0.0, -5.0, 0.0], Collider::sphere(0.5))?;
    block(&mut world, [-2.0, 0.0, 0.0], [0.2, 3.0, 3.0])?;
    assert_eq!(world.explode(Explosion::new([0.0; 3], 4.0, 1000.0))?.len(), 2);
    run(&mut world, 1.0)?;
    near("the cube's way", world.body(cube)?.position().x - 2.5, 10.0, 0.001);
    near("the ball's way", world.body(ball)?.position().y - 2.0, 7.5 * std::f64::consts::PI, 0.001);
    assert!(world.body(sheltered)?.is_asleep() && world.body(far)?.is_asleep());
    world.explode(Explosion::new([0.0; 3], 4.0, 1000.0).shielding(false))?;
    assert!(world.body(sheltered)?.velocity().x < -1.0);
    Ok(())
}

#[test]
fn throws_a_character_and_refuses_bad_input() -> Result<()> {
    let mut world = empty();
    floor(&mut world)?;
    let id = world.add_character(Character::new(0.3, 1.8).at([1.0, 0.0, 0.0]))?;
    assert!(world.explode(Explosion::new([0.0; 3], 0.0, 1.0)).is_err());
    let impulse = world.explode(Explosion::new([0.0, 0.1, 0.0], 4.0, 600.0))?[0].1.cast::<f64>() / 80.0;
    run(&mut world, 2.0)?;
    let (flight, slide) = (2.0 * impulse.x * impulse.y / G, impulse.x * impulse.x / (2.0 * G));
    near(
        "the length of its flight and its slide",
        world.character(id)?.position().x - 1.0,
        flight + slide,
        impulse.x * f64::from(STEP),
    );
    Ok(())
}
