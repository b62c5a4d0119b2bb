//! A backend for Bevy's picking.

use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::prelude::*;

use crate::{InWorld, SpatialFilter, SpatialQuery};

/// Lets pointers hit colliders, characters and soft bodies, so that `On<Pointer<Click>>` and the rest reach them.
///
/// Events bubble from a collider up to its body. `Pickable::IGNORE` lets a pointer through.
#[derive(Default)]
pub struct PhysicsPickingPlugin;

/// What pointers can hit.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource)]
pub struct PhysicsPicking {
    /// Only colliders on one of these layers.
    pub mask: u64,
    /// Whether they hit sensors too.
    pub sensors: bool,
    /// In m.
    pub max_distance: f32,
}

impl Default for PhysicsPicking {
    fn default() -> Self {
        Self { mask: u64::MAX, sensors: false, max_distance: 1e4 }
    }
}

impl Plugin for PhysicsPickingPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<PhysicsPicking>().init_resource::<RayMap>().add_message::<PointerHits>();
        app.add_systems(PreUpdate, pick.in_set(PickingSystems::Backend));
    }
}

fn pick(
    rays: Res<RayMap>,
    cameras: Query<(&Camera, Option<&InWorld>)>,
    pickables: Query<&Pickable>,
    settings: Res<PhysicsPicking>,
    spatial: SpatialQuery,
    mut output: MessageWriter<PointerHits>,
) {
    let PhysicsPicking { mask, sensors, max_distance } = *settings;
    for (id, &ray) in rays.iter() {
        let Some((camera, world)) = cameras.get(id.camera).ok().filter(|(camera, _)| camera.is_active) else {
            continue;
        };
        let mut filter = SpatialFilter { world: world.map(|world| world.0), mask, sensors, ..default() };
        let mut picks = Vec::new();
        while let Some(hit) = spatial.cast_ray(ray, max_distance, &filter) {
            let own = [hit.entity, hit.body].into_iter().find_map(|entity| pickables.get(entity).ok());
            if own != Some(&Pickable::IGNORE) {
                picks.push((hit.entity, HitData::new(id.camera, hit.distance, Some(hit.point), Some(hit.normal))));
            }
            if own.is_none_or(|own| own.should_block_lower) {
                break;
            }
            filter.excluded.push(hit.entity);
        }
        if !picks.is_empty() {
            output.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
}
