//! How a soft body's particles and a mesh's vertices belong together.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::VertexAttributeValues;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use physics_world::{Error, Result, SoftBody, SoftBodyRef};

use super::soft_drawing::SoftDrawing;
use super::{empty_mesh, geometry};
use crate::Physics;

/// Vertices that are nearer than this share of the mesh's size are one, as at the seam of a sphere's texture.
const WELD: f32 = 1e-5;

/// On an entity whose soft body drives its mesh.
#[derive(Component, Clone, Deref)]
#[require(SoftDrawing)]
pub struct SoftMesh(pub(super) Arc<Binding>);

pub struct Binding {
    /// The entity's mesh before the soft body took it over.
    given: Option<Arc<Mesh>>,
    /// A mesh of its own, since the given one may be shared.
    pub(super) handle: Handle<Mesh>,
    /// `None` for ropes and beams.
    pub(super) surface: Option<Surface>,
}

pub(super) struct Surface {
    /// Where the attributes come from, other than positions and normals.
    pub template: Arc<Mesh>,
    /// The template's vertices in each of the soft body's triangles.
    pub corners: Vec<[u32; 3]>,
    /// For each of the template's vertices, the particle or the vertex of the skin that it starts on.
    pub particles: Vec<u32>,
    pub is_skin: bool,
}

/// An entity's mesh, on its way to being driven.
pub struct SoftSource {
    given: Option<Arc<Mesh>>,
    /// If the soft body was made of it.
    surface: Option<Surface>,
}

impl SoftSource {
    /// `None` while the mesh is loading.
    pub fn of(world: &World, entity: Entity) -> Result<Option<Self>> {
        let (handle, bound) = (world.get::<Mesh3d>(entity), world.get::<SoftMesh>(entity));
        let given = match (handle.zip(world.get_resource::<Assets<Mesh>>()), bound) {
            (Some((handle, _)), Some(bound)) if handle.0 == bound.handle => bound.given.clone(),
            (Some((handle, meshes)), _) => {
                let Some(mesh) = meshes.get(handle) else { return Ok(None) };
                geometry(mesh)?;
                let mut mesh = mesh.clone();
                mesh.asset_usage = RenderAssetUsages::default();
                Some(Arc::new(mesh))
            }
            (None, _) => None,
        };
        Ok(Some(Self { given, surface: None }))
    }

    /// Cloth, or a solid whose tetrahedra are `spacing` m wide once it has been given this scale.
    pub fn make_soft_body(&mut self, spacing: Option<f32>, scale: Vec3) -> Result<SoftBody> {
        let template =
            self.given.clone().ok_or_else(|| Error::invalid("soft body", "its `Mesh3d`", "missing", "given"))?;
        let (vertices, mut corners) = geometry(&template)?;
        // A skin keeps the mesh's hard edges.
        let normals = template.attribute(Mesh::ATTRIBUTE_NORMAL).and_then(VertexAttributeValues::as_float3);
        let (points, particles) = weld(&vertices, normals.filter(|_| spacing.is_some()).unwrap_or_default());
        let welded = |corners: &[u32; 3]| corners.map(|corner| particles[corner as usize]);
        corners.retain(|corners| {
            let [a, b, c] = welded(corners).map(|particle| points[particle as usize]);
            a != b && b != c && c != a
        });
        let triangles: Vec<[u32; 3]> = corners.iter().map(welded).collect();
        self.surface = Some(Surface { template, corners, particles, is_skin: spacing.is_some() });
        match spacing {
            Some(spacing) => SoftBody::filled(points, triangles, spacing / scale.abs().max_element()),
            None => Ok(SoftBody::cloth(points, triangles)),
        }
    }

    /// The components by which the entity's soft body is drawn. `places` are its vertices in the entity's space.
    pub fn bind(
        self,
        world: &mut World,
        physics: &Physics,
        entity: Entity,
        places: &[Vec3],
    ) -> Option<(SoftMesh, Mesh3d)> {
        let soft = physics.world_of(entity)?.soft_body(physics.soft_body_id(entity)?).ok()?;
        let surface = self.surface.or_else(|| own_surface(&soft, self.given.as_ref(), places));
        let handle = world.get_resource::<Assets<Mesh>>()?.reserve_handle();
        Some((SoftMesh(Arc::new(Binding { given: self.given, handle: handle.clone(), surface })), Mesh3d(handle)))
    }
}

/// The distinct points, and which of them each vertex is. Vertices whose normals differ stay apart, at one place.
fn weld(vertices: &[Vec3], normals: &[[f32; 3]]) -> (Vec<Vec3>, Vec<u32>) {
    let cell =
        WELD * vertices.iter().fold(f32::MIN_POSITIVE / WELD, |most, vertex| most.max(vertex.abs().max_element()));
    let (mut places, mut known, mut points) = (HashMap::new(), HashMap::new(), Vec::new());
    let number = |(index, &vertex): (usize, &Vec3)| {
        // Two that are nearly the same may round to neighbouring cells.
        let own = (vertex / cell).floor().as_ivec3();
        let mut near = (0..27).map(|at| own + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
        let key = near.find(|key| places.contains_key(key)).unwrap_or(own);
        let place = *places.entry(key).or_insert(vertex);
        let normal = normals.get(index).map(|&normal| (Vec3::from(normal) * 50.0).round().as_ivec3());
        *known.entry((key, normal)).or_insert_with(|| {
            points.push(place);
            points.len() as u32 - 1
        })
    };
    let particles = vertices.iter().enumerate().map(number).collect();
    (points, particles)
}

/// The surface of a soft body that was not made of a mesh.
fn own_surface(soft: &SoftBodyRef<'_>, given: Option<&Arc<Mesh>>, places: &[Vec3]) -> Option<Surface> {
    let is_skin = !soft.skin_triangles().is_empty();
    let (mut positions, mut normals) = (Vec::new(), Vec::new());
    let corners = if is_skin {
        soft.copy_skin(Vec3::ZERO, &mut positions, &mut normals);
        soft.skin_triangles()
    } else {
        positions.extend(places.iter().map(Vec3::to_array));
        soft.triangles()
    };
    let count = Some(positions.len()).filter(|_| !corners.is_empty())?;
    let template = given.filter(|mesh| mesh.count_vertices() == count).cloned().unwrap_or_else(|| {
        let mesh = empty_mesh().with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, flat_uvs(&positions));
        Arc::new(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions))
    });
    Some(Surface { template, corners: corners.to_vec(), particles: (0..count as u32).collect(), is_skin })
}

/// Stretches a texture over the two axes along which the points spread most, with its top up.
fn flat_uvs(points: &[[f32; 3]]) -> Vec<Vec2> {
    let points = || points.iter().copied().map(Vec3::from);
    let (low, high) = (points().fold(Vec3::MAX, Vec3::min), points().fold(Vec3::MIN, Vec3::max));
    let size = (high - low).max(Vec3::splat(f32::MIN_POSITIVE));
    let uv = |share: Vec3| match size.min_position() {
        0 => Vec2::new(share.z, 1.0 - share.y),
        1 => share.xz(),
        _ => Vec2::new(share.x, 1.0 - share.y),
    };
    points().map(|point| uv((point - low) / size)).collect()
}
