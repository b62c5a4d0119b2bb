//! Edits to colliders.

use physics_collision::Collider;
use physics_core::internal::Id;
use physics_core::{BodyId, BodyKind, ColliderId, Error, Result};

use crate::World;

impl World {
    /// Adds a collider to a body, whose mass follows.
    pub fn add_collider(&mut self, body: BodyId, collider: Collider) -> Result<ColliderId> {
        self.add_colliders(body, [collider]).map(|ids| ids[0])
    }

    /// Adds many colliders to a body, faster than one by one. If any is refused, none is added.
    pub fn add_colliders(
        &mut self,
        body: BodyId,
        colliders: impl IntoIterator<Item = Collider>,
    ) -> Result<Vec<ColliderId>> {
        let colliders: Vec<Collider> = colliders.into_iter().collect();
        self.check_mass(body, None, &colliders)?;
        let ids = self.attach(body, colliders)?;
        self.reweigh(body)?;
        Ok(ids)
    }

    /// Removes a collider. If it was all that gave its body a mass, the body keeps that mass.
    pub fn remove_collider(&mut self, id: ColliderId) -> Result<()> {
        let body = self.owner(id)?;
        self.check_mass(body, Some(id), &[])?;
        let list = &mut self.attached[body.index() as usize].colliders;
        list.iter().rposition(|&index| index == id.index()).map(|place| list.remove(place));
        self.detach(id.index())?;
        self.reweigh(body)
    }

    /// Changes a collider with its builder's methods, keeping its id:
    /// `world.modify_collider(id, |collider| collider.friction(0.9).enabled(false))`.
    pub fn modify_collider(&mut self, id: ColliderId, change: impl FnOnce(Collider) -> Collider) -> Result<()> {
        let (body, before) = (self.owner(id)?, self.colliders.get(id)?.to_collider());
        let after = change(before.clone());
        if after.same_as(&before) {
            return Ok(());
        }
        self.check_mass(body, Some(id), std::slice::from_ref(&after))?;
        self.colliders.replace(id, after)?;
        self.reweigh(body)?;
        self.review_pairs(id.index());
        Ok(())
    }

    fn owner(&self, id: ColliderId) -> Result<BodyId> {
        self.colliders.get(id)?.body().ok_or_else(|| Error::stale(id))
    }

    /// Refuses a change of colliders that would leave their body with a mass that none can have.
    fn check_mass(&self, id: BodyId, without: Option<ColliderId>, with: &[Collider]) -> Result<()> {
        let body = self.body(id)?;
        if body.kind() == BodyKind::Fixed {
            return Ok(());
        }
        body.mass_source().resolve(self.mass_with(Some(id), without, with)?, id).map(drop)
    }

    /// Brings a body's mass up to date with its colliders. A fixed one, which may have thousands, is left until it is freed.
    fn reweigh(&mut self, id: BodyId) -> Result<()> {
        let body = self.bodies.get(id)?;
        if body.kind() == BodyKind::Fixed {
            self.soft.review_body(id, &mut self.bodies);
            return Ok(());
        }
        self.bodies.set_mass(id, body.mass_source(), self.mass_of_colliders(id)?)?;
        self.bodies.disturb(id.index());
        self.review_body(id.index());
        Ok(())
    }

    pub(super) fn attach(&mut self, body: BodyId, colliders: Vec<Collider>) -> Result<Vec<ColliderId>> {
        let placement = self.placement(body);
        let ids = self.colliders.insert_all(colliders.into_iter().map(|collider| (collider, placement)))?;
        self.attached[body.index() as usize].colliders.extend(ids.iter().map(|id| id.index()));
        if !self.bodies[body.index()].is_enabled() {
            ids.iter().for_each(|id| self.colliders.suspend(id.index(), true));
        }
        Ok(ids)
    }

    pub(super) fn detach(&mut self, collider: u32) -> Result<()> {
        while let Some(&pair) = self.contacts.pairs_of(collider).last() {
            self.wake_pair(pair);
            self.drop_pair(pair);
        }
        self.colliders.remove(self.colliders.id_at(collider))
    }

    /// Looks again at a body's size and at all its pairs, after an edit.
    pub(crate) fn review_body(&mut self, body: u32) {
        self.joints.review_body(body, true, &mut self.bodies);
        self.soft.review_body(self.bodies.id_at(body), &mut self.bodies);
        self.measure(body);
        for place in 0..self.attached[body as usize].colliders.len() {
            self.review_pairs(self.attached[body as usize].colliders[place]);
        }
    }
}
