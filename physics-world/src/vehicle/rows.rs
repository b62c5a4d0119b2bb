//! A wheel as the solver takes it: a spring, a stop, and the tyre's grip along and across its heading.
//!
//! The tyre's two rows share one limit, friction × load. How they share it is settled before the solve, by [`Tyre::grip`],
//! on the guess that all else pushes on the wheel as it did in the last step.

use physics_core::internal::{Coefficients, Id, Portable};
use physics_joints::internal::{Support, SupportOutcome, SupportRow};

use super::ground::Footprint;
use super::soft_ground::SoftFootprint;
use super::tyre::Tyre;
use super::{VehicleState, WheelState};
use crate::{Material, RigidBody, Vector, World};

/// The share of its overshoot that a stop takes back in a step, and the most speed that it adds, in m/s.
const RECOVERY: [f32; 2] = [0.2, 0.5];
/// Under this many m/s a tyre holds to its place on the ground, and not only to a speed. So it does not creep.
const STANDING: f32 = 0.4;
/// The most that its tread is strained meanwhile, as a share of its radius.
const STRAIN: f32 = 0.1;
/// A wheel's load over this many m/s² is taken for the mass that its tyre moves.
const GRAVITY: f32 = 9.81;

/// What a wheel is to do in the running step. Pairs are forward and to the left.
#[derive(Clone, Debug)]
pub(crate) struct WheelPlan {
    /// The vehicle's place, and the wheel's in it.
    pub(super) place: (u32, usize),
    pub(super) tyre: Tyre,
    pub(super) footprint: Option<Footprint>,
    pub(super) grip: Option<Grip>,
    pub(super) soft: Option<SoftFootprint>,
    /// Its support, and that support's number.
    pub(super) support: Option<(Support, u32)>,
}

/// A tyre on its ground. Pairs are forward and to the left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grip {
    /// The ground's normal, forward, and left.
    pub axes: [Vector; 3],
    /// The hub's velocity over the ground, in m/s.
    pub velocity: [f32; 2],
    /// The load that it is expected to bear, and friction times that, in N.
    pub load: f32,
    pub limit: f32,
    /// The force that it is expected to give, and the most that it may, in N.
    pub force: [f32; 2],
    pub bounds: [f32; 2],
    /// In m/s.
    pub skid: f32,
    /// Its suspension's stiffness in N/m and damping in N s/m, and the compression at which it bears nothing in m.
    pub spring: [f32; 3],
}

impl World {
    /// `spring` is as in [`Grip`]. The tyre's brake gains its rolling resistance.
    pub(super) fn grip(
        &self,
        (vehicle, wheel, chassis): (&VehicleState, &WheelState, &RigidBody),
        Footprint { hit, compression, .. }: &Footprint,
        tyre: &mut Tyre,
        spring @ [stiffness, damping, slack]: [f32; 3],
        step: f32,
    ) -> Option<Grip> {
        let forward = (chassis.rotation() * vehicle.axle(wheel)).cross(&hit.normal).try_normalize(1e-6)?;
        let (axes, tilt) =
            ([hit.normal, forward, hit.normal.cross(&forward)], hit.normal.dot(&(chassis.rotation() * vehicle.up)));
        let passing = chassis.velocity_at(hit.point) - self.surface_velocity(hit);
        let [parting, velocity @ ..] = axes.map(|axis| passing.dot(&axis));
        let sprung = (stiffness * (compression - slack) - damping * parting / tilt) / tilt;
        // A spring too stiff for the step does not give what its compression at one moment says.
        let trust =
            (stiffness * step * step + damping * step) / (tilt * tilt) * vehicle.wheels.len() as f32 / chassis.mass();
        let sprung = if *compression > 0.0 { sprung.max(0.0) + wheel.stopped } else { 0.0 };
        let load = sprung + (wheel.forces[0] - sprung) * (1.0 - trust.recip()).max(0.0);

        let ground = self.colliders().get(hit.collider).ok()?.part_material(hit.part);
        let (sliding, sticking) = Material::default().friction(wheel.settings.friction).friction_with(ground);
        let limit = load * if wheel.skid > 0.0 { sliding } else { sticking };
        tyre.brake += wheel.settings.rolling_resistance * load * step;
        let (response, drift) = (GRAVITY / load, velocity[0].abs() / (wheel.settings.cornering * load * step));
        let free = [0, 1].map(|axis| velocity[axis] - wheel.forces[1 + axis] * step * response);
        let (impulse, skid) = match response.is_finite() {
            true => tyre.grip(free, [response, response + drift], limit * step),
            false => Default::default(),
        };
        let force = impulse.map(|impulse| impulse / step);
        let bounds = [1, 0].map(|other| (limit * limit - force[other] * force[other]).max(0.0).sqrt());
        let bounds = if skid > 0.0 { force.map(f32::abs) } else { bounds };
        Some(Grip { axes, velocity, load, limit, force, bounds, skid, spring })
    }

    pub(super) fn wheel_support(
        &self,
        (vehicle, wheel, chassis): (&VehicleState, &WheelState, &RigidBody),
        &Footprint { ref hit, compression, bend }: &Footprint,
        (tyre, grip): (&Tyre, &Grip),
        step: f32,
    ) -> Support {
        let ([normal, forward, left], [stiffness, damping, slack]) = (grip.axes, grip.spring);
        let (tilt, pushing) = (normal.dot(&(chassis.rotation() * vehicle.up)), [0.0, f32::INFINITY]);
        let coefficients =
            Coefficients { stiffness: stiffness / (tilt * tilt), damping: damping / (tilt * tilt), compliance: 1.0 };
        let is_sprung = stiffness + damping > 0.0 && (stiffness > 0.0 || compression > 0.0);
        let spring = SupportRow {
            error: (slack - compression) * tilt,
            bounds: if is_sprung { pushing } else { [0.0; 2] },
            coefficients: if is_sprung { coefficients } else { Coefficients::MOTOR },
            ..SupportRow::along(normal)
        };
        // A ray meets a kerb all at once. To take that back within a step would throw the vehicle.
        let room = (wheel.settings.travel - compression) * tilt;
        let speed = (-room * RECOVERY[0] / step).clamp(0.0, RECOVERY[1]);
        let stop = SupportRow { error: room.max(0.0), speed, bounds: pushing, ..SupportRow::along(normal) };

        let (belt, [rolling, _]) = (self.belt_velocity(hit), grip.velocity);
        let held = |axis: usize, direction: Vector| SupportRow {
            is_tangent: true,
            error: wheel.strain[axis],
            speed: belt.dot(&direction),
            bounds: [-grip.bounds[axis], grip.bounds[axis]],
            ..SupportRow::along(direction)
        };
        let damper = |damping: f32| Coefficients { stiffness: 0.0, damping, compliance: 1.0 };
        let (mut along, mut across) = (held(0, forward), held(1, left));
        // Over a step, the wheel's inertia resists slip as a damper does.
        let (inertia, most) = ((tyre.rim_response * step).recip(), grip.bounds[0]);
        if rolling.abs() < STANDING && tyre.brake > 0.0 {
            let pull = (tyre.rim - rolling) * inertia;
            along.bounds = [pull - tyre.brake / step, pull + tyre.brake / step].map(|force| force.max(-most).min(most));
        } else {
            let slip = tyre.rim - rolling.sign() * tyre.brake * tyre.rim_response - rolling;
            let widest = 2.0 * most / inertia + STANDING;
            (along.speed, along.coefficients) =
                (along.speed + rolling + slip.max(-widest).min(widest), damper(inertia));
        }
        if rolling.abs() >= STANDING {
            across.coefficients = damper((wheel.settings.cornering * grip.load / rolling.abs()).max(f32::EPSILON));
        }
        let mut warm_start = wheel.warm_start;
        if wheel.ground.is_none() {
            warm_start[0][0] = (-spring.error * coefficients.stiffness).max(0.0).min(chassis.mass() * GRAVITY);
        }
        let rows = [spring, stop, along, across].into_iter().zip(warm_start);
        let rows = rows.map(|(row, warm_start)| SupportRow { warm_start, ..row }).collect();
        Support { ground: self.moving_body(hit), load: vehicle.chassis.index(), point: hit.point, bend, rows }
    }
}

impl WheelState {
    /// Takes in what the solver has made of its support. `turn` is the chassis's in the step, in rad.
    pub(super) fn follow(&mut self, grip: &Grip, support: &Support, outcome: &SupportOutcome, turn: Vector, step: f32) {
        let normal = grip.axes[0] - support.bend * (support.bend.dot(&outcome.travel) / 2.0);
        let heading = grip.axes[1] + turn.cross(&grip.axes[1]) / 2.0;
        let forward = (heading - normal * (heading.dot(&normal) / normal.norm_squared())).normalize();
        let axes = [normal, forward, normal.cross(&forward)];
        (self.force, self.forces, self.skid) = (outcome.force, axes.map(|axis| outcome.force.dot(&axis)), grip.skid);
        self.warm_start = std::array::from_fn(|row| outcome.warm_start[row]);
        self.stopped = self.warm_start[1][0].min(self.forces[0]).max(0.0);

        let most = STRAIN * self.settings.radius;
        for (axis, row) in support.rows[2..].iter().enumerate() {
            let ([low, high], force) = (row.bounds, self.warm_start[2 + axis][0]);
            let (slip, margin) = (outcome.travel.dot(&axes[1 + axis]) - row.speed * step, 1e-3 * (high - low));
            let holds = row.coefficients == Coefficients::RIGID && low + margin < force && force < high - margin;
            self.strain[axis] = if holds { (row.error + slip).clamp(-most, most) } else { 0.0 };
            // In a hollow, some of the load shows along the heading. The damper's own law is free of that.
            if axis == 0 && row.coefficients != Coefficients::RIGID {
                self.forces[1] = (-slip / step * row.coefficients.damping).max(low).min(high);
            }
        }
    }
}
