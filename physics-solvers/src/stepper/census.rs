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
    effort: Effort,
    exact_level: u8,
    tumbling: f32,
    supported: bool,
    driven: bool,
    is_warm: bool,
    is_sparing: bool,
    is_braced: bool,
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
        effort: Effort { level: 0, mode: 0, calm: u8::MAX, wait: 0 },
        exact_level: 0,
        tumbling: 0.0,
        supported: false,
        driven: false,
        is_warm: false,
        is_sparing: true,
        is_braced: false,
    };

    #[inline(always)]
    fn add(&mut self, other: Self) {
        let (own, theirs) = (self.effort, other.effort);
        *self = Self {
            first_body: self.first_body.min(other.first_body),
            first_jointed: self.first_jointed.min(other.first_jointed),
            bodies: self.bodies + other.bodies,
            exact_bodies: self.exact_bodies + other.exact_bodies,
            patches: self.patches + other.patches,
            joints: self.joints + other.joints,
            edges: self.edges + other.edges,
            effort: Effort {
                level: own.level.max(theirs.level),
                mode: own.mode.max(theirs.mode),
                calm: own.calm.min(theirs.calm),
                wait: own.wait.max(theirs.wait),
            },
            exact_level: self.exact_level.max(other.exact_level),
            tumbling: if other.tumbling > self.tumbling { other.tumbling } else { self.tumbling },
            supported: self.supported | other.supported,
            driven: self.driven | other.driven,
            is_warm: self.is_warm | other.is_warm,
            is_sparing: self.is_sparing & other.is_sparing,
            is_braced: self.is_braced | other.is_braced,
        };
    }
}

impl Census {
    /// The forest's `count` islands, with what their bodies, patches and joints say of them.
    pub fn take(
        &mut self,
        (forest, count): (&Islands, usize),
        bodies: &BodySet,
        constraints: &Constraints<'_>,
        workers: &Workers<'_>,
    ) -> impl Iterator<Item = Island> {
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
        first.iter().copied().enumerate().map(move |(island, mut tally)| {
            others.iter().for_each(|share| tally.add(share.0.tallies[island]));
            Island {
                first_body: tally.first_body,
                first_jointed: tally.first_jointed,
                bodies: tally.bodies,
                exact_bodies: tally.exact_bodies,
                patches: tally.patches,
                joints: tally.joints,
                edges: tally.edges,
                effort: tally.effort,
                exact_level: tally.exact_level,
                tumbling: tally.tumbling,
                supported: tally.supported,
                driven: tally.driven,
                is_warm: tally.is_warm,
                is_sparing: tally.is_sparing,
                is_braced: tally.is_braced,
                ..Island::default()
            }
        })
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
            let effort = body.effort();
            let is_exact = (1..=SPARING).contains(&effort.mode);
            self.tallies[island as usize].add(Tally {
                first_body,
                bodies: 1,
                exact_bodies: u32::from(is_exact),
                effort: Effort { mode: is_exact.into(), ..effort },
                exact_level: if is_exact { effort.level } else { 0 },
                tumbling: tumbling(body),
                supported: body.is_borne(),
                is_sparing: effort.mode == SPARING,
                is_braced: effort.mode == BRACED,
                ..Tally::EMPTY
            });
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
        (tally.supported, tally.edges) = (tally.supported | is_held, tally.edges + u32::from(!is_held & is_new_pair));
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
