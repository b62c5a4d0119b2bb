//! The terms of a row in one substep, and how its penalty is chosen.
//!
//! A row with the error `C` pushes with `p = clamp(s λ − ρ (Jv + b))`. For a rigid one the bias is `b = r C`, with the
//! rate of mending `r`. A multiplier that only gathered that would set tall stacks swaying, since a few sweeps answer it
//! late. So, as in the paper, it also leaks: `s` is a little under 1. At rest the two balance, and the row is a stiff
//! spring. The sag is what the engine's effort measures.
//!
//! # The ramp
//!
//! The paper raises a penalty by its error after each sweep. That error is also what the multiplier gathers, so here the
//! penalty is a function of the multiplier, and needs no memory of its own:
//!
//! `ρ = g m (1 + u)^¾`.
//!
//! `m` is the effective mass and `g` the least gain. `u` is the sag that the load would cause with no ramp, over a share
//! of the tolerance. A light body under a heavy one thus gets penalties that suit the heavy one, at any scale. The leak
//! rises with `u` by the ratio of that spring's tangent and secant stiffnesses, which keeps it from feeding a swing.

use physics_solvers::blocks::MAX_PUSH_SPEED;
use physics_solvers::blocks::prelude::*;

/// The least gain of a contact patch's rows. Its points share a body's mass, so each has a small one.
pub const PATCH_GAIN: f32 = 4.0;
/// That of all other rows. More would make chains stiffer, and their swings less true.
pub const GAIN: f32 = 2.0;
/// The least gain of friction, which a contact has before it has a load.
const FRICTION_GAIN: f32 = 0.5;
/// The sag at which the ramp sets in, in tolerances.
const RAMP_SAG: f32 = 0.25;
/// The most that a penalty is raised, by the ramp or for a stiff spring. Past it, `f32` loses the masses beside it.
const MOST_RAISE: f32 = 1e3;
/// The `1 + u` at which the ramp gets there.
const MOST_SAG: f32 = 1e4;
/// The share of an error that is taken out in a second, where the paper takes `1 − α` in each step. Were it a share for
/// each substep, more effort would spring the sag back at once, and throw the load.
const MENDING_RATE: f32 = 16.0;
/// The most of it in one substep, however long that is. At the full ramp, a multiplier then leaks all it has.
const MOST_MENDING: f32 = 0.125;
/// The multipliers' rate of leaking, over that of mending. One is the least that is stable, and the excess damps.
const LEAK: f32 = 2.0;
/// The overlap that is pushed out with speed whatever the load, in tolerances.
const FREE_OVERLAP: f32 = 0.05;
/// The share of a stale overlap that a step takes out.
const SEPARATING: f32 = 0.5;

/// What a solve is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The velocities with which the bodies then move.
    Move,
    /// Those with which the step ends. No error is taken out.
    End,
    /// A displacement that takes out the overlaps that no load explains, and gives no speed. The multipliers play no
    /// part. This is the post-stabilisation of the authors' demo.
    Separate,
}

/// One solve for the velocities.
#[derive(Clone, Copy)]
pub struct Substep {
    /// In s. Impulses are those of this time, whatever the `share`.
    pub length: f32,
    /// The share of that time for which forces act: a half at either end of the step.
    pub share: f32,
    pub phase: Phase,
    /// The length of the step, in s.
    pub step: f32,
    /// The speed that gravity adds in a substep, in m/s.
    pub fall: f32,
    /// How many sweeps the solve takes.
    pub sweeps: u32,
    /// Under 1 in a step that is shorter than usual, so that it takes out less of a stale overlap.
    pub firmness: f32,
}

/// How far the load on a constraint has raised its penalties.
#[derive(Clone, Copy)]
pub struct Ramp<S: Token> {
    /// A row's penalty over its effective mass.
    pub gain: Wide<S>,
    /// The constraint's tangent stiffness over its secant stiffness.
    hardening: Wide<S>,
}

/// A row's impulse is `kept · λ − penalty · (Jv + bias)`, held to its bounds.
#[derive(Clone, Copy)]
pub struct Terms<S: Token> {
    pub kept: Wide<S>,
    pub penalty: Wide<S>,
    pub bias: Wide<S>,
}

/// The [`Terms`] of a block of rows.
#[derive(Clone, Default)]
pub struct TermColumns([Column; 3]);

/// What the terms of a row are made from.
#[derive(Clone, Copy)]
pub struct Row<S: Token> {
    pub error: Wide<S>,
    /// `Jv` before the kick, less the target.
    pub speed: Wide<S>,
    /// What is added to `Jv` to give that.
    pub offset: Wide<S>,
    /// The effective mass.
    pub mass: Wide<S>,
    /// The multiplier `λ`.
    pub held: Wide<S>,
    /// Of the impulse.
    pub bounds: [Wide<S>; 2],
    /// Stiffness, damping and compliance.
    pub coefficients: [Wide<S>; 3],
    /// The error that is let stand.
    pub tolerance: Wide<S>,
}

impl Substep {
    /// The time from the poses to the middle of the motion that the velocities make, in s.
    #[inline(always)]
    pub fn lead(self) -> f32 {
        if self.phase == Phase::Move { self.length / 2.0 } else { 0.0 }
    }

    /// The share of a rigid row's error that is taken out in the substep.
    #[inline(always)]
    pub fn mending(self) -> f32 {
        if self.phase == Phase::Move { (MENDING_RATE * self.length).min(MOST_MENDING) } else { 0.0 }
    }

    /// How far a vertex's first guess follows the multipliers, if its penalties have this `weight` over its mass.
    ///
    /// The bound is from the eigenvalues of a linear model. With 1, 2 and 3 sweeps, a chain is stable to weights of
    /// 3, 6 and 8.
    #[inline(always)]
    pub fn trust<S: Token>(self, lanes: Lanes<S>, weight: Wide<S>) -> Wide<S> {
        lanes.min(lanes.splat((1 + 2 * self.sweeps.min(4)) as f32) / weight, lanes.splat(1.0))
    }

    /// The ramp of a constraint of effective `mass` that holds an impulse of `load`, from the `least` gain.
    #[inline(always)]
    pub fn ramp<S: Token>(
        self,
        lanes: Lanes<S>,
        least: f32,
        mass: Wide<S>,
        load: Wide<S>,
        tolerance: Wide<S>,
    ) -> Ramp<S> {
        let rate = self.length / (least * self.sweeps as f32 * RAMP_SAG);
        let sag = lanes.min(load * lanes.inverse(mass * tolerance) * rate, lanes.splat(MOST_SAG)) + 1.0;
        Ramp { gain: (sag * sag.sqrt()).sqrt() * least, hardening: sag * 4.0 / (sag + 3.0) }
    }

    /// The geometric stiffness of an `impulse` that turns with a `lever`: how its moment changes with the turn. As in the
    /// paper it enters only the matrix, where it keeps a taut chain of light links from fluttering.
    #[inline(always)]
    pub fn geometric<S: Token>(self, impulse: Wide<S>, lever: Wide<S>) -> Wide<S> {
        impulse.abs() * lever * (self.length * self.sweeps as f32)
    }

    /// The share of its multiplier that a rigid row keeps in a sweep.
    #[inline(always)]
    pub fn kept<S: Token>(self, ramp: Ramp<S>) -> Wide<S> {
        ramp.hardening * -(self.mending() * LEAK / self.sweeps as f32) + f32::from(self.phase != Phase::Separate)
    }

    /// The stiffness that a rigid row of effective `mass` has at rest.
    #[inline(always)]
    pub fn stiffness<S: Token>(self, mass: Wide<S>, ramp: Ramp<S>) -> Wide<S> {
        mass * ramp.gain / ramp.hardening * (self.sweeps as f32 / (LEAK * self.length * self.length))
    }

    /// The error at which a rigid row of effective `mass` rests under an impulse of `load`.
    #[inline(always)]
    pub fn sag<S: Token>(self, lanes: Lanes<S>, mass: Wide<S>, load: Wide<S>, ramp: Ramp<S>) -> Wide<S> {
        load * lanes.inverse(self.stiffness(mass, ramp)) * self.length.recip()
    }

    /// The speed that takes a share of a rigid row's error out, over that error.
    #[inline(always)]
    pub fn mending_rate(self) -> f32 {
        self.mending() / self.length
    }

    /// The terms of a rigid row. A slack one may close its gap, and no more.
    #[inline(always)]
    pub fn rigid<S: Token>(self, lanes: Lanes<S>, row: Row<S>, ramp: Ramp<S>) -> Terms<S> {
        let (zero, slack, fastest) = (lanes.splat(0.0), row.is_slack(lanes), lanes.splat(MAX_PUSH_SPEED));
        let penalty = lanes.only(!(slack & self.is_idle(lanes, row)), row.mass * ramp.gain);
        let closing = row.error * self.length.recip();
        if self.phase == Phase::Separate {
            let (way, most) = (row.error * (SEPARATING * self.firmness), fastest * self.step);
            let push = lanes.only(row.is_one_sided(lanes), lanes.clamp(way, -most, most)) * self.length.recip();
            return Terms { kept: zero, penalty, bias: slack.select(closing, push) };
        }
        let explained = self.explained(lanes, row, ramp) + row.tolerance * FREE_OVERLAP;
        let most = row.is_one_sided(lanes).select(lanes.min(explained * self.mending_rate(), fastest), fastest);
        Terms {
            kept: slack.select(lanes.splat(1.0), self.kept(ramp)),
            penalty,
            bias: slack.select(closing, lanes.clamp(row.error * self.mending_rate(), -most, most)) + row.offset,
        }
    }

    /// The most error that a rigid row's load explains.
    #[inline(always)]
    pub fn explained<S: Token>(self, lanes: Lanes<S>, row: Row<S>, ramp: Ramp<S>) -> Wide<S> {
        /// Allows for a load that is growing.
        const LEEWAY: f32 = 2.0;
        self.sag(lanes, row.mass, row.held.abs(), ramp) * LEEWAY
    }

    /// Whether a slack row is too far from its stop to matter. Leaving it out of the matrix speeds the others up.
    #[inline(always)]
    fn is_idle<S: Token>(self, lanes: Lanes<S>, row: Row<S>) -> Mask<S> {
        let zero = lanes.splat(0.0);
        let reach = match self.phase {
            Phase::Move => (row.speed.abs() + self.fall) * (2.0 * self.length) + row.tolerance,
            // Slowing a row that is about to be hit would rob it of its impact.
            Phase::End => lanes.max(-row.speed.abs() + 2.0 * self.fall, zero) * self.length,
            Phase::Separate => lanes.splat(MAX_PUSH_SPEED * self.step),
        };
        row.held.simd_eq(zero) & row.error.abs().simd_gt(reach)
    }

    /// The terms of any row.
    #[inline(always)]
    pub fn terms<S: Token>(self, lanes: Lanes<S>, row: Row<S>, ramp: Ramp<S>) -> Terms<S> {
        let ([stiffness, damping, compliance], zero) = (row.coefficients, lanes.splat(0.0));
        let (is_rigid, rigid) = (row.is_rigid(lanes), self.rigid(lanes, row, ramp));
        if is_rigid.all_true() || self.phase == Phase::Separate {
            return Terms { penalty: lanes.only(is_rigid, rigid.penalty), ..rigid };
        }
        // Backward Euler damps, so a spring that the substep resolves is evaluated earlier in the motion.
        let lateness = lanes.min((stiffness / (compliance * row.mass)).sqrt() * (4.0 * self.length), lanes.splat(1.0));
        let weight = lanes.inverse(stiffness * lateness * self.length + damping);
        let (give, bias) = (compliance * weight * self.length.recip(), stiffness * row.error * weight);
        let leak = stiffness * weight * ramp.hardening * (self.length / self.sweeps as f32);
        let needed = lanes.min(leak * lanes.inverse(give), row.mass * MOST_RAISE);
        let penalty = lanes.max(row.mass * ramp.gain, needed);
        let give = lanes.max(give, leak * lanes.inverse(penalty));
        let penalty = (penalty * give).simd_gt(lanes.splat(1.0)).select(lanes.splat(1.0) / give, penalty);
        let penalty = within_reach(lanes, penalty, row.speed + bias, row.bounds[1] - row.bounds[0]);
        let penalty = lanes.only(weight.simd_gt(zero), penalty);
        Terms {
            kept: is_rigid.select(rigid.kept, lanes.only(weight.simd_gt(zero), -(penalty * give) + 1.0)),
            penalty: is_rigid.select(rigid.penalty, penalty),
            bias: is_rigid.select(rigid.bias, bias + row.offset),
        }
    }
}

impl<S: Token> Ramp<S> {
    /// The penalty of friction with an effective `mass`, which slides at `speed` and can give an impulse of `most`.
    #[inline(always)]
    pub fn friction(self, lanes: Lanes<S>, mass: Wide<S>, speed: Wide<S>, most: Wide<S>) -> Wide<S> {
        lanes.max(within_reach(lanes, mass * self.gain, speed, most * 2.0), mass * FRICTION_GAIN)
    }
}

/// Lowers a `penalty` that would ask for more than a `range` of impulses at this `speed`. The row then slides at its
/// bound, and would only stiffen the matrix. This is the paper's rescaling of the stiffness.
#[inline(always)]
fn within_reach<S: Token>(lanes: Lanes<S>, penalty: Wide<S>, speed: Wide<S>, range: Wide<S>) -> Wide<S> {
    lanes.min(range / speed.abs(), penalty)
}

impl<S: Token> Row<S> {
    #[inline(always)]
    pub fn is_rigid(&self, lanes: Lanes<S>) -> Mask<S> {
        (self.coefficients[1] + self.coefficients[2]).simd_eq(lanes.splat(0.0))
    }

    /// Whether it can only push or only pull.
    #[inline(always)]
    pub fn is_one_sided(&self, lanes: Lanes<S>) -> Mask<S> {
        self.bounds[0].simd_eq(lanes.splat(0.0)) ^ self.bounds[1].simd_eq(lanes.splat(0.0))
    }

    /// Whether it can only push or only pull, and has room to move.
    #[inline(always)]
    pub fn is_slack(&self, lanes: Lanes<S>) -> Mask<S> {
        let (zero, [low, high]) = (lanes.splat(0.0), self.bounds);
        (low.simd_eq(zero) & self.error.simd_gt(zero)) | (high.simd_eq(zero) & self.error.simd_lt(zero))
    }
}

impl<S: Token> Terms<S> {
    /// The impulse of a row that holds `held` and has `speed`, not yet within its bounds.
    #[inline(always)]
    pub fn impulse(self, held: Wide<S>, speed: Wide<S>) -> Wide<S> {
        self.kept * held - self.penalty * (speed + self.bias)
    }
}

impl TermColumns {
    #[inline(always)]
    pub fn penalty(&self, lane: usize) -> f32 {
        self.0[1].0[lane]
    }

    #[inline(always)]
    pub fn get<S: Token>(&self, lanes: Lanes<S>) -> Terms<S> {
        let [kept, penalty, bias] = lanes.load_all(&self.0);
        Terms { kept, penalty, bias }
    }

    #[inline(always)]
    pub fn set<S: Token>(&mut self, lanes: Lanes<S>, Terms { kept, penalty, bias }: Terms<S>) {
        lanes.store_all(&mut self.0, [kept, penalty, bias]);
    }
}

/// The coefficients of a rigid row.
#[inline(always)]
pub fn rigid<S: Token>(lanes: Lanes<S>) -> [Wide<S>; 3] {
    [lanes.splat(1.0), lanes.splat(0.0), lanes.splat(0.0)]
}
