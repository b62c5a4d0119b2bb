//! Adding, reading, changing and removing joints.

use physics_constraints::roles::Joints;
use physics_core::{BodyId, JointId, Result};
use physics_joints::{JointBuilder, JointMut, JointRef};

use crate::World;
use crate::journal::Edit;

impl World {
    /// Adds a joint, and wakes its bodies: `world.add_joint(Hinge::new(anchor, axis).between(frame, door))`.
    pub fn add_joint(&mut self, joint: JointBuilder) -> Result<JointId> {
        let id = self.joints.insert(joint, &mut self.bodies)?;
        self.follow_exclusions();
        Ok(id)
    }

    /// Removes a joint, and wakes its bodies. Removing a body removes its joints.
    pub fn remove_joint(&mut self, id: JointId) -> Result<()> {
        self.joints.remove(id, &mut self.bodies)?;
        self.follow_exclusions();
        Ok(())
    }

    /// Reads a joint.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>> {
        self.joints.get(id, &self.bodies)
    }

    /// Changes a joint.
    pub fn joint_mut(&mut self, id: JointId) -> Result<JointMut<'_>> {
        self.note(Edit::Joint(id));
        self.joints.get_mut(id, &mut self.bodies)
    }

    /// Every joint, in an order that depends only on the calls made so far.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.joints.iter(&self.bodies)
    }

    /// The joints of one body, oldest first.
    pub fn joints_of(&self, body: BodyId) -> impl Iterator<Item = JointRef<'_>> {
        self.joints.of_body(body, &self.bodies)
    }

    /// How many joints there are, broken and disabled ones included.
    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    pub(crate) fn remove_joints_of(&mut self, body: BodyId) -> Result<()> {
        self.joints.remove_with(body, &mut self.bodies)?;
        self.follow_exclusions();
        Ok(())
    }

    /// Tells the contacts which pairs of bodies the joints have begun or ceased to keep apart.
    fn follow_exclusions(&mut self) {
        self.joints.pass_exclusions(&mut self.contacts, &mut self.bodies);
    }
}
