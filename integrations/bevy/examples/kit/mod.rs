//! What the larger examples draw with.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use physics_bevy::prelude::*;

#[derive(SystemParam)]
pub struct Looks<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Looks<'_> {
    /// A mesh that is seen from both sides.
    pub fn of(&mut self, mesh: impl Into<Mesh>, colour: Color) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        let material = StandardMaterial { double_sided: true, cull_mode: None, ..colour.into() };
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(self.materials.add(material)))
    }

    /// A collider, and a mesh of the same shape.
    pub fn solid<S: Into<Mesh> + Into<Collider> + Copy>(&mut self, shape: S, colour: Color) -> impl Bundle + use<S> {
        (Into::<Collider>::into(shape), self.of(shape, colour))
    }
}

pub fn sun() -> impl Bundle {
    let light = DirectionalLight { shadow_maps_enabled: true, ..default() };
    (light, Transform::from_xyz(3.0, 8.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y))
}

pub fn set_title(window: &mut Mut<'_, Window>, title: String) {
    if window.title != title {
        window.title = title;
    }
}
