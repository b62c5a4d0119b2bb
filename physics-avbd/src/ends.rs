//! Where constraints and vertices meet: each constraint writes what it does to each of its ends, and each vertex adds up
//! the ends that are its own. So no two threads write to one place, and every sum has a fixed order.

use physics_solvers::Vector;
use physics_solvers::blocks::prelude::*;
use physics_solvers::blocks::vector;
use physics_solvers::nalgebra::Matrix3;

use crate::algebra::Hessian;

/// A set of colours, as bits. Colours that are [`PALETTE`] apart share one, which only costs idle work.
pub type Colours = u64;
/// How many colours have a bit of their own.
pub const PALETTE: u32 = 63;
/// The last bit marks the ends of [anchors](crate::islands).
pub const ANCHORS: Colours = 1 << PALETTE;

/// One end of each constraint in a block. A particle uses only the linear parts, which come first.
#[derive(Clone, Default)]
#[repr(align(64))]
pub struct End {
    /// The impulse over a substep, and its moment about the centre of mass.
    impulse: [[Quad; BLOCK]; 2],
    /// `Σ ρ JᵀJ` over the constraint's rows.
    hessian: [[Quad; BLOCK]; 6],
    /// Those of its vertices.
    pub colours: Colours,
}

/// Names one lane of one [`End`]: the end's index times [`BLOCK`], plus the lane.
pub type Place = u32;

impl End {
    /// The impulse at one `place`, and the part of the Hessian that goes with it.
    #[inline]
    pub fn linear_parts(ends: &[Self], place: Place) -> (Vector, Matrix3<f32>) {
        let (end, lane) = (&ends[place as usize / BLOCK], place as usize % BLOCK);
        let ([xx, yy, zz, _], [xy, xz, yz, _]) = (end.hessian[0][lane], end.hessian[1][lane]);
        (vector(end.impulse[0][lane]), Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz))
    }

    #[inline(always)]
    pub fn set_impulse<S: Token>(&mut self, lanes: Lanes<S>, linear: V3<S>) {
        put(lanes, &mut self.impulse[0], linear, lanes.splat(0.0));
    }

    #[inline(always)]
    pub fn set_wrench<S: Token>(&mut self, lanes: Lanes<S>, linear: V3<S>, angular: V3<S>) {
        self.set_impulse(lanes, linear);
        put(lanes, &mut self.impulse[1], angular, lanes.splat(0.0));
    }

    #[inline(always)]
    pub fn set_linear_hessian<S: Token>(&mut self, lanes: Lanes<S>, linear: Sym3<S>) {
        put(lanes, &mut self.hessian[0], linear.diagonal(), lanes.splat(0.0));
        put(lanes, &mut self.hessian[1], linear.beside(), lanes.splat(0.0));
    }

    #[inline(always)]
    pub fn set_hessian<S: Token>(&mut self, lanes: Lanes<S>, Hessian { linear, coupling, angular }: Hessian<S>) {
        let (vectors, [x, y, z]) = (
            [linear.diagonal(), linear.beside(), coupling[0], coupling[1], coupling[2], angular.diagonal()],
            angular.beside().0,
        );
        let numbers = [x, y, z, x, y, z];
        for part in 0..6 {
            put(lanes, &mut self.hessian[part], vectors[part], numbers[part]);
        }
    }
}

#[inline(always)]
fn put<S: Token>(lanes: Lanes<S>, quads: &mut [Quad; BLOCK], vector: V3<S>, number: Wide<S>) {
    lanes.scatter(
        vector.and(number),
        #[inline(always)]
        |lane, quad| quads[lane] = quad,
    );
}

/// The ends of a block of vertices.
#[derive(Clone, Copy)]
pub struct Incident<'a> {
    pub ends: &'a [End],
    pub places: &'a [Place],
    /// By lane: the first of the vertex's `places`, and the one after its last.
    pub ranges: &'a [[u32; 2]; BLOCK],
}

impl Incident<'_> {
    /// The sum of the impulses, and if `Q` is 2 that of their moments.
    #[inline(always)]
    pub fn impulse<S: Token, const Q: usize>(self, lanes: Lanes<S>) -> [V3<S>; 2] {
        let sums: [_; Q] = self.sum(lanes, |end| &end.impulse);
        [V3::of(sums[0]), if Q == 2 { V3::of(sums[Q - 1]) } else { lanes.zeros() }]
    }

    #[inline(always)]
    pub fn linear_hessian<S: Token>(self, lanes: Lanes<S>) -> Sym3<S> {
        let [diagonal, beside] = self.sum(lanes, |end| &end.hessian);
        Sym3::new(V3::of(diagonal), V3::of(beside))
    }

    #[inline(always)]
    pub fn hessian<S: Token>(self, lanes: Lanes<S>) -> Hessian<S> {
        let [diagonal, beside, x, y, z, turning] = self.sum(lanes, |end| &end.hessian);
        Hessian {
            linear: Sym3::new(V3::of(diagonal), V3::of(beside)),
            coupling: [V3::of(x), V3::of(y), V3::of(z)],
            angular: Sym3::new(V3::of(turning), V3([diagonal[3], beside[3], x[3]])),
        }
    }

    /// The sums of the first `Q` of some `parts`.
    #[inline(always)]
    fn sum<S: Token, const Q: usize>(
        self,
        lanes: Lanes<S>,
        parts: impl Fn(&End) -> &[[Quad; BLOCK]],
    ) -> [[Wide<S>; 4]; Q] {
        let mut sums = [[[0.0; 4]; Q]; BLOCK];
        for lane in lanes.first()..lanes.first() + Lanes::<S>::WIDTH {
            let ([first, last], mut sum) = (self.ranges[lane], [[0.0; 4]; Q]);
            for &place in &self.places[first as usize..last as usize] {
                let parts = parts(&self.ends[place as usize / BLOCK]);
                for part in 0..Q {
                    let ([a, b, c, d], [x, y, z, w]) = (sum[part], parts[part][place as usize % BLOCK]);
                    sum[part] = [a + x, b + y, c + z, d + w];
                }
            }
            sums[lane] = sum;
        }
        let mut registers = [[lanes.splat(0.0); 4]; Q];
        for part in 0..Q {
            registers[part] = lanes.gather(
                #[inline(always)]
                |lane| sums[lane][part],
            );
        }
        registers
    }
}
