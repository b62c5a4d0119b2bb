//! Rays, shape casts, overlaps and nearest points.

use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world::{ColliderRef, ColliderSet, Hit, Pose, QueryFilter, Ray, RayHit, Result, Shape, ShapeCast};

use crate::physics::Space;
use crate::{Collider, Physics};

/// Asks where colliders are, as the last step or [sync](crate::PhysicsCommands::sync_physics) left them.
///
/// Points are in the space of transforms. Any number of systems can ask at once. A bad value is logged, and finds nothing.
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    physics: Res<'w, Physics>,
}

/// What a query may find. The default is every collider of the main world that is not a sensor.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct SpatialFilter {
    /// The [`PhysicsWorld`](crate::PhysicsWorld) to ask, or `None` for the main one.
    pub world: Option<Entity>,
    /// Only colliders on one of these layers.
    pub mask: u64,
    /// Colliders to pass over, and bodies whose colliders to.
    pub excluded: Vec<Entity>,
    /// Whether to find sensors too.
    pub sensors: bool,
}

impl Default for SpatialFilter {
    fn default() -> Self {
        Self { world: None, mask: u64::MAX, excluded: Vec::new(), sensors: false }
    }
}

impl SpatialFilter {
    /// The default, less these colliders and bodies.
    pub fn excluding(excluded: impl IntoIterator<Item = Entity>) -> Self {
        Self { excluded: Vec::from_iter(excluded), ..default() }
    }

    /// The default, in another world.
    pub fn in_world(world: Entity) -> Self {
        Self { world: Some(world), ..default() }
    }
}

/// What a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpatialHit {
    /// The collider, the character or the soft body.
    pub entity: Entity,
    /// Its body, which may be the same entity.
    pub body: Entity,
    /// The place on its surface, in the space of transforms.
    pub point: Vec3,
    /// The same place, as a [`Position`](crate::Position).
    pub position: DVec3,
    /// The unit vector out of it.
    pub normal: Vec3,
    /// In m: how far a ray or a cast went, and otherwise the gap, which is negative in overlap.
    pub distance: f32,
    /// The triangle of a mesh or a heightfield, or the part of a compound.
    pub part: u32,
}

impl SpatialQuery<'_> {
    /// The first thing on a ray, soft bodies included.
    pub fn cast_ray(&self, ray: Ray3d, max_distance: f32, filter: &SpatialFilter) -> Option<SpatialHit> {
        let (space, ray) = (self.physics.space_named(filter.world)?, self.ray(ray, max_distance));
        let soft = match self.ask(filter, |_, filter| space.engine.cast_ray(&ray, filter))? {
            RayHit::Collider(hit) => return self.hit(space, &hit),
            RayHit::Soft(hit) => hit,
            _ => return None,
        };
        let Some(entity) = space.book.entity(soft.user_data).filter(|entity| !filter.excluded.contains(entity)) else {
            return self.best(filter, |set, filter| set.cast_ray(&ray, filter));
        };
        let (point, position, normal) = (self.physics.to_local(soft.point), soft.point.into(), soft.normal.into());
        Some(SpatialHit { entity, body: entity, point, position, normal, distance: soft.distance, part: 0 })
    }

    /// Every collider on a ray, the nearest first.
    pub fn cast_ray_all(&self, ray: Ray3d, max_distance: f32, filter: &SpatialFilter) -> Vec<SpatialHit> {
        self.all(filter, |set, filter| set.cast_ray_all(&self.ray(ray, max_distance), filter))
    }

    /// The first collider that a shape meets as it goes from `start` along `travel`, in m.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        start: Isometry3d,
        travel: Vec3,
        filter: &SpatialFilter,
    ) -> Option<SpatialHit> {
        self.best(filter, |set, filter| set.cast_shape(&self.cast(shape, start, travel)?, filter))
    }

    /// Every collider that it meets, the first first.
    pub fn cast_shape_all(
        &self,
        shape: &Collider,
        start: Isometry3d,
        travel: Vec3,
        filter: &SpatialFilter,
    ) -> Vec<SpatialHit> {
        self.all(filter, |set, filter| set.cast_shape_all(&self.cast(shape, start, travel)?, filter))
    }

    /// Every collider that a shape overlaps, the deepest first.
    pub fn overlap(&self, shape: &Collider, at: Isometry3d, filter: &SpatialFilter) -> Vec<SpatialHit> {
        self.all(filter, |set, filter| {
            self.placed(shape, at).and_then(|(shape, pose)| set.overlap_all(shape, pose, filter))
        })
    }

    /// Every collider that holds a point, the deepest first.
    pub fn at_point(&self, point: Vec3, filter: &SpatialFilter) -> Vec<SpatialHit> {
        self.all(filter, |set, filter| set.at_point_all(self.physics.to_position(point), filter))
    }

    /// The place on any collider that is nearest to a point.
    pub fn nearest(&self, point: Vec3, max_distance: f32, filter: &SpatialFilter) -> Option<SpatialHit> {
        self.best(filter, |set, filter| set.nearest(self.physics.to_position(point), max_distance, filter))
    }

    fn ray(&self, ray: Ray3d, max_distance: f32) -> Ray {
        Ray::new(self.physics.to_position(ray.origin), *ray.direction).max_distance(max_distance)
    }

    fn placed<'a>(&self, collider: &'a Collider, at: Isometry3d) -> Result<(&'a Shape, Pose)> {
        let outer = Transform::from_translation(at.translation.into()).with_rotation(at.rotation);
        let frame = crate::frame::Frame::at(self.physics.origin).then(&outer).then(&collider.offset);
        Ok((collider.shape.as_ref().map_err(Clone::clone)?, frame.pose()))
    }

    fn cast<'a>(&self, collider: &'a Collider, start: Isometry3d, travel: Vec3) -> Result<ShapeCast<'a>> {
        // A cast that goes nowhere still finds what it starts in.
        let direction = if travel == Vec3::ZERO { Vec3::X } else { travel };
        self.placed(collider, start)
            .map(|(shape, pose)| ShapeCast::new(shape, pose, direction).max_distance(travel.length()))
    }

    fn best(
        &self,
        filter: &SpatialFilter,
        query: impl FnOnce(&ColliderSet, &QueryFilter) -> Result<Option<Hit>>,
    ) -> Option<SpatialHit> {
        self.hit(self.physics.space_named(filter.world)?, &self.ask(filter, query)?)
    }

    fn all(
        &self,
        filter: &SpatialFilter,
        query: impl FnOnce(&ColliderSet, &QueryFilter) -> Result<Vec<Hit>>,
    ) -> Vec<SpatialHit> {
        let Some(space) = self.physics.space_named(filter.world) else { return Vec::new() };
        self.ask(filter, query).iter().filter_map(|hit| self.hit(space, hit)).collect()
    }

    fn ask<T: Default>(
        &self,
        filter: &SpatialFilter,
        query: impl FnOnce(&ColliderSet, &QueryFilter) -> Result<T>,
    ) -> T {
        let Some(space) = self.physics.space_named(filter.world) else { return T::default() };
        let is_wanted = |data: u64| space.book.entity(data).is_some_and(|entity| !filter.excluded.contains(&entity));
        let accepts = |collider: ColliderRef<'_>| {
            let body = || collider.body().and_then(|id| space.engine.body(id).ok());
            is_wanted(collider.user_data())
                && (filter.excluded.is_empty() || body().is_some_and(|body| is_wanted(body.user_data())))
        };
        let filter = QueryFilter::new().mask(filter.mask).sensors(filter.sensors).predicate(&accepts);
        query(space.engine.colliders(), &filter)
            .inspect_err(|error| error!("a spatial query: {error}"))
            .unwrap_or_default()
    }

    fn hit(&self, space: &Space, hit: &Hit) -> Option<SpatialHit> {
        Some(SpatialHit {
            entity: space.book.entity(hit.user_data)?,
            body: space.book.entity(space.engine.body(hit.body?).ok()?.user_data())?,
            point: self.physics.to_local(hit.point),
            position: hit.point.into(),
            normal: hit.normal.into(),
            distance: hit.distance,
            part: hit.part,
        })
    }
}
