//! Adding, changing and removing bodies and colliders while the world runs.

mod body;
mod collider;

pub use body::BodyMut;
use physics_constraints::roles::Joints;
use physics_core::internal::Id;
use physics_core::{BodyId, Result};

use crate::{Body, World};

impl World {
    /// Adds a body and its colliders.
    pub fn add_body(&mut self, body: Body) -> Result<BodyId> {
        self.contacts.insert_body(body, &mut self.bodies).inspect(|&id| self.wake_vehicles_over_bodies(&[id]))
    }

    /// Adds many bodies. If any is refused, none is added.
    pub fn add_bodies(&mut self, bodies: impl IntoIterator<Item = Body>) -> Result<Vec<BodyId>> {
        // All are checked first, so that a refusal uses up no ids.
        let checked = bodies.into_iter().map(|body| self.contacts.check_body(body)).collect::<Result<Vec<_>>>()?;
        self.contacts.insert_all_checked(checked, &mut self.bodies).inspect(|ids| self.wake_vehicles_over_bodies(ids))
    }

    /// Removes a body and its colliders. What it touched wakes, and its contacts end in the next step's events.
    pub fn remove_body(&mut self, id: BodyId) -> Result<()> {
        self.remove_joints_of(id)?;
        self.soft.forget_body(id, &mut self.bodies);
        self.contacts.remove_with(id, &mut self.bodies)?;
        self.parts.forget_body(id);
        self.bodies.remove(id)
    }

    /// Changes a body.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>> {
        self.bodies.index_of(id).map(|_| BodyMut { world: self, id })
    }

    /// Tells the joints and the soft bodies that a body was edited, which wakes what depends on it.
    fn wake_dependants(&mut self, body: BodyId) {
        self.joints.follow_body(body.index(), true, &mut self.bodies);
        self.soft.review_body(body, &mut self.bodies);
    }
}
