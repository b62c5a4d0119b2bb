//! Debug lines.

use bevy::gizmos::GizmoPlugin;

use crate::kit::*;

#[test]
fn a_box_is_drawn_by_its_twelve_edges_from_the_origin() {
    let mut game = Game::with(plugin(), |app| {
        app.add_plugins((AssetPlugin::default(), bevy::mesh::MeshPlugin, GizmoPlugin, PhysicsDebugPlugin));
    });
    game.world_mut().move_origin(DVec3::X * 1e6);
    game.spawn((Collider::cuboid(2.0, 2.0, 2.0), at(5.0, 0.0, 0.0)));
    let ends = |game: &mut Game| {
        game.steps(3);
        let assets = game.world().resource::<Assets<GizmoAsset>>();
        assets.iter().flat_map(|(_, gizmo)| gizmo.buffer().list_positions.clone()).collect::<Vec<_>>()
    };
    let drawn = ends(&mut game);
    assert!(drawn.len() == 24 && drawn.iter().all(|end| (end - Vec3::X * 5.0).abs() == Vec3::ONE), "{drawn:?}");
    game.world_mut().resource_mut::<PhysicsDebug>().enabled = false;
    assert!(ends(&mut game).is_empty());
}
