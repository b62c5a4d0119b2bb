//! The last line of defence against tunnelling, and moving the colliders after their bodies.
//!
//! Contacts are found along the path that each body would take if nothing hit it, so the solver stops fast bodies
//! by itself, with their momentum and restitution. Only a body that the solve has thrown off that path is swept
//! again here, and set back to where it first meets something. What it is joined to goes back with it.

use physics_collision::internal::{Motion, Sweep, time_of_impact};
use physics_core::internal::lanes::AHEAD;
use physics_core::internal::{BODY_GRAIN, Id, Padded, make_room};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::math::{offset, rotation_by, turn_of};
use physics_core::{BodyId, BodyKind, BodySet, Point, Pose, RigidBody, Rotation, Vector, Workers};
use smallvec::SmallVec;

use crate::World;
use crate::bodies::Attached;

/// A body that strays from its path by this share of its size could pass through something.
const STRAY: f32 = 0.5;
/// The most bodies that are set back as one. In a larger structure some part would be holding up the rest all the time.
const LARGEST_ASSEMBLY: usize = 64;

type Assembly = SmallVec<[u32; LARGEST_ASSEMBLY]>;

/// Where a moving body was at the start of the step.
#[derive(Clone, Copy, Debug, Keep)]
pub(crate) struct Start {
    body: BodyId,
    centre: Point,
    rotation: Rotation,
    velocity: Vector,
    /// The part of its spin that moved its surfaces, in rad/s.
    spin: f32,
}

/// The dynamic bodies in rising order, and then the kinematic ones.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub(crate) struct Starts {
    list: Vec<Start>,
    dynamic: usize,
    #[keep(scratch)]
    runs: Vec<Padded<Run>>,
    #[keep(scratch)]
    strays: Vec<(u32, f32)>,
    #[keep(scratch)]
    colliders: Vec<u32>,
    #[keep(scratch)]
    outgrown: Vec<Padded<Vec<u32>>>,
}

/// What is to be done for a run of bodies after the solve.
#[derive(Clone, Debug, Default)]
struct Run {
    /// The bodies to set back, and to which share of the step.
    strays: Vec<(u32, f32)>,
    colliders: Vec<u32>,
}

impl Starts {
    /// The body set's lists must be up to date.
    pub fn note(&mut self, bodies: &BodySet, attached: &[Attached], workers: &Workers<'_>) {
        let start = |index: u32| {
            bodies.prefetch(index + AHEAD as u32);
            let body = &bodies[index];
            let spin = attached.get(index as usize).map_or(0.0, |attached| attached.sway(body));
            let (centre, rotation, velocity) = (body.centre_of_mass(), body.rotation(), body.velocity());
            Start { body: bodies.id_at(index), centre, rotation, velocity, spin }
        };
        let awake = bodies.awake();
        self.dynamic = awake.len();
        self.list.truncate(awake.len());
        let known = self.list.len();
        workers.for_slices(&mut self.list, BODY_GRAIN, |first, part| {
            part.iter_mut().zip(&awake[first..]).for_each(|(place, &index)| *place = start(index));
        });
        make_room(&mut self.list, awake.len() - known + bodies.driven().len());
        self.list.extend(awake[known..].iter().chain(bodies.driven()).map(|&index| start(index)));
    }

    /// Forgets the bodies that have been frozen since.
    pub fn drop_stopped(&mut self, bodies: &BodySet) {
        self.list.retain(|start| bodies[start.body.index()].is_moving());
        self.dynamic = self.list.len() - bodies.driven().len();
    }

    pub fn is_sound(&self) -> bool {
        self.dynamic <= self.list.len()
    }

    pub fn moved(&self) -> impl Iterator<Item = BodyId> {
        self.list.iter().map(|start| start.body)
    }

    fn of(&self, body: u32) -> Option<&Start> {
        let (dynamic, kinematic) = self.list.split_at(self.dynamic);
        [dynamic, kinematic]
            .into_iter()
            .find_map(|list| Some(&list[list.binary_search_by_key(&body, |start| start.body.index()).ok()?]))
    }
}

impl Start {
    /// How far the body's surface may be from where the contacts expected it, in m.
    fn stray(&self, body: &RigidBody, attached: &Attached, step: f32) -> f32 {
        let (travel, expected) = (offset(self.centre, body.centre_of_mass()), self.velocity * step);
        let along = (travel.dot(&expected) / expected.norm_squared().max(1e-30)).clamp(0.0, 1.0);
        let turn = attached.sway(body) * step;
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

impl World {
    pub(crate) fn sweep_and_follow(&mut self, step: f32, workers: &Workers<'_>) {
        let (mut runs, mut moved) = (std::mem::take(&mut self.starts.runs), std::mem::take(&mut self.starts.colliders));
        let Self { bodies, attached, .. } = &*self;
        let inspect = |starts: &[Start], run: &mut Run| {
            for start in starts {
                bodies.prefetch(start.body.index() + AHEAD as u32);
                let (body, attached) = (&bodies[start.body.index()], &attached[start.body.index() as usize]);
                if body.kind() == BodyKind::Dynamic && start.stray(body, attached, step) > STRAY * attached.size {
                    let share = self.sweep(start, step);
                    if share < 1.0 {
                        run.strays.extend(self.assembly_of(start.body).into_iter().map(|body| (body, share)));
                    }
                }
                attached.colliders.iter().for_each(|&collider| run.colliders.push(collider));
            }
        };
        workers.for_runs(&self.starts.list, BODY_GRAIN, &mut runs, inspect).for_each(drop);
        moved.clear();
        for Padded(run) in &mut runs {
            self.starts.strays.append(&mut run.strays);
            moved.append(&mut run.colliders);
        }
        self.set_back_strays(step);
        moved.sort_unstable();
        self.colliders.follow_all(&moved, workers, &mut self.starts.outgrown, |body| {
            self.bodies.prefetch(body.index() + AHEAD as u32);
            self.bodies[body.index()].pose()
        });
        self.colliders.finish_moves();
        (self.starts.runs, self.starts.colliders) = (runs, moved);
    }

    /// Where a body was before the last step.
    pub(crate) fn pose_before(&self, body: BodyId) -> Pose {
        let state = &self.bodies[body.index()];
        self.starts.of(body.index()).map_or(state.pose(), |start| {
            Pose::new(start.centre - (start.rotation * state.local_centre_of_mass()).cast::<f64>(), start.rotation)
        })
    }

    /// How a collider has moved in this step.
    pub(crate) fn motion_of(&self, collider: u32, body: u32, step: f32) -> Motion {
        let (placed, state) = (self.colliders.placed(collider), &self.bodies[body]);
        let Some(start) = self.starts.of(body) else { return Motion::still(placed.pose) };
        let origin = start.centre - (start.rotation * state.local_centre_of_mass()).cast::<f64>();
        let pose = Pose::new(origin, start.rotation).then(&placed.local);
        let travel = offset(start.centre, state.centre_of_mass());
        Motion { start: pose, centre: pose.to_local(start.centre), travel, turn: start.turn(state, step) }
    }

    /// The share of the step after which a body first met something.
    fn sweep(&self, start: &Start, step: f32) -> f32 {
        let index = start.body.index();
        let (body, mut first) = (&self.bodies[index], 1.0);
        let is_joined = self.joined_to(start.body).next().is_some();
        let margin = Vector::repeat(body.reach()).cast::<f64>();
        let (min, max) =
            (start.centre.inf(&body.centre_of_mass()) - margin, start.centre.sup(&body.centre_of_mass()) + margin);
        for &collider in &self.attached[index as usize].colliders {
            let (placed, motion) = (self.colliders.placed(collider), self.motion_of(collider, index, step));
            if placed.sensor || !placed.is_active() {
                continue;
            }
            // A limb that only grazes something is no reason to hold up the whole figure.
            let resting = self.contacts.depth_of(collider, &self.colliders).or(is_joined.then_some(0.0));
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
                let impact =
                    time_of_impact(&placed.shape, &motion, &target.shape, &self.motion_of(other, owner, step), sweep);
                first = impact.map_or(first, |impact| impact.fraction.min(first));
            }
        }
        first
    }

    /// The dynamic bodies that share a joint with this one.
    fn joined_to(&self, body: BodyId) -> impl Iterator<Item = BodyId> {
        let joints = self.joints_of(body).filter(|joint| joint.is_enabled() && !joint.is_broken());
        let others = joints.flat_map(|joint| joint.bodies().iter().flatten().copied());
        others.filter(move |&other| other != body && self.bodies[other.index()].kind() == BodyKind::Dynamic)
    }

    /// The body and all that joints tie to it, or the body alone if those are too many.
    fn assembly_of(&self, body: BodyId) -> Assembly {
        let (mut members, mut searched) = (Assembly::from_slice(&[body.index()]), 0);
        while let Some(&member) = members.get(searched) {
            for other in self.joined_to(self.bodies.id_at(member)).map(Id::index) {
                match members.len() {
                    _ if members.contains(&other) => {}
                    LARGEST_ASSEMBLY => return Assembly::from_slice(&[body.index()]),
                    _ => members.push(other),
                }
            }
            searched += 1;
        }
        members
    }

    /// Sets each back to the earliest share that any part of its assembly called for.
    fn set_back_strays(&mut self, step: f32) {
        let mut strays = std::mem::take(&mut self.starts.strays);
        strays.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        strays.dedup_by_key(|&mut (body, _)| body);
        strays.drain(..).for_each(|(body, share)| self.set_back(body, share, step));
        self.starts.strays = strays;
    }

    fn set_back(&mut self, index: u32, share: f32, step: f32) {
        let (Some(start), body) = (self.starts.of(index), &self.bodies[index]) else { return };
        let centre = start.centre + (body.centre_of_mass() - start.centre) * f64::from(share);
        let mut rotation = rotation_by(start.turn(body, step) * share) * start.rotation;
        rotation.renormalize_fast();
        self.bodies.place_centre(index, centre, rotation);
        self.attached[index as usize].colliders.iter().for_each(|&collider| self.contacts.outdate(collider));
    }

    /// Whether `other` is sure to be solid to `collider`. A hook may let it through, so that is left to the contact.
    fn stops(&self, collider: u32, other: u32) -> bool {
        let (own, target) = (self.colliders.placed(collider), self.colliders.placed(other));
        let hooked = (own.hooked || target.hooked) && self.contacts.has_hook();
        !target.sensor && !hooked && self.colliders.may_pair(collider, other) && !self.ignores([collider, other])
    }
}
