//! What wakes a sleeping vehicle. Its wheels make no contacts, so they look again when something changes near them.

use physics_core::internal::Id;

use super::ground::SHIFT;
use super::{VehicleState, WheelState};
use crate::math::offset;
use crate::{BodyId, BodyKind, ColliderId, ColliderRef, Point, Vector, World};

/// The lowest and the highest corner of a box along the world's axes.
type Bounds = (Point, Point);

impl World {
    /// Wakes the vehicles that stand on a collider which was changed, or whose wheels it now reaches.
    pub(crate) fn wake_vehicles_on(&mut self, collider: ColliderId) {
        for (_, vehicle) in self.parts.vehicles.iter() {
            let is_on = vehicle.wheels.iter().any(|wheel| wheel.ground.is_some_and(|hit| hit.collider == collider));
            if is_on && !self.bodies[vehicle.chassis.index()].is_frozen() {
                self.bodies.disturb(vehicle.chassis.index());
            }
        }
        self.wake_vehicles_in(self.bounds_of([collider.index()]));
    }

    /// Wakes the vehicles whose wheels have gained or lost one of these `colliders`.
    pub(crate) fn wake_vehicles_over(&mut self, colliders: &[ColliderId]) {
        self.wake_vehicles_in(self.bounds_of(colliders.iter().map(|id| id.index())));
    }

    /// Wakes the vehicles under whose wheels `bodies` were put. One that moves is seen by the next step.
    pub(crate) fn wake_vehicles_over_bodies(&mut self, bodies: &[BodyId]) {
        let still = bodies.iter().filter(|id| !self.bodies[id.index()].is_moving());
        self.wake_vehicles_in(self.bounds_of(still.flat_map(|id| self.contacts.collider_indices(id.index())).copied()));
    }

    /// Whether a moving body has come under a wheel of a sleeping vehicle.
    pub(super) fn is_undercut(&self, vehicle: &VehicleState) -> bool {
        let (reach, colliders, mut is_near) = (self.reach_of_wheels(vehicle), self.colliders(), false);
        // A kinematic body that has just stopped made its last move after the wheels looked.
        let has_moved = |id: BodyId| {
            let body = &self.bodies[id.index()];
            body.is_moving()
                || body.kind() == BodyKind::Kinematic && self.bodies.changes().iter().any(|change| change.body == id)
        };
        colliders.unfixed_near(reach.0, reach.1, |index| {
            let collider = colliders.view(index);
            is_near = is_near || collider.body().is_some_and(has_moved) && overlap(collider.bounds(), reach);
        });
        is_near && self.has_new_ground(vehicle)
    }

    /// Whether the ground that a wheel stood on has gone or moved.
    pub(super) fn has_shifted(&self, wheel: &WheelState) -> bool {
        wheel.ground.is_some_and(|hit| {
            let is_there = |ground: &ColliderRef<'_>| self.contacts.colliders().placed(ground.id().index()).is_active();
            self.contacts.colliders().get(hit.collider).ok().filter(is_there).is_none_or(|ground| {
                offset(hit.point, ground.pose().to_world(wheel.foothold)).norm() > SHIFT * wheel.settings.radius
            })
        })
    }

    fn wake_vehicles_in(&mut self, bounds: Option<Bounds>) {
        let Some(bounds) = bounds else { return };
        for (_, vehicle) in self.parts.vehicles.iter() {
            let index = vehicle.chassis.index();
            if self.bodies[index].is_asleep()
                && overlap(bounds, self.reach_of_wheels(vehicle))
                && self.has_new_ground(vehicle)
            {
                self.bodies.disturb(index);
            }
        }
    }

    /// Whether a wheel finds other ground than it last stood on, or finds it at another height.
    fn has_new_ground(&self, vehicle: &VehicleState) -> bool {
        vehicle.wheels.iter().any(|wheel| {
            let found =
                self.footprint(vehicle, wheel, &self.bodies[vehicle.chassis.index()], 0.0).map(|print| print.hit);
            let length = wheel.settings.travel + wheel.settings.radius;
            let [now, before] = [found, wheel.ground].map(|hit| hit.map_or(length, |hit| hit.distance));
            (now - before).abs() > SHIFT * wheel.settings.radius
                || found.zip(wheel.ground).is_some_and(|(a, b)| (a.collider, a.body) != (b.collider, b.body))
        })
    }

    /// A box round all that a vehicle's wheels can find.
    fn reach_of_wheels(&self, vehicle: &VehicleState) -> Bounds {
        let pose = self.bodies[vehicle.chassis.index()].pose();
        let boxes = vehicle.wheels.iter().map(|WheelState { settings, .. }| {
            let half = Vector::repeat(settings.travel + settings.radius + settings.width).cast();
            let centre = pose.to_world(settings.position);
            (centre - half, centre + half)
        });
        boxes.reduce(union).unwrap_or((pose.position, pose.position))
    }

    /// A box round the colliders with these indices, or `None` if no vehicle could care.
    fn bounds_of(&self, colliders: impl IntoIterator<Item = u32>) -> Option<Bounds> {
        let colliders = colliders.into_iter().take_while(|_| !self.parts.vehicles.is_empty());
        colliders.map(|index| self.colliders().view(index).bounds()).reduce(union)
    }
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    (a.0.inf(&b.0), a.1.sup(&b.1))
}

fn overlap(a: Bounds, b: Bounds) -> bool {
    a.0 <= b.1 && b.0 <= a.1
}
