//! After the solve: which pairs began or ceased to touch, and which hit hard.

use crate::internal::{Sweep, collide, time_of_impact};
use physics_constraints::contact::{Contact, Patch};
use physics_core::internal::{Padded, Portable};
use physics_core::{BodySet, Point, RigidBody};

use super::narrow::Buffers;
use super::{ContactEvent, ContactSet, HitEvent, Touch};
use super::{Pair, Role};

/// The fastest that any point of a contact is closing, in m/s.
pub(super) fn closing_speed([a, b]: [&RigidBody; 2], contact: &Contact) -> f32 {
    let speed = |patch: &Patch, index| {
        let first = a.velocity() + a.angular_velocity().cross(&(patch.first_arm + patch.point(index)));
        let second = b.velocity() + b.angular_velocity().cross(&(patch.second_arm + patch.point(index)));
        (first - second).dot(&patch.normal)
    };
    contact.iter().flat_map(|patch| (0..patch.len.into()).map(move |index| speed(patch, index))).fold(0.0, f32::max)
}

impl ContactSet {
    /// `changed` are the contacts that the solve may have begun or ended.
    pub(super) fn find_events(&mut self, changed: &[u32], step: f32, bodies: &BodySet) {
        for &index in changed {
            let (pair, contact) = (&self.table.pairs[index as usize], &self.table.patches[index as usize]);
            match contact.iter().find(|patch| patch.touches(pair.touching)).map(|patch| patch.parts) {
                Some(parts) if !pair.touching => self.begin_touch(index, parts, bodies),
                None => self.end_touch(index, bodies),
                Some(_) => {}
            }
        }
        (0..self.table.watched.len()).for_each(|place| self.report_hit(self.table.watched[place], bodies));
        let mut outputs = std::mem::take(&mut self.table.outputs);
        if let Some(Padded(output)) = outputs.first_mut() {
            (0..self.table.sensors.len())
                .for_each(|place| self.sense(self.table.sensors[place], step, bodies, &mut output.buffers));
        }
        self.table.outputs = outputs;
    }

    fn sense(&mut self, index: u32, step: f32, bodies: &BodySet, Buffers { scratch, manifolds, .. }: &mut Buffers) {
        let pair = &mut self.table.pairs[index as usize];
        if pair.role != Role::Sensor {
            return;
        }
        let [a, b] = pair.colliders.map(|collider| self.colliders.placed(collider));
        manifolds.clear();
        pair.outdated = false;
        collide(&a.shape, &b.shape, &a.pose.relative(&b.pose), 0.0, &mut pair.cache, scratch, manifolds);
        let Pair { colliders, bodies: owners, touching, size, .. } = *pair;
        match manifolds.first() {
            Some(manifold) if !touching => self.begin_touch(index, manifold.parts, bodies),
            Some(_) => {}
            None if touching => self.end_touch(index, bodies),
            None => {
                // It may have gone in and out again within the step.
                let [from, to] = [0, 1].map(|side| self.motion_of(colliders[side], owners[side], step, bodies));
                let swept = (to.travel - from.travel).norm()
                    + from.turn.norm() * a.reach.min(1e6)
                    + to.turn.norm() * b.reach.min(1e6);
                let crossing = (swept > 0.25 * size)
                    .then(|| time_of_impact(&a.shape, &from, &b.shape, &to, Sweep::new(-0.01 * size)));
                if let Some(impact) = crossing.flatten() {
                    self.begin_touch(index, impact.parts, bodies);
                    self.end_touch(index, bodies);
                }
            }
        }
    }

    fn report_hit(&mut self, (index, speed): (u32, f32), bodies: &BodySet) {
        let (pair, contact) = (&self.table.pairs[index as usize], &self.table.patches[index as usize]);
        let thresholds =
            pair.colliders.into_iter().filter_map(|collider| self.colliders.view(collider).hit_threshold());
        let hardest = contact.iter().max_by(|a, b| a.state.impulse[2].order(&b.state.impulse[2]));
        let Some(patch) = hardest.filter(|patch| patch.state.impulse[2] > 0.0) else { return };
        if thresholds.into_iter().any(|threshold| speed > threshold) {
            let point = self.patch_centre(pair, patch, bodies);
            let impulse = contact.iter().map(|patch| patch.state.impulse[2]).sum();
            let touch = Touch { parts: patch.parts, ..self.touch(pair, bodies) };
            self.events.pending.push(ContactEvent::Hit(HitEvent {
                touch,
                point,
                normal: patch.normal,
                speed,
                impulse,
            }));
        }
    }

    /// Where a patch is now: on the second body, and moved across the gap to the first's surface.
    pub(super) fn patch_centre(&self, pair: &Pair, patch: &Patch, bodies: &BodySet) -> Point {
        bodies[pair.bodies[1]].centre_of_mass() + (patch.second_arm - patch.normal * patch.gap()).cast()
    }

    fn begin_touch(&mut self, index: u32, parts: [u32; 2], bodies: &BodySet) {
        let pair = &mut self.table.pairs[index as usize];
        (pair.touching, pair.parts, self.table.watches[index as usize].touching) = (true, parts, true);
        let kind = if pair.role == Role::Sensor { ContactEvent::SensorBegin } else { ContactEvent::Begin };
        self.events.pending.push(kind(self.touch(&self.table.pairs[index as usize], bodies)));
    }

    /// Reports the end of a pair's touch, if it has one.
    #[inline]
    pub(super) fn end_touch(&mut self, index: u32, bodies: &BodySet) {
        let pair = &mut self.table.pairs[index as usize];
        if std::mem::take(&mut pair.touching) {
            self.table.watches[index as usize].touching = false;
            let kind = if pair.role == Role::Sensor { ContactEvent::SensorEnd } else { ContactEvent::End };
            self.events.pending.push(kind(self.touch(&self.table.pairs[index as usize], bodies)));
        }
    }

    /// Its step is filled in when it is reported.
    fn touch(&self, pair: &Pair, bodies: &BodySet) -> Touch {
        Touch {
            step: 0,
            bodies: pair.bodies.map(|body| bodies.id_at(body)),
            colliders: pair.colliders.map(|collider| self.colliders.id_at(collider)),
            parts: pair.parts,
            body_data: pair.bodies.map(|body| bodies[body].user_data()),
            collider_data: pair.colliders.map(|collider| self.colliders.view(collider).user_data()),
        }
    }
}
