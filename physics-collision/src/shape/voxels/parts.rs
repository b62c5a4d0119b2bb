//! Voxels as numbered boxes under a tree of two levels: the chunks, and each chunk's boxes.

use std::sync::Arc;

use glamx::Vec3A;
use physics_core::{LocalPose, MassProperties, Result, Vector};

use super::Voxels;
use crate::broad_phase::{Aabb, Bvh};
use crate::shape::Shape;
use crate::shape::compound::Parts;

pub(crate) struct VoxelParts {
    pub grid: Voxels,
    /// Each chunk's first part number, and its boxes.
    pub chunks: Vec<(u32, Arc<Parts>)>,
    /// The tree of the chunks.
    pub bvh: Bvh,
    pub bounds: Aabb,
    /// At unit density.
    pub mass: MassProperties,
}

impl VoxelParts {
    pub fn new(grid: &Voxels) -> Result<Self> {
        let (mut chunks, mut masses, mut count) = (Vec::with_capacity(grid.chunks.len()), Vec::new(), 0);
        for (&key, chunk) in &grid.chunks {
            let (parts, mass) = match chunk.boxes.get() {
                Some(known) => known,
                None => {
                    let list = chunk.blocks(key).into_iter().map(|block| cuboid(block, grid.size));
                    let parts = Parts::new(list.collect::<Result<_>>()?);
                    let mass = parts.mass();
                    chunk.boxes.get_or_init(|| (Arc::new(parts), mass))
                }
            };
            chunks.push((count, parts.clone()));
            masses.push(*mass);
            count += parts.list.len() as u32;
        }
        let boxes = || chunks.iter().map(|(_, parts)| parts.bounds);
        let bounds = boxes().reduce(Aabb::union).unwrap_or(Aabb::around([Vec3A::ZERO]));
        let bvh = Bvh::of((0..).zip(boxes().map(|aabb| aabb.padded(0.0))));
        Ok(Self { grid: grid.clone(), chunks, bvh, bounds, mass: masses.into_iter().sum() })
    }

    pub fn part_count(&self) -> usize {
        self.chunks.last().map_or(0, |(first, parts)| *first as usize + parts.list.len())
    }

    /// A part's chunk, and its index there.
    #[inline]
    pub fn locate(&self, part: u32) -> (&Parts, usize) {
        let (first, parts) = &self.chunks[self.chunks.partition_point(|chunk| chunk.0 <= part) - 1];
        (parts, (part - first) as usize)
    }
}

fn cuboid([low, high]: [[i32; 3]; 2], cell: Vector) -> Result<(LocalPose, Shape)> {
    let centre = Vector::from_fn(|axis, _| 0.5 * (low[axis] + high[axis] + 1) as f32 * cell[axis]);
    let size = Vector::from_fn(|axis, _| (high[axis] - low[axis] + 1) as f32 * cell[axis]);
    Ok((centre.into(), Shape::cuboid(size)?))
}
