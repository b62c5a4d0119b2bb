//! Letting what slides pass the edges that it meets only because it has sunk into its support.
//!
//! How far a body has sunk shows in its other pairs, which other threads are updating. So a pair first takes it for the most that
//! it can be. Afterwards, the few that passed an edge are checked, and collided again if that edge is a real step.

use glamx::Vec3A;
use physics_constraints::contact::{Contact, Patch};
use physics_core::BodyKind;

use super::narrow::Narrow;
use super::patches::{Site, tolerance};
use super::reach::BodyColliders;
use super::recycling::Approach;
use super::{Pair, PairList};
use crate::internal::Manifold;
use crate::manifold::{Passage, graze};
use crate::shape::convert::pack;

/// The sine of the steepest slope that anything slides along under its weight.
const STEEPEST: f32 = 0.8;
/// Between dynamic bodies, turning must move the surfaces by under this share of their slide.
const STEADY: f32 = 0.1;
/// An edge that is met at a smaller sine than this takes next to nothing.
const GLANCING: f32 = 0.02;
/// The cosine between the normals of one contact from step to step.
const SAME_NORMAL: f32 = 0.995;
/// Contacts give as much under small shapes as under large ones, up to the tolerance of one so many times the size.
const MOST_GIVE: f32 = 5.0;
/// A body's front sinks up to this many times as far as it did, as it comes to overhang. What it rests on may have sunk too.
const OVERHANG: f32 = 2.0;
/// An edge that is higher by under this many tolerances is level, but for round-off.
const FLUSH: f32 = 0.1;

/// An edge that was passed.
#[derive(Clone, Copy)]
pub(super) struct Graze {
    /// The body that slides over it.
    body: u32,
    /// How far that must have sunk for the edge to be level with its support, in m.
    depth: f32,
}

/// What is known of the grazes of the pair that is being collided.
#[derive(Clone, Copy, Default)]
pub(super) struct Grazing {
    is_possible: bool,
    pub highest: Option<Graze>,
}

impl Narrow<'_> {
    /// Most pairs of a heap fall or tumble, and are ruled out here with no branch.
    #[inline(always)]
    pub fn begin_grazing(&self, approach: Approach, is_on_ground: bool) -> Grazing {
        let (turning, sliding) = (approach.extra - self.fall, approach.closing - approach.extra);
        let is_level = approach.travel.dot(self.up).abs() < STEEPEST * sliding;
        Grazing {
            is_possible: self.may_graze & is_level & (is_on_ground | (turning < STEADY * sliding)),
            highest: None,
        }
    }

    /// Whether a manifold, which the `old` patches do not bear on yet, may be only of an edge that is passed.
    #[inline(always)]
    pub fn grazes(
        &self,
        (pair, site, old): (&Pair, &Site, &[Patch]),
        manifold: &Manifold,
        [travel, drop]: [Vec3A; 2],
        grazing: &mut Grazing,
    ) -> bool {
        let (normal, closing) = (pack(manifold.normal), -travel.dot(pack(manifold.normal)));
        let bears =
            |patch: &Patch| patch.state.forces != [0.0; 4] && pack(patch.normal).dot(site.axes * normal) > SAME_NORMAL;
        grazing.is_possible & (closing * closing.abs() > GLANCING * GLANCING * travel.length_squared())
            && !old.iter().any(bears)
            && self.find_graze(pair, site, manifold, [travel, drop], &mut grazing.highest)
    }

    #[inline(never)]
    fn find_graze(
        &self,
        pair: &Pair,
        site: &Site,
        manifold: &Manifold,
        [travel, drop]: [Vec3A; 2],
        highest: &mut Option<Graze>,
    ) -> bool {
        let up = site.axes.transpose() * self.up;
        let shapes = pair.colliders.map(|collider| &self.colliders.placed(collider).shape);
        let passage = Passage { travel, drop, up, give: tolerance(MOST_GIVE * pair.size) + self.allowed_penetration };
        let mut uppers = (0..2).filter(|&side| self.bodies[pair.bodies[side]].kind() == BodyKind::Dynamic);
        let found = uppers.find_map(|upper| {
            let overlap = graze(shapes, upper, &site.relative, manifold, passage)? - self.allowed_penetration;
            Some(Graze { body: pair.bodies[upper], depth: (overlap - FLUSH * tolerance(pair.size)) / OVERHANG })
        });
        *highest = found.filter(|new| highest.is_none_or(|old| new.depth > old.depth)).or(*highest);
        found.is_some()
    }
}

impl Graze {
    /// Whether its body has sunk far enough into anything that bears it.
    pub fn is_explained(self, attached: &[BodyColliders], lists: &[PairList], contacts: &[Contact]) -> bool {
        let pairs = attached[self.body as usize].colliders.iter().filter_map(|&collider| lists.get(collider as usize));
        let mut patches = pairs.flat_map(|list| list.iter()).flat_map(|&pair| &contacts[pair as usize]);
        self.depth <= 0.0 || patches.any(|patch| -patch.gap() >= self.depth)
    }
}
