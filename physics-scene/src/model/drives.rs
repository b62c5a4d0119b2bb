//! What acts in a model's joints: tendons, actuators and equalities; and its keyframes.

use physics_core::keep::Keep;

use super::Frame;

/// A fixed tendon, whose length is a weighted sum of the positions of hinges and slides.
#[derive(Clone, Debug, Default, PartialEq, Keep)]
#[non_exhaustive]
pub struct Tendon {
    /// It may be empty.
    pub name: String,
    /// Each joint's place, and its weight.
    pub terms: Vec<(usize, f64)>,
    /// Its least and greatest length.
    pub range: Option<[f64; 2]>,
    /// Of its spring, for each unit of length.
    pub stiffness: f64,
    /// The lengths between which that spring is slack.
    pub rest: [f64; 2],
    /// For each unit of speed.
    pub damping: f64,
    /// The force that it takes to move it.
    pub friction: f64,
    /// What its actuators may give together.
    pub force_range: Option<[f64; 2]>,
}

/// A joint's position or a tendon's length, by its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
pub enum Length {
    /// Among the joints.
    Joint(usize),
    /// Among the tendons.
    Tendon(usize),
}

/// What an actuator acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keep)]
#[non_exhaustive]
pub enum Transmission {
    /// A joint or a tendon.
    Length(Length),
    /// The site at this place, with a force and a torque in its axes, as a propeller does.
    Site(usize),
}

/// How an actuator's activation follows its control.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub enum Dynamics {
    /// They are the same.
    None,
    /// The control is the activation's rate.
    Integrator,
    /// It lags, with this time constant in s.
    Filter(f64),
}

/// Gives the force `gain · activation + bias`, where the gain and the bias are each `a + b · length + c · speed`.
///
/// So a motor has a gain of `[1, 0, 0]`, and a servo a gain of `[kp, 0, 0]` and a bias of `[0, -kp, -kv]`.
#[derive(Clone, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub struct Actuator {
    /// It may be empty.
    pub name: String,
    /// What it acts on.
    pub transmission: Transmission,
    /// The first multiplies the length and the force. A ball joint takes three, and a free joint or a site all six.
    pub gear: [f64; 6],
    /// `[a, b, c]`.
    pub gain: [f64; 3],
    /// `[a, b, c]`.
    pub bias: [f64; 3],
    /// How its activation follows its control.
    pub dynamics: Dynamics,
    /// A control is clamped to this.
    pub control_range: Option<[f64; 2]>,
    /// Its activation is clamped to this.
    pub activation_range: Option<[f64; 2]>,
    /// Its force is clamped to this, before the gear.
    pub force_range: Option<[f64; 2]>,
}

impl Actuator {
    /// A motor, whose control is its force.
    pub fn new(name: String, transmission: Transmission) -> Self {
        let (gear, gain, bias) = ([1.0, 0.0, 0.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0; 3]);
        let [control_range, activation_range, force_range] = [None; 3];
        Self {
            name,
            transmission,
            gear,
            gain,
            bias,
            dynamics: Dynamics::None,
            control_range,
            activation_range,
            force_range,
        }
    }
}

/// Something that is held beside the tree's own joints. It is rigid.
#[derive(Clone, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub enum Equality {
    /// Holds a frame on each of two links together.
    Attach {
        /// It may be empty.
        name: String,
        /// The links' places.
        links: [usize; 2],
        /// In each link's frame.
        frames: [Frame; 2],
        /// Whether it holds their axes too, and not only their origins.
        is_weld: bool,
        /// Whether it holds from the start.
        is_active: bool,
    },
    /// Holds one length to a polynomial of another. Each is taken from its value at the model's rest positions.
    Follow {
        /// It may be empty.
        name: String,
        /// What is held.
        follower: Length,
        /// What it follows. With none, only the constant counts.
        leader: Option<Length>,
        /// From the constant up.
        coefficients: [f64; 5],
        /// Whether it holds from the start.
        is_active: bool,
    },
}

/// A named state.
#[derive(Clone, Debug, Default, PartialEq, Keep)]
#[non_exhaustive]
pub struct Keyframe {
    /// Where the file gives none, it is one such as `key 3`.
    pub name: String,
    /// Of the joints.
    pub positions: Vec<f64>,
    /// Of the joints.
    pub velocities: Vec<f64>,
    /// One for each actuator.
    pub controls: Vec<f64>,
    /// One for each actuator. Those with no dynamics have 0.
    pub activations: Vec<f64>,
}
