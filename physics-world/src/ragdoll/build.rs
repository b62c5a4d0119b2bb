//! From a skeleton to bodies and joints.

use physics_core::internal::{Check, Portable};

use super::skeleton::Freedom;
use super::{Bone, Drive, Limb, Ragdoll, Skeleton};
use crate::character::upright;
use crate::math::{perpendicular, rotation_by};
use crate::{Ball, Body, BodyId, Collider, Hinge, Pose, QueryFilter, Result, Rotation, Vector, World};

/// A joint's default friction, in N m for each kg of its bone and each m from the anchor to the bone's centre.
const FRICTION: f32 = 0.2 * 9.81;

impl World {
    /// Adds a body for each bone, and a joint for each that has a parent. Bones that are joined, or that overlap
    /// at rest, pass through each other.
    pub fn add_ragdoll(&mut self, skeleton: &Skeleton) -> Result<Ragdoll> {
        let parents = skeleton.parents()?;
        let bodies = self.add_bodies(skeleton.bones.iter().map(|bone| body_of(bone, skeleton)))?;
        self.join_bones(skeleton, &parents, &bodies)
            .or_else(|error| bodies.iter().rev().try_for_each(|&body| self.remove_body(body)).and(Err(error)))
    }

    /// Removes those of a ragdoll's bodies that are still there, with their joints.
    pub fn remove_ragdoll(&mut self, ragdoll: &Ragdoll) {
        ragdoll.bodies().for_each(|body| drop(self.remove_body(body)));
    }

    fn join_bones(&mut self, skeleton: &Skeleton, parents: &[Option<usize>], bodies: &[BodyId]) -> Result<Ragdoll> {
        let (mut limbs, mut sorted) = (Vec::new(), bodies.to_vec());
        sorted.sort_unstable();
        for ((bone, parent), &body) in skeleton.bones.iter().zip(parents).zip(bodies) {
            let parent = parent.map(|place| (&skeleton.bones[place], bodies[place]));
            let drive = parent.map(|parent| self.join_bone((bone, body), parent)).transpose()?;
            let anchor = parent.map_or(bone.anchor, |(parent, _)| bone.anchor - parent.anchor);
            limbs.push(Limb { name: bone.name.clone(), body, drive, anchor });
        }
        for &body in bodies {
            let Some(own) = self.body(body)?.colliders().next() else { continue };
            let is_kin = |other: crate::ColliderRef<'_>| {
                other.body().is_some_and(|other| other < body && sorted.binary_search(&other).is_ok())
            };
            let overlaps =
                self.colliders().overlap_all(own.shape(), own.pose(), &QueryFilter::new().predicate(&is_kin))?;
            for other in overlaps.iter().filter_map(|hit| hit.body) {
                if !self.joints_of(body).any(|joint| joint.bodies().contains(&Some(other))) {
                    self.set_pair_ignored(body, other, true)?;
                }
            }
        }
        Ok(Ragdoll { limbs })
    }

    fn join_bone(&mut self, (bone, body): (&Bone, BodyId), (parent, holder): (&Bone, BodyId)) -> Result<Drive> {
        let check = Check(format!("bone \"{}\"", bone.name));
        let friction = bone.friction.unwrap_or(FRICTION * self.body(body)?.mass() * bone.arm().norm());
        let frames = |first, second| (Pose::new(bone.anchor - parent.anchor, first), Pose::new([0.0; 3], second));
        Ok(match bone.freedom {
            Freedom::Hinge { axis, limits: [low, high] } => {
                let axis = check.direction("axis", axis)?;
                let (first, second) = frames(turn_between(Vector::x(), axis), turn_between(Vector::x(), axis));
                let hinge = Hinge::local(first, second).limits(low..=high).friction(friction);
                Drive::Hinge { joint: self.add_joint(hinge.between(holder, body))?, axis }
            }
            Freedom::Ball { swing, twist: [low, high] } => {
                let axis = bone.arm().try_normalize(1e-9).unwrap_or(Vector::y());
                let tilt = turn_between(axis, check.direction("cone_axis", bone.cone_axis.unwrap_or(axis))?);
                let (first, second) = frames(tilt * turn_between(Vector::x(), axis), turn_between(Vector::x(), axis));
                let ball = Ball::local(first, second).swing_limit(swing).twist_limits(low..=high).friction(friction);
                Drive::Ball { joint: self.add_joint(ball.between(holder, body))?, tilt }
            }
        })
    }
}

/// At rest every bone's body has the skeleton's axes.
fn body_of(bone: &Bone, skeleton: &Skeleton) -> Body {
    let line = bone.ends[1] - bone.ends[0];
    let collider = bone
        .shape
        .clone()
        .map_or_else(|| Collider::capsule(bone.radius, line.norm()), |own| Collider::new(own.0))
        .at(bone.arm())
        .rotated(upright(Rotation::identity(), line.try_normalize(1e-9).unwrap_or(Vector::y())))
        .material(skeleton.material)
        .layers(skeleton.layers)
        .mask(skeleton.mask);
    let pose = Pose::new(skeleton.pose.to_world(bone.anchor), skeleton.pose.rotation);
    let body = Body::dynamic().pose(pose).velocity(skeleton.velocity).collider(collider);
    bone.mass.into_iter().fold(body, Body::mass)
}

/// The shortest turn from one unit vector to another.
fn turn_between(from: Vector, to: Vector) -> Rotation {
    let axis = from.cross(&to);
    rotation_by(axis.try_normalize(1e-6).unwrap_or(perpendicular(from)) * f32::angle_of(axis.norm(), from.dot(&to)))
}
