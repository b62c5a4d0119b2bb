//! Colliders in space, and the edits to them.

mod placed;
mod rebuild;
mod stepping;
mod view;

use std::sync::Arc;

use physics_core::internal::{Arena, Check, Id, Tracked};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, ColliderId, Pose, Result, Vector};
pub use placed::Placed;
pub use view::ColliderRef;

use crate::broad_phase::{Aabb, BroadPhase, Filter};
use crate::{Collider, Shape};

/// More than this is taken for a mistake when room is reserved. The set itself can grow beyond it.
const MOST_COLLIDERS: usize = 1 << 24;

/// Where a collider is put, whether it is expected to move, and which body it belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Placement {
    pose: Pose,
    fixed: bool,
    owner: Option<BodyId>,
}

impl Placement {
    /// For a collider that moves seldom or never. Its own offset and rotation are relative to `pose`.
    pub fn fixed(pose: Pose) -> Self {
        Self { pose, fixed: true, owner: None }
    }

    /// For a collider that moves often. Its own offset and rotation are relative to `pose`.
    pub fn moving(pose: Pose) -> Self {
        Self { pose, fixed: false, owner: None }
    }

    /// Names the body that the collider belongs to, for hits and filters. Colliders of one body never pair.
    pub fn owner(self, body: impl Into<Option<BodyId>>) -> Self {
        Self { owner: body.into(), ..self }
    }
}

/// Colliders in space. It needs no world, every edit is seen by the next query, and any number of threads can
/// query at once. The [crate's front page](crate) has an example.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub struct ColliderSet {
    pub(crate) placed: Arena<ColliderId, Placed>,
    /// What a step seldom reads, by the same index. Colliders that are alike share it.
    details: Tracked<Option<Arc<Collider>>>,
    #[keep(derived)]
    pub(crate) broad_phase: BroadPhase,
    #[keep(default)]
    pub(crate) rules: crate::contacts::PairRules,
}

/// How many colliders back one looks for another that is alike.
const RECENT: usize = 12;

pub(crate) fn check_pose(item: &str, pose: &Pose) -> Result<()> {
    Check(item).point("position", pose.position)?;
    Check(item).rotation("rotation", pose.rotation).map(drop)
}

impl ColliderSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes room for `additional` more colliders, so that no later insertion has to move the others in memory.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        let holds = additional <= MOST_COLLIDERS.saturating_sub(self.len());
        Check("collider set").that(holds, "additional", additional, "room for at most 2^24 colliders in all")?;
        self.reserve_places(additional);
        self.broad_phase.reserve_leaves(additional);
        Ok(())
    }

    /// As [`reserve`](Self::reserve), but for the trees.
    pub(crate) fn reserve_places(&mut self, additional: usize) {
        self.placed.reserve(additional);
        let new = (self.len() + additional).saturating_sub(self.details.len());
        self.details.reserve(new);
        self.broad_phase.reserve_proxies(new);
    }

    /// Adds a collider.
    pub fn insert(&mut self, collider: Collider, placement: Placement) -> Result<ColliderId> {
        check_pose("collider", &placement.pose)?;
        let id = self.store(collider.checked_shape()?, collider, &placement);
        self.link(&[id]);
        Ok(id)
    }

    /// Adds many colliders, faster than one by one. If any is refused, none is added.
    pub fn insert_all(
        &mut self,
        colliders: impl IntoIterator<Item = (Collider, Placement)>,
    ) -> Result<Vec<ColliderId>> {
        let check = |(collider, placement): (Collider, Placement)| {
            check_pose("collider", &placement.pose)?;
            Ok((collider.checked_shape()?, collider, placement))
        };
        let checked = colliders.into_iter().map(check).collect::<Result<Vec<_>>>()?;
        let store = |(shape, collider, placement)| self.store(shape, collider, &placement);
        let ids: Vec<ColliderId> = checked.into_iter().map(store).collect();
        self.link(&ids);
        Ok(ids)
    }

    /// Takes a collider out.
    pub fn remove(&mut self, id: ColliderId) -> Result<()> {
        self.placed.remove(id)?;
        self.broad_phase.remove(id.index());
        self.rules.forget(id);
        self.details[id.index() as usize] = None;
        Ok(())
    }

    /// Gives a collider a new description. It keeps its id and its placement.
    pub fn replace(&mut self, id: ColliderId, collider: Collider) -> Result<()> {
        let index = self.placed.index_of(id)?;
        let (old, placed) = (self.details(index), &self.placed[index]);
        // Scaling a mesh is slow, and what holds on to the shape can tell that it has not changed.
        let same_shape = matches!((&old.shape, &collider.shape), (Ok(a), Ok(b)) if a.ptr_eq(b));
        let shape = if same_shape && old.scale == collider.scale {
            collider.clone().scale([1.0; 3]).validate()?;
            placed.shape.clone()
        } else {
            collider.checked_shape()?
        };
        let frame = placed.pose.then(&placed.local.inverse());
        let mut new =
            Placed::new(shape, &collider, &Placement { pose: frame, fixed: placed.fixed, owner: placed.owner });
        if new.local == placed.local {
            new.pose = placed.pose;
        }
        new.suspended = placed.suspended;
        self.details[index as usize] = Some(Arc::new(collider));
        self.relink(id, new);
        Ok(())
    }

    /// Changes a collider with its builder's methods: `set.modify(id, |collider| collider.friction(0.9))`.
    pub fn modify(&mut self, id: ColliderId, change: impl FnOnce(Collider) -> Collider) -> Result<()> {
        self.replace(id, change(self.get(id)?.to_collider()))
    }

    /// Moves the frame that a collider's own offset and rotation are relative to.
    pub fn set_pose(&mut self, id: ColliderId, pose: Pose) -> Result<()> {
        let index = self.placed.index_of(id)?;
        check_pose("collider", &pose)?;
        self.follow(index, &pose);
        self.finish_moves();
        Ok(())
    }

    /// Moves a collider, and changes whether it is fixed and whom it belongs to.
    pub fn set_placement(&mut self, id: ColliderId, placement: Placement) -> Result<()> {
        let index = self.placed.index_of(id)?;
        check_pose("collider", &placement.pose)?;
        let old = &self.placed[index];
        let mut new = Placed::new(old.shape.clone(), self.details(index), &placement);
        new.suspended = old.suspended;
        self.relink(id, new);
        Ok(())
    }

    /// Reads a collider.
    pub fn get(&self, id: ColliderId) -> Result<ColliderRef<'_>> {
        self.placed.index_of(id).map(|index| self.view(index))
    }

    /// Whether `id` names a collider of this set.
    pub fn contains(&self, id: ColliderId) -> bool {
        self.placed.contains(id)
    }

    /// Every collider, disabled ones too, in an order that depends only on the edits made so far.
    pub fn iter(&self) -> impl Iterator<Item = ColliderRef<'_>> {
        self.placed.iter().map(|(id, _)| self.view(id.index()))
    }

    /// How many colliders there are.
    pub fn len(&self) -> usize {
        self.placed.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty()
    }

    #[inline]
    pub(crate) fn details(&self, index: u32) -> &Collider {
        self.details[index as usize].as_deref().expect("an index is only kept while its collider lives")
    }

    /// Levels are made of runs of things that are alike, so sharing with the last few saves most of their memory.
    fn store(&mut self, mut shape: Shape, mut collider: Collider, placement: &Placement) -> ColliderId {
        let recent = || self.details.iter().rev().take(RECENT).flatten();
        let known = recent().filter_map(|other| other.shape.as_ref().ok()).find(|known| known.is_same(&shape));
        if let Some(known) = known.filter(|_| collider.scale == Vector::repeat(1.0)) {
            (shape, collider.shape) = (known.clone(), Ok(known.clone()));
        }
        let id = self.placed.insert(Placed::new(shape, &collider, placement));
        let details = recent().find(|other| other.same_as(&collider)).cloned().unwrap_or_else(|| Arc::new(collider));
        self.details.grow(id.index() as usize + 1, || None);
        self.details[id.index() as usize] = Some(details);
        id
    }

    /// Gives a collider another body, and a description that differs only in its offset and rotation.
    pub(crate) fn transfer(&mut self, index: u32, collider: Collider, placement: Placement, suspended: bool) {
        let placed = Placed { suspended, ..Placed::new(self.placed[index].shape.clone(), &collider, &placement) };
        self.details[index as usize] = Some(Arc::new(collider));
        self.relink(self.placed.id_at(index), placed);
    }

    fn relink(&mut self, id: ColliderId, placed: Placed) {
        self.broad_phase.remove(id.index());
        self.placed[id.index()] = placed;
        self.link(&[id]);
    }

    fn link(&mut self, ids: &[ColliderId]) {
        let mut boxed: smallvec::SmallVec<[(u32, Aabb, Filter); 1]> = smallvec::SmallVec::with_capacity(ids.len());
        for index in ids.iter().map(|id| id.index()) {
            let (placed, details) = (&self.placed[index], self.details(index));
            let owner = placed.owner.map_or(Filter::NO_OWNER, Id::index);
            let filter = Filter { layers: details.layers, mask: details.mask, owner, fixed: placed.fixed };
            if !placed.is_active() {
                self.broad_phase.insert_disabled(index);
            } else if placed.shape.is_plane() {
                self.broad_phase.insert_plane(index, &placed.pose, filter);
            } else {
                boxed.push((index, placed.aabb(), filter));
            }
        }
        self.broad_phase.insert(boxed);
    }
}
