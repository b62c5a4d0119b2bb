//! Putting back what has crossed (Bridson, Fedkiw and Anderson 2002).
//!
//! At first, features that have met are pushed apart and lose the speed at which they close. If that goes on making new
//! crossings, their vertices are merged into *impact zones* (Provot 1997). A zone moves as one, so nothing in it can
//! cross, and zones only grow, so the repair ends.

use physics_constraints::particles::Group;
use physics_core::internal::Arena;
use physics_core::math::offset;
use physics_core::{BodyId, BodySet, SoftBodyId, Vector};

use crate::contact::{Crossing, LEAST_FREE, Passage, Piercing};
use crate::state::State;

/// How often all that has met is gone over in one round.
const SWEEPS: usize = 8;

/// A point of the soft body with this `index` that has met a collider.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocked {
    pub index: u32,
    pub piercing: Piercing,
    pub passage: Passage,
    /// Of the collider there, in m/s. A dynamic body's changes in the repair, and is read from the body.
    pub velocity: Vector,
    /// The collider's, if that is dynamic.
    pub body: Option<BodyId>,
}

impl Blocked {
    fn vertices(&self) -> [[u32; 2]; 3] {
        self.piercing.vertices.map(|vertex| [self.index, vertex])
    }
}

/// A vertex in an impact zone. The sums are those of the zone, at its root.
#[derive(Clone, Copy, Debug, Default)]
struct Member {
    parent: usize,
    is_merged: bool,
    /// The collider that the zone goes along with, as a place in the list of the blocked.
    anchor: Option<usize>,
    mass: f32,
    /// Each is weighted by mass.
    travel: Vector,
    velocity: Vector,
    /// The travel and the velocity of a vertex that cannot be moved.
    pinned: Option<[Vector; 2]>,
}

#[derive(Debug, Default)]
pub(super) struct Repair {
    pub crossings: Vec<Crossing>,
    pub blocked: Vec<Blocked>,
    /// The soft bodies' indices and the vertices that the last round has moved.
    pub moved: Vec<[u32; 2]>,
    /// By index: whether it was solved, and the place of its first vertex among all.
    bodies: Vec<(bool, usize)>,
    count: usize,
    /// By place, once anything has met: where the solve left each vertex.
    solved: Vec<Vector>,
    /// By place, once there are zones.
    members: Vec<Member>,
    merged: Vec<[u32; 2]>,
    /// How many of the crossings and of the blocked the zones have taken in, or were found before there were any.
    settled: [usize; 2],
}

impl Repair {
    pub fn begin(&mut self, solved: &[bool], groups: &[Group]) {
        self.crossings.clear();
        self.blocked.clear();
        self.solved.clear();
        self.members.clear();
        self.merged.clear();
        self.bodies.clear();
        (self.count, self.settled) = (0, [0; 2]);
        for (&is_solved, group) in solved.iter().zip(groups) {
            self.bodies.push((is_solved, self.count));
            self.count += group.positions.len();
        }
    }

    /// Whether anything has been found since the last repair.
    pub fn is_needed(&self) -> bool {
        self.settled != [self.crossings.len(), self.blocked.len()]
    }

    /// Whether the soft body with this index takes part in the step.
    pub fn can_move(&self, index: u32) -> bool {
        self.bodies[index as usize].0
    }

    fn inverse_mass(&self, [index, vertex]: [u32; 2], groups: &[Group]) -> f32 {
        if self.can_move(index) { groups[index as usize].inverse_masses[vertex as usize] } else { 0.0 }
    }

    /// Projects all that has met in this step onto the planes at which it did.
    pub fn push_apart(&mut self, groups: &mut [Group], bodies: &mut BodySet) {
        if self.solved.is_empty() {
            self.solved.extend(groups.iter().flat_map(|group| &group.positions));
        }
        for _ in 0..SWEEPS {
            (0..self.crossings.len()).for_each(|place| self.part(self.crossings[place], groups));
            (0..self.blocked.len()).for_each(|place| self.block(self.blocked[place], groups, bodies));
        }
        // What was found is followed again even if it has not moved, since that says nothing of the rest of its path.
        self.moved.extend(self.crossings[self.settled[0]..].iter().flat_map(|crossing| crossing.vertices));
        self.moved.extend(self.blocked[self.settled[1]..].iter().flat_map(Blocked::vertices));
        self.moved.retain(|&[index, _]| self.bodies[index as usize].0);
        self.settled = [self.crossings.len(), self.blocked.len()];
    }

    fn block(&mut self, blocked: Blocked, groups: &mut [Group], bodies: &mut BodySet) {
        let (Piercing { vertices, weights, normal, level, .. }, group) =
            (blocked.piercing, &mut groups[blocked.index as usize]);
        let blend = |vectors: &[Vector]| (0..3).map(|at| vectors[vertices[at] as usize] * weights[at]).sum::<Vector>();
        let (point, shares) =
            (blend(&group.positions), [0, 1, 2].map(|at| weights[at] * group.inverse_masses[vertices[at] as usize]));
        let depth = level - normal.dot(&point);
        if depth <= 0.0 || (0..3).filter(|&at| shares[at] > 0.0).map(|at| weights[at]).sum::<f32>() < LEAST_FREE {
            return;
        }
        let (response, place) =
            ((0..3).map(|at| shares[at] * weights[at]).sum::<f32>(), group.origin + (point + normal * depth).cast());
        let (mut body, own) = (blocked.body.and_then(|id| bodies.get_mut(id).ok()), blend(&group.velocities));
        // A small body turns more easily than a vertex moves, so the blow has to meet both, or it adds energy.
        let (velocity, yielding) = body.as_ref().map_or((blocked.velocity, 0.0), |body| {
            let lever = offset(body.centre_of_mass(), place).cross(&normal);
            let [linear, angular] = body.response(normal, lever);
            (body.velocity_at(place), linear.dot(&normal) + angular.dot(&lever))
        });
        let impulse = normal * (normal.dot(&(velocity - own)).max(0.0) / (response + yielding));
        for (vertex, share) in vertices.into_iter().zip(shares) {
            group.positions[vertex as usize] += normal * (share * depth / response);
            group.velocities[vertex as usize] += impulse * share;
        }
        self.moved.extend(blocked.vertices());
        if let Some(body) = &mut body {
            let _ = body.apply_impulse_at(-impulse, place);
        }
    }

    fn part(&mut self, Crossing { vertices, weights, normal, distance }: Crossing, groups: &mut [Group]) {
        let (origin, inverse_masses) =
            (groups[vertices[0][0] as usize].origin, vertices.map(|it| self.inverse_mass(it, groups)));
        let (mut depth, mut closing, mut response, mut free) = (distance, 0.0, 0.0, 0.0);
        for (([index, vertex], weight), inverse_mass) in vertices.into_iter().zip(weights).zip(inverse_masses) {
            let (group, at) = (&groups[index as usize], vertex as usize);
            depth -= weight * normal.dot(&(offset(origin, group.origin) + group.positions[at]));
            closing -= weight * normal.dot(&group.velocities[at]);
            response += weight * weight * inverse_mass;
            free += if inverse_mass > 0.0 { weight.abs() } else { 0.0 };
        }
        if free < LEAST_FREE || depth <= 0.0 {
            return;
        }
        for (([index, vertex], weight), inverse_mass) in vertices.into_iter().zip(weights).zip(inverse_masses) {
            let (group, push) = (&mut groups[index as usize], normal * (weight * inverse_mass / response));
            group.positions[vertex as usize] += push * depth;
            group.velocities[vertex as usize] += push * f32::max(closing, 0.0);
            self.moved.push([index, vertex]);
        }
    }

    /// The root of a vertex's zone. One that was in none gets its own.
    fn zone(&mut self, [index, vertex]: [u32; 2]) -> usize {
        let mut place = self.bodies[index as usize].1 + vertex as usize;
        if !self.members[place].is_merged {
            self.members[place] = Member { parent: place, is_merged: true, ..Member::default() };
            self.merged.push([index, vertex]);
        }
        while self.members[place].parent != place {
            self.members[place].parent = self.members[self.members[place].parent].parent;
            place = self.members[place].parent;
        }
        place
    }

    /// Merges what has been found since the last repair into zones, and moves those that have grown, for a step of
    /// `step` s. A zone between two things that close in on it cannot keep clear of both, and follows the slower.
    pub fn merge(&mut self, states: &Arena<SoftBodyId, State>, groups: &mut [Group], step: f32) {
        self.members.resize(self.count, Member::default());
        let mut has_grown = false;
        for place in self.settled[0]..self.crossings.len() {
            has_grown |= self.join(self.crossings[place].vertices);
        }
        for place in self.settled[1]..self.blocked.len() {
            let vertices = self.blocked[place].vertices();
            has_grown |= self.join(vertices);
            let root = self.zone(vertices[0]);
            let anchor = self.slower([self.members[root].anchor, Some(place)]);
            has_grown |= std::mem::replace(&mut self.members[root].anchor, anchor) != anchor;
        }
        self.settled = [self.crossings.len(), self.blocked.len()];
        if has_grown {
            self.move_zones(states, groups, step);
        }
    }

    /// Makes one zone of the vertices' zones, and says whether they were several.
    fn join<const N: usize>(&mut self, vertices: [[u32; 2]; N]) -> bool {
        vertices.into_iter().fold(false, |were_several, vertex| {
            let [root, other] = [vertices[0], vertex].map(|vertex| self.zone(vertex));
            self.members[other].parent = root;
            self.members[root].anchor = self.slower([root, other].map(|at| self.members[at].anchor));
            were_several || root != other
        })
    }

    /// Of two of the blocked, the one whose collider is the slower. It takes a clear difference to displace the first.
    fn slower(&self, anchors: [Option<usize>; 2]) -> Option<usize> {
        let speed = |place: usize| self.blocked[place].passage.travel.norm();
        match anchors {
            [Some(first), Some(second)] => Some(if speed(second) < speed(first) / 2.0 { second } else { first }),
            [first, second] => first.or(second),
        }
    }

    fn move_zones(&mut self, states: &Arena<SoftBodyId, State>, groups: &mut [Group], step: f32) {
        let merged = std::mem::take(&mut self.merged);
        for &vertex in &merged {
            let root = self.zone(vertex);
            let Member { parent, anchor, .. } = self.members[root];
            self.members[root] = Member { parent, anchor, is_merged: true, ..Member::default() };
        }
        for &[index, vertex] in &merged {
            let (root, inverse_mass) = (self.zone([index, vertex]), self.inverse_mass([index, vertex], groups));
            let (travel, velocity) =
                (states[index].motion.trail[vertex as usize], groups[index as usize].velocities[vertex as usize]);
            let zone = &mut self.members[root];
            if inverse_mass > 0.0 {
                zone.mass += inverse_mass.recip();
                (zone.travel, zone.velocity) =
                    (zone.travel + travel / inverse_mass, zone.velocity + velocity / inverse_mass);
            } else {
                zone.pinned = Some([travel, velocity]);
            }
        }
        for &[index, vertex] in &merged {
            let root = self.zone([index, vertex]);
            if self.inverse_mass([index, vertex], groups) == 0.0 {
                continue;
            }
            let (zone, start) = (&self.members[root], states[index].motion.start[vertex as usize]);
            let carried = zone.anchor.map(|place| {
                let Blocked { index: own, passage, body, .. } = self.blocked[place];
                let travel =
                    passage.travel_at(start + offset(groups[own as usize].origin, groups[index as usize].origin));
                // A dynamic body is not slowed here, so it gives no speed. The next step's links see to that.
                [travel, if body.is_some() { zone.velocity / zone.mass } else { travel / step }]
            });
            let [travel, velocity] =
                carried.or(zone.pinned).unwrap_or([zone.travel / zone.mass, zone.velocity / zone.mass]);
            let (group, at) = (&mut groups[index as usize], vertex as usize);
            (group.positions[at], group.velocities[at]) = (start + travel, velocity);
            self.moved.push([index, vertex]);
        }
        self.merged = merged;
    }

    /// The stretch that the repair has given rigid edges is slack, so that it throws nothing.
    pub fn end(&self, groups: &mut [Group]) {
        for (group, &(_, first)) in groups.iter_mut().zip(&self.bodies).take_while(|_| !self.solved.is_empty()) {
            let solved = &self.solved[first..][..group.positions.len()];
            if solved != group.positions {
                group.slacken_since(solved);
            }
        }
    }
}
