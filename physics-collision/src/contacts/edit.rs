//! Adding, changing and removing the colliders of bodies, whose masses follow.

use std::collections::BTreeMap;

use physics_core::internal::{Id, make_room};
use physics_core::{Body, BodyId, BodyKind, BodySet, ColliderId, Error, MassProperties, Result, Vector};

use super::ContactSet;
use super::mass::{Share, Tally, explain_no_mass};
use super::reach::{BodyColliders, reach_of, size_of, swing_of, symmetry_axis_of};
use crate::{Collider, Placement};

/// A body that may be added, its colliders and its mass.
pub struct CheckedBody(Body<Collider>, Vec<Collider>, Option<MassProperties>);

impl ContactSet {
    /// Adds a body to `bodies`, and its colliders to this set. They give it its mass, unless it has one of its own.
    pub fn insert_body(&mut self, body: Body<Collider>, bodies: &mut BodySet) -> Result<BodyId> {
        self.check_body(body).and_then(|checked| self.insert_checked(checked, bodies))
    }

    /// Adds colliders to a body, whose mass follows. If any is refused, none is added.
    pub fn add_colliders(
        &mut self,
        body: BodyId,
        colliders: impl IntoIterator<Item = Collider>,
        bodies: &mut BodySet,
    ) -> Result<Vec<ColliderId>> {
        let colliders: Vec<Collider> = colliders.into_iter().collect();
        let tally = self.check_mass(body, &[], colliders.iter().map(Share::of_new), bodies)?;
        let ids = self.attach(body, colliders, bodies)?;
        self.update_mass(body, tally, &Vec::from_iter(ids.iter().map(|id| id.index())), bodies)?;
        Ok(ids)
    }

    /// Removes a collider. If it was all that gave its body a mass, the body keeps that mass.
    pub fn remove_collider(&mut self, id: ColliderId, bodies: &mut BodySet) -> Result<()> {
        let body = self.owner(id)?;
        let tally = self.check_mass(body, &[id.index()], [], bodies)?;
        self.attached[body.index() as usize].remove(&[id.index()]);
        self.detach(id.index(), bodies)?;
        self.update_mass(body, tally, &[], bodies)
    }

    /// Hands colliders over to `body`. They keep their ids and their places in the world, and the masses of all the
    /// bodies follow. If any is refused, none moves. Returns the bodies that lost a collider.
    pub fn move_colliders(
        &mut self,
        ids: impl IntoIterator<Item = ColliderId>,
        body: BodyId,
        bodies: &mut BodySet,
    ) -> Result<Vec<BodyId>> {
        let (frame, mut moving) = (bodies.get(body)?.pose(), BTreeMap::new());
        for id in ids {
            let (owner, collider) = (self.owner(id)?, self.colliders.get(id)?);
            let mut moved = collider.to_collider();
            // Between bodies at one pose, the offset keeps its bits.
            if bodies[owner.index()].pose() != frame {
                moved.local = frame.relative(&collider.pose());
                moved.local.rotation.renormalize();
            }
            moving.extend((owner != body).then_some(((owner, id.index()), moved)));
        }
        let keys = Vec::from_iter(moving.keys().copied());
        let mut losses = Vec::new();
        for lost in keys.chunk_by(|a, b| a.0 == b.0) {
            let (owner, lost) = (lost[0].0, Vec::from_iter(lost.iter().map(|key| key.1)));
            losses.push((owner, self.check_mass(owner, &lost, [], bodies)?, lost));
        }
        if losses.is_empty() {
            return Ok(Vec::new());
        }
        let tally = self.check_mass(body, &[], moving.values().map(Share::of_new), bodies)?;

        self.cover(bodies);
        for ((_, index), moved) in moving {
            self.drop_pairs_of(index, bodies);
            self.colliders.transfer(index, moved, placement(body, bodies), !bodies[body.index()].is_enabled());
        }
        for (owner, tally, lost) in &losses {
            self.attached[owner.index() as usize].remove(lost);
            self.update_mass(*owner, *tally, &[], bodies)?;
        }
        let gained = Vec::from_iter(keys.iter().map(|key| key.1));
        self.attached[body.index() as usize].colliders.extend_from_slice(&gained);
        self.update_mass(body, tally, &gained, bodies)?;
        Ok(losses.into_iter().map(|loss| loss.0).collect())
    }

    /// Changes a collider with its builder's methods, keeping its id. Says whether anything changed.
    pub fn modify_collider(
        &mut self,
        id: ColliderId,
        change: impl FnOnce(Collider) -> Collider,
        bodies: &mut BodySet,
    ) -> Result<bool> {
        let (body, before) = (self.owner(id)?, self.colliders.get(id)?.to_collider());
        let after = change(before.clone());
        if after.same_as(&before) {
            return Ok(false);
        }
        let tally = self.check_mass(body, &[id.index()], [Share::of_new(&after)], bodies)?;
        self.colliders.replace(id, after)?;
        self.update_mass(body, tally, &[id.index()], bodies)?;
        self.review_pairs(id.index(), bodies);
        Ok(true)
    }

    /// Takes out every collider of a body, and wakes what it touched. Call it before the body is removed.
    pub fn remove_with(&mut self, body: BodyId, bodies: &mut BodySet) -> Result<()> {
        let index = bodies.index_of(body)?;
        self.cover(bodies);
        for collider in std::mem::take(&mut self.attached[index as usize]).colliders {
            self.detach(collider, bodies)?;
        }
        self.keep_tally(index, None);
        self.table.forget_body(body);
        Ok(())
    }

    /// Moves a body's colliders after it, and wakes what they touched. Call it after [`BodySet::set_pose`].
    pub fn follow_body(&mut self, body: BodyId, bodies: &mut BodySet) -> Result<()> {
        let (index, pose) = (bodies.index_of(body)?, bodies.get(body)?.pose());
        self.cover(bodies);
        for &collider in &self.attached[index as usize].colliders {
            self.colliders.set_pose(self.colliders.id_at(collider), pose)?;
        }
        self.review_body(index, bodies);
        Ok(())
    }
}

#[doc(hidden)]
impl ContactSet {
    pub fn check_body(&self, mut body: Body<Collider>) -> Result<CheckedBody> {
        let colliders = body.take_colliders();
        let tally = colliders.iter().try_fold(Tally::default(), |all, it| Ok(all.with([Share::of_new(it)?])))?;
        let mass = BodySet::check(&body, tally.mass()).map_err(|error| explain_no_mass(error, &colliders))?;
        Ok(CheckedBody(body, colliders, mass))
    }

    /// Adds many bodies, and leaves no more room unused than one would.
    pub fn insert_all_checked(&mut self, checked: Vec<CheckedBody>, bodies: &mut BodySet) -> Result<Vec<BodyId>> {
        bodies.reserve(checked.len());
        self.attached.reserve(checked.len());
        self.colliders.reserve_places(checked.iter().map(|body| body.1.len()).sum());
        let mut ids = Vec::with_capacity(checked.len());
        for checked in checked {
            ids.push(self.insert_checked(checked, bodies)?);
        }
        Ok(ids)
    }

    fn insert_checked(&mut self, checked: CheckedBody, bodies: &mut BodySet) -> Result<BodyId> {
        let CheckedBody(body, colliders, mass) = checked;
        let id = bodies.insert_checked(&body, mass);
        match self.attach(id, colliders, bodies) {
            Ok(_) => self.measure(id.index(), bodies),
            Err(error) => return bodies.remove(id).and(Err(error)),
        }
        Ok(id)
    }

    /// Follows a change of a body's kind.
    pub fn follow_kind(&mut self, body: BodyId, bodies: &mut BodySet) -> Result<()> {
        self.cover(bodies);
        for &collider in &self.attached[body.index() as usize].colliders {
            self.colliders.set_placement(self.colliders.id_at(collider), placement(body, bodies))?;
        }
        self.review_body(body.index(), bodies);
        Ok(())
    }

    /// Looks again at a body's size and at all its pairs, after its mass changed or it was enabled or disabled.
    pub fn review_body(&mut self, body: u32, bodies: &mut BodySet) {
        self.cover(bodies);
        let suspended = !bodies[body].is_enabled();
        self.attached[body as usize].colliders.iter().for_each(|&collider| self.colliders.suspend(collider, suspended));
        self.measure(body, bodies);
        for place in 0..self.attached[body as usize].colliders.len() {
            self.review_pairs(self.attached[body as usize].colliders[place], bodies);
        }
    }

    pub fn owner(&self, id: ColliderId) -> Result<BodyId> {
        self.colliders.get(id)?.body().ok_or_else(|| Error::stale(id))
    }
}

impl ContactSet {
    /// Gives every body an entry, also one that was added with no colliders or by another set.
    pub(super) fn cover(&mut self, bodies: &BodySet) {
        self.attached.grow(bodies.places(), BodyColliders::default);
        let more = bodies.places().saturating_sub(self.table.paces.len());
        make_room(&mut self.table.paces, more);
        self.table.paces.extend(std::iter::repeat_n(0.0, more));
    }

    fn attach(&mut self, body: BodyId, colliders: Vec<Collider>, bodies: &BodySet) -> Result<Vec<ColliderId>> {
        let placement = placement(body, bodies);
        let ids = self.colliders.insert_all(colliders.into_iter().map(|collider| (collider, placement)))?;
        self.cover(bodies);
        self.attached[body.index() as usize].colliders.extend(ids.iter().map(|id| id.index()));
        if !bodies[body.index()].is_enabled() {
            ids.iter().for_each(|id| self.colliders.suspend(id.index(), true));
        }
        Ok(ids)
    }

    fn detach(&mut self, collider: u32, bodies: &mut BodySet) -> Result<()> {
        self.drop_pairs_of(collider, bodies);
        self.colliders.remove(self.colliders.id_at(collider))
    }

    pub(super) fn drop_pairs_of(&mut self, collider: u32, bodies: &mut BodySet) {
        while let Some(&pair) = self.table.pairs_of(collider).last() {
            self.wake_pair(pair, bodies);
            self.drop_pair(pair, bodies);
        }
    }

    /// Finds how far a body's colliders reach, after they or its centre of mass have changed.
    pub(super) fn measure(&mut self, index: u32, bodies: &mut BodySet) {
        let (body, attached) = (&bodies[index], &mut self.attached[index as usize]);
        let mut reach: f32 = 0.0;
        (attached.swing, attached.size, attached.symmetry_axis) = (0.0, f32::INFINITY, Vector::zeros());
        if body.kind() != BodyKind::Fixed {
            let colliders = attached.colliders.iter().map(|&collider| self.colliders.placed(collider));
            attached.symmetry_axis = symmetry_axis_of(colliders.clone(), body).unwrap_or_default();
            for placed in colliders {
                reach = reach.max(reach_of(placed, body));
                attached.swing = attached.swing.max(swing_of(placed, body));
                attached.size = attached.size.min(size_of(placed));
            }
        }
        bodies.set_reach(index, reach);
    }
}

fn placement(id: BodyId, bodies: &BodySet) -> Placement {
    let body = &bodies[id.index()];
    let place = if body.kind() == BodyKind::Fixed { Placement::fixed } else { Placement::moving };
    place(body.pose()).owner(id)
}
