//! Characters, vehicles, ragdolls and water.

use crate::kit::*;

#[test]
fn a_character_walks_up_a_step_jumps_and_faces_where_it_is_turned() {
    let mut game = Game::new();
    game.ground();
    let kerb = game.spawn((Collider::cuboid(10.0, 0.2, 10.0), at(6.0, 0.1, 0.0)));
    let hero = game.spawn(CharacterController::new(0.3, 1.8));
    game.edit::<CharacterInput>(hero).walk = Vec3::X * 2.0;
    game.steps(64);
    near3(game.place(hero), [2.0, 0.2, 0.0], 0.03);
    assert_eq!(game.get::<CharacterState>(hero).ground, Some(kerb));

    game.edit::<Transform>(hero).rotation = Quat::from_rotation_y(1.0);
    *game.edit::<CharacterInput>(hero) = CharacterInput { jump: Some(G / 2.0), ..default() };
    game.steps(32);
    near(game.place(hero).y, 0.2 + G / 8.0, 0.05);
    assert!(!game.get::<CharacterState>(hero).is_grounded && game.get::<CharacterInput>(hero).jump.is_none());
    near(game.get::<Transform>(hero).rotation.to_scaled_axis().y, 1.0, 1e-4);

    game.edit::<Transform>(hero).translation = Vec3::new(-5.0, 0.0, 0.0);
    game.steps(10);
    near3(game.place(hero), [-5.0, 0.0, 0.0], 0.02);
    assert_eq!(game.below(-5.0, 0.0).unwrap().entity, hero);
}

#[test]
fn a_character_stands_up_only_once_there_is_room() {
    let mut game = Game::new();
    game.ground();
    game.spawn((Collider::cuboid(2.0, 0.2, 2.0), at(2.0, 1.3, 0.0)));
    let hero = game.spawn((
        CharacterController::new(0.3, 1.8),
        CharacterInput { walk: Vec3::X * 2.0, crouch: Some(1.0), jump: None },
    ));
    game.steps(64);
    game.edit::<CharacterInput>(hero).crouch = None;
    game.steps(8);
    assert_eq!(game.get::<CharacterState>(hero).height, 1.0);
    game.steps(56);
    assert_eq!(game.get::<CharacterState>(hero).height, 1.8);
    near(game.place(hero).x, 4.0, 0.02);
}

#[test]
fn a_car_drives_steers_and_brakes_and_its_wheels_follow() {
    let mut game = Game::new();
    game.ground();
    let car = game.spawn(car(0.0, 0.0));
    let wheel = game.spawn((WheelVisual(0), ChildOf(car)));
    game.steps(64);
    near3(game.place(wheel), [-0.8, 0.33, -1.3], 0.01);
    near(game.get::<VehicleState>(car).wheels.iter().map(|wheel| wheel.load).sum(), 1200.0 * G, 120.0);

    game.edit::<VehicleInput>(car).drive = 800.0;
    game.steps(128);
    near(game.get::<VehicleState>(car).speed, 2.0 * 800.0 / 0.33 / 1200.0, 0.5);
    game.edit::<VehicleInput>(car).steer = 0.3;
    game.steps(64);
    assert!(game.place(car).x < -0.5 && game.place(car).z < -5.0, "{}", game.place(car));
    *game.edit::<VehicleInput>(car) = VehicleInput { handbrake: 6000.0, ..default() };
    game.steps(192);
    near(game.get::<VehicleState>(car).speed, 0.0, 0.02);

    game.edit::<Vehicle>(car).engine = Some((Engine::new(220.0, 650.0), Gearbox::new([13.0, 8.0])));
    *game.edit::<VehicleInput>(car) = VehicleInput { throttle: 0.5, shift: Some(-1), ..default() };
    game.steps(128);
    assert!(game.get::<VehicleState>(car).speed < -0.5 && game.census()[4] == 1);
    game.entity(car).remove::<Vehicle>();
    game.steps(64);
    near(game.place(car).y, 0.25, 0.01);
}

#[test]
fn a_slab_floats_as_archimedes_says_in_water_that_follows_its_transform() {
    let mut game = Game::new();
    let pool = game.spawn((WaterVolume::new(Vec3::ONE), at(0.0, -2.0, 0.0).with_scale(Vec3::new(20.0, 4.0, 20.0))));
    let slab = game.spawn((RigidBody::Dynamic, Collider::cuboid(2.0, 0.25, 2.0), Density(600.0), at(5.0, 0.0, 0.0)));
    game.steps(400);
    near(game.place(slab).y, 0.125 - 0.15, 0.005);
    game.edit::<Transform>(pool).translation.y += 0.2;
    game.steps(600);
    near(game.place(slab).y, 0.2 + 0.125 - 0.15, 0.005);
}

#[test]
fn a_ragdolls_bones_are_entities_that_hold_a_pose_fall_and_go_with_it() {
    let mut game = Game::new();
    game.ground();
    let doll = game.spawn((Ragdoll::humanoid(1.8, 70.0), at(3.0, 0.5, 0.0).with_scale(Vec3::splat(3.0))));
    game.entity(doll).insert(RagdollPose { rotations: Vec::new(), muscles: Muscles::new(2000.0, 50.0) });
    game.steps(1);
    let bones = game.get::<RagdollBones>(doll).clone();
    near(bones.iter().map(|(_, bone)| game.physics().body(bone).unwrap().mass()).sum(), 70.0, 0.01);
    let (head, pelvis) = (bones.get("head").unwrap(), bones.get("pelvis").unwrap());
    let start = game.place(head);
    assert!(start.y > 1.9 && start.y < 2.3 && game.get::<Name>(head).as_str() == "head", "{start}");

    game.entity(pelvis).insert((RigidBody::Kinematic, LinearVelocity(Vec3::ZERO)));
    game.steps(32);
    near3(game.place(head), start, 0.03);
    game.entity(pelvis).insert(RigidBody::Dynamic);
    game.entity(doll).remove::<RagdollPose>();
    game.push(move |forces| forces.apply_impulse(head, Vec3::Z * 10.0));
    game.steps(128);
    assert!(game.place(head).y < 0.6);

    game.entity(head).despawn();
    game.steps(1);
    assert_eq!(game.census()[..3], [14, 14, 12]);
    game.entity(doll).insert(Ragdoll::humanoid(1.0, 20.0));
    game.steps(1);
    assert!(game.census()[..3] == [15, 15, 13] && !game.exists(pelvis));
    game.entity(doll).remove::<Ragdoll>();
    game.steps(1);
    assert!(game.census()[..3] == [1, 1, 0] && !game.has::<Children>(doll));
}
