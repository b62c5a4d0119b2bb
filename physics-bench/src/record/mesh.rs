//! The triangles that draw each form.

use std::collections::HashMap;

use physics_world::prelude::*;

use super::cast::Form;

/// The cosine of the angle between two faces beyond which their edge looks sharp.
const CREASE: f32 = 0.85;
/// A tyre's width over its radius.
const TYRE: f32 = 0.7;

/// Triangles with a normal at each vertex.
#[derive(Default)]
pub(crate) struct Mesh {
    pub positions: Vec<Vector>,
    pub normals: Vec<Vector>,
    pub indices: Vec<u32>,
}

/// Each mesh once, however many parts have it.
pub(crate) struct Meshes {
    pub list: Vec<Mesh>,
    /// By the bits of the vertices, and the triangles.
    known: HashMap<(Vec<u32>, Vec<[u32; 3]>), usize>,
    /// Metres from its origin to the edge of the square that stands for a plane.
    plane_reach: f32,
    /// The radius in m of what has no size of its own.
    marker: f32,
}

impl Meshes {
    pub fn new(plane_reach: f32, marker: f32) -> Self {
        Self { list: Vec::new(), known: HashMap::new(), plane_reach, marker }
    }

    /// Its place in the list. An empty shape has none.
    pub fn of(&mut self, form: &Form) -> Option<usize> {
        let (vertices, triangles) = self.triangles(form).filter(|(_, triangles)| !triangles.is_empty())?;
        let bits = vertices.iter().flatten().map(|x| x.to_bits()).collect();
        Some(*self.known.entry((bits, triangles)).or_insert_with_key(|(_, triangles)| {
            self.list.push(Mesh::new(&vertices, triangles));
            self.list.len() - 1
        }))
    }

    fn triangles(&self, form: &Form) -> Option<(Vec<Vector>, Vec<[u32; 3]>)> {
        let radius = self.marker;
        let shape = match *form {
            Form::Shape(ref shape) if shape.is_plane() => return Some(square(self.plane_reach)),
            Form::Shape(ref shape) => return Some(shape.triangles()),
            Form::Pulley => {
                // It sits in the corner of the cord, which comes up along y and leaves along x.
                let (vertices, triangles) = Shape::cylinder(radius, 0.4 * radius).ok()?.triangles();
                let place = |point: &Vector| Vector::new(point.x + radius, -point.z - radius, point.y);
                return Some((vertices.iter().map(place).collect(), triangles));
            }
            Form::Wheel(radius) => Shape::cylinder(radius, TYRE * radius),
            Form::Block(size) => Shape::cuboid(size),
            Form::Ball(radius) => Shape::sphere(radius),
            Form::Marker => Shape::sphere(radius),
        };
        Some(shape.ok()?.triangles())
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
