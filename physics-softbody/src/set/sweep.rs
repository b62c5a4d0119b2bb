//! The check after the solve, which lets nothing cross.
//!
//! Links are made for the paths that were expected. Here the paths that were taken are followed, each as a straight
//! line. What has met on the way is [put back](super::repair), and its new path is followed in turn.

use std::ops::Range;

use physics_collision::ColliderSet;
use physics_constraints::batch::StepContext;
use physics_constraints::particles::Link;
use physics_constraints::roles::Joints;
use physics_core::internal::Id;
use physics_core::{BodySet, Simd, Workers};

use super::SoftBodySet;
use super::linking::{in_world, overlapping_pairs};
use super::passing::Passing;
use super::repair::Repair;
use crate::contact::{self, Found, Meeting, Near, Party, Retrace};

/// For this many rounds what has met is pushed apart. After that it moves as one.
const PUSHES: usize = 6;
/// With more than one stray in this many vertices, it pays to find which way each face faces.
const FEW_STRAYS: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Sweep {
    pub passing: Passing,
    /// What the searches before the solve could not rule out, and the part of it that each pair of bodies has.
    near: Vec<Near>,
    searches: Vec<([u32; 2], Range<usize>)>,
    repair: Repair,
    /// By index: whether it has paths to follow in this round, and whether its surface has been fitted to them.
    pending: Vec<bool>,
    fitted: Vec<bool>,
}

impl SoftBodySet {
    /// Undoes all crossings, and then lets what has struck a springy surface bounce.
    pub(super) fn check_paths(
        &mut self,
        bodies: &mut BodySet,
        colliders: &ColliderSet,
        joints: &dyn Joints,
        around: &StepContext<'_>,
        simd: Simd,
    ) {
        let mut sweep = std::mem::take(&mut self.storage.sweep);
        sweep.passing.begin();
        sweep.pending.clear();
        for (state, group) in self.states.places_mut().iter_mut().zip(&self.groups) {
            let state = state.as_mut().filter(|_| group.active && bodies[group.proxy].is_moving());
            let marked = state.map(|it| it.motion.find_strays(group, it.radius(), it.surface.spacing));
            sweep.pending.push(marked.is_some());
        }
        for (index, is_solved) in (0..).zip(&sweep.pending) {
            let party = || Party { index, state: &self.states[index], group: &self.groups[index as usize] };
            if *is_solved {
                sweep.passing.clamp_bodies(party(), bodies, colliders, joints, around.step);
            }
        }
        sweep.repair.begin(&sweep.pending, &self.groups);
        for &(pair, ref range) in
            sweep.searches.iter().filter(|(pair, _)| pair.iter().any(|&it| sweep.pending[it as usize]))
        {
            for index in pair.into_iter().filter(|&index| !sweep.pending[index as usize]) {
                self.states[index].motion.stay(&self.groups[index as usize]);
            }
            self.retrace(pair).among_near(&sweep.near[range.clone()], &mut sweep.repair.crossings, simd);
        }
        for round in 0.. {
            for index in (0..self.groups.len() as u32).filter(|&index| sweep.pending[index as usize]) {
                let party @ Party { state, group, .. } =
                    Party { index, state: &self.states[index], group: &self.groups[index as usize] };
                self.storage.find_obstacles(
                    (state, group),
                    state.motion.covered.grown(state.radius()),
                    bodies,
                    colliders,
                    around,
                );
                let scene = (&self.storage.obstacles[..], &*bodies, colliders);
                sweep.passing.find(party, scene, round == 0, around.step, &mut sweep.repair.blocked);
            }
            self.retrace_soft(&mut sweep, bodies, simd);
            if !sweep.repair.is_needed() {
                break;
            }
            sweep.pending.fill(false);
            self.states.places_mut().iter_mut().flatten().for_each(|state| state.motion.clear_strays());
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

    fn retrace(&self, pair: [u32; 2]) -> Retrace<'_> {
        Retrace {
            parties: pair.map(|index| Party { index, state: &self.states[index], group: &self.groups[index as usize] }),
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
            let bounds =
                if sweep.repair.can_move(id.index()) { motion.covered.grown(state.radius()) } else { motion.bounds };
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
        let strays = if collide { own.motion.count_strays().max(far.motion.count_strays()) } else { 0 };
        let facings = is_alone && strays * FEW_STRAYS > own.rest.len();
        if strays == 0 {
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
        if facings {
            let state = &mut self.states[pair[0]];
            state.surface.face(&state.motion.start, &state.motion.trail, &state.motion.doubt);
        }
        let mut pairs = std::mem::take(&mut self.storage.pairs.0);
        self.retrace(pair).of_strays(facings, &mut sweep.repair.crossings, &mut pairs, simd);
        self.storage.pairs.0 = pairs;
    }
}

impl Sweep {
    pub fn clear(&mut self) {
        self.passing.clear();
        self.near.clear();
        self.searches.clear();
    }

    /// Adds the links of a `pair` of soft bodies to `links`, and keeps what is near. Says whether the rest is ruled out.
    pub fn search(
        &mut self,
        meeting: &Meeting<'_>,
        pair: [u32; 2],
        links: &mut Vec<Link>,
        storage: &mut (Vec<[usize; 2]>, Vec<Found>),
        workers: &Workers<'_>,
    ) -> bool {
        let first = self.near.len();
        let mut found = Found { links: std::mem::take(links), near: std::mem::take(&mut self.near) };
        let is_whole = meeting.find(&mut found, storage, workers);
        (*links, self.near) = (found.links, found.near);
        self.searches.extend((self.near.len() > first).then_some((pair, first..self.near.len())));
        is_whole
    }
}
