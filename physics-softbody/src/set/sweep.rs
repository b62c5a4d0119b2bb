//! The check after the solve, which lets nothing cross.
//!
//! Links are made for the paths that were expected. Here the paths that were taken are followed, each as a straight
//! line. What has met on the way is [put back](super::repair), and its new path is followed in turn.

use physics_collision::ColliderSet;
use physics_constraints::batch::StepContext;
use physics_constraints::contact::WORLD;
use physics_constraints::particles::Side;
use physics_core::internal::Id;
use physics_core::math::offset;
use physics_core::{BodySet, Pose, Rotation, Simd, Vector};

use super::SoftBodySet;
use super::linking::{in_world, overlapping_pairs};
use super::repair::{Blocked, Repair};
use crate::contact::{self, Key, Obstacle, Party, Passage, Retrace, Way};

/// For this many rounds what has met is pushed apart. After that it moves as one.
const PUSHES: usize = 6;
/// A dynamic body stops a vertex here only if it is this many times as heavy, since it is not moved back itself.
const OUTWEIGHING: f32 = 4.0;

/// Where a collider that can move was at the start of the step, and its body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Start {
    pub collider: u32,
    pub poses: [Pose; 2],
}

#[derive(Debug, Default)]
pub(super) struct Sweep {
    pub starts: Vec<Start>,
    /// The soft bodies and colliders of which the hook has dropped a contact.
    pub ignored: Vec<[u32; 2]>,
    repair: Repair,
    ways: Vec<Way>,
    guided: Vec<u32>,
    /// By index: whether it has paths to follow in this round, and whether its surface has been fitted to them.
    pending: Vec<bool>,
    fitted: Vec<bool>,
}

impl SoftBodySet {
    /// Undoes all crossings, and then lets what has struck a springy surface bounce.
    pub(super) fn check_paths(&mut self, bodies: &mut BodySet, colliders: &ColliderSet, around: &StepContext<'_>, simd: Simd) {
        let mut sweep = std::mem::take(&mut self.storage.sweep);
        sweep.starts.sort_unstable_by_key(|start| start.collider);
        sweep.pending.clear();
        for (state, group) in self.states.places_mut().iter_mut().zip(&self.groups) {
            let state = state.as_mut().filter(|_| group.active && bodies[group.proxy].is_moving());
            let marked = state.map(|it| it.motion.find_strays(group, it.radius(), it.surface.spacing));
            sweep.pending.push(marked.is_some());
        }
        sweep.repair.begin(&sweep.pending, &self.groups);
        for round in 0.. {
            for index in 0..self.groups.len() {
                if sweep.pending[index] {
                    self.retrace_rigid(index as u32, round == 0, &mut sweep, bodies, colliders, around);
                }
            }
            self.retrace_soft(&mut sweep, bodies, simd);
            if !sweep.repair.is_needed() {
                break;
            }
            sweep.pending.fill(false);
            self.states.places_mut().iter_mut().flatten().for_each(|state| state.motion.clear_marks());
            match round < PUSHES {
                true => sweep.repair.push_apart(&mut self.groups, bodies),
                false => sweep.repair.merge(&self.states, &mut self.groups, around.step),
            }
            for [index, vertex] in sweep.repair.moved.drain(..) {
                self.states[index].motion.redirect(vertex as usize, &self.groups[index as usize]);
                sweep.pending[index as usize] = true;
            }
        }
        sweep.repair.end(&mut self.groups);
        self.storage.sweep = sweep;
        self.groups.iter_mut().filter(|group| group.active).for_each(|it| contact::bounce(it, bodies, around));
    }

    /// Follows the vertices of one body past the colliders.
    fn retrace_rigid(
        &mut self,
        index: u32,
        is_first: bool,
        sweep: &mut Sweep,
        bodies: &BodySet,
        colliders: &ColliderSet,
        around: &StepContext<'_>,
    ) {
        let (state, group) = (&self.states[index], &self.groups[index as usize]);
        let (motion, radius) = (&state.motion, state.radius());
        self.storage.find_obstacles((state, group), motion.covered.grown(radius), bodies, colliders, around);
        for obstacle in &self.storage.obstacles {
            let (collider, placed) = (obstacle.collider, colliders.placed(obstacle.collider));
            let passage = sweep.passage(obstacle, group.origin, bodies, colliders);
            let Some(passage) = passage.filter(|_| !placed.sensor && !sweep.ignored.contains(&[index, collider])) else {
                continue;
            };
            // A link that has followed a round side has led its vertex round it, and not through.
            let is_guided = |link: &&physics_constraints::particles::Link| {
                let is_round = group.surfaces.get(link.surface as usize).is_some_and(|it| it.round.is_some());
                is_round && link.weights[0] == 1.0 && link.gap > -radius / 2.0 && Key::collider_of(link) == Some(collider)
            };
            let links = group.links.iter().take_while(|link| is_first && matches!(link.side, Side::Body(_)));
            sweep.guided.clear();
            sweep.guided.extend(links.filter(is_guided).map(|link| link.particles[0]));
            sweep.guided.sort_unstable();

            // Links are sure to have held a vertex that went as expected only if the shape is one piece that stays.
            let is_plain = !is_first || (!obstacle.is_moving && placed.shape.is_convex());
            let least = if obstacle.is_dynamic { OUTWEIGHING * bodies[obstacle.body].inverse_mass() } else { 0.0 };
            sweep.ways.clear();
            for vertex in (0..group.positions.len()).filter(|&vertex| !is_plain || motion.is_stray(vertex)) {
                let (start, end) = (motion.start[vertex], group.positions[vertex]);
                let way = Way { vertex: vertex as u32, ends: [start + passage.travel_at(start), end] };
                let has_moved = motion.is_stray(vertex) || (end - way.ends[0]).norm() > radius / 4.0;
                let is_free = group.inverse_masses[vertex] > least && !state.is_held(way.vertex, obstacle.body);
                sweep.ways.extend((has_moved && is_free && sweep.guided.binary_search(&way.vertex).is_err()).then_some(way));
            }
            passage.find(colliders, &sweep.ways, radius, |piercing| {
                let velocity = passage.travel_at(motion.start[piercing.vertex as usize]) / around.step;
                let body = obstacle.is_dynamic.then(|| bodies.id_at(obstacle.body));
                sweep.repair.blocked.push(Blocked { index, piercing, passage, velocity, body });
            });
        }
    }

    /// Follows the bodies past each other and themselves.
    fn retrace_soft(&mut self, sweep: &mut Sweep, bodies: &BodySet, simd: Simd) {
        let mut order = std::mem::take(&mut self.storage.order);
        order.clear();
        sweep.fitted.clear();
        sweep.fitted.resize(self.groups.len(), false);
        for (id, state) in self.states.iter() {
            let (group, motion) = (&self.groups[id.index() as usize], &state.motion);
            let bounds = if sweep.repair.can_move(id.index()) { motion.covered.grown(state.radius()) } else { motion.bounds };
            order.extend(bodies[group.proxy].is_enabled().then(|| (in_world(group, bounds), id.index())));
        }
        overlapping_pairs(&mut order, |pair| self.retrace_pair(pair, sweep, simd));
        self.storage.order = order;
        (0..self.groups.len() as u32).for_each(|index| self.retrace_pair([index; 2], sweep, simd));
    }

    fn retrace_pair(&mut self, pair: [u32; 2], sweep: &mut Sweep, simd: Simd) {
        if !pair.iter().any(|&index| sweep.pending[index as usize]) {
            return;
        }
        let ([own, far], is_alone) = (pair.map(|index| &self.states[index]), pair[0] == pair[1]);
        let collide = if is_alone { own.recipe.settings.self_collision } else { own.meets(far) };
        if !collide || !(own.motion.has_marks() || far.motion.has_marks()) {
            return;
        }
        for index in pair.into_iter().filter(|&index| !std::mem::replace(&mut sweep.fitted[index as usize], true)) {
            let (state, group) = (&mut self.states[index], &self.groups[index as usize]);
            if !sweep.repair.can_move(index) {
                state.come_to_rest(group);
                state.motion.stay(group);
            } else {
                state.motion.enclose_trails(state.radius());
                state.surface.fit(&state.motion.boxes);
            }
            state.surface.mark(&state.motion);
        }
        if is_alone {
            let state = &mut self.states[pair[0]];
            state.surface.face(&state.motion.start, &state.motion.trail, &state.motion.doubt);
        }
        let parties = pair.map(|index| Party { index, state: &self.states[index], group: &self.groups[index as usize] });
        Retrace { parties }.find(&mut sweep.repair.crossings, &mut self.storage.pairs.0, simd);
    }
}

impl Sweep {
    /// `None` for a body that has come from too far away to have been noted.
    fn passage(
        &self,
        obstacle: &Obstacle,
        origin: physics_core::Point,
        bodies: &BodySet,
        colliders: &ColliderSet,
    ) -> Option<Passage> {
        let (collider, zero) = (obstacle.collider, Vector::zeros());
        let about = |pose: Pose| Pose::new(pose.position - origin, pose.rotation);
        if obstacle.body == WORLD || !obstacle.is_moving {
            let pose = about(colliders.placed(collider).pose);
            return Some(Passage { collider, pose, point: zero, travel: zero, turn: Rotation::identity() });
        }
        let [own, from] = self.starts[self.starts.binary_search_by_key(&collider, |it| it.collider).ok()?].poses;
        let to = bodies[obstacle.body].pose();
        let (point, travel) = (offset(origin, from.position), offset(from.position, to.position));
        let turn = to.rotation * from.rotation.inverse();
        Some(Passage { collider, pose: about(to.then(&from.relative(&own))), point, travel, turn })
    }
}
