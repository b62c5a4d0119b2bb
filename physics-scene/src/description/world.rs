//! `[world]` and `[[field]]`: what holds for every item.

use physics_core::{Point, Vector};

use crate::keys::Keys;

/// Gravity, sleep, and the pace and length of the run.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct World {
    /// In m/s². The default is 9.81 toward -y.
    pub gravity: Option<Vector>,
    /// Steps a second. The default is [`Self::RATE`].
    pub rate: Option<f64>,
    /// In s. The default is [`Self::DURATION`].
    pub duration: Option<f64>,
    /// Whether what has come to rest sleeps. By default it does.
    #[key(default = true)]
    pub sleep: bool,
    /// The speed under which an island may sleep, in m/s. The default is 0.05.
    pub sleep_speed: Option<f32>,
    /// The angular speed under which an island may sleep, in rad/s. The default is 0.25.
    pub sleep_angular_speed: Option<f32>,
    /// How long an island stays under both speeds before it sleeps, in s. The default is 0.5.
    pub sleep_time: Option<f32>,
    /// The overlap that contacts leave alone, in m. The default is 0.
    pub allowed_penetration: Option<f32>,
    /// The slowest impact that bounces, in m/s. The default is 0.4.
    pub bounce_threshold: Option<f32>,
}

impl World {
    /// Steps a second, where a scene does not say.
    pub const RATE: f64 = 60.0;
    /// Seconds in a run, where a scene does not say.
    pub const DURATION: f64 = 10.0;
}

/// A force that depends on where a body is.
#[derive(Clone, Debug, PartialEq, Keys)]
#[key(tag = "kind")]
#[non_exhaustive]
pub enum Field {
    /// Pulls toward a point with an acceleration of `strength` / r².
    Attractor {
        /// In m.
        #[key(default)]
        position: Point,
        /// In m³/s².
        strength: f32,
    },
}
