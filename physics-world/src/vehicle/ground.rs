//! Finding the ground under a vehicle's wheels.

use physics_core::internal::Id;

use super::{VehicleState, WheelState};
use crate::math::{offset, rotation_by};
use crate::{ColliderRef, Hit, Pose, QueryFilter, Ray, RigidBody, Rotation, ShapeCast, Vector, World};

/// A wheel does not roll on a surface whose normal has less than this along the suspension.
pub(super) const STEEPEST: f32 = 0.3;
/// A move of under this share of a wheel's radius is nothing to it.
pub(super) const SHIFT: f32 = 0.005;
/// The tread's find stands if it lifts the wheel by this share of its radius more than level ground under the ray would.
const BUMP: f32 = 0.005;

/// Where a wheel meets the ground, or will within the step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    pub hit: Hit,
    /// How far the ground lifts the wheel, in m. It is negative while the wheel is still in the air.
    pub compression: f32,
    /// How the ground curves up along the wheel's path, as a support takes it.
    pub bend: Vector,
}

impl VehicleState {
    /// The direction of a wheel's axle in the chassis's frame, to the left.
    pub(super) fn axle(&self, wheel: &WheelState) -> Vector {
        rotation_by(self.up * wheel.controls.steering) * self.up.cross(&self.forward)
    }
}

impl World {
    pub(super) fn footprint(
        &self,
        vehicle: &VehicleState,
        wheel: &WheelState,
        chassis: &RigidBody,
        step: f32,
    ) -> Option<Footprint> {
        let own = self.contacts.collider_indices(vehicle.chassis.index()).first();
        let meets = |other: ColliderRef<'_>| own.is_none_or(|&own| !self.contacts.ignores([own, other.id().index()]));
        let filter = QueryFilter::new().mask(vehicle.mask).exclude_body(vehicle.chassis).predicate(&meets);
        let (settings, up) = (wheel.settings, chassis.rotation() * vehicle.up);
        let top = chassis.pose().to_world(settings.position + vehicle.up * settings.travel);
        let (length, fall) = (settings.travel + settings.radius, (-chassis.velocity_at(top).dot(&up) * step).max(0.0));
        let is_rolled_on = |hit: &Hit| hit.normal.dot(&up) > STEEPEST;
        let cast = |from| {
            let ray = Ray::new(from, -up).max_distance(length + fall).skip_start(true);
            self.colliders().cast_ray(&ray, &filter).ok().flatten().filter(is_rolled_on)
        };
        let mut found =
            cast(top).map(|hit| Footprint { hit, compression: length - hit.distance, bend: Vector::zeros() });

        if let Some(tread) = &wheel.tread {
            // It starts a radius higher, so that it does not begin in the ground when the wheel is on its stop.
            let axle = chassis.rotation() * vehicle.axle(wheel);
            let start =
                Pose::new(top + (up * settings.radius).cast(), crate::character::upright(Rotation::identity(), axle));
            let sweep = ShapeCast::new(tread, start, -up).max_distance(length + fall);
            let hit = self.colliders().cast_shape(&sweep, &filter).ok().flatten();
            let is_new = |hit: &Hit| {
                found.is_none_or(|ray| {
                    // How much farther a cylinder reaches toward that plane than the ray's end does.
                    let (tilt, camber) = (ray.hit.normal.dot(&up), ray.hit.normal.dot(&axle));
                    let reach = settings.radius * (1.0 - camber * camber).sqrt() + settings.width * camber.abs() / 2.0;
                    let level = ray.compression + reach / tilt - settings.radius;
                    length - hit.distance > level + BUMP * settings.radius
                })
            };
            if let Some(hit) = hit.filter(|hit| hit.distance > 0.0 && is_rolled_on(hit) && is_new(hit)) {
                let level = found.map_or(up, |ray| ray.hit.normal);
                let way = (chassis.velocity_at(hit.point) - self.surface_velocity(&hit)).cross(&level).norm() * step;
                let hit = over_edge(hit, level, settings.radius, way);
                return Some(Footprint { hit, compression: length - hit.distance, bend: Vector::zeros() });
            }
        }

        // A spring follows a hollow road by itself. The stop has to be told how the road will rise within the step.
        let print = found.as_mut()?;
        let passing = chassis.velocity_at(top) - self.surface_velocity(&print.hit) + self.belt_velocity(&print.hit);
        let (normal, is_low) = (print.hit.normal, print.compression + fall > settings.travel / 2.0);
        let way = (passing - normal * passing.dot(&normal)) * step;
        if let Some(ahead) = (is_low && way.norm() > SHIFT * settings.radius).then(|| cast(top + way.cast())).flatten()
        {
            let (length, along) = (way.norm(), way.normalize());
            let (rise, turn) = (offset(print.hit.point, ahead.point).dot(&normal), -ahead.normal.dot(&along));
            print.bend = along * (2.0 * rise / (length * length)).min(1.5 * turn / length).max(0.0).sqrt();
        }
        found
    }
}

/// A tread on an edge rises along an arc, until its centre is over the edge. So over a `way` in m it climbs no more than that
/// arc's height above `level` ground, however steeply it sets out.
fn over_edge(mut hit: Hit, level: Vector, radius: f32, way: f32) -> Hit {
    let upright = hit.normal.dot(&level);
    let (lean, most) = (hit.normal - level * upright, radius * (1.0 - upright) / way);
    if upright > 0.0 && lean.norm() > most * upright {
        hit.normal = (level + lean * (most / lean.norm())).normalize();
    }
    hit
}
