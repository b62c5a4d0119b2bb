//! Rigid bodies and their components.

use bevy::ecs::entity_disabling::Disabled;

use crate::kit::*;

#[test]
fn a_ball_comes_to_rest_and_sleeps_under_every_solver() {
    for solver in SOLVERS {
        let mut game = Game::with(plugin(), |app| _ = app.insert_resource(Solver(SolverConfig::named(solver))));
        game.ground();
        let ball = game.spawn(ball(0.0, 2.0, 0.0));
        game.steps(200);
        assert_eq!(game.physics().world().solver().kind(), solver);
        near3(game.place(ball), [0.0, 0.5, 0.0], 0.005);
        assert!(game.has::<Sleeping>(ball) && game.get::<LinearVelocity>(ball).0 == Vec3::ZERO, "{solver}");
    }
}

#[test]
fn the_solver_and_gravity_change_while_a_stack_stands() {
    let mut game = Game::new();
    game.ground();
    let top = (0..3).map(|level| game.spawn((cube(0.0, 0.5 + level as f32, 0.0), SleepingDisabled))).last().unwrap();
    for solver in SOLVERS {
        game.world_mut().resource_mut::<Solver>().0 = SolverConfig::named(solver);
        game.steps(20);
        assert_eq!(game.physics().world().solver().kind(), solver);
        near3(game.place(top), [0.0, 2.5, 0.0], 0.02);
    }
    game.insert_resource(Gravity(Vec3::Y * 2.0));
    game.steps(64);
    near(game.get::<LinearVelocity>(top).y, 2.0, 0.2);
}

#[test]
fn free_flight_is_exact_and_follows_the_settings() {
    let mut game = Game::new();
    let thrown = game.spawn((ball(0.0, 0.0, 0.0), LinearVelocity(Vec3::X * 3.0), AngularVelocity(Vec3::Y)));
    let light = game.spawn((ball(0.0, 0.0, 10.0), GravityScale(0.5)));
    let pushed = game.spawn((ball(0.0, 0.0, 20.0), Mass(2.0), ConstantForce(Vec3::X * 4.0), LockedAxes::PLANE));
    let damped = game.spawn((ball(0.0, 0.0, 30.0), GravityScale(0.0), LinearVelocity(Vec3::X), LinearDamping(1.0)));
    game.edit::<ConstantForce>(pushed).z = 100.0;
    game.steps(64);
    near3(game.place(thrown), [3.0, -G / 2.0, 0.0], 1e-3);
    near(game.get::<Transform>(thrown).rotation.angle_between(Quat::from_rotation_y(1.0)), 0.0, 2e-3);
    near3(game.place(light), [0.0, -G / 4.0, 10.0], 1e-3);
    near3(game.place(pushed), [1.0, -G / 2.0, 20.0], 1e-3);
    near(game.get::<LinearVelocity>(damped).x, (-1.0f32).exp(), 1e-3);

    game.entity(light).remove::<GravityScale>();
    game.edit::<LinearVelocity>(light).0 = Vec3::ZERO;
    game.steps(64);
    near(game.get::<LinearVelocity>(light).y, -G, 1e-3);
}

#[test]
fn mass_comes_from_the_colliders_unless_it_is_given() {
    let mut game = Game::new();
    let body = game.spawn((cube(0.0, 0.0, 0.0), Density(500.0)));
    let mass = |game: &mut Game| {
        game.steps(1);
        game.physics().body(body).unwrap().mass_properties()
    };
    near(mass(&mut game).mass() as f32, 500.0, 1e-3);
    game.entity(body).insert((Mass(6.0), CenterOfMass(Vec3::X * 0.25)));
    let given = mass(&mut game);
    assert_eq!((given.mass(), given.centre().x), (6.0, 0.25));
    near(given.inertia()[(0, 0)] as f32, 1.0, 1e-5);
    game.entity(body).insert(Collider::cuboid(2.0, 2.0, 2.0));
    near(mass(&mut game).inertia()[(0, 0)] as f32, 4.0, 1e-5);
    game.entity(body).remove::<(Mass, CenterOfMass)>();
    near(mass(&mut game).mass() as f32, 4000.0, 1e-2);
}

#[test]
fn forces_and_impulses_reach_a_body_that_was_only_just_spawned() {
    let mut game = Game::new();
    let body = game.spawn((ball(0.0, 0.0, 0.0), Mass(2.0), AngularInertia(Vec3::splat(0.5)), GravityScale(0.0)));
    game.push(move |forces| {
        forces.apply_impulse_at(body, Vec3::X * 4.0, Vec3::Y);
        forces.apply_force(body, Vec3::Z * 128.0);
    });
    game.steps(3);
    near3(game.get::<LinearVelocity>(body).0, [2.0, 0.0, 1.0], 1e-4);
    near3(game.get::<AngularVelocity>(body).0, [0.0, 0.0, -8.0], 1e-3);
}

#[test]
fn a_kinematic_body_that_its_transform_moves_carries_its_load_and_then_stops() {
    let mut game = Game::new();
    let deck = game.spawn((RigidBody::Kinematic, Collider::cuboid(4.0, 1.0, 4.0), at(0.0, -0.5, 0.0)));
    let load = game.spawn(cube(0.0, 0.5, 0.0));
    game.steps(5);
    for _ in 0..128 {
        game.edit::<Transform>(deck).translation.x += 0.5 * STEP;
        game.steps(1);
    }
    near(game.get::<LinearVelocity>(deck).x, 0.5, 1e-3);
    near(game.place(load).x, 1.0, 0.05);
    game.steps(2);
    assert_eq!((game.place(deck).x, game.get::<LinearVelocity>(deck).0), (1.0, Vec3::ZERO));

    game.edit::<Position>(deck).x = 50.0;
    game.edit::<LinearVelocity>(deck).0 = Vec3::Z;
    game.steps(64);
    near3(game.place(deck), [50.0, -0.5, 1.0], 1e-4);
    assert!(game.place(load).x < 2.0);
}

#[test]
fn a_body_changes_its_kind_sleeps_and_is_disabled_by_components() {
    let mut game = Game::new();
    let body = game.spawn((RigidBody::Static, Collider::sphere(0.5)));
    let falls = |game: &mut Game| {
        let before = game.get::<Transform>(body).translation.y;
        game.steps(4);
        game.get::<Transform>(body).translation.y < before
    };
    assert!(!falls(&mut game));
    game.entity(body).insert(RigidBody::Dynamic);
    assert!(falls(&mut game));
    game.entity(body).insert(Sleeping);
    assert!(!falls(&mut game));
    game.entity(body).remove::<Sleeping>();
    assert!(falls(&mut game));
    game.entity(body).insert(RigidBodyDisabled);
    assert!(!falls(&mut game) && game.below(0.0, 0.0).is_none());
    game.entity(body).remove::<RigidBodyDisabled>().insert(Disabled);
    assert!(!falls(&mut game));
    game.entity(body).remove::<Disabled>();
    assert!(falls(&mut game));
    game.entity(body).remove::<RigidBody>();
    assert!(!falls(&mut game) && game.below(0.0, 0.0).is_some());
    game.entity(body).insert(RigidBody::Dynamic);
    game.insert_resource(PhysicsPaused(true));
    assert!(!falls(&mut game));
    game.insert_resource(PhysicsPaused(false));
    assert!(falls(&mut game));
}

#[test]
fn a_sleeper_falls_when_its_ground_is_moved_or_despawned() {
    for is_despawned in [false, true] {
        let mut game = Game::new();
        let (ground, ball) = (game.ground(), game.spawn(ball(0.0, 0.5, 0.0)));
        game.steps(80);
        assert!(game.has::<Sleeping>(ball));
        if is_despawned {
            game.entity(ground).despawn();
        } else {
            game.edit::<Transform>(ground).translation.y = -50.0;
        }
        game.steps(64);
        assert!(!game.has::<Sleeping>(ball));
        near(game.place(ball).y, 0.5 - G / 2.0, 0.2);
    }
}

#[test]
fn nothing_at_rest_is_written_and_a_write_of_the_same_value_wakes_nothing() {
    #[derive(Resource, Default)]
    struct Written(usize);
    type Touched = Or<(Changed<Transform>, Changed<Position>, Changed<LinearVelocity>)>;
    let mut game = Game::with(plugin(), |app| {
        app.init_resource::<Written>();
        app.add_systems(Last, |touched: Query<(), Touched>, mut written: ResMut<Written>| {
            written.0 = touched.iter().count()
        });
    });
    let ground = game.ground();
    let turned = at(3.3, 0.0, 0.1).with_rotation(Quat::from_rotation_y(0.7)).with_scale(Vec3::splat(1.3));
    let parent = game.spawn(turned);
    let bodies = [game.spawn(cube(0.1, 0.5, 0.0)), game.spawn((cube(0.0, 0.5, 0.0), ChildOf(parent)))];
    game.steps(100);
    assert_eq!(game.world().resource::<Written>().0, 0);
    for entity in [ground, parent, bodies[0], bodies[1]] {
        game.edit::<Transform>(entity).set_changed();
    }
    game.edit::<LinearVelocity>(bodies[0]).set_changed();
    game.edit::<Position>(bodies[1]).set_changed();
    game.steps(1);
    assert_eq!(game.physics().world().stats().awake_bodies, 0);
}

#[test]
fn friction_restitution_and_layers_act() {
    let mut game = Game::new();
    game.spawn((Collider::plane(), Friction(0.2), CollisionLayers::new(1, 1)));
    let slider = game.spawn((cube(0.0, 0.5, 0.0), Friction(0.2), LinearVelocity(Vec3::X * 2.0)));
    let bouncer = game.spawn((ball(0.0, 0.5, 5.0), Restitution(0.5), LinearVelocity(Vec3::NEG_Y * 8.0)));
    let ghost = game.spawn((ball(0.0, 0.5, 10.0), CollisionLayers::new(2, 2)));
    game.steps(2);
    near(game.get::<LinearVelocity>(bouncer).y, 4.0 - 2.0 * G * STEP, 0.2);
    game.steps(100);
    near(game.place(slider).x, 4.0 / (2.0 * 0.2 * G), 0.02);
    assert!(game.place(ghost).y < -5.0);
}

#[test]
fn forces_do_not_build_up_in_a_pause() {
    let mut game = Game::new();
    game.insert_resource(Gravity(Vec3::ZERO));
    let body = game.spawn((ball(0.0, 0.0, 0.0), Mass(1.0)));
    for tick in 0..10 {
        game.insert_resource(PhysicsPaused(tick < 9));
        game.push(move |forces| forces.apply_force(body, Vec3::X));
        game.steps(1);
    }
    near(game.get::<LinearVelocity>(body).x, STEP, 1e-6);
}

#[test]
fn a_kinematic_body_that_is_moved_in_a_pause_is_found_there() {
    let mut game = Game::new();
    let body = game.spawn((RigidBody::Kinematic, Collider::sphere(0.5)));
    game.steps(1);
    game.insert_resource(PhysicsPaused(true));
    game.edit::<Transform>(body).translation.x = 5.0;
    game.steps(2);
    assert!(game.below(5.0, 0.0).is_some());
}

#[test]
fn a_kinematic_body_goes_where_it_was_last_sent() {
    let mut game = Game::new();
    let body = game.spawn((RigidBody::Kinematic, Collider::sphere(0.5)));
    game.steps(1);
    game.edit::<Transform>(body).translation.x = 5.0;
    game.world_mut().sync_physics();
    game.edit::<Transform>(body).translation.x = 0.0;
    game.steps(2);
    near3(game.place(body), Vec3::ZERO, 1e-5);
}
