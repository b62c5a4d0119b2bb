//! Where an entity is in the world, worked out from the transforms as they are now.
//!
//! `GlobalTransform` will not do: it is a frame late, eased, and in `f32`, and taking it apart blurs the scale.
//! glam's `f64` types are scalar, so this has the same bits on every platform.

use bevy::math::{DQuat, DVec3};
use bevy::prelude::*;
use physics_world::Pose;

use crate::Position;

/// Scales that differ by less than this share are equal, so that rounding never turns a ball into a hull.
const SAME_SCALE: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

/// The part of a `Transform` that physics sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub translation: Vec3,
    pub rotation: Quat,
}

impl Placement {
    #[inline]
    pub fn of(transform: &Transform) -> Self {
        Self { translation: transform.translation, rotation: transform.rotation }
    }

    #[inline]
    pub fn write(self, transform: &mut Transform) {
        (transform.translation, transform.rotation) = (self.translation, self.rotation);
    }

    /// That of an entity with no parent.
    #[inline]
    pub fn from_origin(pose: Pose, origin: DVec3) -> Self {
        Self { translation: (DVec3::from(pose.position) - origin).as_vec3(), rotation: pose.rotation.into() }
    }
}

/// Reads the hierarchy.
pub trait Tree {
    fn parent(&self, entity: Entity) -> Option<Entity>;
    fn local(&self, entity: Entity) -> (Transform, Option<DVec3>);

    /// Bevy passes no transform down through an entity that has none.
    fn has_transform(&self, entity: Entity) -> bool;

    /// The entity, and then its ancestors.
    fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&entity| self.parent(entity))
    }

    fn frame_of(&self, entity: Entity, origin: DVec3) -> Frame {
        let (parent, (transform, position)) = (self.parent_frame(entity, origin), self.local(entity));
        let frame = parent.then(&transform);
        // A `Position` that agrees with the transform has the digits that the transform lacks.
        let precise = position.filter(|&position| parent.to_local(position) == transform.translation);
        Frame { position: precise.unwrap_or(frame.position), ..frame }
    }

    fn parent_frame(&self, entity: Entity, origin: DVec3) -> Frame {
        self.parent(entity)
            .filter(|_| self.has_transform(entity))
            .map_or(Frame::at(origin), |parent| self.frame_of(parent, origin))
    }

    /// What the entity's transform must be for it to lie at `pose`.
    fn placement(&self, entity: Entity, pose: Pose, origin: DVec3) -> Placement {
        match self.parent(entity) {
            Some(parent) => self.frame_of(parent, origin).placement(pose),
            None => Placement::from_origin(pose, origin),
        }
    }
}

impl Tree for World {
    fn parent(&self, entity: Entity) -> Option<Entity> {
        self.get::<ChildOf>(entity).map(ChildOf::parent)
    }

    fn has_transform(&self, entity: Entity) -> bool {
        self.get::<Transform>(entity).is_some()
    }

    fn local(&self, entity: Entity) -> (Transform, Option<DVec3>) {
        (self.get::<Transform>(entity).copied().unwrap_or_default(), self.get::<Position>(entity).map(|it| it.0))
    }
}

impl Frame {
    pub fn at(position: DVec3) -> Self {
        Self { position, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    /// The frame of a child. A shape cannot be sheared, so the child's axes stay square, each stretched as the parent
    /// stretches it.
    pub fn then(&self, child: &Transform) -> Self {
        let turn = child.rotation.as_dquat().normalize();
        let stretch = if self.scale == DVec3::splat(self.scale.x) {
            self.scale
        } else {
            DVec3::from(DVec3::AXES.map(|axis| (self.scale * (turn * axis)).length())) * self.signs()
        };
        Self {
            position: self.to_world(child.translation.as_dvec3()),
            rotation: self.rotation * self.mirrored(turn),
            scale: stretch * child.scale.as_dvec3(),
        }
    }

    pub fn to_world(self, point: DVec3) -> DVec3 {
        self.position + self.rotation * (self.scale * point)
    }

    pub fn to_local(self, point: DVec3) -> Vec3 {
        (self.rotation.inverse() * (point - self.position) / self.scale).as_vec3()
    }

    pub fn placement(&self, pose: Pose) -> Placement {
        let turn = self.rotation.inverse() * Quat::from(pose.rotation).as_dquat();
        Placement { translation: self.to_local(pose.position.into()), rotation: self.mirrored(turn).as_quat() }
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation.to_array())
    }

    /// The scale for a shape.
    pub fn even_scale(&self) -> Vec3 {
        let mut sizes = self.scale.abs();
        for axis in 0..3 {
            let is_same = |other: &f64| (sizes[axis] - other).abs() <= SAME_SCALE * other;
            sizes[axis] = [1.0, sizes.x, sizes.y].into_iter().find(is_same).unwrap_or(sizes[axis]);
        }
        (sizes * self.signs()).as_vec3()
    }

    fn signs(&self) -> DVec3 {
        DVec3::select(self.scale.cmplt(DVec3::ZERO), DVec3::NEG_ONE, DVec3::ONE)
    }

    /// `σ R σ`, where σ holds the scale's signs: the turn as it looks in this frame's mirror.
    fn mirrored(&self, turn: DQuat) -> DQuat {
        let DVec3 { x, y, z } = self.signs();
        DQuat::from_xyzw(turn.x * y * z, turn.y * x * z, turn.z * x * y, turn.w)
    }
}
