//! The projections that solvers are built from: one block of rows, given the speeds that it sees.
//!
//! They say nothing of the order of the blocks, of which velocities are read, or of how errors are taken out.
//! That is what makes each solver its own method.

pub mod contact;
pub mod joint;
pub mod push;
pub mod shares;
pub mod soft;
pub mod sparse;
pub mod swing;

use std::f32::consts::TAU;
use std::sync::atomic::{AtomicU32, Ordering};

use physics_constraints::lanes::prelude::*;

pub(crate) use crate::each_register;

/// The fastest that an overlap is taken out, in m/s. Box3D's and Rapier's value.
pub const MAX_PUSH_SPEED: f32 = 3.0;

/// What a sweep at the level of velocities asks of the rigid rows.
///
/// A row with mass `m`, error `C` and held impulse `λ` gets `λ' = scale · (λ − m (Jv + bias_rate · C))`.
#[derive(Clone, Copy, Debug)]
pub struct SweepSoftness {
    /// In s.
    pub substep: f32,
    /// The share of the error that is taken out, per second.
    pub bias_rate: f32,
    /// Under 1 makes the row yield in proportion to its load.
    pub mass_scale: f32,
    /// How far the middle of the motion that these velocities make lies ahead of the poses, in s.
    pub lead: f32,
    /// Whether a contact pushes out only the overlap that its load explains. The rest is then taken out by displacement.
    pub spares_stale: bool,
    /// Whether springs get their force. They must get it only once in a substep, before the bodies move.
    pub springs: bool,
    /// Whether friction is solved.
    pub friction: bool,
}

impl SweepSoftness {
    /// Before the move: errors are taken out by a spring of this frequency in Hz and damping ratio, scaled to each
    /// row's own mass (Catto's soft step).
    pub fn soft(substep: f32, hertz: f32, damping_ratio: f32) -> Self {
        let angle = TAU * hertz * substep;
        let sum = 2.0 * damping_ratio + angle;
        Self { mass_scale: angle * sum / (1.0 + angle * sum), friction: false, ..Self::firm(substep, angle / sum) }
    }

    /// Before the move: this share of each error is taken out in a substep, whatever the load.
    #[inline]
    pub fn firm(substep: f32, share: f32) -> Self {
        Self {
            substep,
            bias_rate: share / substep,
            mass_scale: 1.0,
            lead: substep / 2.0,
            spares_stale: false,
            springs: true,
            friction: true,
        }
    }

    /// The overlap at rest for each m/s of a point's impulse over its mass, in s. There it has `λ (1 − s) = −s m β C`.
    pub fn sag(&self) -> f32 {
        (1.0 - self.mass_scale) / (self.mass_scale * self.bias_rate)
    }

    /// The most that this [`sag`](Self::sag) may be while the load grows.
    pub fn give(&self) -> f32 {
        2.0 * self.sag()
    }

    /// After the move: the speed that took errors out is removed again. In the `last` substep the velocities are
    /// those at the end of the step, and in the others they are still half a substep behind.
    #[inline]
    pub fn relax(substep: f32, last: bool) -> Self {
        let lead = if last { 0.0 } else { -substep / 2.0 };
        Self { lead, springs: false, bias_rate: 0.0, ..Self::firm(substep, 0.0) }
    }
}

/// The largest of the values that any thread has seen.
#[derive(Default)]
pub struct Largest(AtomicU32);

impl Largest {
    /// With their signs cleared, the bits of `values` are in the order of their sizes.
    #[inline(always)]
    pub fn note(&self, values: &[f32]) {
        let bits = values.iter().fold(0, |most, value| most.max(value.abs().to_bits()));
        if bits > self.0.load(Ordering::Relaxed) {
            self.0.fetch_max(bits, Ordering::Relaxed);
        }
    }

    /// The largest that was noted, or zero.
    pub fn get(self) -> f32 {
        f32::from_bits(self.0.into_inner())
    }
}

/// The bias and the scale that give a row its [softness coefficients](crate::blocks::Coefficients).
///
/// The spring is evaluated a share `θ` of the way through the substep's motion. Backward Euler, `θ = 1`, is safe at
/// any stiffness, but damps. So a spring that the substep resolves well gets a smaller `θ`, and keeps its swing.
#[inline(always)]
pub fn spring<S: Token>(
    lanes: Lanes<S>,
    [stiffness, damping, compliance]: [Wide<S>; 3],
    mass: Wide<S>,
    error: Wide<S>,
    substep: f32,
) -> (Wide<S>, Wide<S>) {
    let (one, yielding) = (lanes.splat(1.0), compliance * mass);
    let weight = lanes.inverse(stiffness * implicitness(lanes, stiffness, yielding, substep) * substep + damping);
    (stiffness * error * weight, one / (yielding * weight / substep + 1.0))
}

/// The `θ` of a [`spring`] whose compliance times its mass is `yielding`.
#[inline(always)]
fn implicitness<S: Token>(lanes: Lanes<S>, stiffness: Wide<S>, yielding: Wide<S>, substep: f32) -> Wide<S> {
    lanes.min((stiffness / yielding).sqrt() * (4.0 * substep), lanes.splat(1.0))
}

/// Runs a body of code for each register of each block in a slice, in the lanes of a level.
///
/// After `=> largest` the code gives sizes, and that [`Largest`] is told of them. With `(blocks, states)` it also gets
/// the solver's own state for the block.
#[doc(hidden)]
#[macro_export]
macro_rules! each_register {
    ($simd:expr, $blocks:ident $(=> $largest:ident)?, |$lanes:ident, $block:ident| $body:expr) => {{
        let states = $crate::blocks::no_states();
        $crate::each_register!($simd, ($blocks, states) $(=> $largest)?, |$lanes, $block, _state| $body)
    }};
    ($simd:expr, ($blocks:ident, $states:ident), |$lanes:ident, $block:ident, $state:ident| $body:expr) => {
        $crate::blocks::in_lanes!($simd, token => {
            for ($block, $state) in $blocks.iter_mut().zip($states.iter_mut()) {
                for $lanes in $crate::blocks::Lanes::covering(token, $block.len()) {
                    $body;
                }
            }
        })
    };
    ($simd:expr, ($blocks:ident, $states:ident) => $largest:ident, |$lanes:ident, $block:ident, $state:ident| $body:expr) => {
        $crate::blocks::in_lanes!($simd, token => {
            let mut most = $crate::blocks::Lanes::first_of(token).splat(0.0);
            for ($block, $state) in $blocks.iter_mut().zip($states.iter_mut()) {
                for $lanes in $crate::blocks::Lanes::covering(token, $block.len()) {
                    most = $lanes.max($body, most);
                }
            }
            $largest.note(most.as_slice());
        })
    };
}

/// As [`each_register`] with a [`Largest`], for the sweeps that read most of each block of patches or joints. The body
/// is given the bodies' `$motion` in `$records`, which is then written back, and the next block is fetched meanwhile.
/// A solver that reads a patch's slip asks for `blocks.all_bytes`. The variables in brackets before the body are copied, so
/// that what follows from them is worked out once.
#[doc(hidden)]
#[macro_export]
macro_rules! sweep_registers {
    ($simd:expr, $blocks:ident, $records:ident => $largest:expr, |$lanes:ident, $block:ident, $motion:ident| $body:expr) => {{
        let states = $crate::blocks::no_states();
        $crate::sweep_registers!($simd, ($blocks, states), $records => $largest, |$lanes, $block, _state, $motion| $body)
    }};
    ($simd:expr, ($blocks:ident, $states:ident), $($rest:tt)*) => {
        $crate::sweep_registers!($simd, ($blocks.swept_bytes, $states), $($rest)*)
    };
    (
        $simd:expr, ($blocks:ident.$bytes:ident, $states:ident), $records:ident => $largest:expr,
        $([$($copied:ident),*],)? |$lanes:ident, $block:ident, $state:ident, $motion:ident| $body:expr
    ) => {
        $crate::blocks::in_lanes!($simd, token => {
            let ($records, $($($copied),*)?) = ($records, $($($copied),*)?);
            let mut most = $crate::blocks::Lanes::first_of(token).splat(0.0);
            let blocks = $crate::blocks::with_next($blocks, |block| block.$bytes());
            for (($block, next), $state) in blocks.zip($states.iter_mut()) {
                for $lanes in $crate::blocks::Lanes::covering(token, $block.len()) {
                    next.fetch($lanes, 0);
                    let mut $motion = $block.ends.read($lanes, $records);
                    next.fetch($lanes, 1);
                    most = $lanes.max($body, most);
                    next.fetch($lanes, 2);
                    $block.ends.write($lanes, $records, $motion);
                }
            }
            $largest.note(most.as_slice());
        })
    };
}
