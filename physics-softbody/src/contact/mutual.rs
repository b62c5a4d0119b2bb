//! Contacts between two soft bodies, or of one with itself: vertices on faces, and edges across edges.
//!
//! Both are a point over a flat patch, spanned by a triangle's two edges or by the two edges that cross. A link is
//! made only where the point lies over the patch or is headed there, so that things can slide past each other.

use physics_core::internal::lanes::prelude::*;
use physics_core::internal::particles::{Group, Link, Side};
use physics_core::math::offset;
use physics_core::{Combine, Simd, Vector, Workers};

use super::nearest::between_segments;
use super::surface::{Face, bits};
use super::{Bounds, Key, Memory, inherit, link};
use crate::state::State;

/// The pairs of leaves in one piece of work.
const GRAIN: usize = 256;
/// Edges whose angle has a smaller squared sine than this are parallel, and left to their ends.
const PARALLEL: f32 = 1e-3;
/// Points of one body rest no farther apart than this share of their distance in the material.
const NEARNESS: f32 = 0.5;

/// One side of a meeting.
#[derive(Clone, Copy)]
pub struct Party<'a> {
    pub index: u32,
    pub state: &'a State,
    pub group: &'a Group,
}

/// Two bodies, or one twice. The links are the first's.
pub struct Meeting<'a> {
    parties: [Party<'a>; 2],
    memory: &'a Memory,
    /// From the first's origin to the second's.
    between: Vector,
    /// How far apart they rest, in m.
    distance: f32,
    friction: f32,
    step: f32,
}

/// Four vertices, of which the first `OWN` are the first party's: a vertex and a face, two edges, or a face and a vertex.
struct Four<const OWN: usize> {
    key: Key,
    vertices: [u32; 4],
}

/// A point, as the sum of a multiple of each of two spans and a height along their normal.
struct Patch {
    normal: Vector,
    height: f32,
    point: Vector,
    /// Dotted with a point, each gives the multiple of one span.
    duals: [Vector; 2],
}

impl<const OWN: usize> Four<OWN> {
    /// The first party's point less the second's, and how that changes with the two shares.
    #[inline(always)]
    fn spans([a, b, c, d]: [Vector; 4]) -> [Vector; 3] {
        match OWN {
            1 => [a - b, c - b, d - b],
            2 => [a - c, a - b, d - c],
            _ => [a - d, a - b, a - c],
        }
    }

    #[inline(always)]
    fn weights([s, t]: [f32; 2]) -> [f32; 4] {
        let [s, t] = [s.clamp(0.0, 1.0), t.clamp(0.0, 1.0)];
        let [u, v] = if s + t > 1.0 { [s / (s + t), t / (s + t)] } else { [s, t] };
        let rest = (1.0 - u - v).max(0.0);
        match OWN {
            1 => [1.0, -rest, -u, -v],
            2 => [1.0 - s, s, t - 1.0, -t],
            _ => [rest, u, v, -1.0],
        }
    }

    #[inline(always)]
    fn patch(places: [Vector; 4]) -> Option<Patch> {
        let [point, first, second] = Self::spans(places);
        let normal = first.cross(&second);
        let square = normal.norm_squared();
        (square > PARALLEL * first.norm_squared() * second.norm_squared()).then(|| {
            let inverse = square.sqrt().recip();
            let normal = normal * inverse;
            let duals = [second.cross(&normal) * inverse, normal.cross(&first) * inverse];
            Patch { normal, height: point.dot(&normal), point, duals }
        })
    }

    /// The two shares under the point once it has made a `shift`, if it is then over the patch or within `margin` m.
    #[inline(always)]
    fn shares(patch: &Patch, shift: Vector, margin: f32) -> Option<[f32; 2]> {
        let [s, t] = [patch.duals[0].dot(&(patch.point + shift)), patch.duals[1].dot(&(patch.point + shift))];
        let within =
            |beyond: f32, dual: Vector| beyond <= 0.0 || beyond * beyond <= margin * margin * dual.norm_squared();
        let over = match OWN {
            2 => within((s - 0.5).abs() - 0.5, patch.duals[0]) && within((t - 0.5).abs() - 0.5, patch.duals[1]),
            _ => {
                within(-s, patch.duals[0])
                    && within(-t, patch.duals[1])
                    && within(s + t - 1.0, patch.duals[0] + patch.duals[1])
            }
        };
        over.then_some([s, t])
    }
}

impl<'a> Meeting<'a> {
    pub fn new(parties: [Party<'a>; 2], memory: &'a Memory, step: f32) -> Self {
        let [own, far] = parties.map(|party| &party.state.recipe.settings);
        let (distance, friction) =
            ((own.thickness + far.thickness) / 2.0, Combine::GeometricMean.apply(own.friction, far.friction));
        Self {
            parties,
            memory,
            between: offset(parties[0].group.origin, parties[1].group.origin),
            distance,
            friction,
            step,
        }
    }

    fn is_alone(&self) -> bool {
        self.parties[0].index == self.parties[1].index
    }

    /// Adds the links to `links`, in an order that does not depend on the threads. The rest is storage.
    pub fn find(
        &self,
        links: &mut Vec<Link>,
        (pairs, outputs): &mut (Vec<[usize; 2]>, Vec<Vec<Link>>),
        workers: &Workers<'_>,
    ) {
        let [own, far] = self.parties.map(|party| party.state);
        let shift = Bounds::between(-self.between, -self.between).swept(own.motion.common - far.motion.common);
        pairs.clear();
        own.surface.pair((!self.is_alone()).then_some(&far.surface), &shift, pairs);
        let (simd, pieces) = (workers.simd(), pairs.len().div_ceil(GRAIN));
        if workers.count() == 1 || pieces < 2 {
            return self.among_leaves(pairs, &shift, simd, links);
        }
        outputs.resize_with(pieces.max(outputs.len()), Vec::new);
        workers.for_slices(&mut outputs[..pieces], 1, |first, outputs| {
            for (output, pairs) in outputs.iter_mut().zip(pairs.chunks(GRAIN).skip(first)) {
                self.among_leaves(pairs, &shift, simd, output);
            }
        });
        outputs.iter_mut().for_each(|output| links.append(output));
    }

    fn among_leaves(&self, pairs: &[[usize; 2]], shift: &Bounds, simd: Simd, links: &mut Vec<Link>) {
        let ([own, far], alone) = (self.parties.map(|party| &party.state.surface), self.is_alone());
        let back = Bounds { low: shift.high.map(|x| -x), high: shift.low.map(|x| -x) };
        in_lanes!(simd, token => {
            for &[first, second] in pairs {
                let (here, there) = (&own.leaves[first], &far.leaves[second]);
                let kin = if alone { here.kin(second) } else { &[0; BLOCK] };
                for lane in bits(here.overlapping(token, &far.leaf_bounds(second).plus(back))) {
                    let mut found = there.overlapping(token, &here.bounds_of(lane % BLOCK).plus(*shift));
                    if alone && first == second {
                        found &= !1 << lane;
                    }
                    if found & u32::from(kin[lane % BLOCK]) != 0 {
                        found &= !(there.alike(token, here, lane % BLOCK) & u32::from(kin[lane % BLOCK]));
                    }
                    for other in bits(found) {
                        self.between_faces(&own.faces[first * BLOCK + lane], &far.faces[second * BLOCK + other], links);
                    }
                }
            }
        });
    }

    #[inline(never)]
    fn between_faces(&self, own: &Face, far: &Face, links: &mut Vec<Link>) {
        let (group, alone) = (self.parties[1].index, self.is_alone());
        let ([a, b, c], [d, e, f]) = (own.corners, far.corners);
        for vertex in own.vertices().filter(|vertex| far.is_triangle() && !(alone && far.corners.contains(vertex))) {
            let key = Key::Soft { group, kind: 0, own: vertex, other: far.id };
            self.over_patch(Four::<1> { key, vertices: [vertex, d, e, f] }, links);
        }
        for vertex in far.vertices().filter(|vertex| own.is_triangle() && !(alone && own.corners.contains(vertex))) {
            let key = Key::Soft { group, kind: 1, own: own.id, other: vertex };
            self.over_patch(Four::<3> { key, vertices: [a, b, c, vertex] }, links);
        }
        for (id, [a, b]) in own.edges() {
            for (other, [c, d]) in far.edges().filter(|(_, ends)| !(alone && (ends.contains(&a) || ends.contains(&b))))
            {
                let four = Four::<2> { key: Key::Soft { group, kind: 2, own: id, other }, vertices: [a, b, c, d] };
                let count = links.len();
                self.over_patch(Four { ..four }, links);
                if links.len() == count && !own.is_triangle() && !far.is_triangle() {
                    self.beside(four, links);
                }
            }
        }
    }

    #[inline(always)]
    fn each<const OWN: usize, T>(&self, four: &Four<OWN>, read: impl Fn(&Party<'_>, usize) -> T) -> [T; 4] {
        let of = |corner: usize| read(&self.parties[usize::from(corner >= OWN)], four.vertices[corner] as usize);
        [of(0), of(1), of(2), of(3)]
    }

    #[inline(always)]
    fn places<const OWN: usize>(&self, four: &Four<OWN>) -> [Vector; 4] {
        let mut places = self.each(four, |party, vertex| party.group.positions[vertex]);
        places[OWN..].iter_mut().for_each(|place| *place += self.between);
        places
    }

    /// The ways in which the first point may move against the second: both freely, or with either stopped.
    /// Then how far that can be trusted.
    #[inline(always)]
    fn ways<const OWN: usize>(&self, four: &Four<OWN>, weights: [f32; 4]) -> ([Vector; 3], f32) {
        let (travel, mut free, mut doubt) =
            (self.each(four, |party, at| party.state.motion.travel[at]), [Vector::zeros(); 2], 0.0);
        for (corner, own) in self.each(four, |party, at| party.state.motion.doubt[at]).into_iter().enumerate() {
            free[usize::from(corner >= OWN)] += travel[corner] * weights[corner];
            doubt += own * weights[corner].abs();
        }
        let [own, far] = [self.parties[0].state.motion.common, self.parties[1].state.motion.common];
        ([free[0] + free[1], free[0] - far, own + free[1]], doubt)
    }

    #[inline(always)]
    fn over_patch<const OWN: usize>(&self, four: Four<OWN>, links: &mut Vec<Link>) {
        let places = self.places(&four);
        let Some(patch) = Four::<OWN>::patch(places) else { return };
        let (side, gap) = (1.0f32.copysign(patch.height), patch.height.abs() - self.distance);
        // Edges need no margin, since their ends lie over faces.
        let margin = if OWN == 2 { 0.1 } else { 0.5 } * self.distance;
        let now = Four::<OWN>::shares(&patch, Vector::zeros(), margin);
        if now.is_none() && gap < -margin {
            return;
        }
        let nearest = now.unwrap_or([patch.duals[0].dot(&patch.point), patch.duals[1].dot(&patch.point)]);
        let (ways, doubt) = self.ways(&four, Four::<OWN>::weights(nearest));
        let arrives = |way: &Vector| {
            let closing = -side * way.dot(&patch.normal);
            let time = if closing > gap.max(0.0) { gap.max(0.0) / closing } else { 1.0 };
            (gap < closing.max(0.0) + doubt).then(|| Four::<OWN>::shares(&patch, way * time, margin).or(now)).flatten()
        };
        let Some(shares) = ways.iter().find_map(arrives) else { return };
        let before = self.memory.find(four.key);
        let side = match before {
            _ if now.is_none() => side,
            Some(before) => 1.0f32.copysign(before.normal.dot(&patch.normal)),
            None if self.has_crossed(&four, places, patch.height) => -side,
            None => side,
        };
        let shares = now.filter(|_| side * patch.height < self.distance + doubt).unwrap_or(shares);
        self.add(&four, Four::<OWN>::weights(shares), patch.normal * side, side * patch.height, ways[0], links);
    }

    /// Whether the point went through the patch in the last step.
    fn has_crossed<const OWN: usize>(&self, four: &Four<OWN>, places: [Vector; 4], height: f32) -> bool {
        let trails = self.each(four, |party, vertex| party.state.motion.trail[vertex]);
        let earlier =
            |ago: f32| Four::<OWN>::patch(std::array::from_fn(|corner| places[corner] - trails[corner] * ago));
        let crossing = earlier(1.0)
            .filter(|patch| patch.height * height < 0.0)
            .and_then(|patch| earlier(height / (height - patch.height)));
        crossing.is_some_and(|patch| {
            patch.height.abs() < self.distance && Four::<OWN>::shares(&patch, Vector::zeros(), 0.0).is_some()
        })
    }

    /// Two segments that do not cross, as capsules.
    fn beside(&self, four: Four<2>, links: &mut Vec<Link>) {
        let [apart, back, second] = Four::<2>::spans(self.places(&four));
        let [s, t] = between_segments(apart, -back, second);
        let (weights, line) = (Four::<2>::weights([s, t]), apart - back * s - second * t);
        let ((ways, doubt), length) = (self.ways(&four, weights), line.norm());
        let passes =
            |way: &Vector| (line + way * (-line.dot(way) / way.norm_squared().max(1e-30)).clamp(0.0, 1.0)).norm();
        if length > 0.0 && passes(&ways[0]) < self.distance + doubt {
            self.add(&four, weights, line / length, length, ways[0], links);
        }
    }

    fn add<const OWN: usize>(
        &self,
        four: &Four<OWN>,
        weights: [f32; 4],
        normal: Vector,
        height: f32,
        way: Vector,
        links: &mut Vec<Link>,
    ) {
        let inverse_masses = self.each(four, |party, vertex| party.group.inverse_masses[vertex]);
        let free: f32 =
            (0..4).map(|corner| if inverse_masses[corner] > 0.0 { weights[corner].abs() } else { 0.0 }).sum();
        let mut distance = self.distance;
        if self.is_alone() {
            let rest = self.each(four, |party, vertex| party.state.rest[vertex]);
            distance =
                distance.min(NEARNESS * (0..4).map(|corner| rest[corner] * weights[corner]).sum::<Vector>().norm());
        }
        // The two lips of a tear are at the same place in the material, and neither is on any side of the other.
        if free < super::rigid::LEAST_FREE || distance < 0.1 * self.distance {
            return;
        }
        let side = Side::Group { index: self.parties[1].index, own: OWN as u8 };
        let mut link = link(four.key, side, [normal, Vector::zeros()], height - distance, self.distance);
        (link.particles, link.weights, link.friction) = (four.vertices, weights, self.friction);
        inherit(&mut link, self.memory.find(four.key), way.norm(), self.step);
        links.push(link);
    }
}
