//! What there is to draw in a scene: the parts that keep their form from frame to frame.

use std::collections::HashMap;

use physics_world::prelude::*;
use physics_world::scene::Simulation;
use physics_world::{JointRef, LocalPose};

/// The cosine of the angle between two faces beyond which their edge looks sharp.
const CREASE: f32 = 0.85;

/// Triangles with a normal at each vertex.
#[derive(Default)]
pub(crate) struct Mesh {
    pub positions: Vec<Vector>,
    pub normals: Vec<Vector>,
    pub indices: Vec<u32>,
}

/// One collider.
pub(crate) struct Part {
    /// Its body's place in a frame.
    pub body: usize,
    pub kind: BodyKind,
    pub mesh: usize,
    pub pose: LocalPose,
    /// The radius of a ball about its origin that holds it. It is infinite for a plane.
    pub radius: f32,
    /// Its lowest and highest corner at the start.
    pub bounds: (Point, Point),
    pub is_sensor: bool,
}

/// One joint. An end with no body is fixed to the world.
pub(crate) struct Link {
    /// Their places in a frame.
    pub bodies: [Option<usize>; 2],
    /// In each body's frame.
    pub anchors: [Point; 2],
}

#[derive(Default)]
pub(crate) struct Cast {
    pub meshes: Vec<Mesh>,
    pub parts: Vec<Part>,
    pub links: Vec<Link>,
}

impl Cast {
    /// A plane is drawn as a square that reaches `plane_reach` m from its origin.
    pub fn of(scene: &Simulation, plane_reach: f32) -> Self {
        let (world, mut cast, mut known) = (scene.world(), Self::default(), HashMap::new());
        for (place, (_, id)) in scene.bodies().iter().enumerate() {
            let Ok(body) = world.body(id) else { continue };
            for collider in body.colliders().filter(|collider| collider.is_enabled()) {
                let shape = collider.shape();
                let (vertices, triangles) = if shape.is_plane() { square(plane_reach) } else { shape.triangles() };
                if triangles.is_empty() {
                    continue;
                }
                let bits: Vec<u32> = vertices.iter().flatten().map(|x| x.to_bits()).collect();
                let mesh = *known.entry((bits, triangles)).or_insert_with_key(|(_, triangles)| {
                    cast.meshes.push(Mesh::new(&vertices, triangles));
                    cast.meshes.len() - 1
                });
                cast.parts.push(Part {
                    body: place,
                    kind: body.kind(),
                    mesh,
                    pose: collider.local_pose(),
                    radius: shape.outer_radius(),
                    bounds: collider.bounds(),
                    is_sensor: collider.is_sensor(),
                });
            }
        }
        cast.links.extend(scene.joints().iter().filter_map(|(_, id)| Link::of(scene, world.joint(id).ok()?)));
        cast
    }
}

impl Link {
    fn of(scene: &Simulation, joint: JointRef<'_>) -> Option<Self> {
        let anchors = joint.local_frames()?.map(|frame| frame.position);
        Some(Self { bodies: [0, 1].map(|end| scene.bodies().place(joint.bodies()[end]?)), anchors })
    }
}

fn square(reach: f32) -> (Vec<Vector>, Vec<[u32; 3]>) {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|[x, z]| Vector::new(x, 0.0, z) * reach);
    (corners.into(), vec![[0, 1, 2], [0, 2, 3]])
}

impl Mesh {
    /// Smooth across gentle edges, with a vertex split wherever a sharp one meets it.
    fn new(vertices: &[Vector], triangles: &[[u32; 3]]) -> Self {
        let mut mesh = Self::default();
        // For each vertex, its copies so far, each with the normal of the first face that used it.
        let mut copies: Vec<Vec<(Vector, u32)>> = vec![Vec::new(); vertices.len()];
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| vertices[vertex as usize].cast::<f64>());
            let normal = (b - a).cross(&(c - a)).try_normalize(0.0).map_or(Vector::y(), |normal| normal.cast());
            for &vertex in triangle {
                let copies = &mut copies[vertex as usize];
                let found = copies.iter().find(|(first, _)| first.dot(&normal) > CREASE).map(|&(_, copy)| copy);
                let copy = found.unwrap_or_else(|| {
                    copies.push((normal, mesh.positions.len() as u32));
                    mesh.positions.push(vertices[vertex as usize]);
                    mesh.normals.push(Vector::zeros());
                    mesh.positions.len() as u32 - 1
                });
                mesh.normals[copy as usize] += normal;
                mesh.indices.push(copy);
            }
        }
        mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize());
        mesh
    }
}
