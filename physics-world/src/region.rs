//! Freezing what is far from the action.

use physics_core::internal::{Check, Id};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, BodySet, IntoPoint, Point, Result, RigidBody};

use crate::World;

/// The part of a world that is simulated: all within a distance of some points, such as the players.
#[derive(CloneInPlace, Debug, PartialEq, Keep)]
pub struct ActivityRegion {
    points: Vec<Point>,
    distance: f64,
}

impl ActivityRegion {
    /// All within `distance` m of any of `points`.
    pub fn new(points: impl IntoIterator<Item = impl IntoPoint>, distance: f64) -> Self {
        Self { points: points.into_iter().map(IntoPoint::into_point).collect(), distance }
    }

    /// Its centres, in m.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// How far it reaches from each, in m.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    fn holds(&self, body: &RigidBody) -> bool {
        let reach = self.distance + f64::from(body.reach());
        self.points.iter().any(|point| (body.centre_of_mass() - point).norm_squared() <= reach * reach)
    }
}

#[derive(CloneInPlace, Debug, Default, Keep)]
pub(crate) struct Freezer {
    pub region: Option<ActivityRegion>,
    /// Some may have been removed or resumed since.
    pub frozen: Vec<BodyId>,
}

impl World {
    /// The part of the world that is simulated, unless all of it is.
    pub fn activity_region(&self) -> Option<&ActivityRegion> {
        self.freezer.region.as_ref()
    }

    /// Freezes each island that has no body in the region. It keeps its velocities and its contacts, costs a step
    /// nothing, and goes on unchanged once a later region holds one of its bodies. `None` resumes everything.
    pub fn set_activity_region(&mut self, region: impl Into<Option<ActivityRegion>>) -> Result<()> {
        let region = region.into();
        if let Some(ActivityRegion { points, distance }) = &region {
            let check = Check("activity region");
            check.that(*distance >= 0.0, "distance", distance, "zero or more")?;
            points.iter().try_for_each(|&point| check.point("point", point).map(drop))?;
        }
        let bodies = &mut self.bodies;
        self.freezer.frozen.sort_unstable();
        self.freezer.frozen.dedup();
        self.freezer.frozen.retain(|&id| {
            let Some(body) = frozen_body(bodies, id) else { return false };
            let stays = region.as_ref().is_some_and(|region| !region.holds(body));
            if !stays {
                bodies.wake(id.index());
            }
            stays
        });
        self.freezer.region = region;
        Ok(())
    }

    pub(crate) fn freeze_far_islands(&mut self) {
        let Freezer { region: Some(region), frozen } = &mut self.freezer else { return };
        self.dynamics.freeze(&mut self.bodies, |body| region.holds(body), |id| frozen.push(id));
        // A frozen body that is pushed in every frame is listed again each time.
        if frozen.len() > 2 * self.bodies.len() {
            frozen.sort_unstable();
            frozen.dedup();
            frozen.retain(|&id| frozen_body(&self.bodies, id).is_some());
        }
    }
}

/// The body that `id` names, if it is still frozen. It may be a soft body's stand-in, which `BodySet::get` hides.
fn frozen_body(bodies: &BodySet, id: BodyId) -> Option<&RigidBody> {
    bodies.at(id.index()).filter(|body| bodies.id_at(id.index()) == id && body.is_frozen())
}
