//! Which soft bodies a step carries, and what each is linked to.

use physics_collision::ColliderSet;
use physics_constraints::batch::StepContext;
use physics_constraints::contact::WORLD;
use physics_constraints::particles::{Group, Link, Side};
use physics_core::internal::{Id, Portable};
use physics_core::math::offset;
use physics_core::{BodySet, Point, Vector, Workers};

use super::SoftBodySet;
use super::passing::Start;
use super::sweep::Sweep;
use crate::Partner;
use crate::contact::{self, Approach, Bounds, Found, Key, Meeting, Obstacle, Party, Probes, WarmStartCache};
use crate::state::State;

/// The share of its body's fastest motion by which any vertex may be dragged off its path.
const DRAG: f32 = 0.25;
/// No vertex looks farther than this many of its longest edges beyond its path.
const MOST_MARGIN: f32 = 4.0;
/// The share of the stretch that its whole body may have by which an attachment may give.
const ANCHOR_SHARE: f32 = 0.02;
/// The time constant with which a vertex is drawn to an anchor that has been moved away from it, in s.
const REJOINING: f32 = 0.2;

/// Nothing here outlives a step, so a clone starts without it.
#[derive(Debug, Default)]
pub(super) struct Storage {
    /// By index: the links of the step before.
    caches: Vec<WarmStartCache>,
    probes: Probes,
    colliders: Vec<u32>,
    pub obstacles: Vec<Obstacle>,
    /// The groups that have just become active.
    fresh: Vec<u32>,
    /// Each group's box in the world, by its lowest x.
    pub order: Vec<([Point; 2], u32)>,
    pub pairs: (Vec<[usize; 2]>, Vec<Found>),
    trial: Vec<Link>,
    pub touches: Vec<Partner>,
    /// The links of hooked colliders: each a group's index, and a place among its links.
    pub hooked: Vec<[u32; 2]>,
    pub sweep: Sweep,
}

pub(super) fn in_world(group: &Group, bounds: Bounds) -> [Point; 2] {
    bounds.corners().map(|corner| group.origin + corner.cast())
}

/// Names the indices of each two boxes that overlap, the lower first, by a sweep along x.
pub(super) fn overlapping_pairs(boxes: &mut [([Point; 2], u32)], mut visit: impl FnMut([u32; 2])) {
    boxes.sort_unstable_by(|a, b| a.0[0].x.order(&b.0[0].x).then(a.1.cmp(&b.1)));
    for (place, &([low, high], one)) in boxes.iter().enumerate() {
        for &([from, to], other) in boxes[place + 1..].iter().take_while(|([from, _], _)| from.x <= high.x) {
            if (1..3).all(|axis| from[axis] <= high[axis] && low[axis] <= to[axis]) {
                visit([one.min(other), one.max(other)]);
            }
        }
    }
}

impl Storage {
    pub fn begin_step(&mut self) {
        self.hooked.clear();
        self.sweep.clear();
    }

    /// Lists the colliders that a body may meet within `bounds`.
    pub fn find_obstacles(
        &mut self,
        (state, group): (&State, &Group),
        bounds: Bounds,
        bodies: &BodySet,
        colliders: &ColliderSet,
        around: &StepContext<'_>,
    ) {
        let ([low, high], settings) = (in_world(group, bounds), &state.recipe.settings);
        self.colliders.clear();
        colliders.in_box(low, high, |collider| self.colliders.push(collider));
        colliders.headed_for(low, high, |collider| self.colliders.push(collider));
        self.colliders.sort_unstable();
        self.colliders.dedup();
        let meets = |&&collider: &&u32| {
            let view = colliders.view(collider);
            colliders.placed(collider).is_active()
                && view.layers() & settings.mask != 0
                && view.mask() & settings.layers != 0
        };
        let obstacle =
            |&collider: &u32| Obstacle::new(collider, colliders, bodies, group.origin, around.gravity, around.step);
        self.obstacles.clear();
        self.obstacles.extend(self.colliders.iter().filter(meets).map(obstacle));
    }

    /// Whether a body's expected path, as far as it can be trusted if `doubting`, leads into an obstacle.
    fn reaches(
        &mut self,
        (state, group): (&State, &Group),
        obstacle: &Obstacle,
        doubting: bool,
        colliders: &ColliderSet,
        workers: &Workers<'_>,
    ) -> bool {
        let (cache, obstacle) = (&WarmStartCache::default(), &Obstacle { is_dynamic: true, ..*obstacle });
        self.trial.clear();
        // A sensor is no ground.
        let grounds = std::mem::take(&mut self.probes.grounds);
        Approach { state, group, cache, obstacle, margin: 0.0, step: 1.0 }.find(
            colliders,
            &mut self.probes,
            workers.simd(),
            &mut self.trial,
        );
        self.probes.grounds = grounds;
        self.trial.iter().any(|link| {
            let travel: Vector =
                (0..4).map(|at| state.motion.travel[link.particles[at] as usize] * link.weights[at]).sum();
            doubting || link.gap + link.normal.dot(&(travel - obstacle.travel)).min(0.0) < 0.0
        })
    }
}

impl SoftBodySet {
    /// Wakes the sleepers that a moving collider is about to touch.
    pub(super) fn wake_approached(
        &mut self,
        bodies: &mut BodySet,
        colliders: &ColliderSet,
        around: &StepContext<'_>,
        workers: &Workers<'_>,
    ) {
        for index in 0..self.groups.len() as u32 {
            if !self.exists(index) || !bodies[self.groups[index as usize].proxy].is_asleep() {
                continue;
            }
            let (state, group) = (&mut self.states[index], &self.groups[index as usize]);
            if !state.motion.is_still {
                state.come_to_rest(group);
            }
            self.storage.find_obstacles((state, group), state.surface.bounds(), bodies, colliders, around);
            let obstacles = std::mem::take(&mut self.storage.obstacles);
            let is_pulled =
                state.attachments.iter().any(|held| bodies.get(held.body).is_ok_and(|body| body.is_moving()));
            if is_pulled
                || obstacles
                    .iter()
                    .any(|it| it.is_moving && self.storage.reaches((state, group), it, true, colliders, workers))
            {
                bodies.wake(group.proxy);
            }
            self.storage.obstacles = obstacles;
        }
    }

    /// Prepares the bodies that are awake and not prepared yet, and those that they wake in turn.
    #[doc(hidden)]
    pub fn take_in_woken(
        &mut self,
        bodies: &mut BodySet,
        colliders: &ColliderSet,
        around: &StepContext<'_>,
        workers: &Workers<'_>,
    ) {
        self.storage.caches.resize_with(self.groups.len(), WarmStartCache::default);
        loop {
            let mut fresh = std::mem::take(&mut self.storage.fresh);
            let is_fresh = |&index: &u32| {
                let group = &self.groups[index as usize];
                !group.active && self.exists(index) && bodies[group.proxy].is_moving()
            };
            fresh.clear();
            fresh.extend((0..self.groups.len() as u32).filter(is_fresh));
            for &index in &fresh {
                self.note_sleep(index, bodies);
                self.prepare(index, bodies, colliders, around, workers);
            }
            self.storage.fresh = fresh;
            if self.storage.fresh.is_empty() {
                return;
            }
            self.link_pairs(bodies, around.step, workers);
        }
    }

    /// Links a body to everything but other soft bodies.
    fn prepare(
        &mut self,
        index: u32,
        bodies: &mut BodySet,
        colliders: &ColliderSet,
        around: &StepContext<'_>,
        workers: &Workers<'_>,
    ) {
        let (state, group, storage) = (&mut self.states[index], &mut self.groups[index as usize], &mut self.storage);
        let (radius, spacing, step) = (state.radius(), state.surface.spacing.max(state.radius()), around.step);
        group.active = true;
        state.load(group, around);
        let paths = state.motion.predict(group, step);
        storage.find_obstacles(
            (state, group),
            paths.grown(2.0 * radius + MOST_MARGIN * spacing),
            bodies,
            colliders,
            around,
        );
        let solids = || storage.obstacles.iter().filter(|obstacle| !colliders.placed(obstacle.collider).sensor);
        let common =
            state.common_travel(solids().any(|obstacle| !obstacle.is_dynamic && obstacle.travel == Vector::zeros()));
        state.motion.enclose(group, common, radius, spacing);
        state.surface.fit(&state.motion.boxes);
        let blow =
            solids().filter(|it| it.is_moving).map(|it| (it.travel - common).norm() + it.swing).fold(0.0, f32::max);
        let margin = (DRAG * state.motion.sway + blow).min(MOST_MARGIN * spacing);

        let (mut links, mut cache) =
            (std::mem::take(&mut group.links), std::mem::take(&mut storage.caches[index as usize]));
        cache.store(&mut links);
        storage.probes.surfaces.clear();
        let has_seams =
            storage.obstacles.len() > 1 || solids().any(|it| !colliders.placed(it.collider).shape.is_convex());
        storage.probes.grounds.reset(if has_seams { group.positions.len() } else { 0 });
        state.nearby.clear();
        for place in 0..storage.obstacles.len() {
            let obstacle = storage.obstacles[place];
            let (view, count) = (colliders.view(obstacle.collider), links.len());
            let (collider, body) = (view.id(), view.body());
            if !view.is_sensor() {
                if obstacle.is_dynamic || obstacle.is_moving {
                    let poses = [colliders.placed(obstacle.collider).pose, bodies[obstacle.body].pose()];
                    storage.sweep.passing.starts.push(Start { index, obstacle, poses });
                }
                // What strikes is not itself struck.
                let margin = if obstacle.is_moving { margin.min(DRAG * state.motion.sway) } else { margin };
                let approach = Approach { state, group, cache: &cache, obstacle: &obstacle, margin, step };
                approach.find(colliders, &mut storage.probes, workers.simd(), &mut links);
                storage.hooked.extend((count..links.len()).filter(|_| view.is_hooked()).map(|it| [index, it as u32]));
                state
                    .nearby
                    .extend((links.len() > count).then_some((obstacle.collider, Partner::Collider { collider, body })));
            } else if storage.reaches((state, group), &obstacle, false, colliders, workers) {
                state.nearby.push((obstacle.collider, Partner::Sensor { collider, body }));
            }
        }
        let (Probes { surfaces, grounds, .. }, mut rest) = (&mut storage.probes, &mut links[..]);
        for obstacle in &storage.obstacles {
            let count = rest.partition_point(|link| Key::collider_of(link) == Some(obstacle.collider));
            let Some(own) = rest.split_off_mut(..count).filter(|own| !own.is_empty()) else { continue };
            let approach = Approach { state, group, cache: &cache, obstacle, margin, step };
            if has_seams {
                approach.level(colliders, grounds, own, surfaces);
            }
            approach.dress(colliders, bodies, own, surfaces);
        }
        group.surfaces.clone_from(&storage.probes.surfaces);
        state.link_attachments(group, bodies, &cache, step, &mut links);
        group.ties.clear();
        group.ties.extend(links.chunk_by(|a, b| a.side == b.side).map(|links| links[0].body()));
        group.ties.extend((!state.recipe.pins.is_empty() || !state.targets.is_empty()).then_some(WORLD));
        state.sort_ties(group);
        group.ties.iter().filter(|&&body| body != WORLD).for_each(|&body| _ = bodies.wake(body));

        if state.recipe.settings.self_collision {
            state.surface.face(&group.positions, &state.motion.travel, &state.motion.doubt);
            let meeting = Meeting::new([Party { index, state, group }; 2], &cache, step);
            state.motion.is_unsure |=
                !storage.sweep.search(&meeting, [index; 2], &mut links, &mut storage.pairs, workers);
        }
        (group.links, storage.caches[index as usize]) = (links, cache);
    }

    /// Links the bodies that have just become active to the other soft bodies.
    fn link_pairs(&mut self, bodies: &mut BodySet, step: f32, workers: &Workers<'_>) {
        let mut order = std::mem::take(&mut self.storage.order);
        order.clear();
        for (id, state) in self.states.iter() {
            let group = &self.groups[id.index() as usize];
            if bodies[group.proxy].is_enabled() {
                let bounds =
                    if group.active { state.surface.bounds().swept(state.motion.common) } else { state.motion.bounds };
                order.push((in_world(group, bounds), id.index()));
            }
        }
        overlapping_pairs(&mut order, |pair| {
            let is_new = pair.iter().any(|index| self.storage.fresh.binary_search(index).is_ok());
            if is_new && self.states[pair[0]].meets(&self.states[pair[1]]) {
                self.link_pair(pair, bodies, step, workers);
            }
        });
        self.storage.order = order;
    }

    /// If one of the two is not active, it is only woken, and the pair comes up again once it is prepared.
    fn link_pair(&mut self, pair: [u32; 2], bodies: &mut BodySet, step: f32, workers: &Workers<'_>) {
        let sleeper = pair.into_iter().find(|&index| !self.groups[index as usize].active);
        if let Some(index) = sleeper.filter(|&index| !self.states[index].motion.is_still) {
            self.states[index].come_to_rest(&self.groups[index as usize]);
        }
        let (storage, first) = (&mut self.storage, pair[0] as usize);
        let parties =
            pair.map(|index| Party { index, state: &self.states[index], group: &self.groups[index as usize] });
        storage.trial.clear();
        let meeting = Meeting::new(parties, &storage.caches[first], step);
        if !storage.sweep.search(&meeting, pair, &mut storage.trial, &mut storage.pairs, workers) {
            pair.into_iter().for_each(|index| self.states[index].motion.is_unsure = true);
        }
        match sleeper {
            _ if storage.trial.is_empty() => {}
            Some(index) => _ = bodies.wake(self.groups[index as usize].proxy),
            None => {
                let proxy = self.groups[pair[1] as usize].proxy;
                self.groups[first].links.append(&mut storage.trial);
                self.groups[first].ties.push(proxy);
                self.states[pair[0]].sort_ties(&mut self.groups[first]);
            }
        }
    }
}

impl State {
    /// How far the body would go if it were stopped: with what holds it, not at all if it is `grounded`, or else on.
    fn common_travel(&self, grounded: bool) -> Vector {
        let held = self.recipe.pins.iter().chain(self.attachments.iter().map(|held| &held.vertex));
        match self.recipe.pins.len() + self.attachments.len() {
            0 if grounded => Vector::zeros(),
            0 => self.motion.travel.iter().sum::<Vector>() / self.motion.travel.len() as f32,
            count => held.map(|&vertex| self.motion.travel[vertex as usize]).sum::<Vector>() / count as f32,
        }
    }

    pub(super) fn sort_ties(&mut self, group: &mut Group) {
        group.ties.sort_unstable();
        group.ties.dedup();
        self.pushes.clear();
        self.pushes.resize(group.ties.len(), Vector::zeros());
    }

    /// An attachment is a link along each axis, which pulls as well as pushes.
    fn link_attachments(
        &self,
        group: &Group,
        bodies: &BodySet,
        cache: &WarmStartCache,
        step: f32,
        links: &mut Vec<Link>,
    ) {
        let most = ANCHOR_SHARE * self.recipe.settings.stretch_tolerance * group.extent;
        for held in &self.attachments {
            let Some(body) = bodies.get(held.body).ok().filter(|body| body.is_enabled()) else { continue };
            let anchor = body.pose().to_world(held.anchor);
            let (apart, arm) =
                (offset(anchor, group.point(held.vertex as usize)), offset(body.centre_of_mass(), anchor));
            for axis in 0..3 {
                let key = Key::Attachment { body: held.body.index(), vertex: held.vertex, axis: axis as u32 };
                let (side, normal) = (Side::Body(held.body.index()), Vector::ith(axis, 1.0));
                let mut link = contact::link(key, side, [normal, arm], apart[axis], self.radius());
                (link.particles[0], link.weights[0], link.attached) = (held.vertex, 1.0, true);
                link.tolerance = link.tolerance.min(most);
                contact::inherit(&mut link, cache.find(key), 0.0, step);
                link.release = link.release.max(link.slack.abs() / REJOINING.max(step));
                links.push(link);
            }
        }
    }
}
