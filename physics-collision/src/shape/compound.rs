//! Solids that are made of numbered convex parts.

use glamx::Vec3A;
use physics_core::{LocalPose, MassProperties};

use super::Shape;
use super::convert::Frame;
use super::voxels::VoxelParts;
use crate::broad_phase::{Aabb, Bvh, Traversal};

pub(crate) enum Compound {
    Listed {
        parts: Parts,
        /// The mass at unit density, where it is not the sum of the parts': that of a decomposed mesh.
        mass: Option<MassProperties>,
    },
    Voxels(VoxelParts),
}

/// Convex shapes at their poses, and a tree of their boxes.
pub(crate) struct Parts {
    pub list: Vec<(LocalPose, Shape)>,
    pub frames: Vec<Frame>,
    pub bvh: Bvh,
    pub bounds: Aabb,
}

impl Parts {
    pub fn new(list: Vec<(LocalPose, Shape)>) -> Self {
        let frames: Vec<Frame> = list.iter().map(|(pose, _)| Frame::new(pose)).collect();
        let aabb = |((_, part), frame): (&(LocalPose, Shape), &Frame)| {
            let (low, high) = part.rotated_bounds(&frame.axes);
            Aabb { min: low + frame.origin, max: high + frame.origin }
        };
        let boxes: Vec<Aabb> = list.iter().zip(&frames).map(aabb).collect();
        let bounds = boxes.iter().copied().fold(Aabb::EMPTY, Aabb::union);
        Self { bvh: Bvh::of((0..).zip(boxes.iter().map(|aabb| aabb.padded(0.0)))), list, frames, bounds }
    }

    /// The sum of the parts' masses at unit density.
    pub fn mass(&self) -> MassProperties {
        total_mass(&self.list)
    }
}

pub(super) fn total_mass(parts: &[(LocalPose, Shape)]) -> MassProperties {
    parts.iter().filter_map(|(pose, part)| Some(part.at_unit_density()?.placed(pose))).sum()
}

impl Compound {
    #[inline]
    pub fn part_count(&self) -> usize {
        match self {
            Self::Listed { parts, .. } => parts.list.len(),
            Self::Voxels(voxels) => voxels.part_count(),
        }
    }

    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Listed { parts, .. } => parts.bounds,
            Self::Voxels(voxels) => voxels.bounds,
        }
    }

    #[inline]
    fn locate(&self, part: u32) -> (&Parts, usize) {
        match self {
            Self::Listed { parts, .. } => (parts, part as usize),
            Self::Voxels(voxels) => voxels.locate(part),
        }
    }

    /// A part, and where it lies.
    #[inline]
    pub fn part(&self, part: u32) -> (&Shape, &Frame) {
        let (parts, index) = self.locate(part);
        (&parts.list[index].1, &parts.frames[index])
    }

    /// A part with its pose as it was given, for work in `f64`.
    #[inline]
    pub fn posed_part(&self, part: u32) -> &(LocalPose, Shape) {
        let (parts, index) = self.locate(part);
        &parts.list[index]
    }

    /// Visits the parts whose boxes meet the box from `low` to `high`.
    pub fn parts_in(&self, low: Vec3A, high: Vec3A, mut visit: impl FnMut(u32)) {
        let aabb = Aabb { min: low, max: high }.clamped();
        match self {
            Self::Listed { parts, .. } => parts.bvh.overlapping(aabb, &mut visit),
            Self::Voxels(voxels) => voxels.bvh.overlapping(aabb, &mut |chunk| {
                let (first, parts) = &voxels.chunks[chunk as usize];
                parts.bvh.overlapping(aabb, &mut |part| visit(first + part));
            }),
        }
    }

    /// Visits the parts within `limit`, roughly the nearer first. Each visit returns the limit from then on.
    pub fn nearest_first(&self, order: Traversal, mut limit: f32, mut visit: impl FnMut(u32) -> f32) {
        match self {
            Self::Listed { parts, .. } => parts.bvh.nearest_first(order, &mut limit, &mut visit),
            Self::Voxels(voxels) => voxels.bvh.nearest_first(order, &mut { limit }, &mut |chunk| {
                let (first, parts) = &voxels.chunks[chunk as usize];
                parts.bvh.nearest_first(order, &mut limit, &mut |part| visit(first + part));
                limit
            }),
        }
    }
}
