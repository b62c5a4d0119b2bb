//! Adding, reading, changing and removing soft bodies.

use physics_collision::{Hit, QueryFilter, Ray};
use physics_core::{BodyId, Point, Pose, Result, SoftBodyId, Vector};
use physics_softbody::{SoftBody, SoftBodyMut, SoftBodyRef, SoftHit};

use crate::World;
use crate::journal::Edit;

/// What a ray has met first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RayHit {
    /// A collider.
    Collider(Hit),
    /// A soft body.
    Soft(SoftHit),
}

impl RayHit {
    /// How far the ray went, in m.
    pub fn distance(&self) -> f32 {
        let (Self::Collider(Hit { distance, .. }) | Self::Soft(SoftHit { distance, .. })) = self;
        *distance
    }

    /// The place on the surface.
    pub fn point(&self) -> Point {
        let (Self::Collider(Hit { point, .. }) | Self::Soft(SoftHit { point, .. })) = self;
        *point
    }

    /// The unit vector out of the surface, on the side that the ray came from.
    pub fn normal(&self) -> Vector {
        let (Self::Collider(Hit { normal, .. }) | Self::Soft(SoftHit { normal, .. })) = self;
        *normal
    }
}

impl World {
    /// Adds a rope, cloth, a solid or a structure of beams.
    pub fn add_soft_body(&mut self, soft: SoftBody) -> Result<SoftBodyId> {
        self.soft.insert(soft, &mut self.bodies)
    }

    /// Removes a soft body. What it touched or held wakes, and its contacts end in the next step's events.
    pub fn remove_soft_body(&mut self, id: SoftBodyId) -> Result<()> {
        self.soft.remove(id, &mut self.bodies)
    }

    /// Reads a soft body.
    pub fn soft_body(&self, id: SoftBodyId) -> Result<SoftBodyRef<'_>> {
        self.soft.get(id, &self.bodies)
    }

    /// Changes a soft body.
    pub fn soft_body_mut(&mut self, id: SoftBodyId) -> Result<SoftBodyMut<'_>> {
        self.note(Edit::Soft(id));
        self.soft.get_mut(id, &mut self.bodies)
    }

    /// Every soft body, in an order that depends only on the calls made so far.
    pub fn soft_bodies(&self) -> impl Iterator<Item = SoftBodyRef<'_>> {
        self.soft.iter(&self.bodies)
    }

    /// How many soft bodies there are.
    pub fn soft_body_count(&self) -> usize {
        self.soft.len()
    }

    /// Takes the soft bodies along with the bodies that were teleported, and with them the loads that hang from them.
    pub(crate) fn follow_jumps(&mut self) {
        // A load may hold another soft body in turn.
        for _ in 0..self.soft.len() {
            let mut loads = Vec::new();
            self.soft.follow_jumps(&mut self.bodies, |body, pose| loads.push((body, pose)));
            loads.retain(|&(body, _)| self.joints_of(body).next().is_none());
            if loads.is_empty() {
                return;
            }
            loads.into_iter().for_each(|(body, pose)| _ = self.carry(body, pose));
        }
    }

    fn carry(&mut self, body: BodyId, pose: Pose) -> Result<()> {
        let mut body = self.body_mut(body)?;
        let turn = pose.rotation * body.rotation().inverse();
        body.set_pose(pose)?;
        body.set_velocity(turn * body.velocity())?;
        body.set_angular_velocity(turn * body.angular_velocity())
    }

    /// The first collider or soft body along a ray. Of the filter, soft bodies heed the layers and the mask, and
    /// they count as solid and moving. The queries of [`colliders`](Self::colliders) pass over them.
    pub fn cast_ray(&self, ray: &Ray, filter: &QueryFilter<'_>) -> Result<Option<RayHit>> {
        let rigid = self.colliders().cast_ray(ray, filter)?;
        let soft =
            self.soft.cast_ray(&rigid.map_or(*ray, |hit| ray.max_distance(hit.distance)), filter, &self.bodies)?;
        Ok(soft.map(RayHit::Soft).or(rigid.map(RayHit::Collider)))
    }
}
