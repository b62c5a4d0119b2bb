//! What happens to soft bodies.

use physics_core::keep::Keep;
use physics_core::{BodyId, ColliderId, SoftBodyId};

/// Something that happened to a soft body in a step, or through an edit just before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
#[non_exhaustive]
pub struct SoftEvent {
    /// How many steps had been taken after the one that reported it.
    pub step: u64,
    /// It may have been removed since.
    pub soft: SoftBodyId,
    /// Its user data.
    pub user_data: u64,
    /// What happened.
    pub kind: SoftEventKind,
}

/// What happened to a soft body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
#[non_exhaustive]
pub enum SoftEventKind {
    /// Cloth tore, or beams broke.
    #[non_exhaustive]
    Torn {
        /// The index of the first vertex that the tear made. [`source`](crate::SoftBodyRef::source) tells where
        /// each came from.
        first_new: u32,
        /// How many it made.
        new_vertices: u32,
        /// How many beams broke.
        broken_beams: u32,
    },
    /// It began to touch something. Exactly one end will follow; sleep does not cause it.
    ContactBegin(Partner),
    /// They parted, or one was removed, disabled or filtered out.
    ContactEnd(Partner),
    /// It began to overlap a sensor. Exactly one end will follow.
    SensorBegin(Partner),
    /// It left the sensor, or one was removed, disabled or filtered out.
    SensorEnd(Partner),
    /// It fell asleep.
    Sleep,
    /// It woke.
    Wake,
    /// It ran away or turned non-finite. It was stopped where it had been, and disabled.
    Runaway,
    /// Its material is too stiff for the most small steps that a step of this length can have, and is softer than it was
    /// given from now until the steps are shorter.
    Softened,
}

/// What a soft body touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Keep)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the types describe the fields")]
pub enum Partner {
    /// A solid collider, and the body that it belongs to.
    #[non_exhaustive]
    Collider { collider: ColliderId, body: Option<BodyId> },
    /// A sensor, and the body that it belongs to.
    #[non_exhaustive]
    Sensor { collider: ColliderId, body: Option<BodyId> },
    /// Another soft body. Only one of the two reports it.
    Soft(SoftBodyId),
}

impl Partner {
    pub(crate) fn event(self, begins: bool) -> SoftEventKind {
        match (self, begins) {
            (Self::Sensor { .. }, true) => SoftEventKind::SensorBegin(self),
            (Self::Sensor { .. }, false) => SoftEventKind::SensorEnd(self),
            (_, true) => SoftEventKind::ContactBegin(self),
            (_, false) => SoftEventKind::ContactEnd(self),
        }
    }
}
