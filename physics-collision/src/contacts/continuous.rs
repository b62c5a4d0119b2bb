//! Continuous collision after the solve, and moving the colliders after their bodies.
//!
//! Contacts are found along the path that each body would take if nothing hit it, so the solver stops fast bodies
//! by itself, with their momentum and restitution. Only a body that the solve has thrown off that path is swept
//! again here. Its motion is clamped to the time of impact, and so is that of the bodies that it is joined to.

use crate::internal::{Motion, Sweep, time_of_impact};
use physics_constraints::roles::Joints;
use physics_core::internal::lanes::AHEAD;
use physics_core::internal::{BODY_GRAIN, Id, Padded, make_room};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::math::{offset, rotation_by, turn_of};
use physics_core::{BodyId, BodyKind, BodySet, Point, Pose, RigidBody, Rotation, Vector, Workers};
use smallvec::SmallVec;

use super::ContactSet;
use super::reach::BodyColliders;

/// A body that leaves its predicted path by this share of its size could pass through something, and is swept.
const MOST_DEVIATION: f32 = 0.5;
/// The most bodies that are clamped as one. In a larger structure some part would be holding up the rest all the time.
const LARGEST_ASSEMBLY: usize = 64;

type Assembly = SmallVec<[u32; LARGEST_ASSEMBLY]>;

/// Where a moving body was at the start of the step.
#[derive(Clone, Copy, Debug, Keep)]
pub(super) struct Start {
    body: BodyId,
    centre: Point,
    rotation: Rotation,
    velocity: Vector,
    /// The part of its spin that moved its surfaces, in rad/s.
    spin: f32,
}

/// What continuous collision keeps of a step.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub(super) struct Continuous {
    /// The dynamic bodies in rising order, and then the kinematic ones.
    starts: Vec<Start>,
    dynamic: usize,
    #[keep(scratch)]
    runs: Vec<Padded<Run>>,
    #[keep(scratch)]
    clamps: Vec<(u32, f32)>,
    #[keep(scratch)]
    colliders: Vec<u32>,
    #[keep(scratch)]
    outgrown: Vec<Padded<Vec<u32>>>,
}

/// What is to be done for a run of bodies after the solve.
#[derive(Clone, Debug, Default)]
struct Run {
    /// The bodies whose motion is to be clamped, and to which share of the step.
    clamps: Vec<(u32, f32)>,
    colliders: Vec<u32>,
}

impl Continuous {
    /// The body set's lists must be up to date.
    pub fn record_starts(&mut self, bodies: &BodySet, attached: &[BodyColliders], workers: &Workers<'_>) {
        let start = |index: u32| {
            bodies.prefetch(index + AHEAD as u32);
            let body = &bodies[index];
            let spin = attached.get(index as usize).map_or(0.0, |attached| attached.surface_spin(body));
            let (centre, rotation, velocity) = (body.centre_of_mass(), body.rotation(), body.velocity());
            Start { body: bodies.id_at(index), centre, rotation, velocity, spin }
        };
        let awake = bodies.awake();
        self.dynamic = awake.len();
        self.starts.truncate(awake.len());
        let known = self.starts.len();
        workers.for_slices(&mut self.starts, BODY_GRAIN, |first, part| {
            part.iter_mut().zip(&awake[first..]).for_each(|(place, &index)| *place = start(index));
        });
        make_room(&mut self.starts, awake.len() - known + bodies.driven().len());
        self.starts.extend(awake[known..].iter().chain(bodies.driven()).map(|&index| start(index)));
    }

    /// Forgets the bodies that have been frozen since.
    pub fn drop_stopped(&mut self, bodies: &BodySet) {
        self.starts.retain(|start| bodies[start.body.index()].is_moving());
        self.dynamic = self.starts.len() - bodies.driven().len();
    }

    pub fn is_sound(&self) -> bool {
        self.dynamic <= self.starts.len()
    }

    fn of(&self, body: u32) -> Option<&Start> {
        let (dynamic, kinematic) = self.starts.split_at(self.dynamic);
        [dynamic, kinematic]
            .into_iter()
            .find_map(|list| Some(&list[list.binary_search_by_key(&body, |start| start.body.index()).ok()?]))
    }
}

impl Start {
    /// How far the body's surface may be from where the contacts expected it, in m.
    fn deviation(&self, body: &RigidBody, attached: &BodyColliders, step: f32) -> f32 {
        let (travel, expected) = (offset(self.centre, body.centre_of_mass()), self.velocity * step);
        let along = (travel.dot(&expected) / expected.norm_squared().max(1e-30)).clamp(0.0, 1.0);
        let turn = attached.surface_spin(body) * step;
        // Contacts take a turn for a straight line, which is wrong by half its square.
        (travel - expected * along).norm() + attached.swing * ((turn - self.spin * step).max(0.0) + turn * turn / 2.0)
    }

    fn turn(&self, body: &RigidBody, step: f32) -> Vector {
        // Two attitudes cannot tell how many times the body went round between them.
        let spun = body.angular_velocity() * step;
        if spun.norm() < 2.0 || self.spin * step < 2.0 {
            turn_of(body.rotation() * self.rotation.inverse())
        } else {
            spun
        }
    }
}

impl ContactSet {
    pub(super) fn sweep_and_follow(
        &mut self,
        bodies: &mut BodySet,
        joints: &dyn Joints,
        step: f32,
        workers: &Workers<'_>,
    ) {
        let (mut runs, mut moved) =
            (std::mem::take(&mut self.continuous.runs), std::mem::take(&mut self.continuous.colliders));
        let attached = &self.attached;
        let inspect = |starts: &[Start], run: &mut Run| {
            for start in starts {
                bodies.prefetch(start.body.index() + AHEAD as u32);
                let (body, attached) = (&bodies[start.body.index()], &attached[start.body.index() as usize]);
                if body.kind() == BodyKind::Dynamic
                    && start.deviation(body, attached, step) > MOST_DEVIATION * attached.size
                {
                    let share = self.sweep(start, step, bodies, joints);
                    if share < 1.0 {
                        run.clamps.extend(
                            assembly_of(start.body.index(), bodies, joints).into_iter().map(|body| (body, share)),
                        );
                    }
                }
                attached.colliders.iter().for_each(|&collider| run.colliders.push(collider));
            }
        };
        workers.for_runs(&self.continuous.starts, BODY_GRAIN, &mut runs, inspect).for_each(drop);
        moved.clear();
        for Padded(run) in &mut runs {
            self.continuous.clamps.append(&mut run.clamps);
            moved.append(&mut run.colliders);
        }
        self.clamp_motions(step, bodies);
        moved.sort_unstable();
        self.colliders.follow_all(&moved, workers, &mut self.continuous.outgrown, |body| {
            bodies.prefetch(body.index() + AHEAD as u32);
            bodies[body.index()].pose()
        });
        self.colliders.finish_moves();
        (self.continuous.runs, self.continuous.colliders) = (runs, moved);
    }

    /// The bodies that the last step moved. Some may have been removed since.
    #[doc(hidden)]
    pub fn moved_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.continuous.starts.iter().map(|start| start.body)
    }

    /// Where a body was before the last step.
    #[doc(hidden)]
    pub fn pose_before(&self, body: BodyId, bodies: &BodySet) -> Pose {
        let state = &bodies[body.index()];
        self.continuous.of(body.index()).map_or(state.pose(), |start| {
            Pose::new(start.centre - (start.rotation * state.local_centre_of_mass()).cast::<f64>(), start.rotation)
        })
    }

    /// How a collider has moved in this step.
    pub(super) fn motion_of(&self, collider: u32, body: u32, step: f32, bodies: &BodySet) -> Motion {
        let (placed, state) = (self.colliders.placed(collider), &bodies[body]);
        let Some(start) = self.continuous.of(body) else { return Motion::still(placed.pose) };
        let origin = start.centre - (start.rotation * state.local_centre_of_mass()).cast::<f64>();
        let pose = Pose::new(origin, start.rotation).then(&placed.local);
        let travel = offset(start.centre, state.centre_of_mass());
        Motion { start: pose, centre: pose.to_local(start.centre), travel, turn: start.turn(state, step) }
    }

    /// The share of the step after which a body first met something.
    fn sweep(&self, start: &Start, step: f32, bodies: &BodySet, joints: &dyn Joints) -> f32 {
        let index = start.body.index();
        let (body, mut first) = (&bodies[index], 1.0);
        let is_joined = !joints.joined_to(index, bodies).is_empty();
        let margin = Vector::repeat(body.reach()).cast::<f64>();
        let (min, max) =
            (start.centre.inf(&body.centre_of_mass()) - margin, start.centre.sup(&body.centre_of_mass()) + margin);
        for &collider in &self.attached[index as usize].colliders {
            let (placed, motion) = (self.colliders.placed(collider), self.motion_of(collider, index, step, bodies));
            if placed.sensor || !placed.is_active() {
                continue;
            }
            // A limb that only grazes something is no reason to hold up the whole figure.
            let resting = self.table.depth_of(collider, &self.colliders).or(is_joined.then_some(0.0));
            let mut others = SmallVec::<[u32; 32]>::new();
            if body.is_bullet() {
                self.colliders.in_box(min, max, |other| others.push(other))
            } else {
                self.colliders.fixed_in_box(min, max, |other| others.push(other))
            }
            // The order of the trees is no part of a world's state.
            others.sort_unstable();
            for other in others {
                let target = self.colliders.placed(other);
                let Some(owner) = target.owner.map(Id::index).filter(|_| self.stops(collider, other)) else { continue };
                let sweep = Sweep { gap: 0.0, until: first, resting };
                let impact = time_of_impact(
                    &placed.shape,
                    &motion,
                    &target.shape,
                    &self.motion_of(other, owner, step, bodies),
                    sweep,
                );
                first = impact.map_or(first, |impact| impact.fraction.min(first));
            }
        }
        first
    }

    /// Clamps each body's motion to the earliest share that any part of its assembly called for.
    fn clamp_motions(&mut self, step: f32, bodies: &mut BodySet) {
        let mut clamps = std::mem::take(&mut self.continuous.clamps);
        clamps.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        clamps.dedup_by_key(|&mut (body, _)| body);
        clamps.drain(..).for_each(|(body, share)| self.clamp_motion(body, share, step, bodies));
        self.continuous.clamps = clamps;
    }

    fn clamp_motion(&mut self, index: u32, share: f32, step: f32, bodies: &mut BodySet) {
        let (Some(start), body) = (self.continuous.of(index), &bodies[index]) else { return };
        let centre = start.centre + (body.centre_of_mass() - start.centre) * f64::from(share);
        let mut rotation = rotation_by(start.turn(body, step) * share) * start.rotation;
        rotation.renormalize_fast();
        bodies.place_centre(index, centre, rotation);
        self.attached[index as usize].colliders.iter().for_each(|&collider| self.table.outdate(collider));
    }

    /// Whether `other` is sure to be solid to `collider`. A hook may let it through, so that is left to the contact.
    fn stops(&self, collider: u32, other: u32) -> bool {
        let (own, target) = (self.colliders.placed(collider), self.colliders.placed(other));
        let hooked = (own.hooked || target.hooked) && self.table.has_hook;
        !target.sensor && !hooked && self.colliders.may_pair(collider, other) && !self.ignores([collider, other])
    }
}

/// The body and all that joints tie to it, or the body alone if those are too many.
fn assembly_of(body: u32, bodies: &BodySet, joints: &dyn Joints) -> Assembly {
    let (mut members, mut searched) = (Assembly::from_slice(&[body]), 0);
    while let Some(&member) = members.get(searched) {
        for other in joints.joined_to(member, bodies) {
            match members.len() {
                _ if members.contains(&other) => {}
                LARGEST_ASSEMBLY => return Assembly::from_slice(&[body]),
                _ => members.push(other),
            }
        }
        searched += 1;
    }
    members
}
