//! `[[robot]]`, and the action that drives one.

use physics_core::{Point, Rotation};

use crate::keys::Keys;
use crate::{Layers, Repeat};

/// A URDF or MJCF model. With the name `left`, the body of its link `hand` is named `left.hand`, and so are its joints.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Robot {
    /// The model's path, from the scene's folder.
    pub file: String,
    /// Unique among robots. With none, it has the model's, and its bodies and joints have just their own.
    pub name: Option<String>,
    /// Of the model's frame, in m.
    #[key(default)]
    pub position: Point,
    /// From the model's axes to the world's.
    #[key(default)]
    pub rotation: Rotation,
    /// Whether its first link is set free.
    #[key(default)]
    pub floating: bool,
    /// Whether all its links touch one another, but for each and its parent. Otherwise the file decides.
    #[key(default)]
    pub self_collision: bool,
    /// Turns its actuators into servos, whose controls are the positions to reach.
    pub servos: Option<Servos>,
    /// The folders of the packages that `package://` paths name. Files call this key `package`.
    #[key(each = "package")]
    pub packages: Vec<Package>,
    /// The state that it starts in.
    #[key(flatten, default)]
    pub state: RobotState,
    /// The layers that it is on. The default is all.
    #[key(default)]
    pub layers: Layers,
    /// The layers that it meets. The default is all.
    #[key(default)]
    pub mask: Layers,
    /// Rows of copies, of which the first counts fastest.
    #[key(each = "repeat")]
    pub repeats: Vec<Repeat>,
}

/// The gains of a robot's servos. For a hinge, read rad for m and N m for N.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Servos {
    /// In N/m.
    pub stiffness: f64,
    /// In N s/m.
    #[key(default)]
    pub damping: f64,
}

/// A ROS package.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Package {
    /// As paths give it.
    pub name: String,
    /// From the scene's folder.
    pub folder: String,
}

/// What is set on a robot, in joint space. The lists take effect after the keyframe.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct RobotState {
    /// The name of one of the model's keyframes.
    pub keyframe: Option<String>,
    /// Of its joints, in m and rad.
    pub positions: Option<Vec<f64>>,
    /// Of its joints, in m/s and rad/s.
    pub velocities: Option<Vec<f64>>,
    /// One for each actuator.
    pub controls: Option<Vec<f64>>,
    /// One for each velocity, in N and N m, beside those of the actuators.
    pub forces: Option<Vec<f64>>,
}

/// What a `set` does to a robot.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct RobotChange {
    /// The robot's name.
    pub robot: String,
    /// What is set.
    #[key(flatten, default)]
    pub state: RobotState,
}
