//! Pointers.

use bevy::picking::backend::PointerHits;
use bevy::picking::backend::ray::{RayId, RayMap};
use bevy::picking::pointer::PointerId;

use crate::kit::*;

#[test]
fn a_pointer_hits_the_nearest_collider_that_is_not_ignored_in_its_cameras_world() {
    let mut game = Game::with(plugin(), |app| _ = app.add_plugins(PhysicsPickingPlugin));
    game.record::<PointerHits>();
    let camera = game.spawn(Camera::default());
    let [glass, wall, _hidden] = [2.0, 4.0, 6.0].map(|z| game.spawn((Collider::sphere(0.5), at(0.0, 0.0, -z))));
    let other = game.spawn(PhysicsWorld::default());
    let dream = game.spawn((Collider::sphere(0.5), at(0.0, 0.0, -9.0), InWorld(other)));
    game.steps(1);
    let ray = Ray3d::new(Vec3::ZERO, Dir3::NEG_Z);
    game.world_mut().resource_mut::<RayMap>().map.insert(RayId::new(camera, PointerId::Mouse), ray);
    let picks = |game: &mut Game| {
        game.frame(0.0);
        game.take::<PointerHits>()[0].picks.iter().map(|(entity, hit)| (*entity, hit.depth)).collect::<Vec<_>>()
    };
    assert_eq!(picks(&mut game), [(glass, 1.5)]);
    game.entity(glass).insert(Pickable { should_block_lower: false, is_hoverable: true });
    assert_eq!(picks(&mut game), [(glass, 1.5), (wall, 3.5)]);
    game.entity(glass).insert(Pickable::IGNORE);
    assert_eq!(picks(&mut game), [(wall, 3.5)]);
    game.entity(camera).insert(InWorld(other));
    assert_eq!(picks(&mut game), [(dream, 8.5)]);
}
