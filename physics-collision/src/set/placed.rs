//! The part of a collider that every step reads.

use physics_core::{BodyId, LocalPose, Pose};

use super::Placement;
use crate::broad_phase::Extent;
use crate::{Collider, Shape};

/// A collider's shape, place and flags.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Placed {
    /// With the collider's scale applied.
    pub shape: Shape,
    /// The shape's frame in the world.
    pub pose: Pose,
    /// The body that it belongs to.
    pub owner: Option<BodyId>,
    /// Whether it was placed as fixed.
    pub fixed: bool,
    /// Whether it only reports overlaps.
    pub sensor: bool,
    /// Whether it asks for the contact hook.
    pub hooked: bool,
    /// Whether it has a hit threshold.
    pub reports_hits: bool,
    /// Whether its parts can have materials of their own.
    pub has_materials: bool,
    /// The collider's own switch.
    pub enabled: bool,
    /// Whether its body is disabled.
    pub suspended: bool,
    /// Whether `local` is the identity.
    pub centred: bool,
    /// The shape's inner radius, in m.
    pub inner_radius: f32,
    /// How far the shape reaches from its body's origin, in m.
    pub reach: f32,
    /// The shape's frame on its body.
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

    #[inline]
    pub(crate) fn extent(&self) -> Extent {
        Extent::of(&self.shape, &self.pose)
    }
}
