//! Wheels on soft bodies. Their springs and stops are links to the face under them, which grip across their heading.

use physics_core::internal::Id;
use physics_softbody::internal::Foot;

use super::ground::STEEPEST;
use super::rows::WheelPlan;
use super::{VehicleState, WheelState};
use crate::math::offset;
use crate::{QueryFilter, Ray, RigidBody, SoftHit, Vector, World};

/// A wheel on a soft body.
#[derive(Clone, Copy, Debug)]
pub(super) struct SoftFootprint {
    pub foot: Foot,
    /// In m.
    pub compression: f32,
}

impl World {
    /// The soft body that a wheel is on or will meet in a step of `step` s, and how far that lifts the wheel in m.
    pub(super) fn soft_ground(&self, vehicle: &VehicleState, wheel: &WheelState, step: f32) -> Option<(SoftHit, f32)> {
        let (chassis, settings) = (&self.bodies[vehicle.chassis.index()], wheel.settings);
        let up = chassis.rotation() * vehicle.up;
        let top = chassis.pose().to_world(settings.position + vehicle.up * settings.travel);
        let (length, fall) = (settings.travel + settings.radius, (-chassis.velocity_at(top).dot(&up) * step).max(0.0));
        let (ray, filter) = (Ray::new(top, -up).max_distance(length + fall), QueryFilter::new().mask(vehicle.mask));
        let hit = self.soft.cast_ray(&ray, &filter, &self.bodies).ok()??;
        (hit.normal.dot(&up) > STEEPEST).then_some((hit, length - hit.distance))
    }

    /// A wheel that reaches rigid ground through a thin soft body grips that, and the soft body bears only the rest.
    pub(super) fn soft_footprint(
        &self,
        (vehicle, wheel, chassis): (&VehicleState, &WheelState, &RigidBody),
        plan: &WheelPlan,
        step: f32,
    ) -> Option<SoftFootprint> {
        let (hit, compression) = self.soft_ground(vehicle, wheel, step)?;
        let rigid = plan.footprint.map(|print| print.compression);
        if rigid.is_some_and(|rigid| rigid >= compression) {
            return None;
        }
        let (rigid, soft) = (rigid.unwrap_or(0.0).max(0.0), self.soft.get(hit.soft, &self.bodies).ok()?);
        let (tilt, tyre) = (hit.normal.dot(&(chassis.rotation() * vehicle.up)), plan.tyre);
        let heading = (chassis.rotation() * vehicle.axle(wheel)).cross(&hit.normal).try_normalize(1e-6)?;
        let [stiffness, damping, _] = wheel.settings.tuning(chassis.mass() / vehicle.wheels.len() as f32);
        let (load, damping) = if rigid > 0.0 { (0.0, 0.0) } else { (wheel.forces[0].max(0.0), damping) };

        // Along its heading the tyre's force lies between two bounds, as far apart as its brake makes them.
        let (friction, speed) =
            (wheel.settings.friction, (chassis.velocity_at(hit.point) - soft.momentum() / soft.mass()).dot(&heading));
        let (limit, pull) = (friction * load, (tyre.rim - speed) / (tyre.rim_response * step));
        let brake = tyre.brake / step + wheel.settings.rolling_resistance * load;
        let [low, high] = [pull - brake, pull + brake].map(|force| force.max(-limit).min(limit));
        let foot = Foot {
            hit,
            body: vehicle.chassis.index(),
            number: plan.place.0 << 16 | plan.place.1 as u32,
            gaps: [rigid - compression, wheel.settings.travel - compression].map(|gap| gap * tilt),
            spring: [stiffness, damping].map(|part| part / (tilt * tilt)),
            load,
            friction: if limit > 0.0 { [friction, (high - low) / (2.0 * limit)] } else { [0.0, 1.0] },
            heading,
            drive: (low + high) / 2.0,
        };
        Some(SoftFootprint { foot, compression })
    }

    /// Gives the solver a wheel's links, and says whether it could.
    pub(super) fn add_foot(&mut self, foot: &Foot) -> bool {
        let is_added = self.soft.add_foot(foot, &self.bodies);
        let force = foot.heading * if is_added { foot.drive } else { 0.0 };
        let torque = offset(self.bodies[foot.body].centre_of_mass(), foot.hit.point).cross(&force);
        self.parts.rewind.bear(&mut self.bodies, foot.body, [force, torque], false);
        is_added
    }
}

impl WheelState {
    /// Adds the `force` of its links, in N.
    pub(super) fn follow_soft(&mut self, SoftFootprint { foot, compression }: &SoftFootprint, force: Vector) {
        let (force, normal) = (force + foot.heading * foot.drive, foot.hit.normal);
        for (sum, axis) in self.forces.iter_mut().zip([normal, foot.heading, normal.cross(&foot.heading)]) {
            *sum += force.dot(&axis);
        }
        (self.force, self.compression) = (self.force + force, compression.max(0.0));
    }
}
