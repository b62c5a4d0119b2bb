//! Finding a step's contacts. Each becomes a link: a plane that weighted particles stay behind for the whole step.
//!
//! Links are made before things touch, along the paths that they are expected to take. After the solve, the paths that
//! were taken are searched for what has come through all the same.

mod bounds;
mod crossing;
mod faces;
mod four;
mod glide;
mod material;
mod motion;
mod mutual;
mod nearest;
mod obstacle;
mod piercing;
mod riding;
mod rigid;
mod round;
mod seams;
mod sieve;
mod surface;
mod warm_start;

pub use bounds::Bounds;
pub use crossing::{Crossing, Retrace};
pub use material::{blend, bounce};
pub use motion::Motion;
pub use mutual::{Found, Meeting, Party};
pub use obstacle::Obstacle;
use physics_constraints::particles::{EASING, Link, RELEASE, Side};
use physics_core::Vector;
pub use piercing::{Passage, Piercing, Way, stays_beyond};
pub use rigid::{Approach, LEAST_FREE, Probes};
pub use sieve::Near;
pub use surface::Surface;
pub use warm_start::{Key, WarmStartCache};

/// A link that holds nothing yet, between things that rest `distance` m apart.
pub fn link(key: Key, side: Side, [normal, arm]: [Vector; 2], gap: f32, distance: f32) -> Link {
    Link {
        key: key.into(),
        side,
        particles: [0; 4],
        weights: [0.0; 4],
        normal,
        arm,
        gap,
        slack: 0.0,
        release: RELEASE,
        tolerance: distance / 2.0,
        friction: 0.0,
        attached: false,
        surface: Link::PLAIN,
        force: Vector::zeros(),
        mean_force: Vector::zeros(),
    }
}

/// Lets a link go on from the one `before` it. An overlap that no load has made is taken out within a `step`, but no
/// faster than the two sides `travel` against each other anyway, so that it throws nothing.
#[inline]
pub fn inherit(link: &mut Link, before: Option<&Link>, travel: f32, step: f32) {
    let (sag, slack) = before.map_or((0.0, 0.0), |before| (before.gap + before.slack, before.slack));
    link.force = before.map_or_else(Vector::zeros, |before| before.force);
    link.slack = if link.attached { sag - link.gap } else { (sag.min(0.0) - link.gap).max(slack.min(0.0)) };
    let size = link.slack.abs();
    link.release = ((size - slack.abs()).min(travel) / step).max((size / (EASING * step)).min(RELEASE));
}
