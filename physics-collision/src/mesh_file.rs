//! Shapes from OBJ and STL files.

use std::path::Path;

use physics_core::Vector;
use physics_mesh::{Mesh, MeshFileError};

use crate::Shape;

/// The vertices and triangles of an OBJ or STL file, in the file's own units, axes and order.
///
/// ```
/// # use physics_collision::MeshFile;
/// let square = MeshFile::from_obj(b"v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nusemtl ice\nf 1 2 3\nusemtl mud\nf 1 3 4")?;
/// assert_eq!(square.triangles, [[0, 1, 2], [0, 2, 3]]);
/// let floor = square.to_shape()?;
/// assert_eq!(floor.material_index(1), Some(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshFile {
    /// All of an OBJ file's vertices, or each distinct corner of an STL file.
    pub vertices: Vec<Vector>,
    /// Indices into `vertices`. Empty for an OBJ file of points alone, which can still make a hull.
    pub triangles: Vec<[u32; 3]>,
    /// The names after an OBJ file's `usemtl`, in order of first use. Faces before the first have the empty name.
    pub material_names: Vec<String>,
    /// For each triangle an index into `material_names`, or nothing if the file names no material.
    pub material_indices: Vec<u16>,
}

impl From<Mesh> for MeshFile {
    fn from(Mesh { vertices, triangles, material_names, material_indices, .. }: Mesh) -> Self {
        Self { vertices, triangles, material_names, material_indices }
    }
}

impl MeshFile {
    /// Larger files are refused. This is about ten million triangles.
    pub const MAX_BYTES: usize = Mesh::MAX_BYTES;

    /// Reads a file whose name ends in `.obj`, `.stl` or `.dae`, in capitals or not.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, MeshFileError> {
        Mesh::load(path).map(Self::from)
    }

    /// Reads Wavefront OBJ. All objects and groups become one mesh, and polygons, concave too, become triangles.
    pub fn from_obj(bytes: &[u8]) -> Result<Self, MeshFileError> {
        Mesh::from_obj(bytes).map(Self::from)
    }

    /// Reads STL, text or binary. Corners at the same place become one vertex.
    pub fn from_stl(bytes: &[u8]) -> Result<Self, MeshFileError> {
        Mesh::from_stl(bytes).map(Self::from)
    }

    /// A [mesh](Shape::mesh) of the triangles, with their material indices.
    pub fn to_shape(&self) -> physics_core::Result<Shape> {
        let mesh = Shape::mesh(self.vertices.iter().copied(), self.triangles.iter().copied())?;
        if self.material_indices.is_empty() {
            Ok(mesh)
        } else {
            mesh.with_material_indices(self.material_indices.iter().copied())
        }
    }
}
