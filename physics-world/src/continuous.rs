//! The last line of defence against tunnelling, and moving the colliders after their bodies.
//!
//! Contacts are found along the path that each body would take if nothing hit it, so the solver stops fast bodies
//! by itself, with their momentum and restitution. Only a body that the solve has thrown off that path is swept
//! again here, and set back to where it first meets something.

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
    colliders: Vec<u32>,
    #[keep(scratch)]
    outgrown: Vec<Padded<Vec<u32>>>,
}

/// What is to be done for a run of bodies after the solve.
#[derive(Clone, Debug, Default)]
struct Run {
    /// The bodies that met something, and after which share of the step.
    strays: Vec<(Start, f32)>,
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
                    run.strays.extend(Some((*start, self.sweep(start, step))).filter(|&(_, share)| share < 1.0));
                }
                attached.colliders.iter().for_each(|&collider| run.colliders.push(collider));
            }
        };
        workers.for_runs(&self.starts.list, BODY_GRAIN, &mut runs, inspect).for_each(drop);
        moved.clear();
        for Padded(run) in &mut runs {
            run.strays.drain(..).for_each(|(start, share)| self.set_back(&start, share, step));
            moved.append(&mut run.colliders);
        }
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
        let margin = Vector::repeat(body.reach()).cast::<f64>();
        let (min, max) =
            (start.centre.inf(&body.centre_of_mass()) - margin, start.centre.sup(&body.centre_of_mass()) + margin);
        for &collider in &self.attached[index as usize].colliders {
            let (placed, motion) = (self.colliders.placed(collider), self.motion_of(collider, index, step));
            if placed.sensor || !placed.is_active() {
                continue;
            }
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
                let sweep =
                    Sweep { gap: 0.0, until: first, resting: self.contacts.depth_of(collider, &self.colliders) };
                let impact =
                    time_of_impact(&placed.shape, &motion, &target.shape, &self.motion_of(other, owner, step), sweep);
                first = impact.map_or(first, |impact| impact.fraction.min(first));
            }
        }
        first
    }

    fn set_back(&mut self, start: &Start, share: f32, step: f32) {
        let (index, body) = (start.body.index(), &self.bodies[start.body.index()]);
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
