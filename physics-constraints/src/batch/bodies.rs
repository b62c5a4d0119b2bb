//! The bodies of a batch, and the integrators that every solver borrows.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nalgebra::{Matrix3, Quaternion};
use physics_core::internal::BodyOutcome;

use super::forces::Forces;
use super::rotation::{Deferral, Inertias, SpinBlock};
use super::{Members, Sources, quad, vector};
use crate::lanes::AHEAD;
use crate::lanes::prelude::*;
use physics_core::math::rotation_by;
use physics_core::{RigidBody, Rotation, Vector, Workers};

/// A linear and an angular part: a velocity, an acceleration or a small displacement.
pub type Twist = [Quad; 2];

/// The fewest bodies that are worth handing to another thread.
const GRAIN: usize = 1024;
const IDENTITY: Quad = [0.0, 0.0, 0.0, 1.0];
const IMMOVABLE: [Quad; 3] = [[0.0, 0.0, 0.0, 1.0], [0.0; 4], [0.0; 4]];

/// Bodies by slot. Every array is padded to whole blocks with bodies that do nothing.
///
/// Positions are displacements since the start of the step, because gravity moves a body by less in a substep
/// than an `f32` world position can show.
#[derive(Default)]
pub struct SolverBodies {
    /// The slots of the dynamic bodies.
    pub movable: Range<usize>,
    /// In m/s and rad/s.
    pub velocity: Vec<Twist>,
    /// The integral of the velocity since the start of the step, in m and rad.
    pub shift: Vec<Twist>,
    /// As x, y, z and w.
    pub rotation: Vec<[Quad; 1]>,
    /// The inverse mass along each axis, then the inverse inertia's diagonal, then the entries beside it.
    /// The part after the inverse mass is the share of the body that each constraint meets.
    pub mass: Vec<[Quad; 3]>,
    /// From everything but the constraints, in m/s² and rad/s².
    pub acceleration: Vec<Twist>,
    pub(super) spins: Vec<SpinBlock>,
    pub(super) forces: Forces,
    deferral: Deferral,
}

impl SolverBodies {
    pub(super) fn load(&mut self, members: &Members, sources: &Sources<'_>, workers: &Workers<'_>) {
        let first = 1 + members.drivers.len();
        self.movable = first..first + members.bodies.len();
        self.deferral = Deferral::default();
        let len = self.movable.end.next_multiple_of(BLOCK);
        [&mut self.velocity, &mut self.shift, &mut self.acceleration].into_iter().for_each(|twists| {
            twists.resize(len, Twist::default());
        });
        self.rotation.resize(len, [IDENTITY]);
        self.mass.resize(len, IMMOVABLE);
        self.spins.resize_with(len / BLOCK, SpinBlock::default);

        let (gravity, simd, any_forces) = (sources.context.gravity, workers.simd(), AtomicBool::new(false));
        let motions = (blocks(&mut self.velocity), (blocks(&mut self.shift), blocks(&mut self.rotation)));
        let responses = (blocks(&mut self.mass), (blocks(&mut self.acceleration), &mut self.spins[..]));
        workers.for_parts((motions, responses), GRAIN / BLOCK / 2, |start, (motions, responses)| {
            let ((velocity, (shift, rotation)), (mass, (acceleration, spins))) = (motions, responses);
            let (bodies, mut has_forces, mut inertias) = (sources.bodies, false, Inertias::default());
            for (block, spin) in spins.iter_mut().enumerate() {
                let (velocity, rotation) = (&mut velocity[block], &mut rotation[block]);
                let (mass, acceleration, slot) = (&mut mass[block], &mut acceleration[block], (start + block) * BLOCK);
                let (first_lane, indices) = (first.saturating_sub(slot), &members.bodies[slot.saturating_sub(first)..]);
                if first_lane > 0 || indices.len() < BLOCK {
                    (*velocity, *acceleration, inertias) = Default::default();
                    (*rotation, *mass) = ([[IDENTITY]; BLOCK], [IMMOVABLE; BLOCK]);
                    let drivers = (1..).zip(&members.drivers).skip(slot.saturating_sub(1));
                    for (slot, &index) in drivers.take(BLOCK - usize::from(slot == 0)) {
                        (velocity[slot % BLOCK], rotation[slot % BLOCK]) = motion_of(&bodies[index]);
                    }
                }
                for (turn, (lane, &index)) in (first_lane..BLOCK).zip(indices).enumerate() {
                    bodies.prefetch_for_solve(indices.get(turn + AHEAD).copied().unwrap_or(index));
                    let body = &bodies[index];
                    (velocity[lane], rotation[lane]) = motion_of(body);
                    mass[lane][0] = quad(body.linear_factor() * body.inverse_mass(), 1.0);
                    acceleration[lane] = [quad(body.acceleration(gravity), 0.0), [0.0; 4]];
                    inertias.put(lane, body);
                    has_forces |= Forces::concern(body);
                }
                shift[block] = Default::default();
                spin.load(simd, &mut inertias, rotation, mass);
            }
            any_forces.fetch_or(has_forces, Relaxed);
        });
        self.forces.clear();
        if any_forces.into_inner() || !sources.context.fields.is_empty() {
            for (slot, &index) in (first..).zip(&members.bodies) {
                self.forces.add(slot, &sources.bodies[index], &sources.context);
            }
        }
        self.refresh_forces(sources.context.fields, sources.context.time);
    }

    pub(super) fn unload(&self, outcomes: &mut Vec<BodyOutcome>, workers: &Workers<'_>) {
        outcomes.resize_with(self.movable.len(), Default::default);
        workers.for_slices(outcomes, GRAIN / 2, |first, outcomes| {
            for (slot, outcome) in (self.movable.start + first..).zip(outcomes) {
                *outcome = BodyOutcome {
                    travel: vector(self.shift[slot][0]),
                    rotation: Rotation::new_unchecked(Quaternion::from(self.rotation[slot][0])),
                    velocity: vector(self.velocity[slot][0]),
                    angular_velocity: vector(self.velocity[slot][1]),
                };
            }
        });
        for &slot in &self.forces.poisoned {
            outcomes[slot - self.movable.start].velocity.x = f32::NAN;
        }
    }

    /// Whether any body's inertia changes as it turns.
    pub(super) fn any_anisotropic(&self) -> bool {
        self.spins.iter().any(|spin| spin.anisotropic)
    }

    /// Makes `records` a zero twist for each slot.
    pub fn zeroed(&self, records: &mut Vec<Twist>) {
        records.clear();
        records.resize(self.velocity.len(), Twist::default());
    }

    /// Makes `records` the velocities.
    pub fn copy_velocities(&self, records: &mut Vec<Twist>, workers: &Workers<'_>) {
        records.resize(self.velocity.len(), Twist::default());
        workers.for_slices(records, GRAIN, |first, part| part.copy_from_slice(&self.velocity[first..][..part.len()]));
    }

    /// Adds `time` seconds of the accelerations to the velocities.
    pub fn integrate_velocities(&mut self, time: f32, workers: &Workers<'_>) {
        Self::add_scaled(&mut self.velocity, &self.acceleration, time, workers);
    }

    /// `to += from · scale`, for every slot.
    pub fn add_scaled(to: &mut [Twist], from: &[Twist], scale: f32, workers: &Workers<'_>) {
        let simd = workers.simd();
        workers.for_slices(to, GRAIN, |first, to| {
            let (to, from) = (to.as_flattened_mut().as_flattened_mut(), from[first..].as_flattened().as_flattened());
            in_lanes!(simd, _token => {
                for (to, from) in to.iter_mut().zip(from) {
                    *to += from * scale;
                }
            });
        });
    }

    /// Lets slow bodies leave their attitudes as they are until the last of so many `moves`, which take `time` seconds in all.
    #[doc(hidden)]
    pub fn defer_slow_turns(&mut self, moves: u32, time: f32) {
        /// The most that a slow body turns in that time, in rad.
        const SLOW_TURN: f32 = 0.004;
        self.deferral = Deferral { moves_left: moves, slow: (SLOW_TURN / time).powi(2) };
    }

    /// Moves and turns the bodies for `time` seconds. Turning keeps their angular momentum.
    pub(super) fn advance(&mut self, time: f32, needs_inertia: bool, workers: &Workers<'_>) {
        let (simd, deferral, weighs) = (workers.simd(), self.deferral, needs_inertia || self.forces.has_torques());
        self.deferral.moves_left = deferral.moves_left.saturating_sub(1);
        let poses = (blocks(&mut self.shift), blocks(&mut self.rotation));
        let records = (poses, (blocks(&mut self.velocity), (blocks(&mut self.mass), &mut self.spins[..])));
        workers.for_parts(records, GRAIN / BLOCK / 2, |_, ((shift, rotation), (velocity, (mass, spins)))| {
            in_lanes!(simd, token => {
                for (block, spin) in spins.iter_mut().enumerate() {
                    let speeds = velocity[block].as_flattened().as_flattened();
                    for (shift, speed) in shift[block].as_flattened_mut().as_flattened_mut().iter_mut().zip(speeds) {
                        *shift += speed * time;
                    }
                    for lanes in Lanes::covering(token, BLOCK) {
                        spin.turn(lanes, &mut velocity[block], &mut rotation[block], time, deferral);
                    }
                    // An inertia that is the same about every axis stays as it is.
                    for lanes in Lanes::covering(token, if weighs && spin.anisotropic { BLOCK } else { 0 }) {
                        spin.write_inertia(lanes, &rotation[block], &mut mass[block]);
                    }
                }
            });
        });
    }

    /// Moves and turns each body by a twist, which gives it no speed.
    pub fn displace(&mut self, by: &[Twist], workers: &Workers<'_>) {
        Self::add_scaled(&mut self.shift, by, 1.0, workers);
        let (simd, spins, by) = (workers.simd(), &self.spins, by.as_chunks::<BLOCK>().0);
        let motions = (blocks(&mut self.velocity), blocks(&mut self.rotation));
        workers.for_parts(motions, GRAIN / BLOCK, |first, (velocity, rotation)| {
            in_lanes!(simd, token => {
                for (block, spin) in spins[first..][..rotation.len()].iter().enumerate() {
                    for lanes in Lanes::covering(token, BLOCK) {
                        spin.turn_by(lanes, &mut velocity[block], &mut rotation[block], &by[first + block]);
                    }
                }
            });
        });
    }

    /// Gives one body a new velocity, and moves and turns it by a twist.
    pub fn redirect(&mut self, slot: usize, velocity: [Vector; 2], by: [Vector; 2]) {
        let (turn, before) = (rotation_by(by[1]), self.rotation[slot][0]);
        let spin = self.spins[slot / BLOCK].carried(slot % BLOCK, velocity[1], before, turn);
        self.velocity[slot] = [velocity[0], spin].map(|part| quad(part, 0.0));
        self.shift[slot] = [0, 1].map(|part| quad(vector(self.shift[slot][part]) + by[part], 0.0));
        self.rotation[slot] = [(turn.into_inner() * Quaternion::from(before)).coords.into()];
    }

    /// A body's inverse inertia at its present attitude, in the world's axes. That in `mass` may be the step's first.
    pub fn inverse_inertia_now(&self, slot: usize) -> Matrix3<f32> {
        self.spins[slot / BLOCK].inverse_inertia(slot % BLOCK, self.rotation[slot][0])
    }

    /// Turns the inverse inertias into the world's axes, at the present attitudes. A move does that only where joints or
    /// torques need it.
    pub fn write_inertias(&mut self, workers: &Workers<'_>) {
        let (simd, spins, rotation) = (workers.simd(), &self.spins, self.rotation.as_chunks().0);
        workers.for_slices(self.mass.as_chunks_mut().0, GRAIN / BLOCK, |first, mass| {
            in_lanes!(simd, token => {
                for ((mass, spin), rotation) in mass.iter_mut().zip(&spins[first..]).zip(&rotation[first..]) {
                    for lanes in Lanes::covering(token, BLOCK) {
                        spin.write_inertia(lanes, rotation, mass);
                    }
                }
            });
        });
    }

    /// The change of velocity that a linear and an angular impulse make.
    #[inline]
    pub fn response(&self, slot: usize, linear: Vector, angular: Vector) -> [Vector; 2] {
        let [mass, [xx, yy, zz, _], [xy, xz, yz, _]] = self.mass[slot];
        let rows = [Vector::new(xx, xy, xz), Vector::new(xy, yy, yz), Vector::new(xz, yz, zz)];
        [linear.component_mul(&vector(mass)), Vector::from(rows.map(|row| row.dot(&angular)))]
    }
}

#[inline(always)]
fn motion_of(body: &RigidBody) -> (Twist, [Quad; 1]) {
    ([quad(body.velocity(), 0.0), quad(body.angular_velocity(), 0.0)], [body.rotation().coords.into()])
}

fn blocks<T>(items: &mut [T]) -> &mut [[T; BLOCK]] {
    items.as_chunks_mut().0
}
