//! When a body has come to rest.

use nalgebra::Vector2;

use super::{BodyOutcome, RigidBody};
use crate::check::Check;
use crate::keep::Keep;
use crate::{Result, Vector};

/// The share of the sleep speed under which a supported body counts as at rest even if it is not slowing.
const CREEP: f32 = 0.002;
/// A solver's errors add up as the square root of an island's bodies, and so does what is let pass, up to this factor.
const MOST_NOISE: f32 = 10.0;
/// Creep is steady: it would take at least this many s to gain or lose its speed.
const STEADY: f32 = 2.0;
/// A little noise on a steady speed looks like a slow swing. So a rate under this many rad/s is trusted less.
const TRUSTED_RATE: f32 = 5.0;
/// The share of the sleep speed under which a body that nothing fixed supports counts as at rest.
const ADRIFT: f32 = 2e-5;
/// A body may stop as far from where it would come to rest as the sleep speed takes it in this many s.
const LEEWAY: f32 = 0.04;
/// How often a body's velocity is sampled in the sleep time.
const SAMPLES: u8 = 5;
/// How many samples must find it near its rest, since a single bump spoils two. Each that does not takes two back.
const AGREEING: u8 = 3;
const MOST_CALM: u8 = 7;
/// Sleep would keep a strain for good, so it waits this many times as long, for the work that other sleepers leave.
const STRAINED_WAIT: u8 = 4;
/// Velocities are kept as seen along a direction that no scene favours, which is all that a body has room for.
const VIEW: [Vector; 2] = [Vector::new(0.8123, -0.5321, 0.2388), Vector::new(0.1397, 0.5751, 0.8061)];

/// When islands fall asleep. Read the values as fields, and set them with the methods of the same names.
///
/// An island sleeps once all its bodies have been under both speeds for the whole time, and would stay where
/// they are. So a pendulum does not sleep at the end of its swing, and what drifts, rolls or creeps goes on.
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

/// How a body has moved since it became slow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub struct Rest {
    /// Since the last sample, in s.
    pub time: f32,
    /// The last sample of its velocity, in m/s.
    #[keep(default)]
    pub velocity: [f32; 2],
    /// The acceleration between the last two, in m/s².
    #[keep(default)]
    pub acceleration: [f32; 2],
    /// How many samples have been taken.
    #[keep(default)]
    pub samples: u8,
    /// How many of them speak for its being near its rest.
    #[keep(default)]
    pub calm: u8,
}

/// What a body's rest depends on besides its own motion.
#[derive(Clone, Copy, Debug)]
pub struct RestSetting {
    /// Whether its island rests on or hangs from something fixed.
    pub is_supported: bool,
    /// How many bodies the island has.
    pub bodies: u32,
    /// How fast the solver lets one body creep over another, in m/s.
    pub creep: f32,
    /// Whether its island's joints are well past their tolerance.
    pub is_strained: bool,
}

impl Rest {
    /// Takes a sample, and judges how far the body still has to go. It has really `moved` at so many m/s.
    ///
    /// Whatever holds it acts as a spring of some rate `ω`, which shows in the jerk: `|j| = ω² |v|`. Its rest is then
    /// within `|v| / ω + |a| / ω²`. That is near for a body that only trembles, and far for one that swings slowly. For a
    /// steady speed or a steady acceleration it is infinite.
    fn sample(&mut self, velocity: [f32; 2], moved: f32, sleep_speed: f32, setting: RestSetting) {
        let [now, last, before] = [velocity, self.velocity, self.acceleration].map(Vector2::from);
        let acceleration = (now - last) / self.time;
        let (speed, jerk) = (now.norm().max(last.norm()), (acceleration - before).norm() / self.time);
        let pull = (acceleration + before).norm() / 2.0;
        // Where it turns round, a damper makes a jerk too, at the rate `|j| / |a|`.
        let stiffness = (jerk / speed).min(jerk * jerk / (pull * pull));
        let way = speed / stiffness.sqrt().min(stiffness / TRUSTED_RATE) + pull / stiffness;

        let noise = (setting.bodies as f32).sqrt().min(MOST_NOISE);
        let is_still = speed.min(moved) <= CREEP * noise * sleep_speed;
        let only_creeps = speed + pull * STEADY <= setting.creep * (noise - 1.0);
        let is_near = is_still || only_creeps || way <= LEEWAY * (noise / 2.0).max(1.0) * sleep_speed;
        let agrees = is_near && self.samples >= 2;
        let calm = if agrees { self.calm.min(MOST_CALM - 1) + 1 } else { self.calm.saturating_sub(2) };
        let samples = self.samples.saturating_add(1);
        *self = Self { time: 0.0, velocity, acceleration: acceleration.into(), samples, calm };
    }
}

impl RigidBody {
    /// Counts a step of `step` s, and says whether the body could sleep after it. It comes before the outcome is committed.
    #[doc(hidden)]
    #[inline]
    pub fn note_rest(&mut self, config: &SleepConfig, step: f32, outcome: &BodyOutcome, setting: RestSetting) -> bool {
        let (spin, travel) = (outcome.angular_velocity.norm(), outcome.travel.norm());
        // Being pushed out of an overlap moves a body without giving it speed.
        let speed = outcome.velocity.norm().max(travel / step) + spin * self.reach;
        if !self.can_sleep || speed > config.speed || spin > config.angular_speed {
            self.rest = Rest::default();
            return false;
        }
        self.rest.time += step;
        if self.rest.time >= 0.999 * config.time / f32::from(SAMPLES) {
            let lever = self.reach.max(config.speed / config.angular_speed.max(config.speed).max(f32::MIN_POSITIVE));
            let motion = outcome.velocity + outcome.angular_velocity * lever;
            // A solver may leave a body a speed that moves it nowhere. A proxy's speed is that of its particles.
            let turn = 2.0 * (outcome.rotation.coords - self.rotation.coords).norm();
            let moved = if self.proxy { f32::INFINITY } else { (travel + turn * lever) / step };
            self.rest.sample(VIEW.map(|axis| axis.dot(&motion)), moved, config.speed, setting);
        }
        let has_waited = !setting.is_strained || self.rest.samples >= STRAINED_WAIT * SAMPLES;
        self.rest.calm >= AGREEING && has_waited && (setting.is_supported || speed <= ADRIFT * config.speed)
    }
}
