//! Whether a dynamic body that a sweep meets is a reason to set back the swept one, with all that is joined to it.

use physics_constraints::roles::Joints;
use physics_core::BodySet;
use smallvec::SmallVec;

/// A body is not held up by one with under this share of its mass, which would hardly have slowed it.
const SLIGHT: f32 = 0.05;
/// The same for joined bodies, of which all are held up for the one that meets it.
const SLIGHT_IF_JOINED: f32 = 0.5;
/// An assembly of more bodies than this is held up by no dynamic one.
const MOST_MEMBERS: usize = 64;

/// A dynamic body, and those that joints tie to it.
pub(super) struct Assembly {
    /// It is cut off soon after [`MOST_MEMBERS`].
    members: SmallVec<[u32; 16]>,
    /// In kg.
    mass: f32,
}

impl Assembly {
    pub fn of(body: u32, bodies: &BodySet, joints: &dyn Joints) -> Self {
        let (mut members, mut next) = (SmallVec::<[u32; 16]>::from_elem(body, 1), 0);
        while let Some(&member) = members.get(next) {
            for other in joints.joined_to(member, bodies) {
                if members.len() <= MOST_MEMBERS && !members.contains(&other) {
                    members.push(other);
                }
            }
            next += 1;
        }
        Self { mass: members.iter().map(|&member| bodies[member].mass()).sum(), members }
    }

    /// To set all its bodies back would not part two of them, so none holds it up.
    pub fn is_held_up_by(&self, body: u32, bodies: &BodySet, joints: &dyn Joints) -> bool {
        let least = self.mass * if self.members.len() > 1 { SLIGHT_IF_JOINED } else { SLIGHT };
        let is_heavy = || bodies[body].mass() >= least || Self::of(body, bodies, joints).mass >= least;
        self.members.len() <= MOST_MEMBERS && !self.members.contains(&body) && is_heavy()
    }
}
