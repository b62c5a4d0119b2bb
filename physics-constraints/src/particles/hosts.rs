//! The moving rigid bodies that links name, during the particles' small steps.
//!
//! In each substep the solver first deals with the rigid constraints. What that and the outside forces have done to
//! a host's velocity is then spread evenly over the small steps, in which the host and the particles exchange
//! impulses. A body that only particles hold is thus carried at their rate, and never hits them with a whole
//! substep's weight. A solver that warm starts also shows the rigid constraints the particles' last push in advance.
//!
//! All the links of a host read the same velocity and meet an equal share of its mass, so they run side by side.

use super::LinkBlock;
use super::link::lane_of;
use crate::batch::{SolverBodies, Twist, quad, vector};
use crate::lanes::prelude::*;
use nalgebra::{Matrix3, Quaternion};
use physics_core::math::{rotation_by, turn_of};
use physics_core::{Rotation, Vector, Workers};

/// The hosts of a batch. The first is the fixed frame.
#[derive(Default)]
pub struct Hosts {
    velocity: Vec<Twist>,
    shift: Vec<Twist>,
    /// How each has turned since the start of the step, as x, y, z and w.
    turns: Vec<[Quad; 1]>,
    /// In this substep, of the share of each that a link meets: the inverse mass, then the inverse inertia's diagonal,
    /// then the entries beside it. It is empty if the solver moves the bodies itself.
    pub(super) shares: Vec<[Quad; 3]>,
    pub(super) each: Vec<Host>,
    /// By body slot: the index here, or zero.
    index_of: Vec<u32>,
    corrections: Vec<Twist>,
    movable: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Host {
    pub slot: usize,
    pub links: f32,
    /// The impulse and the moment that the particles gave it in the last substep.
    pub pushed: [Vector; 2],
    owed: [Vector; 2],
    /// The part of its change of velocity in this substep that only anticipates the particles.
    anticipated: [Vector; 2],
    /// The rest of that change, for each small step.
    outside: [Vector; 2],
    /// In the world's axes, at the start of the substep.
    inverse_inertia: Matrix3<f32>,
    /// Its attitude at the start of the step, its turn from then to the start of the substep, and its turn since.
    start: Rotation,
    turned: Rotation,
    swing: Rotation,
    /// The angular part of the shift that those turns account for.
    counted: Vector,
}

impl Host {
    /// Goes on from where its body is.
    fn follow(&mut self, bodies: &SolverBodies) {
        self.turned = attitude(bodies, self.slot) * self.start.inverse();
        (self.swing, self.counted) = (Rotation::identity(), vector(bodies.shift[self.slot][1]));
    }

    /// Turns do not add up as vectors do, so each small one is taken in its order.
    fn turn_to(&mut self, shift: &Twist) {
        let angle = vector(shift[1]);
        self.swing = rotation_by(angle - std::mem::replace(&mut self.counted, angle)) * self.swing;
    }
}

fn attitude(bodies: &SolverBodies, slot: usize) -> Rotation {
    Rotation::new_unchecked(Quaternion::from(bodies.rotation[slot][0]))
}

impl Hosts {
    pub(super) fn clear(&mut self, bodies: &SolverBodies) {
        self.each.clear();
        self.each.push(Host::default());
        self.shares.clear();
        self.index_of.clear();
        self.index_of.resize(bodies.movable.end, 0);
        self.movable = false;
    }

    /// Counts a link on the body in `slot`, or this `share` of one.
    pub(super) fn enter(&mut self, slot: usize, share: f32, bodies: &SolverBodies) {
        if slot > 0 && self.index_of[slot] == 0 {
            self.index_of[slot] = self.each.len() as u32;
            self.each.push(Host { slot, start: attitude(bodies, slot), ..Host::default() });
            self.movable |= bodies.movable.contains(&slot);
        }
        self.each[self.index_of[slot] as usize].links += share;
    }

    pub(super) fn index_of(&self, slot: usize) -> usize {
        self.index_of[slot] as usize
    }

    /// The body slot of a host.
    pub fn slot(&self, host: usize) -> usize {
        self.each[host].slot
    }

    /// Puts the hosts where their bodies are, for a solver that moves those itself.
    pub fn follow(&mut self, bodies: &SolverBodies) {
        self.velocity.clear();
        self.shift.clear();
        self.shift.extend(self.each.iter().map(|host| bodies.shift[host.slot]));
        self.each[1..].iter_mut().for_each(|host| host.follow(bodies));
    }

    /// The shifts and the turns, for laying the links anew.
    pub(super) fn poses(&mut self) -> (Shared<'_, 2>, Shared<'_, 1>) {
        self.turns.clear();
        self.turns.push([[0.0, 0.0, 0.0, 1.0]]);
        for (host, shift) in self.each.iter_mut().zip(&self.shift).skip(1) {
            host.turn_to(shift);
            self.turns.push([(host.swing * host.turned).coords.normalize().into()]);
        }
        (Shared::reading(&self.shift), Shared::reading(&self.turns))
    }

    /// Whether any is dynamic.
    pub fn any_movable(&self) -> bool {
        self.movable
    }

    /// The velocities and the shifts, for a sweep.
    pub fn records(&self) -> [Shared<'_, 2>; 2] {
        [Shared::reading(&self.velocity), Shared::reading(&self.shift)]
    }

    /// Notes the velocities at the start of a substep. To `anticipate`, it then adds the particles' last push.
    pub fn watch(&mut self, bodies: &mut SolverBodies, anticipate: bool) {
        self.velocity.clear();
        for host in &mut self.each {
            self.velocity.push(bodies.velocity[host.slot]);
            let [linear, angular] = std::mem::take(&mut host.pushed);
            if host.slot == 0 {
                continue;
            }
            // The push belongs between the two halves of the damping, with the forces that it balances.
            let (push, kept) = (bodies.response(host.slot, linear, angular), bodies.kept_by_damping(host.slot));
            if anticipate {
                host.anticipated = push;
                add(&mut bodies.velocity[host.slot], [0, 1].map(|part| push[part] / kept[part].max(1e-3)), 1.0);
            } else {
                host.anticipated = [0, 1].map(|part| push[part] * (1.0 - kept[part]));
            }
        }
    }

    /// Takes the hosts over for `count` small steps, once the rigid constraints are solved and before the move.
    pub(super) fn take_over(&mut self, bodies: &SolverBodies, count: u32) {
        self.shift.clear();
        self.shares.clear();
        for (host, before) in self.each.iter_mut().zip(&self.velocity) {
            let now = bodies.velocity[host.slot];
            let change = |part: usize| vector(now[part]) - vector(before[part]) - host.anticipated[part];
            host.outside = [change(0) / count as f32, change(1) / count as f32];
            self.shift.push(bodies.shift[host.slot]);
            if host.slot > 0 {
                host.follow(bodies);
            }
            if bodies.movable.contains(&host.slot) {
                host.inverse_inertia = bodies.inverse_inertia_now(host.slot);
            }
            let (mass, it) = (vector(bodies.mass[host.slot][0]), host.inverse_inertia);
            let parts = [mass, it.diagonal(), Vector::new(it.m12, it.m13, it.m23)];
            self.shares.push(parts.map(|part| quad(part * host.links, 0.0)));
        }
    }

    pub(super) fn integrate_velocities(&mut self) {
        self.velocity.iter_mut().zip(&self.each).for_each(|(velocity, host)| add(velocity, host.outside, 1.0));
    }

    pub(super) fn drift(&mut self, time: f32) {
        self.shift.iter_mut().zip(&self.velocity).for_each(|(shift, velocity)| add(shift, velocity.map(vector), time));
    }

    /// Gives the hosts what a sweep owes them, as if it had come `ago` seconds before their last move ended.
    pub fn react(&mut self, links: &[LinkBlock], bodies: &SolverBodies, ago: f32) {
        if !self.movable {
            return;
        }
        for block in links.iter().filter(|block| block.hosted) {
            for lane in 0..block.len().min(BLOCK) {
                let owed = &mut self.each[block.hosts.get(0, lane)].owed;
                owed[0] -= lane_of(&block.owed[0], lane);
                owed[1] -= lane_of(&block.owed[1], lane);
            }
        }
        for ((host, velocity), shift) in self.each.iter_mut().zip(&mut self.velocity).zip(&mut self.shift) {
            let [linear, angular] = std::mem::take(&mut host.owed);
            let change = [linear.component_mul(&vector(bodies.mass[host.slot][0])), host.inverse_inertia * angular];
            add(velocity, change, 1.0);
            add(shift, change, ago);
            host.pushed = [host.pushed[0] + linear, host.pushed[1] + angular];
        }
    }

    /// Gives the bodies their new velocities, and places them so that a `substep` at those ends where they are here.
    pub(super) fn hand_back(&mut self, bodies: &mut SolverBodies, substep: f32, workers: &Workers<'_>) {
        if !self.movable {
            return;
        }
        bodies.zeroed(&mut self.corrections);
        for ((host, velocity), shift) in self.each.iter_mut().zip(&self.velocity).zip(&self.shift) {
            if bodies.movable.contains(&host.slot) {
                host.turn_to(shift);
                let [linear, angular] = velocity.map(|part| vector(part) * substep);
                let way = vector(shift[0]) - vector(bodies.shift[host.slot][0]) - linear;
                self.corrections[host.slot] =
                    [way, turn_of(rotation_by(-angular) * host.swing)].map(|it| quad(it, 0.0));
                bodies.velocity[host.slot] = *velocity;
            }
        }
        bodies.displace(&self.corrections, workers);
    }

    /// How far a host's material at the end of `arm` has moved in the step.
    pub(super) fn travel(&self, host: usize, arm: Vector) -> Vector {
        let [linear, turn] = self.shift.get(host).map_or_else(Default::default, |shift| shift.map(vector));
        linear + turn.cross(&arm)
    }
}

#[inline]
fn add(twist: &mut Twist, change: [Vector; 2], scale: f32) {
    (0..2).for_each(|part| twist[part] = quad(vector(twist[part]) + change[part] * scale, 0.0));
}
