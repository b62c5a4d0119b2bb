//! Contacts between two soft bodies, or of one with itself: vertices on faces, and edges across edges.
//!
//! A point that lies over its [`Patch`] or is headed there is held off its plane. One that only passes the rim is held
//! off the plane at which it comes nearest, so that things can slide past each other.

use physics_constraints::particles::{Group, Link, Side};
use physics_core::internal::Portable;
use physics_core::internal::lanes::prelude::*;
use physics_core::math::offset;
use physics_core::{Combine, Simd, Vector, Workers};

use super::four::{Four, Patch};
use super::motion::LEAST_DOUBT;
use super::sieve::{Near, Paths, Sieves};
use super::surface::{NEARNESS, Reach, bits};
use super::{Bounds, WarmStartCache, inherit, link};
use crate::state::State;

/// For each vertex of the two sides. Only a body that is crushed to a knot comes near it, where every part meets every other.
const MOST_LINKS: usize = 48;
/// The pairs of leaves in one piece of work.
const GRAIN: usize = 256;
const PIECES_PER_THREAD: usize = 8;

/// The share of their distance by which two things can sink into each other and still be clearly apart.
const SUNK: f32 = 0.5;

/// One side of a meeting.
#[derive(Clone, Copy)]
pub struct Party<'a> {
    pub index: u32,
    pub state: &'a State,
    pub group: &'a Group,
}

/// What a search has found.
#[derive(Debug, Default)]
pub struct Found {
    pub links: Vec<Link>,
    /// All that may meet if the vertices go as expected, whether it has a link or not.
    pub near: Vec<Near>,
}

/// Two bodies, or one twice. The links are the first's.
pub struct Meeting<'a> {
    parties: [Party<'a>; 2],
    cache: &'a WarmStartCache,
    /// From the first's origin to the second's.
    between: Vector,
    /// How far apart they rest, in m.
    distance: f32,
    friction: f32,
    step: f32,
}

impl<'a> Meeting<'a> {
    pub fn new(parties: [Party<'a>; 2], cache: &'a WarmStartCache, step: f32) -> Self {
        let [own, far] = parties.map(|party| &party.state.recipe.settings);
        let (distance, friction) =
            ((own.thickness + far.thickness) / 2.0, Combine::GeometricMean.apply(own.friction, far.friction));
        Self {
            parties,
            cache,
            between: offset(parties[0].group.origin, parties[1].group.origin),
            distance,
            friction,
            step,
        }
    }

    fn is_alone(&self) -> bool {
        self.parties[0].index == self.parties[1].index
    }

    /// `None` unless this is a thick body with itself, since in any other the boxes sift as well.
    fn reach(&self) -> Option<Reach> {
        let (spacing, least_doubt) = (self.parties[0].state.surface.spacing, LEAST_DOUBT * self.distance);
        (self.is_alone() && self.distance > spacing).then_some(Reach { thickness: self.distance, least_doubt, spacing })
    }

    /// Adds to `found`, in an order that does not depend on the threads. The rest is storage. Says whether all that
    /// it does not list as near has been ruled out.
    pub fn find(
        &self,
        found: &mut Found,
        (pairs, outputs): &mut (Vec<[usize; 2]>, Vec<Found>),
        workers: &Workers<'_>,
    ) -> bool {
        let [own, far] = self.parties.map(|party| party.state);
        let shift = Bounds::between(-self.between, -self.between).swept(own.motion.common - far.motion.common);
        pairs.clear();
        match self.is_alone() {
            true => own.surface.pair_within(self.reach(), pairs),
            false => own.surface.pair_with(&far.surface, &shift, pairs),
        }
        let (simd, pieces) = (workers.simd(), pairs.len().div_ceil(GRAIN));
        let most = MOST_LINKS * (own.rest.len() + far.rest.len());
        let (end, first_near) = (found.links.len() + most, found.near.len());
        if workers.count() == 1 || pieces < 2 {
            pairs.chunks(GRAIN).for_each(|pairs| self.among_leaves(pairs, &shift, simd, end, found));
        } else {
            // A few pieces for each thread at a time, since in a knot each may find as many links as are kept in all.
            let at_once = PIECES_PER_THREAD * workers.count();
            outputs.resize_with(pieces.min(at_once).max(outputs.len()), Found::default);
            for pairs in pairs.chunks(GRAIN * at_once) {
                let room = end.saturating_sub(found.links.len());
                workers.for_slices(&mut outputs[..pairs.len().div_ceil(GRAIN)], 1, |first, outputs| {
                    for (output, pairs) in outputs.iter_mut().zip(pairs.chunks(GRAIN).skip(first)) {
                        self.among_leaves(pairs, &shift, simd, room, output);
                    }
                });
                for Found { links, near } in outputs.iter_mut() {
                    found.links.append(links);
                    found.near.append(near);
                }
            }
        }
        // A search that was cut short, or that left out what is close in a thick material, rules nothing out.
        let is_whole = found.links.len() < end && self.reach().is_none();
        found.links.truncate(end);
        found.near.truncate(if is_whole { usize::MAX } else { first_near });
        is_whole
    }

    /// Stops once there are `most` links.
    fn among_leaves(&self, pairs: &[[usize; 2]], shift: &Bounds, simd: Simd, most: usize, output: &mut Found) {
        let ([own, far], alone) = (self.parties.map(|party| &party.state.surface), self.is_alone());
        let back = Bounds { low: shift.high.map(|x| -x), high: shift.low.map(|x| -x) };
        let (mut sieves, reach) = (Sieves::default(), self.reach());
        in_lanes!(simd, token => {
            for &[first, second] in pairs {
                if output.links.len() >= most {
                    break;
                }
                let (here, there) = (&own.leaves[first], &far.leaves[second]);
                let kin = if alone { here.kin(second) } else { &[0; BLOCK] };
                for lane in bits(here.overlapping(token, &far.leaf_bounds(second).plus(back))) {
                    let mut found = there.overlapping(token, &here.bounds_of(lane % BLOCK).plus(*shift));
                    if alone && first == second {
                        found &= !1 << lane;
                    }
                    let mut kin = u32::from(kin[lane % BLOCK]);
                    if let Some(reach) = reach {
                        let [within, close] = there.within_reach(token, here, lane % BLOCK, reach);
                        (found, kin) = (found & within, kin | close);
                    }
                    if found & kin != 0 {
                        found &= !(there.alike(token, here, lane % BLOCK) & kin);
                    }
                    for other in bits(found) {
                        sieves.add(&own.faces[first * BLOCK + lane], &far.faces[second * BLOCK + other], alone);
                        if sieves.is_full() {
                            self.empty(&mut sieves, simd, output);
                        }
                    }
                }
            }
        });
        self.empty(&mut sieves, simd, output);
    }

    #[inline(never)]
    fn empty(&self, sieves: &mut Sieves, simd: Simd, found: &mut Found) {
        let paths = [(self.parties[0], Vector::zeros()), (self.parties[1], self.between)]
            .map(|(party, origin)| Paths::new(origin, &party.group.positions, &party.state.motion));
        sieves.0.sift(&paths, self.distance, simd).for_each(|four| self.test(four, found));
        sieves.2.sift(&paths, self.distance, simd).for_each(|four| self.test(four, found));
        sieves.1.sift(&paths, self.distance, simd).for_each(|four| self.test(four, found));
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
    fn test<const OWN: usize>(&self, four: &Four<OWN>, Found { links, near }: &mut Found) {
        if self.is_alone() && !self.parties[0].state.sources.is_empty() {
            // The two lips of a tear are at the same place in the material, and neither is on any side of the other.
            let rest = self.each(four, |party, vertex| party.state.rest[vertex]);
            if rest[..OWN].iter().any(|place| rest[OWN..].contains(place)) {
                return;
            }
        }
        near.push(Near { own: OWN as u8, vertices: four.vertices });
        let places = self.places(four);
        let patch = Four::<OWN>::patch(places);
        if !patch.is_some_and(|patch| self.over_patch(four, &patch, links)) && four.has_rim {
            self.at_rim(four, places, links);
        }
    }

    /// Says whether that has settled the matter.
    #[inline(always)]
    fn over_patch<const OWN: usize>(&self, four: &Four<OWN>, patch: &Patch, links: &mut Vec<Link>) -> bool {
        let (side, gap) = (patch.height.sign(), patch.height.abs() - self.distance);
        let now = Four::<OWN>::shares(patch, Vector::zeros());
        let (ways, doubt) = self.ways(four, Four::<OWN>::weights(patch.duals.map(|dual| dual.dot(&patch.point))));
        let closing = ways.map(|way| (-side * way.dot(&patch.normal)).max(0.0));
        if gap >= closing[0].max(closing[1]).max(closing[2]) + doubt {
            return true;
        }
        let lands = |way: usize| {
            let time = if closing[way] > gap.max(0.0) { gap.max(0.0) / closing[way] } else { 1.0 };
            (gap < closing[way] + doubt).then(|| Four::<OWN>::shares(patch, ways[way] * time)).flatten()
        };
        let is_clear = gap > -SUNK * self.distance;
        let landing = || (0..if is_clear { 3 } else { 0 }).find_map(lands);
        let Some(shares) = now.filter(|_| gap < doubt).or_else(landing).or(now) else { return false };
        self.add(four, Four::<OWN>::weights(shares), patch.normal * side, side * patch.height, links);
        true
    }

    #[inline(always)]
    fn at_rim<const OWN: usize>(&self, four: &Four<OWN>, places: [Vector; 4], links: &mut Vec<Link>) {
        let [point, first, second] = Four::<OWN>::spans(places);
        let start = Four::<OWN>::nearest([point, first, second]);
        let (ways, doubt) = self.ways(four, Four::<OWN>::weights(start.0));
        let (reach, length) = (self.distance + doubt, start.1.norm());
        for way in ways.into_iter().filter(|way| length * (length - reach) < (-way.dot(&start.1)).max(0.0)) {
            let ((mut shares, mut line), mut time) = (start, 0.0);
            let nears =
                way.dot(&line) < (self.distance - length).min(0.0) * length && way.norm() > SUNK * self.distance;
            for _ in 0..if nears { 2 } else { 0 } {
                time = (time - line.dot(&way) / way.norm_squared()).clamp(0.0, 1.0);
                (shares, line) = Four::<OWN>::nearest([point + way * time, first, second]);
            }
            // A path that runs into the rim is stopped where it is headed now.
            (shares, line) =
                if line.norm() < (1.0 - SUNK) * self.distance.min(length) { start } else { (shares, line) };
            if let Some(normal) = line.try_normalize(0.0).filter(|_| line.norm() < reach || line == start.1) {
                let height = normal.dot(&(point - first * shares[0] - second * shares[1]));
                return self.add(four, Four::<OWN>::weights(shares), normal, height, links);
            }
        }
    }

    fn add<const OWN: usize>(
        &self,
        four: &Four<OWN>,
        weights: [f32; 4],
        normal: Vector,
        height: f32,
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
        if free < super::rigid::LEAST_FREE || distance < 0.1 * self.distance {
            return;
        }
        if distance < self.distance {
            // The tests that led here took the whole thickness. Points this near in the material also share their
            // fate: whatever stops or surprises one does nearly the same to the other.
            let ((ways, doubt), share) = (self.ways(four, weights), distance / self.distance);
            let [free, first, second] = ways.map(|way| (-way.dot(&normal)).max(0.0));
            if height - distance > free.max(share * first.max(second)) + share * doubt {
                return;
            }
        }
        let side = Side::Group { index: self.parties[1].index, own: OWN as u8 };
        let key = four.key(self.parties[1].index);
        let mut link = link(key, side, [normal, Vector::zeros()], height - distance, self.distance);
        (link.particles, link.weights, link.friction) = (four.vertices, weights, self.friction);
        // Tangled links contradict each other. They are only ever eased, or they would pump energy in.
        inherit(&mut link, self.cache.find(key), 0.0, self.step);
        link.slack = link.slack.max(-link.gap - link.tolerance);
        links.push(link);
    }
}
