//! Speeding up the rounds of an impact, by the nonsmooth nonlinear conjugate gradient method (Silcowitz, Niebe and Erleben 2010).
//!
//! Gauss-Seidel creeps where a light body lies between heavy ones, or two patches do nearly the same job. So between rounds,
//! each impulse goes on by a share `β` of its last step: `λ ← λ + β p`. By Fletcher and Reeves, `β` is the last round's squared
//! change over that of the round before. If the change has grown, it starts again from `β = 0`.
//!
//! That can cycle where points lift off and land again. So after each overshoot it waits for twice as many plain rounds,
//! which always converge.

/// A round whose change is this many times the last one's has had to take back an overshoot.
const OVERSHOOT: f32 = 2.0;

/// What one visit to a constraint has changed.
#[derive(Clone, Copy, Default)]
pub struct Change {
    /// The most by which a speed has, in m/s.
    pub speed: f32,
    /// Its impulse times the change of speed, in J.
    pub energy: f32,
}

/// The changes of the last two rounds, in J.
#[derive(Default)]
pub struct Progress {
    earlier: f32,
    pub latest: f32,
    /// The last `β`, how many plain rounds are still to come, and how many followed the last overshoot.
    share: f32,
    waiting: u32,
    last_wait: u32,
}

impl Progress {
    /// Starts a round, and returns its `β`.
    pub fn next_round(&mut self) -> f32 {
        let latest = std::mem::take(&mut self.latest);
        let earlier = std::mem::replace(&mut self.earlier, latest);
        if self.share > 0.0 && latest > OVERSHOOT * earlier {
            self.last_wait = self.last_wait.saturating_mul(2).max(2);
            self.waiting = self.last_wait;
        }
        self.share = if latest < earlier && self.waiting == 0 { latest / earlier } else { 0.0 };
        self.waiting = self.waiting.saturating_sub(1);
        self.share
    }
}

/// How one impulse has moved, in N s.
#[derive(Clone, Copy, Default)]
pub struct Trend {
    /// Where its last round began.
    start: f32,
    /// `p`, the step from the beginning of the round before.
    step: f32,
}

impl Trend {
    /// Carries an impulse on by `share` of its step, within its bounds, and returns by how much.
    #[inline(always)]
    pub fn carry(&mut self, impulse: &mut f32, share: f32, [least, most]: [f32; 2]) -> f32 {
        let (before, wanted) = (*impulse, *impulse + share * self.step);
        *impulse = if wanted < least {
            least
        } else if wanted > most {
            most
        } else {
            wanted
        };
        *self = Self { start: *impulse, step: *impulse - self.start };
        *impulse - before
    }
}
