//! Soft bodies and the meshes that they drive.

use crate::kit::*;
use crate::meshes::{add, with_meshes};

fn mesh(game: &Game, entity: Entity) -> &Mesh {
    game.world().resource::<Assets<Mesh>>().get(game.get::<Mesh3d>(entity)).unwrap()
}

/// Where its vertices are drawn.
fn drawn(game: &Game, entity: Entity) -> Vec<Vec3> {
    let positions = mesh(game, entity).attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    positions.iter().map(|&point| game.get::<GlobalTransform>(entity).transform_point(point.into())).collect()
}

fn bounds(game: &Game, entity: Entity) -> [Vec3; 2] {
    drawn(game, entity).into_iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

#[test]
fn cloth_of_a_shared_mesh_hangs_from_its_pins_and_leaves_that_mesh_alone() {
    let mut game = with_meshes(plugin());
    let square = add(&mut game, Plane3d::default().mesh().size(1.0, 1.0).subdivisions(3));
    let cloth = Deformable::cloth(|cloth| cloth.mass(0.5).damping(5.0)).pin_where(|place| place.x < -0.49);
    let turned =
        at(3.0, 5.0, 0.0).with_rotation(Quat::from_rotation_y(std::f32::consts::PI)).with_scale(Vec3::splat(2.0));
    let (curtain, plain) = (game.spawn((square.clone(), cloth.clone(), turned)), game.spawn(square));
    game.steps(256);
    let [low, high] = bounds(&game, curtain);
    near3(low, [4.0, 3.0, -1.0], 0.1);
    near3(high, [4.0, 5.0, 1.0], 0.1);
    assert!(mesh(&game, curtain).contains_attribute(Mesh::ATTRIBUTE_UV_0));
    assert_eq!(bounds(&game, plain)[0], Vec3::new(-0.5, 0.0, -0.5));

    game.edit::<Transform>(curtain).translation.z += 10.0;
    game.steps(1);
    near3(bounds(&game, curtain)[0], low + Vec3::Z * 10.0, 0.01);
    game.entity(curtain).insert(cloth);
    game.steps(1);
    near3(bounds(&game, curtain)[0], [2.0, 5.0, 9.0], 0.01);
}

#[test]
fn a_falling_sheet_is_drawn_between_steps_and_goes_back_with_a_snapshot() {
    let mut game = with_meshes(plugin());
    game.insert_resource(Gravity(Vec3::ZERO));
    let body = SoftBody::grid(Vec3::ZERO, Vec3::X, Vec3::Z, [2, 2]).unwrap().drag(0.0).velocity(Vec3::X * 6.4);
    let sheet = game
        .spawn((Deformable::new(body), Transform::from_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2))));
    game.steps(2);
    let snapshot = PhysicsSnapshot::of(game.world_mut());
    for frame in 1..9 {
        game.frame(0.25);
        near(bounds(&game, sheet)[0].y, 0.1 * (1.0 + 0.25 * frame as f32), 1e-3);
    }
    game.entity(sheet).despawn();
    game.steps(3);
    snapshot.restore(game.world_mut());
    game.frame(0.0);
    let sheet = game.world_mut().query_filtered::<Entity, With<Deformable>>().single(game.world()).unwrap();
    near(bounds(&game, sheet)[0].y, 0.2, 1e-3);
}

#[test]
fn a_mesh_with_seams_becomes_a_solid_or_a_balloon_that_rests_on_the_ground() {
    let mut game = with_meshes(plugin());
    game.ground();
    let (cube, globe) = (add(&mut game, Cuboid::from_length(0.5)), add(&mut game, Sphere::new(0.25).mesh().uv(8, 5)));
    let jelly = game.spawn((cube, Deformable::solid(0.25, |solid| solid.young(2e5)), at(0.0, 0.3, 0.0)));
    let balloon = game.spawn((globe, Deformable::cloth(|skin| skin.mass(0.2).pressure(500.0)), at(2.0, 0.3, 0.0)));
    game.steps(48);
    for body in [jelly, balloon] {
        let [low, high] = bounds(&game, body);
        near(low.y, 0.0, 0.02);
        near(high.y, 0.5, 0.05);
    }
    assert_eq!(drawn(&game, jelly).len(), 24);
}

#[test]
fn a_tear_opens_in_the_mesh() {
    let mut game = with_meshes(plugin().with_interpolation(false));
    game.record::<Torn>();
    let tow = game.spawn((RigidBody::Kinematic, LinearVelocity(Vec3::X * 3.0)));
    let square = add(&mut game, Plane3d::default().mesh().size(1.0, 1.0).subdivisions(3));
    let cloth = Deformable::cloth(|cloth| cloth.mass(0.5).stiffness(500.0).tear_strain(0.3));
    let cloth =
        game.spawn((square, cloth.pin_where(|place| place.x < -0.49).attach_where(tow, |place| place.x > 0.49)));
    game.steps(96);
    assert!(!game.take::<Torn>().is_empty());
    let (points, mesh) = (drawn(&game, cloth), mesh(&game, cloth));
    assert!(points.len() > 25 && mesh.attribute(Mesh::ATTRIBUTE_UV_0).unwrap().len() == points.len());
    near(bounds(&game, cloth)[1].x, 5.0, 0.3);
    let corners: Vec<Vec3> = mesh.indices().unwrap().iter().map(|index| points[index]).collect();
    assert!(corners.len() == 96 && corners.chunks(3).all(|it| it[0].distance(it[1]).max(it[1].distance(it[2])) < 0.7));
}

#[test]
fn a_rope_holds_a_body_and_is_drawn_as_a_tube() {
    let mut game = with_meshes(plugin());
    let load = game.spawn((RigidBody::Dynamic, Mass(2.0), at(0.0, 4.0, 0.0)));
    let rope = SoftBody::rope((0..=4).map(|link| Vec3::NEG_Y * 0.25 * link as f32)).mass(0.2).thickness(0.04).pins([0]);
    let rope = game.spawn((Deformable::new(rope).attach(4, load), at(0.0, 5.0, 0.0)));
    game.steps(32);
    near(game.place(load).y, 4.0, 0.01);
    let [low, high] = bounds(&game, rope);
    near3(high - low, [0.04, 1.0, 0.04], 0.015);
}
