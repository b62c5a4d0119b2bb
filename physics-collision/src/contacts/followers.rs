//! Contacts for the bodies that travel just behind one that is about to be stopped.
//!
//! The two do not close at their present velocities, so their pair would see no need to look ahead.

use glamx::Vec3A;
use physics_constraints::contact::{Contact, PatchLink};
use physics_constraints::roles::SetContext;
use physics_core::internal::lanes::prefetch;
use physics_core::{BodySet, RigidBody, Vector, Workers};

use super::narrow::{Narrow, base_margin};
use super::reach::BodyColliders;
use super::recycling::Watch;
use super::{ContactSet, Pair, PairList, PairTable, Role};
use crate::lists::{mark, sift};
use crate::shape::convert::pack;
use crate::shape::wide::set_bits;

/// Leaders are taken in runs of this many.
const GRAIN: usize = 32;

/// How far a contact will move its second body from its path, against the first, if that is past the resting margin.
#[inline]
pub(super) fn deflection(pair: &Pair, contact: &Contact, travel: Vec3A) -> Option<Vector> {
    let mut longest = (base_margin(pair.size), None);
    for patch in contact {
        let length = (-travel.dot(pack(patch.normal)) - patch.gap().max(0.0)) * (1.0 + patch.restitution);
        if length > longest.0 {
            longest = (length, Some(patch.normal * length));
        }
    }
    longest.1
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

/// A body that travels with one that will be deflected.
#[derive(Clone, Copy)]
struct Follower {
    pair: u32,
    body: u32,
    /// How much more the pair's second body will move against its first, in m.
    by: Vector,
}

/// The search for the followers of a run of leaders.
#[derive(Clone, Default)]
pub(super) struct Search {
    /// Pairs, each with the place of its leader.
    candidates: Vec<[u32; 2]>,
    followers: Vec<Follower>,
}

impl Search {
    /// Hardly one pair in a hundred has a follower. So they are sifted with no branch, and fetched side by side.
    fn run(
        &mut self,
        leaders: &[(u32, Vector)],
        narrow: &Narrow<'_>,
        attached: &[BodyColliders],
        lists: &[PairList],
        (watches, pairs): (&[Watch], &[Pair]),
    ) {
        for leaders in leaders.chunks(GRAIN) {
            let lists_of = |body: u32| {
                attached[body as usize].colliders.iter().filter_map(|&collider| lists.get(collider as usize))
            };
            leaders.iter().flat_map(|leader| lists_of(leader.0)).for_each(|list| prefetch(list.as_ptr()));
            let follows = |pair: u32, leader: u32, velocity: Vec3A, length: f32| {
                let Watch { bodies: [first, second], slack, near, .. } = watches[pair as usize];
                let (other, most) = (first ^ second ^ leader, 0.5 * length / narrow.step);
                (narrow.motions.velocity(other).distance_squared(velocity) < most * most)
                    & (near | (slack < 2.0 * length))
            };
            // One look at a body's pairs, for the longest of its deflections, serves them all.
            let mut places = 0..0;
            for ways in leaders.chunk_by(|a, b| a.0 == b.0) {
                places = places.end..places.end + ways.len() as u32;
                let (leader, longest) = (ways[0].0, ways.iter().map(|way| way.1.norm()).fold(0.0, f32::max));
                let velocity = narrow.motions.velocity(leader);
                for list in lists_of(leader).flat_map(|list| list.chunks(32)) {
                    for bit in set_bits(mark(list, |&pair| follows(pair, leader, velocity, longest))) {
                        let ways = places.clone().zip(ways);
                        let followed = ways.filter(|(_, way)| follows(list[bit], leader, velocity, way.1.norm()));
                        self.candidates.extend(followed.map(|(place, _)| [list[bit], place]));
                    }
                }
            }
            sift(&mut self.candidates, |[pair, place]| {
                let pair = &pairs[pair as usize];
                let is_clear = pair.clearance > 2.0 * leaders[place as usize].1.norm() + base_margin(pair.size);
                (pair.role == Role::Solid) & (pair.near | !is_clear)
            });
            for [pair, place] in self.candidates.drain(..) {
                let ([first, second], (leader, by)) = (pairs[pair as usize].bodies, leaders[place as usize]);
                let (body, by) = if first == leader { (second, -by) } else { (first, by) };
                if narrow.bodies[body].inverse_mass() > 0.0
                    && narrow.bodies[body].is_moving()
                    && narrow.bodies.keeps_time(body)
                {
                    self.followers.push(Follower { pair, body, by });
                }
            }
        }
    }
}

impl ContactSet {
    /// Goes back along the queues behind the bodies that will be `deflected`. Returns how many pairs it collided.
    pub(super) fn look_behind(&mut self, bodies: &BodySet, context: &SetContext<'_>, workers: &Workers<'_>) -> usize {
        let PairTable {
            pairs,
            patches,
            watches,
            lists,
            links,
            hooked,
            deflected,
            queued,
            searches,
            outputs,
            motion_cache,
            has_hook,
            has_kinematic,
            ..
        } = &mut self.table;
        let Some(output) = outputs.first_mut().filter(|_| !deflected.is_empty()) else { return 0 };
        let motions = motion_cache.motions(bodies, &self.attached);
        let narrow =
            Narrow::new((bodies, motions), &self.colliders, (context, workers.simd()), *has_hook, *has_kinematic);
        // A slab on a thousand tiles is deflected by each. The longest along each half of an axis stands for the rest.
        let way = |&(body, by): &(u32, Vector)| (body, by.iamax(), by[by.iamax()] > 0.0);
        let rank = |entry: &(u32, Vector)| (way(entry), !entry.1.norm_squared().to_bits());
        deflected.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| rank(a).cmp(&rank(b))));
        deflected.dedup_by_key(|entry| way(entry));
        queued.resize(bodies.places(), false);
        deflected.iter().for_each(|&(body, _)| queued[body as usize] = true);
        let (mut collided, mut next) = (0, 0);
        while next < deflected.len() {
            let leaders = next..deflected.len();
            next = leaders.end;
            let search = |run: &[(u32, Vector)], search: &mut Search| {
                search.run(run, &narrow, &self.attached, lists, (watches, pairs))
            };
            workers.for_runs(&deflected[leaders], GRAIN, searches, search).for_each(drop);
            for Follower { pair: index, body: follower, by } in
                searches.iter_mut().flat_map(|it| it.0.followers.drain(..))
            {
                let (pair, contact) = (&mut pairs[index as usize], &mut patches[index as usize]);
                let ends = narrow.bodies_of(pair);
                let travel = (ends[1].velocity() - ends[0].velocity()) * narrow.step;
                if !pair.near && narrow.collide_deflected(pair, by, contact, &mut output.0.buffers) {
                    collided += 1;
                    watches[index as usize] = Watch::new(pair);
                    let link = |(place, patch)| PatchLink::new(pair.bodies, index, place, patch, pair.touching);
                    match pair.is_hooked() && narrow.has_hook {
                        true => hooked.extend(pair.near.then_some(index)),
                        false => links.extend(contact.iter().enumerate().map(link)),
                    }
                }
                if let Some(push) = deflection(pair, contact, pack(travel + by))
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
