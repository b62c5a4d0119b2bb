//! Triangles from OBJ, STL and COLLADA files, as exporters and editors really save them.
//!
//! ```
//! let square = physics_mesh::Mesh::from_obj(b"v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3 4")?;
//! assert_eq!(square.triangles, [[0, 1, 2], [0, 2, 3]]);
//! # Ok::<(), physics_mesh::MeshFileError>(())
//! ```
//!
//! Text is UTF-8, or UTF-16 with a byte-order mark. Older encodings differ only in names and comments, and are read too.
//! `MeshFile` in physics-collision makes a shape of what is read here.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod collada;
mod obj;
mod stl;
mod text;
#[doc(hidden)]
#[allow(missing_docs, reason = "it is plumbing that physics-scene shares")]
pub mod xml;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use physics_core::Vector;

/// The vertices and triangles of an OBJ or STL file, in the file's own units, axes and order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// All of an OBJ file's vertices, or each distinct corner of an STL file.
    pub vertices: Vec<Vector>,
    /// Indices into `vertices`. Empty for an OBJ file of points alone, which can still make a hull.
    pub triangles: Vec<[u32; 3]>,
    /// The names after an OBJ file's `usemtl`, in order of first use. Faces before the first have the empty name.
    pub material_names: Vec<String>,
    /// For each triangle an index into `material_names`, or nothing if the file names no material.
    pub material_indices: Vec<u16>,
}

/// Why a mesh file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {reason}", .path.as_deref().unwrap_or("mesh file".as_ref()).display(), .line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct MeshFileError {
    path: Option<PathBuf>,
    line: Option<usize>,
    reason: String,
}

impl MeshFileError {
    fn new(reason: impl ToString) -> Self {
        Self { path: None, line: None, reason: reason.to_string() }
    }

    fn on(line: usize, reason: impl ToString) -> Self {
        Self { line: Some(line), ..Self::new(reason) }
    }

    /// The file, if it was read from a path.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line at fault, counting from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl Mesh {
    /// Larger files are refused. This is about ten million triangles.
    pub const MAX_BYTES: usize = 512 << 20;

    /// Reads a file whose name ends in `.obj`, `.stl` or `.dae`, in capitals or not.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, MeshFileError> {
        let path = path.as_ref();
        Self::read(path).map_err(|error| MeshFileError { path: Some(path.into()), ..error })
    }

    fn read(path: &Path) -> Result<Self, MeshFileError> {
        let parse = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("obj") => Self::from_obj,
            Some("stl") => Self::from_stl,
            Some("dae") => Self::from_dae,
            _ => return Err(MeshFileError::new("the name must end in .obj, .stl or .dae")),
        };
        // Opening a pipe or a device could wait for ever.
        let facts = path.metadata().map_err(MeshFileError::new)?;
        if !facts.is_file() {
            return Err(MeshFileError::new("this is not a plain file"));
        }
        check_size(facts.len())?;
        let mut bytes = Vec::with_capacity(facts.len() as usize);
        let file = File::open(path).map_err(MeshFileError::new)?;
        file.take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(MeshFileError::new)?;
        parse(&bytes)
    }

    /// Reads Wavefront OBJ. All objects and groups become one mesh, and polygons, concave too, become triangles.
    pub fn from_obj(bytes: &[u8]) -> Result<Self, MeshFileError> {
        check_size(bytes.len() as u64)?;
        obj::parse(bytes)
    }

    /// Reads STL, text or binary. Corners at the same place become one vertex.
    pub fn from_stl(bytes: &[u8]) -> Result<Self, MeshFileError> {
        check_size(bytes.len() as u64)?;
        stl::parse(bytes)
    }

    /// Reads COLLADA, in metres. All that its scene places becomes one mesh. Its `up_axis` is ignored, as robots'
    /// files expect.
    pub fn from_dae(bytes: &[u8]) -> Result<Self, MeshFileError> {
        check_size(bytes.len() as u64)?;
        collada::parse(bytes)
    }
}

fn check_size(bytes: u64) -> Result<(), MeshFileError> {
    let most = Mesh::MAX_BYTES as u64;
    if bytes <= most {
        Ok(())
    } else {
        Err(MeshFileError::new(format!("it has {bytes} bytes, and at most {most} are read")))
    }
}
