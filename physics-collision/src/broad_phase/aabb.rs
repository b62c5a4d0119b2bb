//! Axis-aligned bounding boxes, in `f32` and rounded outward, so that they are right at any distance.

use glamx::Vec3A;
use physics_core::{Point, Pose};

use crate::Shape;
use crate::shape::Kind;
use crate::shape::convert::{axes_of, pack};

/// Keeps the areas of boxes finite.
const LIMIT: f32 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    /// The box that overlaps nothing, and changes no union.
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };
    pub const EVERYTHING: Self = Self { min: Vec3A::splat(-LIMIT), max: Vec3A::splat(LIMIT) };

    #[inline(always)]
    pub fn of(shape: &Shape, pose: &Pose) -> Self {
        let (min, max) = match *shape.kind() {
            Kind::Round { radius, half_height: 0.0 } => (Vec3A::splat(-radius), Vec3A::splat(radius)),
            Kind::Round { radius, half_height } => {
                let [x, y, z, w]: [f32; 4] = pose.rotation.coords.into();
                let axis = Vec3A::new(x * y - z * w, 0.5 - x * x - z * z, y * z + x * w);
                let half = axis.abs() * (2.0 * half_height) + radius;
                (-half, half)
            }
            _ => shape.rotated_bounds(&axes_of(&pose.rotation)),
        };
        let origin = Vec3A::new(pose.position.x as f32, pose.position.y as f32, pose.position.z as f32);
        let rounding = (origin.abs() + 8.0 * max.max(-min)) * f32::EPSILON;
        Self { min: origin + (min - rounding), max: origin + (max + rounding) }
    }

    /// The least box that holds some points.
    #[inline(always)]
    pub fn around<const N: usize>(points: [Vec3A; N]) -> Self {
        points[1..]
            .iter()
            .fold(Self { min: points[0], max: points[0] }, |all, &at| all.union(Self { min: at, max: at }))
    }

    /// Covers the box between two world points.
    pub fn between(min: Point, max: Point) -> Self {
        let (min, max) = (min.coords.map(|x| (x as f32).next_down()), max.coords.map(|x| (x as f32).next_up()));
        Self { min: pack(min), max: pack(max) }.clamped()
    }

    /// The same box with finite corners.
    #[inline(always)]
    pub fn clamped(self) -> Self {
        let Self { min: low, max: high } = Self::EVERYTHING;
        Self { min: self.min.max(low).min(high), max: self.max.min(high).max(low) }
    }

    #[inline(always)]
    pub fn inflated(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Grown by at least `margin`, whatever the rounding.
    pub fn padded(self, margin: f32) -> Self {
        let margin = margin + (self.max.max(-self.min) + margin) * f32::EPSILON;
        Self { min: self.min - margin, max: self.max + margin }.clamped()
    }

    /// Covers this box all the way along `travel`.
    #[inline(always)]
    pub fn swept(self, travel: Vec3A) -> Self {
        Self { min: self.min + travel.min(Vec3A::ZERO), max: self.max + travel.max(Vec3A::ZERO) }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline(always)]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    #[inline(always)]
    pub fn size(&self) -> Vec3A {
        self.max - self.min
    }

    #[inline(always)]
    pub fn centre(&self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    /// Half the surface area, which is in proportion to the chance that a query meets the box.
    #[inline(always)]
    pub fn half_area(&self) -> f32 {
        let size = self.size();
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}
