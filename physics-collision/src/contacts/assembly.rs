//! What becomes of a swept body, and of all that is joined to it, when it meets a dynamic one.

use physics_constraints::roles::Joints;
use physics_core::BodySet;
use smallvec::SmallVec;

/// A body with under this share of another's mass would hardly have slowed it.
const SLIGHT: f32 = 0.05;
/// The same for joined bodies, of which all would be held up for the one that meets it.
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

/// How a sweep keeps two bodies apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encounter {
    /// The swept one is set back.
    Stop,
    /// The other is carried along with it.
    Push,
    /// It does not.
    Pass,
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

    /// To set all its bodies back would not part two of them. Only a loose body that takes this step can be pushed.
    pub fn meet(&self, body: u32, bodies: &BodySet, joints: &dyn Joints) -> Encounter {
        if self.members.len() > MOST_MEMBERS || self.members.contains(&body) {
            return Encounter::Pass;
        }
        let is_single = self.members.len() == 1;
        let least = self.mass * if is_single { SLIGHT } else { SLIGHT_IF_JOINED };
        let is_joined = joints.holds(body);
        if bodies[body].mass() >= least || is_joined && Self::of(body, bodies, joints).mass >= least {
            Encounter::Stop
        } else if bodies[body].is_moving() && !bodies.keeps_time(body) {
            Encounter::Pass
        } else if bodies[body].is_moving() && !is_joined {
            Encounter::Push
        } else if is_single {
            Encounter::Stop
        } else {
            Encounter::Pass
        }
    }
}
