//! Finding where soft bodies have come through each other or themselves, along the paths that they took.
//!
//! A pair of features is followed by conservative advancement (Mirtich 1996): it cannot meet before a corner reaches
//! the plane across its shortest line. Only those pairs are followed that the search before the step has not ruled out.

use physics_core::internal::lanes::prelude::*;
use physics_core::math::offset;
use physics_core::{Simd, Vector};

use super::four::Four;
use super::sieve::{Near, Paths, Sieves};
use super::surface::{NEARNESS, bits};
use super::{Bounds, Party};

/// Features have met once they are nearer than this share of the distance at which they rest.
pub const MEETING: f32 = 0.1;
/// They are put back this share of it apart.
pub const PARTING: f32 = 0.25;
/// What starts nearer than that has met once this share of its distance is left.
pub const CLOSING: f32 = 0.9;
/// What starts nearer than this, in m, is on no side.
pub const TOUCHING: f32 = 1e-6;
/// A pair that has not been ruled out after this many advances counts as met.
pub const ADVANCES: usize = 48;

/// Two features that have met. At the end of the step, the weighted sum of the vertices belongs at least `distance` m
/// along the normal.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    /// Each is a soft body's index and one of its vertices.
    pub vertices: [[u32; 2]; 4],
    pub weights: [f32; 4],
    pub normal: Vector,
    pub distance: f32,
}

/// Two bodies, or one twice.
pub struct Retrace<'a> {
    pub parties: [Party<'a>; 2],
}

impl Retrace<'_> {
    fn is_alone(&self) -> bool {
        self.parties[0].index == self.parties[1].index
    }

    /// From the first's origin to the second's.
    fn between(&self) -> Vector {
        offset(self.parties[0].group.origin, self.parties[1].group.origin)
    }

    /// Adds the crossings among the features that were `near` before the step to `found`.
    pub fn among_near(&self, near: &[Near], found: &mut Vec<Crossing>, simd: Simd) {
        let mut sieves = Sieves::default();
        for &near in near {
            sieves.add_near(near);
            if sieves.is_full() {
                self.empty(&mut sieves, simd, found);
            }
        }
        self.empty(&mut sieves, simd, found);
    }

    /// Adds those of the stray faces, once the surfaces have been fitted to the paths. If the `facings` have been found
    /// for those too, flat neighbours are passed over. `pairs` is storage.
    pub fn of_strays(&self, facings: bool, found: &mut Vec<Crossing>, pairs: &mut Vec<[usize; 2]>, simd: Simd) {
        let ([own, far], alone, between) = (self.parties.map(|party| party.state), self.is_alone(), self.between());
        let shift = Bounds::between(-between, -between).swept(own.motion.common - far.motion.common);
        let back = Bounds { low: shift.high.map(|x| -x), high: shift.low.map(|x| -x) };
        let (own, far, mut sieves) = (&own.surface, &far.surface, Sieves::default());
        pairs.clear();
        match alone {
            true => own.pair_within(None, pairs),
            false => own.pair_with(far, &shift, pairs),
        }
        in_lanes!(simd, token => {
            for &[first, second] in pairs.iter() {
                let (here, there) = (&own.leaves[first], &far.leaves[second]);
                let any = if there.strays != 0 { !0 } else { here.strays };
                if any == 0 {
                    continue;
                }
                let kin = if facings { here.kin(second) } else { &[0; BLOCK] };
                for lane in bits(any & here.overlapping(token, &far.leaf_bounds(second).plus(back))) {
                    let mut others = if here.strays >> lane & 1 == 1 { !0 } else { there.strays };
                    others &= there.overlapping(token, &here.bounds_of(lane % BLOCK).plus(shift));
                    if alone && first == second {
                        others &= !1 << lane;
                    }
                    let kin = u32::from(kin[lane % BLOCK]);
                    if others & kin != 0 {
                        others &= !(there.alike(token, here, lane % BLOCK) & kin);
                    }
                    for other in bits(others) {
                        sieves.add(&own.faces[first * BLOCK + lane], &far.faces[second * BLOCK + other], alone);
                        if sieves.is_full() {
                            self.empty(&mut sieves, simd, found);
                        }
                    }
                }
            }
        });
        self.empty(&mut sieves, simd, found);
    }

    #[inline(never)]
    fn empty(&self, sieves: &mut Sieves, simd: Simd, found: &mut Vec<Crossing>) {
        let [own, far] = self.parties.map(|party| party.state);
        let paths = [Paths::taken(Vector::zeros(), &own.motion), Paths::taken(self.between(), &far.motion)];
        let distance = own.radius() + far.radius();
        let near = MEETING * distance;
        found.extend(sieves.0.sift(&paths, near, simd).filter_map(|four| self.follow(four, distance)));
        found.extend(sieves.2.sift(&paths, near, simd).filter_map(|four| self.follow(four, distance)));
        found.extend(sieves.1.sift(&paths, near, simd).filter_map(|four| self.follow(four, distance)));
    }

    fn follow<const OWN: usize>(&self, four: &Four<OWN>, mut distance: f32) -> Option<Crossing> {
        let corners: [_; 4] =
            std::array::from_fn(|at| (&self.parties[usize::from(at >= OWN)], four.vertices[at] as usize));
        let mut starts = corners.map(|(party, vertex)| party.state.motion.start[vertex]);
        starts[OWN..].iter_mut().for_each(|start| *start += self.between());
        let trails = corners.map(|(party, vertex)| party.state.motion.trail[vertex]);
        let (starts, trails) = (starts.map(|start| start - starts[0]), trails.map(|trail| trail - trails[0]));
        let (mut shares, mut line) = Four::<OWN>::nearest(Four::<OWN>::spans(starts));
        if self.is_alone() {
            let rests = corners.map(|(party, vertex)| party.state.rest[vertex]);
            let apart = NEARNESS * Four::<OWN>::nearest(Four::<OWN>::spans(rests)).1.norm();
            // The two lips of a tear are at the same place in the material, and neither is on any side of the other.
            distance = Some(distance.min(apart)).filter(|&apart| apart > 0.01 * distance)?;
        }
        let least = Some((MEETING * distance).min(CLOSING * line.norm())).filter(|&least| least > TOUCHING)?;
        let (mut time, mut places, mut normal) = (0.0, starts, line.normalize());
        for _ in 0..ADVANCES {
            let (mut clear, mut fastest) = (f32::MAX, 0.0f32);
            for (near, far) in (0..OWN).flat_map(|near| (OWN..4).map(move |far| (near, far))) {
                let (gap, way) = (normal.dot(&(places[near] - places[far])), trails[near] - trails[far]);
                clear = clear.min((gap - least / 2.0) / (-normal.dot(&way)).max(1e-20));
                fastest = fastest.max(way.norm_squared());
            }
            time += clear.max((line.norm() - least / 2.0) / fastest.sqrt());
            let is_last = time >= 1.0;
            places = std::array::from_fn(|at| starts[at] + trails[at] * time.min(1.0));
            (shares, line) = Four::<OWN>::nearest(Four::<OWN>::spans(places));
            normal = line.try_normalize(TOUCHING / 4.0).unwrap_or(normal);
            if line.norm() < least {
                break;
            } else if is_last {
                return None;
            }
        }
        let vertices = corners.map(|(party, vertex)| [party.index, vertex as u32]);
        Some(Crossing { vertices, weights: Four::<OWN>::weights(shares), normal, distance: PARTING * distance })
    }
}
