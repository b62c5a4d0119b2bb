//! Counting each island's bodies and constraints. Each thread tallies a share of them, and the tallies are added up.

use physics_constraints::contact::PatchLink;
use physics_constraints::island::{Islands, NO_ISLAND};
use physics_constraints::joint::JointLink;
use physics_constraints::lanes::AHEAD;
use physics_core::internal::{Effort, Padded, scatter};
use physics_core::{BodySet, RigidBody, Workers};

use super::Constraints;
use super::effort::{BRACED, SPARING};
use super::survey::Island;

/// The fewest bodies and constraints that are worth handing to another thread.
const GRAIN: usize = 1024;

/// The storage of a count.
#[derive(Default)]
pub struct Census(Vec<Padded<Share>>);

#[derive(Default)]
struct Share {
    number: usize,
    /// By island.
    tallies: Vec<Tally>,
}

/// The fields of an [`Island`] that are counted.
#[derive(Clone, Copy)]
struct Tally {
    first_body: u32,
    first_jointed: u32,
    bodies: u32,
    exact_bodies: u32,
    patches: u32,
    joints: u32,
    edges: u32,
    tumbling: f32,
    peaks: Peaks,
    driven: bool,
    is_warm: bool,
}

/// The fields of which an island has the most that any of its bodies has, as bytes that one instruction compares.
#[derive(Clone, Copy)]
struct Peaks([u8; 8]);

impl Peaks {
    const EXACT: usize = 1;
    const SUPPORTED: usize = 7;

    #[inline(always)]
    fn of(body: &RigidBody) -> Self {
        let Effort { level, mode, calm, wait } = body.effort();
        let is_exact = u8::from((1..=SPARING).contains(&mode));
        let [is_whole, is_braced, is_borne] = [mode != SPARING, mode == BRACED, body.is_borne()].map(u8::from);
        Self([level, is_exact, !calm, wait, level * is_exact, is_whole, is_braced, is_borne])
    }

    #[inline(always)]
    fn raise(&mut self, other: Self) {
        self.0 = std::array::from_fn(|index| self.0[index].max(other.0[index]));
    }
}

impl Tally {
    const EMPTY: Self = Self {
        first_body: u32::MAX,
        first_jointed: u32::MAX,
        bodies: 0,
        exact_bodies: 0,
        patches: 0,
        joints: 0,
        edges: 0,
        tumbling: 0.0,
        peaks: Peaks([0; 8]),
        driven: false,
        is_warm: false,
    };

    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.first_body = self.first_body.min(other.first_body);
        self.first_jointed = self.first_jointed.min(other.first_jointed);
        self.bodies += other.bodies;
        self.exact_bodies += other.exact_bodies;
        self.patches += other.patches;
        self.joints += other.joints;
        self.edges += other.edges;
        self.tumbling = if other.tumbling > self.tumbling { other.tumbling } else { self.tumbling };
        self.peaks.raise(other.peaks);
        self.driven |= other.driven;
        self.is_warm |= other.is_warm;
    }

    /// Writes itself into an island that is new.
    #[inline(always)]
    fn describe(&self, island: &mut Island) {
        let [level, mode, unrest, wait, exact_level, is_whole, is_braced, supported] = self.peaks.0;
        Self {
            first_body: island.first_body,
            first_jointed: island.first_jointed,
            bodies: island.bodies,
            exact_bodies: island.exact_bodies,
            patches: island.patches,
            joints: island.joints,
            edges: island.edges,
            tumbling: island.tumbling,
            driven: island.driven,
            is_warm: island.is_warm,
            peaks: _,
        } = *self;
        (island.effort, island.exact_level) = (Effort { level, mode, calm: !unrest, wait }, exact_level);
        (island.is_sparing, island.is_braced, island.supported) = (is_whole == 0, is_braced > 0, supported > 0);
    }
}

impl Census {
    /// Fills the forest's new `islands` in with what their bodies, patches and joints say of them.
    pub fn take(
        &mut self,
        (forest, islands): (&Islands, &mut [Island]),
        bodies: &BodySet,
        constraints: &Constraints<'_>,
        workers: &Workers<'_>,
    ) {
        let count = islands.len();
        let (awake, patches, joints) = (bodies.awake(), constraints.patches, constraints.joints);
        // Each share also costs a tally for every island.
        let shares = ((awake.len() + patches.len() + joints.len()) / (GRAIN + 2 * count)).clamp(1, workers.count());
        self.0.extend((self.0.len()..shares).map(|number| Padded(Share { number, tallies: Vec::new() })));
        workers.for_each(&mut self.0[..shares], |_, Padded(Share { number, tallies })| {
            tallies.clear();
            tallies.resize(count, Tally::EMPTY);
            let own = |len: usize| len * *number / shares..len * (*number + 1) / shares;
            let mut counter = Counter { forest, bodies, tallies };
            counter.count_bodies(&awake[own(awake.len())]);
            counter.count_patches(&patches[own(patches.len())], patches[..own(patches.len()).start].last());
            counter.count_joints(&joints[own(joints.len())]);
        });
        let (first, others) = (&self.0[0].0.tallies, &self.0[1..shares]);
        for (number, (island, &(mut tally))) in islands.iter_mut().zip(first).enumerate() {
            others.iter().for_each(|share| tally.add(share.0.tallies[number]));
            tally.describe(island);
        }
    }
}

struct Counter<'a> {
    forest: &'a Islands,
    bodies: &'a BodySet,
    tallies: &'a mut [Tally],
}

impl Counter<'_> {
    fn count_bodies(&mut self, awake: &[u32]) {
        let look_up = |&body: &u32| {
            self.bodies.prefetch(body + AHEAD as u32);
            (self.forest.of(body), &self.bodies[body])
        };
        scatter(awake, look_up, |&first_body, (island, body)| {
            let (peaks, tumbling) = (Peaks::of(body), tumbling(body));
            let own = Tally {
                first_body,
                bodies: 1,
                exact_bodies: peaks.0[Peaks::EXACT].into(),
                tumbling,
                peaks,
                ..Tally::EMPTY
            };
            self.tallies[island as usize].add(own);
        });
    }

    /// Patches in a row between the same bodies are one edge, so it needs the link `before` its own.
    fn count_patches(&mut self, links: &[PatchLink], before: Option<&PatchLink>) {
        let (forest, mut last) = (self.forest, before.map_or([0; 2], |link| link.bodies));
        let look_up = |link: &PatchLink| link.bodies.map(|body| forest.of(body));
        scatter(links, look_up, |link, islands| {
            let tally = self.couple(link.bodies, islands, std::mem::replace(&mut last, link.bodies) != link.bodies);
            (tally.patches, tally.is_warm) = (tally.patches + 1, tally.is_warm | link.touching);
        });
    }

    fn count_joints(&mut self, links: &[JointLink]) {
        let forest = self.forest;
        let look_up = |link: &JointLink| link.bodies.map(|body| forest.of(body));
        scatter(links, look_up, |link, islands| {
            let (tally, own) =
                (self.couple(link.bodies, islands, true), link.bodies[usize::from(islands[0] == NO_ISLAND)]);
            (tally.joints, tally.first_jointed) = (tally.joints + 1, tally.first_jointed.min(own));
        });
    }

    /// Notes a constraint between two `ends`, which are in these islands, and gives its tally.
    #[inline(always)]
    fn couple(&mut self, ends: [u32; 2], [a, b]: [u32; 2], is_new_pair: bool) -> &mut Tally {
        let (tally, is_held) = (&mut self.tallies[a.min(b) as usize], a.max(b) == NO_ISLAND);
        tally.peaks.0[Peaks::SUPPORTED] |= u8::from(is_held);
        tally.edges += u32::from(!is_held & is_new_pair);
        if !self.bodies.driven().is_empty() && is_held {
            tally.driven |= self.bodies.driven().binary_search(&ends[usize::from(b == NO_ISLAND)]).is_ok();
        }
        tally
    }
}

/// A body's [`tumbling`](Island::tumbling). A blow can turn its speed into spin.
#[inline(always)]
fn tumbling(body: &RigidBody) -> f32 {
    let (inverse, reach) = (body.inertia().inverse_moments, body.reach() * body.reach());
    let speed = body.angular_velocity().norm_squared() * reach + body.velocity().norm_squared();
    (inverse.x - inverse.y) * speed / (inverse.y * reach)
}
