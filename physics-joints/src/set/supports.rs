//! A step's supports, which stand behind the joints from its islands to its end.

use physics_constraints::joint::{JointConstraint, JointLink};
use physics_core::BodySet;
use physics_core::keep::CloneInPlace;

use super::JointSet;
use crate::support::{Support, SupportOutcome};

/// Between steps it holds only spare storage.
#[derive(CloneInPlace, Debug, Default)]
pub(super) struct Supports {
    count: usize,
    #[keep(scratch)]
    spare: Vec<JointConstraint>,
}

#[doc(hidden)]
impl JointSet {
    /// Adds a support to a step that began at a `time` and has a length, in s, once the joints have been linked. Returns its number.
    pub fn add_support(&mut self, support: &Support, time: (f64, f32), bodies: &BodySet) -> u32 {
        let (index, mut constraint) =
            (self.joint_constraints.len() as u32, self.supports.spare.pop().unwrap_or_default());
        support.lower(time, bodies, &mut constraint);
        self.links.push(JointLink::new(index, &constraint));
        self.joint_constraints.push(constraint);
        self.supports.count += 1;
        index
    }

    /// What the solve has made of a support.
    pub fn support_outcome(&self, number: u32, bodies: &BodySet) -> SupportOutcome {
        SupportOutcome::of(&self.joint_constraints[number as usize], bodies)
    }

    /// Takes the supports away, before the step ends or is refused.
    pub fn clear_supports(&mut self) {
        let count = std::mem::take(&mut self.supports.count);
        self.links.truncate(self.links.len() - count);
        let first = self.joint_constraints.len() - count;
        self.supports.spare.extend(self.joint_constraints.drain(first..).rev());
    }
}
