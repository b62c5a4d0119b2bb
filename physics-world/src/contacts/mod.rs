//! The pairs of colliders that are near each other, and the contacts between them.

mod course;
mod crowds;
mod filter;
mod hook;
mod mend;
mod narrow;
mod pairs;
mod patches;
mod surface;
mod touches;
mod update;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use hook::ContactEdit;
pub(crate) use mend::Begun;
use pairs::Forecast;
use physics_collision::internal::PairCache;
use physics_collision::{ColliderRef, ColliderSet};
use physics_constraints::contact::{Contact, PatchKind, PatchLink};
use physics_core::internal::{IndexSet, Padded};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, Vector};
use smallvec::SmallVec;
use update::Output;
pub use view::{ContactPoint, ContactRef};

type Hook = dyn Fn(&mut ContactEdit<'_>) + Send + Sync;
type PairFilter = dyn Fn(ColliderRef<'_>, ColliderRef<'_>) -> bool + Send + Sync;

/// Two colliders whose boxes overlap. A sensor comes first, and otherwise a fixed collider.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub(crate) struct Pair {
    pub colliders: [u32; 2],
    pub bodies: [u32; 2],
    /// How the bodies lay when the shapes were last collided.
    seen: Seen,
    /// Every point that was nearer than this many metres then is in the contact.
    clearance: f32,
    /// How far a radian's turn can move each surface, in m.
    swings: [f32; 2],
    /// The smaller collider's size, in m.
    size: f32,
    /// Whether `seen` and all that was found with it no longer count.
    outdated: bool,
    /// Whether the contact has any patch.
    near: bool,
    /// Whether a begin was reported, and no end yet.
    pub touching: bool,
    role: Role,
    /// The kind of its only patch, so that a pair that has not moved need not look at its contact.
    #[keep(derived)]
    kind: Option<PatchKind>,
    /// Whether `rich`, `friction` and `restitution` are known. Most pairs part again without ever needing them.
    has_surface: bool,
    /// Whether the surfaces have more to them than the two numbers below, or differ from part to part.
    rich: bool,
    hooked: bool,
    reports_hits: bool,
    friction: f32,
    restitution: f32,
    parts: [u32; 2],
    /// Where it is in each collider's list.
    places: [u32; 2],
    cache: PairCache,
}

#[derive(Clone, Copy, Debug, Default, Keep)]
struct Seen {
    /// From the first centre of mass to the second, in m.
    offset: Vector,
    /// As in each body's course.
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
}

/// Pairs and their contacts, under one index. Those without a moving body cost a step nothing.
#[derive(CloneInPlace, Default, Keep)]
pub(crate) struct Contacts {
    #[keep(cache)]
    pairs: Vec<Pair>,
    #[keep(cache)]
    patches: Vec<Contact>,
    #[keep(cache)]
    free: Vec<u32>,
    /// By collider index.
    #[keep(derived)]
    lists: Vec<SmallVec<[u32; 6]>>,
    /// The pairs that have a moving body, or that were edited.
    #[keep(derived)]
    active: IndexSet,
    /// How many reasons each pair of bodies has not to collide, under both orders of the two.
    excluded: Exclusions,
    #[keep(derived)]
    hook: Option<Arc<Hook>>,
    #[keep(derived)]
    filter: Option<Arc<PairFilter>>,
    /// The patches of this step.
    #[keep(scratch)]
    links: Vec<PatchLink>,
    /// The sensor pairs of this step.
    #[keep(scratch)]
    sensors: Vec<u32>,
    /// The pairs of this step that report hits, each with its closing speed before the solve, in m/s.
    #[keep(scratch)]
    watched: Vec<(u32, f32)>,
    /// The pairs of this step whose dynamic bodies lie deep in each other.
    #[keep(scratch)]
    deep: Vec<u32>,
    /// By collider index: how many of those it has, and how many of them are solved.
    #[keep(scratch)]
    overlaps: Vec<[u32; 2]>,
    #[keep(scratch)]
    found: Vec<[u32; 2]>,
    #[keep(scratch)]
    notes: course::Notes,
    #[keep(scratch)]
    forecasts: Vec<Padded<Forecast>>,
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

impl Contacts {
    pub fn pairs_of(&self, collider: u32) -> &[u32] {
        self.lists.get(collider as usize).map_or(&[], |list| list)
    }

    pub fn for_solver(&mut self) -> (&mut [Contact], &[PatchLink]) {
        (&mut self.patches, &self.links)
    }

    pub fn has_hook(&self) -> bool {
        self.hook.is_some()
    }

    /// Brings a collider's pairs into the next step.
    pub fn activate(&mut self, collider: u32) {
        self.lists.get(collider as usize).into_iter().flatten().for_each(|&pair| _ = self.active.set(pair, true));
    }

    /// Has a collider's contacts found anew in the next step.
    pub fn outdate(&mut self, collider: u32) {
        self.lists
            .get(collider as usize)
            .into_iter()
            .flatten()
            .for_each(|&pair| self.pairs[pair as usize].outdated = true);
    }

    pub fn outdate_all(&mut self) {
        self.pairs.iter_mut().for_each(|pair| pair.outdated = true);
    }

    /// How deep a collider lay in anything fixed in the last step, in m, if it touched any.
    pub fn depth_of(&self, collider: u32, colliders: &ColliderSet) -> Option<f32> {
        let rests = |&&pair: &&u32| {
            let pair = &self.pairs[pair as usize];
            pair.touching && pair.role == Role::Solid && colliders.placed(pair.colliders[0]).fixed
        };
        let patches = self.pairs_of(collider).iter().filter(rests).flat_map(|&pair| &self.patches[pair as usize]);
        patches.map(|patch| (-patch.gap()).clamp(0.0, patch.tolerance)).reduce(f32::max)
    }
}
