//! Continuous collision after the solve, and moving the colliders after their bodies.
//!
//! Contacts are found along the path that each body would take if nothing hit it, so the solver stops fast bodies
//! by itself, with their momentum and restitution. Only a body that the solve has thrown off that path, or that turns
//! onto a corner which its contacts lack, is swept again, by `clamping`.

use crate::ColliderSet;
use crate::internal::Motion;
use crate::lists::sort_indices;
use physics_constraints::roles::Joints;
use physics_core::internal::lanes::AHEAD;
use physics_core::internal::{BODY_GRAIN, Id, Padded, make_room};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::math::{offset, turn_of};
use physics_core::{BodyId, BodyKind, BodySet, Point, Pose, RigidBody, Rotation, Vector, Workers};

use super::ContactSet;
use super::clamping::{Clamp, Targets};
use super::motion::ANGLE_PER_CHORD;
use super::reach::BodyColliders;

/// A body that leaves its predicted path by this share of its size could pass through something, and is swept.
const MOST_DEVIATION: f32 = 0.5;
/// One that leaves it by this many sizes could get right through a dynamic body, and is swept against those too.
const THROUGH: f32 = 2.0;

/// Where a moving body was at the start of the step.
#[derive(Clone, Copy, Debug, Keep)]
pub(super) struct Start {
    pub body: BodyId,
    pub centre: Point,
    pub rotation: Rotation,
    pub velocity: Vector,
    /// The part of its spin that moved its surfaces, in rad/s.
    spin: f32,
}

/// Where all the moving bodies were.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub(super) struct Starts {
    /// The dynamic bodies in rising order, and then the kinematic ones.
    list: Vec<Start>,
    dynamic: usize,
}

/// What continuous collision keeps of a step.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub(super) struct Continuous {
    pub starts: Starts,
    /// Of this step, in m/s².
    #[keep(scratch)]
    pub gravity: Vector,
    /// The dynamic bodies that began it too fast to look ahead on all sides, in rising order, each with its spin.
    #[keep(scratch)]
    pub fast: Vec<(u32, Vector)>,
    #[keep(scratch)]
    runs: Vec<Padded<Run>>,
    #[keep(scratch)]
    pub clamps: Vec<Clamp>,
    /// The bodies that have been clamped, with all that they are joined to.
    #[keep(scratch)]
    pub clamped: Vec<u32>,
    #[keep(scratch)]
    pub is_clamped: Vec<bool>,
    #[keep(scratch)]
    outgrown: Vec<Padded<Vec<u32>>>,
}

/// What is to be done for a run of bodies after the solve.
#[derive(Clone, Debug, Default)]
struct Run {
    clamps: Vec<Clamp>,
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
        self.starts.dynamic = awake.len();
        self.starts.list.truncate(awake.len());
        let known = self.starts.list.len();
        workers.for_slices(&mut self.starts.list, BODY_GRAIN, |first, part| {
            part.iter_mut().zip(&awake[first..]).for_each(|(place, &index)| *place = start(index));
        });
        make_room(&mut self.starts.list, awake.len() - known + bodies.driven().len());
        self.starts.list.extend(awake[known..].iter().chain(bodies.driven()).map(|&index| start(index)));
    }

    /// Forgets the bodies that have been frozen since.
    pub fn drop_stopped(&mut self, bodies: &BodySet) {
        self.starts.list.retain(|start| bodies[start.body.index()].is_moving());
        self.starts.dynamic = self.starts.list.len() - bodies.driven().len();
    }

    pub fn is_sound(&self) -> bool {
        self.starts.dynamic <= self.starts.list.len()
    }

    /// Where a dynamic body was, if it moved. `guess` is its likely place in the list, and becomes that of the next.
    #[inline]
    pub fn dynamic_start(&self, body: BodyId, guess: &mut usize) -> Option<&Start> {
        let list = &self.starts.list[..self.starts.dynamic];
        if list.get(*guess).is_none_or(|start| start.body != body) {
            *guess = list.binary_search_by_key(&body.index(), |start| start.body.index()).ok()?;
        }
        *guess += 1;
        Some(&list[*guess - 1]).filter(|start| start.body == body)
    }

    pub fn of(&self, body: u32) -> Option<&Start> {
        let (dynamic, kinematic) = self.starts.list.split_at(self.starts.dynamic);
        [dynamic, kinematic]
            .into_iter()
            .find_map(|list| Some(&list[list.binary_search_by_key(&body, |start| start.body.index()).ok()?]))
    }
}

impl Start {
    /// The most that the body's surfaces have moved since, in m.
    #[inline]
    pub fn displacement(&self, body: &RigidBody, attached: &BodyColliders) -> f32 {
        let turn = ANGLE_PER_CHORD * (body.rotation().coords - self.rotation.coords).norm();
        offset(self.centre, body.centre_of_mass()).norm() + attached.swing * turn
    }

    /// Whether the body's [`deviation`](Self::deviation) is surely within [`MOST_DEVIATION`], as nearly all are.
    #[inline(always)]
    fn is_on_course(&self, body: &RigidBody, attached: &BodyColliders, step: f32) -> bool {
        let off = offset(self.centre, body.centre_of_mass()) - self.velocity * step;
        let (half, turn) = (0.5 * MOST_DEVIATION * attached.size, body.angular_velocity().norm().max(self.spin) * step);
        (off.norm_squared() < half * half) & (attached.swing * turn * (1.0 + turn / 2.0) < half)
    }

    /// How far the body's surface may be from where the contacts expected it, in m.
    fn deviation(
        &self,
        body: &RigidBody,
        attached: &BodyColliders,
        set: &ColliderSet,
        step: f32,
        (others_move, fast_spin): (bool, Option<Vector>),
    ) -> f32 {
        let (travel, expected) = (offset(self.centre, body.centre_of_mass()), self.velocity * step);
        // To stop short is safe among things that stand still.
        let along = if others_move {
            1.0
        } else {
            (travel.dot(&expected) / expected.norm_squared().max(1e-30)).clamp(0.0, 1.0)
        };
        let (turn, first_turn) = (attached.surface_spin(body) * step, self.spin * step);
        let is_foreseen = attached.colliders.iter().all(|&collider| set.placed(collider).shape.shows_all_corners());
        let unforeseen = if is_foreseen { (turn - first_turn).max(0.0) } else { turn.max(first_turn) };
        // What is fast gets contacts only along its path, and none for a turn the other way.
        let reversed = fast_spin.map_or(0.0, |first| turn.min((attached.tilting(body) - first).norm() * step));
        // Contacts take a turn for a straight line, which is wrong by half its square.
        (travel - expected * along).norm() + attached.swing * (unforeseen.max(reversed) + turn * turn / 2.0)
    }

    /// Whether the body has moved. One that will take the step in slices has not, yet.
    pub fn is_left(&self, body: &RigidBody) -> bool {
        (self.centre, self.rotation) != (body.centre_of_mass(), body.rotation())
    }

    pub fn turn(&self, body: &RigidBody, step: f32) -> Vector {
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
        let mut runs = std::mem::take(&mut self.continuous.runs);
        runs.resize_with(runs.len().max(1), Padded::default);
        let attached = &*self.attached;
        let inspect = |starts: &[Start], run: &mut Run| {
            for start in starts {
                bodies.prefetch(start.body.index() + AHEAD as u32);
                let attached = &attached[start.body.index() as usize];
                if let Some(targets) = self.targets_of(start, step, bodies) {
                    self.sweep(start, step, targets, bodies, joints, &mut run.clamps);
                }
                attached.colliders.iter().for_each(|&collider| run.colliders.push(collider));
            }
        };
        workers.for_runs(&self.continuous.starts.list, BODY_GRAIN, &mut runs, inspect).for_each(drop);
        // The first run's list takes in the others.
        let mut moved = std::mem::take(&mut runs[0].0.colliders);
        for Padded(run) in &mut runs {
            self.continuous.clamps.append(&mut run.clamps);
            moved.append(&mut run.colliders);
        }
        self.clamp_motions(step, bodies, joints);
        sort_indices(&mut moved);
        self.colliders.follow_all(&moved, workers, &mut self.continuous.outgrown, |body| {
            bodies.prefetch(body.index() + AHEAD as u32);
            bodies[body.index()].pose()
        });
        self.colliders.finish_moves();
        moved.clear();
        runs[0].0.colliders = moved;
        self.continuous.runs = runs;
    }

    /// What a body has to be swept against after a step or a slice of so many s, if anything.
    #[inline(always)]
    fn targets_of(&self, start: &Start, step: f32, bodies: &BodySet) -> Option<Targets> {
        let (body, attached) = (&bodies[start.body.index()], &self.attached[start.body.index() as usize]);
        let mut targets = Targets::default();
        if !start.is_on_course(body, attached, step) {
            let doubts = (!bodies.driven().is_empty(), entry_of(&self.continuous.fast, start.body.index()));
            let deviation = start.deviation(body, attached, &self.colliders, step, doubts);
            targets.immovable = deviation > MOST_DEVIATION * attached.size;
            targets.dynamic = targets.immovable && (deviation > THROUGH * attached.size || body.is_bullet());
        }
        // A slice has no contacts with other islands, which were only known to be clear of the whole step's path.
        if let Some([velocity, spin]) = entry_of(&self.slices.first_motions, start.body.index()) {
            let off = (body.velocity() - velocity).norm() + attached.swing * (attached.tilting(body) - spin).norm();
            targets.other_islands = off * self.slices.whole_step > THROUGH * attached.size;
        }
        let is_due = targets.immovable | targets.other_islands;
        (is_due && body.kind() == BodyKind::Dynamic && start.is_left(body)).then_some(targets)
    }

    /// The bodies that the last step moved. Some may have been removed since.
    #[doc(hidden)]
    pub fn moved_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.continuous.starts.list.iter().map(|start| start.body)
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
}

/// What a list in the rising order of bodies has for one.
#[inline(always)]
fn entry_of<T: Copy>(list: &[(u32, T)], body: u32) -> Option<T> {
    list.binary_search_by_key(&body, |entry| entry.0).ok().map(|place| list[place].1)
}
