//! Edits to colliders.

use physics_collision::Collider;
use physics_core::{BodyId, BodyKind, ColliderId, Result};

use crate::World;
use crate::journal::Edit;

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
        let ids = self.contacts.add_colliders(body, colliders, &mut self.bodies)?;
        self.follow_colliders_of(body)?;
        self.wake_vehicles_over(&ids);
        Ok(ids)
    }

    /// Removes a collider. If it was all that gave its body a mass, the body keeps that mass.
    pub fn remove_collider(&mut self, id: ColliderId) -> Result<()> {
        let body = self.contacts.owner(id)?;
        self.contacts.remove_collider(id, &mut self.bodies)?;
        self.follow_colliders_of(body)
    }

    /// Hands a collider over to another body. It keeps its id and its place in the world, and both masses follow.
    /// Its contacts end, and those that it still has begin again with the new body.
    pub fn move_collider(&mut self, id: ColliderId, body: BodyId) -> Result<()> {
        self.move_colliders([id], body)
    }

    /// Hands many colliders over to a body, faster than one by one. If any is refused, none moves.
    pub fn move_colliders(&mut self, ids: impl IntoIterator<Item = ColliderId>, body: BodyId) -> Result<()> {
        let losers = self.contacts.move_colliders(ids, body, &mut self.bodies)?;
        let gainer = (!losers.is_empty()).then_some(body);
        losers.into_iter().chain(gainer).try_for_each(|body| self.follow_colliders_of(body))
    }

    /// Changes a collider with its builder's methods, keeping its id:
    /// `world.modify_collider(id, |collider| collider.friction(0.9).enabled(false))`.
    pub fn modify_collider(&mut self, id: ColliderId, change: impl FnOnce(Collider) -> Collider) -> Result<()> {
        if self.contacts.modify_collider(id, change, &mut self.bodies)? {
            self.follow_colliders_of(self.contacts.owner(id)?)?;
            self.wake_vehicles_on(id);
        }
        Ok(())
    }

    /// A fixed body's colliders are nothing to its joints, since they give it no mass.
    fn follow_colliders_of(&mut self, body: BodyId) -> Result<()> {
        self.note(Edit::Colliders(body));
        match self.bodies.get(body)?.kind() {
            BodyKind::Fixed => self.soft.review_body(body, &mut self.bodies),
            _ => self.wake_dependants(body),
        }
        Ok(())
    }
}
