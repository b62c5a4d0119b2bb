//! Taking back what characters, vehicles and water did in a step that the solver then refused.

use physics_core::BodySet;

use crate::{Pose, Vector, World};

/// It means nothing between steps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rewind {
    /// By body index: the forces and torques that were added, and the pose, velocity and spin before a change.
    loads: Vec<(u32, [Vector; 2])>,
    motions: Vec<(u32, Pose, [Vector; 2])>,
}

impl Rewind {
    /// Loads a body for this step. If the load `holds` it up, it may fall asleep as on the ground.
    pub fn bear(&mut self, bodies: &mut BodySet, index: u32, [force, torque]: [Vector; 2], holds: bool) {
        bodies[index].bear(force, torque, holds);
        self.loads.push((index, [force, torque]));
    }

    pub fn note_motion(&mut self, bodies: &BodySet, index: u32) {
        let body = &bodies[index];
        self.motions.push((index, body.pose(), [body.velocity(), body.angular_velocity()]));
    }
}

impl World {
    pub(crate) fn mark_parts(&mut self) {
        self.parts.rewind.loads.clear();
        self.parts.rewind.motions.clear();
    }

    pub(crate) fn rewind_parts(&mut self) {
        self.joints.clear_supports();
        while let Some((index, [force, torque])) = self.parts.rewind.loads.pop() {
            self.bodies[index].bear(-force, -torque, false);
        }
        while let Some((index, pose, [velocity, spin])) = self.parts.rewind.motions.pop() {
            self.place_character(index, pose);
            self.bodies.set_motion(index, velocity, spin);
        }
    }
}
