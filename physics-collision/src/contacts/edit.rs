//! Adding, changing and removing the colliders of bodies, whose masses follow.

use physics_core::internal::{Id, make_room};
use physics_core::{Body, BodyId, BodyKind, BodySet, ColliderId, Error, MassProperties, Result, Vector};

use super::ContactSet;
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
        self.check_mass(body, None, &colliders, bodies)?;
        let ids = self.attach(body, colliders, bodies)?;
        self.update_mass(body, bodies)?;
        Ok(ids)
    }

    /// Removes a collider. If it was all that gave its body a mass, the body keeps that mass.
    pub fn remove_collider(&mut self, id: ColliderId, bodies: &mut BodySet) -> Result<()> {
        let body = self.owner(id)?;
        self.check_mass(body, Some(id), &[], bodies)?;
        let list = &mut self.attached[body.index() as usize].colliders;
        list.iter().rposition(|&index| index == id.index()).map(|place| list.remove(place));
        self.detach(id.index(), bodies)?;
        self.update_mass(body, bodies)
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
        self.check_mass(body, Some(id), std::slice::from_ref(&after), bodies)?;
        self.colliders.replace(id, after)?;
        self.update_mass(body, bodies)?;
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
        let mass = BodySet::check(&body, self.mass_with(None, None, &colliders)?)?;
        Ok(CheckedBody(body, colliders, mass))
    }

    pub fn insert_checked(&mut self, checked: CheckedBody, bodies: &mut BodySet) -> Result<BodyId> {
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

    pub fn mass_of_colliders(&self, body: BodyId) -> Result<MassProperties> {
        self.mass_with(Some(body), None, &[])
    }

    pub fn owner(&self, id: ColliderId) -> Result<BodyId> {
        self.colliders.get(id)?.body().ok_or_else(|| Error::stale(id))
    }
}

impl ContactSet {
    /// Gives every body an entry, also one that was added with no colliders or by another set.
    pub(super) fn cover(&mut self, bodies: &BodySet) {
        if let Some(more @ 1..) = bodies.places().checked_sub(self.attached.len()) {
            make_room(&mut self.attached, more);
            self.attached.resize_with(bodies.places(), BodyColliders::default);
        }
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
        while let Some(&pair) = self.table.pairs_of(collider).last() {
            self.wake_pair(pair, bodies);
            self.drop_pair(pair, bodies);
        }
        self.colliders.remove(self.colliders.id_at(collider))
    }

    /// Refuses a change of colliders that would leave their body with a mass that none can have.
    fn check_mass(&self, id: BodyId, without: Option<ColliderId>, with: &[Collider], bodies: &BodySet) -> Result<()> {
        let body = bodies.get(id)?;
        if body.kind() == BodyKind::Fixed {
            return Ok(());
        }
        body.mass_source().resolve(self.mass_with(Some(id), without, with)?, id).map(drop)
    }

    /// Brings a body's mass up to date with its colliders. A fixed one, which may have thousands, is left until it is freed.
    fn update_mass(&mut self, id: BodyId, bodies: &mut BodySet) -> Result<()> {
        let body = bodies.get(id)?;
        if body.kind() != BodyKind::Fixed {
            bodies.set_mass(id, body.mass_source(), self.mass_of_colliders(id)?)?;
            bodies.disturb(id.index());
            self.review_body(id.index(), bodies);
        }
        Ok(())
    }

    /// The mass of a body's colliders, `without` one and `with` some more. Sensors and disabled colliders count
    /// only if no other has any mass.
    fn mass_with(
        &self,
        body: Option<BodyId>,
        without: Option<ColliderId>,
        with: &[Collider],
    ) -> Result<MassProperties> {
        let mut sums = [MassProperties::default(); 2];
        let mut add = |solid: bool, mass: Option<MassProperties>| {
            sums[usize::from(solid)] = [sums[usize::from(solid)]].into_iter().chain(mass).sum();
        };
        for kept in body.into_iter().flat_map(|body| self.colliders_of(body)) {
            add(kept.is_enabled() && !kept.is_sensor(), kept.mass_properties().filter(|_| Some(kept.id()) != without));
        }
        for collider in with {
            add(collider.is_solid(), collider.mass_properties()?);
        }
        Ok(sums[usize::from(sums[1].mass() > 0.0)])
    }

    /// Finds how far a body's colliders reach, after they or its centre of mass have changed.
    fn measure(&mut self, index: u32, bodies: &mut BodySet) {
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
