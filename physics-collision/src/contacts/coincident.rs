//! Colliders that lie at the same point, and so have no side on which to part.
//!
//! Their shapes would give every such pair the same normal, and bodies that are created at one point would unfold into a
//! line. So the tie is broken as if each body lay a hair off that point, in a direction of its own. That is symbolic
//! perturbation (Edelsbrunner and Mücke 1990), and no two of its normals contradict each other.

use physics_constraints::contact::{Contact, NO_POINT, Patch, PatchState};
use physics_core::Vector;
use physics_core::keep::mix;
use physics_core::math::{offset, perpendicular};

use super::Pair;
use super::narrow::Narrow;

/// Two colliders are at one point within this share of the smaller one's size.
const SAME_POINT: f32 = 1e-3;

impl Narrow<'_> {
    /// Gives two dynamic solids at one point a push through their centres of mass in place of their contact.
    #[inline]
    pub fn break_tie(&self, pair: &mut Pair, contact: &mut Contact) {
        // A shaft in its hole shares a centre too, but neither reaches the other's.
        if contact.first().is_some_and(|patch| patch.gap() < -pair.size) {
            self.part_if_coincident(pair, contact);
        }
    }

    #[cold]
    fn part_if_coincident(&self, pair: &mut Pair, contact: &mut Contact) {
        let [from, to] = pair.colliders.map(|collider| self.colliders.placed(collider).pose.position);
        let are_dynamic = self.bodies_of(pair).iter().all(|body| body.inverse_mass() > 0.0);
        let apart = perturbation(pair.bodies[1]) - perturbation(pair.bodies[0]);
        let is_tie = are_dynamic && offset(from, to).norm() < SAME_POINT * pair.size;
        let Some(normal) = apart.try_normalize(0.0).filter(|_| is_tie) else { return };
        let state = PatchState { gaps: [contact[0].gap(), NO_POINT, NO_POINT, NO_POINT], ..PatchState::default() };
        let Patch { tolerance, parts, .. } = contact[0];
        contact.truncate(1);
        contact[0] =
            Patch { state, normal, tangent: perpendicular(normal), tolerance, parts, len: 1, ..Patch::default() };
        // The next patch must not take this one's lack of friction over.
        (pair.outdated, pair.is_rich) = (true, None);
    }
}

/// A point in a cube about the origin, which depends only on the body's index.
fn perturbation(body: u32) -> Vector {
    let bits = mix(mix(0, body.into()), 0);
    Vector::from_fn(|axis, _| f32::from((bits >> (16 * axis)) as i16))
}
