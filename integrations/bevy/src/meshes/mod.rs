//! All that reads or writes Bevy's meshes.

mod colliders;
mod soft_binding;
mod soft_drawing;

use bevy::asset::{AssetEventSystems, RenderAssetUsages};
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
pub use colliders::{ColliderFromMesh, CollidersFromScene};
pub(crate) use colliders::{awaits_colliders, make_colliders};
use physics_world::{Error, Result};
pub(crate) use soft_binding::{SoftMesh, SoftSource};
pub(crate) use soft_drawing::{redraw, redraw_all};

use crate::{Collider, PhysicsSystems, output};

/// Its systems do nothing in an app that has no meshes.
pub(crate) fn add_to(app: &mut App, schedule: InternedScheduleLabel) {
    let has_meshes = || resource_exists::<Assets<Mesh>>;
    colliders::add_to(app);
    let capture = soft_drawing::capture.in_set(PhysicsSystems::Writeback).after(output::write_parts);
    app.add_systems(schedule, capture.before(output::send_events));
    app.add_systems(PostUpdate, soft_drawing::draw.before(AssetEventSystems).run_if(has_meshes()));
    app.add_systems(Last, colliders::follow_assets.run_if(resource_exists::<Messages<AssetEvent<Mesh>>>));
}

impl Collider {
    /// A collider of a mesh that you have at hand.
    pub fn from_mesh(mesh: &Mesh, kind: ColliderFromMesh) -> Self {
        kind.shape(mesh).into()
    }

    /// Its surface before any scale, to draw. There is none if its shape was refused.
    pub fn to_mesh(&self) -> Option<Mesh> {
        let (vertices, triangles) = self.shape()?.triangles();
        let positions: Vec<Vec3> = vertices.into_iter().map(|vertex| self.offset * Vec3::from(vertex)).collect();
        let mesh = empty_mesh().with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions);
        Some(
            mesh.with_inserted_indices(Indices::U32(triangles.concat()))
                .with_duplicated_vertices()
                .with_computed_flat_normals(),
        )
    }
}

fn empty_mesh() -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
}

/// A mesh's vertices, and its triangles whether they are a list or a strip, and indexed or not.
fn geometry(mesh: &Mesh) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let unreadable = |error| {
        Error::invalid(
            "its mesh",
            "the data",
            format_args!("unreadable ({error})"),
            "kept, by `RenderAssetUsages::MAIN_WORLD`, with positions",
        )
    };
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(unreadable)?;
    let positions = positions
        .as_float3()
        .ok_or_else(|| Error::invalid("its mesh", "the positions' format", "another", "Float32x3"))?;
    let corners: Vec<u32> = match mesh.try_indices_option().map_err(unreadable)? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    if let Some(stray) = corners.iter().find(|&&corner| corner as usize >= positions.len()) {
        return Err(Error::invalid("its mesh", "an index", stray, format_args!("under {}", positions.len())));
    }
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => corners.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            // Every second triangle of a strip is wound the other way.
            corners.windows(3).enumerate().map(|(i, it)| [it[i % 2], it[1 - i % 2], it[2]]).collect()
        }
        other => return Err(Error::invalid("its mesh", "the topology", other, "one of triangles")),
    };
    Ok((positions.iter().copied().map(Vec3::from).collect(), triangles))
}
