//! Describes a joint at local frames, so that one that is bent or strained reads back the same.

use std::f32::consts::PI;

use physics_scene::{self as described, Freedom, JointKind, JointSettings, MotorTarget, Switch};

use super::{Written, body_name, unless};
use crate::{
    Axis, Ball, Distance, Gear, Grab, Hinge, JointRef, Pulley, RackAndPinion, SixAxis, Slider, Universal, Wheel,
};

/// Stands for an infinite limit, which JSON cannot hold.
const NO_LIMIT: f32 = 1e12;

pub fn describe(joint: JointRef) -> Written<described::Joint> {
    let (frames, kind) =
        joint.local_frames().zip(JointKind::named(joint.kind())).ok_or_else(|| joint.id().to_string())?;
    let name = |side: usize| joint.bodies()[side].map_or("world".into(), body_name);
    let [first, second, _] = joint.angles();
    let mut settings = own_settings(&joint)
        .softness(joint.softness().or(joint.get::<Grab>().map(|grab| grab.spring)))
        .collide(unless(joint.collides(), false))
        .enabled(unless(joint.is_enabled() && !joint.is_broken(), true))
        .iterations(unless(joint.iterations(), 0))
        .user_data(unless(joint.user_data(), 0));
    settings.break_force = finite(joint.break_force()).map(Switch::On);
    settings.break_torque = finite(joint.break_torque()).map(Switch::On);
    Ok(described::Joint::local(kind, [name(0), name(1)], frames)
        .name(joint.id().to_string())
        .angles(Some([first, second]).filter(|_| first.abs().max(second.abs()) > PI / 2.0))
        .settings(settings))
}

/// The keys of its kind.
fn own_settings(joint: &JointRef) -> JointSettings {
    let mut keys = JointSettings::new();
    if let Some(ball) = joint.get::<Ball>() {
        let motor =
            ball.motor.map(|own| described::Motor::pose(own.target, own.spring).max_force(finite(own.max_torque)));
        keys.swing_limit = ball.swing_limit.map(Switch::On);
        keys.twist_limits = ball.twist_limits.map(limits);
        keys.axis.limit_softness = ball.limit_softness.map(Switch::On);
        keys.axis.motor = motor.map(Switch::On);
        keys.axis.friction = unless(ball.friction, 0.0);
        (keys.axis.viscous_friction, keys.axis.armature) = (unless(ball.damping, 0.0), unless(ball.armature, 0.0));
    } else if let Some(hinge) = joint.get::<Hinge>() {
        keys.axis = axis(hinge.angle);
    } else if let Some(slider) = joint.get::<Slider>() {
        keys.axis = axis(slider.offset);
    } else if let Some(line) = joint.get::<Distance>() {
        keys.axis = axis(line.span).locked(line.span.locked);
        keys.length = line.length.filter(|_| line.span.locked);
    } else if let Some(cross) = joint.get::<Universal>() {
        [keys.first, keys.second] = cross.angles.map(freedom);
    } else if let Some(wheel) = joint.get::<Wheel>() {
        [keys.suspension, keys.steering, keys.spin] = [wheel.suspension, wheel.steering, wheel.spin].map(freedom);
    } else if let Some(gear) = joint.get::<Gear>() {
        keys.ratio = Some(gear.ratio);
    } else if let Some(rack) = joint.get::<RackAndPinion>() {
        keys.radius = Some(rack.radius);
    } else if let Some(cord) = joint.get::<Pulley>() {
        keys = keys
            .pulleys(cord.pulleys)
            .length(cord.length)
            .ratio(unless(cord.ratio, 1.0))
            .slack(unless(cord.slack, false));
    } else if let Some(six) = joint.get::<SixAxis>() {
        [keys.x, keys.y, keys.z] = six.offsets.map(freedom);
        [keys.about_x, keys.about_y, keys.about_z] = six.angles.map(freedom);
        keys.swing_limit = six.swing_limit.map(Switch::On);
        keys.gimbal = unless(six.gimbal, false);
    } else if let Some(grab) = joint.get::<Grab>() {
        keys.max_force = finite(grab.max_force).map(Switch::On);
        keys.axis.friction = unless(grab.friction, 0.0);
    }
    keys
}

fn freedom(own: Axis) -> Option<Freedom> {
    Some(match own {
        Axis::FREE => Freedom::Free,
        Axis::LOCKED => Freedom::Locked,
        _ => axis(own).into(),
    })
}

fn axis(own: Axis) -> described::Axis {
    let mut axis = described::Axis::new().friction(unless(own.friction, 0.0)).locked(unless(own.locked, false));
    (axis.viscous_friction, axis.armature) = (unless(own.damping, 0.0), unless(own.armature, 0.0));
    (axis.spring, axis.force) = (unless(own.spring, 0.0), own.force.map(Switch::On));
    axis.limits = own.limits.map(limits);
    axis.limit_softness = own.limit_softness.map(Switch::On);
    axis.motor = own.motor.map(|own| {
        let mut motor = described::Motor::new().speed(own.speed).spring(own.spring).max_force(finite(own.max_force));
        motor.target = own.spring.map(|_| MotorTarget::Position(own.target));
        Switch::On(motor.pushes_limits(own.pushes_limits))
    });
    axis
}

fn limits(limits: [f32; 2]) -> Switch<[f32; 2]> {
    Switch::On(limits.map(|limit| limit.clamp(-NO_LIMIT, NO_LIMIT)))
}

fn finite(value: f32) -> Option<f32> {
    Some(value).filter(|value| *value <= physics_core::internal::LARGEST)
}
