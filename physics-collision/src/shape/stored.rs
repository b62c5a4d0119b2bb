//! Shapes in snapshot files: the arguments of their constructors, once for all colliders that share one.

use std::sync::Arc;

use physics_core::keep::{Fault, Keep, Reader, Writer, require};
use physics_core::{Error, LocalPose, MassProperties, Result, Vector};

use super::{Geometry, Kind, Shape, Voxels};

#[derive(Keep)]
enum Stored {
    Sphere { radius: f32 },
    Cuboid { size: Vector },
    Capsule { radius: f32, height: f32 },
    Cylinder { radius: f32, height: f32 },
    Cone { radius: f32, height: f32 },
    Hull { points: Vec<Vector> },
    Plane,
    Mesh { vertices: Vec<Vector>, triangles: Vec<[u32; 3]>, materials: Vec<u16> },
    Heightfield { heights: Vec<Vec<f32>>, size: [f32; 2], materials: Vec<u16> },
    Compound { parts: Vec<(LocalPose, Shape)> },
    Decomposition { parts: Vec<(LocalPose, Shape)>, mass: MassProperties },
    Voxels { cell_size: Vector, blocks: Vec<[i32; 6]> },
}

impl Stored {
    fn of(shape: &Shape) -> Option<Self> {
        let materials = shape.0.materials.to_vec();
        if let Kind::Hull(hull) = shape.kind() {
            return Some(Self::Hull { points: hull.given.clone() });
        }
        Some(match shape.geometry() {
            Geometry::Sphere { radius } => Self::Sphere { radius },
            Geometry::Cuboid { size } => Self::Cuboid { size },
            Geometry::Capsule { radius, height } => Self::Capsule { radius, height },
            Geometry::Cylinder { radius, height } => Self::Cylinder { radius, height },
            Geometry::Cone { radius, height } => Self::Cone { radius, height },
            Geometry::Plane => Self::Plane,
            Geometry::Mesh { vertices, triangles } => {
                Self::Mesh { vertices: vertices.into(), triangles: triangles.into(), materials }
            }
            Geometry::Heightfield { heights, size } => Self::Heightfield { heights, size, materials },
            Geometry::Compound { parts } => match shape.own_mass() {
                Some(mass) => Self::Decomposition { parts: parts.into(), mass },
                None => Self::Compound { parts: parts.into() },
            },
            Geometry::Voxels { voxels } => Self::Voxels {
                cell_size: voxels.cell_size(),
                blocks: voxels.blocks().map(|[[a, b, c], [x, y, z]]| [a, b, c, x, y, z]).collect(),
            },
            Geometry::Hull { .. } | Geometry::Other => return None,
        })
    }

    fn build(self) -> Result<Shape> {
        let painted = |shape: Shape, materials: Vec<u16>| match materials.is_empty() {
            true => Ok(shape),
            false => shape.with_material_indices(materials),
        };
        match self {
            Self::Sphere { radius } => Shape::sphere(radius),
            Self::Cuboid { size } => Shape::cuboid(size),
            Self::Capsule { radius, height } => Shape::capsule(radius, height),
            Self::Cylinder { radius, height } => Shape::cylinder(radius, height),
            Self::Cone { radius, height } => Shape::cone(radius, height),
            Self::Hull { points } => Shape::hull(points),
            Self::Plane => Ok(Shape::plane()),
            Self::Mesh { vertices, triangles, materials } => painted(Shape::mesh(vertices, triangles)?, materials),
            Self::Heightfield { heights, size, materials } => painted(Shape::heightfield(heights, size)?, materials),
            // A few compounds of compounds would spread out into more parts than memory holds.
            Self::Compound { parts } if parts.iter().all(|(_, part)| part.is_convex()) => Shape::compound(parts),
            Self::Compound { .. } => Err(Error::snapshot("a compound has a part that is not convex")),
            Self::Decomposition { parts, mass } => Self::Compound { parts }.build()?.with_own_mass(mass),
            Self::Voxels { cell_size, blocks } => {
                let mut voxels = Voxels::new(cell_size)?;
                for [a, b, c, x, y, z] in blocks {
                    // A stored block lies in one chunk, so a short file cannot ask for much memory.
                    let is_small = [(a, x), (b, y), (c, z)].iter().all(|&(low, high)| low.abs_diff(high) < 16);
                    require(is_small, "the voxels")?;
                    voxels.fill([a, b, c], [x, y, z], true)?;
                }
                Shape::voxels(&voxels)
            }
        }
    }
}

impl Keep for Shape {
    fn write(&self, writer: &mut Writer) {
        let write = |writer: &mut Writer| match Stored::of(self) {
            Some(stored) => stored.write(writer),
            None if writer.is_hashing() => [self.outer_radius(), self.inner_radius()].write(writer),
            None => writer.refuse("it has one of parry's shapes that `Shape` has no constructor for"),
        };
        if writer.is_hashing() {
            self.0.hash.get_or_init(|| Writer::hash(&write)).write(writer);
        } else {
            writer.shared(Arc::as_ptr(&self.0).addr(), &write);
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        reader.shared(|reader| {
            let stored = Stored::read(reader)?;
            reader.accept(stored.build())
        })
    }
}
