//! Debug lines.

use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world::Drawing;

use crate::Physics;

/// Draws the colliders, contacts, joints, wheels, water and soft bodies of every world as gizmos, where the last step
/// left them. Add it after Bevy's own plugins.
#[derive(Default)]
pub struct PhysicsDebugPlugin;

/// What [`PhysicsDebugPlugin`] draws.
#[derive(Resource, Clone, Debug)]
pub struct PhysicsDebug {
    /// Whether it draws at all.
    pub enabled: bool,
    /// Which kinds, and how far from the first active camera: `Drawing::new().show(Drawn::Fixed, false).range(50.0)`.
    pub drawing: Drawing,
}

impl Default for PhysicsDebug {
    fn default() -> Self {
        Self { enabled: true, drawing: Drawing::new() }
    }
}

/// The group of the lines, by which to set their width and depth bias.
#[derive(GizmoConfigGroup, Reflect, Default)]
pub struct PhysicsGizmos;

impl Plugin for PhysicsDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<PhysicsDebug>().init_gizmo_group::<PhysicsGizmos>();
        app.add_systems(PostUpdate, draw.after(TransformSystems::Propagate));
    }
}

fn draw(
    physics: Res<Physics>,
    mut debug: ResMut<PhysicsDebug>,
    cameras: Query<(&Camera, &GlobalTransform)>,
    mut gizmos: Gizmos<PhysicsGizmos>,
) {
    let debug = debug.bypass_change_detection();
    let eye = cameras.iter().find(|(camera, _)| camera.is_active).map_or(Vec3::ZERO, |(_, eye)| eye.translation());
    let centre: DVec3 = physics.to_position(eye);
    for space in physics.spaces().filter(|_| debug.enabled) {
        debug.drawing.update(&space.engine, centre);
        for line in debug.drawing.lines() {
            let [from, to] = line.points.map(|point| eye + Vec3::from(point));
            gizmos.line(from, to, Srgba::from_f32_array(line.kind.colour()));
        }
    }
}
