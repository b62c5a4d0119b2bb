//! Joints as entities.

use crate::kit::*;

#[test]
fn a_motor_turns_a_door_to_its_limit_and_an_edit_keeps_the_angle() {
    let mut game = Game::new();
    let door = game.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 2.0, 0.05), Mass(20.0), at(0.5, 0.0, 0.0)));
    let hinge =
        game.spawn((Joint::new(None, door, Hinge::new(Vec3::ZERO, Vec3::Y).limits(0.0..=1.0)), JointState::default()));
    for (speed, steps, angle) in [(1.0, 32, 0.5), (2.0, 64, 1.0)] {
        assert!(game.edit::<Joint>(hinge).modify(|hinge: Hinge| hinge.motor(Motor::speed(speed, 1e4))));
        game.steps(steps);
        near(game.get::<JointState>(hinge).position, angle, 0.02);
        near3(game.place(door), Quat::from_rotation_y(angle) * Vec3::X * 0.5, 0.02);
    }
    near(game.get::<JointState>(hinge).force.y, 20.0 * G, 2.0);
    assert!(!game.edit::<Joint>(hinge).modify(|ball: Ball| ball));
}

#[test]
fn a_joint_breaks_once_and_is_mended() {
    let mut game = Game::new();
    game.record::<JointBroken>();
    let load = game.spawn((ball(0.0, 0.0, 0.0), Mass(10.0)));
    let joint = game.spawn(Joint::new(None, load, Ball::new(Vec3::Y)).break_force(150.0));
    game.entity(joint).observe(|it: On<JointBroken>, mut commands: Commands| {
        _ = commands.entity(it.entity).insert(Name::new("heard"))
    });
    game.steps(10);
    assert!(!game.has::<Broken>(joint));
    game.edit::<Mass>(load).0 = 20.0;
    game.steps(10);
    assert!(game.has::<Broken>(joint) && game.has::<Name>(joint) && game.place(load).y < -0.05);
    assert_eq!(game.take::<JointBroken>().len(), 1);

    game.edit::<Joint>(joint).break_force = f32::INFINITY;
    game.entity(joint).remove::<Broken>();
    game.steps(64);
    near(game.place(load).y, 0.0, 0.01);
}

#[test]
fn a_joint_waits_for_its_body_outlasts_a_rebuild_of_it_and_goes_with_it() {
    let mut game = Game::new();
    let [load, other] = [at(0.0, 0.0, 0.0), at(3.0, 0.0, 0.0)].map(|place| game.spawn(place));
    let joint = game.spawn((Name::new("rope"), Joint::new(None, load, Distance::new(Vec3::Y, Vec3::ZERO))));
    game.steps(3);
    let [warning] = &game.errors()[..] else { panic!() };
    assert!(warning.starts_with("rope") && warning.contains("waits"), "{warning}");
    for _ in 0..2 {
        game.entity(load).insert((RigidBody::Dynamic, Mass(1.0)));
        game.steps(30);
        near(game.place(load).y, 0.0, 0.005);
        game.entity(load).remove::<RigidBody>();
        game.steps(1);
        assert_eq!(game.census()[2], 0);
    }
    game.entity(load).insert(RigidBody::Dynamic);
    game.entity(other).insert((RigidBody::Dynamic, Mass(1.0), Joint::new(load, other, Weld::new(Vec3::X))));
    game.steps(1);
    assert_eq!(game.census()[2], 2);
    game.entity(load).despawn();
    game.steps(1);
    assert!(!game.exists(joint) && game.exists(other) && !game.has::<Joint>(other));
    assert_eq!((game.census()[2], game.physics().tracked_count()), (0, 1));
}

#[test]
fn a_joint_on_a_collider_follows_it_to_another_body() {
    let mut game = Game::new();
    let [first, second] = [0.0, 5.0].map(|x| game.spawn(ball(x, 0.0, 0.0)));
    let part = game.spawn((Collider::sphere(0.1), ChildOf(first)));
    let joint = game.spawn(Joint::new(None, part, Ball::new(Vec3::ZERO)));
    game.steps(2);
    game.entity(part).insert(ChildOf(second));
    game.steps(2);
    let physics = game.physics();
    assert_eq!(physics.world().joint(physics.joint_id(joint).unwrap()).unwrap().bodies()[1], physics.body_id(second));
}
