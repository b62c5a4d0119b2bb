//! The descriptions of an engine, a gearbox and a differential.

use physics_core::internal::Check;
use physics_core::keep::Keep;
use smallvec::SmallVec;

use crate::Result;

/// What turns a vehicle's driven wheels, through a clutch that slips rather than let it stall.
#[derive(Clone, Debug, PartialEq, Keep)]
#[must_use]
pub struct Engine {
    pub(crate) torque: f32,
    pub(crate) max_speed: f32,
    pub(crate) idle_speed: f32,
    pub(crate) inertia: f32,
    pub(crate) braking: f32,
    pub(crate) curve: SmallVec<[[f32; 2]; 4]>,
}

impl Engine {
    /// An engine that gives up to `torque` N m, and is cut at `max_speed` rad/s. 6,000 rpm is 628 rad/s.
    pub fn new(torque: f32, max_speed: f32) -> Self {
        let curve = [[0.0, 0.7], [0.65, 1.0], [1.0, 0.8]][..].into();
        Self { torque, max_speed, idle_speed: max_speed / 7.0, inertia: torque / 2000.0, braking: 0.15, curve }
    }

    /// The least speed that it runs at, in rad/s. The default is a seventh of the greatest.
    pub fn idle_speed(self, idle_speed: f32) -> Self {
        Self { idle_speed, ..self }
    }

    /// Of its crank and flywheel, in kg m². The default is 0.1 for each 200 N m.
    pub fn inertia(self, inertia: f32) -> Self {
        Self { inertia, ..self }
    }

    /// The share of its torque with which it holds back at its greatest speed, with the throttle shut. The default is 0.15.
    pub fn braking(self, braking: f32) -> Self {
        Self { braking, ..self }
    }

    /// Points [share of its greatest speed, share of its torque], by rising speed, which straight lines join. The default
    /// is 0.7 at rest, 1 at 0.65 and 0.8 at the top.
    pub fn curve(self, points: impl IntoIterator<Item = [f32; 2]>) -> Self {
        Self { curve: points.into_iter().collect(), ..self }
    }

    /// At full throttle and `speed` rad/s, in N m.
    pub(super) fn torque_at(&self, speed: f32) -> f32 {
        let share = speed / self.max_speed;
        let after = self.curve.partition_point(|point| point[0] < share);
        let ([from, low], [to, high]) =
            (self.curve[after.saturating_sub(1)], self.curve[after.min(self.curve.len() - 1)]);
        self.torque * if to > from { low + (high - low) * (share - from) / (to - from) } else { low }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check("engine");
        check.positive("torque", self.torque)?;
        check.positive("max_speed", self.max_speed)?;
        check.that(
            (0.0..self.max_speed).contains(&self.idle_speed),
            "idle_speed",
            self.idle_speed,
            "from 0 to under max_speed",
        )?;
        check.not_negative("inertia", self.inertia)?;
        check.not_negative("braking", self.braking)?;
        self.curve.as_flattened().iter().try_for_each(|&share| check.not_negative("curve", share).map(drop))?;
        let rises = !self.curve.is_empty() && self.curve.is_sorted_by(|a, b| a[0] < b[0]);
        check.that(rises, "curve", &self.curve, "one or more points, by rising speed").map(drop)
    }
}

/// The gears between an engine and its wheels. Gear 1 is the first, 0 is neutral and −1 is reverse.
#[derive(Clone, Debug, PartialEq, Keep)]
#[must_use]
pub struct Gearbox {
    pub(crate) ratios: SmallVec<[f32; 8]>,
    pub(crate) reverse: f32,
    pub(crate) automatic: bool,
    pub(crate) shift_time: f32,
}

impl Default for Gearbox {
    /// That of a family car, with the ratios 13, 8, 5.5, 4.2 and 3.3.
    fn default() -> Self {
        Self::new([13.0, 8.0, 5.5, 4.2, 3.3])
    }
}

impl Gearbox {
    /// The engine's turns for each of the wheels' in each gear, the final drive included, from the first gear up.
    pub fn new(ratios: impl IntoIterator<Item = f32>) -> Self {
        let ratios: SmallVec<_> = ratios.into_iter().collect();
        Self { reverse: ratios.first().copied().unwrap_or(1.0), ratios, automatic: true, shift_time: 0.3 }
    }

    /// The ratio in reverse. The default is the first gear's.
    pub fn reverse(self, reverse: f32) -> Self {
        Self { reverse, ..self }
    }

    /// Whether it changes among the forward gears by itself, as it does by default.
    pub fn automatic(self, automatic: bool) -> Self {
        Self { automatic, ..self }
    }

    /// How long the clutch is open for a change, in s. The default is 0.3.
    pub fn shift_time(self, shift_time: f32) -> Self {
        Self { shift_time, ..self }
    }

    /// It is negative in reverse, and zero in neutral.
    pub(super) fn ratio(&self, gear: i32) -> f32 {
        match gear {
            ..0 => -self.reverse,
            0 => 0.0,
            _ => self.ratios.get(gear as usize - 1).copied().unwrap_or(0.0),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check("gearbox");
        self.ratios.iter().try_for_each(|&ratio| check.positive("ratios", ratio).map(drop))?;
        let falls = !self.ratios.is_empty() && self.ratios.is_sorted_by(|a, b| a > b);
        check.that(falls, "ratios", &self.ratios, "one or more, each lower than the last")?;
        check.positive("reverse", self.reverse)?;
        check.not_negative("shift_time", self.shift_time).map(drop)
    }
}

/// How two driven wheels, or the driven axles, share a torque.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub struct Differential {
    pub(crate) locking: f32,
}

impl Differential {
    /// Each gets the same, so one that spins leaves the other no more than it takes itself. It is the default.
    pub const OPEN: Self = Self { locking: 0.0 };
    /// Both turn as one.
    pub const LOCKED: Self = Self { locking: f32::INFINITY };

    /// Up to `torque` N m passes from the faster to the slower.
    pub const fn limited_slip(torque: f32) -> Self {
        Self { locking: torque }
    }
}
