//! Colliders that are made of meshes, once those have loaded.

use std::mem::take;

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use physics_world::{Result, Shape};

use super::geometry;
use crate::Collider;
use crate::events::report;
use crate::frame::Tree;

/// Gives the entity a [`Collider`] of its `Mesh3d` once that has loaded, and a new one whenever that changes.
/// Entities with the same mesh share the shape.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(immutable)]
#[reflect(Component)]
pub enum ColliderFromMesh {
    /// The triangles themselves: for scenery.
    #[default]
    Triangles,
    /// The convex hull: the quickest for what moves.
    Hull,
    /// Several hulls, for a concave body that moves. It takes a moment to make.
    Decomposition,
}

/// Gives a [`ColliderFromMesh`] to every mesh on or below the entity that has no collider, also to those that come
/// later, as a glTF scene's do.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[component(immutable)]
#[reflect(Component)]
#[must_use]
pub struct CollidersFromScene {
    /// For the meshes that no rule names.
    pub default: Option<ColliderFromMesh>,
    /// How a `Name` begins, and the kind for the meshes on or below that entity. The nearest such entity counts, and
    /// then the first rule.
    pub rules: Vec<(String, Option<ColliderFromMesh>)>,
}

impl CollidersFromScene {
    /// This kind for every mesh.
    pub fn all(kind: ColliderFromMesh) -> Self {
        Self { default: Some(kind), rules: Vec::new() }
    }

    /// Another kind, or `None` for no collider, for the nodes whose names begin so.
    pub fn named(mut self, beginning: &str, kind: impl Into<Option<ColliderFromMesh>>) -> Self {
        self.rules.push((beginning.into(), kind.into()));
        self
    }
}

impl ColliderFromMesh {
    pub(super) fn shape(self, mesh: &Mesh) -> Result<Shape> {
        let (vertices, triangles) = geometry(mesh)?;
        match self {
            Self::Triangles => Shape::mesh(vertices, triangles),
            Self::Hull => Shape::hull(vertices),
            Self::Decomposition => Shape::convex_decomposition(vertices, triangles),
        }
    }
}

#[derive(Resource, Default)]
pub struct MeshColliders {
    /// They, or their descendants, may be meshes that a [`CollidersFromScene`] covers.
    candidates: Vec<Entity>,
    /// They need a collider of their mesh, which may not have loaded.
    wanted: Vec<Entity>,
    shapes: HashMap<(AssetId<Mesh>, ColliderFromMesh), Result<Shape>>,
}

type AnyScene<'w, 's> = Query<'w, 's, Has<Disabled>, With<CollidersFromScene>>;

pub(super) fn add_to(app: &mut App) {
    app.init_resource::<MeshColliders>();
    app.add_observer(
        |event: On<Insert, (CollidersFromScene, Mesh3d, ChildOf)>,
         scenes: AnyScene,
         mut lists: ResMut<MeshColliders>| {
            lists.candidates.extend((!scenes.is_empty()).then_some(event.entity));
        },
    );
    app.add_observer(
        |event: On<Insert, (ColliderFromMesh, Mesh3d)>,
         kinds: Query<Has<Disabled>, With<ColliderFromMesh>>,
         mut lists: ResMut<MeshColliders>| {
            lists.wanted.extend(kinds.contains(event.entity).then_some(event.entity));
        },
    );
}

pub fn make_colliders(world: &mut World) {
    let (mut open, mut seen) = (take(&mut world.resource_mut::<MeshColliders>().candidates), EntityHashSet::new());
    open.reverse();
    while let Some(entity) = open.pop() {
        if seen.insert(entity) {
            open.extend(world.get::<Children>(entity).into_iter().flatten().rev());
            if let Some(kind) = kind_in_scene(world, entity) {
                world.entity_mut(entity).insert(kind);
            }
        }
    }
    seen.clear();
    for entity in take(&mut world.resource_mut::<MeshColliders>().wanted).into_iter().filter(|&it| seen.insert(it)) {
        let Some((mesh, &kind)) = world.get::<Mesh3d>(entity).map(|mesh| mesh.id()).zip(world.get(entity)) else {
            continue;
        };
        match shape_of(world, mesh, kind) {
            None => world.resource_mut::<MeshColliders>().wanted.push(entity),
            Some(Ok(shape)) => {
                let old = world.get::<Collider>(entity).and_then(Collider::shape);
                if old.is_none_or(|old| !old.ptr_eq(&shape)) {
                    world.entity_mut(entity).insert(Collider::from(shape));
                }
            }
            Some(Err(error)) => report(world, Some(entity), error),
        }
    }
}

fn kind_in_scene(world: &World, entity: Entity) -> Option<ColliderFromMesh> {
    let own = world.get_entity(entity).ok()?;
    if !own.contains::<Mesh3d>()
        || own.contains::<Collider>()
        || own.contains::<ColliderFromMesh>()
        || own.contains::<crate::Deformable>()
    {
        return None;
    }
    let (depth, scene) = world
        .lineage(entity)
        .enumerate()
        .find_map(|(depth, it)| Some((depth, world.get::<CollidersFromScene>(it)?)))?;
    let mut names = world.lineage(entity).take(depth + 1).filter_map(|it| world.get::<Name>(it));
    let rule = names.find_map(|name| scene.rules.iter().find(|(beginning, _)| name.starts_with(beginning)));
    rule.map_or(scene.default, |&(_, kind)| kind)
}

fn shape_of(world: &mut World, id: AssetId<Mesh>, kind: ColliderFromMesh) -> Option<Result<Shape>> {
    if let Some(known) = world.resource::<MeshColliders>().shapes.get(&(id, kind)) {
        return Some(known.clone());
    }
    let shape = kind.shape(world.get_resource::<Assets<Mesh>>()?.get(id)?);
    world.resource_mut::<MeshColliders>().shapes.insert((id, kind), shape.clone());
    Some(shape)
}

/// Forgets the shapes of meshes that have changed or gone.
pub(super) fn follow_assets(
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut lists: ResMut<MeshColliders>,
    users: Query<(Entity, &Mesh3d), (With<ColliderFromMesh>, Allow<Disabled>)>,
) {
    use ColliderFromMesh::*;
    for event in events.read() {
        let (AssetEvent::Modified { id } | AssetEvent::Removed { id }) = *event else { continue };
        let known = [Triangles, Hull, Decomposition].map(|kind| lists.shapes.remove(&(id, kind)).is_some());
        if known.contains(&true) && event.is_modified(id) {
            lists.wanted.extend(users.iter().filter(|(_, mesh)| mesh.id() == id).map(|(entity, _)| entity));
        }
    }
}

/// Whether a body that has no mass may yet get one from a mesh that is loading.
pub fn awaits_colliders(world: &World, entity: Entity) -> bool {
    let mut family = vec![entity];
    let mut place = 0;
    while let Some(&member) = family.get(place) {
        family.extend(world.get::<Children>(member).into_iter().flatten());
        place += 1;
    }
    let family = || family.iter().filter_map(|&member| world.get_entity(member).ok());
    let is_empty_scene =
        family().any(|it| it.contains::<CollidersFromScene>()) && !family().any(|it| it.contains::<Collider>());
    is_empty_scene || family().any(|it| it.contains::<ColliderFromMesh>() && !it.contains::<Collider>())
}
