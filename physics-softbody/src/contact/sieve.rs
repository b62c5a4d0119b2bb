//! Throws out, in lanes, the pairs of features that cannot meet in a step. Most of those whose boxes overlap cannot.
//!
//! Any plane that keeps two features apart all through the step proves it. The one that is tried lies across a guess at
//! the shortest line between them.

use physics_core::internal::lanes::prelude::*;
use physics_core::{Simd, Vector};

use super::Motion;
use super::four::Four;
use super::surface::Face;

const CAPACITY: usize = 128;
/// The most that one pair of faces adds to a sieve.
const MOST_OF_A_PAIR: usize = 9;

/// For vertices against faces, edges against edges, and faces against vertices.
#[derive(Default)]
pub struct Sieves(pub Sieve<1>, pub Sieve<2>, pub Sieve<3>);

/// Two features that a search could not keep apart. The first `own` vertices are the first party's.
#[derive(Clone, Copy, Debug)]
pub struct Near {
    pub own: u8,
    pub vertices: [u32; 4],
}

impl Sieves {
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.0.is_full() | self.1.is_full() | self.2.is_full()
    }

    /// No sieve may be full.
    #[inline(always)]
    pub fn add_near(&mut self, Near { own, vertices }: Near) {
        let (ids, has_rim) = ([0; 2], false);
        match own {
            1 => self.0.add_if(true, Four { ids, vertices, has_rim }),
            2 => self.1.add_if(true, Four { ids, vertices, has_rim }),
            _ => self.2.add_if(true, Four { ids, vertices, has_rim }),
        }
    }

    /// Adds the features that two faces stand for, but none that share a vertex if they are of `one_body`. No sieve
    /// may be full.
    #[inline(always)]
    pub fn add(&mut self, own: &Face, far: &Face, one_body: bool) {
        let ([a, b, c], [d, e, f]) = (own.corners, far.corners);
        for corner in 0..3 {
            let (near, other) = (own.corners[corner], far.corners[corner]);
            let four = Four { ids: [near, far.id], vertices: [near, d, e, f], has_rim: true };
            self.0.add_if(own.owns_vertex(corner) & far.is_triangle() & !(one_body & four.is_joined()), four);
            let four = Four { ids: [own.id, other], vertices: [a, b, c, other], has_rim: true };
            self.2.add_if(far.owns_vertex(corner) & own.is_triangle() & !(one_body & four.is_joined()), four);
        }
        let has_rim = !own.is_triangle() & !far.is_triangle();
        for (id, [a, b]) in own.edges() {
            for (other, [c, d]) in far.edges() {
                let four = Four { ids: [id, other], vertices: [a, b, c, d], has_rim };
                self.1.add_if(!(one_body & four.is_joined()), four);
            }
        }
    }
}

/// One party's vertices, and where they are headed.
pub struct Paths<'a> {
    origin: Vector,
    common: Vector,
    positions: &'a [Vector],
    travel: &'a [Vector],
    doubt: &'a [f32],
    /// Whether these are the paths that were taken, so that there is no doubt, and none is stopped.
    is_taken: bool,
}

impl<'a> Paths<'a> {
    pub fn new(origin: Vector, positions: &'a [Vector], motion: &'a Motion) -> Self {
        Self { origin, common: motion.common, positions, travel: &motion.travel, doubt: &motion.doubt, is_taken: false }
    }

    pub fn taken(origin: Vector, motion: &'a Motion) -> Self {
        Self { travel: &motion.trail, is_taken: true, ..Self::new(origin, &motion.start, motion) }
    }
}

pub struct Sieve<const OWN: usize> {
    fours: [Four<OWN>; CAPACITY],
    len: usize,
}

impl<const OWN: usize> Default for Sieve<OWN> {
    fn default() -> Self {
        Self { fours: [Four::default(); CAPACITY], len: 0 }
    }
}

impl<const OWN: usize> Sieve<OWN> {
    #[inline(always)]
    fn is_full(&self) -> bool {
        self.len + MOST_OF_A_PAIR >= CAPACITY
    }

    /// A branch here would often be mispredicted.
    #[inline(always)]
    fn add_if(&mut self, wanted: bool, four: Four<OWN>) {
        self.fours[self.len % CAPACITY] = four;
        self.len += usize::from(wanted);
    }

    /// Empties the sieve, and gives those that may come within `distance` m.
    pub fn sift(&mut self, paths: &[Paths<'_>; 2], distance: f32, simd: Simd) -> impl Iterator<Item = &Four<OWN>> {
        let (len, mut near) = (std::mem::take(&mut self.len), 0u128);
        in_lanes!(simd, token => {
            for (block, first) in self.fours.as_chunks().0.iter().zip((0..len).step_by(BLOCK)) {
                for lanes in Lanes::covering(token, len - first) {
                    let found = least_gap(lanes, block, paths).simd_lt(lanes.splat(distance)).to_bitmask();
                    near |= u128::from(found) << (first + lanes.first());
                }
            }
        });
        near &= (1 << len) - 1;
        let fours = &self.fours;
        std::iter::from_fn(move || {
            let four = fours.get(near.trailing_zeros() as usize)?;
            near &= near - 1;
            Some(four)
        })
    }
}

/// No more than the least distance in the step, whether both parties move freely or either is stopped.
#[inline(always)]
fn least_gap<S: Token, const OWN: usize>(
    lanes: Lanes<S>,
    fours: &[Four<OWN>; BLOCK],
    paths: &[Paths<'_>; 2],
) -> Wide<S> {
    let (mut places, mut travel, mut doubt) = ([lanes.zeros(); 4], [lanes.zeros(); 4], [lanes.splat(0.0); 4]);
    for corner in 0..4 {
        let paths = &paths[usize::from(corner >= OWN)];
        let record = lanes.gather(
            #[inline(always)]
            |lane| {
                let vertex = fours[lane].vertices[corner] as usize;
                let at = paths.positions[vertex];
                [at.x, at.y, at.z, paths.doubt[vertex]]
            },
        );
        (places[corner], doubt[corner]) = (V3::of(record) + splat(lanes, paths.origin), record[3]);
        travel[corner] = V3::of(lanes.gather(
            #[inline(always)]
            |lane| paths.travel[fours[lane].vertices[corner] as usize].push(0.0).into(),
        ));
    }
    let line = short_line::<S, OWN>(lanes, Four::<OWN>::spans(places));
    let normal = line.scaled(lanes.inverse(line.norm()));
    // How far each party reaches towards the other: now, and after its free travel.
    let [mut now, mut later] = [[lanes.splat(f32::NEG_INFINITY); 2]; 2];
    for corner in 0..4 {
        let (party, toward) = if corner < OWN { (0, -normal) } else { (1, normal) };
        let reach =
            toward.dot(places[corner] - places[0]) + if paths[0].is_taken { lanes.splat(0.0) } else { doubt[corner] };
        now[party] = lanes.max(reach, now[party]);
        later[party] = lanes.max(reach + toward.dot(travel[corner]), later[party]);
    }
    if paths[0].is_taken {
        return -lanes.max(now[0] + now[1], later[0] + later[1]);
    }
    let stopped =
        [now[0] - normal.dot(splat(lanes, paths[0].common)), now[1] + normal.dot(splat(lanes, paths[1].common))];
    let one_stopped = lanes.max(stopped[0] + later[1], later[0] + stopped[1]);
    -lanes.max(lanes.max(now[0] + now[1], later[0] + later[1]), one_stopped)
}

/// From a place on the patch to the point. It is the shortest line, except at some corners.
#[inline(always)]
fn short_line<S: Token, const OWN: usize>(lanes: Lanes<S>, [point, first, second]: [V3<S>; 3]) -> V3<S> {
    let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
    let (aa, bb, ab) = (first.dot(first), second.dot(second), first.dot(second));
    let (along_first, along_second) = (point.dot(first), point.dot(second));
    let inverse = lanes.inverse(aa * bb - ab * ab);
    let guess = (bb * along_first - ab * along_second) * inverse;
    let t = lanes.clamp((along_second - ab * lanes.clamp(guess, zero, one)) * lanes.inverse(bb), zero, one);
    let s = lanes.clamp((along_first - ab * t) * lanes.inverse(aa), zero, one);
    let line = point - first.scaled(s) - second.scaled(t);
    if OWN == 2 {
        return line;
    }
    // A triangle is the half of that parallelogram that ends at its diagonal.
    let (from, diagonal) = (point - first, second - first);
    let share = lanes.clamp(from.dot(diagonal) * lanes.inverse(diagonal.dot(diagonal)), zero, one);
    (from - diagonal.scaled(share)).or((s + t).simd_gt(one), line)
}

#[inline(always)]
fn splat<S: Token>(lanes: Lanes<S>, vector: Vector) -> V3<S> {
    V3([lanes.splat(vector.x), lanes.splat(vector.y), lanes.splat(vector.z)])
}
