//! The part of a collider that every step reads.

use physics_core::keep::Keep;
use physics_core::{BodyId, LocalPose, Pose};

use super::Placement;
use crate::broad_phase::Aabb;
use crate::shape::Kind;
use crate::{Collider, Shape};

/// A collider's shape, place and flags.
#[derive(Clone, Debug, Keep)]
#[repr(C, align(64))]
pub struct Placed {
    /// With the collider's scale applied.
    #[keep(derived = Shape::plane())]
    pub shape: Shape,
    /// The shape's frame in the world.
    pub pose: Pose,
    /// The body that it belongs to.
    pub owner: Option<BodyId>,
    /// Whether it was placed as fixed.
    pub fixed: bool,
    /// Whether it only reports overlaps.
    #[keep(derived)]
    pub sensor: bool,
    /// Whether it asks for the contact hook.
    #[keep(derived)]
    pub hooked: bool,
    /// Whether it has a hit threshold.
    #[keep(derived)]
    pub reports_hits: bool,
    /// Whether its parts can have materials of their own.
    #[keep(derived)]
    pub has_materials: bool,
    /// The collider's own switch.
    #[keep(derived)]
    pub enabled: bool,
    /// Whether its body is disabled.
    #[keep(derived)]
    pub suspended: bool,
    /// Whether `local` is the identity.
    #[keep(derived)]
    pub centred: bool,
    /// The shape's inner radius, in m.
    #[keep(derived)]
    pub inner_radius: f32,
    /// How far the shape reaches from its body's origin, in m.
    #[keep(derived)]
    pub reach: f32,
    /// The shape's frame on its body.
    #[keep(derived)]
    pub local: LocalPose,
}

impl Placed {
    pub(super) fn new(shape: Shape, collider: &Collider, placement: &Placement) -> Self {
        let centred = collider.local == LocalPose::identity();
        Self {
            pose: if centred { placement.pose } else { placement.pose.then(&collider.local) },
            local: collider.local,
            owner: placement.owner,
            inner_radius: shape.inner_radius(),
            reach: collider.local.translation.vector.norm() + shape.outer_radius(),
            fixed: placement.fixed,
            sensor: collider.sensor,
            hooked: collider.hooked,
            reports_hits: collider.hit_threshold.is_some(),
            has_materials: collider.materials.is_some(),
            enabled: collider.enabled,
            suspended: false,
            centred,
            shape,
        }
    }

    /// Whether it takes part in contacts and queries.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.enabled && !self.suspended
    }

    /// Whether its shape is made of triangles that know their neighbours.
    #[inline]
    pub fn is_mesh(&self) -> bool {
        matches!(self.shape.kind(), Kind::Mesh(_))
    }

    #[inline]
    pub(crate) fn aabb(&self) -> Aabb {
        Aabb::of(&self.shape, &self.pose)
    }
}
