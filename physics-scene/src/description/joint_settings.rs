//! The keys of a joint that an action can change: its axes, motors, limits and breaking loads.

use physics_core::{IntoRotation, Point, Rotation, Softness};
use serde_json::Value;

use crate::JointKind;
use crate::error::{Result, hint};
use crate::keys::{Entries, Item, Keys, Read, Slot, Unfit};
use crate::place::Place;

/// The settings of a joint. A value that is left out is the default in a new joint, and stays as it is in a `set`.
/// A key that the joint's [kind](JointKind::own_keys) does not have is refused.
#[derive(Clone, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct JointSettings {
    /// How the joint yields. The default is rigid, and 5 Hz for a grab.
    #[key(flatten)]
    pub softness: Option<Softness>,
    /// Takes its softness away.
    #[key(default)]
    pub rigid: bool,
    /// The mean force over a step past which it lets go, in N.
    pub break_force: Option<Switch<f32>>,
    /// The mean torque over a step past which it lets go, in N m.
    pub break_torque: Option<Switch<f32>>,
    /// Whether its bodies collide. By default they don't.
    pub collide: Option<bool>,
    /// Whether it holds. By default it does.
    pub enabled: Option<bool>,
    /// Its own number of sweeps. The default is the solver's.
    pub iterations: Option<u32>,
    /// Any number of your own.
    pub user_data: Option<u64>,

    /// The one axis of a hinge, a slider or a distance joint. A ball joint takes its limits' softness, its motor and its
    /// friction from here, and a grab its friction.
    #[key(flatten, default)]
    pub axis: Axis,
    /// The half angle of the cone of a ball or a six-axis joint, in rad.
    pub swing_limit: Option<Switch<f32>>,
    /// The lowest and the highest twist of a ball joint, in rad.
    pub twist_limits: Option<Switch<[f32; 2]>>,
    /// Of a distance joint or a pulley's cord, in m. The default is as at the start.
    pub length: Option<f32>,
    /// Of a gear: the first spin plus this times the second is zero. Of a pulley: how many times the second side counts.
    pub ratio: Option<f32>,
    /// Of a rack's pinion, in m.
    pub radius: Option<f32>,
    /// The two fixed points of a pulley's cord, in m.
    pub pulleys: Option<[Point; 2]>,
    /// Whether a pulley's cord can go slack. By default it cannot.
    pub slack: Option<bool>,
    /// Where a grab pulls to, in m. The default is its anchor.
    pub target: Option<Point>,
    /// The most that a grab pulls with, in N.
    pub max_force: Option<Switch<f32>>,

    /// A universal joint's turn about the first body's axis. The default is free.
    pub first: Option<Freedom>,
    /// A universal joint's turn about the second body's axis. The default is free.
    pub second: Option<Freedom>,
    /// A wheel's slide along its strut. The default is locked.
    pub suspension: Option<Freedom>,
    /// A wheel's turn about its strut. The default is locked.
    pub steering: Option<Freedom>,
    /// A wheel's turn about its axle. The default is free.
    pub spin: Option<Freedom>,
    /// A six-axis joint's slide along x. The default is locked.
    pub x: Option<Freedom>,
    /// A six-axis joint's slide along y. The default is locked.
    pub y: Option<Freedom>,
    /// A six-axis joint's slide along z. The default is locked.
    pub z: Option<Freedom>,
    /// A six-axis joint's turn about x. The default is locked.
    pub about_x: Option<Freedom>,
    /// A six-axis joint's turn about y. The default is locked.
    pub about_y: Option<Freedom>,
    /// A six-axis joint's turn about z. The default is locked.
    pub about_z: Option<Freedom>,
    /// Whether a six-axis joint's angles are those of three hinges in series, about x, z and y. By default they aren't.
    pub gimbal: Option<bool>,
}

impl JointSettings {
    /// The axes of the joints that have several, each with its key.
    pub fn freedoms(&self) -> [(&'static str, &Option<Freedom>); 11] {
        [
            ("first", &self.first),
            ("second", &self.second),
            ("suspension", &self.suspension),
            ("steering", &self.steering),
            ("spin", &self.spin),
            ("x", &self.x),
            ("y", &self.y),
            ("z", &self.z),
            ("about_x", &self.about_x),
            ("about_y", &self.about_y),
            ("about_z", &self.about_z),
        ]
    }

    /// Refuses a key that only other kinds of joint have.
    #[doc(hidden)]
    pub fn check(&self, kind: JointKind, at: &Place<'_>) -> Result<()> {
        const COMMON: &str = "stiffness damping erp cfm frequency damping_ratio rigid break_force break_torque collide \
                              enabled iterations user_data";
        let (mut given, known) = (Entries::default(), kind.own_keys());
        Keys::write(self, &mut given);
        let is_known = |key: &str| known.contains(&key) || COMMON.split(' ').any(|common| common == key);
        given.0.keys().find(|key| !is_known(key)).map_or(Ok(()), |key| {
            let advice =
                if known.is_empty() { String::new() } else { format!("; its own keys are {}", known.join(", ")) };
            Err(at.error(key, format!("this kind of joint has no key `{key}`{advice}")))
        })
    }
}

/// A setting that can be taken away, which files spell `false`. A plain value converts to `On`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Switch<T> {
    /// The joint has none.
    Off,
    /// The joint has this one.
    On(T),
}

impl<T> Switch<T> {
    /// The value, unless it is off.
    pub fn on(self) -> Option<T> {
        match self {
            Self::Off => None,
            Self::On(value) => Some(value),
        }
    }
}

impl<T> From<T> for Switch<T> {
    fn from(value: T) -> Self {
        Self::On(value)
    }
}

impl<T: Item> Item for Switch<T> {
    fn expected() -> String {
        T::expected()
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        if *value == false { Ok(Self::Off) } else { T::read(value, slot).map(Self::On) }
    }

    fn write(&self) -> Value {
        match self {
            Self::Off => false.into(),
            Self::On(value) => value.write(),
        }
    }
}

/// One way in which a joint moves. About an axis, read rad for m and torque for force.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Axis {
    /// The lowest and the highest position, in m, over any number of turns.
    pub limits: Option<Switch<[f32; 2]>>,
    /// How the limits yield. The default is rigid.
    pub limit_softness: Option<Switch<Softness>>,
    /// What drives it.
    pub motor: Option<Switch<Motor>>,
    /// The force that it takes to move it, in N. The default is 0.
    pub friction: Option<f32>,
    /// The force against it for each m/s, in N s/m. The default is 0.
    pub viscous_friction: Option<f32>,
    /// The mass of a rotor that moves with it, in kg. The default is 0.
    pub armature: Option<f32>,
    /// The force back toward zero for each m, in N/m. The default is 0.
    pub spring: Option<f32>,
    /// A steady force along it, in N. By default it has none.
    pub force: Option<Switch<f32>>,
    /// Whether it is held at zero.
    pub locked: Option<bool>,
}

/// One of the several axes of a joint. An [`Axis`] converts to one, and so does a [`Softness`], as a spring about zero.
#[derive(Clone, Debug, PartialEq)]
pub enum Freedom {
    /// With no limits, motor or friction.
    Free,
    /// Held at zero.
    Locked,
    /// Unlocked, with these keys and, if it has one, a spring about zero.
    With(Box<Axis>, Option<Softness>),
}

impl Item for Freedom {
    fn expected() -> String {
        "free, locked or a table".into()
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        match value.as_str() {
            Some(word) if word.eq_ignore_ascii_case("free") => Ok(Self::Free),
            Some(word) if word.eq_ignore_ascii_case("locked") => Ok(Self::Locked),
            Some(word) => Err(Unfit::Word(hint(word, ["free", "locked"]))),
            None => {
                let table = slot.table(value)?;
                let freedom = Self::With(Box::new(Keys::read(&table)?), Keys::read(&table)?);
                Ok(table.finish().map(|()| freedom)?)
            }
        }
    }

    fn write(&self) -> Value {
        match self {
            Self::Free => "free".into(),
            Self::Locked => "locked".into(),
            Self::With(axis, spring) => {
                let mut entries = Entries::default();
                Keys::write(&**axis, &mut entries);
                Keys::write(spring, &mut entries);
                entries.0.into()
            }
        }
    }
}

/// Drives an axis at a speed or, with a spring, toward a target. About an axis, read rad for m and torque for force.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Motor {
    /// In m/s: the speed that it holds, or that of a servo's target.
    pub speed: Option<f32>,
    /// Where a servo pulls to. The default is zero.
    pub target: Option<MotorTarget>,
    /// What makes it a servo.
    #[key(flatten)]
    pub spring: Option<Softness>,
    /// In N. The default is no cap.
    pub max_force: Option<f32>,
    /// Whether it presses against the limits. By default it stops at them.
    #[key(default)]
    pub pushes_limits: bool,
}

impl Motor {
    /// Holds a speed in m/s or rad/s, with up to `max_force` in N or N m.
    pub fn at_speed(speed: f32, max_force: f32) -> Self {
        Self::new().speed(speed).max_force(max_force.is_finite().then_some(max_force))
    }

    /// Pulls toward a position in m or rad.
    pub fn servo(target: f32, spring: Softness) -> Self {
        Self::new().target(target).spring(spring)
    }

    /// Pulls a ball joint toward a rotation.
    pub fn pose(target: impl IntoRotation, spring: Softness) -> Self {
        Self::new().target(target.into_rotation()).spring(spring)
    }
}

/// Where a servo pulls to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MotorTarget {
    /// Of one axis, in m or rad.
    Position(f32),
    /// Of a ball joint.
    Rotation(Rotation),
}

impl Item for MotorTarget {
    fn expected() -> String {
        format!("a finite number, or for a ball joint {}", Rotation::expected())
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        match value.is_number() {
            true => f32::read(value, slot).map(Self::Position),
            false => Rotation::read(value, slot).map(Self::Rotation),
        }
    }

    fn write(&self) -> Value {
        match self {
            Self::Position(position) => position.write(),
            Self::Rotation(rotation) => rotation.write(),
        }
    }
}

conversions! {
    Freedom: Axis => |axis| Self::With(Box::new(axis), None), Softness => |spring| Self::With(Box::default(), Some(spring));
    MotorTarget: f32 => Self::Position, Rotation => Self::Rotation;
}
