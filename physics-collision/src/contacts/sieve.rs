//! Ruling out pairs that are apart, sixteen at a time, by the boxes round their shapes.
//!
//! Most pairs have no patch, and need only a new bound on their distance. The test of separating axes for two oriented
//! boxes (Gottschalk, Lin and Manocha 1996) gives one with no branch. Along an axis `L`, the gap is `|t · L| − ρ_a − ρ_b`,
//! where `t` lies between the centres and `ρ` is how far a box reaches.

use glamx::Vec3A;
use physics_core::internal::Span;
use physics_core::internal::lanes::prefetch;
use physics_core::internal::lanes::prelude::*;
use physics_core::math::offset;

use super::narrow::{Narrow, patch_margin};
use super::recycling::Watch;
use super::{Pair, Role};

/// Is added to each cosine between two boxes' axes, which covers all rounding.
const ROUNDING: f32 = 1e-5;

/// What the test reads of one pair. Vectors are in the world's axes.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct Boxes {
    /// From the first origin to the second, and then the gap in m that the boxes must keep.
    between: Quad,
    /// How far the second would travel against the first, and then the gap in m that slack does not count.
    travel: Quad,
    rotations: [Quad; 2],
    /// Half of each box.
    halves: [Quad; 2],
}

impl Narrow<'_> {
    /// Gives new slack to those of the `apart` pairs that cannot meet in this step, and tells `passes` of each
    /// place whether it is one.
    #[inline(never)]
    pub fn sieve(
        &self,
        (group, apart): (&[u32], &[u8]),
        (watches, pairs): (&mut Span<'_, Watch>, &Span<'_, Pair>),
        mut passes: impl FnMut(u8, bool),
    ) {
        let (mut boxes, mut slacks) = ([Boxes::default(); BLOCK], Column::default());
        let pair_at = |turn: usize| apart.get(turn).map(|&place| &pairs[group[usize::from(place)]]);
        (0..BLOCK).filter_map(pair_at).for_each(|pair| prefetch(pair));
        for (first, places) in (0..).step_by(BLOCK).zip(apart.chunks(BLOCK)) {
            for (lane, boxes) in boxes.iter_mut().enumerate().take(places.len()) {
                pair_at(first + lane + BLOCK).into_iter().for_each(|pair| prefetch(pair));
                if let Some(later) = pair_at(first + lane + BLOCK / 2) {
                    later.colliders.into_iter().for_each(|collider| self.colliders.prefetch(collider));
                }
                *boxes = self.boxes_of(&pairs[group[usize::from(places[lane])]]);
            }
            in_lanes!(self.simd, token => for lanes in Lanes::covering(token, places.len()) {
                lanes.store(&mut slacks, slack(lanes, &boxes));
            });
            for (&place, slack) in places.iter().zip(slacks.0) {
                watches[group[usize::from(place)]].slack = slack;
                passes(place, slack > 0.0);
            }
        }
    }

    #[inline(always)]
    fn boxes_of(&self, pair: &Pair) -> Boxes {
        let mut room = [None; 2];
        let [a, b] = self.motions.of(pair.bodies, &mut room);
        let [first, second] = pair.colliders.map(|collider| self.colliders.placed(collider));
        let halves = [first.shape.rounded_box(), second.shape.rounded_box()];
        let (margin, radii) = (patch_margin(pair.size), halves[0][3] + halves[1][3]);
        let extra = (a.speeds.w * pair.swings[0] + b.speeds.w * pair.swings[1]) * self.step + self.fall;
        let is_plain = (pair.role == Role::Solid) & !pair.touching & (a.is_moving | b.is_moving);
        let stays = is_plain & self.colliders.boxes_overlap(pair.colliders[0], pair.colliders[1]);
        let [x, y, z] = offset(first.pose.position, second.pose.position).into();
        Boxes {
            between: [x, y, z, [f32::MAX, radii + margin + extra][usize::from(stays)]],
            travel: (Vec3A::from_vec4(b.speeds - a.speeds) * self.step).extend(radii + 0.5 * margin).into(),
            rotations: [first.pose.rotation.coords.into(), second.pose.rotation.coords.into()],
            halves,
        }
    }
}

/// How much farther the surfaces may move before they could meet, in m, or zero if they may in this step.
#[inline(always)]
fn slack<S: Token>(lanes: Lanes<S>, boxes: &[Boxes; BLOCK]) -> Wide<S> {
    macro_rules! gather {
        ($($part:tt)+) => { lanes.gather(#[inline(always)] |lane| boxes[lane].$($part)+) };
    }
    let (between, travel, back) = (gather!(between), gather!(travel), Quat::<S>::of(gather!(rotations[0])).inverse());
    // From here on all is in the first box's axes.
    let axes = (back * Quat::of(gather!(rotations[1]))).axes();
    let start = back.rotate(V3::of(between));
    let end = start + back.rotate(V3::of(travel));
    let (V3(own), V3(theirs)) = (V3::<S>::of(gather!(halves[0])), V3::<S>::of(gather!(halves[1])));
    let mut cosines = axes;
    for axis in &mut cosines {
        axis.0 = [axis.0[0].abs() + ROUNDING, axis.0[1].abs() + ROUNDING, axis.0[2].abs() + ROUNDING];
    }

    let mut gaps = Gaps { lanes, now: lanes.splat(f32::MIN), throughout: lanes.splat(f32::MIN) };
    let one = lanes.splat(1.0);
    for i in 0..3 {
        let across = V3::<S>([cosines[0].0[i], cosines[1].0[i], cosines[2].0[i]]);
        gaps.offer([start.0[i], end.0[i]], own[i] + across.dot(V3(theirs)), one);
        gaps.offer([start.dot(axes[i]), end.dot(axes[i])], theirs[i] + cosines[i].dot(V3(own)), one);
    }
    for j in 0..3 {
        let (heights, j1, j2) = ([axes[j].cross(start), axes[j].cross(end)], (j + 1) % 3, (j + 2) % 3);
        for i in 0..3 {
            let (i1, i2) = ((i + 1) % 3, (i + 2) % 3);
            let reach = (own[i1] * cosines[j].0[i2] + own[i2] * cosines[j].0[i1])
                + (theirs[j1] * cosines[j2].0[i] + theirs[j2] * cosines[j1].0[i]);
            // The axis is as long as the sine between the two edges. This tangent to the root of its square is never less.
            let longest = (cosines[j].0[i1] * cosines[j].0[i1] + cosines[j].0[i2] * cosines[j].0[i2]) * 0.625 + 0.4;
            gaps.offer([heights[0].0[i], heights[1].0[i]], reach, one / longest);
        }
    }
    let doubt = (start.0[0].abs() + start.0[1].abs() + start.0[2].abs()) * ROUNDING;
    lanes.only(gaps.throughout.simd_gt(between[3] + doubt), gaps.now - (travel[3] + doubt))
}

/// The widest gaps along any axis so far, in m.
struct Gaps<S: Token> {
    lanes: Lanes<S>,
    now: Wide<S>,
    throughout: Wide<S>,
}

impl<S: Token> Gaps<S> {
    /// Takes an axis, by the heights of the second centre at both ends of the step, the boxes' reach, and one over its length.
    #[inline(always)]
    fn offer(&mut self, [start, end]: [Wide<S>; 2], reach: Wide<S>, scale: Wide<S>) {
        let lanes = self.lanes;
        let least = lanes.max(lanes.min(start, end), -lanes.max(start, end));
        self.now = lanes.max((start.abs() - reach) * scale, self.now);
        self.throughout = lanes.max((least - reach) * scale, self.throughout);
    }
}

#[cfg(test)]
mod tests {
    use physics_core::math::rotation_by;
    use physics_core::{LocalPose, Simd, Vector};

    use super::*;
    use crate::Shape;
    use crate::internal::{Manifold, collide};

    #[test]
    fn passes_most_boxes_that_miss_each_other_and_none_that_meet() {
        let mut state = 1u32;
        let mut draw = |low: f32, high: f32| {
            Vector::from_fn(|_, _| {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                low + (high - low) * (state >> 8) as f32 / (1 << 24) as f32
            })
        };
        let (mut missing, mut passed) = (0, 0);
        for round in 0..3000 {
            let (halves, between, travel) = ([draw(0.01, 0.5), draw(0.01, 0.5)], draw(-1.0, 1.0), draw(-0.3, 0.3));
            // Every third pair has edges that are all but parallel.
            let first = rotation_by(draw(-2.0, 2.0));
            let second = rotation_by(draw(-2.0, 2.0) * if round % 3 == 0 { 1e-4 } else { 1.0 }) * first;
            let quad = |vector: Vector| vector.push(0.0).into();
            let rotations = [first, second].map(|rotation| rotation.coords.into());
            let boxes =
                [Boxes { between: quad(between), travel: quad(travel), rotations, halves: halves.map(quad) }; BLOCK];
            let slack = in_lanes!(Simd::Baseline, token => slack(Lanes::first_of(token), &boxes).as_slice()[0]);

            let [a, b] = halves.map(|half| Shape::cuboid(2.0 * half).unwrap());
            let gap_at = |time: f32| {
                let pose = LocalPose::from_parts(
                    (first.inverse() * (between + travel * time)).into(),
                    first.inverse() * second,
                );
                let mut found = Vec::new();
                collide(&a, &b, &pose, 10.0, &mut Default::default(), &mut Default::default(), &mut found);
                found.iter().map(Manifold::gap).fold(f32::MAX, f32::min)
            };
            let misses = (0..=8u8).all(|part| gap_at(f32::from(part) / 8.0) > 0.0);
            assert!(slack == 0.0 || misses && slack < gap_at(0.0) + 1e-3, "round {round}: {slack}, {}", gap_at(0.0));
            (missing, passed) = (missing + u32::from(misses), passed + u32::from(slack > 0.0));
        }
        assert!(missing > 1000 && 10 * passed > 9 * missing, "{passed} of {missing}");
    }
}
