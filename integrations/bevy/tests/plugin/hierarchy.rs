//! Child colliders, scale and parents.

use std::f32::consts::FRAC_PI_2;

use physics_bevy::engine::Geometry;

use crate::kit::*;

fn unit_box() -> Collider {
    Collider::cuboid(1.0, 1.0, 1.0)
}

#[test]
fn colliders_at_any_depth_make_one_body_and_take_its_surface() {
    let mut game = Game::new();
    game.ground();
    let body = game.spawn((RigidBody::Dynamic, at(0.0, 2.0, 0.0), Density(10.0)));
    let arm = game.spawn((at(2.0, 0.0, 0.0), ChildOf(body)));
    let far = game.spawn((unit_box(), at(1.0, -1.0, 0.0), ChildOf(arm)));
    game.spawn((unit_box(), at(-3.0, -1.0, 0.0), ChildOf(body)));
    game.steps(100);
    assert_eq!(game.census()[..2], [2, 3]);
    near(game.physics().body(body).unwrap().mass(), 20.0, 1e-3);
    near3(game.place(far), [3.0, 0.5, 0.0], 0.01);

    game.edit::<Transform>(arm).translation.x = 4.0;
    game.steps(1);
    let hit = game.below(5.0, 0.0).unwrap();
    assert_eq!((hit.entity, hit.body), (far, body));
}

#[test]
fn a_collider_is_where_its_mesh_would_be_drawn_under_any_turns_scales_and_mirrors() {
    let mut dice = fastrand::Rng::with_seed(7);
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y * 0.7, Vec3::Z * 0.4];
    for round in 0..40 {
        let mut game = Game::new();
        let mut parent = None;
        for level in 0..3 {
            let mut vector = || Vec3::from_array([(); 3].map(|()| dice.f32() * 2.0 - 1.0));
            let (translation, turn, size) = (vector() * 3.0, vector() * 3.0, vector());
            // A stretch must be last, or be followed by right angles, for there to be no shear.
            let (is_square, signs) = (round % 2 == 0, size.signum());
            let right =
                Quat::from_rotation_x(turn.x.round() * FRAC_PI_2) * Quat::from_rotation_y(turn.y.round() * FRAC_PI_2);
            let rotation = if is_square && level > 0 { right } else { Quat::from_scaled_axis(turn) };
            let scale = if is_square || level == 2 { size + signs * 0.5 } else { signs * (0.5 + size.x.abs()) };
            let entity = game.spawn(Transform { translation, rotation, scale });
            parent.replace(entity).into_iter().for_each(|parent| _ = game.entity(entity).insert(ChildOf(parent)));
            if level == round % 3 {
                game.entity(entity).insert(RigidBody::Kinematic);
            }
        }
        let leaf = parent.unwrap();
        game.entity(leaf).insert(Collider::hull(corners));
        game.steps(1);
        let drawn = corners.map(|corner| game.get::<GlobalTransform>(leaf).transform_point(corner));
        let middle = drawn.iter().sum::<Vec3>() / 4.0;
        for corner in drawn {
            let outside = corner + (corner - middle) * 0.01;
            let hit = game.ask(move |spatial| spatial.nearest(outside, 100.0, &default())).unwrap();
            assert!(hit.distance > 0.0 && hit.distance <= outside.distance(corner) + 1e-4, "round {round}: {hit:?}");
        }
    }
}

#[test]
fn scale_counts_from_the_first_step_wakes_the_body_and_keeps_round_shapes_round() {
    let mut game = Game::new();
    game.ground();
    let ball = game.spawn((RigidBody::Dynamic, Collider::sphere(0.5), at(0.0, 1.0, 0.0).with_scale(Vec3::splat(2.0))));
    let wide = game.spawn(at(9.0, 0.0, 0.0).with_scale(Vec3::new(3.0, 1.0, 3.0)));
    let drum =
        game.spawn((Collider::cylinder(0.5, 1.0), Transform::from_rotation(Quat::from_rotation_y(0.4)), ChildOf(wide)));
    game.steps(80);
    near(game.place(ball).y, 1.0, 0.005);
    let shape = game.physics().world().collider(game.physics().collider_id(drum).unwrap()).unwrap().shape();
    assert!(matches!(shape.geometry(), Geometry::Cylinder { radius: 1.5, .. }), "{shape:?}");

    assert!(game.has::<Sleeping>(ball));
    game.edit::<Transform>(ball).scale = Vec3::splat(0.5);
    game.steps(80);
    near(game.place(ball).y, 0.25, 0.005);
    assert_eq!(game.get::<Transform>(ball).scale, Vec3::splat(0.5));
}

#[test]
fn a_collider_goes_from_body_to_body_and_to_none() {
    let mut game = Game::new();
    game.insert_resource(Gravity(Vec3::ZERO));
    let [left, right] = [-5.0, 5.0].map(|x| game.spawn(cube(x, 0.0, 0.0)));
    let holder = game.spawn(ChildOf(left));
    let part = game.spawn((unit_box(), at(0.0, 0.0, 2.0), ChildOf(holder)));
    let masses = |game: &mut Game| {
        game.steps(1);
        [left, right].map(|body| game.physics().body(body).unwrap().mass().round())
    };
    game.entity(holder).insert(Transform::IDENTITY);
    assert_eq!(masses(&mut game), [2000.0, 1000.0]);
    game.entity(holder).insert(ChildOf(right));
    assert_eq!(masses(&mut game), [1000.0, 2000.0]);
    assert_eq!(game.below(5.0, 2.0).map(|hit| hit.body), Some(right));
    game.entity(holder).remove::<ChildOf>();
    assert_eq!(masses(&mut game), [1000.0, 1000.0]);
    assert_eq!(game.below(0.0, 2.0).map(|hit| hit.body), Some(part));
    game.entity(holder).insert(RigidBody::Dynamic);
    game.steps(1);
    assert_eq!(game.below(0.0, 2.0).map(|hit| hit.body), Some(holder));
    assert_eq!(game.census()[..2], [3, 3]);
}

#[test]
fn a_body_under_a_turned_parent_falls_straight_down_and_goes_where_the_parent_is_put() {
    let mut game = Game::new();
    let parent = game.spawn(at(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_z(1.0)).with_scale(Vec3::splat(2.0)));
    let body = game.spawn((ball(0.0, 0.0, 0.0), ChildOf(parent)));
    game.steps(64);
    near3(game.place(body), [1.0, 2.0 - G / 2.0, 3.0], 1e-3);
    game.edit::<Transform>(parent).translation.x += 10.0;
    game.steps(64);
    near3(game.place(body), [11.0, 2.0 - 2.0 * G, 3.0], 1e-3);
    near3(game.get::<Position>(body).as_vec3(), game.place(body), 1e-4);
}

#[test]
fn a_moving_body_carries_kinematic_children_and_water_and_leaves_dynamic_ones() {
    let mut game = Game::new();
    game.ground();
    let ship = game.spawn((RigidBody::Kinematic, at(0.0, 5.0, 0.0), LinearVelocity(Vec3::X)));
    let mast = game.spawn((RigidBody::Kinematic, unit_box(), at(0.0, 0.0, 3.0), ChildOf(ship)));
    game.spawn((WaterVolume::new(Vec3::ONE), at(0.0, 3.0, 0.0), ChildOf(ship)));
    let loose = game.spawn((cube(0.0, -4.5, -3.0), ChildOf(ship)));
    game.steps(128);
    near3(game.place(mast), [2.0, 5.0, 3.0], 1e-4);
    near(game.physics().body(mast).unwrap().position().x as f32, 2.0 - STEP, 1e-4);
    near(game.physics().world().waters().next().unwrap().1.pose().position.x as f32, 2.0 - STEP, 1e-4);
    assert!(game.has::<Sleeping>(loose));
    near3(game.place(loose), [0.0, 0.5, -3.0], 0.005);
}

#[test]
fn a_body_with_a_given_centre_is_lighter_once_a_collider_is_despawned() {
    let mut game = Game::new();
    let body = game.spawn((RigidBody::Dynamic, CenterOfMass(Vec3::ZERO)));
    let [part, _] = [-1.0, 1.0].map(|x| game.spawn((Collider::cuboid(1.0, 1.0, 1.0), at(x, 0.0, 0.0), ChildOf(body))));
    game.steps(1);
    let whole = game.physics().body(body).unwrap().mass();
    game.entity(part).despawn();
    game.steps(1);
    near(game.physics().body(body).unwrap().mass(), whole / 2.0, 1e-3);
}
