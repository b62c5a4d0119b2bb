//! A vehicle's part in a step: its wheels become supports, and turn by what the solver makes of those.

use physics_core::internal::Id;
use smallvec::SmallVec;

use super::ground::Footprint;
use super::rows::WheelPlan;
use super::{VehicleState, stability};
use crate::{BodyKind, RigidBody, World};

impl World {
    /// Wheels make no contacts, so a vehicle and its ground wake each other here.
    pub(crate) fn wake_vehicles(&mut self, step: f32) {
        if self.parts.vehicles.is_empty() {
            return;
        }
        self.bodies.refresh_lists();
        let is_calm =
            self.bodies.awake().is_empty() && self.bodies.driven().is_empty() && self.bodies.changes().is_empty();
        for (_, vehicle) in self.parts.vehicles.iter() {
            let (index, has_soft) = (vehicle.chassis.index(), !self.soft.is_empty());
            if !is_calm && self.bodies[index].is_asleep() && self.is_undercut(vehicle) {
                self.bodies.disturb(index);
            }
            for wheel in vehicle.wheels.iter().take_while(|_| has_soft) {
                let found = self.bodies[index].is_moving().then(|| self.soft_ground(vehicle, wheel, step)).flatten();
                let soft = found.and_then(|(hit, _)| self.soft.get_mut(hit.soft, &mut self.bodies).ok());
                soft.into_iter().filter(|soft| soft.view().is_asleep()).for_each(|mut soft| soft.wake());
            }
            for (wheel, hit) in vehicle.wheels.iter().filter_map(|wheel| Some((wheel, wheel.ground?))) {
                let (chassis, ground) = (&self.bodies[index], hit.body.and_then(|id| self.bodies.index_of(id).ok()));
                let Some(ground) = ground else {
                    self.bodies.disturb(index);
                    continue;
                };
                let is_carried = self.bodies[ground].is_moving()
                    && (self.bodies[ground].kind() == BodyKind::Kinematic || chassis.is_asleep());
                if !chassis.is_frozen() && (is_carried || chassis.is_asleep() && self.has_shifted(wheel)) {
                    self.bodies.disturb(index);
                } else if self.bodies[ground].is_asleep() && chassis.is_moving() {
                    self.bodies.wake(ground);
                }
            }
        }
    }

    pub(crate) fn support_vehicles(&mut self, step: f32) {
        let mut plans = std::mem::take(&mut self.parts.wheel_plans);
        plans.clear();
        for (id, vehicle) in self.parts.vehicles.iter() {
            let chassis = &self.bodies[vehicle.chassis.index()];
            if chassis.is_moving() && chassis.kind() == BodyKind::Dynamic {
                self.plan_wheels(id.index(), vehicle, chassis, step, &mut plans);
            }
        }
        for (support, number) in plans.iter_mut().filter_map(|plan| plan.support.as_mut()) {
            *number = self.add_support(support, step);
        }
        plans.iter_mut().for_each(|plan| plan.soft = plan.soft.filter(|soft| self.add_foot(&soft.foot)));
        self.parts.wheel_plans = plans;
    }

    fn plan_wheels(
        &self,
        index: u32,
        vehicle: &VehicleState,
        chassis: &RigidBody,
        step: f32,
        plans: &mut Vec<WheelPlan>,
    ) {
        let (first, mass) = (plans.len(), chassis.mass() / vehicle.wheels.len() as f32);
        let footprints: SmallVec<[Option<Footprint>; 8]> =
            vehicle.wheels.iter().map(|wheel| self.footprint(vehicle, wheel, chassis, step)).collect();
        for (number, (wheel, mut tyre)) in vehicle.wheels.iter().zip(vehicle.tyres(mass, step)).enumerate() {
            let (footprint, spring) = (footprints[number], vehicle.spring(number, &footprints, mass));
            let grip =
                footprint.and_then(|print| self.grip((vehicle, wheel, chassis), &print, &mut tyre, spring, step));
            plans.push(WheelPlan { place: (index, number), tyre, footprint, grip, soft: None, support: None });
        }
        stability::limit_steering(vehicle, chassis, &mut plans[first..]);
        for (plan, wheel) in plans[first..].iter_mut().zip(&vehicle.wheels) {
            if !self.soft.is_empty() {
                plan.soft = self.soft_footprint((vehicle, wheel, chassis), plan, step);
            }
            if let (Some(print), Some(grip)) = (&plan.footprint, &plan.grip) {
                plan.support =
                    Some((self.wheel_support((vehicle, wheel, chassis), print, (&plan.tyre, grip), step), 0));
            }
        }
    }

    pub(crate) fn finish_vehicles(&mut self, step: f32) {
        for plan in &self.parts.wheel_plans {
            let vehicle = &mut self.parts.vehicles[plan.place.0];
            let (chassis, wheel) = (&self.bodies[vehicle.chassis.index()], &mut vehicle.wheels[plan.place.1]);
            if chassis.is_frozen() {
                continue;
            }
            let touching = plan.footprint.filter(|print| print.compression >= 0.0);
            (wheel.ground, wheel.compression) =
                touching.map_or((None, 0.0), |print| (Some(print.hit), print.compression));
            if let (Some(grip), Some((support, number))) = (&plan.grip, &plan.support) {
                let outcome = self.joints.support_outcome(*number, &self.bodies);
                wheel.follow(grip, support, &outcome, chassis.angular_velocity() * step, step);
            } else {
                (wheel.forces, wheel.force, wheel.skid, wheel.stopped, wheel.strain, wheel.warm_start) =
                    Default::default();
            }
            plan.soft.iter().for_each(|soft| wheel.follow_soft(soft, self.soft.force_on(&soft.foot)));
            if let Some((hit, Ok(ground))) = wheel.ground.map(|hit| (hit, self.contacts.colliders().get(hit.collider)))
            {
                wheel.foothold = ground.pose().to_local(hit.point);
            }
            let spin = plan.tyre.rim_after(wheel.forces[1] * step) / wheel.settings.radius;
            wheel.spin = if chassis.is_moving() && spin.is_finite() { spin } else { 0.0 };
            wheel.angle = (wheel.angle + wheel.spin * step) % std::f32::consts::TAU;
            if plan.place.1 + 1 == vehicle.wheels.len() {
                vehicle.change_gear(step);
            }
        }
    }
}

impl VehicleState {
    /// The other wheels that are abreast of this one.
    pub(super) fn beside(&self, number: usize) -> impl Iterator<Item = usize> + Clone {
        let own = self.wheels[number].settings;
        let apart = move |other: usize| (self.wheels[other].settings.position - own.position).dot(&self.forward).abs();
        (0..self.wheels.len()).filter(move |&other| other != number && apart(other) < 0.1 * own.radius)
    }

    /// A wheel's stiffness and damping, and the compression at which it bears nothing. An anti-roll bar is a second
    /// spring, which is slack where the wheel is level with the one beside it.
    fn spring(&self, number: usize, footprints: &[Option<Footprint>], mass: f32) -> [f32; 3] {
        let settings = self.wheels[number].settings;
        let [mut stiffness, damping, _] = settings.tuning(mass);
        let mut pull = 0.0;
        for other in self.beside(number).take_while(|_| settings.anti_roll > 0.0) {
            let bar = settings.anti_roll.min(self.wheels[other].settings.anti_roll);
            let compression = footprints[other].map_or(0.0, |print| print.compression.max(0.0));
            (stiffness, pull) = (stiffness + bar, pull + bar * compression);
        }
        [stiffness, damping, if pull > 0.0 { pull / stiffness } else { 0.0 }]
    }
}
