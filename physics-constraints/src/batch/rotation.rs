//! Free rotation that keeps angular momentum, by splitting the energy into three exact turns.
//!
//! With moments `I₁ ≤ I₂ ≤ I₃` and momentum `L`, whose parts along the principal axes are `L₁` and `L₃`,
//! `E = |L|² / 2I₂ + (1/I₁ − 1/I₂) L₁² / 2 + (1/I₃ − 1/I₂) L₃² / 2`. The first term turns the body about `L`,
//! and each other term about one of its own axes. Taken in a symmetric order they are a second-order step of the
//! McLachlan and Reich family, which is exact for symmetric tops.
//!
//! A slow body may put its turns off, and then takes them as one, at its mean spin.

use std::mem::take;

use nalgebra::{Matrix3, Quaternion};

use super::{Twist, lane_of, quad, vector};
use crate::lanes::prelude::*;
use crate::lanes::sin_cos;
use physics_core::internal::{Inertia, RestrainedInertia};
use physics_core::{RigidBody, Rotation, Simd, Vector};

/// In rad. Longer parts of a turn would let the energy drift.
const MOST_TURN: f32 = 0.25;
const MOST_PARTS: f32 = 128.0;

/// Which bodies may put their turns off.
#[derive(Clone, Copy, Default)]
pub(super) struct Deferral {
    /// Counting the one in which they must catch up. With none, no body may.
    pub moves_left: u32,
    /// The square of the spin under which they do, in rad²/s².
    pub slow: f32,
}

/// The inertias of a block of bodies, in their own frames.
#[derive(Clone, Default)]
pub(super) struct SpinBlock {
    /// From the principal axes to the body's.
    axes: [Column; 4],
    inverse_moments: [Column; 3],
    /// `1 − I₁/I₂` and `1 − I₃/I₂`, or zero for a body that must not tumble.
    excess: [Column; 2],
    /// The square roots of the angular factors.
    factors: [Column; 3],
    /// The turn that has been put off, in rad, and for how many s.
    owed: [Column; 4],
    /// Whether any body's moments differ.
    pub anisotropic: bool,
    /// A bit for each lane whose inertia is a [`RestrainedInertia`].
    restrained: u16,
    /// Those of them that can turn about several axes, so that the inertia about these changes.
    precessing: u16,
}

/// The same on their way into the lanes.
#[derive(Default)]
pub(super) struct Inertias {
    /// By lane: the inverse moments, followed by 1 if no axis is locked; the axes; and the roots of the angular factors.
    quads: [[Quad; 3]; BLOCK],
    restrained: u16,
    precessing: u16,
}

impl Inertias {
    #[inline(always)]
    pub fn put(&mut self, lane: usize, body: &RigidBody) {
        let (inertia, factors) = (body.inertia(), body.angular_factor());
        self.quads[lane] = [quad(inertia.inverse_moments, 1.0), inertia.axes.coords.into(), [1.0; 4]];
        if factors.iter().fold(false, |any, &factor| any | (factor.to_bits() != 1f32.to_bits())) {
            self.restrain(lane, inertia, factors.map(f32::sqrt));
        }
    }

    fn restrain(&mut self, lane: usize, inertia: &Inertia, factors: Vector) {
        (self.quads[lane][0][3], self.quads[lane][2]) = (0.0, quad(factors, 0.0));
        if inertia.inverse_moments.x != inertia.inverse_moments.z && inertia.is_restrained_by(factors) {
            self.restrained |= 1 << lane;
            self.precessing |= u16::from(factors.iter().filter(|&&factor| factor > 0.0).count() > 1) << lane;
        }
    }
}

impl SpinBlock {
    /// Takes the `inertias` over, and writes them in the world's axes.
    pub fn load(
        &mut self,
        simd: Simd,
        inertias: &mut Inertias,
        rotation: &[[Quad; 1]; BLOCK],
        mass: &mut [[Quad; 3]; BLOCK],
    ) {
        (self.restrained, self.precessing) = (take(&mut inertias.restrained), take(&mut inertias.precessing));
        let quads = &inertias.quads;
        self.anisotropic = quads.iter().any(|[[first, _, last, _], ..]| first != last);
        in_lanes!(simd, token => for lanes in Lanes::covering(token, BLOCK) {
            macro_rules! part {
                ($index:expr) => { lanes.gather(#[inline(always)] |lane| quads[lane][$index]) };
            }
            let ([first, middle, last, free], one) = (part!(0), lanes.splat(1.0));
            let tumbles = free.simd_eq(one) & !first.simd_eq(last);
            lanes.store_all(&mut self.inverse_moments, [first, middle, last]);
            lanes.store(&mut self.excess[0], lanes.only(tumbles, one - middle / first));
            lanes.store(&mut self.excess[1], lanes.only(tumbles, one - middle / last));
            lanes.store_all(&mut self.axes, part!(1));
            lanes.store_all(&mut self.owed, [lanes.splat(0.0); 4]);
            let [x, y, z, _] = part!(2);
            lanes.store_all(&mut self.factors, [x, y, z]);
            self.write_inertia(lanes, rotation, mass);
        });
    }

    fn restrained_at(&self, lane: usize, rotation: Quad) -> RestrainedInertia {
        let turn = |parts: Quad| Rotation::new_unchecked(Quaternion::from(parts));
        let axes = turn(self.axes.each_ref().map(|part| part.0[lane]));
        let inertia = Inertia { inverse_moments: lane_of(&self.inverse_moments, lane), axes };
        RestrainedInertia::new(&inertia, turn(rotation), lane_of(&self.factors, lane))
    }

    /// One body's inverse inertia at `rotation`, in the world's axes.
    pub fn inverse_inertia(&self, lane: usize, rotation: Quad) -> Matrix3<f32> {
        if self.restrained >> lane & 1 == 1 {
            return self.restrained_at(lane, rotation).inverse();
        }
        let (moments, mut scaled) =
            (lane_of(&self.inverse_moments, lane), Matrix3::from_diagonal(&lane_of(&self.factors, lane)));
        if moments.x != moments.z {
            let axes = Quaternion::from(rotation) * Quaternion::from(self.axes.each_ref().map(|part| part.0[lane]));
            scaled *= Rotation::new_unchecked(axes).to_rotation_matrix().into_inner();
        }
        scaled * Matrix3::from_diagonal(&moments) * scaled.transpose()
    }

    /// Turns the bodies for `time` seconds, and changes their spins so that they keep their momenta.
    #[inline(always)]
    pub fn turn<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        velocity: &mut [Twist; BLOCK],
        rotation: &mut [[Quad; 1]; BLOCK],
        time: f32,
        deferral: Deferral,
    ) {
        let now = V3::<S>::of(lanes.gather(
            #[inline(always)]
            |lane| velocity[lane][1],
        ));
        let (zero, mut spin, mut time) = (lanes.splat(0.0), now, lanes.splat(time));
        if deferral.moves_left > 0 {
            let ([x, y, z, waited], is_slow) =
                (lanes.load_all(&self.owed), now.dot(now).simd_lt(lanes.splat(deferral.slow)));
            let waits = if deferral.moves_left > 1 { is_slow } else { zero.simd_lt(zero) };
            let owed = (V3([x, y, z]) + now.scaled(time)).or(waits, lanes.zeros());
            lanes.store_all(&mut self.owed, owed.and(lanes.only(waits, waited + time)));
            if waits.all_true() {
                return;
            }
            // Beside the turn of a body that has become fast, what it owes is slight.
            let waited = lanes.only(is_slow, waited);
            spin += (V3([x, y, z]) - now.scaled(waited)).scaled(lanes.inverse(waited + time));
            (spin, time) = (lanes.zeros().or(waits, spin), waited + time);
        }
        let mean = spin;
        let before = Quat::<S>::of(lanes.gather(
            #[inline(always)]
            |lane| rotation[lane][0],
        ));
        let after = if self.anisotropic {
            let [excess_1, excess_3] = lanes.load_all(&self.excess);
            let rates = [excess_1 / (-excess_1 + 1.0), excess_3 / (-excess_3 + 1.0)];
            let [first, middle, last] = (before * Quat::of(lanes.load_all(&self.axes))).axes();
            let (x, z) = (first.dot(spin), last.dot(spin));
            // `parts` are those of L / I₂ along the principal axes, and from here `spin` is the same in the world's.
            let mut parts = V3([x - x * excess_1, middle.dot(spin), z - z * excess_3]);
            spin -= first.scaled(x * excess_1) + last.scaled(z * excess_3);
            let Quat { xyz: V3([x, y, z]), w } = tumble(lanes, &mut parts, rates, time);
            let own = Quat { xyz: first.scaled(x) + middle.scaled(y) + last.scaled(z), w };
            let turn = Quat::turning(lanes, spin.scaled(time)) * own;
            spin += turn.rotate(first.scaled(parts.0[0] * rates[0]) + last.scaled(parts.0[2] * rates[1]));
            lanes.scatter(
                (now + (spin - mean)).and(zero),
                #[inline(always)]
                |lane, spin| velocity[lane][1] = spin,
            );
            turn * before
        } else {
            Quat::turning(lanes, spin.scaled(time)) * before
        };
        // A body that waits must keep its bits, as it would among others that do.
        let (after, waits) = (after.renormalized(), lanes.load(&self.owed[3]).simd_gt(zero));
        let after = Quat { xyz: before.xyz.or(waits, after.xyz), w: waits.select(before.w, after.w) };
        let earlier = if self.precessing != 0 { Some(*rotation) } else { None };
        lanes.scatter(
            after.parts(),
            #[inline(always)]
            |lane, parts| rotation[lane][0] = parts,
        );
        if let Some(earlier) = &earlier {
            for lane in chosen(lanes, self.precessing).filter(|&lane| self.owed[3].0[lane] == 0.0) {
                let [from, to] = [earlier[lane][0], rotation[lane][0]].map(|at| self.restrained_at(lane, at));
                velocity[lane][1] = quad(from.carry_spin(vector(velocity[lane][1]), &to), 0.0);
            }
        }
    }

    /// One body's spin after it is displaced from the attitude `from` by `turn`. See [`turn_by`](Self::turn_by).
    pub fn carried(&self, lane: usize, spin: Vector, from: Quad, turn: Rotation) -> Vector {
        let [first, last] = self.excess.each_ref().map(|part| part.0[lane]);
        let axes = Quaternion::from(from) * Quaternion::from(self.axes.each_ref().map(|part| part.0[lane]));
        let principal = Rotation::new_unchecked(axes);
        let own = principal * principal.inverse_transform_vector(&spin).component_mul(&Vector::new(first, 0.0, last));
        spin + (turn * own - own)
    }

    /// Turns each body by the angular part of a twist. One whose twist is zero keeps its bits.
    ///
    /// The part of its spin that is about its own axes turns with it. Left behind, a rod's cheap spin about its length
    /// would become a tumble, with up to `I₂/I₁` times the energy.
    #[inline(always)]
    pub fn turn_by<S: Token>(
        &self,
        lanes: Lanes<S>,
        velocity: &mut [Twist; BLOCK],
        rotation: &mut [[Quad; 1]; BLOCK],
        by: &[Twist; BLOCK],
    ) {
        let turn = Quat::turning(
            lanes,
            V3::<S>::of(lanes.gather(
                #[inline(always)]
                |lane| by[lane][1],
            )),
        );
        let before = Quat::<S>::of(lanes.gather(
            #[inline(always)]
            |lane| rotation[lane][0],
        ));
        lanes.scatter(
            (turn * before).parts(),
            #[inline(always)]
            |lane, parts| rotation[lane][0] = parts,
        );
        if self.anisotropic {
            let spin = V3::<S>::of(lanes.gather(
                #[inline(always)]
                |lane| velocity[lane][1],
            ));
            let (zero, principal) = (lanes.splat(0.0), before * Quat::of(lanes.load_all(&self.axes)));
            let (V3([x, _, z]), [first, last]) = (principal.inverse().rotate(spin), lanes.load_all(&self.excess));
            let own = principal.rotate(V3([x * first, zero, z * last]));
            lanes.scatter(
                (spin + (turn.rotate(own) - own)).and(zero),
                #[inline(always)]
                |lane, spin| velocity[lane][1] = spin,
            );
        }
    }

    /// Writes the inverse inertias in the world's axes.
    #[inline(always)]
    pub fn write_inertia<S: Token>(
        &self,
        lanes: Lanes<S>,
        rotation: &[[Quad; 1]; BLOCK],
        mass: &mut [[Quad; 3]; BLOCK],
    ) {
        let [first, middle, last] = lanes.load_all(&self.inverse_moments);
        let mut inverse = Sym3::new(V3([middle; 3]), lanes.zeros());
        if self.anisotropic {
            let rotation = Quat::<S>::of(lanes.gather(
                #[inline(always)]
                |lane| rotation[lane][0],
            ));
            let [x, _, z] = (rotation * Quat::of(lanes.load_all(&self.axes))).axes();
            inverse = inverse + Sym3::outer(x, first - middle) + Sym3::outer(z, last - middle);
        }
        let scale = Sym3::outer(lanes.v3(&self.factors), lanes.splat(1.0));
        let (diagonal, beside) = (inverse.diagonal().times(scale.diagonal()), inverse.beside().times(scale.beside()));
        lanes.scatter(
            diagonal.and(middle),
            #[inline(always)]
            |lane, part| mass[lane][1] = part,
        );
        lanes.scatter(
            beside.and(middle),
            #[inline(always)]
            |lane, part| mass[lane][2] = part,
        );
        if self.restrained != 0 {
            for lane in chosen(lanes, self.restrained) {
                let inverse = self.restrained_at(lane, rotation[lane][0]).inverse();
                mass[lane][1][..3].copy_from_slice(&[inverse.m11, inverse.m22, inverse.m33]);
                mass[lane][2][..3].copy_from_slice(&[inverse.m12, inverse.m13, inverse.m23]);
            }
        }
    }
}

/// The lanes of a register whose bits are set.
#[inline(always)]
fn chosen<S: Token>(lanes: Lanes<S>, bits: u16) -> impl Iterator<Item = usize> {
    (lanes.first()..lanes.first() + Lanes::<S>::WIDTH).filter(move |lane| bits >> lane & 1 == 1)
}

/// The turns about a body's first and last principal axes in `time` seconds, along those axes. They change the `parts` of its
/// momentum, and each goes at its part times its rate.
#[inline(always)]
fn tumble<S: Token>(lanes: Lanes<S>, parts: &mut V3<S>, [first, last]: [Wide<S>; 2], time: Wide<S>) -> Quat<S> {
    let (zero, V3([x, y, z])) = (lanes.splat(0.0), parts);
    // The two do not commute, so a fast body takes them in pieces. Their `pace` is the square of the most that the first can
    // reach, which is conserved, so that the pieces stay alike. A rod has only the first, and takes it whole.
    let pace = (first * (*x * *x * first - (*x * *x + *y * *y) * last)).abs();
    let is_fast = last.abs().simd_gt(zero) & (pace * (time * time)).simd_gt(lanes.splat(MOST_TURN * MOST_TURN));
    let (mut left, mut longest) = (time, time);
    if is_fast.any_true() {
        longest = is_fast.select(lanes.max(lanes.splat(MOST_TURN) / pace.sqrt(), longest / MOST_PARTS), longest);
    }
    let mut whole = None;
    loop {
        let piece = lanes.min(longest, left);
        let half = first * piece * 0.5;
        let (sin_1, cos_1) = turn_back(lanes, *x * half, y, z);
        let (sin_2, cos_2) = turn_back(lanes, *z * (last * piece), x, y);
        let (sin_3, cos_3) = turn_back(lanes, *x * half, y, z);
        // The product of the three turns.
        let (sum, difference) = ([sin_1 * cos_3, cos_1 * sin_3], [cos_1 * cos_3, sin_1 * sin_3]);
        let own = Quat {
            xyz: V3([(sum[0] + sum[1]) * cos_2, (sum[1] - sum[0]) * sin_2, (difference[0] + difference[1]) * sin_2]),
            w: (difference[0] - difference[1]) * cos_2,
        };
        let so_far = if let Some(earlier) = whole { earlier * own } else { own };
        left -= piece;
        if !left.simd_gt(zero).any_true() {
            return so_far;
        }
        whole = Some(so_far);
    }
}

/// Turns the body by `angle` about one of its axes, which turns the other two parts of a fixed vector the opposite
/// way. Returns the sine and cosine of half the angle.
#[inline(always)]
fn turn_back<S: Token>(lanes: Lanes<S>, angle: Wide<S>, a: &mut Wide<S>, b: &mut Wide<S>) -> (Wide<S>, Wide<S>) {
    let (sin, cos) = sin_cos(lanes, angle * 0.5);
    let (whole_sin, whole_cos) = (sin * cos * 2.0, sin * sin * -2.0 + 1.0);
    (*a, *b) = (*a * whole_cos + *b * whole_sin, *b * whole_cos - *a * whole_sin);
    (sin, cos)
}
