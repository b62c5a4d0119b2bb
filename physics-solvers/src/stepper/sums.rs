//! Adding up what the judged patches of an island have come to.

use physics_constraints::batch::PatchBlock;
use physics_constraints::lanes::prelude::*;
use physics_core::Simd;

use super::errors::Errors;

/// The parts of [`Errors`] that patches make, in quads that one instruction takes.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    /// `contacts`, `bend`, `sag`, and the largest impulse.
    worst: Quad,
    /// `pressing`, `sinking`, `sunk` and `rising`.
    totals: Quad,
    /// The impulses on immovable things.
    borne: f32,
}

impl Sums {
    /// Adds each patch of a block to the one of `sums` that is the `place_of` its movable body's slot. Those slots start at
    /// `first`. After an exact solve, a patch's give is what it would be `yielding` so many s.
    #[inline(always)]
    pub fn add_block(
        simd: Simd,
        block: &PatchBlock,
        (first, yielding): (usize, Option<f32>),
        sums: &mut [Self],
        place_of: impl Fn(usize) -> usize,
    ) {
        let own = Self::of_lanes(simd, block, yielding);
        for lane in 0..block.len().min(BLOCK) {
            let ([a, b], [worst, totals]) = (block.ends.slots.of(lane), own[lane]);
            let sum = &mut sums[place_of(a.max(b))];
            *sum = sum.with(Self { worst, totals, borne: totals[0] * f32::from(a.min(b) < first) });
        }
    }

    #[inline(always)]
    fn of_lanes(simd: Simd, block: &PatchBlock, yielding: Option<f32>) -> [[Quad; 2]; BLOCK] {
        let mut own = [[[0.0; 4]; 2]; BLOCK];
        in_lanes!(simd, token => for lanes in Lanes::covering(token, block.len()) {
            let (zero, tolerance) = (lanes.splat(0.0), lanes.load(&block.tolerance));
            let load = lanes.max(lanes.load(&block.total[2]), zero);
            let (mut give, mut sag) = (lanes.load(&block.give), zero);
            if let Some(yielding) = yielding {
                give = load * lanes.load(&block.response[0]) * yielding / tolerance;
                sag = give;
            }
            let mut worst = [lanes.load(&block.error), if block.follows { lanes.load(&block.bend) } else { zero }, sag, load];
            for error in &mut worst {
                // What is not a number counts as infinite.
                *error = lanes.min(*error, lanes.splat(f32::INFINITY));
            }
            let totals = [load, load * give, load * give * tolerance, load * lanes.load(&block.easing)];
            lanes.scatter(worst, #[inline(always)] |lane, quad| own[lane][0] = quad);
            lanes.scatter(totals, #[inline(always)] |lane, quad| own[lane][1] = quad);
        });
        own
    }

    #[inline(always)]
    pub fn with(self, Self { worst, totals, borne }: Self) -> Self {
        Self {
            worst: std::array::from_fn(
                |index| if worst[index] > self.worst[index] { worst[index] } else { self.worst[index] },
            ),
            totals: std::array::from_fn(|index| self.totals[index] + totals[index]),
            borne: self.borne + borne,
        }
    }

    pub fn write(&self, errors: &mut Errors) {
        [errors.contacts, errors.bend, errors.sag, errors.bearing[1]] = self.worst;
        [errors.pressing, errors.sinking, errors.sunk, errors.rising] = self.totals;
        errors.bearing[0] = self.borne;
    }
}
