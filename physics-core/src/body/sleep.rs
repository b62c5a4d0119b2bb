//! When a body has come to rest.

use super::RigidBody;
use crate::Result;
use crate::check::Check;
use crate::keep::Keep;

/// The share of the sleep speed under which a supported body counts as at rest even if it is not slowing.
const CREEP: f32 = 0.02;
/// The share of the sleep speed under which a body that nothing fixed supports counts as at rest.
const ADRIFT: f32 = 2e-5;

/// When islands fall asleep. Read the values as fields, and set them with the methods of the same names.
///
/// An island sleeps once all its bodies have been under both speeds for the whole time, and have slowed
/// meanwhile. So a body that drifts freely drifts on, however slowly.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct SleepConfig {
    /// Whether anything falls asleep by itself.
    pub enabled: bool,
    /// The speed of a body's fastest point, in m/s. The default is 0.05.
    pub speed: f32,
    /// In rad/s. The default is 0.25.
    pub angular_speed: f32,
    /// In s. The default is 0.5.
    pub time: f32,
}

impl Default for SleepConfig {
    fn default() -> Self {
        Self { enabled: true, speed: 0.05, angular_speed: 0.25, time: 0.5 }
    }
}

impl From<bool> for SleepConfig {
    fn from(enabled: bool) -> Self {
        Self { enabled, ..Self::default() }
    }
}

impl SleepConfig {
    /// Sets [`speed`](field@Self::speed), in m/s.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`angular_speed`](field@Self::angular_speed), in rad/s.
    #[must_use]
    pub fn angular_speed(self, angular_speed: f32) -> Self {
        Self { angular_speed, ..self }
    }

    /// Sets [`time`](field@Self::time), in s.
    #[must_use]
    pub fn time(self, time: f32) -> Self {
        Self { time, ..self }
    }

    /// Refuses negative and non-finite values.
    pub fn validate(&self) -> Result<()> {
        let check = Check("world");
        check.not_negative("sleep_speed", self.speed)?;
        check.not_negative("sleep_angular_speed", self.angular_speed)?;
        check.not_negative("sleep_time", self.time).map(drop)
    }
}

/// How long a body has been slow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub struct Rest {
    /// In s.
    pub time: f32,
    /// The highest speed in that time, in m/s.
    pub peak: f32,
    /// Whether it has slowed to under half of that, and not picked up again.
    pub settled: bool,
}

impl RigidBody {
    /// Counts a step of `step` s in which the body's centre travelled `travel` m, and says whether the body
    /// could sleep now. `supported` tells whether its island rests on or hangs from something fixed.
    #[doc(hidden)]
    #[inline]
    pub fn note_rest(&mut self, config: &SleepConfig, step: f32, travel: f32, supported: bool) -> bool {
        let spin = self.angular_velocity.norm();
        // Being pushed out of an overlap moves a body without giving it speed.
        let speed = self.velocity.norm().max(travel / step) + spin * self.reach;
        if !self.can_sleep || speed > config.speed || spin > config.angular_speed {
            self.rest = Rest::default();
            return false;
        }
        let rest = &mut self.rest;
        rest.time += step;
        rest.settled = speed < rest.peak / 2.0 || (rest.settled && speed < rest.peak);
        rest.peak = rest.peak.max(speed);
        let stopped = match supported {
            true => rest.settled || speed <= CREEP * config.speed,
            false => speed <= ADRIFT * config.speed,
        };
        stopped && rest.time >= config.time
    }
}
