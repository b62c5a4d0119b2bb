//! The contact set: the colliders of rigid bodies, the pairs that are near each other, and their contacts.
//!
//! | Stage of a step | File |
//! |---|---|
//! | pairs | `pairs`, with `filter` |
//! | contacts | `update` goes over the pairs, `sieve` rules out those that are apart, `recycling` tells which can stay as they are, `narrow` collides one, `speculation` checks what is still ahead, `followers` looks behind what will be stopped, `coincident` parts what lies at one point, and `patches` and `surface` write its contact |
//! | sweep | `continuous`, with `clamping` and `assembly` |
//! | slices | `slices` |
//! | report | `touches` |

mod assembly;
mod clamping;
mod coincident;
mod continuous;
mod edit;
mod event;
mod filter;
mod followers;
mod grazing;
mod mass;
mod motion;
mod narrow;
mod pairs;
mod patches;
mod reach;
mod rebuild;
mod recycling;
mod role;
mod rules;
mod sieve;
mod slices;
mod speculation;
mod surface;
mod touches;
mod update;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use continuous::Continuous;
pub use edit::CheckedBody;
use event::Events;
pub use event::{ContactEvent, HitEvent, Touch};
use pairs::Prediction;
use physics_constraints::contact::{Contact, PatchLink};
use physics_core::internal::{IndexSet, Padded, Tracked};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, BodyKind, BodySet, Vector};
use reach::BodyColliders;
pub use rebuild::Begun;
use recycling::Watch;
pub use rules::PairRule;
pub(crate) use rules::PairRules;
use smallvec::SmallVec;
use update::Output;
pub use view::{ContactPoint, ContactRef, PairRef};

use crate::manifold::PairCache;
use crate::{ColliderRef, ColliderSet};

/// A test that two colliders must pass to touch or to sense each other.
pub type PairFilter = dyn Fn(ColliderRef<'_>, ColliderRef<'_>) -> bool + Send + Sync;

/// The colliders of rigid bodies, and the contacts between them. `physics_solvers::Dynamics` steps it.
///
/// It finds the pairs that are near each other, keeps their contacts from step to step, and stops fast bodies from
/// passing through things. Calls take the [`BodySet`](crate::BodySet) that the colliders belong to, so that they can
/// update its bodies' masses and wake them. It must always be the same one.
///
/// ```
/// use physics_collision::{Body, BodySet, Collider, ContactSet};
/// use physics_solvers::{Dynamics, SolverConfig};
///
/// let (mut bodies, mut contacts) = (BodySet::new(), ContactSet::new());
/// contacts.insert_body(Body::fixed().collider(Collider::plane()), &mut bodies)?;
/// let ball = contacts.insert_body(Body::dynamic().at([0.0, 1.0, 0.0]).collider(Collider::sphere(0.5)), &mut bodies)?;
///
/// let mut dynamics = Dynamics::new(SolverConfig::default())?;
/// for _ in 0..60 {
///     dynamics.step(1.0 / 60.0, &mut bodies, &mut [&mut contacts])?;
/// }
/// assert_eq!(contacts.contacts_of(ball, &bodies).next().unwrap().normal().y, 1.0);
/// # Ok::<(), physics_collision::Error>(())
/// ```
#[derive(CloneInPlace, Default, Keep)]
pub struct ContactSet {
    /// By body index.
    attached: Tracked<BodyColliders>,
    /// The summed masses of the bodies of many colliders, by rising body index.
    #[keep(cache)]
    tallies: Vec<(u32, mass::Tally)>,
    /// The bodies of many colliders that have been edited since the last step.
    #[keep(cache)]
    reshaped: Vec<BodyId>,
    colliders: ColliderSet,
    #[keep(name = "contacts")]
    table: PairTable,
    #[keep(cache)]
    continuous: Continuous,
    #[keep(default, name = "contact_events")]
    events: Events,
    /// What was added to the gaps of the patches, in m.
    #[keep(cache)]
    allowed_penetration: f32,
    /// Whether patches are solved in the order of their colliders.
    #[keep(default)]
    is_ordered: bool,
    #[keep(scratch)]
    slices: slices::Slices,
}

impl std::fmt::Debug for ContactSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ContactSet").field("colliders", &self.colliders.len()).finish_non_exhaustive()
    }
}

impl ContactSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every collider, and the queries on them.
    #[inline]
    pub fn colliders(&self) -> &ColliderSet {
        &self.colliders
    }
}

/// Two colliders whose boxes overlap. A sensor comes first, then a fixed collider, and then a kinematic one.
#[derive(CloneInPlace, Debug, Default, Keep)]
struct Pair {
    colliders: [u32; 2],
    bodies: [u32; 2],
    /// Whether `last_pose` and all that was found with it no longer count.
    outdated: bool,
    /// Whether the contact has any patch.
    near: bool,
    /// Whether a begin was reported, and no end yet.
    touching: bool,
    role: Role,
    /// Whether the surfaces have more to them than friction and restitution, or differ from part to part. Until that is
    /// known, its patches cannot be trusted to have those two.
    is_rich: Option<bool>,
    /// If it asks for the hook, whether that dropped the whole contact when it last saw it.
    waived: Option<bool>,
    reports_hits: bool,
    /// Every point that was nearer than this many metres at `last_pose` is in the contact.
    clearance: f32,
    /// The smaller collider's size, in m.
    size: f32,
    /// How far a radian's turn can move each surface, in m.
    swings: [f32; 2],
    /// How the bodies lay when the shapes were last collided.
    last_pose: RelativePose,
    parts: [u32; 2],
    /// Where it is in each collider's list.
    places: [u32; 2],
    cache: PairCache,
}

const _: () = assert!(size_of::<Pair>() <= 120);

impl Pair {
    #[inline(always)]
    fn is_hooked(&self) -> bool {
        self.waived.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, Keep)]
struct RelativePose {
    /// From the first centre of mass to the second, in m.
    offset: Vector,
    /// As in each body's `BodyMotion`.
    attitudes: [[f32; 4]; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Keep)]
enum Role {
    /// The place is unused.
    #[default]
    Free,
    Solid,
    Sensor,
    /// Filtered out, or with no dynamic body. It is kept so that it is not found again and again.
    Ignored,
    /// Ignored, between two joined or excluded bodies that have too few pairs for those to be worth dropping.
    Excluded,
}

/// The indices of one collider's pairs.
type PairList = SmallVec<[u32; 6]>;

/// Pairs and their contacts, under one index. Those without a moving body cost a step nothing.
#[derive(CloneInPlace, Default, Keep)]
struct PairTable {
    #[keep(cache)]
    pairs: Vec<Pair>,
    #[keep(cache)]
    patches: Vec<Contact>,
    #[keep(cache)]
    watches: Vec<Watch>,
    #[keep(cache)]
    free: Vec<u32>,
    /// By collider index.
    #[keep(derived)]
    lists: Tracked<PairList>,
    /// The pairs that have a moving body, or that were edited.
    #[keep(derived)]
    active: IndexSet,
    /// How many reasons each pair of bodies has not to collide, under both orders of the two.
    excluded: Exclusions,
    /// Whether any pair has had a kinematic body. Until then, none need be looked for.
    #[keep(cache)]
    has_kinematic: bool,
    /// Whether the owner of the set edits the contacts of hooked colliders.
    #[keep(derived)]
    has_hook: bool,
    #[keep(derived)]
    filter: Option<Arc<PairFilter>>,
    /// The patches of this step.
    #[keep(scratch)]
    links: Vec<PatchLink>,
    /// The pairs of this step whose contacts wait for the hook.
    #[keep(scratch)]
    hooked: Vec<u32>,
    /// The sensor pairs of this step.
    #[keep(scratch)]
    sensors: Vec<u32>,
    /// The pairs of this step that report hits, each with its closing speed before the solve, in m/s.
    #[keep(scratch)]
    watched: Vec<(u32, f32)>,
    /// The bodies that contacts will move far from their paths in this step, and by how many m.
    #[keep(scratch)]
    deflected: Vec<(u32, Vector)>,
    /// How many there were, before their followers.
    #[keep(scratch)]
    blows: usize,
    /// By body index: whether it is among those.
    #[keep(scratch)]
    queued: Vec<bool>,
    #[keep(scratch)]
    searches: Vec<Padded<followers::Search>>,
    #[keep(scratch)]
    found: Vec<[u32; 2]>,
    #[keep(scratch)]
    motion_cache: motion::MotionCache,
    /// By body index: the most that its surfaces moved in the last step, or may in this one, in m. It is zero once the
    /// pairs have taken it from their slack.
    #[keep(scratch)]
    paces: Vec<f32>,
    #[keep(scratch)]
    predictions: Vec<Padded<Prediction>>,
    #[keep(scratch)]
    outputs: Vec<Padded<Output>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Keep)]
struct Exclusion {
    by_user: bool,
    joints: u32,
}

/// A map has no buffer to reuse, so a restore leaves it alone unless it has changed.
#[derive(Default, Keep)]
struct Exclusions(BTreeMap<(BodyId, BodyId), Exclusion>);

impl Clone for Exclusions {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        if self.0 != source.0 {
            *self = source.clone();
        }
    }
}

impl PairTable {
    fn pairs_of(&self, collider: u32) -> &[u32] {
        self.lists.get(collider as usize).map_or(&[], |list| list)
    }

    /// Has a collider's pairs examined in the next step. With `moves`, that includes those which were at rest.
    fn examine(&mut self, collider: u32, moves: bool) {
        for &pair in self.lists.get(collider as usize).into_iter().flatten() {
            self.watches[pair as usize].stir();
            if moves {
                self.active.set(pair, true);
            }
        }
    }

    /// Has a collider's contacts found anew in the next step.
    fn outdate(&mut self, collider: u32) {
        for &pair in self.lists.get(collider as usize).into_iter().flatten() {
            self.pairs[pair as usize].outdated = true;
            self.watches[pair as usize].stir();
        }
    }

    fn outdate_all(&mut self) {
        self.pairs.iter_mut().for_each(|pair| pair.outdated = true);
        self.watches.iter_mut().for_each(Watch::stir);
    }

    /// How deep a collider lay in anything immovable in the last step, in m, if it touched any.
    fn depth_of(&self, collider: u32, bodies: &BodySet) -> Option<f32> {
        let rests = |&&pair: &&u32| {
            let pair = &self.pairs[pair as usize];
            pair.touching && pair.role == Role::Solid && bodies[pair.bodies[0]].kind() != BodyKind::Dynamic
        };
        let patches = self.pairs_of(collider).iter().filter(rests).flat_map(|&pair| &self.patches[pair as usize]);
        patches.map(|patch| (-patch.gap()).clamp(0.0, patch.tolerance)).reduce(f32::max)
    }
}
