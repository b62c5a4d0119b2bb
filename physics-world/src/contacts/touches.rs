//! After the solve: which pairs began or ceased to touch, and which hit hard.

use physics_collision::internal::{Sweep, collide, time_of_impact};
use physics_constraints::contact::{Contact, Patch};
use physics_core::internal::Padded;
use physics_core::{Point, RigidBody};

use super::narrow::Buffers;
use super::{Pair, Role};
use crate::{Event, HitEvent, Touch, World};

/// The fastest that any point of a contact is closing, in m/s.
pub(super) fn closing_speed([a, b]: [&RigidBody; 2], contact: &Contact) -> f32 {
    let speed = |patch: &Patch, index| {
        let first = a.velocity() + a.angular_velocity().cross(&(patch.first_arm + patch.point(index)));
        let second = b.velocity() + b.angular_velocity().cross(&(patch.second_arm + patch.point(index)));
        (first - second).dot(&patch.normal)
    };
    contact.iter().flat_map(|patch| (0..patch.len.into()).map(move |index| speed(patch, index))).fold(0.0, f32::max)
}

impl World {
    pub(crate) fn report_touches(&mut self, step: f32) {
        for place in 0..self.stepper.changed_touches().len() {
            let index = self.stepper.changed_touches()[place];
            let (pair, contact) = (&self.contacts.pairs[index as usize], &self.contacts.patches[index as usize]);
            match contact.iter().find(|patch| patch.touches(pair.touching)).map(|patch| patch.parts) {
                Some(parts) if !pair.touching => self.begin_touch(index, parts),
                None => self.end_touch(index),
                Some(_) => {}
            }
        }
        (0..self.contacts.watched.len()).for_each(|place| self.report_hit(self.contacts.watched[place]));
        let mut outputs = std::mem::take(&mut self.contacts.outputs);
        if let Some(Padded(output)) = outputs.first_mut() {
            (0..self.contacts.sensors.len())
                .for_each(|place| self.sense(self.contacts.sensors[place], step, &mut output.buffers));
        }
        self.contacts.outputs = outputs;
    }

    fn sense(&mut self, index: u32, step: f32, Buffers { scratch, manifolds, .. }: &mut Buffers) {
        let pair = &mut self.contacts.pairs[index as usize];
        if pair.role != Role::Sensor {
            return;
        }
        let [a, b] = pair.colliders.map(|collider| self.colliders.placed(collider));
        manifolds.clear();
        pair.outdated = false;
        collide(&a.shape, &b.shape, &a.pose.relative(&b.pose), 0.0, &mut pair.cache, scratch, manifolds);
        let Pair { colliders, bodies, touching, size, .. } = *pair;
        match manifolds.first() {
            Some(manifold) if !touching => self.begin_touch(index, manifold.parts),
            Some(_) => {}
            None if touching => self.end_touch(index),
            None => {
                // It may have gone in and out again within the step.
                let [from, to] = [0, 1].map(|side| self.motion_of(colliders[side], bodies[side], step));
                let swept = (to.travel - from.travel).norm()
                    + from.turn.norm() * a.reach.min(1e6)
                    + to.turn.norm() * b.reach.min(1e6);
                let crossing = (swept > 0.25 * size)
                    .then(|| time_of_impact(&a.shape, &from, &b.shape, &to, Sweep::new(-0.01 * size)));
                if let Some(impact) = crossing.flatten() {
                    self.begin_touch(index, impact.parts);
                    self.end_touch(index);
                }
            }
        }
    }

    fn report_hit(&mut self, (index, speed): (u32, f32)) {
        let (pair, contact) = (&self.contacts.pairs[index as usize], &self.contacts.patches[index as usize]);
        let thresholds =
            pair.colliders.into_iter().filter_map(|collider| self.colliders.view(collider).hit_threshold());
        let hardest = contact.iter().max_by(|a, b| a.state.impulse[2].total_cmp(&b.state.impulse[2]));
        let Some(patch) = hardest.filter(|patch| patch.state.impulse[2] > 0.0) else { return };
        if thresholds.into_iter().any(|threshold| speed > threshold) {
            let point = self.patch_centre(pair, patch);
            let impulse = contact.iter().map(|patch| patch.state.impulse[2]).sum();
            let touch = Touch { parts: patch.parts, ..self.touch(pair) };
            self.events.pending.push(Event::Hit(HitEvent { touch, point, normal: patch.normal, speed, impulse }));
        }
    }

    /// Where a patch is now: on the second body, and moved across the gap to the first's surface.
    pub(super) fn patch_centre(&self, pair: &Pair, patch: &Patch) -> Point {
        self.bodies[pair.bodies[1]].centre_of_mass() + (patch.second_arm - patch.normal * patch.gap()).cast()
    }

    fn begin_touch(&mut self, index: u32, parts: [u32; 2]) {
        let pair = &mut self.contacts.pairs[index as usize];
        (pair.touching, pair.parts) = (true, parts);
        let kind = if pair.role == Role::Sensor { Event::SensorBegin } else { Event::ContactBegin };
        self.events.pending.push(kind(self.touch(&self.contacts.pairs[index as usize])));
    }

    /// Reports the end of a pair's touch, if it has one.
    #[inline]
    pub(super) fn end_touch(&mut self, index: u32) {
        let pair = &mut self.contacts.pairs[index as usize];
        if std::mem::take(&mut pair.touching) {
            let kind = if pair.role == Role::Sensor { Event::SensorEnd } else { Event::ContactEnd };
            self.events.pending.push(kind(self.touch(&self.contacts.pairs[index as usize])));
        }
    }

    fn touch(&self, pair: &Pair) -> Touch {
        Touch {
            step: self.step_count + 1,
            bodies: pair.bodies.map(|body| self.bodies.id_at(body)),
            colliders: pair.colliders.map(|collider| self.colliders.id_at(collider)),
            parts: pair.parts,
            body_data: pair.bodies.map(|body| self.bodies[body].user_data()),
            collider_data: pair.colliders.map(|collider| self.colliders.view(collider).user_data()),
        }
    }
}
