//! The forces of all of a vehicle's wheels, found together from the velocities at the end of the step.
//!
//! That makes any spring stable, and lets brakes hold without creeping. The results are plain forces, so every
//! solver takes them.

use smallvec::SmallVec;

use super::tyre::Tyre;
use super::{VehicleState, WheelState};
use crate::math::{offset, rotation_by};
use crate::{BodyId, Hit, Material, RigidBody, Vector, World};

const SWEEPS: usize = 8;
/// The share of its overshoot that a bump stop takes back in a step, and the most speed that it adds, in m/s.
const RECOVERY: [f32; 2] = [0.2, 0.5];

/// A velocity and a spin, or a force and a torque.
pub(super) type Motion = [Vector; 2];

fn dot(a: &Motion, b: &Motion) -> f32 {
    a[0].dot(&b[0]) + a[1].dot(&b[1])
}

/// A unit impulse on one body, and what it does to that body.
#[derive(Clone, Copy)]
struct Lever {
    push: Motion,
    effect: Motion,
}

impl Lever {
    fn new(body: &RigidBody, hit: &Hit, direction: Vector) -> Self {
        let push = [direction, offset(body.centre_of_mass(), hit.point).cross(&direction)];
        Self { push, effect: body.response(push[0], push[1]) }
    }

    fn apply(&self, motion: &mut Motion, impulse: f32) {
        *motion = [0, 1].map(|part| motion[part] + self.effect[part] * impulse);
    }
}

/// One direction at a wheel's contact.
struct Row {
    chassis: Lever,
    /// The place of the ground's body among the motions.
    ground: Option<(usize, Lever)>,
    /// The hub's speed at which it keeps pace with the surface, in m/s.
    surface: f32,
    response: f32,
    impulse: f32,
}

impl Row {
    /// The hub's speed over the ground, without this row's own impulse.
    fn free_speed(&self, motions: &[Motion]) -> f32 {
        let ground = self.ground.map_or(0.0, |(place, lever)| dot(&lever.push, &motions[place]));
        dot(&self.chassis.push, &motions[0]) + ground - self.surface - self.response * self.impulse
    }

    fn set(&mut self, impulse: f32, motions: &mut [Motion]) {
        let change = impulse - std::mem::replace(&mut self.impulse, impulse);
        self.chassis.apply(&mut motions[0], change);
        if let Some((place, lever)) = self.ground {
            lever.apply(&mut motions[place], change);
        }
    }
}

struct Contact {
    /// Along the normal, forward, and to the left.
    rows: [Row; 3],
    /// The spring's impulse if the wheel kept still, and what each m/s of parting takes from it.
    spring: [f32; 2],
    /// The least speed of parting that the bump stop allows, in m/s.
    stop: f32,
    friction: f32,
    /// The sideways speed at which the grip would equal the load, in m/s.
    drift: f32,
    skid: f32,
}

impl Contact {
    fn solve(&mut self, tyre: &Tyre, motions: &mut [Motion]) {
        let [normal, forward, left] = &mut self.rows;
        let parting = normal.free_speed(motions);
        let sprung = (self.spring[0] - self.spring[1] * parting) / (1.0 + self.spring[1] * normal.response);
        normal.set(sprung.max((self.stop - parting) / normal.response).max(0.0), motions);

        let response = [forward.response, left.response + self.drift / normal.impulse.max(f32::MIN_POSITIVE)];
        let velocity = [forward.free_speed(motions), left.free_speed(motions)];
        let (impulse, skid) = tyre.grip(velocity, response, self.friction * normal.impulse);
        forward.set(impulse[0], motions);
        left.set(impulse[1], motions);
        self.skid = skid;
    }
}

/// The bodies that the wheels act on: the chassis, and then the dynamic ones under it.
struct System<'a> {
    world: &'a World,
    chassis: &'a RigidBody,
    grounds: SmallVec<[BodyId; 4]>,
    /// The chassis's at the end of the step, and each ground's change.
    motions: SmallVec<[Motion; 5]>,
    step: f32,
}

impl System<'_> {
    fn row(&mut self, hit: &Hit, direction: Vector) -> Row {
        let chassis = Lever::new(self.chassis, hit, direction);
        let body = hit.body.and_then(|id| Some((id, self.world.bodies.get(id).ok()?)));
        let ground = body.filter(|(_, body)| body.is_moving() && body.inverse_mass() > 0.0).map(|(id, body)| {
            let place = self.grounds.iter().position(|&known| known == id).unwrap_or_else(|| {
                self.grounds.push(id);
                self.motions.push(Motion::default());
                self.grounds.len() - 1
            });
            (place + 1, Lever::new(body, hit, -direction))
        });
        let levers = ground.iter().map(|(_, lever)| lever).chain([&chassis]);
        // A chassis whose axis is locked has no response along it.
        let least = 1e-3 * self.chassis.inverse_mass();
        let response = levers.map(|lever| dot(&lever.push, &lever.effect)).sum::<f32>().max(least);
        Row { chassis, ground, surface: self.world.surface_velocity(hit).dot(&direction), response, impulse: 0.0 }
    }

    /// What turning alone adds in a step to the hub's speed over the ground along the tyre's `direction`, in m/s.
    /// Without it a car would drift out of every bend, and off a turntable.
    fn veering(&self, hit: &Hit, direction: Vector) -> f32 {
        let yaw = |body: &RigidBody| hit.normal * body.angular_velocity().dot(&hit.normal);
        let inward = |body: &RigidBody| yaw(body).cross(&yaw(body).cross(&offset(body.centre_of_mass(), hit.point)));
        let ground = hit.body.and_then(|id| self.world.bodies.get(id).ok()).map_or_else(Vector::zeros, inward);
        let passing = self.chassis.velocity_at(hit.point) - self.world.surface_velocity(hit);
        (yaw(self.chassis).cross(&direction).dot(&passing) + (inward(self.chassis) - ground).dot(&direction))
            * self.step
    }

    fn contact(&mut self, vehicle: &VehicleState, wheel: &WheelState, mass: f32) -> Option<Contact> {
        let (hit, step, rotation) = (wheel.ground?, self.step, self.chassis.rotation());
        let axle = rotation * (rotation_by(vehicle.up * wheel.controls.steering) * vehicle.up.cross(&vehicle.forward));
        let forward = axle.cross(&hit.normal).try_normalize(1e-6)?;
        let mut rows = [hit.normal, forward, hit.normal.cross(&forward)].map(|direction| self.row(&hit, direction));
        rows[1..].iter_mut().for_each(|row| row.surface -= self.veering(&hit, row.chassis.push[0]));
        for (row, force) in rows.iter_mut().zip(wheel.forces) {
            row.set(force * step, &mut self.motions);
        }
        // Whatever holds the ground's body up has borne the last load, so only a change of load moves it.
        if let Some((place, lever)) = rows[0].ground {
            lever.apply(&mut self.motions[place], -rows[0].impulse);
        }
        let ([stiffness, damping, _], tilt) = (wheel.settings.tuning(mass), hit.normal.dot(&(rotation * vehicle.up)));
        let room = (wheel.settings.travel - wheel.compression) * tilt / step;
        let ground = self.world.colliders().get(hit.collider).ok()?.part_material(hit.part);
        let (sliding, sticking) = Material::default().friction(wheel.settings.friction).friction_with(ground);
        let rolling = (self.chassis.velocity_at(hit.point).dot(&forward) - rows[1].surface).abs();
        Some(Contact {
            rows,
            spring: [stiffness * wheel.compression * step / tilt, (stiffness * step + damping) * step / (tilt * tilt)],
            stop: if room > 0.0 { -room } else { (-room * RECOVERY[0]).min(RECOVERY[1]) },
            friction: if wheel.skid > 0.0 { sliding } else { sticking },
            drift: rolling / wheel.settings.cornering,
            skid: 0.0,
        })
    }
}

impl VehicleState {
    /// Finds each wheel's force and spin. `free` is how the chassis would end the step without them, and the
    /// result is how it will with them.
    pub(super) fn solve(&mut self, world: &World, chassis: &RigidBody, free: Motion, step: f32) -> Motion {
        let mass = chassis.mass() / self.wheels.len() as f32;
        let mut system = System { world, chassis, grounds: SmallVec::new(), motions: [free][..].into(), step };
        let mut wheels: SmallVec<[(Tyre, Option<Contact>); 8]> =
            self.wheels.iter().map(|wheel| (self.tyre(wheel, mass, step), system.contact(self, wheel, mass))).collect();
        for _ in 0..SWEEPS {
            for (tyre, contact) in &mut wheels {
                contact.iter_mut().for_each(|contact| contact.solve(tyre, &mut system.motions));
            }
        }
        for (wheel, (tyre, contact)) in self.wheels.iter_mut().zip(&wheels) {
            (wheel.forces, wheel.force, wheel.skid) = Default::default();
            if let Some(Contact { rows, skid, .. }) = contact {
                wheel.forces = rows.each_ref().map(|row| row.impulse / step);
                wheel.force = rows.iter().map(|row| row.chassis.push[0] * (row.impulse / step)).sum();
                wheel.skid = *skid;
            }
            wheel.spin = tyre.rim_after(wheel.forces[1] * step) / wheel.settings.radius;
            wheel.angle = (wheel.angle + wheel.spin * step) % std::f32::consts::TAU;
        }
        system.motions[0]
    }

    fn tyre(&self, wheel: &WheelState, mass: f32, step: f32) -> Tyre {
        let (radius, [_, _, inertia]) = (wheel.settings.radius, wheel.settings.tuning(mass));
        let (rim, rim_response) = (wheel.spin * radius, radius * radius / inertia);
        // What the ground took in the last step is what the drive has to make good at top speed.
        let (driven, taken) =
            (wheel.controls.drive / radius * step * rim_response, wheel.forces[1] * step * rim_response);
        let gain = driven.min((self.top_speed - rim + taken).max(0.0)).max((taken - self.top_speed - rim).min(0.0));
        Tyre { rim: rim + gain, rim_response, brake: wheel.controls.brake / radius * step }
    }
}
