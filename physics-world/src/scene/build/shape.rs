//! A collider's `shape`.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use physics_scene::internal::Place;
use physics_scene::{Part, Points, Shape as Described, Triangles, limits};

use crate::scene::Result;
use crate::{Error, LocalPose, MeshFile, Shape, Vector, Voxels};

/// What tells two shapes of one kind apart.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    File(String),
    /// The bits of a primitive's sizes, or of the vertices and triangles.
    Numbers(Vec<u32>, Vec<[u32; 3]>),
}

/// The shapes built so far. Equal ones are built once and shared, which saves time and keeps them in the cache.
#[derive(Default)]
pub struct Shapes(HashMap<(Discriminant<Described>, Source), Shape>);

impl Shapes {
    pub fn build(&mut self, described: &Described, at: &Place) -> Result<Shape> {
        let key = source(described).map(|source| (discriminant(described), source));
        if let Some(shape) = key.as_ref().and_then(|key| self.0.get(key)) {
            return Ok(shape.clone());
        }
        let shape = self.build_anew(described, at)?;
        self.0.extend(key.map(|key| (key, shape.clone())));
        Ok(shape)
    }

    fn build_anew(&mut self, described: &Described, at: &Place) -> Result<Shape> {
        at.accept(match described {
            &Described::Sphere { radius } => Shape::sphere(radius),
            &Described::Box { size } => Shape::cuboid(size),
            &Described::Capsule { radius, height } => Shape::capsule(radius, height),
            &Described::Cylinder { radius, height } => Shape::cylinder(radius, height),
            &Described::Cone { radius, height } => Shape::cone(radius, height),
            Described::Plane => Ok(Shape::plane()),
            Described::Hull(Points::File { file }) => Shape::hull(at.mesh(file)?.vertices),
            Described::Hull(Points::Listed { vertices }) => Shape::hull(vertices.clone()),
            // Only a mesh keeps the file's material indices.
            Described::Mesh(Triangles::File { file }) => MeshFile::from(at.mesh(file)?).to_shape(),
            Described::Mesh(Triangles::Listed { vertices, triangles }) => {
                Shape::mesh(vertices.clone(), triangles.clone())
            }
            Described::Decomposition(Triangles::File { file }) => {
                let mesh = at.mesh(file)?;
                Shape::convex_decomposition(mesh.vertices, mesh.triangles)
            }
            Described::Decomposition(Triangles::Listed { vertices, triangles }) => {
                Shape::convex_decomposition(vertices.clone(), triangles.clone())
            }
            Described::Heightfield { heights, size } => Shape::heightfield(heights.clone(), *size),
            Described::Voxels { cell_size, blocks } => voxels(*cell_size, blocks),
            Described::Compound { parts } => {
                let parts = at.each("parts", parts).map(|(part, at)| self.part(part, &at));
                Shape::compound(parts.collect::<Result<Vec<_>>>()?)
            }
            _ => return Err(at.unsupported()),
        })
    }

    fn part(&mut self, part: &Part, at: &Place) -> Result<(LocalPose, Shape)> {
        let shape = self.build(&part.shape, at)?;
        let shape = part.scale.map_or(Ok(shape.clone()), |scale| at.accept(shape.scaled(scale.0)))?;
        Ok((LocalPose::from_parts(part.position.into(), part.rotation), shape))
    }
}

fn voxels(cell_size: Vector, blocks: &[[[i32; 3]; 2]]) -> crate::Result<Shape> {
    // A block is six numbers however large it is, so the size of the file does not bound the work.
    let chunks = |[low, high]: &[[i32; 3]; 2]| {
        (0..3).map(|axis| f64::from((high[axis] >> 4).abs_diff(low[axis] >> 4) + 1)).product::<f64>()
    };
    let count: f64 = blocks.iter().map(chunks).sum();
    if count > limits::VOXEL_CHUNKS as f64 {
        let expected = format!("within {} chunks of 16 by 16 by 16 cells", limits::VOXEL_CHUNKS);
        return Err(Error::invalid("voxels", "blocks", format_args!("{count} chunks"), expected));
    }
    let mut voxels = Voxels::new(cell_size)?;
    blocks.iter().try_for_each(|&[low, high]| voxels.fill(low, high, true))?;
    Shape::voxels(&voxels)
}

/// Nothing for a shape that is not worth sharing.
fn source(described: &Described) -> Option<Source> {
    let sizes = |sizes: &[f32]| Source::Numbers(sizes.iter().map(|x| x.to_bits()).collect(), Vec::new());
    let lists = |vertices: &[Vector], triangles: &[[u32; 3]]| {
        Source::Numbers(vertices.iter().flatten().map(|x| x.to_bits()).collect(), triangles.into())
    };
    Some(match described {
        &Described::Sphere { radius } => sizes(&[radius]),
        Described::Box { size } => sizes(size.as_slice()),
        &(Described::Capsule { radius, height }
        | Described::Cylinder { radius, height }
        | Described::Cone { radius, height }) => sizes(&[radius, height]),
        Described::Hull(Points::Listed { vertices }) => lists(vertices, &[]),
        Described::Hull(Points::File { file }) => Source::File(file.clone()),
        Described::Mesh(surface) | Described::Decomposition(surface) => match surface {
            Triangles::File { file } => Source::File(file.clone()),
            Triangles::Listed { vertices, triangles } => lists(vertices, triangles),
        },
        _ => return None,
    })
}
