//! A vehicle's step.

use physics_core::internal::Id;

use super::{VehicleState, WheelState};
use crate::math::offset;
use crate::{BodyKind, ColliderRef, QueryFilter, Ray, RigidBody, Vector, World};

/// A wheel does not roll on a surface whose normal has less than this along the suspension.
const STEEPEST: f32 = 0.3;
/// A sleeping vehicle wakes when the ground under a wheel has moved by this share of the wheel's radius.
const SHIFT: f32 = 0.005;
/// An unforeseen acceleration above this many m/s² is a blow, which says nothing of the next step.
const BLOW: f32 = 30.0;
/// The share of each step's surprise that goes into the estimate of the steady disturbance.
const LEARNING: f32 = 0.2;

impl World {
    /// Wheels make no contacts, so a vehicle and its ground are separate islands, which wake each other here.
    pub(crate) fn wake_vehicles(&mut self) {
        for (_, vehicle) in self.parts.vehicles.iter() {
            let index = vehicle.chassis.index();
            for (wheel, hit) in vehicle.wheels.iter().filter_map(|wheel| Some((wheel, wheel.ground?))) {
                let (chassis, ground) = (&self.bodies[index], hit.body.and_then(|id| self.bodies.index_of(id).ok()));
                let Some(ground) = ground else {
                    self.bodies.disturb(index);
                    continue;
                };
                let is_carried = self.bodies[ground].kind() == BodyKind::Kinematic && self.bodies[ground].is_moving();
                if !chassis.is_frozen() && (is_carried || chassis.is_asleep() && self.has_shifted(wheel)) {
                    self.bodies.disturb(index);
                } else if self.bodies[ground].is_asleep()
                    && chassis.is_moving()
                    && chassis.velocity_at(hit.point).norm() > self.dynamics.settings().sleep.speed
                {
                    self.bodies.disturb(ground);
                }
            }
        }
    }

    pub(crate) fn drive_vehicles(&mut self, step: f32) {
        let mut vehicles = std::mem::take(&mut self.parts.vehicles);
        for vehicle in vehicles.places_mut().iter_mut().flatten() {
            let chassis = &self.bodies[vehicle.chassis.index()];
            if chassis.is_moving() && chassis.kind() == BodyKind::Dynamic {
                self.find_ground(vehicle, chassis);
                self.find_forces(vehicle, chassis, step);
            } else {
                vehicle.expected = None;
                if !chassis.is_asleep() {
                    continue;
                }
                vehicle.wheels.iter_mut().for_each(|wheel| wheel.spin = 0.0);
            }
            self.apply_wheels(vehicle);
        }
        self.parts.vehicles = vehicles;
    }

    fn has_shifted(&self, wheel: &WheelState) -> bool {
        wheel.ground.is_some_and(|hit| {
            let is_there = |ground: &ColliderRef<'_>| self.contacts.colliders().placed(ground.id().index()).is_active();
            self.contacts.colliders().get(hit.collider).ok().filter(is_there).is_none_or(|ground| {
                offset(hit.point, ground.pose().to_world(wheel.foothold)).norm() > SHIFT * wheel.settings.radius
            })
        })
    }

    fn find_ground(&self, vehicle: &mut VehicleState, chassis: &RigidBody) {
        let own = self.contacts.collider_indices(vehicle.chassis.index()).first();
        let meets = |other: ColliderRef<'_>| own.is_none_or(|&own| !self.contacts.ignores([own, other.id().index()]));
        let filter = QueryFilter::new().mask(vehicle.mask).exclude_body(vehicle.chassis).predicate(&meets);
        let (pose, up) = (chassis.pose(), chassis.rotation() * vehicle.up);
        for wheel in &mut vehicle.wheels {
            let length = wheel.settings.travel + wheel.settings.radius;
            let top = pose.to_world(wheel.settings.position + vehicle.up * wheel.settings.travel);
            let hit =
                self.contacts.colliders().cast_ray(&Ray::new(top, -up).max_distance(length).skip_start(true), &filter);
            wheel.ground = hit.ok().flatten().filter(|hit| hit.normal.dot(&up) > STEEPEST);
            wheel.compression = wheel.ground.map_or(0.0, |hit| length - hit.distance);
            if let Some((hit, Ok(ground))) = wheel.ground.map(|hit| (hit, self.contacts.colliders().get(hit.collider)))
            {
                wheel.foothold = ground.pose().to_local(hit.point);
            }
        }
    }

    fn find_forces(&self, vehicle: &mut VehicleState, chassis: &RigidBody, step: f32) {
        let now = [chassis.velocity(), chassis.angular_velocity()];
        if let Some(expected) = vehicle.expected {
            let surprise = [0, 1].map(|part| (now[part] - expected[part]) / self.dynamics.last_step());
            if surprise[0].norm() + surprise[1].norm() * chassis.reach() < BLOW {
                vehicle.disturbance = [0, 1].map(|part| vehicle.disturbance[part].lerp(&surprise[part], LEARNING));
            }
        }
        let known = [chassis.acceleration(self.dynamics.settings().gravity), Vector::zeros()];
        let free = [0, 1].map(|part| now[part] + (known[part] + vehicle.disturbance[part]) * step);
        let end = vehicle.solve(self, chassis, free, step);
        vehicle.expected = Some([0, 1].map(|part| end[part] - vehicle.disturbance[part] * step));
    }

    fn apply_wheels(&mut self, vehicle: &VehicleState) {
        for (force, hit) in vehicle.wheels.iter().filter_map(|wheel| Some((wheel.force, wheel.ground?))) {
            for (id, force, holds) in [(Some(vehicle.chassis), force, true), (hit.body, -force, false)] {
                if let Some(Ok(index)) = id.map(|id| self.bodies.index_of(id)) {
                    let torque = offset(self.bodies[index].centre_of_mass(), hit.point).cross(&force);
                    self.parts.rewind.bear(&mut self.bodies, index, [force, torque], holds);
                }
            }
        }
    }
}
