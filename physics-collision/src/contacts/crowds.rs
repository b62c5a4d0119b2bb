//! Heaps of colliders that lie in one another, as when many are created at one point.
//!
//! A thousand of those have half a million contacts, which contradict each other and would take a step half a minute.
//! So in a crowd each collider is pushed away from only a few others, which are drawn anew in every step.

use physics_constraints::contact::{Contact, NO_POINT, Patch, PatchLink, PatchState};
use physics_core::keep::mix;
use physics_core::math::{offset, perpendicular};
use physics_core::{BodySet, Vector};

use super::ContactSet;
use super::{Pair, PairTable};

/// An overlap is deep from this share of the smaller collider's size.
const DEEP: f32 = 0.2;
/// A collider is in a crowd if it has more deep overlaps than this. Twelve balls fit around one.
const CROWDED: u32 = 12;
/// How many others in the crowd it is pushed away from in one step.
const PARTNERS: u32 = 2;

/// Whether two dynamic bodies lie deep in each other.
#[inline]
pub(super) fn is_deep(pair: &Pair, contact: &Contact, bodies: &BodySet) -> bool {
    contact.first().is_some_and(|patch| patch.gap() < -DEEP * pair.size)
        && pair.bodies.iter().all(|&body| bodies[body].inverse_mass() > 0.0)
}

impl ContactSet {
    /// Takes most of the contacts within crowds out of this step.
    pub(super) fn thin_crowds(&mut self, step_count: u64) {
        let PairTable { pairs, patches, watches, links, deep, lists, overlaps, .. } = &mut self.table;
        if deep.len() <= CROWDED as usize {
            return;
        }
        overlaps.clear();
        overlaps.resize(lists.len(), [0; 2]);
        let ends = deep.iter().flat_map(|&pair| pairs[pair as usize].colliders);
        ends.for_each(|collider| overlaps[collider as usize][0] += 1);
        let in_crowd = |pair: &Pair| pair.colliders.iter().all(|&collider| overlaps[collider as usize][0] > CROWDED);
        deep.retain(|&pair| in_crowd(&pairs[pair as usize]) && !pairs[pair as usize].is_hooked());
        if deep.is_empty() {
            return;
        }
        links.retain(|link| {
            let pair = &mut pairs[link.contact as usize];
            if in_crowd(pair) {
                let state = &mut patches[link.contact as usize][usize::from(link.patch)].state;
                (*state, pair.outdated) = (PatchState { gaps: state.gaps, ..PatchState::default() }, true);
                // The patch may become a repulsion, which has no friction.
                pair.is_rich = None;
                watches[link.contact as usize].stir();
            }
            !in_crowd(pair)
        });
        let lot = |pair: &Pair| mix(step_count, u64::from(pair.colliders[0]) << 32 | u64::from(pair.colliders[1]));
        deep.sort_by_cached_key(|&pair| lot(&pairs[pair as usize]));
        for &index in deep.iter() {
            let (pair, patch) = (&pairs[index as usize], &mut patches[index as usize][0]);
            if pair.colliders.iter().all(|&collider| overlaps[collider as usize][1] < PARTNERS) {
                pair.colliders.iter().for_each(|&collider| overlaps[collider as usize][1] += 1);
                let [from, to] = pair.colliders.map(|collider| self.colliders.placed(collider).pose.position);
                let any = Vector::from_fn(|axis, _| f32::from((lot(pair) >> (16 * axis)) as i16) + 0.5).normalize();
                *patch = repulsion(patch, offset(from, to).try_normalize(1e-3 * pair.size).unwrap_or(any));
                links.push(PatchLink::new(pair.bodies, index, 0, patch, pair.touching));
            }
        }
    }
}

/// A push through the centres of mass. The shapes' own normal would be the same for all that lie alike.
fn repulsion(patch: &Patch, normal: Vector) -> Patch {
    let state = PatchState { gaps: [patch.gap(), NO_POINT, NO_POINT, NO_POINT], ..PatchState::default() };
    let Patch { tolerance, parts, .. } = *patch;
    Patch { state, normal, tangent: perpendicular(normal), tolerance, parts, len: 1, ..Patch::default() }
}
