//! A tree of boxes in the world, for things that are not colliders.

use physics_core::Point;

use super::{Aabb, Bvh};

/// Numbered boxes, each given by its lowest and its highest corner in m.
#[derive(Clone, Debug)]
pub struct BoxTree(Bvh);

impl BoxTree {
    /// A tree that cannot be edited.
    pub fn new(boxes: impl IntoIterator<Item = (u32, [Point; 2])>) -> Self {
        Self(Bvh::of(boxes.into_iter().map(|(number, [min, max])| (number, Aabb::between(min, max).clamped()))))
    }

    /// Reports the boxes that may overlap this one, in no set order.
    pub fn overlapping(&self, [min, max]: [Point; 2], mut found: impl FnMut(u32)) {
        self.0.overlapping(Aabb::between(min, max).clamped(), &mut found);
    }
}
