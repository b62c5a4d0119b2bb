//! Adding, changing and removing bodies and colliders while the world runs.

mod body;
mod collider;

pub use body::BodyMut;
use physics_collision::Placement;
use physics_core::internal::Id;
use physics_core::{BodyId, BodyKind, BodySet, ColliderId, MassProperties, Result, Vector};

use crate::bodies::Attached;
use crate::reach::{reach_of, size_of, spindle_of, swing_of};
use crate::{Body, Collider, World};

/// A body that may be added, its colliders and its mass.
type Checked = (Body, Vec<Collider>, Option<MassProperties>);

impl World {
    /// Adds a body and its colliders.
    pub fn add_body(&mut self, body: Body) -> Result<BodyId> {
        self.check_body(body).and_then(|checked| self.add_checked(checked))
    }

    /// Adds many bodies. If any is refused, none is added.
    pub fn add_bodies(&mut self, bodies: impl IntoIterator<Item = Body>) -> Result<Vec<BodyId>> {
        // All are checked first, so that a refusal uses up no ids.
        let checked = bodies.into_iter().map(|body| self.check_body(body)).collect::<Result<Vec<_>>>()?;
        let mut ids = Vec::with_capacity(checked.len());
        checked.into_iter().try_for_each(|checked| self.add_checked(checked).map(|id| ids.push(id)))?;
        Ok(ids)
    }

    fn check_body(&self, mut body: Body) -> Result<Checked> {
        let colliders = body.take_colliders();
        let mass = BodySet::check(&body, self.mass_with(None, None, &colliders)?)?;
        Ok((body, colliders, mass))
    }

    fn add_checked(&mut self, (body, colliders, mass): Checked) -> Result<BodyId> {
        let id = self.bodies.insert_checked(&body, mass);
        physics_core::internal::make_room(&mut self.attached, 1);
        self.attached.resize_with(self.bodies.places(), Attached::default);
        match self.attach(id, colliders) {
            Ok(_) => self.measure(id.index()),
            Err(error) => return self.bodies.remove(id).and(Err(error)),
        }
        Ok(id)
    }

    /// Removes a body and its colliders. What it touched wakes, and its contacts end in the next step's events.
    pub fn remove_body(&mut self, id: BodyId) -> Result<()> {
        let index = self.bodies.index_of(id)?;
        self.remove_joints_of(id)?;
        self.soft.forget_body(id, &mut self.bodies);
        for collider in std::mem::take(&mut self.attached[index as usize]).colliders {
            self.detach(collider)?;
        }
        self.contacts.forget_body(id);
        self.parts.forget_body(id);
        self.bodies.remove(id)
    }

    /// Changes a body.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>> {
        self.bodies.index_of(id).map(|_| BodyMut { world: self, id })
    }

    fn placement(&self, id: BodyId) -> Placement {
        let body = &self.bodies[id.index()];
        let place = if body.kind() == BodyKind::Fixed { Placement::fixed } else { Placement::moving };
        place(body.pose()).owner(id)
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
        for kept in body.map(|id| self.body(id)).transpose()?.iter().flat_map(|body| body.colliders()) {
            add(kept.is_enabled() && !kept.is_sensor(), kept.mass_properties().filter(|_| Some(kept.id()) != without));
        }
        for collider in with {
            add(collider.is_solid(), collider.mass_properties()?);
        }
        Ok(sums[usize::from(sums[1].mass() > 0.0)])
    }

    fn mass_of_colliders(&self, body: BodyId) -> Result<MassProperties> {
        self.mass_with(Some(body), None, &[])
    }

    /// Finds how far a body's colliders reach, after they or its centre of mass have changed.
    fn measure(&mut self, index: u32) {
        let (body, attached) = (&self.bodies[index], &mut self.attached[index as usize]);
        let mut reach: f32 = 0.0;
        (attached.swing, attached.size, attached.spindle) = (0.0, f32::INFINITY, Vector::zeros());
        if body.kind() != BodyKind::Fixed {
            let colliders = attached.colliders.iter().map(|&collider| self.colliders.placed(collider));
            attached.spindle = spindle_of(colliders.clone(), body).unwrap_or_default();
            for placed in colliders {
                reach = reach.max(reach_of(placed, body));
                attached.swing = attached.swing.max(swing_of(placed, body));
                attached.size = attached.size.min(size_of(placed));
            }
        }
        self.bodies.set_reach(index, reach);
    }
}
