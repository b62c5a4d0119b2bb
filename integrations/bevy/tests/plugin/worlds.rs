//! Several worlds, and one that is far from the origin.

use crate::kit::*;

#[test]
fn worlds_have_their_own_settings_and_never_meet() {
    let mut game = Game::new();
    let ground = game.ground();
    let moon = game.spawn(PhysicsWorld { gravity: Vec3::NEG_Y * 2.0, solver: SolverConfig::xpbd(), ..default() });
    let [own, guest, child] = [(); 3].map(|()| game.spawn(ball(0.0, 0.5, 0.0)));
    game.entity(guest).insert(InWorld(moon));
    game.entity(child).insert((ChildOf(moon), at(5.0, 0.5, 0.0)));
    game.steps(64);
    near(game.place(own).y, 0.5, 0.005);
    [guest, child].into_iter().for_each(|body| near(game.place(body).y, -0.5, 0.02));
    assert_eq!(game.physics().world_of(guest).unwrap().solver().kind(), "xpbd");
    let down = Ray3d::new(Vec3::Y * 9.0, Dir3::NEG_Y);
    assert_eq!(
        game.ask(move |spatial| spatial.cast_ray(down, 20.0, &SpatialFilter::in_world(moon))).unwrap().entity,
        guest
    );

    game.entity(ground).insert((InWorld(moon), at(0.0, -90.0, 0.0)));
    game.entity(guest).remove::<InWorld>().insert(at(9.0, 0.0, 0.0));
    game.edit::<PhysicsWorld>(moon).paused = true;
    game.steps(64);
    near3(game.place(guest), [9.0, -2.0 - G / 2.0, 0.0], 0.02);
    near(game.place(child).y, -0.5, 0.02);

    game.entity(moon).despawn();
    game.steps(1);
    assert!(game.physics().body(ground).is_none() && game.census()[0] == 2);
    game.entity(ground).remove::<InWorld>();
    game.steps(1);
    assert_eq!(game.census()[0], 3);
}

#[test]
fn jointed_bodies_and_a_ragdoll_move_to_another_world_whole() {
    let mut game = Game::new();
    let (other, group) = (game.spawn(PhysicsWorld::default()), game.spawn(Transform::IDENTITY));
    let [first, second] = [0.0, 2.0].map(|x| game.spawn((ball(x, 0.0, 0.0), ChildOf(group))));
    game.spawn(Joint::new(first, second, Weld::new(Vec3::X)));
    game.spawn((Ragdoll::humanoid(1.8, 70.0), at(9.0, 0.0, 0.0), ChildOf(group)));
    game.steps(5);
    game.entity(group).insert(InWorld(other));
    game.steps(5);
    let world = game.physics().world_of(other).unwrap();
    assert_eq!((game.census(), world.body_count(), world.joint_count()), ([0; 7], 16, 14));
    assert_eq!(game.physics().tracked_count(), 20);
}

#[test]
fn a_body_a_billion_metres_out_is_exact_and_is_drawn_sharply_from_a_near_origin() {
    let (mut game, far) = (Game::with(plugin(), |_| {}), DVec3::new(1e9 + 0.125, 0.0, -1e9));
    let camera = game.spawn(at(1.0, 2.0, 3.0));
    let level = game.spawn(Position(far));
    let floor = game.spawn((Collider::cuboid(4.0, 1.0, 4.0), at(0.25, -0.5, 0.0), ChildOf(level)));
    let body = game.spawn((ball(0.0, 0.0, 0.0), Position(far + DVec3::new(0.001, 1.0, 0.0))));
    game.steps(120);
    near3((game.get::<Position>(body).0 - far).as_vec3(), [0.001, 0.5, 0.0], 2e-3);

    game.edit::<Transform>(camera).translation = Vec3::ZERO;
    game.world_mut().move_origin(far);
    game.steps(1);
    near3(game.place(body), [0.001, 0.5, 0.0], 2e-3);
    assert_eq!((game.place(floor), game.place(camera)), (Vec3::new(0.25, -0.5, 0.0), -far.as_vec3()));
    near3(game.below(2.24, 0.0).unwrap().point, [2.24, 0.0, 0.0], 1e-5);
    assert!(game.below(2.26, 0.0).is_none() && game.has::<Sleeping>(body));
}

#[test]
fn moving_the_origin_changes_no_bit_and_makes_no_jerk() {
    let run = |is_moved: bool| {
        let mut game = Game::with(plugin(), |_| {});
        game.spawn((Collider::cuboid(50.0, 1.0, 50.0), at(0.1, -0.5, 0.3)));
        game.spawn((sheet(), at(5.1, 0.3, 0.0)));
        game.spawn((WaterVolume::new(Vec3::splat(3.0)), at(0.7, 0.1, 0.0)));
        let group = game.spawn(at(0.3, 0.0, 0.1));
        game.spawn((cube(0.0, 0.7, 0.0), ChildOf(group)));
        let body = game.spawn((cube(0.3, 2.0, 0.0), LinearVelocity(Vec3::X)));
        let mut path = Vec::new();
        for frame in 0..60 {
            if is_moved && frame > 2 {
                game.world_mut().move_origin(DVec3::new(0.37, 0.1, -0.7) * f64::from(frame));
            }
            game.frame(0.75);
            path.push(game.physics().origin().as_vec3() + game.place(body));
        }
        (game.hash(), path)
    };
    let ((hash, path), (moved_hash, moved_path)) = (run(false), run(true));
    assert_eq!(hash, moved_hash);
    path.into_iter().zip(moved_path).for_each(|(still, moved)| near3(moved, still, 1e-4));
}

#[test]
fn a_despawned_world_leaves_no_touch_listed() {
    let mut game = Game::new();
    let other = game.spawn(PhysicsWorld::default());
    game.spawn((Collider::plane(), ChildOf(other)));
    let body = game.spawn((cube(0.0, 0.5, 0.0), InWorld(other), CollidingEntities::default()));
    game.steps(5);
    assert!(!game.get::<CollidingEntities>(body).is_empty());
    game.entity(other).despawn();
    game.entity(body).remove::<InWorld>();
    game.steps(5);
    assert!(game.get::<CollidingEntities>(body).is_empty());
}
