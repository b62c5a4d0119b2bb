//! Contacts for the bodies that travel just behind one that is about to be stopped.
//!
//! The two do not close at their present velocities, so their pair would see no need to look ahead.

use physics_constraints::contact::{Contact, PatchLink};
use physics_constraints::roles::SetContext;
use physics_core::internal::Portable;
use physics_core::internal::lanes::prefetch;
use physics_core::{BodySet, RigidBody, Vector};

use super::narrow::{Narrow, base_margin};
use super::{ContactSet, Pair, PairTable, Role};

/// How far a contact will move its second body from its path, against the first, if that is past the resting margin.
#[inline]
pub(super) fn deflection(pair: &Pair, contact: &Contact, travel: Vector) -> Option<Vector> {
    let pushes = contact
        .iter()
        .map(|patch| (patch.normal, (-travel.dot(&patch.normal) - patch.gap().max(0.0)) * (1.0 + patch.restitution)));
    let (normal, length) = pushes.max_by(|a, b| a.1.order(&b.1))?;
    (length > base_margin(pair.size)).then(|| normal * length)
}

/// A pair's dynamic bodies, each with its share of a deflection.
pub(super) fn shares(
    pair: &Pair,
    bodies: [&RigidBody; 2],
    deflection: Vector,
) -> impl Iterator<Item = (u32, Vector)> + use<> {
    let [first, second] = bodies.map(RigidBody::inverse_mass);
    let both = [(pair.bodies[0], -first), (pair.bodies[1], second)];
    both.into_iter()
        .filter(|&(_, own)| own != 0.0)
        .map(move |(body, own)| (body, deflection * (own / (first + second))))
}

impl ContactSet {
    /// Goes back along the queues behind the bodies that will be `deflected`. Returns how many pairs it collided.
    pub(super) fn look_behind(&mut self, bodies: &BodySet, context: &SetContext<'_>) -> usize {
        let PairTable {
            pairs,
            patches,
            lists,
            links,
            hooked,
            deflected,
            queued,
            outputs,
            motion_cache,
            has_hook,
            has_kinematic,
            ..
        } = &mut self.table;
        let Some(output) = outputs.first_mut().filter(|_| !deflected.is_empty()) else { return 0 };
        let motions = motion_cache.bypass(bodies, &self.attached);
        let narrow = Narrow::new((bodies, motions), &self.colliders, context, *has_hook, *has_kinematic);
        // A slab on a thousand tiles is deflected by each. The longest along each half of an axis stands for the rest.
        let way = |&(body, by): &(u32, Vector)| (body, by.iamax(), by[by.iamax()] > 0.0);
        let rank = |entry: &(u32, Vector)| (way(entry), !entry.1.norm_squared().to_bits());
        deflected.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| rank(a).cmp(&rank(b))));
        deflected.dedup_by_key(|entry| way(entry));
        queued.resize(bodies.places(), false);
        deflected.iter().for_each(|&(body, _)| queued[body as usize] = true);
        let (mut collided, mut next) = (0, 0);
        while let Some(&(leader, by)) = deflected.get(next) {
            next += 1;
            let own =
                self.attached[leader as usize].colliders.iter().filter_map(|&collider| lists.get(collider as usize));
            own.clone().flatten().for_each(|&index| prefetch(&pairs[index as usize]));
            for &index in own.flatten() {
                let (pair, contact) = (&mut pairs[index as usize], &mut patches[index as usize]);
                let (follower, by) =
                    if pair.bodies[0] == leader { (pair.bodies[1], -by) } else { (pair.bodies[0], by) };
                if pair.role != Role::Solid || !pair.near && pair.clearance > 2.0 * by.norm() + base_margin(pair.size) {
                    continue;
                }
                let ends = narrow.bodies_of(pair);
                let travel = (ends[1].velocity() - ends[0].velocity()) * narrow.step;
                let follows = bodies[follower].inverse_mass() > 0.0 && travel.norm() < 0.5 * by.norm();
                if !(follows && bodies[follower].is_moving() && bodies.keeps_time(follower)) {
                    continue;
                }
                if !pair.near && narrow.collide_deflected(pair, by, contact, &mut output.0.buffers) {
                    collided += 1;
                    let link = |(place, patch)| PatchLink::new(pair.bodies, index, place, patch, pair.touching);
                    match pair.hooked && narrow.has_hook {
                        true => hooked.extend(pair.near.then_some(index)),
                        false => links.extend(contact.iter().enumerate().map(link)),
                    }
                }
                if let Some(push) = deflection(pair, contact, travel + by)
                    && !std::mem::replace(&mut queued[follower as usize], true)
                {
                    deflected.push((follower, if follower == pair.bodies[1] { push } else { -push }));
                }
            }
        }
        deflected.drain(..).for_each(|(body, _)| queued[body as usize] = false);
        collided
    }
}
