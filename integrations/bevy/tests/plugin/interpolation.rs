//! Frames that are not steps.

use crate::kit::*;

fn weightless() -> Game {
    Game::with(plugin(), |app| _ = app.insert_resource(Gravity(Vec3::ZERO)))
}

#[test]
fn steady_motion_is_drawn_steadily_one_step_behind() {
    let mut game = weightless();
    let moving = (LinearVelocity(Vec3::X * 64.0), AngularVelocity(Vec3::Y * 6.4));
    let body = game.spawn((ball(0.0, 0.0, 0.0), moving));
    let plain = game.spawn((ball(0.0, 5.0, 0.0), moving, NoInterpolation));
    let lift = game.spawn((RigidBody::Kinematic, at(0.0, 10.0, 0.0)));
    game.add_systems(FixedUpdate, move |mut all: Query<&mut Transform>| {
        all.get_mut(lift).unwrap().translation.x += 1.0
    });
    game.steps(2);
    let mut time = 2.0f32;
    for length in [0.25, 0.25, 0.125, 0.5, 1.75, 0.25, 3.5, 0.0, 0.125] {
        game.frame(length);
        time += length;
        near(game.place(body).x, time - 1.0, 1e-4);
        near(game.place(lift).x, time - 1.0, 1e-4);
        near(game.get::<Transform>(body).rotation.to_scaled_axis().y, 0.1 * (time - 1.0), 1e-3);
        near(game.place(plain).x, time.floor(), 1e-4);
        near(game.get::<Position>(body).x as f32, time.floor(), 1e-4);
    }
}

#[test]
fn a_teleport_is_not_eased_and_an_edit_of_the_rotation_does_not_move_the_body() {
    let mut game = weightless();
    let body = game.spawn((ball(0.0, 0.0, 0.0), LinearVelocity(Vec3::X * 64.0)));
    game.frame(2.25);
    game.edit::<Transform>(body).rotation = Quat::from_rotation_z(1.0);
    game.frame(0.25);
    near(game.place(body).x, 1.5, 1e-4);
    game.frame(0.5);
    near(game.get::<Position>(body).x as f32, 3.0, 1e-4);
    near(game.physics().body(body).unwrap().rotation().angle(), 1.0, 1e-5);

    game.edit::<Transform>(body).translation = Vec3::X * 100.0;
    game.frame(0.5);
    near(game.place(body).x, 100.0, 0.0);
    game.frame(0.75);
    near(game.place(body).x, 100.25, 1e-4);
}

#[test]
fn the_bits_do_not_depend_on_how_time_is_cut_into_frames() {
    let run = |lengths: &[f32]| {
        let mut game = Game::with(plugin(), |_| {});
        game.ground();
        for index in 0..6 {
            game.spawn(cube(0.3 * index as f32, 0.6 + 1.1 * index as f32, 0.0));
        }
        // It reads transforms, so they must be exact in every fixed tick.
        game.add_systems(FixedUpdate, |bodies: Query<(Entity, &Transform), With<RigidBody>>, mut forces: Forces| {
            bodies.iter().for_each(|(body, transform)| forces.apply_force(body, -transform.translation * 500.0));
        });
        (0..12).for_each(|_| lengths.iter().for_each(|&length| game.frame(length)));
        assert_eq!(game.physics().world().step_count(), 48);
        game.hash()
    };
    assert_eq!(run(&[1.0; 4]), run(&[0.25, 0.5, 2.625, 0.125, 0.5]));
}
