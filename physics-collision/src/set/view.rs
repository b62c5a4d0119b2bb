//! Reading a collider that is in a set.

use std::fmt;

use physics_core::{BodyId, ColliderId, LocalPose, MassProperties, Material, Point, Pose, Vector};

use super::{ColliderSet, Placed};
use crate::{Collider, Shape};

/// A view of one collider of a [`ColliderSet`].
#[derive(Clone, Copy)]
pub struct ColliderRef<'a> {
    set: &'a ColliderSet,
    index: u32,
}

impl fmt::Debug for ColliderRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("ColliderRef");
        fields.field("id", &self.id()).field("body", &self.body()).field("pose", &self.pose()).finish_non_exhaustive()
    }
}

impl<'a> ColliderRef<'a> {
    #[inline]
    pub(super) fn new(set: &'a ColliderSet, index: u32) -> Self {
        Self { set, index }
    }

    #[inline]
    fn placed(&self) -> &'a Placed {
        self.set.placed(self.index)
    }

    #[inline]
    fn details(&self) -> &'a Collider {
        self.set.details(self.index)
    }

    /// Its id.
    #[inline]
    pub fn id(&self) -> ColliderId {
        self.set.id_at(self.index)
    }

    /// The body that it belongs to.
    #[inline]
    pub fn body(&self) -> Option<BodyId> {
        self.placed().owner
    }

    /// Its shape, with its scale applied.
    pub fn shape(&self) -> &'a Shape {
        &self.placed().shape
    }

    /// The shape's frame in the world.
    pub fn pose(&self) -> Pose {
        self.placed().pose
    }

    /// The shape's frame on its body.
    pub fn local_pose(&self) -> LocalPose {
        self.placed().local
    }

    /// The lowest and the highest corner of a box along the world's axes that holds it.
    pub fn bounds(&self) -> (Point, Point) {
        let Placed { shape, pose, .. } = self.placed();
        let (min, max) = shape.bounds(&pose.rotation);
        (pose.position + min.cast(), pose.position + max.cast())
    }

    /// The factors by which its shape was stretched.
    pub fn scale(&self) -> Vector {
        self.details().scale
    }

    /// In kg/m³.
    pub fn density(&self) -> f32 {
        self.details().density
    }

    /// Its mass, in its body's frame. `None` if its shape has no finite volume.
    pub fn mass_properties(&self) -> Option<MassProperties> {
        self.shape().mass_properties(self.density()).map(|mass| mass.placed(&self.placed().local))
    }

    /// Its surface.
    pub fn material(&self) -> &'a Material {
        &self.details().material
    }

    /// The surfaces that its mesh's material indices refer to.
    pub fn materials(&self) -> &'a [Material] {
        self.details().materials.as_deref().unwrap_or_default()
    }

    /// The surface of one triangle or part, as a hit or a contact names it.
    pub fn part_material(&self, part: u32) -> &'a Material {
        self.set.part_material(self.index, part)
    }

    /// The layers that it is on.
    #[inline]
    pub fn layers(&self) -> u64 {
        self.details().layers
    }

    /// The layers that it meets.
    #[inline]
    pub fn mask(&self) -> u64 {
        self.details().mask
    }

    /// The closing speed from which it reports hits, in m/s.
    #[inline]
    pub fn hit_threshold(&self) -> Option<f32> {
        self.details().hit_threshold
    }

    /// The caller's own number.
    #[inline]
    pub fn user_data(&self) -> u64 {
        self.details().user_data
    }

    /// Whether it only reports overlaps.
    pub fn is_sensor(&self) -> bool {
        self.placed().sensor
    }

    /// Whether it asks for the contact hook.
    pub fn is_hooked(&self) -> bool {
        self.placed().hooked
    }

    /// Whether it is switched on. A disabled body's colliders take no part, whatever this says.
    pub fn is_enabled(&self) -> bool {
        self.placed().enabled
    }

    /// Whether it was placed as fixed.
    pub fn is_fixed(&self) -> bool {
        self.placed().fixed
    }

    /// A description from which an equal collider can be made.
    pub fn to_collider(&self) -> Collider {
        self.details().clone()
    }
}
