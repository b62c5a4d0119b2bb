//! The keys of each kind of joint, which a new joint and an action share.

use physics_scene::internal::Place;
use physics_scene::{self as described, Freedom, JointKind, JointSettings, MotorTarget, Switch};

use super::Given;
use super::joint::unbounded;
use crate::scene::Result;
use crate::{
    Axis, Ball, Distance, Fixed, Gear, Grab, Hinge, Motor, PoseMotor, Pulley, RackAndPinion, SixAxis, Slider,
    Universal, Wheel,
};

/// Refuses the keys and the motors that do not suit the kind.
pub fn check(settings: &JointSettings, kind: JointKind, at: &Place) -> Result<()> {
    settings.check(kind, at)?;
    check_motor(&settings.axis, kind == JointKind::Ball, at)?;
    settings.freedoms().into_iter().try_for_each(|(key, freedom)| match freedom {
        Some(Freedom::With(axis, _)) => check_motor(axis, false, &at.inside(key)),
        _ => Ok(()),
    })
}

fn check_motor(axis: &described::Axis, is_ball: bool, at: &Place) -> Result<()> {
    let Some(Switch::On(motor)) = axis.motor else { return Ok(()) };
    let at = at.inside("motor");
    Err(match motor.target {
        Some(MotorTarget::Position(_)) if is_ball => at.invalid("target", "[x, y, z, w] or { axis, degrees }"),
        Some(MotorTarget::Rotation(_)) if !is_ball => at.invalid("target", "a finite number"),
        _ if is_ball && motor.speed.is_some() => at.invalid("speed", "left out, since a ball joint has no one axis"),
        _ if motor.spring.is_some() => return Ok(()),
        None if !is_ball && motor.speed.is_some() => return Ok(()),
        None if !is_ball => at.missing("speed", "a number, unless a target and a softness are given"),
        _ => at.missing("stiffness", "a number, unless erp or frequency is given"),
    })
}

/// A kind of joint that a scene can hold.
pub trait Tune: Clone + 'static {
    /// Takes on those of its own keys that are given. They have been [checked](check).
    fn tune(self, settings: &JointSettings) -> Self;
}

impl Tune for Ball {
    fn tune(mut self, settings: &JointSettings) -> Self {
        let pose_motor = |motor: described::Motor| {
            let target = if let Some(MotorTarget::Rotation(target)) = motor.target { target } else { <_>::default() };
            Some(PoseMotor::new(target, motor.spring?).max_torque(motor.max_force.unwrap_or(f32::INFINITY)))
        };
        self.swing_limit = settings.swing_limit.map_or(self.swing_limit, Switch::on);
        self.twist_limits = settings.twist_limits.map_or(self.twist_limits, Switch::on);
        self.limit_softness = settings.axis.limit_softness.map_or(self.limit_softness, Switch::on);
        self.motor = settings.axis.motor.map_or(self.motor, |motor| motor.on().and_then(pose_motor));
        self.friction = settings.axis.friction.unwrap_or(self.friction);
        self.damping = settings.axis.viscous_friction.unwrap_or(self.damping);
        self.armature = settings.axis.armature.unwrap_or(self.armature);
        self
    }
}

impl Tune for Hinge {
    fn tune(mut self, settings: &JointSettings) -> Self {
        self.angle = axis(self.angle, &settings.axis);
        self
    }
}

impl Tune for Slider {
    fn tune(mut self, settings: &JointSettings) -> Self {
        self.offset = axis(self.offset, &settings.axis);
        self
    }
}

impl Tune for Fixed {
    fn tune(self, _: &JointSettings) -> Self {
        self
    }
}

impl Tune for Distance {
    fn tune(mut self, settings: &JointSettings) -> Self {
        self.span = axis(self.span, &settings.axis);
        self.given(settings.length, Self::length)
    }
}

impl Tune for Universal {
    fn tune(mut self, settings: &JointSettings) -> Self {
        self.angles = freedoms(self.angles, [&settings.first, &settings.second]);
        self
    }
}

impl Tune for Wheel {
    fn tune(mut self, settings: &JointSettings) -> Self {
        [self.suspension, self.steering, self.spin] = freedoms(
            [self.suspension, self.steering, self.spin],
            [&settings.suspension, &settings.steering, &settings.spin],
        );
        self
    }
}

impl Tune for Gear {
    fn tune(self, settings: &JointSettings) -> Self {
        self.given(settings.ratio, Self::ratio)
    }
}

impl Tune for RackAndPinion {
    fn tune(mut self, settings: &JointSettings) -> Self {
        self.radius = settings.radius.unwrap_or(self.radius);
        self
    }
}

impl Tune for Pulley {
    fn tune(mut self, settings: &JointSettings) -> Self {
        self.pulleys = settings.pulleys.unwrap_or(self.pulleys);
        self.given(settings.ratio, Self::ratio).given(settings.length, Self::length).given(settings.slack, Self::slack)
    }
}

impl Tune for SixAxis {
    fn tune(mut self, settings: &JointSettings) -> Self {
        self.offsets = freedoms(self.offsets, [&settings.x, &settings.y, &settings.z]);
        self.angles = freedoms(self.angles, [&settings.about_x, &settings.about_y, &settings.about_z]);
        self.gimbal = settings.gimbal.unwrap_or(self.gimbal);
        self.swing_limit = settings.swing_limit.map_or(self.swing_limit, Switch::on);
        self
    }
}

impl Tune for Grab {
    fn tune(mut self, settings: &JointSettings) -> Self {
        self.target = settings.target.or(self.target);
        self.max_force = settings.max_force.map_or(self.max_force, unbounded);
        self.friction = settings.axis.friction.unwrap_or(self.friction);
        self
    }
}

fn freedoms<const N: usize>(axes: [Axis; N], given: [&Option<Freedom>; N]) -> [Axis; N] {
    std::array::from_fn(|index| match given[index] {
        None => axes[index],
        Some(Freedom::Free) => Axis::FREE,
        Some(Freedom::Locked) => Axis::LOCKED,
        Some(Freedom::With(keys, spring)) => {
            let mut unlocked = axes[index];
            unlocked.locked = false;
            unlocked.motor = spring.map(|spring| Motor::servo(0.0, spring)).or(unlocked.motor);
            axis(unlocked, keys)
        }
    })
}

fn axis(mut axis: Axis, keys: &described::Axis) -> Axis {
    match keys.limits {
        Some(Switch::On([low, high])) => axis = axis.limits(low..=high),
        Some(Switch::Off) => axis.limits = None,
        None => {}
    }
    axis.limit_softness = keys.limit_softness.map_or(axis.limit_softness, Switch::on);
    axis = axis.given(keys.motor, |axis, given| axis.motor(given.on().map(motor)));
    axis.friction = keys.friction.unwrap_or(axis.friction);
    axis.damping = keys.viscous_friction.unwrap_or(axis.damping);
    axis.armature = keys.armature.unwrap_or(axis.armature);
    axis.spring = keys.spring.unwrap_or(axis.spring);
    axis.force = keys.force.map_or(axis.force, Switch::on);
    axis.locked = keys.locked.unwrap_or(axis.locked);
    axis
}

fn motor(motor: described::Motor) -> Motor {
    let (speed, max_force) = (motor.speed.unwrap_or(0.0), motor.max_force.unwrap_or(f32::INFINITY));
    let target = if let Some(MotorTarget::Position(target)) = motor.target { target } else { 0.0 };
    match motor.spring {
        Some(spring) => Motor::servo(target, spring).moving_at(speed).max_force(max_force),
        None => Motor::speed(speed, max_force),
    }
    .pushes_limits(motor.pushes_limits)
}
