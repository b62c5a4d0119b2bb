//! Colliders from meshes and from glTF scenes.

use std::path::Path;

use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy::camera::primitives::Aabb;
use bevy::gltf::{GltfMeshName, GltfPlugin, GltfSceneName};
use bevy::mesh::{MeshPlugin, PrimitiveTopology};
use bevy::world_serialization::WorldSerializationPlugin;

use crate::kit::*;

pub fn with_meshes(plugin: PhysicsPlugin) -> Game {
    Game::with(plugin, |app| _ = app.add_plugins((AssetPlugin::default(), MeshPlugin)))
}

pub fn add(game: &mut Game, mesh: impl Into<Mesh>) -> Mesh3d {
    Mesh3d(game.world_mut().resource_mut::<Assets<Mesh>>().add(mesh))
}

#[test]
fn each_kind_of_collider_fits_a_ring_as_it_should() {
    use ColliderFromMesh::*;
    let mut game = with_meshes(plugin());
    let ring = add(&mut game, Torus::new(0.8, 1.2).mesh().major_resolution(12).minor_resolution(4));
    let kinds = [(0.0, Triangles), (5.0, Hull), (10.0, Decomposition), (15.0, Hull)];
    let rings = kinds.map(|(x, kind)| game.spawn((ring.clone(), kind, at(x, 0.0, 0.0))));
    game.steps(1);
    for (x, kind) in kinds {
        assert_eq!(game.below(x, 0.0).is_some(), kind == Hull);
        near(game.below(x + 1.0, 0.0).unwrap().point.y, 0.2, 0.03);
    }
    let shape = |ring: usize| game.get::<Collider>(rings[ring]).shape().unwrap();
    assert!(shape(1).ptr_eq(shape(3)));
}

#[test]
fn a_body_waits_quietly_for_its_mesh_and_follows_changes_of_it() {
    let mut game = with_meshes(plugin());
    game.ground();
    let handle = game.world().resource::<Assets<Mesh>>().reserve_handle();
    let body = game.spawn((RigidBody::Dynamic, Mesh3d(handle.clone()), ColliderFromMesh::Hull, at(0.0, 1.0, 0.0)));
    game.steps(20);
    assert_eq!(game.place(body).y, 1.0);
    for size in [1.0, 0.4] {
        game.world_mut().resource_mut::<Assets<Mesh>>().insert(&handle, Cuboid::from_length(size).into()).unwrap();
        game.steps(100);
        near(game.place(body).y, size / 2.0, 0.005);
    }
}

#[test]
fn strips_are_read_and_lines_are_refused_by_name() {
    let mut game = with_meshes(plugin());
    let mesh = |topology| {
        Mesh::new(topology, default()).with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            vec![Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::ONE.with_y(0.0)],
        )
    };
    let [strip, lines] =
        [PrimitiveTopology::TriangleStrip, PrimitiveTopology::LineList].map(|it| add(&mut game, mesh(it)));
    game.spawn((strip, ColliderFromMesh::Triangles));
    game.spawn((Name::new("wire"), lines, ColliderFromMesh::Triangles));
    game.steps(2);
    assert!(game.below(0.1, 0.1).is_some() && game.below(0.9, 0.9).is_some());
    assert!(matches!(&game.errors()[..], [error] if error.starts_with("wire") && error.contains("LineList")));
}

/// Three nodes with one cube of 1 m: a wide floor, a rock within a group, and a bush.
fn level() -> Dir {
    let cube = Collider::cuboid(1.0, 1.0, 1.0).to_mesh().unwrap();
    let positions = cube.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().get_bytes().to_vec();
    let text = r#"{
        "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0, 1, 3] }],
        "nodes": [
            { "name": "floor", "mesh": 0, "translation": [0, -0.5, 0], "scale": [10, 1, 10] },
            { "name": "group", "translation": [2, 0, 0], "children": [2] },
            { "name": "rock.001", "mesh": 0, "translation": [1, 0.5, 0] },
            { "name": "bush", "mesh": 0, "translation": [-3, 0.5, 0] }
        ],
        "meshes": [{ "name": "cube", "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3",
                        "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 432 }],
        "buffers": [{ "uri": "cube.bin", "byteLength": 432 }]
    }"#;
    let files = Dir::default();
    files.insert_asset_text(Path::new("level.gltf"), text);
    files.insert_asset(Path::new("cube.bin"), positions);
    files
}

#[test]
fn a_loaded_gltf_scene_gets_its_colliders_by_name_and_can_be_one_body() {
    let mut game = Game::with(plugin(), |app| {
        let root = level();
        app.register_asset_source(
            AssetSourceId::Default,
            AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() })),
        );
        app.add_plugins((AssetPlugin::default(), MeshPlugin, WorldSerializationPlugin, GltfPlugin::default()));
        // A scene is spawned by reflection. A game has Bevy's feature `reflect_auto_register` for this.
        app.register_type::<(Transform, GlobalTransform, TransformTreeChanged, ChildOf, Children, Name, Mesh3d)>();
        app.register_type::<(Visibility, InheritedVisibility, ViewVisibility, Aabb, GltfMeshName, GltfSceneName)>();
    });
    let scene = WorldAssetRoot(game.world().resource::<AssetServer>().load("level.gltf#Scene0"));
    let rules =
        CollidersFromScene::all(ColliderFromMesh::Triangles).named("rock", ColliderFromMesh::Hull).named("bush", None);
    let fixed = game.spawn((scene.clone(), rules, Transform::from_scale(Vec3::splat(2.0))));
    let falling =
        game.spawn((scene, CollidersFromScene::all(ColliderFromMesh::Hull), RigidBody::Dynamic, at(50.0, 0.0, 0.0)));
    for _ in 0..10_000 {
        game.steps(1);
        if game.census()[1] == 5 {
            break;
        }
        std::thread::yield_now();
    }
    let heights = [0.0, 6.0, -6.0].map(|x| game.below(x, 0.0).unwrap());
    near3(Vec3::from(heights.map(|hit| hit.point.y)), [0.0, 2.0, 0.0], 1e-5);
    assert_eq!(
        [0, 1].map(|hit| *game.get::<ColliderFromMesh>(heights[hit].entity)),
        [ColliderFromMesh::Triangles, ColliderFromMesh::Hull]
    );
    near(game.physics().body(falling).unwrap().mass(), 102_000.0, 1.0);
    game.steps(10);
    assert!(game.place(falling).y < -0.1);

    [fixed, falling].into_iter().for_each(|root| game.entity(root).despawn());
    game.steps(1);
    assert_eq!((game.census(), game.physics().tracked_count()), ([0; 7], 0));
}
