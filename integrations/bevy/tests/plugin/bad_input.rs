//! Bad values are logged with the entity's name, and harm nothing else.

use crate::kit::*;

type Edit = fn(&mut EntityWorldMut<'_>);

const NAN: f32 = f32::NAN;

macro_rules! edits {
    ($($word:literal => $bundle:expr;)*) => {
        [$(($word, (|entity| _ = entity.insert($bundle)) as Edit)),*]
    };
}

#[test]
fn each_bad_value_is_named_whether_it_is_spawned_or_comes_later() {
    let edits = edits! {
        "radius" => Collider::sphere(-1.0);
        "hull" => Collider::hull([Vec3::ZERO, Vec3::X]);
        "position" => at(NAN, 0.0, 0.0);
        "rotation" => Transform::from_rotation(Quat::from_xyzw(0.0, 0.0, 0.0, 0.0));
        "scale" => Transform::from_scale(Vec3::ZERO);
        "position" => Position(DVec3::INFINITY);
        "position" => Position(DVec3::splat(1e20));
        "velocity" => LinearVelocity(Vec3::NAN);
        "velocity" => AngularVelocity(Vec3::INFINITY);
        "mass" => Mass(-1.0);
        "centre" => CenterOfMass(Vec3::NAN);
        "inertia" => AngularInertia(Vec3::ZERO);
        "gravity" => GravityScale(NAN);
        "damping" => LinearDamping(-1.0);
        "force" => ConstantForce(Vec3::NAN);
        "friction" => Friction(-1.0);
        "restitution" => Restitution(NAN);
        "density" => Density(-5.0);
        "radius" => CharacterController::new(-0.3, 1.8);
        "walk" => (CharacterController::new(0.3, 1.8), CharacterInput { walk: Vec3::NAN, ..default() });
        "radius" => Vehicle::new([VehicleWheel::new(Vec3::ZERO, 0.0)]);
        "brake" => (car(0.0, 0.0), VehicleInput { handbrake: -1.0, ..default() });
        "size" => WaterVolume::new(Vec3::NEG_ONE);
        "" => Ragdoll::humanoid(NAN, 70.0);
        "cells" => Deformable::new(SoftBody::grid(Vec3::ZERO, Vec3::X, Vec3::Y, [0, 0]));
        "no vertex" => sheet().pin_where(|_| false);
        "bodies" => Joint::new(None, None, Ball::new(Vec3::ZERO));
        "solver" => PhysicsWorld { solver: SolverConfig::named("best"), ..default() };
        "ran away" => LinearVelocity(Vec3::X * 1e9);
    };
    for (number, (word, edit)) in edits.into_iter().enumerate() {
        for steps_before in [0, 2] {
            let mut game = Game::with(plugin(), |_| {});
            let bystander = game.spawn(ball(50.0, 0.0, 0.0));
            let culprit = game.spawn((Name::new("culprit"), cube(0.0, 0.0, 0.0)));
            game.steps(steps_before);
            edit(&mut game.entity(culprit));
            game.steps(4);
            let errors = game.errors();
            let is_named = |error: &String| error.starts_with("culprit (") && error.contains(word);
            assert!(errors.iter().any(is_named) && errors.len() <= 3, "edit {number}, of {word}: {errors:?}");
            game.steps(60 - steps_before);
            assert_eq!(game.errors(), [""; 0], "edit {number} is logged again");
            near(game.get::<Position>(bystander).y as f32, -G / 2.0, 1e-3);
            assert!(steps_before == 0 || game.place(culprit).is_finite(), "edit {number}");
        }
    }
}

#[test]
fn a_body_that_was_refused_starts_once_it_is_put_right() {
    let mut game = Game::new();
    let lost = game.spawn(ball(NAN, 0.0, 0.0));
    let bare = game.spawn((RigidBody::Dynamic, at(5.0, 0.0, 0.0), LinearVelocity(Vec3::X)));
    game.steps(10);
    assert_eq!((game.errors().len(), game.place(bare)), (2, Vec3::X * 5.0));
    game.edit::<Transform>(lost).translation.x = 0.0;
    game.spawn((Collider::sphere(0.5), ChildOf(bare)));
    game.steps(64);
    near3(game.place(lost), [0.0, -G / 2.0, 0.0], 1e-3);
    near3(game.place(bare), [6.0, -G / 2.0, 0.0], 1e-3);
}

#[test]
fn bad_resources_and_pushes_are_logged_and_change_nothing() {
    let mut game = Game::new();
    let (body, thing) = (game.spawn(ball(0.0, 0.0, 0.0)), game.spawn(()));
    game.insert_resource(Solver(SolverConfig::named("best"))).insert_resource(Gravity(Vec3::NAN));
    game.world_mut().move_origin(DVec3::NAN);
    game.push(move |forces| {
        forces.apply_impulse(body, Vec3::NAN);
        forces.apply_force(thing, Vec3::X);
    });
    game.steps(64);
    assert_eq!(game.errors().len(), 5);
    near3(game.place(body), [0.0, -G / 2.0, 0.0], 1e-3);
}
