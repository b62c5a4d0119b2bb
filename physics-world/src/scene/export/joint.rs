//! Writes a `[[joint]]`, at local frames, so that one that is bent or strained reads back the same.

use std::f32::consts::PI;

use physics_core::{Point, Pose, Rotation, Softness};

use super::entries::{Entries, ToValue};
use super::{Written, body_name};
use crate::{
    Axis, Ball, Distance, Gear, Grab, Hinge, JointRef, Pulley, RackAndPinion, SixAxis, Slider, Universal, Wheel,
};

/// Stands for an infinite limit, which JSON cannot hold.
const NO_LIMIT: f32 = 1e12;

pub(super) fn write(joint: JointRef) -> Written<Entries> {
    let frames = joint.local_frames().ok_or_else(|| joint.id().to_string())?;
    let bodies: Vec<_> = joint.bodies().iter().map(|body| body.map_or("world".into(), body_name)).collect();
    let [first, second, _] = joint.angles();
    Ok(own(&joint)
        .set("name", joint.id().to_string())
        .set("kind", joint.kind())
        .set("bodies", bodies)
        .set("frames", frames.map(frame))
        .maybe("angles", Some([first, second]).filter(|_| first.abs().max(second.abs()) > PI / 2.0))
        .softness(joint.softness().or(joint.get::<Grab>().map(|grab| grab.spring)))
        .maybe("break_force", finite(joint.break_force()))
        .maybe("break_torque", finite(joint.break_torque()))
        .unless("collide", joint.collides(), false)
        .unless("enabled", joint.is_enabled() && !joint.is_broken(), true)
        .unless("iterations", joint.iterations(), 0)
        .unless("user_data", joint.user_data(), 0))
}

/// The keys of its kind.
fn own(joint: &JointRef) -> Entries {
    let entries = Entries::default();
    if let Some(ball) = joint.get::<Ball>() {
        let motor = ball
            .motor
            .map(|motor| spring(motor.spring).set("target", motor.target).maybe("max_force", finite(motor.max_torque)));
        entries
            .maybe("swing_limit", ball.swing_limit)
            .maybe("twist_limits", ball.twist_limits.map(limits))
            .maybe("limit_softness", ball.limit_softness.map(spring))
            .maybe("motor", motor)
            .unless("friction", ball.friction, 0.0)
    } else if let Some(hinge) = joint.get::<Hinge>() {
        axis(hinge.angle)
    } else if let Some(slider) = joint.get::<Slider>() {
        axis(slider.offset)
    } else if let Some(line) = joint.get::<Distance>() {
        axis(line.span).set("locked", line.span.locked).maybe("length", line.length.filter(|_| line.span.locked))
    } else if let Some(cross) = joint.get::<Universal>() {
        named(["first", "second"], cross.angles)
    } else if let Some(wheel) = joint.get::<Wheel>() {
        named(["suspension", "steering", "spin"], [wheel.suspension, wheel.steering, wheel.spin])
    } else if let Some(gear) = joint.get::<Gear>() {
        entries.set("ratio", gear.ratio)
    } else if let Some(rack) = joint.get::<RackAndPinion>() {
        entries.set("radius", rack.radius)
    } else if let Some(cord) = joint.get::<Pulley>() {
        let entries = entries.set("pulleys", cord.pulleys).maybe("length", cord.length);
        entries.unless("ratio", cord.ratio, 1.0).unless("slack", cord.slack, false)
    } else if let Some(six) = joint.get::<SixAxis>() {
        let ([x, y, z], [a, b, c]) = (six.offsets, six.angles);
        named(["x", "y", "z", "about_x", "about_y", "about_z"], [x, y, z, a, b, c])
            .maybe("swing_limit", six.swing_limit)
    } else if let Some(grab) = joint.get::<Grab>() {
        entries.maybe("max_force", finite(grab.max_force)).unless("friction", grab.friction, 0.0)
    } else {
        entries
    }
}

fn frame(Pose { position, rotation }: Pose) -> Entries {
    Entries::default().unless("position", position, Point::origin()).unless("rotation", rotation, Rotation::identity())
}

fn named<const N: usize>(keys: [&str; N], axes: [Axis; N]) -> Entries {
    let value = |own: Axis| match own {
        Axis::FREE => "free".to_value(),
        Axis::LOCKED => "locked".to_value(),
        _ => axis(own).to_value(),
    };
    keys.into_iter().zip(axes).fold(Entries::default(), |entries, (key, own)| entries.set(key, value(own)))
}

fn axis(axis: Axis) -> Entries {
    let motor = axis.motor.map(|motor| {
        let entries = Entries::default().softness(motor.spring).maybe("target", motor.spring.map(|_| motor.target));
        entries.set("speed", motor.speed).maybe("max_force", finite(motor.max_force))
    });
    Entries::default()
        .maybe("limits", axis.limits.map(limits))
        .maybe("limit_softness", axis.limit_softness.map(spring))
        .maybe("motor", motor)
        .unless("friction", axis.friction, 0.0)
        .unless("locked", axis.locked, false)
}

fn spring(softness: Softness) -> Entries {
    Entries::default().softness(Some(softness))
}

fn limits(limits: [f32; 2]) -> [f32; 2] {
    limits.map(|limit| limit.clamp(-NO_LIMIT, NO_LIMIT))
}

fn finite(value: f32) -> Option<f32> {
    Some(value).filter(|value| *value <= physics_core::internal::LARGEST)
}
