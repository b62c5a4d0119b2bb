//! Spatial queries.

use crate::kit::*;

#[test]
fn each_query_finds_the_entity_and_the_place() {
    let mut game = Game::new();
    let ground = game.spawn((Collider::plane(), CollisionLayers::new(1, !0)));
    let body = game.spawn((RigidBody::Static, at(0.0, 2.0, 0.0), CollisionLayers::new(2, !0)));
    let part = game.spawn((Collider::sphere(0.5), ChildOf(body)));
    let zone = game.spawn((Collider::sphere(0.5), Sensor, at(0.0, 5.0, 0.0)));
    game.world_mut().sync_physics();
    game.ask(move |spatial| {
        let (down, all) = (Ray3d::new(Vec3::Y * 10.0, Dir3::NEG_Y), SpatialFilter::default());
        let first = |filter: &SpatialFilter| spatial.cast_ray(down, 20.0, filter).map(|hit| (hit.entity, hit.distance));
        assert_eq!(first(&all), Some((part, 7.5)));
        assert_eq!(first(&SpatialFilter::excluding([body])), Some((ground, 10.0)));
        assert_eq!(first(&SpatialFilter { mask: 1, ..default() }), Some((ground, 10.0)));
        assert_eq!(first(&SpatialFilter { sensors: true, ..default() }), Some((zone, 4.5)));
        assert!(spatial.cast_ray(down, 7.0, &all).is_none());
        let entities = |hits: Vec<SpatialHit>| hits.iter().map(|hit| hit.entity).collect::<Vec<_>>();
        assert_eq!(entities(spatial.cast_ray_all(down, 20.0, &all)), [part, ground]);

        let (probe, high) = (Collider::cuboid(1.0, 1.0, 1.0).at(Vec3::Y), Isometry3d::from_xyz(0.0, 9.0, 0.0));
        let hit = spatial.cast_shape(&probe, high, Vec3::NEG_Y * 20.0, &all).unwrap();
        assert_eq!((hit.entity, hit.body), (part, body));
        near(hit.distance, 7.0, 1e-4);
        near3(hit.point + hit.normal, [0.0, 3.5, 0.0], 1e-2);
        assert_eq!(entities(spatial.cast_shape_all(&probe, high, Vec3::NEG_Y * 20.0, &all)), [part, ground]);
        assert_eq!(entities(spatial.overlap(&probe, Isometry3d::from_xyz(0.0, 1.9, 0.0), &all)), [part]);
        assert_eq!(entities(spatial.at_point(Vec3::NEG_Y, &all)), [ground]);
        near3(spatial.nearest(Vec3::new(1.0, 2.0, 0.0), 5.0, &all).unwrap().point, [0.5, 2.0, 0.0], 1e-5);

        assert!(spatial.nearest(Vec3::NAN, 5.0, &all).is_none());
        assert!(spatial.overlap(&Collider::sphere(-1.0), high, &all).is_empty());
    });
}

#[test]
fn a_ray_finds_a_soft_body() {
    let mut game = Game::new();
    let (ground, cloth) = (game.ground(), game.spawn((sheet().pin_where(|_| true), at(0.0, 1.0, 0.0))));
    game.steps(1);
    assert_eq!(game.below(0.4, 0.3).unwrap().entity, cloth);
    let down = Ray3d::new(Vec3::new(0.4, 5.0, 0.3), Dir3::NEG_Y);
    let past = game.ask(move |spatial| spatial.cast_ray(down, 9.0, &SpatialFilter::excluding([cloth])));
    assert_eq!(past.unwrap().entity, ground);
}
